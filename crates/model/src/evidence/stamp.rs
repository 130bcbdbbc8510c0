//! A test job's own measurement of what it ran, carried beside a report.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Changes, CommitId, Digest, Environment, Machine, RepoPath, RunRef, TestRef, WorkingTree,
};

/// Follows the report's name.
pub const STAMP_SUFFIX: &str = ".stamp.json";

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub enum StampSchema {
    #[serde(rename = "claimgate.stamp/v1")]
    V1,
}

/// Binds a report's bytes to the commit, tree and machine that produced them.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Stamp {
    pub schema: StampSchema,
    pub commit: CommitId,
    pub working_tree: WorkingTree,
    /// The paths that differed from the commit, with what they held.
    #[serde(default)]
    pub changes: Changes,
    /// The files that changed between the writing of the report and its stamp.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub changed_after: Vec<RepoPath>,
    /// The tests that `claimgate run` started for this report.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub started: Vec<TestRef>,
    pub report_digest: Digest,
    #[serde(default)]
    pub environment: Environment,
    #[serde(flatten)]
    pub machine: Machine,
    #[serde(default)]
    pub run: Option<RunRef>,
    /// When the report was written.
    #[schemars(with = "String")]
    pub at: Timestamp,
}

impl Stamp {
    /// Why this stamp cannot vouch for a report with `digest` at `commit`, if it cannot.
    pub fn objection(&self, commit: &CommitId, digest: &Digest) -> Option<String> {
        if self.commit != *commit {
            let (stamped, here) = (self.commit.short(), commit.short());
            Some(format!(
                "it was stamped at commit {stamped}, and this checkout is at {here}; run the \
                 tests again"
            ))
        } else if self.report_digest != *digest {
            Some("it changed after it was stamped; stamp it again, or delete the stamp".into())
        } else if self.working_tree != WorkingTree::of(self.changes.is_empty()) {
            Some("its stamp's `working_tree` and `changes` disagree".into())
        } else {
            None
        }
    }
}
