//! The ledger: for each test and environment, the run that counts.

mod json;
mod line;
mod precedence;
mod text;

use std::{collections::BTreeMap, sync::Arc};

pub use self::precedence::{is_later, reruns, shows_less, stays_as_a_shard, takes_the_place_of};
pub use self::text::LedgerSchema;
use self::{line::LedgerLine, precedence::RowHistory};
use super::{Environment, Execution, Fingerprint, RepoPath, RowKey, Snapshot, TestRef};

/// Where the ledger is kept unless an option says otherwise.
pub const DEFAULT_LEDGER: &str = ".claimgate/ledger.json";
/// Holds the ledger when the default branch is protected.
pub const LEDGER_BRANCH: &str = "claimgate/ledger";

/// Whether a file is the `chosen` ledger or another gate's. Ledgers are no part of any tree.
pub fn is_a_ledger(path: &RepoPath, chosen: Option<&RepoPath>) -> bool {
    Some(path) == chosen
        || (path.extension() == "json" && path.folder().rsplit('/').next() == Some(".claimgate"))
}

/// What a ledger keeps one history for: a test's runs in an environment, or its trials of a break.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct LedgerSlot {
    of_break: Option<Fingerprint>,
    key: RowKey,
}

impl LedgerSlot {
    pub fn of(row: &Execution) -> Self {
        let of_break = row.details.trial.as_ref().map(|it| it.of_break.clone());
        let key = row.key();
        Self { of_break, key }
    }
}

/// The latest execution of every test file, and of every case that a claim names.
#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// Shared between copies until one changes.
    histories: Arc<BTreeMap<LedgerSlot, RowHistory>>,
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

    /// The text, with each of `runs` that a later commit's has overtaken among the other runs. The
    /// next reader drops those, but git's history keeps them. `None` when there is none.
    pub fn to_text_with_overtaken(&self, runs: &Self) -> Option<String> {
        let is_overtaken = |line: &&LedgerLine| {
            // Whether a pass was whole was told from the row that counts, which needs the same test.
            let has_its_test = || {
                self.get(&line.key())
                    .is_some_and(|it| it.digest == line.digest)
            };
            let mut stored = self.beside(line);
            stored.any(|it| it.code.committed_at > line.code.committed_at)
                && (!line.outcome.proves() || line.details.complete || has_its_test())
        };
        let lines = runs.run_histories().flat_map(RowHistory::lines);
        let overtaken = Vec::from_iter(lines.filter(is_overtaken));
        let mut all = self.clone();
        for &line in overtaken.iter().filter(|line| !self.holds(line)) {
            let history = Arc::make_mut(&mut all.histories).entry(LedgerSlot::of(line));
            history.or_default().others.insert(0, line.clone());
        }
        (!overtaken.is_empty()).then(|| all.to_text())
    }

    fn combine(&mut self, other: &Self, rule: impl Fn(&RowHistory, &RowHistory) -> RowHistory) {
        for (slot, theirs) in other.histories.iter() {
            let ours = self.histories.get(slot);
            let combined = ours.map_or_else(|| theirs.clone(), |ours| rule(ours, theirs));
            Arc::make_mut(&mut self.histories).insert(slot.clone(), combined);
        }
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

    fn run_histories(&self) -> impl Iterator<Item = &RowHistory> {
        let all = self.histories.iter();
        all.filter_map(|(slot, history)| slot.of_break.is_none().then_some(history))
    }

    fn trial_histories(&self) -> impl Iterator<Item = &RowHistory> {
        let all = self.histories.iter();
        all.filter_map(|(slot, history)| slot.of_break.is_some().then_some(history))
    }

    /// Every execution, sorted by file, case and environment.
    pub fn executions(&self) -> impl Iterator<Item = &Execution> {
        let counted = self.run_histories().filter_map(RowHistory::counted);
        counted.map(Arc::as_ref)
    }

    pub fn trials(&self) -> impl Iterator<Item = &Execution> {
        let counted = self.trial_histories().filter_map(RowHistory::counted);
        counted.map(Arc::as_ref)
    }

    /// Failures that were credited to no file, each under a test that it may belong to.
    pub fn doubts(&self) -> impl Iterator<Item = &Execution> {
        let others = self.run_histories().flat_map(|history| &history.others);
        let rows = others.map(|line| &**line);
        rows.filter(|row| row.details.doubt.is_some())
    }

    /// The doubts and failures that no later run has repaired.
    pub fn unsettled(&self) -> impl Iterator<Item = &Execution> {
        let lines = self.run_histories().flat_map(RowHistory::unsettled);
        lines.map(|line| &**line)
    }

    /// All that it keeps for the same test, environment and break as `row`.
    pub(crate) fn beside(&self, row: &Execution) -> impl Iterator<Item = &Execution> + use<'_> {
        let history = self.histories.get(&LedgerSlot::of(row));
        let lines = history.into_iter().flat_map(RowHistory::lines);
        lines.map(|line| &**line)
    }

    pub(crate) fn followed_by(&self, row: &Execution) -> Option<&Execution> {
        self.histories.get(&LedgerSlot::of(row))?.followed_by(row)
    }

    /// Whether it keeps this very run, as the one that counts or beside it.
    pub fn holds(&self, run: &Execution) -> bool {
        self.beside(run).any(|kept| kept == run)
    }

    pub fn row_count(&self) -> usize {
        self.executions().count()
    }

    pub fn get(&self, key: &RowKey) -> Option<&Arc<Execution>> {
        let (of_break, key) = (None, key.clone());
        self.histories.get(&LedgerSlot { of_break, key })?.counted()
    }

    /// A test's rows, one for each environment.
    pub fn of_test(&self, test: &TestRef) -> impl Iterator<Item = &Arc<Execution>> + use<'_> {
        self.by_environment(None, test)
    }

    /// The same, or with a break the test's trials of it.
    pub(crate) fn by_environment(
        &self,
        of_break: Option<Fingerprint>,
        test: &TestRef,
    ) -> impl Iterator<Item = &Arc<Execution>> + use<'_> {
        let key = RowKey::new(test, &Environment::default());
        let first = LedgerSlot { of_break, key };
        let own = self.histories.range(&first..).take_while(move |(slot, _)| {
            slot.of_break == first.of_break && slot.key.test == first.key.test
        });
        own.filter_map(|(_, history)| history.counted())
    }

    /// Stores an execution whatever the dates of the row that it replaces.
    pub fn put(&mut self, execution: Execution) {
        self.replace(&Self::of_runs([execution]));
    }

    /// Stores an execution with the failures of its tree that `stored` has and it does not answer.
    pub(crate) fn put_over(&mut self, execution: Execution, stored: &Self) {
        let slot = LedgerSlot::of(&execution);
        let mut history = RowHistory::of(vec![LedgerLine::new(execution)]);
        if let Some(earlier) = stored.histories.get(&slot) {
            history = earlier.replaced_by(&history);
        }
        Arc::make_mut(&mut self.histories).insert(slot, history);
    }

    /// What merging these runs leaves, in whichever order.
    pub fn of_runs(runs: impl IntoIterator<Item = Execution>) -> Self {
        Self::of_lines(runs.into_iter().map(LedgerLine::new).collect())
    }

    fn of_lines(mut lines: Vec<LedgerLine>) -> Self {
        let slot = |line: &LedgerLine| LedgerSlot::of(line);
        lines.sort_by_cached_key(slot);
        let of_one_slot = lines.chunk_by(|one, other| slot(one) == slot(other));
        let histories = of_one_slot.map(|lines| (slot(&lines[0]), RowHistory::of(lines.to_vec())));
        Self {
            histories: Arc::new(histories.collect()),
            unknown: BTreeMap::new(),
        }
    }

    /// Asks about runs, doubts and trials alike.
    pub fn retain(&mut self, mut keep: impl FnMut(&Execution) -> bool) {
        Arc::make_mut(&mut self.histories).retain(|_, history| {
            *history = RowHistory::of(history.lines().filter(|line| keep(line)).cloned().collect());
            history.lines().next().is_some()
        });
    }

    pub fn drop_environments(&mut self, retired: &[Environment]) {
        if !retired.is_empty() {
            self.retain(|row| !retired.contains(&row.environment));
        }
    }
}
