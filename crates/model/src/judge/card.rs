//! Evidence cards: the narrowest thing that a run shows about a claim, and what it does not.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ClaimProof, Finding, ProofState, TestProof};
use crate::evidence::{
    CommitId, Digest, Environment, Execution, Failure, Fingerprint, Outcome, Replays, Symptom,
    TestRef, Witness, WorkingTree, text::ForeignText,
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub enum CardSchema {
    #[serde(rename = "claimgate.card/v1")]
    V1,
}

/// What ran.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct CardSubject {
    pub test: TestRef,
    pub environment: Environment,
    pub digest: Option<Digest>,
    pub commit: Option<CommitId>,
}

/// The last failure, even when the test has passed since.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Observation {
    pub case: Option<ForeignText>,
    #[serde(flatten)]
    pub symptom: Symptom,
    pub commit: CommitId,
    pub digest: Digest,
}

/// Whether the test that failed passes after the fix. Only the unchanged test can pass this.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ControlStatus {
    Pending,
    Passed,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Control {
    pub status: ControlStatus,
    /// The test passes, but it is no longer the test that failed.
    pub test_edited: bool,
}

impl Control {
    pub fn of(failure: &Failure) -> Self {
        let status = match &failure.repaired_with {
            Some(digest) if *digest == failure.digest => ControlStatus::Passed,
            None if failure.survived_a_change => ControlStatus::Failed,
            _ => ControlStatus::Pending,
        };
        Self {
            status,
            test_edited: failure.repaired_with.is_some() && status != ControlStatus::Passed,
        }
    }

    pub fn describe(self) -> &'static str {
        match self.status {
            _ if self.test_edited => {
                "pending: it passes only with an edited test, so review that edit"
            }
            ControlStatus::Pending => "pending: the unchanged test has not passed since",
            ControlStatus::Passed => "passed: the test that failed now passes, unchanged",
            ControlStatus::Failed => "failed: the code changed, and the unchanged test still fails",
        }
    }
}

/// The evidence about one claim that has a finding, a repaired failure or an imported witness.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Card {
    pub schema: CardSchema,
    /// Stays the same while the claim's id and the test do.
    pub id: String,
    pub claim: String,
    /// The narrowest statement that the run supports.
    pub statement: String,
    pub subject: Option<CardSubject>,
    pub observation: Option<Observation>,
    /// Null unless the report shows several attempts.
    pub replays: Option<Replays>,
    /// Null when no failure is known.
    pub post_fix_control: Option<Control>,
    /// The command that guards the claim.
    pub guard: Option<String>,
    pub does_not_establish: Vec<String>,
    pub witnesses: Vec<Witness>,
}

/// A test of a claim, with one of its rows if it has any.
type CardTopic<'a> = (&'a TestProof, Option<&'a Execution>);

fn blamed_by<'a>(finding: &Finding, proof: &'a ClaimProof) -> Option<CardTopic<'a>> {
    let (blamed, environment) = (finding.cause.test.as_ref()?, &finding.cause.environment);
    let test = proof.tests.iter().find(|test| test.test == *blamed)?;
    let row = test
        .executions()
        .find(|row| row.environment == *environment);
    Some((test, row))
}

/// An edited test matters more to a reviewer than a plain repair.
fn that_failed(proof: &ClaimProof) -> Option<CardTopic<'_>> {
    let rows = proof
        .tests
        .iter()
        .flat_map(|test| test.executions().map(move |row| (test, row)));
    let failed = rows.filter_map(|(test, row)| Some((test, row, row.details.failure.as_ref()?)));
    let (test, row, _) = failed.max_by_key(|(.., failure)| Control::of(failure).test_edited)?;
    Some((test, Some(row)))
}

fn is_a_witness_of(witness: &Witness, proof: &ClaimProof) -> bool {
    proof.tests.iter().any(|it| witness.belongs_to(&it.test))
}

pub fn card(proof: &ClaimProof, finding: Option<&Finding>, all: &[Witness]) -> Option<Card> {
    let witnesses = Vec::from_iter(all.iter().filter(|it| is_a_witness_of(it, proof)).cloned());
    let failed = that_failed(proof);
    if finding.is_none() && failed.is_none() && witnesses.is_empty() {
        return None;
    }
    let first = proof.tests.first().map(|test| (test, test.execution()));
    let about = finding
        .and_then(|it| blamed_by(it, proof))
        .or(failed)
        .or(first);
    let (test, row) = (about.map(|(test, _)| test), about.and_then(|(_, row)| row));
    let failure = row.and_then(|row| row.details.failure.as_deref());
    let name = test.map(|test| test.test.to_string()).unwrap_or_default();
    let id = Fingerprint::of(format!("{}\0{name}", proof.id));
    Some(Card {
        schema: CardSchema::V1,
        id: format!("card_{}", &id.as_str()[..12]),
        claim: proof.id.clone(),
        statement: statement(test, row),
        subject: test.map(|test| CardSubject {
            test: test.test.clone(),
            environment: row.map(|row| row.environment.clone()).unwrap_or_default(),
            digest: row.map(|row| row.digest.clone()),
            commit: row.map(|row| row.commit.clone()),
        }),
        observation: failure.map(|failure| Observation {
            case: failure.case.clone(),
            symptom: failure.symptom.clone(),
            commit: failure.commit.clone(),
            digest: failure.digest.clone(),
        }),
        replays: failure.and_then(|failure| failure.replays),
        post_fix_control: failure.map(Control::of),
        guard: test.and_then(|test| test.reproduce.clone()),
        does_not_establish: limits(proof.state(), row),
        witnesses,
    })
}

fn statement(test: Option<&TestProof>, row: Option<&Execution>) -> String {
    let Some(row) = row else {
        return test.map_or("No test is named for this claim.".into(), |test| {
            format!("No complete run of {} on this code is known.", test.test)
        });
    };
    let did = match row.outcome {
        Outcome::Pass if row.is_expected_to_fail() => "passed, with cases expected to fail,",
        Outcome::Skip if row.is_expected_to_fail() => "was expected to fail",
        Outcome::Pass if row.skipped() > 0 => "passed, with cases skipped,",
        Outcome::Pass => "passed",
        Outcome::Fail => "failed",
        Outcome::Skip => "was skipped",
        Outcome::Timeout => "timed out",
        Outcome::Error => "could not be run",
    };
    let tree = if row.code.working_tree == WorkingTree::Dirty {
        ", with uncommitted changes"
    } else {
        ""
    };
    format!("{} {did} at {}{tree}.", row.key(), row.commit.short())
}

fn limits(state: ProofState, row: Option<&Execution>) -> Vec<String> {
    let failure = row.and_then(|row| row.details.failure.as_deref());
    let mut limits = Vec::new();
    match row.map(|row| row.outcome) {
        None | Some(Outcome::Skip) => limits.push("whether the behaviour holds or is broken"),
        Some(Outcome::Pass) if state == ProofState::Proven => {}
        Some(Outcome::Pass) => limits.push("that the test passes on exactly this tree"),
        Some(Outcome::Fail | Outcome::Timeout | Outcome::Error) => {
            limits.push("the cause, or whether the code or the test is wrong");
            if failure.is_none_or(|failure| failure.replays.is_none()) {
                limits.push("that the failure repeats");
            }
        }
    }
    if failure.is_some_and(|failure| Control::of(failure).test_edited) {
        limits.push("that the code was fixed, since the test changed");
    }
    limits.push("anything about inputs and environments that the test does not try");
    limits.into_iter().map(String::from).collect()
}

/// Warnings for witnesses that no claim will show.
pub fn unattached(witnesses: &[Witness], proofs: &[ClaimProof]) -> Vec<String> {
    let is_claimed = |witness| proofs.iter().any(|proof| is_a_witness_of(witness, proof));
    let unclaimed = witnesses.iter().filter(|&witness| !is_claimed(witness));
    let warnings = unclaimed.map(|witness| match &witness.regression {
        Some(test) => format!("no claim names {test}, the regression test of an imported card"),
        None => "an imported card names no regression test, so it belongs to no claim".into(),
    });
    warnings.collect()
}
