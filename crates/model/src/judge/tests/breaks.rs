//! Breaks, and the trials that answer for them.

use super::world::*;
use crate::evidence::{
    BreakResult::{self, Caught, Invalid, Missed, Untried},
    Ledger, Outcome,
};

fn judged(world: &World) -> (BreakResult, Option<&'static str>) {
    let report = world.judge();
    (
        report.claims[0].breaks[0].result,
        report.findings.first().map(|it| it.kind()),
    )
}

#[test]
fn each_result_has_its_finding_and_leaves_the_state_alone() {
    let mut world = World::with_a_break();
    assert_eq!(judged(&world), (Untried, Some("not_run")));
    world.record("pay.py", tally(Outcome::Pass));
    assert_eq!(judged(&world), (Untried, Some("break_untried")));
    for (result, kind) in [
        (Missed, Some("break_missed")),
        (Invalid, Some("break_invalid")),
        (Caught, None),
    ] {
        let rows = world.tried("pay.py", Outcome::Pass, result);
        world.ledger.replace(&rows);
        assert_eq!(judged(&world), (result, kind));
        assert!(world.judge().claims[0].state().supports());
    }
    world.claim().breaks[0].file = path("gone");
    assert_eq!(judged(&world), (Invalid, Some("break_invalid")));
}

#[test]
fn a_trial_is_bound_to_its_break_its_file_and_the_claims_inputs() {
    let changes: [fn(&mut World); 4] = [
        |world| world.claim().breaks[0].with.push('!'),
        |world| world.commit("README", "other"),
        |world| world.commit("src/a", "other"),
        |world| world.commit("pay.py", "other"),
    ];
    for change in changes {
        let mut world = World::with_a_break();
        world.ledger = world.tried("pay.py", Outcome::Pass, Caught);
        world.commit("unrelated", "new");
        assert_eq!(judged(&world), (Caught, None));
        change(&mut world);
        assert_eq!(judged(&world).0, Untried);
    }
}

#[test]
fn a_trial_needs_a_pass_before_it_and_is_no_run_of_its_test() {
    let mut world = World::with_a_break();
    assert_eq!(
        world
            .tried("pay.py", Outcome::Fail, Caught)
            .trials()
            .count(),
        0
    );
    world.ledger = world.tried("pay.py", Outcome::Pass, Caught);
    world.ledger.retain(|row| row.details.trial.is_some());
    assert_eq!(judged(&world), (Caught, Some("not_run")));
}

#[test]
fn the_later_trial_wins_a_merge_from_either_side_and_survives_as_text() {
    let mut world = World::with_a_break();
    let [earlier, later] = [Caught, Missed].map(|it| world.tried("pay.py", Outcome::Pass, it));
    for (one, other) in [(&earlier, &later), (&later, &earlier)] {
        let mut merged = one.clone();
        merged.merge(other);
        world.ledger = Ledger::parse(&merged.to_text()).unwrap();
        assert_eq!(
            (judged(&world).0, world.ledger.trials().count()),
            (Missed, 1)
        );
    }
}

#[test]
fn a_deferred_claim_waits_for_its_trial_on_a_push_but_not_once_it_is_missed() {
    let mut world = World::with_a_break();
    (world.claim().terms.deferred, world.policy.judging_a_push) = (true, true);
    world.record("pay.py", tally(Outcome::Pass));
    assert!(world.judge().holds());
    world.ledger = world.tried("pay.py", Outcome::Pass, Missed);
    assert!(!world.judge().holds());
}

#[test]
fn a_missed_break_is_told_beside_another_finding_and_an_untried_one_is_not() {
    let mut world = World::with_a_break();
    assert!(world.judge().findings[0].also.is_empty());
    world.ledger = world.tried("pay.py", Outcome::Pass, Missed);
    world.ledger.retain(|row| row.details.trial.is_some());
    assert_eq!(world.judge().findings[0].also.len(), 1);
}

#[test]
fn an_untried_break_gives_the_command_that_tries_it() {
    let mut world = World::with_a_break();
    world.record("pay.py", tally(Outcome::Pass));
    let finding = &world.judge().findings[0];
    assert_eq!(finding.reproduce.as_deref(), Some("claimgate run pay"));
}

#[test]
fn deferring_does_not_excuse_a_break_that_the_run_in_hand_missed() {
    let mut world = World::with_a_break();
    (world.claim().terms.deferred, world.policy.judging_a_change) = (true, true);
    let run = world.trying("pay.py", Outcome::Pass, Missed);
    assert!(!world.judge_with(Some(run.clone())).holds());
    world.ledger = world.recording(run).rows;
    assert!(world.judge().holds());
}
