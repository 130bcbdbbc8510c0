//! Failures that are not a test's own row, and still take its support away.

use super::Judge;
use crate::{
    claims::Claim,
    evidence::{
        Doubt, Execution, RowKey, TestRef, UnplacedFailure, is_later, reruns, text::ForeignText,
    },
    judge::{
        policy::Problem,
        proof::{FindingKind, ProofState, RunProof, Verdict},
    },
};

const PLACE_IT: &str =
    "`claimgate inspect REPORT` names the runner option or setting that places it";

impl Judge<'_> {
    /// The failure in the reports in hand that may be the test's.
    pub(super) fn suspected_failure(
        &self,
        claim: &Claim,
        test: &TestRef,
    ) -> Option<&UnplacedFailure> {
        let by_environment = self.evidence.recording?.run.suspects.get(test)?;
        let mut counted = by_environment
            .iter()
            .filter(|(environment, _)| self.counts(claim, environment));
        counted.next().map(|(_, suspicion)| suspicion)
    }

    /// The `stale` verdict that a run is lowered to, if there is one.
    pub(super) fn lowered(&self, claim: &Claim, test: &TestRef, run: &RunProof) -> Option<Verdict> {
        let detail = if let Some(UnplacedFailure { failure, remedy }) =
            self.suspected_failure(claim, test)
        {
            let key = RowKey::new(test, &run.environment);
            let is_withheld =
                run.execution.is_none() && self.evidence.recording?.run.tallies.contains_key(&key);
            (run.verdict.state.supports() || is_withheld)
                .then(|| may_belong_here(failure, remedy))?
        } else {
            self.later_failures(claim, test, run).find_map(|failure| {
                match &failure.details.doubt {
                    Some(Doubt::Ambiguous(name)) => Some(may_belong_here(name, PLACE_IT)),
                    Some(Doubt::Unplaced(_)) => None,
                    None => Some(format!(
                        "it failed later, at {}, in a run that the ledger does not hold",
                        failure.commit.short()
                    )),
                }
            })?
        };
        Some(Verdict::because(ProofState::Stale, detail))
    }

    /// A stored pass does not vouch for a test while a later run has a failure of no known file.
    pub(super) fn unplaced_failure(
        &self,
        claim: &Claim,
        test: &TestRef,
        run: &RunProof,
    ) -> Option<Problem> {
        if run.in_hand || !run.verdict.state.supports() {
            return None;
        }
        let in_hand = self
            .evidence
            .recording
            .and_then(|recording| recording.run.unplaced_failures.get(&run.environment));
        let recorded = self.later_failures(claim, test, run).find_map(|failure| {
            match &failure.details.doubt {
                Some(Doubt::Unplaced(name)) if failure.environment == run.environment => Some(name),
                _ => None,
            }
        });
        let (which, remedy) = match in_hand {
            Some(_) => ("this run", format!("fix that failure; or {PLACE_IT}")),
            None => ("a later one", "run the test again".into()),
        };
        let reason = format!(
            "the claim rests on an earlier run, and {which} has a failure that belongs to no \
             known file"
        );
        Some(Problem {
            quote: Some(in_hand.or(recorded)?.clone()),
            from_run: in_hand.is_some(),
            ..Problem::new(FindingKind::UnplacedFailure, reason).with_remedy(&remedy)
        })
    }

    /// The recorded doubts and supplementary failures that came after a supporting stored pass.
    fn later_failures(
        &self,
        claim: &Claim,
        test: &TestRef,
        run: &RunProof,
    ) -> impl Iterator<Item = &Execution> {
        let failures = self.doubts.get(test).into_iter().flatten().copied();
        failures.filter(move |failure| {
            run.verdict.state.supports()
                && self.counts(claim, &failure.environment)
                && !self.is_settled(failure, run)
        })
    }

    /// A failure is settled by a later run of its own environment, or else by `run`. One that may
    /// be this test's on this very tree needs a pass in the place where it happened.
    fn is_settled(&self, failure: &Execution, run: &RunProof) -> bool {
        let (evidence, key) = (self.evidence, failure.key());
        let in_hand = evidence.recording.and_then(|it| it.rows.get(&key));
        if matches!(failure.details.doubt, Some(Doubt::Ambiguous(_)))
            && failure.code.is_exactly(&evidence.tree.snapshot)
        {
            return in_hand.is_some_and(|own| own.outcome.proves() && reruns(own, failure))
                || evidence.stored.has_passed_since(failure);
        }
        let latest = evidence.stored.get(&key).or(run.execution.as_ref());
        run.in_hand || latest.is_none_or(|latest| is_later(latest, failure))
    }
}

fn may_belong_here(failure: &ForeignText, remedy: &str) -> String {
    format!("the failure of {failure} may belong to this file; {remedy}")
}
