//! The one pipeline from a request to a report: read, place, record, judge.
//!
//! The command line, the Action and the library all go through [`Pipeline`]. Nothing here prints
//! or reads the environment: what depends on the surroundings comes in through [`Context`] and
//! [`Remote`].

mod attachments;
mod change;
mod check;
mod choosing;
mod guard;
mod inspect;
mod manual;
mod past;
mod pipeline;
mod project;
mod reach;
mod record;
mod remote;
mod report_age;
mod report_files;
mod reports;
mod request;
mod revision;
mod running;
mod sources;
mod stamp;
mod working_copy;

#[cfg(test)]
pub use self::running::results::RunSummary;
pub use self::{
    check::CheckedTree,
    choosing::{Addition, OfferedTest, TestChoice, TestQuery},
    inspect::{InspectedCase, Inspection, inspect},
    manual::ManualChecks,
    pipeline::{Context, Pipeline},
    project::{Location, Project},
    record::{Destination, Recorded, merge_ledgers},
    remote::{NotFetched, Remote},
    request::{Base, Request},
    revision::Revision,
    running::{BreakRefusal, RunOptions, RunWatcher},
    working_copy::OUTPUT_FOLDER,
};

/// The first line of an error with its causes. A mistake in a claims file goes on to quote the file.
pub fn first_line(error: &anyhow::Error) -> String {
    let message = format!("{error:#}");
    message.lines().next().unwrap_or_default().into()
}
