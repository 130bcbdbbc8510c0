//! What a language says about one statement: when it counts, and by which names.

use std::ops::Range;

use claimgate_model::evidence::RepoPath;

/// The first word of an item's label.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum ItemKind {
    Test,
    /// It is compiled or run apart from the file that holds it.
    #[strum(serialize = "doc test")]
    DocTest,
    Group,
    Class,
    Type,
    Helper,
    Fixture,
    Hook,
    Macro,
    Variable,
    Import,
    Statement,
    /// A call such as `rows.pop()`, which counts wherever its name is used.
    #[strum(serialize = "change of")]
    Alteration,
    /// An attribute, annotation or comment that a tool obeys.
    Directive,
    Setting,
    Snapshot,
    File,
}

/// When an item is part of a case's guarded code. Any item also counts when it is named.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inclusion {
    /// Only when it is named: a helper, a constant, an import.
    Named,
    /// A variable whose value calls something. It turns into a `Statement` if that may have effects.
    Computed,
    /// With any other item of its scope, whose names it may change: a wildcard import.
    Prelude,
    /// For every case in its scope, wherever it is written: `setUp`, an autouse fixture.
    Hook,
    /// Likewise, but its place among the others matters: `beforeEach(…)`.
    OrderedHook,
    /// A hook that may also bring tests: PHP's `use SomeTrait`.
    Mixin,
    /// It runs when its scope loads. If it patches something, it counts for the whole file.
    Statement,
    /// For every case of the run, however deep it is written: `pytest_configure`.
    Global,
}

impl Inclusion {
    pub fn always_counts(self) -> bool {
        !matches!(self, Self::Named | Self::Computed | Self::Prelude)
    }
}

/// Who can name an item, beyond the code in its own scope and those who import it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NameVisibility {
    /// Nobody. It also hides the same name of an outer scope.
    Lexical,
    /// Any code of the case, by the bare name: a function of a Go package.
    Package,
    /// Any code of the case, in any way: a method.
    Member,
    /// Any code of the case, by a parameter: a pytest fixture.
    Injected,
}

/// Where a variable's value comes from, which says what a change of it can affect.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ValueOrigin {
    /// It may be another name for a module or a global.
    Unknown,
    /// The file made it, so assigning to it patches nothing else.
    Created,
    /// As `new Cart()`, it was given nothing through which its methods could reach other code.
    SelfContained,
}

/// What an import takes from its module.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ImportedNames {
    /// It only loads it.
    Nothing,
    One(String),
    /// Whatever is named after a dot.
    Members,
    /// Whatever the importing file names.
    Wildcard,
    /// All of it, as when a mock replaces a module.
    Everything,
}

#[derive(Clone, Debug)]
pub struct ModuleImport {
    /// As written.
    pub specifier: String,
    /// The same from whichever folder it is imported.
    pub module: String,
    pub names: ImportedNames,
}

/// A file of test support that is loaded, with what is taken from it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SupportLink {
    pub file: RepoPath,
    pub names: ImportedNames,
}

impl ModuleImport {
    pub fn new(specifier: &str, names: ImportedNames) -> Self {
        Self {
            specifier: specifier.into(),
            module: specifier.into(),
            names,
        }
    }
}

impl ImportedNames {
    pub fn of(&self, file: &RepoPath) -> SupportLink {
        SupportLink {
            file: file.clone(),
            names: self.clone(),
        }
    }

    pub fn of_each<'a>(&self, files: impl IntoIterator<Item = &'a RepoPath>) -> Vec<SupportLink> {
        files.into_iter().map(|file| self.of(file)).collect()
    }
}

/// A statement, or one of the things that it declares.
#[derive(Clone, Debug)]
pub struct Declaration {
    pub bytes: Range<usize>,
    pub inclusion: Inclusion,
    pub kind: ItemKind,
    /// The rest of its label, where that is not its first name.
    pub title: Option<String>,
    pub names: Vec<String>,
    pub visibility: NameVisibility,
    /// An import is compared by what it binds, not by the list that it is written in.
    pub import: Option<Box<ModuleImport>>,
    /// Names that it uses, though its code does not show them as such.
    pub implied: Vec<String>,
    pub origin: ValueOrigin,
    /// `cart`, for the statement `cart.add(1)`.
    pub receiver: Option<String>,
    /// Whether its members are guarded one by one, as those of a Ruby module are.
    pub has_members: bool,
    /// Whether it only leads to other items, and is not compared itself.
    pub is_silent: bool,
    /// Whether it is a test that the outline does not list, such as a doc test.
    pub is_case: bool,
    /// Whether a group's name is more than a title, as the class in RSpec's `describe Pay` is.
    pub is_named_by_code: bool,
}

impl Declaration {
    pub fn new(bytes: Range<usize>, inclusion: Inclusion, kind: ItemKind) -> Self {
        Self {
            bytes,
            inclusion,
            kind,
            title: None,
            names: Vec::new(),
            visibility: NameVisibility::Lexical,
            import: None,
            implied: Vec::new(),
            origin: ValueOrigin::Unknown,
            receiver: None,
            has_members: false,
            is_silent: false,
            is_case: false,
            is_named_by_code: false,
        }
    }

    /// One that counts only for the code that names it.
    pub fn when_named(bytes: Range<usize>, kind: ItemKind) -> Self {
        Self::new(bytes, Inclusion::Named, kind)
    }

    pub fn hook(bytes: Range<usize>, inclusion: Inclusion) -> Self {
        Self::new(bytes, inclusion, ItemKind::Hook)
    }

    pub fn statement(bytes: Range<usize>) -> Self {
        Self::new(bytes, Inclusion::Statement, ItemKind::Statement)
    }

    /// An import that binds `name`, or else may bind anything.
    pub fn import(bytes: Range<usize>, name: Option<&str>, import: ModuleImport) -> Self {
        let inclusion = name.map_or(Inclusion::Prelude, |_| Inclusion::Named);
        Self {
            import: Some(import.into()),
            ..Self::new(bytes, inclusion, ItemKind::Import).named(name)
        }
    }

    pub fn named(mut self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        self.names.extend(names.into_iter().map(Into::into));
        self
    }

    pub fn implying<'a>(mut self, names: impl IntoIterator<Item = &'a str>) -> Self {
        self.implied.extend(names.into_iter().map(str::to_owned));
        self
    }

    pub fn visible(self, visibility: NameVisibility) -> Self {
        Self { visibility, ..self }
    }

    pub fn counting_as(self, inclusion: Inclusion) -> Self {
        Self { inclusion, ..self }
    }

    pub fn with_members(mut self) -> Self {
        self.has_members = true;
        self
    }

    pub fn labelled(mut self, title: &str) -> Self {
        self.title = Some(title.into());
        self
    }

    pub fn being_a_case(mut self) -> Self {
        self.is_case = true;
        self
    }

    pub fn silent(mut self) -> Self {
        self.is_silent = true;
        self
    }

    /// What follows its kind in its label.
    pub fn name(&self) -> &str {
        let module = self.import.as_ref().map(|import| &import.module);
        let name = self.title.as_ref().or(self.names.first()).or(module);
        name.map_or("", String::as_str)
    }
}
