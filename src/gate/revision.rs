//! One state of the project: the working tree, a change's base, or any other commit.

use std::sync::Arc;

use anyhow::{Context, Result};

use super::{project::Project, remote::Remote, sources::SourceFiles};
use crate::{
    claims::{self, Claims},
    evidence::{
        Changes, CommitId, Digest, Ledger, RepoPath, Snapshot, TestRef, Tree, command::Command,
    },
    judge::Lookup,
    repo::{History, ledger_file},
    runners::Index,
};

/// A tree, with the claims and the ledger that it holds.
pub struct Revision {
    pub claims: Claims,
    pub tree: Arc<Tree>,
    pub sources: SourceFiles,
    /// Without the ledger branch.
    pub ledger_file: Ledger,
    history: History,
    /// The checkout's absolute path, as reports name it.
    root: String,
}

impl Revision {
    pub(super) fn new(
        project: &Project,
        remote: &Arc<dyn Remote>,
        tree: Tree,
        claims: Claims,
        ledger_file: Ledger,
    ) -> Self {
        let (checkout, tree) = (&project.checkout, Arc::new(tree));
        let root = checkout.root.to_string_lossy();
        let ledger = project.ledger.in_repository.clone();
        Self {
            claims,
            sources: SourceFiles::new(Arc::clone(checkout), Arc::clone(remote), Arc::clone(&tree)),
            ledger_file,
            history: History::new(Arc::clone(checkout), Arc::clone(&tree), ledger),
            root: root.trim_start_matches(r"\\?\").to_owned(),
            tree,
        }
    }

    /// A commit with its own claims and ledger. What the clone lacks comes from the remote.
    pub(super) fn of_commit(
        project: &Project,
        remote: &Arc<dyn Remote>,
        commit: &CommitId,
    ) -> Result<Self> {
        let checkout = &project.checkout;
        // A partial clone can have the commit and lack its tree.
        let cloned = checkout.commit(commit.as_str());
        let files = match cloned.and_then(|commit| checkout.snapshot(&commit).ok()) {
            Some(files) => files,
            None => remote.snapshot(commit)?,
        };
        let tree = tree_of(project, commit, &files, Changes::new());
        let mut revision = Self::new(project, remote, tree, Claims::default(), Ledger::empty());
        revision.claims = revision.committed_claims(project, &files)?;
        revision.ledger_file = revision.committed_ledger(project, &files)?;
        Ok(revision)
    }

    fn committed_claims(&self, project: &Project, files: &Snapshot) -> Result<Claims> {
        let Some(path) = &project.claims.in_repository else {
            return project.read_claims();
        };
        let commit = self.tree.commit.short();
        let text = self
            .committed_text(files, path)?
            .with_context(|| format!("{path} at {commit}: there is no claims file"))?;
        claims::parse(path.as_str(), &text).with_context(|| format!("at {commit}"))
    }

    fn committed_ledger(&self, project: &Project, files: &Snapshot) -> Result<Ledger> {
        let Some(path) = &project.ledger.in_repository else {
            return project.read_ledger();
        };
        let name = format!("{path} at {}", self.tree.commit.short());
        ledger_file::parse(&name, self.committed_text(files, path)?.as_deref())
    }

    fn committed_text(&self, files: &Snapshot, path: &RepoPath) -> Result<Option<String>> {
        files
            .get(path.as_str())
            .map(|(_, entry)| self.sources.document(path, *entry))
            .transpose()
    }

    /// Starts with an empty index, so keep the result for as long as there are questions.
    pub fn indexed(&self) -> IndexedRevision<'_> {
        IndexedRevision {
            claims: &self.claims,
            tree: &self.tree,
            sources: &self.sources,
            index: Index::new(&self.tree.snapshot, &self.sources, &self.claims, &self.root),
            history: &self.history,
        }
    }
}

/// A revision with an index, which remembers what has been worked out about its files.
pub struct IndexedRevision<'a> {
    pub claims: &'a Claims,
    pub tree: &'a Arc<Tree>,
    pub sources: &'a SourceFiles,
    pub index: Index<'a>,
    history: &'a History,
}

impl Lookup for IndexedRevision<'_> {
    fn digest(&self, tree: &Tree, path: &RepoPath) -> Option<Digest> {
        self.sources.digest(tree, path)
    }

    fn changed_since(&self, commit: &CommitId) -> Option<Arc<[RepoPath]>> {
        self.history.changed_since(commit)
    }

    fn reproduce(&self, test: &TestRef) -> Option<Command> {
        self.index.reproduce(test)
    }

    fn other_cases(&self, test: &TestRef) -> Vec<String> {
        self.index.other_cases(test)
    }
}

/// A commit's files with `changes` made, and without the ledgers.
pub(super) fn tree_of(
    project: &Project,
    commit: &CommitId,
    committed: &Snapshot,
    mut changes: Changes,
) -> Tree {
    changes.retain(|path, _| !project.is_a_ledger(path));
    let mut snapshot = committed.with(&changes);
    snapshot.remove(|path| project.is_a_ledger(path));
    snapshot.follow_links(|path, entry| project.checkout.link_text(path, entry));
    Tree {
        commit: commit.clone(),
        committed_at: None,
        snapshot,
        changes,
    }
}
