//! The code that a test ran on, told by content.

use std::{collections::BTreeMap, fmt, sync::Arc};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ChangedPaths, Fingerprint, PathPattern, RepoPath, Snapshot,
    text::{LISTED, some_of},
};

/// Whether the files that ran were exactly the commit's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WorkingTree {
    Clean,
    Dirty,
    Unknown,
}

impl WorkingTree {
    pub fn of(is_clean: bool) -> Self {
        if is_clean { Self::Clean } else { Self::Dirty }
    }
}

/// The paths that made a tree dirty, or that changed after the report was written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DirtyPaths {
    pub count: usize,
    /// The first few.
    pub paths: Vec<RepoPath>,
}

impl DirtyPaths {
    pub fn of<'a>(all: impl ExactSizeIterator<Item = &'a RepoPath>) -> Self {
        Self {
            count: all.len(),
            paths: all.take(LISTED).cloned().collect(),
        }
    }
}

impl fmt::Display for DirtyPaths {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&some_of(&self.paths, self.count))
    }
}

/// What a run counts as a run of: the tree that ran, and in CI also its commit's. Otherwise a job
/// that leaves a log behind would lose its failure to any other job's pass.
#[derive(Clone, Copy, Default)]
pub struct TestedTrees<'a> {
    pub exact: Option<&'a Fingerprint>,
    pub committed: Option<&'a Fingerprint>,
}

impl TestedTrees<'_> {
    pub fn is_the_same_code(self, other: TestedTrees<'_>) -> bool {
        let mut ours = [self.exact, self.committed].into_iter().flatten();
        ours.any(|tree| [other.exact, other.committed].contains(&Some(tree)))
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestedCode {
    pub committed_at: Option<Timestamp>,
    pub working_tree: WorkingTree,
    pub dirty: Option<DirtyPaths>,
    /// The fingerprint of the whole tree without the ledger.
    pub tree: Option<Fingerprint>,
    /// The same without the changes, when the tree was dirty in CI.
    pub committed_tree: Option<Fingerprint>,
    /// A fingerprint for each input of the claims naming the test; `None` where it matched no file.
    pub inputs: Arc<BTreeMap<RepoPath, Option<Fingerprint>>>,
    /// The fingerprint of the files that the test reaches, when a claim with reach names it.
    pub reach: Option<Fingerprint>,
    /// A fingerprint for each `FILE#SECTION` of those claims.
    pub sections: Arc<BTreeMap<RepoPath, Fingerprint>>,
}

impl TestedCode {
    /// The run is from before these files changed, so it was of no tree that is known.
    pub fn mark_as_older_than(&mut self, changed: &ChangedPaths) {
        let known = self.tree.as_ref().map_or("", Fingerprint::as_str);
        self.tree = Some(Fingerprint::of(known));
        self.working_tree = WorkingTree::Unknown;
        self.dirty = Some(DirtyPaths::of(changed.iter()));
    }

    pub fn trees(&self) -> TestedTrees<'_> {
        TestedTrees {
            exact: self.tree.as_ref(),
            committed: self.committed_tree.as_ref(),
        }
    }

    pub fn is_exactly(&self, snapshot: &Snapshot) -> bool {
        self.tree.as_ref() == Some(snapshot.fingerprint())
    }

    /// Whether another run is known to have had other inputs.
    pub fn differs_in_inputs(&self, other: &Self) -> bool {
        let reaches = self.reach.as_ref().zip(other.reach.as_ref());
        self.inputs != other.inputs || reaches.is_some_and(|(ours, theirs)| ours != theirs)
    }

    /// False when no input was recorded.
    pub fn has_the_inputs_of(&self, snapshot: &Snapshot) -> bool {
        let is_unchanged = |(pattern, then): (&RepoPath, &Option<Fingerprint>)| {
            *then == snapshot.fingerprint_of(&PathPattern::new(pattern.clone()))
        };
        !self.inputs.is_empty() && self.inputs.iter().all(is_unchanged)
    }
}
