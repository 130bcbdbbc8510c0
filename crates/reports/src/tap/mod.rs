//! The Test Anything Protocol, version 14, with subtests by indentation.

mod point;
mod stream;
#[cfg(test)]
mod tests;

use claimgate_model::evidence::text::pattern;

pub use self::stream::TapStream;
use crate::{
    error::ReadError,
    format::{Opening, ReportFormat},
    model::{Dialect, Report},
    plumbing::{InputWindow, LogLines},
};

impl Dialect {
    /// The name is the description, and a suite is a test with subtests. An outermost test that is
    /// named like a test file is its suite's file. In vitest's flat TAP the class is the file. In
    /// Deno's the file is the one that ran the test. AVA's names are `folder › stem › title`.
    pub const Tap: Self = Self::new("TAP");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Tap,
    recognises,
    read,
};

fn recognises(opening: &Opening<'_>) -> bool {
    let start =
        pattern!(r"^(TAP version [0-9]+ *$|1\.\.[0-9]+( |$)| *(not )?ok( [0-9]+( |$)| - ))");
    start.is_match(opening.line())
}

fn read(input: InputWindow<'_>) -> Result<Report, ReadError> {
    let mut stream = TapStream::default();
    let mut lines = LogLines::new(input);
    while let Some(line) = lines.next()? {
        stream.line(&line).map_err(|cause| lines.malformed(cause))?;
        stream.report.within_limits()?;
    }
    match stream.flaw(lines.ended()) {
        Some(flaw) => Err(ReadError::Truncated(flaw)),
        None => Ok(stream.finish()),
    }
}

/// Documents may follow each other, each with a plan before or after its points.
#[derive(Default)]
pub struct TapPlan {
    current: TapDocument,
    /// Of the first earlier document that did not add up.
    flaw: Option<String>,
    has_earlier: bool,
}

#[derive(Default)]
struct TapDocument {
    planned: Option<usize>,
    ends_with_plan: bool,
    points: usize,
    failures: usize,
    highest_number: usize,
    /// A `# fail N` follows the plan.
    has_totals: bool,
}

impl TapPlan {
    pub fn plan(&mut self, count: usize) {
        if self.current.planned.is_some() {
            self.next_document();
        }
        self.current.planned = Some(count);
        self.current.ends_with_plan = self.current.points > 0;
    }

    pub fn point(&mut self, number: Option<usize>, failed: bool) {
        if self.current.ends_with_plan || self.current.planned == Some(self.current.points) {
            self.next_document();
        }
        let document = &mut self.current;
        document.points += 1;
        document.failures += usize::from(failed);
        document.highest_number = document.highest_number.max(number.unwrap_or(0));
    }

    pub fn totals(&mut self) {
        self.current.has_totals = self.current.ends_with_plan;
    }

    fn next_document(&mut self) {
        self.flaw = self.flaw();
        self.current = TapDocument::default();
        self.has_earlier = true;
    }

    pub fn is_stated(&self) -> bool {
        self.has_earlier || self.current.planned.is_some()
    }

    pub fn has_begun(&self) -> bool {
        self.is_stated() || self.current.points > 0
    }

    /// Why the points so far do not add up.
    pub fn flaw(&self) -> Option<String> {
        if self.flaw.is_some() {
            return self.flaw.clone();
        }
        let (points, highest_number) = (self.current.points, self.current.highest_number);
        match self.current.planned {
            None if self.has_earlier => Some("it holds tests outside its plan".into()),
            None => Some("it has no plan (`1..N`)".into()),
            Some(planned) if self.current.has_unplanned_failures(planned) => None,
            Some(planned) if planned != points => Some(format!(
                "its plan has {planned} tests, and it holds {points}"
            )),
            Some(planned) if highest_number > planned => Some(format!(
                "its plan has {planned} tests, and one has the number {highest_number}"
            )),
            Some(_) => None,
        }
    }
}

impl TapDocument {
    /// AVA numbers failed hooks and uncaught errors like tests, and leaves them out of its plan.
    /// Nothing is missing then.
    fn has_unplanned_failures(&self, planned: usize) -> bool {
        self.has_totals
            && self.highest_number == self.points
            && (planned + 1..=planned + self.failures).contains(&self.points)
    }
}
