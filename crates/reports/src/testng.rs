//! TestNG's `testng-results.xml`.

use std::mem;

use claimgate_model::evidence::{Outcome, text::ForeignText};
use foldhash::HashSet;

use crate::{
    case_result::CaseResult,
    error::ReadError,
    format::ReportFormat,
    model::{CaseGatherer, Dialect, RecordKind, Report, ReportCase},
    plumbing::{RecordReader, XmlRecord, XmlRole, read_records},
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
    read: read_records::<TestngReader>,
};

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
    /// Those of the open class. Attempts come in any order.
    methods: Vec<TestngMethod>,
    /// Those of the open method.
    values: Vec<String>,
}

impl RecordReader for TestngReader {
    const ROOTS: &[&str] = &["testng-results"];

    fn role(name: &str, parent: &str) -> XmlRole {
        match name {
            "test-method" if parent != "class" => {
                XmlRole::Misplaced("a <test-method> is in no <class>")
            }
            "testng-results" | "test" | "class" | "test-method" => XmlRole::Record,
            "value" => XmlRole::TextRecord,
            "exception" => XmlRole::Exception("class"),
            "message" => XmlRole::Message,
            "full-stacktrace" => XmlRole::Trace,
            _ => XmlRole::Other,
        }
    }

    fn open(&mut self, record: &mut XmlRecord, report: &mut Report) {
        if record.name() == "test" {
            record.suite = report.open_suite(0, record.get("name"), "");
        }
    }

    fn close(
        &mut self,
        mut record: XmlRecord,
        _: &[XmlRecord],
        cases: &mut CaseGatherer,
    ) -> Result<(), ReadError> {
        match record.name() {
            "value" => {
                let value = ForeignText::new(&record.message.take());
                self.values.push(value.to_string());
            }
            "test-method" => self.close_method(&record),
            "class" => self.close_class(&record, cases),
            "testng-results" => {
                let shown = record.failures(&cases.report);
                cases.report.check_totals(record.total(&["failed"]), shown);
            }
            _ => {}
        }
        let held_back = self.methods.len().max(self.values.len());
        cases.report.within_limits_with(held_back)
    }
}

fn without_values(name: &str) -> &str {
    name.split('[').next().unwrap_or(name)
}

impl TestngReader {
    fn close_method(&mut self, method: &XmlRecord) {
        self.methods.push(TestngMethod {
            name: match mem::take(&mut self.values) {
                values if values.is_empty() => method.get("name").into(),
                values => format!("{}[{}]", method.get("name"), values.join(", ")),
            },
            verdict: method.result(method.get("status")),
            kind: match (method.get("is-config"), method.get("retried")) {
                ("true", _) => MethodKind::Hook,
                (_, "true") => MethodKind::Retried,
                _ => MethodKind::Test,
            },
            millis: method.get("duration-ms").parse().ok(),
        });
    }

    fn close_class(&mut self, class: &XmlRecord, cases: &mut CaseGatherer) {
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
                class: class.get("name"),
                millis: method.millis,
                flaky: retried.contains(name) || retried_anew.contains(without_values(name)),
                ..method.verdict.case(class.suite, name)
            };
            cases.push(match method.kind {
                MethodKind::Retried if finished_methods.contains(without_values(name)) => continue,
                MethodKind::Hook if !case.outcome.is_failure() => continue,
                MethodKind::Hook => ReportCase {
                    name: "",
                    role: RecordKind::Whole,
                    outcome: Outcome::Error,
                    ..case
                },
                MethodKind::Test | MethodKind::Retried => case,
            });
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
