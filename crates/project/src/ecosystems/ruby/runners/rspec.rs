//! RSpec. Its reports give the file, and join the titles into one name.

use claimgate_model::evidence::command::{FilterOption, Reporting, TestCommand};

use super::{SETUP, UNDER_RUBY, bundled};
use crate::runner::{Recipe, TestRunner, WantedTest, titles::BY_TITLE};

pub static RSPEC: TestRunner = TestRunner {
    manifests: &[".rspec", "Gemfile"],
    rerun,
    naming: BY_TITLE,
    recipe: |_, _| {
        let test = "bundle exec rspec --format progress --format json --out rspec.json";
        Some(Recipe::new("RSpec", test, "rspec.json").after(SETUP))
    },
    ..UNDER_RUBY
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let project = test.project();
    let options = &[
        "--no-fail-fast",
        "--format",
        "progress",
        "--format",
        "json",
        "--out",
        "{report}",
    ];
    let command = bundled(test, "rspec")
        .reporting(Reporting::to_path(options))
        .on(test.path_from(project)?)
        .in_folder(project);
    let pattern = test.title_filter().map(|titles| titles.full_names());
    Some(command.matching(FilterOption::new("--example-matches {}", "|"), pattern))
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    #[test]
    fn a_method_is_joined_to_its_class_without_a_space() {
        let spec = "RSpec.describe Cart do\n  describe '#add' do\n    it('works') {}\n  end\nend\n";
        let project = SampleProject::new(&[("a_spec.rb", spec)]);
        let report = r#"<testsuite><testcase classname="a_spec" name="Cart#add works"
                        file="./a_spec.rb"/></testsuite>"#;
        assert_eq!(
            project.read(report),
            ["a_spec.rb::Cart > #add > works pass"]
        );
        assert_eq!(
            project.rerun("a_spec.rb::works"),
            "rspec a_spec.rb --example-matches '^Cart#add works$'"
        );
    }
}
