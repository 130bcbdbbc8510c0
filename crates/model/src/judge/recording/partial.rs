//! Tells a pass of a whole test from a pass of a part of it.

use crate::evidence::{Execution, Ledger, Omitted, Tally, shows_less, text::counted};

/// What a pass lacks, if it is of only a part of its test. Any other outcome always counts.
pub fn missing_part(row: &Execution, tally: &Tally, stored: &Ledger) -> Option<String> {
    if !row.outcome.proves() {
        return None;
    }
    let previous = stored.get(&row.key());
    if let Some(failed) = previous.and_then(|previous| unrepeated_failure(row, tally, previous)) {
        return Some(failed);
    }
    let (ran, known) = (tally.counts.tests, known_tests(stored, row));
    if row.details.complete {
        None
    } else if tally.filtered {
        Some("the runner filtered cases out".into())
    } else if tally.skips_unlisted {
        None
    } else if ran < known {
        Some(format!("only {ran} of its {} ran", counted(known, "test")))
    } else if tally.counts.skipped == 0
        && previous.is_some_and(|previous| shows_less(row, previous))
    {
        Some("fewer cases ran than when it failed on this tree".into())
    } else {
        None
    }
}

/// Says so when a case that failed last has no result in this run, and ought to have one.
fn unrepeated_failure(row: &Execution, tally: &Tally, previous: &Execution) -> Option<String> {
    if previous.open_failure()?.digest != row.digest {
        return None;
    }
    let failed_here = previous.failed_on(row.code.trees());
    let is_needed = |(_, omitted): &&(_, Omitted)| {
        // On other code an instance may be gone for good, with the data behind it.
        failed_here || (*omitted == Omitted::Test && !row.details.complete && !tally.skips_unlisted)
    };
    let (case, _) = tally.failures_omitted.iter().find(is_needed)?;
    Some(format!("{case}, which failed last, did not run"))
}

/// A partial failure counts, and must not make the next partial pass look whole.
pub fn keep_known_size(row: &mut Execution, stored: &Ledger) {
    if row.details.complete {
        return;
    }
    let known = known_tests(stored, row);
    if let Some(cases) = &mut row.details.cases {
        cases.tests = cases.tests.max(known);
    }
    // The count was reset for this content, which a merge with older runs has to know.
    let previous = stored.get(&row.key());
    row.details.complete =
        previous.is_some_and(|previous| previous.details.complete && previous.digest == row.digest);
}

/// How many tests the ledger knows for this content. An environment's own count comes first,
/// since platforms may compile tests out.
fn known_tests(stored: &Ledger, row: &Execution) -> usize {
    let same_content = stored
        .of_test(&row.key().test)
        .filter(|known| known.digest == row.digest);
    let counts = same_content.filter_map(|known| {
        let is_own = known.environment == row.environment;
        Some((is_own, known.details.cases.as_ref()?.tests))
    });
    counts.max().map_or(0, |(_, tests)| tests)
}
