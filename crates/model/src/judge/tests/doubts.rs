//! Failures that could not be placed, and what settles them.

use super::world::*;
use crate::evidence::{
    Doubt,
    Outcome::{Pass, Skip},
    UnplacedFailure,
    text::ForeignText,
};

type DoubtKind = fn(ForeignText) -> Doubt;

/// Records a run with a failure that may be that of `name`, or that belongs to no known file.
fn doubt(world: &mut World, name: &str, kind: DoubtKind) {
    world.clock += 10;
    let (key, mut run) = (key(name), world.ran(&[(name, tally(Pass))]));
    run.tallies.clear();
    match kind(ForeignText::new("test_x")) {
        Doubt::Ambiguous(failure) => {
            let remedy = "place it";
            let suspected = [(key.environment, UnplacedFailure { failure, remedy })];
            run.suspects.insert(key.test, suspected.into());
        }
        Doubt::Unplaced(failure) => run.unplaced_failures = [(key.environment, failure)].into(),
    }
    world.ledger.replace(&world.recording(run).rows);
}

#[test]
fn a_failure_of_no_known_file_concerns_only_its_own_environment() {
    for (name, holds) in [("pay.py", false), ("pay.py@gpu", true)] {
        let mut world = World::proven();
        doubt(&mut world, name, Doubt::Unplaced);
        assert_eq!(world.judge().holds(), holds, "{name}");
    }
}

#[test]
fn a_failure_that_may_be_the_tests_needs_a_later_pass_where_it_happened() {
    for (job, name, outcome, holds) in [
        ("old", "pay.py@gpu", Pass, true),
        ("new", "pay.py@gpu", Pass, false),
        ("old", "pay.py@gpu", Skip, false),
        ("old", "pay.py", Pass, false),
    ] {
        let mut world = World::new();
        world.run = ci("1", 1, "old");
        world.record("pay.py", tally(Pass));
        world.record("pay.py@gpu", tally(Pass));
        world.run = ci("2", 1, "old");
        doubt(&mut world, "pay.py@gpu", Doubt::Ambiguous);
        assert_eq!(world.judge().kinds(), ["stale"]);

        world.run = ci("3", 1, job);
        let in_hand = world.check(&[(name, tally(outcome))]);
        assert_eq!(in_hand.holds(), holds, "{job}, {name}, {outcome:?}");
        world.record_apart(name, tally(outcome));
        assert_eq!(world.judge().holds(), holds, "{job}, {name}, {outcome:?}");
    }
}

#[test]
fn on_other_code_or_of_no_known_file_it_is_settled_by_a_pass_in_any_job() {
    let rows: [(DoubtKind, bool); 2] = [(Doubt::Unplaced, false), (Doubt::Ambiguous, true)];
    for (kind, is_of_other_code) in rows {
        let mut world = World::new();
        world.run = ci("1", 1, "old");
        doubt(&mut world, "pay.py", kind);
        if is_of_other_code {
            world.edit("README", "new");
        }
        world.run = ci("2", 1, "new");
        assert!(world.check(&[("pay.py", tally(Pass))]).holds());
    }
}

#[test]
fn a_merge_drops_a_doubt_only_for_a_like_one_or_for_news_of_a_later_commit() {
    let apart = |run: &str, job, is_later_code, then: fn(&mut World)| {
        let mut world = World::new();
        if is_later_code {
            world.commit("README", "new");
        }
        world.run = ci(run, 1, job);
        then(&mut world);
        world.ledger
    };
    let ambiguous: fn(&mut World) = |world| doubt(world, "pay.py", Doubt::Ambiguous);
    let unplaced: fn(&mut World) = |world| doubt(world, "pay.py", Doubt::Unplaced);
    let passes: fn(&mut World) = |world| world.record("pay.py", tally(Pass));
    let skips: fn(&mut World) = |world| world.record("pay.py", tally(Skip));
    for (row, (job, is_later_code, then, is_kept)) in [
        ("old", false, ambiguous, false),
        ("new", false, ambiguous, true),
        ("old", false, unplaced, true),
        ("new", true, unplaced, false),
        ("old", false, passes, true),
        ("new", true, passes, false),
        ("old", true, skips, true),
    ]
    .into_iter()
    .enumerate()
    {
        let mut merged = apart("1", "old", false, ambiguous);
        let first = merged.doubts().next().unwrap().clone();
        merged.merge(&apart("2", job, is_later_code, then));
        assert_eq!(merged.holds(&first), is_kept, "row {row}");
    }
}

#[test]
fn no_doubt_is_stored_beside_a_result_or_for_a_retired_environment() {
    let mut world = World::typed("", "retired_environments: gpu");
    doubt(&mut world, "pay.py@gpu", Doubt::Unplaced);
    assert_eq!(world.ledger.doubts().count(), 0);

    let mut run = world.ran(&[("pay.py", tally(Pass))]);
    run.unplaced_failures = [(key("pay.py").environment, ForeignText::new("test_x"))].into();
    assert_eq!(world.recording(run).rows.doubts().count(), 0);
}
