//! One reader for each report format. All stream, and the format is recognised from content.

// Dialects are matched like the variants of an enum, and are named like them.
#![allow(non_upper_case_globals)]

mod cargo;
pub mod coverage;
mod go;
mod junit;
pub mod lines;
pub mod model;
pub mod ordeal;
mod suite;
mod symptom;
mod tap;
pub mod xml;

use std::io::{self, Read};

use self::{
    lines::{Lines, Window},
    xml::Xml,
};
use crate::formats::model::{MAX_CASES, MAX_NAME_BYTES, Report};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// Plainly something else, which a glob may pass over.
    #[error("it is {0}, not a test report")]
    OtherFile(String),
    #[error(
        "it is none of JUnit XML, tab-separated suite results, `cargo test` output, `go test -json` and TAP"
    )]
    Unrecognised,
    #[error("it is empty")]
    Empty,
    #[error("it is truncated: {0}")]
    Truncated(String),
    #[error("line {line}: {cause}")]
    Malformed { line: usize, cause: String },
    #[error("{0}")]
    Refused(String),
    #[error(transparent)]
    Io(#[from] io::Error),
}

fn within_limits(report: &Report) -> Result<(), ReadError> {
    if report.is_too_large() {
        let gibibytes = MAX_NAME_BYTES >> 30;
        return Err(ReadError::Refused(format!(
            "it is above the limit of {MAX_CASES} cases or {gibibytes} GiB of names"
        )));
    }
    Ok(())
}

/// A format that is read line by line.
trait LineReader {
    /// The error is the cause that makes the line malformed.
    fn line(&mut self, line: &str) -> Result<(), String>;
    fn report(&self) -> &Report;
    /// `ended` is false when the last line has no line break.
    fn finish(self: Box<Self>, ended: bool) -> Result<Report, ReadError>;
}

/// The reader for a report in which `line` is the first line that tells. Build output and
/// banners may come before it.
fn reader_for(line: &str, is_first: bool) -> Option<Box<dyn LineReader>> {
    if suite::recognises(line, is_first) {
        Some(Box::new(suite::Reader::new()))
    } else if go::recognises(line) {
        Some(Box::new(go::Reader::new()))
    } else if cargo::recognises(line) {
        Some(Box::new(cargo::Reader::new()))
    } else if tap::recognises(line) {
        Some(Box::new(tap::Reader::new()))
    } else {
        None
    }
}

pub fn read(source: impl Read) -> Result<Report, ReadError> {
    let mut window = Window::decoding(source)?;
    if window.starts_with_markup()? {
        return junit::read(Xml::new(window));
    }
    let mut lines = Lines::new(window);
    let mut reader: Option<Box<dyn LineReader>> = None;
    let mut unrecognised = ReadError::Empty;
    while let Some((number, line)) = lines.next()? {
        let reader = match &mut reader {
            Some(reader) => reader,
            None if line.trim().is_empty() || line.starts_with('#') => continue,
            None => {
                let is_first = matches!(unrecognised, ReadError::Empty);
                let Some(found) = reader_for(&line, is_first) else {
                    if line.contains("\"schema\"") && line.contains("\"claimgate.") {
                        return Err(ReadError::OtherFile("one of Claimgate's own files".into()));
                    } else if line.starts_with("error: could not compile") {
                        unrecognised = ReadError::Refused(
                            "cargo could not compile the tests, so none ran".into(),
                        );
                    } else if is_first {
                        unrecognised = ReadError::Unrecognised;
                    }
                    continue;
                };
                reader.insert(found)
            }
        };
        reader.line(&line).map_err(|cause| ReadError::Malformed {
            line: number,
            cause,
        })?;
        within_limits(reader.report())?;
    }
    reader.ok_or(unrecognised)?.finish(lines.ended())
}

/// Seconds as runners and spreadsheets write them, in milliseconds. What is no duration is unknown.
fn millis(seconds: &str) -> Option<u32> {
    let seconds = seconds.trim().trim_end_matches('s');
    let value: f64 = seconds.parse().ok().or_else(|| {
        // Surefire groups thousands with commas; other tools use a decimal comma.
        seconds
            .replace(',', if seconds.contains('.') { "" } else { "." })
            .parse()
            .ok()
    })?;
    (0.0..4e6)
        .contains(&value)
        .then_some((value * 1000.0 + 0.5) as u32)
}
