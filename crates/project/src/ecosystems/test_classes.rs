//! What the languages whose tests are methods have in common.

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;

use super::node_kinds::inclusion_of_value;
use crate::{
    guard::{
        Declaration, Enclosure, ImportedNames, Inclusion, ItemKind, ModuleImport, NameVisibility,
        StatementPlace, nearest_to,
    },
    outline::{
        annotation::{Annotation, has_modifier},
        syntax::Node,
    },
    tree::SourceTree,
};

pub fn class_part(class: Node<'_>, place: StatementPlace<'_>) -> Declaration {
    let visibility = match place.within {
        Enclosure::File => NameVisibility::Package,
        _ => NameVisibility::Member,
    };
    Declaration::when_named(class.bytes(), ItemKind::Class)
        .named([class.field_text("name")])
        .visible(visibility)
}

/// A framework calls what is annotated or overrides something, and production code may call any
/// method of a fake.
pub fn method_part(method: Node<'_>, place: StatementPlace<'_>) -> Declaration {
    let name = method.field_text("name");
    let is_named_as_a_hook = pattern!(
        "^(__.*|setUp.*|tearDown.*|run(Test|Bare)?|Dispose(Async)?|InitializeAsync|assert(Pre|Post)Conditions|onNotSuccessfulTest|invokeTestMethod)$"
    );
    let is_hook = is_named_as_a_hook.is_match(name)
        || is_annotated(method)
        || has_modifier(method, "override");
    let is_of_a_fake = place.within == Enclosure::Class && !has_modifier(method, "static");
    let (inclusion, kind) = match (is_hook, is_of_a_fake) {
        (true, _) => (Inclusion::Hook, ItemKind::Hook),
        (false, true) => (Inclusion::Hook, ItemKind::Helper),
        (false, false) => (Inclusion::Named, ItemKind::Helper),
    };
    Declaration::new(method.bytes(), inclusion, kind)
        .named([name])
        .visible(NameVisibility::Member)
}

/// A rule, a mock or an injected value is found by its annotation.
pub fn field_part<'a>(field: Node<'_>, names: impl IntoIterator<Item = &'a str>) -> Declaration {
    let inclusion = match is_annotated(field) || has_modifier(field, "override") {
        true => Inclusion::Hook,
        false => inclusion_of_value(Some(field)),
    };
    Declaration::new(field.bytes(), inclusion, ItemKind::Variable)
        .named(names)
        .visible(NameVisibility::Member)
}

fn is_annotated(member: Node<'_>) -> bool {
    let says_nothing = pattern!(
        "^(Suppress.*|SafeVarargs|Nullable|NonNull|NotNull|Deprecated|JvmStatic|JvmField|Throws|DataProvider|OptIn)$"
    );
    Annotation::all_on(member)
        .iter()
        .any(|annotation| !says_nothing.is_match(annotation.name))
}

/// An import of one name by its qualified path. The classes in that path lead to their files.
pub fn named_import(statement: Node<'_>, path: &str, alias: Option<&str>) -> Declaration {
    let segments = || path.split(['.', '\\']);
    let import = ModuleImport::new(path.trim_start_matches('\\'), ImportedNames::Nothing);
    let last = segments().next_back();
    let classes = segments()
        .rev()
        .skip(1)
        .take(usize::from(path.contains('.')))
        .filter(|segment| segment.starts_with(char::is_uppercase));
    Declaration::import(statement.bytes(), alias.or(last), import).implying(classes.chain(last))
}

/// An import of a whole package. Where its files show what it holds, it counts with those `names`.
/// A well-known library cannot stand in for the code under test, so it never counts.
pub fn wildcard_import(
    statement: Node<'_>,
    package: &str,
    names: &[String],
) -> Option<Declaration> {
    let is_well_known = pattern!(
        r"^(javax?|kotlinx?|org\.(junit|assertj|mockito|hamcrest|testng)|io\.mockk|System|Microsoft|Xunit|NUnit|Moq|NSubstitute|FluentAssertions|Shouldly)(\.|$)"
    );
    let import = ModuleImport::new(package, ImportedNames::Wildcard);
    let last = package.rsplit('.').next();
    let class = last.filter(|last| last.starts_with(char::is_uppercase));
    let part = Declaration::import(statement.bytes(), None, import)
        .labelled(package)
        .implying(class);
    match names {
        _ if is_well_known.is_match(package) => None,
        [] => Some(part),
        _ => Some(part.counting_as(Inclusion::Named).named(names)),
    }
}

/// The test support that is named as a class is, in the projects that `user` is built with.
pub fn files_of_class(
    name: &str,
    extensions: &[&str],
    user: &RepoPath,
    tree: &SourceTree<'_>,
) -> Vec<RepoPath> {
    if !name.starts_with(char::is_uppercase) {
        return Vec::new();
    }
    let mut files = tree.support_with_stem(name, extensions);
    let projects = tree.projects();
    files.retain(|file| {
        tree.projects_built_with(user)
            .contains(&projects.holding(file))
    });
    nearest_to(user, files)
}

/// The names of the files with this extension in the folders that are named like a package's last part.
pub fn classes_in_package(package: &str, extension: &str, tree: &SourceTree<'_>) -> Vec<String> {
    fn last_part(path: &str) -> &str {
        path.rsplit(['.', '/']).next().unwrap_or(path)
    }
    let by_folder = tree.remember(&classes_in_package, extension, || {
        let mut by_folder: HashMap<String, Vec<String>> = HashMap::default();
        for file in tree.files().filter(|file| file.extension() == extension) {
            let classes = by_folder.entry(last_part(file.folder()).into());
            classes.or_default().push(file.stem().into());
        }
        by_folder
    });
    let classes = by_folder.get(last_part(package));
    classes.cloned().unwrap_or_default()
}
