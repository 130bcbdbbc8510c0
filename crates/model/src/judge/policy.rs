//! Which problems are findings, and which findings fail the gate.

use std::collections::BTreeSet;

use super::proof::{Excuse, Finding, FindingCause, FindingKind};
use crate::{
    claims::Claim,
    evidence::{Environment, PathPattern, RepoPath, TestRef, text::ForeignText},
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum FailOn {
    #[default]
    Any,
    New,
    Never,
}

/// One thing that is wrong with a claim, before the policy has weighed it.
#[derive(Clone, Debug)]
pub struct Problem {
    pub cause: FindingCause,
    pub reason: String,
    pub remedy: Option<String>,
    pub reproduce: Option<String>,
    pub quote: Option<ForeignText>,
    /// The run in hand caused it.
    pub from_run: bool,
    /// Nothing is wrong but that the test has not run on this code yet.
    pub merely_waits: bool,
}

impl Problem {
    pub fn new(kind: FindingKind, reason: impl Into<String>) -> Self {
        let cause = FindingCause {
            kind,
            test: None,
            environment: Environment::default(),
            input: None,
            is_a_guess: false,
        };
        Self {
            cause,
            reason: reason.into(),
            remedy: None,
            reproduce: None,
            quote: None,
            from_run: false,
            merely_waits: false,
        }
    }

    pub fn with_remedy(mut self, remedy: &str) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    pub fn about(mut self, test: &TestRef, environment: &Environment) -> Self {
        self.cause.test = Some(test.clone());
        self.cause.environment = environment.clone();
        self
    }

    pub fn into_finding(
        self,
        claim: Option<String>,
        line: u64,
        excused: Option<Excuse>,
    ) -> Finding {
        Finding {
            claim,
            cause: self.cause,
            reason: self.reason,
            reproduce: self.reproduce,
            remedy: self.remedy,
            quote: self.quote,
            also: Vec::new(),
            weakening: None,
            excused,
            waited_at_base: false,
            line,
        }
    }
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

    fn base_has(&self, claim: &Claim, problem: &Problem) -> bool {
        self.old
            .contains(&(claim.id.clone(), problem.cause.clone()))
    }

    fn excuse(&self, claim: &Claim, problem: &Problem) -> Option<Excuse> {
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
    pub fn finding(&self, claim: &Claim, mut problems: Vec<Problem>) -> Option<Finding> {
        problems.sort_by_cached_key(|problem| {
            (self.excuse(claim, problem).is_some(), problem.cause.kind)
        });
        let mut problems = problems.into_iter();
        let worst = problems.next()?;
        let excused = self.excuse(claim, &worst);
        let also = problems.map(|problem| problem.cause).collect();
        Some(Finding {
            also,
            waited_at_base: excused == Some(Excuse::Deferred) && self.base_has(claim, &worst),
            ..worst.into_finding(Some(claim.id.clone()), claim.line, excused)
        })
    }
}
