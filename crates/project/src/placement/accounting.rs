//! A report's totals, and the results in it that could not be credited to a file.

use std::collections::{BTreeMap, BTreeSet};

use claimgate_model::evidence::{
    Environment, Outcome, Run, Unplaced,
    text::{ForeignText, LISTED},
};
use claimgate_reports::model::ReportCase;
use foldhash::HashMap;
use itertools::Itertools;

use super::{index::Index, placed::Attributed};
use crate::runner::PlacedIn;

/// Adds a report's totals, and what could not be credited, to the run.
pub fn account(run: &mut Run, index: &Index<'_>, attributed: &Attributed, name: &str) {
    let report = &attributed.report;
    let mut by_remedy: BTreeMap<&str, UnplacedCount> = BTreeMap::new();
    count_outcomes(run, index, attributed);
    for placed in &attributed.placed {
        if !placed.placement.is_credited() {
            let uncredited = by_remedy.entry(placed.placement.basis).or_default();
            placed.cases(report).for_each(|case| uncredited.add(&case));
        }
    }
    for (remedy, uncredited) in by_remedy {
        run.unplaced.push(uncredited.listed(name, remedy));
    }
}

/// Notes a failure that belongs to no known file. The name that sorts first is kept, so that the
/// order of reports does not matter.
pub fn note_unplaced_failure(run: &mut Run, attributed: &Attributed, environment: &Environment) {
    let report = &attributed.report;
    let placed = attributed.placed.iter();
    let nowhere = placed.filter(|placed| placed.placement.target == PlacedIn::Nowhere);
    let first = nowhere
        .flat_map(|placed| placed.cases(report))
        .filter(|case| case.outcome.is_failure())
        .map(|case| case.shown())
        .chain(report.unplaced_failure.clone())
        .chain(run.unplaced_failures.remove(environment))
        .min();
    run.unplaced_failures
        .extend(first.map(|name| (environment.clone(), name)));
}

fn count_outcomes(run: &mut Run, index: &Index<'_>, attributed: &Attributed) {
    // Run records count by the identity that the ledger gives a path.
    let identity = |file| index.repository.settings.test_id(file).runner().as_str();
    let mut counts: HashMap<(&str, Outcome), usize> = HashMap::default();
    for placed in &attributed.placed {
        let credited = placed.placement.target.credited().first();
        let runner = credited.map_or("unknown", identity);
        let outcomes = attributed.report.outcomes(placed.positions.clone());
        for (count, outcome) in outcomes.dedup_with_count() {
            *counts.entry((runner, outcome)).or_default() += count;
        }
    }
    for ((runner, outcome), count) in counts {
        let of_runner = run.by_runner.entry(runner.into()).or_default();
        *of_runner.entry(outcome.word().into()).or_default() += count;
    }
}

#[derive(Default)]
struct UnplacedCount {
    cases: usize,
    failures: usize,
    failed: BTreeSet<ForeignText>,
    others: BTreeSet<ForeignText>,
}

impl UnplacedCount {
    fn add(&mut self, case: &ReportCase<'_>) {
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
