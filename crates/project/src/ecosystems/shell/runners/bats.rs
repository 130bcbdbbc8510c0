//! bats. Its JUnit gives the file; its TAP gives only titles.

use claimgate_model::evidence::command::{FilterOption, ReportPlace, Reporting, TestCommand};

use crate::runner::{Recipe, TestRunner, TitleSearch, Toolchain, WantedTest, titles::BY_TITLE};

pub static BATS: TestRunner = TestRunner {
    extensions: &["bats"],
    is_test: |_, _| true,
    rerun,
    title_search: TitleSearch::in_tap,
    naming: BY_TITLE,
    recipe: |_, _| {
        let test = "bats --recursive --formatter junit . > junit.xml";
        Some(Recipe::new("bats", test, "junit.xml").after(["sudo apt-get install -y bats"]))
    },
    toolchain: Some(Toolchain::version_of("bats")),
    ..TestRunner::PLAIN
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    // bats tries the filter on the title as the source has it, escapes and all.
    let pattern = test.title_filter().map(|titles| {
        (titles.full_names().replace('"', r#"\\?""#))
            .replace('`', r"\\?`")
            .replace(r"\$", r"\\?\$")
    });
    let reporting = Reporting::to(ReportPlace::Output, &["--formatter", "junit"]);
    let command = TestCommand::new("bats").reporting(reporting);
    let filter = FilterOption::new("--filter {}", "|").before_targets();
    Some(command.on(test.path_from("")?).matching(filter, pattern))
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    #[test]
    fn each_way_to_write_a_test_is_found_by_its_title() {
        let source = "@test \"as $USER, \\\"a\\\"\" {\n}\n@test 'b $x' {\n}\nc() { # @test\n}\n";
        let report = "1..3\nok 1 as root, \"a\"\nok 2 b $x\nnot ok 3 c\n";
        let expected = [
            "t.bats::as root, \"a\" pass",
            "t.bats::b $x pass",
            "t.bats::c fail",
        ];
        assert_eq!(
            SampleProject::new(&[("t.bats", source)]).read(report),
            expected
        );
    }
}
