//! Reach and sections of documents, from what the clone holds. Nothing here costs a request.

use std::{fs, sync::Arc};

use super::project::Project;
use crate::{
    evidence::{BlobId, Entry, Input, Passage, RepoPath, Tree},
    languages::{Graph, Memo, Scans, Sections, Text, Texts},
    repo::Checkout,
};

/// What has been read from files, by their content, so that all of a project's trees share it.
#[derive(Default)]
pub struct Readings {
    scans: Scans,
    /// `None` when the text is not at hand.
    documents: Memo<(RepoPath, BlobId), Option<Arc<Sections>>>,
}

/// Reads the files of a revision, and of trees that differ a little from it.
pub struct Reader {
    checkout: Arc<Checkout>,
    readings: Arc<Readings>,
    tree: Arc<Tree>,
    claims_file: Option<RepoPath>,
}

impl Reader {
    pub(super) fn new(project: &Project, tree: Arc<Tree>) -> Self {
        Self {
            checkout: Arc::clone(&project.checkout),
            readings: Arc::clone(&project.readings),
            tree,
            claims_file: project.claims.in_repository.clone(),
        }
    }

    pub(super) fn trace<'t>(&self, tree: &'t Tree, tests: &[&RepoPath]) -> Graph<'t> {
        let is_our_own = |path: &RepoPath| {
            Some(path) == self.claims_file.as_ref()
                || path.folder().split('/').any(|folder| folder == ".claimgate")
        };
        let graph = Graph::trace(&tree.snapshot, tests, self, &self.readings.scans, &is_our_own);
        tracing::debug!(tests = tests.len(), "traced the imports");
        graph
    }

    pub(super) fn passage(&self, tree: &Tree, file: &RepoPath, section: Option<&str>) -> Passage {
        let mut behind_links = tree.snapshot.matching(&Input::new(file.clone())).into_iter();
        let Some((stored, entry)) = behind_links.find(|(_, entry)| entry.is_a_plain_file()) else {
            return Passage::NotAtHand;
        };
        let key = (file.clone(), entry.blob);
        let sections = self.readings.documents.get(&key, || match self.text(stored, *entry) {
            Text::Exact(text) => Some(Arc::new(Sections::of(file, &text))),
            Text::StandIn(_) | Text::NotAtHand => None,
        });
        sections.map_or(Passage::NotAtHand, |sections| sections.passage(section))
    }
}

impl Texts for Reader {
    /// A file that a change has edited has no blob at its base when the clone is shallow. The
    /// checkout's version then stands in.
    fn text(&self, path: &RepoPath, entry: Entry) -> Text {
        if let Some(text) = self.checkout.with_blob(entry.blob, decoded) {
            return Text::Exact(text);
        }
        let on_disk = self.checkout.on_disk(path);
        let is_a_file = on_disk.symlink_metadata().is_ok_and(|file| file.is_file());
        let Some(content) = is_a_file.then(|| fs::read(on_disk).ok()).flatten() else {
            return Text::NotAtHand;
        };
        let uncommitted = self.tree.changes.get(path).and_then(|change| change.entry);
        if uncommitted == Some(entry) {
            Text::Exact(decoded(&content))
        } else {
            Text::StandIn(decoded(&content))
        }
    }
}

fn decoded(content: &[u8]) -> String {
    encoding_rs::UTF_8.decode(content).0.into_owned()
}
