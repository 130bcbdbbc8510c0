//! Paths inside the repository.

use std::{borrow::Borrow, fmt, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A path relative to the repository's root, with forward slashes.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct RepoPath(Arc<str>);

impl RepoPath {
    /// A path exactly as git gives it.
    pub(crate) fn new(path: &str) -> Self {
        Self(path.into())
    }

    /// A path as a person types it. `None` when it is absolute or leaves the repository.
    pub(crate) fn typed(text: &str) -> Option<Self> {
        if is_absolute(text) {
            return None;
        }
        let mut kept = Vec::new();
        for segment in text.split(['/', '\\']) {
            match segment {
                "" | "." => {}
                ".." => {
                    kept.pop()?;
                }
                name => kept.push(name),
            }
        }
        Some(Self(kept.join("/").into()))
    }

    /// `relative`, seen from `folder`.
    pub(crate) fn joined(folder: &str, relative: &str) -> Option<Self> {
        Self::typed(&format!("./{folder}/{relative}"))
    }

    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The containing folder; empty at the root.
    pub(crate) fn folder(&self) -> &str {
        self.0.rsplit_once('/').map_or("", |(folder, _)| folder)
    }

    /// The containing folders, nearest first, ending with the root.
    pub(crate) fn folders(&self) -> impl Iterator<Item = &str> {
        let slashes = self.0.rmatch_indices('/');
        slashes.map(|(at, _)| &self.0[..at]).chain([""])
    }

    pub(crate) fn name(&self) -> &str {
        self.0.rsplit_once('/').map_or(&self.0, |(_, name)| name)
    }

    pub(crate) fn stem(&self) -> &str {
        let name = self.name();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    pub(crate) fn extension(&self) -> &str {
        self.name().rsplit_once('.').map_or("", |(_, end)| end)
    }

    /// What follows `folder/`, when the path is inside that folder.
    pub(crate) fn within(&self, folder: &str) -> Option<&str> {
        if folder.is_empty() {
            return Some(&self.0);
        }
        self.0.strip_prefix(folder)?.strip_prefix('/')
    }
}

/// Whether a path is absolute on Unix or on Windows.
pub fn is_absolute(path: &str) -> bool {
    matches!(
        path.as_bytes(),
        [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]
    )
}

impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
