//! Turns the run in hand into ledger rows.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;

use super::lookup::Lookup;
use crate::{
    claims::{Claim, Claims},
    evidence::{
        CaseCounts, DirtyPaths, Environment, Execution, Failure, Ledger, Omitted, Origin, Outcome,
        RepoPath, RowKey, Run, RunRef, Standing, Tally, TestRef, Tree, WorkingTree,
        shard_precedence,
        text::{ForeignText, LISTED, counted},
    },
};

/// What the user says about how much of the suite the reports hold.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Selection {
    #[default]
    Unstated,
    /// The whole suite, however few tests that is now.
    Complete,
    /// A part of it, on purpose.
    Partial,
}

/// The circumstances of a recording.
#[derive(Clone, Debug)]
pub struct Provenance {
    pub at: Timestamp,
    pub origin: Origin,
    pub run: Option<RunRef>,
    pub selection: Selection,
}

/// The run in hand, set against the ledger that it is recorded into.
#[derive(Clone, Debug)]
pub struct Recording {
    pub provenance: Provenance,
    pub run: Run,
    /// The rows that replace the stored ones.
    pub rows: Ledger,
    /// Passes of only part of a test, which are not stored, with what was missing.
    pub partial: BTreeMap<RowKey, String>,
}

impl Recording {
    /// The error names a test file whose content is not at hand.
    pub fn new(
        run: Run,
        provenance: Provenance,
        claims: &Claims,
        stored: &Ledger,
        lookup: &dyn Lookup,
    ) -> Result<Self, RepoPath> {
        let mut recorder = Recorder {
            run: &run,
            provenance: &provenance,
            claims,
            naming: claims.by_test(),
            lookup,
            blends: BTreeMap::new(),
        };
        let (mut rows, mut partial) = (Ledger::empty(), BTreeMap::new());
        for (key, tally) in &run.tallies {
            let suspected = run
                .suspects
                .get(&key.test.source)
                .is_some_and(|by| by.contains_key(&key.environment));
            // A case that no claim names has no inputs to record, so only its bad news is stored.
            let unclaimed = key.test.case.is_some() && !recorder.naming.contains_key(&key.test);
            if claims.retired.contains(&key.environment)
                || ((suspected || unclaimed) && tally.outcome.proves())
            {
                continue;
            }
            let mut row = recorder.execution(key, tally)?;
            let open_failure = stored.get(key).and_then(|previous| previous.open_failure());
            let left_out = open_failure
                .filter(|failure| {
                    tally.last_failure_omitted.is_some() && failure.digest == row.digest
                })
                .and_then(|failure| failure.case.as_ref());
            if provenance.selection != Selection::Complete {
                let known = known_tests(stored, &row);
                if row.outcome.proves()
                    && let Some(missing) = missing_part(tally, known, left_out)
                {
                    partial.insert(key.clone(), missing);
                    continue;
                }
                // A partial failure counts, and must not make the next partial pass look whole.
                row.cases = Some(CaseCounts {
                    tests: known.max(tally.counts.tests),
                    ..tally.counts.clone()
                });
            }
            match stored.get(key) {
                Some(shard)
                    if shard.is_from(row.run.as_ref())
                        && shard_precedence(shard) > shard_precedence(&row) =>
                {
                    rows.put(Execution::clone(shard));
                }
                Some(previous) => rows.put(remembering(row, previous, left_out.is_some())),
                None => rows.put(row),
            }
        }
        Ok(Self {
            provenance,
            run,
            rows,
            partial,
        })
    }

    /// Whether this job recorded `stored` before, and its reports now omit the test or part of it.
    pub fn drops(&self, stored: &Execution, environments: &BTreeSet<&Environment>) -> bool {
        let Some(run) = &self.provenance.run else {
            return false;
        };
        let this_job = run.workflow.as_deref().zip(run.job.as_deref());
        self.provenance.selection != Selection::Partial
            && (self.run.empty_reason.is_none() || !self.run.by_runner.is_empty())
            && stored.outcome != Outcome::Skip
            && this_job.is_some()
            && stored.recorder() == this_job
            && !stored.is_from(Some(run))
            && environments.contains(&stored.environment)
            && (self.partial.contains_key(&stored.key())
                || !self.run.tallies.contains_key(&stored.key()))
    }
}

/// How many tests the ledger knows for this content. An environment's own count comes first,
/// since platforms may compile tests out.
fn known_tests(stored: &Ledger, row: &Execution) -> usize {
    let same_content = stored
        .of_test(&row.key().test)
        .filter(|known| known.digest == row.digest);
    let counts = same_content.filter_map(|known| {
        Some((
            known.environment == row.environment,
            known.cases.as_ref()?.tests,
        ))
    });
    counts.max().map_or(0, |(_, tests)| tests)
}

fn missing_part(tally: &Tally, known: usize, left_out: Option<&ForeignText>) -> Option<String> {
    if tally.filtered {
        Some("the runner filtered cases out".into())
    } else if tally.skips_unlisted {
        None
    } else if tally.counts.tests < known {
        Some(format!(
            "only {} of its {} ran",
            tally.counts.tests,
            counted(known, "test")
        ))
    } else {
        // A run that stopped at its first failure never showed how many tests there are.
        let test = left_out.filter(|_| tally.last_failure_omitted == Some(Omitted::Test))?;
        Some(format!("{test}, which failed last, did not run"))
    }
}

/// Carries the last failure forward, so that a later pass can be set against it.
fn remembering(mut row: Execution, previous: &Execution, left_out: bool) -> Execution {
    // A row without details of its failure still says which test failed, and where.
    let bare = || Failure {
        case: None,
        symptom: Default::default(),
        digest: previous.digest.clone(),
        commit: previous.commit.clone(),
        replays: None,
        survived_a_change: false,
        repaired_with: None,
    };
    let last = previous
        .failure
        .as_deref()
        .cloned()
        .or_else(|| previous.outcome.is_failure().then(bare));
    let Some(mut last) = last else { return row };
    if let Some(failure) = &mut row.failure {
        failure.survived_a_change = last.repaired_with.is_none()
            && last.digest == row.digest
            && (last.survived_a_change || previous.inputs != row.inputs);
        return row;
    }
    // Skipping or leaving out the case that failed repairs nothing.
    let passed_over = left_out
        || row.cases.as_ref().is_some_and(|cases| {
            cases.skipped > cases.skipped_names.len()
                || cases
                    .skipped_names
                    .iter()
                    .any(|name| last.case.as_ref().is_none_or(|case| case == name))
        });
    if row.outcome.proves()
        && !passed_over
        && last
            .repaired_with
            .as_ref()
            .is_none_or(|_| last.digest == row.digest)
    {
        last.repaired_with = Some(row.digest.clone());
    }
    // Once the repaired test is edited again, the old failure says nothing about it.
    let outdated = last
        .repaired_with
        .as_ref()
        .is_some_and(|digest| *digest != row.digest);
    row.failure = (!outdated).then(|| Box::new(last));
    row
}

struct Recorder<'a> {
    run: &'a Run,
    provenance: &'a Provenance,
    claims: &'a Claims,
    naming: BTreeMap<&'a TestRef, Vec<&'a Claim>>,
    lookup: &'a dyn Lookup,
    blends: BTreeMap<Vec<usize>, Arc<Tree>>,
}

impl Recorder<'_> {
    fn tree(&mut self, tally: &Tally) -> Option<Arc<Tree>> {
        let trees = tally
            .reports
            .iter()
            .map(|&report| Arc::clone(&self.run.reports[report].tree));
        if let Some(known) = self.blends.get(&tally.reports) {
            return Some(Arc::clone(known));
        }
        let tree = trees.reduce(|one, other| {
            if one.changes == other.changes {
                one
            } else {
                Arc::new(one.blend(&other))
            }
        })?;
        self.blends.insert(tally.reports.clone(), Arc::clone(&tree));
        Some(tree)
    }

    fn execution(&mut self, key: &RowKey, tally: &Tally) -> Result<Execution, RepoPath> {
        let source = &key.test.source;
        let tree = self.tree(tally).ok_or_else(|| source.clone())?;
        let digest = self
            .lookup
            .digest(&tree, source)
            .ok_or_else(|| source.clone())?;
        let stamps = || {
            tally
                .reports
                .iter()
                .map(|&report| self.run.reports[report].stamp.as_ref())
        };
        let stamped_run = stamps()
            .filter_map(|stamp| stamp?.run.as_ref())
            .max_by_key(|run| (run.order(), &run.job));
        let run = stamped_run.or(self.provenance.run.as_ref()).cloned();
        let gate_job = self
            .provenance
            .run
            .as_ref()
            .and_then(|gate| gate.job.clone());
        let id = self.claims.runners.test_id(source);
        let inputs = self
            .naming
            .get(&key.test)
            .into_iter()
            .flatten()
            .flat_map(|claim| &claim.inputs);
        let failure = tally.failure.clone().map(|observed| Failure {
            case: observed.case,
            symptom: observed.symptom,
            digest: digest.clone(),
            commit: tree.commit.clone(),
            replays: observed.replays,
            survived_a_change: false,
            repaired_with: None,
        });
        Ok(Execution {
            test: id.as_string(),
            runner: id.runner().as_str().into(),
            source: source.clone(),
            case: key.test.case.clone(),
            environment: key.environment.clone(),
            outcome: tally.outcome,
            seconds: tally.millis.map(|millis| (millis + 500) / 1000),
            commit: tree.commit.clone(),
            // A date in the future would outrank every later commit until then.
            committed_at: tree.committed_at.map(|date| date.min(self.provenance.at)),
            working_tree: WorkingTree::of(tree.is_clean()),
            dirty: (!tree.is_clean()).then(|| DirtyPaths {
                count: tree.changes.len(),
                paths: tree.changes.keys().take(LISTED).cloned().collect(),
            }),
            digest,
            at: self.provenance.at,
            origin: self.provenance.origin,
            command: self
                .lookup
                .reproduce(&key.test)
                .map(|command| command.to_string()),
            gate_job: gate_job
                .filter(|job| run.as_ref().and_then(|run| run.job.as_ref()) != Some(job)),
            run,
            standing: Standing {
                host: agreed(stamps().map(|stamp| stamp?.standing.host.clone())),
                toolchain: agreed(stamps().map(|stamp| stamp?.standing.toolchain.clone())),
            },
            cases: Some(tally.counts.clone()),
            flaky: tally.flaky,
            skip_reason: tally.skip_reason.clone(),
            failure: failure.map(Box::new),
            tree: Some(tree.snapshot.fingerprint().clone()),
            inputs: Arc::new(
                inputs
                    .map(|input| (input.pattern().clone(), tree.snapshot.fingerprint_of(input)))
                    .collect(),
            ),
        })
    }
}

/// The value on which every shard agrees.
fn agreed<T: PartialEq>(values: impl Iterator<Item = Option<T>>) -> Option<T> {
    values.reduce(|one, other| one.filter(|one| Some(one) == other.as_ref()))?
}
