//! When each declaration of a C or C++ file is guarded. Macros hide much from the tree, so code is
//! compared by its tokens.

use claimgate_model::evidence::{RepoPath, text::pattern};

use super::{CPP, Cpp, macros::tokens};
use crate::{
    ecosystems::node_kinds::inclusion_of_value,
    guard::{
        Declaration, FileSplitting, GuardRules, ImplicitLoads, ImportedNames, Inclusion, ItemKind,
        ModuleImport, NameVisibility, ParsedFile, StatementPlace, StatementRules, SupportLink,
        ends_with_segments, flattened, nearest_to, statements_of,
    },
    outline::syntax::Node,
    tree::{SourceTree, Unreadable, is_named_as_a_test},
};

impl GuardRules for Cpp {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Statements(Box::new(Self))
    }

    /// The header, and the source of the same name that implements it.
    fn links(
        &self,
        import: &ModuleImport,
        file: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<Vec<SupportLink>, Unreadable> {
        let header = RepoPath::new(import.module.trim_start_matches(['.', '/']));
        let is_in_its_folder = |found: &RepoPath| {
            header.folder().is_empty() || ends_with_segments(found.folder(), header.folder())
        };
        let mut namesakes = tree.support_with_stem(header.stem(), CPP.extensions);
        // `include/kit/checks.h` is implemented in `src/checks.cc`.
        let has_the_header = namesakes.iter().any(is_in_its_folder);
        let may_implement = |found: &RepoPath| {
            has_the_header && !found.extension().starts_with('h') && !is_named_as_a_test(found)
        };
        namesakes
            .retain(|found| found != file && (is_in_its_folder(found) || may_implement(found)));
        Ok(import.names.of_each(&nearest_to(file, namesakes)))
    }

    /// A `main` of the tests' own decides how they run.
    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        let is_a_main = |found: &&RepoPath| {
            found.stem().ends_with("main")
                && CPP.extensions.contains(&found.extension())
                && tree.role(found).is_test_side()
        };
        loads.load(tree.directly_in(test.folder()).filter(is_a_main));
        Ok(loads)
    }
}

impl StatementRules for Cpp {
    fn members<'a>(&self, outer: Node<'a>) -> Vec<Node<'a>> {
        let statements = statements_of(outer.field("consequence").or(Some(outer)));
        flattened(statements, |statement| match statement.kind() {
            "namespace_definition" | "linkage_specification" => {
                let body = statement.field("body")?;
                body.is("declaration_list")
                    .then(|| statements_of(Some(body)))
            }
            "preproc_ifdef" if is_include_guard(statement) => {
                Some(statement.parts().skip(2).collect())
            }
            _ => None,
        })
    }

    fn declarations(&self, statement: Node<'_>, _: StatementPlace<'_>) -> Vec<Declaration> {
        if !statement.is_any(&["preproc_if", "preproc_ifdef"]) {
            return declared(statement).into_iter().collect();
        }
        // A conditional block that only defines names counts when one of them is used.
        let is_branch = |node: Node<'_>| {
            node.kind().starts_with("preproc_if") || node.kind().starts_with("preproc_el")
        };
        let is_code = |part: &Node<'_>| !matches!(part.role(), Some("name" | "condition"));
        let mut inner = flattened(vec![statement], |node| {
            is_branch(node).then(|| node.parts().filter(is_code).collect())
        });
        inner.retain(|node| !node.is("if_statement"));
        let inner = Vec::from_iter(inner.into_iter().filter_map(declared));
        let is_own = |import: &ModuleImport| import.specifier.starts_with('"');
        let runs = |part: &Declaration| {
            part.inclusion != Inclusion::Named || part.import.as_deref().is_some_and(is_own)
        };
        let inclusion = match inner.iter().any(runs) {
            true => Inclusion::Statement,
            false => Inclusion::Named,
        };
        let part = Declaration::new(statement.bytes(), inclusion, ItemKind::Directive);
        let names = inner.iter().flat_map(|part| &part.names);
        vec![part.named(names).visible(NameVisibility::Member)]
    }

    fn tokens<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        let mut all = Vec::new();
        for token in tokens(text).map(|token| token.as_str()) {
            match token.strip_prefix('#') {
                Some(directive) => {
                    let words = tokens(directive)
                        .map(|word| word.as_str())
                        .filter(|word| *word != "\\");
                    all.extend(["#"].into_iter().chain(words).chain(["\n"]));
                }
                None => {
                    all.pop_if(|last| token == "}" && *last == ",");
                    all.push(token);
                }
            }
        }
        Some(all)
    }
}

fn is_include_guard(condition: Node<'_>) -> bool {
    let defines_its_name = condition.parts().nth(1).is_some_and(|first| {
        first.is("preproc_def") && first.field_text("name") == condition.field_text("name")
    });
    condition.child("#ifndef").is_some()
        && defines_its_name
        && condition.field("alternative").is_none()
}

fn declared(statement: Node<'_>) -> Option<Declaration> {
    let part = |inclusion, kind| {
        Declaration::new(statement.bytes(), inclusion, kind).visible(NameVisibility::Member)
    };
    let inner = match statement.kind() {
        "template_declaration" => statement.parts().last()?,
        _ => statement,
    };
    let name = inner
        .field("name")
        .map(|name| name.field("name").unwrap_or(name).text());
    Some(match inner.kind() {
        "comment" => return None,
        "preproc_call" if inner.text().contains("pragma") => return None,
        "preproc_include" => {
            // `<vector>` is no file of the project, and `<kit/checks.h>` may be.
            let path = inner.field_text("path");
            if !path.starts_with('"') && !path.contains('/') {
                return None;
            }
            let import = ModuleImport {
                module: path.trim_matches(['"', '<', '>']).into(),
                ..ModuleImport::new(path, ImportedNames::Nothing)
            };
            let part = Declaration::import(inner.bytes(), None, import);
            part.counting_as(Inclusion::Named).silent()
        }
        // A library's macros expand to others, and a macro in lower case changes code that is included later.
        "preproc_def" | "preproc_function_def"
            if pattern!("^(GTEST|CATCH|INTERNAL|DOCTEST|BOOST|NDEBUG|_)|[a-z]").is_match(name?) =>
        {
            part(Inclusion::Statement, ItemKind::Macro).named(name)
        }
        "preproc_def" | "preproc_function_def" => {
            part(Inclusion::Named, ItemKind::Macro).named(name)
        }
        "using_declaration" if inner.child("namespace").is_some() => {
            part(Inclusion::Prelude, ItemKind::Directive)
        }
        "using_declaration" => part(Inclusion::Named, ItemKind::Directive)
            .named(inner.text().trim_end_matches(';').rsplit([':', ' ']).next()),
        "function_definition"
            if pattern!("operator|^(main|PrintTo)[ (]")
                .is_match(inner.field_text("declarator").split(')').next()?) =>
        {
            part(Inclusion::Hook, ItemKind::Hook)
        }
        "function_definition" => {
            part(Inclusion::Named, ItemKind::Helper).named(declarator_names(inner))
        }
        "declaration" | "type_definition" => {
            let kind = inner.field("type");
            // `Fake fake;` runs a constructor.
            let is_a_bare_object = inner.is("declaration")
                && kind.is_some_and(|kind| !kind.is("primitive_type"))
                && inner.child("function_declarator").is_none()
                && inner.child("init_declarator").is_none();
            let inclusion = match is_a_bare_object {
                true => Inclusion::Computed,
                false => inclusion_of_value(Some(inner)),
            };
            let new_type = kind.and_then(|kind| kind.field("body").and(kind.field("name")));
            let names = declarator_names(inner).chain(new_type.map(Node::text));
            part(inclusion, ItemKind::Variable).named(names)
        }
        "enum_specifier" => {
            let values = inner.descendants_of(&["enumerator"]);
            let names = name
                .into_iter()
                .chain(values.map(|value| value.field_text("name")));
            part(Inclusion::Named, ItemKind::Type).named(names)
        }
        "class_specifier" | "struct_specifier" | "union_specifier" | "alias_declaration"
            if name.is_some() && !inner.field_text("name").contains('<') =>
        {
            part(Inclusion::Named, ItemKind::Type).named(name)
        }
        // The rows of a `TEST_P`, or the types of a `TYPED_TEST`.
        _ => match pattern!(
            r"^(?:INSTANTIATE_[A-Z_]+\s*\([^,]*,|TYPED_TEST_[A-Z_]+\s*\()\s*([A-Za-z0-9_]+)"
        )
        .captures(statement.text())
        {
            Some(found) => part(Inclusion::Named, ItemKind::Variable).named([&found[1]]),
            _ => Declaration::statement(statement.bytes()),
        },
    })
}

/// `x` for `*x = 1`, and both `Fake` and `pay` for `Fake::pay()`.
fn declarator_names<'a>(declaration: Node<'a>) -> impl Iterator<Item = &'a str> {
    let inward = |node: &Node<'a>| match node.kind() {
        "reference_declarator" => node.field("declarator").or(node.parts().next()),
        _ => node.field("declarator"),
    };
    let innermost = declaration
        .fields("declarator")
        .filter_map(move |outer| std::iter::successors(Some(outer), inward).last());
    innermost.flat_map(|name| name.text().split("::"))
}
