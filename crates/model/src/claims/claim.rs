//! What a project promises, as validated values.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::IntoEnumIterator;

use super::{Break, Floors, max_age::MaxAge};
use crate::evidence::{
    Environment, PathPattern, RepoPath, RunnerSettings, SourceDocument, TestRef,
};

/// The only status that is gated.
pub const GUARANTEED: &str = "guaranteed";

/// The options that make a claim stricter or more lenient.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Terms {
    pub allow_skips: bool,
    pub require_proven: bool,
    pub deferred: bool,
    /// When there are any, each must pass and no other counts.
    pub environments: Vec<Environment>,
    /// What its tests can depend on counts among its inputs.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reach: bool,
    /// An older pass is stale.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_age: Option<MaxAge>,
}

/// One way in which a claim's options ask for less than they did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumIter)]
pub enum Relaxation {
    AllowsSkips,
    Deferred,
    NotProven,
    FewerEnvironments,
    /// A failure in any other environment no longer counts.
    NamesEnvironments,
    OlderPasses,
    NoReach,
}

impl Relaxation {
    pub fn describe(self) -> &'static str {
        match self {
            Self::AllowsSkips => "allows skips",
            Self::Deferred => "is deferred",
            Self::NotProven => "no longer requires proven",
            Self::FewerEnvironments => "requires fewer environments",
            Self::NamesEnvironments => "counts only the environments that it names",
            Self::OlderPasses => "accepts older passes",
            Self::NoReach => "no longer watches what its tests reach",
        }
    }
}

impl Terms {
    pub fn relaxations_since(&self, old: &Self) -> Vec<Relaxation> {
        let (was, is) = (&old.environments, &self.environments);
        let accepts_older = |limit| self.max_age.is_none_or(|age| age > limit);
        let applies = |relaxation: &Relaxation| match relaxation {
            Relaxation::AllowsSkips => self.allow_skips && !old.allow_skips,
            Relaxation::Deferred => self.deferred && !old.deferred,
            Relaxation::NotProven => old.require_proven && !self.require_proven,
            Relaxation::FewerEnvironments => !was.iter().all(|it| is.contains(it)),
            Relaxation::NamesEnvironments => was.is_empty() && !is.is_empty(),
            Relaxation::OlderPasses => old.max_age.is_some_and(accepts_older),
            Relaxation::NoReach => old.reach && !self.reach,
        };
        Relaxation::iter().filter(applies).collect()
    }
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
    /// Those of `sources` that are in the repository.
    pub documents: Vec<SourceDocument>,
    /// The inputs of which only the sections in `documents` count.
    pub watched_in_part: Vec<RepoPath>,
    pub implementation: Vec<PathPattern>,
    pub tests: Vec<TestRef>,
    /// Sources, implementation, test files and the shared inputs, each once.
    pub inputs: Vec<PathPattern>,
    pub terms: Terms,
    /// The sentence that makes the promise, on one line.
    pub quote: Option<String>,
    pub owner: Option<String>,
    pub note: Option<String>,
    pub breaks: Vec<Break>,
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

/// The guard is on: a change that weakens a guarantee needs an amendment.
#[derive(Clone, Debug, Default)]
pub struct Guard {
    /// Files that are guarded whole.
    pub also: Vec<PathPattern>,
}

/// A whole claims file.
#[derive(Clone, Debug, Default)]
pub struct Claims {
    /// The file's name, for messages and links.
    pub file: String,
    pub guard: Option<Guard>,
    /// Whether a claim has reach unless it says otherwise.
    pub reach: bool,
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
