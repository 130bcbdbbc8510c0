//! Tables that can take new rows, and the rows that they can take.

use std::ops::Range;

use claimgate_model::evidence::text::pattern;
use foldhash::HashSet;

use super::{assertions::has_an_effect, growth::ReparsedFile};
use crate::{
    ecosystems::{
        idioms,
        node_kinds::{
            alters, assigned, callee, function_around, function_depth, is_a_call, is_an_assignment,
            is_function, is_name, names_in, outside_functions,
        },
    },
    guard::{
        declaration::{Inclusion, ItemKind},
        file_items::{GuardedItem, ItemRef, ScopeKind, is_within},
        language::{StatementRules, TableUse},
    },
    outline::syntax::Node,
};

/// Where a table can take new rows without a change for the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum RowFreedom {
    /// Its loop's turns share a variable, so a row can prepare the way for a later one.
    EndOfALoop,
    AnywhereInALoop,
    Parameters,
}

/// Whether a new row for this item only adds a case, or a turn of a case's own loop. A helper's caller
/// may expect its loop to fail, and a loop around tests may patch something for all of them.
pub fn can_take_rows(item: &ItemRef, freedom: RowFreedom) -> bool {
    let Some(scope) = item.opens.filter(|_| item.declared.kind != ItemKind::Test) else {
        return item.declared.kind == ItemKind::Test || freedom == RowFreedom::Parameters;
    };
    let file = &item.0;
    let is_its_own = |variable: &usize| file.is_inside(file.items[*variable].scope, scope);
    let acts_on_all = |inner: &GuardedItem| match inner.declared.inclusion {
        Inclusion::OrderedHook => file.scopes[inner.scope].kind == ScopeKind::Block,
        Inclusion::Statement | Inclusion::Global => inner.code.writes.iter().any(|write| {
            let name = write.variable.as_ref();
            let variable = name.and_then(|name| file.resolve(inner.scope, name)?.pop());
            !write.is_deferred && !variable.as_ref().is_some_and(is_its_own)
        }),
        _ => false,
    };
    let mut inner = file
        .items
        .iter()
        .filter(|inner| file.is_inside(inner.scope, scope));
    !item.declared.inclusion.always_counts() && !inner.any(acts_on_all)
}

/// The outermost tables of an item, with their rows.
pub fn tables<'a>(
    file: ReparsedFile<'a>,
    item: &ItemRef,
    passed: &[Range<usize>],
) -> Vec<(Node<'a>, Vec<Node<'a>>)> {
    let bytes = &item.declared.bytes;
    let first = file.parsed.syntax.first_from(bytes.start);
    let nodes = std::iter::successors(first, |node| node.following());
    let (mut found, mut rows_passed) = (Vec::new(), Vec::new());
    for node in nodes.take_while(|node| node.bytes().start < bytes.end) {
        let is_passed = [&item.cuts[..], passed, &rows_passed]
            .iter()
            .any(|cuts| is_within(cuts, &node.bytes()));
        if !is_passed
            && node.bytes().end <= bytes.end
            && let Some(rows) = file.rules.rows(node).filter(|rows| !rows.is_empty())
        {
            rows_passed.extend(rows.iter().map(|row| row.bytes()));
            found.push((node, rows));
        }
    }
    found
}

/// The expression that has a node's value: `self.rows` for `rows`, or `[…] as const` for `[…]`.
fn value_around(mut node: Node<'_>) -> Node<'_> {
    let keeps_it = |outer: &Node<'_>, inner: Node<'_>| match outer.kind() {
        "parenthesized_expression" | "composite_literal" | "reference_expression" => true,
        "as_expression" | "satisfies_expression" => outer.parts().next() == Some(inner),
        "expression_list" => outer.parts().nth(1).is_none(),
        _ => matches!(inner.role(), Some("attribute" | "property" | "field")),
    };
    while let Some(outer) = node.parent().filter(|outer| keeps_it(outer, node)) {
        node = outer;
    }
    node
}

#[derive(Clone, Copy)]
pub enum TableFreedom {
    Known(RowFreedom),
    /// The table is the value of its item, whose uses are in other items.
    ByItsUses,
}

/// `None` for a table that may not grow.
pub fn freedom_of(file: ReparsedFile<'_>, item: &ItemRef, table: Node<'_>) -> Option<TableFreedom> {
    let start = item.declared.bytes.start;
    let feeds =
        |node| feeding(file.rules, node, start).filter(|freedom| can_take_rows(item, *freedom));
    if let Some(freedom) = feeds(table) {
        return Some(TableFreedom::Known(freedom));
    }
    let value = value_around(table);
    let holder = value.parent()?;
    if holder.is("return_statement") {
        let is_all_it_does =
            item.declared.kind == ItemKind::Helper && holder.parent()?.parts().count() == 1;
        return (is_all_it_does && function_depth(holder, start) == 1)
            .then_some(TableFreedom::ByItsUses);
    }
    let target = ["name", "left", "pattern"]
        .into_iter()
        .find_map(|field| holder.field(field));
    let name = target.filter(|_| matches!(value.role(), Some("value" | "right")))?;
    let Some(function) = function_around(holder).filter(|function| function.bytes().start >= start)
    else {
        let is_only_named =
            !item.declared.inclusion.always_counts() && item.declared.names == [name.text()];
        return is_only_named.then_some(TableFreedom::ByItsUses);
    };
    let uses = function.descendants().filter(|node| {
        is_name(*node) && node.text() == name.text() && node.bytes() != name.bytes()
    });
    uses.map(feeds).min().flatten().map(TableFreedom::Known)
}

/// Whether this table, or this use of its name, only gives rows to a runner or to a harmless loop.
pub fn feeding(
    rules: &dyn StatementRules,
    node: Node<'_>,
    item_start: usize,
) -> Option<RowFreedom> {
    let TableUse::Loop { statement, body } = rules.table_use(value_around(node))? else {
        return Some(RowFreedom::Parameters);
    };
    // Under a `try` or a condition, or in a callback, a row that fails may be just what is expected.
    let is_unconditional = |outer: &Node<'_>| {
        outer.kind().ends_with("block")
            || outer.kind().starts_with("for_")
            || outer.is_any(&["expression_statement", "statement_list"])
    };
    let outer = statement.ancestors().find(|outer| !is_unconditional(outer));
    let function = outer.filter(|outer| is_function(*outer));
    if outer.is_some_and(|outer| function.is_none() && !outer.is_root())
        || function_depth(statement, item_start) > 1
    {
        return None;
    }
    let ends_early = |inner: Node<'_>| {
        let kind = inner.kind();
        let is_a_jump = kind.starts_with("break")
            || kind.starts_with("goto")
            || (kind.starts_with("return") && !is_function(body));
        is_a_jump || (has_an_effect(inner) && !alters(inner.text()))
    };
    if outside_functions(body).any(ends_early) || !idioms::has_a_check(body.text()) {
        return None;
    }
    let defines_tests = |inner: Node<'_>| idioms::defines_a_test(inner.text());
    let of_a_callback = body.field("body").filter(|_| is_function(body));
    let turn = of_a_callback.unwrap_or(body);
    let turn = turn.child("statement_list").unwrap_or(turn);
    if turn.parts().any(defines_tests) || defines_tests(turn) {
        return Some(RowFreedom::Parameters);
    }
    // A later check could be met by what a new row leaves behind, such as a line in a log.
    let around = statement.ancestors().take_while(is_unconditional);
    let is_last = around.chain([statement]).all(|level| {
        level.parent().is_some_and(is_function) || !level.later_siblings().any(Node::is_a_part)
    });
    // Where a loop has no braces, a function in it sees only the last row once the loop is over.
    let sees_only_the_last =
        !is_function(body) && !body.text().ends_with('}') && body.descendants().any(is_function);
    if !is_last || sees_only_the_last {
        return None;
    }
    let earlier = function
        .into_iter()
        .flat_map(Node::descendants)
        .take_while(|inner| inner.bytes().start < statement.bytes().start);
    let mut shared: HashSet<&str> = earlier
        .filter(|inner| is_name(*inner) && rules.local_declaration(*inner).is_some())
        .map(Node::text)
        .collect();
    shared.retain(|name| !idioms::names_the_running_test(name));
    // A row before another changes that one's number.
    shared.extend(rules.row_number(statement));
    let writes_outside = body
        .descendants()
        .filter_map(assigned)
        .any(|variable| rules.local_declaration(variable).is_none());
    let shares_state = writes_outside
        || names_in(body).any(|name| shared.contains(name))
        || idioms::calls_a_field_of_the_test(body.text());
    Some(match shares_state {
        true => RowFreedom::EndOfALoop,
        false => RowFreedom::AnywhereInALoop,
    })
}

/// What the old rows of a table are made of.
pub struct RowWords<'a> {
    names: HashSet<&'a str>,
    callees: HashSet<&'a str>,
    keys: HashSet<&'a str>,
    types_its_numbers: bool,
}

impl<'a> RowWords<'a> {
    pub fn of(rows: &[Node<'a>]) -> Self {
        let nodes = rows.iter().flat_map(|row| row.descendants());
        Self {
            names: rows.iter().flat_map(|row| names_in(*row)).collect(),
            callees: nodes.filter(|node| is_a_call(*node)).map(callee).collect(),
            keys: rows.iter().filter_map(|row| Self::key_of(*row)).collect(),
            types_its_numbers: rows.iter().any(|row| idioms::types_a_number(row.text())),
        }
    }

    fn key_of(row: Node<'_>) -> Option<&str> {
        row.child("=>").or(row.child(":"))?;
        Some(row.parts().next()?.text().trim_matches(['"', '\'']))
    }

    /// Whether a new row is made of values like theirs, and replaces none by its key.
    pub fn allow(&self, row: Node<'_>, item: &ItemRef) -> bool {
        let is_a_helper = |name: &str| {
            let found = item.0.resolve(item.scope, name).unwrap_or_default();
            let mut kinds = found.iter().map(|&found| item.0.items[found].declared.kind);
            kinds.any(|kind| kind == ItemKind::Helper)
        };
        let is_a_value = |node: Node<'_>| match node.text() {
            _ if is_function(node) || is_an_assignment(node) || has_an_effect(node) => false,
            "return" | "break" | "continue" if !node.is_named() => false,
            _ if is_a_call(node) => self.callees.contains(callee(node)),
            name if is_name(node) && !self.names.contains(name) => {
                !self.names.is_empty() && !is_a_helper(name) && !idioms::may_name_a_skip(name)
            }
            _ => true,
        };
        let is_spread = row.text().starts_with(['*', '.'])
            && !row.text()[1..].starts_with(|next: char| next.is_ascii_digit());
        !is_spread
            && (self.types_its_numbers || !idioms::types_a_number(row.text()))
            && row.descendants().all(is_a_value)
            && Self::key_of(row).is_none_or(|key| is_a_plain_key(row) && !self.keys.contains(key))
    }
}

/// A key that is computed or made of parts may equal an old one, and then replaces its row.
fn is_a_plain_key(row: Node<'_>) -> bool {
    let key = row.parts().next().map(Node::text).unwrap_or_default();
    pattern!(r#"^("[^"]*"|'[^']*'|`[^`]*`|-?[0-9]+)$"#).is_match(key)
}
