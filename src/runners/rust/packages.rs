//! Cargo packages, their targets, and the files of each target's modules.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;
use serde::Deserialize;

use super::scan::{Scan, scan};
use crate::{evidence::RepoPath, runners::Index};

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    package: Option<Named>,
    workspace: Option<Workspace>,
    lib: Option<Named>,
    bin: Vec<Named>,
    test: Vec<Named>,
    example: Vec<Named>,
    bench: Vec<Named>,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
struct Named {
    name: Option<String>,
    path: Option<String>,
    test: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Workspace {
    exclude: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Lib,
    Bin,
    Test,
    Example,
    Bench,
}

impl Kind {
    pub fn word(self) -> &'static str {
        match self {
            Self::Lib => "lib",
            Self::Bin => "bin",
            Self::Test => "test",
            Self::Example => "example",
            Self::Bench => "bench",
        }
    }
}

pub struct Package {
    pub name: String,
    pub folder: String,
    /// The folder of the workspace that it is a member of, or its own.
    pub workspace: String,
    /// `cargo test` prints a `unittests` header before its other targets.
    pub has_unit_tests: bool,
}

pub struct Target {
    pub package: Arc<Package>,
    pub kind: Kind,
    pub name: String,
    pub root: RepoPath,
    modules: OnceLock<Modules>,
}

#[derive(Default)]
pub struct Modules {
    /// By the start of their tests' names, such as `auth::token::`. Conditions can give a module several.
    pub files: HashMap<String, Vec<RepoPath>>,
    pub prefixes: HashMap<RepoPath, String>,
}

impl Target {
    /// The name as it is in the binary's file name.
    pub fn binary(&self) -> String {
        self.name.replace('-', "_")
    }

    pub fn modules(&self, index: &Index<'_>) -> &Modules {
        self.modules.get_or_init(|| {
            let mut modules = Modules::default();
            // A file, its prefix, and the folder of its submodules.
            let mut waiting = vec![(
                self.root.clone(),
                String::new(),
                self.root.folder().to_owned(),
            )];
            while let Some((file, prefix, folder)) = waiting.pop() {
                modules
                    .files
                    .entry(prefix.clone())
                    .or_default()
                    .push(file.clone());
                if modules.prefixes.contains_key(&file) {
                    continue;
                }
                for module in &scanned(index, &file).modules {
                    let inner = [std::slice::from_ref(&folder), &module.around[..]]
                        .concat()
                        .join("/")
                        .replace("/r#", "/");
                    let found = match &module.path {
                        Some(path) => index.file_in(
                            if module.around.is_empty() {
                                file.folder()
                            } else {
                                &inner
                            },
                            path,
                        ),
                        None => module_file(index, &inner, &module.name),
                    };
                    let Some(found) = found else { continue };
                    let prefix = module
                        .around
                        .iter()
                        .chain([&module.name])
                        .fold(prefix.clone(), |prefix, name| format!("{prefix}{name}::"));
                    let folder = if module.path.is_some() {
                        found.folder().into()
                    } else {
                        format!("{inner}/{}", module.name)
                    };
                    waiting.push((found.clone(), prefix, folder));
                }
                modules.prefixes.insert(file, prefix);
            }
            modules
        })
    }
}

pub fn module_file<'a>(index: &Index<'a>, folder: &str, name: &str) -> Option<&'a RepoPath> {
    let name = name.trim_start_matches("r#");
    index
        .file_in(folder, &format!("{name}.rs"))
        .or_else(|| index.file_in(folder, &format!("{name}/mod.rs")))
}

pub fn scanned(index: &Index<'_>, file: &RepoPath) -> Arc<Scan> {
    index
        .caches
        .rust
        .scans
        .get(file.as_str(), || scan(&index.text(file)))
}

/// Every target of every package. A manifest that Cargo would refuse has none.
pub fn targets(index: &Index<'_>) -> Vec<Target> {
    let read = |file: &RepoPath| toml::from_str::<Manifest>(&index.text(file)).unwrap_or_default();
    let manifests: HashMap<&str, Manifest> = index
        .files_named("Cargo.toml")
        .map(|file| (file.folder(), read(file)))
        .collect();
    let mut all = Vec::new();
    for file in index.files_named("Cargo.toml") {
        let Some((manifest, name)) = manifests
            .get(file.folder())
            .and_then(|manifest| Some((manifest, manifest.package.as_ref()?.name.clone()?)))
        else {
            continue;
        };
        let workspace = file
            .folders()
            .find_map(|folder| Some((folder, manifests.get(folder)?.workspace.as_ref()?)));
        let excludes = |folder: &str, excluded: &String| {
            RepoPath::joined(folder, excluded)
                .is_some_and(|excluded| file.within(excluded.as_str()).is_some())
        };
        let workspace = workspace.filter(|(folder, workspace)| {
            !workspace
                .exclude
                .iter()
                .any(|excluded| excludes(folder, excluded))
        });
        let found = targets_of(index, file.folder(), &name, manifest);
        let package = Arc::new(Package {
            has_unit_tests: found
                .iter()
                .any(|(kind, _, _, tested)| matches!(kind, Kind::Lib | Kind::Bin) && *tested),
            name,
            folder: file.folder().into(),
            workspace: workspace.map_or(file.folder(), |(folder, _)| folder).into(),
        });
        all.extend(found.into_iter().map(|(kind, name, root, _)| Target {
            package: Arc::clone(&package),
            kind,
            name,
            root,
            modules: OnceLock::new(),
        }));
    }
    all
}

/// Declared targets, then those that Cargo finds by their place. The flag says whether one is tested.
fn targets_of(
    index: &Index<'_>,
    folder: &str,
    package: &str,
    manifest: &Manifest,
) -> Vec<(Kind, String, RepoPath, bool)> {
    let at = |name: &str, path: &str| Named {
        name: Some(name.into()),
        path: Some(path.into()),
        test: None,
    };
    let lib = manifest.lib.clone().unwrap_or_default();
    let lib = Named {
        name: lib.name.or(Some(package.into())),
        path: lib.path.or(Some("src/lib.rs".into())),
        ..lib
    };
    let mut targets: Vec<(Kind, String, RepoPath, bool)> = Vec::new();
    let kinds = [
        (Kind::Lib, &[lib][..], None),
        (Kind::Bin, &manifest.bin, Some("src/bin")),
        (Kind::Test, &manifest.test, Some("tests")),
        (Kind::Example, &manifest.example, Some("examples")),
        (Kind::Bench, &manifest.bench, Some("benches")),
    ];
    for (kind, declared, home) in kinds {
        let mut usual = Vec::from_iter((kind == Kind::Bin).then(|| at(package, "src/main.rs")));
        if let Some(home) = home.and_then(|home| RepoPath::joined(folder, home)) {
            usual.extend(
                index
                    .snapshot
                    .under(home.as_str())
                    .iter()
                    .filter_map(|(file, _)| {
                        let inside = file.within(home.as_str())?;
                        let name = inside
                            .strip_suffix("/main.rs")
                            .or(inside.strip_suffix(".rs"))
                            .filter(|name| !name.contains('/'))?;
                        Some(at(name, file.within(folder)?))
                    }),
            );
        }
        let first = targets.len();
        for (position, named) in declared.iter().chain(&usual).enumerate() {
            let path = named.path.as_ref().or_else(|| {
                usual
                    .iter()
                    .find(|usual| usual.name == named.name)?
                    .path
                    .as_ref()
            });
            let Some((name, root)) = named
                .name
                .as_ref()
                .zip(path.and_then(|path| index.file_in(folder, path)))
            else {
                continue;
            };
            let is_declared = |(_, known, known_root, _): &(Kind, String, RepoPath, bool)| {
                known == name || known_root == root
            };
            if position < declared.len()
                || !targets[first..]
                    .iter()
                    .take(declared.len())
                    .any(is_declared)
            {
                targets.push((kind, name.clone(), root.clone(), named.test != Some(false)));
            }
        }
    }
    targets
}
