//! Follows the lines of a TAP stream.

use claimgate_model::evidence::text::pattern;

use super::{TapPlan, point::TapPoint};
use crate::model::Report;

const MAX_DEPTH: usize = 256;

/// The subtests of one test.
struct TapLevel {
    indent: usize,
    suite: usize,
    failed: bool,
    plan: TapPlan,
}

/// A test point whose diagnostics or subtests may still follow.
struct WaitingPoint {
    point: TapPoint,
    suite: usize,
    indent: usize,
    /// Its subtests say all that it does.
    echoes_subtests: bool,
}

#[derive(Default)]
pub struct TapStream {
    pub report: Report,
    /// The file that is running, where that is known.
    file: String,
    plan: TapPlan,
    levels: Vec<TapLevel>,
    last: Option<WaitingPoint>,
    /// Points whose `}` is still to come.
    open_blocks: Vec<WaitingPoint>,
    /// The suite that a `{` has opened for the subtests to come.
    announced: Option<usize>,
    /// The indentation of the open YAML block.
    yaml: Option<usize>,
    is_version_14: bool,
    /// The producer said that it stopped early.
    gave_up: bool,
}

impl TapStream {
    /// Adds to `report` the results of `file`, which may be empty.
    pub fn new(report: Report, file: &str) -> Self {
        Self {
            report,
            file: file.into(),
            ..Self::default()
        }
    }

    /// The error is the cause that makes the line malformed.
    pub fn line(&mut self, line: &str) -> Result<(), String> {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        if self.continues_yaml(indent, text) {
            self.diagnostic(text);
        } else if let Some(point) = TapPoint::parse(text) {
            self.point(indent, point)?;
        } else if let Some(plan) = text.strip_prefix("1..") {
            self.plan(indent, plan)?;
        } else if text == "---" && self.last.as_ref().is_some_and(|last| indent > last.indent) {
            self.yaml = Some(indent);
            self.diagnostic("");
        } else if text == "}" {
            self.close_block(indent);
        } else if let Some(comment) = text.strip_prefix('#') {
            self.comment(indent, comment.trim());
        } else if (text.get(..9).unwrap_or_default()).eq_ignore_ascii_case("Bail out!") {
            self.gave_up = true;
            self.report.stop_early(text);
        } else if line == "TAP version 14" {
            self.is_version_14 = true;
        }
        Ok(())
    }

    /// Why the stream is not whole. `ended` is false when its last line has no line break.
    pub fn flaw(&self, ended: bool) -> Option<String> {
        if self.gave_up {
            None
        } else if let Some(flaw) = self.plan.flaw() {
            Some(flaw)
        } else if !self.open_blocks.is_empty() && !self.levels.is_empty() {
            Some("its last `{` has no `}`".into())
        } else if !ended && self.last.as_ref().is_some_and(|last| last.point.may_be_cut) {
            Some("its last `ok` has no line break, so a `# SKIP` may be cut off".into())
        } else {
            None
        }
    }

    /// Whether a plan or a point has come, and they do not add up yet.
    pub fn awaits_more(&self) -> bool {
        self.plan.has_begun() && self.plan.flaw().is_some()
    }

    pub fn finish(mut self) -> Report {
        self.settle(0);
        self.report
    }

    fn continues_yaml(&mut self, indent: usize, text: &str) -> bool {
        let Some(block) = self.yaml.take() else {
            return false;
        };
        let continues = indent >= block || text.is_empty();
        if continues && !(indent == block && text == "...") {
            self.yaml = Some(block);
        }
        continues
    }

    fn diagnostic(&mut self, text: &str) {
        if let Some(last) = &mut self.last {
            last.point.diagnostic(text);
        }
    }

    fn comment(&mut self, indent: usize, comment: &str) {
        let file_of_deno = pattern!(r"^(\.\.?/|file://).+\.[cm]?[jt]sx?$");
        if comment.starts_with("Subtest") {
            self.flush();
        } else if comment.starts_with("bats warning: Executed") {
            self.gave_up = true;
        } else if indent == 0
            && (self.is_version_14 || comment.starts_with("file://"))
            && file_of_deno.is_match(comment)
        {
            self.settle(0);
            self.file = comment.into();
        } else if indent == 0 && self.last.is_none() && comment.starts_with("fail ") {
            self.plan.totals();
        } else {
            self.diagnostic(comment);
        }
    }

    fn plan(&mut self, indent: usize, rest: &str) -> Result<(), String> {
        let count = rest.split([' ', '\t', '#']).next().unwrap_or_default();
        let count = match count.parse::<u32>() {
            Ok(count) => count as usize,
            Err(_) if indent == 0 => return Err("the plan has no count".into()),
            Err(_) => return Ok(()),
        };
        self.flush();
        if indent == 0 {
            self.plan.plan(count);
            return Ok(());
        }
        self.descend(indent)?;
        if let Some(level) = self.levels.iter_mut().rfind(|level| level.indent == indent) {
            level.plan.plan(count);
        }
        Ok(())
    }

    fn point(&mut self, indent: usize, mut point: TapPoint) -> Result<(), String> {
        self.settle(indent);
        let subtests = self.leave_levels_below(indent);
        if let Some(subtests) = &subtests {
            subtests.check(&mut point);
        }
        let suite = self.descend(indent)?;
        self.announced = point
            .opens_a_block
            .then(|| self.report.open_suite(suite, "", ""));
        let inner = subtests.as_ref().map(|it| it.suite).or(self.announced);
        let test_file = pattern!(r"^\S*(test|spec)\S*\.[a-z]+$");
        let wraps_a_file = inner.is_some()
            && indent == 0
            && self.file.is_empty()
            && test_file.is_match(&point.title);
        if let Some(inner) = inner {
            self.name_suite(inner, suite, &point.title, wraps_a_file);
        }
        let failed = point.outcome.is_failure();
        let subtests_failed = subtests.is_some_and(|level| level.failed);
        match self.levels.last_mut() {
            Some(level) => {
                level.failed |= failed || subtests_failed;
                level.plan.point(point.number, failed);
            }
            None => self.plan.point(point.number, failed),
        }
        self.last = Some(WaitingPoint {
            echoes_subtests: (failed && subtests_failed)
                || (point.outcome.proves() && wraps_a_file),
            point,
            suite,
            indent,
        });
        Ok(())
    }

    fn name_suite(&mut self, suite: usize, parent: usize, title: &str, is_a_file: bool) {
        let name = self.report.keep(title);
        let suite = &mut self.report.suites[suite];
        suite.name = name;
        suite.parent = Some(parent);
        if is_a_file {
            suite.file = name;
        }
    }

    /// Returns the subtests of a test at this indentation.
    fn leave_levels_below(&mut self, indent: usize) -> Option<TapLevel> {
        let mut subtests = None;
        while let Some(level) = self.levels.pop_if(|level| level.indent > indent) {
            subtests = Some(level);
        }
        subtests
    }

    /// The suite of the points at this indentation. Its name and parent come with its own point.
    fn descend(&mut self, indent: usize) -> Result<usize, String> {
        if self.levels.last().map_or(0, |level| level.indent) < indent {
            if indent > 4 * MAX_DEPTH {
                return Err(format!(
                    "subtests are nested above the limit of {MAX_DEPTH}"
                ));
            }
            let announced = self.announced.take();
            self.levels.push(TapLevel {
                indent,
                suite: announced.unwrap_or_else(|| self.report.open_suite(0, "", "")),
                failed: false,
                plan: TapPlan::default(),
            });
        }
        Ok(self.levels.last().map_or(0, |level| level.suite))
    }

    fn close_block(&mut self, indent: usize) {
        self.settle(indent + 1);
        let subtests = self.leave_levels_below(indent);
        if let (Some(parent), Some(subtests)) = (self.open_blocks.last_mut(), subtests)
            && parent.indent == indent
        {
            subtests.check(&mut parent.point);
            if parent.point.outcome.is_failure() {
                parent.echoes_subtests = subtests.failed;
            }
        }
        self.settle(indent);
        self.announced = None;
    }

    /// No more diagnostics follow the last point.
    fn flush(&mut self) {
        match self.last.take() {
            Some(last) if last.point.opens_a_block => self.open_blocks.push(last),
            Some(last) => self.store(last),
            None => {}
        }
    }

    /// Stores the points at this indentation or deeper that still wait. A title may merely end in `{`.
    fn settle(&mut self, indent: usize) {
        self.flush();
        while let Some(waiting) = self.open_blocks.pop_if(|waiting| waiting.indent >= indent) {
            self.store(waiting);
        }
    }

    fn store(&mut self, waiting: WaitingPoint) {
        if !waiting.echoes_subtests {
            waiting
                .point
                .store(&mut self.report, waiting.suite, &self.file);
        }
    }
}

impl TapLevel {
    /// An `ok` is no pass when its subtests do not add up to their plan.
    fn check(&self, parent: &mut TapPoint) {
        if let Some(flaw) = self.plan.flaw().filter(|_| self.plan.is_stated()) {
            parent.doubt(&flaw);
        }
    }
}
