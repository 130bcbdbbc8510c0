//! Claimgate says whether each guarantee of a project has a passing run of *this* code.
//!
//! The library offers the evidence model and four calls: [`check`] judges the claims with some
//! test reports, [`record`] merges reports into the ledger, and [`report`] and [`report_at`] judge
//! the ledger alone. It prints nothing. The `claimgate` program does the rest.
//!
//! ```
//! # let repository = tempfile::tempdir().unwrap();
//! # let folder = repository.path();
//! # let write = |name: &str, text: &str| {
//! #     std::fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
//! #     std::fs::write(folder.join(name), text).unwrap();
//! # };
//! # let commit = || for step in ["init -q", "add docs test", "-c user.name=t -c user.email=t@example.com commit -qm t"] {
//! #     assert!(std::process::Command::new("git").args(step.split(' ')).current_dir(folder).status().unwrap().success());
//! # };
//! use claimgate::{Origin, ProofState};
//!
//! write("test/cases/pay.sh", "true\n");
//! write("docs/CLAIMS.yaml", "
//! version: 2
//! claims:
//!   - {id: pay, claim: A payment is made once, status: guaranteed, test: test/cases/pay.sh}
//! ");
//! commit();
//! assert_eq!(claimgate::report(folder)?.claims[0].state(), ProofState::NotRun);
//!
//! write("results.tsv", "pay\tok\n");
//! assert!(claimgate::check(folder, &["results.tsv"])?.report.holds());
//!
//! let ledger = claimgate::record(folder, &["results.tsv"], Origin::Local)?;
//! assert!(ledger.latest("test/cases/pay.sh").unwrap().outcome.proves());
//! assert!(claimgate::report(folder)?.holds());
//!
//! // The commit itself holds no ledger yet.
//! assert!(!claimgate::report_at(folder, "HEAD")?.holds());
//! # Ok::<(), claimgate::Error>(())
//! ```
#![warn(missing_docs)]

mod cli;
mod gate;
mod github;
mod render;

use std::{fmt, path::Path};

#[doc(hidden)]
pub use cli::main;

use claimgate_git::ledger_file::{self, Locked};
pub use claimgate_model::{
    evidence::{
        CommitId, Digest, Execution, Origin, Outcome, RepoPath, RunRef, Runner, TestId, digest_of,
    },
    judge::{ClaimProof, EvidenceReport, Finding, ProofState},
};

use crate::gate::{Context, Destination, Location, Pipeline, Project, Request};

/// Why something could not be read, judged or written. The message names the file and the cause.
#[derive(Debug)]
pub struct Error {
    cause: anyhow::Error,
    notes: Vec<String>,
}

impl Error {
    fn new(cause: anyhow::Error) -> Self {
        let notes = Vec::new();
        Self { cause, notes }
    }

    /// What had been noticed before the error, such as a file that was passed over.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.cause)
    }
}

impl std::error::Error for Error {}

/// The answer of [`check`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Checked {
    /// The judgement.
    pub report: EvidenceReport,
    /// What the `claimgate` program would print as notes, such as a file that was passed over.
    pub notes: Vec<String>,
}

/// Does `work` in the repository that holds `folder`, and returns its result with the notes.
fn in_project<T>(
    folder: &Path,
    work: impl FnOnce(&Pipeline<'_>) -> anyhow::Result<T>,
) -> Result<(T, Vec<String>), Error> {
    let location = Location {
        folder: folder.into(),
        ..Location::default()
    };
    let context = Context::default();
    let result = Project::open(&location).and_then(|project| {
        work(&Pipeline {
            project: &project,
            context: &context,
        })
    });
    let notes = context.take_notes();
    match result {
        Ok(value) => Ok((value, notes)),
        Err(cause) => Err(Error { cause, notes }),
    }
}

fn request_for(reports: &[&str]) -> Request {
    Request {
        reports: reports.iter().map(ToString::to_string).collect(),
        ..Request::default()
    }
}

/// Judges the working tree of the repository that holds `folder` with these reports, as
/// `claimgate check` does, and writes nothing. Each of `reports` is a path, a glob or
/// `LABEL=GLOB`, relative to `folder`. The [crate's example](crate) shows it in use.
pub fn check(folder: impl AsRef<Path>, reports: &[&str]) -> Result<Checked, Error> {
    let (report, notes) = in_project(folder.as_ref(), |pipeline| {
        Ok(pipeline.check(&request_for(reports))?.report)
    })?;
    Ok(Checked { report, notes })
}

/// Merges reports into the ledger of the repository that holds `folder`, as `claimgate record`
/// does, and returns that ledger. Each of `reports` is a path, a glob or `LABEL=GLOB`, relative
/// to `folder`. The [crate's example](crate) shows it in use.
pub fn record(folder: impl AsRef<Path>, reports: &[&str], origin: Origin) -> Result<Ledger, Error> {
    let request = Request {
        origin: Some(origin),
        ..request_for(reports)
    };
    let (recorded, _) = in_project(folder.as_ref(), |pipeline| {
        pipeline.record(request, Destination::Tracked, |_| Ok(()))
    })?;
    Ok(Ledger(recorded.ledger))
}

/// Judges the working tree of the repository that holds `folder`, as `claimgate show` does.
/// The [crate's example](crate) shows it in use.
pub fn report(folder: impl AsRef<Path>) -> Result<EvidenceReport, Error> {
    Ok(check(folder, &[])?.report)
}

/// Judges a commit with its own claims and ledger, as `claimgate show --at` does.
/// The [crate's example](crate) shows it in use.
pub fn report_at(folder: impl AsRef<Path>, revision: &str) -> Result<EvidenceReport, Error> {
    let (report, _) = in_project(folder.as_ref(), |pipeline| {
        pipeline.check_commit(revision, &Request::default())
    })?;
    Ok(report)
}

/// The latest execution of every test file, and of every case that a claim names.
///
/// ```
/// use claimgate::Ledger;
/// let stored = Ledger::load("fixtures/formats/v1/ledger.json")?;
/// let mut ledger = Ledger::empty();
/// assert!(ledger.latest("tests/test_ship.py").is_none());
/// ledger.merge(&stored);
///
/// let execution: &claimgate::Execution = ledger.latest("tests/test_ship.py").unwrap();
/// assert!(execution.outcome.proves());
/// assert!(execution.digest_matches(b"def test_ships(): pass\n"));
/// assert!(!execution.digest_matches(b"def test_ships(): return\n"));
/// # Ok::<(), claimgate::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Ledger(claimgate_model::evidence::Ledger);

impl Ledger {
    /// A ledger with no executions.
    pub fn empty() -> Self {
        Self::default()
    }

    /// Reads a ledger. A missing file is an empty ledger; an unreadable one is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        ledger_file::load(path.as_ref())
            .map(Self)
            .map_err(Error::new)
    }

    /// Takes in `other`. For each test the later evidence stays, whichever side it came from.
    pub fn merge(&mut self, other: &Self) {
        self.0.merge(&other.0);
    }

    /// The latest execution, in any environment, of `FILE` or `FILE::CASE`.
    pub fn latest(&self, test: &str) -> Option<&Execution> {
        self.0.latest(test)
    }

    /// Every execution, sorted by file, case and environment.
    pub fn executions(&self) -> impl Iterator<Item = &Execution> {
        self.0.executions()
    }

    /// Replaces the file, atomically and under a lock. A file that is not a ledger of this
    /// version is refused and kept.
    ///
    /// ```
    /// use claimgate::Ledger;
    /// let folder = tempfile::tempdir().unwrap();
    /// let path = folder.path().join("ledger.json");
    /// let ledger = Ledger::load("fixtures/formats/v1/ledger.json")?;
    /// ledger.save(&path)?;
    /// assert!(Ledger::load(&path)?.executions().eq(ledger.executions()));
    /// # Ok::<(), claimgate::Error>(())
    /// ```
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        Locked::open(path.as_ref())
            .and_then(|locked| locked.store(&self.0))
            .map_err(Error::new)
    }
}
