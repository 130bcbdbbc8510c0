//! One row of the ledger: what a test did, on which code, and where.

use std::{collections::BTreeMap, fmt, sync::Arc};

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    ids::{CommitId, Digest, Fingerprint, digest_of},
    outcome::Outcome,
    path::RepoPath,
    test_ref::TestRef,
    text::ForeignText,
};

/// Who recorded an execution.
///
/// ```
/// assert_eq!(serde_json::to_string(&claimgate::Origin::Ci).unwrap(), r#""ci""#);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Origin {
    /// A developer's machine.
    Local,
    /// A CI job.
    Ci,
    /// A release build.
    Release,
}

impl Origin {
    pub(crate) fn word(self) -> &'static str {
        match self {
            Self::Local => "local",
            Self::Ci => "ci",
            Self::Release => "release",
        }
    }
}

/// Whether the files that ran were exactly the commit's.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WorkingTree {
    Clean,
    Dirty,
    Unknown,
}

impl WorkingTree {
    pub fn of(is_clean: bool) -> Self {
        if is_clean { Self::Clean } else { Self::Dirty }
    }
}

/// The CI run that an execution came from.
///
/// ```
/// let run: claimgate::RunRef =
///     serde_json::from_str(r#"{"provider": "github_actions", "id": "42", "attempt": 2}"#).unwrap();
/// assert_eq!((run.id.as_str(), run.attempt), ("42", 2));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RunRef {
    /// `github_actions`.
    pub provider: String,
    /// The provider's id of the run.
    pub id: String,
    /// 1 for the first attempt.
    pub attempt: u32,
    /// The workflow's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    /// The job's id in its workflow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// The attempt's page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The event that started the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    /// On a pull request, its head; the commit that ran is then a temporary merge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head_sha: Option<CommitId>,
}

impl RunRef {
    /// Later runs compare greater. Ids are numbers of any length.
    pub(crate) fn order(&self) -> (usize, &str, u32) {
        (self.id.len(), &self.id, self.attempt)
    }
}

/// A label for where tests ran, such as `linux` or `gpu`. Unlabelled reports are in `default`.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(from = "Option<String>")]
pub struct Environment(Option<Arc<str>>);

impl Environment {
    pub fn named(label: &str) -> Self {
        Self(
            Some(label.trim())
                .filter(|label| !matches!(*label, "" | "default"))
                .map(Arc::from),
        )
    }

    pub fn is_default(&self) -> bool {
        self.0.is_none()
    }
}

impl From<Option<String>> for Environment {
    fn from(label: Option<String>) -> Self {
        Self::named(&label.unwrap_or_default())
    }
}

impl fmt::Display for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.0.as_deref().unwrap_or("default"))
    }
}

/// What a ledger holds one row for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RowKey {
    pub test: TestRef,
    pub environment: Environment,
}

impl fmt::Display for RowKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.environment.is_default() {
            write!(f, "{}", self.test)
        } else {
            write!(f, "{} in {}", self.test, self.environment)
        }
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

/// How many cases a row stands for.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct CaseCounts {
    /// Tests in a complete run. Parametrised instances count once.
    pub tests: usize,
    /// Their parametrised instances and subtests, where those are more.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub instances: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    pub passed: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub failed: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: usize,
    /// The first few skipped cases.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub skipped_names: Vec<ForeignText>,
}

/// What identifies a failure, as far as its report says.
#[derive(
    Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(default)]
pub struct Symptom {
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub kind: Option<ForeignText>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<ForeignText>,
    /// The innermost source location, as `file:line`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<ForeignText>,
}

/// How often a failing case was tried in one run.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub struct Replays {
    pub attempts: usize,
    /// The attempts that had the same type, message and last source location.
    pub matched: usize,
}

/// A test's last failure. It stays on the row after the test passes again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Failure {
    /// The case that failed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<ForeignText>,
    #[serde(flatten)]
    pub symptom: Symptom,
    /// The test file's digest when it failed.
    pub digest: Digest,
    pub commit: CommitId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub replays: Option<Replays>,
    /// The unchanged test failed again after the claim's inputs changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub survived_a_change: bool,
    /// The test file's digest when it next passed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub repaired_with: Option<Digest>,
}

/// The paths that made a tree dirty.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct DirtyPaths {
    pub count: usize,
    /// The first few.
    pub paths: Vec<RepoPath>,
}

/// The machine and tools of a run. Only a stamp measures them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Standing {
    /// System and architecture, such as `linux-x86_64`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<ForeignText>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toolchain: Option<ForeignText>,
}

/// The latest run of one test file, or of one case that a claim names, in one environment.
///
/// ```
/// # let ledger = claimgate::Ledger::load("fixtures/formats/v1/ledger.json").unwrap();
/// let execution: &claimgate::Execution = ledger.latest("tests/test_ship.py").unwrap();
/// assert!(execution.outcome.proves());
/// assert!(execution.digest_matches(b"def test_ships(): pass\n"));
/// assert!(!execution.digest_matches(b"def test_ships(): return\n"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Execution {
    /// The test's identity. Rows are joined on `source`, not on this.
    pub test: String,
    pub(crate) runner: String,
    /// The test's file.
    pub source: RepoPath,
    /// The case, as a claim names it. Absent for the whole file.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub case: Option<String>,
    #[serde(default, skip_serializing_if = "Environment::is_default")]
    pub(crate) environment: Environment,
    /// The result.
    pub outcome: Outcome,
    /// How long it took, in whole seconds. `None` when the report does not say.
    #[serde(default)]
    pub seconds: Option<u64>,
    /// The commit that ran.
    pub commit: CommitId,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<String>")]
    pub(crate) committed_at: Option<Timestamp>,
    pub(crate) working_tree: WorkingTree,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) dirty: Option<DirtyPaths>,
    /// The digest of the test's file as git stores it.
    pub digest: Digest,
    /// When it was recorded, in RFC 3339 UTC.
    #[schemars(with = "String")]
    pub(crate) at: Timestamp,
    /// Who recorded it.
    pub origin: Origin,
    /// How to rerun it. For people only: Claimgate never offers a command from a ledger.
    #[serde(default)]
    pub command: Option<String>,
    /// The CI run, if there was one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub run: Option<RunRef>,
    /// The gate's job, when `run` comes from another job's stamp.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) gate_job: Option<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) standing: Standing,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) cases: Option<CaseCounts>,
    /// A case passed only on a retry.
    #[serde(default, skip_serializing_if = "is_default")]
    pub(crate) flaky: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) skip_reason: Option<ForeignText>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) failure: Option<Box<Failure>>,
    /// The fingerprint of the whole tree without the ledger.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tree: Option<Fingerprint>,
    /// A fingerprint for each input of the claims naming this test; null where it matched no file.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub(crate) inputs: Arc<BTreeMap<RepoPath, Option<Fingerprint>>>,
}

impl Execution {
    /// Whether the test that ran had exactly this content.
    pub fn digest_matches(&self, content: &[u8]) -> bool {
        self.digest == digest_of(content)
    }

    pub(crate) fn key(&self) -> RowKey {
        let test = TestRef {
            source: self.source.clone(),
            case: self.case.clone(),
        };
        RowKey {
            test,
            environment: self.environment.clone(),
        }
    }

    pub(crate) fn skipped(&self) -> usize {
        self.cases.as_ref().map_or(0, |cases| cases.skipped)
    }

    /// The last failure, until the test has passed again.
    pub(crate) fn open_failure(&self) -> Option<&Failure> {
        self.failure
            .as_deref()
            .filter(|failure| failure.repaired_with.is_none())
    }

    /// Whether this row was recorded in the same CI run and attempt as `run`.
    pub(crate) fn is_from(&self, run: Option<&RunRef>) -> bool {
        self.run
            .as_ref()
            .zip(run)
            .is_some_and(|(ours, theirs)| ours.order() == theirs.order())
    }

    /// The workflow and job that recorded this row.
    pub(crate) fn recorder(&self) -> Option<(&str, &str)> {
        let run = self.run.as_ref()?;
        Some((
            run.workflow.as_deref()?,
            self.gate_job.as_deref().or(run.job.as_deref())?,
        ))
    }

    /// Whether storing `other` in this row's place would change only when and where it ran.
    pub(crate) fn says_the_same(&self, other: &Self) -> bool {
        let substance = |row: &Self| Self {
            seconds: None,
            commit: self.commit.clone(),
            committed_at: None,
            at: self.at,
            run: None,
            failure: row.failure.clone().map(|failure| {
                Box::new(Failure {
                    commit: self.commit.clone(),
                    ..*failure
                })
            }),
            ..row.clone()
        };
        self.recorder() == other.recorder() && substance(self) == substance(other)
    }
}
