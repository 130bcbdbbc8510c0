//! What backs a claim or a subject, or what a test backs.

use serde::Serialize;

use super::{
    escape::line,
    text,
    text::{BOLD, labelled, styled},
    words,
};
use crate::{
    evidence::{Execution, text::listed},
    judge::{Card, ClaimProof, Finding, SubjectProof},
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
pub struct Explanation<'a> {
    pub schema: &'static str,
    /// `claim`, `subject` or `test`.
    pub kind: &'static str,
    pub name: &'a str,
    #[serde(skip)]
    pub claims_file: &'a str,
    pub subjects: Vec<&'a SubjectProof>,
    pub claims: Vec<&'a ClaimProof>,
    pub findings: Vec<&'a Finding>,
    pub cards: Vec<&'a Card>,
    pub executions: Vec<KnownExecution<'a>>,
}

fn ran(row: &Execution, digest_matches: Option<bool>) -> String {
    let digest = match digest_matches {
        Some(true) => "its digest still matches",
        Some(false) => "its digest no longer matches",
        None => "its file is not at hand",
    };
    format!(
        "{} · {} · {digest}",
        row.outcome.word(),
        words::occasion(row)
    )
}

pub fn text(explanation: &Explanation<'_>) -> String {
    let mut out = String::new();
    for known in &explanation.executions {
        out += &format!(
            "test {}\n{}\n",
            styled(BOLD, &known.execution.key().to_string()),
            labelled("ran", &ran(known.execution, known.digest_matches))
        );
    }
    for subject in &explanation.subjects {
        out += &format!(
            "{}  {}\n{}\n",
            text::state(subject.state, 0),
            styled(BOLD, &subject.id),
            labelled("members", &subject.members.join(", "))
        );
    }
    if explanation.claims.is_empty() {
        out += "No claim names it.\n";
    }
    for claim in &explanation.claims {
        out += &format!(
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
        for test in &claim.tests {
            out += &labelled(
                "test",
                &format!("{} ({})", test.test, test.verdict.state.as_str()),
            );
            for run in &test.runs {
                let never = || format!("never, in the environment {}", run.environment);
                out += &labelled(
                    "ran",
                    &run.execution
                        .as_ref()
                        .map_or_else(never, |row| ran(row, run.digest_matches)),
                );
                out.extend(
                    run.execution
                        .iter()
                        .filter_map(|row| Some(labelled("link", row.run.as_ref()?.url.as_ref()?))),
                );
            }
            out.extend(
                test.reproduce
                    .iter()
                    .map(|command| labelled("run", command)),
            );
        }
        out += "\n";
        for finding in explanation
            .findings
            .iter()
            .filter(|finding| finding.claim.as_ref() == Some(&claim.id))
        {
            out += &text::finding(finding, Some(claim), explanation.claims_file);
        }
        for card in explanation
            .cards
            .iter()
            .filter(|card| card.claim == claim.id)
        {
            out += &format!("evidence card {}\n", line(&card.id));
            out.extend(
                words::card(card)
                    .iter()
                    .map(|(label, text)| labelled(label, text)),
            );
            out += "\n";
        }
    }
    out.trim_end().to_owned() + "\n"
}
