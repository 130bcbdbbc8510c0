//! A stored pass against changes of what its test reaches, which here is the project `lib`.

use std::sync::Arc;

use super::world::*;
use crate::{
    evidence::{Execution, Outcome::Pass},
    judge::{
        FailOn,
        ProofState::{InputsUnchanged, Stale},
    },
};

fn passed(keys: &str, settings: &str) -> World {
    let mut world = World::typed(keys, settings);
    world.commit("lib/money", "cents");
    world.record("pay.py", tally(Pass));
    world
}

/// As release 1.0 stored it.
fn without_its_reach(mut row: Execution) -> Execution {
    row.code.reach = None;
    row
}

#[test]
fn a_reached_file_that_is_edited_added_or_deleted_is_named() {
    type ChangeAndFiles = (fn(&mut World), &'static [&'static str]);
    let table: [ChangeAndFiles; 5] = [
        (|world| world.commit("lib/money", "euros"), &["lib/money"]),
        (|world| world.commit("lib/new", "new"), &["lib/new"]),
        (|world| world.commit_without("lib/money"), &["lib/money"]),
        (|world| world.commit("README", "new"), &[]),
        (|world| world.commit_without("README"), &[]),
    ];
    for (change, files) in table {
        for has_a_fingerprint in [true, false] {
            let mut world = passed("", "");
            if !has_a_fingerprint {
                world.ledger.put(without_its_reach(world.stored("pay.py")));
            }
            change(&mut world);
            let report = world.judge();
            assert_eq!(report.changed(), files);
            assert_eq!(report.holds(), files.is_empty());
        }
    }
}

#[test]
fn without_the_commit_the_fingerprint_alone_decides() {
    let mut world = passed("", "");
    world.shallow = true;
    world.commit("README", "new");
    assert_eq!(world.judge().state(), InputsUnchanged);
    world.commit("lib/money", "euros");
    assert_eq!(
        world.judge().said(),
        (
            Stale,
            "a file that it reaches changed since it passed at 0000002"
        )
    );
    world.commit("lib/money", "cents");
    assert_eq!(world.judge().state(), InputsUnchanged);
    world.ledger.put(without_its_reach(world.stored("pay.py")));
    assert_eq!(world.judge().state(), Stale);
}

#[test]
fn a_dirty_run_is_not_compared_with_its_commit() {
    let mut world = passed("", "");
    world.edit("lib/money", "uncommitted");
    world.record("pay.py", tally(Pass));
    world.commit("lib/money", "cents");
    assert_eq!(world.judge().state(), Stale);
    world.ledger.put(without_its_reach(world.stored("pay.py")));
    assert_eq!(world.judge().state(), Stale);
}

#[test]
fn reach_is_on_unless_the_claim_or_the_file_switches_it_off() {
    for (keys, settings, state) in [
        ("", "", Stale),
        ("reach: false", "", InputsUnchanged),
        ("", "reach: false", InputsUnchanged),
        ("reach: true", "reach: false", Stale),
    ] {
        let mut world = passed(keys, settings);
        world.commit("lib/money", "euros");
        assert_eq!(world.judge().state(), state, "{keys} {settings}");
    }
}

#[test]
fn a_claim_without_reach_ignores_that_of_another_claim_on_its_test() {
    let mut world = passed("", "");
    world
        .claims
        .claims
        .insert(0, claim("listed", &["pay.py"], &[]));
    world.commit("lib/money", "euros");
    let states = Vec::from_iter(world.judge().claims.iter().map(|claim| claim.state()));
    assert_eq!(states, [InputsUnchanged, Stale]);
}

#[test]
fn a_reach_that_cannot_be_read_is_stale_and_excuses_nothing() {
    let mut world = passed("", "");
    world.ledger.put(without_its_reach(world.stored("pay.py")));
    world.commit("README", "new");
    world.blobless = true;
    let base = world.judge();
    assert_eq!(base.state(), Stale);
    world.policy.fail_on = FailOn::New;
    world.policy.compare_with(&base.findings);
    assert!(!world.judge().holds());
}

#[test]
fn many_changed_files_are_named_by_the_deepest_folders_that_are_few() {
    type FileAndFolders = (fn(usize) -> String, usize, &'static str);
    let table: [FileAndFolders; 4] = [
        (|n| format!("lib/a/{}/x/{n}", n % 20), 20, "lib/a/0"),
        (|n| format!("lib/a/{}/x/{n}", n % 21), 1, "lib/a"),
        (|n| format!("lib/{n}/x"), 1, "lib"),
        (|n| format!("lib/{n}"), 1, "lib"),
    ];
    for (file, count, first) in table {
        let mut world = passed("", "");
        (0..100).for_each(|n| world.commit(&file(n), "new"));
        assert_eq!(world.judge().changed().len(), 100);
        world.commit(&file(100), "new");
        let report = world.judge();
        assert_eq!(
            (report.changed().len(), report.changed()[0]),
            (count, first)
        );
        world.policy.lists_every_change = true;
        assert_eq!(world.judge().changed().len(), 101);
    }
}

#[test]
fn a_report_from_before_a_reached_file_changed_is_old() {
    for (keys, changed, state) in [
        ("", "lib/money", Stale),
        ("", "lib/deleted", Stale),
        ("", "lib/.claimgate/deleted", InputsUnchanged),
        ("", "README", InputsUnchanged),
        ("reach: false", "lib/money", InputsUnchanged),
    ] {
        let mut world = World::typed(keys, "");
        world.commit("lib/money", "cents");
        let mut run = world.ran(&[("pay.py", tally(Pass))]);
        run.reports[0].changed_after = Arc::new([path(changed)].into_iter().collect());
        assert_eq!(world.judge_with(Some(run)).state(), state, "{changed}");
    }
}
