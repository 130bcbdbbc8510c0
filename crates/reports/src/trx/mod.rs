//! TRX, which `dotnet test` writes.

mod join;

use self::join::{TrxDefinition, TrxJoin, TrxTestId};
use crate::{
    error::ReadError,
    format::ReportFormat,
    model::{Dialect, Report},
    plumbing::{
        Excerpt, ExplanationPart, FailureExplanation,
        numbers::{count, millis_of_clock},
        xml::{self, XmlElement, XmlHandler},
    },
};

impl Dialect {
    /// Its cases have the shape that `plumbing::dotnet` describes. A result without a definition
    /// has no suite, and its class and name come from its display name.
    pub const Trx: Self = Self::new("TRX");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Trx,
    recognises: |opening| opening.has_root(TrxReader::ROOTS),
    read: |input| xml::walk::<TrxReader>(input)?.finish(),
};

enum TrxElement {
    /// `<Results>` or `<InnerResults>`. Each child is a result, whatever its name.
    Results,
    Result,
    Definitions,
    Definition,
    Text(ExplanationPart),
    /// A message about the whole run.
    RunInfo,
    RunInfoText,
    Other,
}

struct OpenResult {
    test: TrxTestId,
    displayed: String,
    outcome: String,
    millis: Option<u32>,
    explanation: FailureExplanation,
    /// How many results and failures came before its inner results.
    results_before: usize,
    failures_before: usize,
}

#[derive(Default)]
struct TrxReader {
    join: TrxJoin,
    /// It has an element that only TRX has.
    is_trx: bool,
    /// A result, and the data rows or ordered tests inside it.
    results: Vec<OpenResult>,
    results_seen: usize,
    /// With those that only repeat what their inner results say, as the totals count them.
    failures_seen: usize,
    definition: TrxDefinition,
    failures_admitted: usize,
    run_outcome: String,
    run_info: Excerpt,
}

impl XmlHandler for TrxReader {
    type Open = TrxElement;

    const ROOTS: &[&str] = &["TestRun"];

    fn open(
        &mut self,
        element: &XmlElement<'_>,
        parent: Option<&TrxElement>,
    ) -> Result<TrxElement, ReadError> {
        self.is_trx |= matches!(
            element.name(),
            "Results" | "TestDefinitions" | "ResultSummary"
        );
        Ok(match (element.name(), parent) {
            (_, Some(TrxElement::Results)) => self.open_result(element)?,
            (_, Some(TrxElement::Definitions)) => {
                self.definition.begin(element)?;
                TrxElement::Definition
            }
            ("TestMethod", Some(TrxElement::Definition)) => {
                self.definition.method(element)?;
                TrxElement::Other
            }
            ("Results" | "InnerResults", _) => TrxElement::Results,
            ("TestDefinitions", _) => TrxElement::Definitions,
            ("Message", _) => TrxElement::Text(ExplanationPart::Message),
            ("StackTrace", _) => TrxElement::Text(ExplanationPart::Trace),
            ("RunInfo", _) => TrxElement::RunInfo,
            ("Text", Some(TrxElement::RunInfo)) => TrxElement::RunInfoText,
            ("ResultSummary", _) => {
                self.run_outcome = element.attribute("outcome")?.into();
                TrxElement::Other
            }
            ("Counters", _) => {
                let totals = element.attributes(["failed", "error", "timeout", "aborted"])?;
                self.failures_admitted += totals.iter().map(|total| count(total)).sum::<usize>();
                TrxElement::Other
            }
            _ => TrxElement::Other,
        })
    }

    fn close(&mut self, open: TrxElement) -> Result<(), ReadError> {
        match open {
            TrxElement::Result => self.close_result(),
            TrxElement::Definition => self.join.define(&self.definition),
            TrxElement::RunInfoText => self.close_run_info(),
            _ => return Ok(()),
        }
        self.join.within_limits()
    }

    fn text(&mut self, within: &TrxElement, piece: &[u8]) {
        match (within, self.results.last_mut()) {
            (TrxElement::Text(part), Some(result)) => result.explanation.push(*part, piece),
            (TrxElement::RunInfoText, _) => self.run_info.push(piece),
            _ => {}
        }
    }
}

impl TrxReader {
    fn open_result(&mut self, element: &XmlElement<'_>) -> Result<TrxElement, ReadError> {
        let [test, displayed, outcome, duration] =
            element.attributes(["testId", "testName", "outcome", "duration"])?;
        self.results.push(OpenResult {
            test: TrxTestId::of(&test),
            displayed: displayed.into(),
            outcome: outcome.into(),
            millis: millis_of_clock(&duration),
            explanation: FailureExplanation::default(),
            results_before: self.results_seen,
            failures_before: self.failures_seen,
        });
        Ok(TrxElement::Result)
    }

    fn close_result(&mut self) {
        let Some(result) = self.results.pop() else {
            return;
        };
        let verdict = result.explanation.verdict(&result.outcome);
        let failed = verdict.outcome.is_failure();
        let repeats_inner_results = if failed {
            self.failures_seen > result.failures_before
        } else {
            self.results_seen > result.results_before && verdict.outcome.proves()
        };
        self.results_seen += 1;
        self.failures_seen += usize::from(failed);
        if !repeats_inner_results {
            self.join
                .result(result.test, &result.displayed, &verdict, result.millis);
        }
    }

    /// When the test host crashes, only this text tells that the other tests never ran.
    fn close_run_info(&mut self) {
        let text = xml::take_text(&mut self.run_info);
        if text.contains("test run was aborted") {
            self.join.cases.report.stop_early(&text);
        }
    }

    fn finish(self) -> Result<Report, ReadError> {
        if !self.is_trx {
            // CppUnit's XML has the same root.
            let described = "XML with the root <TestRun>";
            return Err(ReadError::UnknownResults(described.into()));
        }
        let mut report = self.join.finish();
        report.check_totals(self.failures_admitted, self.failures_seen);
        match self.run_outcome.as_str() {
            "" | "Completed" | "Passed" | "Warning" | "Inconclusive" => {}
            "Failed" | "Error" => report.check_failed_run(),
            other => report.stop_early(&format!("the outcome of the run is {other}")),
        }
        Ok(report)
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
