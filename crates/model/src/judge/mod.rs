//! Pure rules: what a run records, the state of each claim, its findings, and what moved.

mod attestation;
mod card;
mod claim_change;
mod code_edit;
mod compare;
mod coverage;
mod earlier_failures;
mod guard;
mod judgement;
mod lookup;
pub mod manual;
mod movement;
mod past;
mod policy;
mod proof;
mod reach_account;
mod recording;
mod report;
mod run_record;
#[cfg(test)]
mod tests;
mod weakening;

use self::proof::Verdict;
pub use self::{
    attestation::{Attestation, ran_this_code, runs_that_count},
    card::Card,
    claim_change::ClaimChange,
    code_edit::{CodeEdit, NumberedLine, numbered_lines},
    compare::{JudgedSide, compare},
    earlier_failures::EarlierFailures,
    guard::{
        Account, Backers, CaseFate, ChangeSide, CodeEdits, EditedTests, GuardOutcome,
        GuardedChange, RepositoryAccess, Settlement, SourceChanges, guard, guard_invalid_base,
        hidden_drops, is_guarded_whole,
    },
    judgement::{Evidence, Judgement, judge},
    lookup::Lookup,
    movement::{Comparison, Concern, EditedSection, Movement, MovementKind, Movements},
    past::{
        Background, ClaimEdit, ClaimEditKind, ClaimHistory, PastAmendment, PastEdit, PastRun,
        Reliability, newest_first,
    },
    policy::{FailOn, Policy},
    proof::{
        BreakProof, ClaimProof, Excuse, Finding, FindingKind, ProofState, RunProof, TestProof,
    },
    reach_account::{ReachAccount, ReachedProject},
    recording::{OldPass, Provenance, Recording, SuiteScope},
    report::{EvidenceReport, Gate, ReportPurpose, SubjectProof, Totals, proofs_by_id},
    run_record::RunRecord,
    weakening::{Amended, SETTINGS, Weakening, WeakeningKind},
};
