//! Go modules, and the packages that imports lead to.

use claimgate_model::evidence::{PathPattern, RepoPath, text::pattern};
use foldhash::HashMap;

use super::Go;
use crate::{
    ecosystems::{CodeLoading, Conventions, Ecosystem},
    tree::{SourceTree, Unreadable},
};

pub const GO_MOD: &str = "go.mod";

static CONVENTIONS: Conventions = Conventions {
    name: "Go",
    sources: &["go"],
    manifests: &[GO_MOD],
    listings: &["go.sum", "go.work"],
    test_paths: Some(|| pattern!(r"_test\.go$")),
    test_libraries: Some(|| {
        pattern!(r#"testing\.(?:T|TB|B|M)(?-u:\b)|"github\.com/(?:stretchr/testify|onsi/)"#)
    }),
    loading: CodeLoading::Compiled,
    ..Conventions::NONE
};

impl Ecosystem for Go {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    /// Before Go 1.22 a loop has one variable for all turns, unless it is copied, as in `tt := tt`.
    fn sees_only_the_last_row(&self, tree: &SourceTree<'_>, file: &RepoPath, code: &str) -> bool {
        let runs_later = pattern!(r"(?s)\brange\b.*(\.Parallel\(\)|\.Cleanup\(|\b(go|defer) func)");
        let mut copies = pattern!(r"(?m)^\s*(\w+) := (\w+)\b").captures_iter(code);
        let is_recent = || {
            let manifest = tree.nearest(file, &[GO_MOD]).map(|it| tree.text(it));
            let version = pattern!(r"(?m)^go 1\.(2[2-9]|[3-9]\d)\b");
            manifest.is_some_and(|text| text.is_ok_and(|text| version.is_match(&text)))
        };
        runs_later.is_match(code) && !copies.any(|copy| copy[1] == copy[2]) && !is_recent()
    }

    fn marks_a_project(&self, _: &SourceTree<'_>, file: &RepoPath) -> bool {
        file.extension() == "go" || file.name() == GO_MOD
    }

    /// A pattern of `//go:embed` is given as a relative import.
    fn imports(&self, _: &RepoPath, text: &str) -> Vec<String> {
        let declarations = pattern!(
            r#"(?m)(?:^|;)[ \t]*import(?:\s*\((?://.*|/\*[^*]*\*/|[^()])*\)|[^\n]*)|^[ \t]*//go:embed.*"#
        );
        let mut found = Vec::new();
        for declaration in declarations.find_iter(text).map(|it| it.as_str().trim()) {
            if let Some(patterns) = declaration.strip_prefix("//go:embed") {
                let patterns = pattern!(r#""[^"]+"|`[^`]+`|\S+"#).find_iter(patterns);
                let patterns = patterns.map(|it| it.as_str().trim_matches(['"', '`']));
                found.extend(patterns.map(|it| format!("./{}", it.trim_start_matches("all:"))));
            } else {
                let strings = pattern!(r#"["`][^"`\s]+["`]"#).find_iter(declaration);
                found.extend(strings.map(|path| path.as_str().trim_matches(['"', '`']).into()));
            }
        }
        found
    }

    fn resolve(
        &self,
        tree: &SourceTree<'_>,
        importer: &RepoPath,
        path: &str,
    ) -> Result<Vec<RepoPath>, Unreadable> {
        if path.starts_with("./") {
            let embedded = RepoPath::joined(importer.folder(), path);
            return Ok(embedded.map_or_else(Vec::new, |it| embedded_files(tree, it)));
        }
        let module = tree.remember(&|| (), importer.folder(), || {
            let manifest = tree.nearest(importer, &[GO_MOD]);
            manifest.map(|manifest| manifest.folder().to_owned())
        });
        let question = format!("{module:?}\0{path}");
        let answer = || package_folders(tree, module.as_deref(), path);
        Ok(tree.remember(&package_folders, &question, answer).to_vec())
    }

    fn loaded_files(&self, tree: &SourceTree<'_>, package: RepoPath) -> Vec<RepoPath> {
        let files = tree.directly_in(package.as_str());
        let built = files.filter(|file| file.extension() == "go" && !is_test_file(file));
        built.cloned().collect()
    }

    /// Imports say which packages are used. Only of an indirect requirement they may not, since
    /// the module that imports it can lie outside the repository.
    fn dependencies(&self, tree: &SourceTree<'_>, manifest: &RepoPath) -> Option<Vec<RepoPath>> {
        let own = tree.parsed(manifest, GoManifest::read).ok();
        let own = own.filter(|own| own.module.is_some())?;
        let modules = tree.index(modules);
        let required = own.indirect.iter().filter_map(|name| modules.get(name));
        let homes = required.flatten();
        let packages = homes.flat_map(|home| tree.projects().folders_within(home.as_str()));
        Some(packages.collect())
    }

    fn workspace(&self, tree: &SourceTree<'_>, file: &RepoPath) -> Option<RepoPath> {
        let workspace = tree.nearest(file, &["go.work"]);
        let top = workspace.or_else(|| tree.nearest(file, &[GO_MOD]))?;
        Some(RepoPath::new(top.folder()))
    }

    fn tests_built_with(&self, tree: &SourceTree<'_>, test: &RepoPath) -> Vec<RepoPath> {
        let beside = tree.directly_in(test.folder());
        beside.filter(|file| is_test_file(file)).cloned().collect()
    }
}

/// A pattern that matches nothing names a build's output, and `*/dist` may be any project's.
fn embedded_files(tree: &SourceTree<'_>, pattern: RepoPath) -> Vec<RepoPath> {
    let files = tree.snapshot.matching(&PathPattern::new(pattern.clone()));
    let mut paths = Vec::from_iter(files.into_iter().map(|(file, _)| file.clone()));
    if paths.is_empty() {
        let fixed = pattern.folders().find(|it| !it.contains(['*', '?', '[']));
        if let Some(top) = fixed.filter(|top| *top != pattern.folder()) {
            paths.extend(tree.projects().folders_within(top));
        }
        paths.push(pattern);
    }
    paths
}

pub fn is_test_file(file: &RepoPath) -> bool {
    file.name().ends_with("_test.go")
}

/// What a `go.mod` or `go.work` says.
#[derive(Default)]
pub struct GoManifest {
    pub module: Option<String>,
    /// Each module that a folder stands in for, with the path to that folder.
    replaced: Vec<(String, String)>,
    indirect: Vec<String>,
}

impl GoManifest {
    pub fn read(_: &RepoPath, text: &str) -> Self {
        let indirect = pattern!(r#"([^\s"]+)"? +v\S+\s*// *indirect"#).captures_iter(text);
        let indirect = indirect.map(|found| found[1].into()).collect();
        let text = pattern!("//.*").replace_all(text, "");
        let module = pattern!(r#"(?m)^\s*module[\s(]+"?([^\s"]+)"#).captures(&text);
        let replaced = pattern!(r#""?([^\s"(]+)"?(?: +v\S+)?\s+=>\s+"?(\.[^\s"]*)"#);
        let replaced = replaced.captures_iter(&text);
        let replaced = replaced.map(|found| (found[1].into(), found[2].into()));
        Self {
            module: module.map(|name| name[1].into()),
            indirect,
            replaced: replaced.collect(),
        }
    }
}

/// The folders that each module's path may stand for.
fn modules(tree: &SourceTree<'_>) -> HashMap<String, Vec<RepoPath>> {
    let mut modules: HashMap<_, Vec<_>> = HashMap::default();
    for file in tree.files_named(GO_MOD).chain(tree.files_named("go.work")) {
        let Ok(manifest) = tree.parsed(file, GoManifest::read) else {
            continue;
        };
        let replaced = manifest.replaced.iter().map(|(name, path)| (name, &**path));
        let own = manifest.module.iter().map(|name| (name, ""));
        for (name, path) in own.chain(replaced) {
            let homes = modules.entry(name.clone()).or_default();
            let home = RepoPath::joined(file.folder(), path);
            homes.extend(home.filter(|home| !homes.contains(home)));
        }
    }
    modules
}

/// `module` is the folder of the importer's `go.mod`.
fn package_folders(tree: &SourceTree<'_>, module: Option<&str>, path: &str) -> Vec<RepoPath> {
    let modules = tree.index(modules);
    let (whole, mut folders) = (RepoPath::new(path), Vec::new());
    for start in whole.folders().chain([path]) {
        let homes = modules.get(start).into_iter().flatten();
        let mut homes = Vec::from_iter(homes.map(RepoPath::as_str));
        match module {
            // Twin modules, such as the steps of a tutorial, each mean themselves.
            Some(own) if homes.contains(&own) => homes = vec![own],
            // Without a module, any start of the path may stand for the repository.
            None if !start.is_empty() && path.contains('.') => homes.push(""),
            _ => {}
        }
        let rest = &path[start.len()..];
        folders.extend(homes.iter().filter_map(|home| RepoPath::joined(home, rest)));
    }
    for top in module.into_iter().chain([""]) {
        folders.extend(RepoPath::joined(top, &format!("vendor/{path}")));
    }
    folders.retain(|folder| tree.is_folder(folder.as_str()));
    folders
}
