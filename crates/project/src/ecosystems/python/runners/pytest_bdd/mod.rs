//! pytest-bdd. Its report names only the module that binds a scenario, so a result is credited to
//! that module and to the scenario's feature.

mod bindings;

use claimgate_model::evidence::{RepoPath, command::TestCommand};
use claimgate_reports::model::{Dialect, ReportCase};

use self::bindings::{BoundScenario, ScenarioBindings, modules_by_feature};
use super::{
    UNDER_PYTHON,
    naming::function_of,
    pytest::{self, PYTEST},
    roots::place_own_case,
};
use crate::{
    ecosystems::gherkin::runners::{BY_SCENARIO, EXTENSIONS, titles},
    runner::{
        CaseName, CaseNaming, Ownership, PlacedCase, PlacedIn, Placement, ReportContext,
        RunnerView, TestRunner, WantedTest, candidates, own_titles::DeclaredFit,
    },
};

pub static PYTEST_BDD: TestRunner = TestRunner {
    extensions: EXTENSIONS,
    owns: |repository, file| {
        let is_bound = repository
            .once(modules_by_feature)
            .contains_key(file.as_str());
        is_bound.then_some(Ownership::Certain)
    },
    is_test: |_, _| true,
    rerun,
    wrote: |reading, _| {
        reading.report.dialect == Dialect::Pytest
            && !reading.repository.once(modules_by_feature).is_empty()
    },
    place,
    naming: CaseNaming {
        name,
        ..BY_SCENARIO
    },
    recipe: PYTEST.recipe,
    ..UNDER_PYTHON
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let (repository, chosen) = (test.repository, test.selected_tests());
    let is_wanted = |bound: &BoundScenario| {
        bound.feature == *test.file && (test.case.is_none() || chosen.contains(&bound.position))
    };
    let of_module = |module| {
        let bindings = ScenarioBindings::of(repository, module);
        let functions = bindings.functions_of(is_wanted);
        let is_certain = functions
            .iter()
            .all(|name| bindings.the_only(name).is_some());
        let tests = if is_certain { &functions[..] } else { &[] };
        pytest::command(repository, module, tests).filter(|_| !functions.is_empty())
    };
    let by_feature = repository.once(modules_by_feature);
    let modules = by_feature.get(test.file.as_str())?;
    let command = modules.iter().find_map(of_module);
    command.or_else(|| pytest::command(repository, modules.first()?, &[]))
}

fn place(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    let placement = place_own_case(reading, case)?;
    let modules = placement.target.candidates();
    let bindings_of = |module| ScenarioBindings::of(reading.repository, module);
    let all = Vec::from_iter(modules.iter().map(bindings_of));
    if all.iter().all(|bindings| bindings.is_empty()) {
        return Some(placement);
    }
    let features = all.iter().flat_map(|bindings| features_of(bindings, case));
    let files = candidates(modules.iter().cloned().chain(features));
    let target = match placement.target {
        PlacedIn::File(_) if files.len() > 1 => PlacedIn::Each(files.to_vec()),
        PlacedIn::OneOf(_) => PlacedIn::OneOf(files),
        module => module,
    };
    Some(Placement {
        target,
        holds_for_class: false,
        ..placement
    })
}

/// A pass counts only for a scenario that it certainly is, and any other result for each that it
/// may be.
fn features_of(bindings: &ScenarioBindings, case: &ReportCase<'_>) -> Vec<RepoPath> {
    let function = function_of(case.name);
    let bound = if case.outcome.proves() {
        Vec::from_iter(bindings.the_only(function))
    } else if case.class.is_empty() || !bindings.explains(function) {
        bindings.all().collect()
    } else {
        bindings.behind(function)
    };
    bound.iter().map(|bound| bound.feature.clone()).collect()
}

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let (file, name) = (placed.file, placed.case.name);
    let files = placed.placement.target.candidates().iter();
    let modules = Vec::from_iter(files.filter(|file| file.extension() == "py"));
    if modules.is_empty() {
        return (BY_SCENARIO.name)(repository, placed);
    }
    if placed.case.class.is_empty() {
        return CaseName::whole_file();
    }
    let function = function_of(name);
    let mut found = Vec::new();
    for module in modules {
        let bindings = ScenarioBindings::of(repository, module);
        let behind = bindings.behind(function).into_iter();
        let own = behind.filter(|bound| bound.feature == *file);
        found.extend(own.map(|bound| DeclaredFit {
            position: bound.position,
            spelled: 0,
        }));
    }
    let is_an_example = name[function.len()..].starts_with('[');
    titles(repository, file).name(&found, name, is_an_example.then_some(name))
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    fn project(module: &str) -> SampleProject {
        SampleProject::new(&[
            (
                "t/a.feature",
                "Feature: A\n Scenario: Pays, once\n Scenario: Loads\n",
            ),
            ("t/b.feature", "Feature: B\n Scenario: Loads\n"),
            (
                "t/test_x.py",
                &format!("from pytest_bdd import *\n{module}"),
            ),
        ])
    }

    fn read(project: &SampleProject, name: &str, verdict: &str) -> Vec<String> {
        let case = format!(r#"<testcase classname="t.test_x" name="{name}">{verdict}</testcase>"#);
        let mut results = project.read(&format!(r#"<testsuite name="pytest">{case}</testsuite>"#));
        results.retain(|result| !result.starts_with("t/test_x.py"));
        results
    }

    #[test]
    fn a_function_stands_for_the_scenario_that_it_binds() {
        let project =
            project("@scenario('b.feature', 'Loads')\ndef test_b(): pass\nscenarios('a.feature')");
        assert_eq!(
            read(&project, "test_b", ""),
            ["t/b.feature::B > Loads pass"]
        );
        assert_eq!(
            read(&project, "test_pays_once", ""),
            ["t/a.feature::A > Pays, once pass"]
        );
        assert_eq!(
            project.rerun("t/a.feature::Loads"),
            "python -m pytest t/test_x.py::test_loads"
        );
    }

    #[test]
    fn of_namesakes_a_pass_counts_for_neither_and_a_failure_for_both() {
        let project = project("scenarios('.')");
        assert!(read(&project, "test_loads", "").is_empty());
        let both = ["t/a.feature::A > Loads fail", "t/b.feature::B > Loads fail"];
        assert_eq!(read(&project, "test_loads_1", "<failure/>"), both);
        assert_eq!(project.rerun("t/b.feature"), "python -m pytest t/test_x.py");
    }

    #[test]
    fn a_plain_test_of_the_same_name_is_no_scenario() {
        let project = project("def test_loads(): pass\nscenarios('b.feature')");
        assert!(read(&project, "test_loads", "").is_empty());
    }
}
