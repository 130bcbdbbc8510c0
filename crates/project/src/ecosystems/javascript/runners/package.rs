//! A JavaScript project: a folder with a `package.json` or a `deno.json`.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;
use serde_json::Value;

use crate::ecosystems::javascript::project::{CONVENTIONS, PACKAGE_JSON, json};
use crate::runner::RunnerView;

#[derive(Default)]
pub struct JsProject {
    pub folder: String,
    /// Null where there is no `package.json`, or it does not parse.
    manifest: Arc<Value>,
    pub deno_test_task: Option<String>,
    /// The files directly in its folder.
    files: Vec<RepoPath>,
}

impl JsProject {
    /// The projects around a file, nearest first.
    pub fn around(repository: &RunnerView<'_>, file: &RepoPath) -> Vec<Arc<Self>> {
        let manifests = CONVENTIONS.manifests;
        let is_one = |folder: &&str| manifests.iter().any(|name| repository.has(folder, name));
        let folders = file.folders().filter(is_one);
        folders.map(|folder| Self::at(repository, folder)).collect()
    }

    pub fn at(repository: &RunnerView<'_>, folder: &str) -> Arc<Self> {
        repository.per_name(folder, Self::read)
    }

    pub fn all(repository: &RunnerView<'_>) -> Vec<Arc<Self>> {
        let projects = repository
            .projects()
            .all
            .iter()
            .filter(|project| project.is_of(&CONVENTIONS));
        let folders = projects.map(|project| project.folder.as_str());
        folders.map(|folder| Self::at(repository, folder)).collect()
    }

    fn read(repository: &RunnerView<'_>, folder: &str) -> Self {
        let read = |name| Some(repository.parsed(repository.file_in(folder, name)?, json));
        let deno = read("deno.json")
            .or_else(|| read("deno.jsonc"))
            .unwrap_or_default();
        let task = &deno["tasks"]["test"];
        Self {
            deno_test_task: task.as_str().or(task["command"].as_str()).map(String::from),
            folder: folder.into(),
            manifest: read(PACKAGE_JSON).unwrap_or_default(),
            files: repository.directly_in(folder).cloned().collect(),
        }
    }

    /// Whether it depends on a package, or has a section of settings named after it.
    pub fn uses(&self, package: &str) -> bool {
        let lists = ["dependencies", "devDependencies"].map(|list| &self.manifest[list]);
        let mut places = lists.into_iter().chain([&*self.manifest]);
        places.any(|place| place.get(package).is_some())
    }

    pub fn test_script(&self) -> &str {
        self.manifest["scripts"]["test"]
            .as_str()
            .unwrap_or_default()
    }

    /// The `packageManager` field, such as `pnpm@10.4.1`.
    pub fn manager(&self) -> Option<&str> {
        self.manifest["packageManager"].as_str()
    }

    /// The file in its folder whose name starts so.
    pub fn file_starting(&self, start: &str) -> Option<&RepoPath> {
        self.files
            .iter()
            .find(|file| file.name().starts_with(start))
    }

    pub fn depth(&self) -> usize {
        self.folder.split_terminator('/').count()
    }
}
