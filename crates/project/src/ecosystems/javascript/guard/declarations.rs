//! What each statement of a JavaScript or TypeScript file declares, and when that counts.

use claimgate_model::evidence::{RepoPath, text::pattern};

use super::{
    CASTS, directive,
    files::{import_of, is_guarded_setting},
};
use crate::{
    ecosystems::{
        javascript::calls::{Call, FUNCTIONS, title},
        node_kinds::{alteration, called, callee, inclusion_of_value, names_in},
    },
    guard::{Declaration, ImportedNames, Inclusion, ItemKind, ValueOrigin},
    outline::syntax::Node,
};

pub fn declarations_of(statement: Node<'_>, file: &RepoPath) -> Vec<Declaration> {
    let (bytes, name) = (statement.bytes(), statement.field_text("name"));
    vec![match statement.kind() {
        "import_statement" => return import_parts(statement, file),
        "export_statement" => return export_parts(statement, file),
        "expression_statement" => return expression_parts(statement),
        "lexical_declaration" | "variable_declaration" => {
            let declarators = statement.parts();
            return declarators
                .flat_map(|declarator| variable_parts(declarator, file))
                .collect();
        }
        "comment" if directive(statement).is_some() => {
            Declaration::new(bytes, Inclusion::Hook, ItemKind::Directive)
        }
        "comment" | "hash_bang_line" | "empty_statement" => return Vec::new(),
        "ambient_declaration" | "function_signature" => return Vec::new(),
        "interface_declaration" | "type_alias_declaration" => {
            Declaration::when_named(bytes, ItemKind::Type).named([name])
        }
        // A function, or a class whose fields may run code.
        kind if kind.ends_with("_declaration") => {
            Declaration::new(bytes, inclusion_of_value(Some(statement)), ItemKind::Helper)
                .named([name])
        }
        _ => Declaration::statement(bytes),
    }]
}

/// A node of a configuration that sets something guarded, as `retry: 2` or `config.retry = 2` does.
pub fn setting(node: Node<'_>, file: &RepoPath) -> Option<Declaration> {
    let key = match node.kind() {
        "pair" | "method_definition" => node.parts().next()?.text(),
        "shorthand_property_identifier" => node.text(),
        "assignment_expression" => node.field("left")?.field_text("property"),
        "call_expression" => node
            .field("function")?
            .field("object")?
            .field_text("property"),
        _ => return None,
    };
    let pairs = node.ancestors().filter(|outer| outer.is("pair"));
    let mut keys = vec![unquoted(key)];
    keys.extend(pairs.map(|pair| unquoted(pair.field_text("key"))));
    keys.reverse();
    let setting = Declaration::new(node.bytes(), Inclusion::Global, ItemKind::Setting);
    is_guarded_setting(&keys, file).then(|| setting.labelled(unquoted(key)))
}

fn unquoted(key: &str) -> &str {
    key.trim_matches(['"', '\''])
}

/// What a call does to the whole file from within a group, or from another test's arguments.
pub fn effect_at_load(call: Node<'_>) -> Option<Declaration> {
    if !call.is("call_expression") {
        return None;
    } else if is_hoisted(call) {
        return Some(Declaration::statement(call.bytes()));
    }
    let function = call.field_text("function");
    let effect = match function {
        "Object.assign" => {
            let target = call.field("arguments")?.child("identifier")?;
            Declaration::when_named(call.bytes(), ItemKind::Alteration).named([target.text()])
        }
        // `test.extend(…)` makes a new function, and leaves `test` alone.
        _ if function.ends_with(".extend") && function != "expect.extend" => return None,
        _ => alteration(call)?,
    };
    runs_at_load(call).then_some(effect)
}

/// Whether the only functions around it are those of groups.
fn runs_at_load(node: Node<'_>) -> bool {
    let opens_a_group = pattern!(r"^(test\.)?[fx]?(describe|suite|context)");
    node.ancestors()
        .filter(|outer| outer.is_any(&FUNCTIONS))
        .map(Node::grandparent)
        .all(|call| call.is_some_and(|call| opens_a_group.is_match(call.field_text("function"))))
}

/// vitest moves a mock to the top from anywhere. jest's reaches the file unless it is in a test.
fn is_hoisted(node: Node<'_>) -> bool {
    node.is("call_expression")
        && match node.field_text("function") {
            "vi.mock" | "vi.unmock" | "vi.hoisted" | "vitest.mock" => true,
            "jest.mock"
            | "jest.unmock"
            | "jest.unstable_mockModule"
            | "mock.module"
            | "mock.method" => runs_at_load(node),
            _ => false,
        }
}

fn import_parts(statement: Node<'_>, file: &RepoPath) -> Vec<Declaration> {
    let mut nodes = statement.descendants();
    let Some(source) = nodes.find(|node| node.role() == Some("source")) else {
        return vec![Declaration::statement(statement.bytes())];
    };
    let part = |name: Option<&str>, taken| {
        Declaration::import(statement.bytes(), name, import_of(source, taken, file))
    };
    let binding = |node: Node<'_>| match (node.kind(), node.parent()?.kind()) {
        ("import_specifier" | "export_specifier", _) => {
            let name = node.field_text("name");
            let bound = node.field("alias").map_or(name, Node::text);
            Some(part(Some(bound), ImportedNames::One(name.into())))
        }
        (
            "identifier",
            "import_clause" | "namespace_import" | "namespace_export" | "import_require_clause",
        ) => Some(part(Some(node.text()), ImportedNames::Members)),
        ("*", "export_statement") => Some(part(None, ImportedNames::Wildcard)),
        _ => None,
    };
    let parts: Vec<Declaration> = statement.descendants().filter_map(binding).collect();
    match statement.child("type") {
        Some(_) => Vec::new(),
        None if parts.is_empty() => {
            vec![part(None, ImportedNames::Nothing).counting_as(Inclusion::Statement)]
        }
        None => parts,
    }
}

fn export_parts(statement: Node<'_>, file: &RepoPath) -> Vec<Declaration> {
    if statement.field("source").is_some() {
        return import_parts(statement, file);
    }
    if let Some(list) = statement.child("export_clause") {
        let renamed = |entry: Node<'_>| {
            let alias = entry.field("alias")?.text();
            Some(Declaration::when_named(entry.bytes(), ItemKind::Variable).named([alias]))
        };
        return list.parts().filter_map(renamed).collect();
    }
    let default = statement.child("default").map(|_| "default");
    match statement.field("declaration") {
        Some(declaration) => declarations_of(declaration, file)
            .into_iter()
            .map(|part| part.named(default))
            .collect(),
        None => statement
            .parts()
            .map(|value| value_part(value, Some(value)).named(["default"]))
            .collect(),
    }
}

fn expression_parts(statement: Node<'_>) -> Vec<Declaration> {
    let is_code = |expression: &Node<'_>| !is_hoisted(*expression) && !expression.is("string");
    let Some(expression) = statement.parts().next().filter(is_code) else {
        return Vec::new();
    };
    let exported = pattern!(r"^(?:module\.exports|(?:module\.)?exports\.([A-Za-z0-9_$]+))$")
        .captures(expression.field_text("left"));
    if let (Some(exported), Some(value)) = (exported, expression.field("right")) {
        return match exported.get(1) {
            Some(name) => vec![value_part(value, Some(value)).named([name.as_str()])],
            None if value.is("object") && value.parts().next().is_some() => {
                value.parts().map(exported_entry).collect()
            }
            None => vec![value_part(value, Some(value)).named(["default"])],
        };
    }
    let is_hook = |word: &&str| {
        pattern!("^((before|after|around)(Each|All)?|setup|teardown|suiteSetup|suiteTeardown)$")
            .is_match(word)
    };
    let Some(call) = Call::of(expression) else {
        return vec![called(statement)];
    };
    let hook = call.words.iter().copied().take(2).find(is_hook);
    vec![match (hook, title_of_a_case(&call)) {
        (Some(hook), _) => {
            Declaration::hook(statement.bytes(), Inclusion::OrderedHook).labelled(hook)
        }
        (None, Some(title)) => Declaration::when_named(statement.bytes(), ItemKind::Test)
            .labelled(&title)
            .being_a_case(),
        (None, None) => Declaration {
            receiver: (call.words.len() > 1).then(|| call.words[0].into()),
            ..called(statement)
        },
    }]
}

/// One entry of `module.exports = { … }`.
fn exported_entry(entry: Node<'_>) -> Declaration {
    let key = unquoted(entry.parts().next().unwrap_or(entry).text());
    match entry.kind() {
        "spread_element" => Declaration::new(entry.bytes(), Inclusion::Hook, ItemKind::Variable),
        "shorthand_property_identifier" => value_part(entry, None).named([key]).silent(),
        _ => value_part(entry, entry.field("value")).named([key]),
    }
}

fn variable_parts(declarator: Node<'_>, file: &RepoPath) -> Vec<Declaration> {
    let (Some(target), value) = (declarator.field("name"), declarator.field("value")) else {
        return vec![Declaration::statement(declarator.bytes())];
    };
    let required = value.filter(|value| value.field_text("function") == "require");
    let imports = || {
        let source = required?.field("arguments")?.child("string")?;
        let import = |name: Node<'_>, taken| {
            let import = import_of(source, taken, file);
            Declaration::import(declarator.bytes(), Some(name.text()), import)
        };
        let binding = |entry: Node<'_>| {
            let is_plain = entry.is("shorthand_property_identifier_pattern");
            is_plain.then(|| import(entry, ImportedNames::One(entry.text().into())))
        };
        match target.kind() {
            "identifier" => Some(vec![import(target, ImportedNames::Members)]),
            _ => target.parts().map(binding).collect(),
        }
    };
    imports().unwrap_or_else(|| vec![value_part(declarator, value).named(names_in(target))])
}

fn value_part(whole: Node<'_>, value: Option<Node<'_>>) -> Declaration {
    let kind = match value {
        Some(value) if value.is_any(&FUNCTIONS) => ItemKind::Helper,
        _ => ItemKind::Variable,
    };
    Declaration {
        origin: origin_of(value),
        ..Declaration::new(whole.bytes(), inclusion_of_value(value), kind)
    }
}

fn origin_of(value: Option<Node<'_>>) -> ValueOrigin {
    let Some(value) = value else {
        return ValueOrigin::Created;
    };
    let names_nothing = |arguments: Node<'_>| {
        let mut names = arguments.descendants_of(&["identifier", "shorthand_property_identifier"]);
        names.next().is_none()
    };
    match value.kind() {
        "new_expression" if value.field("arguments").is_none_or(names_nothing) => {
            ValueOrigin::SelfContained
        }
        "identifier" | "member_expression" | "subscript_expression" | "await_expression" => {
            ValueOrigin::Unknown
        }
        _ if value.is_any(&CASTS) => origin_of(value.parts().next()),
        _ => match callee(value) {
            "require" | "import" | "requireActual" | "getPrototypeOf" => ValueOrigin::Unknown,
            _ => ValueOrigin::Created,
        },
    }
}

/// The title in a call such as `itOnLinux("title", () => …)`, which defines a test under another word.
fn title_of_a_case(call: &Call<'_>) -> Option<String> {
    let defines_tests =
        pattern!("^(it|test|describe|suite|bench)([A-Z_].*)?$|[a-z](It|Test|Describe|Suite)$");
    let first = call.written_title()?;
    (defines_tests.is_match(call.words.first()?) && call.has_callback()).then(|| title(first))
}
