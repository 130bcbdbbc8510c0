//! `record`: merge reports into a ledger.

use std::path::Path;

use anyhow::{Context, Result};

use super::{
    args::{Format, Record},
    output, pipeline,
    pipeline::{Gathered, Request},
    project::Project,
};
use crate::{
    evidence::{
        Execution, Ledger,
        text::{counted, listed},
    },
    judge::{Recording, RunRecord},
    render::{escape, words},
    repo::{files, ledger_file::Locked},
};

pub struct Recorded {
    pub ledger: Ledger,
    recording: Recording,
    record: RunRecord,
}

pub fn record(
    project: &Project,
    request: &Request,
    local: bool,
    run_record: Option<&Path>,
) -> Result<Recorded> {
    let Gathered {
        basis,
        ledger_file,
        reports,
    } = pipeline::gather(project, request, || project.read_claims())?;
    let view = basis.view();
    let mut known = project.fetched_ledger_branch()?;
    let coverage = reports
        .coverage(&view)?
        .map(|measured| measured.summary(&view.claims.coverage, view.tree));
    if local {
        known.merge(&ledger_file);
    }
    // The ledger is read again under the lock, since another recording may have changed it.
    let locked = if local {
        Locked::open(&project.local_ledger())
    } else {
        project.lock_ledger()
    }?;
    let stored = locked.current.with_branch(&known, &view.tree.snapshot);
    let run = reports
        .run(&view, &stored, true)?
        .context("no report was given")?;
    let recording = pipeline::recording(&view, request, run, &stored)?;
    for retired in recording
        .run
        .environments()
        .into_iter()
        .filter(|label| view.claims.retired.contains(label))
    {
        output::note(&format!(
            "`{retired}` is in `retired_environments`, so its results are not recorded"
        ));
    }
    let record = RunRecord::new(&recording, view.claims, &stored, view.tree, coverage);
    if let Some(path) = run_record {
        files::replace(path, &escape::json(&record)?)
            .with_context(|| format!("{}: cannot write it", path.display()))?;
    }
    let mut ledger = locked.current.clone();
    ledger.replace(&recording.rows);
    ledger.drop_environments(&view.claims.retired);
    locked.store(&ledger)?;
    if !local {
        supersede_local_rows(project, &recording.rows)?;
    }
    Ok(Recorded {
        ledger,
        recording,
        record,
    })
}

/// Times are in whole seconds, so a local failure just before this run could seem to follow it.
fn supersede_local_rows(project: &Project, rows: &Ledger) -> Result<()> {
    let path = project.local_ledger();
    if !path.exists() {
        return Ok(());
    }
    let locked = Locked::open(&path)?;
    let mut local = locked.current.clone();
    local.retain(|row: &Execution| rows.get(&row.key()).is_none());
    locked.store(&local)
}

pub fn run(project: &Project, args: &Record) -> Result<()> {
    let run_record = args
        .run_record
        .as_ref()
        .map(|path| project.folder.join(path));
    let request = Request {
        origin: args.origin,
        outputs: Vec::from_iter(run_record.clone()),
        ..args.run.request()?
    };
    let Recorded {
        recording, record, ..
    } = self::record(project, &request, args.local, run_record.as_deref())?;
    recording
        .run
        .unplaced
        .iter()
        .for_each(|unplaced| output::note(&words::unplaced(unplaced)));
    if let Some((key, missing)) = recording.partial.first_key_value() {
        let others = listed(&Vec::from_iter(recording.partial.keys()));
        output::note(&format!(
            "a pass of only part of a test is not recorded: {others} (for {key}, {missing}); if this is the whole \
             suite, use `--selection complete`"
        ));
    }
    if let Some(dirty) = recording
        .rows
        .executions()
        .find_map(|row| row.dirty.as_ref())
    {
        output::note(&format!(
            "the run had uncommitted changes, so it cannot prove a claim: {}",
            crate::evidence::text::some_of(&dirty.paths, dirty.count)
        ));
    }
    match args.output.format {
        Format::Json => output::json(&record),
        Format::Text => {
            let outcomes: String = record
                .totals
                .by_outcome
                .iter()
                .map(|(outcome, count)| format!(", {count} {outcome}"))
                .collect();
            let place = if args.local {
                "the local ledger".into()
            } else {
                project.ledger.name()
            };
            let (executions, cases) = (
                counted(recording.rows.len(), "execution"),
                counted(record.totals.cases, "case"),
            );
            output::plain(&format!(
                "recorded {executions} in {} ({cases}{outcomes})\n",
                escape::line(&place)
            ))
        }
    }
}
