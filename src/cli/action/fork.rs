//! Under `workflow_run`: comments for a run that could not, because it came from a fork.

use std::collections::BTreeSet;

use anyhow::{Context, Result, ensure};
use claimgate_git::files;
use claimgate_model::{
    claims,
    evidence::{RepoPath, RunRef},
    judge::EvidenceReport,
};

use super::{inputs, publish, step};
use crate::github::{
    artifacts,
    client::Client,
    contents,
    event::{Event, PullRequest, WorkflowRun},
};

const FOOTNOTE: &str =
    "\n<sub>Posted from the report that the pull request's own run uploaded.</sub>\n";

/// Records nothing, and fails for nothing: the other run's exit code is the verdict.
pub fn comment(event: &Event) -> Result<()> {
    inputs::commenting()?;
    try_to_comment(event).or_else(|error| step::warn(&format!("no comment was written: {error:#}")))
}

fn try_to_comment(event: &Event) -> Result<()> {
    let run = event.payload.workflow_run.as_ref();
    let run = run.context("the event names no run")?;
    if run.event != "pull_request" {
        return step::say("the run was not for a pull request, so there is nothing to comment on");
    }
    let client = Client::new(&inputs::token())?;
    let pulls = artifacts::pull_requests(&client, run)?;
    if pulls.is_empty() {
        return step::say("no open pull request has the commit that ran as its head");
    }
    let mut report = uploaded_report(&client, run).inspect_err(|error| {
        // A gate that stops uploads no report, and could not take back its comment.
        for pull in pulls.iter().filter(|_| run.had_a_read_only_token()) {
            publish::retract_comment(&client, pull, error);
        }
    })?;
    // One branch can have pull requests to several bases, each with a run of its own.
    let judged = report.pull_request;
    for pull in pulls
        .iter()
        .filter(|it| judged.is_none_or(|own| own == it.number))
    {
        keep_only_true_owners(&client, pull, &mut report)?;
        publish::comment(&client, pull, &report, FOOTNOTE)?;
    }
    Ok(())
}

fn uploaded_report(client: &Client, run: &WorkflowRun) -> Result<EvidenceReport> {
    let (gate, file) = (inputs::gate_name(), inputs::file_name("report"));
    let mut report = artifacts::report(client, run, &gate, &file)?;
    let holds = report.holds();
    let is_of_the_run = |judged: &&mut RunRef| judged.head_sha.as_ref() == Some(&run.head_sha);
    let judged_by = report.run.as_mut().filter(is_of_the_run);
    let judged_by = judged_by.context("the artifact's report is of another commit")?;
    ensure!(
        report.commit.is_hex(),
        "the artifact's report names no commit"
    );
    judged_by.id = run.id.to_string();
    // The gate may have stopped in this attempt, and then uploaded nothing.
    let is_old = Some(judged_by.attempt) < run.run_attempt;
    ensure!(
        !(holds && is_old) || run.conclusion.as_deref() == Some("success"),
        "the latest attempt failed, and the artifact's report is of an earlier one; the gate's own \
         check has its verdict"
    );
    judged_by.attempt = judged_by.attempt.min(run.run_attempt.unwrap_or(u32::MAX));
    Ok(report)
}

/// The comment mentions owners, and the artifact could name anyone as one.
fn keep_only_true_owners(
    client: &Client,
    pull: &PullRequest,
    report: &mut EvidenceReport,
) -> Result<()> {
    let found = report.findings.iter_mut().flat_map(|it| &mut it.weakening);
    let amended = report.amended.iter_mut().map(|it| &mut it.weakening);
    let owned = Vec::from_iter(found.chain(amended).filter(|it| it.owner.is_some()));
    if owned.is_empty() {
        return Ok(());
    }
    let owners = owners_at_the_base(client, pull, &report.claims_file).or_else(|error| {
        let warning = format!("no owner is named ({error:#}); the job needs `contents: read`");
        step::warn(&warning).map(|()| BTreeSet::new())
    })?;
    for weakening in owned {
        weakening.owner.take_if(|owner| !owners.contains(owner));
    }
    Ok(())
}

fn owners_at_the_base(client: &Client, pull: &PullRequest, file: &str) -> Result<BTreeSet<String>> {
    let path = RepoPath::typed(file).context("the claims file is outside the repository")?;
    let bytes = contents::file(client, pull.base.sha.as_str(), &path)?;
    let text = files::decode(bytes.context("the base's claims file was not found")?)?;
    let claims = claims::parse(path.as_str(), &text)?.claims;
    Ok(claims.into_iter().filter_map(|claim| claim.owner).collect())
}
