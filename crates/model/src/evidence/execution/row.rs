//! An execution as ledgers, run records and the JSON report hold it. Fields are only ever added.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Details, Execution};
use crate::evidence::{
    CaseCounts, CommitId, Digest, DirtyPaths, Doubt, Environment, Failure, Fingerprint, Machine,
    Origin, Outcome, RepoPath, RunRef, TestedCode, Trial, WorkingTree, text::ForeignText,
};

/// One run of one test file, or of one case that a claim names, in one environment.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Row {
    /// The test's identity. Rows are joined on `source`, not on this.
    test: String,
    runner: String,
    /// The test's file.
    source: RepoPath,
    /// The case, as a claim names it. Absent for the whole file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    case: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    environment: Environment,
    outcome: Outcome,
    /// How long it took, in whole seconds. Null when the report does not say.
    #[serde(default)]
    seconds: Option<u64>,
    /// The commit that ran.
    commit: CommitId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    committed_at: Option<Timestamp>,
    working_tree: WorkingTree,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    dirty: Option<DirtyPaths>,
    /// The digest of the test's file as git stores it.
    digest: Digest,
    /// When its report was written, in RFC 3339 UTC.
    #[schemars(with = "String")]
    at: Timestamp,
    origin: Origin,
    /// Who made it, when it is a manual check.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    by: Option<ForeignText>,
    /// How to rerun it. For people only: Claimgate never offers a command from a ledger.
    #[serde(default)]
    command: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    run: Option<RunRef>,
    /// The gate's job, when `run` comes from another job's stamp.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    gate_job: Option<String>,
    #[serde(rename = "standing", default, skip_serializing_if = "is_default")]
    machine: Machine,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    cases: Option<CaseCounts>,
    /// The user said that this is the whole test, however few cases it has now.
    #[serde(default, skip_serializing_if = "is_default")]
    complete: bool,
    /// The first few tests that the source defines and the run has no result for.
    #[serde(default, skip_serializing_if = "is_default")]
    without_result: Vec<ForeignText>,
    /// A case passed only on a retry.
    #[serde(default, skip_serializing_if = "is_default")]
    flaky: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    skip_reason: Option<ForeignText>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    failure: Option<Box<Failure>>,
    /// Set when this is no result of the test's own, but a failure that may be.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    doubt: Option<Doubt>,
    /// Only `claimgate run` started it, and so a job is not expected to run it every time.
    #[serde(default, skip_serializing_if = "is_default")]
    on_demand: bool,
    /// In the list `trials`: what the test did with a break, just after this pass.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    trial: Option<Box<Trial>>,
    /// The fingerprint of the whole tree without the ledger.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    tree: Option<Fingerprint>,
    /// The same without the changes, when the tree was dirty in CI.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    committed_tree: Option<Fingerprint>,
    /// A fingerprint for each input of the claims naming this test; null where it matched no file.
    #[serde(default, skip_serializing_if = "is_default")]
    inputs: Arc<BTreeMap<RepoPath, Option<Fingerprint>>>,
    /// The fingerprint of the files that the test reaches, when a claim with reach names it.
    // Release 1.1 wrote `reach`, of imported files alone, which says too little.
    #[serde(
        rename = "project_reach",
        default,
        skip_serializing_if = "Option::is_none"
    )]
    reach: Option<Fingerprint>,
    /// A fingerprint for each `FILE#SECTION` that is a source of the claims naming this test.
    #[serde(default, skip_serializing_if = "is_default")]
    sections: Arc<BTreeMap<RepoPath, Fingerprint>>,
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl From<Row> for Execution {
    fn from(row: Row) -> Self {
        Self {
            test: row.test,
            runner: row.runner,
            source: row.source,
            case: row.case,
            environment: row.environment,
            outcome: row.outcome,
            seconds: row.seconds,
            commit: row.commit,
            digest: row.digest,
            at: row.at,
            origin: row.origin,
            command: row.command,
            run: row.run,
            gate_job: row.gate_job,
            machine: row.machine,
            code: TestedCode {
                committed_at: row.committed_at,
                working_tree: row.working_tree,
                dirty: row.dirty,
                tree: row.tree,
                committed_tree: row.committed_tree,
                inputs: row.inputs,
                reach: row.reach,
                sections: row.sections,
            },
            details: Details {
                cases: row.cases,
                complete: row.complete,
                without_result: row.without_result,
                flaky: row.flaky,
                skip_reason: row.skip_reason,
                failure: row.failure,
                doubt: row.doubt,
                by: row.by,
                on_demand: row.on_demand,
                trial: row.trial,
            },
        }
    }
}

impl From<Execution> for Row {
    fn from(execution: Execution) -> Self {
        Self {
            test: execution.test,
            runner: execution.runner,
            source: execution.source,
            case: execution.case,
            environment: execution.environment,
            outcome: execution.outcome,
            seconds: execution.seconds,
            commit: execution.commit,
            committed_at: execution.code.committed_at,
            working_tree: execution.code.working_tree,
            dirty: execution.code.dirty,
            digest: execution.digest,
            at: execution.at,
            origin: execution.origin,
            by: execution.details.by,
            command: execution.command,
            run: execution.run,
            gate_job: execution.gate_job,
            machine: execution.machine,
            cases: execution.details.cases,
            complete: execution.details.complete,
            without_result: execution.details.without_result,
            flaky: execution.details.flaky,
            skip_reason: execution.details.skip_reason,
            failure: execution.details.failure,
            doubt: execution.details.doubt,
            on_demand: execution.details.on_demand,
            trial: execution.details.trial,
            tree: execution.code.tree,
            committed_tree: execution.code.committed_tree,
            inputs: execution.code.inputs,
            reach: execution.code.reach,
            sections: execution.code.sections,
        }
    }
}
