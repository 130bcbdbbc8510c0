//! pytest. A report gives the dotted module, with the classes in it.

use claimgate_model::evidence::{
    RepoPath,
    command::{Reporting, TestCommand, plain_path},
    text::pattern,
};
use claimgate_reports::model::Dialect;

use super::{
    PythonProject, UNDER_PYTHON,
    naming::{function_of, is_a_function_of},
    project::above,
    python_recipe,
    roots::{place_if_borne_out, place_own_case},
};
use crate::{
    ecosystems::python::project::PYTEST_SETTINGS,
    runner::{PathNames, Recipe, RunnerView, TestRunner, WantedTest},
};

pub static PYTEST: TestRunner = TestRunner {
    rerun,
    // unittest-xml-reporting gives a `file`, and its cases are placed in the same way.
    wrote: |reading, case| {
        reading.report.dialect == Dialect::Pytest || reading.stated_file(case).ends_with(".py")
    },
    place: place_own_case,
    recognise: place_if_borne_out,
    recipe: |repository, folder| {
        let recipe = Recipe::new("pytest", "-m pytest --junitxml=junit.xml", "junit.xml");
        Some(python_recipe(repository, folder, "pytest", recipe))
    },
    ..UNDER_PYTHON
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let (repository, file) = (test.repository, test.file);
    let Some(case) = test.case else {
        return command(repository, file, &[]);
    };
    // A unittest subtest cannot be run alone.
    let function = function_of(case);
    let has_parameters = case[function.len()..].starts_with('[');
    let node = if has_parameters { case } else { function };
    let command = command(repository, file, &[node])?;
    let is_known = is_a_function_of(repository, file, function)
        || PathNames::of(repository, file).contains(function);
    // One unknown name makes pytest run nothing, so it is not joined with the others.
    Some(match is_known {
        true => command,
        false => command.apart_by(&format!("{file}::{case}")),
    })
}

/// Runs these tests of a module, or with none the whole module. A bare `pytest` would not import
/// from the project's folder.
pub fn command(
    repository: &RunnerView<'_>,
    module: &RepoPath,
    tests: &[&str],
) -> Option<TestCommand> {
    let project = PythonProject::of(repository, module);
    let path = module.within(&project.folder)?;
    let mut nodes = Vec::from_iter(tests.iter().map(|test| format!("{path}::{test}")));
    if nodes.is_empty() {
        nodes.push(path.into());
    }
    let settings = repository.per_name(module.folder(), PytestSettings::nearest);
    let command = project
        .command("pytest")
        .words("-m pytest")
        .arguments(settings.measures_coverage.then_some("--no-cov"))
        .reporting(Reporting::to_path(&["--maxfail=0", "--junitxml={report}"]))
        .apart_by(&settings.folder);
    let targets = nodes.iter().map(|node| plain_path(node));
    Some(targets.fold(command, TestCommand::on))
}

/// The settings that apply to a folder's tests.
struct PytestSettings {
    folder: String,
    /// A narrow run would miss its floor. `--no-cov` is an error without pytest-cov.
    measures_coverage: bool,
}

impl PytestSettings {
    fn nearest(repository: &RunnerView<'_>, folder: &str) -> Self {
        let found = above(repository, folder, PYTEST_SETTINGS);
        let folder = found.first().map_or("", |file| file.folder());
        Self {
            folder: folder.into(),
            measures_coverage: found
                .iter()
                .any(|file| *repository.per_file(file, adds_coverage)),
        }
    }
}

/// Only `addopts` count, and not the commands of tox.
fn adds_coverage(repository: &RunnerView<'_>, file: &RepoPath) -> bool {
    pattern!(r"(?m)^addopts\b(?:[^#\n]*|.*\n(?:[ \t].*\n)*[ \t][^#\n]*)--cov\b")
        .is_match(&repository.text(file))
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    fn report(class: &str, name: &str) -> String {
        let case = format!(r#"<testcase classname="{class}" name="{name}"/>"#);
        format!(r#"<testsuite name="pytest">{case}</testsuite>"#)
    }

    #[test]
    fn the_sources_choose_between_roots_that_fit_equally() {
        let project = SampleProject::new(&[
            ("a/tests/test_x.py", "def test_a(): pass"),
            ("b/tests/test_x.py", "def test_b(): pass"),
        ]);
        let results = project.read(&report("tests.test_x", "test_b"));
        assert_eq!(results, ["b/tests/test_x.py::test_b pass"]);
        let results = project.read(&report("tests.test_x", "test_c"));
        assert_eq!(
            results,
            ["a/tests/test_x.py or b/tests/test_x.py? test_c pass"]
        );
    }

    #[test]
    fn an_xdist_group_is_cut_off_and_an_address_in_a_parameter_is_not() {
        let project = SampleProject::new(&[("t.py", "")]);
        let results = project.read(&report("t.TestA", "test_b[a@b.c]@db"));
        assert_eq!(results, ["t.py::TestA::test_b[a@b.c] pass"]);
    }

    #[test]
    fn a_rerun_starts_in_the_project_and_in_its_environment() {
        let group = "[dependency-groups]\ntest = ['pytest-cov']";
        let extra = "[project.optional-dependencies]\nci = ['Pytest>=8']";
        for (lock, manifest, start) in [
            ("other.lock", "", "python"),
            ("svc/poetry.lock", "", "poetry run python"),
            (
                "uv.lock",
                "[dependency-groups]\ndev = ['pytest']",
                "uv run python",
            ),
            ("uv.lock", group, "uv run --group test python"),
            ("uv.lock", extra, "uv run --extra ci python"),
            ("svc/uv.lock", "", "uv run --with pytest python"),
        ] {
            let project = SampleProject::new(&[
                (lock, ""),
                ("svc/pyproject.toml", manifest),
                ("svc/tests/requirements.txt", ""),
                ("svc/tests/test_a.py", "def test_b(): pass"),
            ]);
            assert_eq!(
                project.rerun("svc/tests/test_a.py::test_b"),
                format!("(cd svc && {start} -m pytest tests/test_a.py::test_b)")
            );
        }
    }

    #[test]
    fn a_rerun_has_no_coverage_floor() {
        for (settings, option) in [
            ("[pytest]\naddopts = -q --cov=shop", " --no-cov"),
            (
                "[pytest]\naddopts =\n  -q\n  --cov-fail-under 90",
                " --no-cov",
            ),
            (
                "[pytest]\naddopts = -q\n[testenv]\ncommands = pytest --cov",
                "",
            ),
        ] {
            let project = SampleProject::new(&[("tox.ini", settings), ("t.py", "")]);
            assert_eq!(
                project.rerun("t.py"),
                format!("python -m pytest{option} t.py")
            );
        }
    }

    #[test]
    fn an_application_without_a_build_system_gets_its_dependencies() {
        let manifest =
            "[project]\ndependencies = ['six>=1']\n[dependency-groups]\ndev = ['pytest']";
        let files = [
            ("pyproject.toml", manifest),
            ("test_a.py", ""),
            ("uv.lock", ""),
        ];
        let by_pip = SampleProject::new(&files[..2]).workflow();
        assert!(by_pip.contains("install pytest 'six>=1'\n"), "{by_pip}");
        assert_eq!(
            SampleProject::new(&files).workflow(),
            "pipx install uv\nuv sync --locked --all-packages\n\
             uv run python -m pytest --junitxml=junit.xml"
        );
    }
}
