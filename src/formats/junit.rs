//! JUnit XML, in the dialects that runners write.

use super::{
    ReadError, millis,
    model::{Case, Dialect, Note, Report, Role},
    symptom::{Excerpt, note, refined},
    within_limits,
    xml::{Element, Node, Xml, unescaped},
};
use crate::evidence::{Outcome, Replays, text::ForeignText};

impl Dialect {
    /// A producer that the report does not name.
    pub const Junit: Self = Self::new("JUnit XML");
    /// The class is the dotted module with its classes.
    pub const Pytest: Self = Self::new("JUnit XML from pytest");
    /// The class is the binary id, and the name the path of the test.
    pub const Nextest: Self = Self::new("JUnit XML from nextest");
    /// By default both class and name are the titles, joined by spaces.
    pub const Jest: Self = Self::new("JUnit XML from jest");
    /// The class is the title, and the name the full title.
    pub const Mocha: Self = Self::new("JUnit XML from mocha");
    /// Each `describe` is a suite, and the name is the title.
    pub const Node: Self = Self::new("JUnit XML from node");
}

/// An element that is open.
enum Open {
    Suite(SuiteTotals),
    Case,
    Verdict,
    /// Inside a verdict, whose text it adds to.
    Detail,
    Other,
}

/// What a suite's attributes say, and what its elements have shown when it opened.
struct SuiteTotals {
    suite: usize,
    tests: usize,
    failures: usize,
    errors: usize,
    cases_before: usize,
    shown_before: usize,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Said {
    #[default]
    Failure,
    Error,
    Skip,
    /// An attempt that failed before a pass.
    Flake,
    /// A further attempt of a failing case.
    Rerun,
}

/// The child of a case that is being read. Its buffers are reused.
#[derive(Default)]
struct Verdict {
    said: Said,
    kind: String,
    message: String,
    text: Excerpt,
}

/// The case that is being read. Its buffers are reused.
#[derive(Default)]
struct Pending {
    class: String,
    name: String,
    file: String,
    millis: Option<u32>,
    /// What its `status` attribute says.
    status: Option<Outcome>,
    failure: Option<(Outcome, Note)>,
    skip: Option<Note>,
    flaky: bool,
    todo: bool,
}

struct Reader {
    report: Report,
    open: Vec<Open>,
    suite: usize,
    in_case: bool,
    case: Pending,
    verdict: Verdict,
    /// Failure and error elements so far.
    shown: usize,
    /// For node: suites with no failure in them, and how many others there are.
    unblemished: Vec<usize>,
    blemished: usize,
    failures_in_comments: usize,
    expected_failures: usize,
}

pub fn read(mut xml: Xml<'_>) -> Result<Report, ReadError> {
    let mut reader = Reader {
        report: Report::new(Dialect::Junit),
        open: Vec::new(),
        suite: 0,
        in_case: false,
        case: Pending::default(),
        verdict: Verdict::default(),
        shown: 0,
        unblemished: Vec::new(),
        blemished: 0,
        failures_in_comments: 0,
        expected_failures: 0,
    };
    let mut has_root = false;
    loop {
        let in_verdict = matches!(reader.open.last(), Some(Open::Verdict | Open::Detail));
        match xml.next(in_verdict.then_some(&mut reader.verdict.text))? {
            Node::Open(element) => {
                let opened = reader.open(&element)?;
                reader.open.push(opened);
                has_root = true;
            }
            Node::Close => {
                reader.close();
                within_limits(&reader.report)?;
            }
            Node::Comment(comment) => reader.comment(&comment),
            Node::Other => {}
            Node::End if has_root => return Ok(reader.finish()),
            Node::End => return Err(ReadError::Truncated("the XML has no element".into())),
        }
    }
}

fn assign(buffer: &mut String, text: &str) {
    buffer.clear();
    buffer.push_str(text);
}

impl Reader {
    fn open(&mut self, element: &Element<'_>) -> Result<Open, ReadError> {
        let said = match (element.name(), self.open.last()) {
            ("testcase", Some(_)) if self.in_case => {
                return Err(element.malformed("a <testcase> is inside another"));
            }
            ("testcase", Some(_)) => return self.open_case(element),
            ("testsuites" | "testsuite", _) if !self.in_case => return self.open_suite(element),
            (root, None) => return Err(other_root(root)),
            ("failure", Some(Open::Case | Open::Suite(_))) => Said::Failure,
            ("error", Some(Open::Case | Open::Suite(_))) => Said::Error,
            ("skipped", Some(Open::Case)) => Said::Skip,
            ("flakyFailure" | "flakyError", Some(Open::Case)) => Said::Flake,
            ("rerunFailure" | "rerunError", Some(Open::Case)) => Said::Rerun,
            ("stackTrace", Some(Open::Verdict)) => return Ok(Open::Detail),
            _ => return Ok(Open::Other),
        };
        let [kind, message] = element.attributes(["type", "message"])?;
        self.verdict.said = said;
        assign(&mut self.verdict.kind, &kind);
        assign(&mut self.verdict.message, &message);
        Ok(Open::Verdict)
    }

    fn open_suite(&mut self, element: &Element<'_>) -> Result<Open, ReadError> {
        let [name, file, filepath, tests, failures, errors] =
            element.attributes(["name", "file", "filepath", "tests", "failures", "errors"])?;
        if self.report.dialect == Dialect::Junit && self.open.len() < 2 {
            self.report.dialect = match (element.name(), &*name) {
                (_, "pytest" | "pytest tests") => Dialect::Pytest,
                ("testsuites", "nextest-run") => Dialect::Nextest,
                ("testsuites", "jest tests") => Dialect::Jest,
                ("testsuites", "Mocha Tests") | (_, "Root Suite") => Dialect::Mocha,
                _ => Dialect::Junit,
            };
        }
        let outer = self.suite;
        if element.name() == "testsuite" {
            self.suite = self.report.open_suite(
                outer,
                &name,
                if file.is_empty() { &filepath } else { &file },
            );
        }
        let [tests, failures, errors] = [tests, failures, errors]
            .map(|count| count.trim().parse::<u32>().unwrap_or(0) as usize);
        Ok(Open::Suite(SuiteTotals {
            suite: outer,
            tests,
            failures,
            errors,
            cases_before: self.report.len(),
            shown_before: self.shown,
        }))
    }

    fn open_case(&mut self, element: &Element<'_>) -> Result<Open, ReadError> {
        let [class, name, time, file, status, result] =
            element.attributes(["classname", "name", "time", "file", "status", "result"])?;
        let case = &mut self.case;
        assign(&mut case.class, &class);
        assign(&mut case.name, &name);
        assign(&mut case.file, &file);
        case.millis = millis(&time);
        case.status = stated(&result).or(stated(&status));
        self.in_case = true;
        Ok(Open::Case)
    }

    fn close(&mut self) {
        match self.open.pop() {
            Some(Open::Case) => self.close_case(),
            Some(Open::Verdict) => self.close_verdict(),
            Some(Open::Suite(totals)) => self.close_suite(&totals),
            _ => {}
        }
    }

    fn close_verdict(&mut self) {
        let Verdict {
            said,
            kind,
            message,
            text,
        } = &mut self.verdict;
        let text = unescaped(text.take().into());
        let mut note = note(kind, message, &text);
        let outcome = refined(
            if *said == Said::Error {
                Outcome::Error
            } else {
                Outcome::Fail
            },
            kind,
            message,
            &text,
        );
        self.shown += usize::from(*said != Said::Skip);
        let case = &mut self.case;
        match (*said, &mut case.failure) {
            _ if !self.in_case => {
                let class = self.report.suite_name(self.suite).to_owned();
                self.report.push(Case {
                    class: &class,
                    role: Role::Whole,
                    note: Some(&note),
                    ..Case::new(self.suite, "", outcome)
                });
            }
            // ctest fails a test whose program is missing, and reports it as skipped.
            (Said::Skip, _) if message == "Unable to find executable" => {
                case.failure = Some((Outcome::Error, note))
            }
            (Said::Skip, _) => {
                case.todo = kind == "todo";
                // Node gives `true` for a skip without a reason.
                note.symptom
                    .message
                    .take_if(|message| message.as_str() == "true");
                note.symptom.location = None;
                case.skip = Some(note);
            }
            (Said::Flake, _) => case.flaky = true,
            (Said::Rerun, Some((_, first))) => {
                let matched = usize::from(first.symptom == note.symptom);
                let replays = first.replays.get_or_insert(Replays {
                    attempts: 1,
                    matched: 1,
                });
                *replays = Replays {
                    attempts: replays.attempts + 1,
                    matched: replays.matched + matched,
                };
            }
            (_, Some(_)) => {}
            (_, None) => case.failure = Some((outcome, note)),
        }
    }

    fn close_case(&mut self) {
        self.in_case = false;
        let case = &mut self.case;
        let (todo, flaky) = (
            std::mem::take(&mut case.todo),
            std::mem::take(&mut case.flaky),
        );
        self.expected_failures += usize::from(todo && case.failure.is_some());
        let (outcome, note) = match (case.failure.take(), case.skip.take()) {
            // A failing todo is an expected failure.
            (Some((outcome, note)), _) if !todo => (outcome, Some(note)),
            (_, Some(note)) => (Outcome::Skip, Some(note)),
            _ => {
                self.shown += usize::from(case.status.is_some_and(Outcome::is_failure));
                (case.status.unwrap_or(Outcome::Pass), None)
            }
        };
        if self.report.dialect == Dialect::Pytest && case.name.is_empty() && outcome.proves() {
            // pytest was interrupted in this test, and the rest never ran.
            self.report.suites[self.suite].filtered = true;
            return;
        }
        self.report.push(Case {
            class: &case.class,
            file: &case.file,
            flaky: flaky && outcome.proves(),
            millis: case.millis,
            note: note.as_ref(),
            ..Case::new(self.suite, &case.name, outcome)
        });
    }

    fn close_suite(&mut self, totals: &SuiteTotals) {
        let suite = std::mem::replace(&mut self.suite, totals.suite);
        let shown = self.shown - totals.shown_before;
        // Mocha's xunit gives the same count under both names.
        let twice = totals.failures == shown && totals.errors == shown;
        if totals.failures + totals.errors > shown && !twice {
            let admitted = format!(
                "the report's totals admit {} failures or errors, and its cases show {shown}",
                totals.failures + totals.errors
            );
            self.report.hidden_failure = Some(ForeignText::new(&admitted));
        }
        if suite == totals.suite {
            return;
        }
        if shown > 0 {
            self.blemished += 1;
            return;
        }
        self.unblemished.push(suite);
        // mocha-junit-reporter counts pending tests and leaves them out.
        if self.report.dialect == Dialect::Mocha
            && totals.tests > self.report.len() - totals.cases_before
        {
            let name = format!("{} (pending tests)", self.report.suite_name(suite));
            self.report.push(Case {
                role: Role::Whole,
                ..Case::new(suite, &name, Outcome::Skip)
            });
        }
    }

    /// Node's runner writes its totals as comments.
    fn comment(&mut self, comment: &str) {
        if let Some(("fail" | "cancelled", count)) = comment.trim().split_once(' ')
            && let Ok(count) = count.parse::<u32>()
        {
            self.report.dialect = Dialect::Node;
            self.failures_in_comments += count as usize;
        }
    }

    fn finish(mut self) -> Report {
        // Node writes a test with subtests as a suite, and leaves out that test's own failure.
        let unshown = self
            .failures_in_comments
            .saturating_sub(self.shown - self.expected_failures);
        if unshown > self.blemished {
            self.report.hidden_failure = Some(ForeignText::new(
                "node's totals admit a failure that no case shows",
            ));
        }
        if unshown > 0 {
            for suite in self.unblemished {
                let (name, parent) = (
                    self.report.suite_name(suite).to_owned(),
                    self.report.suites[suite].parent.unwrap_or(0),
                );
                self.report.push(Case {
                    role: Role::Suspect,
                    ..Case::new(parent, &name, Outcome::Error)
                });
            }
        }
        self.report
    }
}

fn stated(status: &str) -> Option<Outcome> {
    if status.is_empty() {
        return None;
    }
    match status.to_ascii_lowercase().as_str() {
        "notrun" | "disabled" | "skip" | "skipped" | "suppressed" | "ignored" | "pending"
        | "untested" | "inconclusive" => Some(Outcome::Skip),
        "fail" | "failed" | "failure" => Some(Outcome::Fail),
        "timeout" => Some(Outcome::Timeout),
        "error" | "errored" | "broken" | "undefined" => Some(Outcome::Error),
        _ => None,
    }
}

fn other_root(root: &str) -> ReadError {
    let shown = ForeignText::new(root);
    match root.to_ascii_lowercase().as_str() {
        // These may hold failures, or stand where a report should be, so they are not passed over.
        "html" | "error" | "testcase" | "test-run" | "test-results" | "testrun" | "assemblies" => {
            ReadError::Refused(format!(
                "its root element is <{shown}>; JUnit XML has <testsuites> or <testsuite>"
            ))
        }
        _ => ReadError::OtherFile(format!("XML with the root <{shown}>")),
    }
}
