//! What the graph of a reach is made of. Files and projects are positions in the tree's lists.

use claimgate_model::evidence::RepoPath;

use crate::tree::SourceTree;

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum ReachNode {
    Test(usize),
    /// A project's own files, and all that they depend on.
    Project(usize),
    /// A project around a reached one: its own files, and what its test support depends on.
    Around(usize),
    /// What one manifest depends on, also when its folder is no project.
    Manifest(usize),
    /// Every project in a folder and below it.
    Within(RepoPath),
    /// One file, and what it depends on.
    File(usize),
    /// A folder that a file names, without the files that hold only tests.
    Folder(RepoPath),
    /// A folder that the test's side names, which can mean the tests in it too.
    FolderWithTests(RepoPath),
    /// The prose with one extension, as `*.md` names it.
    Prose(String),
    /// A file that the test itself runs, which may start a browser or a program.
    TestSide(usize),
    /// The test support of a project that a runner may load unasked, in one ecosystem or in any.
    Support(usize, Option<&'static str>),
    /// The packages of a compiled ecosystem's workspace, any of which may be built into a program.
    Programs(&'static str, RepoPath),
    /// The manifests and lock files of a workspace.
    Manifests(&'static str, RepoPath),
}

/// Why something is reached. Most name the file that says so.
#[derive(Clone, Copy)]
pub enum ReachCause {
    Holds(usize),
    Declares(usize),
    Imports(usize),
    Names(usize),
    Around,
    Inside,
    NoProject(usize),
    Browser(usize),
    Program(usize),
    Doubt(usize),
}

impl ReachCause {
    pub fn in_words(self, tree: &SourceTree<'_>) -> String {
        let (file, words) = match self {
            Self::Around => return "it lies around a reached project".into(),
            Self::Inside => return "it holds sources or tests of the project around it".into(),
            Self::Holds(file) => (file, "is in it"),
            Self::Declares(file) => (file, "depends on it"),
            Self::Imports(file) => (file, "imports it"),
            Self::Names(file) => (file, "names a path in it"),
            Self::NoProject(file) => (file, "has no project of its own language"),
            Self::Browser(file) => (file, "drives a browser"),
            Self::Program(file) => (file, "starts a program"),
            Self::Doubt(file) => (
                file,
                "cannot be read, or has a dependency that cannot be told",
            ),
        };
        format!("{} {words}", tree.path(file))
    }
}

/// What one node adds to a reach.
#[derive(Default)]
pub struct ReachStep {
    /// Positions in a `FileList`: files, and after them the projects' folders.
    pub members: Vec<usize>,
    pub next: Vec<(ReachNode, Option<ReachCause>)>,
}

impl ReachStep {
    pub fn lead_to(&mut self, node: ReachNode) {
        self.next.push((node, None));
    }

    pub fn lead_to_each(&mut self, nodes: impl IntoIterator<Item = ReachNode>) {
        self.next.extend(nodes.into_iter().map(|node| (node, None)));
    }

    pub fn because(&mut self, cause: ReachCause, node: ReachNode) {
        self.next.push((node, Some(cause)));
    }

    pub fn everything(&mut self, cause: ReachCause) {
        self.because(cause, ReachNode::Within(RepoPath::new("")));
    }

    pub fn merged(mut self, other: Self) -> Self {
        self.members.extend(other.members);
        self.next.extend(other.next);
        self
    }
}

pub fn steps_to(nodes: impl IntoIterator<Item = ReachNode>) -> ReachStep {
    let mut step = ReachStep::default();
    step.lead_to_each(nodes);
    step
}

pub fn members_only(files: impl IntoIterator<Item = usize>) -> ReachStep {
    ReachStep {
        members: files.into_iter().collect(),
        next: Vec::new(),
    }
}
