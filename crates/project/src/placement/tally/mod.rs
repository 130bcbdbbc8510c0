//! Combines placed results into one tally for each file, and for each case that a claim names.

mod attempts;
mod file_run;
mod held_back;
mod helpers;
mod missing;
#[cfg(test)]
mod mutations;
mod sum;
#[cfg(test)]
mod tests;
mod unplaced;

use std::collections::{BTreeMap, BTreeSet};

use claimgate_model::evidence::{
    Environment, Ledger, RepoPath, ReportOrigin, RowKey, Run, RunnerSettings, TestRef,
};
use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use self::{
    attempts::JobAttempts,
    file_run::{FileRun, TalliedRow},
    held_back::UnplacedInFile,
    unplaced::UnplacedResults,
};
use super::{
    accounting::{account, note_unplaced_failure},
    index::Index,
    placed::{Attributed, ReportShare},
    repeats::{combine, named},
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
    let settings = index.repository.settings;
    let attempts = JobAttempts::new(&origins, reports);
    let is_replaced = |position| attempts.replace_report(position, reports);
    let by_file = tests.iter().map(|test| (&test.source, test));
    let tallier = Tallier {
        index,
        stored,
        claimed: by_file.into_group_map_with_hasher(Default::default()),
        every_file,
        is_settled: (0..reports.len()).map(is_replaced).collect(),
        attempts,
    };
    let mut run = Run::default();
    for (position, (attributed, origin)) in reports.iter().zip(&origins).enumerate() {
        account(&mut run, index, attributed, &origin.name);
        for environment in environments_of(settings, attributed, origin) {
            if !tallier.is_settled[position] {
                note_unplaced_failure(&mut run, attributed, &environment);
            }
            run.variants.insert(environment);
        }
    }
    for (environment, shares) in shares_by_environment(settings, reports, &origins) {
        for row in tallier.rows(&environment, &shares) {
            add(&mut run, row);
        }
    }
    Run {
        reports: origins,
        ..run
    }
}

fn add(run: &mut Run, row: TalliedRow) {
    if let Some(unplaced_failure) = row.unplaced_failure {
        let by_environment = run.suspects.entry(row.key.test.clone()).or_default();
        by_environment.insert(row.key.environment.clone(), unplaced_failure);
    }
    if let Some(tally) = row.tally {
        run.tallies.insert(row.key, tally);
    } else if let Some(names) = row.nearest {
        run.near_misses.insert(row.key, names);
    }
}

struct Tallier<'a> {
    index: &'a Index<'a>,
    stored: &'a Ledger,
    claimed: HashMap<&'a RepoPath, Vec<&'a TestRef>>,
    every_file: bool,
    attempts: JobAttempts,
    /// For each report, whether a later attempt has replaced it.
    is_settled: Vec<bool>,
}

impl Tallier<'_> {
    fn rows(&self, environment: &Environment, shares: &[ReportShare<'_>]) -> Vec<TalliedRow> {
        let unplaced = UnplacedResults::find(self.index, shares, &self.is_settled);
        let mut files: HashMap<&RepoPath, Vec<ReportShare<'_>>> = HashMap::default();
        let is_wanted = |file: &&RepoPath| self.every_file || self.claimed.contains_key(file);
        let held_back = unplaced.files().filter(is_wanted);
        files.extend(held_back.map(|file| (file, Vec::new())));
        for &share in shares {
            let credited = share.placed.placement.target.credited();
            for file in credited.iter().filter(is_wanted) {
                files.entry(file).or_default().push(share);
            }
        }
        Vec::from_iter(files)
            .into_par_iter()
            .flat_map_iter(|(file, shares)| {
                self.rows_of_file(file, environment, &shares, &unplaced)
            })
            .collect()
    }

    fn rows_of_file(
        &self,
        file: &RepoPath,
        environment: &Environment,
        shares: &[ReportShare<'_>],
        unplaced: &UnplacedResults<'_>,
    ) -> Vec<TalliedRow> {
        let mut results = named(self.index, file, shares);
        let in_helpers = named(self.index, file, &unplaced.helpers.only_of(file)).into_iter();
        results.extend(in_helpers.filter(|result| result.case.outcome.is_failure()));
        self.attempts.keep_latest(&mut results);
        let results = combine(self.index, file, results);
        let is_claimed = self.claimed.contains_key(file);
        let file_run = FileRun::new(self.index, file, shares, &results, is_claimed);
        let in_file = UnplacedInFile::new(&file_run, unplaced);
        let claimed = self.claimed.get(file).into_iter().flatten();
        let cases = claimed.filter(|test| test.case.is_some());
        let tests = cases.map(|&test| test.clone()).chain([TestRef::file(file)]);
        let keys = tests.map(|test| RowKey {
            test,
            environment: environment.clone(),
        });
        keys.map(|key| file_run.row(key, &in_file, self.stored))
            .collect()
    }
}

/// A report's results are in its own environment. Under `variants_are_environments`, those of a
/// Playwright project or a .NET target framework are in one named after it.
fn shares_by_environment<'a>(
    settings: &RunnerSettings,
    reports: &'a [Attributed],
    origins: &[ReportOrigin],
) -> BTreeMap<Environment, Vec<ReportShare<'a>>> {
    let mut by_environment: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for (position, (attributed, origin)) in reports.iter().zip(origins).enumerate() {
        let report = &attributed.report;
        let shares = attributed.placed.iter().map(|placed| ReportShare {
            position,
            report,
            placed,
        });
        for variant in variants(settings, attributed) {
            // What names no variant, such as a file that failed to load, concerns them all.
            let concerns_it = |share: &ReportShare<'_>| {
                let own = share.first().variant;
                variant.is_empty() || own.is_empty() || own == variant
            };
            let all = by_environment.entry(environment(origin, variant));
            all.or_default().extend(shares.clone().filter(concerns_it));
        }
    }
    by_environment
}

fn environments_of(
    settings: &RunnerSettings,
    attributed: &Attributed,
    origin: &ReportOrigin,
) -> Vec<Environment> {
    let variants = variants(settings, attributed).into_iter();
    variants
        .map(|variant| environment(origin, variant))
        .collect()
}

/// The variants that are kept apart, or else just the empty one.
fn variants<'a>(settings: &RunnerSettings, attributed: &'a Attributed) -> BTreeSet<&'a str> {
    let mut variants = BTreeSet::new();
    if settings.variants_are_environments {
        let placed = attributed.placed.iter();
        variants.extend(placed.map(|placed| placed.first(&attributed.report).variant));
        variants.remove("");
    }
    if variants.is_empty() {
        variants.insert("");
    }
    variants
}

fn environment(origin: &ReportOrigin, variant: &str) -> Environment {
    let label = &origin.environment;
    match variant {
        "" => label.clone(),
        _ if label.is_default() => Environment::named(variant),
        _ => Environment::named(&format!("{label}/{variant}")),
    }
}
