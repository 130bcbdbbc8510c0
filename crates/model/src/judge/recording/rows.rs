//! Writes down a result with the code that it ran on, and where.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;

use super::{Provenance, SuiteScope};
use crate::{
    claims::{Claim, Claims},
    evidence::{
        Details, DirtyPaths, Doubt, Execution, Failure, Fingerprint, Machine, Outcome, Passage,
        Reaches, RepoPath, ReportOrigin, RowKey, Run, RunRef, Tally, TestRef, TestedCode, Tree,
        WorkingTree, text::LISTED,
    },
    judge::Lookup,
};

pub struct RowMaker<'a> {
    run: &'a Run,
    provenance: &'a Provenance,
    claims: &'a Claims,
    claims_by_test: BTreeMap<&'a TestRef, Vec<&'a Claim>>,
    lookup: &'a dyn Lookup,
    /// The files of the run's tests that a claim with reach names.
    with_reach: BTreeSet<&'a RepoPath>,
    /// What those reach, by the fingerprint of the tree.
    traced: BTreeMap<Fingerprint, Arc<Reaches>>,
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
        let with_reach = claims.claims.iter().filter(|claim| claim.terms.reach);
        let claimed = BTreeSet::from_iter(with_reach.flat_map(|claim| &claim.tests));
        let ran = run.tallies.keys().filter(|key| claimed.contains(&key.test));
        Self {
            run,
            provenance,
            claims,
            claims_by_test: claims.by_test(),
            lookup,
            with_reach: ran.map(|key| &key.test.source).collect(),
            traced: BTreeMap::new(),
            trees: BTreeMap::new(),
        }
    }

    pub fn claims_on(&self, test: &TestRef) -> &[&'a Claim] {
        self.claims_by_test.get(test).map_or(&[], Vec::as_slice)
    }

    /// Holds the test's reach, if that counts. One trace of a tree serves all of the run's tests.
    pub fn reaches(&mut self, test: &TestRef, tree: &Tree) -> Arc<Reaches> {
        if !self.with_reach.contains(&test.source) {
            return Arc::default();
        }
        let tests = || Vec::from_iter(self.with_reach.iter().copied());
        let traced = self.traced.entry(tree.snapshot.fingerprint().clone());
        Arc::clone(traced.or_insert_with(|| self.lookup.reaches(tree, &tests()).into()))
    }

    /// A row for each tally. The error is the first test file whose content is not at hand.
    pub fn results(&mut self, tallies: &[(&RowKey, &Tally)]) -> Result<Vec<Execution>, RepoPath> {
        // A row of the judged tree is known by that tree's fingerprint, so no file is read for it.
        let are_current = self
            .run
            .reports
            .iter()
            .all(|it| it.changed_after.is_empty());
        let judged = self.provenance.only_judged_on.as_ref();
        let mut grounds = Vec::new();
        for (key, tally) in tallies {
            let tree = self.tree(key, &tally.reports)?;
            let reads_files = !are_current || judged != Some(tree.snapshot.fingerprint());
            let reaches = reads_files.then(|| self.reaches(&key.test, &tree));
            grounds.push((tree, reaches));
        }
        let rows = tallies.par_iter().zip(grounds);
        let rows = rows.map(|((key, tally), (tree, reaches))| {
            let mut row = self.result(key, tally, &tree)?;
            if let Some(reaches) = reaches {
                let reach = reaches.get(&row.source).filter(|it| it.unread.is_none());
                row.code.reach = reach.map(|reach| reach.fingerprint());
                row.code.sections = Arc::new(self.sections(&key.test, &tree));
            }
            Ok(row)
        });
        rows.collect::<Vec<_>>().into_iter().collect()
    }

    fn result(&self, key: &RowKey, tally: &Tally, tree: &Tree) -> Result<Execution, RepoPath> {
        let mut row = self.bare(key, tally.outcome, &tally.reports, tree)?;
        let inputs = self.claims_on(&key.test).iter().flat_map(|it| &it.inputs);
        let inputs = inputs.map(|it| (it.pattern().clone(), tree.snapshot.fingerprint_of(it)));
        row.code.inputs = Arc::new(inputs.collect());
        let failure = tally.failure.clone().map(|observed| Failure {
            case: observed.case,
            symptom: observed.symptom,
            replays: observed.replays,
            ..Failure::bare(&row.digest, &row.commit)
        });
        row.seconds = tally.millis.map(|millis| (millis + 500) / 1000);
        row.details = Details {
            cases: Some(tally.counts.clone()),
            complete: self.provenance.selection == SuiteScope::Complete,
            without_result: tally.without_result.iter().take(LISTED).cloned().collect(),
            flaky: tally.flaky,
            skip_reason: tally.skip_reason.clone(),
            failure: failure.map(|failure| Box::new(failure.also_of(&tally.failed_names))),
            by: self.provenance.by.clone(),
            on_demand: self.origins(&tally.reports).all(|it| it.is_from_a_run()),
            ..Details::default()
        };
        Ok(row)
    }

    fn sections(&self, test: &TestRef, tree: &Tree) -> BTreeMap<RepoPath, Fingerprint> {
        let documents = self.claims_on(test).iter().flat_map(|it| &it.documents);
        let sections = documents.filter_map(|document| {
            let section = document.section.as_deref()?;
            match self.lookup.passage(tree, document.file(), Some(section)) {
                Passage::Found(wording) => Some((document.name(), wording.fingerprint.clone())),
                Passage::NoSuchSection(_) | Passage::NotAtHand => None,
            }
        });
        sections.collect()
    }

    pub fn doubt(&mut self, key: &RowKey, doubt: Doubt) -> Result<Execution, RepoPath> {
        let all = self.run.reports.iter();
        let reports = Vec::from_iter(all.positions(|it| it.environment == key.environment));
        let tree = self.tree(key, &reports)?;
        let mut row = self.bare(key, Outcome::Error, &reports, &tree)?;
        row.details.doubt = Some(doubt);
        Ok(row)
    }

    fn origins(&self, reports: &[usize]) -> impl Iterator<Item = &'a ReportOrigin> {
        reports.iter().map(|&position| &self.run.reports[position])
    }

    /// A row with no details, and with no fingerprint but the tree's.
    fn bare(
        &self,
        key: &RowKey,
        outcome: Outcome,
        reports: &[usize],
        tree: &Tree,
    ) -> Result<Execution, RepoPath> {
        let (source, recorder) = (&key.test.source, self.provenance.run.as_ref());
        let digest = self.lookup.digest(tree, source);
        let stamps = || self.origins(reports).map(|it| it.stamp.as_ref());
        let stamped = stamps().filter_map(|stamp| stamp?.run.as_ref());
        let run = stamped.max_by_key(|it| (it.order(), &it.job)).or(recorder);
        let tester = run.and_then(|run| run.job.as_ref());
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
            digest: digest.ok_or_else(|| source.clone())?,
            at: self.time(reports, outcome),
            origin: self.provenance.origin,
            command: self.lookup.reproduce(&key.test).map(|it| it.to_string()),
            gate_job: recorder.and_then(|gate| gate.job.clone().filter(|job| Some(job) != tester)),
            run: run.cloned(),
            machine: Machine {
                host: agreed(stamps().map(|stamp| stamp?.machine.host.clone())),
                toolchain: agreed(stamps().map(|stamp| stamp?.machine.toolchain.clone())),
            },
            code: self.code(tree, reports, run),
            details: Details::default(),
        })
    }

    fn tree(&mut self, key: &RowKey, reports: &[usize]) -> Result<Arc<Tree>, RepoPath> {
        if let Some(known) = self.trees.get(reports) {
            return Ok(Arc::clone(known));
        }
        let trees = self.origins(reports).map(|it| Arc::clone(&it.tree));
        let tree = trees.reduce(|one, other| match one.changes == other.changes {
            true => one,
            false => Arc::new(one.blend(&other)),
        });
        let tree = tree.ok_or_else(|| key.test.source.clone())?;
        self.trees.insert(reports.to_vec(), Arc::clone(&tree));
        Ok(tree)
    }

    fn code(&self, tree: &Tree, reports: &[usize], run: Option<&RunRef>) -> TestedCode {
        let since = || self.origins(reports).map(|it| &it.changed_after);
        // A report from before a committed file changed is of another commit.
        let is_of_this_commit = || {
            let mut paths = since().flat_map(|changed| changed.iter());
            paths.all(|path| tree.changes.contains_key(path))
        };
        let is_dirty_in_ci = run.is_some() && !tree.is_clean() && is_of_this_commit();
        let mut code = TestedCode {
            // A date in the future would outrank every later commit until then.
            committed_at: tree.committed_at.map(|date| date.min(self.provenance.at)),
            working_tree: WorkingTree::of(tree.is_clean()),
            dirty: (!tree.is_clean()).then(|| DirtyPaths::of(tree.changes.keys())),
            tree: Some(tree.snapshot.fingerprint().clone()),
            committed_tree: is_dirty_in_ci.then(|| tree.snapshot.committed_fingerprint().clone()),
            inputs: Arc::default(),
            reach: None,
            sections: Arc::default(),
        };
        if let Some(changed) = since().find(|changed| !changed.is_empty()) {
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
        match outcome.proves() {
            true => times.min().unwrap_or(now),
            false => times.max().unwrap_or(now),
        }
    }
}

/// The value on which every shard agrees.
fn agreed<T: PartialEq>(mut values: impl Iterator<Item = Option<T>>) -> Option<T> {
    values.all_equal_value().ok()?
}
