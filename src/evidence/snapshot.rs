//! A tree as a list of paths and blob ids, which is all that the judge knows of the code.

use std::{
    collections::BTreeMap,
    ops::Range,
    sync::{Mutex, OnceLock, PoisonError},
};

use foldhash::{HashMap, HashSet};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::{
    ids::{BlobId, CommitId, Digest, Fingerprint},
    input::{GLOB_CHARACTERS, Input},
    path::{RepoPath, is_absolute},
};

/// What git stores for one path.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Entry {
    pub blob: BlobId,
    /// The git file mode, as a decimal number.
    pub mode: u32,
}

impl Entry {
    pub const FILE: u32 = 0o100_644;
    pub const EXECUTABLE: u32 = 0o100_755;
    pub const LINK: u32 = 0o120_000;
    pub const SUBMODULE: u32 = 0o160_000;
}

/// How one path differs from the commit. Without an entry, the file was deleted.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Change {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub entry: Option<Entry>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub digest: Option<Digest>,
}

pub type Changes = BTreeMap<RepoPath, Change>;

/// The files of a tree, sorted by path.
#[derive(Debug, Default)]
pub struct Snapshot {
    files: Vec<(RepoPath, Entry)>,
    /// What each symbolic link points at, where that is in the tree.
    links: HashMap<RepoPath, Input>,
    whole: OnceLock<Fingerprint>,
    /// Many claims share a folder or a lock file.
    known: Mutex<HashMap<RepoPath, Option<Fingerprint>>>,
    /// Every folder or file name with the files that have it in their path, sorted by name.
    names: OnceLock<Vec<(Box<str>, Vec<usize>)>>,
}

impl Snapshot {
    /// Up to this many files, trying a glob on each is quicker than building an index.
    const SCANNED: usize = 200;

    pub fn new(mut files: Vec<(RepoPath, Entry)>) -> Self {
        files.sort_by(|a, b| a.0.cmp(&b.0));
        Self {
            files,
            ..Self::default()
        }
    }

    /// This tree with `changes` made to it.
    pub fn with(&self, changes: &Changes) -> Self {
        let kept = self
            .files
            .iter()
            .filter(|(path, _)| !changes.contains_key(path));
        let changed = changes
            .iter()
            .filter_map(|(path, change)| Some((path.clone(), change.entry?)));
        Self {
            links: self.links.clone(),
            ..Self::new(kept.cloned().chain(changed).collect())
        }
    }

    /// Makes an input that names a link name its target too. `text` reads a link.
    pub fn follow_links(&mut self, text: impl Fn(&RepoPath, Entry) -> Option<String>) {
        let links = self
            .files
            .iter()
            .filter(|(_, entry)| entry.mode == Entry::LINK)
            .filter_map(|(path, entry)| {
                let target = text(path, *entry).filter(|target| !is_absolute(target))?;
                Some((
                    path.clone(),
                    Input::new(RepoPath::joined(path.folder(), &target)?),
                ))
            });
        self.links = links.collect();
    }

    /// The paths that only one of the trees has, or that differ, sorted.
    pub fn differences(&self, other: &Self) -> Vec<RepoPath> {
        let differs = |(path, entry): &&(RepoPath, Entry)| {
            other
                .get(path.as_str())
                .is_none_or(|(_, theirs)| theirs != entry)
        };
        let is_added = |(path, _): &&(RepoPath, Entry)| self.get(path.as_str()).is_none();
        let files = self
            .files()
            .iter()
            .filter(differs)
            .chain(other.files().iter().filter(is_added));
        let mut paths: Vec<RepoPath> = files.map(|(path, _)| path.clone()).collect();
        paths.sort();
        paths
    }

    pub fn files(&self) -> &[(RepoPath, Entry)] {
        &self.files
    }

    fn position(&self, path: &str) -> Option<usize> {
        self.files
            .binary_search_by(|(file, _)| file.as_str().cmp(path))
            .ok()
    }

    pub fn get(&self, path: &str) -> Option<&(RepoPath, Entry)> {
        self.position(path).map(|index| &self.files[index])
    }

    /// The path, when it is a file of this tree.
    pub fn file(&self, path: &str) -> Option<&RepoPath> {
        self.get(path)
            .filter(|(_, entry)| entry.mode != Entry::SUBMODULE)
            .map(|(path, _)| path)
    }

    fn starting_with(&self, prefix: &str) -> Range<usize> {
        prefix_range(&self.files, prefix, |(path, _)| path.as_str())
    }

    /// The files in a folder and below it.
    pub fn under(&self, folder: &str) -> &[(RepoPath, Entry)] {
        if folder.is_empty() {
            &self.files
        } else {
            &self.files[self.starting_with(&format!("{folder}/"))]
        }
    }

    /// The files that an input names, then those that links among them lead to.
    pub fn matching(&self, input: &Input) -> Vec<&(RepoPath, Entry)> {
        let mut found = self.named_by(input);
        let mut followed = HashSet::default();
        let mut visited = 0..found.len();
        while !self.links.is_empty() && !visited.is_empty() {
            let targets = found[visited.clone()]
                .iter()
                .filter_map(|(path, _)| self.links.get(path));
            let behind: Vec<_> = targets
                .filter(|target| followed.insert(target.pattern()))
                .flat_map(|target| self.named_by(target))
                .collect();
            found.extend(behind);
            visited = visited.end..found.len();
        }
        found
    }

    /// Where the links among an input's files lead.
    pub fn link_targets(&self, input: &Input) -> Vec<&Input> {
        let files = if self.links.is_empty() {
            Vec::new()
        } else {
            self.matching(input)
        };
        files
            .into_iter()
            .filter_map(|(path, _)| self.links.get(path))
            .collect()
    }

    /// A path inside a submodule names the submodule.
    fn named_by(&self, input: &Input) -> Vec<&(RepoPath, Entry)> {
        let literal = input.literal();
        let mut found: Vec<_> = self
            .get(literal)
            .into_iter()
            .chain(self.under(literal))
            .collect();
        if found.is_empty() && input.is_glob() {
            let candidates = self
                .candidates(literal)
                .into_iter()
                .map(|index| &self.files[index]);
            found.extend(candidates.filter(|(path, _)| input.matches(path)));
        }
        if found.is_empty() {
            let above = input
                .pattern()
                .folders()
                .filter_map(|folder| self.get(folder));
            found.extend(above.filter(|(_, entry)| entry.mode == Entry::SUBMODULE));
        }
        found
    }

    /// The fewest files that the glob's literal parts leave, so that no glob scans the whole tree.
    fn candidates(&self, glob: &str) -> Vec<usize> {
        let literal_start = |text: &str| text.find(GLOB_CHARACTERS).unwrap_or(text.len());
        let by_prefix = self.starting_with(&glob[..literal_start(glob)]);
        if by_prefix.len() <= Self::SCANNED {
            return by_prefix.collect();
        }
        let names = self.names.get_or_init(|| self.index_names());
        // Braces and brackets may hold slashes, so only what precedes them splits into names.
        let plain = glob.split(['{', '[']).next().unwrap_or_default();
        let starts = plain.split('/').map(|name| &name[..literal_start(name)]);
        let by_name = starts
            .filter(|start| !start.is_empty())
            .map(|start| &names[prefix_range(names, start, |(name, _)| name)])
            .map(|lists| {
                (
                    lists.iter().map(|(_, files)| files.len()).sum::<usize>(),
                    lists,
                )
            })
            .min_by_key(|(count, _)| *count);
        match by_name {
            Some((count, lists)) if count < by_prefix.len() => {
                let mut files: Vec<usize> =
                    lists.iter().flat_map(|(_, files)| files).copied().collect();
                files.sort_unstable();
                files.dedup();
                files
            }
            _ => by_prefix.collect(),
        }
    }

    fn index_names(&self) -> Vec<(Box<str>, Vec<usize>)> {
        let mut index: HashMap<&str, Vec<usize>> = HashMap::default();
        for (position, (path, _)) in self.files.iter().enumerate() {
            for name in path.as_str().split('/') {
                index.entry(name).or_default().push(position);
            }
        }
        let mut names: Vec<_> = index
            .into_iter()
            .map(|(name, files)| (name.into(), files))
            .collect();
        names.sort_unstable();
        names
    }

    /// The fingerprint of the whole tree.
    pub fn fingerprint(&self) -> &Fingerprint {
        self.whole.get_or_init(|| fingerprint(&self.files))
    }

    /// The fingerprint of an input's files; `None` when there are none.
    pub fn fingerprint_of(&self, input: &Input) -> Option<Fingerprint> {
        let known = || self.known.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(found) = known().get(input.pattern()) {
            return found.clone();
        }
        // A copy, so that thousands of compiled globs are not all kept.
        let files = self.matching(&Input::new(input.pattern().clone()));
        let found = (!files.is_empty()).then(|| fingerprint(files));
        known().insert(input.pattern().clone(), found.clone());
        found
    }
}

/// The items of a sorted list whose key starts with `prefix`.
pub fn prefix_range<T>(sorted: &[T], prefix: &str, key: impl Fn(&T) -> &str) -> Range<usize> {
    let start = sorted.partition_point(|item| key(item) < prefix);
    start..start + sorted[start..].partition_point(|item| key(item).starts_with(prefix))
}

/// Stored in ledgers, so these bytes can never change.
fn fingerprint<'a>(files: impl IntoIterator<Item = &'a (RepoPath, Entry)>) -> Fingerprint {
    let mut hasher = Sha256::new();
    for (path, entry) in files {
        hasher.update(path.as_str());
        hasher.update([0]);
        hasher.update(entry.mode.to_be_bytes());
        hasher.update(entry.blob.0);
    }
    Fingerprint::finish(hasher)
}

/// A commit with whatever was changed on top of it.
#[derive(Debug)]
pub struct Tree {
    pub commit: CommitId,
    pub committed_at: Option<jiff::Timestamp>,
    /// The files with the changes made, and without the ledger.
    pub snapshot: Snapshot,
    pub changes: Changes,
}

impl Tree {
    pub fn is_clean(&self) -> bool {
        self.changes.is_empty()
    }

    pub fn dirty_paths(&self) -> Vec<RepoPath> {
        self.changes.keys().cloned().collect()
    }

    /// What a test ran on when its shards ran on these two trees of one commit. A path on which
    /// they disagree gets content that matches neither.
    pub fn blend(&self, other: &Self) -> Self {
        let mut changes = self.changes.clone();
        for path in self.changes.keys().chain(other.changes.keys()) {
            if self.changes.get(path) != other.changes.get(path) {
                let entry = Entry {
                    blob: BlobId::invented(b"mixed"),
                    mode: Entry::FILE,
                };
                let digest = Some(super::ids::digest_of(&entry.blob.0));
                changes.insert(
                    path.clone(),
                    Change {
                        entry: Some(entry),
                        digest,
                    },
                );
            }
        }
        let snapshot = self.snapshot.with(&changes);
        Self {
            commit: self.commit.clone(),
            committed_at: self.committed_at,
            snapshot,
            changes,
        }
    }
}
