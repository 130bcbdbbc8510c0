//! JSON as a stream. A format takes the fields of the document one by one, and the items of its
//! long lists one by one, so that only one item is in memory.

mod outline;

use std::{
    fmt,
    io::{self, BufReader, Read},
    ops::Deref,
};

use claimgate_model::evidence::text::ForeignText;
use serde::{
    Deserialize, Deserializer,
    de::{DeserializeOwned, DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor},
};
use serde_json::error::Category;

pub use self::outline::JsonKeys;
use super::window::InputWindow;
use crate::{
    error::ReadError,
    model::{CaseGatherer, Report},
};

/// Reports embed screenshots and videos as strings.
const MAX_STRING: usize = 64 << 20;

/// Takes the fields of a report that is an object, in order.
pub trait JsonReader: Default {
    /// Must use the field's value exactly once.
    fn field<'de, A: MapAccess<'de>>(&mut self, field: JsonField<'_, A>) -> Result<(), A::Error>;

    /// Holds what the report says of the whole run against its cases.
    fn finish(self, report: &mut Report) -> Result<(), ReadError>;
}

/// A field whose value is still unread.
pub struct JsonField<'a, A> {
    /// `a`, or `a.b` in an object that was entered.
    pub key: &'a str,
    map: &'a mut A,
    cases: &'a mut CaseGatherer,
}

impl<'de, A: MapAccess<'de>> JsonField<'_, A> {
    pub fn read<T: DeserializeOwned>(self) -> Result<T, A::Error> {
        self.map.next_value()
    }

    pub fn skip(self) -> Result<(), A::Error> {
        self.read::<IgnoredAny>().map(drop)
    }

    /// Reads an object.
    pub fn enter(self, reader: &mut impl JsonReader) -> Result<(), A::Error> {
        self.map.next_value_seed(VisitorSeed(ObjectVisitor {
            prefix: &format!("{}.", self.key),
            reader,
            cases: self.cases,
        }))
    }

    /// Reads a list.
    pub fn each<T: DeserializeOwned>(
        self,
        mut store: impl FnMut(&T, &mut CaseGatherer),
    ) -> Result<(), A::Error> {
        let list = ListVisitor(&mut store, self.cases);
        self.map.next_value_seed(VisitorSeed(list))
    }
}

/// Reads a report that is an object.
pub fn read_object<R: JsonReader>(input: InputWindow<'_>) -> Result<Report, ReadError> {
    let (mut reader, mut cases) = (R::default(), CaseGatherer::default());
    let object = ObjectVisitor {
        prefix: "",
        reader: &mut reader,
        cases: &mut cases,
    };
    read_document(input, object)?;
    let mut report = cases.finish();
    reader.finish(&mut report)?;
    Ok(report)
}

/// Reads a report that is a list.
pub fn read_list<T: DeserializeOwned>(
    input: InputWindow<'_>,
    mut store: impl FnMut(&T, &mut CaseGatherer),
) -> Result<Report, ReadError> {
    let mut cases = CaseGatherer::default();
    read_document(input, ListVisitor(&mut store, &mut cases))?;
    Ok(cases.finish())
}

fn read_document(
    input: InputWindow<'_>,
    visitor: impl for<'de> Visitor<'de, Value = ()>,
) -> Result<(), ReadError> {
    let lines_before = input.line() - 1;
    let source = ShortStrings {
        input,
        length: None,
        after_backslash: false,
    };
    let source = BufReader::with_capacity(64 << 10, source);
    let mut json = serde_json::Deserializer::from_reader(source);
    let read = json.deserialize_any(visitor).and_then(|()| json.end());
    read.map_err(|error| match error.classify() {
        Category::Eof => {
            ReadError::Truncated("the JSON ends before its brackets are closed".into())
        }
        Category::Io => ReadError::Io(error.into()),
        Category::Syntax | Category::Data => ReadError::Malformed {
            line: lines_before + error.line(),
            cause: cause(&error),
        },
    })
}

/// Reads a line of a log of JSON events. The error is the cause that makes it malformed.
pub fn read_event<'a, T: Deserialize<'a>>(line: &'a str) -> Result<T, String> {
    serde_json::from_str(line)
        .map_err(|error| format!("an event is cut short or malformed: {}", cause(&error)))
}

fn cause(error: &serde_json::Error) -> String {
    let text = error.to_string();
    let (cause, _) = text.rsplit_once(" at line ").unwrap_or((&text, ""));
    let cause = cause.replace("trailing characters", "other text follows the JSON");
    format!("{} at column {}", ForeignText::new(&cause), error.column())
}

/// Gives a value to a visitor that has a state.
struct VisitorSeed<V>(V);

impl<'de, V: Visitor<'de>> DeserializeSeed<'de> for VisitorSeed<V> {
    type Value = V::Value;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<V::Value, D::Error> {
        json.deserialize_any(self.0)
    }
}

struct ObjectVisitor<'a, R> {
    prefix: &'a str,
    reader: &'a mut R,
    cases: &'a mut CaseGatherer,
}

impl<'de, R: JsonReader> Visitor<'de> for ObjectVisitor<'_, R> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            self.reader.field(JsonField {
                key: &format!("{}{key}", self.prefix),
                map: &mut map,
                cases: self.cases,
            })?;
        }
        Ok(())
    }
}

/// Stores each item among the cases.
struct ListVisitor<'a, T>(
    &'a mut dyn FnMut(&T, &mut CaseGatherer),
    &'a mut CaseGatherer,
);

impl<'de, T: DeserializeOwned> Visitor<'de> for ListVisitor<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let Self(store, cases) = self;
        while let Some(item) = items.next_element()? {
            store(&item, cases);
            cases.report.within_limits().map_err(Error::custom)?;
        }
        Ok(())
    }
}

/// Refuses an endless string, which the parser would hold in memory whole.
struct ShortStrings<'a> {
    input: InputWindow<'a>,
    /// Of the string that is open.
    length: Option<usize>,
    after_backslash: bool,
}

impl Read for ShortStrings<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let read = self.input.read(into)?;
        for &byte in &into[..read] {
            let is_escaped = self.after_backslash;
            self.after_backslash = byte == b'\\' && !is_escaped;
            self.length = match (self.length, byte == b'"' && !is_escaped) {
                (None, true) => Some(0),
                (Some(length), false) => Some(length + 1),
                _ => None,
            };
        }
        if self.length > Some(MAX_STRING) {
            let cause = format!("a string is above the limit of {} MiB", MAX_STRING >> 20);
            return Err(io::Error::other(cause));
        }
        Ok(read)
    }
}

/// A string that may be null, and may hold half of a surrogate pair, as one does that JavaScript
/// cut inside an emoji. A list of strings is read as its lines.
#[derive(Debug, Default)]
pub struct JsonText(String);

impl Deref for JsonText {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<'de> Deserialize<'de> for JsonText {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        json.deserialize_option(TextVisitor)
    }
}

struct TextVisitor;

impl<'de> Visitor<'de> for TextVisitor {
    type Value = JsonText;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_none<E: Error>(self) -> Result<JsonText, E> {
        Ok(JsonText::default())
    }

    fn visit_some<D: Deserializer<'de>>(self, json: D) -> Result<JsonText, D::Error> {
        json.deserialize_bytes(self)
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<JsonText, E> {
        Ok(JsonText(String::from_utf8_lossy(bytes).into_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<JsonText, A::Error> {
        let mut lines = Vec::new();
        while let Some(JsonText(line)) = items.next_element()? {
            lines.push(line);
        }
        Ok(JsonText(lines.join("\n")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn null_lists_and_broken_emoji_are_text() {
        let read = |json| serde_json::from_str::<JsonText>(json).unwrap().0;
        assert_eq!(read("null"), "");
        assert_eq!(read(r#"["a", "b"]"#), "a\nb");
        assert!(read(r#""a\ud83d""#).starts_with("a\u{fffd}"));
    }
}
