//! Cucumber's JSON, which behave writes too. A scenario has no status of its own: every step and
//! hook must have passed.

use claimgate_model::evidence::Outcome;
use serde::Deserialize;

use crate::{
    case_result::{CaseResult, FailureText},
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{Dialect, Report, ReportCase},
    plumbing::{
        InputWindow,
        json::{self, JsonText},
        numbers::whole_millis,
    },
};

impl Dialect {
    /// The file is the `.feature`, the class is the feature's title, and the name is the
    /// scenario's. Each example of an outline repeats that name, with its placeholders filled in.
    pub const CucumberJson: Self = Self::new("Cucumber JSON");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::CucumberJson,
    recognises,
    read,
};

fn recognises(opening: &Opening<'_>) -> bool {
    opening.has_key("[].elements") || (opening.has_key("[].keyword") && opening.has_key("[].uri"))
}

fn read(input: InputWindow<'_>) -> Result<Report, ReadError> {
    let mut report = Report::default();
    json::read_list(input, |feature: CucumberFeature| {
        feature.store(&mut report);
        report.within_limits()
    })?;
    Ok(report)
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct CucumberFeature {
    name: JsonText,
    uri: JsonText,
    /// behave has `path:line` in place of `uri`, and counts in seconds.
    location: JsonText,
    elements: Vec<CucumberScenario>,
}

/// A scenario, or the background that runs before the next one.
#[derive(Default, Deserialize)]
#[serde(default)]
struct CucumberScenario {
    r#type: JsonText,
    name: JsonText,
    /// Only behave has it.
    status: JsonText,
    before: Vec<CucumberStep>,
    steps: Vec<CucumberStep>,
    after: Vec<CucumberStep>,
}

/// A step or a hook.
#[derive(Default, Deserialize)]
#[serde(default)]
struct CucumberStep {
    /// cucumber-js lists hooks among the steps.
    hidden: bool,
    before: Vec<CucumberStep>,
    result: Option<StepResult>,
    after: Vec<CucumberStep>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct StepResult {
    status: JsonText,
    duration: Option<f64>,
    error_message: JsonText,
}

/// What the steps of a scenario add up to.
struct StepTotals {
    verdict: CaseResult,
    duration: f64,
}

impl CucumberFeature {
    fn store(&self, report: &mut Report) {
        let of_behave = self.location.rsplit_once(':');
        let (file, millis_per_unit) = match of_behave {
            Some((file, _)) if self.uri.is_empty() => (file, 1e3),
            _ => (self.path(), 1e-6),
        };
        let mut background = None;
        for scenario in &self.elements {
            if &*scenario.r#type == "background" {
                background = Some(scenario);
                continue;
            }
            let tally = scenario.tally(background.take());
            report.push(ReportCase {
                class: &self.name,
                file,
                millis: whole_millis(tally.duration * millis_per_unit),
                ..tally.verdict.case(0, &scenario.name)
            });
        }
    }

    fn path(&self) -> &str {
        let mut schemes = ["file://", "file:", "classpath:"].iter();
        let path = schemes.find_map(|scheme| self.uri.strip_prefix(scheme));
        path.unwrap_or(&self.uri)
    }
}

impl CucumberScenario {
    fn all_steps(&self) -> impl Iterator<Item = &CucumberStep> {
        self.before.iter().chain(&self.steps).chain(&self.after)
    }

    fn tally(&self, background: Option<&Self>) -> StepTotals {
        let mut tally = StepTotals {
            verdict: CaseResult::PASS,
            duration: 0.0,
        };
        // behave lists a background without results, and repeats its steps in each scenario.
        let of_background = background.into_iter().flat_map(Self::all_steps);
        let of_background = of_background.filter(|step| step.result.is_some());
        for step in of_background.chain(self.all_steps()) {
            tally.add(step);
        }
        let verdict = &mut tally.verdict;
        if self.steps.iter().all(|step| step.hidden) {
            verdict.add(CaseResult::because(Outcome::Skip, "it has no steps"));
        }
        if !self.status.is_empty() {
            verdict.add(CaseResult::of_word(&self.status, FailureText::default()));
        }
        tally
    }
}

impl StepTotals {
    fn add(&mut self, step: &CucumberStep) {
        self.verdict.add(match &step.result {
            Some(result) => {
                self.duration += result.duration.unwrap_or(0.0);
                CaseResult::of_word(&result.status, FailureText::trace(&result.error_message))
            }
            None => CaseResult::because(Outcome::Skip, "a step did not run"),
        });
        for hook in step.before.iter().chain(&step.after) {
            self.add(hook);
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{results, sample};

    #[test]
    fn a_scenario_passes_when_all_its_steps_and_hooks_do() {
        assert_eq!(
            results(&sample("cucumber.json")),
            [
                "pass features/pay.feature Pay Pays",
                "fail features/pay.feature Pay Has a failing background",
                "skip features/pay.feature Pay Skips midway",
                "error features/pay.feature Pay Has no definition",
                "fail features/pay.feature Pay Cleans up",
                "skip features/pay.feature Pay Is empty",
            ]
        );
    }

    #[test]
    fn behave_has_a_location_and_a_status() {
        let json = r#"[{"name": "Pay", "location": "pay.feature:1", "elements": [
            {"type": "background", "steps": [{}]},
            {"name": "a", "status": "passed", "steps": [{"result": {"status": "passed"}}]},
            {"name": "b", "status": "hook_error", "steps": [{"result": {"status": "passed"}}]}]}]"#;
        assert_eq!(
            results(json),
            ["pass pay.feature Pay a", "error pay.feature Pay b"]
        );
    }
}
