//! Gives the pipeline what a CI checkout lacks, from GitHub's API.

use std::sync::Arc;

use anyhow::{Context, Result};

use crate::{
    evidence::{CommitId, LEDGER_BRANCH, Ledger, RepoPath, Snapshot},
    gate::Remote,
    github::{client::Client, contents},
};

pub struct Api(pub Arc<Client>);

impl Api {
    fn ledger(&self, branch: &str, path: &RepoPath) -> Result<Ledger> {
        match contents::file(&self.0, branch, path)? {
            Some(bytes) => Ledger::from_bytes(&bytes).map_err(anyhow::Error::msg),
            None => Ok(Ledger::empty()),
        }
    }
}

impl Remote for Api {
    fn ledger_branch(&self, path: &RepoPath) -> Result<Ledger> {
        self.ledger(LEDGER_BRANCH, path).with_context(|| {
            format!(
                "{path} on the branch {LEDGER_BRANCH} cannot be read, and it may hold a failure"
            )
        })
    }

    fn snapshot(&self, commit: &CommitId) -> Result<Snapshot> {
        contents::snapshot(&self.0, commit)
            .with_context(|| format!("commit {} cannot be read", commit.short()))
    }

    fn file(&self, commit: &CommitId, path: &RepoPath) -> Result<Vec<u8>> {
        contents::file(&self.0, commit.as_str(), path)?.context("it cannot be fetched")
    }
}
