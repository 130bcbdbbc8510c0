//! When each item of a Rust file is guarded. Production code beside the tests never is.

mod files;

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashSet;
use itertools::Itertools;

use self::files::{module_part, use_parts};
use super::{MODULE_DOCS, attributes::Attribute};
use crate::{
    guard::{
        Declaration, Inclusion, ItemKind, NameVisibility, NodeSpelling, ParsedFile, StatementPlace,
        StatementRules, TableUse, statements_of,
    },
    outline::syntax::Node,
    tree::is_test_side_by_path,
};

const TYPES: [&str; 4] = ["struct_item", "enum_item", "union_item", "type_item"];
const LINTS: [&str; 7] = [
    "allow", "warn", "deny", "forbid", "expect", "doc", "must_use",
];

pub struct RustStatements<'a> {
    is_test_file: bool,
    /// The types that the tests' side declares.
    own_types: HashSet<&'a str>,
    /// The doc comments from each opening fence to its closing one.
    doc_tests: Vec<Vec<Node<'a>>>,
    in_doc_tests: HashSet<u32>,
}

impl<'a> RustStatements<'a> {
    pub fn new(parsed: ParsedFile<'a>, is_declared_for_tests: bool) -> Self {
        let root = parsed.syntax.root();
        // A module of tests exports nothing, also where a `#[path]` hides who declares it.
        let exports = |item: Node<'_>| {
            item.child("visibility_modifier").is_some() || item.field_text("name") == "main"
        };
        let mut tests = parsed.outline.tests();
        let holds_only_tests =
            tests.any(|(_, test)| test.parent.is_none()) && !root.parts().any(exports);
        let doc_tests = match parsed.outline.has_doc_tests {
            true => doc_tests(root),
            false => Vec::new(),
        };
        let mut statements = Self {
            is_test_file: is_test_side_by_path(parsed.file)
                || is_declared_for_tests
                || holds_only_tests
                || Attribute::within(root).into_iter().any(is_for_tests),
            own_types: HashSet::default(),
            in_doc_tests: doc_tests
                .iter()
                .flatten()
                .map(|comment| comment.id())
                .collect(),
            doc_tests,
        };
        let types = root.descendants_of(&TYPES);
        let own = types.filter(|item| statements.is_test_side(*item));
        statements.own_types = own.map(|item| item.field_text("name")).collect();
        statements
    }

    fn is_test_side(&self, item: Node<'_>) -> bool {
        self.is_test_file || item.outwards().any(is_marked_for_tests)
    }

    /// A trait's methods are called without being named. Those of a foreign type, without the type.
    fn implementation(&self, item: Node<'_>, part: Declaration) -> Declaration {
        let part = match implemented_type(item) {
            Some(own) if self.own_types.contains(own) => part.named([own]),
            _ => Declaration::hook(part.bytes, Inclusion::Global).labelled(item.field_text("type")),
        };
        match item.field("trait") {
            Some(_) => part,
            None => part.with_members().silent(),
        }
    }
}

impl StatementRules for RustStatements<'_> {
    fn members<'a>(&self, outer: Node<'a>) -> Vec<Node<'a>> {
        let file = outer.is("source_file").then_some(outer);
        statements_of(outer.field("body").or(file))
    }

    fn declarations(&self, statement: Node<'_>, place: StatementPlace<'_>) -> Vec<Declaration> {
        let item = statement
            .child("macro_invocation")
            .filter(|_| statement.is("expression_statement"))
            .unwrap_or(statement);
        if item.is_comment() || item.is_any(&["attribute_item", "empty_statement"]) || is_lint(item)
        {
            return Vec::new();
        }
        if !self.is_test_side(statement) && !reaches_into_tests(item) {
            return Vec::new();
        }
        let attributes = Attribute::before(statement);
        let has = |name: &str| attributes.iter().any(|attribute| attribute.name() == name);
        let first = attributes
            .iter()
            .rfind(|attribute| !LINTS.contains(&attribute.name()));
        let first = first.map_or(statement, |attribute| attribute.first);
        let bytes = first.bytes().start..statement.bytes().end;
        let visibility = match statement.grandparent() {
            Some(outer) if outer.is("impl_item") => NameVisibility::Member,
            _ => NameVisibility::Package,
        };
        let part = |kind| {
            Declaration::when_named(bytes.clone(), kind)
                .named(item.field("name").map(Node::text))
                .visible(visibility)
        };
        vec![match item.kind() {
            "use_declaration" => return use_parts(item, bytes, place.file),
            "inner_attribute_item" => {
                Declaration::new(bytes, Inclusion::Prelude, ItemKind::Directive)
            }
            "mod_item" if item.field("body").is_none() => {
                module_part(item, bytes, has("macro_use"))
            }
            // `mod tests;` says the same, for tests that move to a file of their own.
            "mod_item" if attributes.iter().all(|it| it.is_cfg_test()) => {
                part(ItemKind::Type).silent()
            }
            "mod_item" => part(ItemKind::Type),
            "impl_item" => self.implementation(item, part(ItemKind::Type)),
            "function_item" if has("ctor") => part(ItemKind::Hook).counting_as(Inclusion::Global),
            "function_item" if has("fixture") => {
                part(ItemKind::Fixture).visible(NameVisibility::Injected)
            }
            "function_item" => part(ItemKind::Helper),
            "const_item" | "static_item" if !has("used") && !has("global_allocator") => {
                part(ItemKind::Variable)
            }
            "trait_item" => part(ItemKind::Type)
                .named(declared_in(item))
                .visible(NameVisibility::Member),
            "macro_definition" => part(ItemKind::Macro).named(declared_in(item)),
            // It defines what follows `fn` or `static` in it, or else most likely a test.
            "macro_invocation" if item.field_text("macro") != "include" => {
                let input = item.child("token_tree");
                let first_word = input.and_then(|input| input.child("identifier"));
                let part = part(ItemKind::Macro).named(declared_in(item));
                match part.names.is_empty() {
                    true => part.named(first_word.map(Node::text)).being_a_case(),
                    false => part,
                }
            }
            _ if item.is_any(&TYPES) => part(ItemKind::Type),
            _ => Declaration::statement(bytes),
        }]
    }

    fn spelling<'a>(&self, node: Node<'a>) -> NodeSpelling<'a> {
        match node.kind() {
            _ if node.is_comment() && self.in_doc_tests.contains(&node.id()) => {
                NodeSpelling::Token(node.field_text("doc").trim().into())
            }
            _ if is_lint(node) => NodeSpelling::Ignored,
            "visibility_modifier" => NodeSpelling::Ignored,
            "block" if only_wraps(node) => NodeSpelling::Transparent,
            "{" | "}" if node.parent().is_some_and(only_wraps) => NodeSpelling::Ignored,
            _ => NodeSpelling::AsWritten,
        }
    }

    fn scattered(&self, _: Node<'_>, _: &RepoPath) -> Vec<Declaration> {
        let part = |comments: &Vec<Node<'_>>| {
            let (first, last) = (comments.first()?, comments.last()?);
            let is_an_item = |node: &Node<'_>| !node.is_comment() && !node.is("attribute_item");
            let item = last.later_siblings().find(is_an_item);
            let owner = item.filter(|_| first.field("inner").is_none());
            let around = Vec::from_iter(owner.into_iter().chain(first.ancestors()));
            let path = around
                .into_iter()
                .rev()
                .filter_map(name_in_doc_tests)
                .join("::");
            let bytes = first.bytes().start..last.bytes().end;
            let test = Declaration::when_named(bytes, ItemKind::DocTest).being_a_case();
            Some(test.labelled(if path.is_empty() { MODULE_DOCS } else { &path }))
        };
        self.doc_tests.iter().filter_map(part).collect()
    }

    fn hides_insertions(&self) -> bool {
        true
    }

    /// Those of an array, of a `vec!` whose rows are single tokens or tuples, or rstest's cases.
    fn rows<'a>(&self, node: Node<'a>) -> Option<Vec<Node<'a>>> {
        match node.kind() {
            "array_expression" if node.field("length").is_none() => Some(node.parts().collect()),
            "macro_invocation" if node.field_text("macro") == "vec" => {
                let rows = Vec::from_iter(node.child("token_tree")?.parts());
                let stands_alone = |row: &Node<'_>| {
                    row.next_sibling()
                        .is_some_and(|next| next.is_any(&[",", "]"]))
                };
                rows.iter().all(stands_alone).then_some(rows)
            }
            "function_item" => {
                let before = node.earlier_siblings();
                let attributes =
                    before.take_while(|node| node.is("attribute_item") || node.is_comment());
                let is_a_case =
                    |node: &Node<'_>| pattern!(r"^#\[(test_)?case[(:]").is_match(node.text());
                let mut cases = Vec::from_iter(attributes.filter(is_a_case));
                cases.reverse();
                Some(cases)
            }
            _ => None,
        }
    }

    fn table_use<'a>(&self, table: Node<'a>) -> Option<TableUse<'a>> {
        let holder = table.parent()?;
        match holder.kind() {
            _ if table.is("function_item") => Some(TableUse::Parameters),
            "for_expression" if table.role() == Some("value") => TableUse::of_loop(holder),
            "field_expression" if matches!(holder.field_text("field"), "iter" | "into_iter") => {
                self.table_use(holder.parent()?)
            }
            _ => None,
        }
    }
}

/// What an item adds to the names of the doc tests in it.
fn name_in_doc_tests(item: Node<'_>) -> Option<&str> {
    match item.is("impl_item") {
        true => implemented_type(item),
        false => item.field("name").map(Node::text),
    }
}

/// The `Till` of `impl<T> Pay for Till<T>`.
fn implemented_type(block: Node<'_>) -> Option<&str> {
    Some(block.field("type")?.descendant("type_identifier")?.text())
}

fn is_marked_for_tests(node: Node<'_>) -> bool {
    let is_named_so =
        node.is("mod_item") && pattern!("(^|_)tests?(_|$)").is_match(node.field_text("name"));
    is_named_so || Attribute::before(node).into_iter().any(is_for_tests)
}

/// `cfg(test)`, also within `all` or `any`.
fn is_for_tests(attribute: Attribute<'_>) -> bool {
    let mut pairs = attribute.words().tuple_windows();
    attribute.name() == "cfg" && pairs.any(|(before, word)| word == "test" && before != "not")
}

/// Production code that hides a standard macro, holds helpers of tests, or generates tests.
fn reaches_into_tests(item: Node<'_>) -> bool {
    match item.kind() {
        "macro_definition" => {
            pattern!("^(assert|debug_assert|panic$|matches$|unreachable$)")
                .is_match(item.field_text("name"))
                || item.text().contains("#[test]")
        }
        "use_declaration" => {
            pattern!(r"(::| as |[{,] ?)assert(_eq|_ne)?[;,}]").is_match(item.text())
        }
        "impl_item" => item.field("trait").is_none() && item.text().contains("#[cfg(test)]"),
        "macro_invocation" => item.field_text("macro").contains("test"),
        _ => false,
    }
}

fn is_lint(node: Node<'_>) -> bool {
    let name = || Some(node.child("attribute")?.parts().next()?.text());
    node.kind().ends_with("attribute_item") && name().is_some_and(|name| LINTS.contains(&name))
}

/// rustfmt puts braces around a long closure or arm.
fn only_wraps(block: Node<'_>) -> bool {
    block.is("block")
        && block.is_in(&["closure_expression", "match_arm"])
        && block.parts().count() == 1
}

fn declared_in<'a>(item: Node<'a>) -> impl Iterator<Item = &'a str> {
    let is_keyword =
        |node: Node<'_>| ["fn", "static", "ref", "const", "struct", "enum"].contains(&node.text());
    let names = item.descendants().filter(move |node| {
        node.kind().ends_with("identifier") && node.previous_sibling().is_some_and(is_keyword)
    });
    names.map(Node::text)
}

fn doc_tests(root: Node<'_>) -> Vec<Vec<Node<'_>>> {
    let (mut blocks, mut open) = (Vec::new(), Vec::new());
    let comments = root.descendants().filter(|node| node.is_comment());
    for comment in comments.filter(|comment| comment.field("doc").is_some()) {
        let fences = comment.text().matches("```").count() + comment.text().matches("~~~").count();
        if open.is_empty() && fences == 0 {
            continue;
        }
        // A block comment may hold both fences.
        let closes = fences > 1 || (fences == 1 && !open.is_empty());
        open.push(comment);
        if closes {
            blocks.push(std::mem::take(&mut open));
        }
    }
    blocks.retain(|block| {
        !pattern!("(```|~~~) ?(text|json|toml|sh|console|ya?ml)").is_match(block[0].text())
    });
    blocks
}
