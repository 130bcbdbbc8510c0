//! When each declaration of a C# file is guarded. A class's name leads to its file.

use claimgate_model::evidence::{RepoPath, text::pattern};
use regex::Regex;

use super::CSharp;
use crate::{
    ecosystems::test_classes::{
        class_part, classes_in_package, field_part, files_of_class, method_part, named_import,
        wildcard_import,
    },
    guard::{
        Declaration, FileSplitting, GuardRules, ImplicitLoads, Inclusion, NameVisibility,
        NodeSpelling, ParsedFile, RunnerConfig, StatementPlace, StatementRules, SupportLink,
        TableUse, flattened, statements_of,
    },
    outline::{annotation::has_modifier, syntax::Node},
    tree::{ProjectMap, SourceTree, Unreadable, is_test_side_by_path},
};

const DECORATION: [&str; 4] = [
    "preproc_region",
    "preproc_endregion",
    "preproc_pragma",
    "preproc_nullable",
];

impl GuardRules for CSharp {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Statements(Box::new(Self))
    }

    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let shared = || loaded_for_the_project(test, tree);
        let shared = tree.remember(&loaded_for_the_project, tree.project_of(test), shared);
        let guarded = pattern!(
            r"<(TestCaseFilter|Where|[[:word:]]*Timeout|TreatTestAdapterErrorsAsWarnings|Map[[:word:]]+ToFailed)>[^<]*"
        );
        Ok(ImplicitLoads {
            loaded: (*shared).clone()?,
            settings: RunnerConfig::matches_for(test, tree, guarded)?,
            global_effects: Vec::new(),
        })
    }

    fn files_named(&self, name: &str, file: &RepoPath, tree: &SourceTree<'_>) -> Vec<RepoPath> {
        files_of_class(name, &["cs"], file, tree)
    }

    fn shares_names(&self) -> bool {
        true
    }

    fn test_detection(&self) -> Option<&'static Regex> {
        Some(pattern!(
            r#"(?i-u)"(xunit|nunit\.framework|testhost|Microsoft\.VisualStudio\.TestPlatform)"#
        ))
    }
}

/// What acts on a test without its name being in it: some files of its project, the extension
/// methods of those that it is built with, and the classes that its project file imports for all.
fn loaded_for_the_project(
    test: &RepoPath,
    tree: &SourceTree<'_>,
) -> Result<Vec<SupportLink>, Unreadable> {
    let mut loads = ImplicitLoads::default();
    let acts_unnamed = pattern!(
        r"partial |global using|\[assembly:|SetUpFixture|Assembly(Initialize|Cleanup)|ModuleInitializer|CollectionDefinition"
    );
    for &project in tree.projects_built_with(test).iter() {
        let is_own = project == tree.projects().holding(test);
        // A folder with a `package.json` is still compiled with the project around it.
        let files = match is_own && project != ProjectMap::ROOT {
            true => Vec::from_iter(tree.files_under(tree.project_of(test))),
            false => Vec::from_iter(tree.files_of_project(project)),
        };
        let is_support = |file: &&RepoPath| file.extension() == "cs" && is_test_side_by_path(file);
        for file in files.into_iter().filter(is_support) {
            let extends = tree.parsed(file, has_extension_methods);
            if extends.is_ok_and(|has| *has)
                || is_own && acts_unnamed.is_match(&tree.text_if_any(file)?.unwrap_or_default())
            {
                loads.load([file]);
            }
        }
    }
    let at_the_top = tree.directly_in(tree.project_of(test));
    for manifest in at_the_top.filter(|file| file.extension() == "csproj") {
        let text = tree.text_if_any(manifest)?.unwrap_or_default();
        for class in
            pattern!(r#"<Using\s[^>]*Include="[^"]*?([A-Za-z0-9_]+)""#).captures_iter(&text)
        {
            loads.load_whole(&CSharp.files_named(&class[1], test, tree));
        }
    }
    Ok(loads.loaded)
}

fn has_extension_methods(_: &RepoPath, text: &str) -> bool {
    pattern!(r"\(\s*this ").is_match(text)
}

impl StatementRules for CSharp {
    fn members<'a>(&self, outer: Node<'a>) -> Vec<Node<'a>> {
        let body = outer.field("body").or(outer.is_root().then_some(outer));
        flattened(statements_of(body), |statement| {
            let is_a_namespace = statement.kind().ends_with("namespace_declaration");
            is_a_namespace.then(|| {
                let mut inner = statements_of(statement.field("body").or(Some(statement)));
                inner.retain(|node| node.role() != Some("name"));
                inner
            })
        })
    }

    fn declarations(&self, statement: Node<'_>, place: StatementPlace<'_>) -> Vec<Declaration> {
        let declarators = statement
            .parts_of(&["variable_declaration"])
            .flat_map(Node::parts);
        let names = declarators
            .filter_map(|declarator| declarator.field("name"))
            .map(Node::text);
        vec![match statement.kind() {
            _ if statement.is_comment() || statement.is_any(&DECORATION) => return Vec::new(),
            "using_directive" => return Vec::from_iter(using(statement, place)),
            "global_attribute" => Declaration::hook(statement.bytes(), Inclusion::Global),
            "method_declaration" => method_part(statement, place),
            "field_declaration" => field_part(statement, names),
            "property_declaration" => field_part(statement, [statement.field_text("name")]),
            "constructor_declaration" | "destructor_declaration" => {
                Declaration::hook(statement.bytes(), Inclusion::Hook)
            }
            kind if kind.ends_with("_declaration") && statement.field("name").is_some() => {
                class(statement, place)
            }
            _ => Declaration::statement(statement.bytes()),
        }]
    }

    fn spelling<'a>(&self, node: Node<'a>) -> NodeSpelling<'a> {
        let decorates = |node: Node<'_>| node.is_any(&DECORATION);
        match decorates(node) || node.is("#") && node.next_sibling().is_some_and(decorates) {
            true => NodeSpelling::Ignored,
            false => NodeSpelling::AsWritten,
        }
    }

    /// A method's rows are its attributes.
    fn rows<'a>(&self, node: Node<'a>) -> Option<Vec<Node<'a>>> {
        let is_a_row = |list: &Node<'_>| {
            list.parts().count() == 1
                && pattern!(r"^\[(InlineData|TestCase|DataRow)\(").is_match(list.text())
        };
        node.is("method_declaration")
            .then(|| node.parts().filter(is_a_row).collect())
    }

    fn table_use<'a>(&self, table: Node<'a>) -> Option<TableUse<'a>> {
        table
            .is("method_declaration")
            .then_some(TableUse::Parameters)
    }
}

fn using(statement: Node<'_>, place: StatementPlace<'_>) -> Option<Declaration> {
    let path = statement.parts().last()?.text();
    let part = match statement.child("=").and(statement.field("name")) {
        Some(alias) => named_import(statement, path, Some(alias.text())),
        None => wildcard_import(statement, path, &classes_in_package(path, "cs", place.tree))?,
    };
    Some(match (statement.child("global"), part.inclusion) {
        (None, _) => part,
        (Some(_), Inclusion::Prelude) => part.counting_as(Inclusion::Hook),
        (Some(_), _) => part.visible(NameVisibility::Package),
    })
}

fn class(class: Node<'_>, place: StatementPlace<'_>) -> Declaration {
    // The other parts of a partial class have its name.
    let own_name = has_modifier(class, "partial").then(|| class.field_text("name"));
    let part = class_part(class, place).implying(own_name);
    let collection = pattern!(r#"CollectionDefinition\("([^"]*)""#).captures(class.text());
    if pattern!("SetUpFixture|Assembly(Initialize|Cleanup)|ModuleInitializer")
        .is_match(class.text())
    {
        part.counting_as(Inclusion::Global)
    } else if has_extension_methods(place.file, class.text()) {
        // Its extension methods are called without its name.
        part.counting_as(Inclusion::Hook).silent()
    } else if let Some(collection) = collection {
        part.named([&collection[1]]).visible(NameVisibility::Member)
    } else {
        part
    }
}
