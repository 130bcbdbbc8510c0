//! The Maven or Gradle command for a class or method.

use claimgate_model::evidence::command::{FilterOption, Reporting, TestCommand, plain_path};

use super::{
    classes::{classes, method_behind, method_starting},
    module::{JvmBuildTool, JvmModule},
};
use crate::runner::WantedTest;

pub fn command(test: &WantedTest<'_>) -> TestCommand {
    let module = JvmModule::of(test.repository, test.file);
    let program = module.tool.program(test.repository, module.top);
    let command = TestCommand::new(program).in_folder(module.top);
    match module.tool {
        JvmBuildTool::Gradle => gradle(command, &module, test),
        JvmBuildTool::Maven => maven(command, &module, test),
    }
}

fn gradle(program: TestCommand, module: &JvmModule<'_>, test: &WantedTest<'_>) -> TestCommand {
    let task = module.gradle_task(test.repository);
    let project = module
        .below_top()
        .map_or(String::new(), |path| format!(":{}", path.replace('/', ":")));
    // Gradle writes no report for a task that is up to date.
    let reporting = Reporting::to(module.reports("build/test-results/*/*.xml"), &["--rerun"]);
    let command = program
        .argument(format!("{project}:{task}"))
        .reporting(reporting);
    if JvmModule::TASKS_WITHOUT_A_FILTER.contains(&task) {
        return command;
    }
    let filters = filters(test, ".").into_iter();
    filters.fold(command, |command, one| command.on_words(["--tests", &one]))
}

fn maven(program: TestCommand, module: &JvmModule<'_>, test: &WantedTest<'_>) -> TestCommand {
    let reports = module.reports("target/surefire-reports/TEST-*.xml");
    let reporting = Reporting::to(reports, &["--batch-mode", "-Djacoco.skip=true"]);
    let mut command = program.words("test").reporting(reporting);
    if let Some(path) = module.below_top() {
        command = command
            .arguments(["-pl", &plain_path(path)])
            .words("-am -Dsurefire.failIfNoSpecifiedTests=false");
    }
    command.matching(FilterOption::new("-Dtest={}", ","), filters(test, "#"))
}

/// Classes with their package and with `*` for any nested class, and then perhaps a method.
fn filters(test: &WantedTest<'_>, before_method: &str) -> Vec<String> {
    let outline = test.repository.outline(test.file);
    let mut classes = test.repository.per_file(test.file, classes).to_vec();
    let mut method = String::new();
    if let Some(last) = test.case.map(|case| last_name(test, case)) {
        let is_named = |class: &String| class.rsplit('.').next() == Some(&last);
        if classes.iter().any(is_named) {
            classes.retain(is_named);
        } else if outline.groups().any(|(_, class)| class.name == last) {
            let inside = |outer| [format!("{outer}${last}"), format!("{outer}$*${last}")];
            classes = classes.iter().flat_map(inside).collect();
        } else {
            method = format!("{before_method}{last}");
        }
    }
    if outline.tests().any(|(at, _)| outline.path(at).len() > 2) {
        let nested = Vec::from_iter(classes.iter().map(|outer| format!("{outer}$*")));
        classes.extend(nested);
    }
    classes.into_iter().map(|class| class + &method).collect()
}

/// The method or class that a claim's case ends with.
fn last_name(test: &WantedTest<'_>, case: &str) -> String {
    let shown = case.rsplit("::").next().unwrap_or(case);
    let without_parameters = case.split(['(', '{', '[']).next().unwrap_or_default();
    method_behind(test.repository, test.file, shown).unwrap_or_else(|| {
        let method = method_starting(test.repository, test.file, shown);
        let last = without_parameters.rsplit([':', '.', '#', '$']).next();
        method.or(last).unwrap_or_default().into()
    })
}
