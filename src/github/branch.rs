//! A branch on GitHub, and commits of one file to it. No commit names an author, so that GitHub
//! signs it.

use base64::prelude::{BASE64_STANDARD, Engine};
use claimgate_model::evidence::{BlobId, CommitId, RepoPath};
use http::Method;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{
    client::{ApiError, Client, if_found},
    contents::Object,
};
use crate::render::links::encoded;

pub struct Branch<'a> {
    pub client: &'a Client,
    pub name: &'a str,
}

#[derive(Deserialize)]
struct Reference {
    object: Object,
}

impl Branch<'_> {
    /// `None` when there is no such branch.
    pub fn tip(&self) -> Result<Option<CommitId>, ApiError> {
        let route = format!("git/ref/heads/{}", encoded(self.name));
        let reference: Option<Reference> = if_found(self.client.get(&route))?;
        Ok(reference.map(|reference| reference.object.sha))
    }

    /// A branch that keeps this one from being created, as `a` does `a/b`.
    pub fn in_the_way(&self) -> Result<Option<&str>, ApiError> {
        for (slash, _) in self.name.match_indices('/') {
            let name = &self.name[..slash];
            if (Branch { name, ..*self }).tip()?.is_some() {
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// Commits `new`, unless the file is no longer the blob `old`.
    pub fn replace(
        &self,
        path: &RepoPath,
        old: Option<BlobId>,
        new: &str,
        subject: &str,
    ) -> Result<(), ApiError> {
        let content = BASE64_STANDARD.encode(new);
        let mut body = json!({"message": subject, "branch": self.name, "content": content});
        if let Some(old) = old {
            body["sha"] = String::from(old).into();
        }
        let route = format!("contents/{}", encoded(path.as_str()));
        self.client.write_once(Method::PUT, &route, &body).map(drop)
    }

    /// Creates the branch with this one file, and so with no workflow that a push could start.
    pub fn create(&self, path: &RepoPath, content: &str, subject: &str) -> Result<(), ApiError> {
        let post = |route: &str, body: Value| self.client.write_once(Method::POST, route, &body);
        let file = json!({"path": path, "mode": "100644", "type": "blob", "content": content});
        let tree: Object = post("git/trees", json!({"tree": [file]}))?.json()?;
        let commit = json!({"message": subject, "tree": tree.sha, "parents": []});
        let commit: Object = post("git/commits", commit)?.json()?;
        let reference = format!("refs/heads/{}", self.name);
        post("git/refs", json!({"ref": reference, "sha": commit.sha})).map(drop)
    }
}
