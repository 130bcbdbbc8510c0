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
}

pub struct CargoTarget {
    pub package: Arc<CargoPackage>,
    pub kind: TargetKind,
    pub name: String,
    pub root: RepoPath,
    /// It is an integration test, before which `cargo test` prints its package's `unittests` header.
    pub follows_unit_tests: bool,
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

/// Every target of every package. A manifest that Cargo would refuse has none.
pub fn targets(repository: &RunnerView<'_>) -> Vec<CargoTarget> {
    let manifests = repository.files_named(CARGO_TOML);
    let packages = manifests.filter_map(|file| targets_of(repository, file));
    packages.flatten().collect()
}

fn targets_of(repository: &RunnerView<'_>, file: &RepoPath) -> Option<Vec<CargoTarget>> {
    let manifest = Option::clone(&repository.parsed(file, CargoManifest::read))?;
    let package = Arc::new(CargoPackage {
        name: manifest.package.as_ref()?.name.clone()?,
        folder: file.folder().into(),
        workspace: workspace_manifest(repository, file).folder().into(),
    });
    let mut library = manifest.lib.clone().unwrap_or_default();
    library.name.get_or_insert(package.name.clone());
    library.path.get_or_insert("src/lib.rs".into());
    let inside = |home| by_place(repository, &package.folder, home);
    let mut binaries = vec![CargoTargetKeys::at(&package.name, "src/main.rs")];
    binaries.extend(inside("src/bin"));
    let (mut all, mut has_unit_tests) = (Vec::<CargoTarget>::new(), false);
    for (kind, declared, usual) in [
        (TargetKind::Lib, &vec![library], Vec::new()),
        (TargetKind::Bin, &manifest.bin, binaries),
        (TargetKind::Test, &manifest.test, inside("tests")),
        (TargetKind::Example, &manifest.example, inside("examples")),
        (TargetKind::Bench, &manifest.bench, inside("benches")),
    ] {
        let follows_unit_tests = kind == TargetKind::Test && has_unit_tests;
        let target = |keys: &CargoTargetKeys| {
            let namesake = || usual.iter().find(|one| one.name == keys.name);
            let path = keys.path.as_ref().or_else(|| namesake()?.path.as_ref())?;
            Some(CargoTarget {
                package: Arc::clone(&package),
                kind,
                name: keys.name.clone()?,
                root: repository.file_in(&package.folder, path)?.clone(),
                follows_unit_tests,
            })
        };
        // The declared targets, then the usual ones that none of those stands for.
        let own = Vec::from_iter(declared.iter().filter_map(target));
        let is_new = |one: &CargoTarget| {
            !own.iter()
                .any(|it| it.name == one.name || it.root == one.root)
        };
        let others = Vec::from_iter(usual.iter().filter_map(target).filter(is_new));
        let is_tested = |keys: &CargoTargetKeys| keys.test != Some(false) && target(keys).is_some();
        has_unit_tests |= !others.is_empty() || declared.iter().any(is_tested);
        all.extend(own.into_iter().chain(others));
    }
    Some(all)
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
