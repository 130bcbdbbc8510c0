//! A claim's input: a file, a folder or a glob.

use std::sync::{Arc, OnceLock};

use globset::{GlobBuilder, GlobMatcher};

use super::path::RepoPath;

pub const GLOB_CHARACTERS: [char; 4] = ['*', '?', '[', '{'];

/// Compiles a glob in which `*` stays within one folder.
pub fn glob(pattern: &str) -> Result<GlobMatcher, globset::Error> {
    Ok(GlobBuilder::new(pattern)
        .literal_separator(true)
        .build()?
        .compile_matcher())
}

/// A set of the repository's files, named by a pattern.
#[derive(Clone, Debug)]
pub struct Input {
    pattern: RepoPath,
    /// Compiled on first use. `None` for text that is no valid glob, and so only a name.
    glob: Arc<OnceLock<Option<GlobMatcher>>>,
}

impl Input {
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
        self.is_glob()
            && self
                .glob
                .get_or_init(|| glob(self.pattern.as_str()).ok())
                .as_ref()
                .is_some_and(|glob| {
                    let folders = path.folders().filter(|folder| !folder.is_empty());
                    [path.as_str()]
                        .into_iter()
                        .chain(folders)
                        .any(|part| glob.is_match(part))
                })
    }
}
