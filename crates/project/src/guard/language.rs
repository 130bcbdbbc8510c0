//! What a language tells the guard.

use std::{borrow::Cow, ops::Range};

use claimgate_model::evidence::RepoPath;
use regex::Regex;

use super::{
    declaration::{Declaration, ImportedNames, ModuleImport, SupportLink},
    file_items::ItemRef,
    split::ParsedFile,
    split_lines::LineStyle,
};
use crate::{
    ecosystems::node_kinds::declaration_of,
    outline::syntax::Node,
    tree::{SourceTree, Unreadable},
};

pub trait GuardRules: Sync {
    fn splitting<'a>(&self, parsed: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a>;

    /// The files of test support that an import in `file` may load.
    fn links(
        &self,
        import: &ModuleImport,
        file: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<Vec<SupportLink>, Unreadable> {
        Ok(import
            .names
            .of_each(&tree.imported_support(file, &import.specifier)?))
    }

    /// Whether a module's statements run when it is imported, even if nothing uses the import.
    fn runs_imports(&self) -> bool {
        true
    }

    fn implicit_loads(
        &self,
        _test: &RepoPath,
        _: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        Ok(ImplicitLoads::default())
    }

    /// The files of test support that a name in `file` may mean with no import.
    fn files_named(&self, _name: &str, _file: &RepoPath, _: &SourceTree<'_>) -> Vec<RepoPath> {
        Vec::new()
    }

    /// Whether a name that a file does not define may mean what any test support declares at its
    /// top level, however that is loaded.
    fn shares_names(&self) -> bool {
        false
    }

    /// Whether production code holds helpers that the tests of other files use.
    fn lends_helpers(&self, _file: &RepoPath, _: &SourceTree<'_>) -> bool {
        false
    }

    /// The file that holds the snapshots of all cases of a test file.
    fn snapshots(&self, _test: &RepoPath, _: &SourceTree<'_>) -> Option<SnapshotFile> {
        None
    }

    /// The ways in which code asks whether a test is running.
    fn test_detection(&self) -> Option<&'static Regex> {
        None
    }

    /// Whether a match of [`Self::test_detection`] at this node is production code that runs.
    fn detects_a_test(&self, node: Node<'_>) -> bool {
        !node.outwards().any(Node::is_comment)
    }
}

pub enum FileSplitting<'a> {
    Statements(Box<dyn StatementRules + 'a>),
    /// For a language with no syntax tree.
    Lines(LineStyle),
}

/// What a runner loads for a test file, though the file does not import it. It is the same for all
/// files of one language in one folder.
#[derive(Default)]
pub struct ImplicitLoads {
    pub loaded: Vec<SupportLink>,
    /// pytest runs `pytest_configure` from a sibling folder's conftest.py too. Only such hooks count.
    /// Sorted.
    pub global_effects: Vec<RepoPath>,
    /// The settings that can turn a failure into a pass.
    pub settings: Vec<ItemRef>,
}

impl ImplicitLoads {
    /// Their hooks and statements count, and their shared names can be used.
    pub fn load<'a>(&mut self, files: impl IntoIterator<Item = &'a RepoPath>) {
        self.loaded.extend(ImportedNames::Nothing.of_each(files));
    }

    /// All their code counts.
    pub fn load_whole<'a>(&mut self, files: impl IntoIterator<Item = &'a RepoPath>) {
        self.loaded.extend(ImportedNames::Everything.of_each(files));
    }
}

pub struct SnapshotFile {
    pub file: RepoPath,
    /// Captures the key and the value of one snapshot.
    pub entry: &'static Regex,
    /// Turns a key into its case's names, joined by spaces, and whatever follows those.
    pub plain_key: fn(&str) -> String,
}

/// What a statement is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enclosure {
    File,
    /// A group of tests, or a class that such groups build on. Its members count when named.
    Suite,
    /// Any other class. Production code may call its methods, so they count with it.
    Class,
}

#[derive(Clone, Copy)]
pub struct StatementPlace<'a> {
    pub tree: &'a SourceTree<'a>,
    pub file: &'a RepoPath,
    pub within: Enclosure,
}

/// How a node enters a hash. Comments, parentheses, semicolons, trailing commas and the kind of
/// quotes are left out for every language.
pub enum NodeSpelling<'a> {
    AsWritten,
    /// It makes no difference, like a type annotation.
    Ignored,
    /// Only what is in it counts.
    Transparent,
    /// It counts as a node of this kind.
    Like(&'static str),
    /// It counts as this one token. A comment that a tool obeys is kept so.
    Token(Cow<'a, str>),
}

/// What takes the rows of a table one by one.
pub enum TableUse<'a> {
    /// The runner, which makes a case of each.
    Parameters,
    Loop {
        statement: Node<'a>,
        body: Node<'a>,
    },
}

impl<'a> TableUse<'a> {
    pub fn of_loop(statement: Node<'a>) -> Option<Self> {
        let body = statement.field("body")?;
        Some(Self::Loop { statement, body })
    }
}

/// The block of a loop, condition or function that has tests in it.
pub struct BlockOfTests<'a> {
    pub block: Node<'a>,
    /// A helper opens a group for it, so its hooks stay inside.
    pub is_a_group: bool,
}

/// For a language that has a syntax tree.
pub trait StatementRules {
    /// The statements of a file, of a group, or of a declaration that has members.
    fn members<'a>(&self, outer: Node<'a>) -> Vec<Node<'a>>;

    /// What a statement or a comment declares. Nothing, if it cannot matter to a test.
    fn declarations(&self, statement: Node<'_>, place: StatementPlace<'_>) -> Vec<Declaration>;

    fn spelling<'a>(&self, _: Node<'a>) -> NodeSpelling<'a> {
        NodeSpelling::AsWritten
    }

    /// The imports that a node inside a statement makes.
    fn imports(&self, _: Node<'_>, _: &RepoPath) -> Vec<ModuleImport> {
        Vec::new()
    }

    /// The node that makes this name a local variable, from that node's end on.
    fn local_declaration<'a>(&self, name: Node<'a>) -> Option<Node<'a>> {
        declaration_of(name)
    }

    /// Declarations that may be written anywhere in the file, such as a mock that is hoisted.
    fn scattered(&self, _root: Node<'_>, _: &RepoPath) -> Vec<Declaration> {
        Vec::new()
    }

    /// The tokens of a text, where the tree does not hold them all.
    fn tokens<'a>(&self, _text: &'a str) -> Option<Vec<&'a str>> {
        None
    }

    /// Whether code changes other code with this word.
    fn patches(&self, _word: &str) -> bool {
        false
    }

    /// Whether the grammar leaves the `{name}` or `$name` of a string in its text.
    fn hides_insertions(&self) -> bool {
        false
    }

    /// Whether no other file imports from this one, though it has no tests.
    fn exports_nothing(&self, _: &RepoPath) -> bool {
        false
    }

    /// Where such a block is a scope of its own: the outermost in `statement` that holds `tests`.
    fn block_of_tests<'a>(
        &self,
        _statement: Node<'a>,
        _tests: Range<usize>,
    ) -> Option<BlockOfTests<'a>> {
        None
    }

    /// The rows of a node that can be a table.
    fn rows<'a>(&self, _: Node<'a>) -> Option<Vec<Node<'a>>> {
        None
    }

    /// How many of those nodes make one row.
    fn row_width(&self, _table: Node<'_>) -> usize {
        1
    }

    /// The variable in which a loop counts its rows.
    fn row_number<'a>(&self, _statement: Node<'a>) -> Option<&'a str> {
        None
    }

    /// What takes the rows of this table, or of the variable that this node names.
    fn table_use<'a>(&self, _: Node<'a>) -> Option<TableUse<'a>> {
        None
    }
}

/// The named children of a node, with its comments, since a tool may obey one.
pub fn statements_of(body: Option<Node<'_>>) -> Vec<Node<'_>> {
    let children = body.into_iter().flat_map(Node::children);
    children.filter(|child| child.is_named()).collect()
}

/// The statements, with each that `inside` opens, such as a namespace, replaced by those in it.
pub fn flattened<'a>(
    mut statements: Vec<Node<'a>>,
    inside: impl Fn(Node<'a>) -> Option<Vec<Node<'a>>>,
) -> Vec<Node<'a>> {
    let mut flat = Vec::new();
    statements.reverse();
    while let Some(statement) = statements.pop() {
        match inside(statement) {
            Some(inner) => statements.extend(inner.into_iter().rev()),
            None => flat.push(statement),
        }
    }
    flat
}
