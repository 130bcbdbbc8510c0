//! What is a finding, what it says, and when it fails the gate.

use super::world::*;
use crate::{
    evidence::{
        Environment,
        Outcome::{Fail, Pass, Skip},
        Run, Tally,
        text::ForeignText,
    },
    judge::{
        policy::FailOn,
        proof::{Excuse, ProofState},
        recording::SuiteScope,
        report::Gate,
    },
};

#[test]
fn a_finding_has_a_kind_a_reason_and_a_way_out() {
    let mut world = World::new();
    let finding = |report: crate::judge::report::EvidenceReport| report.findings[0].clone();
    let absent = finding(world.judge());
    assert_eq!(
        (absent.kind(), &*absent.reason, absent.reproduce.as_deref()),
        (
            "not_run",
            "pay.py has no recorded run of this code",
            Some("run pay.py")
        )
    );
    assert_eq!(
        (absent.cause.test, absent.remedy),
        (Some(test("pay.py")), None)
    );
    let failing = finding(world.check(&[("pay.py@mac", tally(Fail))]));
    assert_eq!(
        (failing.kind(), &*failing.reason, &failing.quote),
        (
            "failing",
            "pay.py in mac does not pass: failed",
            &text("boom")
        )
    );
    assert_eq!(failing.cause.environment, Environment::named("mac"));
    let declined = finding(world.check(&[("pay.py", tally(Skip))]));
    assert_eq!(
        (declined.kind(), &*declined.reason, &declined.quote),
        (
            "declined",
            "the claim guarantees a behaviour whose test declined to run",
            &text("no GPU")
        )
    );
    assert!(
        finding(world.check(&[("pay.py", partly_skipped())]))
            .remedy
            .unwrap()
            .contains("allow_skips")
    );
    let filtered = || {
        [(
            "pay.py",
            Tally {
                filtered: true,
                ..tally(Pass)
            },
        )]
    };
    let partial = finding(world.check(&filtered()));
    assert_eq!(
        partial.reason,
        "pay.py ran in part: it has no complete run: the runner filtered cases out"
    );
    assert!(partial.remedy.unwrap().starts_with("run all of it"));
    world.record("pay.py", tally(Pass));
    world.commit("src/a", "new");
    assert_eq!(world.judge().kinds(), ["stale"]);
    assert!(
        finding(world.check(&filtered()))
            .remedy
            .unwrap()
            .starts_with("the pass in hand does not count")
    );
}

#[test]
fn a_missing_input_is_a_finding_that_leaves_the_state() {
    let world = World::with(vec![
        claim("pay", &["pay.py"], &["old/**"]),
        claim("gone", &["gone.py"], &[]),
        claim("none", &[], &[]),
    ]);
    let report = world.check(&[("pay.py", tally(Pass))]);
    assert_eq!(
        (report.state(), report.kinds()),
        (
            ProofState::Proven,
            vec!["no_test", "unrunnable", "missing_input"]
        )
    );
    assert_eq!(report.findings[2].cause.input, Some(path("old/**")));
    assert!(
        report
            .findings
            .iter()
            .all(|finding| finding.also.is_empty() && finding.reproduce.is_none())
    );
    assert!(report.rerun.is_empty());
}

#[test]
fn proof_is_required_by_the_claim_or_by_the_job() {
    let mut world = World::proven();
    world.policy.require_proven = true;
    assert!(world.judge().holds());
    world.commit("README", "new");
    assert_eq!(world.judge().kinds(), ["not_proven"]);
    world.policy.require_proven = false;
    assert!(world.judge().holds());
    world.claim().terms.require_proven = true;
    assert_eq!(world.judge().kinds(), ["not_proven"]);
}

#[test]
fn only_guarantees_that_this_job_selects_are_gated() {
    let mut world = World::with(vec![
        claim("pay", &["pay.py"], &[]),
        claim("deliver", &["ship.py"], &[]),
    ]);
    let gated = |world: &World| {
        Vec::from_iter(
            world
                .judge()
                .findings
                .into_iter()
                .filter_map(|finding| finding.claim),
        )
    };
    world.policy.only = vec![input("p*y")];
    assert_eq!(gated(&world), ["pay"]);
    world.policy.only = vec![input("ship.*")];
    assert_eq!(gated(&world), ["deliver"]);
    world.policy.only = vec![input("deliver")];
    assert_eq!(gated(&world), ["deliver"]);
    world.policy.only.clear();
    world.claim().status = "advisory".into();
    assert_eq!(gated(&world), ["deliver"]);
    assert_eq!(
        Vec::from_iter(
            world
                .judge()
                .claims
                .iter()
                .map(|claim| claim.is_guaranteed())
        ),
        [false, true]
    );
}

#[test]
fn a_deferred_finding_is_a_warning_on_a_change_unless_the_run_caused_it() {
    let mut world = World::new();
    world.policy.judging_a_change = true;
    assert!(!world.judge().holds());
    world.claim().terms.deferred = true;
    assert_eq!(
        (world.judge().holds(), world.judge().findings[0].excused),
        (true, Some(Excuse::Deferred))
    );
    assert!(!world.check(&[("pay.py", tally(Fail))]).holds());
    world.policy.judging_a_change = false;
    assert!(!world.judge().holds());
}

#[test]
fn a_finding_is_old_only_with_the_same_kind_test_and_environment() {
    let mut world = World::with(vec![
        claim("both", &["pay.py", "ship.py"], &[]),
        claim("pay", &["pay.py"], &[]),
    ]);
    let base = world.check(&[("pay.py", tally(Fail)), ("ship.py", tally(Pass))]);
    world.policy.compare_with(&base.findings);
    let same = [("pay.py", tally(Fail)), ("ship.py", tally(Pass))];
    assert!(!world.check(&same).holds());
    world.policy.fail_on = FailOn::New;
    assert_eq!(world.check(&same).findings[0].excused, Some(Excuse::Old));
    let worse = world.check(&[("pay.py", tally(Fail)), ("ship.py", tally(Skip))]);
    assert_eq!(
        (worse.kinds(), worse.gate),
        (
            vec!["declined", "failing"],
            Gate {
                gated: 2,
                blocking: 1,
                excused: 1
            }
        )
    );
    assert!(
        !world
            .check(&[("pay.py@mac", tally(Fail)), ("ship.py", tally(Pass))])
            .holds()
    );
    world.policy.fail_on = FailOn::Never;
    assert_eq!(
        (world.judge().holds(), world.judge().findings[0].excused),
        (true, Some(Excuse::NotEnforced))
    );
}

#[test]
fn a_test_is_dropped_only_by_the_job_that_ran_it() {
    let after = |change: &dyn Fn(&mut World), results: &[(&str, Tally)]| {
        let mut world = World::new();
        world.run = ci("1", 1, "test");
        world.record("pay.py", tally(Pass));
        world.run = ci("2", 1, "test");
        change(&mut world);
        world.check(results)
    };
    let without = [("ship.py", tally(Pass))];
    assert_eq!(
        after(&|_| (), &without).findings[0].reason,
        "this job ran pay.py before, and its reports now omit it"
    );
    assert_eq!(
        after(&|_| (), &[("pay.py", one_test(Pass))]).findings[0].reason,
        "this job ran pay.py before, and now only 1 of its 2 tests ran"
    );
    assert!(after(&|_| (), &[("pay.py", tally(Pass))]).holds());
    assert!(after(&|_| (), &[("ship.py@mac", tally(Pass))]).holds());
    assert!(after(&|world| world.run = ci("2", 1, "lint"), &without).holds());
    assert!(after(&|world| world.run = ci("1", 1, "test"), &without).holds());
    assert!(after(&|world| world.run = None, &without).holds());
    assert!(after(&|world| world.selection = SuiteScope::Partial, &without).holds());
    assert!(
        after(
            &|world| (world.claim().terms.deferred, world.policy.judging_a_change) = (true, true),
            &without
        )
        .holds()
    );

    let mut world = World::proven();
    world.run = ci("2", 1, "test").map(|run| crate::evidence::RunRef { job: None, ..run });
    assert!(
        world.check(&without).holds(),
        "a job without a name is not the one that made a local row"
    );
    world.run = ci("1", 1, "test");
    world.record("pay.py", tally(Pass));
    world.run = ci("2", 1, "test");
    assert!(
        world
            .judge_with(Some(Run {
                empty_reason: text("docs only"),
                ..world.ran(&without)
            }))
            .holds()
    );
    let by_runner = [("go".into(), Default::default())].into();
    let one_pattern_was_empty = Run {
        empty_reason: text("optional"),
        by_runner,
        ..world.ran(&without)
    };
    assert_eq!(
        world.judge_with(Some(one_pattern_was_empty)).kinds(),
        ["dropped"]
    );
    world.record("pay.py", tally(Skip));
    world.record("pay.py@gpu", tally(Pass));
    world.run = ci("3", 1, "test");
    assert!(
        world.check(&without).holds(),
        "omitting what was skipped loses nothing"
    );
}

#[test]
fn a_failure_from_nowhere_withholds_only_stored_support() {
    let with_stray = |world: &World, name, environment| {
        let unplaced_failures =
            [(Environment::named(environment), ForeignText::new("test_x"))].into();
        world.judge_with(Some(Run {
            unplaced_failures,
            ..world.ran(&[(name, tally(Pass))])
        }))
    };
    let mut world = World::proven();
    (world.claim().terms.deferred, world.policy.judging_a_change) = (true, true);
    let report = with_stray(&world, "ship.py", "");
    assert_eq!(
        (report.kinds(), &report.findings[0].quote, report.holds()),
        (vec!["unplaced_failure"], &text("test_x"), false)
    );
    assert!(with_stray(&world, "pay.py", "").findings.is_empty());
    assert!(with_stray(&world, "ship.py@mac", "mac").findings.is_empty());
    assert!(
        with_stray(&World::new(), "ship.py", "").findings[0]
            .also
            .is_empty()
    );
}

#[test]
fn the_plan_runs_each_file_once() {
    let world = World::with(vec![
        claim("a", &["pay.py::one"], &[]),
        claim("b", &["pay.py"], &[]),
        claim("c", &["ship.py::one"], &[]),
    ]);
    assert_eq!(world.judge().rerun, ["run pay.py ship.py::one"]);
}

#[test]
fn the_plan_runs_all_of_a_file_that_another_claim_waits_for() {
    let mut world = World::with(vec![
        claim("file", &["pay.py"], &[]),
        claim("case", &["pay.py::one"], &[]),
    ]);
    world.claim().status = "advisory".into();
    assert_eq!(world.judge().rerun, ["run pay.py"]);
    world.record("pay.py", tally(Pass));
    assert_eq!(world.judge().rerun, ["run pay.py::one"]);
}

#[test]
fn a_remedy_names_the_environment_or_the_rename_that_a_plain_run_would_miss() {
    let remedy = |report: crate::judge::report::EvidenceReport| {
        report.findings[0].remedy.clone().unwrap_or_default()
    };
    let mut world = World::new();
    world.record("pay.py@gpu", tally(Fail));
    assert_eq!(
        remedy(world.judge()),
        "get a pass in gpu, and give its report as `gpu=REPORT`"
    );
    assert_eq!(remedy(world.check(&[("pay.py@gpu", tally(Fail))])), "");

    let mut world = World::with(vec![claim("pay", &["pay.py::typo"], &[])]);
    world.run = ci("1", 1, "test");
    world.record("pay.py::typo", tally(Pass));
    world.run = ci("2", 1, "test");
    let other = ("ship.py", tally(Pass));
    assert!(remedy(world.check(std::slice::from_ref(&other))).ends_with("a part on purpose"));
    assert!(
        remedy(world.check(&[other.clone(), ("pay.py::typo@gpu", tally(Pass))]))
            .ends_with("under `environments`")
    );
    assert!(
        remedy(world.check(&[("pay.py::typo", one_test(Pass))]))
            .ends_with("the file has fewer tests")
    );
    world.commit("pay.py", "renamed");
    for report in [world.judge(), world.check(&[other])] {
        assert!(
            remedy(report)
                .ends_with("correct `test` in the claims file; the nearest are: declared")
        );
    }
}

#[test]
fn a_reviewer_is_not_told_again_of_a_deferred_claim_that_waited_at_the_base() {
    assert!(!World::proven().judge().needs_review());
    for (is_deferred, was_at_the_base, needs_review) in [
        (true, true, false),
        (true, false, true),
        (false, true, true),
    ] {
        let mut world = World::new();
        (world.claim().terms.deferred, world.policy.judging_a_change) = (is_deferred, true);
        if was_at_the_base {
            let cause = world.judge().findings[0].cause.clone();
            world.policy.old.insert(("pay".into(), cause));
        }
        assert_eq!(world.judge().needs_review(), needs_review);
    }
}
