//! Writes down a result with the code that it ran on, and where.

use std::{collections::BTreeMap, sync::Arc};

use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;

use super::{Provenance, SuiteScope, reached::Reached};
use crate::{
    claims::{Claim, Claims},
    evidence::{
        Details, DirtyPaths, Doubt, Execution, Failure, Machine, Outcome, RepoPath, ReportOrigin,
        RowKey, Run, RunRef, Stamp, Tally, TestRef, TestedCode, Tree, WorkingTree, text::LISTED,
    },
    judge::lookup::Lookup,
};

pub struct RowMaker<'a> {
    run: &'a Run,
    provenance: &'a Provenance,
    claims: &'a Claims,
    claims_by_test: BTreeMap<&'a TestRef, Vec<&'a Claim>>,
    lookup: &'a dyn Lookup,
    reached: Reached<'a>,
    /// What each set of reports ran on, by their positions in the run.
    trees: BTreeMap<Vec<usize>, Arc<Tree>>,
}

impl<'a> RowMaker<'a> {
    pub fn new(
        run: &'a Run,
        provenance: &'a Provenance,
        claims: &'a Claims,
        lookup: &'a dyn Lookup,
    ) -> Self {
        Self {
            run,
            provenance,
            claims,
            claims_by_test: claims.by_test(),
            lookup,
            reached: Reached::new(run, provenance, claims, lookup),
            trees: BTreeMap::new(),
        }
    }

    pub fn is_claimed(&self, test: &TestRef) -> bool {
        self.claims_by_test.contains_key(test)
    }

    /// A row for each tally. The error is the first test file whose content is not at hand.
    pub fn results(&mut self, tallies: &[(&RowKey, &Tally)]) -> Result<Vec<Execution>, RepoPath> {
        let mut trees = Vec::new();
        for (key, tally) in tallies {
            let tree = self.tree(key, &tally.reports)?;
            self.reached.trace(&key.test, &tree);
            trees.push(tree);
        }
        let rows = tallies.par_iter().zip(trees);
        let rows = rows.map(|((key, tally), tree)| self.result(key, tally, &tree));
        rows.collect::<Vec<_>>().into_iter().collect()
    }

    fn result(&self, key: &RowKey, tally: &Tally, tree: &Tree) -> Result<Execution, RepoPath> {
        let mut row = self.bare(key, tally.outcome, &tally.reports, tree)?;
        let failure = tally.failure.clone().map(|observed| {
            let failure = Failure {
                case: observed.case,
                symptom: observed.symptom,
                replays: observed.replays,
                ..Failure::bare(&row.digest, &row.commit)
            };
            failure.also_of(&tally.failed_names)
        });
        row.seconds = tally.millis.map(|millis| (millis + 500) / 1000);
        row.details = Details {
            cases: Some(tally.counts.clone()),
            complete: self.provenance.selection == SuiteScope::Complete,
            without_result: tally.without_result.iter().take(LISTED).cloned().collect(),
            flaky: tally.flaky,
            skip_reason: tally.skip_reason.clone(),
            failure: failure.map(Box::new),
            doubt: None,
            by: self.provenance.by.clone(),
            on_demand: self
                .origins(&tally.reports)
                .all(ReportOrigin::is_from_a_run),
            trial: None,
        };
        Ok(row)
    }

    pub fn doubt(&mut self, key: &RowKey, doubt: Doubt) -> Result<Execution, RepoPath> {
        let all = self.run.reports.iter();
        let reports = Vec::from_iter(all.positions(|it| it.environment == key.environment));
        let tree = self.tree(key, &reports)?;
        let mut row = self.bare(key, Outcome::Error, &reports, &tree)?;
        row.details.doubt = Some(doubt);
        row.code.inputs = Arc::default();
        row.code.sections = Arc::default();
        row.code.reach = None;
        Ok(row)
    }

    fn origins(&self, reports: &[usize]) -> impl Iterator<Item = &'a ReportOrigin> {
        reports.iter().map(|&position| &self.run.reports[position])
    }

    /// A row with no details.
    fn bare(
        &self,
        key: &RowKey,
        outcome: Outcome,
        reports: &[usize],
        tree: &Tree,
    ) -> Result<Execution, RepoPath> {
        let source = &key.test.source;
        let digest = self
            .lookup
            .digest(tree, source)
            .ok_or_else(|| source.clone())?;
        let stamps = Vec::from_iter(self.origins(reports).map(|it| it.stamp.as_ref()));
        let run = self.ci_run(&stamps);
        let id = self.claims.runners.test_id(source);
        Ok(Execution {
            test: id.as_string(),
            runner: id.runner().as_str().into(),
            source: source.clone(),
            case: key.test.case.clone(),
            environment: key.environment.clone(),
            outcome,
            seconds: None,
            commit: tree.commit.clone(),
            digest,
            at: self.time(reports, outcome),
            origin: self.provenance.origin,
            command: self
                .lookup
                .reproduce(&key.test)
                .map(|command| command.to_string()),
            gate_job: self.gate_job(run),
            run: run.cloned(),
            machine: machine(&stamps),
            code: self.code(&key.test, tree, reports),
            details: Details::default(),
        })
    }

    fn tree(&mut self, key: &RowKey, reports: &[usize]) -> Result<Arc<Tree>, RepoPath> {
        if let Some(known) = self.trees.get(reports) {
            return Ok(Arc::clone(known));
        }
        let trees = self.origins(reports).map(|it| Arc::clone(&it.tree));
        let tree = trees.reduce(|one, other| {
            if one.changes == other.changes {
                one
            } else {
                Arc::new(one.blend(&other))
            }
        });
        let tree = tree.ok_or_else(|| key.test.source.clone())?;
        self.trees.insert(reports.to_vec(), Arc::clone(&tree));
        Ok(tree)
    }

    fn code(&self, test: &TestRef, tree: &Tree, reports: &[usize]) -> TestedCode {
        let claims = self.claims_by_test.get(test).map_or(&[][..], Vec::as_slice);
        let inputs = claims
            .iter()
            .flat_map(|claim| &claim.inputs)
            .map(|input| (input.pattern().clone(), tree.snapshot.fingerprint_of(input)));
        let mut code = TestedCode {
            // A date in the future would outrank every later commit until then.
            committed_at: tree.committed_at.map(|date| date.min(self.provenance.at)),
            working_tree: WorkingTree::of(tree.is_clean()),
            dirty: (!tree.is_clean()).then(|| DirtyPaths::of(tree.changes.keys())),
            tree: Some(tree.snapshot.fingerprint().clone()),
            inputs: Arc::new(inputs.collect()),
            reach: self.reached.reach(test, tree),
            sections: Arc::new(self.reached.sections(claims, tree)),
        };
        let mut since = self.origins(reports).map(|it| &it.changed_after);
        if let Some(changed) = since.find(|changed| !changed.is_empty()) {
            code.mark_as_older_than(changed);
        }
        code
    }

    /// Recording a report again makes it no younger. A pass is as old as its oldest shard, and any
    /// other result as new as its newest.
    fn time(&self, reports: &[usize], outcome: Outcome) -> Timestamp {
        let now = self.provenance.at;
        let written = self.origins(reports).map(|it| it.written_at);
        let times = written.map(|at| at.map_or(now, |at| at.min(now)));
        let time = if outcome.proves() {
            times.min()
        } else {
            times.max()
        };
        time.unwrap_or(now)
    }

    /// The run that the stamps name, or else the one that records.
    fn ci_run(&self, stamps: &[Option<&'a Stamp>]) -> Option<&'a RunRef> {
        let stamped = stamps
            .iter()
            .flatten()
            .filter_map(|stamp| stamp.run.as_ref());
        stamped
            .max_by_key(|run| (run.order(), &run.job))
            .or(self.provenance.run.as_ref())
    }

    /// The job that records, when another job ran the test.
    fn gate_job(&self, run: Option<&RunRef>) -> Option<String> {
        let gate = self.provenance.run.as_ref()?.job.as_ref()?;
        let tester = run.and_then(|run| run.job.as_ref());
        (tester != Some(gate)).then(|| gate.clone())
    }
}

fn machine(stamps: &[Option<&Stamp>]) -> Machine {
    Machine {
        host: agreed(stamps.iter().map(|&stamp| stamp?.machine.host.clone())),
        toolchain: agreed(stamps.iter().map(|&stamp| stamp?.machine.toolchain.clone())),
    }
}

/// The value on which every shard agrees.
fn agreed<T: PartialEq>(values: impl Iterator<Item = Option<T>>) -> Option<T> {
    values.reduce(|one, other| one.filter(|one| Some(one) == other.as_ref()))?
}
