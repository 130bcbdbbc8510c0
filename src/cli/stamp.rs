//! `stamp`: a test job measures its own checkout, for a gate that runs elsewhere.

use std::{collections::BTreeSet, path::Path, process};

use anyhow::{Context, Result};

use super::{
    args::{Stamp, inputs},
    json, output,
    terminal::with_pipeline,
};
use crate::{
    evidence::{Environment, Runner, text::listed},
    gate::{Location, StampRequest},
    render::escape,
    repo::files,
};

pub fn run(location: &Location, args: &Stamp) -> Result<()> {
    let request = StampRequest {
        files: &args.reports,
        environment: Environment::from(args.environment.clone()),
        exclude: inputs(&args.exclude, "exclude")?,
        toolchain: &|runners| match &args.toolchain {
            Some(toolchain) => toolchain.clone(),
            None => installed_versions(&location.folder, runners),
        },
    };
    let stamps = with_pipeline(location, |pipeline| pipeline.stamps(&request))?;
    for new in &stamps {
        json::save(&new.path, &new.stamp)
            .with_context(|| format!("{}: cannot write it", new.path.display()))?;
        let (name, commit) = (escape::line(&new.name), new.stamp.commit.short());
        output::plain(&format!("stamped {name} at {commit}\n"))?;
    }
    if let Some(dirty) = stamps.iter().find(|new| !new.stamp.changes.is_empty()) {
        output::note(&format!(
            "the tree has uncommitted changes, so these reports cannot prove a claim: {}",
            listed(&Vec::from_iter(dirty.stamp.changes.keys()))
        ));
    }
    Ok(())
}

fn installed_versions(folder: &Path, runners: &[Runner]) -> String {
    let tools: BTreeSet<_> = runners.iter().copied().filter_map(tool).collect();
    let versions = tools.into_iter().filter_map(|tool| version(folder, tool));
    versions.collect::<Vec<_>>().join("; ")
}

/// The program behind a runner, and how to ask for its version.
fn tool(runner: Runner) -> Option<(&'static str, &'static str)> {
    Some(match runner {
        Runner::Crate => ("rustc", "--version"),
        Runner::Pytest => (
            if cfg!(windows) { "python" } else { "python3" },
            "--version",
        ),
        Runner::Js => ("node", "--version"),
        Runner::Go => ("go", "version"),
        Runner::Jvm => ("java", "--version"),
        Runner::Rspec => ("ruby", "--version"),
        Runner::Phpunit => ("php", "--version"),
        Runner::Bats => ("bats", "--version"),
        // Which compiler built a test, PATH does not say.
        Runner::Cpp | Runner::Suite | Runner::Other => return None,
    })
}

fn version(folder: &Path, (program, argument): (&str, &str)) -> Option<String> {
    let output = process::Command::new(program)
        .arg(argument)
        .current_dir(files::or_current(folder))
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    let line = String::from_utf8_lossy(&output.stdout)
        .lines()
        .next()?
        .trim()
        .to_owned();
    Some(if line.starts_with('v') {
        format!("{program} {line}")
    } else {
        line
    })
}
