//! One `ok` or `not ok` line, with the diagnostics that follow it.

use claimgate_model::evidence::{Outcome, text::pattern};

use crate::{
    case_result::{CaseResult, FailureText},
    model::{RecordKind, Report, ReportCase},
    plumbing::Excerpt,
};

pub struct TapPoint {
    pub number: Option<usize>,
    pub title: String,
    pub outcome: Outcome,
    /// A `{` has put its subtests after it.
    pub opens_a_block: bool,
    /// A bare `ok`, which is also how a skip starts.
    pub may_be_cut: bool,
    kind: String,
    message: String,
    /// The message is a YAML block, and starts on the next line.
    message_follows: bool,
    diagnostics: Excerpt,
}

impl TapPoint {
    /// `None` for a line that is no test point.
    pub fn parse(line: &str) -> Option<Self> {
        let (passed, rest) = match line.strip_prefix("not ok") {
            Some(rest) => (false, rest),
            None => (true, line.strip_prefix("ok")?),
        };
        if !rest.is_empty() && !rest.starts_with([' ', '\t']) {
            return None;
        }
        let without_brace = rest.strip_suffix(" {");
        let (number, rest) = split_number(without_brace.unwrap_or(rest).trim_start());
        let (title, directive) = TapDirective::split(rest);
        let outcome = match (&*directive.word, passed) {
            ("todo" | "skip", _) => Outcome::Skip,
            ("timeout after", false) => Outcome::Timeout,
            (_, true) => Outcome::Pass,
            (_, false) => Outcome::Fail,
        };
        let reason = (outcome == Outcome::Skip).then_some(directive.reason);
        let title = pattern!(r"\\([#\\])").replace_all(title.trim(), "$1");
        Some(Self {
            number,
            title: title.into(),
            outcome,
            opens_a_block: without_brace.is_some(),
            may_be_cut: outcome.proves(),
            kind: String::new(),
            message: reason.unwrap_or_default().into(),
            message_follows: false,
            diagnostics: Excerpt::default(),
        })
    }

    /// Makes an `ok` an error.
    pub fn doubt(&mut self, cause: &str) {
        if self.outcome.proves() {
            self.outcome = Outcome::Error;
            self.message = cause.into();
        }
    }

    pub fn diagnostic(&mut self, text: &str) {
        self.may_be_cut = false;
        if !self.outcome.is_failure() {
            return;
        }
        self.diagnostics.push_line(text);
        if std::mem::take(&mut self.message_follows) {
            self.message = text.trim().into();
            return;
        }
        let (key, value) = text.split_once(':').unwrap_or_default();
        let value = value.trim().trim_matches(['\'', '"']);
        match key {
            "failureType" => self.kind = value.into(),
            "error" | "message" if value.starts_with(['|', '>']) => self.message_follows = true,
            "error" | "message" => self.message = value.into(),
            _ => {}
        }
    }

    pub fn store(mut self, report: &mut Report, suite: usize, file: &str) {
        let told = FailureText {
            trace: &self.diagnostics.take(),
            kind: &self.kind,
            message: &self.message,
        };
        let hook_of_bats = pattern!(r"^(setup|teardown)_(file|suite)( failed)?$");
        let hook_failed = self.outcome.is_failure() && hook_of_bats.is_match(&self.title);
        // vitest's flat TAP starts each title with its file.
        let (class, title) = match self.title.split_once(" > ") {
            Some((file, title)) if pattern!(r"^\S+\.[cm]?[jt]sx?$").is_match(file) => (file, title),
            _ => ("", &*self.title),
        };
        report.push(ReportCase {
            class,
            file,
            role: if hook_failed {
                RecordKind::Whole
            } else {
                RecordKind::Test
            },
            ..CaseResult::new(self.outcome, told).case(suite, title)
        });
    }
}

/// Takes the number, and the dash after it, from the start of a description.
fn split_number(text: &str) -> (Option<usize>, &str) {
    let (first, rest) = text.split_once([' ', '\t']).unwrap_or((text, ""));
    let is_a_number = !first.is_empty() && first.bytes().all(|byte| byte.is_ascii_digit());
    let number = is_a_number.then(|| first.parse().unwrap_or(usize::MAX));
    let rest = if is_a_number { rest.trim_start() } else { text };
    (number, rest.strip_prefix("- ").unwrap_or(rest))
}

#[derive(Default)]
struct TapDirective<'a> {
    /// In lower case.
    word: String,
    reason: &'a str,
}

impl<'a> TapDirective<'a> {
    /// bats leaves `#` in titles unescaped, so only a known directive ends a title. A skip counts
    /// also after a note of the time.
    fn split(description: &'a str) -> (&'a str, Self) {
        let any = pattern!(r"(?i)(?:^|\s)#\s*(skip|todo|timeout after|time=)[a-z]*:?\s*(.*)$");
        let Some(found) = any.captures(description) else {
            return (description, Self::default());
        };
        let (whole, [word, reason]) = found.extract();
        let title = &description[..description.len() - whole.len()];
        let is_the_time = word.eq_ignore_ascii_case("time=");
        let later = any.captures(reason).filter(|_| is_the_time);
        let [word, reason] = later.map_or([word, reason], |later| later.extract().1);
        let word = word.to_ascii_lowercase();
        (title, Self { word, reason })
    }
}
