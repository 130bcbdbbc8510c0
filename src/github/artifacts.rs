//! The report that a fork's run uploaded. All of it is untrusted, and none of it touches the disk.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::{
    client::{Client, MAX_BODY},
    event::{PullRequest, WorkflowRun},
};
use crate::{judge::EvidenceReport, render::links::encoded};

const ARTIFACT: &str = "claimgate-report";

#[derive(Deserialize)]
struct Listing {
    artifacts: Vec<Artifact>,
}

#[derive(Deserialize)]
struct Artifact {
    id: u64,
    name: String,
    expired: bool,
    size_in_bytes: u64,
}

/// The open pull requests whose head is the commit that ran. The event lists none for a fork.
pub fn pull_requests(client: &Client, run: &WorkflowRun) -> Result<Vec<PullRequest>> {
    let owner = run
        .head_repository
        .as_ref()
        .and_then(|repository| repository.full_name.split('/').next());
    let (owner, branch) = owner
        .zip(run.head_branch.as_ref())
        .context("the run's branch or fork is gone")?;
    let pulls: Vec<PullRequest> = client.get(&client.route(&format!(
        "pulls?state=open&per_page=100&head={}",
        encoded(&format!("{owner}:{branch}"))
    )))?;
    Ok(pulls
        .into_iter()
        .filter(|pull| pull.head.sha == run.head_sha)
        .collect())
}

/// The report of the gate called `name`, which is the file `file_name` of an artifact.
pub fn report(
    client: &Client,
    run: &WorkflowRun,
    name: &str,
    file_name: &str,
) -> Result<EvidenceReport> {
    let mut found = None;
    // Several gates of one run cannot share an artifact.
    for wanted in (!name.is_empty())
        .then(|| format!("{ARTIFACT}-{name}"))
        .into_iter()
        .chain([ARTIFACT.into()])
    {
        if found.is_none() {
            let listing: Listing = client.get(&client.route(&format!(
                "actions/runs/{}/artifacts?per_page=100&name={}",
                run.id,
                encoded(&wanted)
            )))?;
            found = listing
                .artifacts
                .into_iter()
                .filter(|artifact| artifact.name == wanted && !artifact.expired)
                .max_by_key(|artifact| artifact.id);
        }
    }
    let artifact = found.with_context(|| {
        format!("the run has no artifact named `{ARTIFACT}`; upload the gate's `report` output under that name")
    })?;
    let too_large = || format!("the artifact is above the limit of {} MiB", MAX_BODY >> 20);
    ensure!(artifact.size_in_bytes <= MAX_BODY as u64, too_large());
    let reply = client.get_raw(&client.route(&format!("actions/artifacts/{}/zip", artifact.id)))?;
    let mut bytes = match reply.headers.get(http::header::LOCATION) {
        Some(address) => client.download(address.to_str()?)?,
        None => reply.body,
    };
    // A single file can be uploaded without being zipped.
    if bytes.starts_with(b"PK") {
        let mut archive = zip::ZipArchive::new(Cursor::new(std::mem::take(&mut bytes)))?;
        let position = archive
            .index_for_name(file_name)
            .or((archive.len() == 1).then_some(0));
        let file = archive
            .by_index(position.with_context(|| format!("the artifact holds no {file_name}"))?)?;
        file.take(MAX_BODY as u64 + 1).read_to_end(&mut bytes)?;
        ensure!(bytes.len() <= MAX_BODY, too_large());
    }
    serde_json::from_slice(&bytes).context("the artifact is not a Claimgate report")
}
