//! Reports that are older than some of the code.

use std::sync::Arc;

use super::world::*;
use crate::{
    evidence::{Outcome, Run},
    judge::ProofState::{Failing, InputsUnchanged, Proven, Stale},
};

fn written_before(world: &World, changed: &str, outcome: Outcome) -> Run {
    let mut run = world.ran(&[("pay.py", tally(outcome))]);
    run.reports[0].changed_after = Arc::new([path(changed)].into_iter().collect());
    run
}

#[test]
fn what_changed_since_decides_the_state_and_whether_a_row_is_made() {
    let world = World::new();
    for (changed, outcome, state, rows) in [
        ("pay.py", Outcome::Pass, Stale, 0),
        ("src/a", Outcome::Pass, Stale, 0),
        ("src/deleted", Outcome::Pass, Stale, 0),
        ("README", Outcome::Pass, InputsUnchanged, 1),
        ("src/a", Outcome::Fail, Failing, 1),
    ] {
        let run = written_before(&world, changed, outcome);
        assert_eq!(
            world.recording(run.clone()).rows.row_count(),
            rows,
            "{changed}"
        );
        assert_eq!(
            world.judge_with(Some(run)).claims[0].state(),
            state,
            "{changed}"
        );
    }
}

#[test]
fn an_old_pass_changes_nothing_that_is_known_of_this_tree() {
    for (outcome, state) in [(Outcome::Pass, Proven), (Outcome::Fail, Failing)] {
        let mut world = World::new();
        world.record("pay.py", tally(outcome));
        let run = written_before(&world, "src/a", Outcome::Pass);
        assert_eq!(world.judge_with(Some(run)).claims[0].state(), state);
    }
}

#[test]
fn an_old_pass_names_what_changed_after_its_report() {
    let world = World::new();
    let report = world.judge_with(Some(written_before(&world, "src/a", Outcome::Pass)));
    let detail = "report was written before src/a changed";
    assert_eq!(report.said(), (Stale, detail));
    assert_eq!(report.changed(), ["src/a"]);
}
