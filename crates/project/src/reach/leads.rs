//! The paths that each file leads to, by its imports, its strings, or as a link.

use std::sync::OnceLock;

use claimgate_model::evidence::{Entry, PathPattern, RepoPath, is_claimgate_file, text::pattern};
use foldhash::{HashMap, fast::RandomState};
use itertools::Itertools;

use super::nodes::ReachCause;
use crate::{
    ecosystems::{CodeLoading, ECOSYSTEMS, Ecosystem, ecosystem_of, ecosystem_of_source, signs},
    tree::{SourceTree, Unreadable, WrittenPath, is_named_as_a_test, name_key},
};

/// A name that more files have, such as `index.md`, means none of them by itself.
const MAX_NAMESAKES: usize = 100;

/// A path that a file leads to. It may be a folder, or not exist.
pub struct Lead {
    pub path: RepoPath,
    pub cause: ReachCause,
}

#[derive(Default)]
pub struct FileLeads {
    pub leads: Vec<Lead>,
    /// Files that it names without their folder.
    pub by_name: Vec<usize>,
    pub prose: Vec<String>,
    pub is_in_doubt: bool,
}

pub struct LeadFinder<'a> {
    tree: &'a SourceTree<'a>,
    files: &'a [(RepoPath, Entry)],
    claims_file: Option<&'a RepoPath>,
    leads: Vec<OnceLock<FileLeads>>,
    by_name: HashMap<&'a str, Vec<usize>>,
    /// The files that are named as tests, by [`name_key`] of their stems.
    tests_by_name: OnceLock<HashMap<String, Vec<usize>>>,
}

impl<'a> LeadFinder<'a> {
    pub fn new(tree: &'a SourceTree<'a>, claims_file: Option<&'a RepoPath>) -> Self {
        let files = tree.snapshot.files();
        let names = tree.files().map(RepoPath::name).zip(0..);
        Self {
            tree,
            files,
            claims_file,
            leads: files.iter().map(|_| OnceLock::new()).collect(),
            by_name: names.into_group_map_with_hasher(RandomState::default()),
            tests_by_name: OnceLock::new(),
        }
    }

    /// Whether a file is the claims file, the schema beside it, or in `.claimgate/`. No reach holds or follows those.
    pub fn is_never_reached(&self, file: &RepoPath) -> bool {
        let is_or_describes = |claims: &RepoPath| {
            file == claims
                || file.name() == "claims.schema.json" && file.folder() == claims.folder()
        };
        self.claims_file.is_some_and(is_or_describes) || is_claimgate_file(file)
    }

    pub fn of(&self, file: usize) -> &FileLeads {
        self.leads[file].get_or_init(|| match self.read_leads(file) {
            Ok(leads) => leads,
            // Whoever gives the tree its contents knows what is missing.
            Err(cause) => FileLeads {
                is_in_doubt: matches!(cause, Unreadable::TooLarge(_)) && is_code(&self.files[file]),
                ..FileLeads::default()
            },
        })
    }

    fn read_leads(&self, file: usize) -> Result<FileLeads, Unreadable> {
        let (tree, stored) = (self.tree, &self.files[file]);
        let (path, mut found) = (&stored.0, FileLeads::default());
        let named = |path: RepoPath| Lead {
            path,
            cause: ReachCause::Names(file),
        };
        if tree.snapshot.link_target(path).is_some() {
            let behind = tree.snapshot.matching(&PathPattern::new(path.clone()));
            let others = behind.into_iter().filter(|(other, _)| other != path);
            found.leads = others.map(|(other, _)| named(other.clone())).collect();
            return Ok(found);
        }
        let is_a_listing = |own: &&dyn Ecosystem| own.conventions().listings.contains(&path.name());
        let is_settings = is_settings(stored);
        let names_paths = || {
            is_settings
                && !signs::is_test_data(path.as_str())
                && !ECOSYSTEMS.iter().any(is_a_listing)
        };
        if !is_code(stored) && !names_paths() || self.is_never_reached(path) {
            return Ok(found);
        }
        let (references, cause) = (tree.references(path)?, ReachCause::Imports(file));
        if let Some(ecosystem) = ecosystem_of(path) {
            for specifier in &references.imports {
                let paths = ecosystem.resolve(tree, path, specifier)?.into_iter();
                found.leads.extend(paths.map(|path| Lead { path, cause }));
            }
        }
        for WrittenPath {
            text: written,
            is_anchored,
        } in &references.paths
        {
            let paths = tree.paths_named(path, written, is_settings || *is_anchored);
            match written.strip_prefix("*.") {
                // Settings list files without using them.
                _ if is_settings || !paths.is_empty() => {}
                Some(extension) => found.prose.push(extension.into()),
                None => found.by_name.extend(self.files_ending_in(written)),
            }
            found.leads.extend(paths.into_iter().map(named));
        }
        for name in &references.test_names {
            found.by_name.extend(self.tests_named(name, file));
        }
        Ok(found)
    }

    /// As in `DOCS / "rates.md"`, where the folder is written elsewhere.
    fn files_ending_in(&self, written: &str) -> Vec<usize> {
        let ending = written.trim_start_matches(['.', '/']);
        let name = written.rsplit('/').next().unwrap_or(written);
        let namesakes = self.by_name.get(name).map_or(&[][..], Vec::as_slice);
        if namesakes.len() > MAX_NAMESAKES || !ending.contains('.') {
            return Vec::new();
        }
        let fits = |&file: &usize| {
            let path = self.tree.path(file);
            path.as_str().ends_with(ending)
                && !is_compiled(path)
                && (namesakes.len() == 1 || is_prose(path))
        };
        namesakes.iter().copied().filter(fits).collect()
    }

    /// The test files that a bare name in a file may mean: its own project's, or else any.
    fn tests_named(&self, name: &str, from: usize) -> Vec<usize> {
        let (tree, project_of) = (self.tree, &self.tree.projects().of_file);
        let by_name = self.tests_by_name.get_or_init(|| {
            let tests = tree.files().positions(is_named_as_a_test);
            let key = |&test: &usize| name_key(tree.path(test).stem());
            tests.into_group_map_by_with_hasher(key, RandomState::default())
        });
        let mut tests = by_name.get(name).cloned().unwrap_or_default();
        let language = |file| ecosystem_of(tree.path(file)).map(|own| own.conventions().name);
        tests.retain(|&test| language(test) == language(from));
        let is_own = |test: &usize| project_of[*test] == project_of[from];
        if tests.iter().any(is_own) {
            tests.retain(is_own);
        }
        tests
    }
}

pub fn is_compiled(file: &RepoPath) -> bool {
    ecosystem_of_source(file).is_some_and(|own| own.conventions().loading == CodeLoading::Compiled)
}

pub fn is_code((path, entry): &(RepoPath, Entry)) -> bool {
    ecosystem_of_source(path).is_some()
        || signs::is_other_code(path)
        || entry.mode == Entry::LINK
        || entry.mode == Entry::EXECUTABLE && path.extension().is_empty()
}

/// Also a manifest, and settings that are written as a program.
pub fn is_settings(file @ (path, entry): &(RepoPath, Entry)) -> bool {
    let is_of_an_ecosystem =
        |own: &dyn Ecosystem| own.conventions().is_manifest(path) || own.is_runner_settings(path);
    entry.is_a_plain_file()
        && (ecosystem_of(path).is_some_and(is_of_an_ecosystem)
            || if is_code(file) {
                signs::is_settings_code(path)
            } else {
                signs::is_settings(path)
            })
}

/// Prose and pictures at the root, and in its `docs` or `doc` folder.
pub fn is_prose(file: &RepoPath) -> bool {
    let prose = pattern!(
        r"(?ix-u) \.( md | markdown | mdx | rst | adoc | asciidoc | rdoc | org | png | jpe?g | gif | svg | webp | avif | pdf )$
        | ^( readme | licen[sc]e | copying | notice | authors | contributors | change(s|log) | history | news ) ([-_]\w+)? (\.txt)?$"
    );
    match file.as_str().split_once('/') {
        None => prose.is_match(file.name()),
        Some(("docs" | "doc", _)) => {
            prose.is_match(file.name())
                || file.extension() == "txt"
                    && ecosystem_of(file).is_none()
                    && !signs::is_settings(file)
        }
        Some(_) => false,
    }
}
