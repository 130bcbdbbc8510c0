//! The steps that install a Python project and run pytest.

use crate::{
    evidence::{command::quoted, text::pattern},
    runners::kit::{Recipe, Repository},
};

pub fn recipe(repository: &Repository<'_>, folder: &str) -> Recipe {
    let packages = packages(repository, folder).join(" ");
    let test = "python -m pytest --junitxml=junit.xml";
    Recipe::new("pytest", folder, test, "junit.xml").after([
        r#"python3 -m venv "$RUNNER_TEMP/venv""#,
        &format!(r#""$RUNNER_TEMP/venv/bin/pip" install {packages}"#),
        r#"echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH""#,
    ])
}

/// pytest, the test dependencies wherever Python projects list them, and the project itself.
fn packages(repository: &Repository<'_>, folder: &str) -> Vec<String> {
    let manifest: toml::Table = repository
        .file_in(folder, "pyproject.toml")
        .and_then(|file| repository.text(file).parse().ok())
        .unwrap_or_default();
    let mut words = vec!["pytest".to_owned()];
    words.extend(requirement_lists(repository, folder));
    words.extend(test_group(&manifest));
    if repository.has(folder, "setup.py") || manifest.contains_key("build-system") {
        let project = manifest.get("project");
        let extras = project.and_then(|project| project.get("optional-dependencies"));
        words.push(match extras.and_then(entry_for_tests) {
            Some(extra) => format!("-e '.[{extra}]'"),
            None => "-e .".into(),
        });
    }
    words
}

fn requirement_lists(repository: &Repository<'_>, folder: &str) -> Vec<String> {
    let list = pattern!(
        r"(?x)^( requirements([-_/](tests?|testing))? | tests?[-_/]requirements
               | requirements[-_]dev | dev-requirements )\.txt$"
    );
    repository
        .files_under(folder)
        .filter_map(|file| file.within(folder))
        .filter(|name| list.is_match(name))
        .map(|name| format!("-r {name}"))
        .collect()
}

fn test_group(manifest: &toml::Table) -> Vec<String> {
    let groups = manifest.get("dependency-groups");
    let group = groups.and_then(|groups| groups.get(entry_for_tests(groups)?)?.as_array());
    let packages = group.into_iter().flatten().filter_map(toml::Value::as_str);
    // A workflow would expand `${{`, and a line break would end the command.
    packages
        .filter(|package| *package != "pytest" && !package.contains(['$', '\n', '\r']))
        .map(quoted)
        .collect()
}

fn entry_for_tests(table: &toml::Value) -> Option<&'static str> {
    let mut usual = ["test", "tests", "testing", "dev"].into_iter();
    usual.find(|name| table.get(name).is_some())
}
