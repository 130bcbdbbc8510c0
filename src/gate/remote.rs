//! What a clone may lack, and where the pipeline asks for it.

use std::sync::Arc;

use anyhow::{Context, Result, bail};
use claimgate_git::{Checkout, Commit, files, ledger_file};
use claimgate_model::evidence::{BlobId, CommitId, Ledger, RepoPath, Snapshot};

/// The repository that the clone was made from. Apart from the ledger branch, it is asked only
/// for what the clone lacks, and from any thread.
pub trait Remote: Send + Sync {
    /// The ledger at `path` on a branch; `None` when either is not there.
    fn ledger_on(&self, branch: &str, path: &RepoPath) -> Result<Option<Ledger>>;
    /// The files of a commit.
    fn snapshot(&self, commit: &CommitId) -> Result<Snapshot>;
    /// The content of a file.
    fn blob(&self, id: BlobId) -> Result<Vec<u8>>;
    /// The commit at which the histories of `base` and `head` part.
    fn merge_base(&self, base: &CommitId, head: &CommitId) -> Result<CommitId>;
}

/// A request failed, so nothing is known of what it asked for.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct NotFetched(pub String);

/// The remote as the clone last fetched it, for callers that use no network.
pub struct LastFetched(pub Arc<Checkout>);

impl Remote for LastFetched {
    fn ledger_on(&self, branch: &str, path: &RepoPath) -> Result<Option<Ledger>> {
        if !self.0.has_remote_branch(branch) {
            return Ok(None);
        }
        let tip = (self.0.remote_branch(branch)).context("its commit is missing");
        tip.and_then(|tip| ledger_at(&self.0, self, &tip, path))
            .with_context(|| format!("the branch origin/{branch} cannot be read"))
    }

    fn snapshot(&self, commit: &CommitId) -> Result<Snapshot> {
        self.0.snapshot(&self.0.resolve(commit.as_str())?)
    }

    fn blob(&self, id: BlobId) -> Result<Vec<u8>> {
        let id = String::from(id);
        bail!("this partial clone lacks its content; `git cat-file -s {id}` fetches it")
    }

    fn merge_base(&self, base: &CommitId, head: &CommitId) -> Result<CommitId> {
        self.0.merge_base(base, head).with_context(|| {
            format!(
                "this clone does not show where {} and {} branched; fetch more of their history, \
                 as `git fetch --unshallow` does",
                base.short(),
                head.short()
            )
        })
    }
}

/// The ledger at `path` in a commit of the clone; `None` when it has none.
pub fn ledger_at(
    checkout: &Checkout,
    remote: &dyn Remote,
    commit: &Commit,
    path: &RepoPath,
) -> Result<Option<Ledger>> {
    let Some(blob) = checkout.blob_at(commit, path)? else {
        return Ok(None);
    };
    let name = format!("{path} at {}", commit.id.short());
    let text = document(checkout, remote, blob).context(name.clone())?;
    ledger_file::parse(&name, Some(&text)).map(Some)
}

/// The text of a committed claims file or ledger, from the clone or else from the remote.
pub fn document(checkout: &Checkout, remote: &dyn Remote, blob: BlobId) -> Result<String> {
    // The size comes first, so that an oversized file is refused without being unpacked.
    if let Some(size) = checkout.blob_size(blob) {
        files::ensure_within_limit(size)?;
    }
    let content = match checkout.with_blob(blob, <[u8]>::to_vec) {
        Some(content) => content,
        None => remote.blob(blob)?,
    };
    Ok(files::decode(content)?)
}
