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
    /// `SERVER/OWNER/NAME`.
    pub repository: String,
    /// The commit at which files are shown.
    pub commit: CommitId,
}

impl Links {
    pub fn file(&self, path: &str, line: Option<u64>) -> Option<String> {
        let stays_inside = !path.split('/').any(|segment| segment == "..");
        let line = line.map(|line| format!("#L{line}")).unwrap_or_default();
        (self.commit.is_hex() && stays_inside).then(|| {
            format!(
                "{}/blob/{}/{}{line}",
                self.repository,
                self.commit,
                encoded(path)
            )
        })
    }

    pub fn run(&self, run: &RunRef) -> Option<String> {
        run.id.parse::<u64>().ok().map(|id| {
            format!(
                "{}/actions/runs/{id}/attempts/{}",
                self.repository, run.attempt
            )
        })
    }
}
