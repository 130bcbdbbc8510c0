//! The paths that differ between two trees, and which of them belong to an input.

use std::sync::{Arc, Mutex};

use foldhash::HashMap;

use super::Snapshot;
use crate::{
    evidence::{
        PathPattern, RepoPath,
        path_pattern::{Search, search},
    },
    locked,
};

/// What has changed on the way to one snapshot. Every question must pass that same snapshot.
#[derive(Debug, Default)]
pub struct ChangedPaths {
    paths: Vec<RepoPath>,
    search: Search,
    /// Many claims share a folder, and so its list.
    by_input: Mutex<HashMap<RepoPath, Arc<[RepoPath]>>>,
}

impl FromIterator<RepoPath> for ChangedPaths {
    fn from_iter<I: IntoIterator<Item = RepoPath>>(paths: I) -> Self {
        let mut paths = Vec::from_iter(paths);
        paths.sort();
        Self {
            paths,
            ..Self::default()
        }
    }
}

impl std::ops::Deref for ChangedPaths {
    type Target = [RepoPath];

    fn deref(&self) -> &[RepoPath] {
        &self.paths
    }
}

impl ChangedPaths {
    /// The changed paths that an input names or, before they were deleted, named. They are sorted.
    pub fn of_input(&self, input: &PathPattern, snapshot: &Snapshot) -> Arc<[RepoPath]> {
        let known = || locked(&self.by_input);
        if let Some(found) = known().get(input.pattern()) {
            return Arc::clone(found);
        }
        let mut positions = self.positions(input, snapshot);
        positions.sort_unstable();
        positions.dedup();
        let found: Arc<[_]> = positions.iter().map(|&at| self.paths[at].clone()).collect();
        known().insert(input.pattern().clone(), Arc::clone(&found));
        found
    }

    fn positions(&self, input: &PathPattern, snapshot: &Snapshot) -> Vec<usize> {
        let (paths, listing) = (&self.paths, snapshot.listing());
        let named = listing.named(input);
        let mut found = Vec::new();
        for input in &named.inputs {
            found.extend(search::named_literally(paths, input));
            found.extend(self.search.named_as_a_glob(paths, input));
            // What is now a folder, or nothing, may have been a link or a submodule.
            let above = input.pattern().folders();
            found.extend(above.filter_map(|folder| search::position(paths, folder)));
        }
        let files = named.files.iter().map(|&position| &listing.files[position]);
        let folder_links = files.filter(|(_, entry)| !entry.is_a_plain_file());
        found.extend(folder_links.filter_map(|(path, _)| search::position(paths, path.as_str())));
        found
    }
}
