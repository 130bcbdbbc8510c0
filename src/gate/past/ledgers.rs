//! The versions of the ledger in a project's history, and the rows that they hold.

use std::hash::BuildHasher;

use anyhow::{Context, Result, anyhow};
use claimgate_git::{Commit, Log};
use claimgate_model::evidence::{BlobId, Execution, Ledger, RepoPath, Tree};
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

/// One content of the ledger, with the newest commit that has it.
pub struct Version {
    pub commit: Commit,
    /// An error when a partial clone lacks the commit's folders.
    blob: Result<BlobId, String>,
}

/// A stretch of the ledger's history.
#[derive(Default)]
pub struct Versions {
    /// The newest first.
    pub all: Vec<Version>,
    /// Where a shallow clone's history ends, within the stretch.
    pub cut_at: Vec<Commit>,
}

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

/// Reads the rows of many versions, and each row only once: most are the same from one to the next.
pub struct LedgerHistory<'a> {
    project: &'a Project,
    /// `None` for a ledger outside the repository, which has no history.
    path: Option<&'a RepoPath>,
    hasher: RandomState,
    /// The hashes of the rows that have been read.
    seen: HashSet<u64>,
}

impl<'a> LedgerHistory<'a> {
    pub fn of(project: &'a Project) -> Self {
        Self {
            project,
            path: project.ledger.in_repository.as_ref(),
            hasher: RandomState::default(),
            seen: HashSet::default(),
        }
    }

    /// The versions on the default branch, the current one, the ledger branch, and behind `tips`.
    /// Other branches are not read, since nobody has reviewed their rows.
    pub fn versions(&self, tips: &[Commit], stretch: Stretch) -> Versions {
        let checkout = &self.project.checkout;
        let default_branch = DEFAULT_BRANCHES
            .iter()
            .find_map(|name| checkout.commit(name));
        let tracked = default_branch.into_iter().chain(checkout.commit("HEAD"));
        let tracked: Vec<Commit> = tracked.chain(tips.iter().cloned()).collect();
        let branch = checkout.remote_branch(&self.project.ledger_branch);

        let mut versions = Versions::default();
        // Apart, so that one's commits do not use up the other's share of the stretch.
        self.walk(branch.as_slice(), stretch, &mut versions);
        self.walk(&tracked, stretch, &mut versions);
        let date = |version: &Version| std::cmp::Reverse(version.commit.committed_at);
        versions.all.sort_by_key(date);
        versions
    }

    fn walk(&self, tips: &[Commit], stretch: Stretch, versions: &mut Versions) {
        let Some(path) = self.path else { return };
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
            versions.all.push(Version { commit, blob });
        }
        versions.cut_at.extend(log.cut_at);
    }

    /// The rows of a version that have not been read before. `wanted` sees a row's JSON, and saves
    /// the cost of reading those that cannot matter.
    pub fn new_rows(
        &mut self,
        version: &Version,
        wanted: impl Fn(&str) -> bool,
    ) -> Result<Vec<Execution>> {
        let mut hashes = Vec::new();
        let is_new = |row: &str| {
            let hash = wanted(row).then(|| self.hasher.hash_one(row));
            let new = hash.filter(|hash| !self.seen.contains(hash));
            hashes.extend(new);
            new.is_some()
        };
        let rows = self
            .text(version)
            .and_then(|text| Ledger::rows_in(&text, is_new).map_err(|cause| anyhow!(cause)));
        let path = self.path.map_or("the ledger", RepoPath::as_str);
        let rows = rows.with_context(|| format!("{path} at {}", version.commit.id.short()))?;
        self.seen.extend(hashes);
        Ok(rows)
    }

    /// Visits the wanted rows of a stretch, those of the newest version first. What cannot be read
    /// goes into `gaps`.
    pub fn for_each_row(
        &mut self,
        stretch: Stretch,
        wanted: impl Fn(&str) -> bool,
        gaps: &mut Gaps,
        mut visit: impl FnMut(&Execution),
    ) {
        let versions = self.versions(&[], stretch);
        gaps.cut_at(&versions.cut_at);
        for version in &versions.all {
            match self.new_rows(version, &wanted) {
                Ok(rows) => rows
                    .iter()
                    .filter(|row| row.details.trial.is_none())
                    .for_each(&mut visit),
                Err(error) => gaps.unreadable(&error),
            }
        }
    }

    fn text(&self, version: &Version) -> Result<String> {
        let blob = version.blob.clone().map_err(|cause| anyhow!(cause))?;
        remote::document(&self.project.checkout, &*self.project.remote, blob)
    }
}

/// A quick test on a row's JSON: it names the tree or its commit, or it names no tree at all.
pub fn may_be_a_run_of(tree: &Tree) -> impl Fn(&str) -> bool {
    let fingerprint = Finder::new(tree.snapshot.fingerprint().as_str());
    let commit = Finder::new(tree.commit.as_str());
    let any_tree = Finder::new(r#""tree""#);
    move |row| {
        let has = |finder: &Finder<'_>| finder.find(row.as_bytes()).is_some();
        has(&fingerprint) || has(&commit) || !has(&any_tree)
    }
}
