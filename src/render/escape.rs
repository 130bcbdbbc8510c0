//! Keeps users' text from acting as markup or commands on each surface.

use std::fmt;

use claimgate_model::evidence::text::{pattern, printable};
use itertools::Itertools;

/// In bytes.
const LONGEST_PROSE: usize = 700;
/// GitHub's parser sees no code span between more backticks.
const LONGEST_SPAN_FENCE: usize = 80;

/// At most `limit` bytes, with a mark where it was cut.
pub fn clipped(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        return text.into();
    }
    let end = text.floor_char_boundary(limit - '…'.len_utf8());
    format!("{}…", &text[..end])
}

/// One line for a terminal or a CI log.
pub fn line(text: &str) -> String {
    without_commands(&without_controls(&text.replace(char::is_whitespace, " ")))
}

/// An Actions runner obeys `##[` anywhere in a line, and `::` at its start.
pub fn without_commands(line: &str) -> String {
    let text = line.replace("##[", "## [");
    if text.trim_start().starts_with("::") {
        text.replacen("::", ": :", 1)
    } else {
        text
    }
}

/// Several such lines.
pub fn lines(text: &str) -> String {
    text.lines().map(line).join("\n")
}

fn without_controls(text: &str) -> String {
    text.chars().map(printable).collect()
}

/// Text, or the value of a quoted attribute.
pub fn html(text: &str) -> String {
    let mut escaped = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '"' => escaped += "&quot;",
            '\'' => escaped += "&#39;",
            // As references, these cannot form a command when the page is printed to a CI log.
            '\n' => escaped += "&#10;",
            '[' if escaped.ends_with("##") => escaped += "&#91;",
            '\r' => {}
            '\t' => escaped.push(character),
            _ => escaped.push(printable(character)),
        }
    }
    escaped
}

/// One line that a spreadsheet shows as text. Where the list separator is `;`, Excel starts a new
/// cell at each, quoted or not.
pub fn cell(text: &str) -> String {
    let formula = pattern!(r#"(^|;)([\s\p{Cf}"]*[-=+@＝＋－＠])"#);
    formula.replace_all(&line(text.trim()), "$1'$2").into()
}

/// Applies [`html`] to every value in a template. `askama.toml` names it.
#[derive(Clone, Copy)]
pub struct HtmlEscaper;

impl askama::filters::Escaper for HtmlEscaper {
    fn write_escaped_str<W: fmt::Write>(&self, mut out: W, text: &str) -> fmt::Result {
        out.write_str(&html(text))
    }
}

/// Prose for GitHub's Markdown. GitHub finds mentions, references, addresses and emoji after it
/// has resolved escapes, so those are split by an invisible joiner.
pub fn markdown(text: &str) -> String {
    const JOINER: char = '\u{2060}';
    let text = line(&clipped(text, LONGEST_PROSE));
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + character.len_utf8()..]);
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '_' if is_inside_a_word(before, after) => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => {
                escaped.extend(['\\', character]);
            }
            '-' | '+' | '=' if before.is_empty() => escaped.extend(['\\', character]),
            '@' | '#' => escaped.extend([JOINER, character, JOINER]),
            ':' if after.starts_with('/') || opens_an_emoji(before, after) => {
                escaped.extend([character, JOINER]);
            }
            '.' if ends_with_in_any_case(before, "www") => escaped.extend([JOINER, character]),
            '-' if ends_with_in_any_case(before, "gh") => escaped.extend([JOINER, character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

fn is_inside_a_word(before: &str, after: &str) -> bool {
    before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric)
}

fn ends_with_in_any_case(text: &str, word: &str) -> bool {
    let end = text.get(text.len().saturating_sub(word.len())..);
    end.is_some_and(|end| end.eq_ignore_ascii_case(word))
}

/// Whether the colon between these opens something like `:smile:`.
fn opens_an_emoji(before: &str, after: &str) -> bool {
    !before.ends_with(':') && pattern!("^[A-Za-z0-9_+-]+:").is_match(after)
}

/// A code span that can be copied exactly. Nothing in one is markup.
pub fn code(text: &str) -> String {
    let text = without_controls(text);
    let longest_run = most_backticks_in_a_row(&text);
    if longest_run >= LONGEST_SPAN_FENCE {
        return format!("<code>{}</code>", markdown(&text));
    }
    let fence = "`".repeat(longest_run + 1);
    let padding = if longest_run > 0 { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// A fenced block, whose fence is longer than any that its lines hold.
pub fn code_block(language: &str, lines: impl Iterator<Item = String>) -> String {
    let shown = |line: String| without_controls(&line.replace('\t', "    ")) + "\n";
    let text: String = lines.map(shown).collect();
    let fence = "`".repeat(most_backticks_in_a_row(&text).max(2) + 1);
    format!("{fence}{language}\n{text}{fence}\n")
}

fn most_backticks_in_a_row(text: &str) -> usize {
    let runs = text.split(|character| character != '`');
    runs.map(str::len).max().unwrap_or_default()
}

/// The message of a workflow command.
pub fn command_data(text: &str) -> String {
    lines(text).replace('%', "%25").replace('\n', "%0A")
}

/// A property of a workflow command.
pub fn command_property(text: &str) -> String {
    command_data(text).replace(':', "%3A").replace(',', "%2C")
}

/// A command whose words are quoted already, made safe to print without changing what it runs.
pub fn shell_line(command: &str) -> String {
    // A quoted word ends and starts again between the two characters.
    without_controls(command).replace("##[", "##''[")
}
