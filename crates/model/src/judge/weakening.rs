//! A way in which a change asks less of a guarantee than its base did.

use std::sync::Arc;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{CodeEdit, MovementKind};
use crate::evidence::RepoPath;

/// What an amendment calls the weakenings that belong to no claim.
pub const SETTINGS: &str = "settings";

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum WeakeningKind {
    /// The guarantee is deleted or demoted.
    Withdrawn,
    /// Its `claim` or `quote` differs.
    Reworded,
    /// Guarded code differs, or a guarded case is gone or no longer named.
    TestChanged,
    /// The same code ran with fewer parametrised instances.
    FewerCases,
    /// A file that it listed is neither listed nor reached.
    InputsNarrowed,
    /// An option asks for less, or the owner differs.
    Relaxed,
    /// It holds only by the change's own edits of the ledger.
    SelfCertified,
    /// Production code starts to ask whether a test is running.
    TestDetected,
    /// A setting of the whole project asks for less.
    Settings,
}

impl WeakeningKind {
    /// The list of a comparison that tells of the same thing.
    pub fn movement(self) -> Option<MovementKind> {
        match self {
            Self::Withdrawn => Some(MovementKind::Withdrawn),
            Self::Reworded => Some(MovementKind::Reworded),
            Self::TestChanged => Some(MovementKind::TestMoved),
            Self::InputsNarrowed => Some(MovementKind::InputsNarrowed),
            Self::Relaxed => Some(MovementKind::Relaxed),
            Self::FewerCases | Self::SelfCertified | Self::TestDetected | Self::Settings => None,
        }
    }

    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Weakening {
    #[serde(rename = "weakening")]
    pub kind: WeakeningKind,
    /// What an amendment must give for the claim. All weakenings of one claim share it.
    pub covers: String,
    /// The guarantee in the base's words.
    pub promise: Option<String>,
    /// The base's `owner`.
    pub owner: Option<String>,
    pub edits: Vec<Arc<CodeEdit>>,
    /// The edits that `edits` has no room for.
    #[serde(default)]
    pub more_edits: usize,
}

/// A weakening that an amendment covers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Amended {
    /// Null for settings.
    pub claim: Option<String>,
    #[serde(flatten)]
    pub weakening: Weakening,
    /// What was weakened.
    pub detail: String,
    /// The amendment's reason.
    pub reason: String,
    pub amendment: RepoPath,
    /// On a pull request, the login of the person who stands behind the amendment.
    #[serde(default)]
    pub signed_by: Option<String>,
}
