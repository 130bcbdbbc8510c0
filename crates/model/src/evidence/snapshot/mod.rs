//! A tree as a list of paths and blob ids, which is all that the judge knows of the code.

mod changed;
mod entry;
mod listing;
#[cfg(test)]
mod tests;
mod tree;

use std::{
    collections::BTreeMap,
    sync::{Arc, OnceLock},
};

use itertools::{
    EitherOrBoth::{Both, Left, Right},
    Itertools,
};

pub use self::{
    changed::ChangedPaths,
    entry::{Change, Changes, Entry},
    tree::Tree,
};
use self::{
    entry::File,
    listing::{FileListing, Links, fingerprint},
};
use super::{Fingerprint, PathPattern, RepoPath, TestedTrees, is_absolute, path_pattern::search};

/// With more edits than this, listing the edited files is cheaper than looking at each edit.
const FEW_EDITS: usize = 100;

/// The files of a tree, sorted by path.
///
/// Each shard of a run may have its own few stray files. So a snapshot shares the list that it was
/// made from, and gets one of its own only when a question needs it.
#[derive(Debug, Default)]
pub struct Snapshot {
    shared: Arc<FileListing>,
    /// `None` for a deleted file.
    edits: BTreeMap<RepoPath, Option<File>>,
    edited: OnceLock<FileListing>,
    whole: OnceLock<Fingerprint>,
    /// Whether the edits are those of a job whose rows carry their run.
    pub is_in_ci: bool,
}

impl Snapshot {
    pub fn new(mut files: Vec<File>) -> Self {
        files.sort_by(|one, other| one.0.cmp(&other.0));
        Self {
            shared: Arc::new(FileListing::new(files, Links::new())),
            ..Self::default()
        }
    }

    /// This tree with `changes` made to it.
    pub fn with(&self, changes: &Changes) -> Self {
        let mut edits = self.edits.clone();
        for (path, change) in changes {
            let file = change.entry.map(|entry| (path.clone(), entry));
            edits.insert(path.clone(), file);
        }
        Self {
            shared: Arc::clone(&self.shared),
            edits,
            is_in_ci: self.is_in_ci,
            ..Self::default()
        }
    }

    /// Makes an input that names a link, or passes through one, name its target too. `text` reads
    /// a link.
    pub fn follow_links(&mut self, text: impl Fn(&RepoPath, Entry) -> Option<String>) {
        let target = |(path, entry): &File| {
            let target = text(path, *entry).filter(|target| !is_absolute(target))?;
            Some((path.clone(), RepoPath::joined(path.folder(), &target)?))
        };
        let links = self
            .in_order()
            .filter(|(_, entry)| entry.mode == Entry::LINK);
        let links: Links = links.filter_map(target).collect();
        if links != self.shared.links {
            self.shared = Arc::new(FileListing::new(self.shared.files.clone(), links));
            self.edited.take();
        }
    }

    /// Where a link leads, when that is inside the repository.
    pub fn link_target(&self, link: &RepoPath) -> Option<&RepoPath> {
        self.shared.links.get(link)
    }

    /// The shared files, with the edits merged in.
    fn in_order(&self) -> impl Iterator<Item = &File> {
        let (shared, edits) = (self.shared.files.iter(), &self.edits);
        let merged = shared.merge_join_by(edits, |(path, _), (edited, _)| path.cmp(edited));
        merged.filter_map(|at_one_path| match at_one_path {
            Left(file) => Some(file),
            Right((_, edit)) | Both(_, (_, edit)) => edit.as_ref(),
        })
    }

    fn listing(&self) -> &FileListing {
        if self.edits.is_empty() {
            return &self.shared;
        }
        let files = || self.in_order().cloned().collect();
        self.edited
            .get_or_init(|| FileListing::new(files(), self.shared.links.clone()))
    }

    pub fn files(&self) -> &[File] {
        &self.listing().files
    }

    pub fn get(&self, path: &str) -> Option<&File> {
        match self.edits.get(path) {
            Some(edited) => edited.as_ref(),
            None => self.before_edits(path),
        }
    }

    /// Whether a file is one that the commit lacks.
    pub fn is_uncommitted(&self, path: &str) -> bool {
        self.edits.contains_key(path) && self.before_edits(path).is_none()
    }

    fn before_edits(&self, path: &str) -> Option<&File> {
        Some(&self.shared.files[self.shared.position(path)?])
    }

    /// The path, when it is a file of this tree.
    pub fn file(&self, path: &str) -> Option<&RepoPath> {
        let (path, entry) = self.get(path)?;
        (entry.mode != Entry::SUBMODULE).then_some(path)
    }

    /// The files in a folder and below it.
    pub fn under(&self, folder: &str) -> &[File] {
        let files = self.files();
        &files[search::under(files, folder)]
    }

    /// The files that an input names, also behind links. A submodule stands for all its files.
    pub fn matching(&self, input: &PathPattern) -> Vec<&File> {
        let listing = self.listing();
        let positions = listing.named(input).files.into_iter();
        positions.map(|position| &listing.files[position]).collect()
    }

    /// The paths that only one of the trees has, or that differ, sorted.
    pub fn differences(&self, other: &Self) -> Vec<RepoPath> {
        let differs = |file: &&File| other.get(file.0.as_str()) != Some(file);
        let is_added = |(path, _): &&File| self.get(path.as_str()).is_none();
        let ours = self.files().iter().filter(differs);
        let files = ours.chain(other.files().iter().filter(is_added));
        files.map(|(path, _)| path.clone()).sorted().collect()
    }

    /// The fingerprint of the whole tree.
    pub fn fingerprint(&self) -> &Fingerprint {
        self.whole.get_or_init(|| fingerprint(self.in_order()))
    }

    /// The fingerprint of the whole tree as its commit has it.
    pub fn committed_fingerprint(&self) -> &Fingerprint {
        let shared = &self.shared;
        shared.whole.get_or_init(|| fingerprint(&shared.files))
    }

    /// The code that a failure must be of to count as one of this tree.
    pub(crate) fn trees(&self) -> TestedTrees<'_> {
        let is_dirty_in_ci = self.is_in_ci && !self.edits.is_empty();
        TestedTrees {
            exact: Some(self.fingerprint()),
            committed: is_dirty_in_ci.then(|| self.committed_fingerprint()),
        }
    }

    /// The fingerprint of an input's files; `None` when there are none.
    pub fn fingerprint_of(&self, input: &PathPattern) -> Option<Fingerprint> {
        if self.edited.get().is_none() && self.edits_leave_alone(input) {
            self.shared.fingerprint_of(input)
        } else {
            self.listing().fingerprint_of(input)
        }
    }

    fn edits_leave_alone(&self, input: &PathPattern) -> bool {
        if self.edits.is_empty() {
            return true;
        }
        // Anything else can change where links lead.
        let writes_a_plain_file = |(path, file): (&RepoPath, &Option<File>)| {
            let is_plain = |(_, entry): &File| entry.is_a_plain_file();
            file.as_ref().is_some_and(is_plain)
                && self.before_edits(path.as_str()).is_none_or(is_plain)
        };
        if self.edits.len() > FEW_EDITS || !self.edits.iter().all(writes_a_plain_file) {
            return false;
        }
        let is_edited = |input: &PathPattern| self.edits.keys().any(|path| input.matches(path));
        if self.shared.links.is_empty() {
            !is_edited(input)
        } else {
            !self.shared.named(input).inputs.iter().any(is_edited)
        }
    }
}
