//! What moved between two judgements.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    proof::{ClaimProof, ProofState, RunProof, TestProof},
    report::EvidenceReport,
};
use crate::evidence::{
    CommitId, Execution, Input, Ledger, RepoPath, RowKey, Snapshot, TestRef,
    text::{ForeignText, listed},
};

/// One claim's movement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Movement {
    pub claim: String,
    pub detail: String,
}

/// Changes to what is claimed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Population {
    pub added: Vec<Movement>,
    pub reworded: Vec<Movement>,
    /// Guarantees that were deleted or demoted.
    pub withdrawn: Vec<Movement>,
    /// Claims of other statuses that were deleted.
    pub removed: Vec<Movement>,
    pub tests_moved: Vec<Movement>,
    pub inputs_narrowed: Vec<Movement>,
    /// Guarantees whose options ask for less than they did.
    pub relaxed: Vec<Movement>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct StateMovement {
    pub regressed: Vec<Movement>,
    pub recovered: Vec<Movement>,
}

/// A ledger row that the change itself added, edited or removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EditedRow {
    pub row: String,
    pub detail: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Movements {
    pub population: Population,
    pub state: StateMovement,
    /// Changes of environment, host or toolchain.
    pub standing: Vec<Movement>,
    pub edited_rows: Vec<EditedRow>,
    /// Tests that failed at the base, and pass only with a different digest.
    pub passes_with_edited_test: Vec<Movement>,
}

/// Which list of [`Movements`] a claim is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MovementKind {
    Withdrawn,
    EditedTest,
    InputsNarrowed,
    TestMoved,
    Relaxed,
    Regressed,
    Recovered,
    Added,
    Reworded,
    Removed,
    Standing,
}

/// What a movement means for the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    /// A guarantee is no longer gated.
    Withdrawal,
    /// The gate may ask for less, without failing.
    Weakening,
    Routine,
}

impl MovementKind {
    pub fn concern(self) -> Concern {
        match self {
            Self::Withdrawn => Concern::Withdrawal,
            Self::EditedTest | Self::InputsNarrowed | Self::TestMoved | Self::Relaxed => {
                Concern::Weakening
            }
            Self::Regressed
            | Self::Recovered
            | Self::Added
            | Self::Reworded
            | Self::Removed
            | Self::Standing => Concern::Routine,
        }
    }
}

impl Movements {
    /// Every claim's movements, those of most concern first.
    pub fn all(&self) -> impl Iterator<Item = (MovementKind, &Movement)> {
        let population = &self.population;
        let lists = [
            (MovementKind::Withdrawn, &population.withdrawn),
            (MovementKind::EditedTest, &self.passes_with_edited_test),
            (MovementKind::InputsNarrowed, &population.inputs_narrowed),
            (MovementKind::TestMoved, &population.tests_moved),
            (MovementKind::Relaxed, &population.relaxed),
            (MovementKind::Regressed, &self.state.regressed),
            (MovementKind::Recovered, &self.state.recovered),
            (MovementKind::Added, &population.added),
            (MovementKind::Reworded, &population.reworded),
            (MovementKind::Removed, &population.removed),
            (MovementKind::Standing, &self.standing),
        ];
        lists
            .into_iter()
            .flat_map(|(kind, list)| list.iter().map(move |movement| (kind, movement)))
    }

    /// Whether the change withdraws or weakens a guarantee, or edits the evidence.
    pub fn weakens_the_gate(&self) -> bool {
        let mut concerns = self.all().map(|(kind, _)| kind.concern());
        !self.edited_rows.is_empty() || concerns.any(|concern| concern != Concern::Routine)
    }
}

/// A judgement set against its base.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "baseline", rename_all = "lowercase")]
pub enum Comparison {
    /// Nothing is known about what moved.
    Missing { reason: String },
    Present {
        base: CommitId,
        #[serde(flatten)]
        moved: Box<Movements>,
    },
}

impl Comparison {
    pub fn movements(&self) -> Option<&Movements> {
        match self {
            Self::Missing { .. } => None,
            Self::Present { moved, .. } => Some(moved),
        }
    }
}

impl EvidenceReport {
    /// What moved since the base, when there was one to compare with.
    pub(crate) fn movements(&self) -> Option<&Movements> {
        self.comparison.as_ref()?.movements()
    }

    /// Whether a reviewer needs to hear from the gate.
    pub(crate) fn needs_review(&self) -> bool {
        !self.findings.is_empty() || self.movements().is_some_and(Movements::weakens_the_gate)
    }
}

/// A judgement with the ledger file that its tree holds.
#[derive(Clone, Copy)]
pub struct Side<'a> {
    pub report: &'a EvidenceReport,
    pub ledger_file: &'a Ledger,
}

/// `snapshot` is the head's.
pub fn compare(base: Side<'_>, head: Side<'_>, snapshot: &Snapshot) -> Comparison {
    let (before, after) = (base.report.claims_by_id(), head.report.claims_by_id());
    let mut moved = Movements {
        edited_rows: edited_rows(base.ledger_file, head.ledger_file),
        ..Movements::default()
    };
    for old in base
        .report
        .claims
        .iter()
        .filter(|old| !after.contains_key(old.id.as_str()))
    {
        let list = if old.is_guaranteed() {
            &mut moved.population.withdrawn
        } else {
            &mut moved.population.removed
        };
        note(list, old, Some(format!("deleted: {}", old.claim)));
    }
    for new in &head.report.claims {
        match before.get(new.id.as_str()) {
            Some(old) => moved.between(old, new, snapshot),
            None => note(
                &mut moved.population.added,
                new,
                Some(format!("{}: {}", new.status, new.claim)),
            ),
        }
    }
    Comparison::Present {
        base: base.report.commit.clone(),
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
    fn between(&mut self, old: &ClaimProof, new: &ClaimProof, snapshot: &Snapshot) {
        let population = &mut self.population;
        match (old.is_guaranteed(), new.is_guaranteed()) {
            (true, false) => note(
                &mut population.withdrawn,
                new,
                Some(format!("demoted to {}: {}", new.status, old.claim)),
            ),
            (false, true) => note(
                &mut population.added,
                new,
                Some(format!("promoted from {}: {}", old.status, new.claim)),
            ),
            (true, true) => note(&mut population.relaxed, new, relaxed(old, new)),
            (false, false) => {}
        }
        note(
            &mut population.reworded,
            new,
            (old.claim != new.claim).then(|| format!("was: {}", old.claim)),
        );
        note(&mut population.tests_moved, new, tests_moved(old, new));
        note(
            &mut population.inputs_narrowed,
            new,
            narrowed(old, new, snapshot),
        );

        // Proven and inputs_unchanged trade places with every commit, which is no news.
        let (was, is) = (old.state(), new.state());
        let states = || format!("{} to {}", was.as_str(), is.as_str());
        let regressed =
            (was.supports() && !is.supports()) || (was != is && is == ProofState::Failing);
        note(&mut self.state.regressed, new, regressed.then(states));
        note(
            &mut self.state.recovered,
            new,
            (!was.supports() && is.supports()).then(states),
        );

        for test in &new.tests {
            let Some(before) = old.tests.iter().find(|before| before.test == test.test) else {
                continue;
            };
            note(
                &mut self.standing,
                new,
                before
                    .execution()
                    .zip(test.execution())
                    .and_then(|(was, is)| standing(was, is)),
            );
            note(
                &mut self.passes_with_edited_test,
                new,
                edited_to_pass(before, test),
            );
        }
    }
}

fn relaxed(old: &ClaimProof, new: &ClaimProof) -> Option<String> {
    let (was, is) = (&old.terms, &new.terms);
    // What each environment that failed at the base says now, if it still counts.
    let mut since_failing: Vec<Option<&RunProof>> = Vec::new();
    for test in new.tests.iter().filter(|test| !test.runs.is_empty()) {
        let before = old
            .tests
            .iter()
            .filter(|before| before.test == test.test)
            .flat_map(|before| &before.runs);
        let failed = before.filter(|run| run.verdict.state == ProofState::Failing);
        since_failing.extend(failed.map(|failed| {
            test.runs
                .iter()
                .find(|run| run.environment == failed.environment)
        }));
    }
    let is_unrepaired = |run: &&RunProof| {
        run.execution
            .as_ref()
            .is_some_and(|row| row.open_failure().is_some())
    };
    let options = [
        (
            since_failing.iter().any(Option::is_none),
            "no longer counts an environment in which it fails",
        ),
        (
            new.state().supports() && since_failing.iter().flatten().any(is_unrepaired),
            "holds although what failed was skipped or left out",
        ),
        (!was.allow_skips && is.allow_skips, "allows skips"),
        (!was.deferred && is.deferred, "is deferred"),
        (
            was.require_proven && !is.require_proven,
            "no longer requires proven",
        ),
        (
            was.environments
                .iter()
                .any(|environment| !is.environments.contains(environment)),
            "requires fewer environments",
        ),
    ];
    let relaxed: Vec<&str> = options
        .into_iter()
        .filter(|(applies, _)| *applies)
        .map(|(_, option)| option)
        .collect();
    (!relaxed.is_empty()).then(|| relaxed.join(", "))
}

fn tests_moved(old: &ClaimProof, new: &ClaimProof) -> Option<String> {
    let tests = |proof: &ClaimProof| {
        BTreeSet::<TestRef>::from_iter(proof.tests.iter().map(|test| test.test.clone()))
    };
    let named = |tests: BTreeSet<TestRef>| {
        if tests.is_empty() {
            "no test".into()
        } else {
            listed(&Vec::from_iter(tests))
        }
    };
    let (was, is) = (tests(old), tests(new));
    (was != is).then(|| format!("{} to {}", named(was), named(is)))
}

/// Files that are still there, and that the claim no longer watches.
fn narrowed(old: &ClaimProof, new: &ClaimProof, snapshot: &Snapshot) -> Option<String> {
    let kept: Vec<Input> = new.inputs.iter().cloned().map(Input::new).collect();
    let was_a_test = |pattern: &RepoPath| old.tests.iter().any(|test| test.test.source == *pattern);
    let gone = old
        .inputs
        .iter()
        .filter(|pattern| !new.inputs.contains(pattern) && !was_a_test(pattern));
    let files = gone
        .flat_map(|pattern| snapshot.matching(&Input::new(pattern.clone())))
        .map(|(path, _)| path);
    let unwatched =
        BTreeSet::from_iter(files.filter(|path| !kept.iter().any(|input| input.matches(path))));
    (!unwatched.is_empty())
        .then(|| format!("no longer watches {}", listed(&Vec::from_iter(unwatched))))
}

fn standing(was: &Execution, is: &Execution) -> Option<String> {
    // What is unknown on one side has not moved.
    let moved = |name: &str, was: &Option<ForeignText>, is: &Option<ForeignText>| {
        was.as_ref()
            .zip(is.as_ref())
            .filter(|(was, is)| was != is)
            .map(|(was, is)| format!("{name} {was} to {is}"))
    };
    let changes = [
        (was.environment != is.environment)
            .then(|| format!("environment {} to {}", was.environment, is.environment)),
        moved("host", &was.standing.host, &is.standing.host),
        moved("toolchain", &was.standing.toolchain, &is.standing.toolchain),
    ];
    changes
        .into_iter()
        .flatten()
        .reduce(|one, other| format!("{one}; {other}"))
}

fn edited_to_pass(before: &TestProof, after: &TestProof) -> Option<String> {
    let edited = before
        .executions()
        .filter(|was| was.outcome.is_failure())
        .any(|was| {
            after.executions().any(|is| {
                is.environment == was.environment && is.outcome.proves() && is.digest != was.digest
            })
        });
    edited.then(|| {
        format!(
            "{} failed at the base, and passes after its file was edited",
            after.test
        )
    })
}

fn edited_rows(base: &Ledger, head: &Ledger) -> Vec<EditedRow> {
    let keys: BTreeSet<RowKey> = base
        .executions()
        .chain(head.executions())
        .map(Execution::key)
        .collect();
    let edits = keys.into_iter().filter_map(|key| {
        let detail = match (base.get(&key), head.get(&key)) {
            (None, Some(is)) => format!("added as {} ({})", is.outcome.word(), is.origin.word()),
            (Some(was), None) => format!("removed; was {}", was.outcome.word()),
            (Some(was), Some(is)) if was != is => {
                format!(
                    "{} to {} ({})",
                    was.outcome.word(),
                    is.outcome.word(),
                    is.origin.word()
                )
            }
            _ => return None,
        };
        Some(EditedRow {
            row: key.to_string(),
            detail,
        })
    });
    edits.collect()
}
