//! The report as a whole: its verdict, totals, coverage and notes.

use crate::{
    evidence::{
        Unplaced,
        text::{counted, some_of},
    },
    judge::{EvidenceReport, Gate, MovementKind, Totals},
};

/// `the gate holds for 3 guarantees`.
pub fn verdict(report: &EvidenceReport) -> String {
    let mut verdict = gate(report.gate);
    if !report.amended.is_empty() {
        verdict += &format!("; {} amended", counted(report.amended.len(), "weakening"));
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

/// `3 claims: 2 proven, 1 stale`.
pub fn totals(totals: &Totals) -> String {
    let claims = counted(totals.claims, "claim");
    let states: Vec<String> = totals
        .by_state()
        .filter(|(_, count)| *count > 0)
        .map(|(state, count)| format!("{count} {}", state.as_str()))
        .collect();
    if states.is_empty() {
        claims
    } else {
        format!("{claims}: {}", states.join(", "))
    }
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
    notes
}
