//! The Maven or Gradle command for a class or method.

use claimgate_model::evidence::{
    RepoPath,
    command::{FilterOption, Reporting, TestCommand, plain_path},
};

use super::{
    classes::{JvmMethods, classes},
    module::{JvmBuildTool, JvmModule},
};
use crate::{outline::Kind, runner::RunnerView};

pub fn command(repository: &RunnerView<'_>, file: &RepoPath, case: Option<&str>) -> TestCommand {
    let selection = JvmFilter::new(repository, file, case);
    let module = JvmModule::of(repository, file);
    let program = module.tool.program(repository, module.top);
    let command = match module.tool {
        JvmBuildTool::Gradle => gradle(repository, program, &module, &selection),
        JvmBuildTool::Maven => maven(program, &module, &selection),
    };
    command.in_folder(module.top)
}

fn gradle(
    repository: &RunnerView<'_>,
    program: &str,
    module: &JvmModule<'_>,
    selection: &JvmFilter,
) -> TestCommand {
    let task = module.gradle_task(repository);
    let project = module
        .below_top()
        .map_or(String::new(), |path| format!(":{}", path.replace('/', ":")));
    // Gradle writes no report for a task that is up to date.
    let reporting = Reporting::to(module.reports("build/test-results/*/*.xml"), &["--rerun"]);
    let command = TestCommand::new(program)
        .argument(format!("{project}:{task}"))
        .reporting(reporting);
    if JvmModule::TASKS_WITHOUT_A_FILTER.contains(&task) {
        return command;
    }
    let filters = selection.filters(".");
    filters
        .iter()
        .fold(command, |command, one| command.on_words(["--tests", one]))
}

fn maven(program: &str, module: &JvmModule<'_>, selection: &JvmFilter) -> TestCommand {
    let reports = module.reports("target/surefire-reports/TEST-*.xml");
    let reporting = Reporting::to(reports, &["--batch-mode", "-Djacoco.skip=true"]);
    let mut command = TestCommand::new(program).words("test").reporting(reporting);
    if let Some(path) = module.below_top() {
        command = command
            .arguments(["-pl", &plain_path(path)])
            .words("-am -Dsurefire.failIfNoSpecifiedTests=false");
    }
    command.matching(FilterOption::new("-Dtest={}", ","), selection.filters("#"))
}

struct JvmFilter {
    /// With their package, and `*` for any nested class.
    classes: Vec<String>,
    method: Option<String>,
}

impl JvmFilter {
    fn new(repository: &RunnerView<'_>, file: &RepoPath, case: Option<&str>) -> Self {
        let outline = repository.outline(file);
        let is_a_group = |name: &str| {
            let mut definitions = outline.definitions.iter();
            definitions.any(|one| one.kind == Kind::Group && one.name == name)
        };
        let mut classes = repository.per_file(file, classes).to_vec();
        let mut method = None;
        if let Some(last) = case.map(|case| last_name(repository, file, case)) {
            let is_named = |class: &String| class.rsplit('.').next() == Some(&last);
            if classes.iter().any(is_named) {
                classes.retain(is_named);
            } else if is_a_group(&last) {
                let inside = |outer| [format!("{outer}${last}"), format!("{outer}$*${last}")];
                classes = classes.iter().flat_map(inside).collect();
            } else {
                method = Some(last);
            }
        }
        let mut tests = outline.tests();
        if tests.any(|(position, _)| outline.path(position).len() > 2) {
            let nested = Vec::from_iter(classes.iter().map(|outer| format!("{outer}$*")));
            classes.extend(nested);
        }
        Self { classes, method }
    }

    fn filters(&self, separator: &str) -> Vec<String> {
        let filter = |class: &String| match &self.method {
            Some(method) => format!("{class}{separator}{method}"),
            None => class.clone(),
        };
        self.classes.iter().map(filter).collect()
    }
}

/// The method or class that a claim's case ends with.
fn last_name(repository: &RunnerView<'_>, file: &RepoPath, case: &str) -> String {
    let methods = repository.per_file(file, JvmMethods::read);
    let shown = case.rsplit("::").next().unwrap_or(case);
    if let Some(method) = methods.behind(shown).or_else(|| methods.starting(shown)) {
        return method.into();
    }
    let without_parameters = case.split(['(', '{', '[']).next().unwrap_or_default();
    let last = without_parameters.rsplit([':', '.', '#', '$']).next();
    last.unwrap_or_default().into()
}
