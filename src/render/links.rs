//! Addresses on GitHub. They are built from the job's own context, never taken from a ledger or report.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

use crate::evidence::{CommitId, RunRef};

const IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'/')
    .remove(b'.')
    .remove(b'-')
    .remove(b'_');

/// A path, or a query's value, for an address.
pub fn encoded(text: &str) -> String {
    utf8_percent_encode(text, IN_A_PATH).to_string()
}

pub struct Links {
    /// `SERVER/OWNER/NAME`; empty for no links.
    pub repository: String,
    /// The commit at which files are shown.
    pub commit: CommitId,
}

impl Links {
    pub fn file(&self, path: &str, line: Option<u64>) -> Option<String> {
        let leaves_the_repository = path.split('/').any(|segment| segment == "..");
        if self.repository.is_empty() || leaves_the_repository || !self.commit.is_hex() {
            return None;
        }
        let address = format!("{}/blob/{}/{}", self.repository, self.commit, encoded(path));
        Some(match line {
            Some(line) => format!("{address}#L{line}"),
            None => address,
        })
    }

    pub fn run(&self, run: &RunRef) -> Option<String> {
        let (repository, attempt) = (&self.repository, run.attempt);
        let id: u64 = run.id.parse().ok().filter(|_| !repository.is_empty())?;
        Some(format!("{repository}/actions/runs/{id}/attempts/{attempt}"))
    }
}
