//! One document for one recording, which accounts for every claimed test.

use std::collections::BTreeMap;

use itertools::Itertools;
use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Recording, coverage::CoverageSummary, report::Exercise};
use crate::{
    claims::Claims,
    evidence::{
        CommitId, Environment, Execution, Ledger, Origin, Outcome, OutcomeCounts, RowKey, RunRef,
        Stamp, TestRef, Tree, Unplaced, WorkingTree, text::ForeignText,
    },
};

#[derive(Clone, Copy, Debug, Serialize, Deserialize, JsonSchema)]
pub enum RunRecordSchema {
    #[serde(rename = "claimgate.run/v1")]
    V1,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RecordedReport {
    pub name: String,
    pub environment: Environment,
    /// Without one, the host and toolchain are unknown.
    pub stamp: Option<Stamp>,
}

/// Cases, as the reports list them.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunTotals {
    pub cases: usize,
    pub by_outcome: OutcomeCounts,
    /// Cases that could not be placed are under `unknown`.
    pub by_runner: BTreeMap<String, OutcomeCounts>,
}

/// A claimed test, and what it did in this run.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct ClaimedTest {
    pub test: TestRef,
    pub claims: Vec<String>,
    /// By environment; empty when it did not run.
    pub outcomes: BTreeMap<String, Outcome>,
}

/// What one recording ran, and what it left out.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct RunRecord {
    pub schema: RunRecordSchema,
    /// `ci:github_actions:ID:ATTEMPT`, or `ORIGIN:COMMIT:TIME` outside CI.
    pub id: String,
    #[schemars(with = "String")]
    pub at: Timestamp,
    pub origin: Origin,
    pub commit: CommitId,
    pub working_tree: WorkingTree,
    pub run: Option<RunRef>,
    pub reports: Vec<RecordedReport>,
    pub allowed_empty: Option<ForeignText>,
    pub totals: RunTotals,
    pub exercise: Exercise,
    pub tests: Vec<ClaimedTest>,
    /// Claimed tests with no result.
    pub absent: Vec<TestRef>,
    /// Claimed tests that this job ran before, and now omits in whole or in part.
    pub dropped: Vec<TestRef>,
    /// Tests of which only a part ran and passed. They have no execution.
    pub partial: Vec<TestRef>,
    /// Results that belong to no known file.
    pub unknown: Vec<Unplaced>,
    pub coverage: Option<CoverageSummary>,
    pub executions: Vec<Execution>,
}

impl RunRecord {
    pub fn new(
        recording: &Recording,
        claims: &Claims,
        stored: &Ledger,
        tree: &Tree,
        coverage: Option<CoverageSummary>,
    ) -> Self {
        let (provenance, run) = (&recording.provenance, &recording.run);
        let environments = run.environments();
        let (mut tests, mut absent, mut dropped) = (Vec::new(), Vec::new(), Vec::new());
        for (test, naming) in claims.by_test() {
            let outcomes = BTreeMap::from_iter(environments.iter().filter_map(|&environment| {
                let tally = run.tallies.get(&RowKey::new(test, environment))?;
                Some((environment.to_string(), tally.outcome))
            }));
            let mut rows = stored.of_test(test);
            let is_dropped = rows.any(|row| recording.drops(row, &environments));
            dropped.extend(is_dropped.then(|| test.clone()));
            absent.extend(outcomes.is_empty().then(|| test.clone()));
            tests.push(ClaimedTest {
                test: test.clone(),
                claims: naming.iter().map(|claim| claim.id.clone()).collect(),
                outcomes,
            });
        }
        let mut by_outcome = OutcomeCounts::new();
        for (outcome, count) in run.by_runner.values().flatten() {
            *by_outcome.entry(outcome.clone()).or_default() += count;
        }
        let reports = run.reports.iter().map(|report| RecordedReport {
            name: report.name.clone(),
            environment: report.environment.clone(),
            stamp: report.stamp.clone(),
        });
        let origin = provenance.origin.word();
        Self {
            schema: RunRecordSchema::V1,
            id: match &provenance.run {
                Some(run) => format!("{origin}:{}:{}:{}", run.provider, run.id, run.attempt),
                None => format!("{origin}:{}:{}", tree.commit.short(), provenance.at),
            },
            at: provenance.at,
            origin: provenance.origin,
            commit: tree.commit.clone(),
            working_tree: WorkingTree::of(tree.is_clean()),
            run: provenance.run.clone(),
            reports: reports.collect(),
            allowed_empty: run.empty_reason.clone(),
            totals: RunTotals {
                cases: by_outcome.values().sum(),
                by_outcome,
                by_runner: run.by_runner.clone(),
            },
            exercise: Exercise::of(claims, run),
            absent,
            dropped,
            partial: Vec::from_iter(recording.partial.keys().map(|key| key.test.clone()).dedup()),
            unknown: run.unplaced.clone(),
            tests,
            coverage,
            executions: recording.rows.executions().cloned().collect(),
        }
    }
}
