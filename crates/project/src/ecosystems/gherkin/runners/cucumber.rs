//! Cucumber, for JavaScript and Ruby. Its JSON gives the file; its JUnit gives the feature's title.

use claimgate_model::evidence::{
    RepoPath,
    command::{Reporting, TestCommand},
    text::on_one_line,
};
use claimgate_reports::model::{Dialect, ReportCase};

use super::{BY_SCENARIO, EXTENSIONS, feature_title, fitting};
use crate::{
    ecosystems::javascript::runners::{NodeManager, node_recipe},
    runner::{
        FilesByName, Placement, Recipe, ReportContext, RunnerView, TestRunner, WantedTest, narrow,
    },
};

const REMEDY: &str = "no single `.feature` file has its titles; use Cucumber's JSON format, which \
                      gives the file";

pub static CUCUMBER: TestRunner = TestRunner {
    extensions: EXTENSIONS,
    is_test: |_, _| true,
    manifests: &["package.json", "Gemfile"],
    rerun,
    wrote: |reading, case| {
        reading.report.dialect == Dialect::Cucumber && reading.stated_file(case).is_empty()
    },
    place: |reading, case| Some(place(reading, case)),
    recognise: |reading, case| {
        is_of_another_cucumber(reading, case).then(|| place(reading, case).found())?
    },
    naming: BY_SCENARIO,
    recipe,
    ..TestRunner::PLAIN
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let repository = test.repository;
    let mut projects = repository.above(test.file, CUCUMBER.manifests).into_iter();
    let manifest = projects.find(|manifest| *repository.per_file(manifest, lists_cucumber))?;
    let folder = manifest.folder();
    let command = match manifest.name() {
        "Gemfile" => TestCommand::new("bundle exec cucumber").reporting(Reporting::to_path(&[
            "--format", "json", "--out", "{report}",
        ])),
        _ => TestCommand::new(&NodeManager::of(repository, folder).exec("cucumber-js"))
            .reporting(Reporting::to_path(&["--format", "json:{report}"])),
    };
    let target = test.path_with_lines_from(folder)?;
    Some(command.on(target).in_folder(folder))
}

fn place(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Placement {
    let repository = reading.repository;
    let mut files = repository.look_up(files_by_title, &on_one_line(case.class));
    files.retain(|file| reading.is_under_its_root(file));
    let has_it = |file: &RepoPath| !fitting(repository, file, case.name).is_empty();
    if narrow(&mut files, has_it) {
        Placement::among(files, "the titles of its feature and scenario", REMEDY)
    } else {
        Placement::unplaced(files, REMEDY)
    }
}

fn recipe(repository: &RunnerView<'_>, folder: &str) -> Option<Recipe> {
    let manifest = repository.file_in(folder, "package.json")?;
    let test = "cucumber-js --format json:cucumber-report.json";
    let recipe = Recipe::new("cucumber-js", test, "cucumber-report.json");
    lists_cucumber(repository, manifest).then(|| node_recipe(repository, folder, recipe))?
}

/// The JVM's suites are named after Cucumber. Ruby's are named after the feature, as Jasmine's are
/// after the `describe`, so the repository must use Ruby's.
fn is_of_another_cucumber(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> bool {
    let suite = reading.suite_name(case);
    reading.report.dialect == Dialect::Junit
        && (suite.to_ascii_lowercase().contains("cucumber")
            || (suite == case.class && *reading.repository.once(uses_the_gem)))
}

fn uses_the_gem(repository: &RunnerView<'_>) -> bool {
    repository
        .files_named("Gemfile")
        .any(|file| lists_cucumber(repository, file))
}

fn lists_cucumber(repository: &RunnerView<'_>, manifest: &RepoPath) -> bool {
    repository.text(manifest).contains("cucumber")
}

fn files_by_title(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(repository.files_with(EXTENSIONS), |file| {
        Vec::from_iter(feature_title(repository, file))
    })
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const FEATURE: &str = "Feature: Pay
  Scenario: Once - Small
  Rule: Refunds
    @slow
    Scenario Outline: Once
      Examples: Small
";

    fn read(project: &SampleProject, suite: &str, name: &str) -> Vec<String> {
        let case = format!(r#"<testcase classname="Pay" name="{name}"><failure/></testcase>"#);
        project.read(&format!(r#"<testsuite name="{suite}">{case}</testsuite>"#))
    }

    #[test]
    fn an_example_belongs_to_its_outline() {
        let project = SampleProject::new(&[("a.feature", FEATURE)]);
        for name in [
            "Refunds - Once - Small - #1.2",
            "Once - Small - Example #1.2",
        ] {
            let expected = format!("a.feature::Pay > Refunds > {name} fail");
            assert_eq!(read(&project, "Cucumber", name), [expected]);
        }
    }

    #[test]
    fn twins_unknown_scenarios_and_other_runners_get_no_credit() {
        let twins = SampleProject::new(&[("a.feature", FEATURE), ("b.feature", FEATURE)]);
        assert_eq!(
            read(&twins, "Cucumber", "Once"),
            ["a.feature or b.feature? Once fail"]
        );
        let project = SampleProject::new(&[("a.feature", FEATURE)]);
        assert_eq!(read(&project, "Cucumber", "Gone"), ["a.feature? Gone fail"]);
        assert_eq!(read(&project, "Pay", "Once"), ["? Once fail"]);
    }

    #[test]
    fn a_scenario_is_rerun_by_its_own_line() {
        let manifest = r#"{"devDependencies": {"@cucumber/cucumber": "11"}}"#;
        let project = SampleProject::new(&[("a.feature", FEATURE), ("package.json", manifest)]);
        assert_eq!(
            project.rerun("a.feature::Refunds"),
            "npx cucumber-js a.feature:5"
        );
    }
}
