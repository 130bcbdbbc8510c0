//! The steps that install a Python project on a fresh machine.

use claimgate_model::evidence::{command::quoted, text::pattern};
use itertools::Itertools;

use super::project::{PythonManager, PythonProject, strings};
use crate::runner::{Recipe, RunnerView};

const USUAL_LISTS: [&str; 4] = ["test", "tests", "testing", "dev"];

/// Completes a recipe whose `test` is the arguments of a Python that can import the package `tool`.
pub fn python_recipe(
    repository: &RunnerView<'_>,
    folder: &str,
    tool: &str,
    mut recipe: Recipe,
) -> Recipe {
    let project = PythonProject::at(repository, folder);
    recipe.test = format!("{} {}", project.python(Some(tool)), recipe.test);
    recipe.after(project.setup(repository, tool))
}

impl PythonProject {
    fn setup(&self, repository: &RunnerView<'_>, tool: &str) -> Vec<String> {
        match self.manager {
            PythonManager::Uv => vec![
                "pipx install uv".into(),
                "uv sync --locked --all-packages".into(),
            ],
            PythonManager::Poetry => vec![
                "pipx install poetry".into(),
                "poetry install --all-groups --all-extras".into(),
                format!("poetry run python -m pip install {tool}"),
            ],
            PythonManager::Pip => {
                let packages = self.pip_arguments(repository, tool);
                vec![
                    r#"python3 -m venv "$RUNNER_TEMP/venv""#.into(),
                    format!(r#""$RUNNER_TEMP/venv/bin/pip" install {packages}"#),
                    r#"echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH""#.into(),
                ]
            }
        }
    }

    /// The tool, the test dependencies wherever projects list them, and the project itself.
    fn pip_arguments(&self, repository: &RunnerView<'_>, tool: &str) -> String {
        let mut words = vec![tool.to_owned()];
        words.extend(self.requirement_files(repository));
        if let Some(group) = self.list_for_tests(&["dependency-groups"]) {
            words.extend(self.requirements(&["dependency-groups", group]));
        }
        let extra = self.list_for_tests(&["project", "optional-dependencies"]);
        if repository.has(&self.folder, "setup.py") || self.manifest.contains_key("build-system") {
            words.push(extra.map_or("-e .".into(), |extra| format!("-e '.[{extra}]'")));
        } else {
            // An application is not installed itself, but needs what it lists.
            words.extend(self.requirements(&["project", "dependencies"]));
            if let Some(extra) = extra {
                words.extend(self.requirements(&["project", "optional-dependencies", extra]));
            }
        }
        words.iter().unique().join(" ")
    }

    fn requirement_files(&self, repository: &RunnerView<'_>) -> Vec<String> {
        let list = pattern!(
            r"(?x)^( requirements([-_/](tests?|testing))? | tests?[-_/]requirements
                   | requirements[-_]dev | dev-requirements )\.txt$"
        );
        repository
            .files_under(&self.folder)
            .filter_map(|file| file.within(&self.folder))
            .filter(|name| list.is_match(name))
            .map(|name| format!("-r {name}"))
            .collect()
    }

    fn list_for_tests(&self, keys: &[&str]) -> Option<&'static str> {
        let lists = self.get(keys)?;
        USUAL_LISTS
            .into_iter()
            .find(|name| lists.get(name).is_some())
    }

    /// A list of the manifest, as words of a command.
    fn requirements(&self, keys: &[&str]) -> Vec<String> {
        let requirements = self.get(keys).into_iter().flat_map(strings);
        // A workflow would expand `${{`, and a line break would end the command.
        requirements
            .filter(|text| !text.contains(['$', '\n', '\r']) && !text.starts_with('-'))
            .map(quoted)
            .collect()
    }
}
