//! Rust.

mod attributes;
mod guard;
mod outline;
mod project;
pub mod runner;

use super::Language;
use crate::outline::syntax::Grammar;

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_rust::LANGUAGE.into());

/// The name of the doc tests that belong to no item.
const MODULE_DOCS: &str = "module";

pub struct Rust;

pub static RUST: Language = Language {
    extensions: &["rs"],
    parse: |_, text| GRAMMAR.parse(text),
    outline: outline::read,
    guard: &Rust,
};
