//! Addresses on GitHub. What is posted there links only to the job's own repository, never to an
//! address from a ledger or report.

use claimgate_model::{
    evidence::{CommitId, RunRef},
    judge::EvidenceReport,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A path, or a query's value, for an address.
pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, IN_A_PATH).to_string()
}

pub fn is_a_web_page(address: &str) -> bool {
    address.starts_with("https://") || address.starts_with("http://")
}

/// The page that a ledger names for a run. A ledger can hold any address, a script's too.
pub fn run_page(run: &RunRef) -> Option<&str> {
    run.url.as_deref().filter(|address| is_a_web_page(address))
}

pub struct RepositoryLinks {
    /// `SERVER/OWNER/NAME`. Without it, nothing has an address.
    repository: Option<String>,
    /// The commit at which files are shown.
    commit: CommitId,
}

impl RepositoryLinks {
    /// To the judged commit.
    pub fn to(report: &EvidenceReport, repository: Option<&str>) -> Self {
        Self {
            repository: repository.map(String::from),
            commit: report.commit.clone(),
        }
    }

    /// The repository's address, unless a ledger or a report has given any text as the commit.
    fn holding(&self, commit: &CommitId) -> Option<&str> {
        self.repository.as_deref().filter(|_| commit.is_hex())
    }

    pub fn commit(&self, commit: &CommitId) -> Option<String> {
        Some(format!("{}/commit/{commit}", self.holding(commit)?))
    }

    pub fn change_since(&self, base: &CommitId) -> Option<String> {
        let repository = self.holding(base).and(self.holding(&self.commit))?;
        Some(format!("{repository}/compare/{base}...{}", self.commit))
    }

    pub fn file(&self, path: &str, line: Option<u64>) -> Option<String> {
        let is_inside = !path.starts_with('/') && path.split('/').all(|segment| segment != "..");
        let repository = self.holding(&self.commit).filter(|_| is_inside)?;
        let address = format!("{repository}/blob/{}/{}", self.commit, encoded(path));
        Some(match line {
            Some(line) => format!("{address}#L{line}"),
            None => address,
        })
    }

    pub fn run(&self, run: &RunRef) -> Option<String> {
        let (repository, attempt) = (self.repository.as_ref()?, run.attempt);
        let id: u64 = run.id.parse().ok()?;
        Some(format!("{repository}/actions/runs/{id}/attempts/{attempt}"))
    }
}
