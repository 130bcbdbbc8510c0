//! minitest, also under Rails. A report gives the class or the `describe`s, and the method.

mod source;

use claimgate_model::evidence::{
    RepoPath,
    command::{FilterOption, Reporting, TestCommand},
    text::pattern,
};

use self::source::{MinitestSource, NAMELESS, place};
use super::{SETUP, UNDER_RUBY, bundled};
use crate::runner::{
    CaseNaming, HOLE, NameStyle, Ownership, Recipe, RunnerView, TestRunner, WantedTest, literal,
};

pub static MINITEST: TestRunner = TestRunner {
    owns,
    is_test: |repository, file| repository.has_tests(file),
    manifests: &["Gemfile", "Rakefile"],
    rerun,
    wrote: |reading, case| {
        case.name.starts_with("test_")
            && (case.class == NAMELESS || reading.stated_file(case).ends_with(".rb"))
    },
    place,
    recognise: place,
    naming: CaseNaming::new(
        |repository, placed| MinitestSource::of(repository, placed.file).name(&placed.case),
        NameStyle::separated_by(&["::", " > ", "#", " "]),
    )
    .on_one_line(),
    recipe,
    ..UNDER_RUBY
};

fn owns(repository: &RunnerView<'_>, file: &RepoPath) -> Option<Ownership> {
    let is_named_so = pattern!(r"^test_|_test\.rb$").is_match(file.name());
    let sign = pattern!(r#"Minitest::|minitest/autorun|require\S*\s*["'][./]*test_helper"#);
    let text = repository.text(file);
    let is_its = !text.contains("RSpec") && (is_named_so || sign.is_match(&text));
    is_its.then_some(Ownership::Certain)
}

fn recipe(repository: &RunnerView<'_>, folder: &str) -> Option<Recipe> {
    let name = "minitest, whose helper must call `Minitest::Reporters.use!`";
    let program = match repository.has(folder, "bin/rails") {
        true => "bin/rails",
        false => "bundle exec rake",
    };
    let test = format!("MINITEST_REPORTER=JUnitReporter {program} test");
    Some(Recipe::new(name, test, "test/reports/TEST-*.xml").after(SETUP))
}

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let project = test.project();
    let options = &[
        "-e",
        "eval(ENV.fetch('CLAIMGATE_SCRIPT'))",
        "--",
        "{report}",
    ];
    let reporting = Reporting::to_path(options).with_script(include_str!("junit.rb"));
    let command = match test.repository.has(project, "bin/rails") {
        true => TestCommand::new("bin/rails test"),
        false => bundled(test, "ruby -Ilib -Itest").reporting(reporting),
    };
    let command = command
        .argument(test.path_from(project)?)
        .in_folder(project);
    let methods = test.case.map_or_else(Vec::new, |case| methods(test, case));
    Some(command.matching(FilterOption::new("-n /^({})$/", "|"), methods))
}

/// Regular expressions for the methods of a claim's tests.
fn methods(wanted: &WantedTest<'_>, case: &str) -> Vec<String> {
    let outline = wanted.repository.outline(wanted.file);
    let method = |position: usize| {
        let test = &outline.definitions[position];
        let (start, name) = match &test.display_name {
            Some(method) => ("", method),
            None if test.name.starts_with("test_") => ("", &test.name),
            None => (r"test_\d+_", &test.name),
        };
        start.to_owned() + &literal(name).replace(HOLE, ".*").replace('\n', r"\n")
    };
    let mut methods = Vec::from_iter(wanted.selected_tests().into_iter().map(method));
    // A method that is inherited or computed.
    let last = case.rsplit([':', '#']).next().unwrap_or(case);
    methods.extend((methods.is_empty() && last.starts_with("test_")).then(|| literal(last)));
    methods
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const FILES: &[(&str, &str)] = &[
        ("Gemfile", ""),
        (
            "test/shared.rb",
            "module Shared\n def test_shared; end\nend",
        ),
        (
            "test/a_test.rb",
            "module A\n class PayTest < Base\n  test 'pays  once' do end\n end\nend",
        ),
        (
            "test/b_test.rb",
            "module B\n class PayTest < Base\n  include Shared\n end\nend",
        ),
        (
            "test/c_test.rb",
            "describe 'Till' do\n it('opens') {}\n describe('late') { it('opens') {} }\nend",
        ),
    ];

    fn read(class: &str, name: &str, file: &str) -> Vec<String> {
        let case = format!(r#"<testcase classname="{class}" name="{name}" file="{file}"/>"#);
        SampleProject::new(FILES).read(&format!("<testsuite>{case}</testsuite>"))
    }

    #[test]
    fn a_shared_test_belongs_to_the_class_that_ran_it() {
        let expected = ["test/b_test.rb::PayTest::test_shared pass"];
        assert_eq!(
            read("B::PayTest", "test_shared", "test/shared.rb"),
            expected
        );
    }

    #[test]
    fn the_class_tells_specs_of_one_title_apart() {
        assert_eq!(
            read("Till", "test_0001_opens", ""),
            ["test/c_test.rb::Till::opens pass"]
        );
        assert_eq!(
            read("Till::late", "test_0001_opens", ""),
            ["test/c_test.rb::Till::late::opens pass"]
        );
        assert_eq!(
            read("Shop::Till", "test_0001_opens", ""),
            ["? test_0001_opens pass"]
        );
    }

    #[test]
    fn a_title_is_rerun_as_its_method() {
        let project = SampleProject::new(FILES);
        let ruby = "bundle exec ruby -Ilib -Itest";
        assert_eq!(
            project.rerun("test/a_test.rb::pays once"),
            format!("{ruby} test/a_test.rb -n '/^(test_pays_once)$/'")
        );
        assert_eq!(
            project.rerun("test/c_test.rb::late"),
            format!(r"{ruby} test/c_test.rb -n '/^(test_\d+_opens)$/'")
        );
    }
}
