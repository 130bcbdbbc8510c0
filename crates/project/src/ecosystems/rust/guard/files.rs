//! The test support that a Rust test builds on: the modules that it declares or lives in.

use std::ops::Range;

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;
use regex::Regex;

use super::RustStatements;
use crate::{
    ecosystems::{
        Ecosystem,
        rust::{
            Rust,
            attributes::Attribute,
            project::{CARGO_TOML, CargoManifest, modules_for_tests},
        },
    },
    guard::{
        ConfigEntry, Declaration, FileSplitting, GuardRules, ImplicitLoads, ImportedNames,
        Inclusion, ModuleImport, NameVisibility, ParsedFile, RunnerConfig, SupportLink,
    },
    outline::syntax::Node,
    tree::{SourceTree, Unreadable, is_test_side_by_path},
};

const ROOTS: [&str; 3] = ["mod.rs", "main.rs", "lib.rs"];

impl GuardRules for Rust {
    fn splitting<'a>(&self, parsed: ParsedFile<'a>, tree: &'a SourceTree<'a>) -> FileSplitting<'a> {
        let is_for_tests = self.is_declared_for_tests(tree, parsed.file);
        FileSplitting::Statements(Box::new(RustStatements::new(parsed, is_for_tests)))
    }

    /// Only a `mod` leads to a file. A `use` has no specifier, and mentions the module's name.
    fn links(
        &self,
        import: &ModuleImport,
        file: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<Vec<SupportLink>, Unreadable> {
        let files = match import.specifier.as_str() {
            "" => Vec::new(),
            module => tree.imported_support(file, module)?,
        };
        Ok(import.names.of_each(&files))
    }

    fn runs_imports(&self) -> bool {
        false
    }

    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        let mut parents = tree.above(test, &ROOTS);
        let named_like = |folder| tree.snapshot.file(&format!("{folder}.rs"));
        parents.extend(test.folders().filter_map(named_like));
        parents.retain(|parent| tree.role(parent).is_test_side());
        loads.load(parents);
        for config in RunnerConfig::all_for(test, tree)? {
            loads.settings.extend(config.picked(guarded_values));
        }
        Ok(loads)
    }

    /// A module whose `mod` is in production code, such as `src/test_utils.rs`, or a crate of helpers.
    fn files_named(&self, name: &str, file: &RepoPath, tree: &SourceTree<'_>) -> Vec<RepoPath> {
        let own = tree.parsed(file, modules_for_tests);
        if own.is_ok_and(|own| own.iter().any(|module| module == name)) {
            return Vec::new();
        }
        let named = tree.remember(&Self::files_named, tree.project_of(file), || {
            helpers_by_name(file, tree)
        });
        let found = named.get(name).into_iter().flatten();
        // `src/tests/parser.rs` holds the tests of a module `parser`, and is not that module.
        let is_meant = |found: &&RepoPath| {
            (name.starts_with("test") && name != "tests")
                || found.folder() == file.folder()
                || found.name() == "lib.rs"
                || !is_test_side_by_path(found)
        };
        found
            .filter(|found| *found != file)
            .filter(is_meant)
            .cloned()
            .collect()
    }

    fn lends_helpers(&self, file: &RepoPath, tree: &SourceTree<'_>) -> bool {
        let modules = tree.parsed(file, modules_for_tests);
        modules.is_ok_and(|names| names.iter().any(|name| is_for_helpers(name)))
    }

    fn test_detection(&self) -> Option<&'static Regex> {
        Some(pattern!(
            r#"cfg!\((?:(?:not|any|all)\()*test\b|cfg\((?:(?:any|all)\()*not\(test\)|cfg\(test\)|RUST_TEST_[A-Z]+|"NEXTEST"#
        ))
    }

    /// `#[cfg(test)]` on an item adds test code. On a statement, it changes what a function does.
    fn detects_a_test(&self, node: Node<'_>) -> bool {
        let attribute = node
            .outwards()
            .find(|outer| outer.kind().ends_with("attribute_item"));
        let adds_an_item = attribute.is_some_and(|attribute| {
            attribute.text().contains("cfg(test)") && !attribute.is_in(&["block", "match_arm"])
        });
        let is_no_production =
            |outer: Node<'_>| outer.is_comment() || super::is_marked_for_tests(outer);
        !adds_an_item && !node.outwards().any(is_no_production)
    }
}

/// Every file has an inline module `tests` of its own, so that name leads to no other.
fn is_for_helpers(module: &str) -> bool {
    !matches!(module, "tests" | "test")
}

/// The test support in the sources of a file's crate and of those that it depends on, under the
/// name of its module or crate.
fn helpers_by_name(user: &RepoPath, tree: &SourceTree<'_>) -> HashMap<String, Vec<RepoPath>> {
    let mut found: HashMap<String, Vec<RepoPath>> = HashMap::default();
    for &project in tree.projects_built_with(user).iter() {
        let folder = tree.projects().all[project].folder.as_str();
        let is_own = folder == tree.project_of(user);
        let manifest = tree.file_in(folder, CARGO_TOML);
        let manifest = manifest.and_then(|manifest| CargoManifest::of(tree, manifest));
        let package = manifest
            .as_ref()
            .and_then(|it| it.package.as_ref()?.name.as_deref());
        for file in tree.files_of_project(project) {
            let path = file.within(folder).unwrap_or_default();
            if !path.starts_with("src/") || file.extension() != "rs" {
                continue;
            }
            let mut names = Vec::new();
            // What a dependency has under `#[cfg(test)]` is not built for its users.
            if tree.role(file).is_test_side() && (is_own || !Rust.is_declared_for_tests(tree, file))
            {
                names.extend(match (path, file.stem()) {
                    ("src/lib.rs", _) => package.map(|name| name.replace('-', "_")),
                    (_, "mod") => file.folder().rsplit('/').next().map(String::from),
                    (_, stem) => Some(stem.to_owned()),
                });
            } else if is_own && let Ok(inline) = tree.parsed(file, modules_for_tests) {
                names.extend(inline.iter().filter(|name| is_for_helpers(name)).cloned());
            }
            for name in names {
                found.entry(name).or_default().push(file.clone());
            }
        }
    }
    found
}

fn guarded_values(entry: &ConfigEntry<'_>) -> Vec<String> {
    entry.words_if(match entry.keys[..] {
        ["target", .., "runner"] | ["test" | "lib", .., "harness"] | ["env"] => true,
        [
            "profile",
            "dev" | "test" | "release",
            ..,
            "overflow-checks" | "debug-assertions",
        ] => true,
        [
            "profile",
            ..,
            "retries" | "slow-timeout" | "default-filter" | "flaky-result",
        ] => true,
        [.., "rustflags"] => {
            pattern!("overflow-checks|debug-assertions|--cfg").is_match(&entry.words())
        }
        _ => false,
    })
}

/// `mod name;`, which counts through what is used of its file.
pub fn module_part(item: Node<'_>, bytes: Range<usize>, exports_macros: bool) -> Declaration {
    let name = item.field_text("name");
    let moved = Attribute::before(item)
        .into_iter()
        .find_map(Attribute::path);
    let around = item.ancestors().filter(|outer| outer.is("mod_item"));
    let path = around.fold(name.to_owned(), |path, outer| {
        format!("{}::{path}", outer.field_text("name"))
    });
    let import = ModuleImport::new(&moved.unwrap_or(path), ImportedNames::Nothing);
    let inclusion = match exports_macros {
        true => Inclusion::Hook,
        false => Inclusion::Named,
    };
    let part = Declaration::import(bytes, Some(name), import);
    part.counting_as(inclusion)
        .visible(NameVisibility::Package)
        .silent()
}

/// One for each name that a `use` binds.
pub fn use_parts(item: Node<'_>, bytes: Range<usize>, file: &RepoPath) -> Vec<Declaration> {
    let conditions: String = Attribute::before(item)
        .into_iter()
        .filter(|attribute| attribute.is_condition())
        .flat_map(Attribute::words)
        .collect();
    // A child's `use super::*` sees private imports too.
    let is_shared = item.child("visibility_modifier").is_some()
        || ROOTS.contains(&file.name()) && item.parent().is_some_and(Node::is_root);
    let mut parts = Vec::new();
    let mut pending: Vec<(String, Node<'_>)> =
        Vec::from_iter(item.field("argument").map(|tree| (String::new(), tree)));
    while let Some((prefix, tree)) = pending.pop() {
        if let Some(list) = tree.field("list").or(tree.is("use_list").then_some(tree)) {
            let prefix = format!("{prefix}{}::", tree.field_text("path"));
            pending.extend(list.parts().map(|entry| (prefix.clone(), entry)));
            continue;
        }
        let renamed = tree.field("path").filter(|_| tree.is("use_as_clause"));
        let path = format!("{prefix}{}", renamed.unwrap_or(tree).text());
        let mut segments = Vec::from_iter(path.split("::").map(str::trim));
        segments.retain(|segment| !matches!(*segment, "" | "self"));
        let alias = tree.field("alias").map(Node::text);
        let name = alias
            .or(segments.last().copied())
            .filter(|name| *name != "*");
        let module = segments.join("::") + &conditions;
        let import = ModuleImport {
            module,
            ..ModuleImport::new("", ImportedNames::Nothing)
        };
        let part = Declaration::import(bytes.clone(), name, import).implying(segments);
        parts.push(match is_shared {
            // `pub use checks::*` passes names on, though nothing else of its file may be used.
            true if name.is_none() && item.child("visibility_modifier").is_some() => {
                part.counting_as(Inclusion::Hook)
            }
            true => part.visible(NameVisibility::Package),
            false => part,
        });
    }
    parts
}
