//! The sentences that the surfaces share, as plain text.

mod card;
mod claim;
mod execution;
mod finding;
mod past;
mod summary;

pub use self::{
    card::card,
    claim::{meaning, status, status_is_notable, symbol, why},
    execution::{machine, origin, outcome, when_and_where},
    finding::{excuse, reason},
    past::{age, reliability, result, result_symbol, time, what_ran},
    summary::{coverage, movement, notes, partial, states, totals, uncommitted, unplaced, verdict},
};
