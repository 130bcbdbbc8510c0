//! Storing the ledger on a busy repository.

use std::thread;

use crate::support::*;

const BRANCH: &str = "claimgate/ledger";

#[test]
fn a_push_commits_to_the_ledger_branch_even_when_the_gate_fails() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    Job::push(&hub, &repo).act(&red(), &[]).exits(1);
    assert_eq!(hub.outcomes(BRANCH), ["fail", "pass"]);
    assert!(hub.outcomes("main").is_empty());
}

#[test]
fn only_the_default_branch_writes_back() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    Job::new(&hub, &repo, "push", "refs/heads/topic", json!({}))
        .act(&green(), &[])
        .exits(0);
    Job::new(&hub, &repo, "push", "refs/tags/main", json!({}))
        .act(&green(), &[])
        .exits(0);
    Job::new(
        &hub,
        &repo,
        "merge_group",
        "refs/heads/main",
        json!({"merge_group": {"base_sha": repo.head()}}),
    )
    .act(&green(), &[])
    .exits(0);
    Job::pull_request(&hub, &repo, &[])
        .act(&green(), &[("write-back", "commit")])
        .exits(0);
    Job::push(&hub, &repo)
        .act(&green(), &[("write-back", "none")])
        .exits(0);
    let elsewhere = Job::push(&hub, &repo);
    elsewhere.checkout.commit(&[("README.md", "other code\n")]);
    elsewhere
        .act(&green(), &[])
        .exits(0)
        .says("not written back");
    assert_eq!(hub.writes(), 0);
    for (event, report) in [("schedule", green()), ("workflow_dispatch", red())] {
        Job::new(&hub, &repo, event, "refs/heads/main", json!({})).act(&report, &[]);
    }
    assert_eq!(hub.state().commits, 2);
}

#[test]
fn nothing_is_committed_when_nothing_changed() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    for _ in 0..2 {
        Job::push(&hub, &repo).act(&green(), &[]).exits(0);
    }
    assert_eq!(hub.state().commits, 1);
    Job::push(&hub, &repo).act(&red(), &[]).exits(1);
    // An App's token can start a run on the ledger's own commit, which must end there.
    repo.write(LEDGER, &hub.state().ledgers[BRANCH]);
    repo.git(&["add", "-A"]);
    repo.git(&["commit", "-qm", "Record test evidence"]);
    Job::push(&hub, &repo).act(&red(), &[]).exits(1);
    assert_eq!(hub.state().commits, 2);
}

#[test]
fn a_protected_default_branch_refuses_only_commit() {
    for refusal in [
        "Required status check \"test\" is expected.",
        "Missing successful active production deployment.",
    ] {
        let repo = Repo::shop();
        let hub = Hub::new(&repo.path);
        hub.state().protection = Some(refusal);
        Job::push(&hub, &repo).act(&red(), &[]).exits(1);
        assert_eq!(
            (hub.outcomes("main").len(), hub.outcomes(BRANCH).len()),
            (0, 2)
        );
        let reader = Job::pull_request(&hub, &repo, &[]);
        reader.act("", &[]).exits(1);
        assert_eq!(reader.outputs()["failing"], "1");
        Job::push(&hub, &repo)
            .act(&green(), &[("write-back", "commit")])
            .refuses("protected");
    }
}

#[test]
fn a_failed_write_or_an_unreadable_branch_is_an_error() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    hub.state().read_only = true;
    Job::push(&hub, &repo)
        .act(&green(), &[])
        .exits(0)
        .says("::warning");
    let job = Job::push(&hub, &repo);
    job.act(&green(), &[("write-back", "branch")])
        .refuses("contents: write");
    assert_eq!(job.outputs()["verdict"], "fail");
    hub.state().read_only = false;
    for (branch, mode) in [("main", "commit"), (BRANCH, "auto")] {
        hub.state().ledgers = [(branch.into(), "<<<<<<<".into())].into();
        Job::push(&hub, &repo)
            .act(&green(), &[("write-back", mode)])
            .refuses("conflict markers");
        assert_eq!(hub.state().ledgers[branch], "<<<<<<<");
    }
}

#[test]
fn a_rerun_of_an_old_commit_does_not_bury_a_failure() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    let mut old = Job::push(&hub, &repo);
    repo.commit(&[("README.md", "breaks it\n")]);
    Job::push(&hub, &repo).act(&red(), &[]).exits(1);
    old.variables.insert("GITHUB_RUN_ID", "99999".into());
    old.act(&green(), &[]).exits(0);
    assert_eq!(hub.outcomes(BRANCH), ["fail", "pass"]);
}

#[test]
fn thirty_two_jobs_lose_no_row_while_a_fifth_of_requests_fail() {
    let (repo, tests) = many(32);
    let hub = Hub::new(&repo.path);
    let mut random = fastrand::Rng::with_seed(4);
    hub.state().protection = Some("Changes must be made through a pull request.");
    hub.state().faults = Some(Box::new(move |_| match random.u8(..10) {
        0 => Some(Fault::Refuse(500, "Server Error", "")),
        1 => Some(Fault::LoseReply),
        _ => None,
    }));
    let jobs = Vec::from_iter(tests.iter().map(|test| (Job::push(&hub, &repo), test)));
    thread::scope(|scope| {
        for (job, test) in jobs {
            let hub = &hub;
            scope.spawn(move || {
                job.act(
                    &junit(&[case(test, "test_it", "")]),
                    &[("fail-on", "never"), ("selection", "partial")],
                )
                .exits(0);
                assert!(
                    hub.state().ledgers[BRANCH].contains(&format!(r#""source":"{test}""#)),
                    "success without the row stored"
                );
            });
        }
    });
    assert_eq!(hub.outcomes(BRANCH).len(), 32);
}

#[test]
fn a_server_that_never_answers_is_given_up_on() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    hub.state().faults = Some(Box::new(|_| Some(Fault::Hang)));
    Job::push(&hub, &repo)
        .act(&green(), &[])
        .refuses("does not answer");
    assert_eq!(hub.state().requests.len(), 2);
}

#[test]
fn a_revert_that_finishes_first_is_not_buried_by_what_it_reverts() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    Job::push(&hub, &repo).act(&green(), &[]).exits(0);
    repo.commit(&[("README.md", "breaks it\n")]);
    let slow = Job::push(&hub, &repo);
    repo.commit(&[("README.md", "A shop\n")]);
    Job::push(&hub, &repo).act(&green(), &[]).exits(0);
    slow.act(&red(), &[]).exits(1);
    assert_eq!(hub.outcomes(BRANCH), ["pass", "pass"]);
}

#[test]
fn a_smoke_job_does_not_bury_the_full_suites_failure() {
    for smoke_is_first in [false, true] {
        let repo = Repo::shop();
        let hub = Hub::new(&repo.path);
        let mut jobs = [
            (Job::push(&hub, &repo), red()),
            (Job::push(&hub, &repo), junit(&[case(PAY, "test_once", "")])),
        ];
        if smoke_is_first {
            jobs.reverse();
        }
        jobs.iter()
            .for_each(|(job, report)| drop(job.act(report, &[("fail-on", "never")]).exits(0)));
        assert_eq!(hub.outcomes(BRANCH), ["fail", "pass"]);
    }
}

#[test]
fn a_case_on_the_ledger_branch_still_gets_its_failure_while_no_claim_names_it() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    for (test, report) in [(&*format!("{PAY}::test_once"), green()), (SHIP, red())] {
        repo.claim(&[test], "");
        Job::push(&hub, &repo)
            .act(&report, &[("write-back", "branch")])
            .exits(0);
    }
    assert_eq!(hub.outcomes(BRANCH), ["fail", "fail", "pass"]);
}

/// A failure that belongs to no file, beside a pass of the other test.
fn crash() -> String {
    let unplaced = r#"<testcase classname="nowhere" name="boom"><failure/></testcase>"#;
    junit(&[ship(""), unplaced.into()])
}

#[test]
fn an_old_commit_does_not_retire_an_environment_that_is_back_in_use() {
    let repo = Repo::shop();
    repo.commit(&[(CLAIMS, &shop_claims("retired_environments: [gpu]", ""))]);
    let hub = Hub::new(&repo.path);
    let old = Job::push(&hub, &repo);
    repo.commit(&[(CLAIMS, &shop_claims("", ""))]);
    Job::push(&hub, &repo)
        .act(&red(), &[("environment", "gpu")])
        .exits(1);
    old.act(&green(), &[]).exits(0);
    Job::push(&hub, &repo).act(&green(), &[]).exits(1);
}

#[test]
fn a_failure_of_no_file_is_stored_on_a_ledger_commit_until_a_pass_settles_it() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    let nightly = || Job::new(&hub, &repo, "schedule", "refs/heads/main", json!({}));
    repo.git(&["commit", "--allow-empty", "-qm", "Record test evidence"]);
    nightly().act(&green(), &[]).exits(0);
    for _ in 0..2 {
        Job::push(&hub, &repo).act(&crash(), &[]).exits(1);
    }
    assert_eq!(hub.state().commits, 2);
    nightly().act("", &[]).exits(1);
    nightly().act(&green(), &[]).exits(0);
    nightly().act("", &[]).exits(0);
}

#[test]
fn a_failure_is_stored_though_it_cannot_be_shown() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    let mut job = Job::push(&hub, &repo);
    let folder = job.checkout.path.to_str().unwrap().into();
    job.variables.insert("GITHUB_STEP_SUMMARY", folder);
    job.act(&red(), &[]).exits(2);
    assert_eq!(hub.outcomes(BRANCH), ["fail", "pass"]);
}

#[test]
fn a_repository_that_the_token_cannot_see_may_have_a_ledger_branch() {
    let repo = Repo::recorded_shop();
    let hub = Hub::new(&repo.path);
    hub.state().faults = Some(Box::new(|_| Some(Fault::Refuse(404, "Not Found", ""))));
    Job::push(&hub, &repo)
        .act("", &[])
        .refuses("may hold a failure");
}

#[test]
fn only_this_repositorys_branch_is_written_back() {
    let (repo, other) = (Repo::shop(), Repo::shop());
    let (hub, event) = (Hub::new(&repo.path), repo.head());
    for (checked_out, commits) in [(&other, 0), (&repo, 1)] {
        checked_out.commit(&[("README.md", &format!("{commits}"))]);
        let mut job = Job::push(&hub, checked_out);
        job.variables.insert("GITHUB_SHA", event.clone());
        job.act(&green(), &[]).exits(0);
        assert_eq!(hub.state().commits, commits);
    }
}

#[test]
fn a_later_push_does_not_make_a_failure_old() {
    let repo = Repo::recorded_shop();
    let hub = Hub::new(&repo.path);
    let before = json!({"before": repo.head()});
    repo.commit(&[("shop/pay.py", "PAY = 0\n")]);
    let slow = Job::new(&hub, &repo, "push", "refs/heads/main", before);
    repo.commit(&[("README.md", "later\n")]);
    Job::push(&hub, &repo).act(&red(), &[]).exits(1);
    slow.act(&red(), &[("fail-on", "new")]).exits(1);
}

#[test]
fn the_runs_that_ledger_commits_start_come_to_an_end() {
    let other_red = junit(&[pay(""), ship("failure")]);
    let histories = [
        [[green(), red()], [green(), red()]],
        [[red(), red()], [other_red.clone(), other_red]],
    ];
    for (rounds, leaves_a_log) in itertools::iproduct!(&histories, [false, true]) {
        let repo = Repo::shop();
        let hub = Hub::new(&repo.path);
        let mut commits = Vec::new();
        for reports in rounds.iter().cycle().take(4) {
            repo.git(&["commit", "--allow-empty", "-qm", "Record test evidence"]);
            for (name, report) in ["one", "other"].into_iter().zip(reports) {
                let mut job = Job::push(&hub, &repo);
                if leaves_a_log {
                    job.checkout
                        .write("run.log", &job.variables["GITHUB_RUN_ID"]);
                }
                job.variables.insert("GITHUB_JOB", name.into());
                job.act(report, &[]);
            }
            commits.push(hub.state().commits);
        }
        assert!(commits[0] > 0 && commits[1] == commits[3], "{commits:?}");
    }
}
