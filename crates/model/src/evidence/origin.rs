//! Where a run took place.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CommitId, text::ForeignText};

/// Who recorded an execution.
///
/// ```
/// # use claimgate_model::evidence as claimgate;
/// assert_eq!(serde_json::to_string(&claimgate::Origin::Ci).unwrap(), r#""ci""#);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[derive(strum::EnumIter, strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
#[non_exhaustive]
pub enum Origin {
    /// A developer's machine.
    Local,
    /// A CI job.
    Ci,
    /// A release build.
    Release,
}

impl Origin {
    #[doc(hidden)]
    pub fn word(self) -> &'static str {
        self.into()
    }
}

/// The CI run that an execution came from.
///
/// ```
/// # use claimgate_model::evidence as claimgate;
/// let run: claimgate::RunRef =
///     serde_json::from_str(r#"{"provider": "github_actions", "id": "42", "attempt": 2}"#).unwrap();
/// assert_eq!((run.id.as_str(), run.attempt), ("42", 2));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct RunRef {
    /// `github_actions`.
    pub provider: String,
    /// The provider's id of the run.
    pub id: String,
    /// 1 for the first attempt.
    pub attempt: u32,
    /// The workflow's name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub workflow: Option<String>,
    /// The job's id in its workflow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub job: Option<String>,
    /// The attempt's page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    /// The event that started the run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub event: Option<String>,
    /// On a pull request, its head; the commit that ran is then a temporary merge.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub head_sha: Option<CommitId>,
}

impl RunRef {
    /// Later runs compare greater. Ids are numbers of any length.
    #[doc(hidden)]
    pub fn order(&self) -> (usize, &str, u32) {
        (self.id.len(), &self.id, self.attempt)
    }
}

/// The machine and tools of a run. Only a stamp measures them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename = "Standing")]
pub struct Machine {
    /// System and architecture, such as `linux-x86_64`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub host: Option<ForeignText>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub toolchain: Option<ForeignText>,
}
