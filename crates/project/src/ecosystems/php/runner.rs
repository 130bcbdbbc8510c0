//! PHPUnit. Its reports give the file.

use claimgate_model::evidence::command::{FilterOption, Reporting, TestCommand};
use claimgate_reports::model::ReportCase;

use crate::runner::{
    CaseName, CaseNaming, NameSegment, NameStyle, PlacedCase, Placement, Recipe, ReportContext,
    RunnerView, TestRunner, Toolchain, WantedTest, literal,
};

pub static PHPUNIT: TestRunner = TestRunner {
    extensions: &["php"],
    manifests: &["phpunit.xml", "phpunit.xml.dist", "composer.json"],
    rerun,
    wrote: |reading, case| reading.file_of_suite(case).ends_with(".php"),
    place,
    recognise: place,
    naming: CaseNaming::new(name, NameStyle::CLASSES),
    recipe: |_, _| {
        let test = "vendor/bin/phpunit --log-junit junit.xml";
        Some(Recipe::new("PHPUnit", test, "junit.xml").after(["composer install"]))
    },
    toolchain: Some(Toolchain::version_of("php")),
    ..TestRunner::PLAIN
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let project = test.project();
    let program = match test.repository.has(project, "composer.json") {
        true => "vendor/bin/phpunit",
        false => "phpunit",
    };
    let method = test.case.and_then(|case| case.rsplit("::").next());
    let pattern = method
        .filter(|method| *method != test.file.stem())
        .map(|method| literal(method).replace('/', r"\/"))
        .map(|method| format!("::{method}( with data set .*)?$"));
    let options = &[
        "--no-coverage",
        "--do-not-cache-result",
        "--log-junit",
        "{report}",
    ];
    let command = TestCommand::new(program)
        .reporting(Reporting::to_path(options))
        .on(test.path_from(project)?)
        // Before version 10, PHPUnit takes one path.
        .apart_by(test.file.as_str());
    let filter = FilterOption::new("--filter /{}/", "|").before_targets();
    Some(command.matching(filter, pattern).in_folder(project))
}

/// PHPUnit 10 gives an inherited test its parent's file, and the suite the class's own.
fn place(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    reading.place_by_path(reading.file_of_suite(case), "its `file` attribute")
}

fn name<'r>(_: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let ReportCase { class, name, .. } = placed.case;
    let class = class.rsplit(['.', '\\']).next().unwrap_or_default();
    let class = (!class.is_empty()).then(|| NameSegment::plain(class));
    let method = name.split(" with data set ").next().unwrap_or(name);
    CaseName::of(class.into_iter().chain([NameSegment::new(method, name)]))
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    #[test]
    fn an_inherited_test_belongs_to_the_class_that_ran_it() {
        let project = SampleProject::new(&[("ATest.php", ""), ("Base.php", "")]);
        let report = r#"<testsuite file="ATest.php">
            <testcase classname="App.ATest" name="testB with data set #0" file="Base.php"/>
        </testsuite>"#;
        let expected = ["ATest.php::ATest::testB with data set #0 pass"];
        assert_eq!(project.read(report), expected);
    }
}
