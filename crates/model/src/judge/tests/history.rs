//! What is told of a claim's past.

use super::world::*;
use crate::{
    evidence::{
        Doubt,
        Outcome::{Fail, Pass, Skip},
        Tally,
    },
    judge::{Background, ClaimEdit, ClaimEditKind, PastRun, Reliability, newest_first},
};

/// One run a second, the oldest first.
fn runs<const N: usize>(tallies: [Tally; N]) -> [PastRun; N] {
    let mut world = World::new();
    tallies.map(|tally| {
        world.clock += 1;
        PastRun::of(&world.row("pay.py", tally)).unwrap()
    })
}

#[test]
fn runs_are_listed_once_and_the_newest_first() {
    let [old, new] = runs([tally(Fail), tally(Pass)]);
    let [beside_old] = runs([tally(Skip)]);
    let all = [&old, &beside_old, &new, &old, &new].map(PastRun::clone);
    assert_eq!(newest_first(all.into()), [new, old, beside_old]);
}

#[test]
fn a_failure_that_only_may_be_the_tests_is_no_run_of_it() {
    let mut row = World::new().row("pay.py", tally(Fail));
    row.details.doubt = text("once").map(Doubt::Unplaced);
    assert_eq!(PastRun::of(&row), None);
}

#[test]
fn recent_runs_include_the_one_that_was_judged() {
    let background = Background {
        runs: [(test("pay.py"), runs([tally(Fail)]).into())]
            .into_iter()
            .collect(),
        ..Background::default()
    };
    let recent = background.recent_runs(&World::proven().judge().claims[0].tests[0]);
    assert_eq!(
        Vec::from_iter(recent.iter().map(|run| run.outcome)),
        [Pass, Fail]
    );
}

#[test]
fn rates_are_of_the_runs_that_were_not_skipped() {
    let flaky = |outcome| Tally {
        flaky: true,
        ..tally(outcome)
    };
    let all = runs([
        flaky(Pass),
        tally(Pass),
        tally(Pass),
        flaky(Fail),
        tally(Fail),
        tally(Skip),
    ]);
    let expected = Reliability {
        runs: 6,
        passes: 3,
        failures: 2,
        flaky_passes: 1,
        failure_rate: Some(0.4),
        flaky_rate: Some(0.2),
    };
    assert_eq!(Reliability::of(&all), expected);
    assert_eq!(Reliability::of(&all[5..]).failure_rate, None);
}

#[test]
fn each_edit_of_a_claim_is_named() {
    use ClaimEditKind::*;
    let old = claim("pay", &["pay.py"], &[]);
    let mut new = claim("pay", &[], &[]);
    (new.text, new.status) = ("Less".into(), "planned".into());
    let edited = [
        (Reworded, "was: Promise pay"),
        (StatusChanged, "guaranteed to planned"),
        (TestChanged, "pay.py to no test"),
    ];
    for (before, after, expected) in [
        (None, Some(&old), &[(Added, "Promise pay")][..]),
        (Some(&old), None, &[(Removed, "Promise pay")]),
        (Some(&old), Some(&new), &edited),
        (Some(&old), Some(&old), &[]),
        (None, None, &[]),
    ] {
        let edits = ClaimEdit::between(before, after);
        assert_eq!(
            Vec::from_iter(edits.iter().map(|it| (it.kind, &*it.detail))),
            expected
        );
    }
}
