//! Carries a test's last failure forward, so that a later pass can be set against it.

use crate::evidence::{Execution, Failure, Tally, takes_the_place_of};

/// `row` with what `previous`, the row that it replaces, knew of the last failure.
pub fn carried_forward(mut row: Execution, tally: &Tally, previous: &Execution) -> Execution {
    let Some(mut last) = last_failure(previous) else {
        return row;
    };
    let is_same_test = last.digest == row.digest;
    if let Some(failure) = &mut row.details.failure {
        let inputs_changed = last.survived_a_change || previous.code.differs_in_inputs(&row.code);
        failure.survived_a_change = last.repaired_with.is_none() && is_same_test && inputs_changed;
        // A new failure does not answer for the cases that failed on this tree and did not run again.
        if previous.failed_on(row.code.trees()) {
            let omitted = tally.failures_omitted.iter().map(|(case, _)| case);
            let skipped = last
                .cases()
                .filter(|case| tally.counts.skipped_names.contains(case));
            **failure = failure.clone().also_of(omitted.chain(skipped));
        }
        return row;
    }
    let is_left_out = is_same_test && !tally.failures_omitted.is_empty();
    let passed_it = row.outcome.proves() && !is_left_out && !skips(&row, &last, previous);
    if passed_it && (last.repaired_with.is_none() || is_same_test) {
        last.repaired_with = Some(row.digest.clone());
    }
    // A failure of this tree in another place keeps its own row, and only that place can repair it.
    let keeps_its_row = previous.leaves_its_tree_failing()
        && previous.ran_on(row.code.trees())
        && !takes_the_place_of(&row, previous);
    let is_open = last.repaired_with.is_none() && !keeps_its_row;
    let failed = previous.failed_trees();
    last.tree = failed.exact.filter(|_| is_open).cloned();
    last.committed_tree = failed.committed.filter(|_| is_open).cloned();
    // Once the repaired test is edited again, the old failure says nothing about it.
    let is_outdated = last
        .repaired_with
        .as_ref()
        .is_some_and(|digest| *digest != row.digest);
    row.details.failure = (!is_outdated).then(|| Box::new(last));
    row
}

/// A row without details of its failure still says which test failed, and where.
fn last_failure(row: &Execution) -> Option<Failure> {
    let bare = || Failure::bare(&row.digest, &row.commit);
    let known = row.details.failure.as_deref().cloned();
    known.or_else(|| row.outcome.is_failure().then(bare))
}

/// Whether `row` may have skipped a case that failed. Only its first few skips are named.
fn skips(row: &Execution, failure: &Failure, previous: &Execution) -> bool {
    let Some(cases) = &row.details.cases else {
        return false;
    };
    let is_named = failure
        .cases()
        .any(|case| cases.skipped_names.contains(case));
    // A row that left the failure open had that skip among its own.
    let usual_skips = if previous.outcome.is_failure() {
        previous.skipped()
    } else {
        previous.skipped().saturating_sub(1)
    };
    let knows_all_names = cases.skipped <= cases.skipped_names.len() && failure.names_every_case();
    is_named || (!knows_all_names && cases.skipped > usual_skips)
}
