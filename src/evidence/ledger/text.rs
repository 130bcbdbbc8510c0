//! The ledger as text: valid JSON, sorted, one execution a line.

use std::{borrow::Cow, collections::BTreeMap, sync::Arc};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Ledger, line::Line, precedence::Runs};
use crate::evidence::{environment::RowKey, execution::Execution, json_size::ensure_few_values};

const VERSION: u64 = 1;
/// About 150,000 rows.
const MAX_VALUES: usize = 5_000_000;
const EXECUTIONS: &str = "executions";
/// Release 1.0 carries this list along as a key that it does not know.
const OTHER_RUNS: &str = "other_runs";

/// The latest execution of every test file, and of every case that a claim names.
#[cfg(test)]
#[derive(schemars::JsonSchema)]
#[schemars(rename = "Ledger")]
#[expect(
    dead_code,
    reason = "describes what `Ledger::to_text` writes, for the schema"
)]
pub struct LedgerSchema {
    #[schemars(range(min = 1, max = 1))]
    version: u64,
    /// For each test and environment, the run that counts.
    executions: Vec<Execution>,
    /// Runs that a later merge may need, and failures that could not be placed.
    other_runs: Option<Vec<Execution>>,
}

impl Ledger {
    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        match encoding_rs::UTF_8.decode(bytes) {
            (text, _, false) => Self::parse(&text),
            _ => Err("it is not a ledger: it is not text".into()),
        }
    }

    /// Reads a ledger's text. The error is a cause, to follow the file's name.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let document = Document::parse(text)?;
        let lines = document.lines(|_| true)?;
        // A textual merge can leave two executions for one key.
        let mut by_key: BTreeMap<RowKey, Vec<Line>> = BTreeMap::new();
        for line in lines {
            by_key.entry(line.key()).or_default().push(line);
        }
        Ok(Self {
            runs: by_key
                .into_iter()
                .map(|(key, lines)| (key, Runs::of(lines)))
                .collect(),
            unknown: document
                .unknown
                .into_iter()
                .map(|(key, raw)| (key, on_one_line(raw).into()))
                .collect(),
        })
    }

    /// The rows of a ledger's text whose JSON is `wanted`, those that count first. The others are
    /// not read.
    pub(crate) fn rows_in(
        text: &str,
        wanted: impl FnMut(&str) -> bool,
    ) -> Result<Vec<Execution>, String> {
        let lines = Document::parse(text)?.lines(wanted)?;
        let rows = lines.into_iter().map(|line| line.execution);
        Ok(rows.map(Arc::unwrap_or_clone).collect())
    }

    pub(crate) fn to_text(&self) -> String {
        let mut text = format!("{{\"version\": {VERSION}, ");
        for (key, value) in &self.unknown {
            text += &format!("{}: {value}, ", serde_json::Value::from(key.as_str()));
        }
        write_lines(
            &mut text,
            EXECUTIONS,
            self.runs.values().flat_map(|runs| &runs.counted),
        );
        let mut others = self.runs.values().flat_map(|runs| &runs.others).peekable();
        if others.peek().is_some() {
            text += ", ";
            write_lines(&mut text, OTHER_RUNS, others);
        }
        text + "}\n"
    }
}

/// A ledger whose rows are still text.
struct Document<'a> {
    /// Each list of rows, with its name.
    lists: Vec<(&'static str, &'a RawValue)>,
    unknown: BTreeMap<String, &'a RawValue>,
}

impl<'a> Document<'a> {
    fn parse(text: &'a str) -> Result<Self, String> {
        ensure_few_values(text.as_bytes(), MAX_VALUES)?;
        let mut keys: BTreeMap<String, &RawValue> =
            serde_json::from_str(text).map_err(|error| why_unreadable(text, &error))?;
        let version = keys
            .remove("version")
            .ok_or("it is not a ledger: it has no `version`")?;
        if u64::deserialize(version).ok() != Some(VERSION) {
            return Err(format!(
                "its version is {version}, and this Claimgate reads version {VERSION}"
            ));
        }
        let executions = keys
            .remove(EXECUTIONS)
            .ok_or("it is not a ledger: it has no `executions`")?;
        let mut lists = vec![(EXECUTIONS, executions)];
        lists.extend(keys.remove(OTHER_RUNS).map(|list| (OTHER_RUNS, list)));
        Ok(Self {
            lists,
            unknown: keys,
        })
    }

    fn lines(&self, mut wanted: impl FnMut(&str) -> bool) -> Result<Vec<Line>, String> {
        let mut lines = Vec::new();
        for (name, list) in &self.lists {
            let rows: Vec<&RawValue> = serde_json::from_str(list.get())
                .map_err(|_| format!("its `{name}` is not a list"))?;
            let numbered = (1..).zip(rows).filter(|(_, row)| wanted(row.get()));
            lines.extend(read_lines(name, &Vec::from_iter(numbered))?);
        }
        Ok(lines)
    }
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

/// Each row comes with its number in the list.
fn read_lines(name: &str, rows: &[(usize, &RawValue)]) -> Result<Vec<Line>, String> {
    /// A long list of wrong rows is refused at its first batch.
    const BATCH: usize = 4096;
    let read = |(number, row): &(usize, &RawValue)| {
        read_line(row)
            .map_err(|error| format!("execution {number} cannot be read in `{name}`: {error}"))
    };
    let mut lines = Vec::new();
    for batch in rows.chunks(BATCH) {
        for line in batch.par_iter().map(read).collect::<Vec<_>>() {
            lines.push(line?);
        }
    }
    Ok(lines)
}

fn read_line(row: &RawValue) -> serde_json::Result<Line> {
    Ok(Line {
        execution: serde_json::from_str(row.get())?,
        stored: Some(on_one_line(row).into()),
    })
}

fn write_lines<'a>(text: &mut String, name: &str, lines: impl Iterator<Item = &'a Line>) {
    *text += &format!("\"{name}\": [");
    for (index, line) in lines.enumerate() {
        *text += if index == 0 { "\n" } else { ",\n" };
        *text += &line.text();
    }
    *text += "\n]";
}

/// JSON strings hold no raw line breaks, so this changes no value.
fn on_one_line(raw: &RawValue) -> Cow<'_, str> {
    match memchr::memchr(b'\n', raw.get().as_bytes()) {
        Some(_) => raw.get().lines().map(str::trim).collect(),
        None => raw.get().into(),
    }
}
