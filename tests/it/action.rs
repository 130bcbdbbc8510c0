//! The Action on a pull request.

use crate::support::*;

const EDIT: &[(&str, &str)] = &[("shop/pay.py", "PAY = 2\n")];

fn recorded() -> (Repo, Hub) {
    let repo = Repo::recorded_shop();
    let hub = Hub::new(&repo.path);
    (repo, hub)
}

#[test]
fn a_stale_guarantee_fails_annotates_and_comments() {
    let (repo, hub) = recorded();
    let job = Job::pull_request(&hub, &repo, EDIT);
    job.act(&junit(&[ship("")]), &[])
        .exits(1)
        .says("::error file=docs/CLAIMS.yaml,line=4,title=Claimgate%3A stale pay::");
    let blob = format!(
        "https://github.example/acme/shop/blob/{}",
        job.checkout.head()
    );
    for surface in [&hub.comments()[0], &job.summary()] {
        for part in [
            "`stale`",
            "shop/pay.py changed",
            "`python -m pytest tests/test_pay.py`",
            &format!("[pay]({blob}/docs/CLAIMS.yaml#L4)"),
            &format!("[test]({blob}/{PAY})"),
        ] {
            assert!(surface.contains(part), "{part} is not in {surface}");
        }
    }
    let outputs = job.outputs();
    assert_eq!(
        ["verdict", "findings", "stale", "proven", "rerun"].map(|name| &outputs[name]),
        [
            "fail",
            "1",
            "1",
            "1",
            r#"{"commands":["python -m pytest tests/test_pay.py"]}"#
        ]
    );
    let report: Value = serde_json::from_str(&job.checkout.read(&outputs["report"])).unwrap();
    let row = &report["claims"][1]["tests"][0]["runs"][0]["execution"];
    assert_eq!(
        [
            &row["origin"],
            &row["run"]["event"],
            &row["run"]["head_sha"]
        ],
        [
            &json!("ci"),
            &json!("pull_request"),
            &hub.state().pull["head"]["sha"]
        ]
    );
    assert_eq!(
        job.checkout.git(&["status", "--porcelain"]),
        "M .claimgate/ledger.json\n?? results/"
    );
    assert!(hub.state().requests.len() <= 10);
}

#[test]
fn one_comment_is_kept_current_and_no_other_is_touched() {
    for author in ["github-actions[bot]", "gatekeeper[bot]"] {
        let (repo, hub) = recorded();
        hub.state().author = author;
        Job::pull_request(&hub, &repo, EDIT)
            .act(&green(), &[])
            .exits(0);
        assert_eq!(hub.writes(), 0);
        hub.state().comments = (0..150)
            .map(|id| json!({"id": id, "body": "hello", "user": null}))
            .collect();
        Job::pull_request(&hub, &repo, EDIT)
            .act(&red(), &[])
            .exits(1);
        let ours = hub.comments()[150].clone();
        for (id, login) in ["contributor", "parrot[bot]"].into_iter().enumerate() {
            hub.state().comments[id] = json!({"id": id, "body": ours, "user": {"login": login}});
        }
        Job::pull_request(&hub, &repo, EDIT)
            .act(&green(), &[])
            .exits(0);
        let comments = hub.comments();
        assert!(
            comments.len() == 151
                && comments[150].contains("the gate holds")
                && comments[..2] == [ours.clone(), ours]
        );
    }
}

#[test]
fn an_outdated_run_leaves_the_comment_alone() {
    let (repo, hub) = recorded();
    let outdated = Job::pull_request(&hub, &repo, EDIT);
    Job::pull_request(&hub, &repo, &[])
        .act(&green(), &[("comment", "always")])
        .exits(0);
    outdated.act(&red(), &[]).exits(1);
    assert_eq!(hub.writes(), 1);
}

#[test]
fn trouble_with_the_comment_never_changes_the_verdict() {
    let cases = [
        (Fault::LoseReply, 1),
        (Fault::Refuse(500, "Server Error", ""), 1),
        (
            Fault::Refuse(
                403,
                "You have exceeded a secondary rate limit",
                "retry-after: 0\r\n",
            ),
            1,
        ),
        (
            Fault::Refuse(429, "Too many requests", "retry-after: 3600\r\n"),
            0,
        ),
        (
            Fault::Refuse(403, "Resource not accessible by integration", ""),
            0,
        ),
    ];
    for (fault, comments) in cases {
        let (repo, hub) = recorded();
        hub.fail_once("POST", "comments", fault);
        let ran = Job::pull_request(&hub, &repo, EDIT)
            .act(&green(), &[("comment", "always")])
            .exits(0);
        assert_eq!(
            (hub.comments().len(), ran.out.contains("::warning")),
            (comments, comments == 0)
        );
    }
}

#[test]
fn report_text_stays_text_and_the_token_stays_secret() {
    let (repo, hub) = recorded();
    let words = "##[error]one @everyone &lt;img src=x&gt; [two](http://a.example) www.b.example #12 `three` | :four: \
                 &#10;::notice::five";
    let mut job = Job::pull_request(&hub, &repo, EDIT);
    job.variables.insert("RUNNER_DEBUG", "1".into());
    let ran = job
        .act(
            &junit(&[pay("skipped").replace("boom", words), ship("")]),
            &[],
        )
        .exits(1);
    let log = ran.out + &ran.err;
    assert!(
        log.contains("GitHub") && !log.contains("##[") && !log.contains("token-for-tests"),
        "{log}"
    );
    assert!(
        log.lines()
            .filter(|line| line.trim_start().starts_with("::"))
            .all(|line| line.starts_with("::error file="))
    );
    let comment = &hub.comments()[0];
    assert!(comment.contains("everyone"));
    for live in [
        "@everyone",
        "<img",
        "[two]",
        "http://a",
        "www.b",
        "#12",
        "`three`",
        " | ",
        ":four:",
    ] {
        assert!(!comment.contains(live), "{live} is in {comment}");
    }
}

#[test]
fn many_findings_fit_every_surface() {
    let (repo, _) = many(420);
    let hub = Hub::new(&repo.path);
    hub.fail_once("POST", "check-runs", Fault::LoseReply);
    let ran = Job::pull_request(&hub, &repo, &[])
        .act("", &[("check-name", "Claims")])
        .exits(1);
    assert_eq!(ran.out.matches("::error").count(), 10);
    let comment = &hub.comments()[0];
    let shown = comment.matches("- `not run`").count() - 1; // One entry stands for all.
    assert!(
        comment.contains("420 findings")
            && comment.contains(&format!("Left out for size: {} findings", 420 - shown)),
        "{shown}"
    );
    let state = hub.state();
    let [check] = &state.checks[..] else {
        panic!("not one check run")
    };
    assert_eq!(
        (&check["head_sha"], &check["conclusion"]),
        (&state.pull["head"]["sha"], &json!("failure"))
    );
    assert_eq!(
        check["output"]["annotations"].as_array().unwrap().len(),
        420
    );
}

#[test]
fn named_gates_keep_their_own_comments_and_reports() {
    let (repo, hub) = recorded();
    let job = Job::pull_request(&hub, &repo, EDIT);
    job.act(&red(), &[("name", "billing"), ("only", "pay")])
        .exits(1);
    job.act(
        &red(),
        &[
            ("name", "shipping"),
            ("only", "ship"),
            ("comment", "always"),
        ],
    )
    .exits(0);
    assert_eq!(
        (hub.comments().len(), &*job.outputs()["report"]),
        (2, "claimgate-report/report-shipping.json")
    );
    assert!(
        hub.comments()[1].contains("not gated here") && !hub.comments()[1].contains("Ledger rows")
    );
}

#[test]
fn wrong_inputs_and_the_wrong_event_are_refused() {
    let (repo, hub) = recorded();
    for input in ["fail-on", "comment", "write-back", "require", "selection"] {
        Job::push(&hub, &repo)
            .act(&green(), &[(input, "nevr")])
            .says("::error")
            .refuses(input);
    }
    Job::push(&hub, &repo)
        .act(&green(), &[("token", "a\nb")])
        .refuses("token");
    Job::new(
        &hub,
        &repo,
        "pull_request_target",
        "refs/heads/main",
        json!({}),
    )
    .act(&green(), &[])
    .refuses("workflow_run");
    assert!(hub.state().requests.is_empty());
}

#[test]
fn a_fork_gets_its_verdict_and_then_its_comment() {
    let (repo, hub) = recorded();
    hub.state().read_only = true;
    let job = Job::pull_request(&hub, &repo, EDIT);
    job.act(&red(), &[]).exits(1).says("workflow_run");
    hub.state().read_only = false;
    let head = hub.state().pull["head"]["sha"].as_str().unwrap().to_owned();
    let follow_up = |report: &str, head: &str| {
        Job::after_fork(&hub, &repo, report, head)
            .act("", &[])
            .exits(0)
    };
    let report = job.checkout.read(&job.outputs()["report"]);
    follow_up(&report, &repo.head());
    follow_up(&report.replace(&head, &repo.head()), &head).says("another commit");
    let paths = format!(r#"{{"dirty": [{}""]}}"#, r#""","#.repeat(2_000_000));
    follow_up(&paths, &head).says("limit of 2000000 JSON values");
    follow_up("{}", &head).says("not a Claimgate report");
    assert!(hub.comments().is_empty());

    follow_up(
        &report
            .replace("A payment", "<script>@everyone")
            .replace("https://github.example", "https://evil.example"),
        &head,
    );
    let comment = &hub.comments()[0];
    assert!(
        comment.contains("`failing`")
            && !["<script>", "@everyone", "evil"]
                .iter()
                .any(|live| comment.contains(live)),
        "{comment}"
    );
    assert!(
        hub.state()
            .requests
            .iter()
            .all(|request| request.has_token == (request.route != "/storage"))
    );
    assert_eq!(hub.state().commits, 0);
}

#[test]
fn a_run_that_cannot_judge_takes_back_the_earlier_verdict() {
    let (repo, hub) = recorded();
    Job::pull_request(&hub, &repo, EDIT)
        .act(&green(), &[("comment", "always")])
        .exits(0);
    Job::pull_request(&hub, &repo, EDIT)
        .act("<testsuites>", &[])
        .refuses("truncated");
    assert!(hub.comments()[0].contains("truncated") && !hub.comments()[0].contains("holds"));
}

#[test]
fn no_green_comment_or_check_run_outlives_a_stop() {
    let asked = [("comment", "always"), ("check-name", "claims")];
    for (report, wrong) in [
        ("<testsuite", None),
        (&*green(), Some(("fail-on", "often"))),
    ] {
        let repo = Repo::shop();
        let hub = Hub::new(&repo.path);
        let job = Job::pull_request(&hub, &repo, &[]);
        job.act(&green(), &asked).exits(0);
        job.act(report, &Vec::from_iter(asked.into_iter().chain(wrong)))
            .exits(2);
        let state = hub.state();
        let sent = |key: &str| {
            state
                .requests
                .iter()
                .rev()
                .find_map(|it| it.body[key].as_str())
        };
        assert!(sent("body").unwrap().contains("Claimgate stopped"));
        assert_eq!(sent("conclusion"), Some("failure"));
    }
}

#[test]
fn a_deferred_claim_fails_a_push_only_when_it_does_more_than_wait() {
    let repo = Repo::shop();
    repo.commit(&[(CLAIMS, &shop_claims("", "deferred: true"))]);
    let hub = Hub::new(&repo.path);
    let quick = junit(&[case(SHIP, "test_ships", "")]);
    let nightly = |report: &str| {
        Job::new(&hub, &repo, "schedule", "refs/heads/main", json!({})).act(report, &[])
    };
    Job::push(&hub, &repo).act(&quick, &[]).exits(0);
    nightly(&quick).exits(1);
    nightly(&green()).exits(0);
    repo.commit(&[("shop/pay.py", "PAY = 2\n")]);
    Job::push(&hub, &repo).act(&quick, &[]).exits(0);
    let writes = hub.writes();
    Job::pull_request(&hub, &repo, &[("README.md", "notes\n")])
        .act(&quick, &[])
        .exits(0);
    assert_eq!(hub.writes(), writes, "no comment on what the base had");
    repo.git(&["checkout", "-q", "main"]);
    nightly(&red()).exits(1);
    Job::push(&hub, &repo).act(&quick, &[]).exits(1);
}

#[test]
fn a_checkout_of_the_base_is_no_verdict_on_a_change() {
    let (repo, hub) = recorded();
    let job = Job::pull_request(&hub, &repo, &[]);
    job.checkout
        .git(&["commit", "-q", "--amend", "--allow-empty", "-m", "rebased"]);
    job.act(&green(), &[]).exits(0);
    let mut of_the_base = Job::push(&hub, &repo);
    for name in [
        "GITHUB_EVENT_NAME",
        "GITHUB_EVENT_PATH",
        "GITHUB_SHA",
        "GITHUB_REF",
    ] {
        of_the_base
            .variables
            .insert(name, job.variables[name].clone());
    }
    of_the_base
        .act(&green(), &[])
        .refuses("does not hold the change");
}

#[test]
fn the_guard_cannot_be_switched_off_while_the_base_is_out_of_reach() {
    let (repo, hub) = recorded();
    let job = Job::pull_request(&hub, &repo, &[(CLAIMS, &shop_claims("guard: false", ""))]);
    hub.fail_once("GET", "git/trees", Fault::Refuse(403, "Forbidden", ""));
    job.act(&green(), &[]).exits(2);
}

#[test]
fn a_fork_gets_no_green_comment_from_another_gate_attempt_or_pull_request() {
    let (repo, hub) = recorded();
    let job = Job::pull_request(&hub, &repo, &[]);
    job.act(&green(), &[("comment", "never")]).exits(0);
    let head = hub.state().pull["head"]["sha"].as_str().unwrap().to_owned();
    let report = job.checkout.read(&job.outputs()["report"]);
    let follow_up = |report: &str, name, attempt: u32, conclusion: &str| {
        let job = Job::after_fork(&hub, &repo, report, &head);
        job.edit_event(|event| {
            event["workflow_run"]["run_attempt"] = attempt.into();
            event["workflow_run"]["conclusion"] = conclusion.into();
        });
        job.act("", &[("comment", "always"), ("name", name)])
            .exits(0)
    };
    follow_up(&report, "slow", 1, "failure").says("holds no");
    follow_up(&report, "", 2, "failure").says("earlier one");
    let mut of_another: Value = serde_json::from_str(&report).unwrap();
    of_another["pull_request"] = 8.into();
    follow_up(&of_another.to_string(), "", 1, "success");
    assert!(hub.comments().is_empty());
    follow_up(&report, "", 2, "success");
    assert!(hub.comments()[0].contains('✅'));
}
