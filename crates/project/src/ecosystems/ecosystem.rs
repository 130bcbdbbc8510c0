//! What an ecosystem says about projects, imports and test files.

use claimgate_model::{
    Regex,
    evidence::{RepoPath, text::pattern},
};
use foldhash::HashMap;

use crate::tree::{SourceTree, Unreadable};

/// A regular expression that is compiled when it is first used.
pub type LazyRegex = fn() -> &'static Regex;

/// The names and signs by which an ecosystem's files are told.
pub struct Conventions {
    pub name: &'static str,
    /// The extensions of its sources.
    pub sources: &'static [&'static str],
    /// The names that make a folder a project. A `*` stands for any text.
    pub manifests: &'static [&'static str],
    /// Lock files and lists of a workspace's members. The paths in them are no dependencies.
    pub listings: &'static [&'static str],
    /// Where a runner's settings may be, seen from a folder above the test.
    pub runner_settings: &'static [&'static str],
    /// The paths of its test files.
    pub test_paths: Option<LazyRegex>,
    /// A file with such a path defines tests only if its text has this.
    pub test_definitions: Option<LazyRegex>,
    /// By this, such a file also acts on other files' tests.
    pub shared_code: Option<LazyRegex>,
    /// An import of a test framework or assertion library.
    pub test_libraries: Option<LazyRegex>,
    pub loading: CodeLoading,
    /// A project's tests also get what the manifests above it declare, as with a `Gemfile`.
    pub inherits_dependencies: bool,
    /// A path needs no quotes, as in `grep Usage README.md`.
    pub has_bare_words: bool,
    /// Its tests are also input to those of other languages, so no reach leaves them out.
    pub is_read_by_other_tests: bool,
}

/// How a test comes by other code.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CodeLoading {
    /// By imports and settings alone.
    Imported,
    /// The runner also loads test support that nothing imports, as pytest does.
    Discovered,
    /// Code is also used by its bare name, as a Java class in its own package.
    Named,
    /// A source counts only where a package that is depended on compiles it.
    Compiled,
}

impl Conventions {
    pub const NONE: Self = Self {
        name: "",
        sources: &[],
        manifests: &[],
        listings: &[],
        runner_settings: &[],
        test_paths: None,
        test_definitions: None,
        shared_code: None,
        test_libraries: None,
        loading: CodeLoading::Named,
        inherits_dependencies: false,
        has_bare_words: false,
        is_read_by_other_tests: false,
    };

    pub fn is_source(&self, file: &RepoPath) -> bool {
        self.sources.contains(&file.extension())
    }

    pub fn is_manifest(&self, file: &RepoPath) -> bool {
        let name = file.name();
        let fits = |manifest: &&str| match manifest.split_once('*') {
            Some((start, end)) => name.starts_with(start) && name.ends_with(end),
            None => name == *manifest,
        };
        self.manifests.iter().any(fits)
    }
}

/// Only `conventions` is required, and a [`Conventions`] is an ecosystem by itself.
pub trait Ecosystem: Sync {
    fn conventions(&self) -> &Conventions;

    /// Whether `code` checks its rows after their loop, through a variable that all turns share.
    fn sees_only_the_last_row(&self, _: &SourceTree<'_>, _file: &RepoPath, _code: &str) -> bool {
        false
    }

    /// Whether this file makes its folder a project. No file may be read for that.
    fn marks_a_project(&self, _: &SourceTree<'_>, file: &RepoPath) -> bool {
        self.conventions().is_manifest(file)
    }

    /// What a source or a runner's settings import, as written. A quick look is enough, since one
    /// import too many only makes a test run once too often.
    fn imports(&self, _file: &RepoPath, _text: &str) -> Vec<String> {
        Vec::new()
    }

    /// The paths that an import may mean. A folder, or a path that a build would write, stands
    /// for its project.
    fn resolve(
        &self,
        _: &SourceTree<'_>,
        _importer: &RepoPath,
        _specifier: &str,
    ) -> Result<Vec<RepoPath>, Unreadable> {
        Ok(Vec::new())
    }

    /// The files that importing a path loads.
    fn loaded_files(&self, _: &SourceTree<'_>, path: RepoPath) -> Vec<RepoPath> {
        vec![path]
    }

    /// The folders of the projects that a manifest depends on, and the other paths that it names.
    /// `None` when that cannot be told.
    fn dependencies(&self, tree: &SourceTree<'_>, manifest: &RepoPath) -> Option<Vec<RepoPath>> {
        dependencies_by_words(self.conventions(), tree, manifest)
    }

    /// The folder of the workspace whose members are installed or built together with this file.
    fn workspace(&self, _: &SourceTree<'_>, _file: &RepoPath) -> Option<RepoPath> {
        None
    }

    /// The files that may hold the settings of a runner which starts in this folder.
    fn runner_settings_in(&self, tree: &SourceTree<'_>, folder: &str) -> Vec<RepoPath> {
        let paths = self.conventions().runner_settings.iter();
        let files = paths.filter_map(|path| tree.file_in(folder, path));
        files.cloned().collect()
    }

    fn is_runner_settings(&self, file: &RepoPath) -> bool {
        let mut paths = self.conventions().runner_settings.iter();
        paths.any(|path| path.rsplit('/').next() == Some(file.name()))
    }

    /// The part of a manifest that holds a runner's settings.
    fn settings_in_manifest(&self, _manifest: &RepoPath, _text: &str) -> String {
        String::new()
    }

    /// Whether a test file also defines code that another could use unnoticed.
    fn shares_code(&self, _file: &RepoPath, text: &str) -> bool {
        let signs = self.conventions().shared_code;
        signs.is_some_and(|signs| signs().is_match(text))
    }

    /// Whether another file says that only tests are built with this one.
    fn is_declared_for_tests(&self, _: &SourceTree<'_>, _file: &RepoPath) -> bool {
        false
    }

    /// The files, in order, whose hooks act on the whole run that holds this test. They may be
    /// another project's.
    fn global_hooks(&self, _: &SourceTree<'_>, _test: &RepoPath) -> Vec<RepoPath> {
        Vec::new()
    }

    /// The other test files whose code runs for this one's tests.
    fn tests_built_with(&self, _: &SourceTree<'_>, _test: &RepoPath) -> Vec<RepoPath> {
        Vec::new()
    }
}

impl Ecosystem for Conventions {
    fn conventions(&self) -> &Conventions {
        self
    }
}

/// For a manifest that is a program, or has no reader: it depends on the paths in it, and on each
/// project of its ecosystem whose name is one of its words.
fn dependencies_by_words(
    conventions: &Conventions,
    tree: &SourceTree<'_>,
    manifest: &RepoPath,
) -> Option<Vec<RepoPath>> {
    let by_name = tree.remember(&projects_by_name, conventions.name, || {
        projects_by_name(conventions, tree)
    });
    let mut manifests = vec![manifest];
    if conventions.inherits_dependencies {
        let projects = tree.projects();
        let around = projects.outwards(projects.holding(manifest)).skip(1);
        let folders = around.map(|project| projects.all[project].folder.as_str());
        let inherited = folders.flat_map(|folder| tree.manifests_at(folder, conventions));
        manifests.extend(inherited.map(|file| tree.path(file)));
    }
    let mut found = Vec::from_iter(by_name.get(ANY_NAME).into_iter().flatten().cloned());
    let mut position = 0;
    while let Some(&manifest) = manifests.get(position) {
        let text = tree.text(manifest).ok()?;
        // As with `eval_gemfile`, the file that it loads is part of it.
        for line in pattern!(r"(?-u:\b)(?:instance_eval|eval|load)[_ (].*").find_iter(&text) {
            for path in tree.paths_named_in(manifest, line.as_str()) {
                let loaded = tree.snapshot.file(path.as_str());
                manifests.extend(loaded.filter(|file| !manifests.contains(file)));
            }
        }
        let members = pattern!(r#"(?m)^workspace:(?:\s+-.*)*|\bapps_path:.*"#);
        let text = members.replace_all(&text, "");
        let words = pattern!("[A-Za-z0-9_./-]+").find_iter(&text);
        let named = words.filter_map(|word| by_name.get(word.as_str()));
        found.extend(named.flatten().cloned());
        found.extend(tree.paths_named_in(manifest, &text));
        position += 1;
    }
    Some(found)
}

/// What a manifest that cannot be read calls its project. It is no word of another manifest.
const ANY_NAME: &str = "*";

/// A project goes by its folder's name, and by the first name that its manifest gives.
fn projects_by_name(
    conventions: &Conventions,
    tree: &SourceTree<'_>,
) -> HashMap<String, Vec<RepoPath>> {
    let given = pattern!(r#"(?-u:\b)(?:name|app)"?\s*[:=]\s*[:"']?([A-Za-z0-9_./-]+)"#);
    let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
    for manifest in tree.manifests_of(conventions) {
        let given = match tree.text(manifest) {
            Ok(text) => given.captures(&text).map(|name| name[1].to_owned()),
            Err(_) => Some(ANY_NAME.into()),
        };
        let folder = RepoPath::new(manifest.folder());
        for name in given.into_iter().chain([folder.name().to_owned()]) {
            by_name.entry(name).or_default().push(folder.clone());
        }
    }
    by_name
}
