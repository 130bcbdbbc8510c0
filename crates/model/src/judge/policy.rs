//! Which problems are findings, and which findings fail the gate.

use std::collections::BTreeSet;

use super::{Excuse, Finding, proof::FindingCause};
use crate::{
    claims::Claim,
    evidence::{PathPattern, RepoPath},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum FailOn {
    #[default]
    Any,
    New,
    Never,
}

/// What this job gates, and how strictly.
#[derive(Clone, Debug, Default)]
pub struct Policy {
    pub fail_on: FailOn,
    pub require_proven: bool,
    /// Claim ids or test paths. Empty means every claim.
    pub only: Vec<PathPattern>,
    /// A pull request, a merge queue's entry or `--base`.
    pub judging_a_change: bool,
    /// A push to a branch.
    pub judging_a_push: bool,
    /// `changed` names every file, however many a folder has.
    pub lists_every_change: bool,
    /// The causes that the base has, by claim.
    pub old: BTreeSet<(String, FindingCause)>,
    /// The claims that this job gated at the base. One that leaves `only` is judged this once.
    pub guarded: BTreeSet<String>,
}

impl Policy {
    /// Takes the base's findings as the old ones.
    pub fn compare_with(&mut self, base: &[Finding]) {
        let causes = base.iter().flat_map(|finding| {
            finding
                .causes()
                .filter(|cause| !cause.is_a_guess)
                .filter_map(|cause| Some((finding.claim.clone()?, cause.clone())))
        });
        self.old = causes.collect();
    }

    pub fn selects(pattern: &PathPattern, claim: &Claim) -> bool {
        pattern.matches(&RepoPath::new(&claim.id))
            || claim.tests.iter().any(|test| pattern.matches(&test.source))
    }

    /// Whether the claim is a guarantee that `only` does not leave to another job.
    pub fn is_in_its_charge(&self, claim: &Claim) -> bool {
        let selects_it = |pattern| Self::selects(pattern, claim);
        claim.is_guaranteed() && (self.only.is_empty() || self.only.iter().any(selects_it))
    }

    pub fn gates(&self, claim: &Claim) -> bool {
        self.is_in_its_charge(claim) || (claim.is_guaranteed() && self.guarded.contains(&claim.id))
    }

    pub fn requires_proof(&self, claim: &Claim) -> bool {
        self.require_proven || claim.terms.require_proven
    }

    pub fn defers(&self, claim: &Claim) -> bool {
        (self.judging_a_change || self.judging_a_push) && claim.terms.deferred
    }

    /// The excuse that applies to every finding, if there is one.
    pub fn blanket_excuse(&self) -> Option<Excuse> {
        (self.fail_on == FailOn::Never).then_some(Excuse::NotEnforced)
    }

    fn base_has(&self, claim: &Claim, problem: &Finding) -> bool {
        self.old
            .contains(&(claim.id.clone(), problem.cause.clone()))
    }

    fn excuse(&self, claim: &Claim, problem: &Finding) -> Option<Excuse> {
        let may_wait = self.judging_a_change || problem.merely_waits;
        if self.defers(claim) && may_wait && !problem.from_run {
            Some(Excuse::Deferred)
        } else if self.fail_on == FailOn::New && self.base_has(claim, problem) {
            Some(Excuse::Old)
        } else {
            self.blanket_excuse()
        }
    }

    /// A claim has one finding, led by its worst problem that has no excuse.
    pub fn finding(&self, claim: &Claim, mut problems: Vec<Finding>) -> Option<Finding> {
        for problem in &mut problems {
            problem.excused = self.excuse(claim, problem);
        }
        problems.sort_by_key(|problem| (problem.excused.is_some(), problem.cause.kind));
        let mut problems = problems.into_iter();
        let worst = problems.next()?;
        Some(Finding {
            claim: Some(claim.id.clone()),
            line: claim.line,
            also: problems.map(|problem| problem.cause).collect(),
            waited_at_base: worst.excused == Some(Excuse::Deferred) && self.base_has(claim, &worst),
            ..worst
        })
    }
}
