//! The versions of the ledger in a project's history, and the rows that they hold.

use std::hash::BuildHasher;

use anyhow::{Context, Error, Result};
use claimgate_git::{Commit, Log};
use claimgate_model::{
    evidence::{BlobId, Execution, Ledger, RepoPath, TestRef, Tree},
    judge::PastRun,
};
use foldhash::{HashSet, quality::RandomState};
use jiff::Timestamp;
use memchr::memmem::Finder;

use super::Gaps;
use crate::gate::{Project, remote};

/// The first of these that a clone has is its default branch. A CI checkout lacks `origin/HEAD`.
const DEFAULT_BRANCHES: [&str; 5] = [
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
];

/// How much of the history to read.
#[derive(Clone, Copy)]
pub enum Stretch {
    Whole,
    /// What was committed at or after this time, and a little more in case a clock was wrong.
    Since(Option<Timestamp>),
    /// The last `count` versions up to a time.
    Latest {
        count: usize,
        until: Timestamp,
    },
}

/// The commits before [`Stretch::Since`] that are read all the same.
const MARGIN: usize = 50;

/// A stretch of the ledger's history. A ledger outside the repository has none.
pub struct LedgerHistory<'a> {
    project: &'a Project,
    /// The newest first.
    versions: Vec<LedgerVersion>,
    /// Where a shallow clone's history ends, within the stretch.
    pub cut_at: Vec<Commit>,
}

/// One content of the ledger, with the newest commit that has it.
struct LedgerVersion {
    commit: Commit,
    /// An error when a partial clone lacks the commit's folders.
    blob: Result<BlobId, String>,
}

impl<'a> LedgerHistory<'a> {
    /// The versions on the default branch, the current one, the ledger branch, and behind `tips`.
    /// Other branches are not read, since nobody has reviewed their rows.
    pub fn of(project: &'a Project, tips: &[Commit], stretch: Stretch) -> Self {
        let checkout = &project.checkout;
        let default_branch = DEFAULT_BRANCHES
            .iter()
            .find_map(|name| checkout.commit(name));
        let tracked = default_branch.into_iter().chain(checkout.commit("HEAD"));
        let tracked: Vec<Commit> = tracked.chain(tips.iter().cloned()).collect();
        let branch = checkout.remote_branch(&project.ledger_branch);

        let mut history = Self {
            project,
            versions: Vec::new(),
            cut_at: Vec::new(),
        };
        if let Some(path) = &project.ledger.in_repository {
            // Apart, so that one's commits do not use up the other's share of the stretch.
            history.walk(path, branch.as_slice(), stretch);
            history.walk(path, &tracked, stretch);
        }
        let date = |version: &LedgerVersion| std::cmp::Reverse(version.commit.committed_at);
        history.versions.sort_by_key(date);
        history
    }

    fn walk(&mut self, path: &RepoPath, tips: &[Commit], stretch: Stretch) {
        let mut log = Log::new(&self.project.checkout, tips);
        let (mut blobs, mut older_commits) = (HashSet::default(), 0);
        for commit in log.by_ref() {
            match stretch {
                Stretch::Since(start) if commit.committed_at < start => older_commits += 1,
                Stretch::Latest { until, .. } if commit.committed_at > Some(until) => continue,
                Stretch::Latest { count, .. } if blobs.len() >= count => break,
                _ => {}
            }
            if older_commits > MARGIN {
                break;
            }
            let blob = match self.project.checkout.blob_at(&commit, path) {
                Ok(Some(blob)) if blobs.insert(blob) => Ok(blob),
                Ok(_) => continue,
                Err(error) => Err(error.root_cause().to_string()),
            };
            self.versions.push(LedgerVersion { commit, blob });
        }
        self.cut_at.extend(log.cut_at);
    }

    /// Each version's commit, with those of its rows that have not been read before: most are the
    /// same from one version to the next. `wanted` sees a row's JSON, and saves the cost of reading
    /// those that cannot matter.
    pub fn rows(
        &self,
        wanted: impl Fn(&str) -> bool,
    ) -> impl DoubleEndedIterator<Item = (&Commit, Result<Vec<Execution>>)> {
        let project = self.project;
        let (hasher, mut seen) = (RandomState::default(), HashSet::default());
        self.versions.iter().map(move |version| {
            let mut hashes = Vec::new();
            let is_new = |row: &str| {
                let hash = wanted(row).then(|| hasher.hash_one(row));
                let new = hash.filter(|hash| !seen.contains(hash));
                hashes.extend(new);
                new.is_some()
            };
            let blob = version.blob.clone().map_err(Error::msg);
            let rows = blob
                .and_then(|blob| remote::document(&project.checkout, &*project.remote, blob))
                .and_then(|text| Ledger::rows_in(&text, is_new).map_err(Error::msg));
            if rows.is_ok() {
                seen.extend(hashes);
            }
            let name = || format!("{} at {}", project.ledger.name(), version.commit.id.short());
            (&version.commit, rows.with_context(name))
        })
    }

    /// The results of some tests, those of the newest version first. What cannot be read goes into
    /// `gaps`.
    pub fn runs(
        &self,
        is_meant: impl Fn(&TestRef) -> bool,
        wanted: impl Fn(&str) -> bool,
        gaps: &mut Gaps,
    ) -> Vec<PastRun> {
        gaps.cut_at(&self.cut_at);
        let versions = self.rows(wanted);
        let rows = versions
            .flat_map(|(_, rows)| gaps.passing_over(rows))
            .flatten();
        let results = rows.filter(|row| row.details.trial.is_none());
        let runs = results.filter_map(|row| PastRun::of(&row));
        runs.filter(|run| is_meant(&run.test)).collect()
    }
}

/// A quick test on a row's JSON: it names the tree, it is of a dirty one, or it names no tree at all.
pub fn may_be_a_run_of(tree: &Tree) -> impl Fn(&str) -> bool {
    let fingerprint = Finder::new(tree.snapshot.fingerprint().as_str());
    let dirty = Finder::new(r#""dirty""#);
    let any_tree = Finder::new(r#""tree""#);
    move |row| {
        let has = |finder: &Finder<'_>| finder.find(row.as_bytes()).is_some();
        has(&fingerprint) || has(&dirty) || !has(&any_tree)
    }
}
