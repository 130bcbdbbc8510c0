//! The cases behind one result.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text::{ForeignText, counted, some_of};

/// An expected failure is stored as a skip whose reason starts with this. It changes only words.
pub const EXPECTED_TO_FAIL: &str = "it is expected to fail";

pub(super) fn is_an_expected_failure(skip_reason: Option<&ForeignText>) -> bool {
    skip_reason.is_some_and(|reason| reason.as_str().starts_with(EXPECTED_TO_FAIL))
}

/// How many cases a row stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CaseCounts {
    /// Tests in a complete run. Parametrised instances count once.
    pub tests: usize,
    /// Their parametrised instances and subtests, where those are more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instances: Option<usize>,
    #[serde(skip_serializing_if = "is_zero")]
    pub passed: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub failed: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub skipped: usize,
    /// The first few skipped cases.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped_names: Vec<ForeignText>,
    /// By browser or target framework, where the report names them.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub variants: BTreeMap<ForeignText, VariantCounts>,
}

/// The cases of one browser or target framework. Skips are not counted.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct VariantCounts {
    pub ran: usize,
    #[serde(skip_serializing_if = "is_zero")]
    pub failed: usize,
}

impl CaseCounts {
    /// Every case, with each parametrised instance and subtest counted.
    pub fn all_instances(&self) -> usize {
        self.instances.unwrap_or(self.tests)
    }

    /// `1 of 2 cases skipped: test_large`. The reason is that of the first of them.
    pub fn describe_skips(&self, reason: Option<&ForeignText>) -> String {
        let what = match (is_an_expected_failure(reason), self.skipped) {
            (false, _) => "skipped",
            (true, 1) => "expected to fail",
            (true, _) => "expected to fail or skipped",
        };
        let all = counted(self.passed.saturating_add(self.skipped), "case");
        let counts = format!("{} of {all} {what}", self.skipped);
        match self.skipped_names.is_empty() {
            true => counts,
            false => format!("{counts}: {}", some_of(&self.skipped_names, self.skipped)),
        }
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}
