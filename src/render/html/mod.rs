//! One self-contained page. It needs no network, and only its filters need JavaScript.

use foldhash::{HashMap, HashSet};

use super::{escape::html, words};
use crate::judge::{Card, ClaimProof, EvidenceReport, Finding, ProofState};

fn state(state: ProofState) -> String {
    format!(
        r#"<span class="state {0}"><span aria-hidden="true">{1}</span> {0}</span>"#,
        state.as_str(),
        words::symbol(state)
    )
}

fn definitions<'a>(lines: impl IntoIterator<Item = (&'a str, String)>) -> String {
    let lines: String = lines
        .into_iter()
        .map(|(label, markup)| format!("<dt>{label}</dt><dd>{markup}</dd>"))
        .collect();
    format!("<dl>{lines}</dl>")
}

fn code(text: &str) -> String {
    format!("<code>{}</code>", html(text))
}

fn claim(claim: &ClaimProof, finding: Option<&Finding>, card: Option<&Card>) -> String {
    let mut lines = vec![("Why", html(&words::why(claim)))];
    if let Some(finding) = finding {
        lines.push((
            "Finding",
            format!(
                "<strong>{}</strong>: {}",
                finding.kind(),
                html(&words::reason(finding, Some(claim)))
            ),
        ));
        lines.extend(
            finding
                .quote
                .iter()
                .map(|quote| ("It said", code(quote.as_str()))),
        );
        lines.extend(finding.remedy.iter().map(|remedy| ("Fix", html(remedy))));
        lines.extend(
            finding
                .reproduce
                .iter()
                .map(|command| ("Run", code(command))),
        );
    }
    for test in &claim.tests {
        lines.push(("Test", code(&test.test.to_string())));
        for row in test.executions() {
            // A ledger can hold any address, and only a web page may be linked.
            let address = row
                .run
                .as_ref()
                .and_then(|run| run.url.as_ref())
                .filter(|url| url.starts_with("https://") || url.starts_with("http://"));
            let link = address.map(|url| {
                format!(
                    r#" · <a href="{}" rel="noreferrer">open the run</a>"#,
                    html(url)
                )
            });
            lines.push((
                "Ran",
                format!(
                    "{} · {}{}",
                    row.outcome.word(),
                    html(&words::occasion(row)),
                    link.unwrap_or_default()
                ),
            ));
        }
    }
    let card = card.map(|card| {
        let lines = words::card(card)
            .into_iter()
            .map(|(label, text)| (label, html(&text)));
        format!(
            "<details><summary>Evidence card {}</summary>{}</details>",
            html(&card.id),
            definitions(lines)
        )
    });
    format!(
        r#"<article class="claim" data-state="{}" data-status="{}" data-finding="{}"><header>{}<h3>{}</h3><p>{} · {}</p></header>{}{}</article>
"#,
        claim.state().as_str(),
        html(&claim.status),
        finding.is_some(),
        state(claim.state()),
        html(&claim.claim),
        code(&claim.id),
        html(&words::status(claim)),
        definitions(lines),
        card.unwrap_or_default(),
    )
}

fn groups(report: &EvidenceReport) -> String {
    let claims = report.claims_by_id();
    let findings: HashMap<&str, &Finding> = report
        .findings
        .iter()
        .filter_map(|finding| Some((finding.claim.as_deref()?, finding)))
        .collect();
    let cards: HashMap<&str, &Card> = report
        .cards
        .iter()
        .map(|card| (card.claim.as_str(), card))
        .collect();
    let subjects: HashMap<&str, (usize, ProofState)> = report
        .subjects
        .iter()
        .enumerate()
        .map(|(at, subject)| (subject.id.as_str(), (at, subject.state)))
        .collect();
    let articles = |mut members: Vec<&ClaimProof>| -> String {
        members.sort_by_key(|member| {
            findings
                .get(member.id.as_str())
                .map_or((true, None), |finding| (false, Some(finding.cause.kind)))
        });
        members
            .iter()
            .map(|member| {
                claim(
                    member,
                    findings.get(member.id.as_str()).copied(),
                    cards.get(member.id.as_str()).copied(),
                )
            })
            .collect()
    };
    let mut page = String::new();
    for (position, subject) in report.subjects.iter().enumerate() {
        let parts = subject.members.iter().filter_map(|member| {
            let (at, inner) = subjects.get(member.as_str())?;
            Some(format!(
                r##"<li><a href="#subject-{at}">{}</a> {}</li>"##,
                html(member),
                state(*inner)
            ))
        });
        let members = subject
            .members
            .iter()
            .filter_map(|member| claims.get(member.as_str()).copied());
        let heading = format!("<h2>{} {}</h2>", html(&subject.id), state(subject.state));
        page += &format!(
            r#"<section class="group" id="subject-{position}">{heading}<ul class="parts">{}</ul>{}</section>"#,
            parts.collect::<String>(),
            articles(members.collect())
        );
    }
    let grouped: HashSet<&String> = report
        .subjects
        .iter()
        .flat_map(|subject| &subject.members)
        .collect();
    let loose: Vec<&ClaimProof> = report
        .claims
        .iter()
        .filter(|claim| !grouped.contains(&claim.id))
        .collect();
    if !loose.is_empty() {
        page += &format!(
            r#"<section class="group"><h2>{}</h2>{}</section>"#,
            if grouped.is_empty() {
                "Claims"
            } else {
                "Other claims"
            },
            articles(loose)
        );
    }
    page
}

fn list(title: &str, lines: &[String]) -> String {
    let items: String = lines
        .iter()
        .map(|line| format!("<li>{}</li>", html(line)))
        .collect();
    if items.is_empty() {
        items
    } else {
        format!("<section><h2>{title}</h2><ul>{items}</ul></section>")
    }
}

fn options<'a>(values: impl IntoIterator<Item = &'a str>) -> String {
    values
        .into_iter()
        .map(|value| format!(r#"<option value="{0}">{0}</option>"#, html(value)))
        .collect()
}

pub fn render(report: &EvidenceReport) -> String {
    let present = || report.totals.by_state().filter(|(_, count)| *count > 0);
    let legend: String = present()
        .map(|(each, count)| {
            format!(
                "<li><b>{count}</b>{}<small>{}</small></li>",
                state(each),
                words::meaning(each)
            )
        })
        .collect();
    let floors: Vec<String> = report
        .findings
        .iter()
        .filter(|finding| finding.claim.is_none())
        .map(|finding| finding.reason.clone())
        .collect();
    format!(
        include_str!("page.html"),
        style = include_str!("page.css"),
        script = include_str!("page.js"),
        commit = html(report.commit.short()),
        dirty = if report.dirty.is_empty() {
            ""
        } else {
            " with uncommitted changes"
        },
        verdict = html(&words::verdict(report)),
        legend = legend,
        states = options(present().map(|(state, _)| state.as_str())),
        statuses = options(std::collections::BTreeSet::from_iter(
            report.claims.iter().map(|claim| claim.status.as_str())
        )),
        groups = groups(report),
        coverage = list("Coverage", &[floors, words::coverage(report)].concat()),
        notes = list("Notes", &words::notes(report)),
    )
}
