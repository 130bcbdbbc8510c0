//! From paths, folders, globs and `LABEL=GLOB` to the files that they name.

use std::{
    fs::{File, Metadata},
    io::{self, Read},
    path::{Path, PathBuf},
    time::SystemTime,
};

use anyhow::{Context, Result, bail, ensure};
use claimgate_git::files;
use claimgate_model::evidence::{Environment, GLOB_CHARACTERS, STAMP_SUFFIX, glob};
use claimgate_reports::ReadError;
use foldhash::HashSet;
use jiff::Timestamp;
use walkdir::{DirEntry, WalkDir};

use super::pipeline::in_whole_seconds;

/// Folders that a glob enters only when it names them.
const SKIPPED_FOLDERS: [&str; 2] = [".git", "node_modules"];

#[derive(Clone, Debug)]
pub struct GivenFile {
    /// As the user would write it.
    pub name: String,
    /// `None` for standard input.
    path: Option<PathBuf>,
    pub label: Option<Environment>,
    /// A glob or a folder found it.
    is_from_search: bool,
}

impl GivenFile {
    /// `None` for standard input.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    pub fn open(&self) -> io::Result<Box<dyn Read>> {
        Ok(match &self.path {
            Some(path) => Box::new(File::open(path)?),
            None => Box::new(io::stdin()),
        })
    }

    /// `None` for a pipe.
    fn metadata(&self) -> Option<Metadata> {
        match self.path() {
            Some(path) => path.metadata().ok().filter(Metadata::is_file),
            None => files::standard_input(),
        }
    }

    pub fn size(&self) -> Option<u64> {
        Some(self.metadata()?.len())
    }

    pub fn written_at(&self) -> Option<SystemTime> {
        self.metadata()?.modified().ok()
    }

    /// As the ledger stores a time.
    pub fn date(&self) -> Option<Timestamp> {
        self.written_at()?.try_into().ok().map(in_whole_seconds)
    }

    pub fn stamp_path(&self) -> Option<PathBuf> {
        self.path().map(stamp_beside)
    }

    /// A stamp that a glob or a folder found beside its report.
    pub fn is_a_found_stamp(&self) -> bool {
        self.is_from_search && self.name.ends_with(STAMP_SUFFIX)
    }

    /// Whether this is plainly no report. Something broken under a report's name never is.
    pub fn passes_over(&self, error: &ReadError) -> bool {
        error.allows_passing_over(self.path(), self.is_from_search)
    }
}

pub fn stamp_beside(file: &Path) -> PathBuf {
    let mut path = file.as_os_str().to_owned();
    path.push(STAMP_SUFFIX);
    path.into()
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

    pub fn has_standard_input(&self) -> bool {
        self.files.iter().any(|file| file.path.is_none())
    }
}

/// Expands the arguments, relative to `folder`.
pub fn find(folder: &Path, arguments: &[String]) -> Result<Found> {
    let mut found = Found::default();
    let mut seen = HashSet::default();
    for argument in arguments {
        let (label, pattern) = split_label(folder, argument);
        ensure!(!pattern.is_empty(), "`{argument}` names no file");
        if pattern == "-" {
            ensure!(
                !found.has_standard_input(),
                "standard input can be read only once"
            );
            found.files.push(GivenFile {
                name: "standard input".into(),
                path: None,
                label,
                is_from_search: false,
            });
            continue;
        }
        let literal = folder.join(pattern);
        let is_from_search = !literal.exists() || literal.is_dir();
        let mut paths = if is_from_search {
            search(folder, &pattern.replace('\\', "/")).context(pattern.to_owned())?
        } else {
            vec![literal]
        };
        if paths.is_empty() {
            found.unmatched.push(pattern.into());
        }
        paths.retain(|path| seen.insert((files::resolved(path), label.clone())));
        for path in paths {
            let name = path.strip_prefix(folder).unwrap_or(&path);
            found.files.push(GivenFile {
                name: name.display().to_string(),
                path: Some(path),
                label: label.clone(),
                is_from_search,
            });
        }
    }
    Ok(found)
}

/// A file whose name holds `=` has no label.
fn split_label<'a>(folder: &Path, argument: &'a str) -> (Option<Environment>, &'a str) {
    let is_label = |label: &str| {
        !label.is_empty() && !label.contains(['/', '\\']) && !label.contains(GLOB_CHARACTERS)
    };
    match argument.split_once('=') {
        Some((label, pattern)) if is_label(label) && !folder.join(argument).exists() => {
            (Some(Environment::named(label)), pattern.trim())
        }
        _ => (None, argument),
    }
}

/// The folder in which a pattern's search starts, and the glob for the paths below it.
fn split_glob<'a>(folder: &Path, pattern: &'a str) -> Option<(&'a str, &'a str)> {
    if folder.join(pattern).is_dir() {
        return Some((pattern, "**"));
    }
    let literal = &pattern[..pattern.find(GLOB_CHARACTERS)?];
    Some(pattern.split_at(literal.rfind('/').map_or(0, |slash| slash + 1)))
}

pub(super) fn search(folder: &Path, pattern: &str) -> Result<Vec<PathBuf>> {
    let Some((start, rest)) = split_glob(folder, pattern) else {
        return Ok(Vec::new());
    };
    let (matcher, start) = (glob(rest)?, folder.join(start));
    let root = files::or_current(&start);
    if !root.is_dir() {
        return Ok(Vec::new());
    }
    let depth = if rest.contains("**") {
        usize::MAX
    } else {
        1 + rest.matches('/').count()
    };
    let is_skipped = |entry: &DirEntry| {
        let mut skipped = SKIPPED_FOLDERS.iter();
        entry.depth() > 0 && skipped.any(|name| entry.file_name() == *name && !rest.contains(name))
    };
    let walk = WalkDir::new(root).max_depth(depth).sort_by_file_name();
    let mut paths = Vec::new();
    for entry in walk.into_iter().filter_entry(|entry| !is_skipped(entry)) {
        let entry = entry?;
        let relative = entry.path().strip_prefix(root)?;
        if matcher.is_match(relative) && entry.path().is_file() {
            paths.push(start.join(relative));
        }
    }
    Ok(paths)
}
