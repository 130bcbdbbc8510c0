//! From a run to rows, stamps and run records.

use super::world::*;
use crate::{
    evidence::{
        CommitId, Environment, Execution, Machine, Omitted,
        Outcome::{Fail, Pass, Skip},
        Run, Stamp, StampSchema, Tally, WorkingTree, digest_of,
        text::ForeignText,
    },
    judge::{
        card::ControlStatus,
        proof::ProofState::{Failing, NotRun, Proven, Stale},
        recording::SuiteScope,
        run_record::RunRecord,
    },
};

#[test]
fn a_row_carries_its_provenance() {
    let row = World::new().row("pay.py", tally(Pass));
    assert_eq!(
        (
            &*row.test,
            &*row.runner,
            row.seconds,
            row.command.as_deref()
        ),
        ("pytest:pay.py", "pytest", Some(2), Some("run pay.py"))
    );
    assert_eq!(
        (
            row.code.working_tree,
            &row.code.dirty,
            row.code.inputs.len()
        ),
        (WorkingTree::Clean, &None, 2)
    );
    assert_eq!(
        World::new()
            .row(
                "pay.py",
                Tally {
                    millis: Some(1499),
                    ..tally(Pass)
                }
            )
            .seconds,
        Some(1)
    );
    assert!(row.digest_matches(entry("pay.py").blob.as_bytes()) && !row.digest_matches(b"other"));
    let json = serde_json::to_string(&row).unwrap();
    assert!(
        json.contains(r#""cases":{"tests":2,"passed":2}"#)
            && !json.contains("flaky")
            && !json.contains("environment"),
        "{json}"
    );
}

#[test]
fn a_partial_pass_displaces_nothing_and_a_partial_failure_counts() {
    let mut world = World::proven();
    world.commit("src/a", "new");
    assert_eq!(world.check(&[("pay.py", one_test(Pass))]).state(), Stale);
    assert_eq!(
        world
            .check(&[(
                "pay.py",
                Tally {
                    skips_unlisted: true,
                    ..one_test(Pass)
                }
            )])
            .state(),
        Proven
    );
    world.record("pay.py", one_test(Fail));
    assert_eq!(world.check(&[("pay.py", one_test(Pass))]).state(), Failing);
    world.selection = SuiteScope::Complete;
    world.record("pay.py", one_test(Pass));
    world.selection = SuiteScope::Unstated;
    assert_eq!(world.check(&[("pay.py", one_test(Pass))]).state(), Proven);
}

#[test]
fn the_known_count_is_of_the_same_content_and_first_of_the_same_environment() {
    let mut world = World::proven();
    world.claim().terms.environments = vec![Environment::named("win")];
    assert_eq!(
        world.check(&[("pay.py@win", one_test(Pass))]).state(),
        NotRun
    );
    world.selection = SuiteScope::Complete;
    world.record("pay.py@win", one_test(Pass));
    world.selection = SuiteScope::Unstated;
    world.commit("src/a", "new");
    assert_eq!(
        world.check(&[("pay.py@win", one_test(Pass))]).state(),
        Proven
    );
    world.claim().terms.environments.clear();
    world.commit("pay.py", "fewer");
    assert_eq!(world.check(&[("pay.py", one_test(Pass))]).state(), Proven);
}

#[test]
fn shards_of_one_attempt_combine_and_a_later_attempt_replaces() {
    let mut world = World::new();
    world.run = ci("1", 1, "test");
    world.record("pay.py", tally(Skip));
    world.record("pay.py", tally(Pass));
    world.record("pay.py", tally(Skip));
    assert_eq!(world.judge().state(), Proven);
    world.commit("src/a", "new");
    world.record("pay.py", tally(Pass));
    assert_eq!(world.judge().state(), Proven);
    world.record("pay.py", tally(Fail));
    world.record("pay.py", tally(Pass));
    assert_eq!(world.judge().state(), Failing);
    world.run = ci("1", 2, "test");
    world.record("pay.py", tally(Pass));
    assert_eq!(world.judge().state(), Proven);
}

#[test]
fn suspected_passes_and_retired_environments_are_not_stored() {
    let mut world = World::new();
    world.claims.retired = vec![Environment::named("old")];
    let suspects = [(
        crate::evidence::TestRef::file(&path("pay.py")),
        [(
            Environment::default(),
            crate::evidence::UnplacedFailure {
                failure: ForeignText::new("x"),
                remedy: "place it",
            },
        )]
        .into(),
    )]
    .into();
    let run = Run {
        suspects,
        ..world.ran(&["pay.py", "pay.py@old", "pay.py@mac"].map(|name| (name, tally(Pass))))
    };
    assert_eq!(
        Vec::from_iter(world.recording(run).rows.executions().map(Execution::key)),
        [key("pay.py@mac")]
    );
}

#[test]
fn shards_from_different_trees_prove_neither() {
    let mut world = World::new();
    let clean = world.ran(&[("pay.py", tally(Pass))]);
    world.edit("src/a", "draft");
    let mut run = world.ran(&[(
        "pay.py",
        Tally {
            reports: vec![0, 1],
            ..tally(Pass)
        },
    )]);
    run.reports.extend(clean.reports);
    assert_eq!(world.judge_with(Some(run.clone())).state(), Stale);
    world.edit("src/a", "src/a");
    assert_eq!(world.judge_with(Some(run)).state(), Stale);
}

fn stamp(world: &World, host: &str) -> Stamp {
    Stamp {
        changed_after: Vec::new(),
        started: Vec::new(),
        schema: StampSchema::V1,
        commit: world.tree().commit.clone(),
        working_tree: WorkingTree::Clean,
        changes: Default::default(),
        report_digest: digest_of(b"report"),
        environment: Environment::default(),
        machine: Machine {
            host: text(host),
            toolchain: text("go 1"),
        },
        run: ci("7", 1, "test"),
        at: jiff::Timestamp::UNIX_EPOCH,
    }
}

#[test]
fn a_stamp_vouches_only_for_its_commit_and_bytes() {
    let stamp = stamp(&World::new(), "linux");
    let objection = |stamp: &Stamp, commit: &CommitId, bytes: &[u8]| {
        stamp
            .objection(commit, &digest_of(bytes))
            .unwrap_or_default()
    };
    assert_eq!(objection(&stamp, &stamp.commit, b"report"), "");
    assert!(
        objection(&stamp, &CommitId::new("abc"), b"report").contains("stamped at commit 0000001")
    );
    assert!(objection(&stamp, &stamp.commit, b"other").contains("changed after"));
    assert!(
        objection(
            &Stamp {
                working_tree: WorkingTree::Dirty,
                ..stamp.clone()
            },
            &stamp.commit,
            b"report"
        )
        .contains("disagree")
    );
}

#[test]
fn a_row_takes_from_stamps_what_they_agree_on() {
    let mut world = World::new();
    world.run = ci("7", 2, "gate");
    let mut run = world.ran(&[
        (
            "pay.py",
            Tally {
                reports: vec![0, 1],
                ..tally(Pass)
            },
        ),
        (
            "ship.py",
            Tally {
                reports: vec![2],
                ..tally(Pass)
            },
        ),
    ]);
    run.reports.push(run.reports[0].clone());
    (run.reports[0].stamp, run.reports[1].stamp) =
        (Some(stamp(&world, "linux")), Some(stamp(&world, "mac")));
    let rows = world.recording(run).rows;
    let (stamped, bare) = (
        rows.get(&key("pay.py")).unwrap(),
        rows.get(&key("ship.py")).unwrap(),
    );
    assert_eq!(
        stamped.machine,
        Machine {
            host: None,
            toolchain: text("go 1")
        }
    );
    assert_eq!(
        (&stamped.run, stamped.recorder()),
        (&ci("7", 1, "test"), Some(("ci", "gate")))
    );
    assert_eq!(
        (&bare.machine, &bare.run, &bare.gate_job),
        (&Machine::default(), &ci("7", 2, "gate"), &None)
    );
}

#[test]
fn a_run_record_accounts_for_every_claimed_test() {
    let mut world = World::with(vec![
        claim("pay", &["pay.py"], &[]),
        claim("ship", &["ship.py"], &[]),
    ]);
    let record = |world: &World| {
        let counts = |pass| [("pass".to_owned(), pass)].into();
        let run = Run {
            by_runner: [("go".into(), counts(2)), ("js".into(), counts(3))].into(),
            ..world.ran(&[("pay.py", tally(Pass))])
        };
        RunRecord::new(
            &world.recording(run),
            &world.claims,
            &world.ledger,
            &world.tree(),
            None,
        )
    };
    assert_eq!(record(&world).id, "local:0000001:1970-01-01T00:16:40Z");
    world.run = ci("1", 1, "test");
    world.record("ship.py", tally(Pass));
    world.run = ci("2", 3, "test");
    let record = record(&world);
    assert_eq!(
        (
            &*record.id,
            record.totals.cases,
            record.totals.by_outcome["pass"]
        ),
        ("local:github_actions:2:3", 5, 5)
    );
    assert_eq!(
        (record.absent, record.dropped),
        (vec![test("ship.py")], vec![test("ship.py")])
    );
    assert_eq!(
        (record.tests[0].outcomes["default"], record.executions.len()),
        (Pass, 1)
    );
}

#[test]
fn rows_say_the_same_when_only_the_occasion_differs() {
    let mut world = World::new();
    world.run = ci("1", 1, "test");
    let first = world.row("pay.py", tally(Fail));
    world.commit("README", "README");
    (world.run, world.clock) = (ci("2", 1, "test"), 5000);
    assert!(first.says_the_same(&world.row(
        "pay.py",
        Tally {
            millis: Some(9000),
            ..tally(Fail)
        }
    )));
    assert!(!first.says_the_same(&world.row("pay.py", tally(Pass))));
    world.run = ci("2", 1, "other");
    assert!(!first.says_the_same(&world.row("pay.py", tally(Fail))));
}

#[test]
fn the_skips_of_a_partial_run_still_withhold() {
    let mut world = World::proven();
    let filtered = |tally| {
        [(
            "pay.py",
            Tally {
                filtered: true,
                ..tally
            },
        )]
    };
    assert_eq!(world.check(&filtered(tally(Pass))).state(), Proven);
    assert_eq!(
        world.check(&filtered(partly_skipped())).kinds(),
        ["declined"]
    );
    world.claim().terms.allow_skips = true;
    assert_eq!(world.check(&filtered(partly_skipped())).state(), Proven);
}

#[test]
fn a_case_that_no_claim_names_stores_only_its_failure() {
    let world = World::new();
    let stored = |outcome| {
        world
            .recording(world.ran(&[("pay.py::one", tally(outcome)), ("ship.py", tally(Pass))]))
            .rows
            .row_count()
    };
    assert_eq!((stored(Pass), stored(Fail)), (1, 2));
}

#[test]
fn a_commit_dated_in_the_future_counts_as_made_now() {
    let mut world = World::new();
    world.clock = 0;
    assert_eq!(
        world.row("pay.py", tally(Pass)).code.committed_at,
        Some(jiff::Timestamp::UNIX_EPOCH)
    );
}

#[test]
fn a_pass_without_the_test_that_failed_is_partial() {
    let without = |omitted| {
        [(
            "pay.py",
            Tally {
                failures_omitted: vec![(ForeignText::new("one"), omitted)],
                ..tally(Pass)
            },
        )]
    };
    let mut world = World::new();
    world.record("pay.py", tally(Fail));
    let report = world.check(&without(Omitted::Test));
    assert_eq!(report.state(), Failing);
    assert!(
        report.findings[0]
            .remedy
            .as_ref()
            .unwrap()
            .contains("one, which failed last, did not run")
    );
    assert_eq!(world.check(&without(Omitted::Instance)).state(), Failing);
    world.commit("src/a", "other data");
    let report = world.check(&without(Omitted::Instance));
    assert_eq!(
        (
            report.state(),
            report.cards[0].post_fix_control.unwrap().status
        ),
        (Proven, ControlStatus::Pending)
    );
    world.commit("pay.py", "edited");
    let report = world.check(&without(Omitted::Test));
    assert_eq!(
        (
            report.state(),
            report.cards[0].post_fix_control.unwrap().test_edited
        ),
        (Proven, true)
    );
}

#[test]
fn the_report_does_not_repeat_a_rows_inputs() {
    let report = serde_json::to_value(World::proven().judge()).unwrap();
    let execution = &report["claims"][0]["tests"][0]["runs"][0]["execution"];
    assert!(execution["tree"].is_string() && execution.get("inputs").is_none());
}

#[test]
fn a_failure_of_this_tree_is_repaired_only_by_a_pass_of_what_failed() {
    let mut world = World::new();
    world.claim().terms.allow_skips = true;
    world.record("pay.py@linux", tally(Pass));
    world.record("pay.py", tally(Fail));
    let mut skips_it = partly_skipped();
    skips_it.counts.skipped_names = vec![ForeignText::new("one")];
    let leaves_it_out = Tally {
        failures_omitted: vec![(ForeignText::new("one"), Omitted::Instance)],
        ..tally(Pass)
    };
    world.selection = SuiteScope::Complete;
    for dodge in [tally(Skip), skips_it, leaves_it_out] {
        world.record("pay.py", dodge);
        assert_eq!(
            (world.judge().state(), world.judge().holds()),
            (NotRun, false)
        );
    }
    world.record("pay.py", partly_skipped());
    assert_eq!(world.judge().state(), Proven);
}

#[test]
fn a_doubt_survives_recording_until_the_test_passes_again() {
    let name = || (Environment::default(), ForeignText::new("test_x"));
    for (is_ambiguous, kind) in [(true, "stale"), (false, "unplaced_failure")] {
        let mut world = World::proven();
        world.clock += 10;
        let mut run = world.ran(&[("ship.py", tally(Pass))]);
        if is_ambiguous {
            run.suspects = [(
                crate::evidence::TestRef::file(&path("pay.py")),
                [(
                    name().0,
                    crate::evidence::UnplacedFailure {
                        failure: name().1,
                        remedy: "place it",
                    },
                )]
                .into(),
            )]
            .into();
        } else {
            run.unplaced_failures = [name()].into();
        }
        assert_eq!(world.judge_with(Some(run.clone())).kinds(), [kind]);
        world.ledger.replace(&world.recording(run).rows);
        world.ledger = crate::evidence::Ledger::parse(&world.ledger.to_text()).unwrap();
        assert_eq!(world.judge().kinds(), [kind]);
        world.record("pay.py", tally(Pass));
        assert!(world.judge().holds() && world.ledger.doubts().next().is_none());
    }
}

#[test]
fn a_test_that_the_source_defines_needs_a_result() {
    let mut world = World::new();
    let ran = [(
        "pay.py",
        Tally {
            without_result: vec![ForeignText::new("three")],
            ..tally(Pass)
        },
    )];
    let report = world.check(&ran);
    assert_eq!(
        report.said(),
        (
            NotRun,
            "its source defines tests that have no result: three"
        )
    );
    assert_eq!(report.kinds(), ["not_run"]);
    world.claim().terms.allow_skips = true;
    assert_eq!(world.check(&ran).state(), Proven);
}
