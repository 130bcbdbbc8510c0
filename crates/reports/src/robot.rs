//! Robot Framework's `output.xml`.

use claimgate_model::evidence::Outcome;

use crate::{
    case_result::CaseResult,
    error::ReadError,
    format::ReportFormat,
    model::{CaseGatherer, Dialect, Report, ReportCase},
    plumbing::{RecordReader, XmlRecord, XmlRole, numbers, read_records},
};

impl Dialect {
    /// The suites are the folders and files, the file is the `source` of the innermost, and the
    /// name is the test's. There is no class.
    pub const Robot: Self = Self::new("Robot Framework XML");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Robot,
    recognises: |opening| opening.has_root(RobotReader::ROOTS),
    read: read_records::<RobotReader>,
};

/// What is known of the open test.
#[derive(Default)]
struct RobotReader {
    verdict: Option<CaseResult>,
    millis: Option<u32>,
    /// Whether any keyword of a library ran, and any did not. None runs in a dry run.
    ran_a_keyword: bool,
    left_out_a_keyword: bool,
    /// The open keyword has called no other.
    is_innermost_keyword: bool,
}

impl RecordReader for RobotReader {
    const ROOTS: &[&str] = &["robot"];

    fn role(name: &str, parent: &str) -> XmlRole {
        match (name, parent) {
            ("robot" | "suite" | "test" | "kw", _) | ("stat", "total") => XmlRole::Record,
            ("status", "suite" | "test" | "kw") => XmlRole::TextRecord,
            _ => XmlRole::Other,
        }
    }

    fn open(&mut self, record: &mut XmlRecord, report: &mut Report) {
        match record.name() {
            "suite" => record.suite = report.open_suite(record.suite, record.get("name"), ""),
            "test" => *self = Self::default(),
            "kw" => self.is_innermost_keyword = true,
            _ => {}
        }
    }

    fn close(
        &mut self,
        record: XmlRecord,
        around: &[XmlRecord],
        cases: &mut CaseGatherer,
    ) -> Result<(), ReadError> {
        match record.name() {
            "status" => self.close_status(&record, around, cases),
            "kw" => self.is_innermost_keyword = false,
            "test" => self.close_test(&record, around, cases),
            "stat" => {
                let shown = around.first().map_or(0, |run| run.failures(&cases.report));
                cases.report.check_totals(record.total(&["fail"]), shown);
            }
            _ => {}
        }
        Ok(())
    }
}

impl RobotReader {
    fn close_status(&mut self, status: &XmlRecord, around: &[XmlRecord], cases: &mut CaseGatherer) {
        let word = status.get("status");
        match around {
            [.., test] if test.name() == "test" => {
                self.verdict = Some(status.result(word));
                self.millis = numbers::millis_of_seconds(status.get("elapsed"));
            }
            [.., suite] if suite.name() == "suite" => {
                let verdict = status.result(word);
                if verdict.outcome.is_failure() && suite.failures(&cases.report) == 0 {
                    cases.push(ReportCase {
                        file: suite.get("source"),
                        ..verdict.whole(suite.suite)
                    });
                }
            }
            // The tests still say PASS, and Robot Framework counts them as their teardown went.
            [.., suite, keyword] if suite.name() == "suite" => {
                let is_a_teardown = keyword.get("type").eq_ignore_ascii_case("teardown");
                let mut verdict = status.result(word);
                if verdict.outcome.is_failure() {
                    verdict.outcome = Outcome::Error;
                }
                if is_a_teardown && !verdict.outcome.proves() && word != "NOT RUN" {
                    let tests = suite.cases_before..cases.report.case_count();
                    cases.report.withdraw_passes(tests, &verdict);
                }
            }
            _ if self.is_innermost_keyword => {
                let ran = !matches!(word, "NOT RUN" | "NOT_RUN");
                self.ran_a_keyword |= ran;
                self.left_out_a_keyword |= !ran;
            }
            _ => {}
        }
    }

    fn close_test(&mut self, test: &XmlRecord, around: &[XmlRecord], cases: &mut CaseGatherer) {
        let mut verdict = self.verdict.take().unwrap_or_else(CaseResult::unfinished);
        if self.left_out_a_keyword && !self.ran_a_keyword {
            let reason = "none of its keywords ran";
            verdict.add(CaseResult::because(Outcome::Skip, reason));
        }
        cases.push(ReportCase {
            file: around.last().map_or("", |suite| suite.get("source")),
            millis: self.millis,
            ..verdict.case(test.suite, test.get("name"))
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{results, sample, unplaced_failure};

    #[test]
    fn a_test_has_its_own_status_unless_its_suite_teardown_fails() {
        let xml = sample("robot.xml");
        assert_eq!(
            results(&xml),
            [
                "pass /ci/tests/pay.robot Rejects A Bad Card",
                "fail /ci/tests/pay.robot Rounds",
                "skip /ci/tests/pay.robot Refunds",
                "error /ci/tests/cart.robot Empties",
            ]
        );
        assert_eq!(unplaced_failure(&xml), None);
    }

    #[test]
    fn a_dry_run_and_a_test_without_a_status_are_no_pass() {
        let xml = "<robot><test name='a'><kw><kw><status status='NOT RUN'/></kw>
            <status status='PASS'/></kw><status status='PASS'/></test><test name='b'/></robot>";
        assert_eq!(results(xml), ["skip a", "error b"]);
    }

    #[test]
    fn totals_may_admit_what_no_case_shows() {
        let xml = "<robot><statistics><total><stat fail='1'/></total></statistics></robot>";
        assert!(unplaced_failure(xml).is_some());
    }
}
