//! The rules on their own, against a project in memory. `tests/` tries them through the binary.

mod ages;
mod attesting;
mod breaks;
mod cards;
mod comparing;
mod coverage;
mod documents;
mod findings;
mod guarding;
mod history;
mod merging;
mod old_reports;
mod reaching;
mod recording;
mod snapshots;
mod states;
mod values;
mod weakenings;
mod world;
