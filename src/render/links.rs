//! Addresses on GitHub. What is posted there links only to the job's own repository, never to an
//! address from a ledger or report.

use claimgate_model::{
    evidence::{CommitId, RunRef},
    judge::{Comparison, EvidenceReport},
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

pub struct RepositoryLinks<'a> {
    /// Files are shown at its commit.
    report: &'a EvidenceReport,
    /// `SERVER/OWNER/NAME`. Without it, nothing has an address.
    repository: Option<&'a str>,
}

impl<'a> RepositoryLinks<'a> {
    pub fn to(report: &'a EvidenceReport, repository: Option<&'a str>) -> Self {
        Self { report, repository }
    }

    /// The repository's address, unless a ledger or a report has given any text as the commit.
    fn holding(&self, commit: &CommitId) -> Option<&str> {
        self.repository.filter(|_| commit.is_hex())
    }

    pub fn commit(&self, commit: &CommitId) -> Option<String> {
        Some(format!("{}/commit/{commit}", self.holding(commit)?))
    }

    pub fn whole_change(&self) -> Option<String> {
        let Some(Comparison::Present { base, .. }) = &self.report.comparison else {
            return None;
        };
        let head = &self.report.commit;
        let repository = self.holding(base).and(self.holding(head))?;
        Some(format!("{repository}/compare/{base}...{head}"))
    }

    pub fn claims_file(&self, line: Option<u64>) -> Option<String> {
        self.file(&self.report.claims_file, line)
    }

    pub fn file(&self, path: &str, line: Option<u64>) -> Option<String> {
        let is_inside = !path.starts_with('/') && path.split('/').all(|segment| segment != "..");
        let commit = &self.report.commit;
        let repository = self.holding(commit).filter(|_| is_inside)?;
        let address = format!("{repository}/blob/{commit}/{}", encoded(path));
        Some(match line {
            Some(line) => format!("{address}#L{line}"),
            None => address,
        })
    }

    pub fn run(&self, run: &RunRef) -> Option<String> {
        let (repository, attempt) = (self.repository?, run.attempt);
        let id: u64 = run.id.parse().ok()?;
        Some(format!("{repository}/actions/runs/{id}/attempts/{attempt}"))
    }
}
