//! The events of `go test -json`.

use std::{borrow::Cow, collections::BTreeMap};

use serde::Deserialize;

use super::{
    LineReader, ReadError,
    model::{Case, Dialect, Report, Role},
    symptom::{Excerpt, note, refined},
};
use crate::evidence::{Outcome, text::ForeignText};

impl Dialect {
    /// Suite and class are the package, and the name is `Test/subtest`.
    pub const Go: Self = Self::new("go test -json");
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Event<'a> {
    #[serde(borrow)]
    action: Cow<'a, str>,
    #[serde(borrow)]
    package: Cow<'a, str>,
    #[serde(borrow)]
    test: Cow<'a, str>,
    #[serde(borrow)]
    output: Cow<'a, str>,
    elapsed: Option<f64>,
}

pub fn recognises(line: &str) -> bool {
    line.starts_with('{') && line.contains("\"Action\"")
}

/// A package that has not ended yet. Packages interleave.
#[derive(Default)]
struct Package {
    suite: usize,
    running: BTreeMap<String, Excerpt>,
    output: Excerpt,
    has_failure: bool,
    panicked: bool,
}

pub struct Reader {
    report: Report,
    packages: BTreeMap<String, Package>,
    /// Before Go 1.24, a package that does not build is told in plain text.
    unbuilt: Vec<String>,
}

impl Reader {
    pub fn new() -> Self {
        Self {
            report: Report::new(Dialect::Go),
            packages: BTreeMap::new(),
            unbuilt: Vec::new(),
        }
    }

    fn event(&mut self, event: &Event<'_>) {
        if !self.packages.contains_key(&*event.package) {
            let suite = self.report.open_suite(0, &event.package, "");
            self.packages.insert(
                event.package.to_string(),
                Package {
                    suite,
                    ..Package::default()
                },
            );
        }
        let Some(package) = self.packages.get_mut(&*event.package) else {
            return;
        };
        let outcome = match &*event.action {
            "pass" => Outcome::Pass,
            "fail" => Outcome::Fail,
            "skip" => Outcome::Skip,
            "run" => {
                return drop(
                    package
                        .running
                        .insert(event.test.to_string(), Excerpt::default()),
                );
            }
            "output" => {
                package.panicked |= event.output.starts_with("panic: ")
                    || event.output.starts_with("fatal error: ");
                return package
                    .running
                    .get_mut(&*event.test)
                    .unwrap_or(&mut package.output)
                    .push(event.output.as_bytes());
            }
            _ => return,
        };
        if event.test.is_empty() {
            return self.end_package(&event.package, outcome);
        }
        package.has_failure |= outcome.is_failure();
        let output = package.running.remove(&*event.test).unwrap_or_default();
        let millis = event.elapsed.map(|seconds| (seconds * 1000.0) as u32);
        let case = Case {
            class: &event.package,
            millis,
            ..Case::new(package.suite, &event.test, outcome)
        };
        push(&mut self.report, case, output);
    }

    fn end_package(&mut self, name: &str, outcome: Outcome) {
        let Some(package) = self.packages.remove(name).filter(|_| outcome.is_failure()) else {
            return;
        };
        let crashed = package.panicked || !package.has_failure || !package.running.is_empty();
        let unfinished = Case {
            class: name,
            ..Case::new(package.suite, "", Outcome::Error)
        };
        for (test, output) in package.running {
            push(
                &mut self.report,
                Case {
                    name: &test,
                    ..unfinished
                },
                output,
            );
        }
        if crashed {
            push(
                &mut self.report,
                Case {
                    role: Role::Whole,
                    ..unfinished
                },
                package.output,
            );
        }
    }
}

fn push(report: &mut Report, case: Case<'_>, mut output: Excerpt) {
    if case.outcome.proves() {
        return report.push(case);
    }
    let text = output.take();
    let outcome = if case.outcome.is_failure() {
        refined(case.outcome, "", "", &text)
    } else {
        case.outcome
    };
    report.push(Case {
        outcome,
        note: Some(&note("", "", &text)),
        ..case
    });
}

impl LineReader for Reader {
    fn line(&mut self, line: &str) -> Result<(), String> {
        if line.starts_with('{') {
            let event: Event<'_> = serde_json::from_str(line)
                .map_err(|error| format!("an event is cut short or malformed: {error}"))?;
            // Build events have no package; the package's own `fail` follows them.
            if !event.package.is_empty() {
                self.event(&event);
            }
        } else if let Some((package, _)) = line
            .strip_prefix("FAIL\t")
            .and_then(|rest| rest.split_once(" ["))
        {
            self.unbuilt.push(package.into());
        }
        Ok(())
    }

    fn report(&self) -> &Report {
        &self.report
    }

    fn finish(mut self: Box<Self>, _: bool) -> Result<Report, ReadError> {
        if let Some(name) = self.packages.keys().next() {
            return Err(ReadError::Truncated(format!(
                "the package {} has no final event",
                ForeignText::new(name)
            )));
        }
        for package in &self.unbuilt {
            self.report.push(Case {
                class: package,
                role: Role::Whole,
                ..Case::new(0, "", Outcome::Error)
            });
        }
        Ok(self.report)
    }
}
