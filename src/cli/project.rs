//! Where a project's files are, and the tree that is judged.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, ensure};

use crate::{
    claims,
    claims::{Claims, DEFAULT_CLAIMS},
    evidence::{
        Change, Changes, CommitId, DEFAULT_LEDGER, Digest, LEDGER_BRANCH, Ledger, RepoPath,
        STAMP_SUFFIX, Snapshot, TestRef, Tree, command::Command, is_a_ledger,
    },
    judge::Lookup,
    repo::{Checkout, Commit, Status, TreeReader, files, ledger_file, ledger_file::Locked},
    runners::{Index, Sources},
};

/// Holds the Action's JSON report. Its name is not hidden, since upload-artifact skips hidden files.
pub const OUTPUT_FOLDER: &str = "claimgate-report";

/// One of Claimgate's files, which may be outside the repository.
pub struct Located {
    pub on_disk: PathBuf,
    pub in_repository: Option<RepoPath>,
    /// The user named it.
    pub is_chosen: bool,
}

impl Located {
    pub fn name(&self) -> String {
        self.in_repository
            .as_ref()
            .map_or_else(|| self.on_disk.display().to_string(), RepoPath::to_string)
    }
}

pub struct Project {
    pub checkout: Arc<Checkout>,
    /// What relative arguments start from.
    pub folder: PathBuf,
    pub claims: Located,
    pub ledger: Located,
}

/// The checkout before anything has been hashed.
pub struct Survey {
    pub head: Commit,
    pub committed: Snapshot,
    pub status: Status,
}

impl Project {
    pub fn open(folder: &Path, claims: Option<&Path>, ledger: Option<&Path>) -> Result<Self> {
        let start = if folder.as_os_str().is_empty() {
            Path::new(".")
        } else {
            folder
        };
        ensure!(
            start.is_dir(),
            "{}: there is no such folder",
            start.display()
        );
        let checkout = Arc::new(Checkout::discover(start)?);
        let locate = |chosen: Option<&Path>, default| {
            let on_disk =
                chosen.map_or_else(|| checkout.root.join(default), |path| folder.join(path));
            Located {
                in_repository: checkout.relative(&on_disk),
                on_disk,
                is_chosen: chosen.is_some(),
            }
        };
        Ok(Self {
            claims: locate(claims, DEFAULT_CLAIMS),
            ledger: locate(ledger, DEFAULT_LEDGER),
            folder: folder.into(),
            checkout,
        })
    }

    /// A file that a sparse checkout leaves out is still the project's.
    fn text(&self, file: &Located) -> Result<Option<String>> {
        match (
            files::read_if_present(&file.on_disk).with_context(|| file.name())?,
            &file.in_repository,
        ) {
            (None, Some(path)) => self.checkout.left_out(path),
            (text, _) => Ok(text),
        }
    }

    pub fn claims_if_present(&self) -> Result<Option<Claims>> {
        Ok(self
            .text(&self.claims)?
            .map(|text| claims::parse(&self.claims.name(), &text))
            .transpose()?)
    }

    pub fn read_claims(&self) -> Result<Claims> {
        self.claims_if_present()?.with_context(|| {
            format!(
                "{}: there is no claims file; `claimgate init` writes one",
                self.claims.name()
            )
        })
    }

    pub fn read_ledger(&self) -> Result<Ledger> {
        ledger_file::parse(&self.ledger.name(), self.text(&self.ledger)?.as_deref())
    }

    pub fn lock_ledger(&self) -> Result<Locked> {
        let mut locked = Locked::open(&self.ledger.on_disk)?;
        if !self.ledger.on_disk.exists() {
            locked.current = self.read_ledger()?;
        }
        Ok(locked)
    }

    /// The ledger as a commit holds it.
    pub fn ledger_at(&self, commit: &Commit) -> Result<Ledger> {
        let Some(path) = &self.ledger.in_repository else {
            return self.read_ledger();
        };
        ledger_file::parse(
            &format!("{path} at {}", commit.id.short()),
            self.checkout.text_at(commit, path)?.as_deref(),
        )
    }

    /// The ledger branch as last fetched. It may hold a failure, so it is never passed over.
    pub fn fetched_ledger_branch(&self) -> Result<Ledger> {
        let reference = format!("refs/remotes/origin/{LEDGER_BRANCH}");
        if self.ledger.in_repository.is_none() || !self.checkout.has_reference(&reference) {
            return Ok(Ledger::empty());
        }
        let tip = self
            .checkout
            .commit(&reference)
            .context("its commit is missing");
        tip.and_then(|tip| self.ledger_at(&tip))
            .with_context(|| format!("the branch origin/{LEDGER_BRANCH} cannot be read"))
    }

    pub fn local_ledger(&self) -> PathBuf {
        self.checkout.git_folder().join("claimgate/ledger.json")
    }

    fn is_a_ledger(&self, path: &RepoPath) -> bool {
        is_a_ledger(path, self.ledger.in_repository.as_ref())
    }

    pub fn survey(&self) -> Result<Survey> {
        let head = self.checkout.head()?;
        let survey = Survey {
            committed: self.checkout.snapshot(&head)?,
            status: self.checkout.status()?,
            head,
        };
        tracing::debug!(files = survey.committed.files().len(), "read the checkout");
        Ok(survey)
    }

    /// How the working tree differs from its commit. `excuses` is asked about untracked files only.
    pub fn changes(&self, survey: &Survey, excuses: impl Fn(&RepoPath) -> bool) -> Result<Changes> {
        let is_own = |path: &RepoPath| {
            path.name().starts_with(files::TEMPORARY_PREFIX)
                || path.name().ends_with(STAMP_SUFFIX)
                || path.folders().any(|folder| matches!(folder.rsplit('/').next(), Some(OUTPUT_FOLDER | ".claimgate")))
                // A file with a stamp is a report, even when this command was not given it.
                || self.checkout.root.join(format!("{path}{STAMP_SUFFIX}")).exists()
                || files::is_redirected(&self.checkout.root.join(path.as_str()))
        };
        let ignores = |path: &RepoPath, is_tracked: bool| {
            self.is_a_ledger(path) || (!is_tracked && (excuses(path) || is_own(path)))
        };
        self.checkout
            .changes(&survey.status, &survey.committed, ignores)
    }

    /// A commit's files with `changes` made, and without the ledgers.
    pub fn tree(
        &self,
        commit: &CommitId,
        committed_at: Option<jiff::Timestamp>,
        committed: &Snapshot,
        mut changes: Changes,
    ) -> Tree {
        changes.retain(|path, _| !self.is_a_ledger(path));
        let ledgers = committed
            .files()
            .iter()
            .filter(|(path, _)| self.is_a_ledger(path));
        let removals = ledgers.map(|(ledger, _)| {
            (
                ledger.clone(),
                Change {
                    entry: None,
                    digest: None,
                },
            )
        });
        let mut snapshot = committed.with(&changes.clone().into_iter().chain(removals).collect());
        snapshot.follow_links(|path, entry| self.checkout.link_text(path, entry));
        Tree {
            commit: commit.clone(),
            committed_at,
            snapshot,
            changes,
        }
    }

    pub fn basis(&self, claims: Claims, tree: Tree) -> Basis {
        let checkout = self
            .checkout
            .root
            .to_string_lossy()
            .trim_start_matches(r"\\?\")
            .to_owned();
        Basis {
            claims,
            reader: TreeReader::new(
                Arc::clone(&self.checkout),
                tree,
                self.ledger.in_repository.clone(),
            ),
            checkout,
        }
    }
}

/// A tree with its claims.
pub struct Basis {
    pub claims: Claims,
    pub reader: TreeReader,
    checkout: String,
}

impl Basis {
    pub fn view(&self) -> View<'_> {
        let index = Index::new(
            &self.reader.tree.snapshot,
            &self.reader,
            &self.claims,
            &self.checkout,
        );
        View {
            claims: &self.claims,
            tree: &self.reader.tree,
            reader: &self.reader,
            index,
        }
    }
}

/// A basis with everything that has been worked out about its files so far.
pub struct View<'a> {
    pub claims: &'a Claims,
    pub tree: &'a Arc<Tree>,
    pub reader: &'a TreeReader,
    pub index: Index<'a>,
}

impl Sources for TreeReader {
    fn text(&self, path: &RepoPath) -> String {
        Self::text(self, path)
    }
}

impl Lookup for View<'_> {
    fn digest(&self, tree: &Tree, path: &RepoPath) -> Option<Digest> {
        self.reader.digest(tree, path)
    }

    fn changed_since(&self, commit: &CommitId) -> Option<Arc<[RepoPath]>> {
        self.reader.changed_since(commit)
    }

    fn reproduce(&self, test: &TestRef) -> Option<Command> {
        self.index.reproduce(test)
    }

    fn other_cases(&self, test: &TestRef) -> Vec<String> {
        self.index.other_cases(test)
    }
}
