//! Which scenarios a module binds, as far as its calls spell that out.

use std::{collections::BTreeMap, sync::Arc};

use claimgate_model::evidence::{
    RepoPath,
    text::{on_one_line, pattern},
};
use itertools::Itertools;

use crate::{
    ecosystems::{gherkin::runners::EXTENSIONS, python::project::PYTEST_SETTINGS},
    runner::{FilesByName, PathNames, RunnerView},
};

/// A scenario.
#[derive(Clone, PartialEq, Eq)]
pub struct BoundScenario {
    pub feature: RepoPath,
    /// Among the feature's declarations.
    pub position: usize,
}

#[derive(Default)]
pub struct ScenarioBindings {
    /// By the function that `@scenario` decorates.
    decorated: BTreeMap<String, BoundScenario>,
    /// By the name that `scenarios` would like to give them. It numbers those that it cannot.
    generated: BTreeMap<String, Vec<BoundScenario>>,
    /// The tests that the module defines itself.
    own: Arc<PathNames>,
}

impl ScenarioBindings {
    pub fn of(repository: &RunnerView<'_>, module: &RepoPath) -> Arc<Self> {
        repository.per_file(module, Self::read)
    }

    fn read(repository: &RunnerView<'_>, module: &RepoPath) -> Self {
        let text = repository.text(module);
        let mut bindings = Self::default();
        if text.contains("pytest_bdd") && !text.contains("features_base_dir") {
            let base = base_folder(repository, module);
            bindings.read_decorators(repository, &base, &text);
            bindings.read_calls(repository, &base, &text);
            bindings.own = PathNames::of(repository, module);
        }
        bindings
    }

    fn read_decorators(&mut self, repository: &RunnerView<'_>, base: &str, text: &str) {
        let decorator = pattern!(
            r#"(?mx) ^@(?:pytest_bdd\.)?scenario\( ((?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*,?){2}) \s*\)
               .*\n (?:[@\s].*\n)*? (?:async\ )?def\ ([^\s(]+)"#
        );
        for found in decorator.captures_iter(text) {
            if let [path, title] = strings(&found[1])[..]
                && let Some(feature) = repository.file_in(base, path)
            {
                let mut scenarios = scenarios(repository, feature).into_iter();
                let named = scenarios.rfind(|(name, _)| on_one_line(name) == on_one_line(title));
                self.decorated
                    .extend(named.map(|(_, bound)| (found[2].to_owned(), bound)));
            }
        }
    }

    fn read_calls(&mut self, repository: &RunnerView<'_>, base: &str, text: &str) {
        let call = pattern!(
            r#"(?m)^(?:pytest_bdd\.)?scenarios\(((?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*,?)+)\s*\)"#
        );
        let mut features = Vec::new();
        for found in call.captures_iter(text) {
            let paths = strings(&found[1]).into_iter();
            for path in paths.filter_map(|path| RepoPath::joined(base, path)) {
                features.extend(repository.file_in("", path.as_str()));
                features.extend(repository.files_under(path.as_str()));
            }
        }
        features.retain(|file| EXTENSIONS.contains(&file.extension()));
        let features = features.into_iter().sorted().dedup();
        for (title, bound) in features.flat_map(|file| scenarios(repository, file)) {
            if !self.decorated.values().contains(&bound) {
                let namesakes = self.generated.entry(function_name(&title)).or_default();
                namesakes.push(bound);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.all().next().is_none()
    }

    pub fn all(&self) -> impl Iterator<Item = &BoundScenario> {
        self.named().map(|(_, bound)| bound)
    }

    fn named(&self) -> impl Iterator<Item = (&String, &BoundScenario)> {
        let generated = self.generated.iter();
        let generated =
            generated.flat_map(|(name, all)| all.iter().map(move |bound| (name, bound)));
        self.decorated.iter().chain(generated)
    }

    pub fn functions_of(&self, is_wanted: impl Fn(&BoundScenario) -> bool) -> Vec<&str> {
        let wanted = self.named().filter(|(_, bound)| is_wanted(bound));
        wanted.map(|(name, _)| name.as_str()).collect()
    }

    /// The scenarios that a function may be.
    pub fn behind(&self, function: &str) -> Vec<&BoundScenario> {
        if let Some(bound) = self.decorated.get(function) {
            return vec![bound];
        }
        let unnumbered = pattern!(r"_[0-9]+$")
            .find(function)
            .map(|number| &function[..number.start()]);
        let contested = unnumbered.filter(|name| self.is_contested(name));
        let names = [function].into_iter().chain(contested);
        names
            .filter_map(|name| self.generated.get(name))
            .flatten()
            .collect()
    }

    /// Whether a function is one of the module's own, or stands for a known scenario.
    pub fn explains(&self, function: &str) -> bool {
        self.own.contains(function) || !self.behind(function).is_empty()
    }

    /// The scenario that a function certainly is.
    pub fn the_only(&self, function: &str) -> Option<&BoundScenario> {
        match self.behind(function)[..] {
            [only] if self.decorated.contains_key(function) || !self.is_contested(function) => {
                Some(only)
            }
            _ => None,
        }
    }

    fn is_contested(&self, name: &str) -> bool {
        let generated = self.generated.get(name);
        generated.is_some_and(|all| all.len() > 1 || self.own.contains(name))
    }
}

pub fn modules_by_feature(repository: &RunnerView<'_>) -> FilesByName {
    if repository.files_with(EXTENSIONS).next().is_none() {
        return FilesByName::default();
    }
    repository.by_name(repository.test_files_with(&["py"]), |module| {
        let bindings = ScenarioBindings::of(repository, module);
        bindings.all().map(|one| one.feature.to_string()).collect()
    })
}

/// Where the paths of features start: the configured folder, or else the module's own.
fn base_folder(repository: &RunnerView<'_>, module: &RepoPath) -> String {
    let setting = pattern!(r#"(?m)^\s*bdd_features_base_dir\s*=\s*["']?([^"'\r\n]*)"#);
    let mut configurations = repository.above(module, PYTEST_SETTINGS).into_iter();
    let configured = configurations.find_map(|file| {
        let text = repository.text(file);
        RepoPath::joined(file.folder(), setting.captures(&text)?[1].trim())
    });
    configured.map_or(module.folder().into(), |folder| folder.to_string())
}

/// Each with its title as it is written.
fn scenarios(repository: &RunnerView<'_>, feature: &RepoPath) -> Vec<(String, BoundScenario)> {
    let outline = repository.outline(feature);
    let scenarios = outline.tests().map(|(position, scenario)| {
        let feature = feature.clone();
        (scenario.name.clone(), BoundScenario { feature, position })
    });
    scenarios.collect()
}

fn strings(arguments: &str) -> Vec<&str> {
    let literals = pattern!(r#""[^"\n]*"|'[^'\n]*'"#).find_iter(arguments);
    literals
        .map(|found| &arguments[found.start() + 1..found.end() - 1])
        .collect()
}

/// `Pays <n> back` becomes `test_pays_n_back`.
fn function_name(title: &str) -> String {
    let mut name = title.replace(' ', "_");
    name.retain(|character| character.is_alphanumeric() || character == '_');
    let unnumbered = pattern!(r"^[0-9]+_*").replace(&name, "");
    format!("test_{}", unnumbered.to_lowercase())
}
