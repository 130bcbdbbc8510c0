//! A class name is a module's dotted path from a root that the report does not give, so one root
//! is chosen for a whole run.

use std::{borrow::Cow, sync::Arc};

use claimgate_model::evidence::RepoPath;
use claimgate_reports::model::{Dialect, ReportCase};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::naming::{self, dotted, function_of};
use crate::runner::{
    Candidates, PathNames, PlacedIn, Placement, ReportContext, RunnerView, SET_A_ROOT, SuffixIndex,
    candidates,
};

const REMEDY: &str = "no file fits its module under this run's root; commit the file, or set \
                          `runners.roots` or `runners.rules` in the claims file";

/// Cases that are checked against the sources to choose between roots that fit equally well.
const TIE_BREAKERS: usize = 2000;
const MAX_NAME_PARTS: usize = 32;

/// Places a case that a Python runner wrote. The module comes first, because `file` is the base
/// class's for an inherited test.
pub fn place_own_case(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    let by_module = place_by_module(reading, case);
    if naming::of_unittest(case).is_some() {
        return Some(by_module.unwrap_or(Placement::nowhere(REMEDY)));
    }
    let Some(by_module) = by_module else {
        let gives_a_path = !reading.stated_file(case).is_empty() || case.class.ends_with(".py");
        return (!gives_a_path).then(|| Placement::nowhere(REMEDY));
    };
    if let PlacedIn::OneOf(files) = &by_module.target
        && let Some(by_path) = reading.place_by_stated_file(case)
        && matches!(&by_path.target, PlacedIn::File(file) if files.binary_search(file).is_ok())
    {
        return Some(by_path);
    }
    Some(by_module)
}

/// Places a case of unknown origin, if its module defines it.
pub fn place_if_borne_out(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    if reading.report.dialect != Dialect::Junit {
        return None;
    }
    let found = place_by_module(reading, case)?;
    let mut candidates = found.target.candidates().iter();
    let is_borne_out = naming::of_unittest(case).is_some()
        || candidates.any(|file| holds(reading.repository, file, case));
    is_borne_out.then_some(found)
}

fn place_by_module(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    let runs = reading.once(runs_of);
    let module = runs.get(&run_of(reading, case))?.get(&*dotted(case))?;
    match module.only {
        Some(module_length) => {
            let basis = "its module, from the root that fits the whole run";
            let found = Placement::among_shared(Arc::clone(&module.fitting), basis, SET_A_ROOT);
            Some(Placement {
                holds_for_class: !naming::may_be_unittests(case.class),
                ..found.after_module(module_length)
            })
        }
        None if module.fitting.is_empty() && case.outcome.is_failure() => {
            Placement::unplaced_shared(Arc::clone(&module.all), REMEDY).found()
        }
        None => Placement::unplaced_shared(Arc::clone(&module.fitting), SET_A_ROOT).found(),
    }
}

/// Whether the source defines the case's function or class.
fn holds(repository: &RunnerView<'_>, file: &RepoPath, case: &ReportCase<'_>) -> bool {
    let class = case.class.rsplit('.').next().unwrap_or_default();
    let names = PathNames::of(repository, file);
    names.has_ending(function_of(case.name)) || names.has_ending(class)
}

/// pytest writes one suite for a run, so a merged report may hold several.
fn run_of(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<usize> {
    (reading.report.dialect == Dialect::Pytest).then_some(case.suite)
}

/// The files that a dotted name may mean in one run.
struct ModuleFiles {
    all: Candidates,
    /// Those under the roots that fit the run best.
    fitting: Candidates,
    /// When one root fits best and has one such file: the length of the module's name.
    only: Option<usize>,
}

type ModulesByName = HashMap<String, ModuleFiles>;

fn runs_of(reading: &ReportContext<'_>) -> HashMap<Option<usize>, Arc<ModulesByName>> {
    let mut names: HashMap<_, Vec<_>> = HashMap::default();
    for group in 0..reading.report.group_count() {
        for case in reading.report.cases_of(group) {
            let run = names.entry(run_of(reading, &case)).or_default();
            run.push(dotted(&case));
            if !naming::may_be_unittests(case.class) {
                break;
            }
        }
    }
    let mut runs = HashMap::default();
    for (run, mut names) in names {
        names.sort_unstable();
        names.dedup();
        let cases: Vec<ReportCase<'_>> = match run {
            Some(suite) => reading.cases_of_suite(suite).take(TIE_BREAKERS).collect(),
            None => reading.report.cases().take(TIE_BREAKERS).collect(),
        };
        // Twin packages write the same report, whose names fit every twin.
        let tests = Vec::from_iter(cases.iter().flat_map(|case| [case.class, case.name]));
        let (root, count) = (reading.root(), names.len());
        let question = format!(
            "{root:?} {count}\0{}\0{}",
            names.join("\0"),
            tests.join("\0")
        );
        let answer = || modules(reading, &names, &cases);
        let modules = reading.repository.remember(&modules, &question, answer);
        runs.insert(run, modules);
    }
    runs
}

fn modules(
    reading: &ReportContext<'_>,
    names: &[Cow<'_, str>],
    cases: &[ReportCase<'_>],
) -> ModulesByName {
    let repository = reading.repository;
    let files = repository.once(files_by_module);
    let names = Vec::from_iter(names.iter().map(|name| &**name));
    let root = reading.root();
    let found = repository.in_parallel(&names, |name| meanings(repository, root, &files, name));
    let by_name = HashMap::from_iter(names.into_iter().zip(found));
    let mut roots = leaders(by_name.values().flatten().map(|meaning| meaning.root));
    if roots.len() > 1 {
        let mut votes = Vec::from_iter(roots.iter().copied());
        for case in cases {
            let meanings = by_name.get(&*dotted(case)).into_iter().flatten();
            let bearing_out = meanings.filter(|meaning| {
                roots.contains(meaning.root) && holds(repository, meaning.file, case)
            });
            votes.extend(bearing_out.map(|meaning| meaning.root));
        }
        roots = leaders(votes);
    }
    let modules = by_name.iter().map(|(name, meanings)| {
        let is_fitting = |meaning: &&ModuleMeaning<'_>| roots.contains(meaning.root);
        let fitting = Vec::from_iter(meanings.iter().filter(is_fitting));
        let all = candidates(meanings.iter().map(|meaning| meaning.file.clone()));
        let module = ModuleFiles {
            fitting: if fitting.len() == meanings.len() {
                Arc::clone(&all)
            } else {
                candidates(fitting.iter().map(|meaning| meaning.file.clone()))
            },
            all,
            only: match fitting[..] {
                [only] if roots.len() == 1 => Some(only.module_length),
                _ => None,
            },
        };
        (name.to_string(), module)
    });
    modules.collect()
}

/// The roots with the most votes.
fn leaders<'a>(votes: impl IntoIterator<Item = &'a str>) -> HashSet<&'a str> {
    let mut counts: HashMap<_, _> = votes.into_iter().counts_with_hasher(Default::default());
    let most = counts.values().copied().max();
    counts.retain(|_, count| Some(*count) == most);
    counts.into_keys().collect()
}

/// A file that a dotted name may mean.
struct ModuleMeaning<'a> {
    root: &'a str,
    file: &'a RepoPath,
    module_length: usize,
}

/// Under each root, the longest start of the name that is a file.
fn meanings<'a>(
    repository: &RunnerView<'_>,
    fixed_root: Option<&str>,
    files: &'a SuffixIndex,
    dotted: &str,
) -> Vec<ModuleMeaning<'a>> {
    let dots = dotted.rmatch_indices('.').map(|(dot, _)| dot);
    let ends = [dotted.len()].into_iter().chain(dots);
    let mut meanings = Vec::new();
    let mut taken_by_longer = HashSet::default();
    for module_length in ends.filter(|&end| end > 0).take(MAX_NAME_PARTS) {
        let class = dotted[module_length..].split('.').nth(1);
        for (root, file) in files.ending_with(&dotted[..module_length]) {
            if fixed_root.is_none_or(|fixed| root.trim_end_matches('/') == fixed)
                && !taken_by_longer.contains(root)
                && class.is_none_or(|class| may_be_a_class(repository, file, class))
            {
                meanings.push(ModuleMeaning {
                    root,
                    file,
                    module_length,
                });
            }
        }
        taken_by_longer.extend(meanings.iter().map(|meaning| meaning.root));
    }
    meanings
}

/// `tests.test_x` is not a class `test_x` of some `tests.py`.
fn may_be_a_class(repository: &RunnerView<'_>, file: &RepoPath, name: &str) -> bool {
    !name.starts_with(char::is_lowercase) || PathNames::of(repository, file).contains(name)
}

fn files_by_module(repository: &RunnerView<'_>) -> SuffixIndex {
    SuffixIndex::of_modules(repository.files_with(&["py"]), ".py")
}
