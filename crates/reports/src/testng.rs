//! TestNG's `testng-results.xml`.

use std::mem;

use claimgate_model::evidence::{Outcome, text::ForeignText};
use foldhash::HashSet;

use crate::{
    case_result::CaseResult,
    error::ReadError,
    format::ReportFormat,
    model::{Dialect, RecordKind, Report, ReportCase},
    plumbing::{
        Excerpt, ExplanationPart, FailureExplanation,
        numbers::count,
        xml::{self, XmlElement, XmlHandler},
    },
};

impl Dialect {
    /// The suite is a `<test>` of `testng.xml`, and the class is `package.Class$Nested`. The name is
    /// the method, with a data provider's values in brackets: `isOdd[1, true]`. A hook that failed
    /// is a nameless record for its class.
    pub const Testng: Self = Self::new("TestNG results");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Testng,
    recognises: |opening| opening.has_root(TestngReader::ROOTS),
    read: |input| Ok(xml::walk::<TestngReader>(input)?.report),
};

enum TestngElement {
    Results { admitted: usize },
    Class,
    Method(OpenMethod),
    Value,
    Text(ExplanationPart),
    Other,
}

struct OpenMethod {
    name: String,
    status: String,
    kind: MethodKind,
    millis: Option<u32>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum MethodKind {
    Test,
    Hook,
    /// An attempt that failed and was tried again.
    Retried,
}

struct TestngMethod {
    name: String,
    verdict: CaseResult,
    kind: MethodKind,
    millis: Option<u32>,
}

#[derive(Default)]
struct TestngReader {
    report: Report,
    suite: usize,
    class: String,
    /// Those of the open class. Attempts come in any order.
    methods: Vec<TestngMethod>,
    explanation: FailureExplanation,
    values: Vec<String>,
    value: Excerpt,
}

impl XmlHandler for TestngReader {
    type Open = TestngElement;

    const ROOTS: &[&str] = &["testng-results"];

    fn open(
        &mut self,
        element: &XmlElement<'_>,
        parent: Option<&TestngElement>,
    ) -> Result<TestngElement, ReadError> {
        Ok(match (element.name(), parent) {
            ("testng-results", _) => TestngElement::Results {
                admitted: count(&element.attribute("failed")?),
            },
            ("test", _) => {
                self.suite = self.report.open_suite(0, &element.attribute("name")?, "");
                TestngElement::Other
            }
            ("class", _) => {
                self.class = element.attribute("name")?.into();
                TestngElement::Class
            }
            ("test-method", Some(TestngElement::Class)) => {
                TestngElement::Method(OpenMethod::of(element)?)
            }
            ("test-method", _) => return Err(element.malformed("a <test-method> is in no <class>")),
            ("exception", _) => {
                self.explanation.kind = element.attribute("class")?.into();
                TestngElement::Other
            }
            ("value", _) => TestngElement::Value,
            ("message", _) => TestngElement::Text(ExplanationPart::Message),
            ("full-stacktrace", _) => TestngElement::Text(ExplanationPart::Trace),
            _ => TestngElement::Other,
        })
    }

    fn close(&mut self, open: TestngElement) -> Result<(), ReadError> {
        match open {
            TestngElement::Value => {
                let value = ForeignText::new(&self.value.take());
                self.values.push(value.to_string());
            }
            TestngElement::Method(method) => self.close_method(method),
            TestngElement::Class => self.close_class(),
            TestngElement::Results { admitted } => {
                self.report.check_totals(admitted, self.report.failures())
            }
            _ => {}
        }
        self.report
            .within_limits_with(self.methods.len().max(self.values.len()))
    }

    fn text(&mut self, within: &TestngElement, piece: &[u8]) {
        match within {
            TestngElement::Text(part) => self.explanation.push(*part, piece),
            TestngElement::Value => self.value.push(piece),
            _ => {}
        }
    }
}

fn without_values(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

impl OpenMethod {
    fn of(element: &XmlElement<'_>) -> Result<Self, ReadError> {
        let [name, status, is_hook, retried, millis] =
            element.attributes(["name", "status", "is-config", "retried", "duration-ms"])?;
        let kind = match (&*is_hook, &*retried) {
            ("true", _) => MethodKind::Hook,
            (_, "true") => MethodKind::Retried,
            _ => MethodKind::Test,
        };
        Ok(Self {
            name: name.into(),
            status: status.into(),
            kind,
            millis: millis.parse().ok(),
        })
    }
}

impl TestngReader {
    fn close_method(&mut self, method: OpenMethod) {
        let name = match mem::take(&mut self.values) {
            values if values.is_empty() => method.name,
            values => format!("{}[{}]", method.name, values.join(", ")),
        };
        self.methods.push(TestngMethod {
            name,
            verdict: mem::take(&mut self.explanation).verdict(&method.status),
            kind: method.kind,
            millis: method.millis,
        });
    }

    fn close_class(&mut self) {
        let methods = mem::take(&mut self.methods);
        let names_of = |kind: MethodKind| -> HashSet<&str> {
            let of_kind = methods.iter().filter(|method| method.kind == kind);
            of_kind.map(|method| method.name.as_str()).collect()
        };
        let (retried, finished) = (names_of(MethodKind::Retried), names_of(MethodKind::Test));
        // A data provider is asked again for a retry, so the values may differ between attempts.
        let finished_methods = HashSet::from_iter(finished.iter().map(|name| without_values(name)));
        let retried_anew = retried.difference(&finished);
        let retried_anew = HashSet::from_iter(retried_anew.map(|name| without_values(name)));
        for method in &methods {
            let name = method.name.as_str();
            let case = ReportCase {
                class: &self.class,
                millis: method.millis,
                flaky: retried.contains(name) || retried_anew.contains(without_values(name)),
                ..method.verdict.case(self.suite, name)
            };
            match method.kind {
                MethodKind::Retried if finished_methods.contains(without_values(name)) => {}
                MethodKind::Hook if !case.outcome.is_failure() => {}
                MethodKind::Hook => self.report.push(ReportCase {
                    name: "",
                    role: RecordKind::Whole,
                    outcome: Outcome::Error,
                    ..case
                }),
                MethodKind::Test | MethodKind::Retried => self.report.push(case),
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::tests::{results, sample, unplaced_failure};

    #[test]
    fn hooks_count_only_when_they_fail_and_a_retry_is_flaky() {
        assert_eq!(
            results(&sample("testng-results.xml")),
            [
                "pass flaky shop.PayTest pays",
                "pass shop.PayTest rounds[1]",
                "fail shop.PayTest rounds[2]",
                "skip shop.PayTest refunds",
                "error whole shop.PayTest",
            ]
        );
    }

    #[test]
    fn totals_may_admit_what_no_case_shows() {
        assert!(unplaced_failure("<testng-results failed='1'/>").is_some());
    }

    #[test]
    fn a_retry_may_get_fresh_data() {
        let attempt = |status: &str, value: &str| {
            format!(r#"<test-method name="pays" {status}><value>{value}</value></test-method>"#)
        };
        let attempts = attempt(r#"status="SKIP" retried="true""#, "Order@1a")
            + &attempt(r#"status="PASS""#, "Order@2b");
        let xml = format!(r#"<testng-results><class name="A">{attempts}</class></testng-results>"#);
        assert_eq!(results(&xml), ["pass flaky A pays[Order@2b]"]);
    }
}
