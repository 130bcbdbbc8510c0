//! What a suite admits beyond its cases: in its totals, or in the TAP of its output.

use std::ops::Range;

use claimgate_model::evidence::{Outcome, text::pattern};
use foldhash::HashMap;

use super::dialects::counts_assertions;
use crate::{
    case_result::{self, CaseResult},
    error::ReadError,
    model::{Dialect, RecordKind, Report, ReportCase},
    plumbing::{numbers::count, xml::XmlElement},
};

/// What the attributes of a `<testsuite>` or `<testsuites>` say.
pub struct SuiteTotals {
    pub tests: Option<usize>,
    failures: usize,
    errors: usize,
    has_a_failing_status: bool,
}

/// What the elements in a suite have shown.
#[derive(Clone, Copy)]
pub struct ShownCounts {
    pub cases: usize,
    pub failures: usize,
}

impl SuiteTotals {
    pub fn of(element: &XmlElement<'_>) -> Result<Self, ReadError> {
        let [tests, failures, failed, errors, status] =
            element.attributes(["tests", "failures", "failed", "errors", "status"])?;
        Ok(Self {
            tests: tests.trim().parse().ok(),
            failures: count(&failures).max(count(&failed)),
            errors: count(&errors),
            has_a_failing_status: case_result::known(&status).is_some_and(Outcome::is_failure),
        })
    }

    pub fn check(&self, report: &mut Report, shown: ShownCounts) {
        // Mocha's xunit gives the same count under both names.
        let counts_twice = self.failures == shown.failures && self.errors == shown.failures;
        let is_explained =
            counts_twice || (counts_assertions(report.dialect) && shown.failures > 0);
        if !is_explained {
            report.check_totals(self.failures + self.errors, shown.failures);
        }
        if self.has_a_failing_status && shown.failures == 0 {
            report.admit("a suite's status admits a failure that no case shows");
        }
    }

    /// Adds a skip for tests that a suite counts and leaves out.
    pub fn add_unlisted_skips(&self, report: &mut Report, suite: usize, shown: ShownCounts) {
        let suite_name = report.suite_name(suite);
        let (class, name) = match report.dialect {
            Dialect::Mocha if self.tests > Some(shown.cases) => {
                (String::new(), format!("{suite_name} (pending tests)"))
            }
            // A plan of no tests.
            Dialect::NodeTap if shown.cases == 0 && report.ancestry(suite).count() == 1 => {
                (suite_name.to_owned(), String::new())
            }
            _ => return,
        };
        report.push(ReportCase {
            class: &class,
            role: RecordKind::Whole,
            ..ReportCase::new(suite, &name, Outcome::Skip)
        });
    }
}

/// Node's runner writes its totals as comments. It writes a test with subtests as a suite, and
/// leaves out that test's own failure.
#[derive(Default)]
pub struct NodeTotals {
    failures: usize,
    suites_without_a_failure: Vec<usize>,
    suites_with_a_failure: usize,
}

impl NodeTotals {
    /// Returns whether the comment is one of node's.
    pub fn comment(&mut self, comment: &str) -> bool {
        let Some(("fail" | "cancelled", total)) = comment.trim().split_once(' ') else {
            return false;
        };
        self.failures += count(total);
        total.parse::<u32>().is_ok()
    }

    pub fn suite(&mut self, suite: usize, shown: ShownCounts) {
        if shown.failures == 0 {
            self.suites_without_a_failure.push(suite);
        } else {
            self.suites_with_a_failure += 1;
        }
    }

    pub fn check(self, report: &mut Report, failures_shown: usize) {
        let unshown = self.failures.saturating_sub(failures_shown);
        if unshown > self.suites_with_a_failure {
            report.admit("node's totals admit a failure that no case shows");
        }
        if unshown == 0 {
            return;
        }
        for suite in self.suites_without_a_failure {
            let name = report.suite_name(suite).to_owned();
            let parent = report.suites[suite].parent.unwrap_or(0);
            report.push(ReportCase {
                role: RecordKind::MayHaveFailed,
                ..ReportCase::new(parent, &name, Outcome::Error)
            });
        }
    }
}

/// Of a longer line only the two ends are kept, which hold the number and the directive.
const MAX_LINE: usize = 8192;

/// The skips in the TAP that prove's JUnit XML has as a suite's output. Its cases show none.
#[derive(Default)]
pub struct TapOutput {
    line: Vec<u8>,
    /// By the number of the test.
    skips: HashMap<String, CaseResult>,
    skip_of_all: Option<CaseResult>,
}

impl TapOutput {
    pub fn push(&mut self, text: &[u8]) {
        for piece in text.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                self.end_line();
            } else if self.line.len() > 2 * MAX_LINE {
                self.line.drain(MAX_LINE..self.line.len() - MAX_LINE);
            }
        }
    }

    fn end_line(&mut self) {
        let line = String::from_utf8_lossy(&self.line);
        let skip = pattern!(
            r"^(?:(?:not )?ok (?<number>[0-9]+)\b(?:.*[^\\])?|1\.\.0 *)#\s*(?i:skip|todo)\S*(?<reason>.*)"
        );
        if let Some(found) = skip.captures(&line) {
            let verdict = CaseResult::because(Outcome::Skip, &found["reason"]);
            match found.name("number") {
                Some(number) => drop(self.skips.insert(number.as_str().into(), verdict)),
                None => self.skip_of_all = Some(verdict),
            }
        }
        self.line.clear();
    }

    /// Corrects the cases of the suite whose output this was.
    pub fn apply(mut self, report: &mut Report, suite: usize, cases: Range<usize>) {
        self.end_line();
        if let Some(skip) = self.skip_of_all.filter(|_| cases.is_empty()) {
            report.push(skip.whole(suite));
        }
        if self.skips.is_empty() {
            return;
        }
        for position in cases {
            let number = report.name_at(position).split(' ').next();
            if let Some(skip) = number.and_then(|number| self.skips.get(number)) {
                report.withdraw_passes([position], skip);
            }
        }
    }
}
