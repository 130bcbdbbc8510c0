//! gtest and ctest. gtest gives the file; ctest gives a name, found in a `TEST` macro or by
//! following `add_test` to its program's source.

use claimgate_model::evidence::{
    RepoPath,
    command::{FilterOption, TestCommand},
    text::pattern,
};
use claimgate_reports::model::{Dialect, ReportCase};

use super::{CmakeBuild, CppFramework, EXTENSIONS, UNDER_CMAKE, command, ctest};
use crate::runner::{
    ADD_A_RULE, CaseName, CaseNaming, FilesByName, NameSegment, NameStyle, PlacedCase, Placement,
    ReportContext, RunnerView, TestRunner, WantedTest, literal,
};

const STYLE: NameStyle = NameStyle {
    // `Rows.Pays` runs as `Small/Rows.Pays/0`, or with a type as `Rows/0.Pays`.
    plain_name: |name| {
        let instance =
            pattern!(r"(?-u)^(?:\w+/)?([A-Za-z_]\w*)(?:/\w+)?(?:(\.\w+)(?u:[/< ].*)?)?$");
        instance.replace(name, "$1$2")
    },
    ..NameStyle::separated_by(&[".", "::"])
};

pub static GTEST: TestRunner = TestRunner {
    rerun,
    recognise,
    naming: CaseNaming::new(name, STYLE).with_selector(|_, _, case| enabled(case)),
    ..UNDER_CMAKE
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let is_selected = |name: &String| test.case.is_none_or(|case| selects(case, name));
    let mut names = test_names(test.repository, test.file);
    names.retain(is_selected);
    let gtests = names
        .iter()
        .map(|name| name.split_once('.').filter(|_| !name.contains(' ')));
    if let Some(gtests) = Option::<Vec<_>>::from_iter(gtests).filter(|all| !all.is_empty()) {
        // Each matches a test and its instances.
        let (mut own, mut in_ctest) = (Vec::new(), Vec::new());
        for (suite, name) in gtests {
            own.push(format!(
                "{suite}.{name}:{suite}/*.{name}:*/{suite}.{name}/*:*/{suite}/*.{name}"
            ));
            in_ctest.push(format!(r"(.*/)?{suite}\.{name}([/<].*)?"));
        }
        let filter = FilterOption::new("--gtest_filter={}", ":");
        return command(test, &["--gtest_output=xml:{report}"], filter, own)
            .or_else(|| ctest(test, in_ctest));
    }
    let build = test.repository.once(CmakeBuild::read);
    let added = build
        .tests
        .iter()
        .filter(|(_, files)| files.contains(test.file));
    names.extend(added.map(|(name, _)| name.clone()).filter(is_selected));
    ctest(test, names.iter().map(|name| literal(name)).collect())
}

fn recognise(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    if reading.report.dialect != Dialect::Junit {
        return None;
    }
    let by_macro = reading.repository.once(files_by_macro);
    let is_ctest = case.class == case.name;
    let files = by_macro.get(&declared_name(case.class, case.name));
    let files = files.or(by_macro.get(case.name).filter(|_| is_ctest));
    let mut files = files.cloned().unwrap_or_default();
    // ctest runs the tests of any framework.
    files.retain(|file| is_ctest || CppFramework::of(reading.repository, file).is_none());
    if !files.is_empty() {
        let basis = "the one file with that test macro";
        return Some(Placement::among(files, basis, ADD_A_RULE));
    }
    let build = is_ctest.then(|| reading.repository.once(CmakeBuild::read))?;
    let basis = "its `add_test`, and that program's source";
    Placement::among(build.tests.get(case.name)?.clone(), basis, ADD_A_RULE).found()
}

fn name<'r>(_: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    CaseName::of(parts(placed.case.class, placed.case.name))
}

/// ctest drops the prefix that disables a test, so it is no part of a name.
fn enabled(name: &str) -> String {
    name.replace("DISABLED_", "")
}

/// gtest's `Suite.Test`, and the titles of Catch2 and doctest.
fn test_names(repository: &RunnerView<'_>, file: &RepoPath) -> Vec<String> {
    let all = repository.declared(file);
    let mut tests = Vec::from_iter(all.iter().filter(|one| !one.is_group));
    tests.dedup_by(|section, test| test.encloses(section));
    tests.iter().map(|test| STYLE.join(test.names())).collect()
}

fn files_by_macro(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(repository.test_files_with(EXTENSIONS), |file| {
        test_names(repository, file)
    })
}

/// `Small/Scopes.ArePositive/0` and `Ttl/0.StartsAtZero<int>` are instances of `Suite.Test`.
fn parts<'r>(class: &'r str, name: &'r str) -> Vec<NameSegment<'r>> {
    let is_a_suite = |text: &str| pattern!(r"^[A-Za-z0-9_/]+(<.*>)?$").is_match(text);
    let (suite, test) = match name.split_once('.') {
        Some((suite, test)) if class == name && is_a_suite(suite) => (suite, test),
        _ if class != name && is_a_suite(class) => (class, name),
        _ => return vec![NameSegment::plain(name)],
    };
    let words = suite.split('/').filter(|word| word.parse::<u32>().is_err());
    let after_instantiation = words.take(2).last().unwrap_or(suite);
    let before_parameters = test.split(['/', '<', ' ']).next().unwrap_or(test);
    vec![
        NameSegment::new(enabled(after_instantiation), enabled(suite)),
        NameSegment::new(enabled(before_parameters), enabled(test)),
    ]
}

fn declared_name(class: &str, name: &str) -> String {
    STYLE.show_bases(&parts(class, name))
}

fn selects(case: &str, test: &str) -> bool {
    test == case || test.split('.').any(|part| part == case) || test == declared_name(case, case)
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    #[test]
    fn a_test_that_a_loop_adds_is_followed_to_its_source() {
        let script = "foreach(t pay ship)\nadd_executable(${t} ${t}.c)\n\
                      add_test(NAME check_${t} COMMAND ${t})\nendforeach()";
        let project =
            SampleProject::new(&[("CMakeLists.txt", script), ("pay.c", ""), ("ship.c", "")]);
        let report = r#"<testsuite><testcase classname="check_pay" name="check_pay"/></testsuite>"#;
        assert_eq!(project.read(report), ["pay.c::check_pay pass"]);
    }
}
