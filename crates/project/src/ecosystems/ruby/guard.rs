//! When each statement of a Ruby file is guarded. Methods and constants are shared by all files.

use claimgate_model::evidence::{RepoPath, text::pattern};
use itertools::{Itertools, iproduct};
use regex::Regex;

use super::{
    Ruby,
    outline::{is_a_group_or_example, text_of},
};
use crate::{
    ecosystems::{node_kinds::inclusion_of_value, signs::SUPPORT_FOLDERS},
    guard::{
        Declaration, FileSplitting, GuardRules, ImplicitLoads, ImportedNames, Inclusion, ItemKind,
        ModuleImport, NameVisibility, NodeSpelling, ParsedFile, RunnerConfig, StatementPlace,
        StatementRules, SupportLink, TableUse, statements_of,
    },
    outline::syntax::Node,
    tree::{SourceTree, Unreadable},
};

const BLOCKS: [&str; 2] = ["do_block", "block"];
/// The files whose folder `require` starts from.
const ROOT_FILES: [&str; 2] = [".rspec", "Gemfile"];

impl GuardRules for Ruby {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Statements(Box::new(Self))
    }

    fn links(
        &self,
        import: &ModuleImport,
        file: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<Vec<SupportLink>, Unreadable> {
        let (project, module) = (tree.folder_with(file, &ROOT_FILES), &import.module);
        let source = |folder, path: &str| {
            tree.file_in(folder, &format!("{}.rb", path.trim_start_matches('/')))
        };
        let mut files = match module.starts_with('/') {
            true => Vec::from_iter(source("", module)),
            false => iproduct!(
                [project, tree.project_of(file)],
                ["spec", "test", "lib", "."]
            )
            .filter_map(|(root, folder)| source(root, &format!("{folder}/{module}")))
            .unique()
            .collect(),
        };
        files.retain(|found| tree.role(found).is_test_side());
        Ok(import.names.of_each(files))
    }

    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        let guarded = pattern!(
            r"(?:^|\s)(?:(--require|--tag|--(?:exclude-)?pattern|--example\S*|-[rItPe])[\s=]*\S+|(--dry-run|--only-failures))"
        );
        loads.settings = RunnerConfig::matches_for(test, tree, guarded)?;
        for setting in &loads.settings {
            if let key @ ("--require" | "-r") = setting.declared.name() {
                let value = setting.text().trim_start_matches(key);
                let import = required(value.trim_start_matches([' ', '=']));
                loads.loaded.extend(self.links(&import, test, tree)?);
            }
        }
        let project = tree.folder_with(test, &ROOT_FILES);
        for folder in SUPPORT_FOLDERS {
            if let Some(folder) = RepoPath::joined(project, folder) {
                loads.load(tree.support_under(folder.as_str(), &["rb"]));
            }
        }
        Ok(loads)
    }

    fn shares_names(&self) -> bool {
        true
    }

    fn test_detection(&self) -> Option<&'static Regex> {
        Some(pattern!(
            r#"env\.test\?|defined\?\(?\s*(::)?(RSpec|Mini[tT]est)|_ENV["']\]\s*[!=]=\s*["']test"#
        ))
    }
}

fn required(path: &str) -> ModuleImport {
    ModuleImport::new(path.trim_end_matches(".rb"), ImportedNames::Nothing)
}

impl StatementRules for Ruby {
    fn members<'a>(&self, outer: Node<'a>) -> Vec<Node<'a>> {
        statements_of(match outer.kind() {
            "program" => Some(outer),
            _ => outer.field("block").unwrap_or(outer).field("body"),
        })
    }

    fn declarations(&self, statement: Node<'_>, place: StatementPlace<'_>) -> Vec<Declaration> {
        let part = |inclusion, kind| {
            Declaration::new(statement.bytes(), inclusion, kind).visible(NameVisibility::Member)
        };
        let name = statement
            .field("name")
            .map(|name| name.field("name").unwrap_or(name).text());
        let is_hook = |name: &str| {
            pattern!("^((before_|after_)?(setup|teardown)|run|initialize|method_missing|included|assert|passed\\?)$").is_match(name)
        };
        let constant = statement.field("left").filter(|left| left.is("constant"));
        vec![match statement.kind() {
            "comment" | "empty_statement" => return Vec::new(),
            "identifier" if statement.text() == "private" => return Vec::new(),
            "method" | "singleton_method" if name.is_some_and(is_hook) => {
                part(Inclusion::Hook, ItemKind::Hook).named(name)
            }
            "method" | "singleton_method" => part(Inclusion::Named, ItemKind::Helper).named(name),
            "module" if !reopens(statement) => part(Inclusion::Named, ItemKind::Type)
                .named(name)
                .with_members()
                .silent(),
            "class" if !reopens(statement) => part(Inclusion::Named, ItemKind::Class).named(name),
            "assignment" if constant.is_some() => {
                let inclusion = inclusion_of_value(statement.field("right"));
                part(inclusion, ItemKind::Variable).named(constant.map(Node::text))
            }
            "call" => call_part(statement, place.file),
            _ => Declaration::statement(statement.bytes()),
        }]
    }

    fn spelling<'a>(&self, node: Node<'a>) -> NodeSpelling<'a> {
        match node.kind() {
            "do_block" => NodeSpelling::Like("block"),
            "body_statement" | "block_body" => NodeSpelling::Transparent,
            "do" | "end" | "{" | "}" if node.is_in(&BLOCKS) => NodeSpelling::Ignored,
            _ => NodeSpelling::AsWritten,
        }
    }

    /// `require File.expand_path("../helper", __FILE__)`, or likewise from `__dir__`.
    fn imports(&self, node: Node<'_>, file: &RepoPath) -> Vec<ModuleImport> {
        let is_computed = node.field_text("method") == "require"
            && node.field_parts("arguments").any(|path| path.is("call"));
        if !is_computed {
            return Vec::new();
        }
        let path = node.descendants_of(&["string"]).map(text_of).join("/");
        let starts = [file.as_str(), file.folder()];
        Vec::from(starts.map(|start| required(&format!("/{start}/{path}"))))
    }

    fn local_declaration<'a>(&self, name: Node<'a>) -> Option<Node<'a>> {
        Some(name).filter(|name| {
            name.role() == Some("left") && name.is_any(&["identifier", "instance_variable"])
        })
    }

    fn rows<'a>(&self, node: Node<'a>) -> Option<Vec<Node<'a>>> {
        node.is_any(&["array", "string_array", "hash"])
            .then(|| node.parts().collect())
    }

    /// `[…].each do |row|`, around nothing but examples and groups.
    fn table_use<'a>(&self, table: Node<'a>) -> Option<TableUse<'a>> {
        let call = table
            .parent()
            .filter(|_| table.role() == Some("receiver"))?;
        let block = call
            .field("block")
            .filter(|_| call.field_text("method") == "each")?;
        let defines_tests = |inner: Node<'_>| {
            is_a_group_or_example(inner.field_text("method"))
                && matches!(inner.field_text("receiver"), "" | "RSpec")
                && inner.field("block").is_some()
        };
        let mut statements = block.field_parts("body");
        statements
            .all(defines_tests)
            .then_some(TableUse::Parameters)
    }

    fn patches(&self, word: &str) -> bool {
        matches!(
            word,
            "class_eval" | "define_method" | "eval" | "stub" | "stub_const"
        )
    }
}

/// Whether it adds to a class of Ruby or of a test framework, whose name no test needs to use.
fn reopens(class: Node<'_>) -> bool {
    pattern!("^(::)?(RSpec|Minitest|MiniTest|ActiveSupport|Kernel|Object|Integer|Float|String|Array|Hash)(::|$)").is_match(class.field_text("name"))
}

fn call_part(call: Node<'_>, file: &RepoPath) -> Declaration {
    let first = call.field_parts("arguments").next();
    let name = first.and_then(|first| match first.kind() {
        "string" => Some(text_of(first)),
        _ => first.text().strip_prefix(':').map(str::to_owned),
    });
    let part = |inclusion, kind| {
        Declaration::new(call.bytes(), inclusion, kind)
            .named(name.as_deref())
            .visible(NameVisibility::Member)
    };
    let import = |path: &str| {
        Declaration::import(call.bytes(), None, required(path))
            .counting_as(Inclusion::Named)
            .silent()
    };
    let has_metadata = call.field_parts("arguments").count() > 1;
    match (call.field_text("method"), &name) {
        ("require", Some(path)) => import(path),
        ("require_relative", Some(path)) => import(&format!("/{}/{path}", file.folder())),
        ("describe" | "context", None) => Declaration {
            is_named_by_code: true,
            ..part(Inclusion::Named, ItemKind::Group)
        },
        ("let", Some(_)) => part(Inclusion::Named, ItemKind::Variable),
        ("subject", _) => {
            let uses = ["subject", "is_expected", "should", "should_not", "its"];
            part(Inclusion::Named, ItemKind::Variable).named(uses)
        }
        ("let!" | "subject!", _) => part(Inclusion::OrderedHook, ItemKind::Variable),
        (hook @ ("before" | "after" | "around" | "setup" | "teardown"), _) => {
            Declaration::hook(call.bytes(), Inclusion::OrderedHook).labelled(hook)
        }
        ("include" | "extend" | "prepend", None) if call.field("receiver").is_none() => {
            Declaration::hook(call.bytes(), Inclusion::Mixin)
        }
        ("shared_examples" | "shared_examples_for" | "shared_context", Some(_))
            if !has_metadata =>
        {
            part(Inclusion::Named, ItemKind::Helper)
        }
        ("define" | "matcher", Some(_)) => part(Inclusion::Named, ItemKind::Helper),
        ("define", None) if call.field_text("receiver") == "FactoryBot" => {
            let factories =
                pattern!(r"(?:factory|sequence)[ (]+:([A-Za-z0-9_]+)").captures_iter(call.text());
            part(Inclusion::Named, ItemKind::Helper)
                .named(factories.filter_map(|found| Some(found.get(1)?.as_str())))
        }
        _ => Declaration::statement(call.bytes()),
    }
}
