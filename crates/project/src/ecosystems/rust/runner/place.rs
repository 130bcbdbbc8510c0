//! Finds each test's file in the target that ran it.

use std::sync::Arc;

use claimgate_reports::model::{RecordKind, ReportCase};

use super::{
    modules::TargetModules,
    suites::{by_nextest_id, by_test, targets_of_suites},
    targets::{CargoTarget, targets},
};
use crate::runner::{Placement, ReportContext, TestsOfFile, paths::ReportPaths};

const REMEDY: &str = "no single target holds it; keep cargo's headers in the log with \
                      `cargo test 2>&1`, or use nextest";
const IMITATED: &str =
    "a test printed this line, and no source declares it; run without `--nocapture`";

pub fn from_nextest(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    let by_id = reading.repository.once(by_nextest_id);
    let all = reading.repository.once(targets);
    let candidates = by_id.get(case.class)?.iter().map(|&target| &all[target]);
    in_targets(reading, &Vec::from_iter(candidates), case).found()
}

pub fn from_log(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Placement {
    let suite = &reading.report.suites[case.suite];
    let positions = &reading.once(targets_of_suites)[case.suite];
    let all = reading.repository.once(targets);
    let candidates = Vec::from_iter(positions.iter().map(|&target| &all[target]));
    let is_declared = || {
        let by_test = reading.repository.once(by_test);
        let mut declaring = by_test.get(case.name).into_iter().flatten();
        declaring.any(|target| positions.contains(target))
    };
    if let Some(doc_test) = DocTest::named(case.name) {
        doc_test_at(reading, &candidates, doc_test.path)
    } else if suite.documentation {
        failure_of_all_doc_tests(reading, &candidates)
    } else if suite.imitated && case.outcome.proves() && !is_declared() {
        Placement::nowhere(IMITATED)
    } else {
        in_targets(reading, &candidates, case)
    }
}

fn in_targets(
    reading: &ReportContext<'_>,
    candidates: &[&CargoTarget],
    case: &ReportCase<'_>,
) -> Placement {
    if case.role == RecordKind::Whole {
        return crash(reading, candidates, case);
    }
    let repository = reading.repository;
    let holders_in = |target| TargetModules::of(repository, target).holders(repository, case.name);
    let holders = Vec::from_iter(candidates.iter().copied().filter_map(holders_in));
    let prefix_length = holders.first().map_or(0, |first| first.prefix_length);
    let files = holders.into_iter().flat_map(|holders| holders.files);
    let placement = Placement::among(files, "its test binary, and that target's modules", REMEDY);
    if placement.is_credited() {
        placement.after_module(prefix_length)
    } else {
        placement
    }
}

fn crash(
    reading: &ReportContext<'_>,
    candidates: &[&CargoTarget],
    case: &ReportCase<'_>,
) -> Placement {
    let repository = reading.repository;
    let mut files = Vec::new();
    for target in candidates {
        files.extend(TargetModules::of(repository, target).tests(repository));
    }
    if files.is_empty() {
        files.extend(candidates.iter().map(|target| TestsOfFile {
            file: target.root.clone(),
            tests: Vec::new(),
        }));
    }
    let crashed = reading.place_crash(case.suite, files);
    match candidates {
        [_] => crashed,
        _ => Placement::unplaced(crashed.target.candidates().to_vec(), REMEDY),
    }
}

/// Paths start at the workspace, and before Rust 1.72 at the package.
fn doc_test_at(reading: &ReportContext<'_>, candidates: &[&CargoTarget], path: &str) -> Placement {
    let repository = reading.repository;
    let files = candidates.iter().filter_map(|target| {
        let package = &target.package;
        repository
            .file_in(&package.workspace, path)
            .filter(|file| file.within(&package.folder).is_some())
            .or_else(|| repository.file_in(&package.folder, path))
    });
    let basis = "the path in its name";
    Placement::among(files.cloned(), basis, REMEDY)
        .found()
        .or_else(|| reading.once(doc_test_paths).place(path, basis))
        .unwrap_or(Placement::nowhere(REMEDY))
}

fn doc_test_paths(reading: &ReportContext<'_>) -> Arc<ReportPaths> {
    let cases = reading.report.cases();
    let paths = cases.filter_map(|case| Some(DocTest::named(case.name)?.path));
    ReportPaths::resolve(reading.repository, reading.name, paths)
}

fn failure_of_all_doc_tests(reading: &ReportContext<'_>, candidates: &[&CargoTarget]) -> Placement {
    let repository = reading.repository;
    let mut files = Vec::new();
    for target in candidates {
        let modules = TargetModules::of(repository, target);
        files.extend(modules.prefixes.keys().cloned());
    }
    files.retain(|file| repository.outline(file).has_doc_tests);
    Placement::unplaced(files, "the doc tests failed as a whole; see cargo's output")
}

pub struct DocTest<'a> {
    pub path: &'a str,
    /// With its line.
    pub item: &'a str,
}

impl<'a> DocTest<'a> {
    pub fn named(name: &'a str) -> Option<Self> {
        let (path, item) = name.split_once(" - ")?;
        item.contains("(line ").then_some(Self { path, item })
    }
}
