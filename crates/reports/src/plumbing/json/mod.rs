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
use crate::error::ReadError;

/// Reports embed screenshots and videos as strings.
const MAX_STRING: usize = 64 << 20;

/// Takes the fields of an object in order.
pub trait JsonFields: Default {
    /// Must use `value` exactly once.
    fn field<'de, A: MapAccess<'de>>(
        &mut self,
        key: &str,
        value: UnreadValue<'_, A>,
    ) -> Result<(), A::Error>;
}

/// The value of a field, still unread.
pub struct UnreadValue<'a, A>(&'a mut A);

impl<'de, A: MapAccess<'de>> UnreadValue<'_, A> {
    pub fn read<T: DeserializeOwned>(self) -> Result<T, A::Error> {
        self.0.next_value()
    }

    pub fn skip(self) -> Result<(), A::Error> {
        self.read::<IgnoredAny>().map(drop)
    }

    /// Reads an object.
    pub fn fields(self, fields: &mut impl JsonFields) -> Result<(), A::Error> {
        self.0.next_value_seed(ObjectSeed(fields))
    }

    /// Reads a list.
    pub fn each<T: DeserializeOwned>(
        self,
        mut take: impl FnMut(T) -> Result<(), ReadError>,
    ) -> Result<(), A::Error> {
        self.0.next_value_seed(ListSeed(&mut take))
    }
}

/// Reads a document that is an object.
pub fn read_object<F: JsonFields>(input: InputWindow<'_>) -> Result<F, ReadError> {
    let mut fields = F::default();
    read_document(input, ObjectSeed(&mut fields))?;
    Ok(fields)
}

/// Reads a document that is a list.
pub fn read_list<T: DeserializeOwned>(
    input: InputWindow<'_>,
    mut take: impl FnMut(T) -> Result<(), ReadError>,
) -> Result<(), ReadError> {
    read_document(input, ListSeed(&mut take))
}

fn read_document(
    input: InputWindow<'_>,
    seed: impl for<'de> DeserializeSeed<'de, Value = ()>,
) -> Result<(), ReadError> {
    let lines_before = input.line() - 1;
    let source = ShortStrings {
        input,
        length: None,
        after_backslash: false,
    };
    let source = BufReader::with_capacity(64 << 10, source);
    let mut json = serde_json::Deserializer::from_reader(source);
    let read = seed.deserialize(&mut json).and_then(|()| json.end());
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

struct ObjectSeed<'a, F>(&'a mut F);

impl<'de, F: JsonFields> DeserializeSeed<'de> for ObjectSeed<'_, F> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_map(self)
    }
}

impl<'de, F: JsonFields> Visitor<'de> for ObjectSeed<'_, F> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        while let Some(key) = map.next_key::<String>()? {
            self.0.field(&key, UnreadValue(&mut map))?;
        }
        Ok(())
    }
}

struct ListSeed<'a, T>(&'a mut dyn FnMut(T) -> Result<(), ReadError>);

impl<'de, T: DeserializeOwned> DeserializeSeed<'de> for ListSeed<'_, T> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<(), D::Error> {
        json.deserialize_seq(self)
    }
}

impl<'de, T: DeserializeOwned> Visitor<'de> for ListSeed<'_, T> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        while let Some(item) = items.next_element()? {
            self.0(item).map_err(Error::custom)?;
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
