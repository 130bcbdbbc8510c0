//! What `rspec --format json` writes.

use claimgate_model::evidence::text::pattern;
use serde::{Deserialize, de::MapAccess};

use crate::{
    case_result::{CaseResult, FailureText},
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{CaseGatherer, Dialect, Report, ReportCase},
    plumbing::{JsonField, JsonReader, JsonText, json, numbers::whole_millis},
};

impl Dialect {
    /// The file is the spec that ran, as `./spec/...`, and the name is the full description, as in
    /// RSpec's JUnit XML. There is no class or suite. A file that failed to load has a nameless
    /// record, and a hook that failed outside the examples has one without a file.
    pub const RspecJson: Self = Self::new("RSpec JSON");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::RspecJson,
    recognises,
    read: json::read_object::<RspecReader>,
};

fn recognises(opening: &Opening<'_>) -> bool {
    opening.has_key("examples.full_description") || opening.has_key("summary.example_count")
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RspecExample {
    /// `./spec/pay_spec.rb[1:2]`
    id: JsonText,
    /// Of a shared example, where it is written and not where it ran.
    file_path: JsonText,
    full_description: JsonText,
    status: JsonText,
    run_time: Option<f64>,
    pending_message: JsonText,
    exception: Option<RspecException>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RspecException {
    class: JsonText,
    message: JsonText,
    backtrace: JsonText,
}

#[derive(Default)]
struct RspecReader {
    failures_admitted: usize,
    /// The seconds of the slowest example.
    longest: f64,
}

/// `--dry-run` reports every example as passed, in a few microseconds. In a real run even an empty
/// one takes several times this, at least when it is the first.
const LONGEST_IN_A_DRY_RUN: f64 = 20e-6;

impl JsonReader for RspecReader {
    fn field<'de, A: MapAccess<'de>>(&mut self, field: JsonField<'_, A>) -> Result<(), A::Error> {
        match field.key {
            "messages" => field.each(store_message)?,
            "examples" => field.each(|example, cases| self.store(example, cases))?,
            "summary" => field.enter(self)?,
            "summary.failure_count" | "summary.errors_outside_of_examples_count" => {
                self.failures_admitted = self.failures_admitted.saturating_add(field.read()?);
            }
            _ => field.skip()?,
        }
        Ok(())
    }

    fn finish(self, report: &mut Report) -> Result<(), ReadError> {
        if self.longest > 0.0 && self.longest < LONGEST_IN_A_DRY_RUN {
            report.withdraw_passes(0..report.case_count(), &CaseResult::dry_run());
        }
        report.check_totals(self.failures_admitted, report.failures());
        Ok(())
    }
}

fn store_message(message: &JsonText, cases: &mut CaseGatherer) {
    let load_error = pattern!(r"(?ms)^An error occurred while loading ([^\n]+)\.$(.*)");
    let other_error = pattern!(r"^\s*(An error occurred|While loading) .*");
    if let Some(found) = load_error.captures(message) {
        cases.push(ReportCase {
            file: &found[1],
            ..CaseResult::error(&found[2]).whole(0)
        });
    } else if let Some(heading) = other_error.find(message) {
        cases.push(ReportCase {
            name: heading.as_str().trim(),
            ..CaseResult::error(message).whole(0)
        });
    }
}

impl RspecReader {
    fn store(&mut self, example: &RspecExample, cases: &mut CaseGatherer) {
        let told = match &example.exception {
            Some(exception) if example.pending_message.is_empty() => FailureText {
                kind: &exception.class,
                message: &exception.message,
                trace: &exception.backtrace,
            },
            _ => FailureText::message(&example.pending_message),
        };
        self.longest = self.longest.max(example.run_time.unwrap_or(f64::MAX));
        let in_id = example.id.rsplit_once('[');
        cases.push(ReportCase {
            file: in_id.map_or(&*example.file_path, |(file, _)| file),
            millis: example.run_time.and_then(|it| whole_millis(it * 1000.0)),
            ..CaseResult::of_word(&example.status, told).case(0, &example.full_description)
        });
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{results, sample, unplaced_failure};

    #[test]
    fn an_example_belongs_to_the_spec_that_ran_it() {
        let json = sample("rspec.json");
        assert_eq!(
            results(&json),
            [
                "error whole ./spec/broken_spec.rb",
                "pass ./spec/pay_spec.rb Pay pays",
                "fail ./spec/pay_spec.rb Pay behaves like money rounds",
                "skip ./spec/pay_spec.rb Pay refunds",
            ]
        );
        assert_eq!(unplaced_failure(&json), None);
    }

    #[test]
    fn totals_may_admit_what_no_case_shows() {
        let json = r#"{"summary": {"example_count": 0, "errors_outside_of_examples_count": 1}}"#;
        assert!(unplaced_failure(json).is_some());
    }
}
