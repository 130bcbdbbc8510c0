//! A sorted list of files, and which of them an input names.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{Mutex, OnceLock},
};

use foldhash::{HashMap, HashSet};
use sha2::{Digest as _, Sha256};

use super::entry::{Entry, File};
use crate::{
    evidence::{
        Fingerprint, GLOB_CHARACTERS, PathPattern, RepoPath,
        path_pattern::{Search, Steps, literal_start, search},
    },
    locked,
};

/// A link can lead into itself for ever.
const MAX_LINKS_IN_A_ROW: usize = 100;

/// What each symbolic link points at, where that is inside the repository.
pub type Links = BTreeMap<RepoPath, RepoPath>;

#[derive(Debug, Default)]
pub struct FileListing {
    pub files: Vec<File>,
    pub links: Links,
    /// The fingerprint of all the files.
    pub whole: OnceLock<Fingerprint>,
    /// The entries that stand for a folder, with their positions: submodules, and links that do
    /// not point at a plain file.
    folder_links: Vec<(RepoPath, usize)>,
    search: Search,
    positions: OnceLock<HashMap<RepoPath, usize>>,
    /// Many claims share a folder or a lock file.
    fingerprints: Mutex<HashMap<RepoPath, Option<Fingerprint>>>,
}

/// What an input names.
pub struct NamedFiles {
    /// Positions in the listing. Fingerprints depend on their order.
    pub files: Vec<usize>,
    /// The input, and what it becomes behind each link.
    pub inputs: Vec<PathPattern>,
}

impl FileListing {
    pub fn new(files: Vec<File>, links: Links) -> Self {
        let is_a_plain_file = |path: &RepoPath| {
            search::position(&files, path.as_str()).is_some_and(|at| files[at].1.is_a_plain_file())
        };
        let is_a_folder_link = |(path, entry): &File| match entry.mode {
            Entry::LINK => links
                .get(path)
                .is_some_and(|target| !is_a_plain_file(target)),
            mode => mode == Entry::SUBMODULE,
        };
        let numbered = files.iter().zip(0..);
        let folder_links = numbered.filter(|(file, _)| is_a_folder_link(file));
        Self {
            folder_links: folder_links
                .map(|(file, at)| (file.0.clone(), at))
                .collect(),
            files,
            links,
            ..Self::default()
        }
    }

    pub fn position(&self, path: &str) -> Option<usize> {
        let paths = || self.files.iter().map(|(path, _)| path.clone());
        let positions = self.positions.get_or_init(|| paths().zip(0..).collect());
        positions.get(path).copied()
    }

    /// The input's own files, then those that links among them lead to, then those behind the
    /// links and submodules that its pattern passes through.
    pub fn named(&self, input: &PathPattern) -> NamedFiles {
        let mut named = self.with_link_targets(input);
        if self.folder_links.is_empty() {
            return named;
        }
        let mut behind = LinkWalk {
            listing: self,
            files: BTreeSet::new(),
            leads_to_files: BTreeMap::new(),
        };
        for input in &named.inputs {
            behind.pass_folder_links(input, 0);
        }
        for position in &named.files {
            behind.files.remove(position);
        }
        named.files.extend(behind.files);
        named
            .inputs
            .extend(behind.leads_to_files.into_keys().map(PathPattern::new));
        named
    }

    fn with_link_targets(&self, input: &PathPattern) -> NamedFiles {
        let mut named = NamedFiles {
            files: self.directly_named(input),
            inputs: vec![input.clone()],
        };
        let (mut followed, mut next) = (HashSet::default(), 0);
        while !self.links.is_empty() && next < named.files.len() {
            if let Some(target) = self.target_of(named.files[next])
                && followed.insert(target)
            {
                let target = PathPattern::new(target.clone());
                named.files.extend(self.directly_named(&target));
                named.inputs.push(target);
            }
            next += 1;
        }
        named
    }

    fn target_of(&self, position: usize) -> Option<&RepoPath> {
        self.links.get(&self.files[position].0)
    }

    /// A file of that very name wins over a glob. A path inside a submodule names the submodule.
    fn directly_named(&self, input: &PathPattern) -> Vec<usize> {
        let mut found = match self.position(input.literal()) {
            Some(file) => vec![file],
            None => search::named_literally(&self.files, input),
        };
        if found.is_empty() {
            found = self.search.named_as_a_glob(&self.files, input);
        }
        if found.is_empty() {
            let above = self.folder_links_above(input.pattern());
            found.extend(above.filter(|&link| self.files[link].1.mode == Entry::SUBMODULE));
        }
        found
    }

    fn folder_links_above(&self, path: &RepoPath) -> impl Iterator<Item = usize> {
        let folder_links = path
            .folders()
            .filter_map(|folder| search::position(&self.folder_links, folder));
        folder_links.map(|link| self.folder_links[link].1)
    }

    /// The folder links that the input's pattern may pass through.
    fn folder_links_near(&self, input: &PathPattern) -> BTreeSet<usize> {
        let mut near: BTreeSet<usize> = self.folder_links_above(input.pattern()).collect();
        if input.is_glob() && search::named_literally(&self.files, input).is_empty() {
            let below = search::starting_with(&self.folder_links, literal_start(input.literal()));
            near.extend(self.folder_links[below].iter().map(|(_, at)| at));
        }
        near
    }

    /// `None` when the input names no file.
    pub fn fingerprint_of(&self, input: &PathPattern) -> Option<Fingerprint> {
        let known = || locked(&self.fingerprints);
        if let Some(found) = known().get(input.pattern()) {
            return found.clone();
        }
        let positions = self.named(input).files;
        let files = positions.iter().map(|&position| &self.files[position]);
        let found = (!positions.is_empty()).then(|| fingerprint(files));
        known().insert(input.pattern().clone(), found.clone());
        found
    }
}

/// A walk through linked folders. A link counts only when the pattern names a file behind it. A
/// submodule always counts, since its files are not known.
struct LinkWalk<'a> {
    listing: &'a FileListing,
    files: BTreeSet<usize>,
    /// The patterns that have been visited.
    leads_to_files: BTreeMap<RepoPath, bool>,
}

impl LinkWalk<'_> {
    /// Says whether the input names anything behind a folder link.
    fn pass_folder_links(&mut self, input: &PathPattern, depth: usize) -> bool {
        let listing = self.listing;
        let folder_links = listing.folder_links_near(input);
        if folder_links.is_empty() || depth >= MAX_LINKS_IN_A_ROW {
            return false;
        }
        let (steps, mut found) = (Steps::of(input), false);
        for link in folder_links {
            for rest in steps.inside(&listing.files[link].0) {
                let target = listing.target_of(link);
                if target.is_none_or(|target| self.visit(&within(target, &rest), depth + 1)) {
                    self.files.insert(link);
                    found = true;
                }
            }
        }
        found
    }

    /// Takes in all that the input names, and says whether that is anything.
    fn visit(&mut self, input: &PathPattern, depth: usize) -> bool {
        if let Some(known) = self.leads_to_files.get(input.pattern()) {
            return *known;
        }
        let named = self.listing.with_link_targets(input);
        let mut found = !named.files.is_empty();
        self.leads_to_files.insert(input.pattern().clone(), found);
        self.files.extend(named.files);
        found |= self.pass_folder_links(input, depth);
        for target in &named.inputs[1..] {
            self.visit(target, depth + 1);
        }
        self.leads_to_files.insert(input.pattern().clone(), found);
        found
    }
}

/// The pattern `rest`, starting from `folder`.
fn within(folder: &RepoPath, rest: &str) -> PathPattern {
    let folder = if rest.contains(GLOB_CHARACTERS) {
        globset::escape(folder.as_str())
    } else {
        folder.to_string()
    };
    let pattern = format!("{folder}/{rest}");
    PathPattern::new(RepoPath::new(pattern.trim_start_matches('/')))
}

/// Stored in ledgers, so these bytes can never change.
pub fn fingerprint<'a>(files: impl IntoIterator<Item = &'a File>) -> Fingerprint {
    let mut hasher = Sha256::new();
    for (path, entry) in files {
        hasher.update(path.as_str());
        hasher.update([0]);
        hasher.update(entry.mode.to_be_bytes());
        hasher.update(entry.blob.as_bytes());
    }
    Fingerprint::finish(hasher)
}
