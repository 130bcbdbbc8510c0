//! Whether a claim's tests were seen to fail with each of its breaks.

use itertools::Itertools;

use super::Judge;
use crate::{
    claims::{Break, Claim},
    evidence::{BreakResult, TestRef, Trial, command::quoted, text::ForeignText},
    judge::{
        policy::Problem,
        proof::{BreakProof, FindingKind},
    },
};

impl Judge<'_> {
    /// Judges each break, and adds what is wrong to the claim's other `problems`.
    pub(super) fn breaks(&self, claim: &Claim, problems: &mut Vec<Problem>) -> Vec<BreakProof> {
        let is_otherwise_sound = problems.is_empty();
        let proofs = Vec::from_iter(claim.breaks.iter().map(|edit| self.of_break(claim, edit)));
        let counts =
            |proof: &&BreakProof| is_otherwise_sound || proof.result != BreakResult::Untried;
        problems.extend(
            proofs
                .iter()
                .filter(counts)
                .filter_map(|proof| problem(claim, proof)),
        );
        proofs
    }

    /// One test that catches it is enough, and the others decide only once each has been tried.
    fn of_break(&self, claim: &Claim, edit: &Break) -> BreakProof {
        let of_tests = claim
            .tests
            .iter()
            .map(|test| self.current_trial(claim, edit, test));
        let deciding =
            of_tests.min_by_key(|found| found.map_or(BreakResult::Untried, |it| it.0.result));
        let trial = deciding.flatten();
        let obstacle = trial
            .is_none()
            .then(|| self.evidence.lookup.obstacle_to(claim, edit))
            .flatten();
        BreakProof {
            file: edit.file.clone(),
            replace: edit.replace.clone(),
            with: edit.with.clone(),
            result: match (trial, &obstacle) {
                (Some((trial, _)), _) => trial.result,
                (None, Some(_)) => BreakResult::Invalid,
                (None, None) => BreakResult::Untried,
            },
            case: trial.and_then(|(trial, _)| trial.case.clone()),
            message: trial.map_or(obstacle.map(ForeignText::from), |(trial, _)| {
                trial.message.clone()
            }),
            is_news: trial.is_none_or(|(_, in_hand)| in_hand),
        }
    }

    /// The best trial of any environment, and whether it is from the run in hand.
    fn current_trial(&self, claim: &Claim, edit: &Break, test: &TestRef) -> Option<(&Trial, bool)> {
        let (evidence, id) = (self.evidence, edit.id());
        let blob = evidence.tree.snapshot.get(edit.file.as_str())?.1.blob;
        let in_hand = evidence.recording.map(|it| it.rows.trials_of(&id, test));
        let in_hand = in_hand.into_iter().flatten().map(|row| (row, true));
        let stored = evidence.stored.trials_of(&id, test).map(|row| (row, false));
        // In each environment, a trial in hand takes the place of the stored one.
        let rows = in_hand.chain(stored).unique_by(|(row, _)| &row.environment);
        let current = rows.filter_map(|(row, in_hand)| {
            let trial = row.details.trial.as_deref().filter(|it| it.blob == blob)?;
            let digest = evidence.lookup.digest(evidence.tree, &row.source);
            let verdict = self.row(claim, row, digest.map(|digest| digest == row.digest));
            (self.counts(claim, &row.environment) && verdict.state.supports())
                .then_some((trial, in_hand))
        });
        current.min_by_key(|(trial, _)| trial.result)
    }
}

fn problem(claim: &Claim, proof: &BreakProof) -> Option<Problem> {
    let (edit, file) = (proof.edit_in_words(), &proof.file);
    let mut problem = match proof.result {
        BreakResult::Caught => return None,
        BreakResult::Missed => Problem::new(
            FindingKind::BreakMissed,
            format!("its test still passes when {edit} in {file}"),
        )
        .with_remedy("make the test check the promise; or correct the break, if the promise holds with it"),
        BreakResult::Invalid => Problem::new(
            FindingKind::BreakInvalid,
            format!("it cannot be tried whether its test fails when {edit} in {file}"),
        )
        .with_remedy("correct the break, so that it edits one place of the code under test, and that code still runs"),
        BreakResult::Untried => Problem::new(
            FindingKind::BreakUntried,
            format!("it is not known whether its test fails when {edit} in {file}"),
        )
        .with_remedy("try it with `claimgate run`; in CI, add `--out DIR` and give DIR to the gate as a report"),
    };
    problem.cause.input = Some(file.clone());
    let is_untried = proof.result == BreakResult::Untried;
    Some(Problem {
        quote: proof.message.clone(),
        reproduce: is_untried.then(|| format!("claimgate run {}", quoted(&claim.id))),
        merely_waits: is_untried,
        from_run: !is_untried && proof.is_news,
        ..problem
    })
}
