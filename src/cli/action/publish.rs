//! Annotations, the summary, the comment and the check run.

use anyhow::Result;

use super::{
    inputs::{Commenting, Inputs},
    step,
};
use crate::{
    cli::output,
    gate::Checked,
    github::{
        checks,
        checks::CheckRun,
        client::Client,
        comment,
        comment::Comment,
        event,
        event::{Event, PullRequest},
    },
    judge::EvidenceReport,
    render,
    render::{annotations, links::Links, text, words},
};

pub fn markdown(inputs: &Inputs, report: &EvidenceReport, limit: usize) -> String {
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

/// Failing to comment is a warning, and never changes the verdict. Without `has_news`, only a
/// comment that is there already is brought up to date.
pub fn comment(
    client: &Client,
    inputs: &Inputs,
    pull: &PullRequest,
    text: &str,
    has_news: bool,
) -> Result<()> {
    if inputs.comment == Commenting::Never {
        return Ok(());
    }
    let comment = Comment {
        client,
        pull: pull.number,
        head: &pull.head.sha,
        name: &inputs.name,
        text,
    };
    match comment.publish(inputs.comment == Commenting::Always || has_news) {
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

/// Shows the report on every surface that the inputs ask for.
pub fn report(client: &Client, inputs: &Inputs, event: &Event, checked: &Checked) -> Result<()> {
    let report = &checked.report;
    let annotations = annotations::all(report);
    output::coloured(&text::check(report))?;
    output::plain(&annotations::commands(&annotations))?;
    step::summary(&markdown(inputs, report, step::SUMMARY_LIMIT))?;
    let pull = event.payload.pull_request.as_ref();
    if let Some(pull) = pull {
        let has_news = report.needs_review() || checked.has_an_old_report;
        comment(
            client,
            inputs,
            pull,
            &markdown(inputs, report, comment::LIMIT),
            has_news,
        )?;
    }
    let Some(name) = &inputs.check_name else {
        return Ok(());
    };
    let check = CheckRun {
        name,
        head: pull.map_or(&report.commit, |pull| &pull.head.sha),
        holds: report.holds(),
        title: &words::verdict(report),
        summary: &markdown(inputs, report, checks::SUMMARY_LIMIT),
        annotations: &annotations,
    };
    check.publish(client).or_else(|error| {
        step::warn(&format!(
            "the check run was not written in full ({error}); the job needs `checks: write`"
        ))
    })
}
