//! The files that a test's run can depend on.

use std::sync::Arc;

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use sha2::{Digest as _, Sha256};

use super::{Entry, Fingerprint, RepoPath};

/// The reach of some tests in one tree, by the test's file.
pub type Reaches = HashMap<RepoPath, Reach>;

#[derive(Clone, Debug)]
pub struct Reach {
    files: Arc<FileList>,
    members: Arc<FileSet>,
    /// A file that decides what is reached, and whose own text was not at hand.
    pub unread: Option<RepoPath>,
}

impl Reach {
    pub fn new(files: Arc<FileList>, members: Arc<FileSet>) -> Self {
        Self {
            files,
            members,
            unread: None,
        }
    }

    /// It depends on the files alone, and not on how they came to be reached.
    pub fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(self.members.weight.to_be_bytes())
    }

    /// For a path that the tree lacks, whether it may have been reached before it was deleted.
    pub fn holds(&self, path: &RepoPath) -> bool {
        self.member(path).is_some_and(|member| self.has(member))
    }

    /// An import of what is gone leads nowhere, so any deleted file may have been reached.
    pub(crate) fn may_have_held(&self, path: &RepoPath) -> bool {
        self.member(path)
            .is_some_and(|member| self.may_have_had(member))
    }

    pub(crate) fn may_have_had(&self, member: usize) -> bool {
        self.has(member) || member >= self.files.paths.len()
    }

    /// What `holds` looks up for a path. All reaches of one tree agree on it.
    pub(crate) fn member(&self, path: &RepoPath) -> Option<usize> {
        let project = || {
            let mut above = path.folders().filter(|_| !is_claimgate_file(path));
            above.find_map(|folder| self.files.projects.get(folder).copied())
        };
        self.files.paths.binary_search(path).ok().or_else(project)
    }

    pub(crate) fn has(&self, member: usize) -> bool {
        self.members.positions.contains(member)
    }

    /// In order.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        let positions = self.members.positions.ones();
        positions.filter_map(|position| self.files.paths.get(position))
    }
}

/// Whether a path is in a `.claimgate` folder, and so in no reach.
pub fn is_claimgate_file(path: &RepoPath) -> bool {
    path.folder().split('/').any(|name| name == ".claimgate")
}

/// What the sets of one tree pick from: its files, and after them its projects' folders. A folder
/// weighs nothing, and answers for the files that were deleted from it.
#[derive(Debug)]
pub struct FileList {
    paths: Vec<RepoPath>,
    projects: HashMap<RepoPath, usize>,
    weights: Vec<u128>,
}

impl FileList {
    /// `files` are sorted.
    pub fn new(files: &[(RepoPath, Entry)], projects: impl IntoIterator<Item = RepoPath>) -> Self {
        let projects = HashMap::from_iter(projects.into_iter().zip(files.len()..));
        let mut weights = Vec::from_iter(files.iter().map(weight));
        weights.resize(files.len() + projects.len(), 0);
        Self {
            paths: files.iter().map(|(path, _)| path.clone()).collect(),
            projects,
            weights,
        }
    }

    pub fn empty_set(&self) -> FileSet {
        FileSet {
            positions: FixedBitSet::with_capacity(self.weights.len()),
            len: 0,
            weight: 0,
        }
    }
}

/// Stored in ledgers, as a sum, so these bytes can never change.
fn weight((path, entry): &(RepoPath, Entry)) -> u128 {
    let hash = Sha256::new()
        .chain_update(path.as_str())
        .chain_update([0])
        .chain_update(entry.mode.to_be_bytes())
        .chain_update(entry.blob.as_bytes())
        .finalize();
    u128::from_be_bytes(std::array::from_fn(|index| hash[index]))
}

/// Some files of a [`FileList`], with the sum of their hashes. A sum lets a set start from another
/// and pay only for what it adds.
#[derive(Clone, Debug)]
pub struct FileSet {
    positions: FixedBitSet,
    len: usize,
    weight: u128,
}

impl FileSet {
    pub fn size(&self) -> usize {
        self.len
    }

    pub fn insert(&mut self, position: usize, list: &FileList) {
        if !self.positions.put(position) {
            self.weight = self.weight.wrapping_add(list.weights[position]);
            self.len += 1;
        }
    }

    pub fn add_all(&mut self, other: &Self, list: &FileList) {
        let mut added = other.positions.clone();
        added.difference_with(&self.positions);
        for position in added.ones() {
            self.insert(position, list);
        }
    }
}
