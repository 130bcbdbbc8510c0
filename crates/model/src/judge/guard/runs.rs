//! Weakenings of the evidence: fewer cases in the run, and rows that the change wrote itself.

use std::sync::Arc;

use itertools::Itertools;

use super::change::{FoundWeakening, GuardedChange};
use crate::{
    claims::Claim,
    evidence::{CaseCounts, Execution, RowKey, TestRef, text::counted},
    judge::{
        ClaimChange, ClaimProof, Policy, ProofState, RunProof, SuiteScope, TestProof, WeakeningKind,
    },
};

pub fn fewer_cases(change: &GuardedChange<'_>, old: &Claim, new: &Claim) -> Option<FoundWeakening> {
    let recording = change.recording?;
    // `claimgate run` leaves out tests and no instances, so one such run can be held to another.
    let is_comparable = |run: &RunProof, key: &RowKey| {
        let rows = [run.execution.as_ref(), recording.rows.get(key)];
        let is_on_demand =
            |row: &Option<&Arc<Execution>>| row.is_some_and(|it| it.details.on_demand);
        recording.provenance.selection != SuiteScope::Partial || rows.iter().all(is_on_demand)
    };
    let mut losses = Vec::new();
    for before in &change.base.proofs.get(old.id.as_str())?.tests {
        let Some(test) = successor(before, old, new) else {
            continue;
        };
        for run in &before.runs {
            let key = RowKey::new(test, &run.environment);
            if let Some(then) = counts_of_this_test(run)
                && let Some(now) = recording.run.tallies.get(&key)
                && (now.outcome.proves() && !now.filtered && !now.skips_unlisted)
                && is_comparable(run, &key)
                && has_lost_instances(then, &now.counts)
            {
                let (then, now) = (counted(cases(then), "case"), cases(&now.counts));
                losses.push(format!("{key} went from {then} to {now}"));
            }
        }
    }
    let losses = losses.join("; ");
    let reason = (!losses.is_empty()).then(|| format!("{losses}, with the same code"))?;
    let found = FoundWeakening::new(WeakeningKind::FewerCases, reason, losses);
    Some(found.with_remedy("run the cases that were left out"))
}

/// The test itself, or the one test that has taken its place.
fn successor<'a>(before: &TestProof, old: &Claim, new: &'a Claim) -> Option<&'a TestRef> {
    let added = new.tests.iter().filter(|test| !old.tests.contains(test));
    let kept = new.tests.iter().find(|test| **test == before.test);
    kept.or_else(|| added.exactly_one().ok())
}

/// A row of the same test file counts, however the code under test has changed since.
fn counts_of_this_test(run: &RunProof) -> Option<&CaseCounts> {
    let is_of_this_test = run.verdict.state.supports() || run.digest_matches == Some(true);
    let row = run.execution.as_ref().filter(|_| is_of_this_test)?;
    row.details.cases.as_ref()
}

fn cases(counts: &CaseCounts) -> usize {
    let ran = counts.passed.saturating_add(counts.failed);
    ran.saturating_add(counts.skipped)
}

/// A whole test that is missing makes the run partial. New tests do not make up for instances.
fn has_lost_instances(then: &CaseCounts, now: &CaseCounts) -> bool {
    let further_instances = |counts: &CaseCounts| cases(counts).saturating_sub(counts.tests);
    now.tests >= then.tests && further_instances(now) < further_instances(then)
}

pub fn self_certified(
    change: &GuardedChange<'_>,
    guarantee: ClaimChange<'_>,
    policy: &Policy,
) -> Option<FoundWeakening> {
    let new = guarantee.new?;
    let with = change.head.proofs.get(new.id.as_str())?;
    let without = change.without_ledger_edits.as_ref()?.get(new.id.as_str())?;
    let holds = |proof: &ClaimProof| match proof.state() {
        ProofState::InputsUnchanged => !policy.requires_proof(new),
        state => state.supports(),
    };
    let caught = |proof: &ClaimProof| proof.breaks.iter().filter(|it| it.is_caught()).count();
    let otherwise = if holds(with) && !holds(without) {
        format!("is {}", without.state().as_str())
    } else if caught(with) > caught(without) {
        "has a break that is not caught".into()
    } else {
        return None;
    };
    let reason = format!(
        "it holds only by this change's own edits of the ledger, and {otherwise} without them"
    );
    let rows = own_rows(change, guarantee)?;
    let found = FoundWeakening::new(WeakeningKind::SelfCertified, reason, rows);
    Some(found.with_remedy("have this job run the test"))
}

/// The guarantee's rows in the head's ledger file, when the change edits that file.
pub fn own_rows(change: &GuardedChange<'_>, guarantee: ClaimChange<'_>) -> Option<String> {
    change.without_ledger_edits.as_ref()?;
    let (new, ledger) = (guarantee.new?, change.head.ledger_file);
    let mut rows = Vec::new();
    for test in &new.tests {
        rows.extend(ledger.of_test(test));
        for edit in &new.breaks {
            rows.extend(ledger.by_environment(Some(edit.id()), test));
        }
    }
    serde_json::to_string(&rows).ok()
}
