//! The output of `cargo test`. Tests can print anything, so every block of results is checked
//! against its own count and summary.

mod binary_run;
#[cfg(test)]
mod tests;

use std::mem;

use claimgate_model::evidence::Outcome;

use self::binary_run::{BinaryRun, CargoHeader, CargoSummary, announced, cargo_gives_up};
use crate::{
    case_result::CaseResult,
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{Dialect, Report},
    plumbing::{InputWindow, LogLines},
};

impl Dialect {
    /// A suite is a test binary, with its target's root as its file. The name is the test's path.
    pub const Cargo: Self = Self::new("cargo test output");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Cargo,
    recognises,
    read,
};

fn recognises(opening: &Opening<'_>) -> bool {
    announced(opening.line()).is_some() || CargoHeader::of(opening.line()).is_some()
}

fn read(input: InputWindow<'_>) -> Result<Report, ReadError> {
    let mut log = CargoLog::default();
    let mut lines = LogLines::new(input);
    while let Some(line) = lines.next()? {
        log.line(line.trim_end())
            .map_err(|cause| lines.malformed(cause))?;
        log.report.within_limits()?;
    }
    log.finish(lines.ended())
}

#[derive(Default)]
struct CargoLog {
    report: Report,
    header: Option<CargoHeader>,
    since_header: SinceHeader,
    block: Option<BinaryRun>,
    /// A binary has run since cargo last finished a build.
    in_invocation: bool,
}

/// What has followed the last header.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum SinceHeader {
    Nothing,
    #[default]
    Output,
    Passes,
    Failure,
}

impl CargoLog {
    /// The error is the cause that makes the line malformed.
    fn line(&mut self, line: &str) -> Result<(), &'static str> {
        let Some(block) = &mut self.block else {
            self.between_blocks(line);
            return Ok(());
        };
        if let Some(summary) = CargoSummary::of(line) {
            if !block.ends_with(&summary) {
                block.nested = block.nested.saturating_sub(1);
            } else if summary.passed > 0 && !block.has_names() {
                return Err("the results have no names; run `cargo test` without `--quiet`");
            } else {
                self.close_block(Some(&summary));
            }
        } else if block.in_output
            || (block.nested == 0 && matches!(line, "failures:" | "successes:"))
        {
            block.output(line);
        } else if announced(line).is_some() && self.header.is_some() {
            block.nested += 1;
        } else if announced(line).is_some()
            || CargoHeader::of(line).is_some()
            || cargo_gives_up(line)
        {
            if let Some((started, _)) = line.split_once(" ... ") {
                block.result(&format!("{started} ..."));
            }
            self.close_block(None);
            self.between_blocks(line);
        } else if block.nested == 0 {
            block.result(line);
        }
        Ok(())
    }

    fn between_blocks(&mut self, line: &str) {
        if let Some(header) = CargoHeader::of(line) {
            self.header = Some(header);
            self.since_header = SinceHeader::Nothing;
        } else if let Some(announced) = announced(line) {
            self.block = Some(BinaryRun::new(announced));
        } else if cargo_gives_up(line) && self.since_header != SinceHeader::Failure {
            // It failed before or after its tests, or has a harness of its own.
            self.close_block(None);
        } else if line.starts_with("error: could not compile") {
            self.report.admit(line);
        } else if line.trim_start().starts_with("Finished ") {
            self.in_invocation = false;
        } else if self.since_header == SinceHeader::Nothing && !line.trim().is_empty() {
            self.since_header = SinceHeader::Output;
        }
    }

    /// Without a summary the binary crashed or exited early.
    fn close_block(&mut self, summary: Option<&CargoSummary>) {
        let suite = self.open_suite();
        let block = self.block.take().unwrap_or_default();
        block.store(&mut self.report, suite, summary);
        if summary.is_none() {
            let crash =
                CaseResult::because(Outcome::Error, "the test binary crashed or exited early");
            self.report.push(crash.whole(suite));
        }
        // Doc tests come in two blocks under one header.
        let passed = summary.is_some_and(|summary| summary.failed == 0);
        self.since_header = if passed && self.since_header != SinceHeader::Failure {
            SinceHeader::Passes
        } else {
            SinceHeader::Failure
        };
    }

    fn open_suite(&mut self) -> usize {
        let unknown = CargoHeader::default();
        let header = self.header.as_ref().unwrap_or(&unknown);
        let suite = self.report.open_suite(0, &header.binary, &header.file);
        let opened = &mut self.report.suites[suite];
        opened.documentation = header.documentation;
        opened.starts_invocation = !mem::replace(&mut self.in_invocation, true);
        suite
    }

    fn finish(self, ended: bool) -> Result<Report, ReadError> {
        let is_cut = match self.since_header {
            SinceHeader::Nothing => true,
            SinceHeader::Output => !ended,
            SinceHeader::Passes | SinceHeader::Failure => false,
        };
        if is_cut || self.block.is_some() {
            let cause = "its last test binary has no `test result:` line, as also happens when a \
                         test calls `exit`";
            return Err(ReadError::Truncated(cause.into()));
        }
        Ok(self.report)
    }
}
