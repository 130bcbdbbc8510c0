//! Finds the target that a suite of results came from, and each test's file in it.

use std::cell::OnceCell;

use foldhash::{HashMap, HashSet};

use super::{
    doc_test,
    packages::{Kind, Target, module_file, scanned},
    targets,
};
use crate::{
    evidence::RepoPath,
    formats::model::{Case, Role},
    runners::{Index, Placement, Target as Place, paths::Paths, placer::Context},
};

const REMEDY: &str = "no single target holds it; keep cargo's headers in the log with `cargo test 2>&1`, or use nextest";
const BASIS: &str = "its test binary, and that target's modules";

fn grouped(
    index: &Index<'_>,
    keys: impl Fn(&Target) -> Vec<String>,
) -> HashMap<String, Vec<usize>> {
    let mut groups: HashMap<_, Vec<_>> = HashMap::default();
    for (position, target) in targets(index).iter().enumerate() {
        keys(target)
            .into_iter()
            .for_each(|key| groups.entry(key).or_default().push(position));
    }
    groups
}

fn named<'i>(index: &'i Index<'_>, key: &str) -> &'i [usize] {
    let keys = |target: &Target| {
        let (package, name) = (&target.package.name, &target.name);
        let id = match target.kind {
            Kind::Lib => package.clone(),
            Kind::Test => format!("{package}::{name}"),
            other => format!("{package}::{}/{name}", other.word()),
        };
        vec![
            format!("binary {}", target.binary()),
            format!("nextest {id}"),
        ]
    };
    index
        .caches
        .rust
        .by_name
        .get_or_init(|| grouped(index, keys))
        .get(key)
        .map_or(&[], Vec::as_slice)
}

/// Each of a target's files with the full names of its tests.
fn tests_of(index: &Index<'_>, target: &Target) -> Vec<(RepoPath, Vec<String>)> {
    let files = target.modules(index).prefixes.iter().map(|(file, prefix)| {
        (
            file.clone(),
            Vec::from_iter(
                scanned(index, file)
                    .tests
                    .iter()
                    .map(|test| format!("{prefix}{}", test.name)),
            ),
        )
    });
    let mut files: Vec<_> = files.filter(|(_, tests)| !tests.is_empty()).collect();
    files.sort();
    files
}

/// The targets whose sources declare a test.
fn declaring<'i>(index: &'i Index<'_>, test: &str) -> &'i [usize] {
    let keys = |target: &Target| {
        tests_of(index, target)
            .into_iter()
            .flat_map(|(_, tests)| tests)
            .collect()
    };
    index
        .caches
        .rust
        .by_test
        .get_or_init(|| grouped(index, keys))
        .get(test)
        .map_or(&[], Vec::as_slice)
}

/// The files that may hold a test, and the length of their module's name.
fn files_of(index: &Index<'_>, target: &Target, test: &str) -> (Vec<RepoPath>, usize) {
    let modules = target.modules(index);
    let mut lengths = test.rmatch_indices("::").map(|(at, _)| at + 2).chain([0]);
    let Some((files, length)) =
        lengths.find_map(|length| Some((modules.files.get(&test[..length])?, length)))
    else {
        return (Vec::new(), 0);
    };
    let local = &test[length..];
    let declaring = Vec::from_iter(
        files
            .iter()
            .filter(|file| index.declared(file).iter().any(|own| own == local))
            .cloned(),
    );
    if !declaring.is_empty() {
        return (declaring, length);
    }
    // A macro may have declared the module.
    let beside = local
        .split_once("::")
        .zip(files.first())
        .and_then(|((module, _), file)| {
            let folders = [
                format!("{}/{}", file.folder(), file.stem()),
                file.folder().into(),
            ];
            let found = folders
                .iter()
                .find_map(|folder| module_file(index, folder, module))?;
            index
                .declared(found)
                .iter()
                .any(|own| *own == local[module.len() + 2..])
                .then(|| (vec![found.clone()], length + module.len() + 2))
        });
    beside.unwrap_or((files.clone(), length))
}

fn place_in(context: &Context<'_>, candidates: &[usize], case: &Case<'_>) -> Placement {
    let index = context.index;
    let candidates = Vec::from_iter(candidates.iter().map(|&position| &targets(index)[position]));
    if case.role == Role::Whole {
        let mut files: Vec<_> = candidates
            .iter()
            .flat_map(|target| tests_of(index, target))
            .collect();
        if files.is_empty() {
            files = candidates
                .iter()
                .map(|target| (target.root.clone(), Vec::new()))
                .collect();
        }
        let crashed = context.crashed(case.suite, files);
        return if candidates.len() == 1 {
            crashed
        } else {
            Placement::doubting(crashed.target.candidates().to_vec(), REMEDY)
        };
    }
    let (files, lengths): (Vec<_>, Vec<_>) = candidates
        .iter()
        .map(|target| files_of(index, target, case.name))
        .unzip();
    let placement = Placement::among(files.concat(), BASIS, REMEDY);
    if placement.target.credited().is_empty() {
        placement
    } else {
        placement.after_module(lengths[0])
    }
}

#[derive(Default)]
pub struct Placer {
    /// For each suite of a log, the targets that it may be.
    suites: OnceCell<Vec<Vec<usize>>>,
    doc_paths: OnceCell<Paths>,
}

impl Placer {
    pub fn place_from_nextest(&self, context: &Context<'_>, case: &Case<'_>) -> Option<Placement> {
        place_in(
            context,
            named(context.index, &format!("nextest {}", case.class)),
            case,
        )
        .found()
    }

    pub fn place_from_log(&self, context: &Context<'_>, case: &Case<'_>) -> Placement {
        let Context {
            index,
            report,
            name,
            ..
        } = *context;
        let suite = &report.suites[case.suite];
        let candidates = &self.suites.get_or_init(|| suites(context))[case.suite];
        if let Some((path, _)) = doc_test(case.name) {
            // Paths start at the workspace, and before Rust 1.72 at the package.
            let in_package = candidates
                .iter()
                .map(|&position| &targets(index)[position].package)
                .filter_map(|package| {
                    let from_workspace = index
                        .file_in(&package.workspace, path)
                        .filter(|file| file.within(&package.folder).is_some());
                    from_workspace
                        .or_else(|| index.file_in(&package.folder, path))
                        .cloned()
                });
            let paths = || {
                index.resolve_paths(
                    name,
                    report
                        .cases()
                        .filter_map(|case| Some(doc_test(case.name)?.0)),
                )
            };
            let basis = "the path in its name";
            let found = Placement::among(in_package.collect(), basis, REMEDY)
                .found()
                .or_else(|| self.doc_paths.get_or_init(paths).place(path, basis));
            return found.unwrap_or(Placement::new(Place::Nowhere, REMEDY));
        }
        if suite.documentation {
            let files = candidates
                .iter()
                .flat_map(|&position| targets(index)[position].modules(index).prefixes.keys());
            let files = files
                .filter(|file| scanned(index, file).has_doc_tests)
                .cloned()
                .collect();
            return Placement::doubting(
                files,
                "the doc tests failed as a whole; see cargo's output",
            );
        }
        if suite.imitated
            && case.outcome.proves()
            && !declaring(index, case.name)
                .iter()
                .any(|target| candidates.contains(target))
        {
            return Placement::new(
                Place::Nowhere,
                "a test printed this line, and no source declares it; run without `--nocapture`",
            );
        }
        place_in(context, candidates, case)
    }
}

/// Two packages can print the same header. The sources, and then the `unittests` header that
/// opened the package, tell them apart.
fn suites(context: &Context<'_>) -> Vec<Vec<usize>> {
    let Context {
        index,
        report,
        name,
        ..
    } = *context;
    let all = targets(index);
    let root = index.root_for(name);
    let mut package: Option<&str> = None;
    let mut seen = HashSet::default();
    let each = report.suites.iter().enumerate().map(|(position, suite)| {
        if suite.starts_invocation {
            package = None;
            seen.clear();
        }
        let (binary, file) = (report.text(suite.name), report.text(suite.file));
        let tests = || {
            context
                .cases_of_suite(position)
                .filter(|case| case.role == Role::Test && doc_test(case.name).is_none())
        };
        let mut candidates = named(index, &format!("binary {}", binary.replace('-', "_"))).to_vec();
        candidates.retain(|&target| match &all[target] {
            target if root.is_some_and(|root| target.root.within(root).is_none()) => false,
            target if suite.documentation => target.kind == Kind::Lib,
            target => {
                file.is_empty() || index.file_in(&target.package.folder, file) == Some(&target.root)
            }
        });
        if binary.is_empty() || candidates.len() > 1 {
            // A name that no source declares comes from a macro, and rules nothing out.
            let declared: Vec<&[usize]> = tests()
                .map(|case| declaring(index, case.name))
                .filter(|targets| !targets.is_empty())
                .collect();
            if binary.is_empty() {
                candidates = declared
                    .first()
                    .map(|targets| targets.to_vec())
                    .unwrap_or_default();
            }
            let declares_all =
                |target: &usize| declared.iter().all(|targets| targets.contains(target));
            if binary.is_empty() || candidates.iter().any(declares_all) {
                candidates.retain(declares_all);
            }
        }
        let follows = |target: &usize| {
            Some(all[*target].package.folder.as_str()) == package && !seen.contains(target)
        };
        let rivals_announce = candidates
            .iter()
            .all(|&target| all[target].kind == Kind::Test && all[target].package.has_unit_tests);
        if !binary.is_empty() && rivals_announce && candidates.iter().any(follows) {
            candidates.retain(follows);
        }
        package = match candidates[..] {
            [only] if !suite.documentation => {
                seen.insert(only).then_some(&all[only].package.folder)
            }
            _ => None,
        };
        candidates
    });
    each.collect()
}
