//! The terminal. Colour codes are always written; the printer strips them where they do not belong.

use anstyle::{AnsiColor, Style};

use super::{escape::line, words};
use crate::judge::{ClaimProof, Comparison, EvidenceReport, Finding, ProofState};

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
const RED: Style = AnsiColor::Red.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::Green.on_default().bold();

pub fn styled(style: Style, text: &str) -> String {
    format!("{style}{}{style:#}", line(text))
}

/// A state's symbol and name, padded to `width`.
pub fn state(state: ProofState, width: usize) -> String {
    let style = match state {
        ProofState::Proven => GREEN,
        ProofState::InputsUnchanged => AnsiColor::Cyan.on_default(),
        ProofState::Stale | ProofState::NotRun => YELLOW,
        ProofState::Failing | ProofState::Unrunnable => RED,
        ProofState::NoTest => DIM,
    };
    styled(
        style,
        &format!("{} {:width$}", words::symbol(state), state.as_str()),
    )
}

pub fn labelled(label: &str, text: &str) -> String {
    format!(
        "    {} {}\n",
        styled(DIM, &format!("{:5}", format!("{label}:"))),
        line(text)
    )
}

pub fn finding(finding: &Finding, claim: Option<&ClaimProof>, claims_file: &str) -> String {
    let kind = if finding.blocks() {
        styled(RED, &format!("✘ {}", finding.kind()))
    } else {
        styled(YELLOW, &format!("! {}", finding.kind()))
    };
    let name = claim.map(|claim| format!("  {}: {}", styled(BOLD, &claim.id), line(&claim.claim)));
    let excuse = finding
        .excused
        .map(|excuse| format!("; {}", words::excuse(excuse)));
    let place = styled(
        DIM,
        &format!(
            "({claims_file}:{}{})",
            finding.line,
            excuse.unwrap_or_default()
        ),
    );
    let details = [
        ("why", Some(words::reason(finding, claim))),
        ("said", finding.quote.as_ref().map(ToString::to_string)),
        ("fix", finding.remedy.clone()),
        ("run", finding.reproduce.clone()),
    ];
    let details: String = details
        .into_iter()
        .filter_map(|(label, text)| Some(labelled(label, &text?)))
        .collect();
    format!("{kind}{}  {place}\n{details}\n", name.unwrap_or_default())
}

fn findings(report: &EvidenceReport) -> String {
    let claims = report.claims_by_id();
    let claim = |finding: &Finding| claims.get(finding.claim.as_deref()?).copied();
    report
        .findings
        .iter()
        .map(|found| finding(found, claim(found), &report.claims_file))
        .collect()
}

fn paragraph(lines: impl IntoIterator<Item = String>) -> String {
    let text: String = lines.into_iter().map(|line| line + "\n").collect();
    if text.is_empty() { text } else { text + "\n" }
}

fn closing(report: &EvidenceReport) -> String {
    let subjects = report
        .subjects
        .iter()
        .map(|subject| format!("{} {}", state(subject.state, 16), line(&subject.id)));
    let coverage = words::coverage(report)
        .into_iter()
        .map(|figure| format!("coverage: {}", line(&figure)));
    let notes = words::notes(report)
        .into_iter()
        .map(|note| format!("{} {}", styled(YELLOW, "note:"), line(&note)));
    let dirty = (!report.dirty.is_empty()).then(|| {
        format!(
            "{} nothing is proven until these changes are committed, ignored or excluded: {}",
            styled(YELLOW, "note:"),
            line(&crate::evidence::text::listed(&report.dirty))
        )
    });
    let elsewhere = report
        .claims
        .iter()
        .filter(|claim| claim.is_guaranteed() && !claim.gated)
        .count();
    let elsewhere = if elsewhere > 0 {
        format!(" ({elsewhere} not gated here)")
    } else {
        String::new()
    };
    let verdict = styled(
        if report.holds() { GREEN } else { RED },
        &words::verdict(report),
    );
    format!(
        "{}{}{}{elsewhere}\nclaimgate: {verdict}\n",
        paragraph(subjects),
        paragraph(coverage.chain(notes).chain(dirty)),
        words::totals(&report.totals)
    )
}

/// A test run settles nothing until Claimgate has read its report.
fn settling(command: &str) -> String {
    let piped = |options: &str| format!("{options} | claimgate check -");
    let saved = |options: &str| format!("{options}; claimgate check junit.xml");
    let ways = [
        ("pytest ", saved("COMMAND --junitxml=junit.xml")),
        ("cargo test", piped("COMMAND 2>&1")),
        ("go test", piped("(export GOFLAGS=-json; COMMAND)")),
        (
            "node --test",
            piped("(export NODE_OPTIONS=--test-reporter=tap; COMMAND)"),
        ),
        ("run.sh", piped("COMMAND")),
    ];
    let way = ways
        .into_iter()
        .find(|(runner, _)| command.contains(runner))
        .map(|(_, way)| way);
    let way = way
        .unwrap_or_else(|| "have the command write one, and give it to `claimgate check`".into());
    format!(
        "A run counts once its report is read: {way}\nUse `record` in place of `check` to keep the result in the \
         ledger."
    )
}

/// Findings first, then the totals.
pub fn check(report: &EvidenceReport) -> String {
    let moved = report
        .comparison
        .as_ref()
        .map(|moved| movements(moved, false));
    let hint = report
        .rerun
        .first()
        .map(|command| paragraph(settling(command).lines().map(|text| styled(DIM, text))));
    findings(report) + &hint.unwrap_or_default() + &moved.unwrap_or_default() + &closing(report)
}

/// Findings, then a row for each claim.
pub fn show(report: &EvidenceReport) -> String {
    let width = report
        .claims
        .iter()
        .map(|claim| claim.id.chars().count())
        .filter(|width| *width <= 40)
        .max()
        .unwrap_or_default();
    let rows = report.claims.iter().map(|claim| {
        let status = if claim.gated {
            String::new()
        } else {
            format!(" [{}]", words::status(claim))
        };
        let why = claim
            .detail()
            .map(|detail| format!("\n{:19}{}", "", styled(DIM, detail)));
        format!(
            "{} {}  {}{}{}",
            state(claim.state(), 16),
            styled(BOLD, &format!("{:width$}", claim.id)),
            line(&claim.claim),
            styled(DIM, &status),
            why.unwrap_or_default()
        )
    });
    findings(report) + &paragraph(rows) + &closing(report)
}

/// With `everything`, also the movements that need no review.
pub fn movements(comparison: &Comparison, everything: bool) -> String {
    let (base, moved) = match comparison {
        Comparison::Missing { reason } => {
            return format!(
                "{} {}\n\n",
                styled(YELLOW, "the baseline is missing:"),
                line(reason)
            );
        }
        Comparison::Present { base, moved } => (base, moved),
    };
    let others = if everything {
        words::other_movements(moved)
    } else {
        Vec::new()
    };
    let lists = [
        vec![("withdrawn", &moved.population.withdrawn[..])],
        words::for_review(moved),
        others,
    ]
    .concat();
    let row = |label: &str, name: &str, detail: &str| {
        format!(
            "{} {}: {}",
            styled(YELLOW, &format!("{label:15}")),
            styled(BOLD, name),
            line(detail)
        )
    };
    let claims = lists.iter().flat_map(|(label, list)| {
        list.iter()
            .map(|movement| row(label, &movement.claim, &movement.detail))
    });
    match paragraph(
        claims.chain(
            moved
                .edited_rows
                .iter()
                .map(|edit| row("ledger edited", &edit.row, &edit.detail)),
        ),
    ) {
        nothing if nothing.is_empty() && everything => {
            format!("nothing has moved since {}\n", line(base.short()))
        }
        rows => rows,
    }
}
