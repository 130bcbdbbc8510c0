//! The ledger: its text, and the rule that merges two of them.

use std::{cmp::Reverse, collections::BTreeMap, sync::Arc};

use rayon::prelude::*;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{
    execution::{Environment, Execution, RowKey},
    input::Input,
    path::RepoPath,
    snapshot::Snapshot,
    test_ref::TestRef,
};

const VERSION: u64 = 1;
/// Where the ledger is kept unless an option says otherwise.
pub const DEFAULT_LEDGER: &str = ".claimgate/ledger.json";
/// Holds the ledger when the default branch is protected.
pub const LEDGER_BRANCH: &str = "claimgate/ledger";

/// Whether a file is the `chosen` ledger or another gate's. Ledgers are no part of any tree.
pub fn is_a_ledger(path: &RepoPath, chosen: Option<&RepoPath>) -> bool {
    Some(path) == chosen
        || (path.extension() == "json" && path.folder().rsplit('/').next() == Some(".claimgate"))
}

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
    executions: Vec<Execution>,
}

#[derive(Clone, Debug)]
struct Row {
    execution: Arc<Execution>,
    /// The row as it was read, so that its bytes and unknown fields survive a rewrite.
    stored: Option<Arc<str>>,
}

impl Row {
    fn text(&self) -> Arc<str> {
        // Serialising cannot fail: every map key is a string.
        let written = || {
            serde_json::to_string(&self.execution)
                .unwrap_or_default()
                .into()
        };
        self.stored.clone().unwrap_or_else(written)
    }

    /// Merging keeps the greatest row of a total order, which makes it commutative, associative
    /// and idempotent.
    fn outranks(&self, other: &Self) -> bool {
        let order = precedence(&self.execution).cmp(&precedence(&other.execution));
        order.then_with(|| self.text().cmp(&other.text())).is_gt()
    }
}

/// Later code first, then the later run. On one commit a CI run outranks a row without one:
/// comparing those two by `at`, and two runs by id, would not be transitive.
fn precedence(row: &Execution) -> impl Ord {
    let run = row.run.as_ref().map(|run| run.order());
    let recorded_without_a_run = run.is_none().then_some(row.at);
    (
        row.committed_at,
        run,
        recorded_without_a_run,
        shard_precedence(row),
        row.at,
    )
}

/// Whether a checkout's row says more about `snapshot` than the ledger branch's.
fn says_more(ours: &Execution, theirs: &Execution, snapshot: &Snapshot) -> bool {
    let ran_it = |row: &Execution| row.tree.as_ref() == Some(snapshot.fingerprint());
    let has_its_inputs = |row: &Execution| {
        !row.inputs.is_empty()
            && row.inputs.iter().all(|(pattern, then)| {
                *then == snapshot.fingerprint_of(&Input::new(pattern.clone()))
            })
    };
    let recency = |row: &Execution| (row.committed_at, row.at, row.outcome.is_failure());
    // A stray file in CI must not hide bad news about these inputs.
    let warns_of_it = theirs.dirty.is_some() && !theirs.outcome.proves() && has_its_inputs(theirs);
    match (ran_it(ours), ran_it(theirs) || warns_of_it) {
        (true, true) => ours.run.is_none() && recency(ours) > recency(theirs),
        (true, false) => true,
        (false, true) => false,
        (false, false) => {
            (theirs.outcome.proves() || ours.at >= theirs.at)
                && has_its_inputs(ours)
                && !has_its_inputs(theirs)
        }
    }
}

fn passes_only_part_of(row: &Execution, fuller: &Execution) -> bool {
    let counts = row.cases.as_ref().zip(fuller.cases.as_ref());
    row.outcome.proves()
        && row.digest == fuller.digest
        && counts.is_some_and(|(row, fuller)| row.tests < fuller.tests)
}

/// Within one run a failure wins, then a pass, then the result that shows more.
pub fn shard_precedence(row: &Execution) -> impl Ord + use<> {
    let tests = row.cases.as_ref().map(|cases| cases.tests);
    (row.outcome.weight(), tests, Reverse(row.skipped()))
}

/// The latest execution of every test file, and of every case that a claim names.
///
/// ```
/// use claimgate::Ledger;
/// let stored = Ledger::load("fixtures/formats/v1/ledger.json")?;
/// let mut ledger = Ledger::empty();
/// assert!(ledger.latest("tests/test_ship.py").is_none());
/// ledger.merge(&stored);
/// assert_eq!(ledger.latest("tests/test_ship.py"), stored.latest("tests/test_ship.py"));
/// # Ok::<(), claimgate::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    rows: BTreeMap<RowKey, Row>,
    /// Top-level keys that this version does not know, with their JSON.
    unknown: BTreeMap<String, String>,
}

impl Ledger {
    /// A ledger with no executions.
    pub fn empty() -> Self {
        Self::default()
    }

    /// Takes in `other`. For each test the later evidence stays, whichever side it came from.
    pub fn merge(&mut self, other: &Self) {
        for (key, row) in &other.rows {
            self.keep_greater(key.clone(), row.clone());
        }
        for (key, value) in &other.unknown {
            let ours = self.unknown.entry(key.clone()).or_default();
            *ours = value.max(ours).clone();
        }
    }

    /// Takes in rows that were recorded without sight of this ledger. Of two jobs that ran a new
    /// test file side by side, only here does it show that one ran just a part.
    pub(crate) fn merge_run(&mut self, run: &Self, is_whole_suite: bool) {
        for (key, row) in &run.rows {
            let ran = &*row.execution;
            match self.get(key) {
                Some(stored) if !is_whole_suite && passes_only_part_of(ran, stored) => {}
                Some(stored) if stored.commit == ran.commit && passes_only_part_of(stored, ran) => {
                    self.rows.insert(key.clone(), row.clone());
                }
                _ => self.keep_greater(key.clone(), row.clone()),
            }
        }
    }

    /// A checkout's ledger with the ledger branch merged in. The branch follows the default
    /// branch, so its later dates must not bury what was recorded for the code in `snapshot`.
    pub(crate) fn with_branch(&self, branch: &Self, snapshot: &Snapshot) -> Self {
        let mut merged = self.clone();
        merged.merge(branch);
        for (key, theirs) in &branch.rows {
            if let Some(ours) = self
                .rows
                .get(key)
                .filter(|ours| says_more(&ours.execution, &theirs.execution, snapshot))
            {
                merged.rows.insert(key.clone(), ours.clone());
            }
        }
        merged
    }

    fn keep_greater(&mut self, key: RowKey, row: Row) {
        if self.rows.get(&key).is_none_or(|ours| row.outranks(ours)) {
            self.rows.insert(key, row);
        }
    }

    /// The latest execution, in any environment, of `FILE` or `FILE::CASE`.
    pub fn latest(&self, test: &str) -> Option<&Execution> {
        let test = TestRef::parse(test)?;
        self.of_test(&test)
            .map(|row| &**row)
            .max_by_key(|row| precedence(row))
    }

    /// Every execution, sorted by file, case and environment.
    pub fn executions(&self) -> impl Iterator<Item = &Execution> {
        self.rows.values().map(|row| &*row.execution)
    }

    pub(crate) fn len(&self) -> usize {
        self.rows.len()
    }

    pub(crate) fn get(&self, key: &RowKey) -> Option<&Arc<Execution>> {
        self.rows.get(key).map(|row| &row.execution)
    }

    /// A test's rows, one for each environment.
    pub(crate) fn of_test(
        &self,
        test: &TestRef,
    ) -> impl Iterator<Item = &Arc<Execution>> + use<'_> {
        let first = RowKey {
            test: test.clone(),
            environment: Environment::default(),
        };
        let rows = self.rows.range(&first..);
        rows.take_while(move |(key, _)| key.test == first.test)
            .map(|(_, row)| &row.execution)
    }

    /// Stores an execution whatever the dates of the row that it replaces.
    pub(crate) fn put(&mut self, execution: Execution) {
        self.rows.insert(
            execution.key(),
            Row {
                execution: Arc::new(execution),
                stored: None,
            },
        );
    }

    /// Stores every row of `run` whatever the dates of the rows that they replace.
    pub(crate) fn replace(&mut self, run: &Self) {
        self.rows.extend(run.rows.clone());
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&Execution) -> bool) {
        self.rows.retain(|_, row| keep(&row.execution));
    }

    pub(crate) fn drop_environments(&mut self, retired: &[Environment]) {
        self.retain(|row| !retired.contains(&row.environment));
    }

    pub(crate) fn from_bytes(bytes: &[u8]) -> Result<Self, String> {
        match encoding_rs::UTF_8.decode(bytes) {
            (text, _, false) => Self::parse(&text),
            _ => Err("it is not a ledger: it is not text".into()),
        }
    }

    /// Reads a ledger's text. The error is a cause, to follow the file's name.
    pub(crate) fn parse(text: &str) -> Result<Self, String> {
        let mut document: BTreeMap<String, &RawValue> = serde_json::from_str(text).map_err(|error| {
            if text.lines().any(|line| line.starts_with("<<<<<<<")) {
                "it holds merge conflict markers; keep either side, or set up `claimgate merge` as its merge driver"
                    .into()
            } else {
                format!("it is not a ledger: {error}")
            }
        })?;
        let version = document
            .remove("version")
            .ok_or("it is not a ledger: it has no `version`")?;
        if u64::deserialize(version).ok() != Some(VERSION) {
            return Err(format!(
                "its version is {version}, and this Claimgate reads version {VERSION}"
            ));
        }
        let rows = document
            .remove("executions")
            .ok_or("it is not a ledger: it has no `executions`")?;
        let rows: Vec<&RawValue> =
            serde_json::from_str(rows.get()).map_err(|_| "its `executions` is not a list")?;
        let rows: Vec<Result<Row, String>> = (rows.par_iter().enumerate())
            .map(|(index, raw)| match serde_json::from_str(raw.get()) {
                Ok(execution) => Ok(Row {
                    execution,
                    stored: Some(on_one_line(raw).into()),
                }),
                Err(error) => Err(format!("execution {} cannot be read: {error}", index + 1)),
            })
            .collect();
        let unknown = document
            .into_iter()
            .map(|(key, raw)| (key, on_one_line(raw)))
            .collect();
        let mut ledger = Self {
            rows: BTreeMap::new(),
            unknown,
        };
        for row in rows {
            let row = row?;
            // A textual merge can leave two rows for one key.
            ledger.keep_greater(row.execution.key(), row);
        }
        Ok(ledger)
    }

    /// Valid JSON, sorted, one execution a line.
    pub(crate) fn to_text(&self) -> String {
        let mut text = format!("{{\"version\": {VERSION}, ");
        for (key, value) in &self.unknown {
            text += &format!("{}: {value}, ", serde_json::Value::from(key.as_str()));
        }
        text += "\"executions\": [";
        for (index, row) in self.rows.values().enumerate() {
            text += if index == 0 { "\n" } else { ",\n" };
            text += &row.text();
        }
        text + "\n]}\n"
    }
}

/// JSON strings hold no raw line breaks, so this changes no value.
fn on_one_line(raw: &RawValue) -> String {
    raw.get().lines().map(str::trim).collect()
}
