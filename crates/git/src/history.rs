//! A repository's past: its commits, and what has changed since one of them.

use std::{
    collections::BTreeMap,
    sync::{Arc, Mutex},
};

use claimgate_model::{
    evidence::{ChangedPaths, CommitId, RepoPath, Tree, is_a_ledger},
    locked,
};
use foldhash::{HashMap, HashSet};
use jiff::Timestamp;

use super::checkout::{Checkout, Commit};

/// The commits that some tips reach, the newest first. Nothing is read before it is needed.
pub struct Log<'a> {
    checkout: &'a Checkout,
    /// The commits that wait for their turn, by their date and the order in which they were seen.
    waiting: BTreeMap<(Option<Timestamp>, usize), Commit>,
    seen: HashSet<CommitId>,
    /// The commits so far whose parents the clone lacks, as a shallow one does.
    pub cut_at: Vec<Commit>,
}

impl<'a> Log<'a> {
    /// Among commits of one date, those of an earlier tip come first.
    pub fn new(checkout: &'a Checkout, tips: &[Commit]) -> Self {
        let mut log = Self {
            checkout,
            waiting: BTreeMap::new(),
            seen: HashSet::default(),
            cut_at: Vec::new(),
        };
        for tip in tips.iter().rev() {
            log.add(tip.clone());
        }
        log
    }

    fn add(&mut self, commit: Commit) {
        if self.seen.insert(commit.id.clone()) {
            let turn = (commit.committed_at, self.seen.len());
            self.waiting.insert(turn, commit);
        }
    }
}

impl Iterator for Log<'_> {
    type Item = Commit;

    fn next(&mut self) -> Option<Commit> {
        let (_, commit) = self.waiting.pop_last()?;
        match self.checkout.parents(&commit) {
            Some(parents) => parents.into_iter().for_each(|parent| self.add(parent)),
            None => self.cut_at.push(commit.clone()),
        }
        Some(commit)
    }
}

/// `None` when the clone lacks a commit.
type Changed = Option<Arc<ChangedPaths>>;

pub struct History {
    checkout: Arc<Checkout>,
    tree: Arc<Tree>,
    /// The project's ledger, whose changes do not count.
    ledger: Option<RepoPath>,
    known: Mutex<HashMap<CommitId, Changed>>,
}

impl History {
    pub fn new(checkout: Arc<Checkout>, tree: Arc<Tree>, ledger: Option<RepoPath>) -> Self {
        Self {
            checkout,
            tree,
            ledger,
            known: Mutex::default(),
        }
    }

    pub fn changed_since(&self, commit: &CommitId) -> Changed {
        let mut known = locked(&self.known);
        known
            .entry(commit.clone())
            .or_insert_with(|| self.compare_with(commit))
            .clone()
    }

    /// A ledger may hold any text, and `HEAD` must not pass for a commit id.
    fn find(&self, id: &CommitId) -> Option<Commit> {
        let commit = self.checkout.commit(id.as_str())?;
        (id.is_hex() && commit.id.as_str().starts_with(id.as_str())).then_some(commit)
    }

    fn compare_with(&self, commit: &CommitId) -> Changed {
        let (old, new) = (self.find(commit)?, self.find(&self.tree.commit)?);
        let mut before = BTreeMap::new();
        self.checkout
            .differences(Some(&old), &new, &mut |path, entry, _| {
                before.insert(path, entry);
            })
            .ok()?;
        let now = |path: &RepoPath| Some(self.tree.snapshot.get(path.as_str())?.1);
        let committed = before
            .iter()
            .filter(|(path, entry)| **entry != now(path))
            .map(|(path, _)| path);
        let uncommitted = self.tree.changes.keys();
        let changed: ChangedPaths = uncommitted
            .filter(|path| !before.contains_key(*path))
            .chain(committed)
            .filter(|path| !is_a_ledger(path, self.ledger.as_ref()))
            .cloned()
            .collect();
        Some(changed.into())
    }
}

impl Checkout {
    /// `None` when the clone lacks one of them.
    pub fn parents(&self, commit: &Commit) -> Option<Vec<Commit>> {
        let parents = commit.parents.iter();
        parents.map(|id| self.commit(id.as_str())).collect()
    }

    /// The files that `HEAD` had at the time `then`, and has no more.
    pub fn deleted_since(&self, then: Timestamp) -> Vec<RepoPath> {
        let left = self.repository().reflog("HEAD").map(|log| {
            let moves = log.iter();
            let recent = moves.take_while(|it| it.committer().when().seconds() >= then.as_second());
            recent.last().map(|first| first.id_old().to_string())
        });
        let old = left.ok().flatten().and_then(|id| self.commit(&id));
        let mut deleted = Vec::new();
        if let (Some(old), Ok(head)) = (old, self.head()) {
            // What cannot be compared is not known to be deleted.
            let _ = self.differences(Some(&old), &head, &mut |path, _, now| {
                deleted.extend(now.is_none().then_some(path));
            });
        }
        deleted
    }
}
