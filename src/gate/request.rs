//! What the user asks for, on the command line, in the Action's inputs or through the library.

use std::{path::PathBuf, sync::Arc};

use claimgate_model::{
    evidence::{CommitId, Environment, Origin, PathPattern},
    judge::{Backers, Policy, SuiteScope},
};

use super::ManualChecks;

#[derive(Clone, Default)]
pub struct Request {
    /// Paths, globs, `LABEL=GLOB`, or `-` for standard input.
    pub reports: Vec<String>,
    /// Results that take the place of reports.
    pub manual: Option<ManualChecks>,
    /// For reports that have no label or stamp.
    pub environment: Environment,
    /// Untracked files that do not make the tree dirty.
    pub exclude: Vec<PathPattern>,
    /// Why the run may be empty.
    pub allow_empty: Option<String>,
    pub selection: SuiteScope,
    pub origin: Option<Origin>,
    pub coverage: Vec<String>,
    pub cards: Vec<String>,
    pub runs: Vec<String>,
    /// Files that the caller will write.
    pub outputs: Vec<PathBuf>,
    /// The run's rows will be stored, so test files that no claim names need one too.
    pub stores_rows: bool,
    pub policy: Policy,
    pub base: Option<Base>,
    /// The stored runs of later commits then hold this change too.
    pub is_on_the_default_branch: bool,
    /// On a pull request, finds out who stands behind it.
    pub backers: Option<Arc<dyn Fn() -> Backers + Send + Sync>>,
}

/// What a change is compared with.
#[derive(Clone)]
pub enum Base {
    /// A revision of the clone, as a person types it. The change is the working tree.
    /// The base is where the two branched.
    Revision(String),
    /// A commit that the clone may lack. The change is the commit that is checked out.
    Commit(CommitId),
    /// Where the branch `head` left the branch whose tip is `base`.
    BranchPoint { base: CommitId, head: CommitId },
    /// The change has no base, for this reason.
    Missing(String),
}
