//! What `jest --json` writes, and vitest's `json` reporter.

use serde::{Deserialize, de::MapAccess};

use crate::{
    case_result::{self, CaseResult, FailureText},
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{CaseGatherer, Dialect, Report, ReportCase},
    plumbing::{JsonField, JsonReader, JsonText, json, numbers::whole_millis},
};

impl Dialect {
    /// The file is absolute, the suites are the `describe`s, and the name is the title. There is no
    /// class. A file that failed to load, or in an `afterAll`, has a nameless record.
    pub const JestJson: Self = Self::new("jest --json");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::JestJson,
    recognises,
    read: json::read_object::<JestReader>,
};

fn recognises(opening: &Opening<'_>) -> bool {
    opening.has_key("numTotalTests") || opening.has_key("testResults.assertionResults")
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JestFile {
    name: JsonText,
    status: JsonText,
    message: JsonText,
    assertion_results: Vec<JestTest>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct JestTest {
    ancestor_titles: Vec<JsonText>,
    title: JsonText,
    status: JsonText,
    /// It is a `test.failing`.
    failing: bool,
    invocations: usize,
    duration: Option<f64>,
    failure_messages: JsonText,
}

#[derive(Default)]
struct JestReader {
    failures_admitted: usize,
    run_failed: bool,
    was_interrupted: bool,
}

impl JsonReader for JestReader {
    fn field<'de, A: MapAccess<'de>>(&mut self, field: JsonField<'_, A>) -> Result<(), A::Error> {
        match field.key {
            "testResults" => field.each(JestFile::store)?,
            "numFailedTests" => self.failures_admitted = self.failures_admitted.max(field.read()?),
            "success" => self.run_failed = !field.read::<bool>()?,
            "wasInterrupted" => self.was_interrupted = field.read()?,
            _ => field.skip()?,
        }
        Ok(())
    }

    fn finish(self, report: &mut Report) -> Result<(), ReadError> {
        if self.was_interrupted {
            report.stop_early("the report admits that the run was interrupted");
        }
        report.check_totals(self.failures_admitted, report.failures());
        if self.run_failed && report.failures() == 0 {
            report.admit(case_result::FAILED_RUN);
        }
        Ok(())
    }
}

impl JestFile {
    fn store(&self, cases: &mut CaseGatherer) {
        let failures_before = cases.report.failures();
        for test in &self.assertion_results {
            let told = FailureText::trace(&test.failure_messages);
            let mut verdict = CaseResult::of_word(&test.status, told);
            if test.failing {
                verdict.add(CaseResult::expected_failure());
            }
            let titles = test.ancestor_titles.iter().map(|title| &**title);
            let suite = cases.suite(&self.name, titles);
            cases.push(ReportCase {
                file: &self.name,
                flaky: test.invocations > 1,
                millis: test.duration.and_then(whole_millis),
                ..verdict.case(suite, &test.title)
            });
        }
        // A file with skips is `focused`.
        let failed = &*self.status != "focused" && case_result::outcome(&self.status).is_failure();
        let own_failure = self.message.split_once("Test suite failed to run");
        if failed && (own_failure.is_some() || cases.report.failures() == failures_before) {
            let trace = own_failure.map_or(&*self.message, |(_, trace)| trace);
            cases.push(ReportCase {
                file: &self.name,
                ..CaseResult::error(trace).whole(0)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{results, sample, suites, unplaced_failure};

    #[test]
    fn tests_and_failures_of_whole_files_are_read() {
        let json = sample("jest.json");
        assert_eq!(
            results(&json),
            [
                "pass flaky /ci/pay.test.js pays",
                "fail /ci/pay.test.js rounds",
                "skip /ci/pay.test.js refunds",
                "skip /ci/pay.test.js is a known bug",
                "pass /ci/cart.test.js empties",
                "error whole /ci/cart.test.js",
            ]
        );
        assert_eq!(suites(&json)[0], "pay > by card");
        assert_eq!(unplaced_failure(&json), None);
    }

    #[test]
    fn totals_may_admit_what_no_case_shows() {
        for field in [
            r#""numFailedTests": 1"#,
            r#""success": false"#,
            r#""wasInterrupted": true"#,
        ] {
            assert!(unplaced_failure(&format!(r#"{{"numTotalTests": 1, {field}}}"#)).is_some());
        }
    }
}
