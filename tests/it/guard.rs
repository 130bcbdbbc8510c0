//! A change cannot quietly weaken a guarantee of its base.

mod named_cases;

use crate::support::*;

const TESTS: &str = r#"import pytest
from shop.pay import refund

LIMIT = 100


@pytest.mark.parametrize("order", [1, 2])
def test_once(order, till):
    assert refund(order) <= LIMIT


def test_other():
    assert refund(0) == 0
"#;
const CONFTEST: &str = "import pytest\n\n@pytest.fixture\ndef till():\n    return []\n";
const AMENDMENT: &str = ".claimgate/amendments/mine.yaml";

fn once() -> Value {
    json!({
        "id": "once",
        "claim": "A refund is paid once",
        "status": "guaranteed",
        "test": format!("{PAY}::test_once"),
        "implementation": ["shop/pay.py", "docs/till.md"],
        "owner": "@acme/billing",
    })
}

fn with(mut object: Value, changes: Value) -> Value {
    object
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    object
}

/// A claims file with these changes to its top and to its one claim.
fn claims(top: Value, claim: Value) -> String {
    with(json!({"version": 2, "claims": [with(once(), claim)]}), top).to_string()
}

fn guarded(top: Value, claim: Value) -> Repo {
    Repo::new(&[
        (CLAIMS, &claims(top, claim)),
        (PAY, TESTS),
        ("tests/conftest.py", CONFTEST),
        ("shop/__init__.py", ""),
        ("shop/pay.py", "def refund(order): return 0\n"),
        ("bin/till.sh", "true\n"),
        ("docs/till.md", "Open\n"),
        ("pytest.ini", "[pytest]\n"),
    ])
}

fn plain() -> Repo {
    guarded(json!({}), json!({}))
}

fn passes(names: &[&str]) -> String {
    junit(&Vec::from_iter(
        names.iter().map(|name| case(PAY, name, "")),
    ))
}

fn all_pass() -> String {
    passes(&["test_once[1]", "test_once[2]", "test_other"])
}

fn hollow() -> String {
    TESTS.replace("assert refund(order) <= LIMIT", "refund(order)")
}

fn judge(repo: &Repo, base: &str, report: &str, options: &[&str]) -> Ran {
    let report = repo.outside("report.xml", report);
    repo.check(&[&[&report, "--base", base], options].concat())
}

fn change(repo: &Repo, files: &[(&str, &str)]) -> Ran {
    let base = repo.head();
    repo.commit(files);
    judge(repo, &base, &all_pass(), &[])
}

fn weakenings(ran: &Ran) -> Vec<String> {
    let mut kinds = ran.column("findings", "weakening");
    kinds.retain(|kind| kind != "null");
    kinds
}

#[test]
fn each_way_to_ask_less_of_a_claim_is_named() {
    let strict = json!({"require": "proven", "max_age": "2w", "environments": ["default"]});
    for (edit, kind) in [
        (json!({"status": "advisory"}), "withdrawn"),
        (json!({"id": "new", "claim": "Something else"}), "withdrawn"),
        (json!({"claim": "A refund is mostly paid once"}), "reworded"),
        (
            json!({"test": format!("{PAY}::test_other")}),
            "test_changed",
        ),
        (
            json!({"test": format!("{PAY}::test_once[1]")}),
            "test_changed",
        ),
        (json!({"implementation": "shop/pay.py"}), "inputs_narrowed"),
        (json!({"allow_skips": true}), "relaxed"),
        (json!({"deferred": true}), "relaxed"),
        (json!({"require": null}), "relaxed"),
        (json!({"max_age": "15d"}), "relaxed"),
        (json!({"environments": []}), "relaxed"),
        (json!({"reach": false}), "relaxed"),
        (json!({"owner": "@acme/other"}), "relaxed"),
    ] {
        let repo = guarded(json!({}), strict.clone());
        let edited = claims(json!({}), with(strict.clone(), edit.clone()));
        assert_eq!(
            weakenings(&change(&repo, &[(CLAIMS, &edited)]).exits(1)),
            [kind],
            "{edit}"
        );
    }
}

#[test]
fn each_setting_that_asks_less_is_one_weakening_of_no_claim() {
    let strict = json!({"coverage": {"lines": 80}, "guard": {"also": "*.ini"}});
    for edit in [
        json!({"guard": false}),
        json!({"guard": true}),
        json!({"reach": false}),
        json!({"coverage": {"lines": 79}}),
        json!({"coverage": null}),
        json!({"retired_environments": "windows"}),
        json!({"runners": {"repeats_are_retries": true}}),
        json!({"runners": {"rules": [{"match": "^nothing$", "file": PAY}]}}),
    ] {
        let repo = guarded(strict.clone(), json!({}));
        let ran = change(
            &repo,
            &[(
                CLAIMS,
                &claims(with(strict.clone(), edit.clone()), json!({})),
            )],
        );
        assert_eq!(weakenings(&ran), ["settings"], "{edit}");
        assert_eq!(ran.exits(1).column("findings", "claim"), ["null"]);
    }
    let repo = guarded(strict, json!({}));
    assert_eq!(
        weakenings(&change(&repo, &[("tox.ini", "[tox]\n")])),
        ["settings"]
    );
    let loads_a_plugin = ("pytest.ini", "[pytest]\naddopts = -p calm\n");
    assert_eq!(
        weakenings(&change(&plain(), &[loads_a_plugin])),
        ["settings"]
    );
}

#[test]
fn what_asks_no_less_is_quiet() {
    for edit in [
        json!({"id": "refunds-once"}),
        json!({"claim": "A refund  is\npaid once"}),
        json!({"test": PAY}),
        json!({"require": "proven", "max_age": "1d"}),
        // The test reaches the file that is no longer listed.
        json!({"implementation": "docs/till.md"}),
    ] {
        let ran = change(&plain(), &[(CLAIMS, &claims(json!({}), edit))]).exits(0);
        assert_eq!(
            ran.json()["comparison"]["population"]["withdrawn"],
            json!([])
        );
    }
    let reformatted = TESTS
        .replace('"', "'")
        .replace("    assert", "    # why\n    assert")
        .replace("== 0", "< 1");
    change(
        &plain(),
        &[
            (PAY, &reformatted),
            ("pytest.ini", "[pytest]\nminversion = 8\n"),
        ],
    )
    .exits(0);
}

#[test]
fn a_finding_shows_just_the_guarded_lines() {
    let repo = plain();
    let edits = [
        (PAY, &*hollow().replace("== 0", "< 1")),
        ("tests/conftest.py", &CONFTEST.replace("[]", "[1]")),
    ];
    let finding = &change(&repo, &edits).exits(1).json()["findings"][0];
    assert_eq!(finding["promise"], "A refund is paid once");
    let changed_lines = |edit: &Value| {
        let lines = edit["diff"]
            .as_array()
            .unwrap()
            .iter()
            .map(|line| line.as_str().unwrap());
        Vec::from_iter(lines.filter(|line| !line.starts_with(' '))).join("|")
    };
    assert_eq!(
        Vec::from_iter(
            finding["edits"]
                .as_array()
                .unwrap()
                .iter()
                .map(changed_lines)
        ),
        [
            "-    return []|+    return [1]",
            "-    assert refund(order) <= LIMIT|+    refund(order)"
        ]
    );
}

#[test]
fn a_fixture_that_is_listed_without_its_extension_is_guarded() {
    let source = "class TestPay(TestCase):\n    fixtures = ['orders']\n    kinds = ['users']\n\
                  \n    def test_once(self): self.assertEqual(self.kinds, 1)\n";
    for (stem, found) in [("orders", 1), ("users", 0)] {
        let data = format!("tests/fixtures/{stem}.json");
        let repo = guarded(json!({}), json!({"test": PAY}));
        repo.commit(&[(PAY, source), (&data, "[1]")]);
        repo.commit(&[(&data, "[]")]);
        let ran = repo.run(&["diff", "HEAD~", "--format", "json"]);
        assert_eq!(ran.column("weakenings", "reason").len(), found, "{stem}");
    }
}

#[test]
fn an_amendment_of_another_edit_is_named_in_the_remedy() {
    let repo = plain();
    let base = repo.head();
    let amendment = "reason: Meant\ncovers:\n  once: 3f9a1c0b22d4\n";
    repo.commit(&[(PAY, &hollow()), (AMENDMENT, amendment)]);
    let ran = judge(&repo, &base, &all_pass(), &[]).exits(1);
    ran.says(&format!("{AMENDMENT} does not fit"));
}

#[test]
fn an_edited_test_is_told_once_with_its_subtests() {
    let source = "package pay\n\nfunc TestPay(t *testing.T) {\n\twant := 1\n\tt.Run(\"once\", \
                  func(t *testing.T) { check(t, want) })\n}\n";
    let claim = json!({"test": "pay_test.go::TestPay", "implementation": null});
    let repo = Repo::new(&[(CLAIMS, &claims(json!({}), claim)), ("pay_test.go", source)]);
    repo.commit(&[("pay_test.go", &source.replace(":= 1", ":= 2"))]);
    let ran = repo.run(&["diff", "HEAD~", "--format", "json"]);
    assert_eq!(
        ran.column("weakenings", "reason"),
        ["the guarded code of pay_test.go::TestPay differs"]
    );
}

#[test]
fn a_case_that_the_run_left_out_is_not_taken_for_a_typo() {
    let ran = plain().check_report(passes(&["test_other"])).exits(1);
    assert!(!ran.says("this run left it out").out.contains("nearest"));
}

#[test]
fn a_run_is_held_to_the_instances_of_an_earlier_one() {
    let commands =
        json!([{"tests": PAY, "file": "cp ../ran.xml {report}", "case": "cp ../ran.xml {report}"}]);
    for was_on_demand in [true, false] {
        let repo = guarded(json!({"runners": {"commands": commands}}), json!({}));
        let whole = repo.outside("ran.xml", all_pass());
        repo.run(&["run", "--out", "../out"]).exits(0);
        let recorded = if was_on_demand { "../out" } else { &whole };
        repo.run(&["record", recorded]).exits(0);
        let base = repo.commit(&[]);
        repo.commit(&[("shop/pay.py", "def refund(order): return 1\n")]);
        repo.outside("ran.xml", passes(&["test_once[1]"]));
        let ran = repo.run(&["run", "--base", &base, "--format", "json"]);
        // A job may give the runner options that add instances, and `run` has none of those.
        let expected = Vec::from_iter(was_on_demand.then_some("fewer_cases"));
        assert_eq!(weakenings(&ran), expected);
    }
}

#[test]
fn fewer_instances_of_the_same_code_are_counted() {
    let repo = plain();
    repo.record(&all_pass());
    // The row is stale at the base, and still of this test.
    let base = repo.commit(&[("shop/pay.py", "def refund(order): return 1\n")]);
    let fewer = passes(&["test_once[1]", "test_other"]);
    let ran = judge(&repo, &base, &fewer, &[])
        .exits(1)
        .says("from 2 cases to 1");
    assert_eq!(weakenings(&ran), ["fewer_cases"]);
    let report = repo.outside("fewer.xml", &fewer);
    repo.run(&[
        "amend",
        "--base",
        &base,
        "--reason",
        "One order is gone",
        "--report",
        &report,
    ])
    .exits(0);
    judge(&repo, &base, &fewer, &[]).exits(0);
}

#[test]
fn a_change_cannot_certify_itself() {
    let repo = plain();
    let base = repo.head();
    repo.commit(&[(PAY, &hollow())]);
    repo.record(&all_pass());
    repo.commit(&[]);
    assert_eq!(
        weakenings(&repo.check(&["--base", &base])),
        ["test_changed", "self_certified"]
    );
    assert_eq!(
        weakenings(&judge(&repo, &base, &all_pass(), &[])),
        ["test_changed"]
    );
    // An amendment written with no report serves the job that runs the test as well.
    repo.run(&["amend", "--base", &base, "--reason", "Checked by the till"])
        .exits(0);
    repo.check(&["--base", &base]).exits(0);
    judge(&repo, &base, &all_pass(), &[]).exits(0);
}

#[test]
fn a_committed_row_does_not_hide_that_the_job_dropped_the_test() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    Job::push(&hub, &repo)
        .act(&all_pass(), &[("write-back", "commit")])
        .exits(0);
    let recorded = hub.state().ledgers["main"].clone();
    repo.commit(&[(LEDGER, &recorded)]);
    let disowned = recorded.replace(r#""job":"#, r#""was":"#);
    let job = Job::pull_request(&hub, &repo, &[(LEDGER, &disowned)]);
    job.act(&passes(&["test_other"]), &[])
        .exits(1)
        .says("no longer run");
}

#[test]
fn a_claim_that_leaves_only_is_judged_this_once() {
    let repo = plain();
    let base = repo.head();
    repo.commit(&[(CLAIMS, &claims(json!({}), json!({"id": "elsewhere"})))]);
    let ran = judge(&repo, &base, &passes(&["test_other"]), &["--only", "once"]).exits(1);
    assert_eq!(ran.column("findings", "kind"), ["weakened", "not_run"]);
    assert_eq!(weakenings(&ran), ["relaxed"]);
}

#[test]
fn only_the_base_says_whether_the_guard_is_on() {
    for (top, code) in [(json!({"version": 1}), 1), (json!({"guard": false}), 0)] {
        let edits = [(PAY, &*hollow()), (CLAIMS, &claims(json!({}), json!({})))];
        change(&guarded(top, json!({})), &edits).exits(code);
    }
    let repo = guarded(json!({}), json!({"deferred": true}));
    let base = repo.head();
    repo.commit(&[(PAY, &hollow())]);
    judge(&repo, &base, &all_pass(), &["--fail-on", "new"]).exits(1);
    judge(&repo, &base, &all_pass(), &["--fail-on", "never"])
        .exits(0)
        .says("test_changed");
    repo.run(&["diff", &base]).exits(0).says("test_changed");
    repo.run(&["check", "--base", &base, "--format", "markdown"])
        .exits(1)
        .says("```diff\n");
}

#[test]
fn a_base_is_needed_unless_it_has_no_claims_file() {
    let repo = plain();
    judge(&repo, "nowhere", &all_pass(), &[]).refuses("the guard needs the change's base");
    let valid = repo.read(CLAIMS);
    repo.git(&["rm", "-q", CLAIMS]);
    repo.commit(&[]);
    change(&repo, &[(CLAIMS, &valid)]).exits(0);

    let invalid = repo.commit(&[(CLAIMS, "version: 2\nclaims: 7\n")]);
    assert_eq!(
        weakenings(&change(&repo, &[(CLAIMS, &valid)])),
        ["settings"]
    );
    repo.run(&[
        "amend",
        "settings",
        "--base",
        &invalid,
        "--reason",
        "Mends the file",
    ])
    .exits(0);
    judge(&repo, &invalid, &all_pass(), &[]).exits(0);

    repo.commit(&[(LEDGER, "<<<<<<<")]);
    change(&repo, &[(LEDGER, r#"{"version": 1, "executions": []}"#)]).exits(0);
}

#[test]
fn an_amendment_covers_one_edit_in_one_change() {
    let repo = plain();
    let base = repo.head();
    repo.run(&["amend", "--base", &base, "--reason", "x"])
        .exits(0)
        .says("none was written");
    repo.commit(&[(PAY, &hollow())]);
    repo.run(&["amend", "other", "--base", &base, "--reason", "x"])
        .refuses("no weakening");
    repo.run(&["amend", "--base", &base, "--reason", " "])
        .refuses("--reason");
    let written = repo
        .run(&[
            "amend",
            "once",
            "--base",
            &base,
            "--reason",
            "The till: it checks",
            "--format",
            "json",
        ])
        .json();
    let amended = repo.commit(&[]);
    assert_eq!(
        judge(&repo, &base, &all_pass(), &[])
            .exits(0)
            .column("amended", "reason"),
        ["The till: it checks"]
    );

    repo.commit(&[(PAY, &hollow().replace("    refund(order)", "    pass"))]);
    judge(&repo, &base, &all_pass(), &[]).exits(1);
    repo.commit(&[(PAY, TESTS)]);
    change(&repo, &[(PAY, &hollow())]).exits(1);
    let file = written["file"].as_str().unwrap();
    repo.commit(&[(file, &repo.read(file).replace("it checks", "nobody minds"))]);
    assert_eq!(
        weakenings(&judge(&repo, &amended, &all_pass(), &[])),
        ["settings"]
    );
    change(&repo, &[(AMENDMENT, "reason: Why\ncovers:\n  once: [1]\n")]).refuses("mine.yaml:3:");
}

/// The amendment that a comment offers, with a reason filled in.
fn filled_in(comment: &str) -> String {
    let form = comment
        .split("```yaml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    form.replace("reason:", "reason: Checked by the till")
}

#[test]
fn the_comment_is_enough_to_settle_the_finding() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    let hostile = TESTS.replace(
        "    assert refund(order) <= LIMIT",
        "    x = \"\"\"\n```\n@everyone <img>\n\"\"\"",
    );
    let job = Job::pull_request(&hub, &repo, &[(PAY, &hostile)]);
    job.act(&all_pass(), &[]).exits(1);
    assert!(hub.state().requests.len() <= 10);
    let comment = hub.comments().remove(0);
    assert!(
        comment.contains("owner: @acme/billing") && comment.contains("````diff\n"),
        "{comment}"
    );
    let outside_code: String = comment.split("````").step_by(2).collect();
    assert!(!outside_code.contains("@everyone") && !outside_code.contains("<img>"));

    // The tests have run in this checkout, so what is not committed may be their work.
    let amendment = filled_in(&comment);
    job.checkout.write(AMENDMENT, &amendment);
    job.act(&all_pass(), &[]).exits(1);

    Job::pull_request(&hub, &repo, &[(PAY, &hostile), (AMENDMENT, &amendment)])
        .act(&all_pass(), &[])
        .exits(0);
    let comment = hub.comments().remove(0);
    assert!(
        comment.contains("**Reason given:** Checked by the till")
            && comment.contains("-    assert")
    );
}

/// The job of a stranger's pull request that makes these edits, and amends.
fn amended_by_a_stranger(hub: &Hub, repo: &Repo, edit: (&str, &str)) -> Job {
    Job::pull_request(hub, repo, &[edit])
        .act(&all_pass(), &[])
        .exits(1);
    let asks_who = |route: &str| route.contains("reviews") || route.contains("collaborators");
    assert!(
        !hub.state()
            .requests
            .iter()
            .any(|request| asks_who(&request.route))
    );
    let amendment = filled_in(&hub.comments()[0]);
    let job = Job::pull_request(hub, repo, &[edit, (AMENDMENT, &amendment)]);
    job.edit_event(|event| event["pull_request"]["user"]["login"] = "stranger".into());
    job
}

#[test]
fn an_amendment_waits_for_the_latest_review_of_a_person_who_may_sign() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    let job = amended_by_a_stranger(&hub, &repo, (PAY, &hollow()));
    let judge = || job.act(&all_pass(), &[("fail-on", "new")]);
    hub.review("passer-by", "APPROVED");
    hub.state().reviews.extend(vec![
        json!({"state": "APPROVED", "user": null, "commit_id": null});
        100
    ]);
    judge().exits(1).says("unsigned");
    assert!(hub.comments()[0].contains("waits for a person with write access"));

    hub.review("maintainer", "APPROVED");
    hub.review("maintainer", "COMMENTED");
    judge().exits(0);
    assert!(hub.comments()[0].contains("Signed by maintainer"));
    hub.fail_once("GET", "reviews", Fault::Refuse(403, "Forbidden", ""));
    judge().exits(1).says("the reviews cannot be read");
    hub.state().faults = Some(Box::new(|request| {
        (request.route.contains("permission")).then_some(Fault::Refuse(403, "Forbidden", ""))
    }));
    judge().exits(0);

    hub.review("maintainer", "DISMISSED");
    job.edit_event(|event| event["pull_request"]["author_association"] = "MEMBER".into());
    judge().exits(1);
    hub.review("maintainer", "APPROVED");
    hub.state().reviews.last_mut().unwrap()["commit_id"] = repo.head().into();
    judge().exits(1);
}

#[test]
fn only_an_admin_signs_for_switching_the_guard_off() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    let off = claims(json!({"guard": false}), json!({}));
    let job = amended_by_a_stranger(&hub, &repo, (CLAIMS, &off));
    hub.review("maintainer", "APPROVED");
    job.act(&all_pass(), &[])
        .exits(1)
        .says("waits for an admin");
    hub.review("boss", "APPROVED");
    job.act(&all_pass(), &[]).exits(0);
}

#[test]
fn a_new_base_counts_although_the_checkout_was_merged_with_the_old_one() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    let (strict, lenient) = (repo.head(), repo.commit(&[(PAY, &hollow())]));
    let job = Job::pull_request(&hub, &repo, &[("notes.txt", "x")]);
    job.act(&all_pass(), &[]).exits(0);
    job.edit_event(|event| {
        event["pull_request"]["base"]["sha"] = strict.into();
        event["changes"] = json!({"base": {"sha": {"from": lenient}}});
    });
    job.act(&all_pass(), &[]).exits(1).says("test_changed");
}

#[test]
fn a_shared_edit_is_shown_once_and_what_has_no_room_is_counted() {
    let twin = with(once(), json!({"id": "twin"}));
    let repo = guarded(json!({"claims": [once(), twin]}), json!({}));
    let hub = Hub::new(&repo.path);
    let filler = String::from_iter((0..900).map(|n| format!("    step({n})\n")));
    let longer = CONFTEST.replace("    return", &format!("{filler}    return"));
    let job = Job::pull_request(&hub, &repo, &[("tests/conftest.py", &longer)]);
    job.act(&all_pass(), &[]).exits(1);
    let comment = hub.comments().remove(0);
    assert_eq!(comment.matches("step(0)").count(), 1, "{comment}");
    let rest = 900 - comment.matches("+    step(").count();
    let more = format!("No room for {rest} more changed lines**: [see the whole change](https://");
    for part in [
        "Changes the test behind a guarantee",
        "**once**",
        "**twin**",
        &more,
    ] {
        assert!(comment.contains(part), "{comment}");
    }
}

#[test]
fn an_edit_of_a_watched_section_is_shown_and_is_no_finding() {
    let repo = guarded(json!({}), json!({"source": "docs/pay.md#retries"}));
    let page = |retry, rest| format!("# Retries\n\nA retry is {retry}.\n\n# Other\n\n{rest}\n");
    let base = repo.commit(&[("docs/pay.md", &page("free", "One"))]);
    let comment = |page: &str| {
        repo.commit(&[("docs/pay.md", page)]);
        let report = repo.outside("report.xml", all_pass());
        repo.run(&["check", &report, "--base", &base, "--format", "markdown"])
            .exits(0)
            .out
    };
    assert!(!comment(&page("free", "Two")).contains("docs/pay.md"));
    assert!(comment(&page("charged", "Two")).contains("-A retry is free.\n+A retry is charged."));
}

#[test]
fn a_forks_comment_shows_the_weakening_and_mentions_only_a_true_owner() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    hub.state().read_only = true;
    let job = Job::pull_request(&hub, &repo, &[(PAY, &hollow())]);
    job.act(&all_pass(), &[]).exits(1);
    hub.state().read_only = false;
    let head = hub.state().pull["head"]["sha"].as_str().unwrap().to_owned();
    let comment_on = |report: &str| {
        let follow_up = Job::after_fork(&hub, &repo, report, &head);
        follow_up.act("", &[]).exits(0);
        hub.comments().remove(0)
    };
    let report = job.checkout.read(&job.outputs()["report"]);
    let comment = comment_on(&report);
    for part in ["owner: @acme/billing", "-    assert refund", "covers:"] {
        assert!(comment.contains(part), "{comment}");
    }
    let forged = comment_on(&report.replace("@acme/billing", "@acme/everyone"));
    assert!(!forged.contains("everyone"), "{forged}");
}

#[test]
fn a_test_that_failed_earlier_and_passes_edited_is_no_plain_recovery() {
    for (edited, is_pointed_out) in [
        (
            (PAY, "def test_once(): return\ndef test_twice(): pass\n"),
            true,
        ),
        (("shop/pay.py", "PAY = 3\n"), false),
    ] {
        let repo = Repo::recorded_shop();
        let hub = Hub::new(&repo.path);
        Job::pull_request(&hub, &repo, &[("shop/pay.py", "PAY = 2\n")])
            .act(&red(), &[])
            .exits(1);
        for _ in 0..2 {
            Job::pull_request(&hub, &repo, &[edited])
                .act(&green(), &[])
                .exits(is_pointed_out.into());
            assert_eq!(
                hub.comments()[0].contains("failed earlier in this pull request"),
                is_pointed_out
            );
        }
    }
}

#[test]
fn version_2_refuses_keys_that_are_not_plainly_the_users() {
    guarded(json!({"x-team": 1}), json!({"x-ticket": 7, "note": "Why"}))
        .check(&[])
        .exits(1);
    let subjects = json!({"subjects": [{"id": "all", "members": "once", "title": "All"}]});
    for (top, claim, named) in [
        (json!({}), json!({"ticket": 7}), "`x-ticket`"),
        (
            json!({}),
            json!({"max-age": "1d"}),
            "did you mean `max_age`",
        ),
        (
            json!({"deferred": true}),
            json!({}),
            "it belongs on a claim",
        ),
        (json!({"guard": {"alse": []}}), json!({}), "`guard` takes"),
        (subjects, json!({}), "`x-title`"),
    ] {
        guarded(top, claim).check(&[]).refuses(named);
    }
    guarded(
        json!({"version": 1, "guard": "ours"}),
        json!({"max_age": 7, "reach": {"a": 1}}),
    )
    .check(&[])
    .exits(1);
}

#[test]
fn a_printed_comment_holds_no_workflow_command() {
    let repo = Repo::shop();
    let base = repo.head();
    let test = repo
        .read(PAY)
        .replace("test_once():", "test_once(a='##[error]x'):");
    repo.commit(&[(PAY, &test)]);
    let ran = repo.run(&["check", "--base", &base, "--format", "markdown"]);
    ran.exits(1).says("## [error]x");
}
