//! Django's own test command, which is unittest with the project's settings.

use claimgate_model::evidence::{RepoPath, command::path_argument};

use super::{
    PythonProject, UNDER_PYTHON, python_recipe,
    unittest::{self, REPORTER, label, python_with_a_report},
};
use crate::runner::{Recipe, RunnerView, TestRunner};

const SCRIPT: &str = "manage.py";

pub static DJANGO: TestRunner = TestRunner {
    owns: |repository, file| {
        site_of(repository, file)?;
        unittest::owns(repository, file)
    },
    rerun: |test| {
        let site = site_of(test.repository, test.file)?;
        let command = python_with_a_report(&PythonProject::at(test.repository, site));
        Some(command.arguments([SCRIPT, "test"]).on(label(test, site)?))
    },
    recipe,
    ..UNDER_PYTHON
};

fn recipe(repository: &RunnerView<'_>, folder: &str) -> Option<Recipe> {
    let script = repository
        .files_under(folder)
        .filter(|file| file.name() == SCRIPT)
        .min_by_key(|file| file.as_str().len())?
        .within(folder)?;
    let site = script.rsplit_once('/').map_or(".", |(site, _)| site);
    let arguments = format!(
        "{} test {} --testrunner xmlrunner.extra.djangotestrunner.XMLTestRunner",
        path_argument(script),
        path_argument(site)
    );
    let recipe = Recipe::new("Django", arguments, "TEST-*.xml");
    Some(python_recipe(repository, folder, REPORTER, recipe))
}

/// The folder of the nearest `manage.py`, if that is Django's.
fn site_of<'a>(repository: &RunnerView<'a>, file: &RepoPath) -> Option<&'a str> {
    let script = *repository.above(file, &[SCRIPT]).first()?;
    let is_djangos = repository.per_file(script, mentions_django);
    is_djangos.then(|| script.folder())
}

fn mentions_django(repository: &RunnerView<'_>, script: &RepoPath) -> bool {
    repository.text(script).contains("django")
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    #[test]
    fn tests_run_through_the_sites_script() {
        let project = SampleProject::new(&[
            ("requirements.txt", "Django"),
            ("site/manage.py", "from django.core import management"),
            (
                "site/shop/tests.py",
                "class Pay(TestCase):\n  def test_once(self): pass",
            ),
        ]);
        assert_eq!(
            project.rerun("site/shop/tests.py::test_once"),
            "(cd site && python manage.py test shop.tests.Pay.test_once)"
        );
        assert!(
            project
                .workflow()
                .contains("\npython site/manage.py test site --testrunner")
        );
    }
}
