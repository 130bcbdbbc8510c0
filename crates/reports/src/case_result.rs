//! Turns what a report says about a case into an outcome. Every format's result words pass through
//! here, and this is where reading fails closed: only a word that plainly means a pass is one.

use claimgate_model::evidence::{EXPECTED_TO_FAIL, Outcome};

use crate::{
    model::{CaseNote, RecordKind, ReportCase},
    plumbing::symptom,
};

/// Admitted for a failed run that has no failing case of its own. A file may hold several runs.
pub const FAILED_RUN: &str = "the report admits that the run failed, and no case shows a failure";

/// What a result word means, if it is one that runners use. Letter case, spaces and punctuation
/// do not matter, so `NotRun`, `not run` and `not_run` are one word.
pub fn known(word: &str) -> Option<Outcome> {
    let mut letters = [0; 24];
    let mut length = 0;
    for byte in word.bytes().filter(|byte| !b" \t\r\n_-".contains(byte)) {
        *letters.get_mut(length)? = byte.to_ascii_lowercase();
        length += 1;
    }
    Some(match &letters[..length] {
        b"pass" | b"passed" | b"ok" | b"success" | b"successful" | b"succeeded" => Outcome::Pass,
        b"skip" | b"skipped" | b"notrun" | b"notexecuted" | b"disabled" | b"suppressed"
        | b"ignored" | b"excluded" | b"pending" | b"untested" | b"inconclusive" | b"incomplete"
        | b"todo" | b"fixme" | b"xfail" | b"xfailed" | b"expectedfailure" | b"warning" => {
            Outcome::Skip
        }
        b"fail" | b"failed" | b"failure" | b"notok" => Outcome::Fail,
        b"timeout" | b"timedout" => Outcome::Timeout,
        b"error" | b"errored" | b"broken" | b"undefined" | b"aborted" | b"canceled"
        | b"cancelled" | b"interrupted" | b"crashed" | b"blocked" | b"invalid" | b"notrunnable" => {
            Outcome::Error
        }
        _ => return None,
    })
}

/// `pytest.xfail`, `XFAIL` and `Expected Failure`.
fn names_an_expected_failure(word: &str) -> bool {
    let word = word.to_ascii_lowercase().replace([' ', '_', '-'], "");
    word.contains("xfail") || word == "expectedfailure"
}

/// An unknown or missing result word is an error.
pub fn outcome(word: &str) -> Outcome {
    known(word).unwrap_or(Outcome::Error)
}

/// Of two things said about one run of a case, the one that supports less. Of two failures, the
/// first.
pub fn worse(first: Outcome, second: Outcome) -> Outcome {
    if first.is_failure() || second.proves() {
        first
    } else {
        second
    }
}

/// What a report tells about a failure or a skip. Any part may be empty.
#[derive(Clone, Copy, Default)]
pub struct FailureText<'a> {
    /// The type of the exception.
    pub kind: &'a str,
    pub message: &'a str,
    pub trace: &'a str,
}

impl<'a> FailureText<'a> {
    pub fn new(message: &'a str, trace: &'a str) -> Self {
        Self {
            kind: "",
            message,
            trace,
        }
    }

    pub fn message(message: &'a str) -> Self {
        Self::new(message, "")
    }

    pub fn trace(trace: &'a str) -> Self {
        Self::new("", trace)
    }
}

/// An outcome, with its explanation unless it is a pass.
#[derive(Clone, Debug)]
pub struct CaseResult {
    pub outcome: Outcome,
    pub note: Option<CaseNote>,
}

impl CaseResult {
    pub const PASS: Self = Self::bare(Outcome::Pass);

    pub const fn bare(outcome: Outcome) -> Self {
        Self {
            outcome,
            note: None,
        }
    }

    pub fn new(outcome: Outcome, told: FailureText<'_>) -> Self {
        if outcome.proves() {
            return Self::PASS;
        }
        if outcome == Outcome::Skip && names_an_expected_failure(told.kind) {
            let reason = format!("{EXPECTED_TO_FAIL}: {}", told.message);
            return Self::because(outcome, reason.trim_end_matches([':', ' ']));
        }
        let timed_out = outcome.is_failure() && symptom::is_timeout(told);
        Self {
            outcome: if timed_out { Outcome::Timeout } else { outcome },
            note: Some(symptom::note(told)),
        }
    }

    pub fn because(outcome: Outcome, reason: &str) -> Self {
        Self::new(outcome, FailureText::message(reason))
    }

    /// An error of which only the output is known.
    pub fn error(trace: &str) -> Self {
        Self::new(Outcome::Error, FailureText::trace(trace))
    }

    /// Reads a result word. Where it is unknown and nothing else is told, the note names it.
    pub fn of_word(word: &str, told: FailureText<'_>) -> Self {
        match known(word) {
            Some(outcome) if names_an_expected_failure(word) => {
                Self::new(outcome, FailureText { kind: word, ..told })
            }
            Some(outcome) => Self::new(outcome, told),
            None if !told.message.is_empty() => Self::new(Outcome::Error, told),
            None if word.is_empty() => Self::because(Outcome::Error, "the report gives no result"),
            None => Self::because(Outcome::Error, &format!("`{word}` is no known result")),
        }
    }

    pub fn expected_failure() -> Self {
        Self::because(Outcome::Skip, EXPECTED_TO_FAIL)
    }

    pub fn dry_run() -> Self {
        Self::because(Outcome::Skip, "it took no time, as in a dry run")
    }

    pub fn unfinished() -> Self {
        Self::because(Outcome::Error, "it started and never ended")
    }

    /// Takes in something more that is said about the same run of the case. See [`worse`].
    pub fn add(&mut self, other: Self) {
        if worse(self.outcome, other.outcome) != self.outcome {
            *self = other;
        }
    }

    pub fn case<'a>(&'a self, suite: usize, name: &'a str) -> ReportCase<'a> {
        ReportCase {
            note: self.note.as_ref(),
            ..ReportCase::new(suite, name, self.outcome)
        }
    }

    /// A nameless record for a whole file, class or binary.
    pub fn whole(&self, suite: usize) -> ReportCase<'_> {
        ReportCase {
            role: RecordKind::Whole,
            ..self.case(suite, "")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_plain_pass_is_one() {
        for word in ["PASSED", "Success", " ok\n"] {
            assert_eq!(outcome(word), Outcome::Pass, "{word}");
        }
        for word in [
            "",
            "okay",
            "passed?",
            "not passed",
            "PassedButRunAborted",
            "✓",
        ] {
            assert_eq!(outcome(word), Outcome::Error, "{word}");
        }
        assert_eq!(outcome(&"pass".repeat(100)), Outcome::Error);
        assert_eq!(outcome("NOT RUN"), Outcome::Skip);
        assert_eq!(outcome("timed_out"), Outcome::Timeout);
    }

    #[test]
    fn the_worse_of_two_statements_stands() {
        let mut verdict = CaseResult::PASS;
        for (said, stands) in [
            (Outcome::Skip, Outcome::Skip),
            (Outcome::Pass, Outcome::Skip),
            (Outcome::Fail, Outcome::Fail),
            (Outcome::Skip, Outcome::Fail),
            (Outcome::Error, Outcome::Fail),
        ] {
            verdict.add(CaseResult::bare(said));
            assert_eq!(verdict.outcome, stands);
        }
    }

    #[test]
    fn an_unknown_word_is_named() {
        let note = CaseResult::of_word("Wobbly", FailureText::default())
            .note
            .unwrap();
        let message = note.symptom.message.unwrap();
        assert_eq!(message.as_str(), "`Wobbly` is no known result");
    }
}
