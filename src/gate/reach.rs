//! Reach and sections of documents, from what the clone holds. Nothing here costs a request.

use std::{
    collections::BTreeSet,
    fs,
    sync::{Arc, Mutex},
};

use claimgate_model::{
    claims::Claim,
    evidence::{Entry, Passage, PathPattern, Reach, Reaches, RepoPath, Tree},
    judge::{ClaimProof, ReachAccount},
    locked,
};
use claimgate_project::{
    documents::Sections,
    reach::ReachGraph,
    tree::{FileContents, SourceTree},
};
use foldhash::HashSet;

use super::Revision;

/// These read the revision's own tree, or a stamp's tree that differs a little from it.
impl Revision {
    /// What `read` makes of a tree, and the first file whose own text it lacked.
    fn read<T>(
        &self,
        tree: &Tree,
        read: impl FnOnce(&SourceTree<'_>) -> T,
    ) -> (T, Option<RepoPath>) {
        let files = FilesAtHand {
            revision: self,
            lacking: Mutex::default(),
        };
        let sources = SourceTree::new(&tree.snapshot, &files, Arc::clone(&self.parse_cache));
        let found = read(&sources);
        (found, locked(&files.lacking).pop_first())
    }

    pub(super) fn reaches(&self, tree: &Tree, tests: &[&RepoPath]) -> Reaches {
        let (mut reaches, unread) = self.read(tree, |sources| {
            ReachGraph::trace(sources, tests, self.claims_file.as_ref()).reaches()
        });
        for reach in reaches.values_mut() {
            reach.unread.clone_from(&unread);
        }
        tracing::debug!(tests = tests.len(), "traced the reach");
        reaches
    }

    /// The reach of each test that a claim with reach names.
    fn claimed_reaches(&self) -> &Reaches {
        // Traced outside of `get_or_init`, since tracing lends this thread to work that may ask again.
        self.claimed_reaches.get().unwrap_or_else(|| {
            let tests = Vec::from_iter(self.claims.claims.iter().flat_map(tests_with_reach));
            let reaches = self.reaches(&self.tree, &tests);
            self.claimed_reaches.get_or_init(|| reaches)
        })
    }

    /// The reach of each test of one of the revision's claims.
    pub fn reaches_of<'a>(&'a self, claim: &'a Claim) -> impl Iterator<Item = &'a Reach> {
        tests_with_reach(claim).filter_map(|test| self.claimed_reaches().get(test))
    }

    /// Whether a change to a file surely makes a claim stale through its reach.
    pub(super) fn surely_reaches(&self, claim: &Claim, file: &RepoPath) -> bool {
        (self.reaches_of(claim)).any(|reach| reach.unread.is_none() && reach.holds(file))
    }

    /// For `explain`: what each of these claims reaches, and why.
    pub fn reach_accounts(&self, proofs: &[&ClaimProof]) -> Vec<ReachAccount> {
        let ids = HashSet::from_iter(proofs.iter().map(|proof| &proof.id));
        let mut asked = Vec::from_iter(&self.claims.claims);
        asked.retain(|claim| claim.terms.reach && ids.contains(&claim.id));
        let all_tests = Vec::from_iter(asked.iter().copied().flat_map(tests_with_reach));
        let accounts = |sources: &SourceTree<'_>| {
            let graph = ReachGraph::trace(sources, &all_tests, self.claims_file.as_ref());
            let reaches = graph.reaches();
            let account = |claim: &&Claim| {
                let tests = Vec::from_iter(tests_with_reach(claim));
                let reached = tests.iter().filter_map(|test| reaches.get(*test));
                let files = BTreeSet::from_iter(reached.flat_map(Reach::paths));
                ReachAccount {
                    claim: claim.id.clone(),
                    files: files.into_iter().cloned().collect(),
                    projects: graph.projects(&tests),
                }
            };
            asked.iter().map(account).collect()
        };
        self.read(&self.tree, accounts).0
    }

    pub(super) fn passage(&self, tree: &Tree, file: &RepoPath, section: Option<&str>) -> Passage {
        let behind_links = tree.snapshot.matching(&PathPattern::new(file.clone()));
        let Some((stored, _)) = behind_links.iter().find(|(_, it)| it.is_a_plain_file()) else {
            return Passage::NotAtHand;
        };
        match self.read(tree, |sources| sources.parsed(stored, Sections::of)) {
            (Ok(sections), None) => sections.passage(section),
            _ => Passage::NotAtHand,
        }
    }
}

fn tests_with_reach(claim: &Claim) -> impl Iterator<Item = &RepoPath> {
    let tests = claim.tests.iter().filter(|_| claim.terms.reach);
    tests.map(|test| &test.source)
}

/// A file that a change has edited has no blob at its base when the clone is shallow. The
/// checkout's version then stands in, since it probably has the same imports.
struct FilesAtHand<'a> {
    revision: &'a Revision,
    lacking: Mutex<BTreeSet<RepoPath>>,
}

impl FileContents for FilesAtHand<'_> {
    fn bytes(&self, path: &RepoPath, entry: Entry) -> Result<Vec<u8>, String> {
        let Revision { checkout, tree, .. } = self.revision;
        if let Some(content) = checkout.with_blob(entry.blob, <[u8]>::to_vec) {
            return Ok(content);
        }
        let on_disk = checkout.on_disk(path);
        let is_a_file = on_disk.symlink_metadata().is_ok_and(|file| file.is_file());
        let content = is_a_file.then(|| fs::read(on_disk).ok()).flatten();
        let uncommitted = tree.changes.get(path).and_then(|change| change.entry);
        if content.is_none() || uncommitted != Some(entry) {
            locked(&self.lacking).insert(path.clone());
        }
        content.ok_or_else(|| "the clone lacks it".into())
    }

    fn gave_a_stand_in(&self, path: &RepoPath) -> bool {
        locked(&self.lacking).contains(path)
    }
}
