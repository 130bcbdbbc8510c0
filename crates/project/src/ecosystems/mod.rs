//! All that is known of each language, its manifests and its runners.
//!
//! An ecosystem is one folder, and a line in each of the three lists here. The other modules ask a
//! `SourceTree`, which reads and parses on demand and remembers the answers.

mod cpp;
mod dart;
mod dotnet;
mod ecosystem;
mod elixir;
mod gherkin;
mod go;
pub(crate) mod idioms;
mod javascript;
mod jvm;
pub(crate) mod namespaces;
pub(crate) mod node_kinds;
mod perl;
mod php;
mod python;
mod robot;
mod ruby;
mod rust;
mod shell;
pub(crate) mod signs;
mod test_classes;
#[cfg(test)]
mod tests;

use claimgate_model::evidence::RepoPath;
use regex::{Captures, Regex};

pub(crate) use self::ecosystem::{CodeLoading, Conventions, Ecosystem, LazyRegex};
use crate::{
    guard,
    outline::{HOLE, Outline, syntax::Syntax},
    runner::TestRunner,
};

pub(crate) static ECOSYSTEMS: &[&dyn Ecosystem] = &[
    &python::Python,
    &javascript::JavaScript,
    &go::Go,
    &rust::Rust,
    &jvm::project::JvmModules,
    &dotnet::CSharp,
    &cpp::project::CONVENTIONS,
    &dart::CONVENTIONS,
    &elixir::project::CONVENTIONS,
    &gherkin::project::CONVENTIONS,
    &perl::CONVENTIONS,
    &php::project::CONVENTIONS,
    &robot::CONVENTIONS,
    &ruby::project::CONVENTIONS,
    &shell::project::CONVENTIONS,
];

pub(crate) static LANGUAGES: &[&Language] = &[
    &shell::BATS_LANGUAGE,
    &cpp::CPP,
    &dotnet::C_SHARP,
    &elixir::ELIXIR,
    &gherkin::GHERKIN,
    &go::GO,
    &javascript::JAVASCRIPT,
    &jvm::JAVA,
    &jvm::KOTLIN,
    &php::PHP,
    &python::PYTHON,
    &robot::ROBOT_LANGUAGE,
    &ruby::RUBY,
    &rust::RUST,
];

/// Where two runners are equally sure of a file or a case, the first has it.
pub(crate) static RUNNERS: &[&TestRunner] = &[
    &shell::runners::shell_suite::SHELL_SUITE,
    &go::runner::GO_TEST,
    &rust::runner::CARGO,
    &jvm::runner::JUNIT,
    &dotnet::runner::DOTNET,
    &python::runners::pytest_bdd::PYTEST_BDD,
    &python::runners::pytest::PYTEST,
    &python::runners::django::DJANGO,
    &python::runners::unittest::UNITTEST,
    &gherkin::runners::behave::BEHAVE,
    &gherkin::runners::cucumber::CUCUMBER,
    &robot::ROBOT,
    &cpp::runners::gtest::GTEST,
    &cpp::runners::catch2::CATCH2,
    &cpp::runners::doctest::DOCTEST,
    &cpp::runners::boost::BOOST,
    &ruby::runners::rspec::RSPEC,
    &ruby::runners::minitest::MINITEST,
    &elixir::runner::EXUNIT,
    &perl::PROVE,
    &dart::DART,
    &php::runner::PHPUNIT,
    &shell::runners::bats::BATS,
    &javascript::runners::known::VITEST,
    &javascript::runners::known::JEST,
    &javascript::runners::known::MOCHA,
    &javascript::runners::known::NODE,
    &javascript::runners::known::KARMA,
    &javascript::runners::known::JASMINE,
    &javascript::runners::known::AVA,
    &javascript::runners::known::NODE_TAP,
    &javascript::runners::known::BUN,
    &javascript::runners::known::DENO,
    &javascript::runners::known::PLAYWRIGHT,
    &javascript::runners::known::CYPRESS,
    &javascript::runners::known::TEST_SCRIPT,
];

pub(crate) struct Language {
    /// The extensions of its files, without the dot.
    pub extensions: &'static [&'static str],
    /// `None` for a text that is too large or too deeply nested to read. A language without a
    /// grammar keeps just the text, with [`Syntax::unparsed`].
    pub parse: for<'a> fn(&RepoPath, &'a str) -> Option<Syntax<'a>>,
    /// The file's tests and the groups around them.
    pub outline: fn(&Syntax<'_>) -> Outline,
    /// Which code decides whether a test passes.
    pub guard: &'static dyn guard::GuardRules,
}

pub(crate) fn language_of(file: &RepoPath) -> Option<&'static Language> {
    let mut all = LANGUAGES.iter().copied();
    all.find(|language| language.extensions.contains(&file.extension()))
}

pub fn has_outlines(file: &RepoPath) -> bool {
    language_of(file).is_some()
}

pub(crate) fn ecosystem_of_source(file: &RepoPath) -> Option<&'static dyn Ecosystem> {
    let (mut all, extension) = (ECOSYSTEMS.iter().copied(), file.extension());
    all.find(|own| own.conventions().sources.contains(&extension))
}

/// Of a source, a manifest or a runner's settings.
pub(crate) fn ecosystem_of(file: &RepoPath) -> Option<&'static dyn Ecosystem> {
    let mut all = ECOSYSTEMS.iter().copied();
    ecosystem_of_source(file).or_else(|| {
        all.find(|own| own.conventions().is_manifest(file) || own.is_runner_settings(file))
    })
}

/// The outline of `text`, in the language that the file's name implies.
pub fn outline_of(file: &RepoPath, text: &str) -> Outline {
    let Some(language) = language_of(file) else {
        return Outline::default();
    };
    match (language.parse)(file, text) {
        Some(syntax) => checked_outline(language, &syntax),
        None => Outline::default().with_errors(),
    }
}

pub(crate) fn checked_outline(language: &Language, syntax: &Syntax<'_>) -> Outline {
    let outline = (language.outline)(syntax);
    if syntax.has_errors() {
        outline.with_errors()
    } else {
        outline
    }
}

/// A quoted title with a `HOLE` for each match of `special`, except where that is an escape, whose
/// first group is the character that it stands for.
fn with_holes(title: &str, special: &Regex) -> String {
    let value = |part: &Captures<'_>| {
        part.get(1)
            .map_or(HOLE.into(), |escaped| escaped.as_str().to_owned())
    };
    special.replace_all(title, value).into_owned()
}
