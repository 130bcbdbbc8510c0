//! Cargo packages and workspaces, and where `mod name;` leads.

use std::{collections::BTreeMap, sync::Arc};

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;
use serde::Deserialize;
use toml::{Table, Value};

use super::Rust;
use crate::{
    ecosystems::{CodeLoading, Conventions, Ecosystem},
    tree::{SourceTree, Unreadable},
};

pub const CARGO_TOML: &str = "Cargo.toml";
const CARGO_SETTINGS: [&str; 2] = [".cargo/config.toml", ".cargo/config"];

static CONVENTIONS: Conventions = Conventions {
    name: "Rust",
    sources: &["rs"],
    manifests: &[CARGO_TOML],
    runner_settings: &[
        CARGO_TOML,
        CARGO_SETTINGS[0],
        CARGO_SETTINGS[1],
        ".config/nextest.toml",
    ],
    // Each of these is a program of its own. Any other file of tests is built into one with others.
    test_paths: Some(|| pattern!(r"(^|/)tests/[^/]+\.rs$")),
    test_definitions: Some(|| pattern!(r"(?-u)#\[[\w:]*test")),
    test_libraries: Some(|| pattern!(r"(?m)^#!\[cfg\(test\)\]")),
    loading: CodeLoading::Compiled,
    ..Conventions::NONE
};

/// The keys of `Cargo.toml` that say where code is. Others are passed over, so that a new edition
/// or profile setting needs no new release.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CargoManifest {
    pub package: Option<CargoPackageKeys>,
    workspace: Option<CargoWorkspaceKeys>,
    pub lib: Option<CargoTargetKeys>,
    pub bin: Vec<CargoTargetKeys>,
    pub test: Vec<CargoTargetKeys>,
    pub example: Vec<CargoTargetKeys>,
    pub bench: Vec<CargoTargetKeys>,
    target: BTreeMap<String, Table>,
    patch: BTreeMap<String, Table>,
    replace: Table,
    #[serde(flatten)]
    others: Table,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct CargoPackageKeys {
    pub name: Option<String>,
    workspace: Option<String>,
    build: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CargoWorkspaceKeys {
    exclude: Vec<String>,
    dependencies: Table,
}

#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct CargoTargetKeys {
    pub name: Option<String>,
    pub path: Option<String>,
    pub test: Option<bool>,
}

impl CargoManifest {
    /// `None` for one that cannot be read, or that Cargo would refuse.
    pub fn of(tree: &SourceTree<'_>, file: &RepoPath) -> Option<Arc<Self>> {
        Option::clone(&*tree.parsed(file, Self::read).ok()?)
    }

    pub fn read(_: &RepoPath, text: &str) -> Option<Arc<Self>> {
        toml::from_str(text).ok().map(Arc::new)
    }

    /// The paths that it gives for its targets and its build script.
    fn root_files(&self) -> impl Iterator<Item = &str> {
        let lists = [&self.bin, &self.test, &self.example, &self.bench];
        let targets = lists.into_iter().flatten().chain(&self.lib);
        let script = self
            .package
            .as_ref()
            .and_then(|it| it.build.as_ref()?.as_str());
        targets.filter_map(|it| it.path.as_deref()).chain(script)
    }
}

/// The manifest of the workspace that a package is a member of, or else its own.
pub fn workspace_manifest<'a>(tree: &SourceTree<'a>, manifest: &'a RepoPath) -> &'a RepoPath {
    let own = CargoManifest::of(tree, manifest).unwrap_or_default();
    if let Some(path) = own.package.as_ref().and_then(|it| it.workspace.as_ref()) {
        let stated = tree.file_in(manifest.folder(), &format!("{path}/{CARGO_TOML}"));
        return stated.unwrap_or(manifest);
    }
    let takes_it_in = |top: &&RepoPath| {
        let keys = CargoManifest::of(tree, top).unwrap_or_default();
        keys.workspace.as_ref().is_some_and(|workspace| {
            let paths = workspace.exclude.iter();
            let mut excluded = paths.filter_map(|path| RepoPath::joined(top.folder(), path));
            !excluded.any(|path| manifest.within(path.as_str()).is_some())
        })
    };
    let mut above = tree.above(manifest, &[CARGO_TOML]).into_iter();
    above.find(takes_it_in).unwrap_or(manifest)
}

/// `name.rs` or `name/mod.rs`.
pub fn module_file<'a>(tree: &SourceTree<'a>, folder: &str, name: &str) -> Option<&'a RepoPath> {
    let name = name.trim_start_matches("r#");
    let flat = tree.file_in(folder, &format!("{name}.rs"));
    flat.or_else(|| tree.file_in(folder, &format!("{name}/mod.rs")))
}

/// The names of the modules under `#[cfg(test)]`, in a file of their own or not.
pub fn modules_for_tests(_: &RepoPath, text: &str) -> Vec<String> {
    let marked =
        pattern!(r"(?m-u)^#\[cfg\(test\)\]\s*(?:#\[[\w(), :]+\]\s*)*(?:pub[\w()]*\s+)?mod\s+(\w+)");
    let found = marked.captures_iter(text);
    found.map(|found| found[1].to_owned()).collect()
}

/// The files of a folder, under the name of each module that they declare.
fn roots_by_module(tree: &SourceTree<'_>, folder: &str) -> HashMap<String, Vec<RepoPath>> {
    let mut roots: HashMap<_, Vec<_>> = HashMap::default();
    for root in tree.directly_in(folder).filter(|it| it.extension() == "rs") {
        for module in &tree.references(root).unwrap_or_default().imports {
            roots.entry(module.clone()).or_default().push(root.clone());
        }
    }
    roots
}

impl Ecosystem for Rust {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    /// Macros may hold a `mod`, and a syntax tree does not look into them, so the text is searched.
    fn imports(&self, _: &RepoPath, text: &str) -> Vec<String> {
        let modules = pattern!(r"(?-u)\bmod\s+[\w#]+\s*;").find_iter(text);
        let names = modules.map(|module| module.as_str()[3..].trim_end_matches(';').trim());
        names.map(String::from).collect()
    }

    /// Submodules lie beside a target's root file, and in the folder named after any other file.
    /// Any file may be a root, so both are tried.
    fn resolve(
        &self,
        tree: &SourceTree<'_>,
        file: &RepoPath,
        name: &str,
    ) -> Result<Vec<RepoPath>, Unreadable> {
        if name.ends_with(".rs") {
            return Ok(Vec::from_iter(RepoPath::joined(file.folder(), name)));
        }
        let name = name.replace("::", "/").replace("r#", "");
        let own_folder = format!("{}/{}", file.folder(), file.stem());
        let folders = [file.folder(), &own_folder].into_iter();
        let found = folders.filter_map(|folder| module_file(tree, folder, &name));
        Ok(found.filter(|found| *found != file).cloned().collect())
    }

    fn dependencies(&self, tree: &SourceTree<'_>, file: &RepoPath) -> Option<Vec<RepoPath>> {
        let top_file = workspace_manifest(tree, tree.snapshot.file(file.as_str())?);
        let own = CargoManifest::of(tree, file)?;
        let top = CargoManifest::of(tree, top_file)?;
        let path_of = |manifest: &RepoPath, dependency: &Value| {
            RepoPath::joined(manifest.folder(), dependency.get("path")?.as_str()?)
        };
        let mut found = vec![top_file.clone()];
        let tables = own.target.values().chain([&own.others]).flatten();
        let tables = tables.filter(|(key, _)| key.ends_with("dependencies"));
        for (name, dependency) in tables.filter_map(|(_, table)| table.as_table()).flatten() {
            found.extend(match dependency.get("workspace") {
                Some(_) => path_of(top_file, top.workspace.as_ref()?.dependencies.get(name)?),
                None => path_of(file, dependency),
            });
        }
        // A patch may replace what a dependency depends on, so each counts for every member.
        let patches = top.patch.values().chain([&top.replace]).flatten();
        found.extend(patches.filter_map(|(_, patch)| path_of(top_file, patch)));
        let roots = own.root_files();
        for root in roots.filter_map(|path| RepoPath::joined(file.folder(), path)) {
            // A root outside the package brings the modules beside it.
            let is_outside = root.within(file.folder()).is_none();
            found.extend(is_outside.then(|| RepoPath::new(root.folder())));
        }
        for settings in tree.above(file, &CARGO_SETTINGS) {
            // Any of its strings may be a path, even a bare word.
            let text = tree.text(settings).ok()?;
            let paths = pattern!(r#"[=\[,]\s*["']"#).replace_all(&text, "${0}./");
            found.extend(tree.paths_named_in(settings, &format!("{text}\n{paths}")));
        }
        Some(found)
    }

    fn workspace(&self, tree: &SourceTree<'_>, file: &RepoPath) -> Option<RepoPath> {
        let manifest = tree.nearest(file, &[CARGO_TOML])?;
        Some(RepoPath::new(workspace_manifest(tree, manifest).folder()))
    }

    /// By `#[cfg(test)] mod name;`, for it or for a module around it.
    fn is_declared_for_tests(&self, tree: &SourceTree<'_>, file: &RepoPath) -> bool {
        let own = file.as_str().trim_end_matches(".rs");
        let modules = [own].into_iter().chain(file.folders());
        modules
            .filter_map(|path| path.rsplit_once('/'))
            .any(|(folder, name)| {
                let beside = ["mod.rs", "lib.rs", "main.rs"].map(|root| tree.file_in(folder, root));
                let parents = beside
                    .into_iter()
                    .chain([tree.file_in("", &format!("{folder}.rs"))]);
                let mut declared = parents
                    .flatten()
                    .flat_map(|it| tree.parsed(it, modules_for_tests));
                declared.any(|names| names.iter().any(|it| it == name))
            })
    }

    /// The programs in `tests/` that have it as a module, as `all.rs` has with `mod pay;`.
    fn tests_built_with(&self, tree: &SourceTree<'_>, test: &RepoPath) -> Vec<RepoPath> {
        let roots = test.folders().filter_map(|folder| {
            let below = test.within(folder).filter(|_| folder.ends_with("tests"))?;
            let by_module =
                tree.remember(&roots_by_module, folder, || roots_by_module(tree, folder));
            by_module.get(below.split(['/', '.']).next()?).cloned()
        });
        roots.flatten().collect()
    }

    /// `src/tests/a.rs` is a module of the library.
    fn shares_code(&self, file: &RepoPath, _: &str) -> bool {
        file.folder().ends_with("src/tests") || file.stem() == "mod"
    }
}
