//! What mocha's `json` reporter writes.

use claimgate_model::evidence::Outcome;
use serde::{Deserialize, de::MapAccess};

use crate::{
    case_result::{CaseResult, FailureText},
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
    /// The file is absolute, and the name is the title. The report does not keep `describe`s apart,
    /// so the one suite is all their titles, joined by spaces. There is no class. A hook that
    /// failed is a case such as `"before all" hook for "pays"`.
    pub const MochaJson: Self = Self::new("mocha JSON");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::MochaJson,
    recognises,
    read,
};

fn recognises(opening: &Opening<'_>) -> bool {
    let lists = ["tests", "passes", "failures"];
    lists.iter().any(|key| opening.has_key(key)) && opening.has_key("stats.passes")
}

fn read(input: InputWindow<'_>) -> Result<Report, ReadError> {
    let reader: MochaReader = json::read_object(input)?;
    let mut report = reader.cases.finish();
    report.check_totals(reader.stats.failures, report.failures());
    Ok(report)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct MochaStats {
    failures: usize,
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
    cases: CaseGatherer,
    stats: MochaStats,
}

impl JsonFields for MochaReader {
    fn field<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        value: UnreadValue<'_, A>,
    ) -> Result<(), A::Error> {
        // `tests` repeats the other lists, without telling a pass from a skip.
        match key {
            "stats" => self.stats = value.read()?,
            "passes" => value.each(|test| self.test(&test, Outcome::Pass))?,
            "pending" => value.each(|test| self.test(&test, Outcome::Skip))?,
            "failures" => value.each(|test| self.test(&test, Outcome::Fail))?,
            _ => value.skip()?,
        }
        Ok(())
    }
}

impl MochaReader {
    fn test(&mut self, test: &MochaTest, outcome: Outcome) -> Result<(), ReadError> {
        let thrown = test.err.as_ref();
        let told = thrown.map(|thrown| FailureText::new(&thrown.message, &thrown.stack));
        let verdict = match test.duration {
            None if outcome.proves() => CaseResult::dry_run(),
            _ => CaseResult::new(outcome, told.unwrap_or_default()),
        };
        let describes = test.full_title.strip_suffix(&*test.title).unwrap_or("");
        let describes = describes.strip_suffix(' ').unwrap_or(describes);
        let suite = self.cases.suite(&test.file, [describes]);
        self.cases.push(ReportCase {
            file: &test.file,
            flaky: test.current_retry > 0,
            millis: test.duration.and_then(whole_millis),
            ..verdict.case(suite, &test.title)
        });
        self.cases.report.within_limits()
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
