//! The checkout as it is on disk, and which of its differences from the commit count.

use std::path::Path;

use anyhow::{Result, ensure};
use claimgate_git::{Commit, Status, files};
use claimgate_model::{
    claims::Claims,
    evidence::{Changes, PathPattern, RepoPath, STAMP_SUFFIX, Snapshot, Tree},
};
use foldhash::HashSet;
use rayon::prelude::*;

use super::{
    Context, Project,
    report_files::{GivenFile, stamp_beside},
    revision::judged_files,
};

/// Holds the Action's JSON report. It is not hidden, since upload-artifact skips hidden files.
pub const OUTPUT_FOLDER: &str = "claimgate-report";
/// Past either of these, an untracked file is read only when a claim names it.
const FEW_UNTRACKED_FILES: usize = 1000;
const SMALL_UNTRACKED_BYTES: u64 = 1 << 20;

/// The checkout before any file has been hashed.
pub struct WorkingCopy<'a> {
    pub(super) project: &'a Project,
    head: Commit,
    pub(super) status: Status,
    /// The commit's files as they are judged.
    clean: Snapshot,
}

impl<'a> WorkingCopy<'a> {
    pub fn scan(project: &'a Project, context: &Context) -> Result<Self> {
        let head = project.checkout.head()?;
        let status = project.checkout.status(Some(&head))?;
        tracing::debug!(
            files = status.committed.files().len(),
            suspects = status.suspects.len(),
            untracked = status.untracked.len(),
            "read the checkout"
        );
        let mut clean = judged_files(project, &status.committed);
        clean.is_in_ci = context.ci_run.is_some();
        Ok(Self {
            project,
            head,
            clean,
            status,
        })
    }

    /// The working tree. An untracked file does not count as a change when it is one of `given`,
    /// matches `exclude`, or is Claimgate's own. Nor do the `reports` that the run wrote.
    pub fn measure<'p>(
        &self,
        claims: &Claims,
        given: impl IntoIterator<Item = &'p Path>,
        exclude: &[PathPattern],
        reports: impl IntoIterator<Item = &'p GivenFile>,
    ) -> Result<Tree> {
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
        let untracked = self.status.untracked.par_iter();
        let untracked: Vec<_> = untracked.filter(|path| !is_excused(path)).collect();
        let mut changes = self.stand_ins(&untracked);
        let to_read = self.status.suspects.iter().chain(untracked);
        let to_read: Vec<_> = to_read
            .filter(|path| !changes.contains_key(*path) && !self.project.is_a_ledger(path))
            .collect();
        let unread: HashSet<RepoPath> = changes.keys().cloned().collect();
        changes.extend(checkout.changes(&to_read, &self.status.committed)?);
        if !unread.is_empty() {
            let claimed = claimed_files(claims, &self.tree(changes.clone()).snapshot);
            let wanted: Vec<_> = unread.intersection(&claimed).collect();
            changes.extend(checkout.changes(&wanted, &self.status.committed)?);
        }
        for report in reports {
            self.excuse_report(&mut changes, report)?;
        }
        Ok(self.tree(changes))
    }

    /// A stand-in for each untracked file that may be part of a build or a download.
    fn stand_ins(&self, untracked: &[&RepoPath]) -> Changes {
        let are_many = untracked.len() > FEW_UNTRACKED_FILES;
        let stand_in = |path: &&RepoPath| {
            let on_disk = self.project.checkout.on_disk(path);
            let file = on_disk.symlink_metadata().ok()?;
            let is_costly = file.is_file() && (are_many || file.len() > SMALL_UNTRACKED_BYTES);
            (is_costly && !self.project.is_a_ledger(path))
                .then(|| ((*path).clone(), claimgate_git::stand_in(&file)))
        };
        untracked.par_iter().filter_map(stand_in).collect()
    }

    fn is_our_own(&self, path: &RepoPath) -> bool {
        let on_disk = self.project.checkout.on_disk(path);
        let mut folders = path.folder().split('/');
        path.name().starts_with(files::TEMPORARY_PREFIX)
            || path.name().ends_with(STAMP_SUFFIX)
            || folders.any(|folder| matches!(folder, OUTPUT_FOLDER | ".claimgate"))
            // A file with a stamp is a report, even when this command was not given it.
            || stamp_beside(&on_disk).exists()
            || files::is_redirected(&on_disk)
    }

    /// A tracked report that the run rewrote does not make the tree dirty. One that it did not
    /// rewrite is from some other run.
    fn excuse_report(&self, changes: &mut Changes, report: &GivenFile) -> Result<()> {
        let checkout = &self.project.checkout;
        let Some(path) = report.path().and_then(|path| checkout.relative(path)) else {
            return Ok(());
        };
        let now = changes.remove(&path).and_then(|change| change.entry);
        let Some((_, committed)) = self.status.committed.get(path.as_str()) else {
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
    pub fn tree(&self, mut changes: Changes) -> Tree {
        changes.retain(|path, _| !self.project.is_a_ledger(path));
        let mut snapshot = self.clean.with(&changes);
        snapshot.follow_links(|path, entry| self.project.checkout.link_text(path, entry));
        Tree {
            commit: self.head.id.clone(),
            committed_at: self.head.committed_at,
            snapshot,
            changes,
        }
    }
}

/// The files that the claims' inputs name.
pub(super) fn claimed_files(claims: &Claims, files: &Snapshot) -> HashSet<RepoPath> {
    let mut patterns = HashSet::default();
    let inputs = claims.claims.iter().flat_map(|claim| &claim.inputs);
    inputs
        .filter(|input| patterns.insert(input.pattern()))
        .flat_map(|input| files.matching(input))
        .map(|(path, _)| path.clone())
        .collect()
}
