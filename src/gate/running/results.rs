//! The folder in which a run leaves its results: stamped reports, and a summary of what no report
//! can say.

use std::{
    collections::BTreeSet,
    fs, io,
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result};
use claimgate_git::files;
use claimgate_model::{
    evidence::{
        Observed, Outcome, RepoPath, ReportOrigin, RowKey, Run, Stamp, Symptom, Tally, TestRef,
        Tree, Trial,
        text::{ForeignText, pattern},
    },
    judge::manual,
};
use claimgate_project::ecosystems::has_outlines;
use itertools::Itertools;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::gate::{
    Pipeline, Request, attachments,
    report_files::{GivenFile, stamp_beside},
};

const SUMMARY_FILE: &str = "claimgate-results.json";

#[derive(Default, Serialize, Deserialize, JsonSchema)]
enum RunSummarySchema {
    #[default]
    #[serde(rename = "claimgate.results/v1")]
    V1,
}

/// What `claimgate run` saw besides the reports.
#[derive(Default, Serialize, Deserialize, JsonSchema)]
pub struct RunSummary {
    schema: RunSummarySchema,
    pub(super) faults: Vec<CommandFault>,
    pub(super) trials: Vec<TrialOfTest>,
}

/// A command that timed out, or failed without a report that shows why. Its report is not kept.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct CommandFault {
    pub tests: Vec<TestRef>,
    pub outcome: Outcome,
    pub message: ForeignText,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct TrialOfTest {
    pub test: TestRef,
    #[serde(flatten)]
    pub trial: Trial,
}

#[derive(Default)]
pub(super) struct KeptResults {
    /// Each with the tests that were started for it.
    pub reports: Vec<(PathBuf, Vec<TestRef>)>,
    pub passed: BTreeSet<TestRef>,
    pub summary: RunSummary,
}

/// Makes the folder, and removes an earlier run's results from it, but nothing else.
pub(super) fn clear(folder: &Path) -> io::Result<()> {
    files::create_folder(folder)?;
    let is_ours = pattern!(r"^claimgate-(results\.json|\d+\.report)(\.stamp\.json)?$");
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if is_ours.is_match(&entry.file_name().to_string_lossy()) {
            fs::remove_file(entry.path())?;
        }
    }
    Ok(())
}

impl Pipeline<'_> {
    /// `before` is the tree at the run's `start`.
    pub(super) fn keep(
        &self,
        kept: KeptResults,
        out: &Path,
        request: &Request,
        (before, start): (&Tree, SystemTime),
    ) -> Result<()> {
        // The tree is measured now, since tests leave files behind, and those change no code.
        let tree = self.load(request)?.head.tree;
        let changed_after = self.edited_during_the_run(before, start, &tree);
        let stamp = |file: &Path, started: Vec<TestRef>| -> Result<()> {
            let stamp = Stamp {
                changed_after: changed_after.clone(),
                started,
                environment: request.environment.clone(),
                ..self.stamp(file, &tree)?
            };
            let text = serde_json::to_string(&stamp)?;
            Ok(files::replace(&stamp_beside(file), &text)?)
        };
        let write = || {
            for (number, (report, started)) in (1..).zip(kept.reports) {
                let copy = out.join(format!("claimgate-{number}.report"));
                fs::copy(report, &copy)?;
                stamp(&copy, started)?;
            }
            let summary = out.join(SUMMARY_FILE);
            files::replace(&summary, &serde_json::to_string(&kept.summary)?)?;
            let faults = kept.summary.faults.iter();
            stamp(&summary, faults.flat_map(|it| it.tests.clone()).collect())
        };
        write().with_context(|| format!("{}: cannot write there", out.display()))
    }

    fn edited_during_the_run(
        &self,
        before: &Tree,
        start: SystemTime,
        after: &Tree,
    ) -> Vec<RepoPath> {
        let checkout = &self.project.checkout;
        let is_tracked = |path: &RepoPath| checkout.staged_blob(path).is_some();
        // In CI nobody edits, so a source that git does not know is a test's output.
        let may_be_a_persons = |path: &RepoPath| {
            !self.context.is_in_ci
                && has_outlines(path)
                && before.snapshot.file(path.as_str()).is_some()
        };
        let mut edited = before.snapshot.differences(&after.snapshot);
        edited.retain(|path| is_tracked(path) || may_be_a_persons(path));
        // An edit that was stashed and brought back differs in nothing but its time.
        let times = checkout.remembered_times();
        let was_written = |path: &&RepoPath| {
            let written = files::changed_at(&checkout.on_disk(path));
            written.is_some_and(|at| times.of(path, at) > start)
        };
        let uncommitted = before
            .changes
            .keys()
            .filter(|path| may_be_a_persons(path) && is_tracked(path));
        edited.extend(uncommitted.filter(was_written).cloned());
        edited.into_iter().sorted().dedup().collect()
    }
}

impl RunSummary {
    pub fn is_in(file: &GivenFile) -> bool {
        file.path()
            .and_then(Path::file_name)
            .is_some_and(|name| name == SUMMARY_FILE)
    }

    pub fn read(file: &GivenFile) -> Result<Self> {
        let text = io::read_to_string(file.open()?);
        let summary = text
            .map_err(Into::into)
            .and_then(|it| attachments::from_json(&it, "summary of a run"));
        summary.context(file.name.clone())
    }

    pub fn add_to(self, run: &mut Run, origin: ReportOrigin) {
        for fault in self.faults {
            let outcome = Some(fault.outcome).filter(|it| it.is_failure());
            let symptom = Symptom {
                message: Some(fault.message),
                ..Symptom::default()
            };
            let tally = Tally {
                failure: Some(Observed {
                    case: None,
                    symptom,
                    replays: None,
                }),
                reports: vec![run.reports.len()],
                ..manual::tally(outcome.unwrap_or(Outcome::Error))
            };
            for test in fault.tests {
                let key = RowKey {
                    test,
                    environment: origin.environment.clone(),
                };
                run.tallies.insert(key, tally.clone());
            }
        }
        for TrialOfTest { test, trial } in self.trials {
            let first = RowKey {
                test,
                environment: Default::default(),
            };
            let passes = run
                .tallies
                .range(&first..)
                .take_while(|(key, _)| key.test == first.test);
            let is_of_this_run = |at: &usize| {
                run.reports
                    .get(*at)
                    .is_some_and(|it| it.environment == origin.environment && it.is_from_a_run())
            };
            let own = passes.filter(|(_, tally)| tally.reports.iter().any(is_of_this_run));
            run.trials
                .extend(own.map(|(key, _)| (key.clone(), trial.clone())));
        }
        run.reports.push(origin);
    }
}

/// A run of one case says nothing good about the rest of its class or file.
pub fn drop_passes_of_what_was_not_started(run: &mut Run) {
    let stamps = run.reports.iter().flat_map(|report| &report.stamp);
    let started: BTreeSet<&TestRef> = stamps.flat_map(|stamp| &stamp.started).collect();
    run.tallies.retain(|key, tally| {
        let mut reports = tally.reports.iter().map(|&at| &run.reports[at]);
        tally.outcome.is_failure()
            || with_those_around(&key.test).any(|test| started.contains(&test))
            || !reports.all(ReportOrigin::is_from_a_run)
    });
}

/// `Cart::test_tax[7]`, its file, `Cart` and `Cart::test_tax`.
fn with_those_around(test: &TestRef) -> impl Iterator<Item = TestRef> {
    let case = test.case.as_deref().unwrap_or_default();
    let ends = pattern!(r"::| > |[\[(/.#]").find_iter(case);
    let groups = ends.map(|end| TestRef {
        source: test.source.clone(),
        case: Some(case[..end.start()].into()),
    });
    [test.clone(), TestRef::file(&test.source)]
        .into_iter()
        .chain(groups)
}
