//! Keeps one comment on a pull request.

use std::cell::LazyCell;

use serde::Deserialize;
use serde_json::json;

use super::{
    client::{ApiError, Client},
    event::{GithubUser, PullRequest},
};
use crate::render::links::encoded;

const WORKFLOW_BOT: &str = "github-actions[bot]";
const PAGE: usize = 100;
const MAX_PAGES: usize = 100;

#[derive(Deserialize)]
struct Posted {
    id: u64,
    body: Option<String>,
    /// Null for a deleted account.
    user: Option<GithubUser>,
}

pub struct Comment<'a> {
    pub client: &'a Client,
    /// As it was when it was tested.
    pub pull: &'a PullRequest,
    /// The gate's `name`.
    pub name: &'a str,
}

pub struct Content {
    pub markdown: String,
    /// What the next run should know. It is hidden from readers.
    pub memory: String,
}

const MEMORY: (&str, &str) = ("<!-- claimgate memory=", " -->");

impl Posted {
    /// Only the line after the marker is read, since foreign text may stand anywhere below.
    fn memory(&self) -> Option<&str> {
        let line = self.body.as_ref()?.lines().nth(1)?;
        line.strip_prefix(MEMORY.0)?.strip_suffix(MEMORY.1)
    }
}

impl Comment<'_> {
    /// An App's token cannot ask who it is. So the marker names the comment's author, and a copy
    /// of it under another name is not taken for ours.
    fn marker(&self, author: &str) -> String {
        let safe = |text: &str| encoded(text).replace('-', "%2D");
        format!(
            "<!-- claimgate name={} author={} -->",
            safe(self.name),
            safe(author)
        )
    }

    fn body(&self, author: &str, Content { markdown, memory }: &Content) -> String {
        let (marker, (opening, closing)) = (self.marker(author), MEMORY);
        match memory.as_str() {
            "" => format!("{marker}\n{markdown}"),
            _ => format!("{marker}\n{opening}{memory}{closing}\n{markdown}"),
        }
    }

    fn find(&self) -> Result<Option<Posted>, ApiError> {
        let token_owner = LazyCell::new(|| self.client.get("/user").ok()?.field("/login").ok());
        let is_ours = |posted: &Posted| {
            let (Some(user), Some(body)) = (&posted.user, &posted.body) else {
                return false;
            };
            body.starts_with(&self.marker(&user.login))
                && (user.login.ends_with("[bot]") || token_owner.as_ref() == Some(&user.login))
        };
        let number = self.pull.number;
        for page in 1..=MAX_PAGES {
            let route = format!("issues/{number}/comments?per_page={PAGE}&page={page}");
            let comments: Vec<Posted> = self.client.get(&route)?.json()?;
            let is_last = comments.len() < PAGE;
            let found = comments.into_iter().find(is_ours);
            if found.is_some() || is_last {
                return Ok(found);
            }
        }
        Ok(None)
    }

    fn post(&self, content: &Content) -> Result<Posted, ApiError> {
        let route = format!("issues/{}/comments", self.pull.number);
        let body = json!({"body": self.body(WORKFLOW_BOT, content)});
        self.client.create(&route, &body, || self.find())
    }

    fn update(&self, posted: &Posted, content: &Content) -> Result<(), ApiError> {
        let author = posted.user.as_ref().map_or(WORKFLOW_BOT, |it| &it.login);
        let body = self.body(author, content);
        if posted.body.as_deref().map(str::trim_end) != Some(body.trim_end()) {
            let route = format!("issues/comments/{}", posted.id);
            self.client.overwrite(&route, &json!({"body": body}))?;
        }
        Ok(())
    }

    /// Brings the comment up to date, and makes one if `create` is set. `write` is given the memory
    /// of the comment that is there, if any. Says whether the tested commit was still the head,
    /// without which nothing is written.
    pub fn publish(
        &self,
        create: bool,
        write: impl FnOnce(&str) -> Content,
    ) -> Result<bool, ApiError> {
        let existing = self.find()?;
        if existing.is_none() && !create {
            return Ok(true);
        }
        let now = self.client.get(&format!("pulls/{}", self.pull.number))?;
        if now.json::<PullRequest>()?.head.sha != self.pull.head.sha {
            return Ok(false);
        }
        let memory = existing.as_ref().and_then(Posted::memory);
        let content = write(memory.unwrap_or_default());
        let posted = existing.map_or_else(|| self.post(&content), Ok)?;
        self.update(&posted, &content).map(|()| true)
    }
}
