//! Keeps users' text from acting as markup or commands on each surface.

use crate::evidence::text::printable;

/// At most `limit` bytes, with a mark where it was cut.
pub fn clipped(text: &str, limit: usize) -> String {
    if text.len() <= limit {
        text.into()
    } else {
        format!(
            "{}…",
            &text[..text.floor_char_boundary(limit - '…'.len_utf8())]
        )
    }
}

/// One line for a terminal or a CI log. An Actions runner obeys `##[` anywhere in a line, and
/// `::` at its start.
pub fn line(text: &str) -> String {
    let text: String = text
        .chars()
        .map(|character| {
            if character.is_whitespace() {
                ' '
            } else {
                printable(character)
            }
        })
        .collect();
    let text = text.replace("##[", "## [");
    if text.trim_start().starts_with("::") {
        text.replacen("::", ": :", 1)
    } else {
        text
    }
}

/// Several such lines.
pub fn lines(text: &str) -> String {
    text.lines().map(line).collect::<Vec<_>>().join("\n")
}

pub fn html(text: &str) -> String {
    let text: String = text.chars().map(printable).collect();
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
        .replace('\'', "&#39;")
}

/// Prose for GitHub's Markdown. GitHub finds mentions, references, addresses and emoji after it
/// has resolved escapes, so those are split by an invisible joiner.
pub fn markdown(text: &str) -> String {
    const JOINER: char = '\u{2060}';
    let characters: Vec<char> = line(&clipped(text, 700)).chars().collect();
    let mut escaped = String::new();
    for (at, &character) in characters.iter().enumerate() {
        let (before, after) = (
            at.checked_sub(1).map(|at| characters[at]),
            characters.get(at + 1).copied(),
        );
        let [follows_word, leads_word] =
            [before, after].map(|side| side.is_some_and(char::is_alphanumeric));
        let after_word = |word: &str| {
            escaped
                .get(escaped.len().saturating_sub(word.len())..)
                .is_some_and(|end| end.eq_ignore_ascii_case(word))
        };
        match character {
            '&' => escaped += "&amp;",
            '<' => escaped += "&lt;",
            '>' => escaped += "&gt;",
            '_' if follows_word && leads_word => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => {
                escaped.extend(['\\', character])
            }
            '-' | '+' | '=' if at == 0 => escaped.extend(['\\', character]),
            '@' | '#' => escaped.extend([JOINER, character, JOINER]),
            ':' if after == Some('/')
                || (before != Some(':') && is_emoji(&characters[at + 1..])) =>
            {
                escaped.extend([character, JOINER])
            }
            '.' if after_word("www") => escaped.extend([JOINER, character]),
            '-' if after_word("gh") => escaped.extend([JOINER, character]),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// Whether a colon before these characters opens something like `:smile:`.
fn is_emoji(rest: &[char]) -> bool {
    let name = rest
        .iter()
        .take_while(|character| character.is_ascii_alphanumeric() || "_+-".contains(**character))
        .count();
    name > 0 && rest.get(name) == Some(&':')
}

/// A code span that can be copied exactly. Nothing in one is markup.
pub fn code(text: &str) -> String {
    let text: String = text.chars().map(printable).collect();
    let fence = "`".repeat(
        1 + text
            .split(|character| character != '`')
            .map(str::len)
            .max()
            .unwrap_or_default(),
    );
    let padding = if text.contains('`') { " " } else { "" };
    format!("{fence}{padding}{text}{padding}{fence}")
}

/// The message of a workflow command.
pub fn command_data(text: &str) -> String {
    lines(text).replace('%', "%25").replace('\n', "%0A")
}

/// A property of a workflow command.
pub fn command_property(text: &str) -> String {
    command_data(text).replace(':', "%3A").replace(',', "%2C")
}

/// JSON that means the same, and that a CI log cannot take for a command.
pub fn json(value: &impl serde::Serialize) -> serde_json::Result<String> {
    let text = serde_json::to_string_pretty(value)? + "\n";
    Ok(if text.contains("##[") {
        text.replace("##[", r"#\u0023[")
    } else {
        text
    })
}

/// A command whose words are quoted already, made safe to print without changing what it runs.
pub fn shell_line(command: &str) -> String {
    // A quoted word ends and starts again between the two characters.
    command
        .chars()
        .map(printable)
        .collect::<String>()
        .replace("##[", "##''[")
}
