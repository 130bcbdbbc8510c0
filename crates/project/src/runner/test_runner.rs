//! What describes a runner, and the values that it gives.

use claimgate_model::evidence::{RepoPath, command::TestCommand};
use claimgate_reports::model::{Dialect, ReportCase};

use super::{CaseNaming, Placement, ReportContext, RunnerView, WantedTest};
use crate::tree::is_named_as_a_test;

/// A program that runs tests. Each is written as what it does unlike [`Self::PLAIN`].
pub struct TestRunner {
    /// Of the files that it can run.
    pub extensions: &'static [&'static str],
    /// How sure it is that it runs a file with such an extension; ask through [`Self::ownership`].
    /// The surest runner names and reruns the file's tests.
    pub owns: fn(&RunnerView<'_>, &RepoPath) -> Option<Ownership>,
    /// Whether one of its files holds tests, and so is worth a draft in `init`.
    pub is_test: fn(&RunnerView<'_>, &RepoPath) -> bool,
    /// The files that mark the folder of a project which it tests.
    pub manifests: &'static [&'static str],
    /// The command that runs one of its files or cases, with how it writes a report.
    pub rerun: fn(&WantedTest<'_>) -> Option<TestCommand>,
    /// Whether its report lists the tests that a filter left out as skipped.
    pub reports_the_unselected_as_skipped: bool,
    /// Whether the report plainly says that it wrote a case and the others of its class.
    pub wrote: fn(&ReportContext<'_>, &ReportCase<'_>) -> bool,
    /// Finds the file of a case that it wrote, by what only it knows, such as how a class maps to
    /// a path. It is asked before any path is tried, and no other runner is.
    pub place: fn(&ReportContext<'_>, &ReportCase<'_>) -> Option<Placement>,
    /// Likewise for a case that no runner plainly wrote and no path places. `None` unless the
    /// repository bears the case out.
    pub recognise: fn(&ReportContext<'_>, &ReportCase<'_>) -> Option<Placement>,
    /// `Some` when a case and the others of its class could come from it and give no more than
    /// titles. They are then looked for in its files, if those are named by title.
    pub title_search: fn(&ReportContext<'_>, &ReportCase<'_>) -> Option<TitleSearch>,
    pub naming: CaseNaming,
    /// What `init` puts in a workflow for the project in a folder.
    pub recipe: fn(&RunnerView<'_>, &str) -> Option<Recipe>,
    /// What `stamp` asks for the version of the language.
    pub toolchain: Option<Toolchain>,
}

impl TestRunner {
    pub const PLAIN: Self = Self {
        extensions: &[],
        owns: |_, _| Some(Ownership::Usual),
        is_test: |_, file| is_named_as_a_test(file),
        manifests: &[],
        rerun: |_| None,
        reports_the_unselected_as_skipped: false,
        wrote: |_, _| false,
        place: |_, _| None,
        recognise: |_, _| None,
        title_search: |_, _| None,
        naming: CaseNaming::BY_CLASS,
        recipe: |_, _| None,
        toolchain: None,
    };

    /// How sure it is that it runs a file, which may be of any kind.
    pub fn ownership(&self, repository: &RunnerView<'_>, file: &RepoPath) -> Option<Ownership> {
        if !self.extensions.contains(&file.extension()) {
            return None;
        }
        (self.owns)(repository, file)
    }
}

/// Why a file may be a runner's, from the weakest reason to the strongest. Of two runners with the
/// same reason, the one that is listed first has the file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ownership {
    /// It can run files of this kind.
    Possible,
    /// It is what files of this kind are run with, when nothing says otherwise.
    Usual,
    /// The file's project uses it.
    Project {
        /// How deep the project's folder is, since the nearest project decides.
        depth: usize,
        /// The project runs its tests with it, and does not merely depend on it.
        is_default: bool,
    },
    /// The file is in the folder that its configuration names.
    Folder,
    /// The file itself says so, by an import or its name.
    Certain,
}

/// How to look for a case that only its titles identify.
#[derive(Clone, Copy, Debug)]
pub struct TitleSearch {
    /// What to tell the user when no single file holds the titles.
    pub remedy: &'static str,
    /// Each suite of the report is one file, so its cases are looked for together.
    pub suite_is_one_file: bool,
}

impl TitleSearch {
    pub const fn with_remedy(remedy: &'static str) -> Self {
        Self {
            remedy,
            suite_is_one_file: false,
        }
    }

    /// For TAP, which many runners write and which does not say who wrote it.
    pub fn in_tap(reading: &ReportContext<'_>, _: &ReportCase<'_>) -> Option<Self> {
        let remedy = "no single test file holds its title; make the title unique, use a reporter \
                      that names files, or add a rule under `runners.rules`";
        (reading.report.dialect == Dialect::Tap).then_some(Self::with_remedy(remedy))
    }
}

/// A command that prints a version.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Toolchain {
    pub program: &'static str,
    pub argument: &'static str,
}

impl Toolchain {
    /// `PROGRAM --version`.
    pub const fn version_of(program: &'static str) -> Self {
        Self {
            program,
            argument: "--version",
        }
    }
}

/// Commands that run a project's tests on a fresh CI machine, so that they write a report.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// What users call the runner.
    pub name: &'static str,
    /// Where the commands run.
    pub folder: String,
    /// What a fresh machine needs first.
    pub setup: Vec<String>,
    pub test: String,
    /// A path or glob, relative to `folder`.
    pub reports: &'static str,
}

impl Recipe {
    /// The folder is filled in by whoever asked the runner for it.
    pub fn new(name: &'static str, test: impl Into<String>, reports: &'static str) -> Self {
        Self {
            name,
            folder: String::new(),
            setup: Vec::new(),
            test: test.into(),
            reports,
        }
    }

    /// Adds commands that run before the tests.
    pub fn after(mut self, setup: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.setup.extend(setup.into_iter().map(Into::into));
        self
    }
}
