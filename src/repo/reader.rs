//! The contents and history of the tree that is judged.

use std::{
    collections::BTreeMap,
    fs,
    sync::{Arc, Mutex, OnceLock, PoisonError},
};

use foldhash::HashMap;

use super::Checkout;
use crate::evidence::{BlobId, CommitId, Digest, Entry, RepoPath, Tree, digest_of, is_a_ledger};

/// Larger sources are generated, and are not searched for tests.
const MAX_SOURCE_BYTES: usize = 8 << 20;

type Changed = Option<Arc<[RepoPath]>>;

pub struct TreeReader {
    checkout: Arc<Checkout>,
    pub tree: Arc<Tree>,
    ledger: Option<RepoPath>,
    digests: Mutex<HashMap<BlobId, Option<Digest>>>,
    history: Mutex<HashMap<CommitId, Changed>>,
    lacking: OnceLock<RepoPath>,
}

impl TreeReader {
    pub fn new(checkout: Arc<Checkout>, tree: Tree, ledger: Option<RepoPath>) -> Self {
        Self {
            checkout,
            tree: Arc::new(tree),
            ledger,
            digests: Mutex::default(),
            history: Mutex::default(),
            lacking: OnceLock::new(),
        }
    }

    /// Empty for a link, and for a file that is too large or not at hand.
    pub fn text(&self, path: &RepoPath) -> String {
        let text = |bytes: &[u8]| {
            if bytes.len() > MAX_SOURCE_BYTES {
                String::new()
            } else {
                encoding_rs::UTF_8.decode(bytes).0.into_owned()
            }
        };
        let entry = self
            .tree
            .snapshot
            .get(path.as_str())
            .map(|(_, entry)| entry);
        let Some(entry) =
            entry.filter(|entry| matches!(entry.mode, Entry::FILE | Entry::EXECUTABLE))
        else {
            return String::new();
        };
        let found = if self.tree.changes.contains_key(path) {
            fs::read(self.checkout.root.join(path.as_str()))
                .ok()
                .map(|bytes| text(&bytes))
        } else {
            self.checkout.with_blob(entry.blob, text)
        };
        found.unwrap_or_else(|| {
            self.lacking.get_or_init(|| path.clone());
            String::new()
        })
    }

    /// A source that was asked for and is not in this clone.
    pub fn lacking(&self) -> Option<&RepoPath> {
        self.lacking.get()
    }

    pub fn digest(&self, tree: &Tree, path: &RepoPath) -> Option<Digest> {
        if let Some(change) = tree.changes.get(path) {
            return change.digest.clone();
        }
        let blob = tree.snapshot.get(path.as_str())?.1.blob;
        let mut digests = self.digests.lock().unwrap_or_else(PoisonError::into_inner);
        digests
            .entry(blob)
            .or_insert_with(|| self.checkout.with_blob(blob, digest_of))
            .clone()
    }

    pub fn changed_since(&self, commit: &CommitId) -> Changed {
        let mut history = self.history.lock().unwrap_or_else(PoisonError::into_inner);
        history
            .entry(commit.clone())
            .or_insert_with(|| self.compare_with(commit))
            .clone()
    }

    fn compare_with(&self, commit: &CommitId) -> Changed {
        // A ledger may hold any text, and `HEAD` must not pass for a commit id.
        let old = self
            .checkout
            .commit(commit.as_str())
            .filter(|old| commit.is_hex() && old.id.as_str().starts_with(commit.as_str()))?;
        let new = self.checkout.commit(self.tree.commit.as_str())?;
        let mut then = BTreeMap::new();
        self.checkout
            .differences(Some(&old), Some(&new), &mut |path, before, _| {
                then.extend([(path, before)])
            })
            .ok()?;
        let now = |path: &RepoPath| {
            self.tree
                .snapshot
                .get(path.as_str())
                .map(|(_, entry)| *entry)
        };
        let committed = then
            .iter()
            .filter(|(path, before)| **before != now(path))
            .map(|(path, _)| path);
        let uncommitted = self
            .tree
            .changes
            .keys()
            .filter(|path| !then.contains_key(*path));
        let mut changed: Vec<RepoPath> = committed
            .chain(uncommitted)
            .filter(|path| !is_a_ledger(path, self.ledger.as_ref()))
            .cloned()
            .collect();
        changed.sort();
        Some(changed.into())
    }
}
