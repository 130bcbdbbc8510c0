//! Where a project's claims file and ledgers are, and what they hold.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};
use claimgate_git::{
    Checkout, CheckoutLock, files, is_a_branch_name,
    ledger_file::{self, Locked},
};
use claimgate_model::{
    claims::{self, Claims, DEFAULT_CLAIMS},
    evidence::{
        BlobId, DEFAULT_LEDGER, Execution, LEDGER_BRANCH, Ledger, RepoPath, Snapshot, is_a_ledger,
    },
};
use claimgate_project::tree::ParseCache;

use super::{
    Remote,
    remote::{self, LastFetched},
};

/// Where the user says that the project is.
#[derive(Clone, Default)]
pub struct Location {
    /// What relative paths start from; empty for the current folder.
    pub folder: PathBuf,
    pub claims: Option<PathBuf>,
    pub ledger: Option<PathBuf>,
    pub ledger_branch: Option<String>,
}

/// The claims file or the ledger, which may be outside the repository.
pub struct ProjectFile {
    pub on_disk: PathBuf,
    pub in_repository: Option<RepoPath>,
    /// The user named it.
    pub is_chosen: bool,
}

impl ProjectFile {
    pub fn name(&self) -> String {
        match &self.in_repository {
            Some(path) => path.to_string(),
            None => self.on_disk.display().to_string(),
        }
    }
}

pub struct Project {
    pub checkout: Arc<Checkout>,
    pub(super) lock: CheckoutLock,
    /// What the clone last fetched, unless the caller puts a better one here.
    pub remote: Arc<dyn Remote>,
    /// What relative arguments start from.
    pub folder: PathBuf,
    pub claims: ProjectFile,
    pub ledger: ProjectFile,
    /// The branch that holds the ledger in place of the default branch.
    pub ledger_branch: String,
    pub(super) parse_cache: Arc<ParseCache>,
}

impl Project {
    pub fn open(location: &Location) -> Result<Self> {
        let folder = &location.folder;
        let start = files::or_current(folder);
        ensure!(
            start.is_dir(),
            "{}: there is no such folder",
            start.display()
        );
        let ledger_branch = location.ledger_branch.as_deref().unwrap_or(LEDGER_BRANCH);
        ensure!(
            is_a_branch_name(ledger_branch),
            "`ledger-branch`: `{ledger_branch}` cannot be the name of a branch"
        );
        let checkout = Arc::new(Checkout::discover(start)?);
        let locate = |chosen: Option<&Path>, default: &str| {
            let on_disk = match chosen {
                Some(path) => folder.join(path),
                None => checkout.root.join(default),
            };
            ProjectFile {
                in_repository: checkout.relative(&on_disk),
                on_disk,
                is_chosen: chosen.is_some(),
            }
        };
        Ok(Self {
            lock: checkout.enter()?,
            claims: locate(location.claims.as_deref(), DEFAULT_CLAIMS),
            ledger: locate(location.ledger.as_deref(), DEFAULT_LEDGER),
            ledger_branch: ledger_branch.into(),
            parse_cache: Arc::default(),
            folder: folder.clone(),
            remote: Arc::new(LastFetched(Arc::clone(&checkout))),
            checkout,
        })
    }

    /// A file that a sparse checkout leaves out is still the project's.
    fn text(&self, file: &ProjectFile) -> Result<Option<String>> {
        if let Some(text) = files::read_if_present(&file.on_disk).with_context(|| file.name())? {
            return Ok(Some(text));
        }
        let path = file.in_repository.as_ref();
        let blob = path.and_then(|path| self.checkout.left_out(path));
        blob.map(|blob| self.committed_text(&file.name(), blob))
            .transpose()
    }

    /// The text of a committed claims file, ledger or amendment. `name` is for messages.
    pub(super) fn committed_text(&self, name: &str, blob: BlobId) -> Result<String> {
        remote::document(&self.checkout, &*self.remote, blob).with_context(|| name.to_owned())
    }

    pub fn claims_if_present(&self) -> Result<Option<Claims>> {
        let Some(text) = self.text(&self.claims)? else {
            return Ok(None);
        };
        Ok(Some(claims::parse(&self.claims.name(), &text)?))
    }

    pub fn read_claims(&self) -> Result<Claims> {
        let name = self.claims.name();
        let missing = || format!("{name}: there is no claims file; `claimgate init` writes one");
        self.claims_if_present()?.with_context(missing)
    }

    /// The file that a typed path means. It may start at the current folder, or at the root.
    pub fn typed_file(&self, files: &Snapshot, typed: &str) -> Option<RepoPath> {
        let from_here = self.checkout.relative(&self.folder.join(typed));
        let mut paths = from_here.into_iter().chain(RepoPath::typed(typed));
        paths.find(|path| files.file(path.as_str()).is_some())
    }

    pub(super) fn read_ledger(&self) -> Result<Ledger> {
        ledger_file::parse(&self.ledger.name(), self.text(&self.ledger)?.as_deref())
    }

    pub(super) fn lock_ledger(&self) -> Result<Locked> {
        let mut locked = Locked::open(&self.ledger.on_disk)?;
        if !self.ledger.on_disk.exists() {
            locked.current = self.read_ledger()?;
        }
        Ok(locked)
    }

    /// The ledger as the checked-out commit holds it.
    pub(super) fn committed_ledger(&self) -> Result<Ledger> {
        let head = self.checkout.head()?;
        let Some(path) = &self.ledger.in_repository else {
            return self.read_ledger();
        };
        let ledger = remote::ledger_at(&self.checkout, &*self.remote, &head, path)?;
        Ok(ledger.unwrap_or_default())
    }

    /// The rows of the ledger on disk that the checked-out commit does not have.
    pub(super) fn uncommitted_rows(&self) -> Result<Vec<Execution>> {
        let committed = self.committed_ledger()?;
        let on_disk = self.read_ledger()?;
        let rows = on_disk.executions().chain(on_disk.doubts());
        Ok(rows.filter(|row| !committed.holds(row)).cloned().collect())
    }

    /// The ledger of `record --local`, which is never committed.
    pub(super) fn local_ledger(&self) -> PathBuf {
        self.checkout.git_folder().join("claimgate/ledger.json")
    }

    pub(super) fn is_a_ledger(&self, path: &RepoPath) -> bool {
        is_a_ledger(path, self.ledger.in_repository.as_ref())
    }
}
