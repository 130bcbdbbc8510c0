//! `dart test` and `flutter test`. Their JSON gives the file and the groups.

use claimgate_model::evidence::{
    command::{Reporting, TestCommand},
    text::pattern,
};

use crate::runner::{CaseNaming, Recipe, RunnerView, TestRunner, Toolchain, WantedTest};

pub static CONVENTIONS: super::Conventions = super::Conventions {
    name: "Dart",
    sources: &["dart"],
    manifests: &[MANIFEST],
    runner_settings: &["dart_test.yaml"],
    test_paths: Some(|| pattern!(r"_test\.dart$")),
    test_definitions: Some(|| pattern!(r"test(Widgets)?\(")),
    test_libraries: Some(|| pattern!(r#"import ["']package:(flutter_)?test/"#)),
    ..super::Conventions::NONE
};

const MANIFEST: &str = "pubspec.yaml";
const REPORT: &str = "test-report.json";

pub static DART: TestRunner = TestRunner {
    extensions: &["dart"],
    manifests: &[MANIFEST],
    rerun,
    naming: CaseNaming::BY_SUITES,
    recipe,
    toolchain: Some(Toolchain::version_of("dart")),
    ..TestRunner::PLAIN
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let package = test.project();
    let path = test.path_from(package)?;
    let command = TestCommand::new(program(test.repository, package))
        .words("test")
        .reporting(Reporting::to_path(&["--file-reporter", "json:{report}"]))
        .in_folder(package);
    // It looks for the text anywhere in the titles, which it joins with spaces.
    Some(match test.case.map(|case| case.replace(" > ", " ")) {
        Some(name) => command.arguments([path, format!("--plain-name={name}")]),
        None => command.on(path),
    })
}

/// GitHub's machines have neither, so the workflow needs the step that sets one up.
fn recipe(repository: &RunnerView<'_>, folder: &str) -> Option<Recipe> {
    let program = program(repository, folder);
    let name = match program {
        "flutter" => "flutter test, once you add a step that installs Flutter",
        _ => "dart test, once you add a step that installs Dart",
    };
    let test = format!("{program} test --file-reporter json:{REPORT}");
    Some(Recipe::new(name, test, REPORT).after([format!("{program} pub get")]))
}

fn program(repository: &RunnerView<'_>, package: &str) -> &'static str {
    let manifest = repository
        .file_in(package, MANIFEST)
        .map(|file| repository.text(file));
    let needs_flutter = manifest.is_some_and(|text| pattern!(r"sdk:\s*flutter").is_match(&text));
    if needs_flutter { "flutter" } else { "dart" }
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const FILES: &[(&str, &str)] = &[
        (
            "app/pubspec.yaml",
            "dev_dependencies:\n  flutter_test:\n    sdk: flutter\n",
        ),
        ("app/test/pay_test.dart", ""),
    ];

    #[test]
    fn a_case_is_named_by_its_groups() {
        let report = r#"{"protocolVersion":"0.1.1","runnerVersion":"1.25.0","pid":1,"type":"start","time":0}
{"suite":{"id":0,"platform":"vm","path":"test/pay_test.dart"},"type":"suite","time":0}
{"group":{"id":1,"suiteID":0,"parentID":null,"name":"","testCount":1},"type":"group","time":1}
{"group":{"id":2,"suiteID":0,"parentID":1,"name":"till","testCount":1},"type":"group","time":1}
{"test":{"id":3,"name":"till pays once","suiteID":0,"groupIDs":[1,2]},"type":"testStart","time":1}
{"testID":3,"result":"success","skipped":false,"hidden":false,"type":"testDone","time":2}
{"success":true,"type":"done","time":3}
"#;
        assert_eq!(
            SampleProject::new(FILES).read(report),
            ["app/test/pay_test.dart::till > pays once pass"]
        );
    }

    #[test]
    fn a_flutter_package_is_rerun_with_flutter() {
        assert_eq!(
            SampleProject::new(FILES).rerun("app/test/pay_test.dart::till > pays  once"),
            "(cd app && flutter test test/pay_test.dart --plain-name='till pays  once')"
        );
    }
}
