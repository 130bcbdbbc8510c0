//! Finds each reported case's file, names it, and knows how to run it again.
//!
//! The runners are in `ecosystems`, and `runner` has what they are built from. The files here take
//! a report through them: `placer` finds files, `repeats` combines the repeats of a case, and
//! `tally` sums up each file and claimed case.

mod accounting;
mod by_title;
mod index;
mod placed;
mod placer;
mod repeats;
mod rerun;
mod selection;
mod shortlist;
mod starter;
pub mod tally;
#[cfg(test)]
pub(crate) mod testing;

pub use self::{
    index::Index,
    placed::Attributed,
    placer::{attribute, attribute_started},
    repeats::{Resolved, resolve},
    rerun::CannotRun,
};
pub use crate::runner::{Candidates, PlacedIn, Recipe, Toolchain};
