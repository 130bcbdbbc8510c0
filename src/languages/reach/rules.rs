//! What a language tells the graph.

use super::view::View;
use crate::evidence::RepoPath;

/// How one family of languages finds what its tests depend on.
pub struct Rules {
    pub name: &'static str,
    /// What a source names, from its text alone. `None` when it does not parse.
    pub scan: fn(&RepoPath, &str) -> Option<Vec<Import>>,
    pub resolver: for<'a> fn(&'a View<'a>) -> Box<dyn Resolver + 'a>,
}

/// Something that a source names, before it is looked for in a tree.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Import {
    /// A module, as the language spells it.
    Module(Box<str>),
    /// Every module whose name starts with this, or that this pattern matches.
    Wildcard(Box<str>),
    /// A module that an example in a comment or doc string imports.
    Example(Box<str>),
    /// A string that may be the name of a module or a program.
    Word(Box<str>),
    /// A string that may be the path of a file or folder.
    Path(Box<str>),
    /// An import by a name that is only known when it runs.
    Computed,
    /// The source changes where modules are looked for.
    SearchPath,
}

/// Finds what is named in one tree. Where in doubt, it gives more.
pub trait Resolver: Send + Sync {
    /// Whether a file counts only where it is imported. Any other file is data.
    fn is_source(&self, file: &RepoPath) -> bool;

    /// What running a test needs, besides its own source.
    fn of_test(&self, test: &RepoPath) -> Vec<Need>;

    /// What a source needs, besides the data beside it.
    fn of_source(&self, file: &RepoPath, imports: &[Import]) -> Vec<Need>;

    /// What a [`Need::Unit`] that this resolver gave stands for.
    fn of_unit(&self, kind: &'static str, path: &RepoPath) -> Vec<Need>;

    /// The folder whose sources a file that does not parse may import.
    fn project_of<'p>(&self, file: &'p RepoPath) -> &'p str;
}

/// A node of the graph. A folder is a path too, and the root is the empty one.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Need {
    /// A test, with what its runner loads.
    Test(RepoPath),
    /// A file, with what it imports.
    Source(RepoPath),
    /// A file alone.
    File(RepoPath),
    /// Every source in and below a folder, with what they import.
    Sources(RepoPath),
    /// The files in and below a folder that are not sources.
    Data(RepoPath),
    /// Every file in and below a folder.
    Folder(RepoPath),
    /// A group that the language defines, such as a package: its kind in words, and its path.
    Unit(&'static str, RepoPath),
}

impl Need {
    pub fn source(file: &RepoPath) -> Self {
        Self::Source(file.clone())
    }

    pub fn file(file: &RepoPath) -> Self {
        Self::File(file.clone())
    }

    pub fn sources(folder: &str) -> Self {
        Self::Sources(RepoPath::new(folder))
    }

    pub fn data(folder: &str) -> Self {
        Self::Data(RepoPath::new(folder))
    }

    pub fn folder(folder: &str) -> Self {
        Self::Folder(RepoPath::new(folder))
    }

    pub fn unit(kind: &'static str, path: &str) -> Self {
        Self::Unit(kind, RepoPath::new(path))
    }

    /// The file that this is, when it is no group.
    pub(super) fn as_file(&self) -> Option<&RepoPath> {
        match self {
            Self::Test(file) | Self::Source(file) | Self::File(file) => Some(file),
            _ => None,
        }
    }

    /// A step in a chain of imports.
    pub(super) fn in_words(&self) -> String {
        let (what, path) = match self {
            Self::Test(file) | Self::Source(file) | Self::File(file) => return file.to_string(),
            Self::Sources(folder) => ("every source in", folder),
            Self::Data(folder) => ("the data in", folder),
            Self::Folder(folder) => ("every file in", folder),
            Self::Unit(kind, path) => (*kind, path),
        };
        match path.as_str() {
            "" => format!("({what} the repository's root)"),
            path => format!("({what} {path})"),
        }
    }
}
