//! A Python project: its folder, and what manages its environment.

use std::sync::Arc;

use claimgate_model::evidence::{
    RepoPath,
    command::{TestCommand, quoted},
    text::pattern,
};

use crate::ecosystems::python::project::{PYPROJECT, PYTEST_SETTINGS, toml_table};
use crate::runner::RunnerView;

/// The files that mark a folder in which tests are started: pytest's settings, and three more.
pub const MANIFESTS: &[&str] = &{
    let mut all = [""; PYTEST_SETTINGS.len() + 3];
    let (settings, others) = all.split_at_mut(PYTEST_SETTINGS.len());
    settings.copy_from_slice(PYTEST_SETTINGS);
    others.copy_from_slice(&["setup.py", "requirements.txt", "manage.py"]);
    all
};

pub(super) enum PythonManager {
    Pip,
    Uv,
    Poetry,
}

pub struct PythonProject {
    /// Where commands run, since `python -m` imports from the working folder.
    pub folder: String,
    pub(super) manager: PythonManager,
    /// Its `pyproject.toml`.
    pub(super) manifest: toml::Table,
}

impl PythonProject {
    /// The nearest project around a file. A folder of tests is none, whatever it holds.
    pub fn of(repository: &RunnerView<'_>, file: &RepoPath) -> Arc<Self> {
        let folder = repository.per_name(file.folder(), nearest_folder);
        Self::at(repository, &folder)
    }

    pub fn at(repository: &RunnerView<'_>, folder: &str) -> Arc<Self> {
        repository.per_name(folder, Self::read)
    }

    fn read(repository: &RunnerView<'_>, folder: &str) -> Self {
        // A workspace has one lock file, at its top.
        let manager = match above(repository, folder, &["uv.lock", "poetry.lock"]).first() {
            Some(lock) if lock.name() == "uv.lock" => PythonManager::Uv,
            Some(_) => PythonManager::Poetry,
            None => PythonManager::Pip,
        };
        let manifest = repository.file_in(folder, PYPROJECT);
        let manifest =
            manifest.and_then(|file| Option::clone(&repository.parsed(file, toml_table)));
        Self {
            folder: folder.into(),
            manager,
            manifest: manifest.unwrap_or_default(),
        }
    }

    /// The words that start the project's Python, with a package in its environment.
    pub(super) fn python(&self, package: Option<&str>) -> String {
        match (&self.manager, package) {
            (PythonManager::Pip, _) => "python".into(),
            (PythonManager::Poetry, _) => "poetry run python".into(),
            (PythonManager::Uv, None) => "uv run python".into(),
            (PythonManager::Uv, Some(package)) => {
                format!("uv run{} python", self.uv_option(package))
            }
        }
    }

    /// Starts that Python in the project's folder.
    pub fn command(&self, package: &str) -> TestCommand {
        TestCommand::new(&self.python(Some(package))).in_folder(&self.folder)
    }

    /// uv installs the dependencies and the `dev` group by itself, and the rest when it is asked.
    fn uv_option(&self, package: &str) -> String {
        let lists = |list: &toml::Value| strings(list).any(|listed| requires(listed, package));
        let by_default: [&[&str]; 3] = [
            &["project", "dependencies"],
            &["dependency-groups", "dev"],
            &["tool", "uv", "dev-dependencies"],
        ];
        let mut installed = by_default.iter().filter_map(|keys| self.get(keys));
        if installed.any(lists) {
            return String::new();
        }
        let listing = |keys: &[&str]| {
            let mut named = self.get(keys)?.as_table()?.iter();
            let (name, _) = named.find(|(name, list)| is_a_name(name) && lists(list))?;
            Some(quoted(name))
        };
        if let Some(group) = listing(&["dependency-groups"]) {
            return format!(" --group {group}");
        }
        match listing(&["project", "optional-dependencies"]) {
            Some(extra) => format!(" --extra {extra}"),
            None => format!(" --with {package}"),
        }
    }

    /// A value of the manifest.
    pub(super) fn get(&self, keys: &[&str]) -> Option<&toml::Value> {
        let (first, inner) = keys.split_first()?;
        let mut inner = inner.iter();
        inner.try_fold(self.manifest.get(*first)?, |table, key| table.get(key))
    }
}

pub(super) fn strings(list: &toml::Value) -> impl Iterator<Item = &str> {
    let entries = list.as_array().into_iter().flatten();
    entries.filter_map(toml::Value::as_str)
}

/// Whether a requirement is for a package, or for a plugin that is named after it and needs it.
fn requires(requirement: &str, package: &str) -> bool {
    let rest = requirement.to_ascii_lowercase().replace('_', "-");
    let rest = rest.trim().strip_prefix(package);
    rest.is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

fn is_a_name(text: &str) -> bool {
    pattern!(r"^[A-Za-z0-9][A-Za-z0-9._-]*$").is_match(text)
}

fn nearest_folder(repository: &RunnerView<'_>, folder: &str) -> String {
    let manifests = above(repository, folder, MANIFESTS).into_iter();
    let mut folders = manifests.map(RepoPath::folder);
    let nearest = folders.find(|folder| !pattern!(r"(^|/)tests?(/|$)").is_match(folder));
    nearest.unwrap_or_default().into()
}

/// The files of these names in a folder and above it, nearest first.
pub fn above<'a>(repository: &RunnerView<'a>, folder: &str, names: &[&str]) -> Vec<&'a RepoPath> {
    let inside = RepoPath::joined(folder, "_");
    inside.map_or_else(Vec::new, |inside| repository.above(&inside, names))
}
