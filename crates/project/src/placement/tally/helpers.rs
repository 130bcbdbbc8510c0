//! A test that a shared function declares may be reported under that function's file. Its failure
//! or skip then concerns the test files that import that helper, also through other helpers.

use std::mem;

use claimgate_model::evidence::RepoPath;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::{
    ecosystems::signs,
    placement::{index::Index, placed::ReportShare},
};

#[derive(Default)]
pub struct HelperResults<'a> {
    all: HashMap<&'a RepoPath, HelperFile<'a>>,
    by_importer: HashMap<&'a RepoPath, Vec<&'a RepoPath>>,
}

#[derive(Default)]
struct HelperFile<'a> {
    /// Its results that hold a failure or skip.
    shares: Vec<ReportShare<'a>>,
    /// How many files of the run import it.
    importers: usize,
}

impl<'a> HelperResults<'a> {
    /// Keeps the share until [`Self::find_importers`] has seen whether its file may be a helper.
    pub fn add(&mut self, file: &'a RepoPath, share: ReportShare<'a>) {
        self.all.entry(file).or_default().shares.push(share);
    }

    pub fn find_importers(&mut self, index: &Index<'_>, run: &[ReportShare<'a>]) {
        // Finding a file's runner may read the file.
        let files = mem::take(&mut self.all).into_par_iter();
        let helpers = files
            .filter(|(file, _)| !signs::has_a_test_suffix(file) && index.naming(file).is_by_title);
        self.all = helpers.collect();
        if self.all.is_empty() {
            return;
        }
        let tree = index.tree();
        let files = run
            .iter()
            .flat_map(|share| share.placed.placement.target.credited());
        for file in HashSet::from_iter(files) {
            if !index.naming(file).is_by_title {
                continue;
            }
            // A file that cannot be read may import any of them.
            let imported = tree.imported_through(file, |it| tree.role(it).is_test_side());
            for import in imported.unwrap_or_else(|_| self.all.keys().copied().cloned().collect()) {
                if let Some((&path, _)) = self.all.get_key_value(&import) {
                    self.by_importer.entry(file).or_default().push(path);
                    self.all.entry(path).or_default().importers += 1;
                }
            }
        }
    }

    fn imported_by(&self, file: &RepoPath) -> impl Iterator<Item = &HelperFile<'a>> {
        let paths = self.by_importer.get(file).into_iter().flatten();
        paths.filter_map(|path| self.all.get(path))
    }

    /// The results that this file may have run.
    pub fn of(&self, file: &RepoPath) -> Vec<ReportShare<'a>> {
        let helpers = self.imported_by(file);
        helpers.flat_map(|helper| &helper.shares).copied().collect()
    }

    /// The results that no other file of the run can have run.
    pub fn only_of(&self, file: &RepoPath) -> Vec<ReportShare<'a>> {
        let helpers = self
            .imported_by(file)
            .filter(|helper| helper.importers == 1);
        helpers.flat_map(|helper| &helper.shares).copied().collect()
    }
}
