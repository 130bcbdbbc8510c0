//! What comes with a run besides its reports: stamps, coverage, cards and run records.

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;

use super::{
    output,
    project::{Project, View},
    report_files,
    report_files::GivenFile,
};
use crate::{
    evidence::{CommitId, Measured, Stamp, Witness, text::listed},
    formats::{coverage, ordeal},
    judge::RunRecord,
    repo::files,
};

fn json<T: DeserializeOwned>(text: &str, what: &str) -> Result<T> {
    serde_json::from_str(text)
        .with_context(|| format!("it is not a {what} that this Claimgate reads"))
}

/// The stamp beside a file, once it has been held against the file and the commit.
pub fn stamp_of(file: &GivenFile, commit: &CommitId) -> Result<Option<Stamp>> {
    let Some((path, stamp_path)) = file.path.as_ref().zip(file.stamp_path()) else {
        return Ok(None);
    };
    let read = || {
        files::read_if_present(&stamp_path)?
            .map(|text| json::<Stamp>(&text, "stamp"))
            .transpose()
    };
    let Some(stamp) = read().with_context(|| stamp_path.display().to_string())? else {
        return Ok(None);
    };
    if let Some(objection) = stamp.objection(
        commit,
        &files::digest_file(path).context(file.name.clone())?,
    ) {
        bail!("{}: {objection}", file.name);
    }
    Ok(Some(stamp))
}

pub fn coverage(view: &View<'_>, given: &[GivenFile]) -> Result<Option<Measured>> {
    let mut united = coverage::United::default();
    let mut stamped_dirty = false;
    for file in given {
        stamped_dirty |=
            stamp_of(file, &view.tree.commit)?.is_some_and(|stamp| !stamp.changes.is_empty());
        let read = file
            .open()
            .map_err(Into::into)
            .and_then(coverage::read)
            .context(file.name.clone())?;
        let measured = read.len();
        ensure!(measured > 0, "{}: it holds no coverage", file.name);
        let unplaced = united.add(&view.index, &file.name, read);
        let message = format!(
            "{}: no single file of the repository is {}",
            file.name,
            listed(&unplaced)
        );
        ensure!(
            unplaced.len() < measured,
            "{message}; set `runners.roots` in the claims file"
        );
        if !unplaced.is_empty() {
            output::note(&format!("{message}; they are left out of the coverage"));
        }
    }
    Ok((!given.is_empty()).then(|| Measured {
        files: united.ratios(),
        stamped_dirty,
    }))
}

/// Reads each file that the patterns name.
fn each<T>(
    project: &Project,
    patterns: &[String],
    read: impl Fn(&str) -> Result<T>,
) -> Result<Vec<T>> {
    let read_file = |file: &GivenFile| {
        read(&files::read_text(
            file.path.as_ref().context("only reports can be piped in")?,
        )?)
    };
    report_files::find(&project.folder, patterns)?
        .all()?
        .iter()
        .map(|file| read_file(file).context(file.name.clone()))
        .collect()
}

pub fn witnesses(project: &Project, patterns: &[String]) -> Result<Vec<Witness>> {
    let mut witnesses = each(project, patterns, |text| {
        ordeal::read(text).map_err(|cause| anyhow!(cause))
    })?
    .concat();
    // A scan and its proof bundles hold the same cards.
    let mut seen = foldhash::HashSet::default();
    witnesses.sort_by_key(|witness| witness.promoted.is_none());
    witnesses.retain(|witness| {
        seen.insert((
            witness.regression.clone(),
            witness
                .input_sha256
                .clone()
                .or(witness.input.clone())
                .map(|text| text.to_string()),
        ))
    });
    Ok(witnesses)
}

pub fn run_records(project: &Project, patterns: &[String]) -> Result<Vec<RunRecord>> {
    each(project, patterns, |text| json(text, "run record"))
}
