//! PHP, with PHPUnit and Pest.

mod guard;
mod outline;
pub mod project;
pub mod runner;

use super::Language;
use crate::outline::syntax::Grammar;

static GRAMMAR: Grammar = Grammar::new(|| tree_sitter_php::LANGUAGE_PHP.into());

pub struct Php;

pub static PHP: Language = Language {
    extensions: &["php"],
    parse: |_, text| GRAMMAR.parse(text),
    outline: outline::read,
    guard: &Php,
};
