//! Values. Nothing here touches a file, the clock, git, the network or the environment.

pub mod command;
mod counts;
mod coverage;
mod environment;
mod execution;
mod failure;
mod ids;
mod json_size;
mod ledger;
mod origin;
mod outcome;
mod path;
mod path_pattern;
mod reach;
mod run;
mod runner_settings;
mod snapshot;
mod source_document;
mod stamp;
mod test_id;
mod test_ref;
mod tested_code;
pub mod text;
mod trial;
mod witness;

pub(crate) use self::ledger::LedgerSlot;
pub use self::{
    counts::{CaseCounts, EXPECTED_TO_FAIL, VariantCounts},
    coverage::{Measured, Metric, Ratio},
    environment::{Environment, RowKey},
    execution::{Details, Execution},
    failure::{Doubt, Failure, Replays, Symptom},
    ids::{BlobId, CommitId, Digest, Fingerprint, digest_of},
    json_size::ensure_few_values,
    ledger::{
        DEFAULT_LEDGER, LEDGER_BRANCH, Ledger, LedgerSchema, is_a_ledger, is_later, reruns,
        shows_less, stays_as_a_shard, takes_the_place_of,
    },
    origin::{Machine, Origin, RunRef},
    outcome::Outcome,
    path::{RepoPath, is_absolute},
    path_pattern::{GLOB_CHARACTERS, PathPattern, glob},
    reach::{FileList, FileSet, Reach, Reaches, is_claimgate_file},
    run::{Observed, Omitted, OutcomeCounts, ReportOrigin, Run, Tally, Unplaced, UnplacedFailure},
    runner_settings::{CommandTemplate, NameRule, ReportRoot, RunnerSettings},
    snapshot::{Change, ChangedPaths, Changes, Entry, Snapshot, Tree},
    source_document::{Passage, SourceDocument, Wording},
    stamp::{STAMP_SUFFIX, Stamp, StampSchema},
    test_id::{Runner, TestId},
    test_ref::TestRef,
    tested_code::{DirtyPaths, TestedCode, TestedTrees, WorkingTree},
    trial::{BreakResult, Trial},
    witness::Witness,
};
