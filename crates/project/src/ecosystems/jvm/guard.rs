//! When each declaration of a Java or Kotlin file is guarded. A class's name leads to its file.

use claimgate_model::evidence::{RepoPath, text::pattern};
use regex::Regex;

use crate::{
    ecosystems::{
        node_kinds::callee,
        test_classes::{
            class_part, classes_in_package, field_part, files_of_class, method_part, named_import,
            wildcard_import,
        },
    },
    guard::{
        Declaration, Enclosure, FileSplitting, GuardRules, ImplicitLoads, ImportedNames, Inclusion,
        ItemKind, ModuleImport, NameVisibility, NodeSpelling, ParsedFile, RunnerConfig,
        StatementPlace, StatementRules, SupportLink, TableUse, ends_with_segments, statements_of,
    },
    outline::{annotation::has_modifier, syntax::Node},
    tree::{SourceTree, Unreadable},
};

pub struct JvmRules;

impl GuardRules for JvmRules {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Statements(Box::new(Self))
    }

    /// The class that an import spells out, though a nearer one may have its name. Kotlin can also
    /// import an extension, whose file may have any name.
    fn links(
        &self,
        import: &ModuleImport,
        file: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<Vec<SupportLink>, Unreadable> {
        let of_a_class = pattern!(r"^([a-z0-9_.]+)\.([A-Z][A-Za-z0-9_]*)").captures(&import.module);
        let [package, class] = match of_a_class {
            Some(path) => path.extract().1,
            None if import.names == ImportedNames::Wildcard => [&*import.module, ""],
            None => [import.module.rsplit_once('.').unwrap_or_default().0, ""],
        };
        let mut files = tree.support_with_stem(class, &["java", "kt"]);
        if file.extension() == "kt" {
            let sources = tree.support_under(tree.project_of(file), &["kt"]);
            files.extend(sources.into_iter().cloned());
        }
        let folder = package.replace('.', "/");
        files.retain(|found| ends_with_segments(found.folder(), &folder));
        Ok(ImportedNames::Nothing.of_each(&files))
    }

    fn runs_imports(&self) -> bool {
        false
    }

    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        if test.extension() == "kt" {
            loads.load(tree.support_beside(test));
        }
        let guarded = pattern!(
            r"(?xs) <(rerunFailingTestsCount|enableAssertions|(?:excludedG|g)roups|forkedProcessTimeoutInSeconds|(?:surefire|failsafe)\.(?:rerun|exclude|timeout)[[:word:]]*)>[^<]*
            | <(exclude|include)>[^<]*(?:Test|IT)[^<]* | \s(-da|-disableassertions)\b
            | \b(maxRetries|enableAssertions|(?:ex|in)clude(?:Tags|Categories|TestsMatching)|junit\.jupiter\.(?:execution\.timeout|extensions|conditions)) [^\n]*"
        );
        loads.settings = RunnerConfig::matches_for(test, tree, guarded)?;
        // JUnit and TestNG read these from the tests' resources, and load the classes that they list.
        let resources = format!("{}/src/test/resources", tree.project_of(test));
        for file in tree.files_under(resources.trim_start_matches('/')) {
            if file.name() == "junit-platform.properties" {
                let config = RunnerConfig::read(file, tree)?;
                loads.settings.extend(config.matches(guarded));
            } else if pattern!(r"META-INF/services/org\.(junit|testng)").is_match(file.as_str()) {
                let list = tree.whole_file(file)?;
                let lines = list.text().lines();
                for class in lines.filter_map(|line| line.trim().rsplit('.').next()) {
                    loads.load_whole(&self.files_named(class, test, tree));
                }
                loads.settings.push(list);
            }
        }
        Ok(loads)
    }

    fn files_named(&self, name: &str, file: &RepoPath, tree: &SourceTree<'_>) -> Vec<RepoPath> {
        files_of_class(name, &["java", "kt"], file, tree)
    }

    fn shares_names(&self) -> bool {
        true
    }

    fn test_detection(&self) -> Option<&'static Regex> {
        Some(pattern!(
            r#""(org\.junit|org\.testng|org\.robolectric|surefire\.|org\.gradle\.test\.worker)"#
        ))
    }
}

impl StatementRules for JvmRules {
    fn members<'a>(&self, outer: Node<'a>) -> Vec<Node<'a>> {
        let body = outer.parts().find(|part| part.kind().ends_with("_body"));
        statements_of(if outer.is_root() { Some(outer) } else { body })
    }

    fn declarations(&self, statement: Node<'_>, place: StatementPlace<'_>) -> Vec<Declaration> {
        let declarators = statement
            .descendants_of(&["variable_declarator", "variable_declaration"])
            .filter(|node| node.ancestors().take(2).any(|outer| outer == statement));
        let names =
            declarators.filter_map(|declarator| Some(declarator.child("identifier")?.text()));
        let hook = Declaration::hook(statement.bytes(), Inclusion::Hook);
        let part = match statement.kind() {
            _ if statement.is_comment() || statement.kind().starts_with("package") => {
                return Vec::new();
            }
            "import_declaration" | "import" => return Vec::from_iter(import(statement, place)),
            "file_annotation" => {
                Declaration::new(statement.bytes(), Inclusion::Prelude, ItemKind::Directive)
            }
            "method_declaration" | "function_declaration" => method_part(statement, place),
            "field_declaration" | "constant_declaration" | "property_declaration" => {
                field_part(statement, names)
            }
            "constructor_declaration" | "secondary_constructor" => hook,
            "companion_object" => hook.with_members().silent(),
            _ if statement.field("name").is_some() => class_part(statement, place),
            _ => Declaration::statement(statement.bytes()),
        };
        let is_top_level =
            place.within == Enclosure::File && part.visibility == NameVisibility::Member;
        let is_extension = statement.child(".").is_some();
        vec![match is_top_level && !is_extension {
            true if has_modifier(statement, "private") => part.visible(NameVisibility::Lexical),
            true => part.visible(NameVisibility::Package),
            false => part,
        }]
    }

    fn spelling<'a>(&self, node: Node<'a>) -> NodeSpelling<'a> {
        match node.kind() {
            "throws" | "final" => NodeSpelling::Ignored,
            "annotation" if node.text().starts_with("@Suppress") => NodeSpelling::Ignored,
            _ => NodeSpelling::AsWritten,
        }
    }

    fn patches(&self, word: &str) -> bool {
        matches!(
            word,
            "mockStatic" | "mockkObject" | "mockkStatic" | "setProperty"
        )
    }

    fn hides_insertions(&self) -> bool {
        true
    }

    /// Those of `@ValueSource` and `@CsvSource`, or of the list that a provider returns.
    fn rows<'a>(&self, node: Node<'a>) -> Option<Vec<Node<'a>>> {
        match node.kind() {
            "element_value_array_initializer" => Some(node.parts().collect()),
            "method_invocation" if matches!(callee(node), "of" | "asList") => {
                Some(node.field("arguments")?.parts().collect())
            }
            _ => None,
        }
    }

    fn table_use<'a>(&self, table: Node<'a>) -> Option<TableUse<'a>> {
        let mut around = table.ancestors().take(3);
        let annotation = around.find(|outer| outer.is("annotation"))?;
        matches!(annotation.field_text("name"), "ValueSource" | "CsvSource")
            .then_some(TableUse::Parameters)
    }
}

fn import(statement: Node<'_>, place: StatementPlace<'_>) -> Option<Declaration> {
    let mut parts = statement.parts();
    let path = parts.next()?.text();
    if statement.child("asterisk").is_some() || statement.child("*").is_some() {
        let classes = classes_in_package(path, "java", place.tree);
        return wildcard_import(statement, path, &classes);
    }
    let part = named_import(statement, path, parts.next().map(Node::text));
    // Kotlin's extensions are used after a dot.
    Some(
        match statement.is("import") && part.name().starts_with(char::is_lowercase) {
            true => part.visible(NameVisibility::Member),
            false => part,
        },
    )
}
