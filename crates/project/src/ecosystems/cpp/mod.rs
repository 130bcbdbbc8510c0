//! C and C++, with gtest, Catch2, doctest and Boost.Test.

mod guard;
mod macros;
mod outline;
pub mod project;
pub mod runners;

use claimgate_model::evidence::RepoPath;

use super::Language;
use crate::outline::syntax::{Grammar, Syntax};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_cpp::LANGUAGE.into());

pub struct Cpp;

pub static CPP: Language = Language {
    extensions: &["c", "cc", "cpp", "cxx", "cu", "h", "hh", "hpp", "hxx"],
    parse,
    outline: outline::read,
    guard: &Cpp,
};

fn parse<'a>(_: &RepoPath, text: &'a str) -> Option<Syntax<'a>> {
    let syntax = GRAMMAR.parse_as(text, &macros::masked(text))?;
    // A macro may well end its own statement.
    Some(syntax.forgiving(";"))
}
