//! What can move between two judgements.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::CodeEdit;
use crate::evidence::CommitId;

/// One claim's movement.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Movement {
    pub claim: String,
    pub detail: String,
}

/// Changes to what is claimed.
#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Population {
    pub added: Vec<Movement>,
    pub reworded: Vec<Movement>,
    /// Guarantees that were deleted or demoted.
    pub withdrawn: Vec<Movement>,
    /// Claims of other statuses that were deleted.
    pub removed: Vec<Movement>,
    pub tests_moved: Vec<Movement>,
    pub inputs_narrowed: Vec<Movement>,
    /// Guarantees whose options ask for less than they did.
    pub relaxed: Vec<Movement>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct StateMovement {
    pub regressed: Vec<Movement>,
    pub recovered: Vec<Movement>,
}

/// A ledger row that the change itself added, edited or removed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct EditedRow {
    pub row: String,
    pub detail: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
pub struct Movements {
    pub population: Population,
    pub state: StateMovement,
    /// Changes of environment, host or toolchain.
    pub standing: Vec<Movement>,
    pub edited_rows: Vec<EditedRow>,
    /// Tests that failed at the base, and pass only with a different digest.
    pub passes_with_edited_test: Vec<Movement>,
    #[serde(default)]
    pub edited_sections: Vec<EditedSection>,
}

/// An edit of the section of a document in which guarantees are made.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct EditedSection {
    pub claims: Vec<String>,
    #[serde(flatten)]
    pub edit: CodeEdit,
}

/// Which list of [`Movements`] a claim is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MovementKind {
    Withdrawn,
    EditedTest,
    InputsNarrowed,
    TestMoved,
    Relaxed,
    Regressed,
    Recovered,
    Added,
    Reworded,
    Removed,
    Standing,
}

/// What a movement means for the gate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Concern {
    /// A guarantee is no longer gated.
    Withdrawal,
    /// The gate may ask for less, without failing.
    Weakening,
    Routine,
}

impl MovementKind {
    pub fn concern(self) -> Concern {
        match self {
            Self::Withdrawn => Concern::Withdrawal,
            Self::EditedTest | Self::InputsNarrowed | Self::TestMoved | Self::Relaxed => {
                Concern::Weakening
            }
            Self::Regressed
            | Self::Recovered
            | Self::Added
            | Self::Reworded
            | Self::Removed
            | Self::Standing => Concern::Routine,
        }
    }
}

impl Movements {
    /// Every claim's movements, those of most concern first.
    pub fn all(&self) -> impl Iterator<Item = (MovementKind, &Movement)> {
        let population = &self.population;
        let lists = [
            (MovementKind::Withdrawn, &population.withdrawn),
            (MovementKind::EditedTest, &self.passes_with_edited_test),
            (MovementKind::InputsNarrowed, &population.inputs_narrowed),
            (MovementKind::TestMoved, &population.tests_moved),
            (MovementKind::Relaxed, &population.relaxed),
            (MovementKind::Regressed, &self.state.regressed),
            (MovementKind::Recovered, &self.state.recovered),
            (MovementKind::Added, &population.added),
            (MovementKind::Reworded, &population.reworded),
            (MovementKind::Removed, &population.removed),
            (MovementKind::Standing, &self.standing),
        ];
        lists
            .into_iter()
            .flat_map(|(kind, list)| list.iter().map(move |movement| (kind, movement)))
    }

    /// Whether the change withdraws or weakens a guarantee, or edits the evidence.
    pub fn weakens_the_gate(&self) -> bool {
        let mut concerns = self.all().map(|(kind, _)| kind.concern());
        !self.edited_rows.is_empty()
            || !self.edited_sections.is_empty()
            || concerns.any(|concern| concern != Concern::Routine)
    }
}

/// A judgement set against its base.
#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "baseline", rename_all = "lowercase")]
pub enum Comparison {
    /// Nothing is known about what moved.
    Missing { reason: String },
    Present {
        base: CommitId,
        #[serde(flatten)]
        moved: Box<Movements>,
    },
}

impl Comparison {
    pub fn movements(&self) -> Option<&Movements> {
        match self {
            Self::Missing { .. } => None,
            Self::Present { moved, .. } => Some(moved),
        }
    }
}
