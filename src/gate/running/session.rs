//! Runs tests, sound or broken, and reads what each command showed.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    path::{Path, PathBuf},
    sync::Arc,
    time::{Duration, Instant},
};

use anyhow::{Context, Result, bail};
use claimgate_model::{
    claims::Break,
    evidence::{
        BlobId, BreakResult, Environment, Ledger, Outcome, ReportOrigin, Run, Tally, TestRef,
        Trial, text::ForeignText,
    },
};
use claimgate_project::placement::{self, tally};

use super::{
    RunOptions,
    process::{self, EndedCommand},
    results::{CommandFault, KeptResults, TrialOfTest},
};
use crate::gate::{Pipeline, revision::IndexedRevision};

/// A break can make a loop endless. So a trial has this long, or ten times what the sound tests took.
const LEAST_TRIAL_TIME: Duration = Duration::from_secs(120);
const STOPPED: &str = "its command was stopped at the time limit";

pub struct TestSession<'a> {
    pub head: &'a IndexedRevision<'a>,
    pub options: &'a RunOptions<'a>,
    root: &'a Path,
    scratch: &'a Path,
    folders: usize,
    sound_time: Duration,
}

/// What the reports of one command say.
struct CommandReading {
    run: Run,
    /// The files that hold them.
    reports: Vec<PathBuf>,
    /// Why they prove nothing, if they do not.
    fault: Option<CommandFault>,
}

impl CommandReading {
    fn tallies_of<'a>(&'a self, test: &'a TestRef) -> impl Iterator<Item = &'a Tally> {
        let tallies = self.run.tallies.iter();
        tallies.filter_map(move |(key, tally)| (key.test == *test).then_some(tally))
    }

    fn has_passed(&self, test: &TestRef) -> bool {
        let outcomes = Vec::from_iter(self.tallies_of(test).map(|tally| tally.outcome));
        self.fault.is_none()
            && !self.run.suspects.contains_key(test)
            && outcomes.contains(&Outcome::Pass)
            && !outcomes.iter().any(|outcome| outcome.is_failure())
    }

    /// What a test did with `edit` in the file whose sound content is `blob`.
    fn trial(&self, test: &TestRef, edit: &Break, blob: BlobId) -> Trial {
        let mut trial = Trial {
            of_break: edit.id(),
            blob,
            result: BreakResult::Invalid,
            case: None,
            message: None,
        };
        let mut failures = self.tallies_of(test).flat_map(|it| &it.case_failure);
        if let Some(fault) = &self.fault {
            trial.message = Some(fault.message.clone());
        } else if let Some(failure) = failures.next() {
            trial.result = BreakResult::Caught;
            trial.case = failure.case.clone();
            trial.message = failure.symptom.message.clone();
        } else if self.has_passed(test) {
            trial.result = BreakResult::Missed;
        } else {
            let mut failures = self.tallies_of(test).flat_map(|it| &it.failure);
            let said = failures.find_map(|it| it.symptom.message.as_ref());
            let said = said.map(|it| format!(": {it}")).unwrap_or_default();
            let cause = format!("with the break, the test did not run to its end{said}");
            trial.message = Some(cause.into());
        }
        trial
    }
}

impl<'a> TestSession<'a> {
    pub fn new(
        pipeline: &Pipeline<'a>,
        head: &'a IndexedRevision<'a>,
        options: &'a RunOptions<'a>,
        scratch: &'a Path,
    ) -> Self {
        let root = &pipeline.project.checkout.root;
        Self {
            head,
            options,
            root,
            scratch,
            folders: 0,
            sound_time: Duration::ZERO,
        }
    }

    /// Runs the tests on the code as it is.
    pub fn run(&mut self, tests: &BTreeSet<TestRef>) -> Result<KeptResults> {
        // pytest runs nothing when one name is wrong, so a name that its file lacks goes alone.
        let is_defined = |test: &TestRef| self.head.index.other_cases(test).is_empty();
        let (defined, others): (BTreeSet<_>, BTreeSet<_>) =
            tests.iter().cloned().partition(is_defined);
        let (start, mut kept) = (Instant::now(), KeptResults::default());
        let alone = others.iter().map(|test| BTreeSet::from([test.clone()]));
        for tests in [defined].into_iter().chain(alone) {
            for ended in self.start(&tests, "running", self.options.timeout)? {
                let reading = self.read(&ended)?;
                let (started, shown) = (&ended.invocation.tests, &ended.invocation.shown);
                if reading.run.tallies.is_empty() && ended.was_not_installed() {
                    bail!(
                        "`{shown}` cannot be started; {}: {}",
                        process::INSTALL_IT,
                        ended.output.trim()
                    );
                }
                let was_not_found = |test: &TestRef| {
                    others.contains(test) && reading.tallies_of(test).next().is_none()
                };
                if ended.status.is_some() && started.iter().all(was_not_found) {
                    continue;
                }
                if reading.fault.is_some() || !ended.has_succeeded() {
                    self.show_output(&ended);
                }
                let passed = started.iter().filter(|test| reading.has_passed(test));
                kept.passed.extend(passed.cloned());
                let reports = reading.reports.into_iter().map(|it| (it, started.clone()));
                match reading.fault {
                    None => kept.reports.extend(reports),
                    Some(fault) => kept.summary.faults.push(fault),
                }
            }
        }
        self.sound_time = start.elapsed();
        Ok(kept)
    }

    /// Runs the tests while `edit` is in place.
    pub fn start_broken(
        &mut self,
        edit: &Break,
        tests: &BTreeSet<TestRef>,
    ) -> Result<Vec<EndedCommand>> {
        let usual = LEAST_TRIAL_TIME.max(self.sound_time * 10);
        let doing = format!("with a break in {}, running", edit.file);
        self.start(tests, &doing, self.options.timeout.or(Some(usual)))
    }

    /// What each test did with `edit`.
    pub fn trials(&self, edit: &Break, endings: Vec<EndedCommand>) -> Result<Vec<TrialOfTest>> {
        let file = self.head.tree.snapshot.get(edit.file.as_str());
        let (_, entry) =
            file.with_context(|| format!("{} is not a file of the tree", edit.file))?;
        let mut trials = Vec::new();
        for ended in &endings {
            let (reading, mut is_invalid) = (self.read(ended)?, false);
            for test in ended.invocation.tests.iter().cloned() {
                let trial = reading.trial(&test, edit, entry.blob);
                is_invalid |= trial.result == BreakResult::Invalid;
                trials.push(TrialOfTest { test, trial });
            }
            if is_invalid {
                self.show_output(ended);
            }
        }
        Ok(trials)
    }

    /// A test that cannot run twice, or alone, fails with any break. So those that caught one run
    /// once more on the sound code.
    pub fn confirm(&mut self, trials: &mut [TrialOfTest]) -> Result<()> {
        let is_caught = |it: &TrialOfTest| it.trial.result == BreakResult::Caught;
        let catchers = trials.iter().filter(|it| is_caught(it));
        let catchers = BTreeSet::from_iter(catchers.map(|it| it.test.clone()));
        let passed = self.run(&catchers)?.passed;
        for TrialOfTest { test, trial } in trials.iter_mut().filter(|it| is_caught(it)) {
            if !passed.contains(test) {
                let cause = "after the trial, the test fails without the break too; make it one that can run again, and alone";
                (trial.result, trial.case) = (BreakResult::Invalid, None);
                trial.message = Some(ForeignText::new(cause));
            }
        }
        Ok(())
    }

    fn show_output(&self, ended: &EndedCommand) {
        let watcher = self.options.watcher;
        watcher.show_output(&ended.invocation.shown, &ended.output);
    }

    fn new_folder(&mut self) -> Result<PathBuf> {
        self.folders += 1;
        let folder = self.scratch.join(self.folders.to_string());
        fs::create_dir(&folder)?;
        Ok(folder)
    }

    fn start(
        &mut self,
        tests: &BTreeSet<TestRef>,
        doing: &str,
        limit: Option<Duration>,
    ) -> Result<Vec<EndedCommand>> {
        let (watcher, mut endings) = (self.options.watcher, Vec::new());
        for invocation in self.head.index.invocations(tests, &self.new_folder()?)? {
            watcher.step(&format!("{doing} {}", invocation.shown));
            let logs = self.new_folder()?;
            endings.push(process::run(invocation, self.root, &logs, limit, watcher)?);
        }
        Ok(endings)
    }

    fn read(&self, ended: &EndedCommand) -> Result<CommandReading> {
        let (index, tests) = (&self.head.index, &ended.invocation.tests);
        let sources = Vec::from_iter(tests.iter().map(|test| test.source.clone()));
        let (mut attributed, mut origins, mut reports, mut unreadable) =
            (vec![], vec![], vec![], None);
        for path in &ended.reports {
            let name = path.display().to_string();
            match claimgate_reports::read(File::open(path)?) {
                Ok(report) => {
                    let placed = placement::attribute_started(index, &name, report, &sources)?;
                    attributed.push(placed);
                    let tree = Arc::clone(&self.head.tree);
                    origins.push(ReportOrigin::fresh(name, Environment::default(), tree));
                    reports.push(path.clone());
                }
                Err(error)
                    if ended.reports.len() > 1 && error.allows_passing_over(Some(path), true) => {}
                Err(error) => unreadable = Some(error.to_string()),
            }
        }
        let tests = tests.iter().cloned().collect();
        let run = tally::run(index, tests, &Ledger::empty(), &attributed, origins, true);
        let shows_a_failure = run.tallies.values().any(|tally| tally.outcome.is_failure())
            || !run.suspects.is_empty();
        let flaw = match unreadable {
            Some(cause) => Some(format!("its report cannot be read: {cause}")),
            None if reports.is_empty() => Some("wrote no report".into()),
            None if shows_a_failure || ended.has_succeeded() => None,
            None => Some("its report shows no failure of a known test".into()),
        };
        let fault = |outcome, message: String| CommandFault {
            tests: ended.invocation.tests.clone(),
            outcome,
            message: message.into(),
        };
        let fault = match ended.status {
            None => Some(fault(Outcome::Timeout, STOPPED.into())),
            Some(status) => flaw
                .map(|flaw| format!("its command ended with {status}, and {flaw}"))
                .map(|cause| fault(Outcome::Error, cause)),
        };
        Ok(CommandReading {
            run,
            reports,
            fault,
        })
    }
}
