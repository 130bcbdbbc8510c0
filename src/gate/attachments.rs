//! What comes with a run besides its reports: stamps, coverage, cards and run records.

use std::path::Path;

use anyhow::{Context as _, Error, Result, bail, ensure};
use claimgate_git::files;
use claimgate_model::{
    evidence::{CommitId, Measured, Stamp, Witness, ensure_few_values, text::listed},
    judge::RunRecord,
};
use claimgate_reports::{coverage, ordeal};
use foldhash::HashSet;
use serde::de::DeserializeOwned;

use super::{
    Context,
    report_files::{self, GivenFile},
    revision::IndexedRevision,
};

/// In a stamp or a run record.
const MAX_VALUES: usize = 4_000_000;
/// Cards are read as untyped JSON, which takes far more memory.
const MAX_CARD_VALUES: usize = 500_000;

pub(super) fn from_json<T: DeserializeOwned>(text: &str, what: &str) -> Result<T> {
    ensure_few_values(text.as_bytes(), MAX_VALUES).map_err(Error::msg)?;
    serde_json::from_str(text)
        .with_context(|| format!("it is not a {what} that this Claimgate reads"))
}

pub fn read_stamp(path: &Path) -> Result<Option<Stamp>> {
    let text = files::read_if_present(path)?;
    text.map(|text| from_json(&text, "stamp")).transpose()
}

/// The stamp beside a file, once it has been held against the file and the commit.
pub fn stamp_of(file: &GivenFile, commit: &CommitId) -> Result<Option<Stamp>> {
    let (Some(path), Some(stamp_path)) = (file.path(), file.stamp_path()) else {
        return Ok(None);
    };
    let stamp = read_stamp(&stamp_path).with_context(|| stamp_path.display().to_string())?;
    let Some(stamp) = stamp else {
        return Ok(None);
    };
    let digest = files::digest_file(path).context(file.name.clone())?;
    match stamp.objection(commit, &digest) {
        Some(objection) => bail!("{}: {objection}", file.name),
        None => Ok(Some(stamp)),
    }
}

pub fn read_coverage(file: &GivenFile) -> Result<coverage::CoverageFile> {
    Ok(coverage::read(file.open()?)?)
}

pub fn coverage(
    context: &Context,
    head: &IndexedRevision<'_>,
    given: &[GivenFile],
    mut is_of_other_code: bool,
) -> Result<Option<Measured>> {
    let mut united = coverage::United::default();
    for file in given {
        let stamp = stamp_of(file, &head.tree.commit)?;
        is_of_other_code |=
            stamp.is_some_and(|stamp| !stamp.changes.is_empty() || !stamp.changed_after.is_empty());
        let read = read_coverage(file).context(file.name.clone())?;
        let measured = read.file_count();
        ensure!(measured > 0, "{}: it holds no coverage", file.name);
        let spellings = read.spellings();
        let paths = head
            .index
            .resolve_paths(&file.name, spellings.iter().map(String::as_str));
        let unplaced = united.add(read, |path| paths.only(path));
        let problem = format!(
            "{}: no single file of the repository is {}",
            file.name,
            listed(&unplaced)
        );
        ensure!(
            unplaced.len() < measured,
            "{problem}; set `runners.roots` in the claims file"
        );
        if !unplaced.is_empty() {
            context.note(format!("{problem}; they are left out of the coverage"));
        }
    }
    Ok((!given.is_empty()).then(|| Measured {
        files: united.ratios(),
        is_of_other_code,
    }))
}

/// Parses each file that the patterns name.
fn parse_each<T>(
    folder: &Path,
    patterns: &[String],
    parse: impl Fn(&str) -> Result<T>,
) -> Result<Vec<T>> {
    let parse_file = |file: &GivenFile| {
        let path = file.path().context("only reports can be piped in")?;
        parse(&files::read_text(path)?)
    };
    let files = report_files::find(folder, patterns)?.all()?;
    files
        .iter()
        .map(|file| parse_file(file).context(file.name.clone()))
        .collect()
}

pub fn witnesses(folder: &Path, patterns: &[String]) -> Result<Vec<Witness>> {
    let parse = |text: &str| {
        ensure_few_values(text.as_bytes(), MAX_CARD_VALUES).map_err(Error::msg)?;
        ordeal::read(text).map_err(Error::msg)
    };
    let mut witnesses = parse_each(folder, patterns, parse)?.concat();
    // A scan and its proof bundles hold the same cards.
    let mut seen = HashSet::default();
    witnesses.sort_by_key(|witness| witness.promoted.is_none());
    witnesses.retain(|witness| {
        let input = witness.input_sha256.as_ref().or(witness.input.as_ref());
        seen.insert((witness.regression.clone(), input.map(ToString::to_string)))
    });
    Ok(witnesses)
}

pub fn run_records(folder: &Path, patterns: &[String]) -> Result<Vec<RunRecord>> {
    parse_each(folder, patterns, |text| from_json(text, "run record"))
}
