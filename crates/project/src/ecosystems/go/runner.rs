//! `go test`. A report gives the package; the test's file is the one there that declares it.

use claimgate_model::evidence::{
    RepoPath,
    command::{FilterOption, ReportPlace, Reporting, TestCommand},
    text::pattern,
};
use claimgate_reports::model::{Dialect, ReportCase};
use itertools::Itertools;

use super::project::{GO_MOD, GoManifest, is_test_file};
use crate::runner::{
    CaseName, CaseNaming, FilesByName, NameSegment, NameStyle, PlacedCase, Placement, Recipe,
    ReportContext, RunnerView, TestRunner, TestsOfFile, Toolchain, WantedTest, literal,
};

const REMEDY: &str = "no single `_test.go` file under a go.mod declares it; run `go test` on \
                      packages and not files, or add a rule under `runners.rules`";
const STYLE: NameStyle = NameStyle {
    separators: &["/", "::"],
    anchored: true,
    test_depth: 1,
    // Go numbers the subtests that share a name.
    plain_name: |name| {
        let name = pattern!("#[0-9]{2,}(/|$)").replace_all(name, "$1");
        name.replace(' ', "_").into()
    },
};

pub static GO_TEST: TestRunner = TestRunner {
    extensions: &["go"],
    manifests: &[GO_MOD],
    rerun,
    wrote: |reading, _| reading.report.dialect == Dialect::Go,
    place: |reading, case| recognise(reading, case).or(Some(Placement::nowhere(REMEDY))),
    recognise,
    naming: CaseNaming::new(name, STYLE)
        .with_selector(|_, _, case| case.replace(' ', "_").replace("::", "/")),
    recipe: |_, _| {
        let test = "go test -json ./... | tee go-test.jsonl";
        Some(Recipe::new("go test", test, "go-test.jsonl"))
    },
    toolchain: Some(Toolchain {
        program: "go",
        argument: "version",
    }),
    ..TestRunner::PLAIN
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let (repository, file, module) = (test.repository, test.file, test.project());
    let package = match file.within(module)?.rsplit_once('/') {
        Some((folder, _)) => format!("./{folder}"),
        None => ".".into(),
    };
    let tests = match test.case {
        Some(case) => run_pattern(case),
        None => format!("^({})$", tests_in(repository, file).join("|")),
    };
    let mut command = TestCommand::new("go test -count=1")
        .reporting(Reporting::to(ReportPlace::Output, &["-json"]))
        .in_folder(module);
    if let Some(tag) = &repository.outline(file).build_constraint
        && pattern!(r"^[A-Za-z0-9_]+$").is_match(tag)
    {
        command = command.arguments(["-tags", tag]);
    }
    // In another package the filter would run only a part of a test of the same name.
    if tests.contains('/') {
        command = command.apart_by(&package);
    }
    let filter = FilterOption::new("-run {}", "|");
    Some(command.on(package).matching(filter, [tests]))
}

fn recognise(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    if reading.repository.once(manifests_by_module).is_empty() {
        return None;
    }
    let mut packages = [case.class, reading.suite_name(case)].into_iter();
    packages.find_map(|package| place_in_package(reading, package, case))
}

fn name<'r>(_: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    if is_package_failure(&placed.case) {
        return CaseName::whole_file();
    }
    let levels = placed.case.name.split('/');
    CaseName::of(levels.map(|level| NameSegment::new(unnumbered(level), level)))
}

/// Go numbers subtests that share a name: `x`, `x#01`.
fn unnumbered(level: &str) -> &str {
    match level.rsplit_once('#') {
        Some((name, number)) if number.len() > 1 && number.parse::<u32>().is_ok() => name,
        _ => level,
    }
}

fn run_pattern(case: &str) -> String {
    let mut levels = case.split('/').enumerate().map(|(depth, level)| {
        let number = if depth == 0 { "" } else { "(#[0-9]+)?" };
        format!("^{}{number}$", literal(level))
    });
    levels.join("/")
}

/// gotestsum and go-junit-report give a package's own failure these names.
fn is_package_failure(case: &ReportCase<'_>) -> bool {
    case.outcome.is_failure()
        && matches!(
            case.name,
            "" | "TestMain" | "Failure" | "[build failed]" | "[setup failed]"
        )
}

fn place_in_package(
    reading: &ReportContext<'_>,
    package: &str,
    case: &ReportCase<'_>,
) -> Option<Placement> {
    if is_package_failure(case) {
        return place_package_failure(reading, package, case);
    }
    let files_by_test = reading.repository.per_name(package, files_by_test);
    let files = files_by_test.get(case.name.split('/').next()?)?;
    let basis = "its package, and the file that declares it";
    Some(Placement::among(files.clone(), basis, REMEDY))
}

/// A file behind a build constraint may not have been part of the build, so its tests may be
/// missing for that reason. But when no test ran at all, the package did not build or start, and
/// nothing of it can be relied on.
fn place_package_failure(
    reading: &ReportContext<'_>,
    package: &str,
    case: &ReportCase<'_>,
) -> Option<Placement> {
    let repository = reading.repository;
    let cases = reading.cases_of_suite(case.suite);
    let ran = Vec::from_iter(cases.filter(|case| !is_package_failure(case)));
    let has_run = |test: &String| ran.iter().any(|case| case.name == test);
    let mut files = Vec::new();
    for file in test_files(repository, package) {
        let tests = tests_in(repository, file);
        let was_built = repository.outline(file).build_constraint.is_none()
            || ran.is_empty()
            || tests.iter().any(has_run);
        if was_built && !tests.is_empty() {
            let file = file.clone();
            files.push(TestsOfFile { file, tests });
        }
    }
    reading.place_crash(case.suite, files).found()
}

/// The test functions of a file, without their subtests.
fn tests_in(repository: &RunnerView<'_>, file: &RepoPath) -> Vec<String> {
    let outline = repository.outline(file);
    let functions = outline.tests().filter(|(_, test)| test.parent.is_none());
    functions.map(|(_, test)| test.name.clone()).collect()
}

fn files_by_test(repository: &RunnerView<'_>, package: &str) -> FilesByName {
    repository.by_name(test_files(repository, package), |file| {
        tests_in(repository, file)
    })
}

/// The `_test.go` files of an import path, in the module whose path is its longest start.
fn test_files<'a>(repository: &RunnerView<'a>, package: &str) -> Vec<&'a RepoPath> {
    let modules = repository.once(manifests_by_module);
    let slashes = package.rmatch_indices('/').map(|(slash, _)| slash);
    let mut ends = [package.len()].into_iter().chain(slashes);
    let Some(end) = ends.find(|&end| modules.contains_key(&package[..end])) else {
        return Vec::new();
    };
    modules[&package[..end]]
        .iter()
        .filter_map(|manifest| RepoPath::joined(manifest.folder(), &package[end..]))
        .flat_map(|folder| repository.directly_in(folder.as_str()))
        .filter(|file| is_test_file(file))
        .collect()
}

fn manifests_by_module(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(repository.files_named(GO_MOD), |manifest| {
        Vec::from_iter(repository.parsed(manifest, GoManifest::read).module.clone())
    })
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const FILES: &[(&str, &str)] = &[
        ("svc/go.mod", "module example.com/shop\n"),
        (
            "svc/pay/a_test.go",
            "package pay\nfunc TestA(t *testing.T) {}\n",
        ),
        (
            "svc/pay/b_test.go",
            "//go:build slow\n\npackage pay\nfunc TestB(t *testing.T) {}\n",
        ),
    ];

    fn report(cases: &str) -> String {
        format!(r#"<testsuite name="example.com/shop/pay">{cases}</testsuite>"#)
    }

    #[test]
    fn a_subtest_is_in_the_file_of_its_function() {
        let results = SampleProject::new(FILES).read(&report(r#"<testcase name="TestB/x#01"/>"#));
        assert_eq!(results, ["svc/pay/b_test.go::TestB/x#01 pass"]);
    }

    #[test]
    fn a_failed_build_fails_tagged_files_too_and_a_later_crash_does_not() {
        let project = SampleProject::new(FILES);
        let crash = r#"<testcase name="TestMain"><failure/></testcase>"#;
        let expected = ["svc/pay/a_test.go fail", "svc/pay/b_test.go fail"];
        assert_eq!(project.read(&report(crash)), expected);
        let late = report(&format!(r#"<testcase name="TestA"/>{crash}"#));
        let expected = ["svc/pay/a_test.go fail", "svc/pay/a_test.go::TestA pass"];
        assert_eq!(project.read(&late), expected);
    }

    #[test]
    fn a_rerun_has_the_module_and_the_tag() {
        assert_eq!(
            SampleProject::new(FILES).rerun("svc/pay/b_test.go"),
            "(cd svc && go test -count=1 -tags slow ./pay -run '^(TestB)$')"
        );
    }
}
