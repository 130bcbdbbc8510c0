//! Tells the user's own keys from typos of Claimgate's.

use std::{collections::BTreeMap, fmt};

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::{Mistake, document::At};

const TOP: &[&str] = &[
    "version",
    "claims",
    "inputs",
    "statuses",
    "retired_environments",
    "subjects",
    "coverage",
    "runners",
];
const CLAIM: &[&str] = &[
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
];

pub type Fields = BTreeMap<String, Value>;

/// The unknown keys of the file, and those of each claim.
#[derive(Default)]
pub struct Keys {
    unknown: Vec<(At<String>, Value)>,
    claims: Vec<Keys>,
}

impl Keys {
    /// Claimgate's keys at the wrong level. They count as the user's own, and so do nothing.
    pub fn misplaced(&self, file: &str) -> Vec<String> {
        let at_the_top = self.unknown.iter().filter(|(key, _)| {
            matches!(
                key.value.as_str(),
                "allow_skips" | "require" | "environments" | "deferred"
            )
        });
        let on_a_claim = self
            .claims
            .iter()
            .flat_map(|claim| &claim.unknown)
            .filter(|(key, _)| key.value == "inputs");
        let advice = at_the_top
            .map(|(key, _)| (key, "it belongs on a claim"))
            .chain(
                on_a_claim.map(|(key, _)| (key, "a claim lists its files under `implementation`")),
            );
        advice
            .map(|(key, advice)| {
                format!(
                    "{file}:{}: `{}` has no effect here; {advice}",
                    key.line, key.value
                )
            })
            .collect()
    }

    /// Each claim's own fields, unless a key looks like a typo.
    pub fn checked(self) -> Result<Vec<Fields>, Mistake> {
        own_fields(self.unknown, TOP)?;
        self.claims
            .into_iter()
            .map(|claim| own_fields(claim.unknown, CLAIM))
            .collect()
    }
}

fn own_fields(unknown: Vec<(At<String>, Value)>, known: &[&str]) -> Result<Fields, Mistake> {
    let fields = unknown.into_iter().map(|(key, value)| {
        let lower = key.value.to_lowercase();
        let near = |known: &&&str| {
            known.len().abs_diff(lower.chars().count()) <= 1
                && strsim::osa_distance(known, &lower) <= 1
        };
        match known.iter().find(near).filter(|_| !lower.starts_with("x-")) {
            Some(meant) => Err(key.mistake(format!(
                "unknown key `{0}`; did you mean `{meant}`? Write `x-{0}` if the key is your own",
                key.value
            ))),
            None => Ok((key.value, value)),
        }
    });
    fields.collect()
}

#[derive(Clone, Copy)]
enum Level {
    Top,
    Claim,
}

impl<'de> de::Visitor<'de> for Level {
    type Value = Keys;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("keys and values")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Keys, A::Error> {
        let mut keys = Keys::default();
        while let Some(key) = map.next_key::<At<String>>()? {
            match self {
                Self::Top if key.value == "claims" => {
                    keys.claims = map
                        .next_value::<Vec<ClaimKeys>>()?
                        .into_iter()
                        .map(|claim| claim.0)
                        .collect();
                }
                Self::Claim if !CLAIM.contains(&key.value.as_str()) => {
                    keys.unknown.push((key, map.next_value()?))
                }
                _ => {
                    map.next_value::<de::IgnoredAny>()?;
                    if matches!(self, Self::Top) && !TOP.contains(&key.value.as_str()) {
                        keys.unknown.push((key, Value::Null));
                    }
                }
            }
        }
        Ok(keys)
    }
}

struct ClaimKeys(Keys);

impl<'de> Deserialize<'de> for ClaimKeys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Level::Claim).map(Self)
    }
}

impl<'de> Deserialize<'de> for Keys {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Level::Top)
    }
}
