//! The keys near the start of a JSON document, which tell its format.

use std::fmt;

use serde::{
    Deserializer,
    de::{Error, IgnoredAny, MapAccess, SeqAccess, Visitor},
};

use super::VisitorSeed;
use crate::plumbing::window::InputHead;

/// Of an object whose keys are data, such as paths, only the first few are kept.
const KEYS_OF_AN_OBJECT: usize = 64;

pub struct JsonKeys {
    /// In the notation of `Opening::has_key`.
    pub keys: Vec<String>,
    /// The head ends inside the document.
    pub is_cut: bool,
}

impl JsonKeys {
    pub fn of(head: &InputHead<'_>) -> Self {
        let mut keys = Vec::new();
        let is_a_list = head.bytes.trim_ascii_start().starts_with(b"[");
        let collector = KeyCollector {
            keys: &mut keys,
            prefix: if is_a_list { "[]." } else { "" },
            is_outermost: true,
        };
        let read = serde_json::Deserializer::from_slice(head.bytes).deserialize_any(collector);
        let is_cut = read.is_err_and(|error| error.is_eof());
        Self { keys, is_cut }
    }
}

struct KeyCollector<'a> {
    keys: &'a mut Vec<String>,
    prefix: &'a str,
    is_outermost: bool,
}

impl<'de> Visitor<'de> for KeyCollector<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        for _ in 0..KEYS_OF_AN_OBJECT {
            let Some(key) = map.next_key::<String>()? else {
                return Ok(());
            };
            let key = format!("{}{key}", self.prefix);
            let prefix = &format!("{key}.");
            self.keys.push(key);
            if self.is_outermost {
                map.next_value_seed(VisitorSeed(KeyCollector {
                    keys: self.keys,
                    prefix,
                    is_outermost: false,
                }))?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        IgnoredAny.visit_map(map).map(drop)
    }

    /// The first item stands for the rest.
    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        if items.next_element_seed(VisitorSeed(self))?.is_some() {
            IgnoredAny.visit_seq(items)?;
        }
        Ok(())
    }

    fn visit_unit<E: Error>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E: Error>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E: Error>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E: Error>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E: Error>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: Error>(self, _: &str) -> Result<(), E> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn outline(text: &str) -> JsonKeys {
        JsonKeys::of(&InputHead {
            bytes: text.as_bytes(),
            is_whole: true,
        })
    }

    #[test]
    fn keys_are_known_two_levels_deep_also_in_a_cut_document() {
        let cut = outline(r#"{"a": 1, "b": [{"c": {"d": 1}}, {"e": 1}], "f": {"g": "#);
        assert_eq!(cut.keys, ["a", "b", "b.c", "f", "f.g"]);
        assert!(cut.is_cut);
        assert_eq!(outline(r#"[{"a": null}]"#).keys, ["[].a"]);
    }
}
