//! Values. Nothing here touches a file, the clock, git, the network or the environment.

pub mod command;
mod coverage;
mod execution;
mod ids;
mod input;
mod ledger;
mod outcome;
mod path;
mod run;
mod runner_settings;
mod snapshot;
mod stamp;
mod test_id;
mod test_ref;
pub mod text;
mod witness;

#[cfg(test)]
pub use self::ledger::LedgerSchema;
pub use self::{
    coverage::{Measured, Metric, Ratio},
    execution::{
        CaseCounts, DirtyPaths, Environment, Execution, Failure, Origin, Replays, RowKey, RunRef,
        Standing, Symptom, WorkingTree,
    },
    ids::{BlobId, CommitId, Digest, Fingerprint, digest_of},
    input::{GLOB_CHARACTERS, Input, glob},
    ledger::{DEFAULT_LEDGER, LEDGER_BRANCH, Ledger, is_a_ledger, shard_precedence},
    outcome::Outcome,
    path::{RepoPath, is_absolute},
    run::{Observed, Omitted, OutcomeCounts, ReportOrigin, Run, Tally, Unplaced},
    runner_settings::{CommandTemplate, NameRule, ReportRoot, RunnerSettings},
    snapshot::{Change, Changes, Entry, Snapshot, Tree, prefix_range},
    stamp::{STAMP_SUFFIX, Stamp, StampSchema},
    test_id::{Runner, TestId},
    test_ref::TestRef,
    witness::Witness,
};
