//! Sets the other keys of a place aside while its own are read. `#[serde(flatten)]` would lose
//! their positions.

use std::{fmt, marker::PhantomData};

use serde::{
    Deserialize, Deserializer,
    de::{self, IgnoredAny, IntoDeserializer, Visitor, value::MapAccessDeserializer},
};
use serde_json::Value;

use super::{OtherKeys, keys::KeyLevel, typed::At, version_1::keys_of_version_1};

/// A type that reads the keys at one level of the file.
pub trait KeyedPlace {
    const LEVEL: KeyLevel;
}

/// With `V1`, `T` sees only the keys of version 1.
#[derive(Debug)]
pub struct Keyed<T, const V1: bool = false> {
    pub known: T,
    pub others: OtherKeys,
}

impl<'de, T: KeyedPlace + Deserialize<'de>, const V1: bool> Deserialize<'de> for Keyed<T, V1> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(KeyedVisitor::<T, V1>(PhantomData))
    }
}

struct KeyedVisitor<T, const V1: bool>(PhantomData<T>);

impl<'de, T: KeyedPlace + Deserialize<'de>, const V1: bool> Visitor<'de> for KeyedVisitor<T, V1> {
    type Value = Keyed<T, V1>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("keys and values")
    }

    fn visit_map<A: de::MapAccess<'de>>(self, map: A) -> Result<Self::Value, A::Error> {
        let mut others = OtherKeys {
            level: T::LEVEL,
            entries: Vec::new(),
        };
        let known = T::deserialize(MapAccessDeserializer::new(KnownKeys {
            map,
            keys: if V1 {
                keys_of_version_1(T::LEVEL)
            } else {
                T::LEVEL.keys()
            },
            others: &mut others,
        }))?;
        Ok(Keyed { known, others })
    }
}

/// A map that shows only `keys`, and moves the rest to `others`.
struct KnownKeys<'a, A> {
    map: A,
    keys: &'static [&'static str],
    others: &'a mut OtherKeys,
}

impl<'de, A: de::MapAccess<'de>> de::MapAccess<'de> for KnownKeys<'_, A> {
    type Error = A::Error;

    fn next_key_seed<S: de::DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, A::Error> {
        let level = self.others.level;
        while let Some(key) = self.map.next_key::<At<String>>()? {
            if self.keys.contains(&key.value.as_str()) {
                return seed.deserialize(key.value.into_deserializer()).map(Some);
            } else if level.keeps_the_value_of(&key.value) {
                self.others.entries.push((key, self.map.next_value()?));
            } else {
                self.map.next_value::<IgnoredAny>()?;
                self.others.entries.push((key, Value::Null));
            }
        }
        Ok(None)
    }

    fn next_value_seed<S: de::DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<S::Value, A::Error> {
        self.map.next_value_seed(seed)
    }
}
