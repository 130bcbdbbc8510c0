//! `show`, `explain`, `plan`, `prune`, `merge`, and the program's manners.

use std::process::Stdio;

use crate::support::*;

#[test]
fn filters_leave_the_totals_alone() {
    let repo = Repo::shop();
    repo.record(&red());
    for filter in [
        &["--state", "failing,stale"][..],
        &["--findings"],
        &["--findings", "--status", "Guaranteed"],
    ] {
        let ran = repo
            .run(&[&["show", "--format", "json"], filter].concat())
            .exits(0);
        assert_eq!(
            (ran.column("claims", "id"), &ran.json()["totals"]["claims"]),
            (vec!["pay".into()], &json!(2))
        );
    }
    repo.run(&["show", "--state", "proven"])
        .exits(0)
        .says("the gate fails with 1 finding");
}

#[test]
fn no_surface_draws_inputs_unchanged_like_proven() {
    let repo = Repo::recorded_shop();
    repo.commit(&[("README.md", "new\n")]);
    repo.record(&junit(&[ship("")]));
    for (format, proven, unchanged) in [
        ("text", "✔ proven", "≈ inputs_unchanged"),
        ("markdown", "✔ `proven`", "≈ `inputs_unchanged`"),
        (
            "html",
            r#"class="state proven""#,
            r#"class="state inputs_unchanged""#,
        ),
        ("badge", ">1/2 proven<", "1 proven, 1 inputs_unchanged"),
    ] {
        assert!(
            !repo
                .run(&["show", "--format", format])
                .exits(0)
                .says(proven)
                .says(unchanged)
                .out
                .replace("1/2 proven", "")
                .contains("2 proven")
        );
    }
}

#[test]
fn subjects_are_on_every_surface() {
    let repo = Repo::shop();
    repo.commit(&[(
        CLAIMS,
        &shop_claims(
            "subjects: [{id: whole-shop, members: [billing, ship]}, {id: billing, members: pay}]",
            "",
        ),
    )]);
    for format in ["text", "json", "markdown", "html"] {
        repo.run(&["show", "--format", format]).says("whole-shop");
    }
    let hub = Hub::new(&repo.path);
    Job::pull_request(&hub, &repo, &[]).act(&red(), &[]);
    assert!(hub.comments()[0].contains("`failing` whole-shop"));
    assert_eq!(
        repo.run(&["explain", "whole-shop", "--format", "json"])
            .column("claims", "id"),
        ["pay", "ship"]
    );
}

#[test]
fn a_commit_is_judged_as_it_was_and_uncommitted_rows_only_lower() {
    let repo = Repo::shop();
    repo.record(&junit(&[pay("")]));
    let then = repo.commit(&[]);
    repo.commit(&[("shop/pay.py", "PAY = 2\n")]);
    let at = || {
        repo.run(&["show", "--at", &then, "--format", "json"])
            .states()
    };
    assert_eq!(at(), ["proven", "not_run"]);
    repo.record(&red());
    assert_eq!(at(), ["stale", "not_run"]);
}

#[test]
fn explain_works_in_both_directions() {
    let repo = Repo::shop();
    repo.record(&red());
    repo.run(&["explain", "pay"])
        .exits(0)
        .says("evidence card")
        .says("test_once: boom")
        .says("its digest still matches");
    repo.write(PAY, "# edited\n");
    for name in [PAY, "pytest:tests/test_pay.py"] {
        let ran = repo.run(&["explain", name, "--format", "json"]).exits(0);
        assert_eq!(
            (
                ran.column("claims", "id"),
                &ran.json()["executions"][0]["digest_matches"]
            ),
            (vec!["pay".into()], &json!(false))
        );
    }
    repo.run(&["explain", "paay"])
        .refuses("nearest ids are: pay");
}

#[test]
fn the_plan_takes_nothing_from_the_ledger() {
    let repo = Repo::recorded_shop();
    repo.commit(&[
        (
            LEDGER,
            &repo.read(LEDGER).replace("pytest tests", "rm -rf tests"),
        ),
        ("shop/pay.py", ""),
        ("shop/ship.py", ""),
    ]);
    assert_eq!(
        repo.run(&["plan", "--format", "json"]).json(),
        json!({"commands": ["python -m pytest tests/test_pay.py tests/test_ship.py"]})
    );
}

#[test]
fn prune_drops_only_rows_of_what_is_gone() {
    let repo = Repo::recorded_shop();
    repo.run(&[
        "record",
        &format!("old={}", repo.outside("old.xml", green())),
    ])
    .exits(0);
    repo.git(&["rm", "-q", SHIP]);
    repo.write(CLAIMS, shop_claims("retired_environments: old", ""));
    repo.run(&["prune"]).exits(0).says("pruned 3 rows");
    assert_eq!(outcomes(&repo.read(LEDGER)).len(), 1);
}

#[test]
fn git_merges_ledgers_through_the_driver() {
    let repo = Repo::recorded_shop();
    repo.git(&[
        "config",
        "merge.claimgate.driver",
        &format!("'{BINARY}' merge %O %A %B"),
    ]);
    repo.commit(&[(".gitattributes", ".claimgate/ledger.json merge=claimgate\n")]);
    for (branch, report) in [("topic", pay("failure")), ("main", ship("skipped"))] {
        repo.git(&["checkout", "-qB", branch, "main"]);
        repo.record(&junit(&[report]));
        repo.commit(&[]);
    }
    repo.git(&["merge", "-q", "-m", "merge", "topic"]);
    assert_eq!(outcomes(&repo.read(LEDGER)), ["fail", "skip"]);
    repo.run(&["merge", "base", LEDGER, "README.md"])
        .refuses("README.md");
}

#[test]
fn colour_is_only_for_a_terminal_that_wants_it() {
    let repo = Repo::shop();
    let has_colour = |variables: &[(&str, &str)]| {
        repo.command(&["check"])
            .envs(variables.iter().copied())
            .output()
            .unwrap()
            .stdout
            .contains(&0x1b)
    };
    assert!(
        !has_colour(&[])
            && has_colour(&[("CLICOLOR_FORCE", "1")])
            && !has_colour(&[("CLICOLOR_FORCE", "1"), ("NO_COLOR", "1")])
    );
}

#[test]
fn a_closed_pipe_is_quiet_and_keeps_the_verdict() {
    let repo = Repo::shop();
    let mut child = repo
        .command(&["check", "-"])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    drop(child.stdout.take());
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), red().as_bytes()).unwrap();
    assert_eq!(
        Ran::from(child.wait_with_output().unwrap()).exits(1).err,
        ""
    );
}

#[test]
fn the_program_describes_itself() {
    let repo = Repo::shop();
    repo.run(&["--version"]).says(env!("CARGO_PKG_VERSION"));
    repo.run(&["completions", "bash"])
        .exits(0)
        .says("--allow-empty");
    assert!(repo.run(&["-v", "check"]).err.contains("judged"));
}
