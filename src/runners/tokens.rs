//! Splits JavaScript or Rust into just enough tokens to find tests outside comments and strings.

/// Stands for the part of a title that is filled in when the test runs.
pub const HOLE: char = '\0';

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Language {
    JavaScript,
    Rust,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    Word(&'a str),
    /// A string's value, with a hole for each `${…}`.
    Text(String),
    Mark(char),
}

pub fn tokens(source: &str, language: Language) -> Vec<Token<'_>> {
    let is_word = |character: char| character.is_alphanumeric() || matches!(character, '_' | '$');
    let mut tokens = Vec::new();
    let mut rest = source.trim_start();
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let (token, remaining) = match (first, language) {
            ('/', _) if after.starts_with('/') => (None, past(after, "\n")),
            ('/', _) if after.starts_with('*') => (None, past(&after[1..], "*/")),
            ('/', Language::JavaScript) if starts_a_value(tokens.last()) => {
                (Some(Token::Word("/")), past_regex(after))
            }
            ('"', Language::Rust) | ('`', Language::JavaScript) => text(after, first, true),
            ('"' | '\'', Language::JavaScript) => text(after, first, false),
            ('\'', Language::Rust) => (None, past_character(after)),
            _ if is_word(first) => {
                let (word, remaining) = rest.split_at(
                    rest.find(|character| !is_word(character))
                        .unwrap_or(rest.len()),
                );
                let unhashed = remaining.trim_start_matches('#');
                match (language, word, unhashed.strip_prefix('"')) {
                    (Language::Rust, "r" | "br" | "cr", Some(raw)) => {
                        let closing =
                            format!("\"{}", &remaining[..remaining.len() - unhashed.len()]);
                        let (value, remaining) = raw.split_once(&closing).unwrap_or((raw, ""));
                        (Some(Token::Text(value.into())), remaining)
                    }
                    (Language::Rust, "r", None) if remaining.starts_with('#') => {
                        let remaining = unhashed.trim_start_matches(is_word);
                        (
                            Some(Token::Word(&rest[..rest.len() - remaining.len()])),
                            remaining,
                        )
                    }
                    _ => (Some(Token::Word(word)), remaining),
                }
            }
            _ => (Some(Token::Mark(first)), after),
        };
        tokens.extend(token);
        rest = remaining.trim_start();
    }
    tokens
}

fn past<'a>(text: &'a str, end: &str) -> &'a str {
    text.split_once(end).map_or("", |(_, rest)| rest)
}

/// Whether a `/` after this token starts a regular expression, and is no division or JSX.
fn starts_a_value(previous: Option<&Token<'_>>) -> bool {
    matches!(
        previous,
        None | Some(
            Token::Word("return")
                | Token::Mark('(' | ',' | '=' | ':' | '[' | '!' | '&' | '|' | '?' | ';' | '{')
        )
    )
}

fn past_regex(text: &str) -> &str {
    let (mut escaped, mut in_class) = (false, false);
    for (at, character) in text.char_indices() {
        match character {
            '\n' => return &text[at..],
            _ if std::mem::take(&mut escaped) => {}
            '\\' => escaped = true,
            '[' | ']' => in_class = character == '[',
            '/' if !in_class => return &text[at + 1..],
            _ => {}
        }
    }
    ""
}

/// A Rust `'` opens a character, or is a lifetime's.
fn past_character(text: &str) -> &str {
    let mut characters = text.chars();
    match (characters.next(), characters.next()) {
        (Some('\\'), Some(_)) => past(characters.as_str(), "'"),
        (Some(_), Some('\'')) => characters.as_str(),
        _ => text,
    }
}

fn text(source: &str, quote: char, spans_lines: bool) -> (Option<Token<'_>>, &str) {
    let mut value = String::new();
    let mut characters = source.chars();
    while let Some(character) = characters.next() {
        match character {
            _ if character == quote => break,
            // An apostrophe in JSX text opens no string.
            '\n' if !spans_lines => return (None, source),
            '\\' => value.push(match characters.next() {
                Some('n' | 't' | 'r' | '\n') => ' ',
                Some('u' | 'x') | None => {
                    characters = characters
                        .as_str()
                        .trim_start_matches(|c: char| c.is_ascii_hexdigit() || "{}".contains(c))
                        .chars();
                    HOLE
                }
                Some(other) => other,
            }),
            '$' if quote == '`' && characters.as_str().starts_with('{') => {
                let mut depth = 0;
                characters.find(|character| {
                    depth += i32::from(*character == '{') - i32::from(*character == '}');
                    depth == 0
                });
                value.push(HOLE);
            }
            _ => value.push(character),
        }
    }
    (Some(Token::Text(value)), characters.as_str())
}
