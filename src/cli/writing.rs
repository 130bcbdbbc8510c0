//! `record`, `stamp`, `amend` and `prune`: write a file, and say what went in.

use std::{collections::BTreeSet, path::Path, process};

use anyhow::{Context, Result};
use claimgate_git::files;
use claimgate_model::{
    evidence::{
        Environment,
        text::{counted, listed, some_of},
    },
    judge::Recording,
};
use claimgate_project::placement::Toolchain;
use itertools::Itertools;

use super::{
    args::{AmendArgs, Format, GateArgs, RecordArgs, RunArgs, StampArgs, inputs},
    output,
    reading::against,
    with_pipeline,
};
use crate::{
    gate::{Destination, Location, Recorded, Request, StampRequest},
    render::{escape, words},
};

pub fn record(location: &Location, args: &RecordArgs) -> Result<()> {
    let run_record = args
        .run_record
        .as_ref()
        .map(|path| location.folder.join(path));
    let request = Request {
        origin: args.origin,
        manual: args.manual.checks(),
        outputs: Vec::from_iter(run_record.clone()),
        ..args.run.request()?
    };
    let (recorded, place) = with_pipeline(location, |pipeline| {
        let (destination, place) = if args.local {
            (Destination::Local, "the local ledger".into())
        } else {
            (Destination::Tracked, pipeline.project.ledger.name())
        };
        let pending = pipeline.record(request, destination)?;
        // First, so that a command that fails has recorded nothing.
        if let Some(path) = &run_record {
            output::save_json(path, &pending.recorded.run_record)
                .with_context(|| format!("{}: cannot write it", path.display()))?;
        }
        Ok((pending.store()?, place))
    })?;
    note_what_proves_nothing(&recorded.recording);
    match args.output.format {
        Format::Json => output::json(&recorded.run_record),
        Format::Text => output::plain(&summary(&recorded, &place)),
    }
}

fn note_what_proves_nothing(recording: &Recording) {
    for unplaced in &recording.run.unplaced {
        output::note(&words::unplaced(unplaced));
    }
    if let Some((key, missing)) = recording.partial.first_key_value() {
        let all = listed(&Vec::from_iter(recording.partial.keys()));
        output::note(&format!(
            "a pass of only part of a test is not recorded: {all} (for {key}, {missing}); if this \
             is the whole suite, use `--selection complete`"
        ));
    }
    let mut rows = recording.rows.executions();
    if let Some(dirty) = rows.find_map(|row| row.code.dirty.as_ref()) {
        output::note(&format!(
            "the run had uncommitted changes, so it cannot prove a claim: {}",
            some_of(&dirty.paths, dirty.count)
        ));
    }
}

fn summary(recorded: &Recorded, place: &str) -> String {
    let totals = &recorded.run_record.totals;
    let mut cases = counted(totals.cases, "case");
    for (outcome, count) in &totals.by_outcome {
        cases += &format!(", {count} {outcome}");
    }
    let executions = counted(recorded.recording.rows.row_count(), "execution");
    format!(
        "recorded {executions} in {} ({cases})\n",
        escape::line(place)
    )
}

pub fn stamp(location: &Location, args: &StampArgs) -> Result<()> {
    let request = StampRequest {
        files: &args.reports,
        environment: Environment::from(args.environment.clone()),
        exclude: inputs(&args.exclude, "exclude")?,
        toolchain: &|toolchains| match &args.toolchain {
            Some(toolchain) => toolchain.clone(),
            None => installed_versions(&location.folder, toolchains),
        },
    };
    let stamps = with_pipeline(location, |pipeline| pipeline.stamps(&request))?;
    for new in &stamps {
        output::save_json(&new.path, &new.stamp)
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

fn installed_versions(folder: &Path, toolchains: &BTreeSet<Toolchain>) -> String {
    let mut versions = toolchains.iter().filter_map(|&tool| version(folder, tool));
    versions.join("; ")
}

fn version(folder: &Path, Toolchain { program, argument }: Toolchain) -> Option<String> {
    let output = process::Command::new(program)
        .arg(argument)
        .current_dir(files::or_current(folder))
        .output()
        .ok()
        .filter(|output| output.status.success())?;
    let printed = String::from_utf8_lossy(&output.stdout);
    Some(match printed.lines().next()?.trim() {
        line if line.starts_with('v') => format!("{program} {line}"),
        line => line.into(),
    })
}

pub fn amend(location: &Location, args: AmendArgs) -> Result<()> {
    let run = RunArgs {
        reports: args.reports,
        ..RunArgs::default()
    };
    let gate = GateArgs {
        only: args.only,
        ..GateArgs::default()
    };
    let request = against(gate.request(&run)?, &args.base);
    let amendment = with_pipeline(location, |pipeline| {
        pipeline.amend(&request, &args.ids, &args.reason)
    })?;
    match (args.output.format, amendment) {
        (Format::Json, amendment) => output::json(&serde_json::json!({
            "file": amendment.as_ref().map(|amendment| &amendment.file),
            "covers": amendment.as_ref().map(|amendment| amendment.covers.clone()).unwrap_or_default(),
        })),
        (Format::Text, None) => {
            output::plain("nothing is weakened without an amendment, so none was written\n")
        }
        (Format::Text, Some(amendment)) => {
            let covered = escape::line(&listed(&Vec::from_iter(amendment.covers.keys())));
            output::plain(&format!(
                "wrote {}, which covers {covered}; commit it with the change\n",
                amendment.file
            ))
        }
    }
}

pub fn prune(location: &Location) -> Result<()> {
    let dropped = with_pipeline(location, |pipeline| pipeline.prune())?;
    let mut text = String::new();
    for key in &dropped {
        text += &format!("dropped {}\n", escape::line(&key.to_string()));
    }
    text += &format!("pruned {}\n", counted(dropped.len(), "row"));
    output::plain(&text)
}
