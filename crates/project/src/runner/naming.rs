//! How a runner's cases are named, in reports, in sources and in claims.

use claimgate_model::evidence::{RepoPath, text::on_one_line};
use claimgate_reports::model::{RecordKind, Report, ReportCase};

use super::{CaseName, NameSegment, NameStyle, Placement, RunnerView};

/// A reported case, with the file that it is being named for.
#[derive(Clone, Copy)]
pub struct PlacedCase<'a, 'r> {
    pub file: &'a RepoPath,
    pub report: &'r Report,
    pub case: ReportCase<'r>,
    pub placement: &'a Placement,
}

pub struct CaseNaming {
    /// Splits a reported case's name into the groups around it and the test.
    pub name: for<'r> fn(&RunnerView<'_>, &PlacedCase<'_, 'r>) -> CaseName<'r>,
    pub style: NameStyle,
    /// A claim's case in a file, spelled as `name` would spell it.
    pub selector: fn(&RunnerView<'_>, &RepoPath, &str) -> String,
    /// Whether a glance at a file's text shows that it defines no test but these, each of which is
    /// given once. That spares parsing the file.
    pub are_all_tests: fn(&RunnerView<'_>, &RepoPath, &[&[NameSegment<'_>]]) -> bool,
    /// Whether a reported name is plainly a function's own, such as that of an inherited test, and
    /// so is not another name for a test of the file.
    pub is_a_function_name: fn(&str) -> bool,
    /// Whether reports give tests by their titles, so that a title can be searched for.
    pub is_by_title: bool,
}

impl CaseNaming {
    /// `Class::name`: the end of the reported class, and the name without its parameters.
    pub const BY_CLASS: Self = Self::new(by_class, NameStyle::CLASSES);
    /// `group > title`, where the report's suites are the groups.
    pub const BY_SUITES: Self = Self::new(by_suites, NameStyle::TITLES);

    /// A claim's case is taken as it is written.
    pub const fn new(
        name: for<'r> fn(&RunnerView<'_>, &PlacedCase<'_, 'r>) -> CaseName<'r>,
        style: NameStyle,
    ) -> Self {
        Self {
            name,
            style,
            selector: |_, _, case| case.into(),
            are_all_tests: |_, _, _| false,
            is_a_function_name: |_| false,
            is_by_title: false,
        }
    }

    pub const fn with_selector(
        self,
        selector: fn(&RunnerView<'_>, &RepoPath, &str) -> String,
    ) -> Self {
        Self { selector, ..self }
    }

    /// For titles, in which any white space counts as one space.
    pub const fn on_one_line(self) -> Self {
        self.with_selector(|_, _, case| on_one_line(case))
    }
}

fn by_class<'r>(_: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let ReportCase { class, name, .. } = placed.case;
    let own_class = class.rsplit(['.', ':']).next().unwrap_or_default();
    let has_a_class = !own_class.is_empty() && class != name;
    let unqualified = name
        .strip_prefix(class)
        .and_then(|rest| rest.strip_prefix('.'));
    let test = NameSegment::with_parameters(unqualified.unwrap_or(name), &['[', '(']);
    let class = has_a_class.then(|| NameSegment::plain(own_class));
    CaseName::of(class.into_iter().chain([test]))
}

fn by_suites<'r>(_: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let (report, case) = (placed.report, &placed.case);
    let is_a_group = |&suite: &usize| {
        let name = report.suite_name(suite);
        !name.is_empty() && name != report.text(report.suites[suite].file)
    };
    let groups = report.ancestry(case.suite).filter(is_a_group);
    let mut names = Vec::from_iter(groups.map(|suite| report.suite_name(suite)));
    names.reverse();
    if case.role != RecordKind::Whole || !case.name.is_empty() {
        names.push(case.name);
    }
    CaseName::plain(names)
}
