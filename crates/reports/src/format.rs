//! What a report format has to provide, and how one is recognised. That looks ahead, so that the
//! format's reader gets all of the report.

use claimgate_model::evidence::text::without_colour;

use crate::{
    FORMATS,
    error::ReadError,
    model::{Dialect, Report},
    plumbing::{InputWindow, json, xml},
    unrecognised,
};

pub struct ReportFormat {
    pub dialect: Dialect,
    pub recognises: fn(&Opening<'_>) -> bool,
    /// Reads the input, which starts at the opening that was recognised. `plumbing` has a
    /// streaming reader for XML, for JSON and for lines.
    pub read: fn(InputWindow<'_>) -> Result<Report, ReadError>,
}

/// Something near the start of a file that may tell its format. Build output and banners can come
/// before JSON or a log, so each of their lines is offered in turn.
pub enum Opening<'a> {
    Xml { root: &'a str },
    Json { keys: &'a [String] },
    Line { text: &'a str, is_first: bool },
}

impl Opening<'_> {
    pub fn has_root(&self, names: &[&str]) -> bool {
        matches!(self, Self::Xml { root } if names.contains(root))
    }

    /// Keys are known two levels deep: `a`, and `a.b` for a key of the object, or of an object in
    /// the list, that `a` holds. In a document that is a list they start with `[].`.
    pub fn has_key(&self, key: &str) -> bool {
        matches!(self, Self::Json { keys } if keys.iter().any(|known| known == key))
    }

    /// Empty for XML and JSON.
    pub fn line(&self) -> &str {
        match self {
            Self::Line { text, .. } => text,
            _ => "",
        }
    }
}

/// Consumes only the lines that come before the report.
pub fn format_of(input: &mut InputWindow<'_>) -> Result<&'static ReportFormat, ReadError> {
    let find = |opening: Opening<'_>| FORMATS.iter().find(|format| (format.recognises)(&opening));
    if input.starts_with_markup()? {
        let root = xml::root_name(input)?;
        return match find(Opening::Xml { root: &root }) {
            Some(format) => Ok(format),
            None => Err(unrecognised::xml(&root, &input.head()?)),
        };
    }
    let mut refusal = ReadError::Empty;
    loop {
        let is_first = matches!(refusal, ReadError::Empty);
        if starts_json(input, is_first)? {
            let head = input.head()?;
            let outline = json::JsonKeys::of(&head);
            let keys = &outline.keys;
            if let Some(format) = find(Opening::Json { keys }) {
                return Ok(format);
            } else if is_first {
                refusal = unrecognised::json(&outline, &head);
            }
        }
        let Some(line) = input.peek_line()? else {
            return Err(refusal);
        };
        let length = line.len();
        let line = String::from_utf8_lossy(line);
        let line = without_colour(line.trim_end_matches(['\r', '\n']));
        if !line.trim().is_empty() && !line.starts_with('#') {
            let text = &line;
            if let Some(format) = find(Opening::Line { text, is_first }) {
                return Ok(format);
            }
            refusal = unrecognised::line(text, refusal);
            if matches!(refusal, ReadError::OtherFile(_)) {
                return Err(refusal);
            }
        }
        input.skip(length);
    }
}

/// After the first line, an indented bracket is a part of something else.
fn starts_json(input: &mut InputWindow<'_>, is_first: bool) -> Result<bool, ReadError> {
    let mut ahead = input.ahead(64)?;
    if is_first {
        let indent = ahead.iter().take_while(|byte| b" \t".contains(byte));
        ahead = &ahead[indent.count()..];
    }
    Ok(matches!(ahead.first(), Some(b'{' | b'[')))
}
