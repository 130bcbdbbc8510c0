//! The Test Anything Protocol, with subtests by indentation.

use super::{
    LineReader, ReadError,
    model::{Case, Dialect, Report, Role, Span, Suite},
    symptom::{Excerpt, note, refined},
};
use crate::evidence::{
    Outcome,
    text::{ForeignText, pattern},
};

impl Dialect {
    /// A suite is a test with subtests, and the name is the description.
    pub const Tap: Self = Self::new("TAP");
}

const MAX_DEPTH: usize = 256;

pub fn recognises(line: &str) -> bool {
    pattern!(r"^(TAP version [0-9]+ *$|1\.\.[0-9]+( |$)| *(not )?ok( [0-9]+( |$)| - ))")
        .is_match(line)
}

/// The subtests of a test point that is still to come.
struct Level {
    indent: usize,
    suite: usize,
    failed: bool,
}

/// A test point whose diagnostics may still follow.
struct Point {
    suite: usize,
    indent: usize,
    title: String,
    outcome: Outcome,
    kind: String,
    message: String,
    text: Excerpt,
    /// Its subtests say all that it does.
    echoes_subtests: bool,
    /// A `{` has put its subtests after it.
    opens_a_block: bool,
    /// A bare `ok`, which is also how a skip starts.
    may_be_cut: bool,
}

pub struct Reader {
    report: Report,
    levels: Vec<Level>,
    point: Option<Point>,
    /// Points whose `}` is still to come, and with it whether their subtests explain a failure.
    open_blocks: Vec<Point>,
    /// The suite that a `{` has opened for the subtests to come.
    announced: Option<usize>,
    /// The indentation of the open YAML block.
    yaml: Option<usize>,
    planned: Option<usize>,
    points: usize,
    /// The producer said that it stopped early.
    gave_up: bool,
}

impl Reader {
    pub fn new() -> Self {
        Self {
            report: Report::new(Dialect::Tap),
            levels: Vec::new(),
            point: None,
            open_blocks: Vec::new(),
            announced: None,
            yaml: None,
            planned: None,
            points: 0,
            gave_up: false,
        }
    }

    fn flush(&mut self) {
        match self.point.take() {
            Some(point) if point.opens_a_block => self.open_blocks.push(point),
            Some(point) => self.store(point),
            None => {}
        }
    }

    /// Stores the points at this indentation or deeper that still wait. A title may merely end in `{`.
    fn settle(&mut self, indent: usize) {
        self.flush();
        while let Some(point) = self.open_blocks.pop_if(|point| point.indent >= indent) {
            self.store(point);
        }
    }

    fn close_block(&mut self, indent: usize) {
        self.settle(indent + 1);
        let subtests_failed = self
            .levels
            .iter()
            .any(|level| level.indent > indent && level.failed);
        if let Some(point) = self
            .open_blocks
            .last_mut()
            .filter(|point| point.indent == indent)
        {
            point.echoes_subtests |= point.outcome.is_failure() && subtests_failed;
        }
        self.settle(indent);
        self.levels.retain(|level| level.indent <= indent);
        self.announced = None;
    }

    fn store(&mut self, mut point: Point) {
        if point.echoes_subtests {
            return;
        }
        let text = point.text.take();
        let note = (!point.outcome.proves()).then(|| note(&point.kind, &point.message, &text));
        if point.outcome.is_failure() {
            point.outcome = refined(point.outcome, &point.kind, &point.message, &text);
        }
        let hook_failed = point.outcome.is_failure()
            && pattern!(r"^(setup|teardown)_(file|suite)( failed)?$").is_match(&point.title);
        let role = if hook_failed { Role::Whole } else { Role::Test };
        // vitest's flat TAP starts each title with its file.
        let in_file = point
            .title
            .split_once(" > ")
            .filter(|(file, _)| pattern!(r"^\S+\.[cm]?[jt]sx?$").is_match(file));
        let (class, title) = in_file.unwrap_or(("", &point.title));
        self.report.push(Case {
            class,
            role,
            note: note.as_ref(),
            ..Case::new(point.suite, title, point.outcome)
        });
    }

    fn point(&mut self, indent: usize, passed: bool, rest: &str) -> Result<(), String> {
        self.settle(indent);
        // With `{`, the subtests follow their parent, up to a `}`.
        let (rest, subtests_follow) = rest
            .strip_suffix(" {")
            .map_or((rest, false), |rest| (rest, true));
        let rest = pattern!(r"^ *([0-9]+( +|$))?(- +)?").replace(rest, "");
        // bats leaves `#` in titles unescaped, so only a known directive ends one.
        let directive =
            pattern!(r"(?i)(?:^|\s)#\s*(skip|todo|timeout after|time=)[a-z]*:?\s*(.*)$")
                .captures(&rest);
        let title = &rest[..directive
            .as_ref()
            .map_or(rest.len(), |found| found.get_match().start())];
        let title = pattern!(r"\\([#\\])")
            .replace_all(title.trim(), "$1")
            .into_owned();
        let word = directive
            .as_ref()
            .map(|found| found[1].to_ascii_lowercase());
        let outcome = match (word.as_deref(), passed) {
            (Some("todo"), _) | (Some("skip"), true) => Outcome::Skip,
            (Some("timeout after"), false) => Outcome::Timeout,
            (_, true) => Outcome::Pass,
            (_, false) => Outcome::Fail,
        };
        let mut subtests = None;
        while let Some(level) = self.levels.pop_if(|level| level.indent > indent) {
            subtests = Some(level);
        }
        let suite = self.descend(indent)?;
        self.announced = subtests_follow.then(|| self.report.open_suite(suite, "", ""));
        let inner = subtests
            .as_ref()
            .map(|level| level.suite)
            .or(self.announced);
        let wraps_a_file = inner.is_some()
            && indent == 0
            && pattern!(r"^\S*(test|spec)\S*\.[a-z]+$").is_match(&title);
        if let Some(inner) = inner {
            let name = self.report.keep(&title);
            let file = if wraps_a_file { name } else { Span::default() };
            self.report.suites[inner] = Suite {
                name,
                file,
                parent: Some(suite),
                ..Suite::default()
            };
        }
        let subtests_failed = subtests.is_some_and(|level| level.failed);
        if let Some(level) = self.levels.last_mut() {
            level.failed |= outcome.is_failure() || subtests_failed;
        }
        self.points += usize::from(indent == 0);
        self.point = Some(Point {
            suite,
            indent,
            title,
            outcome,
            kind: String::new(),
            message: directive
                .filter(|_| outcome == Outcome::Skip)
                .map(|found| found[2].to_owned())
                .unwrap_or_default(),
            text: Excerpt::default(),
            echoes_subtests: (outcome.is_failure() && subtests_failed)
                || (outcome.proves() && wraps_a_file),
            opens_a_block: subtests_follow,
            may_be_cut: outcome.proves(),
        });
        Ok(())
    }

    /// The suite of the points at this indentation. Its name and parent come with its own point.
    fn descend(&mut self, indent: usize) -> Result<usize, String> {
        if self.levels.last().map_or(0, |level| level.indent) < indent {
            if indent > 4 * MAX_DEPTH {
                return Err(format!(
                    "subtests are nested above the limit of {MAX_DEPTH}"
                ));
            }
            let suite = self
                .announced
                .take()
                .unwrap_or_else(|| self.report.open_suite(0, "", ""));
            self.levels.push(Level {
                indent,
                suite,
                failed: false,
            });
        }
        Ok(self.levels.last().map_or(0, |level| level.suite))
    }

    fn diagnostic(&mut self, text: &str) {
        let Some(point) = &mut self.point else { return };
        point.may_be_cut = false;
        if point.outcome.is_failure() {
            point.text.push_line(text);
            let value = |key| {
                text.strip_prefix(key)
                    .map(|value: &str| value.trim().trim_matches(['\'', '"']).to_owned())
            };
            if let Some(kind) = value("failureType:") {
                point.kind = kind;
            } else if let Some(message) = value("error:")
                .or_else(|| value("message:"))
                .filter(|text| !text.starts_with(['|', '>']))
            {
                point.message = message;
            }
        }
    }
}

impl LineReader for Reader {
    fn line(&mut self, line: &str) -> Result<(), String> {
        let text = line.trim();
        let indent = line.len() - line.trim_start().len();
        if let Some(block) = self
            .yaml
            .filter(|&block| indent >= block || text.is_empty())
        {
            self.yaml.take_if(|_| indent == block && text == "...");
            self.diagnostic(text);
            return Ok(());
        }
        self.yaml = None;
        let after = |word| {
            text.strip_prefix(word)
                .filter(|rest: &&str| rest.is_empty() || rest.starts_with(' '))
        };
        if let Some(rest) = after("ok") {
            self.point(indent, true, rest)?;
        } else if let Some(rest) = after("not ok") {
            self.point(indent, false, rest)?;
        } else if text == "---"
            && self
                .point
                .as_ref()
                .is_some_and(|point| indent > point.indent)
        {
            self.yaml = Some(indent);
            self.diagnostic("");
        } else if let Some(plan) = line.strip_prefix("1..") {
            self.flush();
            let count = plan
                .split([' ', '#'])
                .next()
                .and_then(|count| count.parse::<u32>().ok())
                .ok_or("the plan has no count")?;
            *self.planned.get_or_insert(0) += count as usize;
        } else if text == "}" {
            self.close_block(indent);
        } else if text.starts_with("Bail out!") {
            self.gave_up = true;
            self.report.hidden_failure = Some(ForeignText::new(text));
            self.report.suites[0].filtered = true;
        } else if text.starts_with("# bats warning: Executed") {
            self.gave_up = true;
        } else if text.starts_with("# Subtest") {
            self.flush();
        } else if let Some(comment) = text.strip_prefix('#') {
            self.diagnostic(comment.trim());
        }
        Ok(())
    }

    fn report(&self) -> &Report {
        &self.report
    }

    fn finish(mut self: Box<Self>, ended: bool) -> Result<Report, ReadError> {
        let cause = match self.planned {
            _ if self.gave_up => None,
            None => Some("it has no plan (`1..N`)".into()),
            Some(planned) if planned != self.points => Some(format!(
                "its plan has {planned} tests, and it holds {}",
                self.points
            )),
            _ if !self.open_blocks.is_empty() && !self.levels.is_empty() => {
                Some("its last `{` has no `}`".into())
            }
            _ if !ended && self.point.as_ref().is_some_and(|point| point.may_be_cut) => {
                Some("its last `ok` has no line break, so a `# SKIP` may be cut off".into())
            }
            _ => None,
        };
        self.settle(0);
        cause.map_or(Ok(self.report), |cause| Err(ReadError::Truncated(cause)))
    }
}
