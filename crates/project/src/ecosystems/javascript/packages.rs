//! The packages of a tree, by the names under which others find them.

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;
use serde_json::Value;

use super::project::{CONVENTIONS, dependencies, json_of};
use crate::tree::SourceTree;

/// Each name and version in some tables, at any depth. `a>b@1` and `**/b` are names of `b`.
fn nested_versions(mut tables: Vec<&Value>) -> Vec<(&str, &str)> {
    let own_name = pattern!(r"((?:@[A-Za-z0-9_.-]+/)?[A-Za-z0-9_.-]+)(?:@>?[^/>]*)?$");
    let mut found = Vec::new();
    while let Some(table) = tables.pop() {
        for (key, value) in table.as_object().into_iter().flatten() {
            let name = own_name.captures(key).and_then(|name| name.get(1));
            found.extend(name.map(|name| name.as_str()).zip(value.as_str()));
            tables.push(value);
        }
    }
    found
}

/// The folders of the tree's packages.
#[derive(Default)]
pub struct PackageIndex {
    /// By each name under which they are installed.
    by_name: HashMap<String, Vec<RepoPath>>,
    /// By the programs that they install.
    pub programs: HashMap<String, Vec<RepoPath>>,
    /// By the folder whose overrides name them. An override may replace what a dependency depends
    /// on, so it counts for every package in that folder.
    pub overrides: HashMap<String, Vec<RepoPath>>,
}

impl PackageIndex {
    pub fn homes(&self, name: &str) -> &[RepoPath] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    pub fn read(tree: &SourceTree<'_>) -> Self {
        let files = tree.manifests_of(&CONVENTIONS);
        let read = |file| json_of(tree, file).unwrap_or_default();
        let manifests = tree.in_parallel(&files, read);
        let mut index = Self::default();
        for (file, manifest) in files.iter().zip(&manifests) {
            let folder = RepoPath::new(file.folder());
            // One that cannot be read probably has the name of its folder.
            let unread = manifest.is_null().then(|| folder.name());
            if let Some(name) = manifest["name"].as_str().or(unread) {
                index.add(name, [folder.clone()]);
            }
            let programs = manifest["bin"].as_object().into_iter().flatten();
            let only = manifest["bin"].as_str().and(manifest["name"].as_str());
            let only = only.and_then(|name| name.rsplit('/').next());
            for name in programs.map(|(name, _)| &**name).chain(only) {
                let homes = index.programs.entry(name.into()).or_default();
                homes.push(folder.clone());
            }
        }
        for (file, manifest) in files.iter().zip(&manifests) {
            let folder = file.folder();
            let pnpm = tree.file_in(folder, "pnpm-workspace.yaml");
            let pnpm = pnpm.and_then(|file| serde_saphyr::from_str(&tree.text(file).ok()?).ok());
            let pnpm: Value = pnpm.unwrap_or_default();
            let catalogs = nested_versions(vec![&pnpm["catalog"], &pnpm["catalogs"]]);
            for (name, version) in dependencies(manifest).chain(catalogs) {
                index.add(name, index.meant_by(folder, name, version));
            }
            let overrides = vec![
                &manifest["overrides"],
                &manifest["resolutions"],
                &manifest["pnpm"]["overrides"],
                &pnpm["overrides"],
            ];
            for (name, version) in nested_versions(overrides) {
                let homes = index.meant_by(folder, name, version);
                index.add(name, homes.clone());
                let known = index.overrides.entry(folder.into()).or_default();
                known.extend(homes);
            }
        }
        index
    }

    /// The packages of the tree that a version in a folder's manifest points to.
    fn meant_by(&self, folder: &str, name: &str, version: &str) -> Vec<RepoPath> {
        let at = |path| Vec::from_iter(RepoPath::joined(folder, path));
        match version.split_once(':') {
            Some(("file" | "link" | "portal", path)) => at(path),
            Some(("workspace", path)) if path.starts_with('.') => at(path),
            None if version.starts_with("../") || version.starts_with("./") => at(version),
            None if version.starts_with('$') => self.homes(&version[1..]).to_vec(),
            Some((protocol @ ("workspace" | "npm"), other)) => {
                let versioned = other
                    .rsplit_once('@')
                    .filter(|(start, _)| !start.is_empty());
                match self.homes(versioned.map_or(other, |(start, _)| start)) {
                    [] if protocol == "workspace" => self.homes(name).to_vec(),
                    homes => homes.to_vec(),
                }
            }
            _ => Vec::new(),
        }
    }

    fn add(&mut self, name: &str, homes: impl IntoIterator<Item = RepoPath>) {
        for home in homes {
            let known = self.by_name.entry(name.into()).or_default();
            if !known.contains(&home) {
                known.push(home);
            }
        }
    }
}
