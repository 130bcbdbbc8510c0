//! JavaScript and TypeScript, with JSX.

mod calls;
mod guard;
mod outline;
mod packages;
mod project;
mod resolve;
pub mod runners;
mod tsconfig;

use claimgate_model::evidence::RepoPath;

use super::Language;
use crate::outline::syntax::{Grammar, Syntax};

static TYPESCRIPT: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TYPESCRIPT.into());
/// It reads plain JavaScript too, but not TypeScript's `<T>value`.
static TSX: Grammar = Grammar::new(|| tree_sitter_typescript::LANGUAGE_TSX.into());

pub struct JavaScript;

pub static JAVASCRIPT: Language = Language {
    extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
    parse,
    outline: outline::read,
    guard: &JavaScript,
};

fn parse<'a>(file: &RepoPath, text: &'a str) -> Option<Syntax<'a>> {
    match file.extension() {
        "ts" | "mts" | "cts" => TYPESCRIPT.parse(text),
        _ => TSX.parse(text),
    }
}
