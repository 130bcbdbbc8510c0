//! What coverage files measure.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RepoPath;

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "lowercase")]
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Metric {
    Lines,
    Functions,
    Branches,
}

impl Metric {
    pub const ALL: [Self; 3] = [Self::Lines, Self::Functions, Self::Branches];

    pub fn word(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Ratio {
    pub covered: u64,
    pub total: u64,
}

impl Ratio {
    /// Rounded down, so that a missed floor never prints as met.
    pub fn percent(self) -> f64 {
        (self.covered as f64 * 1000.0 / self.total as f64).floor() / 10.0
    }

    pub fn reaches(self, floor: f64) -> bool {
        self.covered as f64 * 100.0 / self.total as f64 >= floor
    }
}

/// The coverage files given, placed in the repository.
#[derive(Clone, Debug, Default)]
pub struct Measured {
    pub files: BTreeMap<RepoPath, BTreeMap<Metric, Ratio>>,
    /// A stamp says that they were measured with uncommitted changes.
    pub is_of_other_code: bool,
}
