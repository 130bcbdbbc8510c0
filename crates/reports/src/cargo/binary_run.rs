//! One run of a test binary, from cargo's header to the harness's summary.

use claimgate_model::evidence::{Outcome, text::pattern};
use foldhash::{HashMap, HashSet};

use crate::{
    case_result::FailureText,
    model::{Report, ReportCase},
    plumbing::{Excerpt, numbers::millis_of_seconds, symptom::note},
};

/// A `test NAME ... VERDICT` line.
struct TestLine {
    name: String,
    /// `None` when other output took the verdict's place.
    outcome: Option<Outcome>,
    reason: String,
}

impl TestLine {
    fn parse(line: &str) -> Option<Self> {
        let (start, verdict) = line.split_once(" ...")?;
        let (_, name) = start.split_once("test ")?;
        let modes = [" - should panic", " - compile fail", " - compile"];
        let bare = modes.iter().find_map(|mode| name.strip_suffix(mode));
        let verdict = verdict.trim();
        let (word, reason) = verdict.split_once(", ").unwrap_or((verdict, ""));
        let outcome = match word.split(" <").next() {
            Some("ok") => Some(Outcome::Pass),
            Some("FAILED") => Some(Outcome::Fail),
            Some("ignored") => Some(Outcome::Skip),
            _ => word.starts_with("bench:").then_some(Outcome::Skip),
        };
        Some(Self {
            name: bare.unwrap_or(name).into(),
            outcome,
            reason: reason.into(),
        })
    }

    /// trybuild and its like print results for files.
    fn is_about_a_file(&self) -> bool {
        self.name.contains(".rs") && !self.name.contains("(line ")
    }
}

#[derive(Default)]
pub struct BinaryRun {
    /// Captured output is being printed.
    pub in_output: bool,
    /// Blocks that child processes have opened.
    pub nested: usize,
    announced: usize,
    tests: Vec<TestLine>,
    outputs: HashMap<String, Excerpt>,
    /// The test whose output is being printed.
    printing: String,
    /// The names under the last `failures:`.
    listed: Vec<String>,
    in_list: bool,
}

impl BinaryRun {
    pub fn new(announced: usize) -> Self {
        Self {
            announced,
            ..Self::default()
        }
    }

    pub fn has_names(&self) -> bool {
        !self.tests.is_empty()
    }

    pub fn result(&mut self, line: &str) {
        self.tests.extend(TestLine::parse(line));
    }

    pub fn output(&mut self, line: &str) {
        self.in_output = true;
        let heading = line.strip_prefix("---- ");
        if let Some(name) = heading.and_then(|rest| rest.strip_suffix(" stdout ----")) {
            self.printing = name.into();
            self.in_list = false;
        } else if line == "failures:" {
            self.listed.clear();
            self.in_list = true;
        } else if let Some(name) = line.strip_prefix("    ").filter(|_| self.in_list) {
            self.listed.push(name.into());
        } else {
            self.in_list &= line.is_empty();
            let output = self.outputs.entry(self.printing.clone()).or_default();
            output.push_line(line);
        }
    }

    fn count(&self, outcome: Outcome) -> usize {
        let has_it = |test: &&TestLine| test.outcome == Some(outcome);
        self.tests.iter().filter(has_it).count()
    }

    /// Whether a summary is this block's own, and not one that a test printed.
    pub fn ends_with(&self, summary: &CargoSummary) -> bool {
        if self.nested > 0 || summary.total != self.announced {
            return false;
        }
        if summary.failed > 0 {
            return self.in_list && self.listed.len() == summary.failed;
        }
        let has_all_verdicts = self.in_output && self.tests.len() == self.announced;
        !has_all_verdicts || self.count(Outcome::Fail) == 0
    }

    /// Settles the verdicts that other output hid, from the list of failures and the counts.
    fn reconcile(&mut self, summary: &CargoSummary) {
        if self.tests.len() > self.announced {
            self.tests.retain(|test| !test.is_about_a_file());
        }
        if summary.failed == 0 {
            self.listed.clear();
        }
        let failed: HashSet<&String> = self.listed.iter().collect();
        self.tests.retain(|test| !failed.contains(&test.name));
        let skipped = self.count(Outcome::Skip);
        let the_rest_passed = self.tests.len() - skipped == summary.passed
            || summary.passed + summary.failed + skipped == summary.total;
        if the_rest_passed {
            for test in &mut self.tests {
                test.outcome.get_or_insert(Outcome::Pass);
            }
        }
        self.tests.retain(|test| test.outcome.is_some());
        self.tests
            .extend(self.listed.drain(..).map(|name| TestLine {
                name,
                outcome: Some(Outcome::Fail),
                reason: String::new(),
            }));
    }

    /// Without a summary the binary crashed or exited early.
    pub fn store(mut self, report: &mut Report, suite: usize, summary: Option<&CargoSummary>) {
        let mut millis = None;
        if let Some(summary) = summary {
            self.reconcile(summary);
            report.suites[suite].filtered = summary.filtered || self.tests.len() < self.announced;
            // Only the whole binary is timed, which says how long a test took only when it is alone.
            millis = summary.millis.filter(|_| self.announced == 1);
        }
        report.suites[suite].imitated = self.tests.len() > self.announced;
        for test in &self.tests {
            let outcome = test.outcome.unwrap_or(Outcome::Error);
            let output = self.outputs.get_mut(&test.name).map(Excerpt::take);
            let output = output.unwrap_or_default();
            let note = (!outcome.proves()).then(|| note(FailureText::new(&test.reason, &output)));
            report.push(ReportCase {
                millis,
                note: note.as_ref(),
                ..ReportCase::new(suite, &test.name, outcome)
            });
        }
    }
}

/// The count in `running N tests`.
pub fn announced(line: &str) -> Option<usize> {
    let (count, noun) = line.strip_prefix("running ")?.split_once(' ')?;
    let is_about_tests = matches!(noun.trim_end(), "test" | "tests");
    count.parse().ok().filter(|_| is_about_tests)
}

pub fn cargo_gives_up(line: &str) -> bool {
    line.contains("error: test failed, to rerun")
        || line.contains("error: doctest failed, to rerun")
}

/// Cargo's line before a binary's output. After `exit(0)` in a test it follows that test's name.
#[derive(Default)]
pub struct CargoHeader {
    pub binary: String,
    /// The target's root file, relative to its package. `--verbose` does not give it.
    pub file: String,
    pub documentation: bool,
}

impl CargoHeader {
    pub fn of(line: &str) -> Option<Self> {
        if !line.contains("Running ") && !line.contains("Doc-tests ") {
            return None;
        }
        let header = pattern!(
            r"(?:^|  )(?:Doc-tests (?<library>\S+)|Running (?:(?:unittests )?(?<file>.+) \(|`(?:.* )?)(?:.*[/\\])?(?<binary>[^/\\ ]+)-[0-9a-f]{16}(?:\.[a-z]+)?(?:\)|(?: .*)?`)) *$"
        );
        let found = header
            .captures(line)
            .filter(|_| !line.contains("--crate-name"))?;
        let part = |name| found.name(name).map(|part| part.as_str().to_owned());
        let library = part("library");
        Some(Self {
            documentation: library.is_some(),
            binary: library.or(part("binary"))?,
            file: part("file").unwrap_or_default(),
        })
    }
}

/// A `test result:` line.
pub struct CargoSummary {
    pub passed: usize,
    pub failed: usize,
    pub total: usize,
    pub filtered: bool,
    pub millis: Option<u32>,
}

impl CargoSummary {
    pub fn of(line: &str) -> Option<Self> {
        let summary = pattern!(
            r"^test result: (?:ok|FAILED)\. ([0-9]+) passed; ([0-9]+) failed; ([0-9]+) ignored; ([0-9]+) measured; ([0-9]+) filtered out(?:; finished in (\S+))?"
        );
        let found = summary.captures(line)?;
        let count = |group: usize| found[group].parse::<u32>().unwrap_or(u32::MAX) as usize;
        let [passed, failed, ignored, measured, filtered] = [1, 2, 3, 4, 5].map(count);
        Some(Self {
            passed,
            failed,
            total: passed + failed + ignored + measured,
            filtered: filtered > 0,
            millis: found
                .get(6)
                .and_then(|time| millis_of_seconds(time.as_str())),
        })
    }
}
