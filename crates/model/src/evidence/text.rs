//! Text that Claimgate did not write, and small helpers for the sentences that it does.

use std::{borrow::Cow, fmt};

use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One line of at most 240 characters from a report. `…` marks a cut and `�` a lost character.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(from = "String")]
pub struct ForeignText(String);

impl ForeignText {
    const LIMIT: usize = 240;

    pub fn new(text: &str) -> Self {
        // Four bytes a character, and as much again for colour codes and indentation.
        let (head, rest) = text.split_at(text.floor_char_boundary(Self::LIMIT * 8));
        let plain = without_colour(head);
        let spaced = plain
            .split_whitespace()
            .flat_map(|word| " ".chars().chain(word.chars()));
        let mut characters = spaced.skip(1).map(printable);
        let mut line: String = characters.by_ref().take(Self::LIMIT).collect();
        if characters.next().is_some() || !rest.is_empty() {
            line.pop();
            line.push('…');
        }
        Self(line)
    }

    /// `None` for text that says nothing.
    pub fn nonempty(text: &str) -> Option<Self> {
        Some(Self::new(text)).filter(|text| !text.0.is_empty())
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl From<String> for ForeignText {
    fn from(text: String) -> Self {
        Self::new(&text)
    }
}

impl fmt::Display for ForeignText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Replaces what would steer a terminal or reorder the text around it.
pub fn printable(character: char) -> char {
    match character {
        '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => char::REPLACEMENT_CHARACTER,
        _ if character.is_control() => char::REPLACEMENT_CHARACTER,
        _ => character,
    }
}

/// Compiles a constant regular expression, once.
#[macro_export]
macro_rules! pattern {
    ($source:expr) => {{
        #[allow(clippy::expect_used, reason = "the pattern is a constant")]
        static PATTERN: std::sync::LazyLock<$crate::Regex> =
            std::sync::LazyLock::new(|| $crate::Regex::new($source).expect("a valid pattern"));
        &*PATTERN
    }};
}
pub use pattern;

/// Removes colour codes, with the `ESC ( B` and hyperlinks that cargo prints.
pub fn without_colour(text: &str) -> Cow<'_, str> {
    if !text.contains('\x1b') {
        return Cow::Borrowed(text);
    }
    pattern!(r"\x1b(\[[0-?]*[ -/]*[@-~]|\([A-Z0-9]|\][^\x07\x1b]*(\x07|\x1b\\))\x0f?")
        .replace_all(text, "")
}

/// `1 test`, `2 tests`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// How many items a sentence names before it counts the rest.
pub const LISTED: usize = 5;

/// The first few of `total` items: `a, b and 3 more`.
pub fn some_of<T: fmt::Display>(items: &[T], total: usize) -> String {
    let named = items.iter().take(LISTED).join(", ");
    match total.saturating_sub(items.len().min(LISTED)) {
        0 => named,
        more => format!("{named} and {more} more"),
    }
}

pub fn listed<T: fmt::Display>(items: &[T]) -> String {
    some_of(items, items.len())
}

/// The three names most like `wanted`. Those that hold it come first.
pub fn nearest<'a>(wanted: &str, names: impl IntoIterator<Item = &'a str>) -> Vec<ForeignText> {
    let bounded = ForeignText::new(wanted);
    let ranked = names.into_iter().map(|name| {
        let shown = ForeignText::new(name);
        let distance = strsim::levenshtein(bounded.as_str(), shown.as_str());
        (!name.contains(wanted), distance, shown)
    });
    let nearest = ranked.sorted().dedup().take(3);
    nearest.map(|(.., name)| name).collect()
}

/// How many items two lists share at their start, and then at their end.
pub(crate) fn common_ends<T: PartialEq>(one: &[T], other: &[T]) -> (usize, usize) {
    let start = one.iter().zip(other).take_while(|(a, b)| a == b).count();
    let ends = one[start..].iter().rev().zip(other[start..].iter().rev());
    (start, ends.take_while(|(a, b)| a == b).count())
}

/// The text with each run of white space as one space.
pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().join(" ")
}

/// A value as YAML, with each text on one line.
pub fn to_yaml(value: &impl Serialize) -> String {
    let options = serde_saphyr::ser_options! { prefer_block_scalars: false };
    // Texts, lists and maps of texts always serialise.
    serde_saphyr::to_string_with_options(value, options).unwrap_or_default()
}

/// One text, to stand after `key: `.
pub fn yaml_scalar(text: &str) -> String {
    to_yaml(&text).trim_end_matches('\n').into()
}
