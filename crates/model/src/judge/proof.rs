//! The judge's answers: a state for each claim, and the findings among them.

use std::{collections::BTreeMap, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Weakening;
use crate::{
    claims::{GUARANTEED, Terms},
    evidence::{BreakResult, Environment, Execution, RepoPath, TestRef, text::ForeignText},
};

/// How well a claim is supported. Stronger states sort first.
///
/// ```
/// # use claimgate_model::judge as claimgate;
/// use claimgate::ProofState;
/// assert!(ProofState::Proven < ProofState::InputsUnchanged);
/// assert!(ProofState::InputsUnchanged.supports() && !ProofState::Stale.supports());
/// ```
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[derive(strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ProofState {
    /// It passed on exactly this tree.
    Proven,
    /// It passed, and nothing known invalidates that run.
    InputsUnchanged,
    /// It passed on other code.
    Stale,
    /// It failed, timed out or could not be run.
    Failing,
    /// It has no run, or it declined to run.
    NotRun,
    /// The test's path is not a file of the tree.
    Unrunnable,
    /// The claim names no test.
    NoTest,
}

impl ProofState {
    /// Whether a guarantee in this state passes the gate, `require: proven` aside.
    pub fn supports(self) -> bool {
        self <= Self::InputsUnchanged
    }

    /// The state's name, as in JSON.
    pub fn as_str(self) -> &'static str {
        self.into()
    }

    /// Among things that must all hold the greatest decides: `failing` if any is, else the weakest.
    #[doc(hidden)]
    pub fn severity(self) -> (bool, Self) {
        (self == Self::Failing, self)
    }
}

/// A state with its explanation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Verdict {
    pub state: ProofState,
    pub detail: Option<String>,
    /// The inputs that differ from the run's.
    pub changed: Arc<[RepoPath]>,
    /// A skipped test's own words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skip_reason: Option<ForeignText>,
    /// It is `stale` only because of its age.
    #[serde(skip)]
    pub is_expired: bool,
    /// It is stale only because a file's text was not at hand to compare.
    #[serde(skip)]
    pub is_a_guess: bool,
}

impl Verdict {
    pub fn new(state: ProofState) -> Self {
        Self {
            state,
            detail: None,
            changed: Arc::default(),
            skip_reason: None,
            is_expired: false,
            is_a_guess: false,
        }
    }

    pub fn because(state: ProofState, detail: impl Into<String>) -> Self {
        Self {
            detail: Some(detail.into()),
            ..Self::new(state)
        }
    }
}

/// What one environment says about one test.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunProof {
    pub environment: Environment,
    #[serde(flatten)]
    pub verdict: Verdict,
    /// Whether this comes from the reports given, and not from the ledger.
    pub in_hand: bool,
    /// Whether the test's file still has the digest that ran.
    pub digest_matches: Option<bool>,
    /// The ledger's row, without its `inputs`.
    #[serde(serialize_with = "without_inputs")]
    pub execution: Option<Arc<Execution>>,
}

/// A row has the inputs of every claim that names its test, and each of those claims shows the row.
fn without_inputs<S: serde::Serializer>(
    row: &Option<Arc<Execution>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let mut row = row.as_deref().cloned();
    if let Some(row) = &mut row {
        row.code.inputs = Arc::default();
        row.code.sections = Arc::default();
    }
    row.serialize(serializer)
}

/// What is known about one of a claim's tests.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct TestProof {
    pub test: TestRef,
    #[serde(flatten)]
    pub verdict: Verdict,
    pub reproduce: Option<String>,
    /// The environment that decided comes first.
    pub runs: Vec<RunProof>,
}

impl TestProof {
    pub fn execution(&self) -> Option<&Execution> {
        self.runs.first()?.execution.as_deref()
    }

    pub fn executions(&self) -> impl Iterator<Item = &Execution> {
        self.runs.iter().filter_map(|run| run.execution.as_deref())
    }
}

/// What is known about one of a claim's breaks.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct BreakProof {
    pub file: RepoPath,
    pub replace: String,
    pub with: String,
    pub result: BreakResult,
    /// The case that caught it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<ForeignText>,
    /// That case's failure message, or why the break is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<ForeignText>,
    /// It comes from this code or the run in hand, and not from a stored trial.
    #[serde(skip)]
    pub is_news: bool,
}

impl BreakProof {
    pub fn is_caught(&self) -> bool {
        self.result == BreakResult::Caught
    }

    /// `` `if order in paid:` becomes `if False:` ``, on one line. `code` marks each text up.
    pub fn edit_in_markup(&self, code: impl Fn(&str) -> String) -> String {
        let replace = code(ForeignText::new(&self.replace).as_str());
        match ForeignText::nonempty(&self.with) {
            Some(with) => format!("{replace} becomes {}", code(with.as_str())),
            None => format!("{replace} is removed"),
        }
    }
}

/// One claim with its state.
///
/// ```
/// # use claimgate_model::judge as claimgate;
/// # let json = std::fs::read_to_string("../../fixtures/formats/v1/report.json").unwrap();
/// # let report: claimgate::EvidenceReport = serde_json::from_str(&json).unwrap();
/// let claim: &claimgate::ClaimProof = &report.claims[0];
/// assert_eq!((claim.id.as_str(), claim.state()), ("pay", claimgate::ProofState::Failing));
/// assert_eq!(claim.detail(), Some("failed"));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct ClaimProof {
    /// The claim's id.
    pub id: String,
    /// The promise, in the project's words.
    pub claim: String,
    /// `guaranteed`, or another status, in lower case.
    pub status: String,
    #[serde(flatten)]
    #[doc(hidden)]
    pub verdict: Verdict,
    /// Whether this job gates it: it is guaranteed, and `--only` does not leave it out.
    #[doc(hidden)]
    pub gated: bool,
    /// Its line in the claims file.
    #[doc(hidden)]
    pub line: u64,
    /// A case passed only on a retry.
    #[doc(hidden)]
    pub flaky: bool,
    /// A person made one of its checks.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub manual: bool,
    #[doc(hidden)]
    pub source: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub implementation: Vec<RepoPath>,
    /// The sentence that makes the promise.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub quote: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub owner: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[doc(hidden)]
    pub note: Option<String>,
    #[doc(hidden)]
    pub inputs: Vec<RepoPath>,
    #[doc(hidden)]
    pub terms: Terms,
    /// The test that decided comes first.
    #[doc(hidden)]
    pub tests: Vec<TestProof>,
    #[serde(default)]
    #[doc(hidden)]
    pub breaks: Vec<BreakProof>,
    /// The user's own keys.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    #[doc(hidden)]
    pub fields: BTreeMap<String, serde_json::Value>,
}

impl ClaimProof {
    /// How well the claim is supported.
    pub fn state(&self) -> ProofState {
        self.verdict.state
    }

    /// Why it is in that state.
    pub fn detail(&self) -> Option<&str> {
        self.verdict.detail.as_deref()
    }

    /// The inputs that differ from the run's.
    pub fn changed(&self) -> &[RepoPath] {
        &self.verdict.changed
    }

    #[doc(hidden)]
    pub fn is_guaranteed(&self) -> bool {
        self.status == GUARANTEED
    }

    #[doc(hidden)]
    pub fn execution(&self) -> Option<&Execution> {
        self.tests.first()?.execution()
    }
}

/// Why something is a finding. Where several apply, the first one listed leads.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename = "Kind", rename_all = "snake_case")]
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum FindingKind {
    Weakened,
    Unsigned,
    Failing,
    NoTest,
    Unrunnable,
    MissingInput,
    Declined,
    Dropped,
    NotRun,
    Stale,
    Expired,
    UnplacedFailure,
    NotProven,
    BreakMissed,
    BreakInvalid,
    BreakUntried,
    Coverage,
}

impl FindingKind {
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// One thing that is wrong with a claim. `--fail-on new` compares these.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename = "Cause")]
pub struct FindingCause {
    pub kind: FindingKind,
    pub test: Option<TestRef>,
    pub environment: Environment,
    /// For `missing_input`, the input. For a break, its file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub input: Option<RepoPath>,
    /// It may not be so, as a file's text was not at hand. At a base, it excuses nothing.
    #[serde(skip)]
    pub is_a_guess: bool,
}

/// Why a finding does not fail the gate.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum Excuse {
    /// The claim's test runs only after merging.
    Deferred,
    /// The base has it too, under `--fail-on new`.
    Old,
    /// `--fail-on never`.
    NotEnforced,
}

/// A guarantee without current support, or a missed coverage floor.
///
/// ```
/// # use claimgate_model::judge as claimgate;
/// # let json = std::fs::read_to_string("../../fixtures/formats/v1/report.json").unwrap();
/// # let report: claimgate::EvidenceReport = serde_json::from_str(&json).unwrap();
/// let finding: &claimgate::Finding = &report.findings[0];
/// assert_eq!((finding.claim.as_deref(), finding.kind()), (Some("pay"), "failing"));
/// assert_eq!(finding.reproduce.as_deref(), Some("pytest tests/test_pay.py::test_once"));
/// ```
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Finding {
    /// The claim's id. A finding about coverage or settings has none.
    pub claim: Option<String>,
    #[serde(flatten)]
    #[doc(hidden)]
    pub cause: FindingCause,
    /// Why, in a sentence.
    pub reason: String,
    /// The command whose passing run would settle it.
    pub reproduce: Option<String>,
    /// What settles it where a run alone would not.
    #[doc(hidden)]
    pub remedy: Option<String>,
    /// The report's own words: a failure's message or a skip's reason.
    #[doc(hidden)]
    pub quote: Option<ForeignText>,
    /// The claim's other causes.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[doc(hidden)]
    pub also: Vec<FindingCause>,
    /// For the kind `weakened`.
    #[serde(flatten)]
    #[doc(hidden)]
    pub weakening: Option<Weakening>,
    /// Null when the finding fails the gate.
    #[doc(hidden)]
    pub excused: Option<Excuse>,
    /// The claim is deferred and the base has this finding too, so the comment leaves it out.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    #[doc(hidden)]
    pub waited_at_base: bool,
    /// Its line in the claims file.
    #[doc(hidden)]
    pub line: u64,
    /// The run in hand caused it.
    #[serde(skip)]
    pub(super) from_run: bool,
    /// Nothing is wrong but that the test has not run on this code yet.
    #[serde(skip)]
    pub(super) merely_waits: bool,
}

impl Finding {
    /// A problem: one thing that is wrong, before the policy has weighed it.
    pub(super) fn new(kind: FindingKind, reason: impl Into<String>) -> Self {
        Self {
            claim: None,
            cause: FindingCause {
                kind,
                test: None,
                environment: Environment::default(),
                input: None,
                is_a_guess: false,
            },
            reason: reason.into(),
            reproduce: None,
            remedy: None,
            quote: None,
            also: Vec::new(),
            weakening: None,
            excused: None,
            waited_at_base: false,
            line: 1,
            from_run: false,
            merely_waits: false,
        }
    }

    pub(super) fn with_remedy(mut self, remedy: &str) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    pub(super) fn about_input(mut self, input: RepoPath) -> Self {
        self.cause.input = Some(input);
        self
    }

    /// The finding's kind, as in JSON.
    pub fn kind(&self) -> &'static str {
        self.cause.kind.as_str()
    }

    #[doc(hidden)]
    pub fn blocks(&self) -> bool {
        self.excused.is_none()
    }

    #[doc(hidden)]
    pub fn causes(&self) -> impl Iterator<Item = &FindingCause> {
        [&self.cause].into_iter().chain(&self.also)
    }
}
