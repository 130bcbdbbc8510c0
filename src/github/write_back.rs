//! Stores a run's rows in the remote ledger: read, merge, and swap in without force.

use std::time::{Duration, Instant};

use base64::prelude::{BASE64_STANDARD, Engine};
use claimgate_git::Checkout;
use claimgate_model::evidence::{BlobId, CommitId, Environment, Execution, Ledger, RepoPath};
use http::Method;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    client::{ApiError, Client, if_found, pause},
    contents,
};
use crate::render::links::encoded;

/// It has no `[skip ci]`, which would also stop the workflows of a tag on the commit.
const SUBJECT: &str = "Record test evidence";
/// How long races are run again.
const DEADLINE: Duration = Duration::from_secs(180);
/// Writes in a row that are lost while no other job's succeeds.
const MOST_LOST: usize = 8;
/// Refusals in a row while the branch stands still. Two would do if reads were never behind.
const MOST_REFUSED: usize = 3;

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

/// Commits of one file to a branch on GitHub. No commit names an author, so that GitHub signs it.
pub struct WriteBack<'a> {
    pub client: &'a Client,
    pub branch: &'a str,
    pub checkout: &'a Checkout,
    pub path: &'a RepoPath,
    pub rows: &'a Ledger,
    pub retired: &'a [Environment],
    /// Of the commit that ran. What it retires may be back in use in a later one.
    pub committed_at: Option<Timestamp>,
    pub cause: CommitCause,
    /// Some claim has a `max_age`.
    pub passes_expire: bool,
}

/// Adds `value` to a streak of equal ones or starts a new streak, and gives its length.
fn extend_streak<T: PartialEq>(streak: &mut Vec<T>, value: T) -> usize {
    streak.retain(|earlier| *earlier == value);
    streak.push(value);
    streak.len()
}

impl WriteBack<'_> {
    /// Says whether a commit was made. A branch that is not there is created if `may_create`.
    pub fn store(&self, may_create: bool) -> Result<bool, WriteError> {
        let (start, mut attempt) = (Instant::now(), 0);
        let (mut tips, mut ledgers) = (Vec::new(), Vec::new());
        loop {
            let remote = contents::file(self.client, self.branch, self.path)?;
            let Some(merged) = self.merged(remote.as_deref())? else {
                // After a lost reply this finds the rows stored.
                return Ok(attempt > 0);
            };
            let old = remote.map(|old| self.checkout.blob_id_of(&old)).transpose();
            let old = old.map_err(|it| WriteError::Unreadable(it.to_string()))?;
            let written = if may_create && old.is_none() && self.tip_of(self.branch)?.is_none() {
                self.create_branch(&merged)
            } else {
                self.replace(old, &merged)
            };
            let Err(error) = written else {
                return Ok(true);
            };
            let error = match error.status() {
                Some(403 | 404) => return Err(WriteError::Forbidden(error)),
                Some(409 | 422) => self.lost_race(&mut tips, error)?,
                _ if error.is_transient() && extend_streak(&mut ledgers, old) < MOST_LOST => error,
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
    fn merged(&self, stored: Option<&[u8]>) -> Result<Option<String>, WriteError> {
        let remote = stored
            .map_or(Ok(Ledger::empty()), Ledger::from_bytes)
            .map_err(WriteError::Unreadable)?;
        let is_in_use = |row: &Execution| {
            !self.retired.contains(&row.environment) || row.code.committed_at > self.committed_at
        };
        let is_its_own_push = self.cause == CommitCause::WriteBackItself;
        // There a pass takes no failure back, or two tests that fail in turn would start a loop.
        let takes_back = |row: &Execution| {
            let stored = remote.get(&row.key());
            row.outcome.proves() && stored.is_some_and(|it| it.failed_on(row.code.trees()))
        };
        let mut rows = self.rows.clone();
        rows.retain(|row| !(remote.holds(row) || is_its_own_push && takes_back(row)));
        let mut merged = remote.clone();
        merged.merge(&rows);
        merged.retain(is_in_use);
        let has_news = merged.executions().any(|row| {
            let stored = remote.get(&row.key());
            stored.is_none_or(|stored| self.cause.is_news(stored, row, self.passes_expire))
        });
        let has_other_news = if is_its_own_push {
            // A ledger gets its first doubt only once, so that starts no loop.
            remote.doubts().next().is_none() && merged.doubts().next().is_some()
        } else {
            // One workflow's pass can repair its own failure while another's still counts.
            !merged.unsettled().eq(remote.unsettled()) || !merged.trials().eq(remote.trials())
        };
        let has_shrunk = merged.row_count() < remote.row_count();
        // `attest` and `history` find a run only if some version of the ledger has held it. The run
        // that this commit records has stored its passes.
        rows.retain(|row| !(is_its_own_push && row.outcome.proves()));
        let text = merged.to_text_with_overtaken(&rows);
        let text =
            text.or_else(|| (has_news || has_other_news || has_shrunk).then(|| merged.to_text()));
        Ok(text.filter(|text| Some(text.as_bytes()) != stored))
    }

    /// Gives `refusal` back if another job may have written first. A rule and a lost race share their
    /// status codes, and GitHub has many words for its rules. But only a race moves the branch.
    fn lost_race(
        &self,
        tips: &mut Vec<Option<CommitId>>,
        refusal: ApiError,
    ) -> Result<ApiError, WriteError> {
        let tip = self.tip_of(self.branch)?;
        let exists = tip.is_some();
        // The branch `a` keeps `a/b` from being created.
        for (slash, _) in self.branch.match_indices('/') {
            let other = &self.branch[..slash];
            if !exists && self.tip_of(other)?.is_some() {
                return Err(WriteError::InTheWay(other.into()));
            }
        }
        if extend_streak(tips, tip) < MOST_REFUSED {
            Ok(refusal)
        } else if exists {
            Err(WriteError::Protected(refusal))
        } else {
            Err(WriteError::NotCreated(refusal))
        }
    }

    /// `None` when there is no such branch.
    fn tip_of(&self, branch: &str) -> Result<Option<CommitId>, ApiError> {
        let route = format!("git/ref/heads/{}", encoded(branch));
        if_found(
            self.client
                .get(&route)
                .and_then(|it| it.field("/object/sha")),
        )
    }

    /// Commits `new`, unless the file is no longer the blob `old`.
    fn replace(&self, old: Option<BlobId>, new: &str) -> Result<(), ApiError> {
        let content = BASE64_STANDARD.encode(new);
        let mut body = json!({"message": SUBJECT, "branch": self.branch, "content": content});
        if let Some(old) = old {
            body["sha"] = String::from(old).into();
        }
        let route = format!("contents/{}", encoded(self.path.as_str()));
        self.client.write_once(Method::PUT, &route, &body).map(drop)
    }

    /// Creates the branch with this one file, and so with no workflow that a push could start.
    fn create_branch(&self, content: &str) -> Result<(), ApiError> {
        let post = |route: &str, body: Value| self.client.write_once(Method::POST, route, &body);
        let file = json!({"path": self.path, "mode": "100644", "type": "blob", "content": content});
        let tree: String = post("git/trees", json!({"tree": [file]}))?.field("/sha")?;
        let commit = json!({"message": SUBJECT, "tree": tree, "parents": []});
        let commit: String = post("git/commits", commit)?.field("/sha")?;
        let reference = format!("refs/heads/{}", self.branch);
        post("git/refs", json!({"ref": reference, "sha": commit})).map(drop)
    }
}
