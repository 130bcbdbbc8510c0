//! The code that is judged, or that a test ran on.

use super::{
    Snapshot,
    entry::{Change, Changes, Entry},
};
use crate::evidence::{BlobId, CommitId, RepoPath, digest_of};

/// A commit with whatever was changed on top of it.
#[derive(Debug)]
pub struct Tree {
    pub commit: CommitId,
    pub committed_at: Option<jiff::Timestamp>,
    /// The files with the changes made, and without the ledger.
    pub snapshot: Snapshot,
    pub changes: Changes,
}

impl Tree {
    pub fn is_clean(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn dirty_paths(&self) -> Vec<RepoPath> {
        self.changes.keys().cloned().collect()
    }

    /// What a test ran on when its shards ran on these two trees of one commit. A path on which
    /// they disagree gets content that matches neither.
    pub fn blend(&self, other: &Self) -> Self {
        let blob = BlobId::invented(b"mixed");
        let mixed = Change {
            entry: Some(Entry {
                blob,
                mode: Entry::FILE,
            }),
            digest: Some(digest_of(blob.as_bytes())),
        };
        let mut changes = self.changes.clone();
        for path in self.changes.keys().chain(other.changes.keys()) {
            if self.changes.get(path) != other.changes.get(path) {
                changes.insert(path.clone(), mixed.clone());
            }
        }
        Self {
            commit: self.commit.clone(),
            committed_at: self.committed_at,
            snapshot: self.snapshot.with(&changes),
            changes,
        }
    }
}
