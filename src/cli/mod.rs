//! Arguments in, text and an exit code out.

mod action;
mod add;
mod args;
mod explain;
mod init;
mod inspect;
mod output;
mod reading;
mod running;
#[cfg(test)]
mod schemas;
mod writing;

use std::process::ExitCode;

use anyhow::Result;
use clap::CommandFactory;
use indicatif::{ProgressBar, ProgressStyle};
use tracing::level_filters::LevelFilter;

use self::args::{Cli, Command};
use crate::{
    gate::{self, Context, Location, Pipeline, Project},
    github::event,
};

/// The program's entry point. It is no part of the library's interface.
pub fn main() -> ExitCode {
    claimgate_git::configure_libgit2();
    let cli = Cli::from_arguments();
    let debugging = cli.verbose || event::variable("RUNNER_DEBUG").is_some();
    let level = if debugging {
        LevelFilter::DEBUG
    } else {
        LevelFilter::WARN
    };
    output::trace(level);
    match run(cli) {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

/// Says whether the gate holds, as do the commands that have a verdict.
fn run(cli: Cli) -> Result<bool> {
    let location = &Location {
        folder: cli.folder.unwrap_or_default(),
        claims: cli.claims,
        ledger: cli.ledger,
        ledger_branch: cli.ledger_branch,
    };
    match cli.command {
        Command::Check(args) => return reading::check(location, &args),
        Command::Run(args) => return running::run(location, &args),
        Command::Break(args) => return running::keep_break(location, &args),
        Command::Attest(args) => return reading::attest(location, &args),
        Command::Action => return action::run(),
        Command::Record(args) => writing::record(location, args),
        Command::Show(args) => reading::show(location, &args),
        Command::Explain(args) => explain::run(location, &args),
        Command::Inspect(args) => inspect::run(location, &args),
        Command::Diff(args) => return reading::diff(location, &args),
        Command::Amend(args) => writing::amend(location, args),
        Command::Plan(args) => reading::plan(location, &args),
        Command::History(args) => reading::history(location, &args),
        Command::Stamp(args) => writing::stamp(location, &args),
        Command::Init(args) => init::run(location, &args),
        Command::Add(args) => add::run(location, args),
        Command::Prune => writing::prune(location),
        Command::Merge { ours, theirs, .. } => {
            gate::merge_ledgers(&location.folder.join(ours), &location.folder.join(theirs))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "claimgate", &mut script);
            output::plain(&String::from_utf8_lossy(&script))
        }
    }?;
    Ok(true)
}

/// indicatif draws only on a terminal.
fn reading_bar(total_bytes: u64) -> ProgressBar {
    /// Reading less than this is over before a progress bar could be seen.
    const LONG_READ: u64 = 64 << 20;
    match ProgressStyle::with_template("reading reports {wide_bar} {bytes}/{total_bytes}") {
        Ok(style) if total_bytes >= LONG_READ => ProgressBar::new(total_bytes).with_style(style),
        _ => ProgressBar::hidden(),
    }
}

/// Gives `work` the surroundings of this process, and prints the notes that it leaves, whether or
/// not it succeeds.
fn with_context<T>(work: impl FnOnce(&Context) -> Result<T>) -> Result<T> {
    let context = Context {
        ci_run: event::current_run(),
        progress_bar: Some(reading_bar),
        is_in_ci: is_in_ci(),
        ..Context::default()
    };
    let result = work(&context);
    for note in context.take_notes() {
        output::note(&note);
    }
    result
}

/// The same, in the project at `location`.
fn with_pipeline<T>(
    location: &Location,
    work: impl FnOnce(&Pipeline<'_>) -> Result<T>,
) -> Result<T> {
    let project = &Project::open(location)?;
    // The usual ledger branch may well not exist, but one that was named is meant to.
    if let Some(branch) = &location.ledger_branch
        && !project.checkout.has_remote_branch(branch)
    {
        output::note(&format!(
            "this clone has no branch origin/{branch}, so its ledger is not read"
        ));
    }
    with_context(|context| work(&Pipeline { project, context }))
}

/// Most services set `CI`. Jenkins, Azure Pipelines and TeamCity may set only their own names.
fn is_in_ci() -> bool {
    let names = [
        "CI",
        "GITHUB_ACTIONS",
        "JENKINS_URL",
        "TF_BUILD",
        "TEAMCITY_VERSION",
    ];
    let mut values = names.into_iter().filter_map(event::variable);
    values.any(|value| !value.eq_ignore_ascii_case("false") && value != "0")
}
