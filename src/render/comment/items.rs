//! The Markdown of one item of a list in the comment.

use std::collections::BTreeSet;

use claimgate_model::{
    evidence::text::{LISTED, some_of},
    judge::{BreakProof, ClaimProof, Finding, FindingKind, Movement, MovementKind, SubjectProof},
};

use crate::render::{
    escape::{clipped, code, line, markdown},
    linked::LinkedFinding,
    links::RepositoryLinks,
    words,
};

/// A longer command is left to `claimgate run`.
const LONGEST_COMMAND: usize = 600;
const RUN_THEM_ALL: &str = "Run `claimgate run`";
const LONGEST_ADVICE: usize = 1000;

pub fn finding(linked: LinkedFinding<'_>, links: &RepositoryLinks) -> String {
    let finding = linked.finding;
    let mut heading = format!("`{}` {}", words::kind(linked), name(finding, links));
    if let Some(claim) = linked.claim {
        heading += &format!(" · {}", markdown(&claim.claim));
    }
    let mut lines = vec![heading + &warning(finding), finding_reason(linked, links)];
    lines.extend(quote_and_remedy(finding));
    lines.extend(finding.reproduce.as_deref().map(run_it));
    lines.join("<br>")
}

/// One entry for several findings that differ only in their claims and tests.
pub fn common_cause(all: &[LinkedFinding<'_>], links: &RepositoryLinks) -> String {
    let Some(&first) = all.first() else {
        return String::new();
    };
    let names = all
        .iter()
        .take(LISTED)
        .map(|linked| name(linked.finding, links));
    let names = some_of(&Vec::from_iter(names), all.len());
    let mut lines = vec![
        format!("`{}` {names}{}", words::kind(first), warning(first.finding)),
        format!("For each, {}", markdown(&shared_reason(first))),
    ];
    lines.extend(quote_and_remedy(first.finding));
    let commands = all
        .iter()
        .filter_map(|linked| linked.finding.reproduce.as_deref());
    match Vec::from_iter(BTreeSet::from_iter(commands))[..] {
        [] => {}
        [only] => lines.push(run_it(only)),
        _ => lines.push(RUN_THEM_ALL.into()),
    }
    lines.join("<br>")
}

/// A claim that lacks support and is no finding.
pub fn unsupported(claim: &ClaimProof, links: &RepositoryLinks) -> String {
    let (state, name) = (
        claim.state().as_str(),
        linked_name(&claim.id, claim.line, links),
    );
    let [status, why] = [words::status(claim), words::why(claim)].map(|text| markdown(&text));
    let mut item = format!("`{state}` {name} ({status}): {why}");
    if let Some(test) = claim.tests.first()
        && let Some(command) = &test.reproduce
    {
        item += &format!("<br>{}", run_it(command));
    }
    item
}

/// A name that links to its line in the claims file.
fn linked_name(name: &str, line: u64, links: &RepositoryLinks) -> String {
    let address = links.claims_file(Some(line));
    format!("**{}**", link(&markdown(name), address))
}

fn name(finding: &Finding, links: &RepositoryLinks) -> String {
    let name = finding.claim.as_deref().unwrap_or("floor");
    linked_name(name, finding.line, links)
}

fn finding_reason(linked: LinkedFinding<'_>, links: &RepositoryLinks) -> String {
    let reason = words::reason(linked);
    let mut reason = match linked.finding.cause.kind {
        FindingKind::BreakMissed | FindingKind::BreakInvalid | FindingKind::BreakUntried => {
            advice(&reason)
        }
        _ => markdown(&reason),
    };
    // Only a test whose file is missing has no runs at all.
    let test = linked.test().filter(|test| !test.runs.is_empty());
    if let Some(address) = test.and_then(|test| links.file(test.test.source.as_str(), None)) {
        reason += &format!(" · [test]({address})");
    }
    if let Some(address) = linked.row().and_then(|row| links.run(row.run.as_ref()?)) {
        reason += &format!(" · [run]({address})");
    }
    reason
}

/// A finding's reason, without the name of its test.
pub fn shared_reason(linked: LinkedFinding<'_>) -> String {
    let reason = words::reason(linked);
    match &linked.finding.cause.test {
        Some(test) => reason.replacen(&test.to_string(), "its test", 1),
        None => reason,
    }
}

fn warning(finding: &Finding) -> String {
    let said = |excuse| format!(" _(warning: {})_", words::excuse(excuse));
    finding.excused.map(said).unwrap_or_default()
}

fn quote_and_remedy(finding: &Finding) -> impl Iterator<Item = String> {
    let quote = finding.quote.iter();
    let quote = quote.map(|quote| format!("It said: <code>{}</code>", markdown(quote.as_str())));
    let remedy = finding.remedy.iter();
    quote.chain(remedy.map(|remedy| format!("Fix: {}", advice(remedy))))
}

pub fn movement(kind: MovementKind, movement: &Movement) -> String {
    let (claim, detail) = (markdown(&movement.claim), markdown(&movement.detail));
    format!("`{}` **{claim}**: {detail}", words::movement(kind))
}

pub fn break_result(proof: &BreakProof) -> String {
    let result = words::break_in_markup(proof, |text| code(&line(&clipped(text, LONGEST_COMMAND))));
    match &proof.message {
        Some(message) => format!("{result}; it said: {}", code(&line(message.as_str()))),
        None => result,
    }
}

/// Plain text, when there is no address.
pub fn link(text: &str, address: Option<String>) -> String {
    match address {
        Some(address) => format!("[{text}]({address})"),
        None => text.into(),
    }
}

pub fn subject(subject: &SubjectProof) -> String {
    format!("`{}` {}", subject.state.as_str(), markdown(&subject.id))
}

/// Claimgate's own advice marks settings with backticks. A fork's report could say anything
/// there, so what is between them is still escaped.
pub fn advice(text: &str) -> String {
    let mut advice = String::new();
    for (position, piece) in clipped(text, LONGEST_ADVICE).split('`').enumerate() {
        let is_between_backticks = position % 2 == 1;
        if is_between_backticks {
            advice += &format!("<code>{}</code>", markdown(piece));
        } else {
            advice += &markdown(piece);
        }
    }
    advice
}

fn run_it(command: &str) -> String {
    if command.len() > LONGEST_COMMAND {
        RUN_THEM_ALL.into()
    } else {
        format!("Run {}", code(command))
    }
}
