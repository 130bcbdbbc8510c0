//! What the judge may ask about the repository.

use std::sync::Arc;

use crate::evidence::{ChangedPaths, CommitId, Digest, RepoPath, TestRef, Tree, command::Command};

/// Facts about the repository that are too costly to gather before they are needed.
pub trait Lookup: Sync {
    /// The digest of a file of `tree`, when its content is at hand.
    fn digest(&self, tree: &Tree, path: &RepoPath) -> Option<Digest>;
    /// The paths that differ between `commit` and the judged tree, when that commit is at hand.
    fn changed_since(&self, commit: &CommitId) -> Option<Arc<ChangedPaths>>;
    /// The command that runs a test, from the claims, settings and sources alone.
    fn reproduce(&self, test: &TestRef) -> Option<Command>;
    /// Whether the test's file defines its case.
    fn defines(&self, test: &TestRef) -> bool;
    /// When a test's file does not seem to declare its case: the names that it does declare.
    fn other_cases(&self, test: &TestRef) -> Vec<String>;
}
