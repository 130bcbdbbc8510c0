//! The report that a fork's run uploaded. All of it is untrusted, and none of it touches the disk.

use std::io::{Cursor, Read};

use anyhow::{Context, Result, anyhow, bail, ensure};
use claimgate_model::{evidence::ensure_few_values, judge::EvidenceReport};
use serde::Deserialize;

use super::{
    client::{Client, MAX_BODY},
    event::{PullRequest, WorkflowRun},
};
use crate::render::links::encoded;

const ARTIFACT: &str = "claimgate-report";
/// The report of 20,000 claims has fewer.
const MAX_VALUES: usize = 2_000_000;
const MAX_FILES: usize = 10_000;

#[derive(Deserialize)]
struct Artifact {
    id: u64,
    name: String,
    expired: bool,
    size_in_bytes: u64,
}

/// The open pull requests whose head is the commit that ran. The event lists none for a fork.
pub fn pull_requests(client: &Client, run: &WorkflowRun) -> Result<Vec<PullRequest>> {
    let repository = run.head_repository.as_ref();
    let owner = repository.and_then(|repository| repository.full_name.split('/').next());
    let (owner, branch) = owner
        .zip(run.head_branch.as_ref())
        .context("the run's branch or fork is gone")?;
    let head = encoded(&format!("{owner}:{branch}"));
    let route = format!("pulls?state=open&per_page=100&head={head}");
    let mut pulls: Vec<PullRequest> = client.get(&route)?.json()?;
    pulls.retain(|pull| pull.head.sha == run.head_sha);
    Ok(pulls)
}

/// The report of the gate called `name`, which is the file `file_name` of an artifact.
pub fn report(
    client: &Client,
    run: &WorkflowRun,
    name: &str,
    file_name: &str,
) -> Result<EvidenceReport> {
    let artifact = find(client, run, name)?;
    ensure_within_limit(artifact.size_in_bytes)?;
    let reply = client.get_raw(&format!("actions/artifacts/{}/zip", artifact.id))?;
    let mut bytes = match reply.headers.get(http::header::LOCATION) {
        Some(address) => client.download(address.to_str()?)?,
        None => reply.body,
    };
    // In the artifact that gates share, a lone file may be another gate's.
    let is_its_own = name.is_empty() || artifact.name != ARTIFACT;
    // A single file can be uploaded without being zipped.
    if bytes.starts_with(b"PK") {
        bytes = unzip(&bytes, file_name, is_its_own)?;
    } else {
        ensure!(is_its_own, "the artifact holds no {file_name}");
    }
    ensure_few_values(&bytes, MAX_VALUES)
        .map_err(|cause| anyhow!("the artifact's report: {cause}"))?;
    serde_json::from_slice(&bytes).context("the artifact is not a Claimgate report")
}

/// Several gates of one run cannot share an artifact, so a named gate may have its own.
fn find(client: &Client, run: &WorkflowRun, gate: &str) -> Result<Artifact> {
    let own = (!gate.is_empty()).then(|| format!("{ARTIFACT}-{gate}"));
    for name in own.into_iter().chain([ARTIFACT.into()]) {
        let (run, query) = (run.id, encoded(&name));
        let route = format!("actions/runs/{run}/artifacts?per_page=100&name={query}");
        let listed: Vec<Artifact> = client.get(&route)?.field("/artifacts")?;
        let usable = listed
            .into_iter()
            .filter(|it| it.name == name && !it.expired);
        if let Some(latest) = usable.max_by_key(|artifact| artifact.id) {
            return Ok(latest);
        }
    }
    bail!(
        "the run has no artifact named `{ARTIFACT}`; upload the gate's `report` output under that \
         name"
    )
}

fn ensure_within_limit(bytes: u64) -> Result<()> {
    ensure!(
        bytes <= MAX_BODY as u64,
        "the artifact is above the limit of {} MiB",
        MAX_BODY >> 20
    );
    Ok(())
}

/// The file of that name, or with `takes_a_lone_file` the only one.
fn unzip(zip: &[u8], file_name: &str, takes_a_lone_file: bool) -> Result<Vec<u8>> {
    // Opening an archive lists all its files, each of which starts with these bytes.
    let files = memchr::memmem::find_iter(zip, b"PK\x01\x02").count();
    ensure!(
        files <= MAX_FILES,
        "the artifact is above the limit of {MAX_FILES} files"
    );
    let mut archive = zip::ZipArchive::new(Cursor::new(zip))?;
    let position = archive
        .index_for_name(file_name)
        .or((takes_a_lone_file && archive.len() == 1).then_some(0))
        .with_context(|| format!("the artifact holds no {file_name}"))?;
    let mut bytes = Vec::new();
    archive
        .by_index(position)?
        .take(MAX_BODY as u64 + 1)
        .read_to_end(&mut bytes)?;
    ensure_within_limit(bytes.len() as u64)?;
    Ok(bytes)
}
