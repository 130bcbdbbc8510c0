//! Go.

mod guard;
mod outline;
mod project;
pub mod runner;

use super::Language;
use crate::outline::syntax::Grammar;

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_go::LANGUAGE.into());

pub struct Go;

pub static GO: Language = Language {
    extensions: &["go"],
    parse: |_, text| GRAMMAR.parse(text),
    outline: outline::read,
    guard: &Go,
};
