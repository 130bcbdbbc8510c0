//! The claims file as it is typed. Its JSON Schema is generated from these types.

use std::collections::BTreeMap;

use itertools::chain;
use schemars::{JsonSchema, Schema};
use serde::Deserialize;
use serde_json::json;

use super::{
    ClaimsVersion, Keyed, OtherKeys,
    keyed::KeyedPlace,
    keys::KeyLevel,
    max_age::MaxAge,
    typed::{At, Values},
};

/// The schema of a place whose only other keys are the user's own.
fn with_own_keys(schema: &mut Schema) {
    schema.insert("patternProperties".into(), json!({"^[xX]-": true}));
    schema.insert("additionalProperties".into(), false.into());
}

/// What a project guarantees, and the test behind each guarantee.
#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(rename = "Claims", transform = with_own_keys)]
pub struct ClaimsYaml<const V1: bool = false> {
    /// Write 2.
    pub(super) version: ClaimsVersion,
    #[schemars(with = "Vec<ClaimEntry>")]
    pub(super) claims: Vec<Keyed<ClaimEntry, V1>>,
    /// Whether a change that weakens a guarantee needs an amendment. On unless this is false.
    pub(super) guard: Option<At<GuardEntry>>,
    /// Whether a test depends on its whole project. On unless this is false.
    pub(super) reach: Option<bool>,
    /// An older pass is stale. Hours, days or weeks, such as 30d.
    pub(super) max_age: Option<MaxAge>,
    /// Inputs of every claim, such as lock files and shared fixtures.
    #[serde(default)]
    pub(super) inputs: Values,
    /// Statuses besides guaranteed, advisory, planned and rejected.
    #[schemars(with = "Option<Vec<StatusEntry>>")]
    pub(super) statuses: Option<Vec<Keyed<StatusEntry>>>,
    /// Environments whose rows are ignored, and dropped when the ledger is written.
    #[serde(default)]
    pub(super) retired_environments: Values,
    /// Features, rules or requirements made of claims and other subjects.
    #[schemars(with = "Option<Vec<SubjectEntry>>")]
    pub(super) subjects: Option<Vec<Keyed<SubjectEntry>>>,
    /// Coverage floors, in percent.
    pub(super) coverage: Option<At<CoverageEntry>>,
    /// How reports map to files, and how tests are rerun.
    pub(super) runners: Option<RunnersEntry>,
}

impl<const V1: bool> Keyed<ClaimsYaml<V1>, V1> {
    /// Those of the file's top, and of each entry of its lists.
    pub fn all_other_keys(&self) -> impl Iterator<Item = &OtherKeys> {
        chain!(
            [&self.others],
            self.known.claims.iter().map(|it| &it.others),
            self.known.statuses.iter().flatten().map(|it| &it.others),
            self.known.subjects.iter().flatten().map(|it| &it.others),
        )
    }
}

impl<const V1: bool> KeyedPlace for ClaimsYaml<V1> {
    const LEVEL: KeyLevel = KeyLevel::Top;
}

impl KeyedPlace for ClaimEntry {
    const LEVEL: KeyLevel = KeyLevel::Claim;
}

impl KeyedPlace for StatusEntry {
    const LEVEL: KeyLevel = KeyLevel::Status;
}

impl KeyedPlace for SubjectEntry {
    const LEVEL: KeyLevel = KeyLevel::Subject;
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(transform = with_own_keys)]
pub struct ClaimEntry {
    /// A name that is unique in this file.
    pub id: At<String>,
    /// The promise, in a sentence.
    pub claim: String,
    /// guaranteed, advisory, planned, rejected, or one of `statuses`. Only guaranteed is gated.
    pub status: At<String>,
    /// Where the promise is made. A #fragment watches only that section.
    #[serde(default)]
    pub source: Values,
    /// The files, folders or globs that keep the promise.
    #[serde(default)]
    pub implementation: Values,
    /// A test file, or FILE::CASE.
    #[serde(default)]
    pub test: Values,
    /// Skipped cases do not withhold support while another passes.
    pub allow_skips: Option<bool>,
    /// Accept only a pass of exactly this tree.
    pub require: Option<Requirement>,
    /// Each of these must pass, and no other counts.
    #[serde(default)]
    pub environments: Values,
    /// The test runs only after merging, so a change is only warned about it.
    pub deferred: Option<bool>,
    /// The sentence that makes the promise. A source must hold it.
    pub quote: Option<String>,
    /// An older pass is stale. Hours, days or weeks, such as 30d.
    pub max_age: Option<MaxAge>,
    /// Who signs for a change of this guarantee, as `@login`.
    #[serde(default)]
    pub owner: Values,
    /// Anything else that a reader should know.
    pub note: Option<String>,
    /// With false, only the files that the claim lists are watched.
    pub reach: Option<bool>,
    /// Small edits that would make the promise false. The test has to fail with each.
    pub breaks: Option<Vec<BreakEntry>>,
    #[serde(skip)]
    pub fragments_are_links: bool,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct BreakEntry {
    pub file: At<String>,
    /// Text that is in the file exactly once.
    pub replace: At<String>,
    /// What takes its place. Write "" to delete it.
    pub with: At<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
#[serde(expecting = "`guard` takes `false`, or `also` with a list of files and globs")]
pub enum GuardEntry {
    Switch(bool),
    /// Files that are guarded whole.
    OneMore {
        also: String,
    },
    /// Files that are guarded whole.
    More {
        also: Vec<String>,
    },
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Requirement {
    Proven,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(transform = with_own_keys)]
pub struct StatusEntry {
    pub id: String,
    #[expect(dead_code, reason = "for the file's readers")]
    pub meaning: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[schemars(transform = with_own_keys)]
pub struct SubjectEntry {
    pub id: At<String>,
    /// Ids of claims and of other subjects.
    pub members: Values,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CoverageEntry {
    pub lines: Option<At<f64>>,
    pub functions: Option<At<f64>>,
    pub branches: Option<At<f64>>,
    /// Floors for parts of the project.
    pub groups: Option<BTreeMap<String, At<GroupEntry>>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GroupEntry {
    /// Files, folders or globs.
    pub paths: Values,
    pub lines: Option<At<f64>>,
    pub functions: Option<At<f64>>,
    pub branches: Option<At<f64>>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RunnersEntry {
    /// Where a shell suite keeps its cases; test/cases by default.
    pub suite_folder: Option<At<String>>,
    /// Reproduce commands. The first entry that matches a test is used.
    pub commands: Option<Vec<CommandEntry>>,
    /// Rules that map the names in a report to files. The first that matches is used.
    pub rules: Option<Vec<RuleEntry>>,
    /// The folders that reports' paths and module names start from.
    pub roots: Option<Vec<RootEntry>>,
    /// A case that fails and later passes is a flaky pass, not a failure.
    pub repeats_are_retries: Option<bool>,
    /// Each Playwright project, browser or .NET target framework is an environment of its own.
    pub variants_are_environments: Option<bool>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CommandEntry {
    /// A file, folder or glob.
    pub tests: At<String>,
    /// Runs a whole file. {file}, {folder} and {name} are filled in, shell-quoted. {report} is where
    /// it must write its report for `claimgate run`.
    pub file: String,
    /// Runs one case; also fills in {case}.
    pub case: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RuleEntry {
    /// A regular expression, tried on a case's class, file, suite and name, in that order.
    #[serde(rename = "match")]
    pub pattern: At<String>,
    /// The test's file; ${1} is the first group.
    pub file: At<String>,
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct RootEntry {
    /// A glob for the end of a report's path.
    pub reports: At<String>,
    /// The folder in which the runner ran; `.` for the repository's root.
    pub root: At<String>,
}
