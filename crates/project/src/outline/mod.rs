//! The tests that a file defines, and the groups around them.

pub(crate) mod annotation;
pub(crate) mod lines;
pub(crate) mod literal;
pub(crate) mod syntax;

use std::{ops::Range, sync::Arc};

use self::syntax::Node;

/// Stands for the part of a name that is filled in when the test runs.
pub const HOLE: char = '\0';

/// Definitions that are nested deeper are left out.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Outline {
    /// In the order of the source, so a group comes before what it holds.
    pub definitions: Vec<Definition>,
    /// The file has a syntax error, or is too large or too deep. Definitions may be missing.
    pub has_errors: bool,
    /// What follows `//go:build`.
    pub build_constraint: Option<String>,
    /// Rust's `mod name;` declarations.
    pub modules: Vec<ModuleDeclaration>,
    /// Whether a Rust doc comment holds a code block.
    pub has_doc_tests: bool,
    /// Other files can declare expected failures through it, as by `export const broken = test.fails`.
    pub lends_expected_failures: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// It may hold subtests or sections.
    Test,
    /// A class, module, suite or `describe`. It may hold no test.
    Group,
}

/// What the source says about one test or group. [`Outline::is_marked`] looks around it too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Skipped, disabled or ignored, perhaps only under a condition.
    Skip,
    Todo,
    ExpectedFailure,
    /// It runs once for each row of a table.
    Parametrised,
    /// JUnit's `@RepeatedTest`.
    Repeated,
    /// A macro or decorator may turn it into several tests with other names.
    Generated,
    /// No space stands between its name and its group's, as in RSpec's `Shop#pay`.
    Glued,
    /// Its name starts with its group's, as in gtest's `Suite.Test`.
    Dotted,
    /// A class with a base, which may give it tests from another file.
    Inherits,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Span {
    pub bytes: Range<usize>,
    /// The first line, counted from 1.
    pub line: u64,
}

/// A test or a group.
#[derive(Clone, Debug)]
pub struct Definition {
    pub kind: Kind,
    /// As written, such as `accepts %i scopes`, with its white space. A computed part is a [`HOLE`].
    pub name: String,
    /// The name, with a [`HOLE`] also for each placeholder that a table fills in.
    pub pattern: String,
    /// What reports may show in place of the name.
    pub display_name: Option<String>,
    /// The package or namespace that a Java, Kotlin or C# definition is in, with dots.
    pub namespace: Arc<str>,
    /// The macro that defines a C++ test, with its arguments.
    pub macro_call: String,
    /// The position of the definition around it.
    pub parent: Option<usize>,
    /// With its decorators or attributes.
    pub span: Span,
    /// Where the name is written.
    pub name_bytes: Range<usize>,
    pub marks: Vec<Mark>,
    /// Every whole run reports it: no condition, loop or function stands around it, its name is
    /// not computed, and its runner collects it and its groups by default.
    pub is_certain: bool,
    /// A condition, loop or function stands around it, so it may run any number of times.
    pub may_repeat: bool,
}

/// `mod name;`, whose body is in another file. One that may have several files is listed for each.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ModuleDeclaration {
    /// The inline modules around it.
    pub around: Vec<String>,
    pub name: String,
    /// Its `#[path]`.
    pub path: Option<String>,
}

impl Definition {
    pub(crate) fn new(kind: Kind, name: &str, span: Span, name_bytes: Range<usize>) -> Self {
        Self {
            kind,
            name: name.to_owned(),
            pattern: name.to_owned(),
            display_name: None,
            namespace: Arc::default(),
            macro_call: String::new(),
            parent: None,
            span,
            name_bytes,
            marks: Vec::new(),
            is_certain: true,
            may_repeat: false,
        }
    }

    /// The one that is `whole`, and is called what `name` says.
    pub(crate) fn of(kind: Kind, whole: Node<'_>, name: Node<'_>) -> Self {
        Self::new(kind, name.text(), whole.span(), name.bytes())
    }

    pub fn has(&self, mark: Mark) -> bool {
        self.marks.contains(&mark)
    }

    pub(crate) fn mark(&mut self, marks: impl IntoIterator<Item = Mark>) {
        for mark in marks {
            if !self.has(mark) {
                self.marks.push(mark);
            }
        }
    }

    pub(crate) fn mark_if(&mut self, mark: Mark, applies: bool) {
        self.mark(applies.then_some(mark));
    }
}

impl Outline {
    /// The tests, each with its position among the definitions.
    pub fn tests(&self) -> impl Iterator<Item = (usize, &Definition)> {
        let all = self.definitions.iter().enumerate();
        all.filter(|(_, definition)| definition.kind == Kind::Test)
    }

    /// A definition with those around it, outermost first.
    pub fn path(&self, index: usize) -> Vec<&Definition> {
        let mut path = Vec::from_iter(self.outwards(index).map(|at| &self.definitions[at]));
        path.reverse();
        path
    }

    /// The names along [`Self::path`].
    pub fn names(&self, index: usize) -> Vec<&str> {
        let path = self.path(index).into_iter();
        path.map(|part| part.name.as_str()).collect()
    }

    /// Those names joined by `separator`, after the namespace.
    pub(crate) fn qualified(&self, index: usize, separator: &str) -> String {
        let names = self.names(index).join(separator);
        match &*self.definitions[index].namespace {
            "" => names,
            namespace => format!("{namespace}.{names}"),
        }
    }

    /// The groups, each with its position among the definitions.
    pub(crate) fn groups(&self) -> impl Iterator<Item = (usize, &Definition)> {
        let all = self.definitions.iter().enumerate();
        all.filter(|(_, definition)| definition.kind == Kind::Group)
    }

    /// Whether the definition, or one around it, has the mark.
    pub fn is_marked(&self, index: usize, mark: Mark) -> bool {
        self.outwards(index)
            .any(|at| self.definitions[at].has(mark))
    }

    fn outwards(&self, index: usize) -> impl Iterator<Item = usize> {
        let first = (index < self.definitions.len()).then_some(index);
        std::iter::successors(first, |&at| self.definitions[at].parent)
    }

    /// The innermost definition that holds this byte.
    pub(crate) fn around(&self, byte: usize) -> Option<usize> {
        let all = &self.definitions;
        let started = all.partition_point(|found| found.span.bytes.start <= byte);
        let mut outwards = self.outwards(started.checked_sub(1)?);
        outwards.find(|&at| all[at].span.bytes.contains(&byte))
    }

    /// Whether `outer` is the innermost definition around a node.
    pub(crate) fn is_directly_in(&self, node: Node<'_>, outer: Node<'_>) -> bool {
        let around = self.around(node.bytes().start);
        around.is_some_and(|at| self.definitions[at].span.bytes == outer.bytes())
    }

    /// Adds a definition inside the one whose span holds its start. They must come in the order
    /// of the source. Returns its position, unless it is too deep or has no name.
    pub(crate) fn push(&mut self, mut definition: Definition) -> Option<usize> {
        definition.parent = self.around(definition.span.bytes.start);
        let depth = definition.parent.map_or(0, |at| self.outwards(at).count());
        if depth >= MAX_DEPTH || definition.name.trim().is_empty() {
            return None;
        }
        let parent = definition.parent.map(|parent| &self.definitions[parent]);
        definition.may_repeat = !definition.is_certain;
        definition.is_certain &= !definition.name.contains(HOLE)
            && parent.is_none_or(|parent| parent.is_certain && parent.kind == Kind::Group);
        self.definitions.push(definition);
        Some(self.definitions.len() - 1)
    }

    /// Marks the innermost definition around a byte, or else every outermost one.
    pub(crate) fn mark_around(&mut self, byte: usize, mark: Mark) {
        match self.around(byte) {
            Some(index) => self.definitions[index].mark([mark]),
            None => {
                let all = self.definitions.iter_mut();
                let outermost = all.filter(|found| found.parent.is_none());
                outermost.for_each(|definition| definition.mark([mark]));
            }
        }
    }

    /// Around an error, the parser guesses.
    pub(crate) fn with_errors(mut self) -> Self {
        self.has_errors = true;
        for definition in &mut self.definitions {
            definition.is_certain = false;
        }
        self
    }
}

impl Extend<Definition> for Outline {
    fn extend<I: IntoIterator<Item = Definition>>(&mut self, definitions: I) {
        for definition in definitions {
            self.push(definition);
        }
    }
}
