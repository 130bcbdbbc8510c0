//! `cargo test` and nextest. A report gives the test binary; the test's file is found by
//! following that target's modules.

mod packages;
mod place;
mod scan;

use std::sync::OnceLock;

use foldhash::HashMap;
use packages::{Kind, Target, scanned};
pub use place::Placer;

use super::{
    Index,
    index::Memo,
    names::{CaseName, Part, completed},
};
use crate::{
    evidence::{
        RepoPath,
        command::{Command, quoted},
    },
    formats::model::Case,
};

#[derive(Default)]
pub struct Cache {
    targets: OnceLock<Vec<Target>>,
    scans: Memo<scan::Scan>,
    /// For each file, the first target that compiles it.
    homes: OnceLock<HashMap<RepoPath, usize>>,
    /// Positions in `targets`, by binary name and by nextest's id.
    by_name: OnceLock<HashMap<String, Vec<usize>>>,
    /// Positions in `targets`, by the full name of a test.
    by_test: OnceLock<HashMap<String, Vec<usize>>>,
}

fn targets<'i>(index: &'i Index<'_>) -> &'i [Target] {
    index
        .caches
        .rust
        .targets
        .get_or_init(|| packages::targets(index))
}

/// The target that compiles a file, and the start of its tests' names there.
fn home<'i>(index: &'i Index<'_>, file: &RepoPath) -> Option<(&'i Target, &'i str)> {
    let all = targets(index);
    let homes = index.caches.rust.homes.get_or_init(|| {
        let modules = all.iter().enumerate().rev().flat_map(|(position, target)| {
            target
                .modules(index)
                .prefixes
                .keys()
                .map(move |file| (file.clone(), position))
        });
        modules
            .chain(
                all.iter()
                    .enumerate()
                    .map(|(position, target)| (target.root.clone(), position)),
            )
            .collect()
    });
    let target = &all[*homes.get(file)?];
    Some((target, target.modules(index).prefixes.get(file)?))
}

/// The file and the item in `src/auth.rs - auth::ttl (line 3)`.
fn doc_test(name: &str) -> Option<(&str, &str)> {
    name.split_once(" - ")
        .filter(|(_, item)| item.contains("(line "))
}

pub fn name<'r>(
    index: &Index<'_>,
    file: &RepoPath,
    case: &Case<'r>,
    module_length: usize,
) -> CaseName<'r> {
    let full = doc_test(case.name).map_or(case.name, |(_, item)| item);
    let local = match module_length {
        0 => home(index, file)
            .and_then(|(_, prefix)| full.strip_prefix(prefix))
            .unwrap_or(full),
        length => full.get(length..).unwrap_or(full),
    };
    let mut parts: Vec<Part<'r>> = local
        .split("::")
        .map(|part| Part::with_parameters(part, &[' ', '<']))
        .collect();
    // rstest makes a module of a test's instances.
    if let [_, .., last] = &mut parts[..]
        && last
            .instance
            .strip_prefix("case_")
            .is_some_and(|number| number.starts_with(|digit: char| digit.is_ascii_digit()))
    {
        last.base = "case_…".into();
    }
    CaseName::of(parts)
}

pub fn declared(index: &Index<'_>, file: &RepoPath) -> Vec<String> {
    scanned(index, file)
        .tests
        .iter()
        .map(|test| test.name.clone())
        .collect()
}

/// Takes the name as cargo prints it, or a function's bare name when only one test has it.
pub fn selector(index: &Index<'_>, file: &RepoPath, case: &str) -> String {
    let declared = index.declared(file);
    let unprefixed = home(index, file).and_then(|(_, prefix)| case.strip_prefix(prefix));
    let local = unprefixed
        .filter(|_| !declared.iter().any(|test| test == case))
        .unwrap_or(case);
    completed(local, &declared).unwrap_or_else(|| local.into())
}

/// Only a single test is run by name: cargo reports any filter, and a filtered run proves no group.
pub fn reproduce(index: &Index<'_>, file: &RepoPath, case: Option<&str>) -> Option<Command> {
    let (target, prefix) = home(index, file)?;
    let package = &target.package;
    let cargo = if package.folder == package.workspace {
        "cargo test".into()
    } else {
        format!("cargo test -p {}", quoted(&package.name))
    };
    let option = if target.kind == Kind::Lib {
        "--lib".into()
    } else {
        format!("--{} {}", target.kind.word(), quoted(&target.name))
    };
    let scan = scanned(index, file);
    let in_unit_tests = |case: &str| {
        scan.tests
            .iter()
            .any(|test| test.name.split("::").next() == case.split("::").next())
    };
    let command = match case {
        Some(case)
            if let Some(test) = scan
                .tests
                .iter()
                .find(|test| test.name == case && !test.is_generated) =>
        {
            let ignored = if test.is_ignored {
                " --include-ignored"
            } else {
                ""
            };
            Command::new(format!("{cargo} {option} --{ignored} --exact"))
                .on(quoted(&format!("{prefix}{case}")))
        }
        _ if target.kind != Kind::Lib || !scan.has_doc_tests || case.is_some_and(in_unit_tests) => {
            Command::new(cargo)
                .keep_going_with("--no-fail-fast")
                .on(option)
        }
        None if !scan.tests.is_empty() => Command::new(format!("({cargo} --lib && {cargo} --doc)")),
        _ => Command::new(format!("{cargo} --doc")),
    };
    Some(command.in_folder(&package.workspace))
}
