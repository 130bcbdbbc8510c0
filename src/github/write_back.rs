//! Stores a run's rows in the remote ledger: read, merge, and swap in without force.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use claimgate_git::Checkout;
use claimgate_model::evidence::{BlobId, CommitId, Environment, Execution, Ledger, RepoPath};
use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    client::{ApiError, Client, if_found, pause},
    contents::{self, Object},
};
use crate::render::links::encoded;

/// It has no `[skip ci]`, which would also stop the workflows of a tag on the commit.
const SUBJECT: &str = "Record test evidence";
/// How long races are run again.
const DEADLINE: Duration = Duration::from_secs(180);
/// Writes in a row that are lost while no other job's succeeds.
const MOST_LOST: u32 = 8;
/// Refusals in a row while the branch stands still. Two would do if reads were never behind.
const MOST_REFUSED: u32 = 3;

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    #[error("the branch is protected ({0})")]
    Protected(ApiError),
    #[error(
        "the token may not write; give the job `contents: write`, or lift what has the branch \
         protected ({0})"
    )]
    Forbidden(ApiError),
    #[error(
        "the branch `{0}` is in the way, since git cannot have a branch whose name continues \
         another's; rename it, or set `ledger-branch` to another name"
    )]
    InTheWay(String),
    #[error(
        "the branch cannot be created, because of a rule or of a branch whose name continues its \
         name; set `ledger-branch` to another name ({0})"
    )]
    NotCreated(ApiError),
    #[error("the remote ledger is kept as it is, because {0}")]
    Unreadable(String),
    #[error(transparent)]
    Api(#[from] ApiError),
}

/// How the commit that ran came about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum CommitCause {
    /// Somebody's change.
    Change,
    /// A write-back, run by a schedule or by hand.
    WriteBack,
    /// A write-back whose push started this run, as an App's token does.
    WriteBackItself,
}

impl CommitCause {
    pub fn of(subject: &str, is_started_by_its_push: bool) -> Self {
        if subject != SUBJECT {
            Self::Change
        } else if is_started_by_its_push {
            Self::WriteBackItself
        } else {
            Self::WriteBack
        }
    }

    /// Whether `row` is worth a commit that puts it in place of `stored`.
    fn is_news(self, stored: &Execution, row: &Execution, passes_expire: bool) -> bool {
        if self == Self::WriteBackItself {
            // Each of these can happen only once to a row, so a flaky test starts no loop.
            let are_clean = stored.code.dirty.is_none() && row.code.dirty.is_none();
            return (row.outcome.is_failure() && !stored.outcome.is_failure())
                || (are_clean && stored.code.tree != row.code.tree);
        }
        // A later commit's row is stored, or a slower job of an earlier one could bury it.
        let is_the_same_code = stored.commit == row.commit || self == Self::WriteBack;
        // So is a repeated failure, which a later shard could bury, and a pass that could expire.
        let is_pressing = row.outcome.is_failure() || passes_expire;
        let repeats = is_the_same_code && !is_pressing && stored.says_the_same(row);
        stored != row && !repeats
    }
}

pub struct WriteBack<'a> {
    pub client: &'a Client,
    pub checkout: &'a Checkout,
    pub path: &'a RepoPath,
    pub rows: &'a Ledger,
    pub retired: &'a [Environment],
    pub cause: CommitCause,
    /// Some claim has a `max_age`.
    pub passes_expire: bool,
}

/// How many times in a row the same thing was seen.
struct Streak<T> {
    last: Option<T>,
    length: u32,
}

impl<T: PartialEq> Streak<T> {
    const NEW: Self = Self {
        last: None,
        length: 0,
    };

    fn see(&mut self, value: T) -> u32 {
        let goes_on = self.last.as_ref() == Some(&value);
        self.length = if goes_on { self.length + 1 } else { 1 };
        self.last = Some(value);
        self.length
    }
}

impl WriteBack<'_> {
    /// Says whether a commit was made. A branch that is not there is created if `may_create`.
    pub fn to(&self, name: &str, may_create: bool) -> Result<bool, WriteError> {
        let branch = Branch {
            client: self.client,
            name,
        };
        let (start, mut attempt) = (Instant::now(), 0);
        let (mut tips, mut ledgers) = (Streak::NEW, Streak::NEW);
        loop {
            let remote = contents::file(self.client, name, self.path)?;
            let Some(merged) = self.merged(remote.as_deref())? else {
                // After a lost reply this finds the rows stored.
                return Ok(attempt > 0);
            };
            let written = if may_create && remote.is_none() && branch.tip()?.is_none() {
                branch.create(self.path, &merged)
            } else {
                let old = remote.as_deref().map(|old| self.checkout.blob_id_of(old));
                let old = old
                    .transpose()
                    .map_err(|it| WriteError::Unreadable(it.to_string()))?;
                branch.replace(self.path, old, &merged)
            };
            let Err(error) = written else {
                return Ok(true);
            };
            let error = match error.status() {
                Some(403 | 404) => return Err(WriteError::Forbidden(error)),
                Some(409 | 422) => lost_race(&branch, &mut tips, error)?,
                _ if error.is_transient() && ledgers.see(remote) < MOST_LOST => error,
                _ => return Err(error.into()),
            };
            if start.elapsed() > DEADLINE {
                return Err(error.into());
            }
            attempt += 1;
            pause(attempt);
        }
    }

    /// The remote ledger with the rows in it; `None` when it says all that they do.
    fn merged(&self, remote: Option<&[u8]>) -> Result<Option<String>, WriteError> {
        let remote = remote
            .map_or(Ok(Ledger::empty()), Ledger::from_bytes)
            .map_err(WriteError::Unreadable)?;
        let mut merged = remote.clone();
        merged.merge(self.rows);
        merged.drop_environments(self.retired);
        let has_news = merged.executions().any(|row| {
            let stored = remote.get(&row.key());
            stored.is_none_or(|stored| self.cause.is_news(stored, row, self.passes_expire))
        });
        // One workflow's pass can repair its own failure while another's still counts.
        let has_other_news = self.cause != CommitCause::WriteBackItself
            && !(merged.unsettled().eq(remote.unsettled()) && merged.trials().eq(remote.trials()));
        let has_shrunk = merged.row_count() < remote.row_count();
        Ok((has_news || has_other_news || has_shrunk).then(|| merged.to_text()))
    }
}

/// Gives `refusal` back if another job may have written first. A rule and a lost race share their
/// status codes, and GitHub has many words for its rules. But only a race moves the branch.
fn lost_race(
    branch: &Branch<'_>,
    tips: &mut Streak<Option<CommitId>>,
    refusal: ApiError,
) -> Result<ApiError, WriteError> {
    let tip = branch.tip()?;
    let exists = tip.is_some();
    if !exists && let Some(other) = branch.in_the_way()? {
        return Err(WriteError::InTheWay(other.into()));
    }
    if tips.see(tip) < MOST_REFUSED {
        Ok(refusal)
    } else if exists {
        Err(WriteError::Protected(refusal))
    } else {
        Err(WriteError::NotCreated(refusal))
    }
}

/// A branch on GitHub, and commits of one file to it. No commit names an author, so that GitHub
/// signs it.
struct Branch<'a> {
    client: &'a Client,
    name: &'a str,
}

#[derive(Deserialize)]
struct Reference {
    object: Object,
}

impl Branch<'_> {
    /// `None` when there is no such branch.
    fn tip(&self) -> Result<Option<CommitId>, ApiError> {
        let route = format!("git/ref/heads/{}", encoded(self.name));
        let reference: Option<Reference> = if_found(self.client.get(&route))?;
        Ok(reference.map(|reference| reference.object.sha))
    }

    /// A branch that keeps this one from being created, as `a` does `a/b`.
    fn in_the_way(&self) -> Result<Option<&str>, ApiError> {
        for (slash, _) in self.name.match_indices('/') {
            let name = &self.name[..slash];
            if (Branch { name, ..*self }).tip()?.is_some() {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// Commits `new`, unless the file is no longer the blob `old`.
    fn replace(&self, path: &RepoPath, old: Option<BlobId>, new: &str) -> Result<(), ApiError> {
        let content = BASE64_STANDARD.encode(new);
        let mut body = json!({"message": SUBJECT, "branch": self.name, "content": content});
        if let Some(old) = old {
            body["sha"] = String::from(old).into();
        }
        let route = format!("contents/{}", encoded(path.as_str()));
        self.client.write_once(Method::PUT, &route, &body).map(drop)
    }

    /// Creates the branch with this one file, and so with no workflow that a push could start.
    fn create(&self, path: &RepoPath, content: &str) -> Result<(), ApiError> {
        let post = |route: &str, body: Value| self.client.write_once(Method::POST, route, &body);
        let file = json!({"path": path, "mode": "100644", "type": "blob", "content": content});
        let tree: Object = post("git/trees", json!({"tree": [file]}))?.json()?;
        let commit = json!({"message": SUBJECT, "tree": tree.sha, "parents": []});
        let commit: Object = post("git/commits", commit)?.json()?;
        let reference = format!("refs/heads/{}", self.name);
        post("git/refs", json!({"ref": reference, "sha": commit.sha})).map(drop)
    }
}
