//! A report's totals, and the results in it that could not be credited to a file.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::{
    index::Index,
    kit::Target,
    placed::{Attributed, Placed},
};
use crate::{
    evidence::{
        Environment, ReportOrigin, Run, Unplaced,
        text::{ForeignText, LISTED},
    },
    formats::model::{Case, Report},
};

/// Adds a report's totals, and what could not be credited, to the run.
pub fn account(run: &mut Run, index: &Index<'_>, attributed: &Attributed, origin: &ReportOrigin) {
    let report = &attributed.report;
    let mut by_remedy: BTreeMap<&str, Uncredited> = BTreeMap::new();
    let mut strays = BTreeSet::from_iter(report.hidden_failure.clone());
    let mut doubts = BTreeMap::new();
    for placed in &attributed.placed {
        count_outcomes(run, index, report, placed);
        if placed.placement.is_credited() {
            continue;
        }
        let uncredited = by_remedy.entry(placed.placement.basis).or_default();
        for case in placed.cases(report) {
            uncredited.add(&case);
            match &placed.placement.target {
                _ if !case.outcome.is_failure() => {}
                Target::OneOf(files) => {
                    doubts
                        .entry(Arc::as_ptr(files))
                        .or_insert((files, case.shown()));
                }
                _ => drop(strays.insert(case.shown())),
            }
        }
    }
    for (files, name) in doubts.into_values() {
        for file in files.iter() {
            let names = run.suspects.entry(file.clone()).or_default();
            keep_first(names, &origin.environment, name.clone());
        }
    }
    if let Some(stray) = strays.pop_first() {
        keep_first(&mut run.stray_failures, &origin.environment, stray);
    }
    for (remedy, uncredited) in by_remedy {
        run.unplaced.push(uncredited.listed(&origin.name, remedy));
    }
}

fn count_outcomes(run: &mut Run, index: &Index<'_>, report: &Report, placed: &Placed) {
    // Run records count by the identity that the ledger gives a path.
    let identity = |file| index.repository.settings.test_id(file).runner().as_str();
    let credited = placed.placement.target.credited().first();
    let runner = credited.map_or("unknown", identity);
    let counts = run.by_runner.entry(runner.into()).or_default();
    let outcomes = Vec::from_iter(report.outcomes(placed.positions.clone()));
    for same in outcomes.chunk_by(|one, other| one == other) {
        *counts.entry(same[0].word().into()).or_default() += same.len();
    }
}

/// Keeps the name that sorts first, so that the order of reports does not matter.
fn keep_first(
    names: &mut BTreeMap<Environment, ForeignText>,
    environment: &Environment,
    name: ForeignText,
) {
    if names.get(environment).is_none_or(|kept| name < *kept) {
        names.insert(environment.clone(), name);
    }
}

#[derive(Default)]
struct Uncredited {
    cases: usize,
    failures: usize,
    failed: BTreeSet<ForeignText>,
    others: BTreeSet<ForeignText>,
}

impl Uncredited {
    fn add(&mut self, case: &Case<'_>) {
        self.cases += 1;
        if case.outcome.is_failure() {
            self.failures += 1;
            self.failed.insert(case.shown());
        } else if self.others.len() < LISTED {
            self.others.insert(case.shown());
        }
    }

    fn listed(self, report: &str, remedy: &str) -> Unplaced {
        let names = self.failed.into_iter().chain(self.others);
        Unplaced {
            report: report.into(),
            cases: self.cases,
            failures: self.failures,
            names: names.take(LISTED).collect(),
            remedy: remedy.into(),
        }
    }
}
