//! Finds the target that each suite of results came from. Targets are positions in `targets`.

use claimgate_reports::model::RecordKind;
use foldhash::{HashMap, HashSet};

use super::{
    modules::TargetModules,
    place::DocTest,
    targets::{CargoTarget, TargetKind, targets},
};
use crate::runner::{ReportContext, RunnerView, narrow};

type TargetsByName = HashMap<String, Vec<usize>>;

fn grouped(
    repository: &RunnerView<'_>,
    names: impl Fn(&CargoTarget) -> Vec<String>,
) -> TargetsByName {
    let mut groups = TargetsByName::default();
    for (position, target) in repository.once(targets).iter().enumerate() {
        for name in names(target) {
            groups.entry(name).or_default().push(position);
        }
    }
    groups
}

pub fn by_nextest_id(repository: &RunnerView<'_>) -> TargetsByName {
    grouped(repository, |target| vec![target.nextest_id()])
}

fn by_binary(repository: &RunnerView<'_>) -> TargetsByName {
    grouped(repository, |target| vec![target.binary()])
}

/// By the full names of the tests that their sources declare.
pub fn by_test(repository: &RunnerView<'_>) -> TargetsByName {
    grouped(repository, |target| {
        let files = TargetModules::of(repository, target).tests(repository);
        files.into_iter().flat_map(|file| file.tests).collect()
    })
}

/// For each suite of a log, the targets that it may be. Two packages can print the same header.
/// The sources, and then the `unittests` header that opened the package, tell them apart.
pub fn targets_of_suites(reading: &ReportContext<'_>) -> Vec<Vec<usize>> {
    let all = reading.repository.once(targets);
    let mut open_package: Option<&str> = None;
    let mut seen = HashSet::default();
    let mut found = Vec::new();
    for (position, suite) in reading.report.suites.iter().enumerate() {
        if suite.starts_invocation {
            open_package = None;
            seen.clear();
        }
        let has_a_header = !reading.report.suite_name(position).is_empty();
        let mut candidates = if has_a_header {
            by_header(reading, position)
        } else {
            by_declared_tests(reading, position)
        };
        let comes_next = |target: &usize| {
            Some(all[*target].package.folder.as_str()) == open_package && !seen.contains(target)
        };
        if has_a_header && candidates.iter().all(|&at| all[at].follows_unit_tests) {
            narrow(&mut candidates, comes_next);
        }
        open_package = match candidates[..] {
            [only] if !suite.documentation && seen.insert(only) => Some(&all[only].package.folder),
            _ => None,
        };
        found.push(candidates);
    }
    found
}

fn by_header(reading: &ReportContext<'_>, position: usize) -> Vec<usize> {
    let (repository, report) = (reading.repository, reading.report);
    let suite = &report.suites[position];
    let binary = report.suite_name(position).replace('-', "_");
    let root_file = report.text(suite.file);
    let fits = |target: &CargoTarget| match reading.root() {
        Some(root) if target.root.within(root).is_none() => false,
        _ if suite.documentation => target.kind == TargetKind::Lib,
        _ if root_file.is_empty() => true,
        _ => repository.file_in(&target.package.folder, root_file) == Some(&target.root),
    };
    let all = repository.once(targets);
    let named = repository.once(by_binary).get(&binary).cloned();
    let mut candidates = named.unwrap_or_default();
    candidates.retain(|&target| fits(&all[target]));
    if candidates.len() > 1 {
        let declaring = by_declared_tests(reading, position);
        narrow(&mut candidates, |target| declaring.contains(target));
    }
    candidates
}

/// The targets that declare all of a suite's tests. A name that no source declares comes from a
/// macro, and rules nothing out.
fn by_declared_tests(reading: &ReportContext<'_>, suite: usize) -> Vec<usize> {
    let mut candidates: Option<Vec<usize>> = None;
    for case in reading.cases_of_suite(suite) {
        if case.role != RecordKind::Test || DocTest::named(case.name).is_some() {
            continue;
        }
        if let Some(declaring) = reading.repository.once(by_test).get(case.name) {
            let remaining = candidates.get_or_insert_with(|| declaring.clone());
            remaining.retain(|target| declaring.contains(target));
        }
    }
    candidates.unwrap_or_default()
}
