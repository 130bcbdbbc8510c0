//! When each declaration of a Go test file is guarded. A package's test files share their names.

use claimgate_model::evidence::{RepoPath, text::pattern};
use regex::Regex;

use super::Go;
use crate::{
    ecosystems::{namespaces::namespace_of, node_kinds::inclusion_of_value},
    guard::{
        Declaration, FileSplitting, GuardRules, ImplicitLoads, ImportedNames, Inclusion, ItemKind,
        ModuleImport, NameVisibility, NodeSpelling, ParsedFile, StatementPlace, StatementRules,
        TableUse, statements_of,
    },
    outline::{literal::string_value, syntax::Node},
    tree::{SourceTree, Unreadable},
};

impl GuardRules for Go {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Statements(Box::new(Self))
    }

    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        loads.load(tree.support_beside(test));
        Ok(loads)
    }

    fn test_detection(&self) -> Option<&'static Regex> {
        Some(pattern!(
            r#"testing\.Testing\(\)|Lookup\("test\.|Args\[0\],\s*"\.test""#
        ))
    }
}

impl StatementRules for Go {
    fn members<'a>(&self, file: Node<'a>) -> Vec<Node<'a>> {
        statements_of(Some(file))
    }

    fn declarations(&self, statement: Node<'_>, place: StatementPlace<'_>) -> Vec<Declaration> {
        let specs = statement
            .descendants()
            .filter(|node| node.kind().ends_with("_spec") || node.is("type_alias"));
        let specs = specs.filter(|spec| spec.ancestors().take(2).any(|outer| outer == statement));
        let part = |inclusion, kind| Declaration::new(statement.bytes(), inclusion, kind);
        let name = statement.field_text("name");
        let parts = match statement.kind() {
            "comment" if statement.text().starts_with("//go:build") => {
                vec![part(Inclusion::Prelude, ItemKind::Directive)]
            }
            "comment" | "package_clause" => Vec::new(),
            "import_declaration" => {
                let imports = specs.filter_map(|spec| import(spec, place.file, place.tree));
                return imports.collect();
            }
            "function_declaration" if matches!(name, "init" | "TestMain") => {
                vec![part(Inclusion::Global, ItemKind::Hook).labelled(name)]
            }
            "function_declaration" => vec![part(Inclusion::Named, ItemKind::Helper).named([name])],
            // An interface may lead to any method, so each counts with its type.
            "method_declaration" => {
                let receiver = statement.field("receiver");
                let owner = receiver.and_then(|list| list.descendant("type_identifier"));
                let method = part(Inclusion::Named, ItemKind::Helper).labelled(name);
                vec![method.named(owner.map(Node::text))]
            }
            "const_declaration" if statement.descendant("iota").is_some() => {
                vec![part(Inclusion::Named, ItemKind::Variable).named(specs.flat_map(names))]
            }
            "const_declaration" | "var_declaration" | "type_declaration" => {
                specs.map(|spec| declared(spec, statement)).collect()
            }
            _ => vec![Declaration::statement(statement.bytes())],
        };
        // The package's outside tests reach these after a dot.
        let visibility = match place.file.name().starts_with("export") {
            true => NameVisibility::Member,
            false => NameVisibility::Package,
        };
        let settled = |part: Declaration| match hides_a_builtin(&part) {
            true => part.counting_as(Inclusion::Global).visible(visibility),
            false => part.visible(visibility),
        };
        parts.into_iter().map(settled).collect()
    }

    fn spelling<'a>(&self, node: Node<'a>) -> NodeSpelling<'a> {
        match node.kind() {
            "comment" if node.text().starts_with("//go:") || is_expected_output(node) => {
                NodeSpelling::Token(node.text().trim_end().into())
            }
            "interface_type" if node.parts().next().is_none() => NodeSpelling::Token("any".into()),
            _ => NodeSpelling::AsWritten,
        }
    }

    fn rows<'a>(&self, node: Node<'a>) -> Option<Vec<Node<'a>>> {
        let literal = node.parent().filter(|_| node.is("literal_value"))?;
        let kind = literal.field("type")?;
        kind.is_any(&["slice_type", "implicit_length_array_type", "map_type"])
            .then(|| node.parts().collect())
    }

    fn row_number<'a>(&self, statement: Node<'a>) -> Option<&'a str> {
        let range = statement.child("range_clause")?;
        let first = range.field_parts("left").next()?;
        Some(first.text()).filter(|name| !matches!(*name, "_" | "name"))
    }

    fn table_use<'a>(&self, table: Node<'a>) -> Option<TableUse<'a>> {
        let is_ranged_over = table.role() == Some("right") && table.is_in(&["range_clause"]);
        TableUse::of_loop(table.grandparent().filter(|_| is_ranged_over)?)
    }
}

/// The package's production code would use it too.
fn hides_a_builtin(part: &Declaration) -> bool {
    let builtin = pattern!(
        "^(append|cap|clear|close|copy|delete|len|make|max|min|new|panic|recover|true|false|nil|bool|byte|error|rune|string|u?int[0-9]*|float(32|64))$"
    );
    part.names.iter().any(|name| builtin.is_match(name))
}

fn names<'a>(spec: Node<'a>) -> impl Iterator<Item = &'a str> {
    spec.fields("name")
        .map(Node::text)
        .filter(|name| !matches!(*name, "_" | ","))
}

fn declared(spec: Node<'_>, declaration: Node<'_>) -> Declaration {
    let embed = [spec, declaration]
        .into_iter()
        .filter_map(Node::previous_sibling)
        .find(|before| before.text().starts_with("//go:embed"));
    let bytes = embed.unwrap_or(spec).bytes().start..spec.bytes().end;
    // `var _ Reader = (*Fake)(nil)` is only for the compiler.
    let value = spec
        .field("value")
        .filter(|value| !value.text().ends_with(")(nil)"));
    let kind = match spec.kind().starts_with("type") {
        true => ItemKind::Type,
        false => ItemKind::Variable,
    };
    match inclusion_of_value(value) {
        Inclusion::Computed if names(spec).next().is_none() => Declaration::statement(bytes),
        inclusion => Declaration::new(bytes, inclusion, kind).named(names(spec)),
    }
}

fn import(spec: Node<'_>, file: &RepoPath, tree: &SourceTree<'_>) -> Option<Declaration> {
    let module = string_value(spec.field("path")?);
    let usual = pattern!(r"(?:go-)?([^/.]+)(?:[./]v[0-9]+|\.go)?$").captures(&module)?[1]
        .trim_end_matches("-go")
        .replace('-', "");
    // The folder `test-utils` may hold the package `testutil`.
    let support = tree.imported_support(file, &module).unwrap_or_default();
    let stated = support
        .first()
        .and_then(|it| tree.parsed(it, namespace_of).ok());
    let usual = stated.as_deref().and_then(Option::clone).unwrap_or(usual);
    let part =
        |name, taken| Declaration::import(spec.bytes(), name, ModuleImport::new(&module, taken));
    Some(match spec.field("name").map_or(&*usual, Node::text) {
        "_" => part(None, ImportedNames::Nothing).counting_as(Inclusion::Statement),
        "." => part(None, ImportedNames::Wildcard),
        name => part(Some(name), ImportedNames::Members),
    })
}

/// The comment that ends an example, from `Output:` on, is what `go test` compares.
fn is_expected_output(comment: Node<'_>) -> bool {
    let Some(example) = comment.ancestors().find(|outer| {
        outer.is("function_declaration") && outer.field_text("name").starts_with("Example")
    }) else {
        return false;
    };
    let output = pattern!(r"(//|/\*)\s*(?i-u:(unordered )?output:)").find(example.text());
    output.is_some_and(|output| example.bytes().start + output.start() <= comment.bytes().start)
}
