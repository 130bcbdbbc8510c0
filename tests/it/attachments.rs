//! Stamps, run records, the local ledger, coverage and imported cards.

use crate::support::*;

#[test]
fn a_stamp_carries_its_measurement_to_the_gate() {
    let repo = Repo::shop();
    repo.write("shop/pay.py", "PAY = 2\n");
    let (stamped, bare) = (
        repo.outside("pay.xml", junit(&[pay("")])),
        repo.outside("ship.xml", junit(&[ship("")])),
    );
    repo.run(&[
        "stamp",
        &stamped,
        "--environment",
        "windows",
        "--toolchain",
        "Python 3",
    ])
    .exits(0)
    .says("shop/pay.py");
    let gate = repo.shallow_clone();
    let ran = gate.check(&[&stamped, &bare]);
    let row =
        |claim: usize| ran.json()["claims"][claim]["tests"][0]["runs"][0]["execution"].clone();
    assert_eq!(ran.states(), ["stale", "proven"]);
    assert_eq!(
        [
            &row(0)["environment"],
            &row(0)["standing"]["toolchain"],
            &row(1)["standing"]
        ],
        [&json!("windows"), &json!("Python 3"), &Value::Null]
    );
    gate.check(&[&format!("linux={stamped}")])
        .refuses("its stamp says `windows`");
    gate.commit(&[]);
    gate.check(&[&stamped]).refuses("stamped at commit");
    repo.outside("pay.xml", junit(&[pay(""), ship("")]));
    repo.check(&[&stamped])
        .refuses("changed after it was stamped");
    repo.outside("pay.xml.stamp.json", "{}");
    repo.run(&["record", &stamped])
        .refuses("pay.xml.stamp.json");
    assert!(!repo.path.join(LEDGER).exists());
}

#[test]
fn a_run_record_accounts_for_the_run_and_can_only_lower() {
    let repo = Repo::recorded_shop();
    let report = repo.outside(
        "red.xml",
        junit(&[pay("failure"), case("nowhere.py", "test_x", "")]),
    );
    let (path, lcov) = (
        repo.outside("run.json", ""),
        repo.outside("lcov.info", "SF:shop/pay.py\nDA:1,1\nend_of_record\n"),
    );
    let variables = [
        ("GITHUB_ACTIONS", "true"),
        ("GITHUB_RUN_ID", "42"),
        ("GITHUB_RUN_ATTEMPT", "2"),
    ];
    let ran = Ran::from(
        repo.command(&[
            "record",
            &report,
            "--run-record",
            &path,
            "--coverage",
            &lcov,
            "--format",
            "json",
        ])
        .envs(variables)
        .output()
        .unwrap(),
    );
    let record = ran.json();
    assert_eq!(
        [&record["id"], &record["absent"], &record["exercise"]],
        [
            &json!("ci:github_actions:42:2"),
            &json!([SHIP]),
            &json!({"exercised": 1, "claims": 2})
        ]
    );
    assert_eq!(
        record["totals"]["by_runner"],
        json!({"pytest": {"fail": 2}, "unknown": {"pass": 1}})
    );
    repo.git(&["checkout", "--", "."]);
    let ran = repo.check(&["--runs", &path]);
    assert_eq!(
        (ran.states(), &ran.json()["coverage"]["current"]),
        (vec!["stale".into(), "proven".into()], &json!(true))
    );
    repo.commit(&[]);
    assert_eq!(
        repo.check(&["--runs", &path]).json()["coverage"]["current"],
        false
    );
    repo.check(&["--runs", &report]).refuses("not a run record");
}

#[test]
fn the_local_ledger_withholds_and_never_grants() {
    let repo = Repo::shop();
    repo.record(&junit(&[pay("")]));
    repo.commit(&[]);
    repo.pipe(&["record", "--local", "-"], red()).exits(0);
    assert_eq!(
        (
            repo.check(&[]).states(),
            repo.git(&["status", "--porcelain"])
        ),
        (vec!["stale".into(), "not_run".into()], String::new())
    );
    repo.record(&green());
    repo.check(&[]).exits(0);
}

#[test]
fn lcov_and_cobertura_give_the_same_figures() {
    let repo = Repo::shop();
    repo.commit(&[(
        CLAIMS,
        &shop_claims(
            "coverage: {lines: 60, groups: {billing: {paths: shop/pay.py, branches: 75}}}",
            "",
        ),
    )]);
    let lcov = "TN:\nSF:/app/shop/pay.py\nFN:1,pay\nFNDA:3,pay\nDA:1,3\nDA:2,1\nBRDA:2,0,0,1\nBRDA:2,0,1,-\n\
                end_of_record\nSF:/app/shop/ship.py\nDA:1,0\nend_of_record\n";
    let cobertura = r#"<coverage><sources><source>/app/shop</source></sources><class filename="pay.py">
        <methods><method name="pay"><lines><line number="1" hits="3"/></lines></method></methods>
        <lines><line number="1" hits="3"/><line number="2" hits="1" condition-coverage="50% (1/2)"/></lines></class>
        <class filename="ship.py"><lines><line number="1" hits="0"/></lines></class></coverage>"#;
    let report = repo.outside("green.xml", green());
    for content in [lcov, cobertura] {
        let ran = repo
            .run(&[
                "check",
                &report,
                "--coverage",
                &repo.outside("coverage", content),
            ])
            .exits(1)
            .says("1 finding");
        ran.says("lines 66.6% (2 of 3), floor 60%")
            .says("functions 100% (1 of 1)")
            .says("billing: branches 50% (1 of 2), floor 75%")
            .says("ship: no line of shop/ship.py");
        repo.run(&[
            "record",
            &report,
            "--coverage",
            &repo.outside("cut", &content[..content.len() - 20]),
        ])
        .refuses("cut");
    }
    repo.run(&["check", &report])
        .exits(0)
        .says("coverage: not measured");
    repo.check(&[
        "--coverage",
        &repo.outside("other", "SF:elsewhere.py\nDA:1,1\nend_of_record\n"),
    ])
    .refuses("elsewhere.py");
    assert!(!repo.path.join(LEDGER).exists());
}

#[test]
fn only_a_minimised_and_exactly_replayed_witness_is_offered() {
    let repo = Repo::shop();
    let witness = |change: &dyn Fn(&mut Value)| {
        let mut entry = json!({"evidence": {
            "schema": "ordeal.finding-evidence/v1",
            "regression": {"path": PAY, "test_name": "test_once"},
            "witness": {"input": {"count": 0}},
            "replay": {"status": "verified", "attempts": 2, "exact_matches": 2, "command": "ordeal replay"},
            "minimization": {"status": "verified"},
        }});
        change(&mut entry);
        repo.check(&[
            "--cards",
            &repo.outside("cards.json", json!({"entries": [entry]}).to_string()),
        ])
    };
    let read = |change: &dyn Fn(&mut Value)| {
        witness(change).exits(1).json()["cards"][0]["witnesses"][0].clone()
    };
    let plain = read(&|_| ());
    assert_eq!(
        [&plain["replay"], &plain["promoted"], &plain["match_basis"]],
        [
            &json!("ordeal replay"),
            &Value::Null,
            &json!("exception type and message only")
        ]
    );
    assert!(read(&|entry| entry["evidence"]["minimization"] = Value::Null)["replay"].is_null());
    assert!(
        read(&|entry| entry["evidence"]["replay"]["exact_matches"] = 1.into())["replay"].is_null()
    );
    let bound = read(&|entry| {
        entry["proof_bundle"] = json!({
            "minimal_reproduction": {"harness": {"factory": "make_cart"}, "harness_replay_supported": false},
            "verdict": {"promoted": false, "demotion_reason": "unreachable input"},
        });
    });
    assert_eq!(
        [
            &bound["replay"],
            &bound["harness"],
            &bound["demotion_reason"]
        ],
        [
            &Value::Null,
            &json!(r#"{"factory":"make_cart"}"#),
            &json!("unreachable input")
        ]
    );
    witness(&|entry| entry["evidence"]["schema"] = "ordeal.finding-evidence/v2".into())
        .refuses("v2");
    witness(&|entry| entry["evidence"]["replay"]["attempts"] = "two".into())
        .refuses("replay.attempts");
}

#[test]
fn a_card_counts_the_attempts_that_failed_alike() {
    let attempt = |line| {
        format!(r#"<rerunFailure type="panic" message="boom">at shop/pay.py:{line}</rerunFailure>"#)
    };
    let failure = format!(
        r#"<failure type="panic" message="boom">at shop/pay.py:3</failure>{}{}</testcase>"#,
        attempt(3),
        attempt(9)
    );
    let card = &Repo::shop()
        .check_report(junit(&[
            case(PAY, "test_once", "").replace("</testcase>", &failure)
        ]))
        .json()["cards"][0];
    assert_eq!(
        [&card["replays"], &card["observation"]["location"]],
        [
            &json!({"attempts": 3, "matched": 2}),
            &json!("shop/pay.py:3")
        ]
    );
}
