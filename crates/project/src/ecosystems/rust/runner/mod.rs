//! `cargo test` and nextest. A report gives the test binary; the test's file is found by
//! following that target's modules.

mod modules;
mod place;
mod suites;
mod targets;

use claimgate_model::evidence::{
    RepoPath,
    command::{ReportPlace, Reporting, TestCommand},
    text::pattern,
};
use claimgate_reports::model::Dialect;

use self::{
    modules::home,
    place::DocTest,
    targets::{CargoTarget, TargetKind, targets},
};
use super::MODULE_DOCS;
use crate::{
    outline::{Definition, Mark, Outline},
    runner::{
        CaseName, CaseNaming, NameSegment, NameStyle, PathNames, PlacedCase, Recipe, RunnerView,
        TestRunner, Toolchain, WantedTest,
    },
};

pub static CARGO: TestRunner = TestRunner {
    extensions: &["rs"],
    is_test: |repository, file| repository.has_tests(file),
    manifests: &[super::project::CARGO_TOML],
    rerun,
    wrote: |reading, _| matches!(reading.report.dialect, Dialect::Cargo | Dialect::Nextest),
    place: |reading, case| match reading.report.dialect {
        Dialect::Cargo => Some(place::from_log(reading, case)),
        _ => place::from_nextest(reading, case),
    },
    recognise: |reading, case| {
        (reading.report.dialect == Dialect::Junit).then(|| place::from_nextest(reading, case))?
    },
    naming: CaseNaming::new(name, NameStyle::PATH).with_selector(selector),
    recipe: |_, _| {
        let test = "cargo test --workspace --no-fail-fast 2>&1 | tee cargo-test.log";
        Some(Recipe::new("cargo test", test, "cargo-test.log"))
    },
    toolchain: Some(Toolchain::version_of("rustc")),
    ..TestRunner::PLAIN
};

/// Only a single test is run by name: cargo reports any filter, and a filtered run proves no group.
fn rerun(wanted: &WantedTest<'_>) -> Option<TestCommand> {
    let (repository, file, case) = (wanted.repository, wanted.file, wanted.case);
    let home = repository.per_file(file, home);
    let Some(home) = &*home else {
        return Some(match file.folder() {
            "tests" => cargo_test().arguments(["--test", file.stem()]),
            _ => cargo_test().words("--workspace"),
        });
    };
    let target = &repository.once(targets)[home.target];
    let outline = repository.outline(file);
    let command = match case.and_then(|case| Some((case, single_test(&outline, case)?))) {
        Some((case, test)) => one_test(target, &format!("{}{case}", home.prefix), test),
        None => whole_target(target, &outline, case),
    };
    Some(command.in_folder(&target.package.workspace))
}

fn single_test<'o>(outline: &'o Outline, case: &str) -> Option<&'o Definition> {
    let own_name = case.rsplit("::").next()?;
    let (_, test) = outline.tests().find(|(position, test)| {
        test.name == own_name && outline.names(*position).join("::") == case
    })?;
    (!test.has(Mark::Generated) && !test.has(Mark::Parametrised)).then_some(test)
}

fn one_test(target: &CargoTarget, full_name: &str, test: &Definition) -> TestCommand {
    let command = cargo_test_of(target)
        .arguments(option_for(target))
        .words("--");
    let ignored = test.has(Mark::Skip).then_some("--include-ignored");
    command.arguments(ignored).words("--exact").on(full_name)
}

fn whole_target(target: &CargoTarget, outline: &Outline, case: Option<&str>) -> TestCommand {
    let cargo = || cargo_test_of(target);
    let is_a_unit_test = |case: &str| {
        let outermost = case.split("::").next();
        let mut tests = outline.tests();
        tests.any(|(position, _)| outline.names(position).first().copied() == outermost)
    };
    let has_doc_tests = target.kind == TargetKind::Lib && outline.has_doc_tests;
    if !has_doc_tests || case.is_some_and(is_a_unit_test) {
        cargo()
            .keep_going_with("--no-fail-fast")
            .on_words(option_for(target))
    } else if case.is_none() && outline.tests().next().is_some() {
        cargo().words("--doc").after(cargo().words("--lib"))
    } else {
        cargo().words("--doc")
    }
}

fn cargo_test() -> TestCommand {
    // Cargo's headers, which name each binary, go to standard error.
    let reporting =
        Reporting::to(ReportPlace::OutputAndErrors, &[]).with_variable("CARGO_TERM_QUIET", "false");
    TestCommand::new("cargo test").reporting(reporting)
}

fn cargo_test_of(target: &CargoTarget) -> TestCommand {
    let package = &target.package;
    match package.folder == package.workspace {
        true => cargo_test(),
        false => cargo_test().arguments(["-p", &package.name]),
    }
}

fn option_for(target: &CargoTarget) -> Vec<String> {
    match target.kind {
        TargetKind::Lib => vec!["--lib".into()],
        kind => vec![format!("--{kind}"), target.name.clone()],
    }
}

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let name = placed.case.name;
    let full = DocTest::named(name).map_or(name, |doc_test| doc_test.item);
    if full.starts_with("(line ") {
        return CaseName::of([NameSegment::new(MODULE_DOCS, full)]);
    }
    let local = match placed.placement.module_length {
        0 => without_prefix(repository, placed.file, full),
        length => full.get(length..),
    };
    let names = local.unwrap_or(full).split("::");
    let mut parts =
        Vec::from_iter(names.map(|name| NameSegment::with_parameters(name, &[' ', '<'])));
    // rstest makes a module of a test's instances.
    if let [_, .., last] = &mut parts[..]
        && pattern!(r"^case_[0-9]").is_match(&last.instance)
    {
        last.base = "case_…".into();
    }
    CaseName::of(parts)
}

/// Takes the name as cargo prints it, or a function's bare name when only one test has it.
fn selector(repository: &RunnerView<'_>, file: &RepoPath, case: &str) -> String {
    // After an edit, a doc test's line may be another example's. So it means all of its item's.
    match case.split_once("(line ").map(|(item, _)| item.trim_end()) {
        Some("") => return MODULE_DOCS.into(),
        Some(item) => {
            return without_prefix(repository, file, item)
                .unwrap_or(item)
                .into();
        }
        None => {}
    }
    let names = PathNames::of(repository, file);
    if names.contains(case) {
        return case.into();
    }
    names.completed(without_prefix(repository, file, case).unwrap_or(case))
}

fn without_prefix<'n>(
    repository: &RunnerView<'_>,
    file: &RepoPath,
    name: &'n str,
) -> Option<&'n str> {
    let home = repository.per_file(file, home);
    name.strip_prefix(&Option::as_ref(&home)?.prefix)
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    fn project() -> SampleProject {
        SampleProject::new(&[
            ("Cargo.toml", "[package]\nname = 'p'"),
            ("src/lib.rs", "mod outer { #[path = \"x.rs\"] mod inner; }"),
            (
                "src/outer/x.rs",
                "mod tests { #[test] #[ignore] fn a() {} }",
            ),
        ])
    }

    #[test]
    fn a_test_is_found_through_inline_modules_and_path_attributes() {
        let report = r#"<testsuites name="nextest-run"><testsuite name="p">
            <testcase classname="p" name="outer::inner::tests::a"/></testsuite></testsuites>"#;
        assert_eq!(project().read(report), ["src/outer/x.rs::tests::a pass"]);
    }

    #[test]
    fn an_ignored_test_is_rerun_under_its_full_name() {
        assert_eq!(
            project().rerun("src/outer/x.rs::a"),
            "cargo test --lib -- --include-ignored --exact outer::inner::tests::a"
        );
    }
}
