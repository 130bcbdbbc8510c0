//! What a step tells its runner: warnings, the job summary, and outputs with the JSON files that
//! they point to.

use std::{fs::OpenOptions, io::Write, path::Path};

use anyhow::{Context, Result, ensure};
use claimgate_git::files;

use super::inputs;
use crate::{
    cli::output,
    gate::{CheckedTree, OUTPUT_FOLDER},
    github::event::variable,
    render::{annotations, escape},
};

/// GitHub drops a summary above 1 MiB whole.
pub const SUMMARY_LIMIT: usize = 1_000_000;
/// An output may hold 1 MB, counted in UTF-16.
const MAX_OUTPUT: usize = 450_000;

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
    output::plain(&format!("claimgate: {}\n", escape::line(message)))
}

pub fn write_outputs(workspace: &Path, checked: &CheckedTree) -> Result<()> {
    write_files(&workspace.join(OUTPUT_FOLDER), checked)?;
    let report = &checked.report;
    output("findings", report.findings.len())?;
    for (state, count) in report.totals.by_state() {
        output(state.as_str(), count)?;
    }
    let report_file = inputs::file_name("report");
    output("report", format!("{OUTPUT_FOLDER}/{report_file}"))?;
    write_plan(&report.rerun)
}

fn write_files(folder: &Path, checked: &CheckedTree) -> Result<()> {
    ensure!(
        !folder.is_symlink(),
        "{OUTPUT_FOLDER}: it is a link, and the report is written only inside the workspace"
    );
    let unwritable = |name: &str| format!("{OUTPUT_FOLDER}/{name}: cannot write it");
    // Later steps that look for changes should find none here.
    files::replace(&folder.join(".gitignore"), "*\n").context(unwritable(".gitignore"))?;
    let name = inputs::file_name("report");
    output::save_json(&folder.join(&name), &checked.report).context(unwritable(&name))?;
    if let Some(record) = checked.run_record() {
        let name = inputs::file_name("run");
        output::save_json(&folder.join(&name), &record).context(unwritable(&name))?;
    }
    Ok(())
}

/// As many of the commands as an output holds.
fn write_plan(commands: &[String]) -> Result<()> {
    let mut size = 0;
    let fits = |command: &&String| {
        size += serde_json::Value::from(command.as_str()).to_string().len() + 1;
        size <= MAX_OUTPUT
    };
    let fitting: Vec<&String> = commands.iter().take_while(fits).collect();
    if fitting.len() < commands.len() {
        warn(&format!(
            "the `rerun` output holds {} of {} commands; the JSON report has all",
            fitting.len(),
            commands.len()
        ))?;
    }
    output("rerun", serde_json::json!({"commands": fitting}))
}
