//! What a project's history says about its claims: past results, amendments and changes of wording.

use foldhash::HashMap;
use jiff::Timestamp;
use serde::Serialize;

use super::{ClaimChange, TestProof};
use crate::{
    claims::Claim,
    evidence::{
        CommitId, Environment, Execution, Outcome, RepoPath, RunRef, TestRef, text::ForeignText,
    },
};

/// One recorded result, without what only the judge needs.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct PastRun {
    pub test: TestRef,
    pub environment: Environment,
    pub outcome: Outcome,
    /// It passed only on a retry.
    pub flaky: bool,
    /// The cases that were skipped.
    pub skipped: usize,
    /// The commit that ran.
    pub commit: CommitId,
    pub at: Timestamp,
    pub run: Option<RunRef>,
    /// Who made a manual check.
    pub by: Option<ForeignText>,
}

impl PastRun {
    /// `None` for a failure that only may be this test's.
    pub fn of(row: &Execution) -> Option<Self> {
        row.details.doubt.is_none().then(|| Self {
            test: row.key().test,
            environment: row.environment.clone(),
            outcome: row.outcome,
            flaky: row.details.flaky,
            skipped: row.skipped(),
            commit: row.commit.clone(),
            at: row.at,
            run: row.run.clone(),
            by: row.details.by.clone(),
        })
    }
}

/// Sorts by time, and drops a run that several ledgers hold. Times are in whole seconds, so among
/// equal ones the given order stays.
pub fn newest_first(mut runs: Vec<PastRun>) -> Vec<PastRun> {
    runs.sort_by_key(|run| std::cmp::Reverse(run.at));
    let mut distinct: Vec<PastRun> = Vec::new();
    for run in runs {
        let mut at_that_time = distinct.iter().rev().take_while(|kept| kept.at == run.at);
        if !at_that_time.any(|kept| *kept == run) {
            distinct.push(run);
        }
    }
    distinct
}

/// How often a claim's tests went wrong.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Reliability {
    pub runs: usize,
    pub passes: usize,
    pub failures: usize,
    pub flaky_passes: usize,
    /// Of the runs that were not skipped, from 0 to 1. Null when there are none.
    pub failure_rate: Option<f64>,
    pub flaky_rate: Option<f64>,
}

impl Reliability {
    pub fn of(runs: &[PastRun]) -> Self {
        let count = |wanted: fn(&PastRun) -> bool| runs.iter().filter(|run| wanted(run)).count();
        let passes = count(|run| run.outcome.proves());
        let failures = count(|run| run.outcome.is_failure());
        let flaky_passes = count(|run| run.outcome.proves() && run.flaky);
        let ran = passes + failures;
        let rate = |count: usize| (ran > 0).then(|| count as f64 / ran as f64);
        Self {
            runs: runs.len(),
            passes,
            failures,
            flaky_passes,
            failure_rate: rate(failures),
            flaky_rate: rate(flaky_passes),
        }
    }
}

/// An amendment, with the commit that added it.
#[derive(Clone, Debug, Serialize)]
pub struct PastAmendment {
    pub reason: String,
    /// The ids of the claims that it covers, or `settings`.
    pub claims: Vec<String>,
    pub file: RepoPath,
    pub commit: CommitId,
    pub at: Option<Timestamp>,
}

impl PastAmendment {
    pub fn covers(&self, claim: &str) -> bool {
        self.claims.iter().any(|id| id == claim)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum ClaimEditKind {
    Added,
    Reworded,
    StatusChanged,
    TestChanged,
    Removed,
}

#[derive(Clone, Debug, Serialize)]
pub struct ClaimEdit {
    pub kind: ClaimEditKind,
    pub detail: String,
}

impl ClaimEdit {
    /// What a commit did to a claim. `None` is a claims file without it.
    pub fn between(before: Option<&Claim>, new: Option<&Claim>) -> Vec<Self> {
        let edit = |kind, detail: Option<String>| detail.map(|detail| Self { kind, detail });
        let Some(old) = before else {
            return Vec::from_iter(edit(ClaimEditKind::Added, new.map(|new| new.text.clone())));
        };
        let change = ClaimChange { old, new };
        let was = change.rewording().map(|_| format!("was: {}", old.text));
        let edits = [
            edit(
                ClaimEditKind::Removed,
                new.is_none().then(|| old.text.clone()),
            ),
            edit(ClaimEditKind::Reworded, was),
            edit(ClaimEditKind::StatusChanged, change.new_status()),
            edit(ClaimEditKind::TestChanged, change.other_tests()),
        ];
        edits.into_iter().flatten().collect()
    }
}

/// An edit of a claim, with the commit that made it.
#[derive(Clone, Debug, Serialize)]
pub struct PastEdit {
    #[serde(flatten)]
    pub edit: ClaimEdit,
    pub commit: CommitId,
    pub at: Option<Timestamp>,
}

/// The answer of `claimgate history`. Each list has the newest first.
#[derive(Debug, Serialize)]
pub struct ClaimHistory {
    pub schema: &'static str,
    pub id: String,
    pub claim: String,
    pub runs: Vec<PastRun>,
    pub amendments: Vec<PastAmendment>,
    pub edits: Vec<PastEdit>,
    pub totals: Reliability,
    /// The parts of the history that could not be read, each in a sentence.
    pub gaps: Vec<String>,
}

/// What a page or an attestation shows besides the report.
#[derive(Debug, Default)]
pub struct Background {
    pub project: String,
    /// The repository's page on the web.
    pub address: Option<String>,
    /// The tags of the judged commit.
    pub tags: Vec<String>,
    pub now: Timestamp,
    /// What the last few ledgers hold, the newest first.
    pub runs: HashMap<TestRef, Vec<PastRun>>,
    pub amendments: Vec<PastAmendment>,
    pub gaps: Vec<String>,
}

impl Background {
    /// A test's latest results, the newest first. They include those that it was judged on.
    pub fn recent_runs(&self, test: &TestProof) -> Vec<PastRun> {
        let earlier = self.runs.get(&test.test).into_iter().flatten().cloned();
        let judged = test.executions().filter_map(PastRun::of);
        newest_first(judged.chain(earlier).collect())
    }
}
