//! A failing input that another tool found. It explains a claim and never counts as a run.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{TestRef, text::ForeignText};

/// An imported `ordeal.finding-evidence/v1` card. Null is what the card did not say.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Witness {
    pub finding_id: Option<ForeignText>,
    /// The regression test that holds the witness.
    pub regression: Option<TestRef>,
    /// `supported`, `exploratory` or `expected`.
    pub status: Option<ForeignText>,
    pub statement: Option<ForeignText>,
    pub target: Option<ForeignText>,
    pub source_sha256: Option<ForeignText>,
    /// The input, as JSON text.
    pub input: Option<ForeignText>,
    pub input_sha256: Option<ForeignText>,
    pub error_type: Option<ForeignText>,
    pub message: Option<ForeignText>,
    pub replay_status: Option<ForeignText>,
    pub replay_attempts: Option<u64>,
    pub replay_matches: Option<u64>,
    pub match_basis: Option<ForeignText>,
    pub minimization: Option<ForeignText>,
    pub minimization_method: Option<ForeignText>,
    /// How a bound method's object is built, as JSON text.
    pub harness: Option<ForeignText>,
    pub harness_replay_supported: Option<bool>,
    pub promoted: Option<bool>,
    pub demotion_reason: Option<ForeignText>,
    /// Only for a minimised witness that replayed exactly. It is the card's text: read it before running it.
    pub replay: Option<String>,
    pub not_established: Vec<ForeignText>,
}

impl Witness {
    /// Whether a claim that names `test` names this witness's regression test.
    pub fn belongs_to(&self, test: &TestRef) -> bool {
        self.regression.as_ref().is_some_and(|own| {
            own.source == test.source && (test.case.is_none() || own.case == test.case)
        })
    }
}
