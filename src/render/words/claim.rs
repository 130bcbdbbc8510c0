//! One claim: its state, its findings and its runs.

use claimgate_model::{
    evidence::{
        BreakResult, Environment, Execution, Outcome,
        text::{ForeignText, listed},
    },
    judge::{BreakProof, ClaimProof, Excuse, Finding, FindingKind, ProofState},
};

use super::past::time;
use crate::render::linked::LinkedFinding;

/// Each state has its own shape, so that none is told by colour alone.
pub fn symbol(state: ProofState) -> &'static str {
    match state {
        ProofState::Proven => "✔",
        ProofState::InputsUnchanged => "≈",
        ProofState::Stale => "↻",
        ProofState::Failing => "✘",
        ProofState::NotRun => "○",
        ProofState::Unrunnable => "⊘",
        ProofState::NoTest => "–",
    }
}

pub fn meaning(state: ProofState) -> &'static str {
    match state {
        ProofState::Proven => "it passed on exactly this code",
        ProofState::InputsUnchanged => {
            "it passed earlier or on uncommitted edits, and nothing that it depends on has changed since"
        }
        ProofState::Stale => "it passed on other code, or too long ago",
        ProofState::Failing => "its test fails",
        ProofState::NotRun => "its test has not run on this code, or was skipped",
        ProofState::Unrunnable => "its test is not a file of the tree",
        ProofState::NoTest => "it names no test",
    }
}

/// Why the claim is in its state.
pub fn why(claim: &ClaimProof) -> String {
    let mut why = claim.detail().unwrap_or(meaning(claim.state())).to_owned();
    if claim.flaky {
        why += " (flaky: it passed on a retry)";
    }
    if let Some(skips) = allowed_skips(claim) {
        why += &format!(" ({skips})");
    }
    why
}

/// What `allow_skips` lets a supported claim pass without.
pub fn allowed_skips(claim: &ClaimProof) -> Option<String> {
    let runs = claim.tests.iter().flat_map(|test| &test.runs);
    let mut supporting = runs.filter(|run| run.verdict.state.supports());
    supporting.find_map(|run| left_out(run.execution.as_ref()?))
}

/// A claim's status, whether this job leaves it to another, and whether a person checked it.
pub fn status(claim: &ClaimProof) -> String {
    let mut status = claim.status.clone();
    if claim.is_guaranteed() && !claim.gated {
        status += ", not gated here";
    }
    if claim.manual {
        status += ", manual";
    }
    status
}

/// Whether [`status`] says more than that the claim is an ordinary guarantee.
pub fn status_is_notable(claim: &ClaimProof) -> bool {
    !claim.gated || claim.manual
}

/// A user's own key may hold any JSON.
pub fn own_value(value: &serde_json::Value) -> String {
    match value.as_str() {
        Some(text) => text.trim().into(),
        None => value.to_string(),
    }
}

/// A finding's kind for people. JSON keeps the kind's name.
pub fn kind(linked: LinkedFinding<'_>) -> String {
    match linked.finding.cause.kind {
        FindingKind::Declined if linked.row().is_some_and(Execution::is_expected_to_fail) => {
            "expected to fail".into()
        }
        kind => phrase(kind),
    }
}

fn phrase(kind: FindingKind) -> String {
    match kind {
        FindingKind::Declined => "skipped".into(),
        FindingKind::Dropped => "no longer run".into(),
        kind => kind.as_str().replace('_', " "),
    }
}

pub fn excuse(excuse: Excuse) -> &'static str {
    match excuse {
        Excuse::Deferred => "deferred until after merging",
        Excuse::Old => "the base has it too",
        Excuse::NotEnforced => "not enforced",
    }
}

/// The finding's reason, with what only its claim knows.
pub fn reason(linked: LinkedFinding<'_>) -> String {
    let finding = linked.finding;
    let mut reason = finding.reason.clone();
    if finding.cause.kind == FindingKind::Declined {
        reason += &in_environment(&finding.cause.environment);
        if let Some(cases) = skipped_cases(linked) {
            reason += &format!(" ({cases})");
        }
    }
    if let Some(name) = linked.row().and_then(|row| row.details.by.as_ref()) {
        reason += &format!(" (manual check by {name})");
    }
    let others = other_causes(finding);
    if !others.is_empty() {
        reason += &format!("; also {}", listed(&others));
    }
    reason
}

pub(super) fn in_environment(environment: &Environment) -> String {
    if environment.is_default() {
        String::new()
    } else {
        format!(" in {environment}")
    }
}

/// Which cases were skipped, when the others passed.
fn skipped_cases(linked: LinkedFinding<'_>) -> Option<&str> {
    let run = linked.run()?;
    let others_passed = run.execution.as_ref()?.outcome.proves();
    run.verdict.detail.as_deref().filter(|_| others_passed)
}

/// What is wrong with the claim's other tests and environments.
fn other_causes(finding: &Finding) -> Vec<String> {
    let leading = &finding.cause;
    let mut others = Vec::new();
    for cause in &finding.also {
        let is_elsewhere = cause.test != leading.test || cause.environment != leading.environment;
        if is_elsewhere && let Some(test) = &cause.test {
            let place = in_environment(&cause.environment);
            others.push(format!("{test}{place} ({})", phrase(cause.kind)));
        }
    }
    others
}

/// `2026-03-01 12:00 UTC · commit 3f9a1c0 · ci run 42, attempt 1 · job test`.
pub fn when_and_where(row: &Execution) -> String {
    let commit = format!("commit {}", row.commit.short());
    let mut facts = vec![time(row.at), commit, origin(row)];
    if !row.environment.is_default() {
        facts.push(format!("environment {}", row.environment));
    }
    facts.extend(machine(row));
    facts.join(" · ")
}

/// Who or what made the run.
pub fn origin(row: &Execution) -> String {
    if let Some(name) = &row.details.by {
        return format!("manual check by {name}");
    }
    let origin = row.origin.word();
    let Some(run) = &row.run else {
        return origin.into();
    };
    let attempt = format!("{origin} run {}, attempt {}", run.id, run.attempt);
    match &run.job {
        Some(job) => format!("{attempt} · job {job}"),
        None => attempt,
    }
}

/// The host and toolchain, as far as a stamp measured them.
pub fn machine(row: &Execution) -> Vec<String> {
    let facts = row.machine.host.iter().chain(&row.machine.toolchain);
    facts.map(ToString::to_string).collect()
}

/// The cases that a pass did not run.
pub fn left_out(row: &Execution) -> Option<String> {
    let mut parts = Vec::new();
    if let Some(cases) = row.details.cases.as_ref().filter(|cases| cases.skipped > 0) {
        parts.push(cases.describe_skips(row.details.skip_reason.as_ref()));
    }
    if !row.details.without_result.is_empty() {
        let names = listed(&row.details.without_result);
        parts.push(format!("no result for {names}"));
    }
    (!parts.is_empty()).then(|| format!("allowed by the claim: {}", parts.join("; ")))
}

/// The test's own words: its failure's message, or else its reason for a skip.
pub fn own_words(row: &Execution) -> Option<&ForeignText> {
    if row.outcome.is_failure() {
        row.details.failure.as_ref()?.symptom.message.as_ref()
    } else {
        row.details.skip_reason.as_ref()
    }
}

pub fn outcome(row: &Execution) -> &'static str {
    match row.outcome {
        Outcome::Skip if row.is_expected_to_fail() => "expected to fail",
        outcome => outcome.word(),
    }
}

/// What is known of a break, and no more.
pub fn break_result(proof: &BreakProof) -> String {
    break_in_markup(proof, |code| format!("`{code}`"))
}

/// With the test's own failure message, or why the break is invalid.
pub fn break_with_message(proof: &BreakProof) -> String {
    match &proof.message {
        Some(message) => format!("{}; it said: {message}", break_result(proof)),
        None => break_result(proof),
    }
}

/// `code` marks up what the user wrote. The other words need no escaping.
pub fn break_in_markup(proof: &BreakProof, code: impl Fn(&str) -> String) -> String {
    let edit = proof.edit_in_markup(&code);
    let edit = format!("{edit} in {}", code(proof.file.as_str()));
    match proof.result {
        BreakResult::Caught => format!("its test fails when {edit}"),
        BreakResult::Missed => format!("its test still passes when {edit}"),
        BreakResult::Invalid => format!("cannot be tried: {edit}"),
        BreakResult::Untried => format!("not tried on this code: {edit}"),
    }
}
