//! Cargo packages and their targets.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;

use crate::{
    ecosystems::rust::project::{CARGO_TOML, CargoManifest, CargoTargetKeys, workspace_manifest},
    runner::RunnerView,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum TargetKind {
    Lib,
    Bin,
    Test,
    Example,
    Bench,
}

pub struct CargoPackage {
    pub name: String,
    pub folder: String,
    /// The folder of the workspace that it is a member of, or its own.
    pub workspace: String,
    /// `cargo test` prints a `unittests` header before its other targets.
    pub has_unit_tests: bool,
}

pub struct CargoTarget {
    pub package: Arc<CargoPackage>,
    pub kind: TargetKind,
    pub name: String,
    pub root: RepoPath,
}

impl CargoTarget {
    /// The name as it is in the binary's file name.
    pub fn binary(&self) -> String {
        self.name.replace('-', "_")
    }

    pub fn nextest_id(&self) -> String {
        let (package, name) = (&self.package.name, &self.name);
        match self.kind {
            TargetKind::Lib => package.clone(),
            TargetKind::Test => format!("{package}::{name}"),
            other => format!("{package}::{other}/{name}"),
        }
    }
}

/// A target before its package is known.
struct FoundTarget {
    kind: TargetKind,
    name: String,
    root: RepoPath,
    is_tested: bool,
}

/// Every target of every package. A manifest that Cargo would refuse has none.
pub fn targets(repository: &RunnerView<'_>) -> Vec<CargoTarget> {
    let mut all = Vec::new();
    for file in repository.files_named(CARGO_TOML) {
        let manifest =
            &Option::clone(&repository.parsed(file, CargoManifest::read)).unwrap_or_default();
        let package = manifest.package.as_ref();
        let Some(name) = package.and_then(|package| package.name.clone()) else {
            continue;
        };
        let found = targets_of(repository, file.folder(), &name, manifest);
        let has_unit_tests = |one: &FoundTarget| {
            matches!(one.kind, TargetKind::Lib | TargetKind::Bin) && one.is_tested
        };
        let package = Arc::new(CargoPackage {
            name,
            folder: file.folder().into(),
            workspace: workspace_manifest(repository, file).folder().into(),
            has_unit_tests: found.iter().any(has_unit_tests),
        });
        all.extend(found.into_iter().map(|found| CargoTarget {
            package: Arc::clone(&package),
            kind: found.kind,
            name: found.name,
            root: found.root,
        }));
    }
    all
}

fn targets_of(
    repository: &RunnerView<'_>,
    folder: &str,
    package: &str,
    manifest: &CargoManifest,
) -> Vec<FoundTarget> {
    let mut library = manifest.lib.clone().unwrap_or_default();
    library.name.get_or_insert(package.into());
    library.path.get_or_insert("src/lib.rs".into());
    let inside = |home| by_place(repository, folder, home);
    let mut binaries = vec![CargoTargetKeys::at(package, "src/main.rs")];
    binaries.extend(inside("src/bin"));
    let kinds = [
        (TargetKind::Lib, &vec![library], Vec::new()),
        (TargetKind::Bin, &manifest.bin, binaries),
        (TargetKind::Test, &manifest.test, inside("tests")),
        (TargetKind::Example, &manifest.example, inside("examples")),
        (TargetKind::Bench, &manifest.bench, inside("benches")),
    ];
    kinds
        .into_iter()
        .flat_map(|(kind, declared, usual)| merged(repository, folder, kind, declared, &usual))
        .collect()
}

impl CargoTargetKeys {
    fn at(name: &str, path: &str) -> Self {
        Self {
            name: Some(name.into()),
            path: Some(path.into()),
            test: None,
        }
    }
}

/// The targets that Cargo finds in a folder: `NAME.rs` and `NAME/main.rs`.
fn by_place(repository: &RunnerView<'_>, package: &str, home: &str) -> Vec<CargoTargetKeys> {
    let Some(home) = RepoPath::joined(package, home) else {
        return Vec::new();
    };
    let entry = |file: &RepoPath| {
        let inside = file.within(home.as_str())?;
        let name = inside
            .strip_suffix("/main.rs")
            .or(inside.strip_suffix(".rs"))?;
        (!name.contains('/')).then_some(CargoTargetKeys::at(name, file.within(package)?))
    };
    repository
        .files_under(home.as_str())
        .filter_map(entry)
        .collect()
}

/// The declared targets, then the usual ones that none of those stands for.
fn merged(
    repository: &RunnerView<'_>,
    folder: &str,
    kind: TargetKind,
    declared: &[CargoTargetKeys],
    usual: &[CargoTargetKeys],
) -> Vec<FoundTarget> {
    let resolve = |entry: &CargoTargetKeys| {
        let namesake = || usual.iter().find(|one| one.name == entry.name);
        let path = entry.path.as_ref().or_else(|| namesake()?.path.as_ref())?;
        Some(FoundTarget {
            kind,
            name: entry.name.clone()?,
            root: repository.file_in(folder, path)?.clone(),
            is_tested: entry.test != Some(false),
        })
    };
    let mut found = Vec::from_iter(declared.iter().filter_map(resolve));
    let is_new = |one: &FoundTarget| {
        let mut declared = found.iter();
        !declared.any(|other| other.name == one.name || other.root == one.root)
    };
    let others = Vec::from_iter(usual.iter().filter_map(resolve).filter(is_new));
    found.extend(others);
    found
}
