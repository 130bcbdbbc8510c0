//! Passes that expire, and checks that a person makes.

use jiff::Timestamp;

use super::world::*;
use crate::{
    evidence::{
        Execution,
        Outcome::{Fail, Pass, Skip},
        Tally,
    },
    judge::manual,
};

const HOUR: i64 = 3600;

#[test]
fn a_pass_counts_up_to_its_age_and_not_from_the_future() {
    for (keys, settings, seconds_later, kinds) in [
        ("", "", 9000 * HOUR, &[][..]),
        ("max_age: 2h", "", 2 * HOUR, &[]),
        ("max_age: 2h", "", 2 * HOUR + 1, &["expired"]),
        ("", "max_age: 2d", 48 * HOUR + 1, &["expired"]),
        ("max_age: 1w", "max_age: 2d", 168 * HOUR, &[]),
        ("max_age: 2h", "", -24 * HOUR, &[]),
        ("max_age: 2h", "", -24 * HOUR - 1, &["expired"]),
    ] {
        let mut world = World::typed(keys, settings);
        world.record("pay.py", tally(Pass));
        world.clock += seconds_later;
        assert_eq!(world.judge().kinds(), kinds, "{keys} {seconds_later}");
    }
}

#[test]
fn a_deferred_claim_waits_on_a_push_only_while_its_pass_is_young() {
    let mut world = World::typed("deferred: true, max_age: 2h", "");
    world.policy.judging_a_push = true;
    assert!(world.judge().holds());
    world.record("pay.py", tally(Pass));
    world.commit("lib/money", "new");
    assert!(world.judge().holds());
    world.clock += 3 * HOUR;
    assert!(!world.judge().holds());
    world.record("pay.py", tally(Fail));
    assert!(!world.judge().holds());
}

#[test]
fn a_pass_is_as_old_as_its_oldest_report_and_a_failure_as_new_as_its_newest() {
    let world = World::new();
    for (outcome, written, at) in [
        (Pass, [10, 20], 10),
        (Fail, [10, 20], 20),
        (Fail, [10, world.clock + 1], world.clock),
    ] {
        let of_both = Tally {
            reports: vec![0, 1],
            ..tally(outcome)
        };
        let mut run = world.ran(&[("pay.py", of_both), ("ship.py", tally(Pass))]);
        for (report, second) in run.reports.iter_mut().zip(written) {
            report.written_at = Timestamp::from_second(second).ok();
        }
        let rows = world.recording(run).rows;
        assert_eq!(rows.latest("pay.py").unwrap().at.as_second(), at);
    }
}

#[test]
fn a_manual_check_is_marked_and_is_asked_for_in_words() {
    let remedy = |world: &World| world.judge().findings.remove(0).remedy;
    let mut world = World::with(vec![claim("drill", &["drill.md"], &["src"])]);
    world.commit("drill.md", "steps");
    assert_eq!(
        remedy(&world).unwrap(),
        "carry out the manual check, then `claimgate record --manual drill.md=pass --by NAME`"
    );

    let mut world = World::new();
    assert_eq!(remedy(&world), None);
    world.by = text("Ann");
    world.record("pay.py@lab", manual::tally(Pass));
    world.record("pay.py@shop", manual::tally(Pass));
    let proof = world.judge().claims.remove(0);
    assert!(proof.manual && proof.state().supports());
    assert_eq!(proof.checked_by(), [&text("Ann").unwrap()]);
    world.commit("src/a", "new");
    assert!(
        remedy(&world)
            .unwrap()
            .ends_with("--by NAME --environment lab`")
    );
}

#[test]
fn a_manual_result_is_one_case() {
    let counts = |row: Execution| {
        row.details
            .cases
            .map(|it| [it.tests, it.passed, it.failed, it.skipped])
    };
    let rows = [Pass, Fail, Skip].map(|it| World::new().row("pay.py", manual::tally(it)));
    assert_eq!(
        rows.map(counts),
        [[1, 1, 0, 0], [1, 0, 1, 0], [1, 0, 0, 1]].map(Some)
    );
}
