//! Results go to standard output, and messages to standard error.

use std::{
    io::{self, BufWriter, Write},
    path::Path,
};

use anyhow::{Context, Result};
use claimgate_git::files;
use claimgate_model::judge::{Background, EvidenceReport};
use serde::Serialize;
use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, prelude::*};

use crate::render::{escape, spreadsheet, words};

fn write(mut stream: impl Write, text: &str) -> Result<()> {
    let result = stream.write_all(text.as_bytes());
    written(result.and_then(|()| stream.flush()))
}

fn written(result: io::Result<()>) -> Result<()> {
    match result {
        // The reader has seen enough, as `head` does. The exit code still tells the verdict.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("standard output cannot be written"),
    }
}

pub fn plain(text: &str) -> Result<()> {
    write(io::stdout().lock(), text)
}

/// Keeps colour only on a terminal, and not under `NO_COLOR`.
pub fn coloured(text: &str) -> Result<()> {
    match anstream::AutoStream::choice(&io::stdout()) {
        anstream::ColorChoice::Never => plain(&anstream::adapter::strip_str(text).to_string()),
        _ => write(anstream::stdout(), text),
    }
}

pub fn json(value: &impl Serialize) -> Result<()> {
    written(write_json(io::stdout().lock(), value))
}

/// A table has no place for notes, so they go to standard error.
pub fn csv(report: &EvidenceReport, background: &Background) -> Result<()> {
    for text in words::notes_with_gaps(report, background) {
        note(&text);
    }
    plain(&spreadsheet::csv(report, background)?)
}

fn message(label: &str, text: &str) {
    let text = escape::lines(&escape::clipped(text, 8000));
    // With standard error gone there is nowhere left to say anything.
    let _ = write(io::stderr(), &format!("claimgate: {label}: {text}\n"));
}

pub fn note(text: &str) {
    message("note", text);
}

pub fn error(error: &anyhow::Error) {
    message("error", &format!("{error:#}"));
}

/// Only Claimgate's own events: those of the HTTP libraries could hold the token.
pub fn trace(level: LevelFilter) {
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .with_timer(tracing_subscriber::fmt::time::uptime());
    tracing_subscriber::registry()
        .with(lines.with_filter(Targets::new().with_target("claimgate", level)))
        .init();
}

const BUFFER: usize = 64 << 10;
/// An Actions runner obeys this anywhere in a line of the log.
const COMMAND: &[u8] = b"##[";
/// In a JSON string this means the same.
const HARMLESS: &[u8] = br"#\u0023[";

/// serde_json splits a string only at what it escapes, and a buffer only joins writes. So one write
/// holds a whole [`COMMAND`].
struct DefusedWriter<W>(W);

impl<W: Write> Write for DefusedWriter<W> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        let mut start = 0;
        for found in memchr::memmem::find_iter(text, COMMAND) {
            self.0.write_all(&text[start..found])?;
            self.0.write_all(HARMLESS)?;
            start = found + COMMAND.len();
        }
        self.0.write_all(&text[start..])?;
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

/// Writes indented JSON that a CI log cannot take for a command.
/// It is written as it is made, since a report can be far larger as text than in memory.
fn write_json(stream: impl Write, value: &impl Serialize) -> io::Result<()> {
    let mut stream = BufWriter::with_capacity(BUFFER, DefusedWriter(stream));
    serde_json::to_writer_pretty(&mut stream, value)?;
    stream.write_all(b"\n")?;
    stream.flush()
}

/// Replaces a file, whole.
pub fn save_json(path: &Path, value: &impl Serialize) -> io::Result<()> {
    files::replace_with(path, |file| write_json(file, value))
}

#[test]
fn a_command_in_a_string_is_defused_and_reads_back_the_same() {
    let value = serde_json::json!({"##[key]": "a\n###[error]b##[##["});
    let mut text = Vec::new();
    write_json(&mut text, &value).unwrap();
    assert!(!String::from_utf8_lossy(&text).contains("##["));
    assert_eq!(
        serde_json::from_slice::<serde_json::Value>(&text).unwrap(),
        value
    );
}

#[test]
fn a_command_at_the_end_of_the_buffer_is_defused() {
    for padding in BUFFER - 20..BUFFER {
        let mut text = Vec::new();
        write_json(&mut text, &["x".repeat(padding), "##[error]".into()]).unwrap();
        assert!(!String::from_utf8_lossy(&text).contains("##["));
    }
}
