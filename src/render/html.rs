//! One self-contained page. It needs no network, and only its filters need JavaScript.

use std::collections::BTreeSet;

use askama::Template;
use foldhash::{HashMap, HashSet};

use super::{linked::LinkedFinding, words};
use crate::{
    evidence::Execution,
    judge::{Card, ClaimProof, EvidenceReport, ProofState, SubjectProof},
};

#[derive(Template)]
#[template(path = "page.html", config = "src/render/askama.toml")]
struct Page<'a> {
    report: &'a EvidenceReport,
    /// The states that some claim is in, with how many are.
    totals: Vec<(ProofState, usize)>,
    statuses: BTreeSet<&'a str>,
    subjects: Vec<Subject<'a>>,
    /// The claims of no subject.
    other_claims: Vec<Article<'a>>,
    coverage: Vec<String>,
    notes: Vec<String>,
}

struct Subject<'a> {
    proof: &'a SubjectProof,
    /// The subjects among its members, each with its position on the page.
    parts: Vec<(usize, &'a SubjectProof)>,
    claims: Vec<Article<'a>>,
}

#[derive(Clone, Copy, Template)]
#[template(path = "claim.html", config = "src/render/askama.toml")]
struct Article<'a> {
    claim: &'a ClaimProof,
    finding: Option<LinkedFinding<'a>>,
    card: Option<&'a Card>,
}

pub fn render(report: &EvidenceReport) -> String {
    let articles = articles(report);
    let totals = report.totals.by_state().filter(|(_, count)| *count > 0);
    let statuses = report.claims.iter().map(|claim| claim.status.as_str());
    let page = Page {
        report,
        totals: totals.collect(),
        statuses: statuses.collect(),
        subjects: subjects(report, &articles),
        other_claims: other_claims(report, &articles),
        coverage: coverage(report),
        notes: words::notes(report),
    };
    format!("{page}\n")
}

/// By the claim's id.
type Articles<'a> = HashMap<&'a str, Article<'a>>;

fn articles(report: &EvidenceReport) -> Articles<'_> {
    let findings: HashMap<&str, LinkedFinding<'_>> = LinkedFinding::all(report)
        .into_iter()
        .filter_map(|linked| Some((linked.claim?.id.as_str(), linked)))
        .collect();
    let cards = report.cards.iter();
    let cards: HashMap<&str, &Card> = cards.map(|card| (card.claim.as_str(), card)).collect();
    let articles = report.claims.iter().map(|claim| {
        let id = claim.id.as_str();
        let article = Article {
            claim,
            finding: findings.get(id).copied(),
            card: cards.get(id).copied(),
        };
        (id, article)
    });
    articles.collect()
}

fn findings_first<'a>(
    ids: impl Iterator<Item = &'a String>,
    articles: &Articles<'a>,
) -> Vec<Article<'a>> {
    let found = ids.filter_map(|id| articles.get(id.as_str()));
    let mut sorted: Vec<Article<'a>> = found.copied().collect();
    sorted.sort_by_key(|article| {
        let kind = article.finding.map(|linked| linked.finding.cause.kind);
        (kind.is_none(), kind)
    });
    sorted
}

fn subjects<'a>(report: &'a EvidenceReport, articles: &Articles<'a>) -> Vec<Subject<'a>> {
    let numbered = report.subjects.iter().enumerate();
    let by_id: HashMap<_, _> = numbered.map(|part| (&part.1.id, part)).collect();
    let subject = |proof: &'a SubjectProof| {
        let parts = proof.members.iter().filter_map(|id| by_id.get(id));
        Subject {
            proof,
            parts: parts.copied().collect(),
            claims: findings_first(proof.members.iter(), articles),
        }
    };
    report.subjects.iter().map(subject).collect()
}

fn other_claims<'a>(report: &'a EvidenceReport, articles: &Articles<'a>) -> Vec<Article<'a>> {
    let members = report.subjects.iter().flat_map(|subject| &subject.members);
    let members: HashSet<&String> = members.collect();
    let ids = report.claims.iter().map(|claim| &claim.id);
    findings_first(ids.filter(|id| !members.contains(id)), articles)
}

/// The missed floors, then the figures.
fn coverage(report: &EvidenceReport) -> Vec<String> {
    let findings = report.findings.iter();
    let missed = findings.filter(|finding| finding.claim.is_none());
    let missed = missed.map(|finding| finding.reason.clone());
    missed.chain(words::coverage(report)).collect()
}

/// A ledger can hold any address, and only a web page may be linked.
fn run_address(row: &Execution) -> Option<&str> {
    let address = row.run.as_ref()?.url.as_deref()?;
    (address.starts_with("https://") || address.starts_with("http://")).then_some(address)
}
