//! CTRF, the Common Test Report Format.

use claimgate_model::evidence::Outcome;
use serde::{Deserialize, de::MapAccess};

use crate::{
    case_result::{self, CaseResult, FailureText},
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{CaseGatherer, Dialect, Report, ReportCase},
    plumbing::{JsonField, JsonReader, JsonText, json, numbers::whole_millis},
};

impl Dialect {
    /// The file is `filePath`, the suites are the parts of `suite` that follow the file, and the
    /// name is the test's title. Only pytest's ids give a class. The variant is the `browser`, or
    /// the Playwright project that stands before the file in `suite`.
    pub const Ctrf: Self = Self::new("CTRF");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Ctrf,
    recognises,
    read: json::read_object::<CtrfReader>,
};

fn recognises(opening: &Opening<'_>) -> bool {
    // mochawesome has `results.tests` too, beside its `stats`.
    opening.has_key("reportFormat")
        || opening.has_key("results.tool")
        || (opening.has_key("results.tests") && !opening.has_key("stats"))
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CtrfTest {
    name: JsonText,
    status: JsonText,
    /// The runner's own word.
    raw_status: JsonText,
    duration: Option<f64>,
    /// A list, or its parts joined by ` > `.
    suite: JsonText,
    file_path: JsonText,
    browser: JsonText,
    message: JsonText,
    trace: JsonText,
    flaky: Option<bool>,
    retries: Option<f64>,
    extra: Option<CtrfExtra>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CtrfExtra {
    /// Each producer chooses its shape.
    annotations: serde_json::Value,
}

#[derive(Default)]
struct CtrfReader {
    tool: JsonText,
    failures_admitted: usize,
    has_tests: bool,
    /// Playwright's totals count these as failures.
    expected_failures: usize,
}

impl JsonReader for CtrfReader {
    fn field<'de, A: MapAccess<'de>>(&mut self, field: JsonField<'_, A>) -> Result<(), A::Error> {
        match field.key.strip_prefix("results.").unwrap_or(field.key) {
            "results" | "tool" | "summary" => field.enter(self)?,
            "tool.name" => self.tool = field.read()?,
            "summary.failed" => self.failures_admitted = self.failures_admitted.max(field.read()?),
            "tests" => {
                self.has_tests = true;
                field.each(|test, cases| self.store(test, cases))?;
            }
            _ => field.skip()?,
        }
        Ok(())
    }

    fn finish(self, report: &mut Report) -> Result<(), ReadError> {
        if !self.has_tests {
            let cause = "it is CTRF without `results.tests`";
            return Err(ReadError::Refused(cause.into()));
        }
        let shown = report.failures() + self.expected_failures;
        report.check_totals(self.failures_admitted, shown);
        Ok(())
    }
}

impl CtrfReader {
    fn store(&mut self, test: &CtrfTest, cases: &mut CaseGatherer) {
        let node = pytest_node(&test.name);
        let parts = test.suite.lines().flat_map(|part| part.split(" > "));
        let parts: Vec<&str> = parts.map(str::trim).collect();
        let (project, titles) = match parts[..] {
            [file, ..] if test.is_in(file) => (None, &parts[1..]),
            [project, file, ..] if test.is_in(file) => (Some(project), &parts[2..]),
            _ => (None, &parts[..]),
        };
        let (class, name) = match &node {
            Some((class, name)) => (class.as_str(), *name),
            // jest's reporter gives the full title as the name.
            None if &*self.tool == "jest" => {
                let title = test.name.strip_prefix(&(titles.join(" ") + " "));
                ("", title.unwrap_or(&test.name))
            }
            None => ("", &*test.name),
        };
        self.expected_failures += usize::from(test.failed_as_expected());
        let suite = cases.suite(&test.file_path, titles.iter().copied());
        cases.push(ReportCase {
            class,
            file: &test.file_path,
            variant: project.filter(|it| !it.is_empty()).unwrap_or(&test.browser),
            flaky: test.flaky == Some(true) || test.retries > Some(0.0),
            millis: test.duration.and_then(whole_millis),
            ..test.verdict().case(suite, name)
        });
    }
}

/// The class and name that pytest's JUnit has for an id such as `tests/test_pay.py::Class::test_x[1]`.
fn pytest_node(id: &str) -> Option<(String, &str)> {
    let before_parameters = id.split('[').next()?;
    let (module, _) = before_parameters.split_once(".py::")?;
    let (around, _) = before_parameters.rsplit_once("::")?;
    let classes = around.get(module.len() + ".py".len()..)?.replace("::", ".");
    let class = module.replace(['/', '\\'], ".") + &classes;
    (!module.contains(' ')).then_some((class, &id[around.len() + "::".len()..]))
}

impl CtrfTest {
    /// Whether a part of `suite` is the end of this test's path.
    fn is_in(&self, part: &str) -> bool {
        let mut own = self.file_path.rsplit(['/', '\\']);
        let mut names = part.rsplit(['/', '\\']);
        !part.is_empty() && names.all(|name| own.next() == Some(name))
    }

    /// Playwright's `test.fail()`.
    fn should_fail(&self) -> bool {
        let extra = self.extra.as_ref();
        let annotations = extra.and_then(|extra| extra.annotations.as_array());
        annotations.is_some_and(|all| all.iter().any(|annotation| annotation["type"] == "fail"))
    }

    fn failed_as_expected(&self) -> bool {
        case_result::outcome(&self.status).proves()
            && case_result::outcome(&self.raw_status) == Outcome::Fail
    }

    fn verdict(&self) -> CaseResult {
        let told = FailureText::new(&self.message, &self.trace);
        let verdict = CaseResult::of_word(&self.status, told);
        match (verdict.outcome, case_result::known(&self.raw_status)) {
            _ if self.failed_as_expected() => CaseResult::expected_failure(),
            (Outcome::Pass, Some(raw)) if !raw.proves() => CaseResult::new(raw, told),
            // pytest's reporter subtracts the start from an end that it never set.
            (Outcome::Pass, _) if self.duration.is_some_and(|millis| millis < -1e9) => {
                CaseResult::unfinished()
            }
            (Outcome::Pass, _) if self.should_fail() => {
                CaseResult::because(Outcome::Fail, "it is expected to fail, and passed")
            }
            (Outcome::Fail, Some(Outcome::Timeout)) => CaseResult::new(Outcome::Timeout, told),
            _ => verdict,
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{refusal, results, sample, suites, unplaced_failure};

    #[test]
    fn a_pass_counts_only_where_the_runner_s_own_word_agrees() {
        let json = sample("ctrf.json");
        assert_eq!(
            results(&json),
            [
                "pass flaky [mobile] /ci/e2e/pay.spec.ts pays",
                "timeout [mobile] /ci/e2e/pay.spec.ts waits",
                "skip /ci/e2e/cart.spec.ts is a known bug",
                "fail /ci/e2e/cart.spec.ts was fixed",
                "error /ci/e2e/cart.spec.ts is odd",
            ]
        );
        assert_eq!(suites(&json)[0], "pay > by card");
        assert_eq!(
            unplaced_failure(&json.replace("\"failed\": 1", "\"failed\": 4")),
            None
        );
    }

    #[test]
    fn jest_s_full_title_is_cut_to_the_title() {
        let json = r#"{"results": {"tool": {"name": "jest"}, "tests": [{"name": "cart adds",
            "status": "passed", "filePath": "a.test.js", "suite": ["a.test.js", "cart"]}]}}"#;
        assert_eq!(results(json), ["pass a.test.js adds"]);
        assert_eq!(suites(json), ["cart"]);
    }

    #[test]
    fn totals_may_admit_what_no_case_shows() {
        assert!(
            unplaced_failure(r#"{"results": {"summary": {"failed": 1}, "tests": []}}"#).is_some()
        );
        assert!(refusal(r#"{"reportFormat": "CTRF"}"#).contains("without `results.tests`"));
    }

    #[test]
    fn mochawesome_is_named_as_an_unknown_format() {
        let refusal =
            crate::tests::refusal(r#"{"stats": {"passes": 1}, "results": [{"tests": []}]}"#);
        assert!(refusal.contains("is none of"), "{refusal}");
    }
}
