//! The XML of NUnit 2 and NUnit 3.

use claimgate_model::evidence::Outcome;

use crate::{
    case_result,
    error::ReadError,
    format::ReportFormat,
    model::{CaseGatherer, Dialect, Report, ReportCase},
    plumbing::{RecordReader, XmlRecord, XmlRole, dotnet, numbers, read_records},
};

impl Dialect {
    /// Its cases have the shape that `plumbing::dotnet` describes. A fixture or namespace whose own
    /// setup or teardown failed has a nameless record, with its full name as the class.
    pub const Nunit: Self = Self::new("NUnit XML");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Nunit,
    recognises: |opening| opening.has_root(NunitReader::ROOTS),
    read: read_records::<NunitReader>,
};

#[derive(Default)]
struct NunitReader {
    framework: String,
    last_class: String,
}

impl RecordReader for NunitReader {
    const ROOTS: &[&str] = &["test-run", "test-results", "test-suite"];

    fn role(name: &str, parent: &str) -> XmlRole {
        match (name, parent) {
            ("test-run" | "test-results" | "test-suite" | "test-case", _) => XmlRole::Record,
            ("message", "failure" | "reason") => XmlRole::Message,
            ("stack-trace", "failure" | "reason") => XmlRole::Trace,
            _ => XmlRole::Other,
        }
    }

    fn open(&mut self, record: &mut XmlRecord, report: &mut Report) {
        let (kind, path) = (record.get("type"), full_name(record));
        let is_an_assembly = kind == "Assembly" || (kind.is_empty() && path.ends_with(".dll"));
        if is_an_assembly && record.name() == "test-suite" {
            self.framework = dotnet::target_framework(path).into();
            record.suite = report.open_suite(0, path, "");
        }
    }

    fn close(
        &mut self,
        record: XmlRecord,
        _: &[XmlRecord],
        cases: &mut CaseGatherer,
    ) -> Result<(), ReadError> {
        match record.name() {
            "test-case" => self.close_case(&record, cases),
            "test-suite" => self.close_suite(&record, cases),
            _ => {
                let admitted = record.total(&["failed", "failures", "errors"]);
                let report = &mut cases.report;
                report.check_totals(admitted, record.failures(report));
                if record.get("result").starts_with("Failed") && record.failures(report) == 0 {
                    report.admit(case_result::FAILED_RUN);
                }
            }
        }
        Ok(())
    }
}

impl NunitReader {
    fn close_case(&mut self, case: &XmlRecord, cases: &mut CaseGatherer) {
        let (class, name) = match case.get("classname") {
            "" => dotnet::split_full_name(full_name(case)),
            class => (class, case.get("name")),
        };
        let name = dotnet::case_name(class, case.get("methodname"), name);
        let millis = |attribute| numbers::millis_of_seconds(case.get(attribute));
        cases.push(ReportCase {
            class,
            variant: &self.framework,
            millis: millis("duration").or_else(|| millis("time")),
            ..case.result(result_word(case)).case(case.suite, &name)
        });
        class.clone_into(&mut self.last_class);
    }

    fn close_suite(&self, suite: &XmlRecord, cases: &mut CaseGatherer) {
        let word = result_word(suite);
        let failed = !word.is_empty() && case_result::outcome(word).is_failure();
        // A teardown fails after the cases ran, whatever they say.
        let cases_explain_it = suite.failures(&cases.report) > 0 && suite.get("site") != "TearDown";
        if !failed || cases_explain_it {
            return;
        }
        let class = match suite.get("classname") {
            "" => full_name(suite),
            class => class,
        };
        let class = match suite.get("type") {
            "Assembly" => "",
            // NUnit 2 names a fixture without its namespace.
            "TestFixture" if self.last_class.ends_with(&format!(".{class}")) => &self.last_class,
            _ => class,
        };
        cases.push(ReportCase {
            class,
            variant: &self.framework,
            outcome: Outcome::Error,
            ..suite.result(word).whole(suite.suite)
        });
    }
}

/// NUnit 2 has only the full name, and calls it `name`.
fn full_name(test: &XmlRecord) -> &str {
    match test.get("fullname") {
        "" => test.get("name"),
        given => given,
    }
}

/// One word for all the attributes that tell a result. It is empty when none does.
fn result_word(test: &XmlRecord) -> &str {
    let says = |attribute, value| test.get(attribute).eq_ignore_ascii_case(value);
    // Unity writes `Failed(Child)`.
    let result = test.get("result").split(['(', ':']).next().unwrap_or("");
    let is_undecided = result.is_empty() || case_result::outcome(result).proves();
    match test.get("label") {
        label @ ("Error" | "Invalid" | "Cancelled") => label,
        _ if is_undecided && says("executed", "false") => "skipped",
        _ if is_undecided && says("success", "false") => "failed",
        _ if result.is_empty() && says("success", "true") => "passed",
        _ => result,
    }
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
