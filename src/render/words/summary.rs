//! The report as a whole: its verdict, totals, coverage and notes.

use claimgate_model::{
    evidence::{
        Unplaced,
        text::{counted, listed, some_of},
    },
    judge::{Background, EvidenceReport, Gate, MovementKind, Totals},
};
use itertools::Itertools;

/// `the gate holds for 3 guarantees`.
pub fn verdict(report: &EvidenceReport) -> String {
    if report.is_an_attestation {
        return attestation(report);
    }
    let mut verdict = gate(report.gate);
    if !report.amended.is_empty() {
        verdict += &format!("; {} amended", counted(report.amended.len(), "change"));
    }
    let moved = report.movements();
    let withdrawn = moved.map_or(0, |moved| moved.population.withdrawn.len());
    if withdrawn > 0 {
        verdict += &format!("; {} withdrawn", counted(withdrawn, "guarantee"));
    }
    verdict
}

fn gate(gate: Gate) -> String {
    let findings = counted(gate.blocking, "finding");
    let warnings = counted(gate.excused, "warning");
    match (gate.blocking, gate.excused) {
        (0, 0) if gate.gated == 0 => "the gate holds, but no claim is guaranteed yet".into(),
        (0, 0) => format!("the gate holds for {}", counted(gate.gated, "guarantee")),
        (0, _) => format!("the gate holds, with {warnings}"),
        (_, 0) => format!("the gate fails with {findings}"),
        (_, _) => format!("the gate fails with {findings} and {warnings}"),
    }
}

/// Each guarantee of an attestation that is not proven has one finding.
fn attestation(report: &EvidenceReport) -> String {
    let (gated, blocking) = (report.gate.gated, report.gate.blocking);
    let commit = report.commit.short();
    match blocking {
        0 => format!("every guarantee is proven on the code of {commit}"),
        _ => format!(
            "proof on the code of {commit} is missing for {blocking} of {}",
            counted(gated, "guarantee")
        ),
    }
}

/// `3 claims: 2 proven, 1 stale`.
pub fn totals(totals: &Totals) -> String {
    match totals.claims {
        0 => "0 claims".into(),
        count => format!("{}: {}", counted(count, "claim"), states(totals)),
    }
}

/// `2 proven, 1 stale`.
pub fn states(totals: &Totals) -> String {
    let present = totals.by_state().filter(|(_, count)| *count > 0);
    let mut states = present.map(|(state, count)| format!("{count} {}", state.as_str()));
    states.join(", ")
}

/// Says so when a filter has left claims out of the report.
pub fn partial(report: &EvidenceReport) -> Option<String> {
    let (listed, all) = (report.claims.len(), report.totals.claims);
    (listed < all).then(|| {
        format!(
            "This page is partial: it was made with filters, and lists {listed} of {}. The verdict \
             and the totals are those of all claims.",
            counted(all, "claim")
        )
    })
}

pub fn uncommitted(report: &EvidenceReport) -> Option<String> {
    if report.dirty.is_empty() {
        return None;
    }
    let passed_with_them = report.claims.iter().filter(|claim| {
        let ran_with_edits = claim
            .execution()
            .is_some_and(|row| row.code.dirty.is_some());
        claim.state().supports() && ran_with_edits
    });
    let opening = match passed_with_them.count() {
        0 => String::new(),
        count => format!(
            "{} passed on uncommitted edits, and so can hold without being `proven`; ",
            counted(count, "claim")
        ),
    };
    Some(format!(
        "{opening}for `proven`, commit, ignore or exclude these changes: {}",
        listed(&report.dirty)
    ))
}

pub fn movement(kind: MovementKind) -> &'static str {
    match kind {
        MovementKind::Withdrawn => "withdrawn",
        MovementKind::EditedTest => "edited test",
        MovementKind::InputsNarrowed => "inputs narrowed",
        MovementKind::TestMoved => "test moved",
        MovementKind::Relaxed => "relaxed",
        MovementKind::Regressed => "regressed",
        MovementKind::Recovered => "recovered",
        MovementKind::Added => "added",
        MovementKind::Reworded => "reworded",
        MovementKind::Removed => "removed",
        MovementKind::Standing => "standing",
    }
}

/// A line for each figure.
pub fn coverage(report: &EvidenceReport) -> Vec<String> {
    let coverage = match &report.coverage {
        Some(coverage) => coverage,
        None if report.coverage_floors_set => return vec!["not measured".into()],
        None => return Vec::new(),
    };
    let age = if coverage.current {
        String::new()
    } else {
        format!(" (at {}; not current)", coverage.commit.short())
    };
    let figures = coverage.figures.iter();
    figures.map(|figure| figure.describe() + &age).collect()
}

pub fn unplaced(unplaced: &Unplaced) -> String {
    let mut cases = counted(unplaced.cases, "case");
    if unplaced.failures > 0 {
        cases += &format!(", {} failing,", unplaced.failures);
    }
    let names = some_of(&unplaced.names, unplaced.cases);
    let Unplaced { report, remedy, .. } = unplaced;
    format!("{report}: {cases} not placed: {remedy} ({names})")
}

/// What a reader should know about the run, besides its findings.
pub fn notes(report: &EvidenceReport) -> Vec<String> {
    let mut notes = report.warnings.clone();
    if let Some(reason) = &report.allowed_empty {
        notes.push(format!("missing or empty reports were allowed: {reason}"));
    }
    notes.extend(report.unplaced.iter().map(unplaced));
    for claim in report.claims.iter().filter(|claim| claim.flaky) {
        notes.push(format!("{} is flaky: it passed only on a retry", claim.id));
    }
    let manual = report.claims.iter().filter(|claim| claim.manual);
    let manual: Vec<String> = manual
        .map(|claim| format!("{} by {}", claim.id, listed(&claim.checked_by())))
        .collect();
    if !manual.is_empty() {
        notes.push(format!("manual checks: {}", listed(&manual)));
    }
    notes
}

/// With the parts of the history that could not be read, which may hide amendments.
pub fn notes_with_gaps(report: &EvidenceReport, background: &Background) -> Vec<String> {
    let mut notes = notes(report);
    notes.extend(uncommitted(report));
    let gaps = background.gaps.iter();
    notes.extend(gaps.filter(|gap| !report.warnings.contains(gap)).cloned());
    notes
}

/// `v1.2, commit 3f9a1c0b…`, with the commit in full.
pub fn revision(report: &EvidenceReport, background: &Background) -> String {
    match &background.tags[..] {
        [] => format!("commit {}", report.commit),
        tags => format!("{}, commit {}", listed(tags), report.commit),
    }
}
