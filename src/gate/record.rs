//! Writes ledgers on disk: records a run, drops the rows of deleted tests, and merges two files.

use std::{collections::BTreeSet, path::Path};

use anyhow::{Context, Result, ensure};
use claimgate_git::ledger_file::{self, Locked};
use claimgate_model::{
    claims::{Break, Claims},
    evidence::{Execution, Ledger, RowKey, text::listed},
    judge::{Recording, RunRecord},
};

use super::{CheckedTree, Pipeline, Request, pipeline::Loaded};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Destination {
    /// The project's ledger.
    Tracked,
    /// The ledger in the git directory, whose failures count and whose passes do not.
    Local,
}

pub struct Recorded {
    /// The destination, with the run's rows in it.
    pub ledger: Ledger,
    pub recording: Recording,
    pub run_record: RunRecord,
}

impl Pipeline<'_> {
    /// Merges the reports into a ledger, and decides nothing. `keep` gets the run record first, so
    /// that a command that fails there has recorded nothing.
    pub fn record(
        &self,
        request: Request,
        destination: Destination,
        keep: impl FnOnce(&RunRecord) -> Result<()>,
    ) -> Result<Recorded> {
        let request = Request {
            stores_rows: true,
            ..request
        };
        let Loaded { head, reports } = self.load(&request)?;
        let (claims, tree, indexed) = (&head.claims, &head.tree, head.indexed());
        let mut known = self.ledger_branch()?;
        let coverage = reports
            .coverage(self.context, &indexed)?
            .map(|measured| measured.summary(&claims.coverage, tree));
        let local = self.project.local_ledger();
        // The ledger is read again under the lock, since another recording may have changed it.
        let locked = match destination {
            Destination::Tracked => self.project.lock_ledger()?,
            Destination::Local => {
                known.merge(&head.ledger_file);
                Locked::open(&local)?
            }
        };
        let stored = locked.current.with_branch(&known, &tree.snapshot);
        let recording = self
            .recording(&request, &indexed, reports, &stored)?
            .context("no report was given")?;
        self.note_what_is_not_recorded(&recording, claims);
        let run_record = RunRecord::new(&recording, claims, &stored, tree, coverage);
        keep(&run_record)?;

        let (mut ledger, rows) = (locked.current.clone(), &recording.rows);
        ledger.replace(rows);
        ledger.drop_environments(&claims.retired);
        locked.store(&ledger)?;
        if destination == Destination::Tracked && local.exists() {
            // Times are in whole seconds, so a local failure just before this run could seem to follow it.
            Locked::open(&local)?.edit(|it| it.retain(|row| rows.get(&row.key()).is_none()))?;
        }
        Ok(Recorded {
            ledger,
            recording,
            run_record,
        })
    }

    fn note_what_is_not_recorded(&self, recording: &Recording, claims: &Claims) {
        if let Some(first) = recording.old.values().next() {
            let tests = Vec::from_iter(recording.old.keys());
            self.context.note(format!(
                "{}, so no pass is recorded for {}; run the tests again",
                first.describe(),
                listed(&tests)
            ));
        }
        for label in recording.run.environments() {
            if claims.retired.contains(label) {
                self.context.note(format!(
                    "`{label}` is in `retired_environments`, so its results are not recorded"
                ));
            }
        }
    }

    /// Brings the ledger on disk up to date with the ledger branch and the run that was checked.
    pub fn store(&self, checked: &CheckedTree) -> Result<()> {
        let CheckedTree { head, branch, .. } = checked;
        if checked.recording.is_none() && branch.row_count() == 0 {
            return Ok(());
        }
        let locked = self.project.lock_ledger()?;
        let mut ledger = locked.current.with_branch(branch, &head.tree.snapshot);
        if let Some(recording) = &checked.recording {
            ledger.replace(&recording.rows);
        }
        ledger.drop_environments(&head.claims.retired);
        locked.store(&ledger)
    }

    /// Drops the rows of deleted tests, dropped breaks and retired environments, and returns their keys.
    pub fn prune(&self) -> Result<Vec<RowKey>> {
        let head = self.load(&Request::default())?.head;
        if head.ledger_file.row_count() == 0 {
            return Ok(Vec::new());
        }
        let (index, claimed) = (head.indexed().index, head.claims.by_test());
        let breaks = head.claims.claims.iter().flat_map(|claim| &claim.breaks);
        let breaks = BTreeSet::from_iter(breaks.map(Break::id));
        let is_gone = |row: &Execution| {
            let (test, trial) = (row.key().test, row.details.trial.as_ref());
            trial.is_some_and(|trial| !breaks.contains(&trial.of_break))
                || head.tree.snapshot.file(row.source.as_str()).is_none()
                || (!claimed.contains_key(&test) && !index.other_cases(&test).is_empty())
                || head.claims.retired.contains(&row.environment)
        };
        let locked = self.project.lock_ledger()?;
        let rows = locked.current.executions().chain(locked.current.trials());
        let gone = rows.filter(|row| is_gone(row));
        let dropped: Vec<RowKey> = gone.map(Execution::key).collect();
        if !dropped.is_empty() {
            locked.edit(|ledger| ledger.retain(|row| !is_gone(row)))?;
        }
        Ok(dropped)
    }
}

/// Merges the ledger `theirs` into the ledger `ours`.
pub fn merge_ledgers(ours: &Path, theirs: &Path) -> Result<()> {
    for side in [ours, theirs] {
        ensure!(side.exists(), "{}: there is no such file", side.display());
    }
    let theirs = ledger_file::load(theirs)?;
    Locked::open(ours)?.edit(|ledger| ledger.merge(&theirs))
}
