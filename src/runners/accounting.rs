//! A report's totals, and the results in it that could not be credited to a file.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use foldhash::HashMap;

use super::{Attributed, Index, Target};
use crate::evidence::{
    Environment, Outcome, ReportOrigin, Run, Unplaced,
    text::{ForeignText, LISTED},
};

#[derive(Default)]
struct Uncredited {
    cases: usize,
    failures: usize,
    /// Failures sort first.
    names: BTreeSet<(bool, ForeignText)>,
}

/// Adds a report's totals, and what could not be credited, to the run.
pub fn account(run: &mut Run, index: &Index<'_>, attributed: &Attributed, origin: &ReportOrigin) {
    let Attributed { report, placed } = attributed;
    let mut totals: HashMap<(&str, Outcome), usize> = HashMap::default();
    let mut unplaced: BTreeMap<&str, Uncredited> = BTreeMap::new();
    let mut strays: BTreeSet<ForeignText> = report.hidden_failure.iter().cloned().collect();
    let mut doubts = Vec::new();
    for placed in placed {
        let target = &placed.placement.target;
        let runner = target
            .credited()
            .first()
            .map_or("unknown", |file| index.runner(file).as_str());
        let outcomes: Vec<Outcome> = report.outcomes(placed.positions.clone()).collect();
        for same in outcomes.chunk_by(|one, other| one == other) {
            *totals.entry((runner, same[0])).or_default() += same.len();
        }
        if !target.credited().is_empty() {
            continue;
        }
        let Uncredited {
            cases,
            failures,
            names,
        } = unplaced.entry(placed.placement.basis).or_default();
        for case in placed.cases(report) {
            let failed = case.outcome.is_failure();
            *cases += 1;
            *failures += usize::from(failed);
            if names.len() < LISTED || failed {
                names.insert((!failed, case.shown()));
            }
            match target {
                Target::OneOf(files) if failed => doubts.push((files, case.shown())),
                _ => strays.extend(failed.then(|| case.shown())),
            }
        }
    }
    // Failures that share their candidates are one doubt.
    doubts
        .sort_by(|one, other| (Arc::as_ptr(one.0), &one.1).cmp(&(Arc::as_ptr(other.0), &other.1)));
    doubts.dedup_by(|later, first| Arc::ptr_eq(later.0, first.0));
    for (files, name) in doubts {
        for file in files.iter() {
            keep_first(
                run.suspects.entry(file.clone()).or_default(),
                &origin.environment,
                name.clone(),
            );
        }
    }
    for ((runner, outcome), count) in totals {
        *run.by_runner
            .entry(runner.into())
            .or_default()
            .entry(outcome.word().into())
            .or_default() += count;
    }
    if let Some(stray) = strays.pop_first() {
        keep_first(&mut run.stray_failures, &origin.environment, stray);
    }
    run.unplaced.extend(unplaced.into_iter().map(
        |(
            remedy,
            Uncredited {
                cases,
                failures,
                names,
            },
        )| {
            Unplaced {
                report: origin.name.clone(),
                cases,
                failures,
                names: names
                    .into_iter()
                    .take(LISTED)
                    .map(|(_, name)| name)
                    .collect(),
                remedy: remedy.into(),
            }
        },
    ));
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
