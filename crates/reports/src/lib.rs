//! Reads test reports. Each format is one file and one line of [`FORMATS`]. All are streamed, and
//! the format is recognised from the content.

// Dialects are matched like the variants of an enum, and are named like them.
#![allow(non_upper_case_globals)]

mod case_result;
pub mod coverage;
mod error;
mod format;
pub mod model;
pub mod ordeal;
mod plumbing;
#[cfg(test)]
mod tests;
mod unrecognised;

mod cargo;
mod ctrf;
mod cucumber;
mod dart;
mod go;
mod jest;
mod junit;
mod mocha;
mod nunit;
mod playwright;
mod prove;
mod robot;
mod rspec;
mod suite;
mod tap;
mod testng;
mod trx;
mod xunit;

use std::io::Read;

pub use self::error::ReadError;
use self::{
    format::ReportFormat,
    model::{Dialect, Report},
    plumbing::InputWindow,
};

/// The first format that recognises a report reads it.
const FORMATS: &[ReportFormat] = &[
    junit::FORMAT,
    trx::FORMAT,
    nunit::FORMAT,
    xunit::FORMAT,
    testng::FORMAT,
    robot::FORMAT,
    ctrf::FORMAT,
    playwright::FORMAT,
    jest::FORMAT,
    mocha::FORMAT,
    rspec::FORMAT,
    cucumber::FORMAT,
    dart::FORMAT,
    suite::FORMAT,
    go::FORMAT,
    cargo::FORMAT,
    prove::FORMAT,
    tap::FORMAT,
];

pub fn read(source: impl Read) -> Result<Report, ReadError> {
    let mut input = InputWindow::decoding(source)?;
    let format = format::format_of(&mut input)?;
    let mut report = (format.read)(input)?;
    // Only JUnit XML has several dialects, which its reader tells apart.
    if format.dialect != Dialect::Junit {
        report.dialect = format.dialect;
    }
    report.within_limits()?;
    Ok(report)
}

/// The names of all formats, as in a sentence.
fn format_names() -> String {
    let name = |format: &ReportFormat| match format.dialect {
        Dialect::JestJson => "`jest --json`",
        Dialect::Suite => "tab-separated suite results",
        Dialect::Go => "`go test -json`",
        Dialect::Cargo => "`cargo test` output",
        Dialect::Prove => "`prove -v` output",
        other => other.describe(),
    };
    let mut names = Vec::from_iter(FORMATS.iter().map(name));
    let last = names.pop().unwrap_or_default();
    format!("{} and {last}", names.join(", "))
}
