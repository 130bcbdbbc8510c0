//! The ledger as text: valid JSON, sorted, one execution a line.

use std::sync::Arc;

use super::{
    Ledger,
    json::{EXECUTIONS, LedgerJson, OTHER_RUNS, TRIALS, VERSION, on_one_line},
    line::LedgerLine,
    precedence::RowHistory,
};
use crate::evidence::Execution;

/// The latest execution of every test file, and of every case that a claim names.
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
    /// For each test, environment and break, the latest trial.
    trials: Option<Vec<Execution>>,
}

impl Ledger {
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        match encoding_rs::UTF_8.decode(bytes) {
            (text, _, false) => Self::parse(&text),
            _ => Err("it is not a ledger: it is not text".into()),
        }
    }

    /// Reads a ledger's text. The error is a cause, to follow the file's name.
    pub fn parse(text: &str) -> Result<Self, String> {
        let document = LedgerJson::parse(text)?;
        // A textual merge can leave two executions for one key.
        let mut ledger = Self::of_lines(document.lines(|_| true)?);
        for (key, raw) in document.unknown {
            ledger.unknown.insert(key, on_one_line(raw).into());
        }
        Ok(ledger)
    }

    /// The rows of a ledger's text whose JSON is `wanted`, those that count first. The others are
    /// not read.
    pub fn rows_in(text: &str, wanted: impl FnMut(&str) -> bool) -> Result<Vec<Execution>, String> {
        let lines = LedgerJson::parse(text)?.lines(wanted)?;
        let rows = lines.into_iter().map(|line| line.execution);
        Ok(rows.map(Arc::unwrap_or_clone).collect())
    }

    pub fn to_text(&self) -> String {
        let mut text = format!("{{\"version\": {VERSION}");
        for (key, value) in &self.unknown {
            text += &format!(", {}: {value}", serde_json::Value::from(key.as_str()));
        }
        let counted = self.run_histories().flat_map(|runs| &runs.counted);
        let others = self.run_histories().flat_map(|runs| &runs.others);
        let trials = self.trial_histories().flat_map(RowHistory::lines);
        write_list(&mut text, EXECUTIONS, counted.collect());
        write_list(&mut text, OTHER_RUNS, others.collect());
        write_list(&mut text, TRIALS, trials.collect());
        text + "}\n"
    }
}

fn write_list(text: &mut String, name: &str, lines: Vec<&LedgerLine>) {
    if lines.is_empty() && name != EXECUTIONS {
        return;
    }
    *text += &format!(", \"{name}\": [");
    for (index, line) in lines.iter().enumerate() {
        *text += if index == 0 { "\n" } else { ",\n" };
        *text += &line.text();
    }
    *text += "\n]";
}
