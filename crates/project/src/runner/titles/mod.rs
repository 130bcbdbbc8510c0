//! Runners that name tests by title. The sources say where a joined name splits, and, when a
//! report gives no file, which file holds it.

mod filter;
mod index;
mod naming;
mod pattern;
mod spelling;

pub use self::{
    filter::TitleFilter,
    index::{Namesakes, TitleIndex},
    naming::BY_TITLE,
    pattern::{Strength, fits},
    spelling::{FailedHook, joined, spellings},
};
