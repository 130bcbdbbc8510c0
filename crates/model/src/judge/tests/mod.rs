//! The rules on their own, against a project in memory. `tests/` tries them through the binary.

mod ages;
mod attesting;
mod breaks;
mod cards;
mod claims_file;
mod comparing;
mod coverage;
mod documents;
mod doubts;
mod findings;
mod guarding;
mod history;
mod merging;
mod old_reports;
mod reaching;
mod recording;
mod repairs;
mod snapshots;
mod states;
mod values;
mod weakenings;
mod world;
