//! Failures that are not a test's own row, and still take its support away.

use super::run::JudgedRun;
use crate::{
    evidence::{Doubt, Execution, UnplacedFailure, is_later, reruns, text::ForeignText},
    judge::{Finding, FindingKind, ProofState, Verdict},
};

const PLACE_IT: &str =
    "`claimgate inspect REPORT` names the runner option or setting that places it";

impl JudgedRun<'_> {
    /// The failure in the reports in hand that may be the test's.
    pub fn suspected_failure(&self) -> Option<&UnplacedFailure> {
        let suspects = &self.judge.evidence.recording?.run.suspects;
        let mut failures = suspects.get(&self.key.test)?.iter();
        let counted = failures.find(|(place, _)| self.judge.counts(self.claim, place));
        counted.map(|(_, failure)| failure)
    }

    /// Makes it `stale` if there is a doubt, and says whether there is.
    pub fn lower(&mut self) -> bool {
        let Some(doubt) = self.doubt() else {
            return false;
        };
        self.proof.verdict = Verdict::because(ProofState::Stale, doubt);
        true
    }

    fn doubt(&self) -> Option<String> {
        if let Some(UnplacedFailure { failure, remedy }) = self.suspected_failure() {
            let is_withheld = self.row().is_none() && self.in_hand.tally.is_some();
            let applies = self.state().supports() || is_withheld;
            return applies.then(|| may_belong_here(failure, remedy));
        }
        let mut failures = self.later_failures();
        failures.find_map(|failure| match &failure.details.doubt {
            Some(Doubt::Ambiguous(name)) => Some(may_belong_here(name, PLACE_IT)),
            Some(Doubt::Unplaced(_)) => None,
            None => Some(format!(
                "it failed later, at {}, in a run that the ledger does not hold",
                failure.commit.short()
            )),
        })
    }

    /// A stored pass does not vouch for a test while a later run has a failure of no known file.
    pub fn unplaced_failure(&self) -> Option<Finding> {
        let (run, environment) = (&self.proof, &self.key.environment);
        if run.in_hand || !run.verdict.state.supports() {
            return None;
        }
        let recording = self.judge.evidence.recording;
        let in_hand = recording.and_then(|it| it.run.unplaced_failures.get(environment));
        let mut failures = self.later_failures();
        let recorded = failures.find_map(|failure| match &failure.details.doubt {
            Some(Doubt::Unplaced(name)) if failure.environment == *environment => Some(name),
            _ => None,
        });
        let (which, remedy) = match in_hand {
            Some(_) => ("this run", format!("fix that failure; or {PLACE_IT}")),
            None => ("a later one", "run the test again".into()),
        };
        let reason = format!(
            "the claim rests on an earlier run, and {which} has a failure that belongs to no \
             known file"
        );
        Some(Finding {
            quote: Some(in_hand.or(recorded)?.clone()),
            from_run: in_hand.is_some(),
            ..Finding::new(FindingKind::UnplacedFailure, reason).with_remedy(&remedy)
        })
    }

    /// The recorded doubts and supplementary failures that came after a supporting stored pass.
    fn later_failures(&self) -> impl Iterator<Item = &Execution> {
        let failures = self.judge.doubts.get(&self.key.test).into_iter().flatten();
        failures.copied().filter(|failure| {
            self.state().supports()
                && self.judge.counts(self.claim, &failure.environment)
                && !self.is_settled(failure)
        })
    }

    /// A failure is settled by a later run of its own environment, or else by this one. One that
    /// may be this test's on this very tree needs a pass in the place where it happened.
    fn is_settled(&self, failure: &Execution) -> bool {
        let (evidence, key) = (self.judge.evidence, failure.key());
        let is_of_this_code = |run: &Execution| run.ran_on(evidence.tree.snapshot.trees());
        if matches!(failure.details.doubt, Some(Doubt::Ambiguous(_))) && is_of_this_code(failure) {
            let stored = evidence.stored.beside(failure);
            let later = stored.filter(|run| is_later(run, failure) && is_of_this_code(run));
            let mut runs = later.chain(self.judge.in_hand(&key).row.map(|row| &**row));
            return runs.any(|run| run.outcome.proves() && reruns(run, failure));
        }
        let latest = evidence.stored.get(&key).or(self.proof.execution.as_ref());
        self.proof.in_hand || latest.is_none_or(|latest| is_later(latest, failure))
    }
}

fn may_belong_here(failure: &ForeignText, remedy: &str) -> String {
    format!("the failure of {failure} may belong to this file; {remedy}")
}
