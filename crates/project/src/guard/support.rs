//! Finds the test support that an import or a bare name may mean.

use std::{collections::BTreeSet, sync::Arc};

use claimgate_model::evidence::RepoPath;
use foldhash::HashMap;
use itertools::Itertools;

use super::file_items::FILE;
use crate::{
    ecosystems::{ecosystem_of_source, language_of, namespaces, signs},
    tree::{FileRole, SourceTree, Unreadable, is_test_side_by_path},
};

type NamesakeFiles = HashMap<String, Vec<RepoPath>>;

impl SourceTree<'_> {
    /// The files on the test's side that an import may mean. An `index.ts` that only passes a
    /// helper on looks like production code, so the search goes through it.
    pub(crate) fn imported_support(
        &self,
        importer: &RepoPath,
        specifier: &str,
    ) -> Result<Vec<RepoPath>, Unreadable> {
        let find = || {
            let mut files = Vec::new();
            for file in self.resolve(importer, specifier)? {
                if self.role(&file).is_test_side() {
                    files.push(file);
                } else if signs::is_a_package_index(&file) {
                    let behind = || self.support_behind(&file);
                    files.extend((*self.remember(&|| (), file.as_str(), behind)).clone()?);
                }
            }
            Ok(files)
        };
        (*self.remember(&|| (), &format!("{importer}\0{specifier}"), find)).clone()
    }

    fn support_behind(&self, index: &RepoPath) -> Result<BTreeSet<RepoPath>, Unreadable> {
        let passes_on =
            |file: &RepoPath| signs::is_a_package_index(file) && !self.role(file).is_test_side();
        let mut files = self.imported_through(index, passes_on)?;
        files.retain(|file| self.role(file) == FileRole::Support);
        Ok(files)
    }

    /// Without those of the projects inside it.
    pub(crate) fn files_of_project(&self, project: usize) -> impl Iterator<Item = &RepoPath> {
        let files = self.projects().all[project].files.iter();
        files.map(|&file| self.path(file))
    }

    /// The files on the test's side, in a folder and below it, that have one of these extensions.
    pub(crate) fn support_under(&self, folder: &str, extensions: &[&str]) -> Vec<&RepoPath> {
        let is_support =
            |file: &&RepoPath| extensions.contains(&file.extension()) && is_test_side_by_path(file);
        self.files_under(folder).filter(is_support).collect()
    }

    /// The files on the test's side that have this one's folder and extension.
    pub(crate) fn support_beside(&self, test: &RepoPath) -> impl Iterator<Item = &RepoPath> {
        self.directly_in(test.folder()).filter(|file| {
            file.extension() == test.extension()
                && (is_test_side_by_path(file) || self.role(file).is_test_side())
        })
    }

    /// The files on the test's side that have this name before their extension.
    pub(crate) fn support_with_stem(&self, stem: &str, extensions: &[&str]) -> Vec<RepoPath> {
        let by_stem = self.index(sources_by_stem);
        let namesakes = by_stem.get(stem).into_iter().flatten();
        let all = namesakes.filter(|file| {
            extensions.contains(&file.extension()) && self.role(file).is_test_side()
        });
        all.cloned().collect()
    }

    /// The test support that declares a name at its top level, in the projects that `user` is
    /// built with.
    pub(super) fn support_declaring(&self, name: &str, user: &RepoPath) -> Vec<RepoPath> {
        let Some(ecosystem) = ecosystem_of_source(user) else {
            return Vec::new();
        };
        let of_project = |&project: &usize| {
            let folder = self.projects().all[project].folder.as_str();
            self.remember(&declared_names, folder, || declared_names(self, project))
        };
        let all: Arc<Vec<Arc<NamesakeFiles>>> =
            self.remember(&|| (), self.project_of(user), || {
                self.projects_built_with(user)
                    .iter()
                    .map(of_project)
                    .collect()
            });
        let declares_it = |file: &&RepoPath| {
            let items = self.items_of(file);
            items.map_or(true, |it| it.is_whole() || !it.named(FILE, name).is_empty())
        };
        let files = all.iter().filter_map(|names| names.get(name)).flatten();
        let files = files.filter(|file| ecosystem.conventions().is_source(file));
        let files = files.filter(|file| self.may_name(user, name, file));
        nearest_to(user, files.filter(declares_it).cloned().collect())
    }

    /// A name in a namespace needs an import. C# lets the files at a project's top make it for all.
    fn may_name(&self, user: &RepoPath, name: &str, declaring: &RepoPath) -> bool {
        let namespace = self.parsed(declaring, namespaces::namespace_of);
        let Ok(Some(namespace)) = namespace.as_deref() else {
            return true;
        };
        let brings_it_in = |file: &RepoPath| {
            let text = self.text(file);
            text.map_or(true, |text| namespaces::brings_in(&text, namespace, name))
        };
        let (project, question) = (self.project_of(user), |place| {
            format!("{place}\0{namespace}\0{name}")
        });
        let imports_for_all = || {
            let mut at_the_top = self
                .directly_in(project)
                .filter(|file| namespaces::may_import_for_all(file));
            at_the_top.any(brings_it_in)
        };
        *self.remember(&|| (), &question(user.as_str()), || brings_it_in(user))
            || *self.remember(&|| (), &question(project), imports_for_all)
    }
}

/// Of namesakes, those in the nearest folder above `user` that has any and is no test folder.
pub fn nearest_to(user: &RepoPath, mut files: Vec<RepoPath>) -> Vec<RepoPath> {
    let is_a_test_folder =
        |folder: &str| is_test_side_by_path(&RepoPath::new(&format!("{folder}/x")));
    let has_any = |folder: &str| files.iter().any(|file| file.within(folder).is_some());
    let is_nearest = |folder: &&str| !is_a_test_folder(folder) && has_any(folder);
    if files.len() > 1
        && let Some(folder) = user.folders().find(is_nearest)
    {
        files.retain(|file| file.within(folder).is_some());
    }
    files
}

fn sources_by_stem(tree: &SourceTree<'_>) -> NamesakeFiles {
    let sources = tree.files().filter(|file| language_of(file).is_some());
    let named = sources.map(|file| (file.stem().to_owned(), file.clone()));
    named.into_group_map_with_hasher(Default::default())
}

/// What a glance at a project's test support shows it to declare, at any depth.
fn declared_names(tree: &SourceTree<'_>, project: usize) -> NamesakeFiles {
    let sources = tree.files_of_project(project).filter(|file| {
        language_of(file).is_some_and(|language| language.guard.shares_names())
            && signs::hints_at_tests(file)
            && !signs::is_test_data(file.as_str())
    });
    let declared = tree.in_parallel(&Vec::from_iter(sources), |file| {
        let is_support = tree.role(file) == FileRole::Support;
        is_support.then(|| (file, tree.parsed(file, namespaces::declared_names)))
    });
    let mut by_name = NamesakeFiles::default();
    // A file that a sparse clone lacks is unchanged, so it is not the edit.
    for (file, names) in declared.into_iter().flatten() {
        for name in names.iter().flat_map(|names| names.iter()) {
            by_name.entry(name.clone()).or_default().push(file.clone());
        }
    }
    by_name
}
