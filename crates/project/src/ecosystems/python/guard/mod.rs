//! When each statement of a Python file is guarded.

mod files;

use claimgate_model::evidence::{RepoPath, text::pattern};
use itertools::{Itertools, chain};

use self::files::{imports_of, plugin_import};
use super::{Python, outline::is_a_fixture};
use crate::{
    ecosystems::node_kinds::{
        alteration, called, callee, inclusion_of_value, is_function, names_in,
    },
    guard::{
        Declaration, Enclosure, ImportedNames, Inclusion, ItemKind, ModuleImport, NameVisibility,
        NodeSpelling, StatementPlace, StatementRules, TableUse, statements_of,
    },
    outline::{literal::string_value, syntax::Node},
};

const IMPORTS: [&str; 2] = ["import_statement", "import_from_statement"];

impl StatementRules for Python {
    fn members<'a>(&self, outer: Node<'a>) -> Vec<Node<'a>> {
        statements_of(outer.field("body").or(Some(outer)))
    }

    fn declarations(&self, statement: Node<'_>, place: StatementPlace<'_>) -> Vec<Declaration> {
        match statement.kind() {
            "if_statement" | "try_statement" => compound(statement, place).into_iter().collect(),
            _ => simple(statement, place),
        }
    }

    fn spelling<'a>(&self, node: Node<'a>) -> NodeSpelling<'a> {
        match node.kind() {
            "string" if node.parent().is_some_and(has_examples) => {
                NodeSpelling::Token(examples_in(node).into())
            }
            "expression_statement" if has_examples(node) => NodeSpelling::Transparent,
            "expression_statement" if registers_a_marker(node) => NodeSpelling::Ignored,
            "concatenated_string" => NodeSpelling::Like("string"),
            "string" if is_joined(node) => NodeSpelling::Transparent,
            "string_start" => match node.parent().map(prefix_of) {
                Some(prefix) if !prefix.is_empty() => NodeSpelling::Token(prefix.into()),
                _ => NodeSpelling::Ignored,
            },
            "string_end" | "->" => NodeSpelling::Ignored,
            ":" if node.next_sibling().is_some_and(is_annotation) => NodeSpelling::Ignored,
            _ if is_annotation(node) || is_doc_string(node) => NodeSpelling::Ignored,
            "typed_parameter" => NodeSpelling::Transparent,
            "typed_default_parameter" => NodeSpelling::Like("default_parameter"),
            "expression_list" | "pattern_list" | "tuple_pattern" => NodeSpelling::Like("tuple"),
            _ => NodeSpelling::AsWritten,
        }
    }

    fn imports(&self, node: Node<'_>, file: &RepoPath) -> Vec<ModuleImport> {
        let loads_by_name = match node.kind() {
            "assignment" | "augmented_assignment" => node.field_text("left") == "pytest_plugins",
            "call" => pattern!("(import_module|__import__|import_plugin|importorskip)$")
                .is_match(node.field_text("function")),
            _ if node.is_any(&IMPORTS) => {
                let imports = imports_of(node, file).into_iter();
                return imports.map(|(_, import)| import).collect();
            }
            _ => false,
        };
        if !loads_by_name {
            return Vec::new();
        }
        let strings = node.descendants_of(&["string_content"]);
        strings.map(|module| plugin_import(module.text())).collect()
    }

    fn local_declaration<'a>(&self, name: Node<'a>) -> Option<Node<'a>> {
        let target = match name.is_in(&["pattern_list", "tuple_pattern"]) {
            true => name.parent()?,
            false => name,
        };
        let parent = target.parent()?;
        match (parent.kind(), target.role()) {
            ("parameters" | "lambda_parameters", _) => Some(name),
            ("typed_parameter", None)
            | ("default_parameter" | "typed_default_parameter", Some("name")) => Some(parent),
            ("assignment", Some("left")) => Some(parent),
            ("for_statement", Some("left")) => parent.field("right"),
            ("as_pattern_target", _) => Some(parent),
            ("function_definition" | "class_definition", Some("name")) => Some(parent),
            _ => None,
        }
    }

    /// Decorators, signatures and the bodies of classes run at load, also those of another case.
    fn scattered(&self, root: Node<'_>, _: &RepoPath) -> Vec<Declaration> {
        let effect = |node: Node<'_>| {
            let patching =
                pattern!(r"\.(start|__enter__)\(|(setattr|exec|globals|vars)\(|__dict__|:=");
            let patches =
                node.is_any(&["decorator", "parameters", "type"]) && patching.is_match(node.text());
            let patch = patches.then(|| Declaration::statement(node.bytes()));
            let part = patch.or_else(|| alteration(node));
            part.filter(|_| !node.ancestors().any(is_the_body_of_a_function))
                .or_else(|| doc_test(node))
        };
        root.descendants().filter_map(effect).collect()
    }

    fn patches(&self, word: &str) -> bool {
        matches!(
            word,
            "__dict__"
                | "delattr"
                | "eval"
                | "exec"
                | "global"
                | "globals"
                | "modules"
                | "patch"
                | "reload"
                | "setattr"
                | "setitem"
        )
    }

    fn exports_nothing(&self, file: &RepoPath) -> bool {
        file.name() == "conftest.py"
    }

    fn rows<'a>(&self, node: Node<'a>) -> Option<Vec<Node<'a>>> {
        node.is_any(&["list", "tuple"])
            .then(|| node.parts().collect())
    }

    fn table_use<'a>(&self, table: Node<'a>) -> Option<TableUse<'a>> {
        let holder = table.parent()?;
        let (list, position, keyword) = match holder.kind() {
            "for_statement" if table.role() == Some("right") => return TableUse::of_loop(holder),
            "keyword_argument" => (holder.parent()?, None, holder.field_text("name")),
            "argument_list" => {
                let position = holder.parts().take(2).position(|part| part == table);
                (holder, position, "")
            }
            _ => return None,
        };
        let takes_rows = match callee(list.parent()?) {
            "parametrize" => position == Some(1) || matches!(keyword, "argvalues" | "ids"),
            "fixture" => matches!(keyword, "params" | "ids"),
            "expand" | "parameterized" => position == Some(0),
            _ => false,
        };
        takes_rows.then_some(TableUse::Parameters)
    }
}

fn is_the_body_of_a_function(node: Node<'_>) -> bool {
    node.role() == Some("body") && node.parent().is_some_and(is_function)
}

fn simple(statement: Node<'_>, place: StatementPlace<'_>) -> Vec<Declaration> {
    let definition = statement.field("definition").unwrap_or(statement);
    let part = match definition.kind() {
        "comment" | "pass_statement" | "future_import_statement" => return Vec::new(),
        _ if is_doc_string(statement) || statement.text() == "..." => return Vec::new(),
        _ if statement.is_any(&IMPORTS) => return import_parts(statement, place.file),
        "function_definition" if only_registers_markers(definition) => return Vec::new(),
        "function_definition" => function(statement, definition, place),
        "class_definition" => Declaration::when_named(statement.bytes(), ItemKind::Class)
            .named([definition.field_text("name")]),
        _ => assignment(statement, place).unwrap_or_else(|| called(statement)),
    };
    vec![match place.within {
        Enclosure::File => part,
        _ if part.visibility == NameVisibility::Injected => part,
        Enclosure::Class if !part.inclusion.always_counts() => part
            .counting_as(Inclusion::Hook)
            .visible(NameVisibility::Member),
        _ => part.visible(NameVisibility::Member),
    }]
}

fn import_parts(statement: Node<'_>, file: &RepoPath) -> Vec<Declaration> {
    let part = |(name, import): (Option<&str>, ModuleImport)| {
        // `import a.b` binds `a` to nothing but `a`.
        let is_plain =
            import.names == ImportedNames::Members && name == import.module.split('.').next();
        let part = Declaration::import(statement.bytes(), name, import);
        // What is imported may be a fixture.
        match is_plain {
            true => part.silent(),
            false => part.visible(NameVisibility::Injected),
        }
    };
    imports_of(statement, file).into_iter().map(part).collect()
}

fn function(statement: Node<'_>, definition: Node<'_>, place: StatementPlace<'_>) -> Declaration {
    let name = definition.field_text("name");
    let decorators = || statement.parts_of(&["decorator"]);
    let arguments = || decorators().flat_map(Node::descendants);
    let keyword = |key: &str| {
        arguments()
            .find(|node| node.is("keyword_argument") && node.field_text("name") == key)?
            .field("value")
    };
    let is_fixture = is_a_fixture(statement);
    let is_automatic = keyword("autouse").is_some_and(|value| value.text() != "False")
        || (is_fixture && arguments().any(|node| node.is("dictionary_splat")));
    let part = |inclusion, kind| Declaration::new(statement.bytes(), inclusion, kind).named([name]);
    if is_fixture || is_automatic {
        let is_literal =
            |value: &Node<'_>| value.is("string") && value.child("interpolation").is_none();
        let alias = keyword("name").filter(is_literal);
        let alias = alias.and_then(|value| value.child("string_content"));
        // A name that is computed may be that of any fixture.
        let inclusion = match is_automatic || (alias.is_none() && keyword("name").is_some()) {
            true => Inclusion::Hook,
            false => Inclusion::Named,
        };
        return part(inclusion, ItemKind::Fixture)
            .named(alias.map(Node::text))
            .visible(NameVisibility::Injected);
    }
    match hook_inclusion(name, place) {
        Some(inclusion) => part(inclusion, ItemKind::Hook),
        // An unknown decorator may make a fixture of it.
        None if place.within == Enclosure::File && decorators().next().is_some() => {
            part(Inclusion::Named, ItemKind::Helper).visible(NameVisibility::Injected)
        }
        None => part(Inclusion::Named, ItemKind::Helper),
    }
}

/// The inclusion of a name that pytest, unittest or Python itself looks for.
fn hook_inclusion(name: &str, place: StatementPlace<'_>) -> Option<Inclusion> {
    let for_its_folder = pattern!(
        "^pytest_(runtest_(setup|call|teardown|makereport)|pyfunc|generate|fixture|pycollect|assertrepr|make_|plugins)"
    );
    let of_a_module = pattern!(
        "^(pytestmark|(set_?up|tear_?down|setUp|tearDown)_?([Mm]odule|function)?|load_tests|collect_ignore(_glob)?|__(getattr|test|path)__)$"
    );
    let of_a_class = pattern!(
        r"(?x) ^(pytestmark | __.*__ | _*(async|pre_|post_)?(?i-u:set_?up|tear_?down).* | _call.* | _baseAssertEqual | _getAssertEqualityFunc
            | run | debug | fail | failureException | doCleanups | doClassCleanups | defaultTestResult
            | assert(MultiLine|Sequence|List|Tuple|Set|Dict)Equal)$"
    );
    let is_hook = match place.within {
        Enclosure::File => of_a_module,
        _ => of_a_class,
    };
    if is_hook.is_match(name) || for_its_folder.is_match(name) {
        return Some(Inclusion::Hook);
    }
    name.starts_with("pytest_").then_some(Inclusion::Global)
}

/// `None` unless it only binds names.
fn assignment(statement: Node<'_>, place: StatementPlace<'_>) -> Option<Declaration> {
    let first = statement.child("assignment");
    let chain = Vec::from_iter(std::iter::successors(first, |outer| {
        outer.child("assignment")
    }));
    let targets = || chain.iter().filter_map(|link| link.field("left"));
    let mut written = targets().flat_map(Node::descendants);
    if written.any(|node| node.is_any(&["attribute", "subscript"])) {
        return None;
    }
    let (first, value) = (targets().next()?.text(), chain.last()?.field("right"));
    let is_automatic = value.is_some_and(|value| value.text().contains("autouse"));
    // A base class from a library may read any attribute.
    let has_a_base = |class: Node<'_>| class.field("superclasses").is_some();
    let may_be_read = statement.grandparent().is_some_and(has_a_base)
        && first.starts_with(char::is_lowercase)
        && first != "maxDiff";
    let inclusion = match hook_inclusion(first, place) {
        Some(inclusion) => inclusion,
        None if is_automatic || may_be_read => Inclusion::Hook,
        None => inclusion_of_value(value),
    };
    let part = Declaration::new(statement.bytes(), inclusion, ItemKind::Variable)
        .named(targets().flat_map(names_in));
    Some(match (place.within, inclusion) {
        // A call may make a fixture.
        (Enclosure::File, Inclusion::Computed) => part.visible(NameVisibility::Injected),
        _ => part,
    })
}

/// An `if` or `try` that only defines names, such as an optional import, counts when one is used.
fn compound(statement: Node<'_>, place: StatementPlace<'_>) -> Option<Declaration> {
    let never_runs = pattern!(r#"^((typing\.|t\.)?TYPE_CHECKING|__name__ == ["']__main__["'])$"#)
        .is_match(statement.field_text("condition"));
    if never_runs && statement.field("alternative").is_none() {
        return None;
    }
    let clauses = statement
        .parts()
        .filter(|part| part.kind().ends_with("clause"));
    let blocks = chain([statement], clauses).filter_map(|clause| clause.child("block"));
    let inner = blocks.flat_map(Node::parts);
    let inner = Vec::from_iter(inner.flat_map(|inner| simple(inner, place)));
    let inclusions = || inner.iter().map(|part| part.inclusion);
    let runs = inclusion_of_value(statement.field("condition")) != Inclusion::Named
        || inclusions().any(|inclusion| inclusion != Inclusion::Named);
    let of_a_hook =
        inclusions().find(|inclusion| matches!(inclusion, Inclusion::Hook | Inclusion::Global));
    let inclusion = match of_a_hook {
        Some(inclusion) => inclusion,
        None if runs => Inclusion::Statement,
        None => Inclusion::Named,
    };
    let kind = match inner.iter().any(|part| part.import.is_some()) {
        true => ItemKind::Import,
        false => ItemKind::Statement,
    };
    let visibility = match place.within {
        Enclosure::File => NameVisibility::Injected,
        _ => NameVisibility::Member,
    };
    let part = Declaration::new(statement.bytes(), inclusion, kind).visible(visibility);
    Some(part.named(inner.iter().flat_map(|part| &part.names)))
}

/// One that runs nothing, and does not define a field of a model or a data class.
fn is_annotation(node: Node<'_>) -> bool {
    let has_fields = |class: Node<'_>| {
        class.is("class_definition")
            && (class.is_in(&["decorated_definition"]) || class.field("superclasses").is_some())
            && !class.field_text("name").contains("Test")
    };
    let role = node.role().unwrap_or_default();
    matches!(role, "type" | "return_type" | "type_parameters")
        && node.descendant("call").is_none()
        && !node.ancestors().nth(3).is_some_and(has_fields)
}

/// One of several plain strings side by side, which formatters join and split.
fn is_joined(string: Node<'_>) -> bool {
    string.is_in(&["concatenated_string"]) && prefix_of(string).is_empty()
}

/// The letters before a string that change its value. An `f` shows in the insertions.
fn prefix_of(string: Node<'_>) -> String {
    let start = string.child("string_start").map_or("", Node::text);
    start.to_lowercase().replace(['"', '\'', 'u', 'f'], "")
}

/// A string that stands alone.
fn is_doc_string(node: Node<'_>) -> bool {
    let is_text = |part: Node<'_>| part.is("string") && part.child("interpolation").is_none();
    node.is("expression_statement") && node.parts().all(is_text)
}

fn has_examples(node: Node<'_>) -> bool {
    is_doc_string(node) && node.text().contains(">>>")
}

/// What doctest runs and compares: from each prompt to the next blank line.
fn examples_in(doc_string: Node<'_>) -> String {
    let text = string_value(doc_string);
    let examples = pattern!(r"(?m)^[ \t]*>>>.*(\n[ \t]*[^ \t\r\n].*)*").find_iter(&text);
    let lines = examples.flat_map(|example| example.as_str().lines());
    lines.map(str::trim).join("\n")
}

/// A doc string with examples is a test, and the code under it is what it tests.
fn doc_test(node: Node<'_>) -> Option<Declaration> {
    has_examples(node).then(|| {
        let owner = node.ancestors().find_map(|outer| outer.field("name"));
        let test = Declaration::when_named(node.bytes(), ItemKind::DocTest);
        test.being_a_case()
            .labelled(owner.map_or("module", Node::text))
    })
}

fn registers_a_marker(statement: Node<'_>) -> bool {
    let is_literal = |call: Node<'_>| {
        call.descendants()
            .skip(1)
            .all(|inner| !inner.is_any(&["call", "named_expression"]))
    };
    pattern!(r#"^config\.addinivalue_line\(\s*["']markers["']"#).is_match(statement.text())
        && statement.parts().all(is_literal)
}

fn only_registers_markers(function: Node<'_>) -> bool {
    let mut body = function.field_parts("body");
    function.field_text("name") == "pytest_configure"
        && function.role() != Some("definition")
        && body.all(|statement| is_doc_string(statement) || registers_a_marker(statement))
}
