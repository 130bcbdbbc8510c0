//! A class name is a module's dotted path from a root that the report does not give, so one root
//! is chosen for a whole run.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use crate::{
    evidence::RepoPath,
    formats::model::{Case, Dialect},
    runners::kit::{
        Candidates, PathNames, Placement, Reading, Repository, SET_A_ROOT, SuffixIndex, candidates,
        declared_by_outline,
    },
};

pub const REMEDY: &str = "no file fits its module under this run's root; commit the file, or set \
                          `runners.roots` or `runners.rules` in the claims file";

/// Cases that are checked against the sources to choose between roots that fit equally well.
const TIE_BREAKERS: usize = 2000;
const MAX_NAME_PARTS: usize = 32;

pub fn place_by_module(reading: &Reading<'_>, case: &Case<'_>) -> Option<Placement> {
    let runs = reading.once(runs_of);
    let module = runs.get(&run_of(reading, case))?.get(dotted(case))?;
    match module.only {
        Some(module_length) => {
            let basis = "its module, from the root that fits the whole run";
            let found = Placement::among_shared(Arc::clone(&module.fitting), basis, SET_A_ROOT);
            Some(found.after_module(module_length).for_whole_class())
        }
        None if module.fitting.is_empty() && case.outcome.is_failure() => {
            Placement::doubting_shared(Arc::clone(&module.all), REMEDY).found()
        }
        None => Placement::doubting_shared(Arc::clone(&module.fitting), SET_A_ROOT).found(),
    }
}

/// Whether the source defines the case's function or class.
pub fn holds(repository: &Repository<'_>, file: &RepoPath, case: &Case<'_>) -> bool {
    let function = case.name.split(['[', ' ', '(']).next().unwrap_or_default();
    let class = case.class.rsplit('.').next().unwrap_or_default();
    let names = repository.per_file(file, own_names);
    names.contains(function) || names.contains(class)
}

fn own_names(repository: &Repository<'_>, file: &RepoPath) -> HashSet<String> {
    let declared = repository.per_file(file, declared_by_outline);
    declared.iter().map(|one| one.own_name().into()).collect()
}

/// A collection error has no class, and the module as its name.
fn dotted<'a>(case: &Case<'a>) -> &'a str {
    if case.class.is_empty() {
        case.name
    } else {
        case.class
    }
}

/// pytest writes one suite for a run, so a merged report may hold several.
fn run_of(reading: &Reading<'_>, case: &Case<'_>) -> Option<usize> {
    (reading.report.dialect == Dialect::Pytest).then_some(case.suite)
}

/// The files that a dotted name may mean in one run.
struct Module {
    all: Candidates,
    /// Those under the roots that fit the run best.
    fitting: Candidates,
    /// When one root fits best and has one such file: the length of the module's name.
    only: Option<usize>,
}

type Modules = HashMap<String, Module>;

fn runs_of(reading: &Reading<'_>) -> HashMap<Option<usize>, Arc<Modules>> {
    let mut names: HashMap<_, Vec<&str>> = HashMap::default();
    for case in reading.report.samples() {
        let run = names.entry(run_of(reading, &case)).or_default();
        run.push(dotted(&case));
    }
    let mut runs = HashMap::default();
    for (run, mut names) in names {
        names.sort_unstable();
        names.dedup();
        let cases: Vec<Case<'_>> = match run {
            Some(suite) => reading.cases_of_suite(suite).take(TIE_BREAKERS).collect(),
            None => reading.report.cases().take(TIE_BREAKERS).collect(),
        };
        // Twin packages write the same report, whose names fit every twin.
        let tests = Vec::from_iter(cases.iter().map(|case| (case.class, case.name)));
        let question = format!("{:?}{names:?}{tests:?}", reading.root());
        let answer = || modules(reading, &names, &cases);
        let modules = reading.repository.remember(&modules, &question, answer);
        runs.insert(run, modules);
    }
    runs
}

fn modules(reading: &Reading<'_>, names: &[&str], cases: &[Case<'_>]) -> Modules {
    let repository = reading.repository;
    let files = repository.once(files_by_module);
    let meanings_of = |&name| (name, meanings(reading, &files, name));
    let by_name: HashMap<&str, Vec<Meaning<'_>>> = names.iter().map(meanings_of).collect();
    let mut roots = leaders(by_name.values().flatten().map(|meaning| meaning.root));
    if roots.len() > 1 {
        let mut votes = Vec::from_iter(roots.iter().copied());
        for case in cases {
            let meanings = by_name.get(dotted(case)).into_iter().flatten();
            let bearing_out = meanings.filter(|meaning| {
                roots.contains(meaning.root) && holds(repository, meaning.file, case)
            });
            votes.extend(bearing_out.map(|meaning| meaning.root));
        }
        roots = leaders(votes);
    }
    let modules = by_name.iter().map(|(name, meanings)| {
        let is_fitting = |meaning: &&Meaning<'_>| roots.contains(meaning.root);
        let fitting = Vec::from_iter(meanings.iter().filter(is_fitting));
        let module = Module {
            all: candidates(meanings.iter().map(|meaning| meaning.file.clone())),
            fitting: candidates(fitting.iter().map(|meaning| meaning.file.clone())),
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
    let mut counts: HashMap<&str, usize> = HashMap::default();
    for root in votes {
        *counts.entry(root).or_default() += 1;
    }
    let most = counts.values().copied().max();
    counts.retain(|_, count| Some(*count) == most);
    counts.into_keys().collect()
}

/// A file that a dotted name may mean.
struct Meaning<'a> {
    root: &'a str,
    file: &'a RepoPath,
    module_length: usize,
}

/// Under each root, the longest start of the name that is a file.
fn meanings<'a>(reading: &Reading<'_>, files: &'a SuffixIndex, dotted: &str) -> Vec<Meaning<'a>> {
    let fixed_root = reading.root();
    let dots = dotted.rmatch_indices('.').map(|(dot, _)| dot);
    let ends = [dotted.len()].into_iter().chain(dots);
    let mut meanings = Vec::new();
    let mut taken_by_longer = HashSet::default();
    for module_length in ends.filter(|&end| end > 0).take(MAX_NAME_PARTS) {
        let class = dotted[module_length..].split('.').nth(1);
        for (root, file) in files.ending_with(&dotted[..module_length]) {
            if fixed_root.is_none_or(|fixed| root.trim_end_matches('/') == fixed)
                && !taken_by_longer.contains(root)
                && class.is_none_or(|class| may_be_a_class(reading.repository, file, class))
            {
                meanings.push(Meaning {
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
fn may_be_a_class(repository: &Repository<'_>, file: &RepoPath, name: &str) -> bool {
    !name.starts_with(char::is_lowercase) || PathNames::of(repository, file).contains(name)
}

/// Folder names may hold dots, so slashes become dots and not the reverse.
fn files_by_module(repository: &Repository<'_>) -> SuffixIndex {
    let module = |file: &RepoPath| file.as_str().trim_end_matches(".py").replace('/', ".");
    SuffixIndex::new(repository.files_with(&["py"]), module)
}
