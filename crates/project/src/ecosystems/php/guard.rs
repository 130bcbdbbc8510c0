//! When each declaration of a PHP file is guarded. A class's name leads to its file.

use claimgate_model::evidence::{RepoPath, text::pattern};
use itertools::Itertools;
use regex::Regex;

use super::Php;
use crate::{
    ecosystems::test_classes::{class_part, field_part, files_of_class, method_part, named_import},
    guard::{
        ConfigEntry, Declaration, FileSplitting, GuardRules, ImplicitLoads, Inclusion, ItemKind,
        NameVisibility, NodeSpelling, ParsedFile, RunnerConfig, StatementPlace, StatementRules,
        flattened, statements_of,
    },
    outline::syntax::Node,
    tree::{SourceTree, Unreadable},
};

impl GuardRules for Php {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Statements(Box::new(Self))
    }

    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        loads.load(tree.above(test, &["Pest.php"]));
        let guarded = pattern!(
            r#"(?xs) \b(bootstrap|failOn[[:word:]]+|convert[[:word:]]+ToExceptions|[[:word:]]*TimeLimit|timeoutFor[[:word:]]+|beStrictAboutTestsThatDoNotTestAnything) \s*=\s* ["'][^"']*
            | <(extensions|listeners|groups)> .*? </(?:extensions|listeners|groups)> | <(exclude)>[^<\s][^<]* | name=["'](zend\.assertions|error_reporting)[^>]*"#
        );
        let mut settings = RunnerConfig::matches_for(test, tree, guarded)?;
        let files =
            |entry: &ConfigEntry<'_>| entry.words_if(entry.keys == ["autoload-dev", "files"]);
        for manifest in tree.above(test, &["composer.json"]) {
            settings.extend(RunnerConfig::read(manifest, tree)?.picked(files));
        }
        for setting in settings
            .iter()
            .filter(|setting| setting.declared.name() != "exclude")
        {
            let paths = setting.code.strings.iter().map(|path| &path.text);
            let own = paths.filter(|path| !path.contains("vendor/"));
            loads.load(own.filter_map(|path| tree.file_in(setting.file().folder(), path)));
        }
        loads.settings = settings;
        Ok(loads)
    }

    fn files_named(&self, name: &str, file: &RepoPath, tree: &SourceTree<'_>) -> Vec<RepoPath> {
        files_of_class(name, &["php"], file, tree)
    }

    fn shares_names(&self) -> bool {
        true
    }

    fn test_detection(&self) -> Option<&'static Regex> {
        Some(pattern!(
            r#"PHPUNIT_COMPOSER_INSTALL|__PHPUNIT_PHAR__|runningUnitTests\(|environment\(["']testing"#
        ))
    }
}

impl StatementRules for Php {
    fn members<'a>(&self, outer: Node<'a>) -> Vec<Node<'a>> {
        let last = outer.parts().last();
        let closure = last.and_then(|argument| argument.child("anonymous_function"));
        let body = match outer.kind() {
            "program" => Some(outer),
            _ => closure.unwrap_or(outer).field("body"),
        };
        flattened(statements_of(body), |statement| {
            statement
                .is("namespace_definition")
                .then(|| statements_of(statement.field("body")))
        })
    }

    fn declarations(&self, statement: Node<'_>, place: StatementPlace<'_>) -> Vec<Declaration> {
        let elements = statement
            .parts()
            .filter(|part| part.kind().ends_with("_element"));
        let names = elements.filter_map(|element| Some(element.descendant("name")?.text()));
        let is_marked_hook = || statement.previous_sibling().and_then(annotations).is_some();
        vec![match statement.kind() {
            "comment" | "php_tag" => return Vec::new(),
            "namespace_use_declaration" => return imports(statement),
            "use_declaration" => Declaration::hook(statement.bytes(), Inclusion::Mixin),
            "method_declaration" if is_marked_hook() => {
                method_part(statement, place).counting_as(Inclusion::Hook)
            }
            "method_declaration" => method_part(statement, place),
            "function_definition" => Declaration::when_named(statement.bytes(), ItemKind::Helper)
                .named([statement.field_text("name")])
                .visible(NameVisibility::Package),
            "property_declaration" | "const_declaration" => field_part(statement, names),
            kind if kind.ends_with("_declaration") && statement.field("name").is_some() => {
                class_part(statement, place)
            }
            _ if pattern!(r"^(before|after)(Each|All)\(").is_match(statement.text()) => {
                Declaration::hook(statement.bytes(), Inclusion::OrderedHook)
            }
            _ => Declaration::statement(statement.bytes()),
        }]
    }

    fn spelling<'a>(&self, node: Node<'a>) -> NodeSpelling<'a> {
        let is_return_type = |node: Node<'_>| node.role() == Some("return_type");
        let is_typed = || node.is_in(&["simple_parameter", "property_declaration"]);
        match node.kind() {
            "comment" => annotations(node).map_or(NodeSpelling::Ignored, |text| {
                NodeSpelling::Token(text.into())
            }),
            ":" if node.next_sibling().is_some_and(is_return_type) => NodeSpelling::Ignored,
            _ if is_return_type(node) => NodeSpelling::Ignored,
            _ if node.role() == Some("type") && is_typed() => NodeSpelling::Ignored,
            _ => NodeSpelling::AsWritten,
        }
    }

    /// A variable is its function's own.
    fn local_declaration<'a>(&self, name: Node<'a>) -> Option<Node<'a>> {
        name.parent()
            .filter(|variable| variable.is("variable_name") && variable.role() == Some("left"))
    }

    fn rows<'a>(&self, node: Node<'a>) -> Option<Vec<Node<'a>>> {
        node.is("array_creation_expression")
            .then(|| node.parts().collect())
    }
}

/// The lines of a doc comment that PHPUnit obeys.
fn annotations(comment: Node<'_>) -> Option<String> {
    let obeyed = pattern!(
        r"@testWith(?s:.*)|@(test|group|dataProvider|depends|expectedException|doesNotPerform|before|after|requires|runIn|backup|p(re|ost)Condition)[^\r\n*]*"
    );
    let lines = obeyed.find_iter(comment.text()).map(|line| line.as_str());
    let lines = lines.filter(|line| !line.starts_with("@testdox"));
    let words = lines.flat_map(str::split_whitespace).join(" ");
    (comment.is_comment() && !words.is_empty()).then_some(words)
}

fn imports(statement: Node<'_>) -> Vec<Declaration> {
    let prefix = statement.child("namespace_name").map_or("", Node::text);
    let clauses = statement.descendants_of(&["namespace_use_clause"]);
    let import = |clause: Node<'_>| {
        let path = format!("{prefix}\\{}", clause.parts().next()?.text());
        let alias = clause.field("alias").map(Node::text);
        Some(named_import(statement, &path, alias))
    };
    clauses.filter_map(import).collect()
}
