//! What the guard compares: a base, a head, and which guarantee became which.

use std::sync::Arc;

use foldhash::HashMap;

use crate::{
    claims::{Claim, Claims},
    evidence::{Ledger, RepoPath, Snapshot, TestRef},
    judge::{ClaimChange, ClaimProof, CodeEdit, Recording, WeakeningKind},
};

/// Edits that were found in the sources.
#[derive(Clone, Debug, Default)]
pub struct CodeEdits {
    pub edits: Vec<Arc<CodeEdit>>,
    /// Differs whenever the edited code does.
    pub became: String,
}

/// What became of a case whose guarded code the claim no longer has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CaseFate {
    Edited,
    /// The claim names this test in its place.
    EditedAs(TestRef),
    /// It is still there, and the claim names other tests.
    NoLongerNamed,
    /// Its body is now this test, which the claim does not name.
    MovedTo(TestRef),
    Gone,
}

/// What a change does to the cases of one claim.
#[derive(Clone, Debug, Default)]
pub struct EditedTests {
    /// Without those whose guarded code is as it was, or only asks for more.
    pub cases: Vec<(TestRef, CaseFate)>,
    pub edits: CodeEdits,
}

/// What a change does to the sources behind its base's guarantees.
#[derive(Debug, Default)]
pub struct SourceChanges {
    /// By the guarantee's id in the base.
    pub tests: HashMap<String, EditedTests>,
    pub runner_settings: CodeEdits,
    /// Of the files that [`super::is_guarded_whole`] picks.
    pub whole_files: CodeEdits,
    pub test_detections: CodeEdits,
}

/// The base or the head.
pub struct ChangeSide<'a> {
    pub claims: &'a Claims,
    pub snapshot: &'a Snapshot,
    pub ledger_file: &'a Ledger,
    pub proofs: HashMap<&'a str, &'a ClaimProof>,
}

pub struct GuardedChange<'a> {
    pub base: ChangeSide<'a>,
    pub head: ChangeSide<'a>,
    /// The guarantees of the base that this job gates.
    pub guarantees: &'a [ClaimChange<'a>],
    pub sources: &'a SourceChanges,
    /// Whether a claim of the head reaches a file.
    pub reaches: &'a (dyn Fn(&Claim, &RepoPath) -> bool + Sync),
    /// The text of a file of the head. `None` when it cannot be read.
    pub text_of: &'a (dyn Fn(&RepoPath) -> Option<String> + Sync),
    pub recording: Option<&'a Recording>,
    /// The head's claims judged with the base's ledger, when the change edits the ledger.
    pub without_ledger_edits: Option<HashMap<&'a str, &'a ClaimProof>>,
}

/// A weakening, before it is set against the amendments.
pub struct FoundWeakening {
    pub kind: WeakeningKind,
    pub reason: String,
    /// What would make it no weakening, where that is more than undoing it.
    pub remedy: Option<String>,
    pub edits: Vec<Arc<CodeEdit>>,
    /// What the weakened thing has become. An amendment covers just that.
    pub became: String,
}

impl FoundWeakening {
    pub fn showing(mut self, edits: &CodeEdits) -> Self {
        self.edits.extend(edits.edits.iter().cloned());
        self.became += &edits.became;
        self
    }

    pub fn with_remedy(mut self, remedy: &str) -> Self {
        self.remedy = Some(remedy.into());
        self
    }

    pub fn new(kind: WeakeningKind, reason: String, became: String) -> Self {
        Self {
            kind,
            reason,
            remedy: None,
            edits: Vec::new(),
            became,
        }
    }
}
