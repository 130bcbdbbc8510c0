//! One `<testcase>`. It is a pass only if nothing on it or in it may say otherwise.

use claimgate_model::evidence::{Outcome, Replays};

use crate::{
    case_result::{self, CaseResult, FailureText},
    error::ReadError,
    model::ReportCase,
    plumbing::{numbers::millis_of_seconds, xml::XmlElement},
};

/// What a child of a case says.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CaseChild {
    /// A `<failure>`, an `<error>`, a `<skipped>`, or another element named after a result.
    Result(Outcome),
    /// An attempt that failed before a pass.
    Flake,
    /// A further attempt of a failing case.
    Rerun,
    /// A result word, as its text.
    Word,
    /// It may be a result.
    Unknown,
}

/// Children that describe a case and say nothing about its result.
const DESCRIPTIVE: [&str; 27] = [
    "annotation",
    "artifact",
    "attachment",
    "categories",
    "category",
    "comment",
    "data",
    "desc",
    "description",
    "doc",
    "label",
    "link",
    "log",
    "meta",
    "metadata",
    "output",
    "param",
    "parameter",
    "properties",
    "requirement",
    "screenshot",
    "stderr",
    "stdout",
    "step",
    "tag",
    "trait",
    "video",
];

impl CaseChild {
    /// `None` for an element that only describes the case.
    pub fn named(name: &str) -> Option<Self> {
        let singular = name.strip_suffix('s').unwrap_or(name);
        Some(match name {
            "flakyFailure" | "flakyError" => Self::Flake,
            "rerunFailure" | "rerunError" => Self::Rerun,
            "status" | "result" | "outcome" => Self::Word,
            _ if DESCRIPTIVE.contains(&name) || DESCRIPTIVE.contains(&singular) => return None,
            _ => case_result::known(name).map_or(Self::Unknown, Self::Result),
        })
    }
}

/// The case that is being read. Its buffers are reused.
#[derive(Default)]
pub struct OpenCase {
    class: String,
    name: String,
    file: String,
    pub time: String,
    millis: Option<u32>,
    said: CaseEvidence,
}

#[derive(Default)]
struct CaseEvidence {
    /// By the first failure among its children.
    failure: Option<CaseResult>,
    /// By a `<skipped>`.
    skip: Option<CaseResult>,
    /// By attributes, properties and other children, where that is no pass.
    otherwise: Option<CaseResult>,
    flaky: bool,
    expects_failure: bool,
}

impl OpenCase {
    pub fn begin(&mut self, element: &XmlElement<'_>) -> Result<(), ReadError> {
        // Most cases start with the class of the one before.
        let rest = element.after("classname", &self.class);
        if rest.is_none() {
            self.class.clear();
        }
        let element = rest.as_ref().unwrap_or(element);
        self.name.clear();
        self.file.clear();
        self.said = CaseEvidence::default();
        let mut has_a_time = false;
        element.each_attribute(|attribute, value| match attribute {
            "classname" => self.class.push_str(value),
            "name" => self.name.push_str(value),
            "file" => self.file.push_str(value),
            "time" => {
                has_a_time = true;
                self.set_time(value);
            }
            "line" | "timestamp" | "assertions" => {}
            _ => self.attribute(attribute, value.trim()),
        })?;
        if !has_a_time {
            self.set_time("");
        }
        Ok(())
    }

    /// Quick tests mostly take as long as the one before, to the report's precision.
    fn set_time(&mut self, time: &str) {
        if self.time != time {
            time.clone_into(&mut self.time);
            self.millis = millis_of_seconds(time);
        }
    }

    fn attribute(&mut self, name: &str, value: &str) {
        if names_a_result(name) {
            self.word(value);
        } else if let Some(outcome) = flag(name, value) {
            let reason = format!("it has {name}=\"{value}\"");
            self.also(CaseResult::because(outcome, &reason));
        }
    }

    fn word(&mut self, word: &str) {
        // These say that it ran, and leave the result to its children.
        if !is_one_of(word, &["", "run", "completed", "executed"]) {
            self.also(CaseResult::of_word(word, FailureText::default()));
        }
    }

    /// Tests name their own properties, so only a name or value that is a result word counts.
    pub fn property(&mut self, name: &str, value: &str) {
        match name {
            // Playwright's `test.fail()`. It adds a `<failure>` if the test passed after all.
            "fail" => self.also(CaseResult::expected_failure()),
            _ if is_false(value) => {}
            _ if case_result::known(name) == Some(Outcome::Skip) && name != "warning" => {
                self.also(skip(FailureText::message(value)));
            }
            _ if names_a_result(name) => {
                if let Some(outcome) = case_result::known(value) {
                    let reason = format!("its {name} is {value}");
                    self.also(CaseResult::because(outcome, &reason));
                }
            }
            "failed" | "failure" | "aborted" if is_true(value) => self.attribute(name, value),
            _ => {}
        }
    }

    pub fn child(&mut self, child: CaseChild, name: &str, told: FailureText<'_>) {
        match child {
            CaseChild::Result(Outcome::Pass) => {}
            CaseChild::Result(Outcome::Skip) => self.skipped(told),
            CaseChild::Result(_) if told.kind.ends_with("testng.SkipException") => {
                self.skipped(told)
            }
            CaseChild::Result(outcome) => {
                self.said
                    .failure
                    .get_or_insert_with(|| failure(outcome, told));
            }
            CaseChild::Flake => self.said.flaky = true,
            CaseChild::Rerun => self.rerun(failure(Outcome::Fail, told)),
            CaseChild::Word if told.trace.trim().is_empty() => self.unknown(name),
            CaseChild::Word => self.word(told.trace.trim()),
            CaseChild::Unknown => self.unknown(name),
        }
    }

    fn unknown(&mut self, name: &str) {
        let reason = format!("it holds <{name}>, which may be a result");
        self.also(CaseResult::because(Outcome::Error, &reason));
    }

    fn skipped(&mut self, told: FailureText<'_>) {
        // ctest fails a test whose program is missing, and reports it as skipped.
        if told.message == "Unable to find executable" {
            self.said.failure = Some(CaseResult::new(Outcome::Error, told));
            return;
        }
        // Node's todo, and Catch2's `[!mayfail]` and `[!shouldfail]`.
        self.said.expects_failure |= told.kind == "todo" || told.message.ends_with("!mayfail");
        self.said.skip = Some(skip(told));
    }

    fn rerun(&mut self, again: CaseResult) {
        let Some(first) = &mut self.said.failure else {
            self.said.failure = Some(again);
            return;
        };
        if let (Some(first), Some(again)) = (&mut first.note, again.note) {
            let replays = first.replays.get_or_insert(Replays {
                attempts: 1,
                matched: 1,
            });
            replays.attempts += 1;
            replays.matched += usize::from(first.symptom == again.symptom);
        }
    }

    fn also(&mut self, verdict: CaseResult) {
        self.said
            .otherwise
            .get_or_insert(CaseResult::PASS)
            .add(verdict);
    }

    pub fn failed_as_expected(&self) -> bool {
        self.said.expects_failure && self.said.failure.is_some()
    }

    /// Whether only an attribute or the like tells of its failure.
    pub fn fails_without_an_element(&self) -> bool {
        self.said.failure.is_none() && self.verdict().outcome.is_failure()
    }

    fn verdict(&self) -> &CaseResult {
        let said = &self.said;
        match (&said.failure, &said.skip, &said.otherwise) {
            (_, Some(skip), _) if said.expects_failure => skip,
            (Some(failure), ..) => failure,
            (_, _, Some(otherwise)) if otherwise.outcome == Outcome::Fail => otherwise,
            (_, Some(skip), _) => skip,
            (_, _, Some(otherwise)) => otherwise,
            (None, None, None) => const { &CaseResult::PASS },
        }
    }

    pub fn result<'a>(&'a self, suite: usize, variant: &'a str) -> ReportCase<'a> {
        ReportCase {
            class: &self.class,
            file: &self.file,
            variant,
            flaky: self.said.flaky,
            millis: self.millis,
            ..self.verdict().case(suite, &self.name)
        }
    }
}

pub fn failure(outcome: Outcome, told: FailureText<'_>) -> CaseResult {
    // nextest's word for a crash.
    let crashed = told.kind == "test abort";
    CaseResult::new(if crashed { Outcome::Error } else { outcome }, told)
}

fn skip(told: FailureText<'_>) -> CaseResult {
    let mut verdict = CaseResult::new(Outcome::Skip, told);
    if let Some(note) = &mut verdict.note {
        // Node gives `true` for a skip without a reason.
        note.symptom.message.take_if(|text| text.as_str() == "true");
        note.symptom.location = None;
    }
    verdict
}

fn names_a_result(name: &str) -> bool {
    is_one_of(name, &["status", "result", "outcome", "state", "verdict"])
}

/// What an attribute says that is named after a result: `skipped="true"`, `success="false"`,
/// `failures="1"`, `failure="why"`.
fn flag(name: &str, value: &str) -> Option<Outcome> {
    let meaning = match name {
        "executed" | "enabled" => return is_false(value).then_some(Outcome::Skip),
        "failures" => Outcome::Fail,
        "errors" => Outcome::Error,
        // A limit of time, and a remark.
        "timeout" | "warning" if !is_true(value) => return None,
        _ => case_result::known(name)?,
    };
    if meaning.proves() {
        is_false(value).then_some(Outcome::Fail)
    } else {
        (!value.is_empty() && !is_false(value)).then_some(meaning)
    }
}

fn is_true(value: &str) -> bool {
    value.eq_ignore_ascii_case("true")
}

fn is_false(value: &str) -> bool {
    is_one_of(value, &["false", "0", "no"])
}

fn is_one_of(word: &str, known: &[&str]) -> bool {
    known.iter().any(|known| word.eq_ignore_ascii_case(known))
}
