//! Boost.Test. A report gives the dotted suites and the test, which are found in the sources.

use claimgate_model::evidence::{
    RepoPath,
    command::{FilterOption, TestCommand},
    text::pattern,
};
use claimgate_reports::model::{Dialect, ReportCase};

use super::{CppFramework, UNDER_CMAKE, command};
use crate::{
    outline::Mark,
    runner::{
        ADD_A_RULE, CaseName, CaseNaming, DeclaredTest, FilesByName, NameSegment, NameStyle,
        PlacedCase, PlacedIn, Placement, ReportContext, RunnerView, TestRunner, WantedTest,
    },
};

/// Ends the name of the record for a suite's fixture.
const FIXTURE: &str = "-setup-teardown";
/// How many cases are looked up to tell whether Boost wrote a report.
const SAMPLE: usize = 200;
const STYLE: NameStyle = NameStyle::separated_by(&["/", "::", "."]);

pub static BOOST: TestRunner = TestRunner {
    owns: |repository, file| CppFramework::Boost.owns(repository, file),
    is_test: |_, _| true,
    rerun,
    reports_the_unselected_as_skipped: true,
    recognise,
    naming: CaseNaming::new(name, STYLE),
    ..UNDER_CMAKE
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let outline = test.repository.outline(test.file);
    let mut chosen = test.selected_tests();
    if chosen.is_empty() {
        chosen.extend(outline.tests().map(|(position, _)| position));
    }
    // Naming a disabled test would run it.
    chosen.retain(|&position| !outline.is_marked(position, Mark::Skip));
    let pattern = |position: usize| {
        let is_a_template = outline.definitions[position]
            .macro_call
            .contains("_TEMPLATE");
        outline.names(position).join("/") + if is_a_template { "*" } else { "" }
    };
    let patterns = chosen.into_iter().map(pattern).collect();
    let filter = FilterOption::new("--run_test={}", ":");
    command(test, &["--logger=JUNIT,all,{report}"], filter, patterns)
}

fn recognise(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    let has_its_shape = reading.report.dialect == Dialect::Junit
        && case.class != case.name
        && reading.stated_file(case).is_empty();
    if !has_its_shape || !*reading.once(is_mostly_declared) {
        return None;
    }
    let by_path = reading.repository.once(files_by_path);
    let files = by_path.get(&path_of(case))?.clone();
    // A suite can span files.
    Some(if case.name.ends_with(FIXTURE) && !case.outcome.proves() {
        Placement::new(PlacedIn::Each(files), "its suite, whose fixture failed")
    } else {
        Placement::among(files, "the one source with its suite and name", ADD_A_RULE)
    })
}

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let case = &placed.case;
    let expected = repository.per_file(placed.file, expected_failures);
    CaseName::of(parts(case))
        .whole_if(case.name.ends_with(FIXTURE))
        .not_a_pass_if(expected.contains(&path_of(case)))
}

/// A row of a data test is `_0`, in a suite named after the test. A template adds its type.
fn parts<'r>(case: &ReportCase<'r>) -> Vec<NameSegment<'r>> {
    let suites = case
        .class
        .split('.')
        .filter(|suite| !suite.is_empty() && case.class != case.name);
    let mut parts = Vec::from_iter(suites.map(NameSegment::plain));
    match parts.last_mut() {
        Some(test) if pattern!(r"^_[0-9]+$").is_match(case.name) => {
            test.instance = format!("{}/{}", test.base, case.name).into();
        }
        _ => parts.push(NameSegment::with_parameters(
            case.name.trim_end_matches(FIXTURE),
            &['<'],
        )),
    }
    parts
}

fn path_of(case: &ReportCase<'_>) -> String {
    STYLE.show_bases(&parts(case))
}

fn declared_path(declared: &DeclaredTest) -> String {
    STYLE.join(declared.names())
}

/// The report does not name Boost, and one test's name could come from any runner.
fn is_mostly_declared(reading: &ReportContext<'_>) -> bool {
    let by_path = reading.repository.once(files_by_path);
    let cases = reading.report.cases().take(SAMPLE);
    let declared = cases
        .filter(|case| by_path.contains_key(&path_of(case)))
        .count();
    2 * declared > reading.report.case_count().min(SAMPLE)
}

fn expected_failures(repository: &RunnerView<'_>, file: &RepoPath) -> Vec<String> {
    let all = repository.declared(file);
    let marked = all.iter().filter(|one| one.not_a_pass);
    marked.map(declared_path).collect()
}

fn files_by_path(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(CppFramework::Boost.files(repository), |file| {
        let all = repository.declared(file);
        all.iter().map(declared_path).collect()
    })
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const FILES: &[(&str, &str)] = &[
        ("CMakeLists.txt", "add_executable(unit a.cpp b.cpp)"),
        (
            "a.cpp",
            "BOOST_AUTO_TEST_SUITE(till) BOOST_DATA_TEST_CASE(pays, rows, n) {}
             BOOST_AUTO_TEST_CASE(later, *disabled()) {} BOOST_AUTO_TEST_SUITE_END()",
        ),
        (
            "b.cpp",
            "BOOST_AUTO_TEST_SUITE(till) BOOST_AUTO_TEST_CASE(opens) {} BOOST_AUTO_TEST_SUITE_END()",
        ),
    ];

    #[test]
    fn a_broken_fixture_fails_every_file_of_its_suite() {
        let report = r#"<testsuite><testcase classname="till.pays" name="_0"/>
            <testcase name="till-setup-teardown"><error/></testcase></testsuite>"#;
        let expected = [
            "a.cpp::till error",
            "a.cpp::till/pays/_0 pass",
            "b.cpp::till error",
        ];
        assert_eq!(SampleProject::new(FILES).read(report), expected);
    }

    #[test]
    fn one_familiar_name_in_a_strange_report_is_not_placed() {
        let report = r#"<testsuite><testcase classname="till" name="opens"/>
            <testcase classname="till" name="shuts"/></testsuite>"#;
        assert_eq!(
            SampleProject::new(FILES).read(report),
            ["? opens pass", "? shuts pass"]
        );
    }

    #[test]
    fn a_rerun_leaves_disabled_tests_disabled() {
        assert_eq!(
            SampleProject::new(FILES).rerun("a.cpp"),
            "(cmake --build build && build/unit --run_test=till/pays)"
        );
    }
}
