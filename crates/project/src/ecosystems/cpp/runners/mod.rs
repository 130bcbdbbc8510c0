//! What the C++ runners share: which framework a file uses, and the commands for a project that
//! CMake builds in `build/`.

pub mod boost;
pub mod catch2;
mod cmake;
pub mod doctest;
pub mod gtest;
mod sections;

use claimgate_model::evidence::{
    RepoPath,
    command::{FilterOption, Reporting, TestCommand},
    text::pattern,
};

use self::{
    cmake::{CmakeBuild, EXTENSIONS, SCRIPT},
    sections::SectionTree,
};
use crate::{
    outline::{Definition, Mark},
    runner::{Ownership, Recipe, RunnerView, TestRunner, WantedTest, literal},
};

const UNDER_CMAKE: TestRunner = TestRunner {
    extensions: EXTENSIONS,
    manifests: &[SCRIPT],
    recipe: |_, _| {
        let test = "ctest --test-dir build --output-junit junit.xml";
        let recipe = Recipe::new("ctest", test, "build/junit.xml");
        Some(recipe.after(["cmake -S . -B build", "cmake --build build"]))
    },
    ..TestRunner::PLAIN
};

/// Any but gtest, which has the files that are left.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CppFramework {
    Boost,
    Catch2,
    Doctest,
}

impl CppFramework {
    pub fn owns(self, repository: &RunnerView<'_>, file: &RepoPath) -> Option<Ownership> {
        (Self::of(repository, file) == Some(self)).then_some(Ownership::Certain)
    }

    /// Tests may stand in any source, so all are looked at.
    pub fn files<'a>(self, repository: &RunnerView<'a>) -> Vec<&'a RepoPath> {
        let files = Vec::from_iter(repository.files_with(EXTENSIONS));
        let own = repository.in_parallel(&files, |file| self.owns(repository, file).map(|_| file));
        own.into_iter().flatten().collect()
    }

    pub fn of(repository: &RunnerView<'_>, file: &RepoPath) -> Option<Self> {
        *repository.per_file(file, Self::read)
    }

    fn read(repository: &RunnerView<'_>, file: &RepoPath) -> Option<Self> {
        let text = repository.text(file);
        if pattern!(r"BOOST_(AUTO|FIXTURE|DATA)_TEST_CASE").is_match(&text) {
            return Some(Self::Boost);
        }
        if !pattern!(r#"(TEST_CASE|SCENARIO)[A-Z_]*\s*\([^;{"]*""#).is_match(&text) {
            return None;
        }
        // The two share their main macros, and a project's own header may include either.
        let is_doctest = pattern!(r"doctest|SUBCASE|TEST_SUITE").is_match(&text)
            || (!pattern!(r"catch2/|catch[a-z_]*\.hpp|SECTION").is_match(&text)
                && *repository.once(uses_doctest));
        Some(if is_doctest {
            Self::Doctest
        } else {
            Self::Catch2
        })
    }
}

fn uses_doctest(repository: &RunnerView<'_>) -> bool {
    let mut scripts = repository.files_named(SCRIPT);
    repository.files_named("doctest.h").next().is_some()
        || scripts.any(|script| repository.text(script).contains("doctest"))
}

/// Runs the program that a file is part of. `None` without patterns, or when the CMake files do not
/// name the program.
fn command(
    test: &WantedTest<'_>,
    report_options: &'static [&'static str],
    filter: FilterOption,
    patterns: Vec<String>,
) -> Option<TestCommand> {
    let (build, top) = (test.repository.once(CmakeBuild::read), top_folder(test));
    let programs = build.programs.get(test.file)?;
    let program = programs.last().filter(|_| !patterns.is_empty())?;
    let built = program.script.within(top)?.replace(SCRIPT, &program.name);
    let command = after_a_build(top)
        .argument(RepoPath::joined("build", &built)?.as_str())
        .reporting(Reporting::to_path(report_options));
    Some(command.matching(filter, patterns))
}

/// Runs the tests whose whole names fit one of these regular expressions.
fn ctest(test: &WantedTest<'_>, patterns: Vec<String>) -> Option<TestCommand> {
    let command = after_a_build(top_folder(test))
        .words("ctest --test-dir build")
        .reporting(Reporting::to_path(&["--output-junit", "{report}"]));
    let filter = FilterOption::new("-R ^({})$", "|");
    (!patterns.is_empty()).then(|| command.matching(filter, patterns))
}

/// For Catch2 and doctest. Where the program is unknown, ctest has each test under its title.
/// `pattern` takes a title with its exact white space, and whether that is a template's.
fn command_for_titles(
    test: &WantedTest<'_>,
    report_options: &'static [&'static str],
    filter: FilterOption,
    pattern: fn(&str, bool) -> String,
) -> Option<TestCommand> {
    let tree = SectionTree::of(test.repository, test.file);
    let patterns = |pattern: fn(&str, bool) -> String| {
        let of_test = |test: &Definition| pattern(&test.pattern, test.has(Mark::Parametrised));
        tree.tests_for(test).into_iter().map(of_test).collect()
    };
    let in_ctest =
        |title: &str, is_a_template| literal(title) + if is_a_template { ".*" } else { "" };
    command(test, report_options, filter, patterns(pattern))
        .or_else(|| ctest(test, patterns(in_ctest)))
}

/// An old binary would pass for code that has changed since.
fn after_a_build(top: &str) -> TestCommand {
    TestCommand::default()
        .after(TestCommand::new("cmake --build build"))
        .in_folder(top)
}

fn top_folder<'a>(test: &WantedTest<'a>) -> &'a str {
    let scripts = test.repository.above(test.file, &[SCRIPT]);
    scripts.last().map_or("", |script| script.folder())
}
