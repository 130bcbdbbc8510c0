//! doctest, for C++. A report gives the file as the class, and names tests as Catch2 does.

use claimgate_model::evidence::{command::FilterOption, text::pattern};

use super::{CppFramework, UNDER_CMAKE, command_for_titles, sections::BY_SECTIONS};
use crate::runner::TestRunner;

pub static DOCTEST: TestRunner = TestRunner {
    owns: |repository, file| CppFramework::Doctest.owns(repository, file),
    is_test: |_, _| true,
    rerun: |test| {
        let options = &["--reporters=junit", "--out={report}"];
        let filter = FilterOption::new("--test-case={}", ",");
        command_for_titles(test, options, filter, wildcards)
    },
    naming: BY_SECTIONS,
    ..UNDER_CMAKE
};

fn wildcards(title: &str, is_a_template: bool) -> String {
    let title = pattern!(r"[\\,]").replace_all(title, r"\$0");
    // A scenario's title is indented.
    let is_a_scenario = title.starts_with("Scenario: ");
    let start = if is_a_scenario { "*" } else { "" };
    let end = if is_a_template { "<*>" } else { "" };
    format!("{start}{title}{end}")
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const SOURCE: &str = r#"
        TEST_SUITE("till") { TEST_CASE("is quick" * doctest::timeout(0.5)) { SUBCASE("cold") {} } }
        TEST_CASE("is broken" * doctest::should_fail()) {}
        TEST_CASE_TEMPLATE("sums, all", T, int) {}"#;

    #[test]
    fn the_source_shows_failures_that_the_report_hides() {
        for (name, seconds, expected) in [
            ("is quick/cold", 0.1, "till/is quick/cold pass"),
            ("is quick/cold", 0.6, "till/is quick/cold skip"),
            ("is broken", 0.0, "is broken skip"),
        ] {
            let case =
                format!(r#"<testcase classname="../t.cpp" name="{name}" time="{seconds}"/>"#);
            let results = SampleProject::new(&[("t.cpp", SOURCE)])
                .read(&format!("<testsuite>{case}</testsuite>"));
            assert_eq!(results, [format!("t.cpp::{expected}")]);
        }
    }

    #[test]
    fn a_rerun_goes_through_ctest_when_the_program_is_unknown() {
        let files = [
            ("t.cpp", SOURCE),
            ("CMakeLists.txt", "add_executable(unit t.cpp)"),
        ];
        let rerun = |files| SampleProject::new(files).rerun("t.cpp::sums, all");
        assert_eq!(
            rerun(&files),
            r"(cmake --build build && build/unit --test-case='sums\, all<*>')"
        );
        assert_eq!(
            rerun(&files[..1]),
            "(cmake --build build && ctest --test-dir build -R '^(sums, all.*)$')"
        );
    }
}
