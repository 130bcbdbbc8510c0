//! Python projects: their manifests, their requirements, and pytest's settings.

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;
use itertools::Itertools;
use toml::{Table, Value};

use super::{Python, modules};
use crate::{
    ecosystems::{CodeLoading, Conventions, Ecosystem},
    tree::{SourceTree, Unreadable, is_test_data, name_key},
};

pub const PYPROJECT: &str = "pyproject.toml";

/// In the order in which pytest prefers them.
pub const PYTEST_SETTINGS: &[&str] = &[
    "pytest.toml",
    ".pytest.toml",
    "pytest.ini",
    ".pytest.ini",
    PYPROJECT,
    "tox.ini",
    "setup.cfg",
];

pub static CONVENTIONS: Conventions = Conventions {
    name: "Python",
    sources: &["py"],
    manifests: &[
        PYPROJECT,
        "setup.py",
        "setup.cfg",
        "Pipfile",
        "requirements*.txt",
    ],
    runner_settings: PYTEST_SETTINGS,
    test_paths: Some(|| pattern!(r"(^|/)(test_[^/]*|[^/]*_test|tests?)\.py$")),
    test_definitions: Some(|| {
        pattern!(r"def test|(?m-u:^class \w*(?:Test|\([\w.]*Test))|scenarios\(")
    }),
    // pytest loads the plugins that any collected module names.
    shared_code: Some(|| pattern!("(?m)^pytest_plugins")),
    test_libraries: Some(|| {
        pattern!(
            r"(?m-u)^(?:from|import) (?:pytest\w*|unittest|hypothesis|behave|hamcrest|assertpy|django\.test|numpy\.testing)\b"
        )
    }),
    loading: CodeLoading::Discovered,
    ..Conventions::NONE
};

impl Ecosystem for Python {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    /// Inside a package, `setup.py` is a module like any other.
    fn marks_a_project(&self, tree: &SourceTree<'_>, file: &RepoPath) -> bool {
        CONVENTIONS.is_manifest(file)
            && (file.name() == PYPROJECT || !modules::is_package(tree, file.folder()))
    }

    fn imports(&self, file: &RepoPath, text: &str) -> Vec<String> {
        if file.extension() == "py" {
            return modules::imports(text);
        }
        let plugins = pattern!(
            r#"(?-u)(?:[\s"']-p[\\"', ]*|SETTINGS_MODULE["' ]*=["' ]*|--ds[= ])([A-Za-z_][\w.]*)"#
        );
        let found = plugins.captures_iter(text);
        found.map(|found| found[1].to_owned()).collect()
    }

    fn resolve(
        &self,
        tree: &SourceTree<'_>,
        importer: &RepoPath,
        name: &str,
    ) -> Result<Vec<RepoPath>, Unreadable> {
        Ok(modules::resolve(tree, importer, name))
    }

    fn dependencies(&self, tree: &SourceTree<'_>, file: &RepoPath) -> Option<Vec<RepoPath>> {
        let others = || other_requirements(tree, file.folder());
        if file.name() == PYPROJECT {
            let manifest = tree.parsed(file, toml_table).ok()?;
            let words = PyprojectWords::of(Option::as_ref(&manifest)?);
            return Some(named_by(tree, file, words, &others()));
        }
        let own = requirements_text(tree, file)?;
        let named_in = |lists: String| named_by(tree, file, PyprojectWords::default(), &lists);
        if file.extension() != "txt" {
            return Some(named_in(others() + &own));
        }
        // It is one of its folder's lists, so all of those have one answer.
        let shared = tree.remember(&other_requirements, file.folder(), || named_in(others()));
        Some(shared.to_vec())
    }

    fn workspace(&self, tree: &SourceTree<'_>, file: &RepoPath) -> Option<RepoPath> {
        let is_one = |manifest: &&RepoPath| {
            let manifest = tree.parsed(manifest, toml_table).unwrap_or_default();
            let uv = Option::as_ref(&manifest).and_then(|table| table.get("tool")?.get("uv"));
            uv.is_some_and(|uv| uv.get("workspace").is_some())
        };
        let manifest = tree.above(file, &[PYPROJECT]).into_iter().find(is_one)?;
        Some(RepoPath::new(manifest.folder()))
    }

    /// pytest loads each `conftest.py` below the folder that it starts in, which is taken to be
    /// that of the nearest settings.
    fn global_hooks(&self, tree: &SourceTree<'_>, test: &RepoPath) -> Vec<RepoPath> {
        let settings = tree.runner_settings(test);
        let top = settings.first().map_or("", |file| file.folder());
        let find = || conftests_with_hooks(tree, top);
        tree.remember(&conftests_with_hooks, top, find).to_vec()
    }

    fn settings_in_manifest(&self, _: &RepoPath, text: &str) -> String {
        let sections = pattern!(r"(?m)^\[tool[.:]pytest.*(?:\n+[^\[\n].*)*").find_iter(text);
        sections.map(|section| section.as_str()).join("\n")
    }
}

fn conftests_with_hooks(tree: &SourceTree<'_>, folder: &str) -> Vec<RepoPath> {
    let has_hooks = |_: &RepoPath, text: &str| {
        // A plugin's name is no hook, and an option or a line of output decides no test.
        let harmless = pattern!(
            r"(?m-u)^\s*(?:import|from) +pytest_\w*|pytest_\w*\.|pytest_(?:addoption|report_header|terminal_summary)"
        );
        harmless.replace_all(text, "").contains("pytest_")
    };
    let conftests = tree.files_under(folder).filter(|file| {
        file.name() == "conftest.py"
            && !is_test_data(file.as_str())
            && tree.parsed(file, has_hooks).map_or(true, |it| *it)
    });
    conftests.cloned().collect()
}

/// `None` when it does not parse.
pub fn toml_table(_: &RepoPath, text: &str) -> Option<Table> {
    text.parse().ok()
}

#[derive(Default)]
struct PyprojectWords<'a> {
    /// The keys and values in its lists of dependencies.
    requirements: Vec<&'a str>,
    /// Whatever may be a path, one a line.
    paths: String,
}

impl<'a> PyprojectWords<'a> {
    fn of(manifest: &'a Table) -> Self {
        let mut words = Self::default();
        let mut waiting = Vec::from_iter(manifest.iter().map(|(key, it)| (&**key, it, false)));
        while let Some((key, value, mut is_required)) = waiting.pop() {
            words.requirements.extend(is_required.then_some(key));
            if key.contains('/') {
                words.paths += &format!("{key}\n");
            }
            is_required |=
                key.contains("dependenc") || matches!(key, "requires" | "sources" | "deps");
            match value {
                Value::Table(inner) if key != "workspace" => {
                    waiting.extend(inner.iter().map(|(key, it)| (&**key, it, is_required)));
                }
                Value::Array(items) => waiting.extend(items.iter().map(|it| ("", it, is_required))),
                Value::String(path) if key.ends_with("path") => {
                    words.paths += &format!("./{path}\n")
                }
                Value::String(value) => {
                    words.paths += &format!("{value}\n");
                    words.requirements.extend(is_required.then_some(&**value));
                }
                _ => {}
            }
        }
        words
    }
}

/// The projects and paths that a manifest names, by its own words and in lists of requirements.
fn named_by(
    tree: &SourceTree<'_>,
    file: &RepoPath,
    own: PyprojectWords<'_>,
    lists: &str,
) -> Vec<RepoPath> {
    let distributions = tree.index(distributions);
    let mut found = distributions.of_any_name.clone();
    let listed = lists.split(['\n', '"', '\'', '=', ';']);
    for requirement in own.requirements.into_iter().chain(listed) {
        let name = pattern!("[A-Za-z0-9][A-Za-z0-9_.-]*").find(requirement);
        let homes = name.and_then(|name| distributions.by_name.get(&name_key(name.as_str())));
        found.extend(homes.into_iter().flatten().cloned());
    }
    let editable = pattern!(r"(?m)^(?:-e|--editable) +([^\s\[]+)").captures_iter(lists);
    found.extend(editable.filter_map(|path| RepoPath::joined(file.folder(), &path[1])));
    found.extend(tree.paths_named_in(file, &(own.paths + lists)));
    // The members of a workspace share one environment, and pytest loads each plugin in it.
    if let Some(workspace) = Python.workspace(tree, file) {
        let is_a_member = |home: &&RepoPath| home.within(workspace.as_str()).is_some();
        let plugins = distributions.pytest_plugins.iter();
        found.extend(plugins.filter(is_a_member).cloned());
    }
    found
}

/// A file's text, with that of the files which it takes in by `-r`.
fn requirements_text(tree: &SourceTree<'_>, file: &RepoPath) -> Option<String> {
    let (mut files, mut all) = (vec![file], String::new());
    let mut position = 0;
    while let Some(&file) = files.get(position) {
        let text = tree.text(&tree.behind_links(file.clone())).ok()?;
        for other in pattern!(r"(?m)^(?:-r|--requirement)[ =]*(\S+)").captures_iter(&text) {
            let other = tree.file_in(file.folder(), &other[1]);
            files.extend(other.filter(|other| !files.contains(other)));
        }
        all += &format!("{text}\n");
        position += 1;
    }
    Some(all)
}

/// A list of requirements may have any name, so each text beside a manifest is taken for one.
fn other_requirements(tree: &SourceTree<'_>, folder: &str) -> String {
    let below = RepoPath::joined(folder, "requirements");
    let folders = below.iter().map(RepoPath::as_str).chain([folder]);
    let lists = folders
        .flat_map(|folder| tree.directly_in(folder))
        .filter(|file| matches!(file.extension(), "txt" | "in"));
    lists
        .filter_map(|file| requirements_text(tree, file))
        .collect()
}

/// The folders of the projects that can be installed.
#[derive(Default)]
struct Distributions {
    by_name: HashMap<String, Vec<RepoPath>>,
    /// Their manifests cannot be read.
    of_any_name: Vec<RepoPath>,
    pytest_plugins: Vec<RepoPath>,
}

fn distributions(tree: &SourceTree<'_>) -> Distributions {
    let named = pattern!(
        r#"(?m)(?:^\[(?:project|tool\.poetry|metadata)\](?s:.*?)^|setup\((?s:.*?)(?-u:\b))name *= *(?:["']([A-Za-z0-9_.-]+)|([A-Za-z0-9_.-]+)\r?$)"#
    );
    let mut all = Distributions::default();
    for file in tree.manifests_of(&CONVENTIONS) {
        if file.name() == PYPROJECT || file.stem() == "setup" {
            let folder = RepoPath::new(file.folder());
            let Ok(text) = tree.text(file) else {
                all.of_any_name.push(folder);
                continue;
            };
            let given = named.captures(&text).and_then(|it| it.get(1).or(it.get(2)));
            let name = given.map_or(folder.name(), |name| name.as_str());
            if !name.is_empty() {
                let homes = all.by_name.entry(name_key(name)).or_default();
                homes.push(folder.clone());
            }
            if text.contains("pytest11") {
                all.pytest_plugins.push(folder);
            }
        }
    }
    all
}
