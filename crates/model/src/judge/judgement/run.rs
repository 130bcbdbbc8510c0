//! What one environment says about one test of a claim.

use std::sync::Arc;

use super::{
    Judge,
    row::{declines, some_skipped},
};
use crate::{
    claims::Claim,
    evidence::{
        Execution, RowKey, Tally,
        text::{ForeignText, listed, nearest},
    },
    judge::{OldPass, ProofState, RunProof, Verdict},
};

/// What the run in hand holds for one test in one environment.
#[derive(Default)]
pub(super) struct InHand<'a> {
    pub row: Option<&'a Arc<Execution>>,
    pub tally: Option<&'a Tally>,
    /// What its pass lacked.
    pub partial: Option<&'a String>,
    pub old: Option<&'a OldPass>,
    pub near_misses: Option<&'a Vec<ForeignText>>,
}

impl<'a> Judge<'a> {
    pub(super) fn in_hand(&self, key: &RowKey) -> InHand<'a> {
        let in_hand = self.evidence.recording.map(|recording| InHand {
            row: recording.rows.get(key),
            tally: recording.run.tallies.get(key),
            partial: recording.partial.get(key),
            old: recording.old.get(key),
            near_misses: recording.run.near_misses.get(key),
        });
        in_hand.unwrap_or_default()
    }
}

pub(super) struct JudgedRun<'a> {
    pub judge: &'a Judge<'a>,
    pub claim: &'a Claim,
    pub key: RowKey,
    pub in_hand: InHand<'a>,
    pub stored: Option<&'a Arc<Execution>>,
    pub proof: RunProof,
}

impl<'a> JudgedRun<'a> {
    pub fn new(judge: &'a Judge<'a>, claim: &'a Claim, key: RowKey) -> Self {
        let (in_hand, stored) = (judge.in_hand(&key), judge.evidence.stored.get(&key));
        let counts = judge.counts(claim, &key.environment);
        let row = in_hand.row.or(stored).filter(|_| counts);
        let proof = RunProof {
            environment: key.environment.clone(),
            verdict: Verdict::new(ProofState::NotRun),
            in_hand: in_hand.row.is_some(),
            digest_matches: row.and_then(|row| judge.has_same_digest(row)),
            execution: row.cloned(),
        };
        let mut run = Self {
            judge,
            claim,
            key,
            in_hand,
            stored,
            proof,
        };
        match row {
            Some(row) => run.proof.verdict = judge.row(claim, row, run.proof.digest_matches),
            None => run.proof.verdict.detail = run.absence(),
        }
        if let Some(verdict) = run.by_an_unrecorded_pass() {
            run.proof.verdict = verdict;
        }
        run
    }

    pub fn state(&self) -> ProofState {
        self.proof.verdict.state
    }

    /// The row that counts.
    pub fn row(&self) -> Option<&Execution> {
        self.proof.execution.as_deref()
    }

    /// Whether no other environment's pass makes up for this run.
    pub fn vetoes(&self) -> bool {
        let is_whole = |row: &Execution| row.outcome.proves() && !declines(self.claim, row);
        self.row().is_some_and(|row| {
            row.outcome.is_failure()
                || self.judge.failed_on_this_tree(row)
                || (self.stored.is_some_and(|it| is_whole(it)) && declines(self.claim, row))
        })
    }

    /// A partial pass displaces no row, but its skips still withhold support. An old one says why
    /// there is none.
    fn by_an_unrecorded_pass(&self) -> Option<Verdict> {
        if self.state().supports() {
            let tally = self.in_hand.partial.and(self.in_hand.tally)?;
            let declines = tally.counts.skipped > 0 && !self.claim.terms.allow_skips;
            return declines.then(|| some_skipped(&tally.counts, tally.skip_reason.clone()));
        }
        let old = self.in_hand.old?;
        let has_no_bad_news = self.row().is_none_or(|row| row.outcome.proves());
        has_no_bad_news.then(|| Verdict {
            changed: old.changed.clone().into(),
            ..Verdict::because(ProofState::Stale, old.describe())
        })
    }

    /// Why it has no row, where more is known than that.
    fn absence(&self) -> Option<String> {
        if let Some(missing) = self.in_hand.partial {
            return Some(format!("it has no complete run: {missing}"));
        }
        let (test, reported) = (&self.key.test, self.in_hand.near_misses);
        if let Some(names) = reported.filter(|_| self.judge.evidence.lookup.defines(test)) {
            // A helper that wraps `it` may report `adds` as `adds (memory)`.
            let case = test.case.as_deref().unwrap_or_default();
            let title = case.rsplit([':', '>', '/']).next().unwrap_or(case).trim();
            let longer = Vec::from_iter(names.iter().filter(|name| name.as_str().contains(title)));
            let mut detail = "its file defines it, and this run left it out".to_owned();
            if !longer.is_empty() {
                detail += &format!("; if it ran as {}, name that in `test`", listed(&longer));
            }
            return Some(detail);
        }
        let names = reported.map_or_else(|| self.nearest_declared(), Vec::clone);
        let names = (!names.is_empty()).then(|| listed(&names))?;
        Some(format!(
            "no case of that name ran; the nearest are: {names}"
        ))
    }

    /// Empty unless the test's file does not seem to declare its case.
    pub fn nearest_declared(&self) -> Vec<ForeignText> {
        let declared = self.judge.evidence.lookup.other_cases(&self.key.test);
        let case = self.key.test.case.as_deref().unwrap_or_default();
        nearest(case, declared.iter().map(String::as_str))
    }
}
