//! Finds the file of a class, and the method behind a display name, which Gradle reports in its place.

use claimgate_model::evidence::{RepoPath, text::pattern};
use claimgate_reports::model::{Dialect, ReportCase};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::module::JvmModule;
use crate::{
    outline::{Kind, Mark},
    runner::{FilesByName, Placement, ReportContext, RunnerView, SET_A_ROOT},
};

pub const EXTENSIONS: &[&str] = &["java", "kt", "groovy", "scala"];

pub fn recognise(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    if !matches!(reading.report.dialect, Dialect::Junit | Dialect::Testng) {
        return None;
    }
    let suite = reading.suite_name(case);
    let mut files = files_of_class(reading.repository, case.class);
    // Kotlin puts the task of a native or JavaScript target before the package.
    if files.is_empty()
        && let Some(task) = pattern!(r"^[a-z][A-Za-z0-9]*Test\.").find(case.class)
    {
        files = files_of_class(reading.repository, &case.class[task.end()..]);
    }
    // Surefire 3 can give a display name as the class, and the class as the suite.
    if files.is_empty() && !case.class.contains('.') && suite.contains('.') {
        files = files_of_class(reading.repository, suite);
    }
    if files.len() > 1 {
        let fit = |file: &RepoPath| JvmModule::of(reading.repository, file).fit(reading);
        files = files.into_iter().max_set_by_key(fit);
    }
    let found = Placement::among(files, "its class, in its package", SET_A_ROOT).found()?;
    Some(found.for_whole_class())
}

fn files_of_class(repository: &RunnerView<'_>, nested_class: &str) -> Vec<RepoPath> {
    let class = nested_class.split('$').next().unwrap_or_default();
    let stem = class.rsplit('.').next().unwrap_or_default();
    let mut files = repository.look_up(by_stem, stem);
    files.retain(|file| {
        repository
            .per_file(file, classes)
            .iter()
            .any(|own| own == class)
    });
    if files.is_empty() {
        files = repository.look_up(by_class, class);
    }
    files
}

/// A file's top-level classes, with their package.
pub fn classes(repository: &RunnerView<'_>, file: &RepoPath) -> Vec<String> {
    let outline = repository.outline(file);
    let definitions = outline.definitions.iter();
    let top_level = definitions.filter(|one| one.kind == Kind::Group && one.parent.is_none());
    let mut names = Vec::from_iter(top_level.map(|class| class.name.clone()));
    let mut package = outline.package.clone();
    if names.is_empty() {
        // Groovy and Scala have no outline.
        let text = repository.text(file);
        let declared = pattern!(r"(?m)^\s*package\s+([^\s;]+)").captures(&text);
        package = declared.map(|found| found[1].replace('`', ""));
        let class = pattern!(r"(?m)^(?:[@a-z][^\n{]*\s)?(?:class|object)\s+([^\s<({:;]+)");
        names.extend(class.captures_iter(&text).map(|found| found[1].to_owned()));
    }
    if names.is_empty() {
        names.push(file.stem().into());
    }
    let prefix = package.map_or(String::new(), |package| package + ".");
    names.iter().map(|name| format!("{prefix}{name}")).collect()
}

fn by_stem(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(repository.files_with(EXTENSIONS), |file| {
        vec![file.stem().into()]
    })
}

/// Parses every test source, so it is asked only about a class that has no file of its name.
fn by_class(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(repository.test_files_with(EXTENSIONS), |file| {
        repository.per_file(file, classes).to_vec()
    })
}

/// How Gradle starts the names of the instances of such tests, by default.
const INSTANCES: [(Mark, &str); 2] = [(Mark::Parametrised, "["), (Mark::Repeated, "repetition ")];

#[derive(Default)]
pub struct JvmMethods {
    names: HashSet<String>,
    by_display_name: HashMap<String, Vec<String>>,
    /// By how the names of their instances start.
    by_instance: HashMap<&'static str, Vec<String>>,
}

impl JvmMethods {
    pub fn read(repository: &RunnerView<'_>, file: &RepoPath) -> Self {
        let outline = repository.outline(file);
        let mut methods = Self::default();
        for (_, test) in outline.tests() {
            methods.names.insert(test.name.clone());
            if let Some(shown) = &test.display_name {
                let namesakes = methods.by_display_name.entry(shown.trim().into());
                namesakes.or_default().push(test.name.clone());
            }
            for (_, start) in INSTANCES.into_iter().filter(|(mark, _)| test.has(*mark)) {
                let alike = methods.by_instance.entry(start).or_default();
                alike.push(test.name.clone());
            }
        }
        let names = &methods.names;
        methods
            .by_display_name
            .retain(|shown, _| !names.contains(shown));
        // An instance may then be of a method that another file declares.
        let mut definitions = outline.definitions.iter();
        if definitions.any(|one| one.has(Mark::Inherits)) {
            methods.by_instance.clear();
        }
        methods
    }

    /// The method with which a name starts, before its parameters or its Kotlin target. A name in
    /// backticks may hold brackets of its own.
    pub fn starting<'n>(&self, name: &'n str) -> Option<&'n str> {
        let cuts = name.rmatch_indices(['(', '{', '[']).map(|(cut, _)| cut);
        let mut starts = [name.len()]
            .into_iter()
            .chain(cuts)
            .map(|end| name[..end].trim_end());
        starts.find(|start| self.names.contains(*start))
    }

    /// The one method that a reported name can stand for, when it is not that method's own name.
    pub fn behind(&self, reported: &str) -> Option<&str> {
        let methods = self.by_display_name.get(reported).or_else(|| {
            let mut starts = INSTANCES.into_iter().map(|(_, start)| start);
            self.by_instance
                .get(starts.find(|start| reported.starts_with(start))?)
        })?;
        match methods.as_slice() {
            [only] => Some(only),
            _ => None,
        }
    }
}
