//! Annotations, the summary, the comment and the check run. When the gate cannot judge, none of them
//! may go on saying that it holds.

use anyhow::Result;
use claimgate_model::{
    evidence::CommitId,
    judge::{EarlierFailures, EvidenceReport},
};

use super::{
    inputs::{self, Commenting},
    step,
};
use crate::{
    cli::output,
    gate::first_line,
    github::{
        checks::{self, CheckRun},
        client::Client,
        comment::{Comment, Content},
        event::{self, Event, PullRequest},
    },
    render::{self, annotations, comment::CommentContext, escape, text, words},
};

const STOPPED: &str = "Claimgate stopped";

fn markdown(report: &EvidenceReport, pull: Option<&PullRequest>, limit: usize) -> String {
    let context = CommentContext {
        name: &inputs::gate_name(),
        repository: event::repository_url(),
        new_file: pull.and_then(|pull| pull.head.new_file_page()),
        limit,
    };
    render::comment::render(report, &context)
}

/// Failing to comment is a warning, and never changes the verdict.
pub fn comment(
    client: &Client,
    pull: &PullRequest,
    report: &EvidenceReport,
    footnote: &str,
) -> Result<()> {
    // Without news, only a comment that is there already is brought up to date.
    let create = match inputs::commenting()? {
        Commenting::Never => return Ok(()),
        Commenting::Always => true,
        Commenting::Auto => report.needs_review(),
    };
    let write = |memory: &str| {
        let mut failures = EarlierFailures::parse(memory);
        let pointed_out = failures.pointed_out_in(report);
        failures.add(report);
        let report = pointed_out.as_ref().unwrap_or(report);
        Content {
            markdown: markdown(report, Some(pull), render::comment::LIMIT) + footnote,
            memory: failures.to_string(),
        }
    };
    let name = &inputs::gate_name();
    match (Comment { client, pull, name }).publish(create, write) {
        Ok(true) => Ok(()),
        Ok(false) => step::say(
            "the pull request has a newer head, so the comment is left to that commit's run",
        ),
        Err(error) if error.status() == Some(403) => step::warn(&format!(
            "no comment was written ({error}); the job needs `pull-requests: write`, and a fork \
             needs the `workflow_run` workflow"
        )),
        Err(error) => step::warn(&format!("no comment was written: {error}")),
    }
}

/// Shows the report on every surface that the inputs ask for.
pub fn report(client: &Client, event: &Event, report: &EvidenceReport) -> Result<()> {
    let annotations = annotations::all(report);
    output::coloured(&text::check(report))?;
    output::plain(&annotations::commands(&annotations))?;
    let pull = event.payload.pull_request.as_ref();
    step::summary(&markdown(report, pull, step::SUMMARY_LIMIT))?;
    if let Some(pull) = pull {
        comment(client, pull, report, "")?;
    }
    let Some(name) = &inputs::check_name() else {
        return Ok(());
    };
    let check = CheckRun {
        name,
        head: pull.map_or(&report.commit, |pull| &pull.head.sha),
        holds: report.holds(),
        title: &words::verdict(report),
        summary: &markdown(report, pull, checks::SUMMARY_LIMIT),
        annotations: &annotations,
    };
    check.publish(client).or_else(|error| {
        step::warn(&format!(
            "the check run was not written in full ({error}); the job needs `checks: write`"
        ))
    })
}

/// Stands in place of the report.
pub fn stopped(error: &anyhow::Error) -> String {
    let cause = escape::markdown(&first_line(error));
    format!("\n### ❌ {STOPPED}\n\n{cause}\n")
}

/// Replaces the comment and the check run. It reads its own inputs, as another may be the error.
pub fn retract(client: &Client, event: &Event, error: &anyhow::Error) {
    let pull = event.payload.pull_request.as_ref();
    if let Some(pull) = pull {
        retract_comment(client, pull, error);
    }
    let head = pull.map(|pull| pull.head.sha.clone());
    let head = head.or_else(|| event::variable("GITHUB_SHA").map(CommitId::new));
    let (Some(name), Some(head)) = (inputs::check_name(), head) else {
        return;
    };
    let check = CheckRun {
        name: &name,
        head: &head,
        holds: false,
        title: STOPPED,
        summary: &stopped(error),
        annotations: &[],
    };
    if let Err(error) = check.publish(client) {
        tracing::warn!("the earlier check run could not be brought up to date: {error}");
    }
}

/// Makes no comment where there is none.
pub fn retract_comment(client: &Client, pull: &PullRequest, error: &anyhow::Error) {
    if inputs::commenting().is_ok_and(|it| it == Commenting::Never) {
        return;
    }
    let write = |memory: &str| Content {
        markdown: stopped(error),
        memory: memory.into(),
    };
    let name = &inputs::gate_name();
    if let Err(error) = (Comment { client, pull, name }).publish(false, write) {
        tracing::warn!("the earlier comment could not be brought up to date: {error}");
    }
}
