//! Which project a file belongs to, which files an import means, and where a runner's settings are.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use claimgate_model::evidence::RepoPath;
use foldhash::HashMap;
use itertools::Itertools;

use super::{SourceTree, Unreadable};
use crate::ecosystems::{
    Conventions, ECOSYSTEMS, Ecosystem, ecosystem_of, ecosystem_of_source, signs,
};

/// A folder with a manifest, a Go package, or the repository's root.
pub(crate) struct ProjectFolder {
    pub folder: RepoPath,
    /// Positions among the projects. The root is its own parent.
    pub parent: usize,
    pub children: Vec<usize>,
    /// Positions in the snapshot, without the files of the projects inside it.
    pub files: Vec<usize>,
    /// Those of them that are directly in its folder.
    pub top_files: Vec<usize>,
    pub ecosystems: Vec<&'static dyn Ecosystem>,
}

impl ProjectFolder {
    pub fn is_of(&self, conventions: &Conventions) -> bool {
        let mut own = self.ecosystems.iter();
        own.any(|own| own.conventions().name == conventions.name)
    }
}

/// A tree's projects. They follow from its paths alone.
#[derive(Default)]
pub(crate) struct ProjectMap {
    /// Sorted by folder, so the root comes first.
    pub all: Vec<ProjectFolder>,
    /// The project of each file of the snapshot.
    pub of_file: Vec<usize>,
    by_folder: HashMap<RepoPath, usize>,
    /// Positions in the snapshot by their folder, also of those among test data.
    manifests: BTreeMap<String, Vec<usize>>,
}

impl ProjectMap {
    pub const ROOT: usize = 0;

    fn of(tree: &SourceTree<'_>) -> Self {
        let mut marked = BTreeMap::from([("", Vec::new())]);
        let mut map = Self::default();
        for (at, file) in tree.files().enumerate() {
            for (position, ecosystem) in ECOSYSTEMS.iter().enumerate() {
                if !ecosystem.marks_a_project(tree, file) || signs::is_installed(file) {
                    continue;
                }
                if ecosystem.conventions().is_manifest(file) {
                    let beside = map.manifests.entry(file.folder().into());
                    beside.or_default().push(at);
                }
                if !signs::is_test_data(file.as_str()) {
                    let own: &mut Vec<usize> = marked.entry(file.folder()).or_default();
                    own.extend((!own.contains(&position)).then_some(position));
                }
            }
        }
        for (position, (folder, ecosystems)) in marked.into_iter().enumerate() {
            let folder = RepoPath::new(folder);
            let parent = map.holding(&folder);
            if let Some(parent) = map.all.get_mut(parent) {
                parent.children.push(position);
            }
            map.by_folder.insert(folder.clone(), position);
            map.all.push(ProjectFolder {
                folder,
                parent,
                children: Vec::new(),
                files: Vec::new(),
                top_files: Vec::new(),
                ecosystems: ecosystems.into_iter().map(|at| ECOSYSTEMS[at]).collect(),
            });
        }
        for (position, file) in tree.files().enumerate() {
            let project = map.holding(file);
            let own = &mut map.all[project];
            own.files.push(position);
            if own.folder.as_str() == file.folder() {
                own.top_files.push(position);
            }
            map.of_file.push(project);
        }
        map
    }

    pub fn at(&self, folder: &str) -> Option<usize> {
        self.by_folder.get(folder).copied()
    }

    /// The innermost project above a path, which need not exist.
    pub fn holding(&self, path: &RepoPath) -> usize {
        let mut above = path.folders().filter_map(|folder| self.at(folder));
        above.next().unwrap_or(Self::ROOT)
    }

    /// A project and those around it, innermost first.
    pub fn outwards(&self, project: usize) -> impl Iterator<Item = usize> {
        let parent = |&inner: &usize| (inner != Self::ROOT).then(|| self.all[inner].parent);
        std::iter::successors(Some(project), parent)
    }

    /// The projects in a folder and below it.
    pub fn within(&self, folder: &str) -> impl Iterator<Item = usize> {
        let first = self.all.partition_point(|one| one.folder.as_str() < folder);
        let alike = (first..self.all.len())
            .take_while(move |&at| self.all[at].folder.as_str().starts_with(folder));
        alike.filter(move |&at| {
            let own = &self.all[at].folder;
            own.as_str() == folder || own.within(folder).is_some()
        })
    }

    pub fn folders_within(&self, folder: &str) -> impl Iterator<Item = RepoPath> {
        self.within(folder).map(|at| self.all[at].folder.clone())
    }
}

impl<'a> SourceTree<'a> {
    pub(crate) fn projects(&self) -> &ProjectMap {
        self.projects.get_or_init(|| ProjectMap::of(self))
    }

    /// The folder of the innermost project that holds a path, which need not exist.
    pub fn project_of(&self, file: &RepoPath) -> &str {
        let projects = self.projects();
        projects.all[projects.holding(file)].folder.as_str()
    }

    /// The positions of a file's project, of those that it depends on, and of those around these.
    /// Where a dependency cannot be told, that is all of them.
    pub(crate) fn projects_built_with(&self, file: &RepoPath) -> Arc<BTreeSet<usize>> {
        let (projects, own) = (self.projects(), self.projects().holding(file));
        let find = || {
            let (mut found, mut pending) = (BTreeSet::from([own]), vec![own]);
            while let Some(project) = pending.pop().map(|position| &projects.all[position]) {
                for ecosystem in &project.ecosystems {
                    for manifest in
                        self.manifests_at(project.folder.as_str(), ecosystem.conventions())
                    {
                        let paths = ecosystem.dependencies(self, self.path(manifest))?;
                        let project_at = |path: &RepoPath| {
                            projects.at(path.as_str()).unwrap_or(projects.holding(path))
                        };
                        pending.extend(paths.iter().map(project_at).filter(|&it| found.insert(it)));
                    }
                }
            }
            Some(found.iter().flat_map(|&it| projects.outwards(it)).collect())
        };
        self.remember(&|| (), self.project_of(file), || {
            find().unwrap_or_else(|| (0..projects.all.len()).collect())
        })
    }

    pub(crate) fn is_project(&self, folder: &str) -> bool {
        self.projects().at(folder).is_some()
    }

    /// Those of an ecosystem's projects, and of its modules that only have a name like `fixtures`.
    pub(crate) fn manifests_of(&self, conventions: &Conventions) -> Vec<&'a RepoPath> {
        let folders = self.projects().manifests.keys();
        let real = folders.filter(|folder| !signs::is_test_data(folder));
        let files = real.flat_map(|folder| self.manifests_at(folder, conventions));
        files.map(|file| self.path(file)).collect()
    }

    /// Their positions. The folder need not be a project.
    pub(crate) fn manifests_at(&self, folder: &str, conventions: &Conventions) -> Vec<usize> {
        let all = self.projects().manifests.get(folder).into_iter().flatten();
        let own = all.filter(|&&file| conventions.is_manifest(self.path(file)));
        own.copied().collect()
    }

    /// The files of the tree that a file's imports may mean, each once.
    pub fn imported_files(&self, file: &RepoPath) -> Result<BTreeSet<RepoPath>, Unreadable> {
        let mut files = BTreeSet::new();
        for specifier in &self.references(file)?.imports {
            files.extend(self.resolve(file, specifier)?);
        }
        Ok(files)
    }

    /// What a file imports, and in turn what each of those imports that `passes_on` accepts.
    pub(crate) fn imported_through(
        &self,
        start: &RepoPath,
        passes_on: impl Fn(&RepoPath) -> bool,
    ) -> Result<BTreeSet<RepoPath>, Unreadable> {
        let (mut found, mut pending) = (BTreeSet::new(), vec![start.clone()]);
        while let Some(file) = pending.pop() {
            for import in self.imported_files(&file)? {
                if import != *start && found.insert(import.clone()) && passes_on(&import) {
                    pending.push(import);
                }
            }
        }
        Ok(found)
    }

    /// Every file of the tree that an import may mean. It is empty for a package from outside.
    pub fn resolve(
        &self,
        importer: &RepoPath,
        specifier: &str,
    ) -> Result<Vec<RepoPath>, Unreadable> {
        let Some(ecosystem) = ecosystem_of(importer) else {
            return Ok(Vec::new());
        };
        let paths = ecosystem.resolve(self, importer, specifier)?.into_iter();
        let loaded = paths.flat_map(|path| ecosystem.loaded_files(self, path));
        let real = loaded.map(|path| self.behind_links(path));
        let files = real.filter(|path| self.has("", path.as_str()));
        Ok(files.sorted().dedup().collect())
    }

    /// The files above a test that may hold its runner's settings, nearest first.
    pub fn runner_settings(&self, test: &RepoPath) -> Vec<&'a RepoPath> {
        let Some(ecosystem) = ecosystem_of_source(test) else {
            return Vec::new();
        };
        let mut found = Vec::new();
        for folder in test.folders() {
            for file in self.runner_settings_in(ecosystem, folder).iter() {
                found.extend(self.snapshot.file(file.as_str()));
            }
        }
        found
    }

    pub(crate) fn runner_settings_in(
        &self,
        ecosystem: &dyn Ecosystem,
        folder: &str,
    ) -> Arc<Vec<RepoPath>> {
        let question = format!("{} {folder}", ecosystem.conventions().name);
        self.remember(&|| (), &question, || {
            ecosystem.runner_settings_in(self, folder)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::tree::testing::Files;

    /// Each import of the first file, with the files that it means.
    #[track_caller]
    fn assert_means(files: &[(&str, &str)], imports: &[(&str, &str)]) {
        let (importer, files) = (RepoPath::new(files[0].0), Files::new(files));
        for (specifier, expected) in imports {
            let found = files.tree().resolve(&importer, specifier).unwrap();
            let found = Vec::from_iter(found.iter().map(RepoPath::as_str)).join(" ");
            assert_eq!(found, *expected, "{specifier}");
        }
    }

    #[test]
    fn javascript_imports() {
        let till = r#"{"name": "@acme/till", "main": "dist/index.js",
            "exports": {"./x/*": {"import": "./esm/*.js", "require": ["./cjs/*.cjs"]}}}"#;
        let vite = "export default { resolve: { alias: { '@kit': path.resolve(__dirname, 'test', 'kit'), \
            one: fileURLToPath(new URL('./db.js', import.meta.url)) } }, x: [{ find: /^two/, replacement: './test' }] }";
        let manifest = r##"{"imports": {"#db": "./db.js"}, "jest": {"moduleNameMapper": {"^t/(.*)$": "<rootDir>/test/$1"}}}"##;
        assert_means(
            &[
                ("app/test/a.test.ts", ""),
                ("app/package.json", manifest),
                ("app/vite.config.ts", vite),
                (
                    "app/tsconfig.json",
                    r#"{"extends": ["../base", "./tsconfig.json"], /* why */}"#,
                ),
                (
                    "base.json",
                    r#"{"compilerOptions": {"baseUrl": "src", "paths": {"@lib/*": ["lib/*"]}}}"#,
                ),
                ("app/db.js", ""),
                ("app/test/kit/index.ts", ""),
                ("app/linked", "-> ../src"),
                ("src/lib/pay.ts", ""),
                ("till/package.json", till),
                ("till/src/index.ts", ""),
                ("till/esm/sum.js", ""),
                ("till/cjs/sum.cjs", ""),
            ],
            &[
                ("./kit", "app/test/kit/index.ts"),
                ("../../src/lib/pay.js?raw", "src/lib/pay.ts"),
                ("../linked/lib/pay", "src/lib/pay.ts"),
                ("@lib/pay", "src/lib/pay.ts"),
                ("lib/pay", "src/lib/pay.ts"),
                ("#db", "app/db.js"),
                ("~/db", "app/db.js"),
                ("one", "app/db.js"),
                ("@kit", "app/test/kit/index.ts"),
                ("two/kit", "app/test/kit/index.ts"),
                ("t/kit", "app/test/kit/index.ts"),
                ("@acme/till", "till/src/index.ts"),
                ("@acme/till/x/sum", "till/cjs/sum.cjs till/esm/sum.js"),
                ("lodash", ""),
            ],
        );
    }

    #[test]
    fn a_python_name_is_looked_for_further_away_only_when_it_is_not_near() {
        let files = "a/tests/test_a.py a/setup.py a/tests/helpers.py b/tests/helpers.py a/src/acme/__init__.py \
            a/app/x.py b/app/__init__.py libs/t/acme/till.py libs/m/money.py b/inner/__init__.py b/inner/money.py b/json.py";
        assert_means(
            &Vec::from_iter(files.split_whitespace().map(|path| (path, ""))),
            &[
                ("helpers", "a/tests/helpers.py"),
                (".helpers", "a/tests/helpers.py"),
                ("..src.acme", "a/src/acme/__init__.py"),
                ("acme", "a/src/acme/__init__.py"),
                ("acme.till", "libs/t/acme/till.py"),
                ("money", "libs/m/money.py"),
                ("app", ""),
                ("json", ""),
                (".....x", ""),
            ],
        );
    }

    #[test]
    fn go_packages_and_rust_modules() {
        assert_means(
            &[
                ("a_test.go", ""),
                ("go.mod", "module x.dev/a"),
                ("b/b.go", ""),
                ("b/b_test.go", ""),
                ("b/c/c.go", ""),
            ],
            &[("x.dev/a/b", "b/b.go"), ("b", "")],
        );
        assert_means(
            &[
                ("tests/a.rs", ""),
                ("tests/kit/mod.rs", ""),
                ("tests/a/b/c.rs", ""),
            ],
            &[
                ("kit", "tests/kit/mod.rs"),
                ("b::c", "tests/a/b/c.rs"),
                ("kit/mod.rs", "tests/kit/mod.rs"),
            ],
        );
    }

    #[test]
    fn settings_that_the_clone_lacks_are_an_error() {
        let files = Files::new(&[("tsconfig.json", "{}")]).without_content("tsconfig.json");
        let error = files
            .tree()
            .resolve(&RepoPath::new("a.ts"), "@lib/a")
            .unwrap_err();
        assert!(error.is_missing());
    }

    #[test]
    fn a_runners_settings_are_found_above_the_test() {
        let files = Files::new(&[
            (
                "a/package.json",
                r#"{"scripts": {"test": "jest --config config/unit.js"}}"#,
            ),
            ("a/config/unit.js", ""),
            ("a/pytest.toml", ""),
            ("b/jest.config.js", ""),
            ("karma.conf.js", ""),
        ]);
        let of = |test| {
            Vec::from_iter(
                files
                    .tree()
                    .runner_settings(&RepoPath::new(test))
                    .into_iter()
                    .map(RepoPath::as_str),
            )
        };
        assert_eq!(
            of("a/t/a.test.js"),
            ["a/config/unit.js", "a/package.json", "karma.conf.js"]
        );
        assert_eq!(of("a/test_a.py"), ["a/pytest.toml"]);
    }
}
