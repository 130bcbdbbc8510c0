//! The keys that version 1 does not know: the user's own, typos, and those of version 2.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::{Mistake, typed::At, version::Version};

/// A place in the file that holds keys.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Top,
    Claim,
    Status,
    Subject,
}

impl Level {
    pub fn keys_of_version_1(self) -> &'static [&'static str] {
        match self {
            Self::Top => &[
                "version",
                "claims",
                "inputs",
                "statuses",
                "retired_environments",
                "subjects",
                "coverage",
                "runners",
            ],
            Self::Claim => &[
                "id",
                "claim",
                "status",
                "source",
                "implementation",
                "test",
                "allow_skips",
                "require",
                "environments",
                "deferred",
            ],
            Self::Status => &["id", "meaning"],
            Self::Subject => &["id", "members"],
        }
    }

    fn keys_added(self, version: Version) -> &'static [&'static str] {
        match (self, version) {
            (Self::Top, Version::Two) => &["guard", "reach", "max_age"],
            (Self::Claim, Version::Two) => &["quote", "max_age", "owner", "note", "reach"],
            _ => &[],
        }
    }

    /// The level of the entries in this key's list.
    fn below(self, key: &str) -> Option<Self> {
        match (self, key) {
            (Self::Top, "claims") => Some(Self::Claim),
            (Self::Top, "statuses") => Some(Self::Status),
            (Self::Top, "subjects") => Some(Self::Subject),
            _ => None,
        }
    }

    /// The known key that is one edit or swap from `key`.
    fn nearest_key(self, key: &str, version: Version) -> Option<&'static str> {
        let key = key.to_lowercase();
        let length = key.chars().count();
        let known = self
            .keys_of_version_1()
            .iter()
            .chain(self.keys_added(version));
        known.copied().find(|known| {
            known.len().abs_diff(length) <= 1 && strsim::osa_distance(known, &key) <= 1
        })
    }

    /// Where one of Claimgate's keys belongs, when it is not at this level.
    fn advice_on_misplaced(self, key: &str) -> Option<&'static str> {
        match (self, key) {
            (Self::Top, "allow_skips" | "require" | "environments" | "deferred") => {
                Some("it belongs on a claim")
            }
            (Self::Claim, "inputs") => Some("a claim lists its files under `implementation`"),
            _ => None,
        }
    }
}

/// The keys of one place that version 1 does not know.
pub struct OtherKeys {
    level: Level,
    entries: Vec<(At<String>, Value)>,
}

impl OtherKeys {
    /// Takes out a key that version 2 added. `expected` describes its value, for an error.
    pub fn take<T: de::DeserializeOwned>(
        &mut self,
        name: &str,
        expected: &str,
    ) -> Result<Option<At<T>>, Mistake> {
        let Some((key, value)) = self
            .entries
            .extract_if(.., |(key, _)| key.value == name)
            .next()
        else {
            return Ok(None);
        };
        match Option::<T>::deserialize(value) {
            Ok(value) => Ok(value.map(|value| key.holding(value))),
            Err(_) => Err(key.mistake(format!("`{name}` takes {expected}"))),
        }
    }

    pub fn into_fields(self) -> BTreeMap<String, Value> {
        self.entries
            .into_iter()
            .map(|(key, value)| (key.value, value))
            .collect()
    }

    fn check(&self, version: Version) -> Result<(), Mistake> {
        for (key, _) in &self.entries {
            if let Some(objection) = self.objection_to(&key.value, version) {
                return Err(key.mistake(objection));
            }
        }
        Ok(())
    }

    fn objection_to(&self, key: &str, version: Version) -> Option<String> {
        if key.to_lowercase().starts_with("x-") || self.level.keys_added(version).contains(&key) {
            return None;
        }
        // An indent of no-break spaces makes a key of a line, which can hide a whole claim.
        let is_strict = version >= Version::Two || key.starts_with(char::is_whitespace);
        let catches_typos = is_strict || matches!(self.level, Level::Top | Level::Claim);
        let hint = match self.level.nearest_key(key, version) {
            Some(meant) if catches_typos => format!("; did you mean `{meant}`?"),
            _ if !is_strict => return None,
            _ => match self.level.advice_on_misplaced(key) {
                Some(advice) => format!("; {advice}."),
                None => ".".into(),
            },
        };
        Some(format!(
            "unknown key `{key}`{hint} Write `x-{key}` if the key is your own"
        ))
    }
}

/// The other keys of the file's top, and of each entry of its lists.
pub struct Keys {
    pub top: OtherKeys,
    entries: Vec<OtherKeys>,
}

impl Keys {
    fn places(&self) -> impl Iterator<Item = &OtherKeys> {
        [&self.top].into_iter().chain(&self.entries)
    }

    /// Refuses a typo, and in version 2 any key that is not plainly the user's own.
    pub fn check(&self, version: Version) -> Result<(), Mistake> {
        self.places().try_for_each(|place| place.check(version))
    }

    /// Version 1 takes a misplaced key for the user's own, so it silently does nothing.
    pub fn warnings(&self, file: &str) -> Vec<String> {
        let mut warnings = Vec::new();
        for place in self.places() {
            for (
                At {
                    value: key, line, ..
                },
                _,
            ) in &place.entries
            {
                if let Some(advice) = place.level.advice_on_misplaced(key) {
                    warnings.push(format!(
                        "{file}:{line}: `{key}` has no effect here; {advice}"
                    ));
                }
            }
        }
        warnings
    }

    pub fn of_claims(self) -> impl Iterator<Item = OtherKeys> {
        self.entries
            .into_iter()
            .filter(|entry| entry.level == Level::Claim)
    }
}

/// The file's version, read without the rest, so that a typo is named before what it left missing.
#[derive(Deserialize)]
pub struct Versioned {
    pub version: Version,
}

impl<'de> de::Visitor<'de> for Level {
    type Value = Keys;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("keys and values")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Keys, A::Error> {
        let (mut others, mut entries) = (Vec::new(), Vec::new());
        while let Some(key) = map.next_key::<At<String>>()? {
            let name = key.value.as_str();
            if let Some(level) = self.below(name) {
                entries.extend(map.next_value_seed(ListOf(level))?);
            } else if self.keys_of_version_1().contains(&name) {
                map.next_value::<de::IgnoredAny>()?;
            } else if self == Self::Claim || self.keys_added(Version::Two).contains(&name) {
                others.push((key, map.next_value()?));
            } else {
                map.next_value::<de::IgnoredAny>()?;
                others.push((key, Value::Null));
            }
        }
        let top = OtherKeys {
            level: self,
            entries: others,
        };
        Ok(Keys { top, entries })
    }
}

impl<'de> de::DeserializeSeed<'de> for Level {
    type Value = Keys;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Keys, D::Error> {
        deserializer.deserialize_map(self)
    }
}

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Level::Top)
    }
}

struct ListOf(Level);

impl<'de> de::DeserializeSeed<'de> for ListOf {
    type Value = Vec<OtherKeys>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> de::Visitor<'de> for ListOf {
    type Value = Vec<OtherKeys>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some(entry) = list.next_element_seed(self.0)? {
            entries.push(entry.top);
        }
        Ok(entries)
    }
}
