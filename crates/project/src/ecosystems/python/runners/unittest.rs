//! Python's unittest, with unittest-xml-reporting. Its cases are placed and named like pytest's.

use claimgate_model::evidence::{
    RepoPath,
    command::{Reporting, TestCommand, plain_path},
    text::pattern,
};
use itertools::Itertools;

use super::{MANIFESTS, PythonProject, UNDER_PYTHON, naming::function_of, python_recipe};
use crate::{
    ecosystems::python::project::PYTEST_SETTINGS,
    runner::{Ownership, Recipe, RunnerView, TestRunner, WantedTest},
};

pub const REPORTER: &str = "unittest-xml-reporting";

pub static UNITTEST: TestRunner = TestRunner {
    owns,
    rerun,
    recipe,
    ..UNDER_PYTHON
};

pub fn owns(repository: &RunnerView<'_>, file: &RepoPath) -> Option<Ownership> {
    if *repository.per_name(file.folder(), uses_pytest) {
        return None;
    }
    let text = repository.text(file);
    let has_classes = pattern!(r"(?m)^class .*\(.*Test").is_match(&text);
    let needs_pytest = pattern!(r"(?m)pytest|^(async )?def test").is_match(&text);
    (has_classes && !needs_pytest).then_some(Ownership::Certain)
}

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let (repository, file) = (test.repository, test.file);
    let project = PythonProject::of(repository, file);
    let command = python_with_a_report(&project).words("-m unittest");
    let top = top_folder(repository, file);
    if top.len() <= project.folder.len() {
        return Some(command.on(label(test, &project.folder)?));
    }
    // Only discovery can import from a folder that is no package.
    let within = |folder| Some(plain_path(RepoPath::new(folder).within(&project.folder)?));
    let (start, top) = (within(file.folder())?, within(top)?);
    let command = command.arguments(["discover", "-s", &start, "-t", &top, "-p", file.name()]);
    Some(match test.case.map(dotted_test) {
        Some(name) => command.on_words(["-k", &format!("*.{name}"), "-k", &format!("*.{name}.*")]),
        None => command,
    })
}

fn recipe(repository: &RunnerView<'_>, folder: &str) -> Option<Recipe> {
    let is_no_package = |tests: &&str| {
        RepoPath::joined(folder, tests).is_some_and(|tests| repository.is_folder(tests.as_str()))
            && !repository.has(folder, &format!("{tests}/__init__.py"))
    };
    let start = ["tests", "test"].into_iter().find(is_no_package);
    let start = start.unwrap_or(".");
    let arguments = format!("-m xmlrunner discover -s {start} --output-file junit.xml");
    let recipe = Recipe::new("unittest", arguments, "junit.xml");
    Some(python_recipe(repository, folder, REPORTER, recipe))
}

/// unittest has no option that writes a report, so `run` starts it through a script that does.
pub fn python_with_a_report(project: &PythonProject) -> TestCommand {
    let options = &[
        "-c",
        "import os; exec(os.environ['CLAIMGATE_SCRIPT'])",
        "{report}",
    ];
    TestCommand::new(&project.python(None))
        .reporting(Reporting::to_path(options).with_script(include_str!("unittest_junit.py")))
        .in_folder(&project.folder)
}

/// `package.module.Class.test_x`, seen from `folder`.
pub fn label(test: &WantedTest<'_>, folder: &str) -> Option<String> {
    let module = test.file.within(folder)?.strip_suffix(".py")?;
    let mut parts = [module.replace('/', ".")]
        .into_iter()
        .chain(test.case.map(dotted_test));
    Some(plain_path(&parts.join(".")))
}

fn dotted_test(case: &str) -> String {
    function_of(case).replace("::", ".")
}

/// The nearest folder around a module that is no package.
fn top_folder<'f>(repository: &RunnerView<'_>, file: &'f RepoPath) -> &'f str {
    let mut folders = file.folders();
    let top = folders.find(|folder| !repository.has(folder, "__init__.py"));
    top.unwrap_or_default()
}

/// Whether this folder or one above it has pytest's own files, or settings or requirements that
/// mention it.
fn uses_pytest(repository: &RunnerView<'_>, folder: &str) -> bool {
    let own = PYTEST_SETTINGS
        .iter()
        .filter(|name| name.contains("pytest"));
    let others = MANIFESTS.iter().chain(&[
        "Pipfile",
        "requirements-dev.txt",
        "requirements-test.txt",
        "requirements/dev.txt",
        "requirements/test.txt",
    ]);
    let mut others = others.filter_map(|name| repository.file_in(folder, name));
    let parent = folder.rsplit_once('/').map_or("", |(parent, _)| parent);
    own.chain(&["conftest.py"])
        .any(|name| repository.has(folder, name))
        || others.any(|file| repository.text(file).contains("pytest"))
        || (!folder.is_empty() && *repository.per_name(parent, uses_pytest))
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const SOURCE: &str = "class PayTest(unittest.TestCase):\n  def test_once(self): pass\n";

    fn errors(records: &[(&str, &str)]) -> Vec<String> {
        let project = SampleProject::new(&[("t/test_a.py", SOURCE), ("t/test_b.py", SOURCE)]);
        let case = |(class, name): &(&str, &str)| {
            format!(
                r#"<testcase classname="{class}" name="{name}" file="t/test_b.py"><error/></testcase>"#
            )
        };
        let cases = String::from_iter(records.iter().map(case));
        project.read(&format!("<testsuite>{cases}</testsuite>"))
    }

    #[test]
    fn a_hook_belongs_to_the_module_in_its_name_and_not_to_its_file() {
        assert_eq!(
            errors(&[("", "setUpClass (t.test_a.PayTest)")]),
            ["t/test_a.py::PayTest error"]
        );
        assert_eq!(
            errors(&[("", "tearDownModule (t.test_a)")]),
            ["t/test_a.py error"]
        );
        assert_eq!(
            errors(&[("", "setUpModule (gone)")]),
            ["? setUpModule (gone) error"]
        );
    }

    #[test]
    fn each_import_error_fails_its_own_module() {
        let class = "unittest.loader._FailedTest.t";
        let both = ["t/test_a.py error", "t/test_b.py error"];
        assert_eq!(errors(&[(class, "test_a"), (class, "test_b")]), both);
        assert_eq!(
            errors(&[("unittest.loader._FailedTest", "t.test_a")]),
            both[..1]
        );
    }

    #[test]
    fn a_rerun_imports_as_discovery_would() {
        let rerun = |other| {
            SampleProject::new(&[("tests/test_a.py", SOURCE), other])
                .rerun("tests/test_a.py::test_once (n=1)")
        };
        assert_eq!(
            rerun(("tests/__init__.py", "")),
            "python -m unittest tests.test_a.PayTest.test_once"
        );
        assert_eq!(
            rerun(("setup.py", "")),
            "python -m unittest discover -s tests -t tests -p test_a.py \
             -k '*.PayTest.test_once' -k '*.PayTest.test_once.*'"
        );
        assert_eq!(
            rerun(("tox.ini", "commands = pytest")),
            "python -m pytest tests/test_a.py::PayTest::test_once"
        );
    }
}
