//! C#, with xUnit, NUnit and MSTest.

mod guard;
mod outline;
mod project;
pub mod runner;

use super::Language;
use crate::outline::syntax::Grammar;

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_c_sharp::LANGUAGE.into());

pub struct CSharp;

pub static C_SHARP: Language = Language {
    extensions: &["cs"],
    parse: |_, text| GRAMMAR.parse(text),
    outline: outline::read,
    guard: &CSharp,
};
