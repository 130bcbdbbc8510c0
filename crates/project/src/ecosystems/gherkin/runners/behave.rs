//! behave. Its class is the feature's dotted path and then its title, as in `auth.login.Log in`.

use claimgate_model::evidence::{
    RepoPath,
    command::{Reporting, TestCommand},
    text::on_one_line,
};
use claimgate_reports::model::{Dialect, ReportCase};

use super::{BY_SCENARIO, EXTENSIONS, feature_title};
use crate::{
    ecosystems::python::runners::{PythonProject, UNDER_PYTHON, python_recipe},
    runner::{
        Ownership, Placement, Recipe, ReportContext, RunnerView, SET_A_ROOT, SuffixIndex,
        TestRunner, WantedTest,
    },
};

const MAX_FOLDERS: usize = 32;

pub static BEHAVE: TestRunner = TestRunner {
    extensions: EXTENSIONS,
    owns,
    is_test: |_, _| true,
    rerun,
    reports_the_unselected_as_skipped: true,
    recognise,
    naming: BY_SCENARIO,
    recipe: |repository, folder| {
        let recipe = Recipe::new("behave", "-m behave --junit", "reports/TESTS-*.xml");
        Some(python_recipe(repository, folder, "behave", recipe))
    },
    ..UNDER_PYTHON
};

fn owns(repository: &RunnerView<'_>, file: &RepoPath) -> Option<Ownership> {
    let mut folders = file.folders();
    let is_its = folders.any(|folder| *repository.per_name(folder, has_steps));
    is_its.then_some(Ownership::Folder)
}

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let project = PythonProject::of(test.repository, test.file);
    let path = test.path_from(&project.folder)?;
    // Each line needs its own argument.
    let mut targets = Vec::from_iter(test.lines().iter().map(|line| format!("{path}:{line}")));
    if targets.is_empty() {
        targets.push(path);
    }
    let options = &["--junit", "--junit-directory={report}"];
    let command = project
        .command("behave")
        .words("-m behave")
        .reporting(Reporting::to_path(options))
        // Features with different steps cannot run together, and a line hides the rest of its file.
        .apart_by(&format!("{}{}", test.file.folder(), test.case.is_some()));
    Some(command.on_words(targets))
}

fn recognise(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    if reading.report.dialect != Dialect::Junit || case.class != reading.suite_name(case) {
        return None;
    }
    let features = reading.repository.once(features_by_path);
    let mut files = Vec::new();
    for (dot, _) in case.class.match_indices('.').take(MAX_FOLDERS) {
        let title = on_one_line(&case.class[dot + 1..]);
        for (start, file) in features.ending_with(&case.class[..dot]) {
            if starts_at_the_root(reading, start)
                && feature_title(reading.repository, file).is_none_or(|own| own == title)
            {
                files.push(file.clone());
            }
        }
    }
    let found = Placement::among(files, "its feature's path and title", SET_A_ROOT).found()?;
    Some(found.for_whole_class())
}

fn has_steps(repository: &RunnerView<'_>, folder: &str) -> bool {
    RepoPath::joined(folder, "steps").is_some_and(|steps| {
        let mut files = repository.files_under(steps.as_str());
        files.any(|file| file.extension() == "py")
    })
}

/// The path starts in the folder that behave was given, which is `features` by default.
fn starts_at_the_root(reading: &ReportContext<'_>, start: &str) -> bool {
    reading.root().is_none_or(|root| {
        let start = RepoPath::typed(start);
        start == RepoPath::typed(root) || start == RepoPath::joined(root, "features")
    })
}

fn features_by_path(repository: &RunnerView<'_>) -> SuffixIndex {
    let files = repository.files_with(EXTENSIONS);
    SuffixIndex::of_modules(
        files.filter(|file| owns(repository, file).is_some()),
        ".feature",
    )
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const FILES: &[(&str, &str)] = &[
        ("features/steps/all.py", ""),
        (
            "features/pay.feature",
            "Feature: Pay v1.2\n Scenario Outline: Pays <n>\n  Examples:\n",
        ),
        (
            "features/old/pay.feature",
            "Feature: Pay v1.1\n Scenario: Pays 5\n",
        ),
    ];

    #[test]
    fn the_title_tells_files_of_one_name_apart() {
        let report = r#"<testsuite name="pay.Pay v1.2">
            <testcase classname="pay.Pay v1.2" name="Pays 5 -- @1.1 "/></testsuite>"#;
        let expected = ["features/pay.feature::Pay v1.2 > Pays 5 -- @1.1 pass"];
        assert_eq!(SampleProject::new(FILES).read(report), expected);
    }

    #[test]
    fn an_example_is_rerun_with_its_outline() {
        let command = SampleProject::new(FILES).rerun("features/pay.feature::Pays 5");
        assert_eq!(command, "python -m behave features/pay.feature:2");
    }
}
