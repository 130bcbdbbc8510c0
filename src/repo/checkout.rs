//! A repository's commits, trees and blobs.

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

use anyhow::{Context, Result, anyhow};
use git2::{ErrorCode, ObjectType, Oid, Repository};
use jiff::Timestamp;

use super::files;
use crate::evidence::{BlobId, CommitId, Entry, RepoPath, Snapshot};

pub struct Checkout {
    repository: Mutex<Repository>,
    /// Absolute, with links resolved.
    pub root: PathBuf,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: CommitId,
    pub committed_at: Option<Timestamp>,
    /// As the commit lists them, even where a shallow clone lacks them.
    pub parents: Vec<CommitId>,
    pub subject: String,
    tree: Oid,
}

/// Changes libgit2's settings for the whole process, so only the program may call it, and before
/// it starts a thread.
pub fn configure_libgit2() {
    // The owner check guards against a foreign repository's hooks and filters, which libgit2 never
    // runs, and it would refuse the workspace that a container Action is given.
    #[expect(unsafe_code, reason = "no other thread uses libgit2 yet")]
    let _ = unsafe { git2::opts::set_verify_owner_validation(false) };
    // git itself does not hash every object that it reads.
    git2::opts::strict_hash_verification(false);
}

pub(super) fn blob_id(oid: Oid) -> BlobId {
    BlobId(oid.as_bytes().try_into().unwrap_or_default())
}

impl Checkout {
    /// The repository that holds `folder`.
    pub fn discover(folder: &Path) -> Result<Self> {
        let repository = Repository::discover(folder).map_err(|error| {
            let message = error.message().to_ascii_lowercase();
            let cause = if message.contains("refstorage") {
                "it keeps its references in a reftable, which Claimgate cannot read; run `git refs migrate \
                 --ref-format=files`"
                    .into()
            } else if message.contains("sha256") {
                "it uses SHA-256 object ids, which Claimgate cannot read".into()
            } else if error.code() == ErrorCode::NotFound {
                "it is not in a git repository".into()
            } else {
                format!("its git repository cannot be read: {}", error.message())
            };
            anyhow!("{}: {cause}", files::resolved(folder).display())
        })?;
        let root = repository
            .workdir()
            .with_context(|| format!("{}: the repository is bare", repository.path().display()))?;
        let root = files::resolved(root);
        Ok(Self {
            repository: Mutex::new(repository),
            root,
        })
    }

    pub(super) fn repository(&self) -> MutexGuard<'_, Repository> {
        self.repository
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn git_folder(&self) -> PathBuf {
        self.repository().path().into()
    }

    /// A file's path in the repository, if it is inside it.
    pub fn relative(&self, path: &Path) -> Option<RepoPath> {
        RepoPath::typed(
            files::resolved(path)
                .strip_prefix(&self.root)
                .ok()?
                .to_str()?,
        )
    }

    pub fn head(&self) -> Result<Commit> {
        self.commit("HEAD").with_context(|| {
            format!(
                "{}: the repository has no commit yet, and evidence is bound to one",
                self.root.display()
            )
        })
    }

    /// The commit that a revision names, when this clone has it.
    pub fn commit(&self, revision: &str) -> Option<Commit> {
        let repository = self.repository();
        let commit = repository
            .revparse_single(revision)
            .ok()?
            .peel_to_commit()
            .ok()?;
        let header = String::from_utf8_lossy(commit.raw_header_bytes());
        Some(Commit {
            id: CommitId::new(commit.id()),
            committed_at: Timestamp::from_second(commit.time().seconds()).ok(),
            parents: header
                .lines()
                .filter_map(|line| line.strip_prefix("parent "))
                .map(CommitId::new)
                .collect(),
            subject: String::from_utf8_lossy(commit.summary_bytes().unwrap_or_default()).into(),
            tree: commit.tree_id(),
        })
    }

    /// The commit that a revision names, or an error that quotes the revision.
    pub fn resolve(&self, revision: &str) -> Result<Commit> {
        self.commit(revision)
            .with_context(|| format!("`{revision}` is not a commit of this clone"))
    }

    pub fn has_reference(&self, name: &str) -> bool {
        self.repository().find_reference(name).is_ok()
    }

    /// The remote's default branch, or else the current one.
    pub fn default_branch(&self) -> Option<String> {
        let repository = self.repository();
        [
            ("refs/remotes/origin/HEAD", "refs/remotes/origin/"),
            ("HEAD", "refs/heads/"),
        ]
        .into_iter()
        .find_map(|(name, prefix)| {
            Some(
                repository
                    .find_reference(name)
                    .ok()?
                    .symbolic_target()
                    .ok()??
                    .strip_prefix(prefix)?
                    .to_owned(),
            )
        })
    }

    pub fn snapshot(&self, commit: &Commit) -> Result<Snapshot> {
        let mut files = Vec::new();
        let mut collect =
            |path, _, entry: Option<Entry>| files.extend(entry.map(|entry| (path, entry)));
        self.differences(None, Some(commit), &mut collect).with_context(|| {
            format!(
                "the tree of commit {} cannot be read; a clone made with `--filter=tree:0` lacks it",
                commit.id.short()
            )
        })?;
        Ok(Snapshot::new(files))
    }

    /// Visits each file that differs between two commits, passing over folders that do not.
    pub(super) fn differences(
        &self,
        old: Option<&Commit>,
        new: Option<&Commit>,
        visit: &mut dyn FnMut(RepoPath, Option<Entry>, Option<Entry>),
    ) -> Result<(), git2::Error> {
        let repository = self.repository();
        let mut folders = vec![(
            String::new(),
            [old, new].map(|commit| commit.map(|commit| commit.tree)),
        )];
        while let Some((folder, ids)) = folders.pop() {
            let [old, new] = ids.map(|id| id.map(|id| repository.find_tree(id)).transpose());
            let (old, new) = (old?, new?);
            let in_new = new.iter().flatten().map(|entry| {
                [
                    old.as_ref()
                        .and_then(|old| old.get_name_bytes(entry.name_bytes())),
                    Some(entry),
                ]
            });
            let only_old = old.iter().flatten().filter(|entry| {
                new.as_ref()
                    .is_none_or(|new| new.get_name_bytes(entry.name_bytes()).is_none())
            });
            for pair in in_new.chain(only_old.map(|entry| [Some(entry), None])) {
                let Some(named) = pair.iter().flatten().next() else {
                    continue;
                };
                let path = folder.clone() + &String::from_utf8_lossy(named.name_bytes());
                let of_kind = |is_folder| {
                    pair.each_ref().map(|entry| {
                        entry
                            .as_ref()
                            .filter(|entry| (entry.kind() == Some(ObjectType::Tree)) == is_folder)
                    })
                };
                let [before, after] = of_kind(false).map(|entry| {
                    entry.map(|entry| Entry {
                        blob: blob_id(entry.id()),
                        mode: entry.filemode() as u32,
                    })
                });
                if before != after {
                    visit(RepoPath::new(&path), before, after);
                }
                let inner = of_kind(true).map(|entry| entry.map(git2::TreeEntry::id));
                if inner[0] != inner[1] {
                    folders.push((path + "/", inner));
                }
            }
        }
        Ok(())
    }

    /// `None` when a partial clone lacks the blob.
    pub fn with_blob<T>(&self, id: BlobId, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let repository = self.repository();
        let blob = repository.find_blob(Oid::from_bytes(&id.0).ok()?).ok()?;
        Some(read(blob.content()))
    }

    /// Where a symbolic link points. An uncommitted one has no blob yet.
    pub fn link_text(&self, path: &RepoPath, entry: Entry) -> Option<String> {
        let stored = self.with_blob(entry.blob, |text| {
            String::from_utf8_lossy(text).into_owned()
        });
        stored.or_else(|| {
            Some(
                std::fs::read_link(self.root.join(path.as_str()))
                    .ok()?
                    .to_str()?
                    .into(),
            )
        })
    }

    /// A file's text at a commit; `None` when the commit has no such file.
    pub fn text_at(&self, commit: &Commit, path: &RepoPath) -> Result<Option<String>> {
        let name = || format!("{path} at {}", commit.id.short());
        let entry = self.repository().find_tree(commit.tree).and_then(|tree| {
            tree.get_path(Path::new(path.as_str()))
                .map(|entry| entry.id())
        });
        let id = match entry {
            Err(error)
                if error.code() == ErrorCode::NotFound
                    && error.class() == git2::ErrorClass::Tree =>
            {
                return Ok(None);
            }
            other => other.with_context(name)?,
        };
        let text = self
            .with_blob(blob_id(id), files::decode)
            .context("this partial clone lacks its content");
        text.and_then(|text| Ok(Some(text?))).with_context(name)
    }
}
