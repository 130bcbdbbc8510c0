//! What it takes to repair a failure, when it is recorded and when ledgers are merged.

use std::sync::Arc;

use super::world::*;
use crate::{
    evidence::{
        CaseCounts, Doubt, Ledger, Omitted,
        Outcome::{self, Fail, Pass, Skip},
        Tally, VariantCounts,
        text::ForeignText,
    },
    judge::{
        ProofState::{Failing, Proven},
        SuiteScope,
    },
};

/// A run of two tests. Each browser has its name, how many tests ran in it, and how many failed.
fn in_browsers(browsers: &[(&str, usize, usize)]) -> Tally {
    let has_failed = browsers.iter().any(|&(_, _, failed)| failed > 0);
    let mut run = tally(if has_failed { Fail } else { Pass });
    for &(name, ran, failed) in browsers {
        let counts = VariantCounts { ran, failed };
        run.counts.variants.insert(ForeignText::new(name), counts);
    }
    run
}

/// Runs of one commit, the oldest first, each with its job. The first world has recorded them in
/// turn, and the second has merged the ledgers that their jobs wrote apart.
fn recorded_and_merged(runs: &[(&str, Tally)]) -> [World; 2] {
    let [mut recorded, mut merged] = [World::new(), World::new()];
    for (position, (job, tally)) in runs.iter().enumerate() {
        recorded.run = ci(&position.to_string(), 1, job);
        merged.run = recorded.run.clone();
        recorded.record("pay.py", tally.clone());
        merged.record_apart("pay.py", tally.clone());
    }
    [recorded, merged]
}

fn is_repaired(runs: &[(&str, Tally)]) -> [[bool; 2]; 2] {
    recorded_and_merged(runs).map(|world| {
        let is_settled = world.ledger.unsettled().next().is_none();
        [world.judge().holds(), is_settled]
    })
}

#[test]
fn a_failure_needs_a_later_pass_in_its_own_job() {
    let rows: [(&[(&str, Outcome)], bool); 10] = [
        (&[("old", Fail), ("old", Pass)], true),
        (&[("old", Fail), ("new", Pass)], false),
        (&[("old", Pass), ("old", Fail), ("new", Pass)], false),
        (&[("old", Fail), ("new", Pass), ("old", Pass)], true),
        (&[("old", Fail), ("new", Fail), ("new", Pass)], false),
        (&[("new", Fail), ("old", Fail), ("new", Pass)], false),
        (&[("old", Fail), ("old", Pass), ("new", Pass)], true),
        (&[("old", Fail), ("old", Skip), ("new", Pass)], false),
        (&[("old", Fail), ("old", Skip), ("old", Pass)], true),
        (&[("old", Fail), ("new", Skip), ("old", Pass)], true),
    ];
    for (runs, expected) in rows {
        let tallies = Vec::from_iter(runs.iter().map(|&(job, outcome)| (job, tally(outcome))));
        assert_eq!(is_repaired(&tallies), [[expected; 2]; 2], "{runs:?}");
    }
}

#[test]
fn a_job_that_skips_its_failure_keeps_it_though_another_job_failed_since() {
    let runs = [("old", Fail), ("new", Fail), ("old", Skip), ("new", Pass)];
    let tallies = runs.map(|(job, outcome)| (job, tally(outcome)));
    assert_eq!(is_repaired(&tallies), [[false; 2]; 2]);
}

#[test]
fn a_job_that_always_skips_does_not_inherit_a_local_failure() {
    let mut world = World::new();
    world.record("pay.py", tally(Fail));
    for (id, job, outcome) in [("1", "unit", Skip), ("2", "full", Pass)] {
        assert!(!world.judge().holds());
        world.run = ci(id, 1, job);
        world.record("pay.py", tally(outcome));
    }
    assert!(world.judge().holds());
}

#[test]
fn a_pass_of_a_reverted_fix_repairs_nothing() {
    let mut world = World::new();
    let runs = [
        ("broken", "old", Fail),
        ("fixed", "old", Pass),
        ("broken", "new", Pass),
    ];
    for (id, (code, job, outcome)) in runs.into_iter().enumerate() {
        world.commit("lib/money", code);
        world.run = ci(&id.to_string(), 1, job);
        world.record_apart("pay.py", tally(outcome));
    }
    assert!(!world.judge().holds());
}

#[test]
fn a_skip_in_the_place_of_a_failure_outlasts_a_merge() {
    for (job, outcome, holds) in [
        ("new", Pass, false),
        ("old", Skip, false),
        ("old", Pass, true),
    ] {
        let [mut world, _] = recorded_and_merged(&[("old", tally(Fail)), ("old", tally(Skip))]);
        world.run = ci("9", 1, job);
        world.record_apart("pay.py", tally(outcome));
        world.record("pay.py@gpu", tally(Pass));
        assert_eq!(world.judge().holds(), holds, "{job}, {outcome:?}");
    }
}

#[test]
fn a_doubt_stays_settled_when_another_job_passes() {
    for (job, holds) in [("old", true), ("new", false)] {
        let mut world = World::new();
        world.run = ci("1", 1, "old");
        let mut doubt = world.row("pay.py", tally(Pass));
        (doubt.outcome, doubt.details) = (Outcome::Error, Default::default());
        doubt.details.doubt = text("test_x").map(Doubt::Ambiguous);
        world.ledger = Ledger::of_runs([doubt]);
        for (id, job) in [("2", job), ("3", "new")] {
            world.run = ci(id, 1, job);
            world.record_apart("pay.py", tally(Pass));
        }
        assert_eq!(world.judge().holds(), holds, "{job}");
        world.record("pay.py", tally(Pass));
        assert_eq!(world.judge().holds(), holds, "{job}, recorded");
    }
}

#[test]
fn a_merge_keeps_the_pass_that_repaired_a_failure() {
    let later_runs: [fn(&mut World); 3] = [
        |world| {
            world.run = ci("9", 1, "new");
            world.record_apart("pay.py", tally(Pass));
        },
        |world| {
            world.run = ci("9", 1, "new");
            let before = world.ledger.clone();
            world.record("pay.py", tally(Pass));
            world.ledger.merge(&before);
        },
        |world| {
            world.run = ci("8", 1, "old");
            world.record_apart("pay.py", tally(Pass));
            world.run = ci("9", 1, "new");
            world.record_apart("pay.py", tally(Pass));
        },
    ];
    for (row, later) in later_runs.into_iter().enumerate() {
        let [failed, _] = recorded_and_merged(&[("old", tally(Fail))]);
        let [mut world, _] = recorded_and_merged(&[("old", tally(Fail)), ("old", tally(Pass))]);
        later(&mut world);
        world.ledger.merge(&failed.ledger);
        assert!(world.judge().holds(), "row {row}");
    }
}

#[test]
fn a_failure_needs_a_pass_of_as_many_tests_in_its_own_browser() {
    let failure = [("chrome", 2, 0), ("safari", 2, 1)];
    let rows: [(&[&[_]], bool); 7] = [
        (&[&[("chrome", 2, 0), ("safari", 2, 0)]], true),
        (&[&[("safari", 2, 0)]], true),
        (&[&[("chrome", 2, 0)]], false),
        (&[&[("chrome", 2, 0), ("safari", 1, 0)]], false),
        // A failure in another browser does not stand in for it.
        (&[&[("chrome", 2, 1)], &[("chrome", 2, 0)]], false),
        (
            &[&[("chrome", 2, 1), ("safari", 1, 0)], &[("chrome", 2, 0)]],
            false,
        ),
        (
            &[&[("chrome", 2, 0), ("safari", 1, 1)], &[("safari", 1, 0)]],
            false,
        ),
    ];
    for (later, expected) in rows {
        let all = [&failure[..]].into_iter().chain(later.iter().copied());
        let runs = Vec::from_iter(all.map(|browsers| ("test", in_browsers(browsers))));
        assert_eq!(is_repaired(&runs), [[expected; 2]; 2], "{later:?}");
    }
}

#[test]
fn a_merge_drops_a_failure_only_for_one_in_the_same_browser() {
    let first = ("test", in_browsers(&[("chrome", 2, 0), ("safari", 2, 1)]));
    let [earlier, _] = recorded_and_merged(std::slice::from_ref(&first));
    for (in_chrome, in_safari, is_kept) in [(1, 0, true), (0, 1, false)] {
        let later = in_browsers(&[("chrome", 2, in_chrome), ("safari", 2, in_safari)]);
        let [_, merged] = recorded_and_merged(&[first.clone(), ("test", later)]);
        assert_eq!(merged.ledger.holds(&earlier.stored("pay.py")), is_kept);
    }
}

#[test]
fn a_pass_in_another_place_says_where_one_is_needed() {
    let failure = in_browsers(&[("chrome", 2, 0), ("safari", 2, 1)]);
    let [mut world, _] = recorded_and_merged(&[("old", failure)]);
    world.run = ci("9", 1, "new");
    let report = world.check(&[("pay.py", in_browsers(&[("chrome", 2, 0)]))]);
    let remedy = report.findings[0].remedy.as_deref().unwrap();
    assert!(
        remedy.ends_with("a later pass in safari, the job old of ci"),
        "{remedy}"
    );
}

#[test]
fn a_pass_from_before_the_failure_repairs_nothing() {
    let mut world = World::new();
    world.record("pay.py", tally(Fail));
    world.clock -= 5;
    let report = world.check(&[("pay.py", tally(Pass))]);
    assert_eq!(report.state(), Failing);
    let remedy = report.findings[0].remedy.as_deref().unwrap();
    assert!(remedy.contains("older than this failure"), "{remedy}");

    // Clocks have whole seconds, so a quick rerun has the failure's own time.
    world.clock += 5;
    assert_eq!(world.check(&[("pay.py", tally(Pass))]).state(), Proven);
}

#[test]
fn a_report_of_other_code_repairs_no_failure_of_this_tree() {
    let mut world = World::new();
    world.record("pay.py", tally(Fail));
    let mut run = world.ran(&[("pay.py", tally(Pass))]);
    run.reports[0].changed_after = Arc::new([path("README")].into_iter().collect());
    assert_eq!(world.recording(run.clone()).rows.row_count(), 0);
    assert_eq!(world.judge_with(Some(run)).state(), Failing);
}

#[test]
fn a_pass_that_skips_more_than_the_failure_did_repairs_nothing() {
    let failure = Tally {
        counts: CaseCounts {
            tests: 3,
            passed: 2,
            failed: 1,
            ..tally(Fail).counts
        },
        ..tally(Fail)
    };
    let mut skipping = partly_skipped();
    skipping.counts.skipped_names = vec![ForeignText::new("one")];
    let [mut recorded, mut merged] = recorded_and_merged(&[("test", failure), ("test", skipping)]);
    recorded.claim().terms.allow_skips = true;
    merged.claim().terms.allow_skips = true;
    assert_eq!(merged.judge().state(), Failing);
    let finding = &recorded.judge().findings[0];
    assert_eq!(
        (finding.kind(), finding.remedy.as_deref()),
        ("declined", Some("make what failed pass"))
    );
}

#[test]
fn the_test_that_failed_on_other_code_may_be_left_out_only_on_purpose() {
    for (selection, skips_unlisted, has_a_row) in [
        (SuiteScope::Unstated, false, false),
        (SuiteScope::Complete, false, true),
        (SuiteScope::Unstated, true, true),
    ] {
        let mut world = World::new();
        world.record("pay.py", tally(Fail));
        world.commit("src/a", "new");
        world.selection = selection;
        let without_it = Tally {
            failures_omitted: vec![(ForeignText::new("one"), Omitted::Test)],
            skips_unlisted,
            ..tally(Pass)
        };
        let recording = world.recording(world.ran(&[("pay.py", without_it)]));
        assert_eq!(recording.rows.row_count() == 1, has_a_row, "{selection:?}");
    }
}

#[test]
fn a_count_that_was_reset_holds_only_for_that_content_of_the_test() {
    for (was_reset, edited, stays_reset) in [
        (true, "src/a", true),
        (true, "pay.py", false),
        (false, "src/a", false),
    ] {
        let mut world = World::new();
        if was_reset {
            world.selection = SuiteScope::Complete;
        }
        world.record("pay.py", tally(Pass));
        world.selection = SuiteScope::Unstated;
        world.commit(edited, "new");
        let row = world.row("pay.py", tally(Pass));
        assert_eq!(row.details.complete, stays_reset, "{was_reset}, {edited}");
    }
}

#[test]
fn a_later_pass_of_other_code_buries_no_failure_of_this_tree_in_either_ledger() {
    let [ours, _] = recorded_and_merged(&[("old", tally(Fail))]);
    let mut elsewhere = World::new();
    elsewhere.commit("src/a", "new");
    elsewhere.record("pay.py", tally(Pass));
    let snapshot = &ours.tree().snapshot;
    for (checkout, branch) in [(&ours, &elsewhere), (&elsewhere, &ours)] {
        let mut world = World::new();
        world.ledger = checkout.ledger.with_branch(&branch.ledger, snapshot);
        assert_eq!(world.judge().state(), Failing);
    }
}

#[test]
fn a_ledger_holds_the_runs_that_it_keeps_and_no_others() {
    let [world, _] = recorded_and_merged(&[("old", tally(Fail)), ("new", tally(Pass))]);
    let mut failure = world.stored("pay.py");
    assert!(failure.outcome.is_failure() && world.ledger.holds(&failure));
    failure.outcome = Outcome::Timeout;
    assert!(!world.ledger.holds(&failure));
}
