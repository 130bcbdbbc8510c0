//! What a test did.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The result of running a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
#[derive(strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// It ran and passed.
    Pass,
    /// It ran and failed.
    Fail,
    /// It declined to run.
    Skip,
    /// It ran out of time.
    Timeout,
    /// The harness could not run it.
    Error,
}

impl Outcome {
    /// Reads a result word in any letter case. An unknown word is an error, never a pass.
    ///
    /// ```
    /// # use claimgate_model::evidence as claimgate;
    /// use claimgate::Outcome;
    /// assert_eq!(Outcome::parse("PASSED"), Outcome::Pass);
    /// assert_eq!(Outcome::parse("okay"), Outcome::Error);
    /// ```
    pub fn parse(word: &str) -> Self {
        match word.trim().to_ascii_lowercase().as_str() {
            "ok" | "pass" | "passed" => Self::Pass,
            "fail" | "failed" => Self::Fail,
            "skip" | "skipped" => Self::Skip,
            "timeout" => Self::Timeout,
            _ => Self::Error,
        }
    }

    /// Whether this outcome can support a claim.
    ///
    /// ```
    /// # use claimgate_model::evidence as claimgate;
    /// use claimgate::Outcome;
    /// assert!(Outcome::Pass.proves() && !Outcome::Skip.proves());
    /// ```
    pub fn proves(self) -> bool {
        self == Self::Pass
    }

    #[doc(hidden)]
    pub fn is_failure(self) -> bool {
        !matches!(self, Self::Pass | Self::Skip)
    }

    /// When results combine the highest wins: a failure, then a pass.
    #[doc(hidden)]
    pub fn weight(self) -> u8 {
        match self {
            Self::Skip => 0,
            Self::Pass => 1,
            Self::Error => 2,
            Self::Timeout => 3,
            Self::Fail => 4,
        }
    }

    #[doc(hidden)]
    pub fn word(self) -> &'static str {
        self.into()
    }
}
