//! The cases of one report. A million must fit in little memory, so all names share one buffer.

use std::ops::Range;

use claimgate_model::evidence::{Outcome, text::ForeignText};

use super::case::{CaseNote, Dialect, RecordKind, ReportCase};
use crate::{case_result::CaseResult, error::ReadError};

const ABSENT: u32 = u32::MAX;
const MAX_CASES: usize = 20_000_000;
const MAX_NAME_BYTES: usize = 2 << 30;

/// A piece of `Report::names`.
#[derive(Clone, Copy, Debug, Default)]
pub struct NameSpan(u32, u32);

/// A `<testsuite>`, a test binary, a Go package, or a TAP test with subtests.
#[derive(Clone, Debug, Default)]
pub struct ReportSuite {
    pub name: NameSpan,
    pub file: NameSpan,
    pub parent: Option<usize>,
    /// The runner said that it left cases out.
    pub filtered: bool,
    /// Its tests printed lines that look like results.
    pub imitated: bool,
    /// It holds doc tests.
    pub documentation: bool,
    /// It is the first of a new runner invocation in this log.
    pub starts_invocation: bool,
}

/// Consecutive cases with the same suite, class, file and variant.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct CaseGroup {
    suite: u32,
    pub(super) class: NameSpan,
    file: NameSpan,
    variant: NameSpan,
    pub(super) first: u32,
}

#[derive(Clone, Debug)]
pub(super) struct StoredCase {
    pub(super) name: NameSpan,
    millis: u32,
    note: u32,
    outcome: Outcome,
    role: RecordKind,
    flaky: bool,
}

#[derive(Debug)]
pub struct Report {
    pub dialect: Dialect,
    /// The first stands for the report itself.
    pub suites: Vec<ReportSuite>,
    /// The report admits a failure that no case shows.
    pub unplaced_failure: Option<ForeignText>,
    names: String,
    pub(super) groups: Vec<CaseGroup>,
    pub(super) cases: Vec<StoredCase>,
    notes: Vec<CaseNote>,
    failures: usize,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            dialect: Dialect::Junit,
            suites: vec![ReportSuite::default()],
            unplaced_failure: None,
            names: String::new(),
            groups: Vec::new(),
            cases: Vec::new(),
            notes: Vec::new(),
            failures: 0,
        }
    }
}

/// Writing, which the formats do.
impl Report {
    /// Readers ask as they go, which keeps every position within 32 bits.
    pub fn within_limits(&self) -> Result<(), ReadError> {
        self.within_limits_with(0)
    }

    /// For a reader that holds `pending` cases back.
    pub fn within_limits_with(&self, pending: usize) -> Result<(), ReadError> {
        let records = self.cases.len().max(self.suites.len()).max(pending);
        if records > MAX_CASES || self.names.len() > MAX_NAME_BYTES {
            let gibibytes = MAX_NAME_BYTES >> 30;
            return Err(ReadError::Refused(format!(
                "it is above the limit of {MAX_CASES} cases or {gibibytes} GiB of names"
            )));
        }
        Ok(())
    }

    pub fn keep(&mut self, text: &str) -> NameSpan {
        let start = self.names.len();
        self.names.push_str(text);
        NameSpan(start as u32, self.names.len() as u32)
    }

    pub fn open_suite(&mut self, parent: usize, name: &str, file: &str) -> usize {
        let (name, file) = (self.keep(name), self.keep(file));
        self.suites.push(ReportSuite {
            name,
            file,
            parent: Some(parent),
            ..ReportSuite::default()
        });
        self.suites.len() - 1
    }

    pub fn push(&mut self, case: ReportCase<'_>) {
        let last = self.groups.last();
        if !last.is_some_and(|group| self.belongs(&case, group)) {
            let group = self.group_for(&case, last.copied().unwrap_or_default());
            self.groups.push(group);
        }
        self.store(&case);
    }

    fn belongs(&self, case: &ReportCase<'_>, group: &CaseGroup) -> bool {
        group.suite as usize == case.suite
            && self.holds(group.class, case.class)
            && self.holds(group.file, case.file)
            && self.holds(group.variant, case.variant)
    }

    fn holds(&self, span: NameSpan, text: &str) -> bool {
        let kept = &self.names.as_bytes()[span.0 as usize..span.1 as usize];
        kept.len() == text.len() && (text.is_empty() || kept == text.as_bytes())
    }

    /// A group that starts with the next case, and shares what text it can with `previous`.
    pub(super) fn group_for(&mut self, case: &ReportCase<'_>, previous: CaseGroup) -> CaseGroup {
        CaseGroup {
            suite: case.suite as u32,
            class: self.keep_unless_held(case.class, previous.class),
            file: self.keep_unless_held(case.file, previous.file),
            variant: self.keep_unless_held(case.variant, previous.variant),
            first: self.cases.len() as u32,
        }
    }

    fn keep_unless_held(&mut self, text: &str, span: NameSpan) -> NameSpan {
        if self.holds(span, text) {
            span
        } else {
            self.keep(text)
        }
    }

    /// Adds a case to the last group.
    pub(super) fn store(&mut self, case: &ReportCase<'_>) {
        // jest-junit gives each case its own name as its class.
        let class = self.groups.last().map(|group| group.class);
        let stored = StoredCase {
            name: self.keep_unless_held(case.name, class.unwrap_or_default()),
            millis: case.millis.unwrap_or(ABSENT),
            note: self.keep_note(case.note),
            outcome: case.outcome,
            role: case.role,
            flaky: case.flaky && case.outcome.proves(),
        };
        self.failures += usize::from(case.outcome.is_failure());
        self.cases.push(stored);
    }

    fn keep_note(&mut self, note: Option<&CaseNote>) -> u32 {
        let Some(note) = note else { return ABSENT };
        if self.notes.last() != Some(note) {
            self.notes.push(note.clone());
        }
        self.notes.len() as u32 - 1
    }

    /// Takes back passes, when the report tells later that they were none.
    pub(crate) fn withdraw_passes(
        &mut self,
        positions: impl IntoIterator<Item = usize>,
        instead: &CaseResult,
    ) {
        for position in positions {
            if self.cases[position].outcome.proves() {
                let note = self.keep_note(instead.note.as_ref());
                let case = &mut self.cases[position];
                (case.outcome, case.note, case.flaky) = (instead.outcome, note, false);
                self.failures += usize::from(instead.outcome.is_failure());
            }
        }
    }

    /// Notes a failure that no case shows. The first one stays.
    pub fn admit(&mut self, failure: &str) {
        self.unplaced_failure
            .get_or_insert_with(|| ForeignText::new(failure));
    }

    /// Compares the failures that totals admit with those that the cases under them show.
    pub fn check_totals(&mut self, admitted: usize, shown: usize) {
        if admitted > shown {
            self.admit(&format!(
                "the report's totals admit {admitted} failures or errors, and its cases show \
                 {shown}"
            ));
        }
    }

    /// Notes that the runner stopped early, so that no file is known to have run whole.
    pub fn stop_early(&mut self, cause: &str) {
        self.admit(cause);
        self.suites[0].filtered = true;
    }
}

/// Reading.
impl Report {
    pub fn text(&self, span: NameSpan) -> &str {
        self.names
            .get(span.0 as usize..span.1 as usize)
            .unwrap_or_default()
    }

    /// How many cases failed, timed out or errored.
    pub fn failures(&self) -> usize {
        self.failures
    }

    pub fn name_at(&self, position: usize) -> &str {
        self.text(self.cases[position].name)
    }

    pub fn case_count(&self) -> usize {
        self.cases.len()
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// The positions of a group's cases. There is at least one.
    pub fn positions(&self, group: usize) -> Range<usize> {
        let next = self.groups.get(group + 1);
        let end = next.map_or(self.cases.len(), |next| next.first as usize);
        self.groups[group].first as usize..end
    }

    pub fn case(&self, group: usize, position: usize) -> ReportCase<'_> {
        let (group, stored) = (&self.groups[group], &self.cases[position]);
        ReportCase {
            suite: group.suite as usize,
            class: self.text(group.class),
            file: self.text(group.file),
            name: self.text(stored.name),
            variant: self.text(group.variant),
            outcome: stored.outcome,
            role: stored.role,
            flaky: stored.flaky,
            millis: Some(stored.millis).filter(|&millis| millis != ABSENT),
            note: self.notes.get(stored.note as usize),
        }
    }

    pub fn outcomes(&self, positions: Range<usize>) -> impl Iterator<Item = Outcome> {
        self.cases[positions].iter().map(|case| case.outcome)
    }

    pub fn cases_of(&self, group: usize) -> impl Iterator<Item = ReportCase<'_>> {
        self.positions(group)
            .map(move |position| self.case(group, position))
    }

    pub fn cases(&self) -> impl Iterator<Item = ReportCase<'_>> {
        (0..self.groups.len()).flat_map(|group| self.cases_of(group))
    }

    pub fn suite_name(&self, suite: usize) -> &str {
        self.text(self.suites[suite].name)
    }

    /// A suite and those around it, innermost first, without the report itself.
    pub fn ancestry(&self, suite: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(suite), |&suite| self.suites[suite].parent)
            .filter(|&suite| suite != 0)
    }
}
