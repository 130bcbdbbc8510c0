//! What a path of the working tree holds, as git would store it.

use std::{
    fs::{self, File, Metadata},
    io::{self, ErrorKind, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use claimgate_model::evidence::{
    BlobId, Change, Changes, Digest, Entry, RepoPath, Snapshot, digest_of,
};
use encoding_rs::Encoding;
use git2::{AttrCheckFlags, AttrValue, ObjectType, Oid, Repository};
use rayon::prelude::*;

use super::{
    checkout::{Checkout, blob_id},
    files::{self, digest_file},
    status::modified,
};

/// Larger files are hashed as a stream, without line-ending conversion.
const FILTERED_BYTES: u64 = 32 << 20;
const LFS_VERSION: &str = "version https://git-lfs.github.com/spec/v1";

/// What the repository's settings say that its file system can show.
#[derive(Clone, Copy)]
struct Abilities {
    modes: bool,
    links: bool,
}

/// One path, with what the commit has there.
struct WorkingFile<'a> {
    checkout: &'a Checkout,
    path: &'a RepoPath,
    on_disk: PathBuf,
    before: Option<Entry>,
    abilities: Abilities,
}

impl Checkout {
    /// Reads `paths`, and returns those that differ from `committed`.
    pub fn changes(&self, paths: &[&RepoPath], committed: &Snapshot) -> Result<Changes> {
        if paths.is_empty() {
            return Ok(Changes::new());
        }
        // Hashing a file as git would store it writes a blob. This handle keeps it in memory.
        let repository = Repository::open(&self.root)?;
        let objects = repository.odb()?;
        let memory = objects.add_new_mempack_backend(i32::MAX)?;
        let settings = repository.config()?;
        let abilities = Abilities {
            modes: cfg!(unix) && settings.get_bool("core.filemode").unwrap_or(true),
            links: settings.get_bool("core.symlinks").unwrap_or(true),
        };
        let subjects = paths.par_iter().map(|path| WorkingFile {
            checkout: self,
            path,
            on_disk: self.on_disk(path),
            before: committed.get(path.as_str()).map(|(_, entry)| *entry),
            abilities,
        });
        let subjects: Vec<_> = subjects.filter(|it| !it.is_plainly_unchanged()).collect();
        let mut changes = Changes::new();
        for subject in subjects {
            let change = subject
                .measure(&repository)
                .with_context(|| format!("{}: cannot read it", subject.path))?;
            memory.reset()?;
            if change.entry != subject.before {
                changes.insert(subject.path.clone(), change);
            }
        }
        Ok(changes)
    }
}

/// Stands for a file that is not worth reading. It equals no real content, and any edit of the
/// file gives another stand-in, so it can make a claim stale and never keep one supported.
pub fn stand_in(file: &Metadata) -> Change {
    let (size, written, changed) = (file.len(), modified(file), last_change(file));
    let seed = format!("{size} {written:?} {changed:?}").into_bytes();
    holding(BlobId::invented(&seed), Entry::FILE, digest_of(&seed))
}

fn holding(blob: BlobId, mode: u32, digest: Digest) -> Change {
    Change {
        entry: Some(Entry { blob, mode }),
        digest: Some(digest),
    }
}

impl WorkingFile<'_> {
    /// True of nearly every file of a checkout that was copied, and quick to find out.
    fn is_plainly_unchanged(&self) -> bool {
        let (Some(before), Ok(file)) = (self.before, self.on_disk.symlink_metadata()) else {
            return false;
        };
        file.is_file()
            && self.mode(&file) == before.mode
            && Oid::hash_file_ext(ObjectType::Blob, &self.on_disk, self.checkout.format)
                .is_ok_and(|id| blob_id(id) == before.blob)
    }

    fn measure(&self, repository: &Repository) -> Result<Change> {
        let without_content = |entry| {
            Ok(Change {
                entry,
                digest: None,
            })
        };
        let file = match self.on_disk.symlink_metadata() {
            Err(error) if is_absence(&error) => return without_content(None),
            other => other?,
        };
        if file.is_symlink() {
            let target = fs::read_link(&self.on_disk)?;
            self.with_content(target.as_os_str().as_encoded_bytes(), Entry::LINK)
        } else if file.is_file() {
            self.measure_file(repository, &file)
        } else if self.on_disk.join(".git").exists() {
            without_content(Some(submodule(&self.on_disk)?))
        } else {
            // A submodule that is not checked out is an empty folder, and has no changes.
            let was_a_submodule = |entry: &Entry| file.is_dir() && entry.mode == Entry::SUBMODULE;
            without_content(self.before.filter(was_a_submodule))
        }
    }

    fn mode(&self, file: &Metadata) -> u32 {
        match self.before.map(|entry| entry.mode) {
            Some(Entry::LINK) if !self.abilities.links => Entry::LINK,
            Some(Entry::EXECUTABLE) if !self.abilities.modes => Entry::EXECUTABLE,
            _ if self.abilities.modes && is_executable(file) => Entry::EXECUTABLE,
            _ => Entry::FILE,
        }
    }

    fn measure_file(&self, repository: &Repository, file: &Metadata) -> Result<Change> {
        let (on_disk, mode) = (&self.on_disk, self.mode(file));
        if self.is_kept_in_lfs(repository) && !is_lfs_pointer(on_disk)? {
            // libgit2 has no LFS filter.
            let (digest, size) = (digest_file(on_disk)?, file.len());
            let pointer = format!("{LFS_VERSION}\noid {}\nsize {size}\n", digest.as_str());
            return self.with_content(pointer.as_bytes(), mode);
        }
        if file.len() > FILTERED_BYTES {
            let id = Oid::hash_file_ext(ObjectType::Blob, on_disk, self.checkout.format)?;
            return Ok(holding(blob_id(id), mode, digest_file(on_disk)?));
        }
        if let Some(text) = self.reencoded(repository)? {
            return self.with_content(text.as_bytes(), mode);
        }
        let id = repository.blob_path(on_disk)?;
        let digest = digest_of(repository.find_blob(id)?.content());
        Ok(holding(blob_id(id), mode, digest))
    }

    fn with_content(&self, content: &[u8], mode: u32) -> Result<Change> {
        let blob = self.checkout.blob_id_of(content)?;
        Ok(holding(blob, mode, digest_of(content)))
    }

    fn attribute<'r>(&self, repository: &'r Repository, name: &str) -> AttrValue<'r> {
        let path = Path::new(self.path.as_str());
        let value = repository.get_attr(path, name, AttrCheckFlags::default());
        AttrValue::from_string(value.ok().flatten())
    }

    fn is_kept_in_lfs(&self, repository: &Repository) -> bool {
        self.attribute(repository, "filter") == AttrValue::String("lfs")
    }

    /// git stores a file with `working-tree-encoding` as UTF-8, and libgit2 has no such filter.
    fn reencoded(&self, repository: &Repository) -> Result<Option<String>> {
        let AttrValue::String(label) = self.attribute(repository, "working-tree-encoding") else {
            return Ok(None);
        };
        let label = label.to_ascii_lowercase();
        let encoding = Encoding::for_label(label.trim_end_matches("-bom").as_bytes());
        let Some(encoding) = encoding.filter(|encoding| *encoding != encoding_rs::UTF_8) else {
            return Ok(None);
        };
        let bytes = fs::read(&self.on_disk)?;
        let (text, _, is_malformed) = encoding.decode(&bytes);
        let autocrlf = repository.config()?.get_string("core.autocrlf");
        let is_text = match self.attribute(repository, "text") {
            AttrValue::Unspecified => {
                self.attribute(repository, "eol") != AttrValue::Unspecified
                    || matches!(autocrlf.as_deref(), Ok("true" | "input"))
            }
            text => text != AttrValue::False,
        };
        Ok((!is_malformed).then(|| match is_text {
            true => text.replace("\r\n", "\n"),
            false => text.into_owned(),
        }))
    }
}

fn is_absence(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory)
}

fn is_lfs_pointer(path: &Path) -> io::Result<bool> {
    let mut start = Vec::new();
    File::open(path)?
        .take(LFS_VERSION.len() as u64)
        .read_to_end(&mut start)?;
    Ok(start.is_empty() || start == LFS_VERSION.as_bytes())
}

#[cfg(unix)]
fn is_executable(file: &Metadata) -> bool {
    std::os::unix::fs::MetadataExt::mode(file) & 0o100 != 0
}

#[cfg(not(unix))]
fn is_executable(_: &Metadata) -> bool {
    false
}

#[cfg(unix)]
fn last_change(file: &Metadata) -> impl std::fmt::Debug {
    use std::os::unix::fs::MetadataExt;
    (file.ctime(), file.ctime_nsec(), file.ino())
}

#[cfg(not(unix))]
fn last_change(file: &Metadata) -> impl std::fmt::Debug {
    file.created().ok()
}

/// A clean submodule is its commit. One with changes gets an id that follows its content.
fn submodule(folder: &Path) -> Result<Entry> {
    // Past a `.git` that is no repository, discovery climbs to the one that is being measured.
    let blob = match Checkout::discover(folder) {
        Ok(inner) if inner.root == files::resolved(folder) => state_of(&inner)?,
        _ => BlobId::invented(b"unreadable"),
    };
    Ok(Entry {
        blob,
        mode: Entry::SUBMODULE,
    })
}

fn state_of(submodule: &Checkout) -> Result<BlobId> {
    let head = submodule.commit("HEAD");
    let status = submodule.status(head.as_ref())?;
    let paths: Vec<_> = status.suspects.iter().chain(&status.untracked).collect();
    let changes = submodule.changes(&paths, &status.committed)?;
    if changes.is_empty()
        && let Some(commit) = head.and_then(|head| BlobId::try_from(head.id.to_string()).ok())
    {
        return Ok(commit);
    }
    let files = status.committed.with(&changes);
    Ok(BlobId::invented(files.fingerprint().as_str().as_bytes()))
}
