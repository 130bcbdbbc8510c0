//! The ledger's text and its merge.

use jiff::Timestamp;

use super::world::*;
use crate::{
    evidence::{
        BreakResult, Doubt, Environment, Execution, Ledger, Outcome,
        Outcome::{Fail, Pass, Skip},
        Trial, VariantCounts,
    },
    judge::SuiteScope::{Complete, Unstated},
};

const DAY: i64 = 24 * 60 * 60;

/// A row of a commit made at `committed`, recorded at `at`, by a run's id and attempt.
fn row(outcome: Outcome, committed: Option<i64>, at: i64, run: Option<(&str, u32)>) -> Execution {
    let time = |second| Timestamp::from_second(second).unwrap();
    let run = run.and_then(|(id, attempt)| ci(id, attempt, "test"));
    let mut row = Execution {
        at: time(at),
        run,
        ..World::new().row("pay.py", tally(outcome))
    };
    row.code.committed_at = committed.map(time);
    row
}

fn ledger(rows: impl IntoIterator<Item = Execution>) -> Ledger {
    let mut ledger = Ledger::empty();
    rows.into_iter().for_each(|row| ledger.put(row));
    ledger
}

fn merged(one: &Ledger, other: &Ledger) -> Ledger {
    let mut merged = one.clone();
    merged.merge(other);
    merged
}

#[test]
fn later_code_wins_and_then_the_later_run() {
    let pairs = [
        (
            row(Fail, None, 9, Some(("9", 1))),
            row(Pass, Some(1), 1, None),
        ),
        (
            row(Fail, Some(1), 9, Some(("9", 1))),
            row(Pass, Some(2), 1, Some(("1", 1))),
        ),
        (
            row(Fail, Some(1), 9, Some(("9", 1))),
            row(Pass, Some(1), 1, Some(("10", 1))),
        ),
        (
            row(Fail, Some(1), 9, Some(("9", 1))),
            row(Pass, Some(1), 1, Some(("9", 2))),
        ),
        (row(Fail, Some(1), 1, None), row(Pass, Some(1), 2, None)),
        (
            row(Fail, Some(1), 1, None),
            row(Pass, Some(1), 9, Some(("1", 1))),
        ),
        (
            row(Pass, Some(1), 1, Some(("1", 1))),
            row(Fail, Some(1), 9, None),
        ),
        (
            row(Pass, Some(1), 9, Some(("9", 1))),
            row(Fail, Some(1), 1, Some(("9", 1))),
        ),
        (
            row(Skip, Some(1), 9, Some(("9", 1))),
            row(Pass, Some(1), 1, Some(("9", 1))),
        ),
    ];
    for (loser, winner) in pairs {
        let (one, other) = (ledger([loser]), ledger([winner.clone()]));
        assert_eq!(merged(&one, &other).latest("pay.py"), Some(&winner));
        assert_eq!(merged(&other, &one).latest("pay.py"), Some(&winner));
    }
}

/// The row with any size, content and environment, and now and then as a doubt.
fn varied(mut row: Execution, random: &mut fastrand::Rng) -> Execution {
    row.environment = Environment::named(["", "", "", "gpu"][random.usize(..4)]);
    row.digest = crate::evidence::digest_of(&[random.u8(..2)]);
    row.details.cases.as_mut().unwrap().tests = random.usize(1..4);
    row.details.complete = random.u8(..6) == 0;
    for browser in ["desktop", "mobile"] {
        let counts = VariantCounts {
            ran: random.usize(..3),
            failed: random.usize(..2),
        };
        if counts.ran > 0 {
            let cases = row.details.cases.as_mut().unwrap();
            cases.variants.insert(text(browser).unwrap(), counts);
        }
    }
    if let Some(run) = &mut row.run {
        run.workflow = Some(["ci", "nightly"][random.usize(..2)].into());
    }
    if random.bool() {
        row.details.failure = World::new().row("pay.py", tally(Fail)).details.failure;
    }
    if let Some(failure) = &mut row.details.failure {
        failure.tree = row.code.tree.clone().filter(|_| random.bool());
    }
    if random.u8(..6) == 0 {
        let trial = Trial {
            of_break: row.code.tree.clone().unwrap(),
            blob: crate::evidence::BlobId::invented(b"sound"),
            result: [BreakResult::Caught, BreakResult::Missed][random.usize(..2)],
            case: None,
            message: None,
        };
        (row.outcome, row.details) = (Pass, Default::default());
        row.details.trial = Some(Box::new(trial));
    } else if random.u8(..8) == 0 {
        (row.outcome, row.details) = (Outcome::Error, Default::default());
        row.details.doubt =
            text("test_x").map([Doubt::Ambiguous, Doubt::Unplaced][random.usize(..2)]);
    }
    row
}

#[test]
fn merging_is_commutative_associative_and_idempotent() {
    let mut random = fastrand::Rng::with_seed(2);
    let mut any = || {
        Ledger::of_runs((0..random.usize(..4)).map(|_| {
            let run = [None, Some(("9", 1)), Some(("9", 2)), Some(("10", 1))][random.usize(..4)];
            let row = row(
                [Pass, Fail, Skip][random.usize(..3)],
                [None, Some(1), Some(20 * DAY), Some(40 * DAY)][random.usize(..4)],
                random.i64(0..3),
                run,
            );
            varied(row, &mut random)
        }))
    };
    for _ in 0..1500 {
        let (a, b, c) = (any(), any(), any());
        assert_eq!(merged(&a, &b).to_text(), merged(&b, &a).to_text());
        assert_eq!(
            merged(&merged(&a, &b), &c).to_text(),
            merged(&a, &merged(&b, &c)).to_text()
        );
        let all = merged(&merged(&a, &b), &c);
        assert_eq!(merged(&all, &all).to_text(), all.to_text());
        assert_eq!(merged(&all, &b).to_text(), all.to_text());
        assert_eq!(
            Ledger::parse(&all.to_text()).unwrap().to_text(),
            all.to_text()
        );
    }
}

#[test]
fn what_is_not_understood_is_kept_byte_for_byte() {
    let line = serde_json::to_string(&row(Pass, None, 1, None))
        .unwrap()
        .replacen('{', r#"{ "later": [1.50, "é"], "#, 1);
    let text = format!("{{\"version\": 1, \"note\": \"mine\", \"executions\": [\n{line}\n]}}\n");
    let mut read = Ledger::from_bytes(text.as_bytes()).unwrap();
    assert_eq!(merged(&Ledger::empty(), &read).to_text(), text);
    assert_eq!(
        Ledger::parse(&text.replace("{ \"later", "{\r\n    \"later"))
            .unwrap()
            .to_text(),
        text.replace("{ \"later", "{\"later")
    );
    read.put(World::new().row("ship.py", tally(Pass)));
    assert!(read.row_count() == 2 && read.to_text().contains(&format!("[\n{line},\n{{")));
}

#[test]
fn an_unreadable_ledger_names_its_cause() {
    for (text, cause) in [
        ("", "not a ledger"),
        ("{\n<<<<<<< HEAD", "conflict markers"),
        (r#"{"executions": []}"#, "no `version`"),
        (r#"{"version": 2, "executions": []}"#, "its version is 2"),
        (r#"{"version": 1}"#, "no `executions`"),
        (
            r#"{"version": 1, "executions": [{}]}"#,
            "execution 1 cannot be read",
        ),
    ] {
        assert!(Ledger::parse(text).unwrap_err().contains(cause), "{text}");
    }
    assert!(
        Ledger::from_bytes(b"\xff")
            .unwrap_err()
            .contains("not text")
    );
}

#[test]
fn the_latest_is_of_one_test_in_any_environment() {
    let later = Execution {
        environment: Environment::named("gpu"),
        ..row(Fail, Some(2), 1, None)
    };
    let other = Execution {
        case: Some("one".into()),
        ..row(Skip, Some(3), 1, None)
    };
    let mut ledger = ledger([row(Pass, Some(1), 1, None), later.clone(), other]);
    assert_eq!(
        (ledger.latest("./pay.py"), ledger.latest("ship.py")),
        (Some(&later), None)
    );
    ledger.drop_environments(&[Environment::named("gpu")]);
    assert_eq!(ledger.latest("pay.py").unwrap().outcome, Pass);
}

#[test]
fn the_ledger_branch_does_not_bury_a_row_of_the_code_at_hand() {
    let mut world = World::new();
    let on_main = |world: &World, outcome| {
        let mut row = Execution {
            run: ci("1", 1, "test"),
            ..world.row("pay.py", tally(outcome))
        };
        row.code.committed_at = Timestamp::from_second(99).ok();
        row
    };
    let wins = |world: &World, ours: &Execution, theirs: &Execution| {
        let branch = ledger([theirs.clone()]);
        let seen = ledger([ours.clone()]).with_branch(&branch, &world.tree().snapshot);
        seen.latest("pay.py") == Some(ours)
    };
    let (passed, failed) = (on_main(&world, Pass), on_main(&world, Fail));
    let local = |theirs: &Execution, outcome, later: i64| Execution {
        outcome,
        run: None,
        at: Timestamp::from_second(1000 + later).unwrap(),
        ..theirs.clone()
    };
    assert!(wins(&world, &local(&passed, Fail, 0), &passed));
    assert!(wins(&world, &local(&failed, Pass, 1), &failed));
    assert!(!wins(&world, &local(&failed, Pass, 0), &failed));
    assert!(!wins(&world, &local(&passed, Skip, 0), &passed));

    let of_other_code = world.row("pay.py", tally(Pass));
    world.commit("src/a", "new");
    let ours = world.row("pay.py", tally(Pass));
    let current = on_main(&world, Pass);
    assert!(wins(&world, &ours, &passed) && wins(&world, &ours, &failed));
    assert!(!wins(&world, &of_other_code, &current));

    // Now `ours` has only the same inputs.
    world.commit("README", "new");
    assert!(wins(&world, &ours, &passed) && !wins(&world, &ours, &failed));
    assert!(!wins(&world, &ours, &current) && !wins(&world, &of_other_code, &passed));
}

#[test]
fn a_stray_file_does_not_hide_the_ledger_branchs_failure() {
    let outcome_after = |stray: Option<&str>, outcome| {
        let mut main = World::new();
        match stray {
            Some(file) => main.edit(file, "stray"),
            None => main.commit("README", "other"),
        }
        (main.run, main.clock) = (ci("1", 1, "test"), 2000);
        let world = World::new();
        let ours = ledger([world.row("pay.py", tally(Outcome::Timeout))]);
        let merged = ours.with_branch(
            &ledger([main.row("pay.py", tally(outcome))]),
            &world.tree().snapshot,
        );
        merged.latest("pay.py").unwrap().outcome
    };
    assert_eq!(outcome_after(Some("out.log"), Fail), Fail);
    for (stray, outcome) in [(Some("out.log"), Pass), (Some("src/a"), Fail), (None, Fail)] {
        assert_eq!(outcome_after(stray, outcome), Outcome::Timeout);
    }
}

#[test]
fn a_run_that_shows_less_gives_way() {
    let job = |id, change: Option<&str>, selection, tally| {
        let mut world = World::new();
        change
            .into_iter()
            .for_each(|file| world.commit(file, "new"));
        (world.run, world.selection) = (ci(id, 1, "test"), selection);
        ledger([world.row("pay.py", tally)])
    };
    let wins = |later: &Ledger, earlier: &Ledger| {
        merged(earlier, later).latest("pay.py") == later.latest("pay.py")
    };
    let later = |change, tally| job("2", change, Unstated, tally);
    for outcome in [Fail, Pass] {
        let full = job("1", None, Unstated, tally(outcome));
        assert!(!wins(&later(None, one_test(Pass)), &full));
        assert!(!wins(&later(Some("README"), one_test(Pass)), &full));
        assert!(wins(&later(Some("pay.py"), one_test(Pass)), &full));
        assert!(wins(&job("2", None, Complete, one_test(Pass)), &full));
        assert!(
            wins(&later(None, tally(Pass)), &full) && wins(&later(None, one_test(Fail)), &full)
        );
        assert_eq!(wins(&later(None, tally(Skip)), &full), outcome == Pass);
        assert!(wins(&later(Some("README"), tally(Skip)), &full));
    }
    let mut five_instances = tally(Fail);
    five_instances.counts.instances = Some(5);
    let failed = job("1", None, Unstated, five_instances);
    assert!(!wins(&later(None, tally(Pass)), &failed));
    assert!(wins(&later(Some("src/a"), tally(Pass)), &failed));
}

#[test]
fn a_ledger_does_not_grow_with_its_history() {
    let mut all = Ledger::empty();
    for commit in 0..30 {
        let outcome = [Fail, Skip, Pass][commit % 3];
        all.merge(&ledger([row(outcome, Some(commit as i64), 1, None)]));
    }
    assert_eq!(
        all.to_text().matches("\"source\"").count(),
        2,
        "the last pass and the last failure"
    );
}

#[test]
fn a_ledger_forgets_the_passes_of_jobs_that_no_longer_run() {
    let mut all = Ledger::empty();
    for week in 0..50 {
        let mut pass = row(Pass, Some(week * 7 * DAY), 1, None);
        pass.run = ci("1", 1, &format!("job {week}"));
        all.merge(&ledger([pass]));
    }
    assert_eq!(all.to_text().matches("\"source\"").count(), 5);
}

#[test]
fn every_gates_ledger_is_kept_out_of_the_tree() {
    let is_one = |file| crate::evidence::is_a_ledger(&path(file), Some(&path("mine.json")));
    assert_eq!(
        [
            "mine.json",
            "api/.claimgate/a.json",
            ".claimgate/claims.yaml",
            "other.json"
        ]
        .map(is_one),
        [true, true, false, false]
    );
}
