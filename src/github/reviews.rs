//! Who stands behind a pull request: its author, the event's sender, and those who approve it.

use claimgate_model::{
    evidence::CommitId,
    judge::{Account, Backers, RepositoryAccess},
};
use foldhash::HashMap;
use serde::Deserialize;

use super::{
    client::{ApiError, Client},
    event::{GithubUser, PullRequest},
};
use crate::render::links::encoded;

const PAGE: usize = 100;
const MOST_PAGES: usize = 30;
/// Each is one request, and anyone can approve a public pull request.
const MOST_APPROVERS: usize = 50;

#[derive(Deserialize)]
struct PullReview {
    state: String,
    /// Null for a deleted account.
    user: Option<GithubUser>,
    commit_id: Option<CommitId>,
    author_association: Option<String>,
}

pub fn backers(client: &Client, pull: &PullRequest, sender: Option<&GithubUser>) -> Backers {
    let mut lookup = AccessLookup {
        client,
        known: HashMap::default(),
        unread: None,
    };
    // The association of a fork's author does not show that they can write.
    let association = pull.author_association.as_deref();
    let association = association.filter(|&given| given == "OWNER" || !pull.is_from_a_fork());
    let author = pull
        .user
        .as_ref()
        .map(|user| lookup.account(user, association));
    let approvals = approvals(client, pull).unwrap_or_else(|cause| {
        lookup.unread = Some(format!("the reviews cannot be read: {cause}"));
        Vec::new()
    });
    let approvers = approvals.iter().filter_map(|review| {
        Some(lookup.account(review.user.as_ref()?, review.author_association.as_deref()))
    });
    Backers {
        author,
        approvers: approvers.take(MOST_APPROVERS).collect(),
        sender: sender.map(|user| lookup.account(user, None)),
        unread: lookup.unread,
    }
}

/// Each person's latest verdict, where it approves the head commit. Known people come first.
fn approvals(client: &Client, pull: &PullRequest) -> Result<Vec<PullReview>, ApiError> {
    let mut latest = std::collections::BTreeMap::new();
    for page in 1..=MOST_PAGES {
        let route = format!("pulls/{}/reviews?per_page={PAGE}&page={page}", pull.number);
        let reviews: Vec<PullReview> = client.get(&route)?.json()?;
        let is_last = reviews.len() < PAGE;
        for review in reviews {
            let is_a_verdict = !matches!(&*review.state, "COMMENTED" | "PENDING");
            if let Some(user) = review.user.as_ref().filter(|_| is_a_verdict) {
                latest.insert(user.login.clone(), review);
            }
        }
        if is_last {
            let mut approvals = Vec::from_iter(latest.into_values().filter(|review| {
                review.state == "APPROVED" && review.commit_id.as_ref() == Some(&pull.head.sha)
            }));
            approvals.sort_by_key(|review| {
                std::cmp::Reverse(access_by_association(review.author_association.as_deref()))
            });
            return Ok(approvals);
        }
    }
    // A review that was not read may take an approval back.
    let most = PAGE * MOST_PAGES;
    Err(ApiError::Lost(format!("there are over {most}")))
}

fn access_by_association(association: Option<&str>) -> RepositoryAccess {
    match association {
        Some("OWNER") => RepositoryAccess::Admin,
        Some("MEMBER" | "COLLABORATOR") => RepositoryAccess::Write,
        _ => RepositoryAccess::Read,
    }
}

struct AccessLookup<'a> {
    client: &'a Client,
    known: HashMap<String, RepositoryAccess>,
    unread: Option<String>,
}

impl AccessLookup<'_> {
    fn account(&mut self, user: &GithubUser, association: Option<&str>) -> Account {
        let is_a_bot = user.kind.as_deref() == Some("Bot") || user.login.ends_with("[bot]");
        let access = match self.known.get(&user.login) {
            _ if is_a_bot => RepositoryAccess::Read,
            Some(&access) => access,
            None => self.access(&user.login, association),
        };
        self.known.insert(user.login.clone(), access);
        Account {
            login: user.login.clone(),
            is_a_bot,
            access,
        }
    }

    fn access(&mut self, login: &str, association: Option<&str>) -> RepositoryAccess {
        let route = format!("collaborators/{}/permission", encoded(login));
        let reply = self.client.get(&route);
        match reply.and_then(|reply| reply.field::<String>("/permission")) {
            // GitHub gives `maintain` as `write`, and `triage` as `read`.
            Ok(permission) => match &*permission {
                "admin" => RepositoryAccess::Admin,
                "write" => RepositoryAccess::Write,
                _ => RepositoryAccess::Read,
            },
            Err(error) if matches!(error.status(), Some(403 | 404)) => {
                access_by_association(association)
            }
            Err(error) => {
                self.unread = Some(format!("the access of {login} cannot be read: {error}"));
                RepositoryAccess::Read
            }
        }
    }
}
