//! From arguments to reports that have been read.

use std::{
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use foldhash::HashSet;
use indicatif::{ProgressBar, ProgressStyle};
use rayon::prelude::*;

use super::output;
use crate::{
    evidence::{Environment, GLOB_CHARACTERS, STAMP_SUFFIX, glob},
    formats,
    formats::{ReadError, model::Report},
    repo::files,
};

/// Reading less than this is over before a progress bar could be seen.
const LONG_READ: u64 = 64 << 20;

#[derive(Clone, Debug)]
pub struct GivenFile {
    /// As the user would write it.
    pub name: String,
    /// `None` for standard input.
    pub path: Option<PathBuf>,
    pub label: Option<Environment>,
    /// A glob or a folder found it.
    caught: bool,
}

impl GivenFile {
    pub fn open(&self) -> io::Result<Box<dyn Read>> {
        Ok(match &self.path {
            Some(path) => Box::new(File::open(path)?),
            None => Box::new(io::stdin()),
        })
    }

    pub fn stamp_path(&self) -> Option<PathBuf> {
        let mut path = self.path.clone()?.into_os_string();
        path.push(STAMP_SUFFIX);
        Some(path.into())
    }

    /// Whether this is plainly no report. Something broken under a report's name is never passed over.
    pub fn passes_over(&self, error: &ReadError) -> bool {
        let extension = self
            .path
            .as_ref()
            .and_then(|path| path.extension()?.to_str())
            .map(str::to_ascii_lowercase);
        let named_like_a_report = matches!(
            extension.as_deref(),
            Some("xml" | "tap" | "tsv" | "log" | "jsonl" | "ndjson")
        );
        match error {
            ReadError::OtherFile(_) => true,
            ReadError::Unrecognised => self.caught && !named_like_a_report,
            ReadError::Empty => {
                self.caught && !named_like_a_report && extension.as_deref() != Some("json")
            }
            _ => false,
        }
    }
}

#[derive(Default)]
pub struct Found {
    pub files: Vec<GivenFile>,
    /// Patterns that matched nothing.
    pub unmatched: Vec<String>,
}

impl Found {
    /// The files, when every pattern matched.
    pub fn all(self) -> Result<Vec<GivenFile>> {
        match self.unmatched.first() {
            Some(pattern) => bail!("{pattern}: no file matches"),
            None => Ok(self.files),
        }
    }
}

/// Expands paths, folders, globs and `LABEL=GLOB`, relative to `folder`.
pub fn find(folder: &Path, arguments: &[String]) -> Result<Found> {
    let mut found = Found::default();
    let mut seen = HashSet::default();
    for argument in arguments {
        let is_label = |label: &str| {
            !label.is_empty()
                && !label.contains(['/', '\\'])
                && !label.contains(GLOB_CHARACTERS)
                && !folder.join(argument).exists()
        };
        let (label, pattern) = match argument
            .split_once('=')
            .filter(|(label, _)| is_label(label))
        {
            Some((label, pattern)) => (Some(Environment::named(label)), pattern.trim()),
            None => (None, argument.as_str()),
        };
        ensure!(!pattern.is_empty(), "`{argument}` names no file");
        if pattern == "-" {
            ensure!(
                found.files.iter().all(|file| file.path.is_some()),
                "standard input can be read only once"
            );
            found.files.push(GivenFile {
                name: "standard input".into(),
                path: None,
                label,
                caught: false,
            });
            continue;
        }
        let literal = folder.join(pattern);
        let caught = !literal.exists() || literal.is_dir();
        let paths = if caught {
            walk(folder, &pattern.replace('\\', "/")).context(pattern.to_owned())?
        } else {
            vec![literal]
        };
        if paths.is_empty() {
            found.unmatched.push(pattern.into());
        }
        for path in paths
            .into_iter()
            .filter(|path| seen.insert((files::resolved(path), label.clone())))
        {
            let name = path
                .strip_prefix(folder)
                .unwrap_or(&path)
                .display()
                .to_string();
            found.files.push(GivenFile {
                name,
                path: Some(path),
                label: label.clone(),
                caught,
            });
        }
    }
    Ok(found)
}

fn walk(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let (start, rest) = match pattern.find(GLOB_CHARACTERS) {
        _ if folder.join(pattern).is_dir() => (pattern, "**"),
        Some(at) => pattern.split_at(pattern[..at].rfind('/').map_or(0, |slash| slash + 1)),
        None => return Ok(Vec::new()),
    };
    let (matcher, start) = (glob(rest)?, folder.join(start));
    let root = if start.as_os_str().is_empty() {
        Path::new(".")
    } else {
        &start
    };
    if !root.is_dir() {
        return Ok(Vec::new());
    }
    let depth = if rest.contains("**") {
        usize::MAX
    } else {
        1 + rest.matches('/').count()
    };
    let is_searched = |entry: &walkdir::DirEntry| {
        entry.depth() == 0
            || [".git", "node_modules"]
                .iter()
                .all(|skipped| entry.file_name() != *skipped || rest.contains(skipped))
    };
    let mut paths = Vec::new();
    for entry in walkdir::WalkDir::new(root)
        .max_depth(depth)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_searched)
    {
        let entry = entry?;
        let relative = entry.path().strip_prefix(root)?;
        if matcher.is_match(relative) && entry.path().is_file() {
            paths.push(start.join(relative));
        }
    }
    Ok(paths)
}

/// Reads the files in parallel, and names those that it passes over.
pub fn read(files: &[GivenFile]) -> Result<Vec<(GivenFile, Report)>> {
    let bytes: u64 = files
        .iter()
        .filter_map(|file| Some(file.path.as_ref()?.metadata().ok()?.len()))
        .sum();
    // indicatif draws only on a terminal.
    let bar = if bytes < LONG_READ {
        ProgressBar::hidden()
    } else {
        ProgressBar::new(bytes)
    };
    bar.set_style(ProgressStyle::with_template(
        "reading reports {wide_bar} {bytes}/{total_bytes}",
    )?);
    let results: Vec<_> = files
        .par_iter()
        .map(|file| formats::read(bar.wrap_read(file.open()?)))
        .collect();
    bar.finish_and_clear();
    let mut reports = Vec::new();
    for (file, result) in files.iter().zip(results) {
        match result {
            Ok(report) => reports.push((file.clone(), report)),
            Err(error) if file.passes_over(&error) => {
                output::note(&format!("{}: passed over, as {error}", file.name))
            }
            Err(error) => return Err(anyhow!("{}: {error}", file.name)),
        }
    }
    tracing::debug!(reports = reports.len(), bytes, "read the reports");
    Ok(reports)
}
