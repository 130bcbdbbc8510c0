//! Gives the pipeline the files and trees that a CI checkout lacks.

use anyhow::{Context, Result, ensure};
use claimgate_model::evidence::{BlobId, CommitId, Entry, Ledger, RepoPath, Snapshot};
use serde::Deserialize;

use super::client::{ApiError, Client, if_found};
use crate::{
    gate::{NotFetched, Remote},
    render::links::encoded,
};

/// A file on a branch or at a commit; `None` when either is not there.
pub fn file(
    client: &Client,
    reference: &str,
    path: &RepoPath,
) -> Result<Option<Vec<u8>>, ApiError> {
    let (path, reference) = (encoded(path.as_str()), encoded(reference));
    let reply = if_found(client.get_raw(&format!("contents/{path}?ref={reference}")))?;
    Ok(reply.map(|reply| reply.body))
}

impl Remote for Client {
    fn ledger_on(&self, branch: &str, path: &RepoPath) -> Result<Option<Ledger>> {
        let unreadable =
            || format!("{path} on the branch {branch} cannot be read, and it may hold a failure");
        let bytes = file(self, branch, path).with_context(unreadable)?;
        if bytes.is_none() {
            // GitHub also answers 404 to a token that may not see the repository.
            self.get("").with_context(unreadable)?;
        }
        let ledger = bytes.map(|bytes| Ledger::from_bytes(&bytes).map_err(anyhow::Error::msg));
        ledger.transpose().with_context(unreadable)
    }

    fn snapshot(&self, commit: &CommitId) -> Result<Snapshot> {
        files_of(self, commit)
            .with_context(|| NotFetched(format!("commit {} cannot be read", commit.short())))
    }

    fn blob(&self, id: BlobId) -> Result<Vec<u8>> {
        let reply = self.get_raw(&format!("git/blobs/{}", String::from(id)));
        Ok(reply
            .context(NotFetched("it cannot be fetched".into()))?
            .body)
    }

    fn merge_base(&self, base: &CommitId, head: &CommitId) -> Result<CommitId> {
        let (from, to) = (encoded(base.as_str()), encoded(head.as_str()));
        let compared = self.get(&format!("compare/{from}...{to}?per_page=1"));
        let found = compared.and_then(|reply| reply.field("/merge_base_commit/sha"));
        found.with_context(|| {
            let (base, head) = (base.short(), head.short());
            NotFetched(format!("it is not known where {base} and {head} branched"))
        })
    }
}

#[derive(Deserialize)]
struct ApiTree {
    tree: Vec<ApiTreeEntry>,
    truncated: bool,
}

#[derive(Deserialize)]
struct ApiTreeEntry {
    path: RepoPath,
    mode: String,
    #[serde(rename = "type")]
    kind: String,
    sha: BlobId,
}

fn files_of(client: &Client, commit: &CommitId) -> Result<Snapshot> {
    let route = format!("git/trees/{}?recursive=1", encoded(commit.as_str()));
    let listing: ApiTree = client.get(&route)?.json()?;
    ensure!(
        !listing.truncated,
        "its tree is too large for the API; check out with `fetch-depth: 2`"
    );
    let files = listing.tree.into_iter().filter(|it| it.kind != "tree");
    let files = files.map(|listed| {
        let (blob, mode) = (listed.sha, u32::from_str_radix(&listed.mode, 8)?);
        Ok((listed.path, Entry { blob, mode }))
    });
    Ok(Snapshot::new(files.collect::<Result<_>>()?))
}
