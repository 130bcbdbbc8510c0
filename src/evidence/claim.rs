//! What a project promises, as validated values.

use std::{collections::BTreeMap, fmt};

use regex::Regex;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{coverage::Floors, execution::Environment, input::Input, path::RepoPath, test_id::TestId};

/// The only status that is gated.
pub const GUARANTEED: &str = "guaranteed";

/// A test file, or a case in it: `FILE` or `FILE::CASE`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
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
        Some(Self { source: RepoPath::typed(file.trim())?, case })
    }

    pub fn file(source: &RepoPath) -> Self {
        Self { source: source.clone(), case: None }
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

/// The options that make a claim stricter or more lenient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Terms {
    pub allow_skips: bool,
    pub require_proven: bool,
    pub deferred: bool,
    /// When there are any, each must pass and no other counts.
    pub environments: Vec<Environment>,
}

#[derive(Clone, Debug, Default)]
pub struct Claim {
    pub id: String,
    pub text: String,
    /// In lower case.
    pub status: String,
    /// Its line in the claims file.
    pub line: u64,
    /// Where the promise is made, as written.
    pub sources: Vec<String>,
    pub implementation: Vec<Input>,
    pub tests: Vec<TestRef>,
    /// Sources, implementation, test files and the shared inputs, each once.
    pub inputs: Vec<Input>,
    pub terms: Terms,
    /// The user's own keys.
    pub fields: BTreeMap<String, serde_json::Value>,
}

impl Claim {
    pub fn is_guaranteed(&self) -> bool {
        self.status == GUARANTEED
    }
}

/// A feature, rule or requirement made of claims and other subjects.
#[derive(Clone, Debug)]
pub struct Subject {
    pub id: String,
    pub members: Vec<String>,
}

/// Reproduce commands for the tests that `tests` matches.
#[derive(Clone, Debug)]
pub struct CommandTemplate {
    pub tests: Input,
    pub file: String,
    pub case: Option<String>,
}

/// Maps the names in a report to a file.
#[derive(Clone, Debug)]
pub struct NameRule {
    pub pattern: Regex,
    /// May refer to the pattern's groups.
    pub file: String,
}

/// The folder that some reports' paths and module names start from.
#[derive(Clone, Debug)]
pub struct ReportRoot {
    pub reports: globset::GlobMatcher,
    pub root: RepoPath,
}

#[derive(Clone, Debug, Default)]
pub struct RunnerSettings {
    pub suite_folder: Option<RepoPath>,
    pub commands: Vec<CommandTemplate>,
    pub rules: Vec<NameRule>,
    pub roots: Vec<ReportRoot>,
    pub repeats_are_retries: bool,
}

impl RunnerSettings {
    pub fn suite_folder(&self) -> &str {
        self.suite_folder.as_ref().map_or(super::test_id::DEFAULT_SUITE_FOLDER, RepoPath::as_str)
    }

    pub fn test_id(&self, source: &RepoPath) -> TestId {
        TestId::with_suite(source.clone(), self.suite_folder())
    }
}

/// A whole claims file.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// The file's name, for messages and links.
    pub file: String,
    pub claims: Vec<Claim>,
    /// Each subject comes after the subjects among its members.
    pub subjects: Vec<Subject>,
    pub retired: Vec<Environment>,
    pub coverage: Floors,
    pub runners: RunnerSettings,
    pub warnings: Vec<String>,
}

impl Claims {
    /// Each claimed test with the claims that name it.
    pub fn by_test(&self) -> BTreeMap<&TestRef, Vec<&Claim>> {
        let mut naming: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for claim in &self.claims {
            for test in &claim.tests {
                naming.entry(test).or_default().push(claim);
            }
        }
        naming
    }
}
