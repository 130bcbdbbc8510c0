//! What mocha's `json` reporter writes.

use claimgate_model::evidence::Outcome;
use serde::{Deserialize, de::MapAccess};

use crate::{
    case_result::{CaseResult, FailureText},
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{CaseGatherer, Dialect, Report, ReportCase},
    plumbing::{JsonField, JsonReader, JsonText, json, numbers::whole_millis},
};

impl Dialect {
    /// The file is absolute, and the name is the title. The report does not keep `describe`s apart,
    /// so the one suite is all their titles, joined by spaces. There is no class. A hook that
    /// failed is a case such as `"before all" hook for "pays"`.
    pub const MochaJson: Self = Self::new("mocha JSON");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::MochaJson,
    recognises,
    read: json::read_object::<MochaReader>,
};

fn recognises(opening: &Opening<'_>) -> bool {
    let lists = ["tests", "passes", "failures"];
    lists.iter().any(|key| opening.has_key(key)) && opening.has_key("stats.passes")
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct MochaTest {
    title: JsonText,
    full_title: JsonText,
    file: JsonText,
    duration: Option<f64>,
    current_retry: usize,
    err: Option<MochaError>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MochaError {
    message: JsonText,
    stack: JsonText,
}

#[derive(Default)]
struct MochaReader {
    failures_admitted: usize,
}

impl JsonReader for MochaReader {
    fn field<'de, A: MapAccess<'de>>(&mut self, field: JsonField<'_, A>) -> Result<(), A::Error> {
        // `tests` repeats the other lists, without telling a pass from a skip.
        match field.key {
            "stats" => field.enter(self)?,
            "stats.failures" => self.failures_admitted = self.failures_admitted.max(field.read()?),
            "passes" => field.each(|it: &MochaTest, cases| it.store(Outcome::Pass, cases))?,
            "pending" => field.each(|it: &MochaTest, cases| it.store(Outcome::Skip, cases))?,
            "failures" => field.each(|it: &MochaTest, cases| it.store(Outcome::Fail, cases))?,
            _ => field.skip()?,
        }
        Ok(())
    }

    fn finish(self, report: &mut Report) -> Result<(), ReadError> {
        report.check_totals(self.failures_admitted, report.failures());
        Ok(())
    }
}

impl MochaTest {
    fn store(&self, outcome: Outcome, cases: &mut CaseGatherer) {
        let thrown = self.err.as_ref();
        let told = thrown.map(|thrown| FailureText::new(&thrown.message, &thrown.stack));
        let verdict = match self.duration {
            None if outcome.proves() => CaseResult::dry_run(),
            _ => CaseResult::new(outcome, told.unwrap_or_default()),
        };
        let describes = self.full_title.strip_suffix(&*self.title).unwrap_or("");
        let describes = describes.strip_suffix(' ').unwrap_or(describes);
        let suite = cases.suite(&self.file, [describes]);
        cases.push(ReportCase {
            file: &self.file,
            flaky: self.current_retry > 0,
            millis: self.duration.and_then(whole_millis),
            ..verdict.case(suite, &self.title)
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{results, sample, suites, unplaced_failure};

    #[test]
    fn each_test_has_the_result_of_its_list() {
        let json = sample("mocha.json");
        assert_eq!(
            results(&json),
            [
                "skip /ci/test/pay.js refunds",
                "timeout /ci/test/pay.js waits",
                "pass flaky /ci/test/pay.js pays",
            ]
        );
        assert_eq!(suites(&json), ["pay", "pay", "pay by card"]);
    }

    #[test]
    fn totals_may_admit_what_no_case_shows() {
        let json = r#"{"stats": {"passes": 0, "failures": 1}, "tests": []}"#;
        assert!(unplaced_failure(json).is_some());
    }
}
