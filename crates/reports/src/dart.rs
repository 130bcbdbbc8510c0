//! The events of `dart test --reporter json` and `flutter test --machine`.

use std::{collections::BTreeMap, mem};

use claimgate_model::evidence::Outcome;
use foldhash::HashMap;
use serde::Deserialize;

use crate::{
    case_result::{CaseResult, FAILED_RUN, FailureText},
    error::ReadError,
    format::ReportFormat,
    model::{CaseGatherer, Dialect, RecordKind, Report, ReportCase},
    plumbing::{InputWindow, JsonText, LogLines, json},
};

impl Dialect {
    /// The file is relative to its package, or absolute under Flutter. The suites are the `group`s,
    /// the name is the test's own, and the variant is the platform, such as `vm`. There is no class.
    /// A failure to load, in `setUpAll` or in `tearDownAll` is a nameless record of its group.
    pub const Dart: Self = Self::new("Dart JSON");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Dart,
    recognises: |opening| opening.has_key("protocolVersion") && opening.has_key("type"),
    read,
};

fn read(input: InputWindow<'_>) -> Result<Report, ReadError> {
    let mut reader = DartReader::default();
    let mut lines = LogLines::new(input);
    while let Some(line) = lines.next()? {
        // Flutter prints other lines between the events.
        if line.starts_with('{') {
            let read = json::read_event(&line).and_then(|event| reader.event(event));
            read.map_err(|cause| lines.malformed(cause))?;
            reader.cases.report.within_limits()?;
        }
    }
    if reader.in_run {
        return Err(ReadError::Truncated(NO_END.into()));
    }
    Ok(reader.cases.finish())
}

const NO_END: &str = "a run has no `done` event";

type DartId = u64;

/// The fields of all types of event.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct DartEvent {
    r#type: JsonText,
    /// Milliseconds since the start.
    time: u32,
    suite: DartFile,
    group: DartNamed,
    test: DartNamed,
    #[serde(rename = "testID")]
    test_id: DartId,
    result: JsonText,
    skipped: bool,
    /// The test stands for loading a file, or for a hook.
    hidden: bool,
    error: JsonText,
    stack_trace: JsonText,
    message_type: JsonText,
    message: JsonText,
    /// Null when the run was stopped.
    success: Option<bool>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct DartFile {
    id: DartId,
    path: JsonText,
    platform: JsonText,
}

/// A group or a test. Its name starts with that of its group.
#[derive(Default, Deserialize)]
#[serde(default)]
struct DartNamed {
    id: DartId,
    name: JsonText,
    #[serde(rename = "suiteID")]
    file: DartId,
    #[serde(rename = "groupIDs")]
    groups: Vec<DartId>,
}

struct DartTest {
    named: DartNamed,
    started: u32,
    /// The first error. After a retry the test may still pass.
    error: Option<CaseResult>,
    skip_reason: String,
}

#[derive(Default)]
struct DartReader {
    cases: CaseGatherer,
    /// The fields below hold only within one run.
    in_run: bool,
    failures_before: usize,
    files: HashMap<DartId, DartFile>,
    group_names: HashMap<DartId, JsonText>,
    running: BTreeMap<DartId, DartTest>,
    /// An error can come after its test has passed: the position of each that did.
    passed: HashMap<DartId, usize>,
    passed_hooks: HashMap<DartId, DartTest>,
}

impl DartReader {
    fn event(&mut self, event: DartEvent) -> Result<(), String> {
        match &*event.r#type {
            "start" if self.in_run => return Err(NO_END.into()),
            "start" => (self.in_run, self.failures_before) = (true, self.cases.report.failures()),
            "testDone" | "error" if !self.in_run => {
                return Err("a result is outside any run".into());
            }
            _ if !self.in_run => {}
            "done" => self.end_run(event.success),
            "suite" => drop(self.files.insert(event.suite.id, event.suite)),
            "group" => drop(self.group_names.insert(event.group.id, event.group.name)),
            "testStart" => {
                let test = DartTest {
                    named: event.test,
                    started: event.time,
                    error: None,
                    skip_reason: String::new(),
                };
                self.running.insert(test.named.id, test);
            }
            "print" if &*event.message_type == "skip" => {
                if let Some(test) = self.running.get_mut(&event.test_id) {
                    test.skip_reason = event.message.trim_start_matches("Skip: ").into();
                }
            }
            "error" => self.error(&event),
            "testDone" => {
                let test = self.running.remove(&event.test_id);
                self.end_test(test.ok_or("a test ends that never started")?, &event);
            }
            _ => {}
        }
        Ok(())
    }

    fn error(&mut self, event: &DartEvent) {
        let told = FailureText::new(&event.error, &event.stack_trace);
        let error = CaseResult::new(Outcome::Error, told);
        if let Some(test) = self.running.get_mut(&event.test_id) {
            test.error.get_or_insert(error);
        } else if let Some(&position) = self.passed.get(&event.test_id) {
            self.cases.report.withdraw_passes([position], &error);
        } else if let Some(hook) = self.passed_hooks.remove(&event.test_id) {
            self.store(&hook, &error, None);
        }
    }

    fn end_test(&mut self, test: DartTest, event: &DartEvent) {
        let mut verdict = CaseResult::of_word(&event.result, FailureText::default());
        if let Some(error) = test.error.as_ref().filter(|_| verdict.outcome.is_failure()) {
            verdict.note.clone_from(&error.note);
            if error.outcome == Outcome::Timeout {
                verdict.outcome = Outcome::Timeout;
            }
        }
        if event.skipped {
            verdict.add(CaseResult::because(Outcome::Skip, &test.skip_reason));
        }
        if verdict.outcome.proves() && (event.hidden || test.is_a_hook()) {
            self.passed_hooks.insert(event.test_id, test);
            return;
        }
        let millis = event.time.checked_sub(test.started);
        let position = self.store(&test, &verdict, millis);
        if verdict.outcome.proves() {
            self.passed.insert(event.test_id, position);
        }
    }

    fn store(&mut self, test: &DartTest, verdict: &CaseResult, millis: Option<u32>) -> usize {
        let unknown = DartFile::default();
        let file = self.files.get(&test.named.file).unwrap_or(&unknown);
        let mut titles = Vec::new();
        let mut outer = "";
        let groups = test.named.groups.iter();
        for group in groups.filter_map(|id| self.group_names.get(id)) {
            titles.push(own_name(group, outer));
            outer = group;
        }
        let suite = self.cases.suite(&file.path, titles);
        let (role, name) = match test.is_a_hook() {
            true => (RecordKind::Whole, ""),
            false => (RecordKind::Test, own_name(&test.named.name, outer)),
        };
        self.cases.push(ReportCase {
            file: &file.path,
            variant: &file.platform,
            role,
            flaky: test.error.is_some(),
            millis,
            ..verdict.case(suite, name)
        })
    }

    fn end_run(&mut self, success: Option<bool>) {
        for test in mem::take(&mut self.running).values() {
            self.store(test, &CaseResult::unfinished(), None);
        }
        let report = &mut self.cases.report;
        match success {
            Some(false) if report.failures() == self.failures_before => report.admit(FAILED_RUN),
            Some(_) => {}
            None => report.stop_early("the report admits that the run was stopped"),
        }
        // Another run may follow, which uses the same ids.
        *self = Self {
            cases: mem::take(&mut self.cases),
            ..Self::default()
        };
    }
}

impl DartTest {
    /// The runner reports these steps as if they were tests.
    fn is_a_hook(&self) -> bool {
        let name = &self.named.name;
        let is_loading = self.named.groups.is_empty() && name.starts_with("loading ");
        let hooks = ["(setUpAll)", "(tearDownAll)", "(suite)"];
        is_loading || hooks.iter().any(|end| name.ends_with(end))
    }
}

fn own_name<'a>(name: &'a str, group: &str) -> &'a str {
    let rest = name.strip_prefix(group).filter(|_| !group.is_empty());
    rest.and_then(|rest| rest.strip_prefix(' ')).unwrap_or(name)
}

#[cfg(test)]
mod tests {
    use crate::tests::{refusal, results, sample, suites, unplaced_failure};

    #[test]
    fn a_late_error_or_a_missing_end_is_no_pass() {
        let log = sample("dart.jsonl");
        assert_eq!(
            results(&log),
            [
                "pass [vm] test/pay_test.dart pays",
                "fail [vm] test/pay_test.dart rounds",
                "skip [vm] test/pay_test.dart refunds",
                "error [vm] test/pay_test.dart leaks",
                "error [vm] test/pay_test.dart hangs",
                "error whole [vm] test/broken_test.dart",
            ]
        );
        assert_eq!(suites(&log)[0], "pay");
    }

    #[test]
    fn a_run_must_end() {
        let start = "{\"protocolVersion\":\"0.1.1\",\"type\":\"start\"}\n";
        assert!(refusal(start).contains("no `done` event"));
        for success in ["false", "null"] {
            let log = format!("{start}{{\"type\":\"done\",\"success\":{success}}}");
            assert!(unplaced_failure(&log).is_some());
        }
    }
}
