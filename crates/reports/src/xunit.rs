//! The XML of xUnit.net, versions 1 to 3.

use std::mem;

use crate::{
    error::ReadError,
    format::ReportFormat,
    model::{Dialect, RecordKind, Report, ReportCase},
    plumbing::{
        ExplanationPart, FailureExplanation, dotnet,
        numbers::{count, millis_of_seconds},
        xml::{self, XmlElement, XmlHandler},
    },
};

impl Dialect {
    /// Its cases have the shape that `plumbing::dotnet` describes. An error outside the tests is a
    /// nameless record, which has a class if it was a class's cleanup that failed.
    pub const Xunit: Self = Self::new("xUnit.net XML");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Xunit,
    recognises: |opening| opening.has_root(XunitReader::ROOTS),
    read: |input| Ok(xml::walk::<XunitReader>(input)?.report),
};

enum XunitElement {
    Assembly {
        admitted: usize,
        failures_before: usize,
    },
    Record(XunitRecord),
    Text(ExplanationPart),
    Other,
}

/// A `<test>`, or an `<error>` outside the tests.
struct XunitRecord {
    class: String,
    name: String,
    result: String,
    role: RecordKind,
    millis: Option<u32>,
}

#[derive(Default)]
struct XunitReader {
    report: Report,
    assembly: usize,
    framework: String,
    explanation: FailureExplanation,
}

impl XmlHandler for XunitReader {
    type Open = XunitElement;

    const ROOTS: &[&str] = &["assemblies", "assembly"];

    fn open(
        &mut self,
        element: &XmlElement<'_>,
        _: Option<&XunitElement>,
    ) -> Result<XunitElement, ReadError> {
        Ok(match element.name() {
            "assembly" => {
                let [path, failed, errors] = element.attributes(["name", "failed", "errors"])?;
                self.assembly = self.report.open_suite(0, &path, "");
                self.framework = dotnet::target_framework(&path).into();
                XunitElement::Assembly {
                    admitted: count(&failed) + count(&errors),
                    failures_before: self.report.failures(),
                }
            }
            "test" => XunitElement::Record(XunitRecord::of_test(element)?),
            "error" => XunitElement::Record(XunitRecord::of_error(element)?),
            "failure" => {
                self.explanation.kind = element.attribute("exception-type")?.into();
                XunitElement::Other
            }
            "message" | "reason" => XunitElement::Text(ExplanationPart::Message),
            "stack-trace" => XunitElement::Text(ExplanationPart::Trace),
            _ => XunitElement::Other,
        })
    }

    fn close(&mut self, open: XunitElement) -> Result<(), ReadError> {
        match open {
            XunitElement::Record(record) => {
                let verdict = mem::take(&mut self.explanation).verdict(&record.result);
                self.report.push(ReportCase {
                    class: &record.class,
                    variant: &self.framework,
                    role: record.role,
                    millis: record.millis,
                    ..verdict.case(self.assembly, &record.name)
                });
            }
            XunitElement::Assembly {
                admitted,
                failures_before,
            } => {
                let shown = self.report.failures() - failures_before;
                self.report.check_totals(admitted, shown);
            }
            _ => {}
        }
        self.report.within_limits()
    }

    fn text(&mut self, within: &XunitElement, piece: &[u8]) {
        if let XunitElement::Text(part) = within {
            self.explanation.push(*part, piece);
        }
    }
}

impl XunitRecord {
    fn of_test(element: &XmlElement<'_>) -> Result<Self, ReadError> {
        let [displayed, class, method, result, time] =
            element.attributes(["name", "type", "method", "result", "time"])?;
        Ok(Self {
            name: dotnet::case_name(&class, &method, &displayed).into(),
            class: class.into(),
            result: result.into(),
            role: RecordKind::Test,
            millis: millis_of_seconds(&time),
        })
    }

    fn of_error(element: &XmlElement<'_>) -> Result<Self, ReadError> {
        let [kind, name] = element.attributes(["type", "name"])?;
        let is_of_a_class = kind == "test-class-cleanup";
        Ok(Self {
            class: if is_of_a_class { &name } else { "" }.into(),
            name: String::new(),
            result: "error".into(),
            role: RecordKind::Whole,
            millis: None,
        })
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{results, sample, unplaced_failure};

    #[test]
    fn tests_and_failed_cleanups_are_read() {
        assert_eq!(
            results(&sample("xunit.xml")),
            [
                "pass [net8.0] Shop.PayTests Pays",
                "fail [net8.0] Shop.PayTests Rounds(cents: 1.5)",
                "skip [net8.0] Shop.PayTests Refunds(Refunds once)",
                "error whole [net8.0] Shop.CartTests",
            ]
        );
    }

    #[test]
    fn a_test_without_a_known_result_is_no_pass() {
        let xml = "<assembly><test name='a'/><test name='b' result='NotRun'/></assembly>";
        assert_eq!(results(xml), ["error a", "skip b"]);
    }

    #[test]
    fn totals_may_admit_what_no_case_shows() {
        assert!(unplaced_failure("<assembly errors='1'/>").is_some());
    }
}
