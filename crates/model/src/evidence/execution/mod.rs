//! What a test did, on which code, and where. `row` is its form on disk.

mod row;

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use self::row::Row;
use super::{
    CaseCounts, CommitId, Digest, Doubt, Environment, Failure, Machine, Origin, Outcome, RepoPath,
    RowKey, RunRef, TestRef, TestedCode, TestedTrees, Trial, VariantCounts,
    counts::is_an_expected_failure, digest_of, text::ForeignText,
};

/// The latest run of one test file, or of one case that a claim names, in one environment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(from = "Row", into = "Row")]
#[non_exhaustive]
pub struct Execution {
    /// The test's identity. Rows are joined on `source`, not on this.
    pub test: String,
    /// The test's file.
    pub source: RepoPath,
    /// The case, as a claim names it. Absent for the whole file.
    pub case: Option<String>,
    /// The result.
    pub outcome: Outcome,
    /// How long it took, in whole seconds. `None` when the report does not say.
    pub seconds: Option<u64>,
    /// The commit that ran.
    pub commit: CommitId,
    /// The digest of the test's file as git stores it.
    pub digest: Digest,
    /// Who recorded it.
    pub origin: Origin,
    /// How to rerun it. For people only: Claimgate never offers a command from a ledger.
    pub command: Option<String>,
    /// The CI run, if there was one.
    pub run: Option<RunRef>,
    #[doc(hidden)]
    pub runner: String,
    #[doc(hidden)]
    pub environment: Environment,
    #[doc(hidden)]
    pub at: Timestamp,
    /// The gate's job, when `run` comes from another job's stamp.
    #[doc(hidden)]
    pub gate_job: Option<String>,
    #[doc(hidden)]
    pub machine: Machine,
    #[doc(hidden)]
    pub code: TestedCode,
    #[doc(hidden)]
    pub details: Details,
}

/// What is known of a result besides its outcome.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Details {
    pub cases: Option<CaseCounts>,
    /// The user said that this is the whole test, however few cases it has now.
    pub complete: bool,
    /// The first few tests that the source defines and the run has no result for.
    pub without_result: Vec<ForeignText>,
    /// A case passed only on a retry.
    pub flaky: bool,
    pub skip_reason: Option<ForeignText>,
    pub failure: Option<Box<Failure>>,
    /// Set when this is no result of the test's own, but a failure that may be.
    pub doubt: Option<Doubt>,
    /// Who made it, when it is a manual check.
    pub by: Option<ForeignText>,
    /// Only `claimgate run` started it, and so a job is not expected to run it every time.
    pub on_demand: bool,
    /// Set when the row is kept for the trial that followed this pass, and counts as no run.
    pub trial: Option<Box<Trial>>,
}

impl Execution {
    /// Whether the test that ran had exactly this content.
    pub fn digest_matches(&self, content: &[u8]) -> bool {
        self.digest == digest_of(content)
    }
}

#[doc(hidden)]
impl Execution {
    pub fn key(&self) -> RowKey {
        let test = TestRef {
            source: self.source.clone(),
            case: self.case.clone(),
        };
        RowKey {
            test,
            environment: self.environment.clone(),
        }
    }

    pub fn skipped(&self) -> usize {
        self.details.cases.as_ref().map_or(0, |cases| cases.skipped)
    }

    pub fn is_expected_to_fail(&self) -> bool {
        is_an_expected_failure(self.details.skip_reason.as_ref())
    }

    pub fn variants(&self) -> &BTreeMap<ForeignText, VariantCounts> {
        static NONE: BTreeMap<ForeignText, VariantCounts> = BTreeMap::new();
        let cases = self.details.cases.as_ref();
        cases.map_or(&NONE, |cases| &cases.variants)
    }

    /// The last failure, until the test has passed again.
    pub fn open_failure(&self) -> Option<&Failure> {
        let last = self.details.failure.as_deref();
        last.filter(|failure| failure.repaired_with.is_none())
    }

    /// The code on which the test failed, until it has passed again.
    pub(crate) fn failed_trees(&self) -> TestedTrees<'_> {
        if self.outcome.is_failure() {
            self.code.trees()
        } else {
            self.open_failure().map(Failure::trees).unwrap_or_default()
        }
    }

    /// Whether the test failed on some known code, and has not passed since.
    pub(crate) fn has_failed(&self) -> bool {
        self.failed_trees().exact.is_some()
    }

    /// Whether the test failed on that code, and has not passed since.
    pub fn failed_on(&self, code: TestedTrees<'_>) -> bool {
        self.failed_trees().is_the_same_code(code)
    }

    pub(crate) fn leaves_its_tree_failing(&self) -> bool {
        self.failed_on(self.code.trees())
    }

    pub(crate) fn ran_on(&self, code: TestedTrees<'_>) -> bool {
        self.code.trees().is_the_same_code(code)
    }

    /// Whether this row was recorded in the same CI run and attempt as `run`.
    pub fn is_from(&self, run: Option<&RunRef>) -> bool {
        run.is_some() && self.run.as_ref().map(RunRef::order) == run.map(RunRef::order)
    }

    /// The workflow and job that recorded this row.
    pub fn recorder(&self) -> Option<(&str, &str)> {
        let run = self.run.as_ref()?;
        let job = self.gate_job.as_deref().or(run.job.as_deref())?;
        Some((run.workflow.as_deref()?, job))
    }

    /// Whether storing `other` in this row's place would change only when and where it ran.
    pub fn says_the_same(&self, other: &Self) -> bool {
        self.recorder() == other.recorder() && self.substance() == other.substance()
    }

    fn substance(&self) -> Self {
        let no_commit = CommitId::new("");
        let mut substance = Self {
            seconds: None,
            commit: no_commit.clone(),
            at: Timestamp::UNIX_EPOCH,
            run: None,
            ..self.clone()
        };
        substance.code.committed_at = None;
        if let Some(failure) = &mut substance.details.failure {
            failure.commit = no_commit;
        }
        substance
    }
}
