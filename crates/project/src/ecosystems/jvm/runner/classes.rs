//! Finds the file of a class, and the method behind a display name, which Gradle reports in its place.

use claimgate_model::evidence::{RepoPath, text::pattern};
use claimgate_reports::model::{Dialect, ReportCase};
use itertools::Itertools;

use super::module::JvmModule;
use crate::{
    outline::Mark,
    runner::{
        FilesByName, Placement, ReportContext, RunnerView, SET_A_ROOT, TestMethods,
        before_arguments,
    },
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
    let top_level = outline.groups().filter(|(_, class)| class.parent.is_none());
    let outlined = Vec::from_iter(top_level.map(|(class, _)| outline.qualified(class, "$")));
    if !outlined.is_empty() {
        return outlined;
    }
    // Groovy and Scala have no outline.
    let text = repository.text(file);
    let package = pattern!(r"(?m)^\s*package\s+([^\s;]+)").captures(&text);
    let prefix = package.map_or(String::new(), |found| found[1].replace('`', "") + ".");
    let class = pattern!(r"(?m)^(?:[@a-z][^\n{]*\s)?(?:class|object)\s+([^\s<({:;]+)");
    let mut names = Vec::from_iter(class.captures_iter(&text).map(|found| found[1].to_owned()));
    if names.is_empty() {
        names.push(file.stem().into());
    }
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

/// The method with which a name starts, before its parameters or its Kotlin target.
pub fn method_starting<'n>(
    repository: &RunnerView<'_>,
    file: &RepoPath,
    name: &'n str,
) -> Option<&'n str> {
    let methods = TestMethods::of(repository, file);
    before_arguments(name, &['(', '{', '[']).find(|start| methods.named(start).is_some())
}

/// The one method that a reported name can stand for, when it is not that method's own name.
pub fn method_behind(
    repository: &RunnerView<'_>,
    file: &RepoPath,
    reported: &str,
) -> Option<String> {
    // This is how Gradle starts the names of instances, by default.
    let mark = match TestMethods::of(repository, file).shown_as(reported) {
        [only] => return Some(only.clone()),
        [] if reported.starts_with('[') => Mark::Parametrised,
        [] if reported.starts_with("repetition ") => Mark::Repeated,
        _ => return None,
    };
    let only = repository.remember(&method_behind, &format!("{mark:?} {file}"), || {
        let outline = repository.outline(file);
        let marked = outline.tests().filter(|(_, test)| test.has(mark));
        let (_, only) = marked.exactly_one().ok()?;
        // An instance may then be of a method that another file declares.
        let inherits = outline
            .definitions
            .iter()
            .any(|one| one.has(Mark::Inherits));
        (!inherits).then(|| only.name.clone())
    });
    Option::clone(&only)
}
