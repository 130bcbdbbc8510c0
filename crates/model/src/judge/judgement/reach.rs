//! Whether what a test can depend on has changed since it passed.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use foldhash::HashMap;
use rayon::prelude::*;

use super::{
    Evidence,
    inputs::{Difference, MOST_CHANGED_FILES},
};
use crate::evidence::{Execution, LedgerSlot, RepoPath};

/// For each pass of another tree that a claim with reach rests on, how its reach differs. `None`
/// when no comparison is possible.
pub(super) type ReachChanges = BTreeMap<LedgerSlot, Option<Difference>>;

/// The comparisons are made together, so that they share one graph.
pub(super) fn changes(evidence: &Evidence<'_>, lists_every_change: bool) -> ReachChanges {
    let rows = passes_of_other_trees(evidence);
    if rows.is_empty() {
        return ReachChanges::new();
    }
    let tests = Vec::from_iter(rows.values().map(|row| &row.source));
    let reaches = evidence.lookup.reaches(evidence.tree, &tests);
    let is_unchanged = |row: &Execution| {
        Some(*row.code.reach.as_ref()? == reaches.get(&row.source)?.fingerprint())
    };
    // The row's commit is not what a dirty run ran.
    let asks_its_commit =
        |row: &Execution| is_unchanged(row) != Some(true) && row.code.dirty.is_none();
    // Each commit's changed paths are looked up once, for all of its rows.
    let asking = rows.values().filter(|row| asks_its_commit(row));
    let by_commit =
        HashMap::from_iter(asking.filter_map(|row| Some((&row.commit, reaches.get(&row.source)?))));
    let since = by_commit.into_par_iter().filter_map(|(commit, reach)| {
        let changed = evidence.lookup.changed_since(commit)?;
        let member = |path: &RepoPath| Some((path.clone(), reach.member(path)?));
        Some((commit, Vec::from_iter(changed.iter().filter_map(member))))
    });
    let since: HashMap<_, _> = since.collect();
    let change = |row: &Execution| {
        let reach = reaches.get(&row.source)?;
        let changed = since.get(&row.commit).filter(|_| asks_its_commit(row));
        let all = changed.into_iter().flatten();
        let files = Vec::from_iter(all.filter_map(|(path, at)| reach.has(*at).then_some(path)));
        let is_a_guess = reach.unread.is_some();
        let matters = |(_, member): &(_, usize)| reach.may_have_had(*member);
        let by_commit = || changed.map(|all| !is_a_guess && !all.iter().any(matters));
        if is_unchanged(row).or_else(by_commit)? {
            return Some(Difference::default());
        }
        Some(Difference {
            in_reach: files.is_empty(),
            named: match files.len() > MOST_CHANGED_FILES && !lists_every_change {
                true => summarised(&files),
                false => files.into_iter().cloned().collect(),
            },
            is_a_guess,
        })
    };
    let rows = rows.into_par_iter();
    rows.map(|(slot, row)| (slot, change(row))).collect()
}

fn passes_of_other_trees<'a>(evidence: &Evidence<'a>) -> BTreeMap<LedgerSlot, &'a Execution> {
    let claims = evidence.claims.claims.iter();
    let with_reach = claims.filter(|claim| claim.terms.reach);
    let tests = BTreeSet::from_iter(with_reach.flat_map(|claim| &claim.tests));
    let in_hand = evidence.recording.map(|recording| &recording.rows);
    // A row in hand comes later, and so takes the place of the stored one.
    let mut latest = BTreeMap::new();
    for ledger in [evidence.stored].into_iter().chain(in_hand) {
        let runs = tests.iter().flat_map(|test| ledger.of_test(test));
        let trials = ledger.trials().filter(|it| tests.contains(&it.key().test));
        let rows = runs.map(Arc::as_ref).chain(trials);
        latest.extend(rows.map(|row| (LedgerSlot::of(row), row)));
    }
    latest.retain(|_, row| row.outcome.proves() && !row.code.is_exactly(&evidence.tree.snapshot));
    latest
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
