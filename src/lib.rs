//! Claimgate says whether each guarantee of a project has a passing run of *this* code.
//!
//! The library offers the evidence model and three calls: [`record`] merges test reports into the
//! ledger, and [`report`] and [`report_at`] judge the claims. The `claimgate` program does the rest.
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
//! version: 1
//! claims:
//!   - {id: pay, claim: A payment is made once, status: guaranteed, test: test/cases/pay.sh}
//! ");
//! commit();
//! assert_eq!(claimgate::report(folder)?.claims[0].state(), ProofState::NotRun);
//!
//! write("results.tsv", "pay\tok\n");
//! let ledger = claimgate::record(folder, &["results.tsv"], Origin::Local)?;
//! assert!(ledger.latest("test/cases/pay.sh").unwrap().outcome.proves());
//! assert!(claimgate::report(folder)?.holds());
//!
//! // The commit itself holds no ledger yet.
//! assert!(!claimgate::report_at(folder, "HEAD")?.holds());
//! # Ok::<(), claimgate::Error>(())
//! ```

mod claims;
mod cli;
mod evidence;
mod formats;
mod github;
mod judge;
mod render;
mod repo;
mod runners;

use std::{fmt, path::Path};

#[doc(hidden)]
pub use cli::main;
use cli::{pipeline::Request, project::Project};

use crate::judge::Policy;
pub use crate::{
    evidence::{
        CommitId, Digest, Execution, Ledger, Origin, Outcome, RepoPath, RunRef, Runner, TestId,
        digest_of,
    },
    judge::{ClaimProof, EvidenceReport, Finding, ProofState},
};

/// Why something could not be read, judged or written. The message names the file and the cause.
#[derive(Debug)]
pub struct Error(anyhow::Error);

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:#}", self.0)
    }
}

impl std::error::Error for Error {}

fn in_project<T>(
    folder: &Path,
    work: impl FnOnce(&Project) -> anyhow::Result<T>,
) -> Result<T, Error> {
    Project::open(folder, None, None)
        .and_then(|project| work(&project))
        .map_err(Error)
}

/// Merges reports into the ledger of the repository that holds `folder`, as `claimgate record`
/// does, and returns that ledger. Each of `reports` is a path, a glob or `LABEL=GLOB`, relative
/// to `folder`. The [crate's example](crate) shows it in use.
pub fn record(folder: impl AsRef<Path>, reports: &[&str], origin: Origin) -> Result<Ledger, Error> {
    let request = Request {
        reports: reports.iter().map(ToString::to_string).collect(),
        origin: Some(origin),
        ..Request::default()
    };
    in_project(folder.as_ref(), |project| {
        Ok(cli::record::record(project, &request, false, None)?.ledger)
    })
}

/// Judges the working tree of the repository that holds `folder`, as `claimgate show` does.
/// The [crate's example](crate) shows it in use.
pub fn report(folder: impl AsRef<Path>) -> Result<EvidenceReport, Error> {
    in_project(folder.as_ref(), |project| {
        cli::judging::working_tree(project, &Request::default(), Policy::default(), None)
    })
}

/// Judges a commit with its own claims and ledger, as `claimgate show --at` does.
/// The [crate's example](crate) shows it in use.
pub fn report_at(folder: impl AsRef<Path>, revision: &str) -> Result<EvidenceReport, Error> {
    in_project(folder.as_ref(), |project| {
        cli::judging::revision(project, revision, &Request::default(), &Policy::default())
    })
}
