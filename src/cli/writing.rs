//! `record`, `stamp`, `amend` and `prune`: write a file, and say what went in.

use std::{collections::BTreeSet, path::Path, process};

use anyhow::{Context, Result};
use claimgate_git::files;
use claimgate_model::{
    evidence::text::{counted, listed, some_of},
    judge::{Recording, RunRecord},
};
use claimgate_project::placement::Toolchain;
use itertools::Itertools;

use super::{
    args::{AmendArgs, GateArgs, RecordArgs, StampArgs},
    output,
    reading::against,
    with_pipeline,
};
use crate::{
    gate::{Destination, Location, ManualChecks, Recorded, Request},
    render::{escape, words},
};

pub fn record(location: &Location, args: RecordArgs) -> Result<()> {
    let path = args.run_record.map(|path| location.folder.join(path));
    let results = args.manual;
    let request = Request {
        origin: args.origin,
        manual: args.by.map(|by| ManualChecks { by, results }),
        outputs: Vec::from_iter(path.clone()),
        ..args.run.request()?
    };
    let save = |record: &RunRecord| path.iter().try_for_each(|path| save_json(path, record));
    let (recorded, place) = with_pipeline(location, |pipeline| {
        let (destination, place) = if args.local {
            (Destination::Local, "the local ledger".into())
        } else {
            (Destination::Tracked, pipeline.project.ledger.name())
        };
        Ok((pipeline.record(request, destination, save)?, place))
    })?;
    note_what_proves_nothing(&recorded.recording);
    let text = || summary(&recorded, &place);
    args.output.print(&recorded.run_record, text)
}

fn save_json(path: &Path, value: &impl serde::Serialize) -> Result<()> {
    output::save_json(path, value).with_context(|| format!("{}: cannot write it", path.display()))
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
    let request = args.checkout.request(&args.reports)?;
    let toolchain = |toolchains: &BTreeSet<Toolchain>| {
        let mut installed = (toolchains.iter()).filter_map(|&it| version(&location.folder, it));
        args.toolchain
            .clone()
            .unwrap_or_else(|| installed.join("; "))
    };
    let stamps = with_pipeline(location, |pipeline| pipeline.stamps(&request, toolchain))?;
    for new in &stamps {
        save_json(&new.path, &new.stamp)?;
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
    let request = Request {
        reports: args.reports,
        ..Request::default()
    };
    let gate = GateArgs {
        only: args.only,
        ..GateArgs::default()
    };
    let request = against(gate.apply(request)?, &args.base);
    let amendment = with_pipeline(location, |pipeline| {
        pipeline.amend(&request, &args.ids, &args.reason)
    })?;
    let (file, covers) = amendment.map(|it| (it.file, it.covers)).unzip();
    let covers = covers.unwrap_or_default();
    let text = || match &file {
        None => "nothing is weakened without an amendment, so none was written\n".into(),
        Some(file) => {
            let covered = escape::line(&listed(&Vec::from_iter(covers.keys())));
            format!("wrote {file}, which covers {covered}; commit it with the change\n")
        }
    };
    let document = serde_json::json!({"file": file, "covers": covers});
    args.output.print(&document, text)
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
