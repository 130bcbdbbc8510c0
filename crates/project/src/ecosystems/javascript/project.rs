//! JavaScript packages: their manifests, workspaces and runner settings.

use std::sync::Arc;

use claimgate_model::{
    Regex,
    evidence::{RepoPath, text::pattern},
};
use serde_json::Value;

use super::{JavaScript, packages::PackageIndex, resolve, tsconfig::CompilerSettings};
use crate::{
    ecosystems::{CodeLoading, Conventions, Ecosystem},
    tree::{SourceTree, Unreadable, is_named_as_a_test},
};

pub const PACKAGE_JSON: &str = "package.json";

pub static CONVENTIONS: Conventions = Conventions {
    name: "JavaScript",
    sources: &[
        "js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "astro",
    ],
    manifests: &[PACKAGE_JSON, "deno.json", "deno.jsonc"],
    listings: &[
        "package-lock.json",
        "npm-shrinkwrap.json",
        "pnpm-lock.yaml",
        "pnpm-workspace.yaml",
        "lerna.json",
        "rush.json",
    ],
    runner_settings: &[
        PACKAGE_JSON,
        "deno.json",
        "deno.jsonc",
        "test/mocha.opts",
        "spec/support/jasmine.json",
        "spec/support/jasmine.js",
        "spec/support/jasmine.mjs",
    ],
    test_paths: Some(|| {
        pattern!(
            r"(?x) (^|/)(tests?|__tests__|spec)/ | (^|/)(test[_-][^/]+|tests?\.[^/]+)$
                 | [._-](test|spec|unittest|cy)s?\.[a-z]+$"
        )
    }),
    test_definitions: Some(|| {
        pattern!(
            r"(?m-u)^[ \t]*(?:await )?(?:(?:Deno|tap|t|QUnit)\.)?(?:it|test|describe|suite|specify)(?:\.\w+)*[ ]?[(`]"
        )
    }),
    shared_code: Some(|| pattern!(r"(?m)^(?:export |module\.exports|exports\.)")),
    // Production code uses `node:assert` too, so that is no sign.
    test_libraries: Some(|| {
        pattern!(
            r#"(?x-u) (?:from|import|require) [\x20(]* ["'] (?: vitest | jest | mocha | chai | chai-[\w-]+ | sinon | ava | tap | tape
                | uvu | jasmine | expect | should | supertest | cypress | qunit | node:test | bun:test | @jest/[\w-]+ | playwright/test
                | @playwright/test | @testing-library/[\w-]+ | @vue/test-utils | @cucumber/cucumber | (?:jsr:)?@std/(?:expect|testing) ) ["'/]"#
        )
    }),
    loading: CodeLoading::Imported,
    ..Conventions::NONE
};

impl Ecosystem for JavaScript {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    /// Settings name presets and plugins by a bare word, and any code may name `@acme/till`.
    fn imports(&self, file: &RepoPath, text: &str) -> Vec<String> {
        let words = match self.is_runner_settings(file) {
            true => pattern!(r#"(?-u)["'][\w@][\w@/-]*["'](?u:[^:])"#),
            false => pattern!(r#"(?-u)["']@[\w.-]+/[\w./-]+["']|@jsxImportSource [\w@./-]+"#),
        };
        let words = words.find_iter(text).map(|word| word.as_str());
        let words = words.filter_map(|word| word.split(['"', '\'', ' ']).nth(1));
        Vec::from_iter(import_specifiers(text).chain(words).map(String::from))
    }

    fn resolve(
        &self,
        tree: &SourceTree<'_>,
        importer: &RepoPath,
        specifier: &str,
    ) -> Result<Vec<RepoPath>, Unreadable> {
        let answer = || resolve::resolve(tree, importer, specifier);
        let question = format!("{}\0{specifier}", importer.folder());
        Result::clone(&tree.remember(&resolve::resolve, &question, answer))
    }

    /// mocha runs a hook that is outside any `describe` for the tests of every file.
    fn tests_built_with(&self, tree: &SourceTree<'_>, test: &RepoPath) -> Vec<RepoPath> {
        let find = || {
            let says = |file: &RepoPath, words: &Regex| {
                tree.text(file).is_ok_and(|it| words.is_match(&it))
            };
            let mut manifests = tree.above(test, &[PACKAGE_JSON]).into_iter();
            let nearest = manifests.find(|it| says(it, pattern!(r#""(?:mocha|jest|vitest)\b"#)));
            if !nearest.is_some_and(|it| says(it, pattern!(r#""mocha\b"#))) {
                return Vec::new();
            }
            let hook = pattern!(r"(?m)^(?:before|after)(?:Each)?\(");
            let files = tree.projects().all[tree.projects().holding(test)]
                .files
                .iter();
            let tests = files
                .map(|&file| tree.path(file))
                .filter(|it| is_named_as_a_test(it));
            tests.filter(|file| says(file, hook)).cloned().collect()
        };
        tree.remember(&|| (), tree.project_of(test), find).to_vec()
    }

    fn dependencies(&self, tree: &SourceTree<'_>, file: &RepoPath) -> Option<Vec<RepoPath>> {
        let parsed = tree.parsed(file, json).ok()?;
        let mut manifest = parsed.as_object()?.clone();
        let (packages, mut found) = (tree.index(PackageIndex::read), Vec::new());
        for (name, version) in dependencies(&parsed) {
            let homes = packages.homes(name);
            if homes.is_empty() && version.starts_with("workspace:") {
                return None;
            }
            found.extend_from_slice(homes);
        }
        let scripts = parsed["scripts"].to_string();
        let words = pattern!("[A-Za-z0-9_.-]+").find_iter(&scripts);
        let programs = words.filter_map(|word| packages.programs.get(word.as_str()));
        found.extend(programs.flatten().cloned());
        // Members are no dependencies, and the last two say only where the package itself is.
        for key in ["workspaces", "workspace", "repository", "homepage"] {
            manifest.remove(key);
        }
        found.extend(tree.paths_named_in(file, &Value::from(manifest).to_string()));
        for folder in file.folders() {
            let compiler = CompilerSettings::of(tree, folder).ok()?;
            if compiler.is_in_doubt {
                return None;
            }
            found.extend_from_slice(&compiler.files);
            let overrides = packages.overrides.get(folder);
            found.extend(overrides.into_iter().flatten().cloned());
        }
        // `{"type": "module"}` only says how to read a folder of the package around it.
        let projects = tree.projects();
        for &inner in &projects.all[projects.holding(file)].children {
            let folder = &projects.all[inner].folder;
            let keys = ["name", "dependencies", "devDependencies", "scripts"];
            if let Ok(Some(own)) = manifest_in(tree, folder.as_str())
                && keys.iter().all(|key| own[key].is_null())
            {
                found.push(folder.clone());
            }
        }
        Some(found)
    }

    fn workspace(&self, tree: &SourceTree<'_>, file: &RepoPath) -> Option<RepoPath> {
        let is_one = |folder: &&str| {
            let manifest = manifest_in(tree, folder).ok().flatten();
            tree.has(folder, "pnpm-workspace.yaml")
                || manifest.is_some_and(|manifest| !manifest["workspaces"].is_null())
        };
        file.folders().find(is_one).map(RepoPath::new)
    }

    fn runner_settings_in(&self, tree: &SourceTree<'_>, folder: &str) -> Vec<RepoPath> {
        let mut found = CONVENTIONS.runner_settings_in(tree, folder);
        let beside = tree.directly_in(folder);
        found.extend(beside.filter(|file| is_named_as_settings(file)).cloned());
        if let Ok(Some(manifest)) = manifest_in(tree, folder) {
            let options = test_options(&manifest).into_iter();
            let chosen = options.filter(|(option, _)| matches!(&**option, "-c" | "--config"));
            found.extend(chosen.filter_map(|(_, path)| tree.file_in(folder, &path).cloned()));
        }
        found.sort();
        found.dedup();
        found
    }

    fn is_runner_settings(&self, file: &RepoPath) -> bool {
        is_named_as_settings(file) || CONVENTIONS.is_runner_settings(file)
    }

    fn settings_in_manifest(&self, file: &RepoPath, text: &str) -> String {
        let manifest = json(file, text);
        let sections = ["jest", "mocha", "ava", "tap", "babel"].map(|key| manifest[key].clone());
        let options = test_options(&manifest).into_iter();
        let values = options.map(|(_, value)| Value::from(value));
        Value::from_iter(sections.into_iter().chain(values)).to_string()
    }
}

/// The literal names in imports, in `require` and in calls that mock, outside lines of comment.
pub fn import_specifiers(text: &str) -> impl Iterator<Item = &str> {
    let imports = pattern!(
        r#"(?-u)(?:from|import|require(?:\.resolve|Actual|Mock)?|importActual|\.(?:do|un)?[mM]ock)[\s(]*["'`](?u:[^"'`\n${]|\$[^{])+["'`]"#
    );
    let is_in_a_comment = move |at: usize| {
        // A minified file is one long line, and looking back must not cost its length each time.
        let before = &text.as_bytes()[at.saturating_sub(200)..at];
        let line = memchr::memrchr(b'\n', before).or((before.len() == at).then_some(0));
        let line = line.map(|start| before[start..].trim_ascii_start());
        line.is_some_and(|line| line.starts_with(b"//") || line.starts_with(b"* "))
    };
    let found = imports
        .find_iter(text)
        .filter(move |found| !is_in_a_comment(found.start()));
    found.filter_map(|found| found.as_str().split(['"', '\'', '`']).nth(1))
}

/// The settings of runners, and of the compilers that they call.
fn is_named_as_settings(file: &RepoPath) -> bool {
    pattern!(
        r"(?x-u) ^(?: (?:vitest|vite|jest|playwright|cypress|babel|karma|ava|wdio|webpack|svelte|nuxt|web-test-runner)
                [.-] (?:[\w.-]*[.-])? (?:conf|config|workspace|projects|preset|base|shared) (?:[.-][\w.-]+)? \. (?:[cm]?[jt]s|json)
            | jest[\w.-]*\.json | \.(?:mocharc|babelrc|swcrc|taprc)(?:\.\w+)? | bunfig\.toml )$"
    )
    .is_match(file.name())
}

/// The options by which the scripts that run tests load a file, with their values.
fn test_options(manifest: &Value) -> Vec<(String, String)> {
    let options = pattern!(
        r#"(?:^| )(-[rc]|--(?:require|import|loader|file|preload|config|setupFiles[A-Za-z]*))[ =]+["']?([^ "']+)"#
    );
    let scripts = manifest["scripts"].as_object().into_iter().flatten();
    let for_tests = scripts.filter(|(name, _)| name.contains("test") || name.contains("e2e"));
    let lines = for_tests.filter_map(|(_, line)| line.as_str());
    let found = lines.flat_map(|line| options.captures_iter(line));
    found
        .map(|found| (found[1].into(), found[2].into()))
        .collect()
}

/// JSON with comments and trailing commas. It is null when it does not parse.
pub fn json(_: &RepoPath, text: &str) -> Value {
    let mut text = text.to_owned();
    let stripped = json_strip_comments::strip(&mut text).ok();
    let value = stripped.and_then(|()| serde_json::from_str(&text).ok());
    value.unwrap_or_default()
}

/// Null for a link or a huge file too.
pub fn json_of(tree: &SourceTree<'_>, file: &RepoPath) -> Result<Arc<Value>, Unreadable> {
    match tree.parsed(&tree.behind_links(file.clone()), json) {
        Err(cause) if !cause.is_missing() => Ok(Arc::default()),
        read => read,
    }
}

pub fn manifest_in(tree: &SourceTree<'_>, folder: &str) -> Result<Option<Arc<Value>>, Unreadable> {
    let mut names = CONVENTIONS.manifests.iter();
    let file = names.find_map(|name| tree.file_in(folder, name));
    file.map(|file| json_of(tree, file)).transpose()
}

/// Each name with its version.
pub fn dependencies(manifest: &Value) -> impl Iterator<Item = (&str, &str)> {
    let kinds = [
        "dependencies",
        "devDependencies",
        "peerDependencies",
        "optionalDependencies",
    ];
    let tables = kinds
        .into_iter()
        .filter_map(|kind| manifest[kind].as_object());
    let entries = tables.flatten();
    entries.map(|(name, version)| (&**name, version.as_str().unwrap_or_default()))
}
