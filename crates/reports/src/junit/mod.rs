//! JUnit XML. It has no specification, so each runner writes its own dialect.

mod case;
mod dialects;
mod never_ran;
mod suite;
#[cfg(test)]
mod tests;

use std::mem;

use claimgate_model::evidence::Outcome;

use self::{
    case::{CaseChild, OpenCase},
    never_ran::NeverRan,
    suite::{NodeTotals, ShownCounts, SuiteTotals, TapOutput},
};
use crate::{
    case_result::{self, FailureText},
    error::ReadError,
    format::ReportFormat,
    model::{Dialect, Report, ReportCase},
    plumbing::{
        Excerpt,
        xml::{self, XmlElement, XmlHandler, take_text},
    },
};

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Junit,
    recognises: |opening| opening.has_root(JunitReader::ROOTS),
    read: |input| xml::walk(input).map(JunitReader::finish),
};

enum JunitElement {
    Suite(Box<OpenSuite>),
    Case,
    /// A child of a case or suite that is or may be a result.
    Child(CaseChild),
    /// Inside such a child, whose text it adds to.
    StackTrace,
    /// The `<system-out>` of a suite.
    SuiteOutput,
    /// Output, or something inside a result. Nothing in it is a result.
    Opaque,
    Other,
}

struct OpenSuite {
    outer: usize,
    totals: SuiteTotals,
    cases_before: usize,
    failures_before: usize,
}

/// The result element that is being read. Its buffers are reused.
#[derive(Default)]
struct OpenChild {
    name: String,
    kind: String,
    message: String,
    text: Excerpt,
}

#[derive(Default)]
struct JunitReader {
    report: Report,
    suite: usize,
    suite_depth: usize,
    root_has_an_id: bool,
    variant: String,
    /// Cypress names the spec only on the empty suite that comes first.
    spec: String,
    in_case: bool,
    case: OpenCase,
    child: OpenChild,
    /// Failure and error elements so far, since totals count those.
    failures_shown: usize,
    expected_failures: usize,
    node: NodeTotals,
    tap: TapOutput,
    never_ran: NeverRan,
}

impl XmlHandler for JunitReader {
    type Open = JunitElement;

    const ROOTS: &[&str] = &["testsuites", "testsuite"];

    #[inline]
    fn open(
        &mut self,
        element: &XmlElement<'_>,
        parent: Option<&JunitElement>,
    ) -> Result<JunitElement, ReadError> {
        match (element.name(), parent) {
            ("testcase", _) if self.in_case => {
                Err(element.malformed("a <testcase> is inside another"))
            }
            ("testcase", _) => {
                self.in_case = true;
                self.case.begin(element)?;
                Ok(JunitElement::Case)
            }
            ("testsuites" | "testsuite", _) if !self.in_case => self.open_suite(element),
            ("stackTrace", Some(JunitElement::Child(_))) => Ok(JunitElement::StackTrace),
            (
                _,
                Some(
                    JunitElement::Child(_)
                    | JunitElement::StackTrace
                    | JunitElement::SuiteOutput
                    | JunitElement::Opaque,
                ),
            ) => Ok(JunitElement::Opaque),
            ("system-out", Some(JunitElement::Suite(_))) => Ok(JunitElement::SuiteOutput),
            ("system-out" | "system-err", _) => Ok(JunitElement::Opaque),
            (_, Some(parent)) if self.in_case => self.open_in_case(element, parent),
            (_, Some(JunitElement::Suite(_))) => self.open_in_suite(element),
            _ => Ok(JunitElement::Other),
        }
    }

    fn close(&mut self, open: JunitElement) -> Result<(), ReadError> {
        match open {
            JunitElement::Case => self.close_case(),
            JunitElement::Child(child) => self.close_child(child),
            JunitElement::Suite(suite) => self.close_suite(&suite),
            _ => return Ok(()),
        }
        self.report.within_limits()
    }

    fn text(&mut self, within: &JunitElement, piece: &[u8]) {
        match within {
            JunitElement::Child(_) | JunitElement::StackTrace => self.child.text.push(piece),
            JunitElement::SuiteOutput if self.report.dialect == Dialect::ProveJunit => {
                self.tap.push(piece)
            }
            _ => {}
        }
    }

    fn comment(&mut self, text: &str) {
        if self.node.comment(text) {
            self.report.dialect = Dialect::Node;
        }
    }
}

impl JunitReader {
    fn finish(mut self) -> Report {
        let unexpected = self.failures_shown.saturating_sub(self.expected_failures);
        self.never_ran.apply(&mut self.report);
        self.node.check(&mut self.report, unexpected);
        self.report
    }

    fn open_suite(&mut self, element: &XmlElement<'_>) -> Result<JunitElement, ReadError> {
        if self.report.dialect == Dialect::Junit && self.suite_depth < 2 {
            self.report.dialect = dialects::of_suite(element, self.root_has_an_id)?;
        }
        self.suite_depth += 1;
        let outer = self.suite;
        if element.name() == "testsuite" {
            self.enter_suite(element)?;
        } else {
            self.root_has_an_id = element.has_attribute("id");
            self.spec.clear();
            let [name, time] = element.attributes(["name", "time"])?;
            self.never_ran.open_root(&name, !time.is_empty());
        }
        Ok(JunitElement::Suite(Box::new(OpenSuite {
            outer,
            totals: SuiteTotals::of(element)?,
            cases_before: self.report.case_count(),
            failures_before: self.failures_shown,
        })))
    }

    fn enter_suite(&mut self, element: &XmlElement<'_>) -> Result<(), ReadError> {
        let [name, file, filepath, host] =
            element.attributes(["name", "file", "filepath", "hostname"])?;
        self.never_ran
            .open_suite(&self.report, &name, !host.is_empty());
        match self.report.dialect {
            Dialect::Playwright => self.variant = host.into(),
            Dialect::Karma => self.variant = name.to_string(),
            Dialect::Mocha if name == "Root Suite" => self.spec = file.to_string(),
            _ => {}
        }
        let files = [&*file, &*filepath, &self.spec];
        let file = files.into_iter().find(|file| !file.is_empty());
        self.suite = self
            .report
            .open_suite(self.suite, &name, file.unwrap_or_default());
        Ok(())
    }

    fn close_suite(&mut self, open: &OpenSuite) {
        self.suite_depth -= 1;
        let suite = mem::replace(&mut self.suite, open.outer);
        let cases = open.cases_before..self.report.case_count();
        let shown = ShownCounts {
            cases: cases.len(),
            failures: self.failures_shown - open.failures_before,
        };
        open.totals.check(&mut self.report, shown);
        if suite == open.outer {
            return;
        }
        self.node.suite(suite, shown);
        if let Some(total) = open.totals.tests {
            never_ran::check_total(&mut self.report, suite, cases.clone(), total);
        }
        if shown.failures == 0 {
            open.totals
                .add_unlisted_skips(&mut self.report, suite, shown);
        }
        if self.report.dialect == Dialect::ProveJunit {
            mem::take(&mut self.tap).apply(&mut self.report, suite, cases);
        }
    }

    fn open_in_suite(&mut self, element: &XmlElement<'_>) -> Result<JunitElement, ReadError> {
        let name = element.name();
        let letters = name.to_ascii_lowercase().replace(['-', '_'], "");
        if matches!(&*letters, "test" | "case" | "testcase" | "testresult") {
            let cause = format!("<{name}> may be a result, and is no <testcase>");
            return Err(element.malformed(cause));
        }
        match case_result::known(name) {
            Some(outcome) if !outcome.proves() && name != "warning" => {
                self.open_child(element, CaseChild::Result(outcome))
            }
            _ => Ok(JunitElement::Other),
        }
    }

    fn open_in_case(
        &mut self,
        element: &XmlElement<'_>,
        parent: &JunitElement,
    ) -> Result<JunitElement, ReadError> {
        let name = element.name();
        // pytest's properties are the test's own data, and its results are always elements.
        if name == "property" {
            let [name, value] = element.attributes(["name", "value"])?;
            if self.report.dialect != Dialect::Pytest {
                self.case.property(&name, value.trim());
            }
            return Ok(JunitElement::Opaque);
        }
        let counts = matches!(parent, JunitElement::Case) || matches!(name, "failure" | "error");
        match CaseChild::named(name).filter(|_| counts) {
            Some(child) => self.open_child(element, child),
            None => Ok(JunitElement::Other),
        }
    }

    fn open_child(
        &mut self,
        element: &XmlElement<'_>,
        child: CaseChild,
    ) -> Result<JunitElement, ReadError> {
        let [kind, message] = element.attributes(["type", "message"])?;
        element.name().clone_into(&mut self.child.name);
        (*kind).clone_into(&mut self.child.kind);
        (*message).clone_into(&mut self.child.message);
        Ok(JunitElement::Child(child))
    }

    fn close_child(&mut self, child: CaseChild) {
        let told = FailureText {
            trace: &take_text(&mut self.child.text),
            kind: &self.child.kind,
            message: &self.child.message,
        };
        self.failures_shown += usize::from(match child {
            CaseChild::Result(outcome) => outcome.is_failure(),
            CaseChild::Flake | CaseChild::Rerun => true,
            CaseChild::Word | CaseChild::Unknown => false,
        });
        if self.in_case {
            self.case.child(child, &self.child.name, told);
        } else if let CaseChild::Result(outcome) = child {
            let class = self.report.suite_name(self.suite).to_owned();
            self.report.push(ReportCase {
                class: &class,
                variant: &self.variant,
                ..case::failure(outcome, told).whole(self.suite)
            });
        }
    }

    fn close_case(&mut self) {
        self.in_case = false;
        self.expected_failures += usize::from(self.case.failed_as_expected());
        self.failures_shown += usize::from(self.case.fails_without_an_element());
        let case = self.case.result(self.suite, &self.variant);
        let is_blank = case.name.is_empty() && case.outcome == Outcome::Pass;
        if is_blank && self.report.dialect == Dialect::Pytest {
            // pytest was interrupted in this test, and the rest never ran.
            self.report.suites[self.suite].filtered = true;
        } else {
            self.never_ran
                .case(self.report.case_count(), case.class, &self.case.time);
            self.report.push(dialects::outside_the_tests(case));
        }
    }
}
