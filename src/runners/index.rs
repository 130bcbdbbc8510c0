//! What is known about the repository. Each part is built once, when first needed.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use foldhash::{HashMap, HashSet};

use super::{cpp, go, jvm, rust, suffix::SuffixIndex, titles};
use crate::{
    claims::Claims,
    evidence::{RepoPath, Runner, RunnerSettings, Snapshot},
};

/// The text of the snapshot's files. Nothing else is ever opened on a report's word.
pub trait Sources: Sync {
    /// Empty for a file that is too large or cannot be read.
    fn text(&self, path: &RepoPath) -> String;
}

/// Values computed once for each key.
pub(super) struct Memo<V>(Mutex<HashMap<Box<str>, Arc<V>>>);

impl<V> Default for Memo<V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<V> Memo<V> {
    pub fn get(&self, key: &str, compute: impl FnOnce() -> V) -> Arc<V> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = known().get(key) {
            return Arc::clone(value);
        }
        let value = Arc::new(compute());
        known().insert(key.into(), Arc::clone(&value));
        value
    }
}

#[derive(Default)]
pub(super) struct Caches {
    pub paths: OnceLock<SuffixIndex>,
    pub modules: OnceLock<SuffixIndex>,
    pub declared: Memo<Vec<String>>,
    pub manifests: Memo<String>,
    pub titles: titles::Cache,
    pub rust: rust::Cache,
    pub go: go::Cache,
    pub jvm: jvm::Cache,
    pub cpp: cpp::Cache,
}

pub struct Index<'a> {
    pub(super) snapshot: &'a Snapshot,
    sources: &'a dyn Sources,
    claims: &'a Claims,
    /// The checkout's absolute path, with forward slashes and one at its end.
    pub(super) checkout: String,
    pub(super) caches: Caches,
}

impl<'a> Index<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        sources: &'a dyn Sources,
        claims: &'a Claims,
        checkout: &str,
    ) -> Self {
        let checkout = format!("{}/", checkout.replace('\\', "/").trim_end_matches('/'));
        Self {
            snapshot,
            sources,
            claims,
            checkout,
            caches: Caches::default(),
        }
    }

    pub fn settings(&self) -> &'a RunnerSettings {
        &self.claims.runners
    }

    pub fn runner(&self, file: &RepoPath) -> Runner {
        self.settings().test_id(file).runner()
    }

    pub(super) fn text(&self, file: &RepoPath) -> String {
        self.sources.text(file)
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        self.snapshot.files().iter().map(|(path, _)| path)
    }

    pub(super) fn files_of(&self, runner: Runner) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        self.files().filter(move |file| Runner::of(file) == runner)
    }

    pub(super) fn files_named(
        &self,
        name: &'static str,
    ) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        self.files().filter(move |file| file.name() == name)
    }

    /// A runner's files that a claim names, or whose path says that they hold tests.
    pub(super) fn test_files(&self, runner: Runner) -> Vec<&'a RepoPath> {
        let claimed: HashSet<_> = self
            .claims
            .claims
            .iter()
            .flat_map(|claim| &claim.tests)
            .map(|test| &test.source)
            .collect();
        let is_test = |file: &&RepoPath| {
            let path = file.as_str().to_ascii_lowercase();
            claimed.contains(file)
                || (["test", "spec", "e2e", ".cy.", ".bats"]
                    .iter()
                    .any(|word| path.contains(word))
                    && !path.contains("node_modules/"))
        };
        self.files_of(runner).filter(is_test).collect()
    }

    pub(super) fn file_in(&self, folder: &str, relative: &str) -> Option<&'a RepoPath> {
        self.snapshot
            .file(RepoPath::joined(folder, relative)?.as_str())
    }

    /// The files of these names in the folders above `file`, nearest first.
    pub(super) fn above(&self, file: &RepoPath, names: &[&str]) -> Vec<&'a RepoPath> {
        file.folders()
            .flat_map(|folder| {
                names
                    .iter()
                    .filter_map(move |name| self.file_in(folder, name))
            })
            .collect()
    }

    /// The folder of the nearest such file, or the root.
    pub(super) fn project_of(&self, file: &RepoPath, names: &[&str]) -> &'a str {
        self.above(file, names)
            .first()
            .map_or("", |manifest| manifest.folder())
    }

    /// The folder that the settings give for a report's paths.
    pub(super) fn root_for(&self, report: &str) -> Option<&'a str> {
        let report = report.replace('\\', "/");
        self.settings()
            .roots
            .iter()
            .find(|root| root.reports.is_match(&report))
            .map(|root| root.root.as_str())
    }
}
