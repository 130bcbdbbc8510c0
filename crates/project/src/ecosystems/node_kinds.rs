//! The kinds of node that mean the same in the grammars, and what can be told from them alone.

use std::ops::Range;

use claimgate_model::evidence::text::pattern;

use crate::{
    guard::{Declaration, Inclusion, ItemKind},
    outline::syntax::Node,
};

pub fn is_a_string(kind: &str) -> bool {
    matches!(kind, "string" | "template_string" | "encapsed_string")
        || kind.ends_with("string_literal")
            && !matches!(kind, "verbatim_string_literal" | "multiline_string_literal")
}

fn kind_without(node: Node<'_>, ending: &str) -> &'static str {
    node.kind().strip_suffix(ending).unwrap_or(node.kind())
}

pub fn is_a_number(node: Node<'_>) -> bool {
    let kind = kind_without(node, "_literal");
    node.is_named() && matches!(kind, "float" | "int" | "integer" | "number")
}

pub fn is_a_call(node: Node<'_>) -> bool {
    let kind = kind_without(node, "_expression");
    kind.ends_with("call")
        || matches!(
            kind,
            "invocation" | "method_invocation" | "new" | "object_creation"
        ) && node.is_named()
}

pub fn is_an_assignment(node: Node<'_>) -> bool {
    let kind = kind_without(node, "_expression");
    kind.ends_with("assignment") || matches!(kind, "assignment_statement" | "named")
}

/// Where a local variable ends, if not with its function.
fn is_a_block(node: Node<'_>) -> bool {
    node.kind().ends_with("_case")
        || matches!(
            node.kind(),
            "block"
                | "catch_clause"
                | "class_body"
                | "expression_switch_statement"
                | "for_in_statement"
                | "for_statement"
                | "function_type"
                | "if_statement"
                | "statement_block"
                | "switch_body"
        )
}

pub fn is_name(node: Node<'_>) -> bool {
    let is_other = node.is_any(&["name", "constant", "shorthand_property_identifier_pattern"]);
    node.is_named()
        && node.is_leaf()
        && (is_other || node.kind().ends_with("identifier") || node.kind().ends_with("_variable"))
}

pub fn is_function(node: Node<'_>) -> bool {
    node.is_named()
        && matches!(
            node.kind(),
            "anonymous_function"
                | "arrow_function"
                | "closure_expression"
                | "constructor_declaration"
                | "func_literal"
                | "function_declaration"
                | "function_definition"
                | "function_expression"
                | "function_item"
                | "generator_function"
                | "generator_function_declaration"
                | "lambda"
                | "lambda_expression"
                | "lambda_literal"
                | "local_function_statement"
                | "method_declaration"
                | "method_definition"
        )
}

pub fn function_around(node: Node<'_>) -> Option<Node<'_>> {
    node.ancestors().find(|outer| is_function(*outer))
}

/// How many functions that start at `start` or later are around a node.
pub fn function_depth(node: Node<'_>, start: usize) -> usize {
    let around = node.ancestors_from(start);
    around.filter(|outer| is_function(*outer)).count()
}

/// The node and what is in it, without what is in a function.
pub fn outside_functions(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let all = std::iter::successors(Some(node), move |inner| {
        inner.next_entering(*inner == node || !is_function(*inner))
    });
    let end = node.after();
    all.take_while(move |inner| Some(*inner) != end)
}

/// The names in a pattern such as `a, (b, c)`.
pub fn names_in<'a>(pattern: Node<'a>) -> impl Iterator<Item = &'a str> {
    let names = pattern.descendants().filter(|node| is_name(*node));
    names.map(Node::text)
}

/// The `n` of Rust's `let n = 5`, whose type a later use may still decide.
pub fn number_of_open_type<'a>(statement: Node<'a>) -> Option<&'a str> {
    let has_no_type = statement.is("let_declaration") && statement.field("type").is_none();
    let starts_as_a_number = pattern!(r"^(vec!|Some)?[-&(\[\s]*[0-9]");
    (has_no_type && starts_as_a_number.is_match(statement.field_text("value")))
        .then(|| names_in(statement).next())?
}

/// The variable that an assignment changes, or changes something in.
pub fn assigned(node: Node<'_>) -> Option<Node<'_>> {
    let target = is_an_assignment(node).then(|| node.parts().next())??;
    let mut parts = target.descendants();
    parts.find(|part| is_name(*part) || part.is("this"))
}

/// Whether a method of this name changes its object.
pub fn alters(method: &str) -> bool {
    pattern!("^(add|append|clear|delete|discard|extend|fill|insert|pop(item)?|push|remove|reverse|set|setdefault|(un)?shift|sort|splice|update)$").is_match(method)
}

/// A call such as `rows.pop()`, as a declaration that counts wherever `rows` is used.
pub fn alteration(call: Node<'_>) -> Option<Declaration> {
    let function = call.field("function").filter(|_| is_a_call(call))?;
    let object = function.field("object").filter(|_| alters(callee(call)))?;
    // A statement of the file itself counts anyway.
    call.ancestors().nth(2)?;
    let variable = names_in(object).next()?;
    Some(Declaration::when_named(call.bytes(), ItemKind::Alteration).named([variable]))
}

/// The declaration that introduces this name, in the languages that declare their variables.
pub fn declaration_of(name: Node<'_>) -> Option<Node<'_>> {
    let list = name.parent().filter(|parent| parent.is("expression_list"));
    let target = list.unwrap_or(name);
    let is_a_target = matches!(target.role(), Some("name" | "left" | "pattern"));
    let holder = target.parent().filter(|_| is_a_target)?;
    let declares = match holder.kind() {
        "let_declaration" | "short_var_declaration" | "var_spec" | "variable_declarator" => true,
        "range_clause" => holder.child("=").is_none(),
        kind => kind.contains("parameter"),
    };
    declares.then_some(holder)
}

/// The bytes in which a declaration's name means that variable, when they lie within `code`.
pub fn reach_of(declaration: Node<'_>, code: &Range<usize>) -> Option<Range<usize>> {
    let block = declaration
        .ancestors()
        .find(|outer| is_a_block(*outer) || is_function(*outer))?;
    let is_within = block.bytes().start >= code.start && !block.is_root();
    let is_in_a_class = block.is_in(&["class_definition"]) || block.is("class_body");
    (is_within && !is_in_a_class).then(|| declaration.bytes().end..block.bytes().end)
}

/// For a variable with this value: whether working it out runs unknown code.
pub fn inclusion_of_value(value: Option<Node<'_>>) -> Inclusion {
    let only_builds_a_value = pattern!(
        "^(Date|Decimal|Error|Errorf|Map|MustCompile|New|NewType|Path|RegExp|Set|Symbol|TypeVar|URL|asList|compile|dedent|dict|dirname|extend|fileURLToPath|fn|freeze|frozenset|getLogger|join|list|listOf|mock|namedtuple|object|of|param|parametrize|range|resolve|set|skipif|tuple|xfail)$"
    );
    let runs_code = |node: Node<'_>| {
        is_an_assignment(node) || (is_a_call(node) && !only_builds_a_value.is_match(callee(node)))
    };
    match value {
        Some(value) if !is_function(value) && outside_functions(value).any(runs_code) => {
            Inclusion::Computed
        }
        _ => Inclusion::Named,
    }
}

/// The last name before a call's arguments.
pub fn callee<'a>(call: Node<'a>) -> &'a str {
    let named = ["function", "constructor", "method", "name", "type"]
        .into_iter()
        .find_map(|field| call.field(field));
    let path = named.or(call.parts().next()).map_or("", Node::text);
    path.rsplit(['.', ':']).next().unwrap_or_default()
}

/// Whether a framework looks this string up as the name of a fixture, a method or a shared group.
pub fn names_code(string: Node<'_>) -> bool {
    let looks_up = pattern!("(?i-u)fixture|getattr|send$|^include_|behaves?_like");
    let near = string.ancestors().take(5);
    let mut around = near.take_while(|outer| !is_function(*outer));
    around.any(|outer| match outer.kind() {
        "annotation" | "attribute_list" => true,
        _ => is_a_call(outer) && looks_up.is_match(callee(outer)),
    })
}

/// Whether the code around a string makes a path of it.
pub fn is_used_as_a_path(string: Node<'_>) -> bool {
    let takes_a_path = pattern!(
        "(?i)^(join|resolve|url|abs|glob.*|walk.*|open.*|read.*|load.*|embed|include_.*)$|path|dir|file|fixture|resource"
    );
    let names_a_place = pattern!("(?i-u)path|dir|folder|root|fixtures");
    let mut insertions = string.parts_of(&["interpolation", "template_substitution"]);
    if insertions.next().is_some() && names_a_place.is_match(string.text()) {
        return true;
    }
    for outer in string.outwards().take(4) {
        let before = &outer.text()[..string.bytes().start - outer.bytes().start];
        match outer.kind() {
            _ if is_a_call(outer) => return takes_a_path.is_match(callee(outer)),
            "macro_invocation" => return takes_a_path.is_match(outer.field_text("macro")),
            "pair" | "subscript" | "subscript_expression" | "comparison_operator" => return false,
            kind if kind.starts_with("binary") => {
                let operator = outer.field_text("operator");
                return operator == "/"
                    || (operator == "+" && before.len() < 200 && names_a_place.is_match(before));
            }
            _ if is_an_assignment(outer)
                || outer.kind().ends_with("declarator")
                || outer.kind().ends_with("_spec") =>
            {
                let target = outer.parts().next();
                return target.is_some_and(|target| names_a_place.is_match(target.text()));
            }
            _ => {}
        }
    }
    false
}

/// A statement, labelled by the function that it calls first.
pub fn called(statement: Node<'_>) -> Declaration {
    let start = pattern!(r"^(?:await )?([A-Za-z0-9_$.]{1,60})").captures(statement.text());
    Declaration::statement(statement.bytes()).labelled(start.as_ref().map_or("", |start| &start[1]))
}
