//! What backs a claim or a subject, or which claims rest on a test or another file.

use std::collections::{BTreeMap, BTreeSet};

use claimgate_model::{
    evidence::{
        Execution, RepoPath,
        text::{counted, listed},
    },
    judge::{Card, ClaimProof, Finding, ReachAccount, SubjectProof, TestProof},
};
use serde::Serialize;

use super::{
    escape::line,
    linked::LinkedFinding,
    text::{self, BOLD, labelled, styled},
    words,
};

/// A ledger row of the test that was asked about.
#[derive(Serialize)]
pub struct KnownExecution<'a> {
    #[serde(flatten)]
    pub execution: &'a Execution,
    /// Null when the file is gone.
    pub digest_matches: Option<bool>,
}

#[derive(Serialize)]
pub struct ExplainDocument<'a> {
    pub schema: &'static str,
    /// `claim`, `subject`, `test` or `file`.
    pub kind: &'static str,
    pub name: &'a str,
    #[serde(skip)]
    pub claims_file: &'a str,
    pub subjects: Vec<&'a SubjectProof>,
    pub claims: Vec<&'a ClaimProof>,
    pub findings: Vec<&'a Finding>,
    pub cards: Vec<&'a Card>,
    pub executions: Vec<KnownExecution<'a>>,
    /// The files that the tests of these claims can depend on.
    pub reach: BTreeSet<RepoPath>,
    /// For each of these claims that has reach.
    pub reach_by_claim: Vec<ReachAccount>,
    /// For a file: how each of these claims rests on it.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub rests_on: BTreeMap<&'a str, FileDependence>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum FileDependence {
    Listed,
    Reached,
}

pub fn text(explanation: &ExplainDocument<'_>) -> String {
    if !explanation.rests_on.is_empty() {
        return dependents(explanation);
    }
    let mut out = String::new();
    out.extend(explanation.executions.iter().map(execution));
    out.extend(explanation.subjects.iter().copied().map(subject));
    if explanation.claims.is_empty() {
        out += "No claim rests on it.\n";
    }
    for proof in &explanation.claims {
        out += &claim(proof);
        let mut accounts = explanation.reach_by_claim.iter();
        out.extend(
            accounts
                .find(|account| account.claim == proof.id)
                .map(reach),
        );
        out += &findings_and_cards(explanation, proof);
    }
    out.trim_end().to_owned() + "\n"
}

/// A line for each claim, since most claims of a project rest on each of its files.
fn dependents(explanation: &ExplainDocument<'_>) -> String {
    let mut paragraphs = Vec::new();
    for (dependence, how) in [
        (FileDependence::Listed, "Listed by"),
        (FileDependence::Reached, "Within reach of the tests of"),
    ] {
        let claims = explanation.claims.iter().copied();
        let claims = Vec::from_iter(
            claims.filter(|it| explanation.rests_on.get(&*it.id) == Some(&dependence)),
        );
        if !claims.is_empty() {
            let count = counted(claims.len(), "claim");
            paragraphs.push(format!("{how} {count}:\n{}", text::claim_rows(claims)));
        }
    }
    paragraphs.concat()
        + &line(&format!(
            "After an edit of {}, their tests must run again.",
            explanation.name
        ))
        + "\n"
}

fn execution(known: &KnownExecution<'_>) -> String {
    let name = styled(BOLD, &known.execution.key().to_string());
    format!(
        "test {name}\n{}\n",
        ran(known.execution, known.digest_matches)
    )
}

fn subject(subject: &SubjectProof) -> String {
    let (state, id) = (text::state(subject.state, 0), styled(BOLD, &subject.id));
    let members = labelled("members", &subject.members.join(", "));
    format!("{state}  {id}\n{members}\n")
}

fn claim(claim: &ClaimProof) -> String {
    let mut out = format!(
        "{}  {}: {} [{}]\n",
        text::state(claim.state(), 0),
        styled(BOLD, &claim.id),
        line(&claim.claim),
        line(&words::status(claim))
    );
    out += &labelled("why", &words::why(claim));
    if !claim.inputs.is_empty() {
        out += &labelled("inputs", &listed(&claim.inputs));
    }
    out.extend(claim.tests.iter().map(test));
    for proof in &claim.breaks {
        out += &labelled("break", &words::break_result(proof));
        out.extend(proof.message.iter().map(|it| labelled("said", it.as_str())));
    }
    out + "\n"
}

fn reach(account: &ReachAccount) -> String {
    if account.files.is_empty() {
        return String::new();
    }
    let (files, projects) = (account.files.len(), account.projects.len());
    let size = format!(
        "{} in {}",
        counted(files, "file"),
        counted(projects, "project")
    );
    let projects = account.projects.iter().map(|project| {
        let text = format!("{}: {}", project.folder, project.why);
        format!("{:11}{}\n", "", line(&text))
    });
    labelled("reach", &size) + &String::from_iter(projects) + "\n"
}

fn test(test: &TestProof) -> String {
    let state = test.verdict.state.as_str();
    let mut out = labelled("test", &format!("{} ({state})", test.test));
    for run in &test.runs {
        let Some(row) = &run.execution else {
            let never = format!("never, in the environment {}", run.environment);
            out += &labelled("ran", &never);
            continue;
        };
        out += &ran(row, run.digest_matches);
        if let Some(address) = row.run.as_ref().and_then(|run| run.url.as_ref()) {
            out += &labelled("link", address);
        }
    }
    if let Some(command) = &test.reproduce {
        out += &labelled("run", command);
    }
    out
}

fn ran(row: &Execution, digest_matches: Option<bool>) -> String {
    let digest = match digest_matches {
        Some(true) => "its digest still matches",
        Some(false) => "its digest no longer matches",
        None => "its file is not at hand",
    };
    let (outcome, occasion) = (words::outcome(row), words::when_and_where(row));
    labelled("ran", &format!("{outcome} · {occasion} · {digest}"))
}

fn findings_and_cards(explanation: &ExplainDocument<'_>, proof: &ClaimProof) -> String {
    let mut out = String::new();
    for &finding in &explanation.findings {
        if finding.claim.as_ref() == Some(&proof.id) {
            let claim = Some(proof);
            out += &text::finding(LinkedFinding { finding, claim }, explanation.claims_file);
        }
    }
    let cards = explanation.cards.iter().copied();
    out.extend(cards.filter(|card| card.claim == proof.id).map(card));
    out
}

fn card(card: &Card) -> String {
    let mut out = format!("evidence card {}\n", line(&card.id));
    for (label, text) in words::card(card) {
        out += &labelled(label, &text);
    }
    out + "\n"
}
