//! Random histories, judged by the binary and by an oracle that remembers whole trees and every run.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;

use crate::support::*;

type Files = BTreeMap<&'static str, u8>;

const FILES: [&str; 7] = [
    "README.md",
    "shop/a.py",
    "shop/deep/b.py",
    "lib/c.py",
    "lib/d.txt",
    PAY,
    SHIP,
];
/// Each claim's test, its `implementation`, and the files that this stands for.
const GUARANTEES: [(&str, &str, &[&str]); 2] = [
    (PAY, "shop", &["shop/a.py", "shop/deep/b.py"]),
    (SHIP, "lib/*.py", &["lib/c.py"]),
];
/// The first claim has a break in this file, which is none of its inputs.
const BROKEN_FILE: &str = "lib/d.txt";
const ENVIRONMENTS: [&str; 2] = ["linux", "gpu"];
const EMPTY_LEDGER: &str = r#"{"version": 1, "executions": []}"#;
const STRONGEST_FIRST: [&str; 4] = ["proven", "inputs_unchanged", "stale", "not_run"];

#[derive(Clone)]
struct Run {
    /// Grows with each run, and commit dates never go back.
    number: usize,
    test: &'static str,
    environment: &'static str,
    /// Empty for a pass.
    verdict: &'static str,
    /// Only one of the file's two tests ran.
    is_partial: bool,
    files: Files,
    committed: Files,
    /// An earlier run in this checkout that failed, with no pass since.
    failure: Option<Box<Run>>,
    /// What became of the break, when `claimgate run` tried it after this pass.
    trial: Option<&'static str>,
}

impl Run {
    fn was_clean(&self) -> bool {
        self.files == self.committed
    }

    /// Every run here is from CI, so it also counts as one of its commit.
    fn is_of_any(&self, trees: [&Files; 2]) -> bool {
        trees.contains(&&self.files) || trees.contains(&&self.committed)
    }

    fn gives_way_to(&self, earlier: &Self) -> bool {
        let is_same_test = self.files[self.test] == earlier.files[self.test];
        let failed_here =
            earlier.verdict == "failure" && earlier.is_of_any([&self.files, &self.committed]);
        let shows_less = self.is_partial || self.verdict == "skipped";
        (self.is_partial && is_same_test) || (shows_less && failed_here)
    }

    fn has_the_inputs_of(&self, files: &Files) -> bool {
        let (.., inputs) = GUARANTEES
            .iter()
            .find(|(test, ..)| *test == self.test)
            .unwrap();
        inputs
            .iter()
            .chain([&self.test])
            .all(|file| self.files.get(file) == files.get(file))
    }

    /// 2 for a run of these very files, 1 for one of their inputs.
    fn closeness(&self, files: &Files) -> u8 {
        let is_stray_bad_news = !self.was_clean() && !self.verdict.is_empty();
        match self.has_the_inputs_of(files) {
            true if self.files == *files || is_stray_bad_news => 2,
            has_inputs => has_inputs.into(),
        }
    }

    fn is_closer_than(&self, other: &Self, files: &Files) -> bool {
        let hides_bad_news = !other.verdict.is_empty() && other.number > self.number;
        self.closeness(files) > other.closeness(files)
            && (self.closeness(files) == 2 || !hides_bad_news)
    }
}

/// Goes through the runs of one test and environment, oldest first.
fn counted<'a>(
    runs: impl IntoIterator<Item = &'a Run>,
    test: &str,
    environment: &str,
) -> Option<&'a Run> {
    let mut runs = Vec::from_iter(
        runs.into_iter()
            .filter(|run| (run.test, run.environment) == (test, environment)),
    );
    runs.sort_by_key(|run| run.number);
    runs.into_iter().reduce(|earlier, run| {
        if run.gives_way_to(earlier) {
            earlier
        } else {
            run
        }
    })
}

/// What one ledger was given.
#[derive(Default)]
struct Stored {
    runs: Vec<Run>,
    /// The passes with a trial. A later run without one leaves them alone.
    trials: Vec<Run>,
}

impl Stored {
    fn add(&mut self, run: Run) {
        self.trials.extend(run.trial.map(|_| run.clone()));
        self.runs.push(run);
    }
}

#[derive(Default)]
struct Oracle {
    working: Files,
    committed: Files,
    ledger: Stored,
    branch: Stored,
}

impl Oracle {
    fn seen(&self, test: &str, environment: &str) -> Option<&Run> {
        self.closest([&self.ledger.runs, &self.branch.runs], test, environment)
    }

    fn closest<'a>(&self, sides: [&'a [Run]; 2], test: &str, environment: &str) -> Option<&'a Run> {
        let files = &self.working;
        let [closer, farther] = match sides.map(|runs| counted(runs, test, environment)) {
            [Some(ours), Some(theirs)] if ours.is_closer_than(theirs, files) => sides,
            [Some(ours), Some(theirs)] if theirs.is_closer_than(ours, files) => {
                [sides[1], sides[0]]
            }
            _ => return counted(sides.into_iter().flatten(), test, environment),
        };
        let is_here = |run: &&Run| (run.test, run.environment) == (test, environment);
        let failed_here = |run: &&Run| run.verdict == "failure" && run.is_of_any([files; 2]);
        let passed_here =
            |run: &Run| run.verdict.is_empty() && !run.is_partial && run.is_of_any([files; 2]);
        // A pass of other files does not repair a failure of these.
        let is_open = |run: &&Run| {
            let mut later = farther
                .iter()
                .filter(is_here)
                .filter(|it| it.number > run.number);
            failed_here(run) && !later.any(|it| it.verdict == "failure" || passed_here(it))
        };
        let is_a_repair = |run: &&Run| {
            let mut failures = closer.iter().filter(is_here).filter(failed_here);
            passed_here(run)
                && run.has_the_inputs_of(files)
                && failures.any(|it| it.number < run.number)
        };
        let kept = farther
            .iter()
            .filter(|run| is_open(run) || is_a_repair(run));
        counted(closer.iter().chain(kept), test, environment)
    }

    /// A trial is current while its pass would be, and the break's file is as it was.
    fn break_result(&self) -> &'static str {
        let Some(version) = self.working.get(BROKEN_FILE) else {
            return "invalid";
        };
        let sides = [&self.ledger.trials[..], &self.branch.trials];
        let stored = ENVIRONMENTS
            .iter()
            .filter_map(|it| self.closest(sides, PAY, it));
        let current = stored.filter(|run| {
            run.has_the_inputs_of(&self.working) && run.files[BROKEN_FILE] == *version
        });
        // `caught` sorts before `missed`, and one environment that catches it is enough.
        let results = current.filter_map(|run| run.trial);
        results.min().unwrap_or("untried")
    }

    fn record(&mut self, mut run: Run) {
        if run.is_partial {
            return;
        }
        if let Some(previous) = self
            .seen(run.test, run.environment)
            .filter(|_| run.verdict == "skipped")
        {
            let failure = (previous.verdict == "failure").then(|| previous.clone().into());
            run.failure = failure.or(previous.failure.clone());
        }
        let stays = |old: &Run| (old.test, old.environment) != (run.test, run.environment);
        self.ledger.runs.retain(stays);
        self.ledger
            .trials
            .retain(|old| stays(old) || run.trial.is_none());
        self.ledger.add(run);
    }

    /// A merge forgets the skips between a failure and the last one. The claim may then be red in
    /// other words, or for longer.
    fn has_skipped_a_failure(&self, test: &str) -> bool {
        let all = self.ledger.runs.iter().chain(&self.branch.runs);
        let runs = all.filter(|run| run.test == test);
        runs.array_combinations().any(|mut pair: [&Run; 2]| {
            pair.sort_by_key(|run| run.number);
            pair[0].environment == pair[1].environment
                && pair.map(|run| run.verdict) == ["failure", "skipped"]
        })
    }

    fn state_in(&self, run: &Run) -> &'static str {
        match run.verdict {
            "skipped" => "not_run",
            _ if !run.has_the_inputs_of(&self.working) => "stale",
            _ if run.was_clean() && self.working == self.committed && run.files == self.working => {
                "proven"
            }
            _ => "inputs_unchanged",
        }
    }

    fn state(&self, test: &str) -> &'static str {
        let runs = Vec::from_iter(
            ENVIRONMENTS
                .iter()
                .filter_map(|environment| self.seen(test, environment)),
        );
        if !self.working.contains_key(test) {
            "unrunnable"
        } else if runs.iter().any(|run| run.verdict == "failure") {
            "failing"
        } else if runs
            .iter()
            .flat_map(|run| &run.failure)
            .any(|failure| failure.is_of_any([&self.working; 2]))
        {
            "not_run"
        } else {
            let is_reached = |state: &&str| runs.iter().any(|run| self.state_in(run) == *state);
            STRONGEST_FIRST
                .into_iter()
                .find(is_reached)
                .unwrap_or("not_run")
        }
    }
}

/// A repository and the oracle, taken through the same steps.
struct History {
    random: fastrand::Rng,
    repo: Repo,
    oracle: Oracle,
    commits: Vec<Files>,
    /// The text of the ledger branch.
    branch: String,
    runs: usize,
    with_trials: bool,
}

impl History {
    fn new(seed: u64, with_trials: bool) -> Self {
        let entries = GUARANTEES.map(|(test, kept_by, _)| {
            let mut claim = json!({"id": test, "claim": "It works", "status": "guaranteed", "test": test, "implementation": kept_by});
            if test == PAY {
                claim["breaks"] = json!([{"file": BROKEN_FILE, "replace": "pass", "with": "broken"}]);
            }
            claim
        });
        let commands = json!([{"tests": PAY, "file": "sh ../runner.sh {report} {file}"}]);
        let claims = json!({"version": 2, "reach": false, "runners": {"commands": commands}, "claims": entries});
        let working: Files = FILES.map(|file| (file, 0)).into();
        let history = Self {
            random: fastrand::Rng::with_seed(seed),
            repo: Repo::new(&[(CLAIMS, &claims.to_string())]),
            commits: vec![working.clone()],
            oracle: Oracle {
                working,
                ..Oracle::default()
            },
            branch: EMPTY_LEDGER.into(),
            runs: 0,
            with_trials,
        };
        history.write_files();
        history
    }

    fn any<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    fn write_files(&self) {
        for file in FILES {
            match self.oracle.working.get(file) {
                Some(version) => self.repo.write(
                    file,
                    format!("def test_a(): {version}\ndef test_b(): pass\n"),
                ),
                None => drop(std::fs::remove_file(self.repo.path.join(file))),
            }
        }
    }

    fn edit(&mut self) {
        let file = self.any(&FILES);
        match self.random.u8(..6) {
            0 => drop(self.oracle.working.remove(file)),
            1 | 2 => self.oracle.working = self.any(&self.commits.clone()),
            _ => drop(self.oracle.working.insert(file, self.random.u8(..2))),
        }
        self.write_files();
    }

    fn commit(&mut self) {
        self.repo.commit(&[]);
        self.oracle.committed = self.oracle.working.clone();
        self.commits.push(self.oracle.working.clone());
        if self.random.bool() {
            let squashed = self
                .repo
                .git(&["commit-tree", "HEAD^{tree}", "-m", "squashed"]);
            self.repo.git(&["reset", "-q", "--soft", &squashed]);
        }
        if self.random.bool() {
            self.repo = self.repo.shallow_clone();
            self.publish_branch();
        }
    }

    /// Any run of a file that is there. Only a whole run of the same content shows one to be partial.
    fn any_run(
        &mut self,
        known: impl for<'a> Fn(&'a Oracle, &str, &str) -> Option<&'a Run>,
    ) -> Option<Run> {
        let (test, environment) = (self.any(&[PAY, PAY, SHIP]), self.any(&ENVIRONMENTS));
        let verdict = self.any(&["", "", "", "", "failure", "skipped"]);
        let version = *self.oracle.working.get(test)?;
        let is_known = known(&self.oracle, test, environment)
            .is_some_and(|run| run.files[test] == version && !run.is_partial);
        let is_partial = verdict.is_empty() && is_known && self.random.bool();
        let can_try = self.with_trials
            && (test, verdict, is_partial) == (PAY, "", false)
            && self.oracle.working.contains_key(BROKEN_FILE);
        let trials = [Some("caught"), Some("missed"), None];
        self.runs += 1;
        Some(Run {
            number: self.runs,
            test,
            environment,
            verdict,
            is_partial,
            files: self.oracle.working.clone(),
            committed: self.oracle.committed.clone(),
            failure: None,
            trial: can_try.then(|| self.any(&trials)).flatten(),
        })
    }

    fn record(&self, run: &Run, options: &[&str]) {
        let names = if run.is_partial {
            &["test_a"][..]
        } else {
            &["test_a", "test_b"]
        };
        let cases = Vec::from_iter(names.iter().map(|name| case(run.test, name, run.verdict)));
        let mut report = self.repo.outside("report.xml", junit(&cases));
        if let Some(result) = run.trial {
            report = self.try_the_break(run.environment, result);
        }
        let mut command = self
            .repo
            .command(&["record", &report, "--environment", run.environment]);
        command
            .args(options)
            .env("GITHUB_ACTIONS", "true")
            .env("GITHUB_RUN_ID", run.number.to_string());
        Ran::from(command.output().unwrap()).exits(0);
    }

    /// Starts a runner that passes, and with the break fails if that is to be `caught`. It sees no
    /// ledger, so the break is always tried. Returns the folder with the results.
    fn try_the_break(&self, environment: &str, result: &str) -> String {
        let verdict = if result == "caught" { "failure" } else { "" };
        let cases = [case(PAY, "test_a", verdict), case(PAY, "test_b", "")];
        self.repo.outside("broken.xml", junit(&cases));
        let script = format!(
            "if grep -q broken {BROKEN_FILE}; then cp ../broken.xml \"$1\"; else cp ../report.xml \"$1\"; fi"
        );
        self.repo.outside("runner.sh", script);
        let empty = self.repo.outside("empty.json", EMPTY_LEDGER);
        let mut run = self
            .repo
            .command(&["run", PAY, "--environment", environment]);
        run.args([
            "--ledger",
            &empty,
            "--out",
            "../results",
            "--fail-on",
            "never",
        ]);
        Ran::from(run.output().unwrap()).exits(0);
        "../results".into()
    }

    /// Records a run with no sight of any ledger, and merges it into `ledger`, whose text is returned.
    fn merged_from_elsewhere(&self, run: &Run, ledger: &str) -> String {
        let theirs = self.repo.outside("theirs.json", EMPTY_LEDGER);
        self.record(run, &["--ledger", &theirs]);
        let ours = self.repo.outside("ours.json", ledger);
        self.repo.run(&["merge", &ours, &ours, &theirs]).exits(0);
        std::fs::read_to_string(ours).unwrap()
    }

    fn publish_branch(&self) {
        publish(&self.repo, &self.branch);
    }

    fn step(&mut self) -> Option<()> {
        match self.random.u8(..12) {
            0..=2 => self.edit(),
            3..=5 => self.commit(),
            6..=8 => {
                let run =
                    self.any_run(|oracle, test, environment| oracle.seen(test, environment))?;
                self.record(&run, &[]);
                self.oracle.record(run);
            }
            9 => {
                let ours = std::fs::read_to_string(self.repo.path.join(LEDGER)).ok()?;
                let run = self.any_run(|oracle, test, environment| {
                    counted(&oracle.ledger.runs, test, environment)
                })?;
                self.repo
                    .write(LEDGER, self.merged_from_elsewhere(&run, &ours));
                self.oracle.ledger.add(run);
            }
            _ => {
                let run = self.any_run(|oracle, test, environment| {
                    counted(&oracle.branch.runs, test, environment)
                })?;
                self.branch = self.merged_from_elsewhere(&run, &self.branch);
                self.publish_branch();
                self.oracle.branch.add(run);
            }
        }
        Some(())
    }
}

fn seeds() -> u64 {
    std::env::var("CLAIMGATE_SEEDS").map_or(6, |count| count.parse().unwrap())
}

/// Takes one history through its steps, and returns the states and the break's results that it met.
fn compare_with_the_oracle(seed: u64, with_trials: bool) -> BTreeSet<&'static str> {
    let mut history = History::new(seed, with_trials);
    let mut seen = BTreeSet::new();
    for step in 0..50 {
        history.step();
        let states = GUARANTEES.map(|(test, ..)| history.oracle.state(test));
        let result = history.oracle.break_result();
        let checked = history.repo.check(&[]);
        for ((test, ..), (got, state)) in GUARANTEES.iter().zip(checked.states().iter().zip(states))
        {
            let is_no_greener = got == "failing" || (got == "not_run" && state == "failing");
            assert!(
                got == state || is_no_greener && history.oracle.has_skipped_a_failure(test),
                "seed {seed}, step {step}: {test} is {got}, and not {state}"
            );
        }
        let judged = &checked.json()["claims"][0]["breaks"][0];
        assert_eq!(judged["result"], result, "seed {seed}, step {step}");
        seen.extend(states.into_iter().chain([result]));
    }
    seen
}

#[test]
fn the_judgement_agrees_with_a_naive_oracle() {
    let seen = (0..seeds()).flat_map(|seed| compare_with_the_oracle(seed, false));
    let mut seen = BTreeSet::from_iter(seen);
    seen.retain(|word| !["untried", "invalid"].contains(word));
    assert_eq!(
        seen.len(),
        6,
        "the histories reach every state that a claim with a test can have"
    );
}

#[test]
#[cfg(unix)]
fn trials_are_recorded_go_stale_and_merge_as_the_oracle_says() {
    let mut seen = BTreeSet::new();
    // A run mostly waits for the clock, so several histories go side by side.
    for seeds in Vec::from_iter(0..seeds()).chunks(6) {
        std::thread::scope(|scope| {
            let start = |&seed| scope.spawn(move || compare_with_the_oracle(seed, true));
            for history in Vec::from_iter(seeds.iter().map(start)) {
                seen.extend(history.join().unwrap());
            }
        });
    }
    let results = ["caught", "missed", "untried", "invalid"];
    assert!(seen.is_superset(&results.into()), "{seen:?}");
}

/// Makes `ledger` the tip of the ledger branch, as fetched.
fn publish(repo: &Repo, ledger: &str) {
    let stream = format!(
        "commit refs/remotes/origin/claimgate/ledger\ncommitter t <t@example.com> 1800000000 +0000\n\
         data 0\nM 644 inline {LEDGER}\ndata {}\n{ledger}\n",
        ledger.len(),
    );
    let stream = std::fs::File::open(repo.outside("stream", stream)).unwrap();
    let mut git = isolated("git", &repo.path);
    git.args(["fast-import", "--quiet", "--force"])
        .stdin(stream);
    assert!(git.status().unwrap().success());
}

/// One job's run of a browser test, on the one commit that all jobs share.
struct BrowserJob {
    workflow: &'static str,
    environment: &'static str,
    /// Whether it passed in each browser that ran. Empty for a failure that fits two files.
    browsers: Vec<(&'static str, bool)>,
}

impl BrowserJob {
    fn any(random: &mut fastrand::Rng) -> Self {
        let all = [
            &["desktop", "mobile"][..],
            &["desktop", "mobile"],
            &["desktop"],
            &["mobile"],
            &[],
        ];
        let browsers = all[random.usize(..all.len())].iter();
        Self {
            browsers: browsers.map(|name| (*name, random.u8(..5) > 0)).collect(),
            workflow: ["ci", "nightly"][random.usize(..2)],
            environment: ["linux", "linux", "mac"][random.usize(..3)],
        }
    }

    fn has_passed(&self) -> bool {
        !self.browsers.is_empty() && self.browsers.iter().all(|(_, passed)| *passed)
    }

    fn repairs(&self, failed: &Self) -> bool {
        let ran = |name| self.browsers.iter().any(|(own, _)| *own == name);
        self.has_passed()
            && (self.workflow, self.environment) == (failed.workflow, failed.environment)
            && failed
                .browsers
                .iter()
                .all(|&(name, passed)| passed || ran(name))
    }

    fn report(&self) -> String {
        let (root, browsers) = match &self.browsers[..] {
            [] => ("", &[("desktop", false)][..]),
            browsers => ("/work/shop", browsers),
        };
        let test = |&(name, passed): &(&str, bool)| {
            let (status, result) = if passed {
                ("expected", "passed")
            } else {
                ("unexpected", "failed")
            };
            json!({"projectName": name, "expectedStatus": "passed", "status": status, "results": [{"status": result}]})
        };
        let file = "cart.spec.ts";
        let spec = json!({"title": "fits", "file": file, "tests": Vec::from_iter(browsers.iter().map(test))});
        let suite = json!({"title": file, "file": file, "specs": [spec]});
        json!({"config": {"rootDir": root}, "suites": [suite], "errors": [], "stats": {}})
            .to_string()
    }
}

#[test]
fn check_and_attest_agree_and_bury_no_failure_of_a_variant_a_workflow_or_no_sure_file() {
    let spec = "import { test } from '@playwright/test';\ntest('fits', () => {});\n";
    let mut verdicts = BTreeSet::new();
    for seed in 0..seeds() {
        let mut random = fastrand::Rng::with_seed(seed);
        let repo = Repo::new(&[("shop/cart.spec.ts", spec), ("admin/cart.spec.ts", spec)]);
        repo.claim(&["shop/cart.spec.ts"], "");
        let branch = repo.outside("branch.json", EMPTY_LEDGER);
        let mut jobs = Vec::new();
        for number in 1..10 {
            let job = BrowserJob::any(&mut random);
            // As in the Action: record with the branch in sight, then merge into the branch.
            let own = repo.outside("own.json", std::fs::read(&branch).unwrap());
            let report = repo.outside("report.json", job.report());
            let mut record = repo.command(&[
                "record",
                &report,
                "--ledger",
                &own,
                "--environment",
                job.environment,
            ]);
            record.envs([
                ("GITHUB_ACTIONS", "true"),
                ("GITHUB_WORKFLOW", job.workflow),
                ("GITHUB_JOB", "test"),
            ]);
            Ran::from(
                record
                    .env("GITHUB_RUN_ID", number.to_string())
                    .output()
                    .unwrap(),
            )
            .exits(0);
            repo.run(&["merge", &branch, &branch, &own]).exits(0);
            publish(&repo, &std::fs::read_to_string(&branch).unwrap());
            jobs.push(job);

            let is_settled = |(at, job): (usize, &BrowserJob)| {
                job.has_passed() || jobs[at..].iter().any(|later| later.repairs(job))
            };
            let may_hold = jobs.iter().enumerate().all(is_settled);
            let has_a_doubt = jobs.iter().any(|job| job.browsers.is_empty());
            let holds = repo.check(&[]).code == 0;
            // A doubt may outlast its repair, once another workflow's pass has replaced that.
            assert!(
                holds == may_hold || (may_hold && has_a_doubt),
                "seed {seed}, job {number}"
            );
            assert_eq!(
                repo.run(&["attest", "HEAD"]).code == 0,
                holds,
                "seed {seed}, job {number}"
            );
            verdicts.insert((holds, has_a_doubt));
        }
    }
    assert!(verdicts.len() >= 3, "{verdicts:?}");
}
