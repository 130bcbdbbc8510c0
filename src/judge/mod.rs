//! Pure rules: what a run records, the state of each claim, its findings, and what moved.

mod card;
mod compare;
mod coverage;
mod judgement;
mod lookup;
mod policy;
mod proof;
mod recording;
mod report;
mod run_record;
#[cfg(test)]
mod tests;

pub use self::{
    card::Card,
    compare::{Comparison, Concern, Movement, MovementKind, Movements, Side, compare},
    judgement::{Evidence, judge},
    lookup::Lookup,
    policy::{FailOn, Policy},
    proof::{ClaimProof, Excuse, Finding, Kind, ProofState, RunProof, TestProof},
    recording::{Provenance, Recording, Selection},
    report::{EvidenceReport, Gate, SubjectProof, Totals},
    run_record::RunRecord,
};
