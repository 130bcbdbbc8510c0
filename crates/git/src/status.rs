//! Which paths may differ from the commit. No file is read yet, since some are reports.
//!
//! The tracked folders are walked here, in parallel and with exact names. libgit2's own status is
//! serial, and under `core.ignorecase` it overlooks a rename.

use std::{
    collections::BTreeSet,
    fs::{self, Metadata},
    path::Path,
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, anyhow};
use claimgate_model::evidence::{BlobId, Entry, RepoPath, Snapshot};
use foldhash::{HashMap, HashMapExt, HashSet};
use git2::{
    DiffOptions, Index, IndexEntry, IndexEntryExtendedFlag, IndexEntryFlag, IndexTime, ObjectFormat,
};
use rayon::prelude::*;

use super::checkout::{Checkout, Commit, blob_id};

pub struct Status {
    /// The commit's files.
    pub committed: Snapshot,
    /// Files of the commit or the index that must be read to know whether they changed.
    pub suspects: BTreeSet<RepoPath>,
    /// Files that git neither tracks nor ignores.
    pub untracked: Vec<RepoPath>,
    /// The tracked files on disk, with when they were written.
    pub written: Vec<(RepoPath, SystemTime)>,
}

/// What the index says about the tracked files.
struct Tracked {
    files: HashMap<RepoPath, IndexEntry>,
    folders: HashSet<String>,
    /// A file that was written this late may have changed again within the same tick.
    indexed_at: Duration,
}

/// What the tracked folders hold.
#[derive(Default)]
struct WalkedFolders {
    /// The tracked files, with when they were written.
    written: Vec<(RepoPath, SystemTime)>,
    /// Those of them that may not be as the index has them.
    suspects: Vec<RepoPath>,
    /// The untracked or ignored files and folders.
    others: Vec<RepoPath>,
}

impl Checkout {
    pub fn status(&self, head: Option<&Commit>) -> Result<Status> {
        let index_file = self.git_folder().join("index");
        let (committed, walked) = rayon::join(
            || head.map(|head| self.snapshot(head)).transpose(),
            || {
                let tracked = Tracked::read(&index_file, self.format)?;
                let seen = tracked.walk(&self.root, "")?;
                anyhow::Ok((tracked, seen))
            },
        );
        let committed = committed?.unwrap_or_default();
        let unreadable = || format!("{}: the working tree cannot be read", self.root.display());
        let (tracked, seen) = walked.with_context(unreadable)?;

        let mut suspects = tracked.staged(&committed);
        suspects.extend(seen.suspects);
        let missing = tracked.missing(&seen.written);
        let mut untracked = self.not_ignored(&seen.others).with_context(unreadable)?;
        untracked.retain(|path| !tracked.files.contains_key(path) && !suspects.contains(path));
        self.drop_respelled(&mut untracked, &missing);
        suspects.extend(missing);
        Ok(Status {
            committed,
            suspects,
            untracked,
            written: seen.written,
        })
    }

    /// The files at and below `paths` that no ignore rule hides. A nested repository is one file.
    fn not_ignored(&self, paths: &[RepoPath]) -> Result<Vec<RepoPath>> {
        if paths.is_empty() {
            return Ok(Vec::new());
        }
        let mut options = DiffOptions::new();
        options
            .include_untracked(true)
            .recurse_untracked_dirs(true)
            .ignore_submodules(true)
            .update_index(false)
            .disable_pathspec_match(true);
        for path in paths {
            options.pathspec(path.to_git())?;
        }
        let repository = self.repository();
        let diff = repository
            .diff_index_to_workdir(Some(&Index::new_ext(self.format)?), Some(&mut options))?;
        let names = diff
            .deltas()
            .filter_map(|delta| delta.new_file().path_bytes());
        let paths = names.map(|name| RepoPath::from_git(name.strip_suffix(b"/").unwrap_or(name)));
        Ok(paths.collect())
    }

    /// A file system that ignores case keeps `Docs/a` and `docs/b` in one folder, under one name.
    fn drop_respelled(&self, untracked: &mut Vec<RepoPath>, missing: &[RepoPath]) {
        let spelling = |path: &RepoPath| (path.folder().to_lowercase(), path.name().to_owned());
        let still_there = missing.iter().filter(|path| self.on_disk(path).exists());
        let respelled: HashSet<_> = still_there.map(spelling).collect();
        if !respelled.is_empty() {
            untracked.retain(|path| !respelled.contains(&spelling(path)));
        }
    }

    /// The blob that the next commit would give a file.
    pub fn staged_blob(&self, path: &RepoPath) -> Option<BlobId> {
        Some(blob_id(self.indexed(path)?.id))
    }

    /// The blob of a file that a sparse checkout leaves out.
    pub fn left_out(&self, path: &RepoPath) -> Option<BlobId> {
        Some(blob_id(self.indexed(path).filter(is_sparse)?.id))
    }

    fn indexed(&self, path: &RepoPath) -> Option<IndexEntry> {
        let index = self.repository().index().ok()?;
        index.get_path(Path::new(path.as_str()), 0)
    }
}

impl Tracked {
    fn read(index_file: &Path, format: ObjectFormat) -> Result<Self> {
        // Taken first, so that an index that is replaced meanwhile seems older and not newer.
        let indexed_at = index_file.metadata().map(|file| modified(&file));
        let index = Index::open_ext(index_file, format).map_err(|error| index_problem(&error))?;
        let mut files = HashMap::with_capacity(index.len());
        files.extend(index.iter().map(|it| (RepoPath::from_git(&it.path), it)));
        let mut folders = HashSet::default();
        for folder in files.keys().map(RepoPath::folder) {
            if !folders.contains(folder) {
                let above = folder.match_indices('/').map(|(end, _)| &folder[..end]);
                folders.extend(above.chain([folder]).map(String::from));
            }
        }
        Ok(Self {
            files,
            folders,
            indexed_at: indexed_at.unwrap_or_default(),
        })
    }

    /// `prefix` is the folder's path in the repository, with its last slash.
    fn walk(&self, folder: &Path, prefix: &str) -> Result<WalkedFolders> {
        let (mut seen, mut below) = (WalkedFolders::default(), Vec::new());
        for found in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
            let found = found?;
            let name = found.file_name();
            if name == ".git" {
                continue;
            }
            let path = RepoPath::from_git_in(prefix, name.as_encoded_bytes());
            let is_folder = found.file_type()?.is_dir();
            match self.files.get(&path) {
                Some(entry) if is_folder == (entry.mode == Entry::SUBMODULE) => {
                    // A file that has just gone is found missing later.
                    if let Ok(metadata) = found.metadata() {
                        if !self.is_as_indexed(entry, &metadata) {
                            seen.suspects.push(path.clone());
                        }
                        let written = SystemTime::UNIX_EPOCH + modified(&metadata);
                        seen.written.push((path, written));
                    }
                }
                _ if is_folder && self.folders.contains(path.as_str()) => {
                    below.push((found.path(), format!("{path}/")));
                }
                _ => seen.others.push(path),
            }
        }
        let below: Vec<_> = below
            .par_iter()
            .map(|(folder, prefix)| self.walk(folder, prefix))
            .collect::<Result<_>>()?;
        for inner in below {
            seen.written.extend(inner.written);
            seen.suspects.extend(inner.suspects);
            seen.others.extend(inner.others);
        }
        Ok(seen)
    }

    /// A test would run an edit that git was told to overlook, so those files are always read. So
    /// are submodules, whose `ignore` setting may hide changes from git.
    fn is_as_indexed(&self, entry: &IndexEntry, file: &Metadata) -> bool {
        let is_overlooked = is_sparse(entry)
            || IndexEntryFlag::from_bits_truncate(entry.flags).is_valid()
            || entry.mode == Entry::SUBMODULE;
        !is_overlooked
            && !is_conflicted(entry)
            && since_epoch(entry.mtime) == modified(file)
            && since_epoch(entry.mtime) < self.indexed_at
            // The index keeps the low bits of the size.
            && entry.file_size == file.len() as u32
            && has_indexed_attributes(entry, file)
    }

    /// The paths at which the index differs from the commit.
    fn staged(&self, committed: &Snapshot) -> BTreeSet<RepoPath> {
        let mut staged = BTreeSet::new();
        let mut in_both = 0;
        for (path, entry) in committed.files() {
            let indexed = self.files.get(path);
            in_both += usize::from(indexed.is_some());
            if indexed.is_none_or(|it| blob_id(it.id) != entry.blob || it.mode != entry.mode) {
                staged.insert(path.clone());
            }
        }
        if in_both < self.files.len() {
            let is_added = |path: &&RepoPath| committed.get(path.as_str()).is_none();
            staged.extend(self.files.keys().filter(is_added).cloned());
        }
        staged
    }

    /// The tracked files that are not on disk. Those that a sparse checkout leaves out do not count.
    fn missing(&self, on_disk: &[(RepoPath, SystemTime)]) -> Vec<RepoPath> {
        if on_disk.len() == self.files.len() {
            return Vec::new();
        }
        let on_disk: HashSet<&RepoPath> = on_disk.iter().map(|(path, _)| path).collect();
        self.files
            .iter()
            .filter(|(path, entry)| !is_sparse(entry) && !on_disk.contains(path))
            .map(|(path, _)| path.clone())
            .collect()
    }
}

fn index_problem(error: &git2::Error) -> anyhow::Error {
    match error.message() {
        message if message.contains("sdir") => {
            anyhow!("it has a sparse index; run `git sparse-checkout reapply --no-sparse-index`")
        }
        message if message.contains("'link'") => {
            anyhow!("it has a split index; run `git update-index --no-split-index`")
        }
        message => anyhow!("{message}"),
    }
}

fn is_sparse(entry: &IndexEntry) -> bool {
    IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree()
}

fn is_conflicted(entry: &IndexEntry) -> bool {
    const STAGE_BITS: u16 = 0x3000;
    entry.flags & STAGE_BITS != 0
}

fn since_epoch(time: IndexTime) -> Duration {
    Duration::new(time.seconds().cast_unsigned().into(), time.nanoseconds())
}

pub(super) fn modified(file: &Metadata) -> Duration {
    let time = file.modified().unwrap_or(SystemTime::UNIX_EPOCH);
    time.duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
}

/// An edit can put the time of writing back, but not the time of the last change.
#[cfg(unix)]
fn has_indexed_attributes(entry: &IndexEntry, file: &Metadata) -> bool {
    use std::os::unix::fs::MetadataExt;
    let is_executable = file.is_file() && file.mode() & 0o100 != 0;
    i64::from(entry.ctime.seconds()) == file.ctime()
        && i64::from(entry.ctime.nanoseconds()) == file.ctime_nsec()
        && entry.ino == file.ino() as u32
        && (entry.mode == Entry::EXECUTABLE) == is_executable
}

#[cfg(not(unix))]
fn has_indexed_attributes(_: &IndexEntry, _: &Metadata) -> bool {
    true
}
