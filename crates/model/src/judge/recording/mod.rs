//! Turns the run in hand into ledger rows.

mod last_failure;
mod old_reports;
mod partial;
mod rows;

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;

pub use self::old_reports::OldPass;
use self::rows::RowMaker;
use super::Lookup;
use crate::{
    claims::Claims,
    evidence::{
        Details, Doubt, Environment, Execution, Fingerprint, Ledger, Origin, Outcome, RepoPath,
        RowKey, Run, RunRef, Tally, stays_as_a_shard, text::ForeignText,
    },
};

/// What the user says about how much of the suite the reports hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum SuiteScope {
    #[default]
    #[strum(disabled)]
    Unstated,
    /// The whole suite, however few tests that is now.
    Complete,
    /// A part of it, on purpose.
    Partial,
}

/// The circumstances of a recording.
#[derive(Clone, Debug)]
pub struct Provenance {
    pub at: Timestamp,
    pub origin: Origin,
    pub run: Option<RunRef>,
    pub selection: SuiteScope,
    /// Who made the checks, when they are manual.
    pub by: Option<ForeignText>,
    /// The tree that the rows are judged against, when they are not kept afterwards.
    pub only_judged_on: Option<Fingerprint>,
}

/// The run in hand, set against the ledger that it is recorded into.
#[derive(Clone, Debug)]
pub struct Recording {
    pub provenance: Provenance,
    pub run: Run,
    /// The rows that replace the stored ones.
    pub rows: Ledger,
    /// Passes of only part of a test, which are not stored, with what was missing.
    pub partial: BTreeMap<RowKey, String>,
    /// Passes from reports that are older than the code, which are not stored either.
    pub old: BTreeMap<RowKey, OldPass>,
}

impl Recording {
    /// The error names a test file whose content is not at hand.
    pub fn new(
        run: Run,
        provenance: Provenance,
        claims: &Claims,
        stored: &Ledger,
        lookup: &dyn Lookup,
    ) -> Result<Self, RepoPath> {
        let mut maker = RowMaker::new(&run, &provenance, claims, lookup);
        let (mut rows, mut partial) = (Ledger::empty(), BTreeMap::new());
        let mut tallies = Vec::from_iter(&run.tallies);
        let old = old_reports::passes(&run, &mut maker);
        tallies.retain(|(key, tally)| {
            !claims.retired.contains(&key.environment)
                && !old.contains_key(key)
                && !is_withheld(key, tally, &maker, &run)
        });
        let results = maker.results(&tallies)?.into_iter().zip(tallies);
        let (results, tallies): (Vec<_>, Vec<_>) = results
            .filter(|(row, (_, tally))| {
                !old_reports::would_bury_a_failure(&run, row, tally, stored)
            })
            .unzip();
        let trials = trial_rows(&run, &tallies, &results);
        for (mut row, (key, tally)) in results.into_iter().zip(tallies) {
            if let Some(missing) = partial::missing_part(&row, tally, stored) {
                partial.insert(key.clone(), missing);
                continue;
            }
            partial::keep_known_size(&mut row, stored);
            let row = match (stored.get(key), stored.followed_by(&row)) {
                (Some(shard), _) if stays_as_a_shard(shard, &row) => Execution::clone(shard),
                (_, Some(previous)) => last_failure::carried_forward(row, tally, previous),
                _ => row,
            };
            rows.put_over(row, stored);
        }
        rows.merge(&Ledger::of_runs(trials));
        for (key, doubt) in doubts(&run, claims, &rows) {
            // A test whose file is gone has no pass left to doubt.
            if let Ok(row) = maker.doubt(&key, doubt) {
                rows.put(row);
            }
        }
        Ok(Self {
            provenance,
            run,
            rows,
            partial,
            old,
        })
    }

    /// Whether this job recorded `stored` before, and its reports now omit the test or part of it.
    pub fn drops(&self, stored: &Execution, environments: &BTreeSet<&Environment>) -> bool {
        let Some(run) = &self.provenance.run else {
            return false;
        };
        let this_job = run.workflow.as_deref().zip(run.job.as_deref());
        self.provenance.selection != SuiteScope::Partial
            && (self.run.empty_reason.is_none() || !self.run.by_runner.is_empty())
            && stored.outcome != Outcome::Skip
            && stored.details.by.is_none()
            && !stored.details.on_demand
            && this_job.is_some()
            && stored.recorder() == this_job
            && !stored.is_from(Some(run))
            && environments.contains(&stored.environment)
            && (self.partial.contains_key(&stored.key())
                || !self.run.tallies.contains_key(&stored.key()))
    }
}

/// Each trial on the row of its test's pass. `results` has a row for each of the sorted `tallies`.
fn trial_rows(run: &Run, tallies: &[(&RowKey, &Tally)], results: &[Execution]) -> Vec<Execution> {
    let rows = run.trials.iter().filter_map(|(key, trial)| {
        let pass = &results[tallies.binary_search_by_key(&key, |(key, _)| key).ok()?];
        let details = Details {
            trial: Some(Box::new(trial.clone())),
            ..Details::default()
        };
        pass.outcome.proves().then(|| Execution {
            details,
            ..pass.clone()
        })
    });
    rows.collect()
}

/// Whether a pass stays out of the ledger.
fn is_withheld(key: &RowKey, tally: &Tally, maker: &RowMaker<'_>, run: &Run) -> bool {
    let suspected_in = run.suspects.get(&key.test);
    let is_suspected = suspected_in.is_some_and(|places| places.contains_key(&key.environment));
    // A case that no claim names has no inputs to record, so only its bad news is stored.
    let is_unclaimed = key.test.case.is_some() && maker.claims_on(&key.test).is_empty();
    tally.outcome.proves() && (is_suspected || is_unclaimed)
}

/// The failures of this run that may be a claimed test's. They are stored whether or not it has a
/// pass yet, since another job may be about to store one.
fn doubts(run: &Run, claims: &Claims, rows: &Ledger) -> BTreeMap<RowKey, Doubt> {
    let mut doubts = BTreeMap::new();
    for test in claims.claims.iter().flat_map(|claim| &claim.tests) {
        for (environment, name) in &run.unplaced_failures {
            let doubt = Doubt::Unplaced(name.clone());
            doubts.insert(RowKey::new(test, environment), doubt);
        }
        for (environment, suspected) in run.suspects.get(test).into_iter().flatten() {
            let doubt = Doubt::Ambiguous(suspected.failure.clone());
            doubts.insert(RowKey::new(test, environment), doubt);
        }
    }
    doubts.retain(|key, _| rows.get(key).is_none() && !claims.retired.contains(&key.environment));
    doubts
}
