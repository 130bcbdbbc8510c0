//! What a clone may lack, and where the pipeline asks for it.

use std::sync::Arc;

use anyhow::{Context, Result, bail};

use crate::{
    evidence::{CommitId, LEDGER_BRANCH, Ledger, RepoPath, Snapshot},
    repo::{Checkout, ledger_file},
};

/// The repository that the clone was made from. Commits and files are asked for only when the
/// clone lacks them, and from any thread.
pub trait Remote: Send + Sync {
    /// The ledger at `path` on the ledger branch; empty when there is none.
    fn ledger_branch(&self, path: &RepoPath) -> Result<Ledger>;
    /// The files of a commit.
    fn snapshot(&self, commit: &CommitId) -> Result<Snapshot>;
    /// The content of one of those files.
    fn file(&self, commit: &CommitId, path: &RepoPath) -> Result<Vec<u8>>;
}

/// The remote as the clone last fetched it, for callers that use no network.
pub struct LastFetched(pub Arc<Checkout>);

impl Remote for LastFetched {
    fn ledger_branch(&self, path: &RepoPath) -> Result<Ledger> {
        let checkout = &self.0;
        let reference = format!("refs/remotes/origin/{LEDGER_BRANCH}");
        if !checkout.has_reference(&reference) {
            return Ok(Ledger::empty());
        }
        checkout
            .commit(&reference)
            .context("its commit is missing")
            .and_then(|tip| ledger_file::at_commit(checkout, &tip, path))
            .with_context(|| format!("the branch origin/{LEDGER_BRANCH} cannot be read"))
    }

    fn snapshot(&self, commit: &CommitId) -> Result<Snapshot> {
        let checkout = &self.0;
        checkout.snapshot(&checkout.resolve(commit.as_str())?)
    }

    fn file(&self, _: &CommitId, _: &RepoPath) -> Result<Vec<u8>> {
        bail!("this partial clone lacks its content")
    }
}
