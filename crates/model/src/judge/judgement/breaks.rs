//! Whether a claim's tests were seen to fail with each of its breaks.

use itertools::Itertools;

use super::Judge;
use crate::{
    claims::{Break, Claim},
    evidence::{BreakResult, TestRef, Trial, command::quoted},
    judge::{BreakProof, Finding, FindingKind},
};

impl Judge<'_> {
    /// Judges each break, and adds what is wrong to the claim's other `problems`.
    pub(super) fn breaks(&self, claim: &Claim, problems: &mut Vec<Finding>) -> Vec<BreakProof> {
        let is_otherwise_sound = problems.is_empty();
        let proofs = Vec::from_iter(claim.breaks.iter().map(|edit| self.of_break(claim, edit)));
        let counted = proofs.iter();
        let counted = counted.filter(|it| is_otherwise_sound || it.result != BreakResult::Untried);
        problems.extend(counted.filter_map(|proof| problem(claim, proof)));
        proofs
    }

    /// One test that catches it is enough, and the others decide only once each has been tried.
    fn of_break(&self, claim: &Claim, edit: &Break) -> BreakProof {
        let tests = claim.tests.iter();
        let trials = tests.map(|test| self.current_trial(claim, edit, test));
        let deciding = trials.min_by_key(|it| it.map_or(BreakResult::Untried, |it| it.0.result));
        let (result, case, message, is_news) = match deciding.flatten() {
            Some((it, in_hand)) => (it.result, it.case.clone(), it.message.clone(), in_hand),
            None => match self.evidence.lookup.obstacle_to(claim, edit) {
                Some(why) => (BreakResult::Invalid, None, Some(why.into()), true),
                None => (BreakResult::Untried, None, None, true),
            },
        };
        BreakProof {
            file: edit.file.clone(),
            replace: edit.replace.clone(),
            with: edit.with.clone(),
            result,
            case,
            message,
            is_news,
        }
    }

    /// The best trial of any environment, and whether it is from the run in hand.
    fn current_trial(&self, claim: &Claim, edit: &Break, test: &TestRef) -> Option<(&Trial, bool)> {
        let (evidence, id) = (self.evidence, edit.id());
        let blob = evidence.tree.snapshot.get(edit.file.as_str())?.1.blob;
        let in_hand = evidence.recording.map(|it| (&it.rows, true));
        let ledgers = in_hand.into_iter().chain([(evidence.stored, false)]);
        let rows = ledgers.flat_map(|(ledger, in_hand)| {
            let rows = ledger.by_environment(Some(id.clone()), test);
            rows.map(move |row| (row, in_hand))
        });
        // In each environment, a trial in hand takes the place of the stored one.
        let rows = rows.unique_by(|(row, _)| &row.environment);
        let current = rows.filter_map(|(row, in_hand)| {
            let trial = row.details.trial.as_deref().filter(|it| it.blob == blob)?;
            let verdict = self.row(claim, row, self.has_same_digest(row));
            (self.counts(claim, &row.environment) && verdict.state.supports())
                .then_some((trial, in_hand))
        });
        current.min_by_key(|(trial, _)| trial.result)
    }
}

fn problem(claim: &Claim, proof: &BreakProof) -> Option<Finding> {
    let (kind, opening, remedy) = match proof.result {
        BreakResult::Caught => return None,
        BreakResult::Missed => (
            FindingKind::BreakMissed,
            "its test still passes",
            "make the test check the promise; or correct the break, if the promise holds with it",
        ),
        BreakResult::Invalid => (
            FindingKind::BreakInvalid,
            "the break is invalid, so it is not known whether its test fails",
            "correct the break, so that it edits one place of the code under test, and that code \
             still runs; or delete it, and make it anew with `claimgate break`",
        ),
        BreakResult::Untried => (
            FindingKind::BreakUntried,
            "it is not known whether its test fails",
            "try it with `claimgate run`; in CI, add `--out DIR` and give DIR to the gate as a \
             report",
        ),
    };
    let edit = proof.edit_in_markup(|code| format!("`{code}`"));
    let problem = Finding::new(kind, format!("{opening} when {edit} in {}", proof.file));
    let is_untried = proof.result == BreakResult::Untried;
    Some(Finding {
        quote: proof.message.clone(),
        reproduce: is_untried.then(|| format!("claimgate run {}", quoted(&claim.id))),
        merely_waits: is_untried,
        from_run: !is_untried && proof.is_news,
        ..problem.with_remedy(remedy).about_input(proof.file.clone())
    })
}
