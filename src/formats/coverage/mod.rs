//! Coverage files: LCOV and Cobertura.

mod cobertura;
mod lcov;

use std::{collections::BTreeMap, io::Read};

use foldhash::HashMap;

use super::{
    ReadError,
    lines::{Lines, Window},
    xml::Xml,
};
use crate::{
    evidence::{Metric, Ratio, RepoPath},
    runners::Index,
};

/// What was measured in one source file. Entries for the same thing unite.
#[derive(Debug, Default)]
pub struct Hits {
    lines: HashMap<u64, bool>,
    functions: HashMap<String, bool>,
    /// By line and the tool's name for the branch.
    branches: HashMap<(u64, String), bool>,
}

impl Hits {
    fn unite(&mut self, other: Self) {
        other
            .lines
            .into_iter()
            .for_each(|(line, hit)| *self.lines.entry(line).or_default() |= hit);
        other
            .functions
            .into_iter()
            .for_each(|(name, hit)| *self.functions.entry(name).or_default() |= hit);
        other
            .branches
            .into_iter()
            .for_each(|(branch, hit)| *self.branches.entry(branch).or_default() |= hit);
    }

    fn ratios(&self) -> BTreeMap<Metric, Ratio> {
        fn ratio<K>(hits: &HashMap<K, bool>) -> Ratio {
            Ratio {
                covered: hits.values().filter(|hit| **hit).count() as u64,
                total: hits.len() as u64,
            }
        }
        Metric::ALL
            .into_iter()
            .zip([
                ratio(&self.lines),
                ratio(&self.functions),
                ratio(&self.branches),
            ])
            .collect()
    }
}

/// A coverage file, by the paths that it uses.
#[derive(Debug, Default)]
pub struct CoverageFile {
    files: BTreeMap<String, Hits>,
    /// Folders that relative paths may start from.
    sources: Vec<String>,
}

pub fn read(source: impl Read) -> Result<CoverageFile, ReadError> {
    let mut window = Window::decoding(source)?;
    if window.starts_with_markup()? {
        cobertura::read(Xml::new(window))
    } else {
        lcov::read(Lines::new(window))
    }
}

/// Counts can be negative or too large for an integer when a tool's counter overflows.
fn is_hit(count: &str) -> Option<bool> {
    count
        .trim()
        .parse::<f64>()
        .ok()
        .filter(|count| count.is_finite())
        .map(|count| count > 0.0)
}

/// The hits of several coverage files, by repository path.
#[derive(Default)]
pub struct United(BTreeMap<RepoPath, Hits>);

impl United {
    /// Returns the paths that are no single file of the repository.
    pub fn add(&mut self, index: &Index<'_>, name: &str, coverage: CoverageFile) -> Vec<String> {
        let spellings = |path: &String| {
            Vec::from_iter(
                coverage
                    .sources
                    .iter()
                    .map(|source| format!("{source}/{path}"))
                    .chain([path.clone()]),
            )
        };
        let all: Vec<String> = coverage.files.keys().flat_map(spellings).collect();
        let paths = index.resolve_paths(name, all.iter().map(String::as_str));
        let mut unplaced = Vec::new();
        for (path, hits) in coverage.files {
            match spellings(&path)
                .iter()
                .find_map(|spelling| paths.only(spelling))
            {
                Some(file) => self.0.entry(file.clone()).or_default().unite(hits),
                None => unplaced.push(path),
            }
        }
        unplaced
    }

    pub fn ratios(&self) -> BTreeMap<RepoPath, BTreeMap<Metric, Ratio>> {
        self.0
            .iter()
            .map(|(file, hits)| (file.clone(), hits.ratios()))
            .collect()
    }
}

impl CoverageFile {
    pub fn len(&self) -> usize {
        self.files.len()
    }
}
