//! Reduces a failure's text to what identifies it.

use super::model::Note;
use crate::evidence::{
    Outcome, Symptom,
    text::{ForeignText, pattern},
};

const KEPT: usize = 2048;
const MENTIONS: usize = 6;

/// The start and the end of a text of any length.
#[derive(Debug, Default)]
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
        let text = String::from_utf8_lossy(&self.head).into_owned();
        self.head.clear();
        self.tail.clear();
        text
    }
}

/// Each `path.ext:LINE` and `path.ext, line LINE` of a trace, outside of libraries.
fn locations(text: &str) -> impl Iterator<Item = (&str, &str)> {
    const LIBRARIES: [&str; 6] = [
        "node_modules",
        "site-packages",
        "/rustc/",
        "/.cargo/",
        "/vendor/",
        "/gems/",
    ];
    memchr::memchr2_iter(b':', b',', text.as_bytes()).filter_map(move |at| {
        let after = text[at..]
            .strip_prefix(':')
            .or(text[at..].strip_prefix(", line "))?;
        let line = &after[..after.bytes().take_while(u8::is_ascii_digit).count()];
        if line.is_empty() {
            return None;
        }
        let before =
            text[text.ceil_char_boundary(at.saturating_sub(300))..at].trim_end_matches('"');
        let path = before
            .rsplit(|c: char| c.is_whitespace() || "()\"'`;".contains(c))
            .next()?;
        let (_, extension) = path.rsplit_once('.')?;
        let is_source = (1..=6).contains(&extension.len())
            && extension.bytes().all(|byte| byte.is_ascii_lowercase());
        (is_source && !LIBRARIES.iter().any(|library| path.contains(library)))
            .then_some((path, line))
    })
}

/// `message` may be empty, and is then the first line of `text` that says something.
pub fn note(kind: &str, message: &str, text: &str) -> Note {
    const CHATTER: [&str; 5] = [
        "=== ",
        "--- ",
        "thread '",
        "note: run with",
        "(in test file",
    ];
    let found: Vec<_> = locations(text).collect();
    // Python prints the innermost frame last; the others print it first.
    let innermost = found
        .iter()
        .rfind(|(path, _)| path.ends_with(".py"))
        .or(found.first());
    let mut mentions: Vec<ForeignText> = Vec::new();
    for (path, _) in &found {
        if mentions.len() < MENTIONS && !mentions.iter().any(|known| known.as_str() == *path) {
            mentions.push(ForeignText::new(path));
        }
    }
    let telling = |text| {
        str::lines(text)
            .map(str::trim)
            .find(|line| !line.is_empty() && !CHATTER.iter().any(|start| line.starts_with(start)))
    };
    // gotestsum calls every failure `Failed`.
    let message = telling(message)
        .filter(|message| *message != "Failed")
        .or_else(|| telling(text));
    let symptom = Symptom {
        kind: ForeignText::nonempty(kind),
        message: message.and_then(ForeignText::nonempty),
        location: innermost.map(|(path, line)| ForeignText::new(&format!("{path}:{line}"))),
    };
    Note {
        symptom,
        mentions,
        replays: None,
    }
}

/// Tells a timeout from other failures by the phrases that runners use for one.
pub fn refined(outcome: Outcome, kind: &str, message: &str, text: &str) -> Outcome {
    let kinds = pattern!(
        r"^test timeout$|^testTimeoutFailure$|\.(concurrent\.Timeout|TestTimedOut)Exception$"
    );
    let openings = pattern!(
        r#"^\s*(Failed: Timeout|Test timed out in |Timeout of [0-9]+ms exceeded|(Error: )?thrown: "Exceeded timeout of)"#
    );
    let said = if message.is_empty() { text } else { message };
    let timed_out = kinds.is_match(kind)
        || openings.is_match(said)
        || text.contains("panic: test timed out")
        || text.contains("failed due to timeout");
    match outcome {
        _ if timed_out => Outcome::Timeout,
        Outcome::Fail if kind == "test abort" => Outcome::Error,
        other => other,
    }
}
