//! How the working tree differs from its commit.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
    time::{Duration, SystemTime},
};

use anyhow::{Context, Result, anyhow};
use git2::{
    AttrCheckFlags, IndexEntryExtendedFlag, IndexEntryFlag, ObjectType, Oid, Repository,
    StatusOptions,
};

use super::{
    checkout::{Checkout, blob_id},
    files::digest_file,
};
use crate::evidence::{BlobId, Change, Changes, Entry, RepoPath, Snapshot, digest_of};

/// Larger files are hashed as a stream, without line-ending conversion.
const FILTERED_BYTES: u64 = 32 << 20;

struct Suspect {
    on_disk: PathBuf,
    is_tracked: bool,
}

/// The paths that may differ from the commit. Nothing is hashed yet, since some are reports.
pub struct Status(BTreeMap<RepoPath, Suspect>);

#[cfg(unix)]
fn native(path: &[u8]) -> PathBuf {
    <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(path).into()
}

#[cfg(not(unix))]
fn native(path: &[u8]) -> PathBuf {
    String::from_utf8_lossy(path).into_owned().into()
}

fn is_sparse(entry: &git2::IndexEntry) -> bool {
    IndexEntryExtendedFlag::from_bits_truncate(entry.flags_extended).is_skip_worktree()
}

impl Checkout {
    pub fn status(&self) -> Result<Status> {
        let repository = self.repository();
        let unreadable = |error: git2::Error| {
            let cause = match error.message() {
                message if message.contains("sdir") => {
                    "it has a sparse index; run `git sparse-checkout reapply --no-sparse-index`"
                }
                message if message.contains("'link'") => {
                    "it has a split index; run `git update-index --no-split-index`"
                }
                message => message,
            };
            anyhow!(
                "{}: the working tree cannot be read: {cause}",
                self.root.display()
            )
        };
        let index = repository.index().map_err(unreadable)?;
        let mut options = StatusOptions::new();
        options
            .include_untracked(true)
            .recurse_untracked_dirs(true)
            .exclude_submodules(true);
        let key = |path: &[u8]| RepoPath::new(String::from_utf8_lossy(path).trim_end_matches('/'));
        let mut suspects = BTreeMap::new();
        for entry in repository
            .statuses(Some(&mut options))
            .map_err(unreadable)?
            .iter()
        {
            let is_tracked = entry.status() != git2::Status::WT_NEW;
            suspects.insert(
                key(entry.path_bytes()),
                Suspect {
                    on_disk: self.root.join(native(entry.path_bytes())),
                    is_tracked,
                },
            );
        }
        for entry in index.iter() {
            let on_disk = || self.root.join(native(&entry.path));
            if entry.mode == Entry::SUBMODULE {
                // Its `ignore` setting may hide changes from git. One that is not checked out has none.
                if on_disk().join(".git").exists() {
                    suspects.insert(
                        key(&entry.path),
                        Suspect {
                            on_disk: on_disk(),
                            is_tracked: true,
                        },
                    );
                }
            } else if is_sparse(&entry)
                || IndexEntryFlag::from_bits_truncate(entry.flags).is_valid()
            {
                // git is told not to look at these. One that is left out is unchanged; one that is
                // there may have been edited, and a test would have run the edit.
                let on_disk = on_disk();
                if is_sparse(&entry) && on_disk.symlink_metadata().is_err() {
                    suspects.remove(&key(&entry.path));
                } else {
                    suspects.insert(
                        key(&entry.path),
                        Suspect {
                            on_disk,
                            is_tracked: true,
                        },
                    );
                }
            }
        }
        Ok(Status(suspects))
    }

    /// The text of a file that a sparse checkout leaves out.
    pub fn left_out(&self, path: &RepoPath) -> Result<Option<String>> {
        let index = self.repository().index();
        let entry = index
            .ok()
            .and_then(|index| index.get_path(Path::new(path.as_str()), 0));
        if entry.is_some_and(|entry| is_sparse(&entry)) {
            self.text_at(&self.head()?, path)
        } else {
            Ok(None)
        }
    }

    /// The tracked files that were written after `time`, as far as the file system tells.
    pub fn written_after(&self, status: &Status, time: SystemTime) -> Vec<RepoPath> {
        let Ok(index) = self.repository().index() else {
            return Vec::new();
        };
        let since_epoch = time
            .duration_since(SystemTime::UNIX_EPOCH)
            .unwrap_or_default();
        let indexed = index.iter().filter(|entry| {
            Duration::new(
                entry.mtime.seconds().unsigned_abs().into(),
                entry.mtime.nanoseconds(),
            ) > since_epoch
        });
        let is_later = |suspect: &Suspect| {
            suspect
                .on_disk
                .metadata()
                .and_then(|file| file.modified())
                .is_ok_and(|written| written > time)
        };
        let edited = status.0.iter().filter(|(_, suspect)| {
            suspect.is_tracked && suspect.on_disk.is_file() && is_later(suspect)
        });
        let paths = indexed
            .map(|entry| RepoPath::new(&String::from_utf8_lossy(&entry.path)))
            .chain(edited.map(|(path, _)| path.clone()));
        Vec::from_iter(BTreeSet::from_iter(paths))
    }

    /// What the suspect paths hold now. `ignores` is given each path and whether it is tracked.
    pub fn changes(
        &self,
        status: &Status,
        committed: &Snapshot,
        ignores: impl Fn(&RepoPath, bool) -> bool,
    ) -> Result<Changes> {
        let suspects: Vec<_> = status
            .0
            .iter()
            .filter(|(path, suspect)| !ignores(path, suspect.is_tracked))
            .collect();
        if suspects.is_empty() {
            return Ok(Changes::new());
        }
        // Hashing a file as git would store it writes a blob. This handle keeps it in memory.
        let repository = Repository::open(&self.root)?;
        let objects = repository.odb()?;
        let memory = objects.add_new_mempack_backend(i32::MAX)?;
        let trusts_modes = cfg!(unix)
            && repository
                .config()?
                .get_bool("core.filemode")
                .unwrap_or(true);
        let mut changes = Changes::new();
        for (path, suspect) in suspects {
            let before = committed.get(path.as_str()).map(|(_, entry)| *entry);
            let change = measure(&repository, path, &suspect.on_disk, before, trusts_modes)
                .with_context(|| format!("{path}: cannot read it"))?;
            memory.reset()?;
            if change.entry != before {
                changes.insert(path.clone(), change);
            }
        }
        Ok(changes)
    }
}

fn measure(
    repository: &Repository,
    path: &RepoPath,
    on_disk: &Path,
    before: Option<Entry>,
    trusts_modes: bool,
) -> Result<Change> {
    let of_content = |content: &[u8], mode| {
        let entry = Entry {
            blob: blob_id(Oid::hash_object(ObjectType::Blob, content)?),
            mode,
        };
        Ok(Change {
            entry: Some(entry),
            digest: Some(digest_of(content)),
        })
    };
    let metadata = match on_disk.symlink_metadata() {
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            None
        }
        other => Some(other?),
    };
    let Some(metadata) = metadata.filter(|metadata| metadata.is_file() || metadata.is_symlink())
    else {
        return Ok(Change {
            entry: on_disk
                .join(".git")
                .exists()
                .then(|| submodule(on_disk))
                .transpose()?,
            digest: None,
        });
    };
    if metadata.is_symlink() {
        return of_content(
            fs::read_link(on_disk)?.as_os_str().as_encoded_bytes(),
            Entry::LINK,
        );
    }
    let mode = match trusts_modes {
        true if is_executable(&metadata) => Entry::EXECUTABLE,
        true => Entry::FILE,
        false => before.map_or(Entry::FILE, |entry| entry.mode),
    };
    let filter = repository
        .get_attr(
            Path::new(path.as_str()),
            "filter",
            AttrCheckFlags::default(),
        )
        .ok()
        .flatten();
    if filter == Some("lfs") && !is_lfs_pointer(on_disk)? {
        // libgit2 has no LFS filter.
        let pointer = format!(
            "{LFS_VERSION}\noid {}\nsize {}\n",
            digest_file(on_disk)?.as_str(),
            metadata.len()
        );
        return of_content(pointer.as_bytes(), mode);
    }
    if metadata.len() > FILTERED_BYTES {
        let entry = Entry {
            blob: blob_id(Oid::hash_file(ObjectType::Blob, on_disk)?),
            mode,
        };
        return Ok(Change {
            entry: Some(entry),
            digest: Some(digest_file(on_disk)?),
        });
    }
    let id = repository.blob_path(on_disk)?;
    Ok(Change {
        entry: Some(Entry {
            blob: blob_id(id),
            mode,
        }),
        digest: Some(digest_of(repository.find_blob(id)?.content())),
    })
}

const LFS_VERSION: &str = "version https://git-lfs.github.com/spec/v1";

fn is_lfs_pointer(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?
        .take(LFS_VERSION.len() as u64)
        .read_to_end(&mut start)?;
    Ok(start.is_empty() || start == LFS_VERSION.as_bytes())
}

#[cfg(unix)]
fn is_executable(metadata: &fs::Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(metadata) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &fs::Metadata) -> bool {
    false
}

/// A clean submodule is its commit. One with changes gets an id that follows its content.
fn submodule(folder: &Path) -> Result<Entry> {
    // Past a `.git` that is no repository, discovery climbs to the one that is being measured.
    let Some(inner) = Checkout::discover(folder)
        .ok()
        .filter(|inner| inner.root == super::files::resolved(folder))
    else {
        return Ok(Entry {
            blob: BlobId::invented(b"unreadable"),
            mode: Entry::SUBMODULE,
        });
    };
    let head = inner.commit("HEAD");
    let committed = head
        .as_ref()
        .map(|head| inner.snapshot(head))
        .transpose()?
        .unwrap_or_default();
    let changes = inner.changes(&inner.status()?, &committed, |_, _| false)?;
    let commit = head
        .filter(|_| changes.is_empty())
        .and_then(|head| BlobId::try_from(head.id.to_string()).ok());
    let blob = commit.unwrap_or_else(|| {
        BlobId::invented(committed.with(&changes).fingerprint().as_str().as_bytes())
    });
    Ok(Entry {
        blob,
        mode: Entry::SUBMODULE,
    })
}
