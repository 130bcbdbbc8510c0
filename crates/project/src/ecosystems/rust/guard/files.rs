//! The test support that a Rust test builds on: the modules that it declares or lives in.

use std::ops::Range;

use claimgate_model::evidence::{RepoPath, text::pattern};
use regex::Regex;

use super::RustStatements;
use crate::{
    ecosystems::rust::{Rust, attributes::Attribute},
    guard::{
        ConfigEntry, Declaration, FileSplitting, GuardRules, ImplicitLoads, ImportedNames,
        Inclusion, ModuleImport, NameVisibility, ParsedFile, RunnerConfig, SupportLink,
    },
    outline::syntax::Node,
    tree::{SourceTree, Unreadable},
};

const ROOTS: [&str; 3] = ["mod.rs", "main.rs", "lib.rs"];

impl GuardRules for Rust {
    fn splitting<'a>(&self, parsed: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Statements(Box::new(RustStatements::new(parsed)))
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

    /// A module such as `src/test_utils.rs`, whose `mod` is in production code.
    fn files_named(&self, name: &str, file: &RepoPath, tree: &SourceTree<'_>) -> Vec<RepoPath> {
        let mut found = tree.support_with_stem(name, &["rs"], file);
        let is_for_tests = name.starts_with("test") && name != "tests";
        if found.is_empty() && !is_for_tests {
            return found;
        }
        let sources = format!("{}/src", tree.folder_with(file, &["Cargo.toml"]));
        let sources = sources.trim_start_matches('/');
        let module = tree.file_in(sources, &format!("{name}/mod.rs"));
        found.extend(
            module
                .filter(|module| tree.role(module).is_test_side())
                .cloned(),
        );
        found.retain(|found| {
            found.within(sources).is_some() && (is_for_tests || found.folder() == file.folder())
        });
        found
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
            true => part.visible(NameVisibility::Package),
            false => part,
        });
    }
    parts
}
