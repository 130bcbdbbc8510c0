//! The sentences that the surfaces share, as plain text.

mod card;
mod claim;
mod execution;
mod finding;
mod summary;

pub use self::{
    card::card,
    claim::{meaning, status, symbol, why},
    execution::{outcome, when_and_where},
    finding::{excuse, reason},
    summary::{coverage, movement, notes, totals, unplaced, verdict},
};
