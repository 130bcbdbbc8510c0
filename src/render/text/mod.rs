//! The terminal. Colour codes are always written; the printer strips them where they do not belong.

mod style;
mod weakenings;

use claimgate_model::judge::{
    Background, ClaimProof, Comparison, Concern, EvidenceReport, Finding, FindingKind,
};

use self::style::{GREEN, RED, YELLOW, paragraph};
use super::{escape::line, linked::LinkedFinding, weakenings::untold_movements, words};

pub use self::style::{BOLD, DIM, labelled, state, styled};

/// The length of the longest state's name.
const STATE_WIDTH: usize = 16;
/// A longer id sticks out of its column, so that it does not push the other rows aside.
const WIDEST_ID: usize = 40;

/// Findings first, then the totals.
pub fn check(report: &EvidenceReport) -> String {
    let mut out = weakenings::weakenings(report) + &all_findings(report);
    let waits = |it: &Finding| {
        matches!(
            it.cause.kind,
            FindingKind::NotRun
                | FindingKind::Stale
                | FindingKind::Expired
                | FindingKind::NotProven
        )
    };
    if !report.rerun.is_empty() && report.findings.iter().any(waits) {
        out += &how_a_run_counts();
    }
    out += &movements(report, false);
    out += &paragraph(caught_just_now(report));
    out + &closing(report)
}

fn caught_just_now(report: &EvidenceReport) -> impl Iterator<Item = String> {
    report.claims.iter().flat_map(|claim| {
        let caught = claim
            .breaks
            .iter()
            .filter(|it| it.is_caught() && it.is_news);
        caught.map(|it| {
            let (mark, id) = (styled(GREEN, "✔"), styled(BOLD, &claim.id));
            format!("{mark} {id}: {}", line(&words::break_result(it)))
        })
    })
}

/// Everything that a change weakens or moves.
pub fn diff(report: &EvidenceReport) -> String {
    let all = weakenings::weakenings(report) + &movements(report, true);
    match &report.comparison {
        Some(Comparison::Present { base, .. }) if all.is_empty() => {
            format!("nothing has moved since {}\n", line(base.short()))
        }
        _ => all.trim_end().to_owned() + "\n",
    }
}

/// Findings, then a row for each claim.
pub fn show(report: &EvidenceReport) -> String {
    findings_and_claims(report) + &closing(report)
}

pub fn attestation(report: &EvidenceReport, background: &Background) -> String {
    let heading = format!("Attestation of {}", words::revision(report, background));
    let amendments = background.amendments.iter().map(|amendment| {
        let claims = styled(BOLD, &amendment.claims.join(", "));
        let (label, reason) = (styled(YELLOW, "amended"), words::amendment(amendment));
        format!("{label} {claims}: {}", line(&reason))
    });
    let gaps = background.gaps.iter();
    let gaps = gaps.filter(|gap| !report.warnings.contains(gap));
    paragraph([styled(BOLD, &heading)])
        + &findings_and_claims(report)
        + &paragraph(amendments.chain(gaps.map(|gap| note(gap))))
        + &closing(report)
}

fn findings_and_claims(report: &EvidenceReport) -> String {
    all_findings(report) + &claim_rows(report.claims.iter().collect())
}

pub fn claim_rows(claims: Vec<&ClaimProof>) -> String {
    let id_widths = claims.iter().map(|claim| claim.id.chars().count());
    let id_width = id_widths.filter(|width| *width <= WIDEST_ID).max();
    let row = |claim| claim_row(claim, id_width.unwrap_or_default());
    paragraph(claims.into_iter().map(row))
}

fn all_findings(report: &EvidenceReport) -> String {
    LinkedFinding::of_states(report)
        .into_iter()
        .map(|linked| finding(linked, &report.claims_file))
        .collect()
}

fn claim_row(claim: &ClaimProof, id_width: usize) -> String {
    let state = state(claim.state(), STATE_WIDTH);
    let id = styled(BOLD, &format!("{:id_width$}", claim.id));
    let mut row = format!("{state} {id}  {}", line(&claim.claim));
    if words::status_is_notable(claim) {
        row += &styled(DIM, &format!(" [{}]", words::status(claim)));
    }
    let skips = words::allowed_skips(claim);
    let caught = claim.breaks.iter().filter(|it| it.is_caught());
    let caught = Vec::from_iter(caught.map(words::break_with_message));
    let details = claim.detail().into_iter().chain(skips.as_deref());
    for detail in details.chain(caught.iter().map(String::as_str)) {
        let under_the_id = " ".repeat(STATE_WIDTH + 3);
        row += &format!("\n{under_the_id}{}", styled(DIM, detail));
    }
    row
}

/// Subjects, notes, totals and the verdict.
fn closing(report: &EvidenceReport) -> String {
    let subjects = report.subjects.iter().map(|subject| {
        let state = state(subject.state, STATE_WIDTH);
        format!("{state} {}", line(&subject.id))
    });
    let colour = if report.holds() { GREEN } else { RED };
    format!(
        "{}{}{}\nclaimgate: {}\n",
        paragraph(subjects),
        paragraph(remarks(report)),
        totals(report),
        styled(colour, &words::verdict(report))
    )
}

fn remarks(report: &EvidenceReport) -> Vec<String> {
    let mut remarks = Vec::new();
    for figure in words::coverage(report) {
        remarks.push(format!("coverage: {}", line(&figure)));
    }
    remarks.extend(words::notes(report).iter().map(|text| note(text)));
    remarks.extend(words::uncommitted(report).as_deref().map(note));
    remarks
}

pub fn note(text: &str) -> String {
    format!("{} {}", styled(YELLOW, "note:"), line(text))
}

fn totals(report: &EvidenceReport) -> String {
    let is_left_to_another_job = |claim: &&ClaimProof| claim.is_guaranteed() && !claim.gated;
    let totals = words::totals(&report.totals);
    match report.claims.iter().filter(is_left_to_another_job).count() {
        0 => totals,
        count => format!("{totals} ({count} not gated here)"),
    }
}

pub fn finding(linked: LinkedFinding<'_>, claims_file: &str) -> String {
    let finding = linked.finding;
    let mut out = heading(linked, claims_file);
    out += &labelled("why", &words::reason(linked));
    if let Some(quote) = &finding.quote {
        out += &labelled("said", quote.as_str());
    }
    if let Some(remedy) = &finding.remedy {
        out += &labelled("fix", remedy);
    }
    if let Some(command) = &finding.reproduce {
        out += &labelled("run", command);
    }
    out + "\n"
}

/// `✘ failing  pay: A payment is made once  (docs/CLAIMS.yaml:3)`.
fn heading(linked: LinkedFinding<'_>, claims_file: &str) -> String {
    let (LinkedFinding { finding, claim }, kind) = (linked, words::kind(linked));
    let mut heading = if finding.blocks() {
        styled(RED, &format!("✘ {kind}"))
    } else {
        styled(YELLOW, &format!("! {kind}"))
    };
    if let Some(claim) = claim {
        heading += &format!("  {}: {}", styled(BOLD, &claim.id), line(&claim.claim));
    }
    let mut place = format!("{claims_file}:{}", finding.line);
    if let Some(excuse) = finding.excused {
        place += &format!("; {}", words::excuse(excuse));
    }
    format!("{heading}  {}\n", styled(DIM, &format!("({place})")))
}

/// A test run settles nothing until Claimgate has read its report.
fn how_a_run_counts() -> String {
    let way = "`claimgate run` starts these tests and judges them. Or run them yourself, and give \
               their report to `claimgate check`.";
    paragraph([styled(DIM, way)])
}

/// With `everything`, also the movements that need no review.
fn movements(report: &EvidenceReport, everything: bool) -> String {
    let moved = match &report.comparison {
        None => return String::new(),
        Some(Comparison::Missing { reason }) => {
            let label = "the baseline is missing, so no edit of a test or claim was looked at:";
            return format!("{} {}\n\n", styled(YELLOW, label), line(reason));
        }
        Some(Comparison::Present { moved, .. }) => moved,
    };
    let mut rows = Vec::new();
    for (kind, movement) in untold_movements(report) {
        if everything || kind.concern() != Concern::Routine {
            let label = words::movement(kind);
            rows.push(movement_row(label, &movement.claim, &movement.detail));
        }
    }
    for section in &moved.edited_sections {
        let place = format!("{} ({})", section.edit.file, section.edit.label);
        let claims = section.claims.join(", ");
        rows.push(movement_row("source edited", &claims, &place));
    }
    for edit in &moved.edited_rows {
        rows.push(movement_row("ledger edited", &edit.row, &edit.detail));
    }
    paragraph(rows)
}

fn movement_row(label: &str, name: &str, detail: &str) -> String {
    let label = styled(YELLOW, &format!("{label:15}"));
    format!("{label} {}: {}", styled(BOLD, name), line(detail))
}
