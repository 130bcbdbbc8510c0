//! The evidence page: one file that needs no network. Only its filters and buttons need JavaScript.
//! The markup, style and script are in `render/templates`.

mod article;
mod environments;

use std::collections::BTreeSet;

use askama::Template;
use claimgate_model::{
    evidence::{CommitId, text::listed},
    judge::{Background, EvidenceReport, Finding, ProofState},
};
use strum::IntoEnumIterator;

use self::{
    article::ClaimArticle,
    environments::{EnvironmentCell, EnvironmentColumns},
};
use super::{
    links::{RepositoryLinks, encoded},
    words,
};

/// What every part of the page draws on.
struct PageContext<'a> {
    report: &'a EvidenceReport,
    background: &'a Background,
    links: RepositoryLinks<'a>,
}

/// Text, with the address that it leads to when there is one.
#[derive(Template)]
#[template(path = "link.html", config = "src/render/askama.toml")]
struct PageLink {
    text: String,
    address: Option<String>,
}

impl PageContext<'_> {
    fn commit(&self, commit: &CommitId) -> PageLink {
        PageLink {
            text: commit.short().into(),
            address: self.links.commit(commit),
        }
    }

    fn file(&self, text: &str, path: &str, line: Option<u64>) -> PageLink {
        PageLink {
            text: text.into(),
            address: self.links.file(path, line),
        }
    }
}

#[derive(Template)]
#[template(path = "page.html", config = "src/render/askama.toml")]
struct EvidencePage<'a> {
    site: &'a PageContext<'a>,
    report: &'a EvidenceReport,
    /// The states that some claim is in, with how many are.
    totals: Vec<(ProofState, usize)>,
    statuses: BTreeSet<&'a str>,
    subject_ids: BTreeSet<&'a str>,
    claim_ids: BTreeSet<&'a str>,
    /// The findings that belong to no claim.
    other_findings: Vec<&'a Finding>,
    /// The worst first.
    articles: Vec<ClaimArticle<'a>>,
    environments: EnvironmentColumns<'a>,
    coverage: Vec<String>,
    notes: Vec<String>,
}

pub fn render(report: &EvidenceReport, background: &Background) -> String {
    let site = PageContext {
        report,
        background,
        links: RepositoryLinks::to(report, background.address.as_deref()),
    };
    let totals = report.totals.by_state().filter(|(_, count)| *count > 0);
    let statuses = report.claims.iter().map(|claim| claim.status.as_str());
    let subject_ids = report.subjects.iter().map(|subject| subject.id.as_str());
    let findings = report.findings.iter();
    let page = EvidencePage {
        site: &site,
        report,
        totals: totals.collect(),
        statuses: statuses.collect(),
        subject_ids: subject_ids.collect(),
        other_findings: findings.filter(|finding| finding.claim.is_none()).collect(),
        articles: ClaimArticle::all(&site),
        environments: EnvironmentColumns::of(report),
        claim_ids: report.claims.iter().map(|claim| &*claim.id).collect(),
        coverage: words::coverage(report),
        notes: words::notes_with_gaps(report, background),
    };
    format!("{page}\n")
}

impl EvidencePage<'_> {
    /// A claim or a subject. A partial page lacks some claims.
    fn member(&self, id: &str) -> PageLink {
        let anchor = if self.subject_ids.contains(id) {
            Some(subject_anchor(id))
        } else {
            self.claim_ids.contains(id).then(|| claim_anchor(id))
        };
        PageLink {
            text: id.into(),
            address: anchor.map(|anchor| format!("#{anchor}")),
        }
    }

    /// The commit's tags, or else its short id.
    fn version(&self) -> String {
        match &self.site.background.tags[..] {
            [] => self.report.commit.short().into(),
            tags => listed(tags),
        }
    }

    fn whole_commit(&self) -> PageLink {
        PageLink {
            text: self.report.commit.to_string(),
            ..self.site.commit(&self.report.commit)
        }
    }
}

/// An anchor is made from an id, so that a link to it outlives changes to the other claims.
fn claim_anchor(id: &str) -> String {
    format!("claim-{}", encoded(id))
}

fn subject_anchor(id: &str) -> String {
    format!("subject-{}", encoded(id))
}
