//! The files of a commit, and how two commits differ.

use std::cmp::Ordering;

use anyhow::{Context, Result};
use claimgate_model::evidence::{BlobId, Entry, RepoPath, Snapshot};
use git2::{Oid, Repository};

use super::checkout::{Checkout, Commit, blob_id};

/// Is given a path, with its old entry and its new one.
type Visit<'a> = dyn FnMut(RepoPath, Option<Entry>, Option<Entry>) + 'a;

const FOLDER_MODE: u32 = 0o040_000;

/// Two versions of a folder.
struct FolderPair {
    /// Its path, with its last slash.
    prefix: String,
    old: Option<Oid>,
    new: Option<Oid>,
}

impl Checkout {
    pub fn snapshot(&self, commit: &Commit) -> Result<Snapshot> {
        let mut files = Vec::new();
        let mut collect = |path, _, entry: Option<Entry>| files.extend(entry.map(|it| (path, it)));
        let read = self.differences(None, commit, &mut collect);
        read.with_context(|| {
            let id = commit.id.short();
            format!("the tree of commit {id} cannot be read; a clone made with `--filter=tree:0` lacks it")
        })?;
        Ok(Snapshot::new(files))
    }

    /// Visits each file that differs between two commits, passing over folders that do not.
    pub(super) fn differences(
        &self,
        old: Option<&Commit>,
        new: &Commit,
        visit: &mut Visit<'_>,
    ) -> Result<()> {
        FolderPair::roots(old, new).walk(&self.repository(), visit)
    }

    /// The files that the folder at `path` has, and that an `earlier` version of it lacks or has
    /// otherwise.
    pub fn files_written(
        &self,
        path: &RepoPath,
        folder: BlobId,
        earlier: Option<BlobId>,
    ) -> Result<Vec<(RepoPath, BlobId)>> {
        let oid = |id: BlobId| Oid::from_bytes(id.as_bytes());
        let pair = FolderPair {
            prefix: format!("{path}/"),
            old: earlier.map(oid).transpose()?,
            new: Some(oid(folder)?),
        };
        let mut written = Vec::new();
        pair.walk(&self.repository(), &mut |path, _, new| {
            written.extend(new.map(|it| (path, it.blob)));
        })?;
        Ok(written)
    }

    /// Whether two commits hold the same files, `path` aside. It reads only the folders above `path`.
    pub fn same_but_for(&self, one: &Commit, other: &Commit, path: &RepoPath) -> bool {
        let (repository, mut is_same) = (self.repository(), true);
        let mut waiting = vec![FolderPair::roots(Some(one), other)];
        while is_same && let Some(pair) = waiting.pop() {
            let Ok(inner) = pair.compare(&repository, &mut |file, _, _| is_same &= file == *path)
            else {
                return false;
            };
            is_same &= inner.iter().all(|it| path.as_str().starts_with(&it.prefix));
            waiting = inner;
        }
        is_same
    }
}

impl FolderPair {
    fn roots(old: Option<&Commit>, new: &Commit) -> Self {
        Self {
            prefix: String::new(),
            old: old.map(|commit| commit.tree),
            new: Some(new.tree),
        }
    }

    fn walk(self, repository: &Repository, visit: &mut Visit<'_>) -> Result<()> {
        let mut waiting = vec![self];
        while let Some(pair) = waiting.pop() {
            // Taken in their own order, the files come out nearly sorted.
            waiting.extend(pair.compare(repository, visit)?.into_iter().rev());
        }
        Ok(())
    }

    /// Visits its own files that differ, and returns the folders in it that do.
    ///
    /// A history may have thousands of versions of one large folder, each with one more amendment.
    /// So the stored bytes are compared, and only the entries that differ are taken apart.
    fn compare(&self, repository: &Repository, visit: &mut Visit<'_>) -> Result<Vec<Self>> {
        let objects = repository.odb()?;
        let read = |id: Option<Oid>| id.map(|id| objects.read(id)).transpose();
        let stored = [read(self.old)?, read(self.new)?];
        let [mut old, mut new] = stored
            .each_ref()
            .map(|it| it.as_ref().map_or(&[][..], |it| it.data()));
        let id_size = self.old.or(self.new).map_or(0, |id| id.as_bytes().len());
        let mut inner = Vec::new();
        while old != new {
            while let Some(size) = StoredEntry::size(new, id_size)
                && old.starts_with(&new[..size])
            {
                (old, new) = (&old[size..], &new[size..]);
            }
            let mut was = StoredEntry::first(old, id_size)?;
            let mut is = StoredEntry::first(new, id_size)?;
            // Both lists are sorted, so of two names only the first can be settled now.
            match was.zip(is).map(|(was, is)| was.order().cmp(is.order())) {
                Some(Ordering::Less) => is = None,
                Some(Ordering::Greater) => was = None,
                _ => {}
            }
            let Some(entry) = was.or(is) else { break };
            let path = RepoPath::from_git_in(&self.prefix, entry.name);
            let [before, after] = [was, is].map(|it| it.map(StoredEntry::as_file));
            if entry.mode == FOLDER_MODE {
                let [old, new] = [was, is].map(|it| Some(it?.id));
                let prefix = format!("{path}/");
                inner.extend((old != new).then_some(Self { prefix, old, new }));
            } else if before != after {
                visit(path, before, after);
            }
            old = &old[was.map_or(0, |it| it.size)..];
            new = &new[is.map_or(0, |it| it.size)..];
        }
        Ok(inner)
    }
}

/// One entry of a folder as git stores it: the mode in octal, a space, the name, a zero, the id.
#[derive(Clone, Copy)]
struct StoredEntry<'a> {
    mode: u32,
    name: &'a [u8],
    id: Oid,
    size: usize,
}

impl<'a> StoredEntry<'a> {
    fn size(entries: &[u8], id_size: usize) -> Option<usize> {
        Some(memchr::memchr(0, entries)? + 1 + id_size).filter(|size| *size <= entries.len())
    }

    /// `None` when there are no more.
    fn first(entries: &'a [u8], id_size: usize) -> Result<Option<Self>> {
        let parse = || {
            let size = Self::size(entries, id_size)?;
            let (label, id) = entries[..size].split_at(size - id_size);
            let (mode, name) = label.split_at(memchr::memchr(b' ', label)?);
            let mode = u32::from_str_radix(str::from_utf8(mode).ok()?, 8).ok()?;
            Some(Self {
                // Old versions of git stored more permissions than these.
                mode: match mode & 0o170_000 {
                    kind @ (FOLDER_MODE | Entry::LINK | Entry::SUBMODULE) => kind,
                    _ if mode & 0o100 != 0 => Entry::EXECUTABLE,
                    _ => Entry::FILE,
                },
                name: &name[1..name.len() - 1],
                id: Oid::from_bytes(id).ok()?,
                size,
            })
        };
        let entry = (!entries.is_empty()).then(|| parse().context("a folder is malformed"));
        entry.transpose()
    }

    /// git sorts a folder as if its name ended with a slash.
    fn order(self) -> impl Iterator<Item = &'a u8> {
        let slash = (self.mode == FOLDER_MODE).then_some(&b'/');
        self.name.iter().chain(slash)
    }

    fn as_file(self) -> Entry {
        let (blob, mode) = (blob_id(self.id), self.mode);
        Entry { blob, mode }
    }
}
