//! The files of a target's modules, and the tests in them.

use std::{collections::hash_map::Entry, sync::Arc};

use claimgate_model::evidence::RepoPath;
use foldhash::HashMap;

use super::targets::{CargoTarget, targets};
use crate::ecosystems::rust::project::module_file;
use crate::{
    outline::ModuleDeclaration,
    runner::{PathNames, RunnerView, TestsOfFile},
};

/// A prefix is the start of the names of a module's tests, such as `auth::token::`.
#[derive(Default)]
pub struct TargetModules {
    /// By prefix. Conditions can give a module several files.
    files: HashMap<String, Vec<RepoPath>>,
    pub prefixes: HashMap<RepoPath, String>,
}

struct RustModule {
    file: RepoPath,
    prefix: String,
    /// Where its submodules are.
    folder: String,
}

/// The files that may hold a test.
pub struct HoldingFiles {
    pub files: Vec<RepoPath>,
    pub prefix_length: usize,
}

impl TargetModules {
    pub fn of(repository: &RunnerView<'_>, target: &CargoTarget) -> Arc<Self> {
        repository.per_file(&target.root, Self::follow)
    }

    fn follow(repository: &RunnerView<'_>, root: &RepoPath) -> Self {
        let mut modules = Self::default();
        let mut level = vec![RustModule {
            file: root.clone(),
            prefix: String::new(),
            folder: root.folder().into(),
        }];
        while !level.is_empty() {
            let files = Vec::from_iter(level.iter().map(|module| &module.file));
            let outlines = repository.in_parallel(&files, |file| repository.outline(file));
            for (module, outline) in std::mem::take(&mut level).into_iter().zip(outlines) {
                let namesakes = modules.files.entry(module.prefix.clone()).or_default();
                namesakes.push(module.file.clone());
                if let Entry::Vacant(unseen) = modules.prefixes.entry(module.file.clone()) {
                    let declared = outline.modules.iter();
                    level.extend(declared.filter_map(|inner| module.child(repository, inner)));
                    unseen.insert(module.prefix);
                }
            }
        }
        modules
    }

    /// Each file that has tests, with their full names.
    pub fn tests(&self, repository: &RunnerView<'_>) -> Vec<TestsOfFile> {
        let mut files = Vec::new();
        for (file, prefix) in &self.prefixes {
            let outline = repository.outline(file);
            let full_name = |(position, _)| prefix.clone() + &outline.names(position).join("::");
            let tests = Vec::from_iter(outline.tests().map(full_name));
            if !tests.is_empty() {
                let file = file.clone();
                files.push(TestsOfFile { file, tests });
            }
        }
        files.sort_by(|one, other| one.file.cmp(&other.file));
        files
    }

    /// The files of the innermost module that a test's name starts with.
    pub fn holders(&self, repository: &RunnerView<'_>, test: &str) -> Option<HoldingFiles> {
        let lengths = test.rmatch_indices("::").map(|(at, _)| at + 2);
        let mut prefix_length = lengths
            .chain([0])
            .find(|&length| self.files.contains_key(&test[..length]))?;
        let (prefix, local) = test.split_at(prefix_length);
        let all = &self.files[prefix];
        let mut files = all.clone();
        files.retain(|file| PathNames::of(repository, file).contains(local));
        if files.is_empty() {
            // A macro may declare a module, whose file is then in the usual place.
            if let Some((module, inner)) = local.split_once("::")
                && let Some(file) = usual_file(repository, all.first()?, module)
                && PathNames::of(repository, file).contains(inner)
            {
                files.push(file.clone());
                prefix_length = test.len() - inner.len();
            } else {
                files.clone_from(all);
            }
        }
        Some(HoldingFiles {
            files,
            prefix_length,
        })
    }
}

impl RustModule {
    fn child(&self, repository: &RunnerView<'_>, declared: &ModuleDeclaration) -> Option<Self> {
        let mut folder = self.folder.clone();
        let mut prefix = self.prefix.clone();
        for inline in &declared.around {
            folder += &format!("/{}", inline.trim_start_matches("r#"));
            prefix += &format!("{inline}::");
        }
        prefix += &format!("{}::", declared.name);
        let file = match &declared.path {
            Some(path) if declared.around.is_empty() => {
                repository.file_in(self.file.folder(), path)
            }
            Some(path) => repository.file_in(&folder, path),
            None => module_file(repository, &folder, &declared.name),
        }?;
        Some(Self {
            file: file.clone(),
            prefix,
            folder: match declared.path {
                Some(_) => file.folder().into(),
                None => format!("{folder}/{}", declared.name.trim_start_matches("r#")),
            },
        })
    }
}

fn usual_file<'a>(
    repository: &RunnerView<'a>,
    parent: &RepoPath,
    module: &str,
) -> Option<&'a RepoPath> {
    let own_folder = format!("{}/{}", parent.folder(), parent.stem());
    module_file(repository, &own_folder, module)
        .or_else(|| module_file(repository, parent.folder(), module))
}

/// The target that compiles a file.
pub struct HomeTarget {
    /// A position in `targets`.
    pub target: usize,
    pub prefix: String,
}

/// For a root its own target, and otherwise the first that has the file, nearest package first.
/// Only as many targets are parsed as it takes.
pub fn home(repository: &RunnerView<'_>, file: &RepoPath) -> Option<HomeTarget> {
    let all = repository.once(targets);
    if let Some(target) = all.iter().rposition(|target| target.root == *file) {
        let prefix = String::new();
        return Some(HomeTarget { target, prefix });
    }
    let mut positions = Vec::from_iter(0..all.len());
    positions.sort_by_key(|&target| {
        file.within(&all[target].package.folder)
            .map_or(usize::MAX, str::len)
    });
    positions.into_iter().find_map(|target| {
        let modules = TargetModules::of(repository, &all[target]);
        let prefix = modules.prefixes.get(file)?.clone();
        Some(HomeTarget { target, prefix })
    })
}
