//! The state of one test, from what each environment says about it.

use std::{cmp::Reverse, collections::BTreeSet};

use super::{Evidence, Judge, run::JudgedRun};
use crate::{
    claims::Claim,
    evidence::{Environment, RowKey, TestRef},
    judge::{Finding, FindingKind, ProofState, TestProof, Verdict},
};

impl Judge<'_> {
    /// Judges a test for a claim, and adds what is wrong with it to `problems`.
    pub(super) fn test(
        &self,
        claim: &Claim,
        test: &TestRef,
        problems: &mut Vec<Finding>,
    ) -> TestProof {
        let Evidence { tree, lookup, .. } = self.evidence;
        if tree.snapshot.file(test.source.as_str()).is_none() {
            return unrunnable(test, problems);
        }
        let judged = |environment| JudgedRun::new(self, claim, RowKey::new(test, environment));
        let environments = self.environments(claim, test);
        let mut runs = Vec::from_iter(environments.iter().map(judged));
        let all_must_hold = !claim.terms.environments.is_empty();
        // The one that decides comes first.
        match all_must_hold {
            true => worst_first(&mut runs),
            false => runs.sort_by_key(|run| (!run.vetoes(), run.state(), !run.proof.in_hand)),
        }
        let reproduce = lookup.reproduce(test).map(|command| command.to_string());
        let mut is_doubted = false;
        for (position, run) in runs.iter_mut().enumerate() {
            let decides = position == 0 || all_must_hold || run.vetoes();
            // A doubt about the test holds for its other passes too.
            let is_lowered = (decides || is_doubted) && run.lower();
            is_doubted |= is_lowered && position == 0;
            let mut found = Vec::new();
            if decides {
                found.extend(run.problem(is_lowered));
                found.extend(run.unplaced_failure());
            }
            for mut problem in found.into_iter().chain(run.dropped()) {
                problem.reproduce = reproduce.clone();
                problem.cause.test = Some(test.clone());
                problem.cause.environment = run.key.environment.clone();
                problems.push(problem);
            }
        }
        if all_must_hold {
            // A doubt may have lowered one of them.
            worst_first(&mut runs);
        }
        let verdict = runs.first().map(|run| run.proof.verdict.clone());
        TestProof {
            test: test.clone(),
            verdict: verdict.unwrap_or(Verdict::new(ProofState::NotRun)),
            reproduce,
            runs: runs.into_iter().map(|run| run.proof).collect(),
        }
    }

    pub(super) fn counts(&self, claim: &Claim, environment: &Environment) -> bool {
        let required = &claim.terms.environments;
        !self.evidence.claims.retired.contains(environment)
            && (required.is_empty() || required.contains(environment))
    }

    /// The environments that have something to say. With none, the default one says `not_run`.
    fn environments(&self, claim: &Claim, test: &TestRef) -> BTreeSet<Environment> {
        let stored = self.evidence.stored.of_test(test).map(|it| &it.environment);
        let in_hand = self.reported.iter().copied().filter(|&environment| {
            let in_hand = self.in_hand(&RowKey::new(test, environment));
            in_hand.tally.is_some() || in_hand.near_misses.is_some()
        });
        let all = claim.terms.environments.iter().chain(stored).chain(in_hand);
        let mut counted = BTreeSet::from_iter(all.filter(|it| self.counts(claim, it)).cloned());
        counted.extend(counted.is_empty().then(Environment::default));
        counted
    }
}

fn worst_first(runs: &mut [JudgedRun<'_>]) {
    runs.sort_by_key(|run| Reverse(run.state().severity()));
}

fn unrunnable(test: &TestRef, problems: &mut Vec<Finding>) -> TestProof {
    let detail = format!("{} is not a file of the tree", test.source);
    let mut problem = Finding::new(FindingKind::Unrunnable, &detail);
    problem.cause.test = Some(test.clone());
    problems.push(problem.with_remedy("restore the test, or correct `test` in the claims file"));
    TestProof {
        test: test.clone(),
        verdict: Verdict::because(ProofState::Unrunnable, detail),
        reproduce: None,
        runs: Vec::new(),
    }
}
