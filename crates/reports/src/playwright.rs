//! What Playwright's `json` reporter writes.

use claimgate_model::evidence::Outcome;
use serde::{Deserialize, de::MapAccess};

use crate::{
    case_result::{CaseResult, FailureText},
    error::ReadError,
    format::ReportFormat,
    model::{CaseGatherer, Dialect, Report, ReportCase},
    plumbing::{JsonField, JsonReader, JsonText, json, numbers::whole_millis},
};

impl Dialect {
    /// The file is the absolute path of the file that ran, the suites are the `describe`s, the name
    /// is the title, and the variant is the project. There is no class. A file that failed to load
    /// has a nameless record.
    pub const PlaywrightJson: Self = Self::new("Playwright JSON");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::PlaywrightJson,
    recognises: |opening| opening.has_key("config.rootDir") || opening.has_key("suites.specs"),
    read: json::read_object::<PlaywrightReader>,
};

/// A file or a `describe`.
#[derive(Default, Deserialize)]
#[serde(default)]
struct PlaywrightSuite {
    title: JsonText,
    file: JsonText,
    specs: Vec<PlaywrightSpec>,
    suites: Vec<PlaywrightSuite>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PlaywrightSpec {
    title: JsonText,
    /// One for each project.
    tests: Vec<PlaywrightTest>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct PlaywrightTest {
    project_name: JsonText,
    expected_status: JsonText,
    /// How the attempts compare with what was expected.
    status: JsonText,
    results: Vec<PlaywrightAttempt>,
    annotations: Vec<PlaywrightAnnotation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PlaywrightAttempt {
    status: JsonText,
    duration: Option<f64>,
    error: Option<PlaywrightFailure>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PlaywrightAnnotation {
    r#type: JsonText,
    /// A test can put anything here.
    description: serde_json::Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PlaywrightFailure {
    message: JsonText,
    stack: JsonText,
    location: Option<PlaywrightLocation>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PlaywrightLocation {
    file: JsonText,
}

#[derive(Default)]
struct PlaywrightReader {
    root: JsonText,
    failures_admitted: usize,
}

impl JsonReader for PlaywrightReader {
    fn field<'de, A: MapAccess<'de>>(&mut self, field: JsonField<'_, A>) -> Result<(), A::Error> {
        match field.key {
            "config" | "stats" => field.enter(self)?,
            "config.rootDir" => self.root = field.read()?,
            "stats.unexpected" => {
                self.failures_admitted = self.failures_admitted.max(field.read()?)
            }
            "suites" => field.each(|file: &PlaywrightSuite, cases| {
                let slash = if self.root.is_empty() { "" } else { "/" };
                file.store(&[&*self.root, slash, &*file.file].concat(), &[], cases);
            })?,
            "errors" => field.each(PlaywrightFailure::store)?,
            _ => field.skip()?,
        }
        Ok(())
    }

    fn finish(self, report: &mut Report) -> Result<(), ReadError> {
        report.check_totals(self.failures_admitted, report.failures());
        Ok(())
    }
}

impl PlaywrightSuite {
    fn store(&self, file: &str, titles: &[&str], cases: &mut CaseGatherer) {
        let suite = cases.suite(file, titles.iter().copied());
        for spec in &self.specs {
            for test in &spec.tests {
                let duration = test.results.last().and_then(|attempt| attempt.duration);
                cases.push(ReportCase {
                    file,
                    variant: &test.project_name,
                    flaky: &*test.status == "flaky",
                    millis: duration.and_then(whole_millis),
                    ..test.verdict().case(suite, &spec.title)
                });
            }
        }
        for inner in &self.suites {
            inner.store(file, &[titles, &[&*inner.title]].concat(), cases);
        }
    }
}

impl PlaywrightFailure {
    /// For an error outside the tests: of loading a file, of a global hook, of a worker.
    fn store(&self, cases: &mut CaseGatherer) {
        let message = self.message.lines().next().unwrap_or_default();
        let failure = format!("the report admits an error outside its tests: {message}");
        cases.report.admit(&failure);
        if let Some(location) = &self.location {
            cases.push(ReportCase {
                file: &location.file,
                ..CaseResult::new(Outcome::Error, self.told()).whole(0)
            });
        }
    }

    fn told(&self) -> FailureText<'_> {
        FailureText::new(&self.message, &self.stack)
    }
}

impl PlaywrightTest {
    fn verdict(&self) -> CaseResult {
        let Some(last) = self.results.last() else {
            return CaseResult::because(Outcome::Skip, "it did not run");
        };
        let told = last.error.as_ref().map(PlaywrightFailure::told);
        let verdict = CaseResult::of_word(&last.status, told.unwrap_or_default());
        let should_fail = &*self.expected_status == "failed";
        match (&*self.status, verdict.outcome) {
            ("unexpected", Outcome::Pass) if should_fail => {
                CaseResult::because(Outcome::Fail, "it is expected to fail, and passed")
            }
            // An earlier attempt failed, and the last one was not made.
            ("unexpected", Outcome::Pass | Outcome::Skip) => CaseResult::bare(Outcome::Fail),
            ("expected" | "flaky", Outcome::Pass | Outcome::Fail) if should_fail => {
                CaseResult::expected_failure()
            }
            (_, Outcome::Skip) | ("skipped", Outcome::Pass) => {
                CaseResult::because(Outcome::Skip, self.skip_reason())
            }
            ("expected" | "flaky" | "unexpected" | "skipped", _) => verdict,
            (other, _) => {
                CaseResult::because(Outcome::Error, &format!("`{other}` is no known result"))
            }
        }
    }

    fn skip_reason(&self) -> &str {
        let mut annotations = self.annotations.iter();
        let skip = annotations.find(|annotation| matches!(&*annotation.r#type, "skip" | "fixme"));
        skip.and_then(|skip| skip.description.as_str())
            .unwrap_or_default()
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{results, sample, suites, unplaced_failure};

    #[test]
    fn the_last_attempt_is_held_against_what_was_expected() {
        let json = sample("playwright.json");
        assert_eq!(
            results(&json),
            [
                "skip [desktop] /ci/e2e/pay.spec.ts is a known bug",
                "fail [desktop] /ci/e2e/pay.spec.ts was fixed",
                "error [desktop] /ci/e2e/pay.spec.ts is interrupted",
                "pass flaky [desktop] /ci/e2e/pay.spec.ts pays",
                "skip [mobile] /ci/e2e/pay.spec.ts pays",
                "error whole /ci/e2e/broken.spec.ts",
            ]
        );
        assert_eq!(suites(&json)[3], "by card");
        assert!(
            unplaced_failure(&json)
                .unwrap()
                .contains("Cannot find module")
        );
    }

    #[test]
    fn an_unknown_status_is_no_pass() {
        let json = r#"{"suites": [{"specs": [{"title": "a", "tests": [
            {"status": "wobbly", "results": [{"status": "passed"}]},
            {"status": "expected", "results": [{}]},
            {"status": "expected"}]}]}]}"#;
        assert_eq!(results(json), ["error a", "error a", "skip a"]);
    }
}
