//! Ruby, with RSpec and minitest.

mod guard;
mod heredocs;
mod outline;
pub mod project;
pub mod runners;

use claimgate_model::evidence::RepoPath;

use super::Language;
use crate::outline::syntax::{Grammar, Syntax};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_ruby::LANGUAGE.into());

pub struct Ruby;

pub static RUBY: Language = Language {
    extensions: &["rb"],
    parse,
    outline: outline::read,
    guard: &Ruby,
};

fn parse<'a>(_: &RepoPath, text: &'a str) -> Option<Syntax<'a>> {
    if !heredocs::fit_the_scanner(text) {
        return None;
    }
    GRAMMAR.parse(text)
}
