//! Adds up the results that one ledger row stands for.

use std::collections::BTreeMap;

use claimgate_model::evidence::{
    CaseCounts, Failure, Observed, Outcome, Tally, VariantCounts,
    text::{ForeignText, LISTED},
};
use claimgate_reports::model::{CaseNote, RecordKind};

use crate::{placement::repeats::Resolved, runner::NameStyle};

/// `None` when they say nothing. What the results alone do not show is left for the caller.
pub fn sum(results: &[&Resolved<'_>], style: NameStyle) -> Option<Tally> {
    // A parent's pass says nothing: its subtests may all have been skipped.
    let mut counted = results.to_vec();
    counted.retain(|result| !(result.is_parent && result.case.outcome.proves()));
    // Of equals, `max_by_key` takes the last.
    let gravity = |result: &&&Resolved<'_>| (result.case.outcome.weight(), !result.is_parent);
    let worst = counted.iter().rev().max_by_key(gravity)?;
    let skips = || with_outcome(&counted, |outcome| outcome == Outcome::Skip);
    Some(Tally {
        outcome: worst.case.outcome,
        millis: millis(results, style),
        counts: counts(&counted, style),
        flaky: results.iter().any(|result| result.case.flaky),
        skip_reason: skips().find_map(|skip| skip.case.note?.symptom.message.clone()),
        failure: observed(worst, style),
        failed_names: failed_names(&counted, style),
        case_failure: counted
            .iter()
            .find(|result| ran_and_failed(result))
            .and_then(|result| observed(result, style)),
        filtered: false,
        skips_unlisted: skips().any(|skip| skip.case.role == RecordKind::Whole),
        failures_omitted: Vec::new(),
        without_result: Vec::new(),
        reports: Vec::new(),
    })
}

fn with_outcome<'s, 'a>(
    results: &'s [&Resolved<'a>],
    is_wanted: fn(Outcome) -> bool,
) -> impl Iterator<Item = &'s Resolved<'a>> {
    let results = results.iter().copied();
    results.filter(move |result| is_wanted(result.case.outcome))
}

fn name(result: &Resolved<'_>, style: NameStyle) -> Option<ForeignText> {
    ForeignText::nonempty(&style.show(&result.parts))
}

fn failed_names(results: &[&Resolved<'_>], style: NameStyle) -> Vec<ForeignText> {
    let failed = with_outcome(results, Outcome::is_failure);
    let cases = failed.filter(|result| result.case.role == RecordKind::Test && !result.is_parent);
    let names = cases.filter_map(|result| name(result, style));
    names.take(1 + Failure::MOST_OTHER_CASES).collect()
}

fn observed(result: &Resolved<'_>, style: NameStyle) -> Option<Observed> {
    let symptom = result.case.note.map(|note| &note.symptom);
    result.case.outcome.is_failure().then(|| Observed {
        case: name(result, style),
        symptom: symptom.cloned().unwrap_or_default(),
        replays: result.replays,
    })
}

/// JUnit, unittest and PHPUnit call an exception in a test an error, and give its type. A fixture's
/// error in pytest, and a test that never ended, have none.
fn ran_and_failed(result: &Resolved<'_>) -> bool {
    let case = &result.case;
    let has_thrown = case.note.is_some_and(|note| note.symptom.kind.is_some());
    case.role == RecordKind::Test
        && !case.note.is_some_and(CaseNote::is_of_a_hook)
        && (case.outcome == Outcome::Fail || (case.outcome == Outcome::Error && has_thrown))
}

fn counts<'s>(results: &[&'s Resolved<'s>], style: NameStyle) -> CaseCounts {
    let mut tests = results.to_vec();
    tests.retain(|result| result.case.role == RecordKind::Test && !result.is_parent);
    let instances = tests.len();
    let test_of = |result: &'s Resolved<'s>| result.bases().take(style.test_depth);
    tests.sort_unstable_by(|one, other| test_of(one).cmp(test_of(other)));
    tests.dedup_by(|one, other| test_of(one).eq(test_of(other)));
    let skips = || with_outcome(results, |outcome| outcome == Outcome::Skip);
    let skipped_names = skips().filter_map(|skip| name(skip, style));
    CaseCounts {
        tests: tests.len(),
        instances: (instances > tests.len()).then_some(instances),
        passed: with_outcome(results, Outcome::proves).count(),
        failed: with_outcome(results, Outcome::is_failure).count(),
        skipped: skips().count(),
        skipped_names: skipped_names.take(LISTED).collect(),
        variants: variants(results),
    }
}

fn variants(results: &[&Resolved<'_>]) -> BTreeMap<ForeignText, VariantCounts> {
    let mut by_name: BTreeMap<&str, VariantCounts> = BTreeMap::new();
    let outcomes = results.iter().flat_map(|result| &result.variants);
    for (name, outcome) in outcomes.filter(|(_, outcome)| *outcome != Outcome::Skip) {
        let counts = by_name.entry(name).or_default();
        counts.ran += 1;
        counts.failed += usize::from(outcome.is_failure());
    }
    let named = by_name.into_iter();
    named
        .map(|(name, counts)| (ForeignText::new(name), counts))
        .collect()
}

/// A parent's time holds its subtests'.
fn millis(results: &[&Resolved<'_>], style: NameStyle) -> Option<u64> {
    let depths = results.iter().map(|result| result.parts.len());
    let outermost = depths.min()?.max(style.test_depth);
    results
        .iter()
        .filter(|result| result.parts.len() <= outermost)
        .filter_map(|result| result.case.millis.map(u64::from))
        .reduce(|sum, millis| sum + millis)
}
