//! Reduces a failure's text to what identifies it.

use claimgate_model::evidence::{
    Symptom,
    text::{ForeignText, pattern, without_colour},
};

use crate::{case_result::FailureText, model::CaseNote};

const KEPT: usize = 2048;
const MENTIONS: usize = 6;

/// The start and the end of a text of any length.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    head: Vec<u8>,
    tail: Vec<u8>,
}

impl Excerpt {
    pub fn push(&mut self, text: &[u8]) {
        let (start, rest) = text.split_at(text.len().min(KEPT - self.head.len()));
        self.head.extend_from_slice(start);
        self.tail
            .extend_from_slice(&rest[rest.len().saturating_sub(KEPT)..]);
        if self.tail.len() > 2 * KEPT {
            self.tail.drain(..self.tail.len() - KEPT);
        }
    }

    pub fn push_line(&mut self, line: &str) {
        self.push(line.as_bytes());
        self.push(b"\n");
    }

    /// Empties the excerpt.
    pub fn take(&mut self) -> String {
        self.head
            .extend_from_slice(&self.tail[self.tail.len().saturating_sub(KEPT)..]);
        let text = encoding_rs::UTF_8
            .decode_without_bom_handling(&self.head)
            .0
            .into_owned();
        self.head.clear();
        self.tail.clear();
        text
    }
}

/// A place that a trace names.
struct TraceLocation<'a> {
    path: &'a str,
    line: &'a str,
}

/// Each `path.ext:LINE`, `path.ext:line LINE` and `path.ext, line LINE`, outside of libraries.
fn locations(trace: &str) -> Vec<TraceLocation<'_>> {
    memchr::memchr2_iter(b':', b',', trace.as_bytes())
        .filter_map(|at| location_around(trace, at))
        .collect()
}

fn location_around(trace: &str, separator: usize) -> Option<TraceLocation<'_>> {
    let rest = &trace[separator..];
    let after = [":line ", ":", ", line "]
        .into_iter()
        .find_map(|separator| rest.strip_prefix(separator))?;
    let line = &after[..after.bytes().take_while(u8::is_ascii_digit).count()];
    if line.is_empty() {
        return None;
    }
    let start = trace.ceil_char_boundary(separator.saturating_sub(300));
    let before = trace[start..separator].trim_end_matches('"');
    let ends_a_path = |character: char| character.is_whitespace() || "()\"'`;".contains(character);
    let path = before.rsplit(ends_a_path).next()?;
    is_own_source(path).then_some(TraceLocation { path, line })
}

fn is_own_source(path: &str) -> bool {
    const LIBRARIES: [&str; 6] = [
        "node_modules",
        "site-packages",
        "/rustc/",
        "/.cargo/",
        "/vendor/",
        "/gems/",
    ];
    let (_, extension) = path.rsplit_once('.').unwrap_or_default();
    (1..=6).contains(&extension.len())
        && extension.bytes().all(|byte| byte.is_ascii_lowercase())
        && !LIBRARIES.iter().any(|library| path.contains(library))
}

/// The first line that says something, and the next few if it only announces them.
fn gist(text: &str) -> Option<String> {
    const ANNOUNCED_LINES: usize = 3;
    const CHATTER: [&str; 6] = [
        "Error Trace:",
        "=== ",
        "--- ",
        "thread '",
        "note: run with",
        "(in test file",
    ];
    let is_chatter = |line: &str| CHATTER.iter().any(|start| line.starts_with(start));
    let lines = text.lines().map(str::trim);
    let mut lines = lines.filter(|line| !line.is_empty() && !is_chatter(line));
    let mut first = lines.next()?;
    // PHPUnit starts with the test's name.
    if pattern!(r"^[\\A-Za-z0-9_]+Test::[A-Za-z0-9_]+( with data set .*)?$").is_match(first) {
        first = lines.next().unwrap_or(first);
    }
    let announced = lines.take(if first.ends_with(':') {
        ANNOUNCED_LINES
    } else {
        0
    });
    let words = announced.flat_map(str::split_whitespace);
    Some(words.fold(first.to_owned(), |gist, word| gist + " " + word))
}

fn mentions(locations: &[TraceLocation<'_>]) -> Vec<ForeignText> {
    let mut paths: Vec<&str> = Vec::new();
    for location in locations {
        if paths.len() < MENTIONS && !paths.contains(&location.path) {
            paths.push(location.path);
        }
    }
    paths.into_iter().map(ForeignText::new).collect()
}

/// An empty message is taken from the first line of the trace that says something.
pub fn note(told: FailureText<'_>) -> CaseNote {
    let locations = locations(told.trace);
    // Python prints the innermost frame last; the others print it first.
    let in_python = locations.iter().rfind(|at| at.path.ends_with(".py"));
    let innermost = in_python.or(locations.first());
    // gotestsum calls every failure `Failed`.
    let message = gist(told.message)
        .filter(|message| message != "Failed")
        .or_else(|| gist(told.trace));
    let symptom = Symptom {
        kind: ForeignText::nonempty(told.kind),
        message: message.as_deref().and_then(ForeignText::nonempty),
        location: innermost.map(|at| ForeignText::new(&format!("{}:{}", at.path, at.line))),
    };
    CaseNote {
        symptom,
        mentions: mentions(&locations),
        replays: None,
    }
}

/// Tells a timeout from other failures by the phrases that runners use for one.
pub fn is_timeout(told: FailureText<'_>) -> bool {
    let (message, trace) = (told.message, told.trace);
    let kinds = pattern!(
        r"^test timeout$|^testTimeoutFailure$|\.(concurrent\.Timeout|TestTimedOut)Exception$"
    );
    let openings = pattern!(
        r#"^\s*(Failed: Timeout|Test timed out in |(Test t|T)imeout of [0-9]+ms exceeded|(Error: )?thrown: "Exceeded timeout of|TimeoutException after )"#
    );
    let said = if message.is_empty() { trace } else { message };
    kinds.is_match(told.kind)
        || openings.is_match(&without_colour(said))
        || trace.contains("panic: test timed out")
        || trace.contains("failed due to timeout")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_location_is_the_innermost_frame_of_the_project() {
        for (trace, expected) in [
            (
                "File \"a.py\", line 3\nFile \"b.py\", line 7\nsite-packages/c.py:1",
                "b.py:7",
            ),
            (
                "at node_modules/x.js:1:1\nat f (src/a.js:4:2)\nat b.js:9",
                "src/a.js:4",
            ),
            ("at A.B() in C:\\shop\\B.cs:line 25", "C:\\shop\\B.cs:25"),
        ] {
            let location = note(FailureText::trace(trace)).symptom.location.unwrap();
            assert_eq!(location.as_str(), expected);
        }
    }

    #[test]
    fn a_line_that_announces_others_is_told_with_them() {
        let testify = "=== RUN TestA\n  a_test.go:9: \n\tError Trace:\t/w/a_test.go:9\n\
                       \tError: \tNot equal: \n\texpected: 401\n\tactual  : 200\n\tTest: TestA\n";
        for (text, expected) in [
            (
                testify,
                "a_test.go:9: Error: Not equal: expected: 401 actual : 200",
            ),
            (
                "Expected to be equal:\n\n1 !== 2",
                "Expected to be equal: 1 !== 2",
            ),
            ("A\\PayTest::testOnce\nFailed asserting", "Failed asserting"),
            ("assert 1 == 2\nwhere 1 = f()", "assert 1 == 2"),
        ] {
            assert_eq!(gist(text).unwrap(), expected);
        }
    }

    #[test]
    fn an_excerpt_keeps_both_ends() {
        let mut excerpt = Excerpt::default();
        excerpt.push_line("first");
        (0..10_000).for_each(|_| excerpt.push_line("middle"));
        excerpt.push_line("last");
        let text = excerpt.take();
        assert!(text.starts_with("first\n") && text.ends_with("last\n"));
        assert_eq!(text.len(), 2 * KEPT);
    }
}
