//! Which runs out of a project's history count for one commit.

use super::world::*;
use crate::{
    evidence::{
        BreakResult, Doubt, Execution, Outcome,
        Outcome::{Fail, Pass},
        digest_of,
    },
    judge::{
        Attestation,
        ProofState::{self, Failing, InputsUnchanged, NotRun, Proven, Stale},
        runs_that_count,
    },
};

fn attested(world: &mut World, history: Vec<Execution>) -> ProofState {
    let tree = world.tree();
    world.ledger = runs_that_count(history, &tree, tree.committed_at, world);
    world.judge().state()
}

/// A later run of the same commit, with `file` changed and not committed.
fn with_a_stray_change(file: &str, outcome: Outcome) -> Execution {
    let mut world = World::new();
    world.clock += 10;
    world.edit(file, "stray");
    world.row("pay.py", tally(outcome))
}

#[test]
fn only_a_run_of_this_code_counts() {
    let mut world = World::new();
    let pass = world.row("pay.py", tally(Pass));
    let mut without_fingerprints = pass.clone();
    without_fingerprints.code.tree = None;
    for row in [pass.clone(), without_fingerprints.clone()] {
        assert_eq!(attested(&mut world, vec![row]), Proven);
    }
    world.commit("README", "new");
    for row in [pass.clone(), without_fingerprints] {
        assert_eq!(attested(&mut world, vec![row]), NotRun);
    }
    let failure_of_other_code = world.row("pay.py", tally(Fail));
    world.commit("README", "README");
    assert_eq!(
        attested(&mut world, vec![pass, failure_of_other_code]),
        Proven
    );
}

#[test]
fn a_run_with_stray_changes_proves_nothing_and_may_be_bad_news() {
    let pass = World::new().row("pay.py", tally(Pass));
    let mut doubt = with_a_stray_change("src/a", Fail);
    doubt.details.doubt = text("once").map(Doubt::Ambiguous);
    for (history, state) in [
        (vec![with_a_stray_change("README", Pass)], InputsUnchanged),
        (
            vec![pass.clone(), with_a_stray_change("README", Pass)],
            Proven,
        ),
        (
            vec![pass.clone(), with_a_stray_change("README", Fail)],
            Failing,
        ),
        (
            vec![pass.clone(), with_a_stray_change("src/a", Fail)],
            Proven,
        ),
        (vec![pass, doubt], Stale),
    ] {
        assert_eq!(attested(&mut World::new(), history), state);
    }
}

#[test]
fn a_trial_of_an_earlier_commit_counts_and_one_of_a_later_commit_does_not() {
    let mut world = World::with_a_break();
    let mut earlier = world.tried("pay.py", Pass, BreakResult::Caught);
    world.commit("ship.py", "new");
    let tree = world.tree();
    world.commit("ship.py", "newer");
    let later = world.tried("pay.py", Pass, BreakResult::Missed);
    let history = earlier.trials().chain(later.trials()).cloned().collect();
    earlier.retain(|row| row.details.trial.is_some());
    let counted = runs_that_count(history, &tree, tree.committed_at, &world);
    assert_eq!(counted.to_text(), earlier.to_text());
}

#[test]
fn a_guarantee_is_attested_only_when_it_is_proven_and_has_no_finding() {
    let mut world = World::with(vec![
        claim("proven", &["pay.py"], &[]),
        claim("input-missing", &["pay.py"], &["gone"]),
        claim("passed-before", &["ship.py"], &[]),
        claim("planned", &["pay.py"], &[]),
    ]);
    world.claims.claims[3].status = "planned".into();
    world.record("ship.py", tally(Pass));
    world.commit("README", "new");
    world.record("pay.py", tally(Pass));
    let attestation = Attestation {
        report: world.judge(),
        claims_digest: digest_of(b""),
    };
    let (proven, others) = attestation.guarantees();
    let ids = [proven, others].map(|claims| Vec::from_iter(claims.iter().map(|it| &*it.id)));
    assert_eq!(
        ids,
        [vec!["proven"], vec!["input-missing", "passed-before"]]
    );
}
