//! Plain assertions at the end of a case.

use std::ops::Range;

use super::growth::ReparsedFile;
use crate::{
    ecosystems::{
        idioms,
        node_kinds::{
            alters, callee, function_around, is_a_call, is_an_assignment, is_function, is_name,
            names_in, number_of_open_type, outside_functions,
        },
    },
    guard::{
        NodeSpelling,
        declaration::ItemKind,
        file_items::{ItemRef, is_within},
    },
    outline::syntax::{Node, Syntax},
};

/// The top-level statements of the function that a test is.
pub fn body_of<'a>(syntax: &'a Syntax<'a>, test: &Range<usize>) -> Option<Vec<Node<'a>>> {
    let is_a_body = |node: Node<'_>| {
        is_function(node) || node.is_any(&["do_block", "block", "compound_statement"])
    };
    let nodes = std::iter::successors(syntax.first_from(test.start), |node| {
        node.next_entering(node.bytes().end > test.end || !is_a_body(*node))
    });
    let nodes = nodes.take_while(|node| node.bytes().start < test.end);
    let function = nodes
        .filter(|node| is_a_body(*node) && node.bytes().end <= test.end)
        .last()?;
    // A function that is passed on to a wrapper may be expected to throw.
    let around = function.ancestors_from(test.start);
    let around = around.take_while(|outer| outer.bytes().end <= test.end);
    if around.filter(|outer| is_a_call(*outer)).count() > 1 {
        return None;
    }
    let body = function.field("body").or(function.child("function_body"));
    let mut body = body.unwrap_or(function);
    while body.is("function_body") || body.child("statement_list").is_some() {
        body = body.parts().next()?;
    }
    let holds_statements = body.kind().ends_with("block")
        || body.is_any(&["statement_list", "compound_statement", "body_statement"]);
    holds_statements.then(|| body.parts().collect())
}

pub fn appended_assertions(
    base: ReparsedFile<'_>,
    old: &ItemRef,
    head: ReparsedFile<'_>,
    new: &ItemRef,
) -> Option<Vec<Range<usize>>> {
    let code_of = |file: ReparsedFile<'_>, item: &ItemRef| {
        let mut statements = body_of(file.parsed.syntax, &item.declared.bytes)
            .filter(|_| item.declared.kind == ItemKind::Test)?;
        // The last expression of a function that returns a result decides the test.
        let returns_a_result = |function: Node<'_>| {
            function.is("function_item") && function.field("return_type").is_some()
        };
        let function = statements.first().and_then(|first| function_around(*first));
        if function.is_some_and(returns_a_result) {
            statements.pop_if(|last| last.text() == "Ok(())")?;
        }
        let is_code = |statement: &Node<'_>| {
            let is_ignored = matches!(file.rules.spelling(*statement), NodeSpelling::Ignored);
            !is_ignored && !is_within(&item.cuts, &statement.bytes())
        };
        let open = Vec::from_iter(statements.iter().filter_map(|it| number_of_open_type(*it)));
        let is_plain = |statement| {
            is_a_plain_assertion(statement) && !names_in(statement).any(|name| open.contains(&name))
        };
        let code = statements.into_iter().filter(is_code);
        Some(Vec::from_iter(code.map(|it| (it.bytes(), is_plain(it)))))
    };
    let count = code_of(base, old)?.len();
    let added = code_of(head, new)?.into_iter().skip(count);
    added
        .map(|(bytes, is_plain)| is_plain.then_some(bytes))
        .collect()
}

/// Whether a statement only checks, and neither declares, assigns, patches nor ends anything.
pub fn is_a_plain_assertion(statement: Node<'_>) -> bool {
    let is_inert = |node: Node<'_>| {
        let declares = node.kind().ends_with("_declaration") && node.role() != Some("initializer")
            || node.kind().ends_with("_definition") && !node.is("method_definition")
            || node.kind().ends_with("_item") && !node.is("with_item")
            || node.is_any(&[
                "as_pattern",
                "else_clause",
                "return_statement",
                "update_expression",
                "inc_statement",
            ]);
        let is_a_plain_statement = !node.kind().ends_with("_statement")
            || node == statement
            || node.is("expression_statement");
        !declares
            && is_a_plain_statement
            && !is_an_assignment(node)
            && node.role() != Some("alternative")
    };
    idioms::starts_as_an_assertion(statement.text())
        && !idioms::awaits_an_earlier_promise(statement.text())
        && outside_functions(statement).all(is_inert)
        && statement
            .descendants()
            .all(|node| !is_an_assignment(node) && !has_an_effect(node))
}

/// A call or a keyword that steers the test, or changes a collection.
pub fn has_an_effect(node: Node<'_>) -> bool {
    let is_called_or_a_keyword = || {
        let mut around = node.outwards().take(3);
        !node.is_named()
            || node.is_in(&["token_tree"])
            || around.any(|outer| is_a_call(outer) && callee(outer) == node.text())
    };
    let is_a_word = node.is_leaf() && (is_name(node) || !node.is_named());
    let is_a_method = || {
        node.previous_sibling()
            .is_some_and(|sign| sign.text().ends_with(['.', '>']))
    };
    is_a_word
        && (idioms::steers_the_test(node.text()) || alters(node.text()) && is_a_method())
        && is_called_or_a_keyword()
}
