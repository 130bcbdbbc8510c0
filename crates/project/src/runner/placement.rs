//! Where a reported case belongs. A guess is never credited.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;

pub const ADD_A_RULE: &str = "have the runner write a `file` attribute, or map the name to a file \
                              under `runners.rules` in the claims file";
pub const SET_A_ROOT: &str = "several files fit; set the folder that the runner ran in under \
                              `runners.roots` in the claims file";

/// Sorted files. Thousands of cases can have the same thousands of candidates, so they share them.
pub type Candidates = Arc<Vec<RepoPath>>;

pub fn candidates(files: impl IntoIterator<Item = RepoPath>) -> Candidates {
    let mut files = Vec::from_iter(files);
    files.sort();
    files.dedup();
    files.into()
}

/// Keeps those that fit, unless none does. Says whether any did.
pub fn narrow<T>(all: &mut Vec<T>, fits: impl Fn(&T) -> bool) -> bool {
    let some_fit = all.iter().any(&fits);
    if some_fit {
        all.retain(fits);
    }
    some_fit
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum PlacedIn {
    File(RepoPath),
    /// A failure of a package or binary, which fails each of these files.
    Each(Vec<RepoPath>),
    /// It may belong to any of these, so it is credited to none.
    OneOf(Candidates),
    Nowhere,
}

impl PlacedIn {
    pub fn candidates(&self) -> &[RepoPath] {
        match self {
            Self::File(file) => std::slice::from_ref(file),
            Self::Each(files) => files,
            Self::OneOf(files) => files,
            Self::Nowhere => &[],
        }
    }

    pub fn credited(&self) -> &[RepoPath] {
        match self {
            Self::OneOf(_) => &[],
            _ => self.candidates(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub target: PlacedIn,
    /// How the file was found; or, when it was not, what would find it.
    pub basis: &'static str,
    /// How many bytes at the start of the class or name stand for the file, for naming to skip.
    pub module_length: usize,
    /// The case's own name played no part, so the other cases of its class have the same place.
    pub holds_for_class: bool,
    /// Its candidates, if it has any, are not the only files that it could belong to.
    pub may_be_elsewhere: bool,
}

impl Placement {
    pub fn new(target: PlacedIn, basis: &'static str) -> Self {
        Self {
            may_be_elsewhere: target == PlacedIn::Nowhere,
            target,
            basis,
            module_length: 0,
            holds_for_class: false,
        }
    }

    pub fn nowhere(remedy: &'static str) -> Self {
        Self::new(PlacedIn::Nowhere, remedy)
    }

    /// Credits the file if there is exactly one. `basis` finishes the sentence "found by …", and
    /// `remedy` says what to do when there are several or none.
    pub fn among(
        files: impl IntoIterator<Item = RepoPath>,
        basis: &'static str,
        remedy: &'static str,
    ) -> Self {
        Self::among_shared(candidates(files), basis, remedy)
    }

    pub fn among_shared(files: Candidates, basis: &'static str, remedy: &'static str) -> Self {
        match files.as_slice() {
            [only] => Self::new(PlacedIn::File(only.clone()), basis),
            _ => Self::unplaced_shared(files, remedy),
        }
    }

    /// Credits no file, even if there is only one.
    pub fn unplaced(files: impl IntoIterator<Item = RepoPath>, remedy: &'static str) -> Self {
        Self::unplaced_shared(candidates(files), remedy)
    }

    pub fn unplaced_shared(files: Candidates, remedy: &'static str) -> Self {
        if files.is_empty() {
            Self::nowhere(remedy)
        } else {
            Self::new(PlacedIn::OneOf(files), remedy)
        }
    }

    pub fn after_module(self, module_length: usize) -> Self {
        Self {
            module_length,
            ..self
        }
    }

    /// Says that the class or a path decided, which saves placing the rest of the class.
    pub fn for_whole_class(self) -> Self {
        Self {
            holds_for_class: true,
            ..self
        }
    }

    /// `None` when there is not even a candidate.
    pub fn found(self) -> Option<Self> {
        (self.target != PlacedIn::Nowhere).then_some(self)
    }

    pub fn is_credited(&self) -> bool {
        !self.target.credited().is_empty()
    }
}
