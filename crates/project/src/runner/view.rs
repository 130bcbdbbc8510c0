//! What a runner may know about the repository, and about the report that is being placed. Each
//! part is worked out once, when first needed.

use std::{
    ops::Deref,
    sync::{Arc, OnceLock},
};

use claimgate_model::evidence::{RepoPath, RunnerSettings, TestRef};
use claimgate_reports::model::{RecordKind, Report, ReportCase};
use foldhash::HashMap;
use itertools::Itertools;

use super::{
    paths::{ReportPaths, has_extension},
    placement::{PlacedIn, Placement},
};
use crate::{
    ecosystems::signs,
    outline::Outline,
    tree::{SourceTree, Unreadable, memo::Answers},
};

pub type FilesByName = HashMap<String, Vec<RepoPath>>;

/// A tree, with what the claims file and this machine add to it.
pub struct RunnerView<'a> {
    tree: SourceTree<'a>,
    pub settings: &'a RunnerSettings,
    claimed: HashMap<&'a RepoPath, Vec<&'a TestRef>>,
    checkout: String,
    missing: OnceLock<Unreadable>,
}

impl<'a> Deref for RunnerView<'a> {
    type Target = SourceTree<'a>;

    fn deref(&self) -> &Self::Target {
        &self.tree
    }
}

impl<'a> RunnerView<'a> {
    pub fn new(
        tree: SourceTree<'a>,
        settings: &'a RunnerSettings,
        claimed: impl IntoIterator<Item = &'a TestRef>,
        checkout: &str,
    ) -> Self {
        let by_file = claimed.into_iter().map(|test| (&test.source, test));
        Self {
            tree,
            settings,
            claimed: by_file.into_group_map_with_hasher(Default::default()),
            checkout: format!("{}/", checkout.replace('\\', "/").trim_end_matches('/')),
            missing: OnceLock::new(),
        }
    }

    /// The checkout's absolute path, with forward slashes and one at its end.
    pub fn checkout(&self) -> &str {
        &self.checkout
    }

    /// A link or a huge file tells a runner nothing. A missing one makes placement fail.
    pub fn text(&self, file: &RepoPath) -> String {
        self.or_nothing(self.tree.text(file))
    }

    /// Likewise.
    pub fn outline(&self, file: &RepoPath) -> Arc<Outline> {
        self.or_nothing(self.tree.outline(file))
    }

    /// Likewise.
    pub fn parsed<F, T>(&self, file: &RepoPath, parse: F) -> Arc<T>
    where
        F: Fn(&RepoPath, &str) -> T + 'static,
        T: Default + Send + Sync + 'static,
    {
        self.or_nothing(self.tree.parsed(file, parse))
    }

    fn or_nothing<T: Default>(&self, read: Result<T, Unreadable>) -> T {
        read.unwrap_or_else(|cause| {
            if cause.is_missing() {
                self.missing.get_or_init(|| cause);
            }
            T::default()
        })
    }

    /// The first file that a runner asked for and the clone lacks.
    pub fn missing(&self) -> Option<&Unreadable> {
        self.missing.get()
    }

    /// Calls a function once, and remembers its value.
    pub fn once<F, T>(&self, function: F) -> Arc<T>
    where
        F: Fn(&RunnerView<'_>) -> T + 'static,
        T: Send + Sync + 'static,
    {
        self.remember(&function, "", || function(self))
    }

    /// Calls a function once for each file, and remembers its values.
    pub fn per_file<F, T>(&self, file: &RepoPath, function: F) -> Arc<T>
    where
        F: Fn(&RunnerView<'_>, &RepoPath) -> T + 'static,
        T: Send + Sync + 'static,
    {
        self.remember(&function, file.as_str(), || function(self, file))
    }

    /// Calls a function once for each name, and remembers its values.
    pub fn per_name<F, T>(&self, name: &str, function: F) -> Arc<T>
    where
        F: Fn(&RunnerView<'_>, &str) -> T + 'static,
        T: Send + Sync + 'static,
    {
        self.remember(&function, name, || function(self, name))
    }

    /// Files each of these under the names that it has, which are worked out in parallel.
    pub fn by_name<'f>(
        &self,
        files: impl IntoIterator<Item = &'f RepoPath>,
        names_of: impl Fn(&RepoPath) -> Vec<String> + Sync,
    ) -> FilesByName {
        let files = Vec::from_iter(files);
        let mut by_name = FilesByName::default();
        for (&file, names) in files.iter().zip(self.in_parallel(&files, names_of)) {
            for name in names {
                let namesakes = by_name.entry(name).or_default();
                namesakes.extend((namesakes.last() != Some(file)).then(|| file.clone()));
            }
        }
        by_name
    }

    /// The files of one name in an index, which is made once.
    pub fn look_up<F>(&self, index: F, name: &str) -> Vec<RepoPath>
    where
        F: Fn(&RunnerView<'_>) -> FilesByName + 'static,
    {
        self.once(index).get(name).cloned().unwrap_or_default()
    }

    pub fn has_tests(&self, file: &RepoPath) -> bool {
        self.outline(file).tests().next().is_some()
    }

    /// The files with these extensions that may hold tests.
    pub fn test_files_with(
        &self,
        extensions: &'static [&'static str],
    ) -> impl Iterator<Item = &'a RepoPath> {
        self.files_with(extensions)
            .filter(|file| self.may_hold_tests(file))
    }

    /// The tests that claims name in a file.
    pub fn claimed_in(&self, file: &RepoPath) -> &[&'a TestRef] {
        self.claimed.get(file).map_or(&[], Vec::as_slice)
    }

    /// Whether a claim names the file, or its path says that it has to do with tests.
    pub fn may_hold_tests(&self, file: &RepoPath) -> bool {
        self.claimed.contains_key(file) || signs::hints_at_tests(file)
    }

    /// The folder that the settings give for a report's paths.
    pub fn root_for(&self, report: &str) -> Option<&'a str> {
        let report = report.replace('\\', "/");
        let mut roots = self.settings.roots.iter();
        let root = roots.find(|root| root.reports.is_match(&report))?;
        Some(root.root.as_str())
    }
}

pub struct ReportContext<'a> {
    pub repository: &'a RunnerView<'a>,
    /// The report's own path, as the user gave it.
    pub name: &'a str,
    pub report: &'a Report,
    memo: Answers,
}

/// A file with its tests, named as a report would name them.
pub struct TestsOfFile {
    pub file: RepoPath,
    pub tests: Vec<String>,
}

impl<'a> ReportContext<'a> {
    pub fn new(repository: &'a RunnerView<'a>, name: &'a str, report: &'a Report) -> Self {
        Self {
            repository,
            name,
            report,
            memo: Answers::default(),
        }
    }

    /// Calls a function once for this report, and remembers its value.
    pub fn once<F, T>(&self, function: F) -> Arc<T>
    where
        F: Fn(&ReportContext<'_>) -> T + 'static,
        T: Send + Sync + 'static,
    {
        self.memo.get(&function, "", || function(self))
    }

    /// The folder that the settings give for this report's paths.
    pub fn root(&self) -> Option<&'a str> {
        self.repository.root_for(self.name)
    }

    pub fn is_under_its_root(&self, file: &RepoPath) -> bool {
        self.root().is_none_or(|root| file.within(root).is_some())
    }

    pub fn suite_name(&self, case: &ReportCase<'_>) -> &'a str {
        self.report.suite_name(case.suite)
    }

    pub fn cases_of_suite(&self, suite: usize) -> impl Iterator<Item = ReportCase<'a>> + use<'a> {
        let report = self.report;
        let groups = self.once(groups_by_suite).get(&suite).cloned();
        let groups = groups.into_iter().flatten();
        groups.flat_map(|group| report.cases_of(group))
    }

    /// The file that the report gives for a case, or else for the nearest suite around it.
    pub fn stated_file<'c>(&self, case: &ReportCase<'c>) -> &'c str
    where
        'a: 'c,
    {
        if case.file.is_empty() {
            self.file_of_suite(case)
        } else {
            case.file
        }
    }

    pub fn file_of_suite(&self, case: &ReportCase<'_>) -> &'a str {
        let report = self.report;
        report
            .ancestry(case.suite)
            .map(|suite| report.text(report.suites[suite].file))
            .find(|file| !file.is_empty())
            .unwrap_or_default()
    }

    /// Places a case by the file that the report states for it.
    pub fn place_by_stated_file(&self, case: &ReportCase<'_>) -> Option<Placement> {
        self.place_by_path(self.stated_file(case), "its `file` attribute")
    }

    /// Places a path that this report gives as a file, a class or the name of a suite.
    pub fn place_by_path(&self, path: &str, basis: &'static str) -> Option<Placement> {
        if path.is_empty() {
            return None;
        }
        let placement = self.once(paths_of_report).place(path, basis)?;
        Some(placement.for_whole_class())
    }

    /// Places a crash of a suite. It fails the files with a test that it cut short. When it cut
    /// none short and no test failed, nothing says where it came from, so it fails them all.
    pub fn place_crash(&self, suite: usize, files: Vec<TestsOfFile>) -> Placement {
        let tests = self.cases_of_suite(suite);
        let tests = tests.filter(|case| case.role == RecordKind::Test);
        let outcomes = HashMap::from_iter(tests.map(|case| (case.name, case.outcome)));
        let is_hit = |file: &TestsOfFile| {
            let mut own = file.tests.iter().map(|test| outcomes.get(test.as_str()));
            own.any(|outcome| outcome.is_none_or(|outcome| outcome.is_failure()))
        };
        let (hit, spared): (Vec<_>, Vec<_>) = files.into_iter().partition(is_hit);
        let failed = if hit.is_empty() { spared } else { hit };
        if failed.is_empty() {
            return Placement::nowhere(
                "a package or binary failed as a whole, and holds no known test file",
            );
        }
        let files = failed.into_iter().map(|failed| failed.file).collect();
        Placement::new(
            PlacedIn::Each(files),
            "its package or binary failed as a whole",
        )
    }
}

fn groups_by_suite(reading: &ReportContext<'_>) -> HashMap<usize, Vec<usize>> {
    let report = reading.report;
    let suite_of = |group| report.case(group, report.positions(group).start).suite;
    let groups = (0..report.group_count()).map(|group| (suite_of(group), group));
    groups.into_group_map_with_hasher(Default::default())
}

fn paths_of_report(reading: &ReportContext<'_>) -> Arc<ReportPaths> {
    let report = reading.report;
    let mut paths = Vec::from_iter(report.suites.iter().map(|suite| report.text(suite.file)));
    for group in 0..report.group_count() {
        let case = report.case(group, report.positions(group).start);
        paths.push(case.file);
        let suites = report.ancestry(case.suite);
        let outermost = suites.last().map_or("", |suite| report.suite_name(suite));
        let mut names = vec![outermost];
        if reading.stated_file(&case).is_empty() {
            names.extend([case.class, reading.suite_name(&case)]);
        }
        paths.extend(names.into_iter().filter(|name| has_extension(name)));
    }
    ReportPaths::resolve(reading.repository, reading.name, paths.into_iter())
}
