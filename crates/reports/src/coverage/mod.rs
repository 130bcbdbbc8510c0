//! Coverage files: LCOV and Cobertura.

mod cobertura;
mod hits;
mod lcov;
#[cfg(test)]
mod tests;

use std::{collections::BTreeMap, io::Read};

use claimgate_model::evidence::{Metric, Ratio, RepoPath};

use self::hits::Hits;
use super::{error::ReadError, plumbing::InputWindow};

pub fn read(source: impl Read) -> Result<CoverageFile, ReadError> {
    let mut input = InputWindow::decoding(source)?;
    if input.starts_with_markup()? {
        cobertura::read(input)
    } else {
        lcov::read(input)
    }
}

/// A coverage file, by the paths that it uses.
#[derive(Debug, Default)]
pub struct CoverageFile {
    files: BTreeMap<String, Hits>,
    /// Folders that relative paths may start from.
    sources: Vec<String>,
}

impl CoverageFile {
    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Every way in which one of its files may be meant.
    pub fn spellings(&self) -> Vec<String> {
        let paths = self.files.keys();
        paths
            .flat_map(|path| spellings(&self.sources, path))
            .collect()
    }

    fn add(&mut self, path: String, hits: Hits) {
        self.files.entry(path).or_default().unite(hits);
    }
}

fn spellings<'a>(sources: &'a [String], path: &'a str) -> impl Iterator<Item = String> {
    let below_sources = sources.iter().map(move |source| format!("{source}/{path}"));
    below_sources.chain([path.to_owned()])
}

/// The hits of several coverage files, by repository path.
#[derive(Default)]
pub struct United(BTreeMap<RepoPath, Hits>);

impl United {
    /// `resolve` finds the one file of the repository that one of the `spellings` means. Returns
    /// the paths for which it finds none.
    pub fn add<'p>(
        &mut self,
        coverage: CoverageFile,
        resolve: impl Fn(&str) -> Option<&'p RepoPath>,
    ) -> Vec<String> {
        let mut unplaced = Vec::new();
        for (path, hits) in coverage.files {
            let found = spellings(&coverage.sources, &path).find_map(|spelling| resolve(&spelling));
            match found {
                Some(file) => self.0.entry(file.clone()).or_default().unite(hits),
                None => unplaced.push(path),
            }
        }
        unplaced
    }

    pub fn ratios(&self) -> BTreeMap<RepoPath, BTreeMap<Metric, Ratio>> {
        let files = self.0.iter();
        files
            .map(|(file, hits)| (file.clone(), hits.ratios()))
            .collect()
    }
}
