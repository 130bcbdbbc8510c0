//! What a tree holds at one path, and how that can differ from the commit.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::evidence::{BlobId, Digest, RepoPath};

/// What git stores for one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub blob: BlobId,
    /// The git file mode, as a decimal number.
    pub mode: u32,
}

impl Entry {
    pub const FILE: u32 = 0o100_644;
    pub const EXECUTABLE: u32 = 0o100_755;
    pub const LINK: u32 = 0o120_000;
    pub const SUBMODULE: u32 = 0o160_000;

    /// Neither a link nor a submodule.
    pub fn is_a_plain_file(&self) -> bool {
        !matches!(self.mode, Self::LINK | Self::SUBMODULE)
    }
}

pub type File = (RepoPath, Entry);

/// How one path differs from the commit. Without an entry, the file was deleted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<Entry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
}

pub type Changes = BTreeMap<RepoPath, Change>;
