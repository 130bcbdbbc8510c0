//! The checkout as it is on disk, and which of its differences from the commit count.

use std::path::Path;

use anyhow::{Result, ensure};
use foldhash::HashSet;

use super::{given::GivenFile, project::Project, revision::tree_of};
use crate::{
    evidence::{Changes, Input, RepoPath, STAMP_SUFFIX, Snapshot, Tree},
    repo::{Commit, Status, files},
};

/// Holds the Action's JSON report. It is not hidden, since upload-artifact skips hidden files.
pub const OUTPUT_FOLDER: &str = "claimgate-report";

/// The checkout before any file has been hashed.
pub struct WorkingCopy<'a> {
    project: &'a Project,
    pub head: Commit,
    committed: Snapshot,
    status: Status,
}

impl<'a> WorkingCopy<'a> {
    pub fn scan(project: &'a Project) -> Result<Self> {
        let checkout = &project.checkout;
        let head = checkout.head()?;
        let committed = checkout.snapshot(&head)?;
        let status = checkout.status()?;
        tracing::debug!(files = committed.files().len(), "read the checkout");
        Ok(Self {
            project,
            head,
            committed,
            status,
        })
    }

    /// How the working tree differs from its commit. An untracked file does not count when it is
    /// one of `given`, matches `exclude`, or is Claimgate's own.
    pub fn changes<'p>(
        &self,
        given: impl IntoIterator<Item = &'p Path>,
        exclude: &[Input],
    ) -> Result<Changes> {
        let checkout = &self.project.checkout;
        let given: HashSet<RepoPath> = given
            .into_iter()
            .filter_map(|path| checkout.relative(path))
            .collect();
        let is_excused = |path: &RepoPath| {
            given.contains(path)
                || exclude.iter().any(|input| input.matches(path))
                || self.is_our_own(path)
        };
        checkout.changes(&self.status, &self.committed, |path, is_tracked| {
            self.project.is_a_ledger(path) || (!is_tracked && is_excused(path))
        })
    }

    fn is_our_own(&self, path: &RepoPath) -> bool {
        let root = &self.project.checkout.root;
        let mut folders = path.folder().split('/');
        path.name().starts_with(files::TEMPORARY_PREFIX)
            || path.name().ends_with(STAMP_SUFFIX)
            || folders.any(|folder| matches!(folder, OUTPUT_FOLDER | ".claimgate"))
            // A file with a stamp is a report, even when this command was not given it.
            || root.join(format!("{path}{STAMP_SUFFIX}")).exists()
            || files::is_redirected(&root.join(path.as_str()))
    }

    /// A tracked report that the run rewrote does not make the tree dirty. One that it did not
    /// rewrite is from some other run.
    pub fn excuse_report(&self, changes: &mut Changes, report: &GivenFile) -> Result<()> {
        let checkout = &self.project.checkout;
        let Some(path) = report.path().and_then(|path| checkout.relative(path)) else {
            return Ok(());
        };
        let now = changes.remove(&path).and_then(|change| change.entry);
        let Some((_, committed)) = self.committed.get(path.as_str()) else {
            return Ok(());
        };
        ensure!(
            now.is_some_and(|now| now.blob != committed.blob),
            "{}: it is committed and unchanged, so it cannot be from a run of this commit; write \
             reports to an untracked path",
            report.name
        );
        Ok(())
    }

    /// The checked-out commit with `changes` made.
    pub fn tree(&self, changes: Changes) -> Tree {
        Tree {
            committed_at: self.head.committed_at,
            ..tree_of(self.project, &self.head.id, &self.committed, changes)
        }
    }

    /// The oldest of `reports`, with the tracked files that were written after it.
    pub fn written_after<'r>(
        &self,
        reports: impl Iterator<Item = &'r GivenFile>,
    ) -> Option<(&'r GivenFile, Vec<RepoPath>)> {
        let (written, oldest) = reports
            .filter_map(|report| Some((report.written_at()?, report)))
            .min_by_key(|(written, report)| (*written, &report.name))?;
        let newer = self.project.checkout.written_after(&self.status, written);
        Some((oldest, newer))
    }
}
