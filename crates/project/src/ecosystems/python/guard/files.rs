//! The test support that a Python test loads: its imports, `conftest.py` files and plugins.

use claimgate_model::evidence::{RepoPath, text::pattern};
use regex::Regex;

use crate::{
    ecosystems::{Ecosystem, python::Python},
    guard::{
        ConfigEntry, FileSplitting, GuardRules, ImplicitLoads, ImportedNames, ItemRef,
        ModuleImport, ParsedFile, RunnerConfig, SnapshotFile, SupportLink,
    },
    outline::syntax::Node,
    tree::{SourceTree, Unreadable, is_named_as_a_test},
};

impl GuardRules for Python {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Statements(Box::new(Self))
    }

    /// The module, the packages around it, and the submodule that a name may be.
    fn links(
        &self,
        import: &ModuleImport,
        file: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<Vec<SupportLink>, Unreadable> {
        let dotted = import.specifier.as_str();
        // `pytest_plugins` that is made from a glob.
        if let Some((start, _)) = dotted.split_once('*') {
            let folder =
                RepoPath::joined(file.folder(), start.rsplit_once('/').map_or("", |it| it.0));
            let files = folder.map(|folder| tree.support_under(folder.as_str(), &["py"]));
            return Ok(import.names.of_each(
                files
                    .into_iter()
                    .flatten()
                    .filter(|it| !is_named_as_a_test(it)),
            ));
        }
        let mut wanted = vec![(dotted.to_owned(), import.names.clone())];
        if let ImportedNames::One(name) = &import.names {
            let dot = if dotted.ends_with('.') { "" } else { "." };
            wanted.push((format!("{dotted}{dot}{name}"), ImportedNames::Members));
        }
        let of_packages = match import.names {
            ImportedNames::Members => ImportedNames::Members,
            _ => ImportedNames::Nothing,
        };
        let packages = dotted.match_indices('.').map(|(end, _)| &dotted[..end]);
        let packages = packages.filter(|package| !package.trim_start_matches('.').is_empty());
        wanted.extend(packages.map(|package| (package.to_owned(), of_packages.clone())));
        let mut links = Vec::new();
        for (module, names) in wanted {
            links.extend(names.of_each(&tree.imported_support(file, &module)?));
        }
        Ok(links)
    }

    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        let above = tree.above(test, &["conftest.py", "__init__.py", "sitecustomize.py"]);
        let is_support = |found: &&RepoPath| tree.role(found).is_test_side();
        loads.load(above.iter().copied().filter(is_support));
        let configs = RunnerConfig::all_for(test, tree)?;
        loads.global_effects = Python.global_hooks(tree, test);
        loads.global_effects.retain(|other| !above.contains(&other));
        for config in &configs {
            let settings = config.picked(|entry| guarded_values(entry, &config.file));
            let texts = settings.iter().map(ItemRef::text);
            for plugin in texts.filter_map(|text| text.strip_prefix("addopts: -p ")) {
                // A module that is named here is only there to be a plugin, wherever it lies.
                loads.load(&tree.resolve(test, plugin)?);
                let links = self.links(&plugin_import(plugin), test, tree)?;
                loads.loaded.extend(links);
            }
            loads.settings.extend(settings);
        }
        // pytest reads only the first of its files, so an empty one switches the others off.
        if let Some(first) = configs.iter().find(|it| is_for_pytest(it))
            && loads.settings.iter().any(|setting| {
                *setting.file() != first.file && setting.file().folder() == first.file.folder()
            })
        {
            let choice = first.setting("file", "pytest reads this file, and no other");
            loads.settings.push(choice);
        }
        Ok(loads)
    }

    /// syrupy's.
    fn snapshots(&self, test: &RepoPath, tree: &SourceTree<'_>) -> Option<SnapshotFile> {
        let path = format!("__snapshots__/{}.ambr", test.stem());
        Some(SnapshotFile {
            file: tree.file_in(test.folder(), &path)?.clone(),
            entry: pattern!(r"(?ms)^# name: ([^\r\n]*)(.*?)^# ---"),
            plain_key: |key| key.replacen('.', " ", usize::from(!key.starts_with("test"))),
        })
    }

    fn test_detection(&self) -> Option<&'static Regex> {
        Some(pattern!(
            r#"(?-u)PYTEST_(CURRENT_TEST|VERSION|XDIST_WORKER)|_called_from_test|["'](_?pytest|unittest|test)["']\s+(not\s+)?in\s+(sys\.)?(modules|argv)|modules(\.get\(|\[)["']_?pytest|argv\[[01]\]\s*[=!]=\s*["']test["']|argv\[0\]\.endswith\(["']pytest"#
        ))
    }

    fn detects_a_test(&self, node: Node<'_>) -> bool {
        let is_prose = |outer: Node<'_>| outer.is_comment() || super::is_doc_string(outer);
        // A long block of comments has no nodes.
        let is_between_statements =
            node.is_any(&["module", "block"]) || node.kind().ends_with("_definition");
        !is_between_statements && !node.outwards().any(is_prose)
    }
}

fn is_for_pytest(config: &RunnerConfig) -> bool {
    config.file.name().contains("pytest")
        || pattern!(r"(?m)^\[(tool[.:])?pytest").is_match(&config.text)
}

/// What of a setting can turn a failure into a pass.
fn guarded_values(entry: &ConfigEntry<'_>, file: &RepoPath) -> Vec<String> {
    let is_pytests =
        entry.keys.iter().any(|key| key.ends_with("pytest")) || file.name().contains("pytest");
    let guarded = pattern!(
        "(?i-u)warning|timeout|rerun|retr(y|ies)|flaky|xfail|^python(path|_)|testpaths|norecursedirs|usefixtures|^env|doctest_|settings_module|asyncio_mode|empty_parameter"
    );
    match entry.key() {
        "addopts" if is_pytests => guarded_options(&entry.words()),
        "pytest11" | "PYTEST_PLUGINS" | "PYTEST_ADDOPTS" => vec![entry.words()],
        key => entry.words_if(is_pytests && guarded.is_match(key)),
    }
}

/// Each option with its values, but for those that only shape the output, spread the work or ask for more.
fn guarded_options(addopts: &str) -> Vec<String> {
    let harmless = pattern!(
        r"(?x-u) ^( -[qvlsx]+$ | -r | -n | --(no-)?(cov|header|summary) | --(quiet|verbose|durations|tb|color|code-highlight|show|full-trace|capture|log-
        | junit|html|self-contained-html|ctrf|json-report|report|strict-(markers|config)|strict$|numprocesses|dist|maxfail|exitfirst|doctest-(modules|glob)
        | benchmark-|disable-warnings|disable-pytest-warnings|cache-|ff|failed-first|nf|new-first|basetemp|reuse-db|create-db) )"
    );
    let mut options: Vec<String> = Vec::new();
    for word in addopts.split_whitespace() {
        let word = word.trim_matches(['"', '\'']);
        // `-pcalm`, `-p calm` and `--reruns=2`, `--reruns 2` are the same.
        let word = pattern!("^(-[pkmocW])=?([^=])|^(--[a-z-]+)=").replace(word, "$1$3 $2");
        match options.last_mut().filter(|_| !word.starts_with('-')) {
            Some(option) => *option += &format!(" {word}"),
            None => options.push(word.into_owned()),
        }
    }
    options.retain(|option| !harmless.is_match(option.split(' ').next().unwrap_or_default()));
    options
}

pub fn plugin_import(dotted: &str) -> ModuleImport {
    ModuleImport::new(dotted, ImportedNames::Members)
}

/// The names that a statement binds, each with its import. A wildcard has no name.
pub fn imports_of<'a>(
    statement: Node<'a>,
    file: &RepoPath,
) -> Vec<(Option<&'a str>, ModuleImport)> {
    let from = |names| {
        let written = statement.field("module_name")?.text();
        Some(ModuleImport {
            module: absolute(written, file),
            ..ModuleImport::new(written, names)
        })
    };
    let binding = |entry: Node<'a>| {
        let name = entry.field("name").unwrap_or(entry).text();
        let alias = entry.field("alias").map(Node::text);
        match from(ImportedNames::One(name.into())) {
            Some(import) => (alias.or(Some(name)), import),
            None => (alias.or(name.split('.').next()), plugin_import(name)),
        }
    };
    let wildcard = statement.child("wildcard_import");
    match wildcard.and_then(|_| from(ImportedNames::Wildcard)) {
        Some(import) => vec![(None, import)],
        None => statement.fields("name").map(binding).collect(),
    }
}

/// `tests.a` for `.a` in the folder `tests`.
fn absolute(written: &str, file: &RepoPath) -> String {
    let dotted = written.trim_start_matches('.');
    match (written.len() - dotted.len()).checked_sub(1) {
        None => written.into(),
        Some(levels) => {
            let folder = file.folders().nth(levels).unwrap_or_default();
            let package = folder.replace('/', ".");
            format!("{package}.{dotted}").trim_matches('.').into()
        }
    }
}
