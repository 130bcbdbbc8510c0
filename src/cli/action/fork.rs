//! Under `workflow_run`: comments for a run that could not, because it came from a fork.

use anyhow::{Context, Result, ensure};

use super::{inputs::Inputs, publish, step};
use crate::github::{artifacts, client::Client, comment::LIMIT, event::Event};

const FOOTNOTE: &str =
    "\n<sub>Posted from the report that the pull request's own run uploaded.</sub>\n";

/// Records nothing, and fails for nothing: the other run's exit code is the verdict.
pub fn comment(inputs: &Inputs, event: &Event) -> Result<()> {
    try_to_comment(inputs, event)
        .or_else(|error| step::warn(&format!("no comment was written: {error:#}")))
}

fn try_to_comment(inputs: &Inputs, event: &Event) -> Result<()> {
    let run = event
        .payload
        .workflow_run
        .as_ref()
        .context("the event names no run")?;
    if run.event != "pull_request" {
        return step::say("the run was not for a pull request, so there is nothing to comment on");
    }
    let client = Client::new(&inputs.token)?;
    let pulls = artifacts::pull_requests(&client, run)?;
    if pulls.is_empty() {
        return step::say("no open pull request has the commit that ran as its head");
    }
    let mut report = artifacts::report(&client, run, &inputs.name, &inputs.file_name("report"))?;
    let judged_by = report
        .run
        .as_mut()
        .filter(|judged| judged.head_sha.as_ref() == Some(&run.head_sha));
    let judged_by = judged_by.context("the artifact's report is of another commit")?;
    ensure!(
        report.commit.is_hex(),
        "the artifact's report names no commit"
    );
    judged_by.id = run.id.to_string();
    judged_by.attempt = run.run_attempt.unwrap_or(judged_by.attempt);
    let text = publish::markdown(inputs, &report, LIMIT) + FOOTNOTE;
    pulls
        .iter()
        .try_for_each(|pull| publish::comment(&client, inputs, pull, &text, report.needs_review()))
}
