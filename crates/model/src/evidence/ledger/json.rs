//! A ledger's JSON, cut into rows that are read only when they are wanted.

use std::{borrow::Cow, collections::BTreeMap, fmt};

use rayon::prelude::*;
use serde::{
    Deserialize, Deserializer,
    de::{MapAccess, Visitor},
};
use serde_json::value::RawValue;

use super::line::LedgerLine;
use crate::evidence::ensure_few_values;

pub const VERSION: u64 = 1;
/// About 150,000 rows.
const MAX_VALUES: usize = 5_000_000;
pub const EXECUTIONS: &str = "executions";
/// Release 1.0 carries this list along as a key that it does not know.
pub const OTHER_RUNS: &str = "other_runs";
/// Likewise, with release 1.1.
pub const TRIALS: &str = "trials";

#[derive(Default)]
pub struct LedgerJson<'a> {
    version: Option<&'a RawValue>,
    /// Each list of rows, by its name.
    lists: BTreeMap<String, Vec<&'a RawValue>>,
    pub unknown: BTreeMap<String, &'a RawValue>,
}

impl<'a> LedgerJson<'a> {
    pub fn parse(text: &'a str) -> Result<Self, String> {
        ensure_few_values(text.as_bytes(), MAX_VALUES)?;
        let document: Self =
            serde_json::from_str(text).map_err(|error| why_unreadable(text, &error))?;
        match document.version {
            None => Err("it is not a ledger: it has no `version`".into()),
            Some(version) if is_another(version) => Err(format!(
                "its version is {version}, and this Claimgate reads version {VERSION}"
            )),
            Some(_) if document.lists.contains_key(EXECUTIONS) => Ok(document),
            Some(_) => Err("it is not a ledger: it has no `executions`".into()),
        }
    }

    pub fn lines(&self, mut wanted: impl FnMut(&str) -> bool) -> Result<Vec<LedgerLine>, String> {
        /// A long list of wrong rows is refused at its first batch.
        const BATCH: usize = 4096;
        let mut lines = Vec::new();
        for (name, rows) in &self.lists {
            let read = |&(number, row): &(usize, &&RawValue)| {
                read_line(row)
                    .map_err(|why| format!("execution {number} cannot be read in `{name}`: {why}"))
            };
            let numbered = Vec::from_iter((1..).zip(rows).filter(|(_, row)| wanted(row.get())));
            for batch in numbered.chunks(BATCH) {
                for line in batch.par_iter().map(read).collect::<Vec<_>>() {
                    lines.push(line?);
                }
            }
        }
        Ok(lines)
    }
}

impl<'a> Deserialize<'a> for LedgerJson<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'a> Visitor<'a> for LedgerJson<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some(key) = map.next_key::<String>()? {
            match key.as_str() {
                "version" => self.version = Some(map.next_value()?),
                // Another version may keep its rows in another way.
                EXECUTIONS | OTHER_RUNS | TRIALS if !self.version.is_some_and(is_another) => {
                    self.lists.insert(key, map.next_value()?);
                }
                _ => _ = self.unknown.insert(key, map.next_value()?),
            }
        }
        Ok(self)
    }
}

fn is_another(version: &RawValue) -> bool {
    u64::deserialize(version).ok() != Some(VERSION)
}

fn why_unreadable(text: &str, error: &serde_json::Error) -> String {
    if text.lines().any(|line| line.starts_with("<<<<<<<")) {
        "it holds merge conflict markers; keep either side, or set up `claimgate merge` as its \
         merge driver"
            .into()
    } else {
        format!("it is not a ledger: {error}")
    }
}

fn read_line(row: &RawValue) -> serde_json::Result<LedgerLine> {
    Ok(LedgerLine {
        execution: serde_json::from_str(row.get())?,
        stored: Some(on_one_line(row).into()),
    })
}

/// JSON strings hold no raw line breaks, so this changes no value.
pub fn on_one_line(raw: &RawValue) -> Cow<'_, str> {
    match memchr::memchr(b'\n', raw.get().as_bytes()) {
        Some(_) => raw.get().lines().map(str::trim).collect(),
        None => raw.get().into(),
    }
}
