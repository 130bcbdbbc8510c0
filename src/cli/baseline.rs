//! A commit judged with its own claims and ledger, and the ledger branch.

use anyhow::{Context, Result};

use super::project::{Basis, Project};
use crate::{
    claims,
    evidence::{Changes, CommitId, Ledger, RepoPath, RunRef, Snapshot},
    github::{client::Client, contents},
    judge::{Evidence, EvidenceReport, Policy, judge},
    repo::{Commit, files, ledger_file},
};

pub struct Revision {
    pub basis: Basis,
    pub ledger_file: Ledger,
}

impl Revision {
    fn new(
        project: &Project,
        commit: &CommitId,
        snapshot: &Snapshot,
        text: impl Fn(&RepoPath) -> Result<Option<String>>,
    ) -> Result<Self> {
        let name = |path: &RepoPath| format!("{path} at {}", commit.short());
        let claims = match &project.claims.in_repository {
            Some(path) => {
                let text = text(path)?
                    .with_context(|| format!("{}: there is no claims file", name(path)))?;
                claims::parse(path.as_str(), &text)
                    .with_context(|| format!("at {}", commit.short()))?
            }
            None => project.read_claims()?,
        };
        let ledger_file = match &project.ledger.in_repository {
            Some(path) => ledger_file::parse(&name(path), text(path)?.as_deref())?,
            None => project.read_ledger()?,
        };
        Ok(Self {
            basis: project.basis(claims, project.tree(commit, None, snapshot, Changes::new())),
            ledger_file,
        })
    }

    pub fn from_clone(project: &Project, commit: &Commit) -> Result<Self> {
        Self::new(
            project,
            &commit.id,
            &project.checkout.snapshot(commit)?,
            |path| project.checkout.text_at(commit, path),
        )
    }

    /// Only files that the clone lacks are fetched.
    pub fn from_api(project: &Project, client: &Client, commit: &CommitId) -> Result<Self> {
        let snapshot = contents::snapshot(client, commit)
            .with_context(|| format!("commit {} cannot be read", commit.short()))?;
        Self::new(project, commit, &snapshot, |path| {
            let Some((_, entry)) = snapshot.get(path.as_str()) else {
                return Ok(None);
            };
            let bytes = match project.checkout.with_blob(entry.blob, <[u8]>::to_vec) {
                Some(bytes) => bytes,
                None => contents::file(client, commit.as_str(), path)?
                    .with_context(|| format!("{path} cannot be fetched"))?,
            };
            Ok(Some(files::decode(&bytes)?))
        })
    }
}

/// What a change is compared with.
pub struct Baseline {
    pub report: EvidenceReport,
    pub ledger_file: Ledger,
}

impl Baseline {
    /// `head` and `run` are the change's. An earlier attempt may have put their rows on the
    /// ledger branch, and those must not make its own failures look old.
    pub fn new(
        base: Revision,
        branch: &Ledger,
        policy: &Policy,
        head: &CommitId,
        run: Option<&RunRef>,
    ) -> Self {
        let view = base.basis.view();
        let mut branch = branch.clone();
        branch.retain(|row| {
            (row.commit != *head || view.tree.commit == *head)
                && row
                    .run
                    .as_ref()
                    .zip(run)
                    .is_none_or(|(theirs, ours)| theirs.id != ours.id)
        });
        let stored = base.ledger_file.with_branch(&branch, &view.tree.snapshot);
        let evidence = Evidence {
            claims: view.claims,
            tree: view.tree,
            lookup: &view,
            stored: &stored,
            recording: None,
            supplementary: &[],
            coverage: None,
            witnesses: &[],
        };
        let report = judge(
            &evidence,
            &Policy {
                require_proven: policy.require_proven,
                ..Policy::default()
            },
        );
        Self {
            report,
            ledger_file: base.ledger_file,
        }
    }
}
