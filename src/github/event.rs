//! The job's environment and its event, read into only what the gate needs.

use anyhow::{Context, Result};
use claimgate_git::{Checkout, Commit};
use claimgate_model::evidence::{CommitId, RunRef};
use serde::Deserialize;

use crate::{gate::Base, render::links::encoded};

/// An environment variable that is set and not empty.
pub fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .filter(|value| !value.trim().is_empty())
}

pub fn required(name: &str) -> Result<String> {
    variable(name).with_context(|| {
        format!("{name} is not set; `claimgate action` runs only in GitHub Actions")
    })
}

#[derive(Clone, Debug, Deserialize)]
pub struct Tip {
    pub sha: CommitId,
    #[serde(rename = "ref")]
    branch: Option<String>,
    /// Null for a fork that was deleted.
    repo: Option<NamedRepository>,
}

impl Tip {
    /// The page on which a file is added to this branch.
    pub fn new_file_page(&self) -> Option<String> {
        let repository = encoded(&self.repo.as_ref()?.full_name);
        let branch = encoded(self.branch.as_ref()?);
        page(&format!("{repository}/new/{branch}"))
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct PullRequest {
    pub number: u64,
    pub head: Tip,
    pub base: Tip,
    /// Its author. Null for a deleted account.
    pub user: Option<GithubUser>,
    pub author_association: Option<String>,
}

impl PullRequest {
    pub fn is_from_a_fork(&self) -> bool {
        let [head, base] = [&self.head, &self.base].map(|tip| Some(&tip.repo.as_ref()?.full_name));
        head.is_none() || head != base
    }

    /// `former` is the tip of the base branch that the pull request has just been taken off.
    fn base_of(&self, checked_out: &Commit, former: Option<&str>) -> Base {
        let (base, head) = (self.base.sha.clone(), self.head.sha.clone());
        let parents = checked_out.parents.as_slice();
        // GitHub may not have merged with the new base yet, so the checkout can hold the old one.
        let is_former = |parent: &CommitId| Some(parent.as_str()) == former && *parent != base;
        // A checkout of the head lacks whatever the base branch has gained since they parted.
        let is_the_head = checked_out.id == head || parents == [head.clone()];
        if is_the_head || parents.first().is_some_and(is_former) {
            return Base::BranchPoint { base, head };
        }
        // A merge of the two. The event's own base can be older than the one that was merged.
        match parents {
            [merged, other] | [other, merged] if *other == head => Base::Commit(merged.clone()),
            _ => Base::Commit(base),
        }
    }
}

#[derive(Clone, Debug, Deserialize)]
pub struct GithubUser {
    pub login: String,
    #[serde(rename = "type")]
    pub kind: Option<String>,
}

#[derive(Clone, Debug, Deserialize)]
struct MergeGroup {
    base_sha: CommitId,
}

#[derive(Clone, Debug, Deserialize)]
pub struct NamedRepository {
    pub full_name: String,
}

#[derive(Clone, Debug, Deserialize)]
pub struct WorkflowRun {
    pub id: u64,
    pub run_attempt: Option<u32>,
    pub conclusion: Option<String>,
    pub event: String,
    pub head_sha: CommitId,
    pub head_branch: Option<String>,
    pub head_repository: Option<NamedRepository>,
}

impl WorkflowRun {
    /// Runs for forks and for Dependabot do.
    pub fn had_a_read_only_token(&self) -> bool {
        let from = self.head_repository.as_ref().map(|it| &it.full_name);
        let branch = self.head_branch.as_deref().unwrap_or_default();
        from != variable("GITHUB_REPOSITORY").as_ref() || branch.starts_with("dependabot/")
    }
}

#[derive(Clone, Debug, Deserialize)]
struct Repository {
    default_branch: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
pub struct Payload {
    repository: Option<Repository>,
    pub pull_request: Option<PullRequest>,
    pub sender: Option<GithubUser>,
    /// On `edited`, the earlier values.
    #[serde(default)]
    changes: serde_json::Value,
    merge_group: Option<MergeGroup>,
    pub workflow_run: Option<WorkflowRun>,
    /// The tip before a push; all zeros for a new branch.
    before: Option<CommitId>,
    deleted: Option<bool>,
}

pub struct Event {
    pub name: String,
    pub payload: Payload,
}

impl Event {
    pub fn from_environment() -> Result<Self> {
        let name = required("GITHUB_EVENT_NAME")?;
        let read =
            |path: &String| Ok::<_, anyhow::Error>(serde_json::from_slice(&std::fs::read(path)?)?);
        let payload = variable("GITHUB_EVENT_PATH")
            .map(|path| read(&path).with_context(|| format!("{path}: the event cannot be read")));
        Ok(Self {
            name,
            payload: payload.transpose()?.unwrap_or_default(),
        })
    }

    pub fn is_a_change(&self) -> bool {
        self.payload.pull_request.is_some() || self.payload.merge_group.is_some()
    }

    /// Whether `head` is what the event's pull request would be merged into, and not the change.
    pub fn is_at_the_base(&self, checkout: &Checkout, head: &Commit) -> bool {
        let pull = self.payload.pull_request.as_ref();
        let Some(PullRequest {
            base, head: change, ..
        }) = pull
        else {
            return false;
        };
        let tip = base
            .branch
            .as_ref()
            .and_then(|it| checkout.remote_branch(it));
        (base.sha == head.id || tip.is_some_and(|tip| tip.id == head.id))
            && change.sha != head.id
            && variable("GITHUB_SHA").is_none_or(|sha| sha != head.id.as_str())
    }

    /// What the event's change is compared with. `None` for events that are no change.
    pub fn base(&self, checked_out: &Commit) -> Option<Base> {
        if let Some(pull) = &self.payload.pull_request {
            let former = self.payload.changes["base"]["sha"]["from"].as_str();
            return Some(pull.base_of(checked_out, former));
        }
        if let Some(group) = &self.payload.merge_group {
            return Some(Base::Commit(group.base_sha.clone()));
        }
        (self.name == "push").then(|| match &self.payload.before {
            Some(before) if before.as_str().bytes().any(|digit| digit != b'0') => {
                Base::Commit(before.clone())
            }
            _ => Base::Missing("the push has no commit before it".into()),
        })
    }

    /// The default branch, when this run may write the ledger back to it.
    pub fn writable_branch(&self) -> Option<String> {
        let branch = current_branch()?;
        let repository = self.payload.repository.as_ref();
        let default = repository.and_then(|repository| repository.default_branch.as_ref());
        let writable = match self.name.as_str() {
            // A schedule runs only on the default branch, and its event may not name it.
            "schedule" => default.is_none_or(|default| *default == branch),
            "push" | "workflow_dispatch" => {
                default == Some(&branch) && self.payload.deleted != Some(true)
            }
            _ => false,
        };
        writable.then_some(branch)
    }
}

/// `SERVER/OWNER/NAME`.
pub fn repository_url() -> Option<String> {
    page(&variable("GITHUB_REPOSITORY")?)
}

fn page(path: &str) -> Option<String> {
    let server = variable("GITHUB_SERVER_URL")?;
    Some(format!("{}/{path}", server.trim_end_matches('/')))
}

/// The run that this process is part of, inside GitHub Actions.
pub fn current_run() -> Option<RunRef> {
    variable("GITHUB_ACTIONS").filter(|value| value == "true")?;
    let id = variable("GITHUB_RUN_ID")?;
    let attempt = variable("GITHUB_RUN_ATTEMPT")
        .and_then(|attempt| attempt.parse().ok())
        .unwrap_or(1);
    Some(RunRef {
        provider: "github_actions".into(),
        url: repository_url()
            .map(|repository| format!("{repository}/actions/runs/{id}/attempts/{attempt}")),
        id,
        attempt,
        workflow: variable("GITHUB_WORKFLOW"),
        job: variable("GITHUB_JOB"),
        event: variable("GITHUB_EVENT_NAME"),
        head_sha: Event::from_environment()
            .ok()
            .and_then(|event| Some(event.payload.pull_request?.head.sha)),
    })
}

pub fn is_a_push_to_a_branch() -> bool {
    variable("GITHUB_EVENT_NAME").is_some_and(|name| name == "push") && current_branch().is_some()
}

/// `None` for a tag or a pull request.
fn current_branch() -> Option<String> {
    Some(variable("GITHUB_REF")?.strip_prefix("refs/heads/")?.into())
}
