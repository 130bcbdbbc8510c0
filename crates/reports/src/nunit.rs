//! The XML of NUnit 2 and NUnit 3.

use claimgate_model::evidence::Outcome;

use crate::{
    case_result,
    error::ReadError,
    format::ReportFormat,
    model::{Dialect, Report, ReportCase},
    plumbing::{
        ExplanationPart, FailureExplanation, dotnet,
        numbers::{count, millis_of_seconds},
        xml::{self, XmlElement, XmlHandler},
    },
};

impl Dialect {
    /// Its cases have the shape that `plumbing::dotnet` describes. A fixture or namespace whose own
    /// setup or teardown failed has a nameless record, with its full name as the class.
    pub const Nunit: Self = Self::new("NUnit XML");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Nunit,
    recognises: |opening| opening.has_root(NunitReader::ROOTS),
    read: |input| Ok(xml::walk::<NunitReader>(input)?.report),
};

enum NunitElement {
    Run {
        admitted: usize,
        failed: bool,
    },
    Suite,
    Case,
    /// A `<failure>` or a `<reason>`.
    Why,
    Text(ExplanationPart),
    Other,
}

/// A case, or a suite of any kind.
struct NunitTest {
    class: String,
    name: String,
    result: String,
    millis: Option<u32>,
    explanation: FailureExplanation,
    /// Of a suite: it failed after its cases ran, whatever they say.
    failed_in_teardown: bool,
    is_a_fixture: bool,
    failures_before: usize,
}

#[derive(Default)]
struct NunitReader {
    report: Report,
    /// Those that are open, outermost first.
    tests: Vec<NunitTest>,
    assembly: usize,
    framework: String,
    last_class: String,
}

impl XmlHandler for NunitReader {
    type Open = NunitElement;

    const ROOTS: &[&str] = &["test-run", "test-results", "test-suite"];

    fn open(
        &mut self,
        element: &XmlElement<'_>,
        parent: Option<&NunitElement>,
    ) -> Result<NunitElement, ReadError> {
        Ok(match (element.name(), parent) {
            ("test-run" | "test-results", _) => {
                let [failed, failures, errors, result] =
                    element.attributes(["failed", "failures", "errors", "result"])?;
                NunitElement::Run {
                    admitted: count(&failed) + count(&failures) + count(&errors),
                    failed: result.starts_with("Failed"),
                }
            }
            ("test-suite", _) => {
                self.open_test(element)?;
                NunitElement::Suite
            }
            ("test-case", _) => {
                self.open_test(element)?;
                NunitElement::Case
            }
            ("failure" | "reason", Some(NunitElement::Suite | NunitElement::Case)) => {
                NunitElement::Why
            }
            ("message", Some(NunitElement::Why)) => NunitElement::Text(ExplanationPart::Message),
            ("stack-trace", Some(NunitElement::Why)) => NunitElement::Text(ExplanationPart::Trace),
            _ => NunitElement::Other,
        })
    }

    fn close(&mut self, open: NunitElement) -> Result<(), ReadError> {
        match open {
            NunitElement::Case => self.close_case(),
            NunitElement::Suite => self.close_suite(),
            NunitElement::Run { admitted, failed } => {
                self.report.check_totals(admitted, self.report.failures());
                if failed {
                    self.report.check_failed_run();
                }
            }
            _ => {}
        }
        self.report.within_limits()
    }

    fn text(&mut self, within: &NunitElement, piece: &[u8]) {
        if let (NunitElement::Text(part), Some(test)) = (within, self.tests.last_mut()) {
            test.explanation.push(*part, piece);
        }
    }
}

impl NunitReader {
    fn open_test(&mut self, element: &XmlElement<'_>) -> Result<(), ReadError> {
        let [kind, name, full_name, class, method, site, duration, time] = element.attributes([
            "type",
            "name",
            "fullname",
            "classname",
            "methodname",
            "site",
            "duration",
            "time",
        ])?;
        // NUnit 2 has only the full name, and calls it `name`.
        let full_name = match &*full_name {
            "" => &*name,
            given => given,
        };
        let is_an_assembly = kind == "Assembly" || (kind.is_empty() && full_name.ends_with(".dll"));
        if is_an_assembly && element.name() == "test-suite" {
            self.assembly = self.report.open_suite(0, full_name, "");
            self.framework = dotnet::target_framework(full_name).into();
        }
        let (class, name) = match element.name() {
            "test-case" if class.is_empty() => dotnet::split_full_name(full_name),
            "test-case" => (&*class, &*name),
            _ if kind == "Assembly" => ("", ""),
            _ if class.is_empty() => (full_name, ""),
            _ => (&*class, ""),
        };
        self.tests.push(NunitTest {
            class: class.into(),
            name: dotnet::case_name(class, &method, name).into(),
            result: result_word(element)?,
            millis: millis_of_seconds(&duration).or_else(|| millis_of_seconds(&time)),
            explanation: FailureExplanation::default(),
            failed_in_teardown: site == "TearDown",
            is_a_fixture: kind == "TestFixture",
            failures_before: self.report.failures(),
        });
        Ok(())
    }

    fn close_case(&mut self) {
        let Some(test) = self.tests.pop() else { return };
        let verdict = test.explanation.verdict(&test.result);
        self.report.push(ReportCase {
            class: &test.class,
            variant: &self.framework,
            millis: test.millis,
            ..verdict.case(self.assembly, &test.name)
        });
        self.last_class = test.class;
    }

    fn close_suite(&mut self) {
        let Some(suite) = self.tests.pop() else {
            return;
        };
        let cases_explain_it = self.report.failures() > suite.failures_before;
        let failed = !suite.result.is_empty() && case_result::outcome(&suite.result).is_failure();
        if !failed || (cases_explain_it && !suite.failed_in_teardown) {
            return;
        }
        // NUnit 2 names a fixture without its namespace.
        let is_short =
            suite.is_a_fixture && self.last_class.ends_with(&format!(".{}", suite.class));
        let class = if is_short {
            &self.last_class
        } else {
            &suite.class
        };
        let verdict = suite.explanation.verdict(&suite.result);
        self.report.push(ReportCase {
            class,
            variant: &self.framework,
            outcome: Outcome::Error,
            ..verdict.whole(self.assembly)
        });
    }
}

/// One word for all the attributes that tell a result. It is empty when none does.
fn result_word(element: &XmlElement<'_>) -> Result<String, ReadError> {
    let [result, label, executed, success] =
        element.attributes(["result", "label", "executed", "success"])?;
    // Unity writes `Failed(Child)`.
    let result = result.split(['(', ':']).next().unwrap_or_default();
    let is_undecided = result.is_empty() || case_result::outcome(result).proves();
    let word = match &*label {
        "Error" | "Invalid" | "Cancelled" => &label,
        _ if is_undecided && executed.eq_ignore_ascii_case("false") => "skipped",
        _ if is_undecided && success.eq_ignore_ascii_case("false") => "failed",
        _ if result.is_empty() && success.eq_ignore_ascii_case("true") => "passed",
        _ => result,
    };
    Ok(word.into())
}

#[cfg(test)]
mod tests {
    use crate::tests::{results, sample, unplaced_failure};

    #[test]
    fn version_3_has_a_record_for_a_failed_teardown() {
        assert_eq!(
            results(&sample("nunit3.xml")),
            [
                "pass [net8.0] Shop.PayTests Pays",
                "fail [net8.0] Shop.PayTests Rounds(1.5d)",
                "skip [net8.0] Shop.PayTests Refunds",
                "pass [net8.0] Shop.CartTests Empties",
                "error whole [net8.0] Shop.CartTests",
            ]
        );
    }

    #[test]
    fn version_2_has_only_full_names() {
        assert_eq!(
            results(&sample("nunit2.xml")),
            [
                "pass Shop.PayTests Pays",
                "fail Shop.PayTests Rounds(1.5d)",
                "skip Shop.PayTests Refunds",
                "pass Shop.CartTests Empties",
                "error whole Shop.CartTests",
            ]
        );
    }

    #[test]
    fn a_pass_needs_every_attribute_to_agree() {
        for (attributes, expected) in [
            ("", "error a"),
            ("executed='True'", "error a"),
            ("result='Wobbly' success='True'", "error a"),
            ("result='Skipped' label='Invalid'", "error a"),
            ("result='Success' success='False'", "fail a"),
            ("result='Success' executed='False'", "skip a"),
            ("result='Inconclusive' success='False'", "skip a"),
        ] {
            let xml = format!("<test-suite><test-case name='a' {attributes}/></test-suite>");
            assert_eq!(results(&xml), [expected], "{attributes}");
        }
    }

    #[test]
    fn totals_may_admit_what_no_case_shows() {
        assert!(unplaced_failure("<test-run failed='1'/>").is_some());
        assert!(unplaced_failure("<test-run result='Failed'/>").is_some());
    }
}
