//! Guarded code: what decides, on the test's side, whether a case passes.
//!
//! A file is cut into items, each with a hash of its syntax, the names that it defines and those
//! that it mentions. A walk from the cases follows those names through their files and test support,
//! on both sides of a change, and what only one side comes to is an edit. A language says what its
//! statements are ([`StatementRules`]) and which files load ([`GuardRules`]).

mod additions;
mod affected;
mod cases;
mod change;
mod comparison;
mod data;
mod declaration;
mod detection;
mod differences;
mod digest;
mod file_items;
mod files;
mod flow;
mod graph;
mod language;
mod overlap;
mod pairing;
mod relations;
mod scan;
mod settings;
mod split;
mod split_lines;
mod support;
#[cfg(test)]
mod tests;

pub use self::{cases::has_case, change::ChangedProject, overlap::is_guarded_code};
pub(crate) use self::{
    data::ends_with_segments,
    declaration::{
        Declaration, ImportedNames, Inclusion, ItemKind, ModuleImport, NameVisibility, SupportLink,
        ValueOrigin,
    },
    file_items::ItemRef,
    language::{
        BlockOfTests, Enclosure, FileSplitting, GuardRules, ImplicitLoads, NodeSpelling,
        SnapshotFile, StatementPlace, StatementRules, TableUse, flattened, statements_of,
    },
    settings::{ConfigEntry, RunnerConfig},
    split::ParsedFile,
    split_lines::LineStyle,
    support::nearest_to,
};
