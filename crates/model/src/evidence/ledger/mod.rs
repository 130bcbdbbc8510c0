//! The ledger: for each test and environment, the run that counts.

mod json;
mod line;
mod precedence;
mod text;

use std::{collections::BTreeMap, sync::Arc};

pub use self::precedence::{is_later, reruns, shows_less, stays_as_a_shard};
pub use self::text::LedgerSchema;
use self::{line::LedgerLine, precedence::RowHistory};
use super::{
    environment::{Environment, RowKey},
    execution::Execution,
    ids::Fingerprint,
    path::RepoPath,
    snapshot::Snapshot,
    test_ref::TestRef,
};

/// Where the ledger is kept unless an option says otherwise.
pub const DEFAULT_LEDGER: &str = ".claimgate/ledger.json";
/// Holds the ledger when the default branch is protected.
pub const LEDGER_BRANCH: &str = "claimgate/ledger";

/// Whether a file is the `chosen` ledger or another gate's. Ledgers are no part of any tree.
pub fn is_a_ledger(path: &RepoPath, chosen: Option<&RepoPath>) -> bool {
    Some(path) == chosen
        || (path.extension() == "json" && path.folder().rsplit('/').next() == Some(".claimgate"))
}

type Histories<Key> = Arc<BTreeMap<Key, RowHistory>>;

/// `rule` decides for each key that both sides have.
fn combine<Key: Ord + Clone>(
    ours: &mut Histories<Key>,
    theirs: &Histories<Key>,
    rule: &impl Fn(&RowHistory, &RowHistory) -> RowHistory,
) {
    for (key, other) in theirs.iter() {
        let combined = ours
            .get(key)
            .map_or_else(|| other.clone(), |own| rule(own, other));
        Arc::make_mut(ours).insert(key.clone(), combined);
    }
}

fn retain<Key: Ord + Clone>(all: &mut Histories<Key>, keep: &mut impl FnMut(&Execution) -> bool) {
    Arc::make_mut(all).retain(|_, history| {
        *history = RowHistory::of(history.lines().filter(|line| keep(line)).cloned().collect());
        history.lines().next().is_some()
    });
}

fn trial_key(row: &Execution) -> Option<(Fingerprint, RowKey)> {
    Some((row.details.trial.as_ref()?.of_break.clone(), row.key()))
}

/// The latest execution of every test file, and of every case that a claim names.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// Shared between copies until one changes.
    runs: Histories<RowKey>,
    /// By break, then by test and environment.
    trials: Histories<(Fingerprint, RowKey)>,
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
        self.combine(other, RowHistory::merged);
    }

    /// A checkout's ledger with the ledger branch merged in, as it bears on the code in `snapshot`.
    pub fn with_branch(&self, branch: &Self, snapshot: &Snapshot) -> Self {
        let mut merged = self.clone();
        merged.combine(branch, |ours, theirs| ours.closest_to(snapshot, theirs));
        merged
    }

    /// Stores every row of `run` whatever the dates of the rows that they replace.
    pub fn replace(&mut self, run: &Self) {
        self.combine(run, RowHistory::replaced_by);
    }

    fn combine(&mut self, other: &Self, rule: impl Fn(&RowHistory, &RowHistory) -> RowHistory) {
        combine(&mut self.runs, &other.runs, &rule);
        combine(&mut self.trials, &other.trials, &rule);
        for (key, value) in &other.unknown {
            let ours = self.unknown.entry(key.clone()).or_default();
            *ours = value.max(ours).clone();
        }
    }

    /// The latest execution, in any environment, of `FILE` or `FILE::CASE`.
    pub fn latest(&self, test: &str) -> Option<&Execution> {
        let test = TestRef::parse(test)?;
        let rows = self.of_test(&test).map(Arc::as_ref);
        rows.reduce(|latest, row| if is_later(row, latest) { row } else { latest })
    }

    /// Every execution, sorted by file, case and environment.
    pub fn executions(&self) -> impl Iterator<Item = &Execution> {
        self.runs
            .values()
            .filter_map(RowHistory::counted)
            .map(Arc::as_ref)
    }

    /// Failures that were credited to no file, each under a test that it may belong to.
    pub fn doubts(&self) -> impl Iterator<Item = &Execution> {
        self.runs.values().flat_map(RowHistory::doubts)
    }

    /// The doubts and failures that no later run has repaired.
    pub fn unsettled(&self) -> impl Iterator<Item = &Execution> {
        let lines = self.runs.values().flat_map(RowHistory::unsettled);
        lines.map(|line| &**line)
    }

    /// Whether one of the runs that it keeps is a later pass in the place of `failure`.
    pub(crate) fn has_passed_since(&self, failure: &Execution) -> bool {
        let history = self.runs.get(&failure.key());
        let mut runs = history.into_iter().flat_map(RowHistory::lines);
        runs.any(|run| run.outcome.proves() && reruns(run, failure) && is_later(run, failure))
    }

    /// Whether it keeps this very run, as the one that counts or beside it.
    pub fn holds(&self, run: &Execution) -> bool {
        let runs = match trial_key(run) {
            Some(key) => self.trials.get(&key),
            None => self.runs.get(&run.key()),
        };
        runs.is_some_and(|runs| runs.lines().any(|line| **line == *run))
    }

    pub fn row_count(&self) -> usize {
        self.executions().count()
    }

    pub fn get(&self, key: &RowKey) -> Option<&Arc<Execution>> {
        self.runs.get(key)?.counted()
    }

    /// A test's rows, one for each environment.
    pub fn of_test(&self, test: &TestRef) -> impl Iterator<Item = &Arc<Execution>> + use<'_> {
        let first = RowKey::new(test, &Environment::default());
        let from_first = self.runs.range(&first..);
        let of_test = from_first.take_while(move |(key, _)| key.test == first.test);
        of_test.filter_map(|(_, runs)| runs.counted())
    }

    /// Stores an execution whatever the dates of the row that it replaces.
    pub fn put(&mut self, execution: Execution) {
        let runs = Arc::make_mut(&mut self.runs)
            .entry(execution.key())
            .or_default();
        *runs = runs.replaced_by(&RowHistory::of(vec![LedgerLine::new(execution)]));
    }

    /// Stores an execution with the failures of its tree that `stored` has and it does not answer.
    pub fn put_over(&mut self, execution: Execution, stored: &Self) {
        let key = execution.key();
        let mut history = RowHistory::of(vec![LedgerLine::new(execution)]);
        if let Some(earlier) = stored.runs.get(&key) {
            history = earlier.replaced_by(&history);
        }
        Arc::make_mut(&mut self.runs).insert(key, history);
    }

    /// What merging these runs leaves, in whichever order.
    pub fn of_runs(runs: impl IntoIterator<Item = Execution>) -> Self {
        Self::of_lines(runs.into_iter().map(LedgerLine::new).collect())
    }

    fn of_lines(lines: Vec<LedgerLine>) -> Self {
        let (mut runs, mut trials) = (Vec::new(), BTreeMap::<_, Vec<_>>::new());
        for line in lines {
            match trial_key(&line) {
                Some(key) => trials.entry(key).or_default().push(line),
                None => runs.push(line),
            }
        }
        let trials = trials
            .into_iter()
            .map(|(key, lines)| (key, RowHistory::of(lines)));
        runs.sort_by_cached_key(|line| line.key());
        let of_one_key = runs.chunk_by(|one, other| one.key() == other.key());
        let runs = of_one_key.map(|lines| (lines[0].key(), RowHistory::of(lines.to_vec())));
        Self {
            runs: Arc::new(runs.collect()),
            trials: Arc::new(trials.collect()),
            unknown: BTreeMap::new(),
        }
    }

    /// Asks about runs, doubts and trials alike.
    pub fn retain(&mut self, mut keep: impl FnMut(&Execution) -> bool) {
        retain(&mut self.runs, &mut keep);
        retain(&mut self.trials, &mut keep);
    }

    pub fn trials(&self) -> impl Iterator<Item = &Execution> {
        let counted = self.trials.values().filter_map(RowHistory::counted);
        counted.map(Arc::as_ref)
    }

    /// A test's trials of one break, one for each environment.
    pub fn trials_of(
        &self,
        of_break: &Fingerprint,
        test: &TestRef,
    ) -> impl Iterator<Item = &Execution> + use<'_> {
        let first = (of_break.clone(), RowKey::new(test, &Environment::default()));
        let from_first = self.trials.range(&first..);
        let own =
            from_first.take_while(move |((id, key), _)| *id == first.0 && key.test == first.1.test);
        own.filter_map(|(_, history)| history.counted())
            .map(Arc::as_ref)
    }

    pub fn drop_environments(&mut self, retired: &[Environment]) {
        if !retired.is_empty() {
            self.retain(|row| !retired.contains(&row.environment));
        }
    }
}
