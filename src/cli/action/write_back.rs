//! Decides whether this run's rows are stored on GitHub, and on which branch.

use anyhow::{Context, Result};
use claimgate_git::{Checkout, Commit};

use super::{inputs::WriteMode, step};
use crate::{
    gate::{CheckedTree, Project},
    github::{
        client::{Client, if_found},
        event::{self, Event},
        write_back::{CommitCause, WriteBack, WriteError},
    },
};

pub fn run(
    client: &Client,
    mode: WriteMode,
    event: &Event,
    project: &Project,
    checked: &CheckedTree,
) -> Result<()> {
    let writable = event.writable_branch().filter(|_| mode != WriteMode::None);
    let (Some(recording), Some(default_branch)) = (&checked.recording, writable) else {
        return Ok(());
    };
    let head = project.checkout.head()?;
    if !is_on_the_branch(client, &project.checkout, &head, &default_branch)? {
        return step::warn(&format!(
            "the ledger was not written back, because the checkout is not of {default_branch}"
        ));
    }
    let path = project.ledger.in_repository.as_ref().context(
        "the ledger is outside the repository, so it cannot be written back; set `write-back: \
         none`",
    )?;
    let run = checked.report.run.as_ref();
    let is_a_first_attempt = run.is_none_or(|run| run.attempt == 1);
    let mut claims = checked.head.claims.claims.iter();
    let branch = match mode {
        WriteMode::Commit => &default_branch,
        _ => &project.ledger_branch,
    };
    let write_back = WriteBack {
        client,
        branch,
        checkout: &project.checkout,
        path,
        rows: &recording.rows,
        retired: &checked.head.claims.retired,
        committed_at: head.committed_at,
        cause: CommitCause::of(&head.subject, event.name == "push" && is_a_first_attempt),
        passes_expire: claims.any(|claim| claim.terms.max_age.is_some()),
    };
    match write_back.store(*branch != default_branch) {
        Ok(true) => step::say(&format!("committed {path} to {branch}")),
        Ok(false) => step::say(&format!(
            "{path} on {branch} holds the same or later evidence already"
        )),
        Err(error @ WriteError::Forbidden(_)) if mode == WriteMode::Auto => {
            step::warn(&format!("{path} was not written back: {error}"))
        }
        Err(error) => {
            Err(error).with_context(|| format!("{path} cannot be written back to {branch}"))
        }
    }
}

/// The checkout may be of a later commit of the branch than the event's, but not of other code, nor
/// of another repository's branch of that name.
fn is_on_the_branch(
    client: &Client,
    checkout: &Checkout,
    head: &Commit,
    branch: &str,
) -> Result<bool> {
    let commit = head.id.as_str();
    if event::variable("GITHUB_SHA").is_none_or(|sha| sha == commit) {
        return Ok(true);
    }
    let tip = checkout.remote_branch(branch);
    Ok(checkout.default_branch().as_deref() == Some(branch)
        && tip.is_some_and(|tip| tip.id == head.id)
        && if_found(client.get(&format!("git/commits/{commit}")))?.is_some())
}
