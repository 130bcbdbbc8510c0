//! What the tests of all formats share, and what must hold for every format.

mod damage;
mod saving;

use std::{fs, path::Path};

use crate::{
    model::{RecordKind, Report, ReportCase},
    read,
};

const FIXTURES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures");

/// A file of `fixtures/reports`.
pub fn sample(name: &str) -> String {
    fs::read_to_string(Path::new(FIXTURES).join("reports").join(name)).unwrap()
}

pub fn report(text: &str) -> Report {
    read(text.as_bytes()).unwrap()
}

pub fn refusal(text: &str) -> String {
    read(text.as_bytes()).unwrap_err().to_string()
}

pub fn unplaced_failure(text: &str) -> Option<String> {
    report(text).unplaced_failure.map(|text| text.to_string())
}

/// For each case its outcome, marks, variant, file, class and name, as far as it has them.
pub fn results(text: &str) -> Vec<String> {
    report(text).cases().map(|case| describe(&case)).collect()
}

/// For each case the suites around it, outermost first.
pub fn suites(text: &str) -> Vec<String> {
    let report = report(text);
    let around = |case: ReportCase<'_>| {
        let suites = report.ancestry(case.suite);
        let mut names: Vec<&str> = suites.map(|suite| report.suite_name(suite)).collect();
        names.reverse();
        names.join(" > ")
    };
    report.cases().map(around).collect()
}

fn describe(case: &ReportCase<'_>) -> String {
    let outcome = format!("{:?}", case.outcome).to_lowercase();
    let variant = format!("[{}]", case.variant);
    let parts = [
        outcome.as_str(),
        if case.role == RecordKind::Whole {
            "whole"
        } else {
            ""
        },
        if case.flaky { "flaky" } else { "" },
        if case.variant.is_empty() {
            ""
        } else {
            &variant
        },
        case.file,
        case.class,
        case.name,
    ];
    let parts: Vec<&str> = parts.into_iter().filter(|part| !part.is_empty()).collect();
    parts.join(" ")
}

struct Fixture {
    path: String,
    text: String,
}

/// Every report among the fixtures.
fn all_reports() -> Vec<Fixture> {
    let mut reports = Vec::new();
    for folder in ["reports", "corpus"] {
        let files = walkdir::WalkDir::new(Path::new(FIXTURES).join(folder)).sort_by_file_name();
        let outside_projects = files
            .into_iter()
            .filter_entry(|entry| entry.file_name() != "repo");
        for entry in outside_projects.map(Result::unwrap) {
            if let Ok(text) = fs::read_to_string(entry.path())
                && read(text.as_bytes()).is_ok()
            {
                let path = entry.path().display().to_string();
                reports.push(Fixture { path, text });
            }
        }
    }
    reports
}

#[test]
fn every_format_has_a_report_among_the_fixtures() {
    let reports = all_reports();
    for format in super::FORMATS {
        let is_of_format = |fixture: &Fixture| {
            let mut input = super::InputWindow::decoding(fixture.text.as_bytes()).unwrap();
            let found = super::format::format_of(&mut input).unwrap();
            found.dialect == format.dialect
        };
        assert!(reports.iter().any(is_of_format), "{:?}", format.dialect);
    }
}
