//! Whether what a test can depend on has changed since it passed.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use foldhash::HashMap;
use rayon::prelude::*;

use super::{Evidence, inputs::MOST_CHANGED_FILES};
use crate::{
    claims::Claim,
    evidence::{Execution, Fingerprint, Reach, RepoPath, RowKey},
};

/// How a test's reach differs from what it was in one run.
#[derive(Clone, Debug, Default)]
pub struct ReachChange {
    /// `None` when no comparison is possible.
    pub differs: Option<bool>,
    /// The files that differ or, of many, their folders. Empty when they cannot be told.
    pub named: Vec<RepoPath>,
    /// A file's text was not at hand, so a difference may be none.
    pub is_a_guess: bool,
}

/// The comparison for each pass of another tree that a claim with reach rests on. They are made
/// together, so that they share one graph.
pub struct ReachChanges(BTreeMap<(RowKey, Option<Fingerprint>), ReachChange>);

/// A test's pass and each of its trials may be of different trees.
fn identity(row: &Execution) -> (RowKey, Option<Fingerprint>) {
    (
        row.key(),
        row.details.trial.as_ref().map(|it| it.of_break.clone()),
    )
}

impl ReachChanges {
    pub fn of(evidence: &Evidence<'_>, lists_every_change: bool) -> Self {
        let rows = passes_of_other_trees(evidence);
        if rows.is_empty() {
            return Self(BTreeMap::new());
        }
        let tests = Vec::from_iter(rows.iter().map(|row| &row.source));
        let reaches = evidence.lookup.reaches(evidence.tree, &tests);
        let by_fingerprint = |row: &Execution, reach: &Reach| {
            row.code
                .reach
                .as_ref()
                .map(|then| *then != reach.fingerprint())
        };
        // The row's commit is not what a dirty run ran.
        let asks_its_commit = |row: &Execution, reach: &Reach| {
            by_fingerprint(row, reach) != Some(false) && row.code.dirty.is_none()
        };
        // Each commit's changed paths are looked up once, for all of its rows.
        let mut by_commit = HashMap::default();
        for row in &rows {
            if let Some(reach) = reaches.get(&row.source)
                && asks_its_commit(row, reach)
            {
                by_commit.insert(&row.commit, reach);
            }
        }
        let since: HashMap<_, _> = by_commit
            .into_par_iter()
            .filter_map(|(commit, reach)| {
                let changed = evidence.lookup.changed_since(commit)?;
                let members = changed
                    .iter()
                    .filter_map(|path| Some((path.clone(), reach.member(path)?)));
                Some((commit, Vec::from_iter(members)))
            })
            .collect();
        let change = |row: &Execution| {
            let reach = reaches.get(&row.source)?;
            let changed = since
                .get(&row.commit)
                .filter(|_| asks_its_commit(row, reach));
            let reached = changed
                .into_iter()
                .flatten()
                .filter(|(_, member)| reach.has(*member));
            let files = Vec::from_iter(reached.map(|(path, _)| path));
            let is_a_guess = reach.unread.is_some();
            let by_commit = changed.map(|_| is_a_guess || !files.is_empty());
            Some(ReachChange {
                differs: by_fingerprint(row, reach).or(by_commit),
                named: match files.len() > MOST_CHANGED_FILES && !lists_every_change {
                    true => summarised(&files),
                    false => files.into_iter().cloned().collect(),
                },
                is_a_guess,
            })
        };
        Self(
            rows.par_iter()
                .map(|row| (identity(row), change(row).unwrap_or_default()))
                .collect(),
        )
    }

    /// `None` when reach has no say in what this row gives this claim.
    pub fn get(&self, claim: &Claim, row: &Execution) -> Option<&ReachChange> {
        self.0.get(&identity(row)).filter(|_| claim.terms.reach)
    }
}

fn passes_of_other_trees<'a>(evidence: &Evidence<'a>) -> Vec<&'a Execution> {
    let claims = evidence.claims.claims.iter();
    let with_reach = claims.filter(|claim| claim.terms.reach);
    let tests = BTreeSet::from_iter(with_reach.flat_map(|claim| &claim.tests));
    let in_hand = evidence.recording.map(|recording| &recording.rows);
    // A row in hand comes later, and so takes the place of the stored one.
    let mut latest = BTreeMap::new();
    for ledger in [evidence.stored].into_iter().chain(in_hand) {
        let runs = tests.iter().flat_map(|test| ledger.of_test(test));
        let trials = ledger
            .trials()
            .filter(|row| tests.contains(&row.key().test));
        let rows = runs.map(Arc::as_ref).chain(trials);
        latest.extend(rows.map(|row| (identity(row), row)));
    }
    let mut rows = Vec::from_iter(latest.into_values());
    rows.retain(|row| row.outcome.proves() && !row.code.is_exactly(&evidence.tree.snapshot));
    rows
}

/// Folders in place of many sorted files: the deepest that are few enough to read.
fn summarised(files: &[&RepoPath]) -> Vec<RepoPath> {
    const MOST_FOLDERS: usize = 20;
    let cut_to = |depth: usize| {
        let (mut folders, mut rest) = (BTreeSet::new(), files);
        while let Some(first) = rest.first().map(|file| file.as_str()) {
            let slashes = Vec::from_iter(first.match_indices('/').take(depth));
            let start = &first[..slashes.last().map_or(first.len(), |(at, _)| *at)];
            folders.insert(start);
            if folders.len() > MOST_FOLDERS {
                return None;
            }
            let passed = match slashes.len() == depth {
                true => rest.partition_point(|file| file.within(start).is_some()),
                false => 1,
            };
            rest = &rest[passed..];
        }
        Some(folders.into_iter().map(RepoPath::new).collect())
    };
    (1..=3)
        .rev()
        .find_map(cut_to)
        .unwrap_or_else(|| vec![RepoPath::new("**")])
}
