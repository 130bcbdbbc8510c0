//! The state that one execution gives one claim.

use jiff::SignedDuration;

use super::Judge;
use crate::{
    claims::Claim,
    evidence::{
        CaseCounts, DirtyPaths, Execution, Outcome, WorkingTree,
        text::{ForeignText, listed},
    },
    judge::{ProofState, Verdict, ran_this_code},
};

/// How far two machines' clocks may differ. A pass dated further ahead would outlive its `max_age`.
const CLOCK_SKEW: SignedDuration = SignedDuration::from_hours(24);

impl Judge<'_> {
    /// The first match wins, in the order of the table in `docs/concepts.md`.
    pub(super) fn row(&self, claim: &Claim, row: &Execution, same_digest: Option<bool>) -> Verdict {
        match (row.outcome, &row.details.cases) {
            (Outcome::Skip, _) => Verdict {
                skip_reason: row.details.skip_reason.clone(),
                ..Verdict::because(ProofState::NotRun, "the test declined to run")
            },
            (Outcome::Fail, _) => Verdict::because(ProofState::Failing, "failed"),
            (Outcome::Timeout, _) => Verdict::because(ProofState::Failing, "timed out"),
            (Outcome::Error, _) => {
                Verdict::because(ProofState::Failing, "the harness could not run it")
            }
            (Outcome::Pass, Some(cases)) if declines(claim, row) && cases.skipped > 0 => {
                some_skipped(cases, row.details.skip_reason.clone())
            }
            (Outcome::Pass, _) if declines(claim, row) => {
                let names = listed(&row.details.without_result);
                Verdict::because(
                    ProofState::NotRun,
                    format!("its source defines tests that have no result: {names}"),
                )
            }
            (Outcome::Pass, _) if self.failed_on_this_tree(row) => Verdict::because(
                ProofState::NotRun,
                "what failed on this tree has not passed since",
            ),
            (Outcome::Pass, _) => self.pass(claim, row, same_digest),
        }
    }

    /// Whether the test's file is as it was in the row's run, when its content is at hand.
    pub(super) fn has_same_digest(&self, row: &Execution) -> Option<bool> {
        Some(
            self.evidence
                .lookup
                .digest(self.evidence.tree, &row.source)?
                == row.digest,
        )
    }

    /// A failure of this very tree is repaired only by a pass of what failed.
    pub(super) fn failed_on_this_tree(&self, row: &Execution) -> bool {
        row.failed_on(self.evidence.tree.snapshot.trees())
    }

    fn pass(&self, claim: &Claim, row: &Execution, same_digest: Option<bool>) -> Verdict {
        let commit = row.commit.short();
        let Some(difference) = self.difference(claim, row, same_digest) else {
            let obstacle = if row.code.dirty.is_some() {
                "on a dirty tree"
            } else {
                "which is not in this clone"
            };
            let detail = format!(
                "it passed at {commit}, {obstacle}, before the claim's inputs were recorded; run \
                 it again"
            );
            return Verdict::because(ProofState::Stale, detail);
        };
        let changed = difference.named;
        if !changed.is_empty() || difference.in_reach {
            let what = match &changed[..] {
                [] => "a file that it reaches".into(),
                changed => listed(changed),
            };
            let mut detail = format!("{what} changed since it passed at {commit}");
            if let (WorkingTree::Dirty, Some(dirty)) = (row.code.working_tree, &row.code.dirty) {
                detail += &format!(", with uncommitted changes to {dirty}");
            }
            return Verdict {
                changed: changed.into(),
                is_a_guess: difference.is_a_guess,
                ..Verdict::because(ProofState::Stale, detail)
            };
        }
        if let Some(why) = self.expiry(claim, row) {
            return Verdict {
                is_expired: true,
                ..Verdict::because(ProofState::Stale, why)
            };
        }
        match self.short_of_proof(row) {
            Some(why) => Verdict::because(ProofState::InputsUnchanged, why),
            None => Verdict::new(ProofState::Proven),
        }
    }

    /// Why a pass is too old to count for the claim, if it is.
    pub(super) fn expiry(&self, claim: &Claim, pass: &Execution) -> Option<String> {
        let max_age = claim.terms.max_age?;
        let age = self.evidence.now.duration_since(pass.at);
        let date = pass.at.strftime("%Y-%m-%d %H:%M UTC");
        if age > max_age.duration() {
            Some(format!(
                "it passed on {date}, and its `max_age` is {max_age}"
            ))
        } else if age < -CLOCK_SKEW {
            Some(format!("its pass is dated {date}, which is in the future"))
        } else {
            None
        }
    }

    /// Why a pass with unchanged inputs is not proof, if it is not.
    fn short_of_proof(&self, row: &Execution) -> Option<String> {
        let tree = self.evidence.tree;
        Some(match (row.code.working_tree, &row.code.dirty) {
            (WorkingTree::Dirty, Some(dirty)) => {
                format!("it ran with uncommitted changes: {dirty}")
            }
            (WorkingTree::Dirty, None) => "it ran with uncommitted changes".into(),
            (WorkingTree::Unknown, Some(since)) => {
                format!("its report was written before {since} changed")
            }
            (WorkingTree::Unknown, None) => "it is not known whether it ran on a clean tree".into(),
            _ if !tree.is_clean() => {
                let dirty = DirtyPaths::of(tree.changes.keys());
                format!("this tree has uncommitted changes: {dirty}")
            }
            _ if !ran_this_code(row, tree, self.evidence.lookup) => format!(
                "other files changed since it passed at {}",
                row.commit.short()
            ),
            _ => return None,
        })
    }
}

/// Whether a skip, or a test without a result, withholds this row's support from the claim.
pub(super) fn declines(claim: &Claim, row: &Execution) -> bool {
    let has_gaps = row.skipped() > 0 || !row.details.without_result.is_empty();
    row.outcome == Outcome::Skip || (row.outcome.proves() && has_gaps && !claim.terms.allow_skips)
}

pub(super) fn some_skipped(cases: &CaseCounts, skip_reason: Option<ForeignText>) -> Verdict {
    let detail = cases.describe_skips(skip_reason.as_ref());
    Verdict {
        skip_reason,
        ..Verdict::because(ProofState::NotRun, detail)
    }
}
