//! What a step tells its runner: annotations, outputs and the job summary.

use std::{fs::OpenOptions, io::Write};

use anyhow::{Context, Result};

use crate::{cli::output, github::event::variable, render::annotations};

/// GitHub drops a summary above 1 MiB whole.
pub const SUMMARY_LIMIT: usize = 1_000_000;

fn append(file_variable: &str, text: &str) -> Result<()> {
    let Some(path) = variable(file_variable) else {
        return Ok(());
    };
    let written = OpenOptions::new()
        .create(true)
        .append(true)
        .open(&path)
        .and_then(|mut file| file.write_all(text.as_bytes()));
    written.with_context(|| format!("{path}: {file_variable} cannot be written"))
}

/// No value holds a line break.
pub fn output(name: &str, value: impl std::fmt::Display) -> Result<()> {
    append("GITHUB_OUTPUT", &format!("{name}={value}\n"))
}

pub fn summary(markdown: &str) -> Result<()> {
    append("GITHUB_STEP_SUMMARY", markdown)
}

pub fn warn(message: &str) -> Result<()> {
    output::plain(&annotations::notice("warning", message))
}

pub fn say(message: &str) -> Result<()> {
    output::plain(&format!(
        "claimgate: {}\n",
        crate::render::escape::line(message)
    ))
}
