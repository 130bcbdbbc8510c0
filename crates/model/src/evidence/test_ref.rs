//! How a claim names a test.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::RepoPath;

/// A test file, or a case in it: `FILE` or `FILE::CASE`.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(try_from = "String", into = "String")]
pub struct TestRef {
    pub source: RepoPath,
    pub case: Option<String>,
}

impl TestRef {
    /// `None` when the path leaves the repository.
    pub fn parse(text: &str) -> Option<Self> {
        let (file, case) = match text.split_once("::") {
            Some((file, case)) => (file, Some(case.trim().to_owned())),
            None => (text, None),
        };
        Some(Self {
            source: RepoPath::typed(file.trim())?,
            case,
        })
    }

    pub fn file(source: &RepoPath) -> Self {
        Self {
            source: source.clone(),
            case: None,
        }
    }
}

impl TryFrom<String> for TestRef {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        Self::parse(&text).ok_or("a test's path leaves the repository")
    }
}

impl From<TestRef> for String {
    fn from(test: TestRef) -> Self {
        test.to_string()
    }
}

impl fmt::Display for TestRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.case {
            Some(case) => write!(f, "{}::{case}", self.source),
            None => write!(f, "{}", self.source),
        }
    }
}
