//! One result, and what kind of report it comes from.

use claimgate_model::evidence::{Outcome, Replays, Symptom, text::ForeignText};

/// Which program wrote a report, as far as the report says. Each format's file declares its own
/// dialects as constants, and says there what the class, name, file and suites of a case hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// It is shown to users, and tells this dialect from every other.
    description: &'static str,
    pub suites: SuiteMeaning,
    /// It shows a failed attempt as a bare case, so a repeated pass is a flaky one.
    pub hides_attempts: bool,
}

/// Whether a report's suites are the groups that the source declares.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SuiteMeaning {
    Groups,
    /// The outermost is the file, and the others are groups.
    GroupsInAFile,
    /// They are, for a case without a class.
    GroupsOrClass,
    /// One for a file or a run, with the groups in the class or name.
    Flat,
    Unknown,
}

impl Dialect {
    pub(crate) const fn new(description: &'static str) -> Self {
        Self::with(description, SuiteMeaning::GroupsOrClass)
    }

    pub(crate) const fn with(description: &'static str, suites: SuiteMeaning) -> Self {
        Self {
            description,
            suites,
            hides_attempts: false,
        }
    }

    pub(crate) const fn hiding_attempts(self) -> Self {
        Self {
            hides_attempts: true,
            ..self
        }
    }

    pub fn describe(self) -> &'static str {
        self.description
    }
}

/// What a record stands for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum RecordKind {
    #[default]
    Test,
    /// A file, class or binary, and so each of its cases that has no result of its own.
    Whole,
    /// A group's own pass, which says nothing that its tests do not.
    Group,
    /// The totals admit a failure that may be this group's.
    MayHaveFailed,
}

/// What a report says about a failure or a skip.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CaseNote {
    pub symptom: Symptom,
    /// Source files that its text mentions.
    pub mentions: Vec<ForeignText>,
    pub replays: Option<Replays>,
}

impl CaseNote {
    /// node reports a test whose hook or group failed as a failure of that test.
    pub fn is_of_a_hook(&self) -> bool {
        let kind = self.symptom.kind.as_ref().map(ForeignText::as_str);
        matches!(kind, Some("hookFailed" | "cancelledByParent"))
    }
}

/// One result.
#[derive(Clone, Copy, Debug)]
pub struct ReportCase<'a> {
    pub suite: usize,
    pub class: &'a str,
    pub file: &'a str,
    pub name: &'a str,
    /// Which of several runs of the same case this is: a Playwright project, a .NET target
    /// framework, a browser. Empty where the report names none.
    pub variant: &'a str,
    pub outcome: Outcome,
    pub role: RecordKind,
    pub flaky: bool,
    pub millis: Option<u32>,
    pub note: Option<&'a CaseNote>,
}

impl<'a> ReportCase<'a> {
    pub fn new(suite: usize, name: &'a str, outcome: Outcome) -> Self {
        Self {
            suite,
            class: "",
            file: "",
            name,
            variant: "",
            outcome,
            role: RecordKind::Test,
            flaky: false,
            millis: None,
            note: None,
        }
    }

    /// An error outside the tests that names no file, class or suite, such as an unhandled rejection.
    pub fn is_of_the_run(&self) -> bool {
        let has_no_place = self.suite == 0 && self.class.is_empty() && self.file.is_empty();
        self.role == RecordKind::Whole && self.outcome.is_failure() && has_no_place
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
