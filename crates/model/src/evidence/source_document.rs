//! Where a promise is made.

use std::sync::Arc;

use super::{Fingerprint, PathPattern, RepoPath};

/// A `source` of a claim.
#[derive(Clone, Debug)]
pub struct SourceDocument {
    pub input: PathPattern,
    /// The anchor of the only section that counts.
    pub section: Option<String>,
}

impl SourceDocument {
    /// The extensions of Markdown files.
    pub const MARKDOWN: [&str; 3] = ["md", "markdown", "mdx"];
    /// The extensions of reStructuredText files.
    pub const RESTRUCTURED_TEXT: [&str; 2] = ["rst", "rest"];

    /// Other files have no sections, so a fragment of theirs is only a link.
    pub fn has_sections(file: &RepoPath) -> bool {
        let extension = file.extension().to_ascii_lowercase();
        Self::MARKDOWN.contains(&&*extension) || Self::RESTRUCTURED_TEXT.contains(&&*extension)
    }

    pub fn file(&self) -> &RepoPath {
        self.input.pattern()
    }

    /// `FILE#SECTION`, or the file alone.
    pub fn name(&self) -> RepoPath {
        match &self.section {
            Some(section) => RepoPath::new(&format!("{}#{section}", self.file())),
            None => self.file().clone(),
        }
    }
}

/// What a document, or its section, says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passage {
    Found(Arc<Wording>),
    /// With the anchors that the file does have.
    NoSuchSection(Vec<String>),
    NotAtHand,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Wording {
    pub fingerprint: Fingerprint,
    /// As typed and as shown to a reader, each without white space.
    pub spellings: Vec<String>,
}

impl Wording {
    pub fn holds(&self, quote: &str) -> bool {
        let quote: String = quote.split_whitespace().collect();
        self.spellings.iter().any(|text| text.contains(&quote))
    }
}
