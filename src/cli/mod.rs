//! Arguments, and the one pipeline that `check`, `record` and `action` share.

mod action;
mod args;
mod attachments;
mod baseline;
mod explain;
mod init;
mod inspect;
pub mod judging;
mod output;
pub mod pipeline;
pub mod project;
mod reading;
pub mod record;
mod report_files;
#[cfg(test)]
mod schemas;
mod stamp;
mod upkeep;

use std::{path::Path, process::ExitCode};

use anyhow::Result;
use args::{Cli, Command};
use clap::{CommandFactory, Parser};
use project::Project;
use tracing::level_filters::LevelFilter;

/// How a command that could do its work ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ending {
    Done,
    Findings,
}

impl Ending {
    fn of(holds: bool) -> Self {
        if holds { Self::Done } else { Self::Findings }
    }
}

/// The program's entry point. It is no part of the library's interface.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let debugging = cli.verbose || crate::github::event::variable("RUNNER_DEBUG").is_some();
    let level = if debugging {
        LevelFilter::DEBUG
    } else {
        LevelFilter::WARN
    };
    output::trace(level);
    match run(cli) {
        Ok(Ending::Done) => ExitCode::SUCCESS,
        Ok(Ending::Findings) => ExitCode::from(1),
        Err(error) => {
            output::error(&error);
            ExitCode::from(2)
        }
    }
}

fn run(cli: Cli) -> Result<Ending> {
    let folder = cli.folder.as_deref().unwrap_or(Path::new(""));
    let project = || Project::open(folder, cli.claims.as_deref(), cli.ledger.as_deref());
    match cli.command {
        Command::Check(args) => return reading::check(&project()?, &args),
        Command::Action => return action::run(),
        Command::Record(args) => record::run(&project()?, &args),
        Command::Show(args) => reading::show(&project()?, &args),
        Command::Explain(args) => explain::run(&project()?, &args),
        Command::Inspect(args) => inspect::run(folder, project(), &args),
        Command::Diff(args) => reading::diff(&project()?, &args),
        Command::Plan(args) => reading::plan(&project()?, &args),
        Command::Stamp(args) => stamp::run(&project()?, &args),
        Command::Init(args) => init::run(&project()?, &args),
        Command::Prune => upkeep::prune(&project()?),
        Command::Merge { ours, theirs, .. } => {
            upkeep::merge(&folder.join(ours), &folder.join(theirs))
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "claimgate", &mut script);
            output::plain(&String::from_utf8_lossy(&script))
        }
    }?;
    Ok(Ending::Done)
}
