//! The tests that failed earlier in a pull request. Its runs are never stored, so only its comment
//! remembers them.

use std::{collections::BTreeSet, fmt};

use itertools::Itertools;

use super::{Comparison, EvidenceReport, Movement};
use crate::evidence::{Execution, digest_of, text::pattern};

/// Enough for a change that a person reviews, and little of a comment's room.
const MOST: usize = 40;

/// Short digests of a test's name and of its file when it failed.
#[derive(Debug, Default)]
pub struct EarlierFailures(BTreeSet<(String, String)>);

fn short(text: &str) -> String {
    let digest = digest_of(text.as_bytes());
    digest.as_str().trim_start_matches("sha256:")[..10].into()
}

fn entry(row: &Execution) -> (String, String) {
    (short(&row.key().to_string()), short(row.digest.as_str()))
}

impl EarlierFailures {
    /// Reads what `to_string` wrote, and passes over anything else.
    pub fn parse(text: &str) -> Self {
        let entries = pattern!("([0-9a-f]{10}):([0-9a-f]{10})").captures_iter(text);
        let entries = entries.map(|found| (found[1].into(), found[2].into()));
        Self(entries.take(MOST).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Adds the failures of the run in hand.
    pub fn add(&mut self, report: &EvidenceReport) {
        let tests = report.claims.iter().flat_map(|claim| &claim.tests);
        let in_hand = tests.flat_map(|test| &test.runs).filter(|run| run.in_hand);
        let rows = in_hand.filter_map(|run| run.execution.as_deref());
        let failures = rows.filter(|row| row.outcome.is_failure()).map(entry);
        let room = MOST.saturating_sub(self.0.len());
        self.0.extend(failures.take(room));
    }

    /// Whether the test failed earlier, and never with the content that it passes with.
    fn passes_only_edited(&self, row: &Execution) -> bool {
        let passed = entry(row);
        let has_failed = self.0.iter().any(|(test, _)| *test == passed.0);
        row.outcome.proves() && has_failed && !self.0.contains(&passed)
    }

    /// The report with such passes pointed out, when it has any.
    pub fn pointed_out_in(&self, report: &EvidenceReport) -> Option<EvidenceReport> {
        let mut edited = Vec::new();
        for claim in report.claims.iter().filter(|_| !self.is_empty()) {
            let tests = claim
                .tests
                .iter()
                .filter(|test| test.executions().any(|row| self.passes_only_edited(row)));
            edited.extend(tests.map(|test| Movement {
                claim: claim.id.clone(),
                detail: format!(
                    "{} failed earlier in this pull request, and passes after its file was edited",
                    test.test
                ),
            }));
        }
        let mut report = (!edited.is_empty()).then(|| report.clone())?;
        let Some(Comparison::Present { moved, .. }) = &mut report.comparison else {
            return None;
        };
        let lacks = |list: &[Movement], one: &Movement| list.iter().all(|it| it.claim != one.claim);
        edited.retain(|new| lacks(&moved.passes_with_edited_test, new));
        moved.state.recovered.retain(|it| lacks(&edited, it));
        moved.passes_with_edited_test.extend(edited);
        Some(report)
    }
}

impl fmt::Display for EarlierFailures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let entries = self.0.iter().map(|(test, file)| format!("{test}:{file}"));
        write!(f, "{}", entries.format(" "))
    }
}
