//! Java and Kotlin, with JUnit and TestNG.

mod gradle;
mod guard;
mod maven;
mod outline;
pub mod project;
pub mod runner;

use super::Language;
use crate::outline::syntax::Grammar;

static JAVA_GRAMMAR: Grammar = Grammar::new(|| tree_sitter_java::LANGUAGE.into());
static KOTLIN_GRAMMAR: Grammar = Grammar::new(|| tree_sitter_kotlin_ng::LANGUAGE.into());

pub static JAVA: Language = Language {
    extensions: &["java"],
    parse: |_, text| JAVA_GRAMMAR.parse(text),
    outline: outline::read,
    guard: &guard::JvmRules,
};

pub static KOTLIN: Language = Language {
    extensions: &["kt"],
    parse: |_, text| KOTLIN_GRAMMAR.parse(text),
    outline: outline::read,
    guard: &guard::JvmRules,
};
