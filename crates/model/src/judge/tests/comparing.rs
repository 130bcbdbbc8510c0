//! What moved between two judgements.

use super::world::*;
use crate::{
    evidence::{
        Environment, Execution, Machine,
        Outcome::{Fail, Pass, Skip},
    },
    judge::{ClaimChange, Comparison, EarlierFailures, JudgedSide, Movement, Movements, compare},
};

fn moved(mut world: World, change: impl FnOnce(&mut World)) -> Movements {
    let (base, ledger_file) = (world.judge(), world.ledger.clone());
    let claims = world.claims.clone();
    change(&mut world);
    let judged = world.judge();
    let head = JudgedSide {
        commit: &judged.commit,
        claims: &judged.claims,
        ledger_file: &world.ledger,
    };
    compare(
        JudgedSide {
            commit: &base.commit,
            claims: &base.claims,
            ledger_file: &ledger_file,
        },
        head,
        &world.tree().snapshot,
        &ClaimChange::all(&claims, &world.claims),
        Vec::new(),
    )
    .movements()
    .unwrap()
    .clone()
}

fn details(list: &[Movement]) -> Vec<&str> {
    list.iter().map(|movement| &*movement.detail).collect()
}

#[test]
fn an_unrelated_commit_moves_nothing() {
    let json = |moved: &Movements| serde_json::to_string(moved).unwrap();
    let strict = |mut world: World| {
        world.claim().terms = crate::claims::Terms {
            allow_skips: true,
            deferred: true,
            require_proven: true,
            environments: vec![Environment::default()],
            ..Default::default()
        };
        world
    };
    let mut failing = World::new();
    failing.record("pay.py", tally(Fail));
    for world in [
        World::new(),
        World::proven(),
        strict(World::proven()),
        failing,
    ] {
        assert_eq!(
            json(&moved(world, |world| world.commit("README", "new"))),
            json(&Movements::default())
        );
    }
}

#[test]
fn the_population_is_kept_apart() {
    let population = |change: fn(&mut World)| moved(World::proven(), change).population;
    assert_eq!(
        details(&population(|world| world.claims.claims.clear()).withdrawn),
        ["deleted: Promise pay"]
    );
    assert_eq!(
        details(&population(|world| world.claim().status = "advisory".into()).withdrawn),
        ["demoted to advisory: Promise pay"]
    );
    assert_eq!(
        details(&population(|world| world.claims.claims.push(claim("new", &[], &[]))).added),
        ["guaranteed: Promise new"]
    );
    assert_eq!(
        details(&population(|world| world.claim().text = "Less".into()).reworded),
        ["was: Promise pay"]
    );
    let other_test = population(|world| *world.claim() = claim("pay", &["ship.py"], &["src"]));
    assert_eq!(
        (
            details(&other_test.tests_moved),
            other_test.inputs_narrowed.len()
        ),
        (vec!["pay.py to ship.py"], 0)
    );
    assert_eq!(
        details(
            &population(|world| *world.claim() = claim("pay", &["pay.py"], &["src/a"]))
                .inputs_narrowed
        ),
        ["no longer watches src/b"]
    );
    assert!(
        population(|world| *world.claim() = claim("pay", &["pay.py"], &["**"]))
            .inputs_narrowed
            .is_empty()
    );

    let mut strict = World::proven();
    (
        strict.claim().terms.require_proven,
        strict.claim().terms.environments,
    ) = (true, vec![Environment::default()]);
    let lenient = moved(strict, |world| {
        world.claim().terms = crate::claims::Terms {
            allow_skips: true,
            deferred: true,
            ..Default::default()
        }
    });
    assert_eq!(
        details(&lenient.population.relaxed),
        ["allows skips, is deferred, no longer requires proven, requires fewer environments"]
    );
    let mut advisory = World::new();
    advisory.claim().status = "advisory".into();
    assert_eq!(
        moved(advisory, |world| world.claims.claims.clear())
            .population
            .removed
            .len(),
        1
    );
}

#[test]
fn states_regress_and_recover() {
    assert_eq!(
        details(
            &moved(World::proven(), |world| world.commit("src/a", "new"))
                .state
                .regressed
        ),
        ["proven to stale"]
    );
    let failed = moved(World::new(), |world| world.record("pay.py", tally(Fail)));
    assert_eq!(
        (
            details(&failed.state.regressed),
            &*failed.edited_rows[0].detail
        ),
        (vec!["not_run to failing"], "added as fail (local)")
    );
    assert_eq!(
        details(
            &moved(World::new(), |world| world.record("pay.py", tally(Pass)))
                .state
                .recovered
        ),
        ["not_run to proven"]
    );
    assert_eq!(
        moved(World::proven(), |world| world.record("pay.py", tally(Skip))).edited_rows[0].detail,
        "pass to skip (local)"
    );
    assert_eq!(
        moved(World::proven(), |world| world.ledger.retain(|_| false)).edited_rows[0].detail,
        "removed; was pass"
    );
}

#[test]
fn standing_moves_only_where_both_sides_know_it() {
    let on = |world: &mut World, host: &str, toolchain: &str| {
        world.ledger.put(Execution {
            machine: Machine {
                host: text(host),
                toolchain: text(toolchain),
            },
            ..world.stored("pay.py")
        });
    };
    assert!(
        moved(World::proven(), |world| on(world, "linux", "go 1"))
            .standing
            .is_empty()
    );
    let mut world = World::proven();
    on(&mut world, "linux", "go 1");
    assert_eq!(
        details(&moved(world, |world| on(world, "linux", "go 2")).standing),
        ["toolchain go 1 to go 2"]
    );
    assert_eq!(
        details(
            &moved(World::proven(), |world| world
                .record("pay.py@mac", tally(Fail)))
            .standing
        ),
        ["environment default to mac"]
    );
}

#[test]
fn a_failure_that_passes_only_with_another_digest_is_named() {
    let after = |file: &str, name: &str, outcome| {
        let mut world = World::new();
        world.record("pay.py", tally(Fail));
        let change = |world: &mut World| {
            world.commit(file, "new");
            world.record(name, tally(outcome));
        };
        Vec::from_iter(
            moved(world, change)
                .passes_with_edited_test
                .into_iter()
                .map(|movement| movement.detail),
        )
    };
    assert_eq!(
        after("pay.py", "pay.py", Pass),
        ["pay.py failed at the base, and passes after its file was edited"]
    );
    assert!(
        after("src/a", "pay.py", Pass).is_empty()
            && after("pay.py", "pay.py", Fail).is_empty()
            && after("pay.py", "pay.py@mac", Pass).is_empty()
    );
}

#[test]
fn retiring_an_environment_in_which_a_guarantee_fails_relaxes_it() {
    for (outcome, relaxed) in [
        (
            Fail,
            vec!["no longer counts an environment in which it fails"],
        ),
        (Pass, vec![]),
    ] {
        let mut world = World::proven();
        world.record("pay.py@mac", tally(outcome));
        assert_eq!(
            details(
                &moved(world, |world| world.claims.retired =
                    vec![Environment::named("mac")])
                .population
                .relaxed
            ),
            relaxed
        );
    }
}

#[test]
fn a_skip_in_place_of_a_failure_relaxes_a_guarantee_that_holds_elsewhere() {
    let after = |elsewhere, outcome| {
        let mut world = World::with(vec![claim("pay", &["pay.py", "ship.py"], &[])]);
        world.record("pay.py", tally(elsewhere));
        world.record("ship.py", tally(Pass));
        world.record("pay.py@mac", tally(Fail));
        details(
            &moved(world, |world| {
                world.commit("README", "new");
                world.record("pay.py@mac", tally(outcome));
            })
            .population
            .relaxed,
        )
        .concat()
    };
    assert_eq!(
        after(Pass, Skip),
        "holds although what failed was skipped or left out"
    );
    assert_eq!(
        [after(Pass, Pass), after(Pass, Fail), after(Skip, Skip)],
        [""; 3]
    );
}

#[test]
fn a_test_that_failed_earlier_in_the_pull_request_and_passes_edited_is_pointed_out() {
    let pointed_out = |world: &World, remembered: &str, moved: Movements| {
        let mut report = world.check(&[("pay.py", tally(Pass))]);
        report.comparison = Some(Comparison::Present {
            base: report.commit.clone(),
            moved: Box::new(moved),
        });
        let report = EarlierFailures::parse(remembered).pointed_out_in(&report)?;
        let moved = report.movements()?;
        Some((
            moved.passes_with_edited_test.len(),
            moved.state.recovered.len(),
        ))
    };
    let remembered = |report| {
        let mut failures = EarlierFailures::default();
        failures.add(&report);
        failures.to_string()
    };
    let mut world = World::new();
    assert_eq!(remembered(world.check(&[("pay.py", tally(Pass))])), "");
    let failed = remembered(world.check(&[("pay.py", tally(Fail))]));
    let failed_elsewhere = remembered(world.check(&[("pay.py@mac", tally(Fail))]));
    world.commit("src/a", "fixed");
    assert_eq!(pointed_out(&world, &failed, Movements::default()), None);

    world.commit("pay.py", "weaker");
    assert_eq!(
        pointed_out(&world, &failed_elsewhere, Movements::default()),
        None
    );
    let mut known = Movements::default();
    let pay = vec![Movement {
        claim: "pay".into(),
        detail: String::new(),
    }];
    known.state.recovered = pay.clone();
    assert_eq!(pointed_out(&world, &failed, known.clone()), Some((1, 0)));
    known.passes_with_edited_test = pay;
    assert_eq!(pointed_out(&world, &failed, known), Some((1, 1)));
    world.record("pay.py", tally(Fail));
    assert_eq!(remembered(world.judge()), "");
}

#[test]
fn a_reviewer_hears_of_what_asks_less_or_edits_the_evidence() {
    type Edit = fn(&mut World);
    let changes: [(Edit, bool); 5] = [
        (|world| world.commit("README", "new"), false),
        (
            |world| world.claims.claims.push(claim("ship", &["ship.py"], &[])),
            false,
        ),
        (|world| world.claims.claims.clear(), true),
        (|world| world.claim().terms.allow_skips = true, true),
        (|world| world.ledger.retain(|_| false), true),
    ];
    for (row, (change, expected)) in changes.into_iter().enumerate() {
        let moved = moved(World::proven(), change);
        assert_eq!(moved.weakens_the_gate(), expected, "row {row}");
    }
}
