//! A file, a folder or a glob, such as a claim's input.

mod glob_text;
mod passage;
pub(super) mod search;

use std::sync::{Arc, OnceLock};

use globset::GlobMatcher;

pub use self::{
    glob_text::{GLOB_CHARACTERS, GlobError, glob, literal_start},
    passage::Steps,
    search::Search,
};
use super::RepoPath;

/// A set of the repository's files, named by a pattern.
#[derive(Clone, Debug)]
pub struct PathPattern {
    pattern: RepoPath,
    /// Compiled on first use. `None` for text that is no valid glob, and so only a name.
    glob: Arc<OnceLock<Option<GlobMatcher>>>,
}

impl PathPattern {
    pub fn new(pattern: RepoPath) -> Self {
        let pattern = if pattern.as_str().is_empty() {
            RepoPath::new("**")
        } else {
            pattern
        };
        Self {
            pattern,
            glob: Arc::default(),
        }
    }

    /// An input that a person typed, which may be too large a glob.
    pub fn within_limits(pattern: RepoPath) -> Result<Self, GlobError> {
        glob_text::ensure_within_limits(pattern.as_str())?;
        Ok(Self::new(pattern))
    }

    pub fn pattern(&self) -> &RepoPath {
        &self.pattern
    }

    /// The pattern read as a plain file or folder. `app/[id]` may well be one.
    pub fn literal(&self) -> &str {
        match self.pattern.as_str() {
            "**" => "",
            pattern => pattern.strip_suffix("/**").unwrap_or(pattern),
        }
    }

    pub fn is_glob(&self) -> bool {
        self.literal().contains(GLOB_CHARACTERS)
    }

    /// Whether the pattern names this file or a folder above it.
    pub fn matches(&self, path: &RepoPath) -> bool {
        let literal = self.literal();
        if path.as_str() == literal || path.within(literal).is_some() {
            return true;
        }
        let Some(glob) = self.compiled() else {
            return false;
        };
        let mut folders = path.folders().filter(|folder| !folder.is_empty());
        glob.is_match(path.as_str()) || folders.any(|folder| glob.is_match(folder))
    }

    fn compiled(&self) -> Option<&GlobMatcher> {
        let compile = || self.is_glob().then(|| glob(self.pattern.as_str()).ok())?;
        self.glob.get_or_init(compile).as_ref()
    }
}
