//! The XML of xUnit.net, versions 1 to 3.

use crate::{
    error::ReadError,
    format::ReportFormat,
    model::{CaseGatherer, Dialect, Report, ReportCase},
    plumbing::{RecordReader, XmlRecord, XmlRole, dotnet, numbers, read_records},
};

impl Dialect {
    /// Its cases have the shape that `plumbing::dotnet` describes. An error outside the tests is a
    /// nameless record, which has a class if it was a class's cleanup that failed.
    pub const Xunit: Self = Self::new("xUnit.net XML");
}

pub const FORMAT: ReportFormat = ReportFormat {
    dialect: Dialect::Xunit,
    recognises: |opening| opening.has_root(XunitReader::ROOTS),
    read: read_records::<XunitReader>,
};

#[derive(Default)]
struct XunitReader {
    framework: String,
}

impl RecordReader for XunitReader {
    const ROOTS: &[&str] = &["assemblies", "assembly"];

    fn role(name: &str, _: &str) -> XmlRole {
        match name {
            "assembly" | "test" | "error" => XmlRole::Record,
            "failure" => XmlRole::Exception("exception-type"),
            "message" | "reason" => XmlRole::Message,
            "stack-trace" => XmlRole::Trace,
            _ => XmlRole::Other,
        }
    }

    fn open(&mut self, record: &mut XmlRecord, report: &mut Report) {
        if record.name() == "assembly" {
            record.suite = report.open_suite(0, record.get("name"), "");
            self.framework = dotnet::target_framework(record.get("name")).into();
        }
    }

    fn close(
        &mut self,
        record: XmlRecord,
        _: &[XmlRecord],
        cases: &mut CaseGatherer,
    ) -> Result<(), ReadError> {
        let (kind, name) = (record.get("type"), record.get("name"));
        if record.name() == "test" {
            let name = dotnet::case_name(kind, record.get("method"), name);
            let verdict = record.result(record.get("result"));
            cases.push(ReportCase {
                class: kind,
                variant: &self.framework,
                millis: numbers::millis_of_seconds(record.get("time")),
                ..verdict.case(record.suite, &name)
            });
        } else if record.name() == "error" {
            let is_of_a_class = kind == "test-class-cleanup";
            cases.push(ReportCase {
                class: if is_of_a_class { name } else { "" },
                variant: &self.framework,
                ..record.result("error").whole(record.suite)
            });
        } else {
            let (admitted, report) = (record.total(&["failed", "errors"]), &mut cases.report);
            report.check_totals(admitted, record.failures(report));
        }
        Ok(())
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
