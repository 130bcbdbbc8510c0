//! Finds each case's file among the repository's files. A guess is never credited.
//!
//! Each ecosystem's file says how its cases are placed, named and rerun.

mod accounting;
mod bats;
mod commands;
mod cpp;
mod go;
mod index;
mod javascript;
mod jvm;
mod names;
mod naming;
mod paths;
mod php;
mod placer;
mod python;
pub mod repeats;
mod ruby;
mod rules;
mod rust;
mod suffix;
pub mod tally;
mod titles;
mod tokens;

use std::{ops::Range, sync::Arc};

pub use index::{Index, Sources};
pub use placer::attribute;

use crate::{
    evidence::RepoPath,
    formats::model::{Case, Report},
};

/// Sorted files. Thousands of cases can have the same thousands of candidates, so they share them.
pub type Candidates = Arc<Vec<RepoPath>>;

fn candidates(mut files: Vec<RepoPath>) -> Candidates {
    files.sort();
    files.dedup();
    files.into()
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Target {
    File(RepoPath),
    /// A failure of a package or binary, which fails each of these files.
    Each(Vec<RepoPath>),
    /// It may belong to any of these, so it is credited to none.
    OneOf(Candidates),
    Nowhere,
}

impl Target {
    pub fn candidates(&self) -> &[RepoPath] {
        match self {
            Self::File(file) => std::slice::from_ref(file),
            Self::Each(files) => files,
            Self::OneOf(files) => files,
            Self::Nowhere => &[],
        }
    }

    pub fn credited(&self) -> &[RepoPath] {
        if matches!(self, Self::OneOf(_)) {
            &[]
        } else {
            self.candidates()
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Placement {
    pub target: Target,
    /// How the file was found; or, when it was not, what would find it.
    pub basis: &'static str,
    /// How many bytes of the class or name stand for the file's own module.
    module_length: usize,
}

impl Placement {
    /// Credits the file if there is exactly one.
    fn among(files: Vec<RepoPath>, basis: &'static str, remedy: &'static str) -> Self {
        Self::among_shared(candidates(files), basis, remedy)
    }

    fn among_shared(files: Candidates, basis: &'static str, remedy: &'static str) -> Self {
        match files.as_slice() {
            [only] => Self::new(Target::File(only.clone()), basis),
            _ => Self::doubting_shared(files, remedy),
        }
    }

    /// Credits no file, even if there is only one.
    fn doubting(files: Vec<RepoPath>, remedy: &'static str) -> Self {
        Self::doubting_shared(candidates(files), remedy)
    }

    fn doubting_shared(files: Candidates, remedy: &'static str) -> Self {
        Self::new(
            if files.is_empty() {
                Target::Nowhere
            } else {
                Target::OneOf(files)
            },
            remedy,
        )
    }

    fn new(target: Target, basis: &'static str) -> Self {
        Self {
            target,
            basis,
            module_length: 0,
        }
    }

    fn after_module(self, module_length: usize) -> Self {
        Self {
            module_length,
            ..self
        }
    }

    fn found(self) -> Option<Self> {
        (self.target != Target::Nowhere).then_some(self)
    }
}

/// Consecutive cases of one group that have the same place.
#[derive(Debug)]
pub struct Placed {
    group: usize,
    pub positions: Range<usize>,
    pub placement: Placement,
}

impl Placed {
    pub fn cases<'a>(&self, report: &'a Report) -> impl Iterator<Item = Case<'a>> + use<'a> {
        let group = self.group;
        self.positions
            .clone()
            .map(move |position| report.case(group, position))
    }

    pub fn suite(&self, report: &Report) -> usize {
        report.case(self.group, self.positions.start).suite
    }
}

/// A report with the place of each of its cases.
pub struct Attributed {
    pub report: Report,
    pub placed: Vec<Placed>,
}
