//! What `jest --json` writes, and vitest's `json` reporter.

use serde::{Deserialize, de::MapAccess};

use crate::{
    case_result::{self, CaseResult, FailureText},
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{CaseGatherer, Dialect, Report, ReportCase},
    plumbing::{
        InputWindow,
        json::{self, JsonFields, JsonText, UnreadValue},
        numbers::whole_millis,
    },
};

impl Dialect {
    /// The file is absolute, the suites are the `describe`s, and the name is the title. There is no
    /// class. A file that failed to load, or in an `afterAll`, has a nameless record.
    pub const JestJson: Self = Self::new("jest --json");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::JestJson,
    recognises,
    read,
};

fn recognises(opening: &Opening<'_>) -> bool {
    opening.has_key("numTotalTests") || opening.has_key("testResults.assertionResults")
}

fn read(input: InputWindow<'_>) -> Result<Report, ReadError> {
    let reader: JestReader = json::read_object(input)?;
    let mut report = reader.cases.finish();
    if reader.was_interrupted {
        report.stop_early("the report admits that the run was interrupted");
    }
    report.check_totals(reader.failures_admitted, report.failures());
    if reader.run_failed {
        report.check_failed_run();
    }
    Ok(report)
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
    cases: CaseGatherer,
    failures_admitted: usize,
    run_failed: bool,
    was_interrupted: bool,
}

impl JsonFields for JestReader {
    fn field<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        value: UnreadValue<'_, A>,
    ) -> Result<(), A::Error> {
        match key {
            "testResults" => value.each(|file| self.file(&file))?,
            "numFailedTests" => self.failures_admitted = value.read()?,
            "success" => self.run_failed = !value.read::<bool>()?,
            "wasInterrupted" => self.was_interrupted = value.read()?,
            _ => value.skip()?,
        }
        Ok(())
    }
}

impl JestReader {
    fn file(&mut self, file: &JestFile) -> Result<(), ReadError> {
        let failures_before = self.cases.report.failures();
        for test in &file.assertion_results {
            let titles = test.ancestor_titles.iter().map(|title| &**title);
            let suite = self.cases.suite(&file.name, titles);
            self.cases.push(ReportCase {
                file: &file.name,
                flaky: test.invocations > 1,
                millis: test.duration.and_then(whole_millis),
                ..test.verdict().case(suite, &test.title)
            });
        }
        // A file with skips is `focused`.
        let failed = &*file.status != "focused" && case_result::outcome(&file.status).is_failure();
        let own_failure = file.message.split_once("Test suite failed to run");
        if failed && (own_failure.is_some() || self.cases.report.failures() == failures_before) {
            let trace = own_failure.map_or(&*file.message, |(_, trace)| trace);
            self.cases.push(ReportCase {
                file: &file.name,
                ..CaseResult::error(trace).whole(0)
            });
        }
        self.cases.report.within_limits()
    }
}

impl JestTest {
    fn verdict(&self) -> CaseResult {
        let mut verdict =
            CaseResult::of_word(&self.status, FailureText::trace(&self.failure_messages));
        if self.failing {
            verdict.add(CaseResult::expected_failure());
        }
        verdict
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
