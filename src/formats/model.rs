//! A report as it was read, whatever its format. A million cases must fit in little memory, so
//! all names share one buffer.

use std::ops::Range;

use crate::evidence::{Outcome, Replays, Symptom, text::ForeignText};

/// Which program wrote a report, as far as the report says. Each format's file declares its own
/// dialects as constants, and says there what the class, name, file and suites of a case hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect(&'static str);

impl Dialect {
    /// The description is shown to users, and tells this dialect from every other.
    pub(super) const fn new(description: &'static str) -> Self {
        Self(description)
    }

    pub fn describe(self) -> &'static str {
        self.0
    }
}

/// A piece of `Report::names`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Span(u32, u32);

/// What a record stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Test,
    /// A file, class or binary, and so each of its cases that has no result of its own.
    Whole,
    /// A group's own pass, which says nothing that its tests do not.
    Group,
    /// The totals admit a failure that may be this group's.
    Suspect,
}

/// A `<testsuite>`, a test binary, a Go package, or a TAP test with subtests.
#[derive(Clone, Debug, Default)]
pub struct Suite {
    pub name: Span,
    pub file: Span,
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
#[derive(Clone, Debug)]
struct Group {
    suite: u32,
    class: Span,
    file: Span,
    variant: Span,
    first: u32,
}

#[derive(Clone, Debug)]
struct Stored {
    name: Span,
    millis: u32,
    note: u32,
    outcome: Outcome,
    role: Role,
    flaky: bool,
}

/// What a report says about a failure or a skip.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Note {
    pub symptom: Symptom,
    /// Source files that its text mentions.
    pub mentions: Vec<ForeignText>,
    pub replays: Option<Replays>,
}

/// One result.
#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    pub suite: usize,
    pub class: &'a str,
    pub file: &'a str,
    pub name: &'a str,
    /// Which of several runs of the same case this is: a Playwright project, a .NET target
    /// framework, a browser. Empty where the report has only one.
    pub variant: &'a str,
    pub outcome: Outcome,
    pub role: Role,
    pub flaky: bool,
    pub millis: Option<u32>,
    pub note: Option<&'a Note>,
}

impl<'a> Case<'a> {
    pub fn new(suite: usize, name: &'a str, outcome: Outcome) -> Self {
        Self {
            suite,
            class: "",
            file: "",
            name,
            variant: "",
            outcome,
            role: Role::Test,
            flaky: false,
            millis: None,
            note: None,
        }
    }

    /// The name as the report gives it, for a case that has no file.
    pub fn shown(&self) -> ForeignText {
        if self.name.is_empty() && self.class.is_empty() {
            ForeignText::new("a whole test binary")
        } else if self.name.contains(self.class) {
            ForeignText::new(self.name)
        } else {
            ForeignText::new(&format!("{} {}", self.class, self.name))
        }
    }
}

#[derive(Debug)]
pub struct Report {
    pub dialect: Dialect,
    /// The first stands for the report itself.
    pub suites: Vec<Suite>,
    /// The report admits a failure that no case shows.
    pub hidden_failure: Option<ForeignText>,
    names: String,
    groups: Vec<Group>,
    cases: Vec<Stored>,
    notes: Vec<Note>,
}

const ABSENT: u32 = u32::MAX;
pub const MAX_CASES: usize = 20_000_000;
pub const MAX_NAME_BYTES: usize = 2 << 30;

impl Report {
    pub fn new(dialect: Dialect) -> Self {
        let suites = vec![Suite::default()];
        Self {
            dialect,
            suites,
            hidden_failure: None,
            names: String::new(),
            groups: Vec::new(),
            cases: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Readers stop once this is true, which keeps every position within 32 bits.
    pub fn is_too_large(&self) -> bool {
        self.cases.len().max(self.suites.len()) > MAX_CASES || self.names.len() > MAX_NAME_BYTES
    }

    pub fn keep(&mut self, text: &str) -> Span {
        let start = self.names.len();
        self.names.push_str(text);
        Span(start as u32, self.names.len() as u32)
    }

    pub fn text(&self, span: Span) -> &str {
        self.names
            .get(span.0 as usize..span.1 as usize)
            .unwrap_or_default()
    }

    pub fn open_suite(&mut self, parent: usize, name: &str, file: &str) -> usize {
        let (name, file) = (self.keep(name), self.keep(file));
        self.suites.push(Suite {
            name,
            file,
            parent: Some(parent),
            ..Suite::default()
        });
        self.suites.len() - 1
    }

    pub fn push(&mut self, case: Case<'_>) {
        let name = self.keep(case.name);
        let last = self.groups.last().cloned();
        let same = |span: Option<Span>, text: &str| span.filter(|&span| self.text(span) == text);
        let class = same(last.as_ref().map(|group| group.class), case.class);
        let file = same(last.as_ref().map(|group| group.file), case.file);
        let variant = same(last.as_ref().map(|group| group.variant), case.variant);
        if class.is_none()
            || variant.is_none()
            || file.is_none()
            || last.is_none_or(|group| group.suite as usize != case.suite)
        {
            let class = class
                .or(same(Some(name), case.class))
                .unwrap_or_else(|| self.keep(case.class));
            let file = file.unwrap_or_else(|| self.keep(case.file));
            let variant = variant.unwrap_or_else(|| self.keep(case.variant));
            self.groups.push(Group {
                suite: case.suite as u32,
                class,
                file,
                variant,
                first: self.cases.len() as u32,
            });
        }
        let note = case.note.map_or(ABSENT, |note| {
            if self.notes.last() != Some(note) {
                self.notes.push(note.clone());
            }
            self.notes.len() as u32 - 1
        });
        let Case {
            outcome,
            role,
            flaky,
            ..
        } = case;
        self.cases.push(Stored {
            name,
            millis: case.millis.unwrap_or(ABSENT),
            note,
            outcome,
            role,
            flaky,
        });
    }

    pub fn len(&self) -> usize {
        self.cases.len()
    }

    pub fn group_count(&self) -> usize {
        self.groups.len()
    }

    /// The positions of a group's cases. There is at least one.
    pub fn positions(&self, group: usize) -> Range<usize> {
        self.groups[group].first as usize
            ..self
                .groups
                .get(group + 1)
                .map_or(self.cases.len(), |next| next.first as usize)
    }

    pub fn case(&self, group: usize, position: usize) -> Case<'_> {
        let (group, stored) = (&self.groups[group], &self.cases[position]);
        Case {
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

    pub fn cases_of(&self, group: usize) -> impl Iterator<Item = Case<'_>> {
        self.positions(group)
            .map(move |position| self.case(group, position))
    }

    pub fn cases(&self) -> impl Iterator<Item = Case<'_>> {
        (0..self.groups.len()).flat_map(|group| self.cases_of(group))
    }

    /// One case for each class, and every case that has none.
    pub fn samples(&self) -> impl Iterator<Item = Case<'_>> {
        (0..self.groups.len()).flat_map(|group| {
            let classless = self.text(self.groups[group].class).is_empty();
            self.cases_of(group)
                .take(if classless { usize::MAX } else { 1 })
        })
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
