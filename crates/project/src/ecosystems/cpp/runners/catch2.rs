//! Catch2. A report gives the program, the fixture and the title, which is found in the sources.

use claimgate_model::evidence::{RepoPath, command::FilterOption, text::pattern};
use claimgate_reports::model::{Dialect, ReportCase};

use super::{
    CmakeBuild, CppFramework, UNDER_CMAKE, command_for_titles,
    sections::{BY_SECTIONS, SectionTitle, SectionTree},
};
use crate::{
    outline::Definition,
    runner::{FilesByName, Placement, ReportContext, RunnerView, TestRunner, narrow},
};

const REMEDY: &str = "no single source has its title on its fixture; make the title unique, or \
                      add a rule under `runners.rules`";

pub static CATCH2: TestRunner = TestRunner {
    owns: |repository, file| CppFramework::Catch2.owns(repository, file),
    is_test: |_, _| true,
    rerun: |test| {
        let options = &["--reporter", "junit", "--out", "{report}"];
        command_for_titles(test, options, FilterOption::new("{}", ","), test_spec)
    },
    wrote: |reading, _| reading.report.dialect == Dialect::Catch2,
    place,
    naming: BY_SECTIONS,
    ..UNDER_CMAKE
};

fn test_spec(title: &str, is_a_template: bool) -> String {
    let title = pattern!(r#"[\\,\[\]"~]"#).replace_all(title, r"\$0");
    // A word that starts with a dash is an option.
    let start = if title.starts_with('-') { "*" } else { "" };
    let end = if is_a_template { " - *" } else { "" };
    format!("{start}{title}{end}")
}

fn place(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    let repository = reading.repository;
    let titles = SectionTitle::all_in(case.name).into_iter();
    let holders = titles.flat_map(|title| repository.look_up(files_by_title, &title.written));
    let mut files = Vec::from_iter(holders.filter(|file| reading.is_under_its_root(file)));
    if !narrow(&mut files, |file| has_test(repository, file, case)) {
        return Some(Placement::unplaced(files, REMEDY));
    }
    let build = repository.once(CmakeBuild::read);
    let program = reading.suite_name(case).trim_end_matches(".exe");
    let is_part = |file: &RepoPath| build.is_part_of(file, program);
    if files.iter().any(|file| is_part(file) == Some(true)) {
        files.retain(|file| is_part(file) != Some(false));
    }
    let basis = "the one source with its title";
    Some(Placement::among(files, basis, REMEDY))
}

/// The class ends with the fixture or with `global`, or under `-#` with the file's name.
fn has_test(repository: &RunnerView<'_>, file: &RepoPath, case: &ReportCase<'_>) -> bool {
    let tree = SectionTree::of(repository, file);
    let mut tests = tree.fitting(case.name).into_iter();
    tests.any(|fit| [fixture(fit.test), file.stem()].contains(&last_name(case.class)))
}

fn fixture(test: &Definition) -> &str {
    let (_, arguments) = test.macro_call.split_once('(').unwrap_or_default();
    let before_title = arguments.split('"').next().unwrap_or_default();
    match last_name(before_title.trim().trim_matches([',', '(', ')'])) {
        "" => "global",
        name => name,
    }
}

/// Without namespaces and template arguments.
fn last_name(class: &str) -> &str {
    let plain = class.split('<').next().unwrap_or(class);
    plain.rsplit(['.', ':']).next().unwrap_or(plain).trim()
}

fn files_by_title(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(CppFramework::Catch2.files(repository), |file| {
        SectionTree::of(repository, file).titles()
    })
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const FILES: &[(&str, &str)] = &[
        (
            "CMakeLists.txt",
            "add_executable(one a.cpp b.cpp)\nadd_executable(two c.cpp)",
        ),
        (
            "a.cpp",
            r#"TEST_CASE("pays") { SECTION("in/out") {} } TEST_CASE("a,  [b]") {}"#,
        ),
        (
            "b.cpp",
            r#"TEST_CASE_METHOD(shop::Till, "pays") {} TEST_CASE("pays/in/out") {}"#,
        ),
        (
            "c.cpp",
            r#"TEST_CASE("pays") {} TEMPLATE_TEST_CASE("sums", "", int) {}"#,
        ),
    ];

    fn read(class: &str, name: &str) -> Vec<String> {
        let case = format!(r#"<testcase classname="{class}" name="{name}"/>"#);
        let program = &class[..3];
        SampleProject::new(FILES).read(&format!(
            r#"<testsuite name="{program}" hostname="tbd">{case}</testsuite>"#
        ))
    }

    #[test]
    fn program_and_fixture_tell_namesakes_apart() {
        assert_eq!(read("one.global", "pays"), ["a.cpp::pays pass"]);
        assert_eq!(read("one.shop.Till", "pays"), ["b.cpp::pays pass"]);
        assert_eq!(read("two.global", "pays/row 1"), ["c.cpp::pays/row 1 pass"]);
        assert_eq!(read("two.Other", "sums - int"), ["c.cpp? sums - int pass"]);
    }

    #[test]
    fn a_name_that_is_a_title_here_and_a_section_there_is_credited_to_neither() {
        assert_eq!(
            read("one.global", "pays/in/out"),
            ["a.cpp or b.cpp? pays/in/out pass"]
        );
    }

    #[test]
    fn a_rerun_names_whole_tests_exactly() {
        let project = SampleProject::new(FILES);
        assert_eq!(
            project.rerun("a.cpp::a, [b]"),
            r"(cmake --build build && build/one 'a\,  \[b\]')"
        );
        assert_eq!(
            project.rerun("a.cpp::pays/in/out"),
            "(cmake --build build && build/one pays)"
        );
        assert_eq!(
            project.rerun("c.cpp"),
            "(cmake --build build && build/two 'pays,sums - *')"
        );
    }
}
