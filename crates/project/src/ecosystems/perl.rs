//! prove, for Perl. `prove -v` gives each script's path; its JUnit gives a name made from the path.

use claimgate_model::evidence::{
    command::{ReportPlace, Reporting, TestCommand},
    text::pattern,
};
use claimgate_reports::model::{Dialect, ReportCase};

use crate::runner::{
    CaseName, CaseNaming, FilesByName, NameStyle, PlacedCase, Placement, Recipe, ReportContext,
    RunnerView, TestRunner, Toolchain,
};

pub static CONVENTIONS: super::Conventions = super::Conventions {
    name: "Perl",
    sources: &["pl", "pm", "t"],
    manifests: &["Makefile.PL", "Build.PL", "cpanfile", "dist.ini"],
    runner_settings: &[".proverc"],
    test_paths: Some(|| pattern!(r"\.t$")),
    test_libraries: Some(|| pattern!(r"(?m)^use Test2?::")),
    ..super::Conventions::NONE
};

const REMEDY: &str = "no single script has its suite's name; give the output of `prove -v`, which \
                      has the path";

pub static PROVE: TestRunner = TestRunner {
    extensions: &["t"],
    manifests: CONVENTIONS.manifests,
    // A script can only be run whole.
    rerun: |test| {
        let project = test.project();
        let command =
            TestCommand::new("prove -lv").reporting(Reporting::to(ReportPlace::Output, &[]));
        Some(command.on(test.path_from(project)?).in_folder(project))
    },
    wrote: |reading, _| reading.report.dialect == Dialect::ProveJunit,
    place,
    naming: CaseNaming::new(name, NameStyle::TITLES),
    recipe,
    toolchain: Some(Toolchain::version_of("perl")),
    ..TestRunner::PLAIN
};

fn place(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    let by_suite = reading.repository.once(files_by_suite);
    let mut files = by_suite.get(reading.suite_name(case))?.clone();
    files.retain(|file| reading.is_under_its_root(file));
    let basis = "its suite's name, made from the path";
    Some(Placement::among(files, basis, REMEDY))
}

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    if placed.report.dialect != Dialect::ProveJunit {
        return (CaseNaming::BY_SUITES.name)(repository, placed);
    }
    // A test without a description keeps its number.
    let description = pattern!(r"^[0-9]+ - ").replace(placed.case.name, "");
    CaseName::plain([description.replace(r"\#", "#")])
}

fn recipe(repository: &RunnerView<'_>, folder: &str) -> Option<Recipe> {
    let recipe = Recipe::new("prove", "prove -lrv t | tee prove.log", "prove.log");
    let mut manifests = CONVENTIONS.manifests.iter();
    let lists_modules = manifests.any(|name| repository.has(folder, name));
    let setup = [
        "sudo apt-get install -y cpanminus",
        "cpanm --sudo --notest --installdeps .",
    ];
    Some(recipe.after(setup.into_iter().filter(|_| lists_modules)))
}

/// prove may have run in any folder above a script. It drops a leading `t/`, and has `_` for each
/// character that may not stand in a name.
fn files_by_suite(repository: &RunnerView<'_>) -> FilesByName {
    let is_in_tests = |folder: &&str| folder.split('/').any(|name| name == "t" || name == "xt");
    let name = |path: &str| {
        pattern!(r"[^-:_A-Za-z0-9]+")
            .replace_all(path.strip_prefix("t/").unwrap_or(path), "_")
            .into()
    };
    repository.by_name(repository.files_with(&["t"]), |file| {
        let starts = file.folders().filter(|folder| !is_in_tests(folder));
        starts
            .filter_map(|folder| file.within(folder))
            .map(name)
            .collect()
    })
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    fn read(files: &[(&str, &str)]) -> Vec<String> {
        let report = r#"<testsuites><testsuite name="auth_login_t">
            <testcase name="1 - loads"/></testsuite></testsuites>"#;
        SampleProject::new(files).read(report)
    }

    #[test]
    fn a_suite_is_the_one_script_whose_path_it_spells() {
        let files = [
            ("t/auth/login.t", ""),
            ("t/old/auth/login.t", ""),
            ("t/auth_login.t", ""),
        ];
        assert_eq!(read(&files[..2]), ["t/auth/login.t::loads pass"]);
        assert_eq!(
            read(&files),
            ["t/auth/login.t or t/auth_login.t? 1 - loads pass"]
        );
    }

    #[test]
    fn a_rerun_starts_in_the_distribution() {
        let project = SampleProject::new(&[("shop/cpanfile", ""), ("shop/t/pay.t", "")]);
        assert_eq!(
            project.rerun("shop/t/pay.t::loads"),
            "(cd shop && prove -lv t/pay.t)"
        );
    }
}
