//! How the guard reads a JavaScript or TypeScript file.

mod declarations;
mod files;

use std::ops::Range;

use claimgate_model::evidence::{RepoPath, text::pattern};
use itertools::Itertools;

use self::{
    declarations::{declarations_of, effect_at_load, setting},
    files::{import_of, import_of_path, is_configuration},
};
use super::{
    JavaScript,
    calls::{Call, FUNCTIONS, STRINGS},
};
use crate::{
    ecosystems::node_kinds::{callee, names_in},
    guard::{
        BlockOfTests, Declaration, ImportedNames, Inclusion, ModuleImport, NodeSpelling,
        StatementPlace, StatementRules, TableUse, statements_of,
    },
    outline::{literal::string_value, syntax::Node},
};

const CASTS: [&str; 3] = [
    "as_expression",
    "satisfies_expression",
    "non_null_expression",
];

impl StatementRules for JavaScript {
    fn members<'a>(&self, outer: Node<'a>) -> Vec<Node<'a>> {
        if outer.is("program") {
            return statements_of(Some(outer));
        }
        let callback = outer.parts_of(&FUNCTIONS).last();
        match callback.and_then(|callback| callback.field("body")) {
            Some(block) if block.is("statement_block") => statements_of(Some(block)),
            expression => expression.into_iter().collect(),
        }
    }

    fn declarations(&self, statement: Node<'_>, place: StatementPlace<'_>) -> Vec<Declaration> {
        let mut parts = declarations_of(statement, place.file);
        // Of a configuration, only its statements and the settings that load code count.
        if is_configuration(place.file) {
            parts.retain(|part| part.inclusion == Inclusion::Statement || !part.names.is_empty());
            let named = parts.iter_mut().filter(|part| !part.names.is_empty());
            named.for_each(|part| part.inclusion = Inclusion::Named);
        }
        parts
    }

    fn spelling<'a>(&self, node: Node<'a>) -> NodeSpelling<'a> {
        match node.kind() {
            "comment" if ends_a_statement(node) => NodeSpelling::Token("\n".into()),
            "comment" => directive(node).map_or(NodeSpelling::Ignored, |text| {
                NodeSpelling::Token(text.into())
            }),
            "type_annotation"
            | "type_parameters"
            | "type_predicate_annotation"
            | "asserts_annotation"
            | "empty_statement" => NodeSpelling::Ignored,
            "type_arguments" if !checks_types(node) => NodeSpelling::Ignored,
            "accessibility_modifier" | "override_modifier" => NodeSpelling::Ignored,
            "?" | "!" if node.is_in(&["optional_parameter", "variable_declarator"]) => {
                NodeSpelling::Ignored
            }
            _ if node.is_in(&CASTS) && node.previous_sibling().is_some() => NodeSpelling::Ignored,
            _ if node.is_any(&CASTS) => NodeSpelling::Transparent,
            "variable_declarator"
            | "formal_parameters"
            | "required_parameter"
            | "optional_parameter" => NodeSpelling::Transparent,
            "const" | "let" if node.is_in(&["lexical_declaration"]) => {
                NodeSpelling::Token("let".into())
            }
            "string" if node.role() == Some("key") => {
                NodeSpelling::Token(string_value(node).into())
            }
            "arguments" if node.is_in(&["new_expression"]) && node.parts().next().is_none() => {
                NodeSpelling::Ignored
            }
            "string_fragment" if node.parent().is_some_and(is_a_tagged_table) => {
                match node.previous_sibling() {
                    Some(before) if before.is("`") => NodeSpelling::Token(
                        String::from_iter(node.text().split_whitespace()).into(),
                    ),
                    _ => NodeSpelling::Ignored,
                }
            }
            "jsx_text" => NodeSpelling::Token(node.text().split_whitespace().join(" ").into()),
            _ => NodeSpelling::AsWritten,
        }
    }

    fn imports(&self, node: Node<'_>, file: &RepoPath) -> Vec<ModuleImport> {
        if !node.is("call_expression") {
            return Vec::new();
        }
        let taken = match node.field_text("function") {
            "require" if node.is_in(&["spread_element"]) => ImportedNames::Wildcard,
            "require" | "import" | "jest.requireActual" | "vi.importActual" => {
                ImportedNames::Members
            }
            "jest.mock" | "jest.doMock" | "vi.mock" | "vi.doMock" => ImportedNames::Everything,
            _ => return Vec::new(),
        };
        let arguments = node.field("arguments");
        let mut strings = arguments
            .into_iter()
            .flat_map(|list| list.descendants_of(&STRINGS));
        if node.text().contains("(__dirname") {
            let path = strings.map(string_value).join("/");
            return vec![import_of_path(&format!("./{path}"), taken, file)];
        }
        Vec::from_iter(
            strings
                .next()
                .map(|specifier| import_of(specifier, taken, file)),
        )
    }

    fn scattered(&self, root: Node<'_>, file: &RepoPath) -> Vec<Declaration> {
        let nodes = root.descendants();
        match is_configuration(file) {
            true => nodes.filter_map(|node| setting(node, file)).collect(),
            false => nodes.filter_map(effect_at_load).collect(),
        }
    }

    fn local_declaration<'a>(&self, name: Node<'a>) -> Option<Node<'a>> {
        let is_bound_by = |inner: Node<'_>, outer: &Node<'_>| {
            outer.kind().ends_with("_pattern") && !matches!(inner.role(), Some("right" | "key"))
        };
        let mut target = name;
        while let Some(outer) = target.parent().filter(|outer| is_bound_by(target, outer)) {
            target = outer;
        }
        let holder = target.parent()?;
        match (holder.kind(), target.role()?) {
            (
                "function_declaration"
                | "generator_function_declaration"
                | "class_declaration"
                | "type_alias_declaration"
                | "interface_declaration",
                "name",
            ) => Some(holder),
            ("variable_declarator", "name")
            | ("required_parameter" | "optional_parameter", "pattern")
            | (_, "parameter") => Some(name),
            ("for_in_statement", "left") => holder.field("kind").map(|_| name),
            _ => None,
        }
    }

    fn patches(&self, word: &str) -> bool {
        matches!(
            word,
            "defineProperty"
                | "doMock"
                | "eval"
                | "replaceProperty"
                | "setSystemTime"
                | "spyOn"
                | "stub"
                | "stubEnv"
                | "stubGlobal"
                | "useFakeTimers"
        )
    }

    fn block_of_tests<'a>(
        &self,
        statement: Node<'a>,
        tests: Range<usize>,
    ) -> Option<BlockOfTests<'a>> {
        let holds_them =
            |node: &Node<'_>| node.bytes().start <= tests.start && tests.end <= node.bytes().end;
        let mut inwards =
            std::iter::successors(Some(statement), |outer| outer.children().find(holds_them));
        let block = inwards.find(|node| node.is("statement_block"))?;
        // A `var` in a loop or condition is the variable of the code around that.
        let leaks = block.child("variable_declaration").is_some() && !block.is_in(&FUNCTIONS);
        let call = block.ancestors().nth(2).and_then(Call::of);
        let is_a_group = call.is_some_and(|call| call.written_title().is_some());
        (!leaks).then_some(BlockOfTests { block, is_a_group })
    }

    fn rows<'a>(&self, node: Node<'a>) -> Option<Vec<Node<'a>>> {
        let cells = node
            .parts()
            .filter(|part| !part.is_any(&["string_fragment", "escape_sequence"]));
        (node.is("array") || is_a_tagged_table(node)).then(|| cells.collect())
    }

    fn row_width(&self, table: Node<'_>) -> usize {
        match table.child("string_fragment") {
            Some(heading) if is_a_tagged_table(table) => heading.text().split('|').count(),
            _ => 1,
        }
    }

    fn row_number<'a>(&self, statement: Node<'a>) -> Option<&'a str> {
        names_in(callback_of(statement)?.field_parts("parameters").nth(1)?).next()
    }

    fn table_use<'a>(&self, table: Node<'a>) -> Option<TableUse<'a>> {
        let holder = table.parent()?;
        match (holder.kind(), table.role()) {
            _ if is_a_tagged_table(table) => Some(TableUse::Parameters),
            ("arguments", _) => {
                let takes_rows = holder.parent().is_some_and(|call| {
                    matches!(callee(call), "each" | "for") && call.role() == Some("function")
                });
                takes_rows.then_some(TableUse::Parameters)
            }
            ("for_in_statement", Some("right")) if holder.field_text("operator") == "of" => {
                TableUse::of_loop(holder)
            }
            ("member_expression", Some("object")) if holder.field_text("property") == "forEach" => {
                let statement = holder.parent()?;
                let body = callback_of(statement)?;
                Some(TableUse::Loop { statement, body })
            }
            _ => None,
        }
    }
}

fn callback_of(call: Node<'_>) -> Option<Node<'_>> {
    call.field("arguments")?.parts_of(&FUNCTIONS).next()
}

/// The template of ``it.each`a | b` ``. Only its heading and its cells count, so columns may be aligned.
fn is_a_tagged_table(node: Node<'_>) -> bool {
    let call = node.parent().filter(|_| node.is("template_string"));
    call.is_some_and(|call| call.field_text("function").ends_with(".each"))
}

/// A line break after `return` ends the statement, also in a comment, which the grammar overlooks.
fn ends_a_statement(comment: Node<'_>) -> bool {
    let is_after_a_keyword = || {
        let code = comment.earlier_siblings().find(|node| !node.is_comment());
        code.is_some_and(|code| code.is_any(&["return", "yield", "async"]))
    };
    let line_breaks = ['\n', '\r', '\u{2028}', '\u{2029}'];
    comment.text().contains(line_breaks) && is_after_a_keyword()
}

fn directive(comment: Node<'_>) -> Option<&str> {
    let found = pattern!(r"@(jest|vitest)-environment[^\r\n*]*").find(comment.text())?;
    Some(found.as_str().trim())
}

/// Whether these type arguments are what a test of types asserts. Any others are annotations.
fn checks_types(arguments: Node<'_>) -> bool {
    let call = arguments
        .parent()
        .filter(|outer| outer.is_any(&["call_expression", "new_expression"]));
    call.is_none_or(|call| pattern!("^(expect|assert|to[A-Z])").is_match(callee(call)))
}
