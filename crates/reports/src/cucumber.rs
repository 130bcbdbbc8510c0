//! Cucumber's JSON, which behave writes too. A scenario has no status of its own: every step and
//! hook must have passed.

use claimgate_model::evidence::Outcome;
use serde::Deserialize;

use crate::{
    case_result::{CaseResult, FailureText},
    format::{Opening, ReportFormat},
    model::{CaseGatherer, Dialect, ReportCase},
    plumbing::{JsonText, json, numbers::whole_millis},
};

impl Dialect {
    /// The file is the `.feature`, the class is the feature's title, and the name is the
    /// scenario's. Each example of an outline repeats that name, with its placeholders filled in.
    pub const CucumberJson: Self = Self::new("Cucumber JSON");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::CucumberJson,
    recognises,
    read: |input| json::read_list(input, CucumberFeature::store),
};

fn recognises(opening: &Opening<'_>) -> bool {
    opening.has_key("[].elements") || (opening.has_key("[].keyword") && opening.has_key("[].uri"))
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

impl CucumberFeature {
    fn store(&self, cases: &mut CaseGatherer) {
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
            let results = scenario.results(background.take());
            let durations = results.iter().flatten().filter_map(|it| it.duration);
            cases.push(ReportCase {
                class: &self.name,
                file,
                millis: whole_millis(durations.sum::<f64>() * millis_per_unit),
                ..scenario.verdict(&results).case(0, &scenario.name)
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

    /// Of every step and hook, in order. One that did not run has none.
    fn results<'a>(&'a self, background: Option<&'a Self>) -> Vec<Option<&'a StepResult>> {
        // behave lists a background without results, and repeats its steps in each scenario.
        let of_background = background.into_iter().flat_map(Self::all_steps);
        let of_background = of_background.filter(|step| step.result.is_some());
        let steps = of_background.chain(self.all_steps());
        steps.flat_map(CucumberStep::results).collect()
    }

    fn verdict(&self, results: &[Option<&StepResult>]) -> CaseResult {
        let mut verdict = CaseResult::PASS;
        for result in results {
            verdict.add(match result {
                Some(it) => CaseResult::of_word(&it.status, FailureText::trace(&it.error_message)),
                None => CaseResult::because(Outcome::Skip, "a step did not run"),
            });
        }
        if self.steps.iter().all(|step| step.hidden) {
            verdict.add(CaseResult::because(Outcome::Skip, "it has no steps"));
        }
        if !self.status.is_empty() {
            verdict.add(CaseResult::of_word(&self.status, FailureText::default()));
        }
        verdict
    }
}

impl CucumberStep {
    /// Its own result, and those of its hooks.
    fn results(&self) -> Vec<Option<&StepResult>> {
        let mut results = vec![self.result.as_ref()];
        let hooks = self.before.iter().chain(&self.after);
        results.extend(hooks.flat_map(Self::results));
        results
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
