//! Combines placed results into one tally for each file, and for each case that a claim names.

mod file_run;
mod sum;

use std::collections::BTreeSet;

use foldhash::HashMap;
use rayon::prelude::*;

use self::file_run::FileRun;
use super::{
    accounting::account,
    index::Index,
    placed::{Attributed, Share},
    repeats::{combine, named},
};
use crate::evidence::{
    Environment, Ledger, Outcome, RepoPath, ReportOrigin, RowKey, Run, Tally, TestRef,
    text::ForeignText,
};

/// What the reports say about `tests`, and with `every_file` about each other file too.
pub fn run<'a>(
    index: &'a Index<'a>,
    tests: BTreeSet<TestRef>,
    stored: &Ledger,
    reports: &[Attributed],
    origins: Vec<ReportOrigin>,
    every_file: bool,
) -> Run {
    let mut run = Run::default();
    for (attributed, origin) in reports.iter().zip(&origins) {
        account(&mut run, index, attributed, origin);
    }
    let mut claimed: HashMap<&RepoPath, Vec<&TestRef>> = HashMap::default();
    for test in &tests {
        claimed.entry(&test.source).or_default().push(test);
    }
    let mut files = Vec::from_iter(shares_by_file(reports, &origins));
    files.retain(|((file, _), shares)| {
        (every_file || claimed.contains_key(file))
            && shares
                .iter()
                .any(|share| share.placed.placement.is_credited())
    });
    let rows: Vec<Row> = files
        .into_par_iter()
        .flat_map_iter(|((file, environment), shares)| {
            let results = combine(index, named(index, file, &shares));
            let whole = TestRef::file(file);
            let cases = claimed.get(file).into_iter().flatten().copied();
            let tests = cases.filter(|test| test.case.is_some()).chain([&whole]);
            let selectors = Vec::from_iter(tests.map(|test| {
                (
                    test,
                    test.case.as_ref().map(|case| index.selector(file, case)),
                )
            }));
            let file_run = FileRun::new(index, file, &shares, &results);
            Vec::from_iter(selectors.iter().map(|(test, selector)| {
                let key = RowKey {
                    test: (*test).clone(),
                    environment: environment.clone(),
                };
                let selection = file_run.select(selector.as_deref());
                let failed = stored
                    .get(&key)
                    .and_then(|row| row.open_failure()?.case.as_ref());
                let tally = file_run.tally(&selection, failed.map(ForeignText::as_str));
                let nearest = selector
                    .as_ref()
                    .filter(|_| tally.is_none())
                    .map(|selector| file_run.nearest(selector));
                Row {
                    key,
                    tally,
                    nearest,
                }
            }))
        })
        .collect();
    for row in rows {
        run.near_misses
            .extend(row.nearest.map(|names| (row.key.clone(), names)));
        run.tallies.extend(row.tally.map(|tally| (row.key, tally)));
    }
    Run {
        reports: origins,
        ..run
    }
}

struct Row {
    key: RowKey,
    tally: Option<Tally>,
    nearest: Option<Vec<ForeignText>>,
}

fn shares_by_file<'a>(
    reports: &'a [Attributed],
    origins: &'a [ReportOrigin],
) -> HashMap<(&'a RepoPath, &'a Environment), Vec<Share<'a>>> {
    let mut by_file: HashMap<_, Vec<_>> = HashMap::default();
    for (position, (attributed, origin)) in reports.iter().zip(origins).enumerate() {
        let report = &attributed.report;
        for placed in &attributed.placed {
            // Of what is credited to no file, only a skip has a part in its candidates' results.
            let mut outcomes = report.outcomes(placed.positions.clone());
            if !placed.placement.is_credited() && !outcomes.any(|one| one == Outcome::Skip) {
                continue;
            }
            for file in placed.placement.target.candidates() {
                let shares = by_file.entry((file, &origin.environment)).or_default();
                shares.push(Share {
                    position,
                    report,
                    placed,
                });
            }
        }
    }
    by_file
}
