//! What `init` asks: which files are tests, and how a workflow should run them.

use claimgate_model::evidence::RepoPath;

use super::index::Index;
use crate::{
    ecosystems::RUNNERS,
    runner::{Ownership, Recipe, TestRunner},
};

/// Tests in these are not the project's own.
const FOREIGN_FOLDERS: [&str; 5] = [
    "node_modules",
    "vendor",
    "third_party",
    "fixtures",
    "testdata",
];

impl Index<'_> {
    /// Whether a file is named or written like one of the project's tests.
    pub fn is_test(&self, file: &RepoPath) -> bool {
        let mut folders = file.folder().split('/');
        !folders.any(|folder| FOREIGN_FOLDERS.contains(&folder))
            && self
                .runner(file)
                .is_some_and(|runner| (runner.is_test)(&self.repository, file))
    }

    /// Whether a file that a report shows as a test has none. A runner may count a helper script.
    pub fn is_a_helper(&self, file: &RepoPath) -> bool {
        self.naming(file).is_by_title && self.repository.declared(file).is_empty()
    }

    /// The recipe of the runner that has the most of these tests. With none, that of the first
    /// runner whose manifest is at the root.
    pub fn recipe(&self, tests: &[RepoPath]) -> Option<Recipe> {
        let mut owned: Vec<Vec<&RepoPath>> = vec![Vec::new(); RUNNERS.len()];
        for test in tests {
            if let Some(owner) = self.owner(test) {
                owned[owner.position].push(test);
            }
        }
        let mut runners = Vec::from_iter(RUNNERS.iter().zip(owned));
        runners.sort_by_key(|(_, tests)| std::cmp::Reverse(tests.len()));
        runners.into_iter().find_map(|(runner, tests)| {
            let folder = match tests.first() {
                Some(test) => self.project_folder(runner.manifests, test),
                None if self.is_usual_at_the_root(runner) => "",
                None => return None,
            };
            let mut recipe = (runner.recipe)(&self.repository, folder)?;
            recipe.folder = folder.into();
            Some(recipe)
        })
    }

    /// The outermost project around a test. A manifest somewhere else, as for the docs, says
    /// nothing about it.
    fn project_folder(&self, manifests: &[&str], test: &RepoPath) -> &str {
        let around = self.repository.above(test, manifests);
        around.last().map_or("", |manifest| manifest.folder())
    }

    /// Whether its manifest is at the root, and it would run some file of the repository.
    fn is_usual_at_the_root(&self, runner: &TestRunner) -> bool {
        let repository = &self.repository;
        let is_its = |file| runner.ownership(repository, file) > Some(Ownership::Possible);
        let mut manifests = runner.manifests.iter();
        manifests.any(|name| repository.has("", name)) && repository.files().any(is_its)
    }
}
