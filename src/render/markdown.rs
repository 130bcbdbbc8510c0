//! A page for a project's docs.

use super::{escape::markdown, words};
use crate::judge::{EvidenceReport, ProofState};

fn state(state: ProofState) -> String {
    format!("{} `{}`", words::symbol(state), state.as_str())
}

fn table(title: &str, columns: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let rows: String = rows
        .map(|cells| format!("| {} |\n", cells.join(" | ")))
        .collect();
    if rows.is_empty() {
        rows
    } else {
        format!(
            "\n## {title}\n\n| {} |\n|{}\n{rows}",
            columns.join(" | "),
            "---|".repeat(columns.len())
        )
    }
}

pub fn render(report: &EvidenceReport) -> String {
    let claims = report.claims_by_id();
    let findings = report.findings.iter().map(|finding| {
        let id = finding.claim.as_deref().unwrap_or_default();
        let settles = [&finding.remedy, &finding.reproduce]
            .into_iter()
            .flatten()
            .map(|text| markdown(text));
        let reason = words::reason(finding, claims.get(id).copied());
        vec![
            markdown(id),
            format!("`{}`", finding.kind()),
            markdown(&reason),
            settles.collect::<Vec<_>>().join("<br>"),
        ]
    });
    let rows = report.claims.iter().map(|claim| {
        let promise = format!("**{}**<br>{}", markdown(&claim.id), markdown(&claim.claim));
        let ran = claim.execution().map(|row| markdown(&words::occasion(row)));
        vec![
            state(claim.state()),
            promise,
            markdown(&words::status(claim)),
            markdown(&words::why(claim)),
            ran.unwrap_or_default(),
        ]
    });
    let subjects = report.subjects.iter().map(|subject| {
        vec![
            state(subject.state),
            markdown(&subject.id),
            markdown(&subject.members.join(", ")),
        ]
    });
    let single = |lines: Vec<String>| lines.into_iter().map(|line| vec![markdown(&line)]);
    [
        format!(
            "# Guarantees\n\nAt {}, {}. {}.\n",
            markdown(report.commit.short()),
            words::verdict(report),
            words::totals(&report.totals)
        ),
        table(
            "Findings",
            &["Claim", "Kind", "Why", "What settles it"],
            findings,
        ),
        table("Subjects", &["State", "Subject", "Members"], subjects),
        table(
            "Claims",
            &["State", "Claim", "Status", "Why", "Last run"],
            rows,
        ),
        table("Coverage", &["Measure"], single(words::coverage(report))),
        table("Notes", &["Note"], single(words::notes(report))),
    ]
    .concat()
}
