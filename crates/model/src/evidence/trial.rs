//! What a test did while one break was in place.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{BlobId, Fingerprint, text::ForeignText};

/// What is known of a break. Where a claim's tests or environments differ, the first of these holds.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum BreakResult {
    /// A case ran and failed.
    Caught,
    /// There is no current trial.
    Untried,
    /// The edit could not be made, or the test could not be built, loaded or finished.
    Invalid,
    /// The test passed all the same.
    Missed,
}

/// It stands on the row of the pass that came just before it, and goes stale as that pass does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Trial {
    /// The fingerprint of the break's file and texts.
    #[serde(rename = "break")]
    pub of_break: Fingerprint,
    /// The sound content of the break's file.
    pub blob: BlobId,
    pub result: BreakResult,
    /// The case that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<ForeignText>,
    /// That case's failure message, or why the trial is invalid.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub message: Option<ForeignText>,
}
