//! A repository's commits, trees and blobs.

use std::{
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard},
};

use anyhow::{Context, Result, anyhow};
use claimgate_model::{
    evidence::{BlobId, CommitId, Entry, RepoPath},
    locked,
};
use git2::{ErrorClass, ErrorCode, ObjectFormat, ObjectType, Oid, Repository};
use jiff::Timestamp;

use super::{blobs::BlobReader, files};

pub struct Checkout {
    repository: Mutex<Repository>,
    blobs: BlobReader,
    /// Absolute, with links resolved.
    pub root: PathBuf,
    pub(super) format: ObjectFormat,
}

#[derive(Clone, Debug)]
pub struct Commit {
    pub id: CommitId,
    pub committed_at: Option<Timestamp>,
    /// As the commit lists them, even where a shallow clone lacks them.
    pub parents: Vec<CommitId>,
    pub subject: String,
    pub(super) tree: Oid,
}

/// Changes libgit2's settings for the whole process, so only the program may call it, and before
/// it starts a thread.
pub fn configure_libgit2() {
    // The owner check guards against a foreign repository's hooks and filters, which libgit2 never
    // runs, and it would refuse the workspace that a container Action is given.
    #[expect(unsafe_code, reason = "no other thread uses libgit2 yet")]
    let _ = unsafe { git2::opts::set_verify_owner_validation(false) };
    // Older versions of git mark a partial clone so. It only means that blobs may be missing.
    #[expect(unsafe_code, reason = "no other thread uses libgit2 yet")]
    let _ = unsafe { git2::opts::set_extensions(&["partialclone"]) };
    // git itself does not hash every object that it reads.
    #[expect(unsafe_code, reason = "no other thread uses libgit2 yet")]
    unsafe {
        git2::opts::strict_hash_verification(false)
    };
}

pub(super) fn blob_id(oid: Oid) -> BlobId {
    let bytes = oid.as_bytes();
    // An id of some later object format must still differ from every other.
    BlobId::from_bytes(bytes).unwrap_or_else(|| BlobId::invented(bytes))
}

impl Checkout {
    /// The repository that holds `folder`.
    pub fn discover(folder: &Path) -> Result<Self> {
        let repository = Repository::discover(folder).map_err(|error| {
            let folder = files::resolved(folder);
            anyhow!("{}: {}", folder.display(), why_unopened(&error))
        })?;
        let root = repository
            .workdir()
            .with_context(|| format!("{}: the repository is bare", repository.path().display()))?;
        let root = files::resolved(root);
        Ok(Self {
            format: repository.object_format(),
            blobs: BlobReader::of(&repository),
            repository: Mutex::new(repository),
            root,
        })
    }

    pub(super) fn repository(&self) -> MutexGuard<'_, Repository> {
        locked(&self.repository)
    }

    pub fn git_folder(&self) -> PathBuf {
        self.repository().path().into()
    }

    /// A file's path in the repository, if it is inside it.
    pub fn relative(&self, path: &Path) -> Option<RepoPath> {
        let absolute = files::resolved(path);
        RepoPath::typed(absolute.strip_prefix(&self.root).ok()?.to_str()?)
    }

    pub fn on_disk(&self, path: &RepoPath) -> PathBuf {
        self.root.join(native(path.to_git()))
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
        let object = repository.revparse_single(revision).ok()?;
        let commit = object.peel_to_commit().ok()?;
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

    /// The tip of one of `origin`'s branches, as the clone last fetched it.
    pub fn remote_branch(&self, name: &str) -> Option<Commit> {
        self.commit(&format!("refs/remotes/origin/{name}"))
    }

    /// The names of the tags that point at a commit.
    pub fn tags_of(&self, commit: &CommitId) -> Vec<String> {
        let repository = self.repository();
        let tags = repository.references_glob("refs/tags/*");
        let name = |tag: git2::Reference<'_>| {
            let is_here = CommitId::new(tag.peel_to_commit().ok()?.id()) == *commit;
            is_here.then(|| String::from_utf8_lossy(tag.shorthand_bytes()).into_owned())
        };
        let mut names = Vec::from_iter(tags.into_iter().flatten().flatten().filter_map(name));
        names.sort();
        names
    }

    /// Also when the clone lacks the commit at its tip.
    pub fn has_remote_branch(&self, name: &str) -> bool {
        let reference = format!("refs/remotes/origin/{name}");
        self.repository().find_reference(&reference).is_ok()
    }

    /// The remote's default branch, or else the current one.
    pub fn default_branch(&self) -> Option<String> {
        let repository = self.repository();
        let target_of = |name: &str, prefix: &str| {
            let reference = repository.find_reference(name).ok()?;
            let target = reference.symbolic_target().ok()??;
            target.strip_prefix(prefix).map(String::from)
        };
        target_of("refs/remotes/origin/HEAD", "refs/remotes/origin/")
            .or_else(|| target_of("HEAD", "refs/heads/"))
    }

    /// Where two commits branched, as far as this clone's history shows.
    pub fn merge_base(&self, one: &CommitId, other: &CommitId) -> Option<CommitId> {
        let [one, other] = [one, other].map(|id| Oid::from_str_ext(id.as_str(), self.format).ok());
        let found = self.repository().merge_base(one?, other?);
        found.ok().map(CommitId::new)
    }

    pub fn is_shallow(&self) -> bool {
        self.repository().is_shallow()
    }

    /// The id that a blob with this content has in this repository.
    pub fn blob_id_of(&self, content: &[u8]) -> Result<BlobId> {
        let id = Oid::hash_object_ext(ObjectType::Blob, content, self.format)?;
        Ok(blob_id(id))
    }

    /// `None` when a partial clone lacks the blob.
    pub fn blob_size(&self, id: BlobId) -> Option<u64> {
        let id = Oid::from_bytes(id.as_bytes()).ok()?;
        let (size, _) = self.repository().odb().ok()?.read_header(id).ok()?;
        Some(size as u64)
    }

    /// `None` when a partial clone lacks the blob.
    pub fn with_blob<T>(&self, id: BlobId, read: impl FnOnce(&[u8]) -> T) -> Option<T> {
        self.blobs.read(id, read)
    }

    /// Where a symbolic link points. An uncommitted one has no blob yet.
    pub fn link_text(&self, path: &RepoPath, entry: Entry) -> Option<String> {
        let stored = self.with_blob(entry.blob, |text| {
            String::from_utf8_lossy(text).into_owned()
        });
        stored.or_else(|| {
            let target = std::fs::read_link(self.on_disk(path)).ok()?;
            Some(target.to_str()?.into())
        })
    }

    /// A file's blob at a commit; `None` when the commit has no such file.
    pub fn blob_at(&self, commit: &Commit, path: &RepoPath) -> Result<Option<BlobId>> {
        let name = || format!("{path} at {}", commit.id.short());
        let repository = self.repository();
        let tree = repository.find_tree(commit.tree).with_context(name)?;
        match tree.get_path(Path::new(path.as_str())) {
            Ok(entry) => Ok(Some(blob_id(entry.id()))),
            // A tree that the clone lacks is not found either, but by the object database.
            Err(error)
                if error.code() == ErrorCode::NotFound && error.class() == ErrorClass::Tree =>
            {
                Ok(None)
            }
            Err(error) => Err(error).with_context(name),
        }
    }
}

fn why_unopened(error: &git2::Error) -> String {
    if error.code() == ErrorCode::NotFound {
        "it is not in a git repository".into()
    } else {
        format!("its git repository cannot be read: {}", error.message())
    }
}

pub fn is_a_branch_name(name: &str) -> bool {
    !name.contains('\0') && git2::Reference::is_valid_name(&format!("refs/heads/{name}"))
}

#[cfg(unix)]
fn native(path: Vec<u8>) -> PathBuf {
    <std::ffi::OsString as std::os::unix::ffi::OsStringExt>::from_vec(path).into()
}

#[cfg(not(unix))]
fn native(path: Vec<u8>) -> PathBuf {
    String::from_utf8_lossy(&path).into_owned().into()
}
