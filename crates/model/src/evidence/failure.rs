//! What a row remembers of a failure.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CommitId, Digest, Fingerprint, TestedTrees, text::ForeignText};

/// What identifies a failure, as far as its report says.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(default)]
pub struct Symptom {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<ForeignText>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<ForeignText>,
    /// The innermost source location, as `file:line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<ForeignText>,
}

/// How often a failing case was tried in one run.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Replays {
    pub attempts: usize,
    /// The attempts that had the same type, message and last source location.
    pub matched: usize,
}

/// A test's last failure. It stays on the row after the test passes again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// The case that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<ForeignText>,
    /// The other cases that failed, up to a limit. Each needs a pass too.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub other_cases: Vec<ForeignText>,
    #[serde(flatten)]
    pub symptom: Symptom,
    /// The test file's digest when it failed.
    pub digest: Digest,
    pub commit: CommitId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replays: Option<Replays>,
    /// The unchanged test failed again after the claim's inputs changed.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub survived_a_change: bool,
    /// The test file's digest when it next passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repaired_with: Option<Digest>,
    /// The tree that it failed on, once a run that did not repair it has taken its row.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tree: Option<Fingerprint>,
    /// The same without the changes, when that tree was dirty in CI.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub committed_tree: Option<Fingerprint>,
}

impl Failure {
    /// Keeps a row short when all of a large file fails. Counts stand in for the rest.
    pub const MOST_OTHER_CASES: usize = 50;

    /// That the test with this digest failed at this commit, and no more.
    pub fn bare(digest: &Digest, commit: &CommitId) -> Self {
        Self {
            case: None,
            other_cases: Vec::new(),
            symptom: Symptom::default(),
            digest: digest.clone(),
            commit: commit.clone(),
            replays: None,
            survived_a_change: false,
            repaired_with: None,
            tree: None,
            committed_tree: None,
        }
    }

    pub(crate) fn trees(&self) -> TestedTrees<'_> {
        TestedTrees {
            exact: self.tree.as_ref(),
            committed: self.committed_tree.as_ref(),
        }
    }

    pub fn also_of<'a>(mut self, cases: impl IntoIterator<Item = &'a ForeignText>) -> Self {
        for case in cases {
            if self.names_every_case() && self.cases().all(|known| known != case) {
                self.other_cases.push(case.clone());
            }
        }
        self
    }

    pub fn names_every_case(&self) -> bool {
        self.other_cases.len() < Self::MOST_OTHER_CASES
    }

    pub fn cases(&self) -> impl Iterator<Item = &ForeignText> {
        self.case.iter().chain(&self.other_cases)
    }
}

/// A failure that was credited to no file, and that may have been this test's.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    /// The test's file is among a few that the failure of this name fits.
    Ambiguous(ForeignText),
    /// Nothing says which file the failure of this name belongs to.
    Unplaced(ForeignText),
}
