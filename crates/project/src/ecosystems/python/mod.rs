//! Python, with pytest and unittest.

mod guard;
mod modules;
mod outline;
mod project;
pub mod runners;

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashSet;

use super::Language;
use crate::outline::syntax::{Grammar, Syntax};

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_python::LANGUAGE.into());

pub struct Python;

pub static PYTHON: Language = Language {
    extensions: &["py"],
    parse,
    outline: outline::read,
    guard: &Python,
};

fn parse<'a>(_: &RepoPath, text: &'a str) -> Option<Syntax<'a>> {
    if !fits_the_scanner(text) {
        return None;
    }
    GRAMMAR.parse_as(text, &without_long_comments(text))
}

/// The grammar's scanner overruns its buffer, and aborts the process, from 383 levels of
/// indentation on. Each level is indented differently.
fn fits_the_scanner(text: &str) -> bool {
    const MAX_INDENTATIONS: usize = 300;
    let indentations = pattern!(r"\n(?:[ \t\f\r]|\\\r?\n)*").find_iter(text);
    text.lines().nth(MAX_INDENTATIONS).is_none()
        || HashSet::from_iter(indentations.map(|found| found.as_str())).len() <= MAX_INDENTATIONS
}

/// The scanner looks past all following comments at each one, so a long block of them is blanked.
/// Such lines may be in a string, so one that could end it stays.
fn without_long_comments(text: &str) -> std::borrow::Cow<'_, str> {
    pattern!(r"(?m)(?:^[ \t]*#.*\n(?:[ \t\r]*\n)*){20,}").replace_all(
        text,
        |block: &regex::Captures<'_>| {
            let blanked = |line: &str| match line.contains("\"\"\"") || line.contains("'''") {
                true => line.to_owned(),
                false => " ".repeat(line.len() - 1) + "\n",
            };
            String::from_iter(block[0].split_inclusive('\n').map(blanked))
        },
    )
}
