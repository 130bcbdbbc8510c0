//! Annotations, the summary, the comment, the check run and write-back.

use anyhow::{Context, Result};

use super::{
    Job,
    inputs::{Commenting, Inputs, WriteMode},
    step,
};
use crate::{
    cli::output,
    evidence::{Environment, LEDGER_BRANCH},
    github::{
        checks,
        checks::CheckRun,
        client::Client,
        comment,
        comment::Comment,
        event,
        event::{Event, PullRequest},
        write_back::{COMMIT_SUBJECT, WriteBack, WriteError},
    },
    judge::{EvidenceReport, Recording},
    render,
    render::{annotations, links::Links, text, words},
};

fn markdown(inputs: &Inputs, report: &EvidenceReport, limit: usize) -> String {
    let links = Links {
        repository: event::repository_url().unwrap_or_default(),
        commit: report.commit.clone(),
    };
    render::comment::render(
        report,
        &render::comment::Context {
            name: &inputs.name,
            links: &links,
            limit,
        },
    )
}

/// Failing to comment is a warning, and never changes the verdict.
pub fn comment(
    client: &Client,
    inputs: &Inputs,
    pull: &PullRequest,
    report: &EvidenceReport,
    footnote: &str,
) -> Result<()> {
    if inputs.comment == Commenting::Never {
        return Ok(());
    }
    let text = markdown(inputs, report, comment::LIMIT) + footnote;
    let comment = Comment {
        client,
        pull: pull.number,
        head: &pull.head.sha,
        name: &inputs.name,
        text: &text,
    };
    match comment.publish(inputs.comment == Commenting::Always || report.needs_review()) {
        Ok(true) => Ok(()),
        Ok(false) => step::say(
            "the pull request has a newer head, so the comment is left to that commit's run",
        ),
        Err(error) if error.status() == Some(403) => step::warn(&format!(
            "no comment was written ({error}); the job needs `pull-requests: write`, and a fork needs the \
             `workflow_run` workflow"
        )),
        Err(error) => step::warn(&format!("no comment was written: {error}")),
    }
}

/// An earlier comment must not go on saying that the gate holds.
pub fn retract(inputs: &Inputs, event: &Event, text: &str) {
    let Some(pull) = event
        .payload
        .pull_request
        .as_ref()
        .filter(|_| inputs.comment != Commenting::Never)
    else {
        return;
    };
    let Ok(client) = Client::new(&inputs.token) else {
        return;
    };
    if let Err(error) = (Comment {
        client: &client,
        pull: pull.number,
        head: &pull.head.sha,
        name: &inputs.name,
        text,
    })
    .publish(false)
    {
        tracing::warn!("the earlier comment could not be brought up to date: {error}");
    }
}

impl Job<'_> {
    pub(super) fn publish(&self, report: &EvidenceReport) -> Result<()> {
        let annotations = annotations::all(report);
        output::coloured(&text::check(report))?;
        output::plain(&annotations::commands(&annotations))?;
        step::summary(&markdown(self.inputs, report, step::SUMMARY_LIMIT))?;
        let pull = self.event.payload.pull_request.as_ref();
        if let Some(pull) = pull {
            comment(&self.client, self.inputs, pull, report, "")?;
        }
        let Some(name) = &self.inputs.check_name else {
            return Ok(());
        };
        let check = CheckRun {
            name,
            head: pull.map_or(&report.commit, |pull| &pull.head.sha),
            holds: report.holds(),
            title: &words::verdict(report),
            summary: &markdown(self.inputs, report, checks::SUMMARY_LIMIT),
            annotations: &annotations,
        };
        check.publish(&self.client).or_else(|error| {
            step::warn(&format!(
                "the check run was not written in full ({error}); the job needs `checks: write`"
            ))
        })
    }

    pub(super) fn write_back(&self, recording: &Recording, retired: &[Environment]) -> Result<()> {
        let mode = self.inputs.write_back;
        let Some(default_branch) = self
            .event
            .writable_branch()
            .filter(|_| mode != WriteMode::None)
        else {
            return Ok(());
        };
        // The checkout may be of a later commit of the branch, but not of some other code.
        let is_the_branch = event::variable("GITHUB_SHA")
            .is_none_or(|sha| sha == self.head.id.as_str())
            || self
                .project
                .checkout
                .default_branch()
                .is_some_and(|branch| {
                    branch == default_branch
                        && self
                            .project
                            .checkout
                            .commit(&format!("refs/remotes/origin/{branch}"))
                            .is_some_and(|tip| tip.id == self.head.id)
                });
        if !is_the_branch {
            return step::warn(&format!(
                "the ledger was not written back, because the checkout is not of {default_branch}"
            ));
        }
        let path =
            self.project.ledger.in_repository.as_ref().context(
                "the ledger is outside the repository, so it cannot be written back; set `write-back: none`",
            )?;
        let follows_a_write_back = self.head.subject == COMMIT_SUBJECT;
        let write_back = WriteBack {
            client: &self.client,
            path,
            recording,
            retired,
            follows_a_write_back,
            is_a_push: self.event.name == "push",
        };
        let mut branch = if mode == WriteMode::Branch {
            LEDGER_BRANCH
        } else {
            &default_branch
        };
        let mut result = write_back.to(branch);
        if mode == WriteMode::Auto && matches!(result, Err(WriteError::Protected(_))) {
            branch = LEDGER_BRANCH;
            result = write_back.to(branch);
        }
        match result {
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
}
