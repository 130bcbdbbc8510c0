//! What the reports in hand say, once each result has been placed in a file.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    CaseCounts, ChangedPaths, Environment, Outcome, Replays, RowKey, Stamp, Symptom, TestRef, Tree,
    Trial, text::ForeignText,
};

/// The failure that stands for a failing file or case.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Observed {
    pub case: Option<ForeignText>,
    pub symptom: Symptom,
    pub replays: Option<Replays>,
}

/// What a run lacks when a case that failed last has no result in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Omitted {
    /// A test that the source declares.
    Test,
    /// An instance or subtest, which may be gone for good with the data behind it.
    Instance,
}

/// The combined result of the cases that one ledger row stands for.
#[derive(Clone, Debug)]
pub struct Tally {
    pub outcome: Outcome,
    pub millis: Option<u64>,
    pub counts: CaseCounts,
    pub flaky: bool,
    pub skip_reason: Option<ForeignText>,
    pub failure: Option<Observed>,
    /// The first cases that failed, as many as a row keeps.
    pub failed_names: Vec<ForeignText>,
    /// A case that ran and failed. A failure to build or load, a failed hook, a crash and a timeout
    /// are none.
    pub case_failure: Option<Observed>,
    /// The runner said that it left cases out.
    pub filtered: bool,
    /// A skipped group stands for cases that the report does not list.
    pub skips_unlisted: bool,
    /// The cases that failed last and have no result here.
    pub failures_omitted: Vec<(ForeignText, Omitted)>,
    /// Tests that the source defines here and that have no result.
    pub without_result: Vec<ForeignText>,
    /// Positions in `Run::reports` of the reports that had a part in it.
    pub reports: Vec<usize>,
}

/// One report's circumstances.
#[derive(Clone, Debug)]
pub struct ReportOrigin {
    pub name: String,
    pub environment: Environment,
    /// What ran: the stamp's tree, or else the checkout.
    pub tree: Arc<Tree>,
    pub stamp: Option<Stamp>,
    /// `None` when it has just been written, as through a pipe.
    pub written_at: Option<Timestamp>,
    /// The files that were not yet as in `tree` when it was written.
    pub changed_after: Arc<ChangedPaths>,
}

impl ReportOrigin {
    /// Whether `claimgate run` made it.
    pub fn is_from_a_run(&self) -> bool {
        self.stamp
            .as_ref()
            .is_some_and(|stamp| !stamp.started.is_empty())
    }

    /// Results that have just been made on `tree`.
    pub fn fresh(name: String, environment: Environment, tree: Arc<Tree>) -> Self {
        Self {
            name,
            environment,
            tree,
            stamp: None,
            written_at: None,
            changed_after: Arc::default(),
        }
    }
}

/// Results that could not be credited to a file, for one cause.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Unplaced {
    pub report: String,
    pub cases: usize,
    pub failures: usize,
    /// The first few, failures first.
    pub names: Vec<ForeignText>,
    /// The runner option or setting that would place them.
    pub remedy: String,
}

/// A failure that could not be placed or named for certain.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct UnplacedFailure {
    pub failure: ForeignText,
    /// Why not, and the runner option or setting that would settle it.
    pub remedy: &'static str,
}

/// Cases by outcome.
pub type OutcomeCounts = BTreeMap<String, usize>;

#[derive(Clone, Debug, Default)]
pub struct Run {
    pub reports: Vec<ReportOrigin>,
    pub tallies: BTreeMap<RowKey, Tally>,
    /// For a claimed case with no result in a file that ran: the nearest names that have one.
    pub near_misses: BTreeMap<RowKey, Vec<ForeignText>>,
    /// The files and cases that a failure may belong to, though it is not credited to them.
    pub suspects: BTreeMap<TestRef, BTreeMap<Environment, UnplacedFailure>>,
    /// Environments that come from inside the reports, such as a Playwright project.
    pub variants: BTreeSet<Environment>,
    /// For each environment, a failure that belongs to no known file.
    pub unplaced_failures: BTreeMap<Environment, ForeignText>,
    pub trials: Vec<(RowKey, Trial)>,
    pub unplaced: Vec<Unplaced>,
    pub by_runner: BTreeMap<String, OutcomeCounts>,
    /// Why the run was allowed to be empty, when that was needed.
    pub empty_reason: Option<ForeignText>,
}

impl Run {
    pub fn environments(&self) -> BTreeSet<&Environment> {
        self.reports
            .iter()
            .map(|report| &report.environment)
            .chain(&self.variants)
            .collect()
    }
}
