//! What moved between two judgements.

use std::collections::BTreeSet;

use foldhash::HashSet;
use itertools::izip;

use super::{
    ClaimChange, ClaimProof, Comparison, EditedSection, Movement, Movements, ProofState, TestProof,
    movement::EditedRow, proofs_by_id,
};
use crate::{
    claims::Relaxation,
    evidence::{CommitId, Execution, Ledger, Machine, Snapshot, text::listed},
};

/// A judgement with the ledger file that its tree holds.
#[derive(Clone, Copy)]
pub struct JudgedSide<'a> {
    pub commit: &'a CommitId,
    pub claims: &'a [ClaimProof],
    pub ledger_file: &'a Ledger,
}

/// `snapshot` is the head's.
pub fn compare(
    base: JudgedSide<'_>,
    head: JudgedSide<'_>,
    snapshot: &Snapshot,
    changes: &[ClaimChange<'_>],
    edited_sections: Vec<EditedSection>,
) -> Comparison {
    let (before, after) = (proofs_by_id(base.claims), proofs_by_id(head.claims));
    let mut moved = Movements {
        edited_rows: edited_rows(base.ledger_file, head.ledger_file),
        edited_sections,
        ..Movements::default()
    };
    let kept: HashSet<&str> = changes.iter().map(|change| change.id()).collect();
    for new in head.claims {
        let detail = (!kept.contains(&*new.id)).then(|| format!("{}: {}", new.status, new.claim));
        note(&mut moved.population.added, new, detail);
    }
    for &change in changes {
        let Some(old) = before.get(&*change.old.id) else {
            continue;
        };
        let with_text = |what: &str| Some(format!("{what}: {}", old.claim));
        let new = change.new.and_then(|new| after.get(&*new.id));
        if let Some(new) = new {
            moved.between(change, old, new, snapshot);
        }
        match change.withdrawal() {
            Some(how) => note(&mut moved.population.withdrawn, old, with_text(&how)),
            None if new.is_none() => note(&mut moved.population.removed, old, with_text("deleted")),
            None => {}
        }
    }
    Comparison::Present {
        base: base.commit.clone(),
        moved: Box::new(moved),
    }
}

fn note(list: &mut Vec<Movement>, claim: &ClaimProof, detail: Option<String>) {
    list.extend(detail.map(|detail| Movement {
        claim: claim.id.clone(),
        detail,
    }));
}

impl Movements {
    fn between(
        &mut self,
        change: ClaimChange<'_>,
        old: &ClaimProof,
        new: &ClaimProof,
        snapshot: &Snapshot,
    ) {
        let population = &mut self.population;
        match (old.is_guaranteed(), new.is_guaranteed()) {
            (false, true) => note(
                &mut population.added,
                new,
                Some(format!("promoted from {}: {}", old.status, new.claim)),
            ),
            (true, true) => note(&mut population.relaxed, new, relaxed(change, old, new)),
            (_, false) => {}
        }
        let was = change.rewording().map(|_| format!("was: {}", old.claim));
        note(&mut population.reworded, new, was);
        note(&mut population.tests_moved, new, change.other_tests());
        let files = change.unlisted_files(snapshot);
        let narrowed = (!files.is_empty()).then(|| format!("no longer watches {}", listed(&files)));
        note(&mut population.inputs_narrowed, new, narrowed);

        // Proven and inputs_unchanged trade places with every commit, which is no news.
        let (was, is) = (old.state(), new.state());
        let states = || format!("{} to {}", was.as_str(), is.as_str());
        let regressed =
            (was.supports() && !is.supports()) || (was != is && is == ProofState::Failing);
        note(&mut self.state.regressed, new, regressed.then(states));
        let recovered = !was.supports() && is.supports();
        note(&mut self.state.recovered, new, recovered.then(states));

        for (before, after) in kept_tests(old, new) {
            let rows = before.execution().zip(after.execution());
            let standing = rows.and_then(|(was, is)| standing(was, is));
            note(&mut self.standing, new, standing);
            let edited = edited_to_pass(before, after);
            note(&mut self.passes_with_edited_test, new, edited);
        }
    }
}

/// Each test that the claim names on both sides, at the base and at the head.
fn kept_tests<'a>(
    old: &'a ClaimProof,
    new: &'a ClaimProof,
) -> impl Iterator<Item = (&'a TestProof, &'a TestProof)> {
    let at_base = |after: &TestProof| old.tests.iter().find(|before| before.test == after.test);
    new.tests
        .iter()
        .filter_map(move |after| Some((at_base(after)?, after)))
}

fn relaxed(change: ClaimChange<'_>, old: &ClaimProof, new: &ClaimProof) -> Option<String> {
    let (mut is_ignored, mut is_unrepaired) = (false, false);
    for (before, after) in kept_tests(old, new).filter(|(_, after)| !after.runs.is_empty()) {
        let runs = before.runs.iter();
        for was in runs.filter(|was| was.verdict.state == ProofState::Failing) {
            let is = after
                .runs
                .iter()
                .find(|it| it.environment == was.environment);
            let row = is.and_then(|is| is.execution.as_deref());
            is_ignored |= is.is_none();
            is_unrepaired |= row.and_then(Execution::open_failure).is_some();
        }
    }
    let mut ways = Vec::new();
    if is_ignored {
        ways.push("no longer counts an environment in which it fails");
    }
    if new.state().supports() && is_unrepaired {
        ways.push("holds although what failed was skipped or left out");
    }
    // Naming environments is news here only when it hides a failure, which is told above.
    let mut options = change.relaxations();
    options.retain(|option| *option != Relaxation::NamesEnvironments);
    ways.extend(options.into_iter().map(Relaxation::describe));
    if change.dropped_breaks().next().is_some() {
        ways.push("drops or changes a break");
    }
    (!ways.is_empty()).then(|| ways.join(", "))
}

fn standing(was: &Execution, is: &Execution) -> Option<String> {
    let [was, is] = [was, is].map(|row| {
        let Machine { host, toolchain } = &row.machine;
        let [host, toolchain] = [host, toolchain].map(|it| it.as_ref().map(ToString::to_string));
        [Some(row.environment.to_string()), host, toolchain]
    });
    let parts = izip!(["environment", "host", "toolchain"], was, is);
    // What is unknown on one side has not moved.
    let moved = parts.filter_map(|(name, was, is)| {
        let (was, is) = was.zip(is)?;
        (was != is).then(|| format!("{name} {was} to {is}"))
    });
    moved.reduce(|one, other| format!("{one}; {other}"))
}

fn edited_to_pass(before: &TestProof, after: &TestProof) -> Option<String> {
    let mut failures = before.executions().filter(|was| was.outcome.is_failure());
    let edited = failures.any(|was| {
        let mut passes = after.executions().filter(|is| is.outcome.proves());
        passes.any(|is| is.environment == was.environment && is.digest != was.digest)
    });
    let test = &after.test;
    edited.then(|| format!("{test} failed at the base, and passes after its file was edited"))
}

fn edited_rows(base: &Ledger, head: &Ledger) -> Vec<EditedRow> {
    let rows = base.executions().chain(head.executions());
    let keys = BTreeSet::from_iter(rows.map(Execution::key));
    let told = |row: &Execution| format!("{} ({})", row.outcome.word(), row.origin.word());
    let edits = keys.into_iter().filter_map(|key| {
        let detail = match (base.get(&key), head.get(&key)) {
            (None, Some(is)) => format!("added as {}", told(is)),
            (Some(was), None) => format!("removed; was {}", was.outcome.word()),
            (Some(was), Some(is)) if was != is => format!("{} to {}", was.outcome.word(), told(is)),
            _ => return None,
        };
        let row = key.to_string();
        Some(EditedRow { row, detail })
    });
    edits.collect()
}
