//! The real binary against real git repositories, and the Action against a loopback server.
#![allow(
    clippy::unwrap_used,
    clippy::panic,
    reason = "a test fails by panicking"
)]

mod action;
mod agreement;
mod attachments;
mod attribution;
mod baselines;
mod browser;
mod checkouts;
mod claims_file;
mod commands;
mod corpus;
mod dirty_jobs;
mod docs;
mod evidence_page;
mod faults;
mod frozen;
mod guard;
mod init;
mod installing;
mod library;
mod limits;
mod model;
mod old_reports;
mod reach;
mod releases;
mod report_formats;
mod repositories;
mod running;
mod stopped_runs;
mod support;
mod verdicts;
mod wording;
#[cfg(unix)]
mod working_tree;
mod write_back;
