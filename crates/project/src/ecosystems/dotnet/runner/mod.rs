//! `dotnet test`, for C# under xUnit.net, NUnit or MSTest. A report gives the assembly, the class
//! and the method.

mod classes;
mod place;
mod projects;

use claimgate_model::evidence::{
    RepoPath,
    command::{FilterOption, Reporting, TestCommand, path_argument, plain_path},
    text::pattern,
};
use claimgate_reports::model::{Dialect, RecordKind};
use itertools::Itertools;

use self::{
    classes::{class_depth, method_behind},
    place::place,
    projects::{PROJECT, project_of},
};
use crate::runner::{
    CaseName, CaseNaming, FileTests, NameSegment, NameStyle, PlacedCase, Recipe, RunnerView,
    TestMethods, TestRunner, Toolchain, WantedTest,
};

const STYLE: NameStyle = NameStyle::separated_by(&["::", ".", "+"]);

pub static DOTNET: TestRunner = TestRunner {
    extensions: &["cs"],
    is_test: |repository, file| repository.may_hold_tests(file) && repository.has_tests(file),
    rerun,
    wrote: |reading, case| match reading.report.dialect {
        Dialect::Trx | Dialect::Nunit | Dialect::Xunit => true,
        Dialect::Junit => reading.suite_name(case).ends_with(".dll"),
        _ => false,
    },
    place: |reading, case| Some(place(reading, case)),
    recognise: |reading, case| {
        let has_a_namespace = reading.report.dialect == Dialect::Junit && case.class.contains('.');
        has_a_namespace.then(|| place(reading, case).found())?
    },
    naming: CaseNaming::new(name, STYLE).with_selector(selector),
    recipe,
    toolchain: Some(Toolchain::version_of("dotnet")),
    ..TestRunner::PLAIN
};

/// One solution runs every project. `dotnet test` finds none by itself below the folder.
fn recipe(repository: &RunnerView<'_>, folder: &str) -> Option<Recipe> {
    let solutions = repository.files_with(&["sln", "slnx"]);
    let mut targets = Vec::from_iter(solutions.min_by_key(|file| file.folders().count()));
    if targets.is_empty() {
        targets.extend(repository.test_files_with(PROJECT));
    }
    let test = targets
        .iter()
        .filter_map(|target| target.within(folder))
        .map(path_argument)
        .map(|path| format!("dotnet test {path} --logger trx"))
        .join(" && ");
    (!test.is_empty()).then(|| Recipe::new("dotnet test", test, "**/TestResults/*.trx"))
}

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let case = &placed.case;
    let mut parts = classes::split(case.class);
    let depth = class_depth(repository, placed.file, &parts);
    parts.drain(..parts.len().saturating_sub(depth.unwrap_or(0)));
    if case.role == RecordKind::Whole || case.name.is_empty() {
        return CaseName::of(parts).whole_if(true);
    }
    let methods = TestMethods::of(repository, placed.file);
    let method = method_behind(&methods, case.name);
    parts.push(match method {
        Some(method) => NameSegment::new(method.to_owned(), case.name),
        None => NameSegment::with_parameters(case.name, &['(', '<']),
    });
    // NUnit lets a row take any name, which does not say whose row it is.
    CaseName::of(parts).uncertain_if(method.is_none())
}

fn selector(repository: &RunnerView<'_>, file: &RepoPath, case: &str) -> String {
    match TestMethods::of(repository, file).shown_as(case) {
        [only] => only.clone(),
        _ => case.trim_end_matches("()").into(),
    }
}

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let options = &[
        "--logger",
        "trx",
        "--results-directory",
        "{report}",
        "-p:CollectCoverage=false",
    ];
    let project = project_of(test.repository, test.file);
    let command = TestCommand::new("dotnet test")
        .arguments(project.map(|project| plain_path(project.as_str())))
        .reporting(Reporting::to_path(options));
    Some(command.matching(FilterOption::new("--filter {}", "|"), filters(test)))
}

/// Conditions for `--filter`. They test for a part of the name, as rows add their arguments.
fn filters(test: &WantedTest<'_>) -> Vec<String> {
    let (repository, file) = (test.repository, test.file);
    let (outline, tests) = (
        repository.outline(file),
        FileTests::of(repository, file, STYLE),
    );
    let selected = test.case.map_or_else(Vec::new, |case| tests.selected(case));
    let whole = |class| format!("FullyQualifiedName~{}", outline.qualified(class, "+"));
    let joint = match *repository.per_file(file, has_class_arguments) {
        true => "&FullyQualifiedName~.",
        false => ".",
    };
    let mut filters = Vec::new();
    for &position in &selected {
        let own = &outline.definitions[position];
        if tests.all[position].is_group {
            filters.push(whole(position));
        } else if let Some(class) = own.parent.filter(|class| !selected.contains(class)) {
            filters.push(format!("{}{joint}{}", whole(class), own.name));
        }
    }
    // The whole file, also for a case that it inherits.
    if filters.is_empty() {
        let outermost = outline.groups().filter(|(_, class)| class.parent.is_none());
        filters.extend(outermost.map(|(class, _)| whole(class)));
    }
    filters
}

/// They stand between the name of the class and that of a method.
fn has_class_arguments(repository: &RunnerView<'_>, file: &RepoPath) -> bool {
    pattern!(r"TestFixture(Source)?\(").is_match(&repository.text(file))
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const SOURCE: &str = r#"namespace Shop { namespace Tests { public class PayTests {
        [Theory(DisplayName = "costs 1.5 (net)"), InlineData(1)] public void Costs(int a) {}
        public class Inner { [Fact] public void Once() {} }
    } } }"#;
    const FILES: &[(&str, &str)] = &[
        ("a/A.Tests.csproj", ""),
        ("a/PayTests.cs", SOURCE),
        ("b/B.Tests.csproj", "<AssemblyName>Bee</AssemblyName>"),
        ("b/PayTests.cs", SOURCE),
        ("c/C.Tests.csproj", ""),
        (
            "c/Part1.cs",
            "namespace Shop; partial class Till { [Test] public void One() {} }",
        ),
        (
            "c/Part2.cs",
            "namespace Shop; partial class Till { [Test] public void Two() {} }",
        ),
    ];

    fn read(suite: &str, class: &str, name: &str) -> Vec<String> {
        let case = format!(r#"<testcase classname="{class}" name="{name}"/>"#);
        SampleProject::new(FILES).read(&format!(r#"<testsuite name="{suite}">{case}</testsuite>"#))
    }

    #[test]
    fn the_assembly_tells_twin_classes_apart() {
        let read = |suite| read(suite, "Shop.Tests.PayTests+Inner", "Once");
        assert_eq!(
            read("bee.dll"),
            ["b/PayTests.cs::PayTests::Inner::Once pass"]
        );
        assert_eq!(
            read(r"D:\x\a\bin\net8.0\Renamed.dll"),
            ["a/PayTests.cs::PayTests::Inner::Once pass"]
        );
        for suite in ["Other.dll", "C.Tests.dll"] {
            assert_eq!(read(suite), ["a/PayTests.cs or b/PayTests.cs? Once pass"]);
        }
    }

    #[test]
    fn a_class_of_another_namespace_or_project_gets_no_credit() {
        assert_eq!(
            read("A.Tests.dll", "Tests.PayTests", "Costs"),
            ["? Costs pass"]
        );
        assert_eq!(
            read("A.Tests.dll", "Shop.Till", "Two"),
            ["c/Part2.cs? Two pass"]
        );
    }

    #[test]
    fn a_method_is_in_its_own_part_of_a_partial_class() {
        let expected = ["c/Part2.cs::Till(1.5)::Two(2) pass"];
        assert_eq!(read("C.Tests.dll", "Shop.Till(1.5)", "Two(2)"), expected);
    }

    #[test]
    fn a_display_name_stands_for_its_method() {
        let project = SampleProject::new(FILES);
        assert_eq!(
            project.rerun("a/PayTests.cs::costs 1.5 (net)"),
            "dotnet test a/A.Tests.csproj --filter 'FullyQualifiedName~Shop.Tests.PayTests.Costs'"
        );
        assert_eq!(
            project.rerun("a/PayTests.cs::Once"),
            "dotnet test a/A.Tests.csproj --filter 'FullyQualifiedName~Shop.Tests.PayTests+Inner.Once'"
        );
    }

    #[test]
    fn a_failure_outside_the_classes_fails_the_files_of_its_assembly() {
        let report = r#"<assemblies><assembly name="C.Tests.dll"><errors>
            <error type="assembly-cleanup"><failure/></error></errors></assembly></assemblies>"#;
        assert_eq!(
            SampleProject::new(FILES).read(report),
            ["c/Part1.cs error", "c/Part2.cs error"]
        );
    }
}
