//! The whole judgement, which every surface renders.

use std::collections::BTreeSet;

use foldhash::HashSet;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{
    Amended, Card, ClaimProof, Comparison, Finding, GuardOutcome, Judgement, Movements, ProofState,
    Recording, coverage::CoverageSummary,
};
use crate::{
    claims::Claims,
    evidence::{
        CommitId, Outcome, RepoPath, Run, RunRef, Tree, Unplaced, WorkingTree, text::ForeignText,
    },
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub enum ReportSchema {
    #[serde(rename = "claimgate.report/v1")]
    V1,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GateVerdict {
    Pass,
    Fail,
}

/// What the verdict rests on. Like the totals, no filter changes it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Gate {
    /// Claims that this job gates.
    pub gated: usize,
    /// Findings that fail the gate.
    pub blocking: usize,
    /// Findings that are only warnings.
    pub excused: usize,
}

/// All claims, of any status, by state.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Totals {
    pub claims: usize,
    proven: usize,
    inputs_unchanged: usize,
    stale: usize,
    failing: usize,
    not_run: usize,
    unrunnable: usize,
    no_test: usize,
}

impl Totals {
    pub fn of<'a>(proofs: impl IntoIterator<Item = &'a ClaimProof>) -> Self {
        let counts = proofs.into_iter().counts_by(ClaimProof::state);
        let count = |state| counts.get(&state).copied().unwrap_or_default();
        Self {
            claims: counts.values().sum(),
            proven: count(ProofState::Proven),
            inputs_unchanged: count(ProofState::InputsUnchanged),
            stale: count(ProofState::Stale),
            failing: count(ProofState::Failing),
            not_run: count(ProofState::NotRun),
            unrunnable: count(ProofState::Unrunnable),
            no_test: count(ProofState::NoTest),
        }
    }

    pub fn by_state(&self) -> impl Iterator<Item = (ProofState, usize)> {
        let counts = [
            self.proven,
            self.inputs_unchanged,
            self.stale,
            self.failing,
            self.not_run,
            self.unrunnable,
            self.no_test,
        ];
        ProofState::iter().zip(counts)
    }
}

/// How many claims had all their tests run in this run, whatever the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Exercise {
    pub exercised: usize,
    /// All claims, of any status.
    pub claims: usize,
}

impl Exercise {
    pub fn of(claims: &Claims, run: &Run) -> Self {
        let ran: BTreeSet<_> = run
            .tallies
            .iter()
            .filter(|(_, tally)| tally.outcome != Outcome::Skip)
            .map(|(key, _)| &key.test)
            .collect();
        let exercised = claims.claims.iter().filter(|claim| {
            !claim.tests.is_empty() && claim.tests.iter().all(|test| ran.contains(test))
        });
        Self {
            exercised: exercised.count(),
            claims: claims.claims.len(),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SubjectProof {
    pub id: String,
    pub state: ProofState,
    pub members: Vec<String>,
}

/// The judgement of every claim of one tree. It serialises as `claimgate.report/v1`.
///
/// ```
/// # use claimgate_model::judge as claimgate;
/// let json = std::fs::read_to_string("../../fixtures/formats/v1/report.json").unwrap();
/// let report: claimgate::EvidenceReport = serde_json::from_str(&json).unwrap();
/// assert!(!report.holds());
/// assert_eq!(report.findings[0].claim.as_deref(), Some("pay"));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct EvidenceReport {
    #[doc(hidden)]
    pub schema: ReportSchema,
    #[doc(hidden)]
    pub verdict: GateVerdict,
    /// The commit that was judged.
    pub commit: CommitId,
    #[doc(hidden)]
    pub working_tree: WorkingTree,
    /// The paths that differ from the commit.
    #[doc(hidden)]
    pub dirty: Vec<RepoPath>,
    #[doc(hidden)]
    pub claims_file: String,
    /// The CI run that judged.
    #[doc(hidden)]
    pub run: Option<RunRef>,
    /// The number of the pull request that the Action judged.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub pull_request: Option<u64>,
    #[doc(hidden)]
    pub gate: Gate,
    #[doc(hidden)]
    pub totals: Totals,
    /// Null when no reports were given.
    #[doc(hidden)]
    pub exercise: Option<Exercise>,
    /// The claims, in the claims file's order.
    pub claims: Vec<ClaimProof>,
    /// The findings, worst first.
    pub findings: Vec<Finding>,
    /// Weakenings that an amendment covers.
    #[serde(default)]
    #[doc(hidden)]
    pub amended: Vec<Amended>,
    #[doc(hidden)]
    pub subjects: Vec<SubjectProof>,
    #[doc(hidden)]
    pub cards: Vec<Card>,
    /// Null when coverage was not measured.
    #[doc(hidden)]
    pub coverage: Option<CoverageSummary>,
    #[doc(hidden)]
    pub coverage_floors_set: bool,
    #[doc(hidden)]
    pub unplaced: Vec<Unplaced>,
    /// The reason given for a run with missing or empty reports.
    #[doc(hidden)]
    pub allowed_empty: Option<ForeignText>,
    /// Null when no comparison was asked for.
    #[doc(hidden)]
    pub comparison: Option<Comparison>,
    /// The fewest commands that would settle the findings.
    #[doc(hidden)]
    pub rerun: Vec<String>,
    #[doc(hidden)]
    pub warnings: Vec<String>,
    /// Only runs of exactly this code were counted.
    #[serde(skip)]
    #[doc(hidden)]
    pub is_an_attestation: bool,
}

impl EvidenceReport {
    /// Whether the gate holds.
    pub fn holds(&self) -> bool {
        self.verdict == GateVerdict::Pass
    }

    /// The only place where a report is made, and so where the verdict is set.
    #[doc(hidden)]
    pub fn new(
        judgement: Judgement,
        (claims, tree): (&Claims, &Tree),
        recording: Option<&Recording>,
        purpose: ReportPurpose,
    ) -> Self {
        let (mut findings, mut warnings) = (judgement.findings, judgement.warnings);
        let is_an_attestation = matches!(purpose, ReportPurpose::Attestation { .. });
        let (comparison, amended) = match purpose {
            ReportPurpose::Tree => (None, Vec::new()),
            ReportPurpose::Attestation { notes } => {
                warnings.extend(notes);
                (None, Vec::new())
            }
            ReportPurpose::Change { comparison, guard } => {
                let replaced = HashSet::from_iter(guard.revealed.iter().map(|it| &it.claim));
                findings.retain(|finding| !replaced.contains(&finding.claim));
                findings.extend(guard.revealed.iter().cloned().chain(guard.findings));
                (Some(*comparison), guard.amended)
            }
        };
        findings.sort_by_key(|finding| (finding.excused, finding.cause.kind));
        let blocking = findings.iter().filter(|finding| finding.blocks()).count();
        let run = recording.map(|recording| &recording.run);
        Self {
            schema: ReportSchema::V1,
            verdict: if blocking == 0 {
                GateVerdict::Pass
            } else {
                GateVerdict::Fail
            },
            commit: tree.commit.clone(),
            working_tree: WorkingTree::of(tree.is_clean()),
            dirty: tree.dirty_paths(),
            claims_file: claims.file.clone(),
            run: recording.and_then(|recording| recording.provenance.run.clone()),
            pull_request: None,
            gate: Gate {
                gated: judgement.claims.iter().filter(|proof| proof.gated).count(),
                blocking,
                excused: findings.len() - blocking,
            },
            totals: Totals::of(&judgement.claims),
            exercise: run.map(|run| Exercise::of(claims, run)),
            claims: judgement.claims,
            findings,
            amended,
            subjects: judgement.subjects,
            cards: judgement.cards,
            coverage: judgement.coverage,
            coverage_floors_set: claims.coverage.any(),
            unplaced: run.map(|run| run.unplaced.clone()).unwrap_or_default(),
            allowed_empty: run.and_then(|run| run.empty_reason.clone()),
            comparison,
            rerun: judgement.rerun,
            warnings,
            is_an_attestation,
        }
    }

    /// What moved since the base, when there was one to compare with.
    #[doc(hidden)]
    pub fn movements(&self) -> Option<&Movements> {
        self.comparison.as_ref()?.movements()
    }

    /// Whether a reviewer needs to hear from the gate.
    #[doc(hidden)]
    pub fn needs_review(&self) -> bool {
        self.findings.iter().any(|finding| !finding.waited_at_base)
            || !self.amended.is_empty()
            || self.movements().is_some_and(Movements::weakens_the_gate)
    }

    #[doc(hidden)]
    pub fn claims_by_id(&self) -> foldhash::HashMap<&str, &ClaimProof> {
        proofs_by_id(&self.claims)
    }
}

pub fn proofs_by_id(proofs: &[ClaimProof]) -> foldhash::HashMap<&str, &ClaimProof> {
    proofs
        .iter()
        .map(|proof| (proof.id.as_str(), proof))
        .collect()
}

/// What a report answers, with what that adds to the judgement of the claims.
pub enum ReportPurpose {
    Tree,
    Change {
        comparison: Box<Comparison>,
        guard: GuardOutcome,
    },
    Attestation {
        notes: Vec<String>,
    },
}
