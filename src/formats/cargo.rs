//! The output of `cargo test`. Tests can print anything, so every block of results is checked
//! against its own count and summary.

use foldhash::{HashMap, HashSet};

use super::{
    LineReader, ReadError, millis,
    model::{Case, Dialect, Report, Role},
    symptom::{Excerpt, note},
};
use crate::evidence::{
    Outcome,
    text::{ForeignText, pattern},
};

impl Dialect {
    /// A suite is a test binary, and the name the path of the test.
    pub const Cargo: Self = Self::new("cargo test output");
}

pub fn recognises(line: &str) -> bool {
    announced(line).is_some() || Header::of(line).is_some()
}

/// The count in `running N tests`.
fn announced(line: &str) -> Option<usize> {
    let (count, noun) = line.strip_prefix("running ")?.split_once(' ')?;
    count
        .parse()
        .ok()
        .filter(|_| matches!(noun.trim_end(), "test" | "tests"))
}

/// Cargo's line before a binary's output. After `exit(0)` in a test it follows that test's name.
struct Header {
    binary: String,
    /// The target's root file, relative to its package. `--verbose` does not give it.
    file: String,
    documentation: bool,
}

impl Header {
    fn of(line: &str) -> Option<Self> {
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

struct Line {
    name: String,
    /// `None` when other output took the verdict's place.
    outcome: Option<Outcome>,
    reason: String,
}

/// One run of a test binary, from `running N tests` to its summary.
#[derive(Default)]
struct Block {
    announced: usize,
    lines: Vec<Line>,
    /// Captured output is being printed.
    in_output: bool,
    outputs: HashMap<String, Excerpt>,
    printing: String,
    /// The names under the last `failures:`.
    listed: Vec<String>,
    in_list: bool,
    /// Blocks that child processes have opened.
    nested: usize,
}

struct Summary {
    passed: usize,
    failed: usize,
    total: usize,
    filtered: bool,
    millis: Option<u32>,
}

impl Summary {
    fn of(line: &str) -> Option<Self> {
        let summary = pattern!(
            r"^test result: (?:ok|FAILED)\. ([0-9]+) passed; ([0-9]+) failed; ([0-9]+) ignored; ([0-9]+) measured; ([0-9]+) filtered out(?:; finished in (\S+))?"
        );
        let found = summary.captures(line)?;
        let [passed, failed, ignored, measured, filtered] =
            [1, 2, 3, 4, 5].map(|group| found[group].parse::<u32>().unwrap_or(u32::MAX) as usize);
        let millis = found.get(6).and_then(|seconds| millis(seconds.as_str()));
        Some(Self {
            passed,
            failed,
            total: passed + failed + ignored + measured,
            filtered: filtered > 0,
            millis,
        })
    }
}

impl Block {
    fn result(&mut self, line: &str) {
        let Some((name, verdict)) = line
            .split_once(" ...")
            .and_then(|(start, verdict)| Some((start.split_once("test ")?.1, verdict.trim())))
        else {
            return;
        };
        let name = [" - should panic", " - compile fail", " - compile"]
            .iter()
            .find_map(|mode| name.strip_suffix(mode))
            .unwrap_or(name);
        let (word, reason) = verdict.split_once(", ").unwrap_or((verdict, ""));
        let outcome = match word.split(" <").next() {
            Some("ok") => Some(Outcome::Pass),
            Some("FAILED") => Some(Outcome::Fail),
            Some("ignored") => Some(Outcome::Skip),
            _ => word.starts_with("bench:").then_some(Outcome::Skip),
        };
        self.lines.push(Line {
            name: name.into(),
            outcome,
            reason: reason.into(),
        });
    }

    fn output(&mut self, line: &str) {
        if let Some(name) = line
            .strip_prefix("---- ")
            .and_then(|rest| rest.strip_suffix(" stdout ----"))
        {
            (self.printing, self.in_list) = (name.into(), false);
        } else if line == "failures:" {
            self.listed.clear();
            self.in_list = true;
        } else if let Some(name) = line.strip_prefix("    ").filter(|_| self.in_list) {
            self.listed.push(name.into());
        } else {
            self.in_list &= line.is_empty();
            self.outputs
                .entry(self.printing.clone())
                .or_default()
                .push_line(line);
        }
    }

    /// Whether a summary is this block's own, and not one that a test printed.
    fn ends_with(&self, summary: &Summary) -> bool {
        let seen_failing = self.in_output
            && self.lines.len() == self.announced
            && self
                .lines
                .iter()
                .any(|line| line.outcome == Some(Outcome::Fail));
        summary.total == self.announced
            && if summary.failed > 0 {
                self.in_list && self.listed.len() == summary.failed
            } else {
                !seen_failing
            }
    }

    /// Settles the verdicts that other output hid, from the list of failures and the counts.
    fn reconcile(&mut self, summary: &Summary) {
        if self.lines.len() > self.announced {
            // trybuild and its like print results for files.
            self.lines
                .retain(|line| !line.name.contains(".rs") || line.name.contains("(line "));
        }
        let failed: HashSet<&String> = self.listed.iter().filter(|_| summary.failed > 0).collect();
        self.lines.retain(|line| !failed.contains(&line.name));
        let unskipped = self
            .lines
            .iter()
            .filter(|line| line.outcome != Some(Outcome::Skip))
            .count();
        let skipped = self.lines.len() - unskipped;
        if unskipped == summary.passed || summary.passed + summary.failed + skipped == summary.total
        {
            self.lines
                .iter_mut()
                .for_each(|line| line.outcome = line.outcome.or(Some(Outcome::Pass)));
        }
        self.lines.retain(|line| line.outcome.is_some());
        let failures = self.listed.iter().filter(|name| failed.contains(name));
        self.lines.extend(failures.map(|name| Line {
            name: name.clone(),
            outcome: Some(Outcome::Fail),
            reason: String::new(),
        }));
    }
}

pub struct Reader {
    report: Report,
    header: Option<Header>,
    /// What has followed the header: nothing, other output, or a block.
    since_header: Since,
    block: Option<Block>,
    starts_invocation: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Since {
    Nothing,
    Output,
    Passes,
    Failure,
}

impl Reader {
    pub fn new() -> Self {
        Self {
            report: Report::new(Dialect::Cargo),
            header: None,
            since_header: Since::Output,
            block: None,
            starts_invocation: true,
        }
    }

    /// Stores a block. Without a summary the binary crashed or exited early.
    fn close(&mut self, mut block: Block, summary: Option<&Summary>) {
        let (binary, file) = self
            .header
            .as_ref()
            .map_or(("", ""), |header| (&header.binary, &header.file));
        let suite = self.report.open_suite(0, binary, file);
        if let Some(summary) = summary {
            block.reconcile(summary);
        }
        let stored = &mut self.report.suites[suite];
        stored.documentation = self
            .header
            .as_ref()
            .is_some_and(|header| header.documentation);
        stored.starts_invocation = std::mem::take(&mut self.starts_invocation);
        stored.imitated = block.lines.len() > block.announced;
        stored.filtered =
            summary.is_some_and(|summary| summary.filtered || block.lines.len() < block.announced);
        // Only the whole binary is timed, which says how long a test took only when it is alone.
        let millis = summary
            .and_then(|summary| summary.millis)
            .filter(|_| block.announced == 1);
        for line in &block.lines {
            let outcome = line.outcome.unwrap_or(Outcome::Error);
            let text = block
                .outputs
                .get_mut(&line.name)
                .map(Excerpt::take)
                .unwrap_or_default();
            let note = (!outcome.proves()).then(|| note("", &line.reason, &text));
            self.report.push(Case {
                millis,
                note: note.as_ref(),
                ..Case::new(suite, &line.name, outcome)
            });
        }
        if summary.is_none() {
            let note = note("", "the test binary crashed or exited early", "");
            self.report.push(Case {
                role: Role::Whole,
                note: Some(&note),
                ..Case::new(suite, "", Outcome::Error)
            });
        }
        // Doc tests come in two blocks under one header.
        let passed = summary.is_some_and(|summary| summary.failed == 0)
            && self.since_header != Since::Failure;
        self.since_header = if passed {
            Since::Passes
        } else {
            Since::Failure
        };
    }

    fn in_block(&mut self, mut block: Block, line: &str) -> Result<(), String> {
        if let Some(summary) = Summary::of(line) {
            if block.nested == 0 && block.ends_with(&summary) {
                if block.lines.is_empty() && summary.passed > 0 {
                    return Err(
                        "the results have no names; run `cargo test` without `--quiet`".into(),
                    );
                }
                self.close(block, Some(&summary));
                return Ok(());
            }
            block.nested = block.nested.saturating_sub(1);
        } else if block.in_output
            || (block.nested == 0 && matches!(line, "failures:" | "successes:"))
        {
            block.in_output = true;
            block.output(line);
        } else if announced(line).is_some() && self.header.is_some() {
            block.nested += 1;
        } else if announced(line).is_some() || Header::of(line).is_some() || cargo_gives_up(line) {
            if let Some((started, _)) = line.split_once(" ... ") {
                block.result(&format!("{started} ..."));
            }
            self.close(block, None);
            self.between_blocks(line);
            return Ok(());
        } else if block.nested == 0 {
            block.result(line);
        }
        self.block = Some(block);
        Ok(())
    }

    fn between_blocks(&mut self, line: &str) {
        if let Some(header) = Header::of(line) {
            (self.header, self.since_header) = (Some(header), Since::Nothing);
        } else if let Some(announced) = announced(line) {
            self.block = Some(Block {
                announced,
                ..Block::default()
            });
        } else if cargo_gives_up(line) && self.since_header != Since::Failure {
            // It failed before or after its tests, or has a harness of its own.
            self.close(Block::default(), None);
        } else if line.starts_with("error: could not compile") {
            self.report.hidden_failure = Some(ForeignText::new(line));
        } else if line.trim_start().starts_with("Finished ") {
            self.starts_invocation = true;
        } else if self.since_header == Since::Nothing && !line.trim().is_empty() {
            self.since_header = Since::Output;
        }
    }
}

fn cargo_gives_up(line: &str) -> bool {
    line.contains("error: test failed, to rerun")
        || line.contains("error: doctest failed, to rerun")
}

impl LineReader for Reader {
    fn line(&mut self, line: &str) -> Result<(), String> {
        let line = line.trim_end();
        match self.block.take() {
            Some(block) => self.in_block(block, line)?,
            None => self.between_blocks(line),
        }
        Ok(())
    }

    fn report(&self) -> &Report {
        &self.report
    }

    fn finish(self: Box<Self>, ended: bool) -> Result<Report, ReadError> {
        if self.block.is_some()
            || self.since_header == Since::Nothing
            || (self.since_header == Since::Output && !ended)
        {
            return Err(ReadError::Truncated(
                "its last test binary has no `test result:` line, as also happens when a test calls `exit`".into(),
            ));
        }
        Ok(self.report)
    }
}
