//! TRX, which `dotnet test` writes.

mod join;

use std::mem;

use self::join::TrxJoin;
use crate::{
    case_result::FAILED_RUN,
    error::ReadError,
    format::ReportFormat,
    model::{CaseGatherer, Dialect},
    plumbing::{RecordReader, XmlRecord, XmlRole, read_records, xml::take_text},
};

impl Dialect {
    /// Its cases have the shape that `plumbing::dotnet` describes. A result without a definition
    /// has no suite, and its class and name come from its display name.
    pub const Trx: Self = Self::new("TRX");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Trx,
    recognises: |opening| opening.has_root(TrxReader::ROOTS),
    read: read_records::<TrxReader>,
};

/// What is known of the open `<TestRun>`.
#[derive(Default)]
struct TrxReader {
    join: TrxJoin,
    /// It has an element that only TRX has.
    is_trx: bool,
    /// The `<TestMethod>` of the open definition.
    method: Option<XmlRecord>,
    /// With those that only repeat what their inner results say, as the totals count them.
    failures_seen: usize,
    failures_admitted: usize,
    outcome: String,
}

impl RecordReader for TrxReader {
    const ROOTS: &[&str] = &["TestRun"];

    fn role(name: &str, parent: &str) -> XmlRole {
        match (name, parent) {
            // Each child of these is a result or a definition, whatever its name.
            (_, "Results" | "InnerResults" | "TestDefinitions")
            | ("Results" | "InnerResults" | "TestDefinitions", _)
            | ("TestMethod" | "ResultSummary" | "Counters", _)
            | ("TestRun", "") => XmlRole::Record,
            ("Text", "RunInfo") => XmlRole::TextRecord,
            ("Message", _) => XmlRole::Message,
            ("StackTrace", _) => XmlRole::Trace,
            _ => XmlRole::Other,
        }
    }

    fn close(
        &mut self,
        mut record: XmlRecord,
        around: &[XmlRecord],
        cases: &mut CaseGatherer,
    ) -> Result<(), ReadError> {
        match (record.name(), around.last().map_or("", XmlRecord::name)) {
            (_, "Results" | "InnerResults") => self.close_result(&record, cases),
            (_, "TestDefinitions") => self.join.define(&record, self.method.take(), cases),
            ("TestMethod", _) => self.method = Some(record),
            ("Results" | "TestDefinitions", _) => self.is_trx = true,
            ("ResultSummary", _) => {
                self.is_trx = true;
                self.outcome = record.get("outcome").into();
            }
            ("Counters", _) => {
                self.failures_admitted += record.total(&["failed", "error", "timeout", "aborted"]);
            }
            // When the test host crashes, only this text tells that the other tests never ran.
            ("Text", _) => {
                let text = take_text(&mut record.message);
                if text.contains("test run was aborted") {
                    cases.report.stop_early(&text);
                }
            }
            ("TestRun", _) => mem::take(self).close_run(cases)?,
            _ => {}
        }
        cases.report.within_limits_with(self.join.held_back())
    }
}

impl TrxReader {
    /// A result may hold data rows or ordered tests.
    fn close_result(&mut self, result: &XmlRecord, cases: &mut CaseGatherer) {
        let verdict = result.result(result.get("outcome"));
        let failed = verdict.outcome.is_failure();
        let repeats_inner_results = if failed {
            result.failures(&cases.report) > 0
        } else {
            cases.report.case_count() > result.cases_before && verdict.outcome.proves()
        };
        self.failures_seen += usize::from(failed);
        if !repeats_inner_results {
            self.join.result(result, &verdict, cases);
        }
    }

    fn close_run(self, cases: &mut CaseGatherer) -> Result<(), ReadError> {
        if !self.is_trx {
            // CppUnit's XML has the same root.
            let described = "XML with the root <TestRun>";
            return Err(ReadError::UnknownResults(described.into()));
        }
        self.join.finish(cases);
        let report = &mut cases.report;
        report.check_totals(self.failures_admitted, self.failures_seen);
        match self.outcome.as_str() {
            "" | "Completed" | "Passed" | "Warning" | "Inconclusive" => {}
            "Failed" | "Error" if self.failures_seen == 0 => report.admit(FAILED_RUN),
            "Failed" | "Error" => {}
            other => report.stop_early(&format!("the outcome of the run is {other}")),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{report, results, sample, unplaced_failure};

    const RESULT: &str =
        "<Results><UnitTestResult testId='1' testName='Nice' outcome='Passed'/></Results>";
    const DEFINITION: &str = "<TestDefinitions><UnitTest id='1'>
        <TestMethod className='A.B, Tests, Version=1.0' name='Pays'/></UnitTest></TestDefinitions>";

    #[test]
    fn results_get_their_class_and_method_from_their_definitions() {
        let trx = sample("dotnet.trx");
        assert_eq!(
            results(&trx),
            [
                "pass [net8.0] Shop.PayTests Pays",
                "fail [net8.0] Shop.PayTests Rounds(cents: 1.5)",
                "skip [net8.0] Shop.PayTests Refunds(Refunds once)",
                "pass [net8.0] Shop.CartTests Adds(1)",
                "fail [net8.0] Shop.CartTests Adds(2)",
            ]
        );
        let report = report(&trx);
        let failure = report.cases().nth(1).unwrap();
        assert_eq!(
            report.suite_name(failure.suite),
            "/ci/Shop.Tests/bin/Debug/net8.0/Shop.Tests.dll"
        );
        assert_eq!(failure.millis, Some(1500));
        let location = failure.note.unwrap().symptom.location.as_ref().unwrap();
        assert_eq!(location.as_str(), "/ci/Shop.Tests/PayTests.cs:12");
        assert_eq!(report.unplaced_failure, None);
    }

    #[test]
    fn definitions_may_come_first() {
        for body in [[RESULT, DEFINITION], [DEFINITION, RESULT]] {
            let trx = format!("<TestRun>{}</TestRun>", body.concat());
            assert_eq!(results(&trx), ["pass A.B Pays(Nice)"]);
        }
    }

    #[test]
    fn each_run_in_one_file_has_its_own_definitions_and_summary() {
        let run = |result: &str, outcome: &str| {
            let result = RESULT.replace("Passed", result);
            format!("<TestRun>{result}{DEFINITION}<ResultSummary outcome='{outcome}'/></TestRun>")
        };
        assert_eq!(
            results(&(run("Passed", "Completed") + &run("Failed", "Failed"))),
            ["pass A.B Pays(Nice)", "fail A.B Pays(Nice)"]
        );
        let trx = run("Passed", "Aborted") + &run("Passed", "Completed");
        assert!(unplaced_failure(&trx).unwrap().contains("Aborted"));
    }

    #[test]
    fn a_result_after_a_repeated_definition_gets_its_class() {
        let failure = RESULT.replace("Passed", "Failed");
        let trx = format!("<TestRun>{DEFINITION}{RESULT}{DEFINITION}{failure}</TestRun>");
        assert_eq!(
            results(&trx),
            ["pass A.B Pays(Nice)", "fail A.B Pays(Nice)"]
        );
    }

    #[test]
    fn a_record_has_a_limit_of_attributes() {
        let trx = format!("<TestRun {}/>", "a='1' ".repeat(257));
        assert!(crate::tests::refusal(&trx).contains("limit of 256 attributes"));
    }

    #[test]
    fn a_definition_may_be_repeated() {
        for body in [
            [RESULT, DEFINITION, DEFINITION],
            [DEFINITION, DEFINITION, RESULT],
        ] {
            let trx = format!("<TestRun>{}</TestRun>", body.concat());
            assert_eq!(results(&trx), ["pass A.B Pays(Nice)"]);
        }
    }

    #[test]
    fn a_test_without_a_result_did_not_run() {
        assert_eq!(
            results(&format!("<TestRun>{DEFINITION}</TestRun>")),
            ["skip A.B Pays"]
        );
    }

    #[test]
    fn only_passed_is_a_pass() {
        for outcome in ["Completed", "PassedButRunAborted", "InProgress", ""] {
            let trx = format!("<TestRun>{}</TestRun>", RESULT.replace("Passed", outcome));
            assert_eq!(results(&trx), ["error Nice"]);
        }
    }

    #[test]
    fn the_summary_may_admit_what_no_result_shows() {
        for summary in [
            "<ResultSummary outcome='Failed'/>",
            "<ResultSummary outcome='Aborted'/>",
            "<ResultSummary><Counters failed='1'/></ResultSummary>",
            "<RunInfo><Text>The active test run was aborted.</Text></RunInfo>",
        ] {
            assert!(unplaced_failure(&format!("<TestRun>{RESULT}{summary}</TestRun>")).is_some());
        }
    }

    #[test]
    fn the_test_run_of_cppunit_is_no_empty_trx() {
        let refusal =
            crate::tests::refusal("<TestRun><FailedTests><FailedTest/></FailedTests></TestRun>");
        assert!(refusal.contains("may hold test results"), "{refusal}");
    }

    #[test]
    fn a_class_name_that_is_only_the_namespace_is_completed_from_the_method() {
        let result = r#"<Results><UnitTestResult testId="a" outcome="Passed"/></Results>"#;
        let method = r#"<TestMethod className="Shop" name="Shop.PayTests.Refunds"/>"#;
        let definitions =
            format!(r#"<TestDefinitions><UnitTest id="a">{method}</UnitTest></TestDefinitions>"#);
        assert_eq!(
            results(&format!("<TestRun>{result}{definitions}</TestRun>")),
            ["pass Shop.PayTests Refunds"]
        );
    }
}
