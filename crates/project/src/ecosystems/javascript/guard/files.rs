//! The test support that a JavaScript test loads: its imports, mocks and setup files.

use claimgate_model::evidence::{RepoPath, text::pattern};
use regex::Regex;

use crate::{
    ecosystems::javascript::{JAVASCRIPT, JavaScript},
    guard::{
        ConfigEntry, FileSplitting, GuardRules, ImplicitLoads, ImportedNames, ItemKind, ItemRef,
        ModuleImport, ParsedFile, RunnerConfig, SnapshotFile, SupportLink, ends_with_segments,
    },
    outline::{literal::string_value, syntax::Node},
    tree::{FileRole, SourceTree, Unreadable},
};

/// Whether the setting under these keys can turn a failure into a pass.
pub fn is_guarded_setting(keys: &[&str], file: &RepoPath) -> bool {
    let loads_code = pattern!(
        r"(?x) ^( alias | automock | conditions | define | environment | extensions | file | globalSetup | globalTeardown | helpers | import | loader
        | module(Directories|FileExtensions|NameMapper|Paths) | node-option | nodeArguments | plugins | preload | presets? | requires? | resolver | runner
        | setupFiles(AfterEnv)? | setupNodeEvents | supportFile | test(Environment|ResultsProcessor|Runner) | transform | fakeTimers )$"
    );
    let excuses = pattern!(
        r"(?x) (?i-u: snapshot | retr(y|ies) | timeout | dry-?run | unhandled | uncaught | toHaveScreenshot ) | ^( update | include | exclude | ignore | [fg]?grep(Invert)?
        | invert | files | spec(_files|Pattern)? | excludeSpecPattern | test(Match|Regex|Ignore|NamePattern|PathIgnorePatterns) | onConsoleLog
        | requireAssertions | failSpecWithNoExpectations | failWithoutAssertions | check-leaks | errorOnDeprecated )$"
    );
    let is_of_another_tool = pattern!(
        "^(coverage.*|reporters?|.*Reporter|build|server|preview|optimizeDeps|deps|ssr|css|esbuild|typecheck|benchmark|watch.*|webServer|install|fmt|lint|imports|tasks|publish)$"
    );
    let Some((key, outer)) = keys.split_last() else {
        return false;
    };
    let is_for_the_build = (file.name().starts_with("vite.") || file.name().starts_with("deno."))
        && !outer.contains(&"test");
    let is_guarded =
        |key: &str| loads_code.is_match(key) || (excuses.is_match(key) && !is_for_the_build);
    is_guarded(key)
        && !outer
            .iter()
            .any(|key| is_of_another_tool.is_match(key) || is_guarded(key))
}

/// What runners call in a setup file, besides running it.
const SETUP_EXPORTS: [&str; 5] = [
    "default",
    "setup",
    "teardown",
    "mochaHooks",
    "mochaGlobalSetup",
];

pub fn is_configuration(file: &RepoPath) -> bool {
    pattern!(r"^((jest|vitest|vite|playwright|cypress|ava|babel|karma|wdio)[.-](.*[.-])?(conf|config|workspace|projects|preset|base|shared)([.-].*)?|jasmine|\.(mocha|babel)rc)\.[cm]?[jt]s$")
        .is_match(file.name())
}

/// A relative specifier becomes `/path`, without what a resolver would add to it.
pub fn import_of(specifier: Node<'_>, names: ImportedNames, file: &RepoPath) -> ModuleImport {
    import_of_path(&string_value(specifier), names, file)
}

pub fn import_of_path(written: &str, names: ImportedNames, file: &RepoPath) -> ModuleImport {
    let module = match RepoPath::joined(file.folder(), written).filter(|_| written.starts_with('.'))
    {
        Some(path) => format!("/{}", without_ending(path.as_str())),
        None => written.trim_start_matches("node:").to_owned(),
    };
    ModuleImport {
        module,
        ..ModuleImport::new(written, names)
    }
}

fn without_ending(path: &str) -> &str {
    let ending = pattern!(r"(/index)?(\.[cm]?[jt]sx?)?$").find(path);
    &path[..ending.map_or(path.len(), |ending| ending.start())]
}

fn is_source(file: &RepoPath) -> bool {
    JAVASCRIPT.extensions.contains(&file.extension())
}

impl GuardRules for JavaScript {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Statements(Box::new(Self))
    }

    fn links(
        &self,
        import: &ModuleImport,
        file: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<Vec<SupportLink>, Unreadable> {
        if import.names == ImportedNames::Everything {
            return Ok(import.names.of_each(mocks(import, file, tree)?));
        }
        let mut links = Vec::new();
        for found in tree.imported_support(file, &import.specifier)? {
            links.push(import.names.of(&found));
            // A default import and a whole module look alike in CommonJS.
            let default = ImportedNames::One("default".into());
            links.extend((import.names == ImportedNames::Members).then(|| default.of(&found)));
        }
        Ok(links)
    }

    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        for config in RunnerConfig::all_for(test, tree)? {
            loads.settings.extend(match is_source(&config.file) {
                true if pattern!("^(webpack|svelte|nuxt)").is_match(config.file.name()) => {
                    Vec::new()
                }
                true => tree.loaded_items(&config.file)?,
                false => config.picked(|entry| guarded_values(entry, &config.file)),
            });
        }
        let project = tree.folder_with(test, &["package.json"]);
        let usual = [
            "src/setupTests",
            "cypress/support/e2e",
            "cypress/support/component",
        ];
        let usual = usual
            .iter()
            .filter_map(|path| source_at(project, path, tree));
        let mut setups = Vec::from_iter(usual);
        for setting in loads.settings.clone() {
            let named = files_named_by(&setting, project, tree);
            match setting.declared.name() {
                "alias" | "moduleNameMapper" => loads.load_whole(named),
                _ => setups.extend(named),
            }
        }
        for setup in setups {
            let exports = SETUP_EXPORTS.map(|name| ImportedNames::One(name.into()).of(setup));
            loads.loaded.extend(exports);
        }
        // jest replaces a package by its mock without being asked to.
        let is_of_a_package =
            |mock: &&RepoPath| !tree.has("", &mock.as_str().replace("__mocks__/", ""));
        for folder in ["__mocks__", "src/__mocks__"] {
            if let Some(folder) = RepoPath::joined(project, folder) {
                loads.load_whole(tree.files_under(folder.as_str()).filter(is_of_a_package));
            }
        }
        Ok(loads)
    }

    /// jest's and vitest's.
    fn snapshots(&self, test: &RepoPath, tree: &SourceTree<'_>) -> Option<SnapshotFile> {
        let path = |folder| tree.file_in(test.folder(), &format!("{folder}/{}.snap", test.name()));
        let file = ["__snapshots__", "snapshots", "."]
            .into_iter()
            .find_map(path)?;
        Some(SnapshotFile {
            file: file.clone(),
            entry: pattern!(r"(?ms)^exports\[`((?:\\.|[^`\\])*)`\] =\s*`((?:\\.|[^`\\])*)`;?"),
            plain_key: |key| {
                pattern!(r"\\([`\\$])")
                    .replace_all(&key.replace(" > ", " "), "$1")
                    .into_owned()
            },
        })
    }

    fn test_detection(&self) -> Option<&'static Regex> {
        Some(pattern!(
            r#"(?-u)\b(VITEST(_WORKER_ID|_POOL_ID)?|JEST_WORKER_ID|NODE_TEST_CONTEXT|TEST_WORKER_INDEX|__vitest_\w+)\b|(window|globalThis)\.(Cypress|jest|vi)\b|typeof\s+(jest|vi|expect|describe|it|jasmine|Cypress)\s*[!=]=|(NODE_ENV|env\.MODE)["'\]]*\s*[!=]==?\s*["']test["']|navigator\.webdriver"#
        ))
    }
}

/// The mock beside a module of the repository, or the one for a package.
fn mocks<'a>(
    import: &ModuleImport,
    file: &RepoPath,
    tree: &SourceTree<'a>,
) -> Result<Vec<&'a RepoPath>, Unreadable> {
    let modules = tree.resolve(file, &import.specifier)?;
    let resolved = modules.iter().map(|found| (found.folder(), found.stem()));
    let as_written = import.module.rsplit_once('/');
    let of_a_package = file.folders().map(|folder| (folder, &*import.module));
    let mock = |(folder, name)| {
        let path = format!("{folder}/__mocks__/{name}");
        source_at("", path.trim_start_matches('/'), tree)
    };
    let places = resolved.chain(as_written).chain(of_a_package);
    Ok(places.filter_map(mock).collect())
}

fn source_at<'a>(folder: &str, path: &str, tree: &SourceTree<'a>) -> Option<&'a RepoPath> {
    let endings = [
        "",
        ".js",
        ".ts",
        ".mjs",
        ".cjs",
        ".tsx",
        ".jsx",
        "/index.js",
        "/index.ts",
    ];
    let with = |ending| tree.file_in(folder, &format!("{path}{ending}"));
    endings.iter().filter_map(with).find(|file| is_source(file))
}

fn guarded_values(entry: &ConfigEntry<'_>, file: &RepoPath) -> Vec<String> {
    let options = pattern!(
        r"(?x) (?:^|\s) (?: (?: -[rtg] | --(?:require|import|loader|file|setupFiles\S*?|preload|config|retr(?:y|ies)|(?:test-?)?[tT]imeout|f?grep|exclude|ignore
            | test(?:NamePattern|PathIgnorePatterns|-name-pattern|-skip-pattern)) ) [\s=]+ \S+ | -u\b | --(?:dry-run|invert|test-only|(?:test-)?update|ignore-snapshots|dangerouslyIgnore)\S* )"
    );
    let keys = &entry.keys;
    let is_guarded = match (file.name(), &keys[..]) {
        ("package.json", ["scripts", "test" | "test:ci" | "test:unit"]) | ("mocha.opts", []) => {
            return options
                .find_iter(&entry.words())
                .map(|option| option.as_str().trim().into())
                .collect();
        }
        ("package.json", ["imports"]) => true,
        ("package.json", ["jest" | "mocha" | "ava" | "tap" | "babel" | "jasmine", ..]) => {
            is_guarded_setting(keys, file)
        }
        ("package.json", _) => false,
        _ => is_guarded_setting(keys, file),
    };
    entry.words_if(is_guarded)
}

/// The files that a setting loads. One that it runs is test support wherever it is, but an alias
/// mostly leads to production code.
fn files_named_by<'a>(
    setting: &ItemRef,
    project: &str,
    tree: &SourceTree<'a>,
) -> Vec<&'a RepoPath> {
    let (kind, key) = (setting.declared.kind, setting.declared.name());
    let selects_tests = pattern!("(?i)clude|ignore|match|regex|pattern|^files|^spec");
    if kind == ItemKind::Setting && selects_tests.is_match(key) {
        return Vec::new();
    }
    let runs_it =
        pattern!("(?i)setup|teardown|require|preload|file$|import|^test$|^helpers$").is_match(key);
    // A list of setup files may be in a variable.
    let is_listed = |file: &RepoPath| kind == ItemKind::Variable && !file.as_str().contains("src/");
    let strings = setting.code.strings.iter().map(|string| &string.text);
    let mut found = Vec::new();
    for text in strings.filter(|text| text.contains(['.', '/'])) {
        let path = text.trim_start_matches("<rootDir>").trim_start_matches('/');
        // Jasmine's helpers are a glob from its folder of specs.
        if let Some((start, _)) = path.split_once('*').filter(|_| runs_it)
            && let Some((folder, _)) = start.rsplit_once('/')
        {
            let folder = folder.trim_start_matches("./");
            found.extend(tree.files_under(project).filter(|file| {
                !folder.is_empty()
                    && file
                        .folders()
                        .any(|above| ends_with_segments(above, folder))
                    && is_source(file)
                    && tree.role(file) != FileRole::Test
            }));
        }
        let file = source_at(setting.file().folder(), path, tree)
            .or_else(|| source_at(project, path, tree));
        found.extend(
            file.filter(|file| runs_it || is_listed(file) || tree.role(file).is_test_side()),
        );
        // A setup file of another package of the workspace.
        if runs_it && file.is_none() {
            let support = tree
                .imported_support(setting.file(), text)
                .unwrap_or_default();
            found.extend(
                support
                    .iter()
                    .filter_map(|it| tree.file_in("", it.as_str())),
            );
        }
    }
    found
}
