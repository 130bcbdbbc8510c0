//! Values as they are typed in YAML, with their positions.

use std::{borrow::Cow, fmt};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, de};
use serde_saphyr::Spanned;

use super::Mistake;
use crate::evidence::{PathPattern, RepoPath};

/// A value with its position.
#[derive(Debug)]
pub struct At<T> {
    pub value: T,
    pub line: u64,
    column: u64,
}

impl<T> At<T> {
    /// Another value at this position.
    pub fn holding<U>(&self, value: U) -> At<U> {
        At {
            value,
            line: self.line,
            column: self.column,
        }
    }

    /// Its byte in the text that it was read from.
    pub fn offset_in(&self, text: &str) -> Option<usize> {
        let above = text
            .split_inclusive('\n')
            .take(self.line.saturating_sub(1) as usize);
        let line_start: usize = above.map(str::len).sum();
        let mut characters = text[line_start..].char_indices();
        Some(line_start + characters.nth(self.column.saturating_sub(1) as usize)?.0)
    }

    pub(super) fn mistake(&self, message: impl Into<String>) -> Mistake {
        Mistake {
            line: self.line,
            column: self.column,
            message: message.into(),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for At<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let Spanned {
            value, referenced, ..
        } = Spanned::deserialize(deserializer)?;
        Ok(Self {
            value,
            line: referenced.line(),
            column: referenced.column(),
        })
    }
}

impl<T: JsonSchema> JsonSchema for At<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        T::schema_name()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        generator.subschema_for::<T>()
    }
}

/// One value or a list. `"-"`, null or absent is none.
#[derive(Debug, Default)]
pub struct Values(pub Vec<At<String>>);

impl Values {
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|typed| &*typed.value)
    }
}

enum OneOrMany {
    One(String),
    Many(Vec<At<Option<String>>>),
}

struct OneOrManyVisitor;

impl<'de> de::Visitor<'de> for OneOrManyVisitor {
    type Value = OneOrMany;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("text or a list of texts (put quotes around a number, or text that holds `: `)")
    }

    fn visit_unit<E>(self) -> Result<OneOrMany, E> {
        Ok(OneOrMany::Many(Vec::new()))
    }

    fn visit_str<E>(self, text: &str) -> Result<OneOrMany, E> {
        Ok(OneOrMany::One(text.into()))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, items: A) -> Result<OneOrMany, A::Error> {
        Vec::deserialize(de::value::SeqAccessDeserializer::new(items)).map(OneOrMany::Many)
    }
}

impl<'de> Deserialize<'de> for OneOrMany {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(OneOrManyVisitor)
    }
}

impl<'de> Deserialize<'de> for Values {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let typed = At::<OneOrMany>::deserialize(deserializer)?;
        let items = match &typed.value {
            OneOrMany::One(text) => &vec![typed.holding(Some(text.clone()))],
            OneOrMany::Many(items) => items,
        };
        let given = items.iter().filter_map(|item| {
            let text = item.value.as_ref()?.trim();
            (!matches!(text, "" | "-")).then(|| item.holding(text.to_owned()))
        });
        Ok(Self(given.collect()))
    }
}

impl JsonSchema for Values {
    fn schema_name() -> Cow<'static, str> {
        "Values".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": ["string", "array", "null"], "items": {"type": "string"}})
    }
}

pub fn outside(typed: &At<String>) -> Mistake {
    typed.mistake(format!(
        "`{}` leaves the repository; paths are relative to its root",
        typed.value
    ))
}

pub fn path(typed: &At<String>) -> Result<RepoPath, Mistake> {
    RepoPath::typed(typed.value.trim()).ok_or_else(|| outside(typed))
}

pub fn input(typed: &At<String>, pattern: RepoPath) -> Result<PathPattern, Mistake> {
    PathPattern::within_limits(pattern).map_err(|error| typed.mistake(error.to_string()))
}

pub fn inputs(typed: &Values) -> Result<Vec<PathPattern>, Mistake> {
    let inputs = typed.0.iter().map(|typed| input(typed, path(typed)?));
    inputs.collect()
}
