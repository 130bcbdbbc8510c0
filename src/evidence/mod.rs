//! Values and rules. Nothing here touches a file, the clock, git, the network or the environment.

pub mod card;
pub mod claim;
pub mod command;
pub mod compare;
pub mod coverage;
pub mod execution;
pub mod gate;
pub mod ids;
pub mod input;
pub mod judge;
pub mod ledger;
pub mod outcome;
pub mod path;
pub mod proof;
pub mod recording;
pub mod report;
pub mod run;
pub mod run_record;
pub mod snapshot;
pub mod stamp;
pub mod test_id;
pub mod text;
pub mod witness;

#[cfg(test)]
mod tests;
