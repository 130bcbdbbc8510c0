//! Which files changed after a report was written. Without a stamp, only times can say.

use std::time::SystemTime;

use claimgate_git::files;
use claimgate_model::evidence::{ChangedPaths, RepoPath};
use foldhash::HashSet;
use jiff::Timestamp;
use rayon::prelude::*;

use super::{
    Context, Revision,
    pipeline::now,
    report_files::GivenFile,
    working_copy::{WorkingCopy, claimed_files},
};

/// When each file of the working tree became what it is.
pub struct FileDates<'a> {
    copy: &'a WorkingCopy<'a>,
    /// The files that differ from the commit.
    uncommitted: Vec<(RepoPath, SystemTime)>,
    /// The files that equal the commit, with when they were written.
    committed: Vec<(&'a RepoPath, SystemTime)>,
    /// `None` while it lies in the future.
    committed_at: Option<SystemTime>,
    is_in_ci: bool,
}

impl<'a> FileDates<'a> {
    /// The `reports` may be tracked, and do not age each other.
    pub fn new<'f>(
        copy: &'a WorkingCopy<'a>,
        context: &Context,
        Revision { tree, claims, .. }: &Revision,
        reports: impl IntoIterator<Item = &'f GivenFile>,
    ) -> Self {
        let (project, status) = (copy.project, &copy.status);
        let in_repository = |file: &GivenFile| project.checkout.relative(file.path()?);
        let reports: HashSet<RepoPath> = reports.into_iter().filter_map(in_repository).collect();
        let can_age = |path: &RepoPath| {
            path.as_str() != claims.file
                && !path.folder().split('/').any(|name| name == ".claimgate")
                && !project.is_a_ledger(path)
                && !reports.contains(path)
        };
        // CI judges a commit, which holds none of what the job's later steps leave behind.
        let listed = std::sync::LazyLock::new(|| claimed_files(claims, &tree.snapshot));
        let is_judged = |path: &RepoPath| {
            !context.is_in_ci
                || status.committed.get(path.as_str()).is_some()
                || listed.contains(path)
        };
        let times = project.checkout.remembered_times();
        let changed: Vec<&RepoPath> = tree.changes.keys().collect();
        let changed = changed
            .into_par_iter()
            .filter(|path| can_age(path) && is_judged(path));
        let date = |path: &RepoPath| {
            let at = files::changed_at(&project.checkout.on_disk(path))?;
            Some((path.clone(), times.of(path, at)))
        };
        let committed = status
            .written
            .iter()
            .map(|(path, at)| (path, times.of(path, *at)));
        let committed_at = tree.committed_at.filter(|at| *at <= now());
        Self {
            copy,
            uncommitted: changed.filter_map(date).collect(),
            committed: committed
                .filter(|(path, _)| can_age(path) && !tree.changes.contains_key(*path))
                .collect(),
            committed_at: committed_at.and_then(|at| at.try_into().ok()),
            is_in_ci: context.is_in_ci,
        }
    }

    pub fn changed_after(&self, report: &GivenFile) -> ChangedPaths {
        let Some(written) = report.written_at() else {
            return ChangedPaths::default();
        };
        let checkout = &self.copy.project.checkout;
        let is_later =
            |path: &&RepoPath| files::changed_at(&checkout.on_disk(path)) > Some(written);
        let committed = self.committed.iter();
        let mut newer = Vec::from_iter(committed.filter(|(_, at)| *at > written).map(|it| it.0));
        // A checkout writes every file anew, so there the commit says when they changed.
        let is_checked_out = self.is_in_ci || newer.len() == self.committed.len();
        if is_checked_out && self.committed_at <= Some(written) {
            newer.clear();
        }
        // The time of a submodule's folder says nothing about the files in it.
        newer.retain(|path| {
            self.copy.status.committed.file(path.as_str()).is_some() || is_later(path)
        });
        let since = Timestamp::try_from(written).unwrap_or(Timestamp::MAX);
        let deleted = checkout.deleted_since(since);
        let uncommitted = self.uncommitted.iter().filter(|(_, at)| *at > written);
        newer
            .into_iter()
            .chain(deleted.iter().filter(is_later))
            .chain(uncommitted.map(|(path, _)| path))
            .cloned()
            .collect()
    }
}
