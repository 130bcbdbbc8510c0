//! The events of `go test -json`.

use std::{borrow::Cow, collections::BTreeMap};

use claimgate_model::evidence::{Outcome, text::ForeignText};
use serde::Deserialize;

use crate::{
    case_result::{CaseResult, FailureText},
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{Dialect, Report, ReportCase},
    plumbing::{Excerpt, InputWindow, LogLines, json},
};

impl Dialect {
    /// Suite and class are the package's import path, and the name is `Test/subtest`.
    pub const Go: Self = Self::new("go test -json");
}

const MOST_COMPLAINTS: usize = 1000;

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Go,
    recognises,
    read,
};

fn recognises(opening: &Opening<'_>) -> bool {
    let line = opening.line();
    line.starts_with('{') && line.contains("\"Action\"") || unbuilt_package(line).is_some()
}

fn read(input: InputWindow<'_>) -> Result<Report, ReadError> {
    let mut run = GoRun::default();
    let mut lines = LogLines::new(input);
    while let Some(line) = lines.next()? {
        run.line(&line).map_err(|cause| lines.malformed(cause))?;
        run.report.within_limits()?;
    }
    if let Some(name) = run.packages.keys().next() {
        let cause = format!("the package {} has no final event", ForeignText::new(name));
        return Err(ReadError::Truncated(cause));
    }
    Ok(run.report)
}

/// Before Go 1.24, a package that does not build is told in plain text.
fn unbuilt_package(line: &str) -> Option<&str> {
    let (package, _) = line.strip_prefix("FAIL\t")?.split_once(" [")?;
    Some(package)
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct GoEvent<'a> {
    #[serde(borrow)]
    action: Cow<'a, str>,
    #[serde(borrow)]
    package: Cow<'a, str>,
    #[serde(borrow)]
    test: Cow<'a, str>,
    #[serde(borrow)]
    output: Cow<'a, str>,
    elapsed: Option<f64>,
    /// What is being built.
    #[serde(borrow)]
    import_path: Cow<'a, str>,
    #[serde(borrow)]
    failed_build: Cow<'a, str>,
}

#[derive(Default)]
struct GoRun {
    report: Report,
    /// Those that have not ended yet. Packages interleave.
    packages: BTreeMap<String, GoPackageRun>,
    /// The compiler's first message for each of the first few builds.
    complaints: BTreeMap<String, ForeignText>,
}

#[derive(Default)]
struct GoPackageRun {
    suite: usize,
    /// The output of each test that has started and not ended.
    running: BTreeMap<String, Excerpt>,
    output: Excerpt,
    has_failure: bool,
    panicked: bool,
}

impl GoRun {
    fn line(&mut self, line: &str) -> Result<(), String> {
        if line.starts_with('{') {
            let event: GoEvent<'_> = json::read_event(line)?;
            // Build events have no package; the package's own `fail` follows them.
            if !event.package.is_empty() {
                self.event(&event);
            } else if !event.output.starts_with('#') && self.complaints.len() < MOST_COMPLAINTS {
                let complaint = self.complaints.entry(event.import_path.into());
                complaint.or_insert_with(|| ForeignText::new(event.output.trim()));
            }
        } else if let Some(package) = unbuilt_package(line) {
            self.report.push(ReportCase {
                class: package,
                ..CaseResult::bare(Outcome::Error).whole(0)
            });
        }
        Ok(())
    }

    fn event(&mut self, event: &GoEvent<'_>) {
        let (class, test, text) = (&*event.package, &*event.test, &*event.output);
        let entry = self.packages.entry(class.into());
        let package = entry.or_insert_with(|| GoPackageRun {
            suite: self.report.open_suite(0, class, ""),
            ..GoPackageRun::default()
        });
        match &*event.action {
            "run" => drop(package.running.insert(test.into(), Excerpt::default())),
            "output" => {
                package.panicked |=
                    text.starts_with("panic: ") || text.starts_with("fatal error: ");
                let of_test = package.running.get_mut(test);
                of_test.unwrap_or(&mut package.output).push(text.as_bytes());
            }
            word @ ("pass" | "fail" | "skip") if test.is_empty() => {
                let build = Some(&*event.failed_build).filter(|it| !it.is_empty());
                let complaint = build.and_then(|build| self.complaints.get(build));
                let complaint = complaint.map_or("", ForeignText::as_str);
                package.end(&mut self.report, class, word == "fail", complaint);
                self.packages.remove(class);
            }
            word @ ("pass" | "fail" | "skip") => {
                package.has_failure |= word == "fail";
                let output = package.running.remove(test).unwrap_or_default().take();
                let verdict = CaseResult::of_word(word, FailureText::trace(&output));
                self.report.push(ReportCase {
                    class,
                    millis: event.elapsed.map(|seconds| (seconds * 1000.0) as u32),
                    ..verdict.case(package.suite, test)
                });
            }
            _ => {}
        }
    }
}

impl GoPackageRun {
    fn end(&mut self, report: &mut Report, class: &str, failed: bool, complaint: &str) {
        // A benchmark that passes has no final event.
        self.running
            .retain(|test, _| failed || !test.starts_with("Benchmark"));
        for (test, output) in &mut self.running {
            report.push(ReportCase {
                class,
                ..CaseResult::error(&output.take()).case(self.suite, test)
            });
        }
        let failed_by_itself = failed && (self.panicked || !self.has_failure);
        if failed_by_itself || !self.running.is_empty() {
            let output = self.output.take();
            let told = FailureText::new(complaint, &output);
            report.push(ReportCase {
                class,
                ..CaseResult::new(Outcome::Error, told).whole(self.suite)
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{refusal, report, results};

    fn log(events: &[(&str, &str)]) -> String {
        let line = |(action, test): &(&str, &str)| {
            format!("{{\"Action\":\"{action}\",\"Package\":\"p\",\"Test\":\"{test}\"}}\n")
        };
        format!(
            "go: downloading x\n{}",
            events.iter().map(line).collect::<String>()
        )
    }

    #[test]
    fn a_package_must_end() {
        assert!(refusal(&log(&[("pass", "TestA")])).contains("no final event"));
    }

    #[test]
    fn a_test_that_never_ended_is_an_error_whatever_its_package_says() {
        for end in ["fail", "pass"] {
            let events = [
                ("pass", "TestA"),
                ("run", "TestB"),
                ("dunno", "TestB"),
                (end, ""),
            ];
            assert_eq!(
                results(&log(&events)),
                ["pass p TestA", "error p TestB", "error whole p"]
            );
        }
        assert!(results(&log(&[("run", "BenchmarkA"), ("pass", "")])).is_empty());
    }

    #[test]
    fn a_failed_build_is_told_in_the_compilers_words() {
        let report = report(
            r##"{"ImportPath":"p [p.test]","Action":"build-output","Output":"# p\n"}
{"ImportPath":"p [p.test]","Action":"build-output","Output":"./a.go:2:3: undefined: y\n"}
{"ImportPath":"p [p.test]","Action":"build-fail"}
{"Action":"fail","Package":"p","FailedBuild":"p [p.test]"}
"##,
        );
        let note = report.cases().next().unwrap().note.unwrap();
        let message = note.symptom.message.as_ref().unwrap();
        assert_eq!(message.as_str(), "./a.go:2:3: undefined: y");
        assert!(note.mentions.is_empty());
    }

    #[test]
    fn a_package_that_does_not_build_counts_also_before_the_first_event() {
        let text = format!("FAIL\tq [build failed]\n{}", log(&[("pass", "")]));
        assert_eq!(results(&text), ["error whole q"]);
    }
}
