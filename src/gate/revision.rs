//! One state of the project: the working tree, a change's base, or any other commit.

use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};

use anyhow::{Context, Result};
use claimgate_git::{Checkout, History, ledger_file};
use claimgate_model::{
    claims::{self, Break, Claim, Claims},
    evidence::{
        ChangedPaths, Changes, CommitId, Digest, Ledger, Passage, Reaches, RepoPath, Snapshot,
        TestRef, Tree, command::TestCommand,
    },
    judge::{Evidence, EvidenceReport, Judgement, Lookup, Recording, ReportPurpose},
};
use claimgate_project::{
    placement::Index,
    tree::{ParseCache, SourceTree},
};
use rayon::prelude::*;

use super::{Project, pipeline::now, sources::SourceFiles};

/// A tree, with the claims and the ledger that it holds.
pub struct Revision {
    pub claims: Claims,
    pub tree: Arc<Tree>,
    pub sources: SourceFiles,
    cloned_sources: SourceFiles,
    pub(super) checkout: Arc<Checkout>,
    pub(super) parse_cache: Arc<ParseCache>,
    /// `None` when it is outside the repository.
    pub(super) claims_file: Option<RepoPath>,
    /// Of every claimed test, once one has been asked for.
    pub(super) claimed_reaches: OnceLock<Reaches>,
    /// Without the ledger branch.
    pub ledger_file: Ledger,
    history: History,
    /// The checkout's absolute path, as reports name it.
    root: String,
}

impl Revision {
    pub(super) fn new(project: &Project, tree: Tree, claims: Claims, ledger_file: Ledger) -> Self {
        let (checkout, tree) = (&project.checkout, Arc::new(tree));
        let root = checkout.root.to_string_lossy();
        let ledger = project.ledger.in_repository.clone();
        Self {
            claims,
            sources: SourceFiles::new(project, Arc::clone(&tree)),
            cloned_sources: SourceFiles::without_remote(project, Arc::clone(&tree)),
            parse_cache: Arc::clone(&project.parse_cache),
            checkout: Arc::clone(checkout),
            claims_file: project.claims.in_repository.clone(),
            claimed_reaches: OnceLock::new(),
            ledger_file,
            history: History::new(Arc::clone(checkout), Arc::clone(&tree), ledger),
            root: root.trim_start_matches(r"\\?\").to_owned(),
            tree,
        }
    }

    /// A commit with its own claims and ledger. What the clone lacks comes from the remote.
    pub(super) fn of_commit(project: &Project, commit: &CommitId) -> Result<Self> {
        let (revision, unreadable_ledger) = Self::of_base(project, commit)?;
        unreadable_ledger.map_or(Ok(revision), Err)
    }

    /// Likewise, but a malformed ledger is taken as empty, and returned as an error beside it.
    pub(super) fn of_base(
        project: &Project,
        commit: &CommitId,
    ) -> Result<(Self, Option<anyhow::Error>)> {
        let files = committed_files(project, commit)?;
        let tree = Tree {
            commit: commit.clone(),
            committed_at: None,
            snapshot: judged_files(project, &files),
            changes: Changes::new(),
        };
        let claims = committed_claims(project, commit, &files)?;
        let (ledger, malformed) = match committed_ledger(project, commit, &files)? {
            Ok(ledger) => (ledger, None),
            Err(malformed) => (Ledger::empty(), Some(malformed)),
        };
        Ok((Self::new(project, tree, claims, ledger), malformed))
    }

    pub(super) fn report(
        &self,
        judgement: Judgement,
        recording: Option<&Recording>,
        purpose: ReportPurpose,
    ) -> EvidenceReport {
        EvidenceReport::new(judgement, (&self.claims, &self.tree), recording, purpose)
    }

    /// The ledger file with the ledger branch.
    pub(super) fn stored(&self, branch: &Ledger) -> Ledger {
        self.ledger_file.with_branch(branch, &self.tree.snapshot)
    }

    /// Starts with an empty index, so keep the result for as long as there are questions.
    pub fn indexed(&self) -> IndexedRevision<'_> {
        let index = |sources| {
            let tree = SourceTree::new(&self.tree.snapshot, sources, Arc::clone(&self.parse_cache));
            Index::new(tree, &self.claims, &self.root)
        };
        IndexedRevision {
            revision: self,
            index: index(&self.sources),
            cloned_index: index(&self.cloned_sources),
        }
    }
}

/// A revision with an index, which remembers what has been worked out about its files.
pub struct IndexedRevision<'a> {
    revision: &'a Revision,
    pub index: Index<'a>,
    /// For answers that are not worth a request.
    cloned_index: Index<'a>,
}

impl Deref for IndexedRevision<'_> {
    type Target = Revision;

    fn deref(&self) -> &Revision {
        self.revision
    }
}

impl<'a> IndexedRevision<'a> {
    /// What the judge is given when nothing is known but a ledger.
    pub(super) fn evidence<'e>(&'e self, stored: &'e Ledger) -> Evidence<'e> {
        Evidence {
            claims: &self.claims,
            tree: &self.tree,
            lookup: self,
            stored,
            recording: None,
            supplementary: &[],
            run_records: &[],
            coverage: None,
            witnesses: &[],
            now: now(),
        }
    }

    /// Works out what the claims' rows will need, for when a core is idle.
    pub(super) fn prepare_rows(&self) {
        let snapshot = &self.tree.snapshot;
        snapshot.fingerprint();
        self.claims.claims.par_iter().for_each(|claim| {
            for input in &claim.inputs {
                snapshot.fingerprint_of(input);
            }
            for test in &claim.tests {
                self.sources.digest(&self.tree, &test.source);
            }
        });
    }

    /// The index for hints about a test: its command, and the names of its neighbours.
    fn index_at_hand(&self, test: &TestRef) -> &Index<'a> {
        match self.sources.is_at_hand(&test.source) {
            true => &self.index,
            false => &self.cloned_index,
        }
    }
}

impl Lookup for IndexedRevision<'_> {
    fn digest(&self, tree: &Tree, path: &RepoPath) -> Option<Digest> {
        self.sources.digest(tree, path)
    }

    fn changed_since(&self, commit: &CommitId) -> Option<Arc<ChangedPaths>> {
        self.history.changed_since(commit)
    }

    fn reaches(&self, tree: &Tree, tests: &[&RepoPath]) -> Reaches {
        self.revision.reaches(tree, tests)
    }

    fn passage(&self, tree: &Tree, file: &RepoPath, section: Option<&str>) -> Passage {
        self.revision.passage(tree, file, section)
    }

    fn reproduce(&self, test: &TestRef) -> Option<TestCommand> {
        self.index_at_hand(test).reproduce(test)
    }

    fn obstacle_to(&self, claim: &Claim, edit: &Break) -> Option<String> {
        super::running::obstacle_to(self, claim, edit)
    }

    fn defines(&self, test: &TestRef) -> bool {
        self.index.defines(test)
    }

    fn other_cases(&self, test: &TestRef) -> Vec<String> {
        self.index_at_hand(test).other_cases(test)
    }
}

#[derive(Debug, thiserror::Error)]
#[error("{0}: there is no claims file")]
pub(super) struct NoClaimsFile(String);

pub(super) fn committed_files(project: &Project, commit: &CommitId) -> Result<Snapshot> {
    let checkout = &project.checkout;
    // A partial clone can have the commit and lack its tree.
    let cloned = checkout.commit(commit.as_str());
    match cloned.and_then(|commit| checkout.snapshot(&commit).ok()) {
        Some(files) => Ok(files),
        None => project.remote.snapshot(commit),
    }
}

/// A commit's files without the ledgers, and with its links followed.
pub(super) fn judged_files(project: &Project, committed: &Snapshot) -> Snapshot {
    let mut files = committed.files().to_vec();
    files.retain(|(path, _)| !project.is_a_ledger(path));
    let mut snapshot = Snapshot::new(files);
    snapshot.follow_links(|path, entry| project.checkout.link_text(path, entry));
    snapshot
}

fn committed_claims(project: &Project, commit: &CommitId, files: &Snapshot) -> Result<Claims> {
    let Some(path) = &project.claims.in_repository else {
        return project.read_claims();
    };
    let name = format!("{path} at {}", commit.short());
    let (_, entry) = files.get(path.as_str()).ok_or(NoClaimsFile(name.clone()))?;
    let text = project.committed_text(&name, entry.blob)?;
    claims::parse(path.as_str(), &text).with_context(|| format!("at {}", commit.short()))
}

/// The outer error is a failure to get the text, and the inner one a fault in it.
fn committed_ledger(
    project: &Project,
    commit: &CommitId,
    files: &Snapshot,
) -> Result<Result<Ledger>> {
    let Some(path) = &project.ledger.in_repository else {
        return project.read_ledger().map(Ok);
    };
    let Some((_, entry)) = files.get(path.as_str()) else {
        return Ok(Ok(Ledger::empty()));
    };
    let name = format!("{path} at {}", commit.short());
    let text = project.committed_text(&name, entry.blob)?;
    Ok(ledger_file::parse(&name, Some(&text)))
}
