//! Stores a run's rows in the remote ledger: read, merge, and swap in without force.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    client::{ApiError, Client, pause},
    contents,
};
use crate::{
    evidence::{Environment, LEDGER_BRANCH, Ledger, RepoPath, text::pattern},
    judge::Recording,
    render::links::encoded,
};

/// `[skip ci]` keeps a commit made with an App's token from starting the workflow again.
pub const COMMIT_SUBJECT: &str = "Record test evidence [skip ci]";
/// How long races are run again.
const DEADLINE: Duration = Duration::from_secs(180);
/// Writes in a row that fail while no other job's succeeds.
const FRUITLESS: u32 = 8;

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("the branch is protected ({0})")]
    Protected(ApiError),
    #[error("the token may not write; give the job `contents: write` ({0})")]
    Forbidden(ApiError),
    #[error("the remote ledger is kept as it is, because {0}")]
    Unreadable(String),
    #[error(transparent)]
    Api(#[from] ApiError),
}

pub struct WriteBack<'a> {
    pub client: &'a Client,
    pub path: &'a RepoPath,
    pub recording: &'a Recording,
    pub retired: &'a [Environment],
    /// The commit that ran is itself a write-back.
    pub follows_a_write_back: bool,
    pub is_a_push: bool,
}

impl WriteBack<'_> {
    /// Says whether a commit was made.
    pub fn to(&self, branch: &str) -> Result<bool, WriteError> {
        let start = Instant::now();
        let (mut last_seen, mut fruitless, mut attempt) = (None, 0, 0);
        loop {
            let remote = contents::file(self.client, branch, self.path)?;
            let Some(merged) = self.merged(remote.as_deref())? else {
                // After a lost reply this finds the rows stored.
                return Ok(attempt > 0);
            };
            let Err(error) = self.swap(branch, remote.as_deref(), &merged) else {
                return Ok(true);
            };
            // Protection and a lost race share their status codes, so the message decides.
            let protection = pattern!(
                r"(?i)status check|protected|rule violation|pull request|approving review|authori[sz]ed to push|signature|locked|read-only|merge queue"
            );
            match &error {
                ApiError::Refused {
                    status: 403 | 409 | 422,
                    message,
                } if protection.is_match(message.as_str()) => {
                    return Err(WriteError::Protected(error));
                }
                ApiError::Refused {
                    status: 403 | 404, ..
                } => return Err(WriteError::Forbidden(error)),
                ApiError::Refused {
                    status: 409 | 422, ..
                } => {}
                _ if error.is_transient() => {}
                _ => return Err(error.into()),
            }
            fruitless = if last_seen.as_ref() == Some(&remote) {
                fruitless + 1
            } else {
                1
            };
            if fruitless >= FRUITLESS || start.elapsed() > DEADLINE {
                return Err(error.into());
            }
            (last_seen, attempt) = (Some(remote), attempt + 1);
            pause(attempt);
        }
    }

    /// The remote ledger with the rows in it; `None` when it says all that they do.
    fn merged(&self, remote: Option<&[u8]>) -> Result<Option<String>, WriteError> {
        let remote = remote
            .map_or(Ok(Ledger::empty()), Ledger::from_bytes)
            .map_err(WriteError::Unreadable)?;
        let mut merged = remote.clone();
        merged.merge(&self.recording.rows);
        merged.drop_environments(self.retired);
        let is_news = merged.executions().any(|row| {
            remote.get(&row.key()).is_none_or(|stored| {
                // A later commit's row is stored, or a slower job of an earlier one could bury it.
                let same_code = stored.commit == row.commit || self.follows_a_write_back;
                // So is a repeated failure, which a later shard could bury, unless that would loop.
                let may_wait =
                    !row.outcome.is_failure() || (self.follows_a_write_back && self.is_a_push);
                let repeats = same_code && may_wait && stored.says_the_same(row);
                **stored != *row && !repeats
            })
        });
        let has_new_doubt = !self.follows_a_write_back && !merged.doubts().eq(remote.doubts());
        Ok((is_news || has_new_doubt || merged.len() < remote.len()).then(|| merged.to_text()))
    }

    fn swap(&self, branch: &str, old: Option<&[u8]>, new: &str) -> Result<(), ApiError> {
        let client = self.client;
        if old.is_none() && branch == LEDGER_BRANCH {
            match client.get::<Value>(&client.route(&format!("git/ref/heads/{branch}"))) {
                Err(error) if error.status() == Some(404) => return self.create_ledger_branch(new),
                other => other?,
            };
        }
        // With no author named, GitHub signs the commit.
        let mut body = json!({"message": COMMIT_SUBJECT, "branch": branch, "content": BASE64_STANDARD.encode(new)});
        if let Some(old) = old {
            let blob = git2::Oid::hash_object(git2::ObjectType::Blob, old)
                .map_err(|error| ApiError::Lost(error.to_string()))?;
            body["sha"] = blob.to_string().into();
        }
        client
            .write_once(
                Method::PUT,
                &client.route(&format!("contents/{}", encoded(self.path.as_str()))),
                &body,
            )
            .map(drop)
    }

    /// The branch holds nothing else, and so no workflow that a push to it could start.
    fn create_ledger_branch(&self, ledger: &str) -> Result<(), ApiError> {
        #[derive(Deserialize)]
        struct Made {
            sha: String,
        }
        let post = |route: &str, body: Value| {
            self.client
                .write_once(Method::POST, &self.client.route(route), &body)
        };
        let tree: Made = post(
            "git/trees",
            json!({"tree": [{"path": self.path, "mode": "100644", "type": "blob", "content": ledger}]}),
        )?
        .json()?;
        let commit: Made = post(
            "git/commits",
            json!({"message": COMMIT_SUBJECT, "tree": tree.sha, "parents": []}),
        )?
        .json()?;
        post(
            "git/refs",
            json!({"ref": format!("refs/heads/{LEDGER_BRANCH}"), "sha": commit.sha}),
        )
        .map(drop)
    }
}
