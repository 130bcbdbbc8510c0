//! Evidence for a release: `attest`, `history`, `max_age` and manual checks.

use regex::Regex;

use crate::support::*;

const STEPS: &str = "checks/till.md";

/// Records a run of the checkout, and commits the ledger.
fn store(repo: &Repo, label: &str, report: &str) -> String {
    repo.pipe(&["record", &format!("{label}=-")], report)
        .exits(0);
    repo.commit(&[])
}

fn change(repo: &Repo, value: u32) -> String {
    repo.commit(&[("shop/pay.py", &format!("PAY = {value}\n"))])
}

fn attest(repo: &Repo, arguments: &[&str]) -> Ran {
    repo.run(&[&["attest", "--format", "json"], arguments].concat())
}

#[track_caller]
fn unproven(ran: &Ran) -> Value {
    ran.json()["predicate"]["failedTests"].take()
}

fn history(repo: &Repo, claim: &str) -> Ran {
    repo.run(&["history", claim, "--format", "json"]).exits(0)
}

fn clone_of(repo: &Repo, options: &[&str]) -> Repo {
    let clone = Repo::empty();
    let address = format!("file://{}", repo.path.display());
    clone.git(&[&["clone", "-q"], options, &[&address, "."]].concat());
    clone
}

/// Changes the year of each `at` in a file.
fn redate(repo: &Repo, file: &str, year: u32) {
    let dates = Regex::new(r#""at": ?"\d{4}"#).unwrap();
    let text = repo.read(file);
    repo.write(file, &*dates.replace_all(&text, format!(r#""at":"{year}"#)));
}

#[test]
fn a_past_commit_is_attested_from_either_ledger() {
    for write_back in ["commit", "branch"] {
        let repo = Repo::shop();
        let hub = Hub::new(&repo.path);
        let push = |report: &str| {
            Job::push(&hub, &repo).act(report, &[("write-back", write_back)]);
            hub.commit_ledgers(&repo);
        };
        let good = repo.head();
        push(&green());
        let bad = change(&repo, 2);
        push(&red());
        let untested = change(&repo, 3);
        change(&repo, 4);
        push(&green());
        let clone = clone_of(&repo, &[]);
        // As a release job has it: at the tag, and without `origin/HEAD`.
        clone.git(&["checkout", "-q", &good]);
        clone.git(&["remote", "set-head", "origin", "-d"]);

        let statement = attest(&clone, &[&good]).exits(0).json();
        assert_eq!(
            statement["subject"][0]["digest"],
            json!({"gitCommit": good})
        );
        let predicate = &statement["predicate"];
        assert_eq!(predicate["result"], "PASSED");
        assert_eq!(predicate["passedTests"], json!(["pay", "ship"]));
        let claims = &predicate["configuration"][0];
        assert_eq!(
            format!("sha256:{}", claims["digest"]["sha256"].as_str().unwrap()),
            claimgate::digest_of(repo.read(CLAIMS).as_bytes()).as_str()
        );
        assert!(
            predicate["url"]
                .as_str()
                .unwrap()
                .contains("/actions/runs/")
        );

        assert_eq!(unproven(&attest(&clone, &[&bad]).exits(1)), json!(["pay"]));
        assert_eq!(
            unproven(&attest(&clone, &[&untested]).exits(1)),
            json!(["pay", "ship"])
        );
        for format in ["text", "markdown", "html"] {
            clone
                .run(&["attest", &bad, "--format", format])
                .exits(1)
                .says("missing for 1 of 2 guarantees");
        }

        clone
            .run(&["show", "--at", &good])
            .exits(0)
            .says("`claimgate attest ");
        assert_eq!(clone.run(&["show", "--at", &untested]).exits(0).err, "");

        let past = history(&clone, "pay");
        assert_eq!(past.column("runs", "outcome"), ["pass", "fail", "pass"]);
        assert_eq!(past.column("runs", "commit")[1], bad);
    }
}

#[test]
fn the_latest_run_counts_unless_it_passes_over_a_failure() {
    let repo = Repo::shop();
    let release = repo.head();
    for (report, code) in [
        (green(), 0),
        (red(), 1),
        (junit(&[pay("skipped")]), 1),
        (junit(&[case(PAY, "test_once", "")]), 1),
        (green(), 0),
    ] {
        store(&repo, "default", &report);
        attest(&repo, &[&release]).exits(code);
    }
    assert_eq!(repo.run(&["show", "--at", "HEAD"]).exits(0).err, "");
}

#[test]
fn a_revert_answers_for_the_old_failures_of_its_code() {
    let repo = Repo::shop();
    store(&repo, "windows", &red());
    change(&repo, 2);
    store(&repo, "windows", &green());
    for value in 3..70 {
        change(&repo, value);
    }
    let revert = change(&repo, 1);
    store(&repo, "linux", &green());
    assert_eq!(
        unproven(&attest(&repo, &[&revert]).exits(1)),
        json!(["pay"])
    );
}

#[test]
fn only_committed_passes_of_reviewed_branches_count() {
    let repo = Repo::shop();
    let release = repo.head();
    repo.git(&["checkout", "-qb", "topic"]);
    repo.record(&green());
    attest(&repo, &[&release])
        .exits(1)
        .says("once it is committed");
    repo.commit(&[]);
    repo.git(&["checkout", "-q", "main"]);
    attest(&repo, &[&release]).exits(1);
    repo.git(&["merge", "-q", "topic"]);
    attest(&repo, &[&release]).exits(0);
    repo.record(&red());
    attest(&repo, &[&release]).exits(1);
}

#[test]
fn a_run_with_a_stray_file_proves_nothing_and_says_why() {
    let repo = Repo::shop();
    let release = repo.head();
    repo.write("stray.log", "");
    repo.record(&green());
    std::fs::remove_file(repo.path.join("stray.log")).unwrap();
    repo.commit(&[]);
    repo.run(&["attest", &release])
        .exits(1)
        .says("uncommitted changes: stray.log");
}

#[test]
fn rows_without_fingerprints_in_an_indented_ledger_count_by_their_commit() {
    let repo = Repo::shop();
    let release = repo.head();
    repo.record(&green());
    let mut ledger: Value = serde_json::from_str(&repo.read(LEDGER)).unwrap();
    for row in ledger["executions"].as_array_mut().unwrap() {
        let fields = row.as_object_mut().unwrap();
        fields.retain(|name, _| !["tree", "inputs", "committed_at"].contains(&name.as_str()));
    }
    repo.commit(&[(LEDGER, &serde_json::to_string_pretty(&ledger).unwrap())]);
    let later = change(&repo, 2);
    attest(&repo, &[&release]).exits(0);
    attest(&repo, &[&later]).exits(1);
}

#[test]
fn reports_count_only_for_the_code_that_is_checked_out() {
    let repo = Repo::shop();
    let (release, report) = (repo.head(), repo.outside("junit.xml", green()));
    attest(&repo, &[&release, &report]).exits(0);
    repo.run(&["stamp", &report]).exits(0);
    redate(&repo, &format!("{report}.stamp.json"), 2020);
    store(&repo, "default", &red());
    repo.git(&["checkout", "-q", &release]);
    // The stamped pass is older than the failure.
    attest(&repo, &[&release, &report]).exits(1);
    change(&repo, 2);
    attest(&repo, &[&release, &report]).refuses("check out");
}

#[test]
fn missing_history_is_named_and_is_never_a_pass() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    let release = change(&repo, 5);
    for (report, label) in [(red(), "windows"), (green(), "linux")] {
        Job::push(&hub, &repo).act(&report, &[("write-back", "branch"), ("environment", label)]);
        hub.commit_ledgers(&repo);
    }
    attest(&repo, &["v9"]).refuses("`v9` is not a commit");
    attest(&repo.shallow_clone(), &[&release])
        .exits(1)
        .says("this clone is shallow");
    let tips_only = clone_of(&repo, &["--depth=1", "--no-single-branch"]);
    attest(&tips_only, &[&release]).refuses("may be missing");
    change(&repo, 2);
    attest(&repo.shallow_clone(), &[&release]).refuses("shallow");

    repo.commit(&[(
        CLAIMS,
        &shop_claims("", "").replace("guaranteed", "advisory"),
    )]);
    attest(&repo, &["HEAD"]).refuses("nothing to attest");
}

#[test]
fn an_unreadable_ledger_stops_an_attestation_only_if_it_could_hold_its_runs() {
    let repo = Repo::recorded_shop();
    let (release, ledger) = (repo.head(), repo.read(LEDGER));
    let broken = repo.commit(&[(LEDGER, "<<<<<<< ours\n")]);
    repo.commit(&[(LEDGER, &ledger)]);
    let named = format!("{LEDGER} at {}", &broken[..7]);
    attest(&repo, &[&release]).refuses(&named);
    let next = change(&repo, 2);
    store(&repo, "default", &green());
    attest(&repo, &[&next]).exits(0).says(&named);
    assert_eq!(
        history(&repo, "pay").says(&named).column("runs", "outcome"),
        ["pass", "pass"]
    );
}

#[test]
fn a_recent_commit_is_attested_without_reading_old_ledgers() {
    let repo = Repo::shop();
    let broken = repo.commit(&[(LEDGER, "not a ledger")]);
    repo.git(&["rm", "-q", LEDGER]);
    for value in 2..60 {
        change(&repo, value);
    }
    store(&repo, "default", &green());
    assert!(!attest(&repo, &["HEAD"]).exits(0).out.contains(&broken[..7]));
    history(&repo, "pay").says(&broken[..7]);
}

#[test]
fn history_lists_results_amendments_and_edits() {
    let repo = Repo::shop();
    store(&repo, "default", &red());
    store(&repo, "linux", &junit(&[pay("flakyFailure")]));
    let reworded = shop_claims("", "").replace("made once", "made at most once");
    repo.git(&["checkout", "-qb", "topic"]);
    repo.commit(&[(CLAIMS, "claims: [")]);
    let edit = repo.commit(&[
        (CLAIMS, &reworded),
        (
            ".claimgate/amendments/a.yaml",
            "reason: Retries\ncovers: {pay: 3f9a1c0b22d4}\n",
        ),
        (
            ".claimgate/amendments/b.yaml",
            "reason: Other\ncovers: {ship: 3f9a1c0b22d4}\n",
        ),
    ]);
    repo.git(&["checkout", "-q", "main"]);
    change(&repo, 2);
    repo.git(&["merge", "-q", "--no-ff", "-m", "merge", "topic"]);
    repo.git(&["rm", "-qr", ".claimgate/amendments"]);
    repo.commit(&[]);
    repo.record(&junit(&[pay("skipped")]));

    let past = history(&repo, "pay");
    assert_eq!(past.column("runs", "outcome"), ["skip", "pass", "fail"]);
    assert_eq!(past.column("amendments", "reason"), ["Retries"]);
    assert_eq!(past.column("edits", "kind"), ["reworded", "added"]);
    assert_eq!(past.column("edits", "commit")[0], edit);
    let ran = repo.run(&["history", "pay"]).exits(0);
    ran.says("3 results: 1 failed (50%), 1 passed only on a retry (50%)");
    repo.run(&["history", "pai"])
        .refuses("the nearest are: pay");

    let shallow = history(&repo.shallow_clone(), "pay").says("has no history before");
    assert!(shallow.column("edits", "kind").is_empty());
}

#[test]
fn a_pass_expires_and_a_new_run_renews_it() {
    let repo = Repo::shop();
    repo.commit(&[(CLAIMS, &shop_claims("max_age: 9999w", "max_age: 30d"))]);
    repo.record(&green());
    repo.check(&[]).exits(0);
    redate(&repo, LEDGER, 2020);
    repo.commit(&[]);
    let expired = repo.check(&[]).exits(1);
    assert_eq!(expired.states(), ["stale", "proven"]);
    assert_eq!(expired.column("findings", "kind"), ["expired"]);
    assert_eq!(unproven(&attest(&repo, &["HEAD"]).exits(1)), json!(["pay"]));
    repo.check_report(green()).exits(0);
    redate(&repo, LEDGER, 2999);
    repo.check(&[]).exits(1).says("in the future");
}

#[test]
fn recording_an_old_stamped_report_again_does_not_renew_it() {
    let repo = Repo::shop();
    repo.commit(&[(CLAIMS, &shop_claims("max_age: 30d", ""))]);
    repo.write("junit.xml", green());
    repo.run(&["stamp", "junit.xml"]).exits(0);
    repo.check(&["junit.xml"]).exits(0);
    redate(&repo, "junit.xml.stamp.json", 2020);
    repo.check(&["junit.xml"]).exits(1);
    repo.run(&["record", "junit.xml"]).exits(0);
    assert_eq!(
        repo.check(&[]).column("findings", "kind"),
        ["expired", "expired"]
    );
}

#[test]
fn a_nightly_pass_of_the_same_commit_is_written_back_when_passes_expire() {
    for (top, commits) in [("", 1), ("max_age: 2d", 2)] {
        let repo = Repo::shop();
        repo.commit(&[(CLAIMS, &shop_claims(top, ""))]);
        let hub = Hub::new(&repo.path);
        for _ in 0..2 {
            let nightly = Job::new(&hub, &repo, "schedule", "refs/heads/main", json!({}));
            nightly.act(&green(), &[("write-back", "branch")]).exits(0);
        }
        assert_eq!(hub.state().commits, commits);
    }
}

fn till() -> Repo {
    let claims = format!(
        "version: 2\nclaims:
  - {{id: till, claim: The till opens, status: guaranteed, test: {STEPS}, implementation: till.c}}\n"
    );
    Repo::new(&[
        (STEPS, "Open the till\n"),
        ("till.c", "1\n"),
        (CLAIMS, &claims),
    ])
}

fn check_by_hand(repo: &Repo, result: &str) -> Ran {
    repo.run(&["record", "--manual", result, "--by", "Night shift"])
}

#[test]
fn a_manual_check_is_marked_everywhere_and_goes_stale() {
    let repo = till();
    let advice = "claimgate record --manual checks/till.md=pass --by NAME";
    repo.run(&["check"]).exits(1).says(advice);
    check_by_hand(&repo, "checks/till.md=fail").exits(0);
    assert_eq!(repo.check(&[]).states(), ["failing"]);
    check_by_hand(&repo, "./checks/till.md=PASS").exits(0);
    repo.commit(&[]);
    assert_eq!(repo.check(&[]).exits(0).json()["claims"][0]["manual"], true);
    for command in [
        "check",
        "show",
        "show --format markdown",
        "show --format html",
        "explain till",
        "history till",
        "attest HEAD",
        "attest HEAD --format json",
    ] {
        let arguments: Vec<&str> = command.split(' ').collect();
        repo.run(&arguments)
            .exits(0)
            .says("manual")
            .says("Night shift");
    }
    repo.run(&["show", "--format", "badge"]).says("1 manual");
    let hub = Hub::new(&repo.path);
    let job = Job::push(&hub, &repo);
    job.act("", &[]).exits(0);
    assert!(job.summary().contains("manual checks: till by Night shift"));

    repo.commit(&[("till.c", "2\n")]);
    assert_eq!(repo.check(&[]).exits(1).says(advice).states(), ["stale"]);
    // A script that runs the plan must not record a check that nobody made.
    assert_eq!(repo.run(&["plan"]).exits(0).out, "");
}

#[test]
fn a_mistyped_manual_check_records_nothing() {
    let repo = till();
    let passed = "checks/till.md=pass";
    check_by_hand(&repo, "checks/til.md=pass").refuses("the nearest are: checks/till.md");
    check_by_hand(&repo, "checks/till.md=good").refuses("pass, fail or skip");
    check_by_hand(&repo, STEPS).refuses("TEST=RESULT");
    repo.run(&["record", "--manual", passed]).refuses("--by");
    repo.run(&["record", "--manual", passed, "--by", " "])
        .refuses("empty");
    repo.run(&["record", "junit.xml", "--by", "Me"])
        .refuses("--by");
    repo.run(&[
        "record", "--manual", passed, "--manual", passed, "--by", "Me",
    ])
    .refuses("twice");
    repo.run(&["record"]).refuses("REPORT");
    assert!(!repo.path.join(LEDGER).exists());
}

#[test]
fn the_badge_is_narrow_and_says_whether_the_gate_holds() {
    let repo = Repo::shop();
    let widths = Regex::new(r#"width="(\d+)""#).unwrap();
    for (report, verdict) in [(green(), ">gate holds<"), (red(), ">gate fails<")] {
        repo.record(&report);
        let badge = repo.run(&["show", "--format", "badge"]).says(verdict).out;
        let width = &widths.captures(&badge).unwrap()[1];
        assert!(width.parse::<u32>().unwrap() < 250);
    }
}

#[test]
fn a_run_that_a_later_commits_has_overtaken_still_counts_for_its_own() {
    for (report, code) in [(green(), 0), (red(), 1)] {
        let repo = Repo::shop();
        let (hub, release) = (Hub::new(&repo.path), repo.head());
        let slow = Job::push(&hub, &repo);
        Job::push(&hub, &repo)
            .act(&junit(&[ship("")]), &[])
            .exits(1);
        hub.commit_ledgers(&repo);
        change(&repo, 2);
        Job::push(&hub, &repo).act(&green(), &[]).exits(0);
        slow.act(&report, &[]).exits(code);
        assert_eq!(hub.outcomes("claimgate/ledger"), ["pass", "pass"]);
        hub.commit_ledgers(&repo);
        let clone = clone_of(&repo, &[]);
        attest(&clone, &[&release]).exits(code);
        assert_eq!(history(&clone, "pay").column("runs", "outcome").len(), 2);
    }
}

#[test]
fn an_overtaken_failure_counts_though_a_ledger_commit_started_its_run() {
    let repo = Repo::shop();
    let (hub, release) = (Hub::new(&repo.path), repo.head());
    Job::push(&hub, &repo).act(&green(), &[]).exits(0);
    hub.commit_ledgers(&repo);
    repo.git(&["commit", "--allow-empty", "-qm", "Record test evidence"]);
    let (passing, failing) = (Job::push(&hub, &repo), Job::push(&hub, &repo));
    change(&repo, 2);
    Job::push(&hub, &repo).act(&green(), &[]).exits(0);
    passing.act(&green(), &[]).exits(0);
    assert_eq!(hub.state().commits, 2);
    failing.act(&red(), &[]).exits(1);
    hub.commit_ledgers(&repo);
    attest(&clone_of(&repo, &[]), &[&release]).exits(1);
}

#[test]
fn no_tree_is_attested_that_check_fails_on_the_same_reports() {
    let repo = Repo::shop();
    store(&repo, "linux", &green());
    change(&repo, 2);
    let linux = repo.outside("linux.xml", junit(&[pay("skipped"), ship("")]));
    let mac = repo.outside("mac.xml", green());
    let (linux, mac) = (format!("linux={linux}"), format!("mac={mac}"));
    repo.check(&[&linux, &mac]).exits(1);
    attest(&repo, &["HEAD", &linux, &mac]).exits(1);
    attest(&repo, &["HEAD", &mac]).exits(0);
}

#[test]
fn a_failure_beside_a_stray_file_counts_for_every_commit_of_its_code() {
    let unplaced = r#"<testcase classname="nowhere" name="boom"><failure/></testcase>"#;
    for report in [red(), junit(&[unplaced.into()])] {
        let repo = Repo::shop();
        let release = repo.head();
        store(&repo, "default", &green());
        redate(&repo, LEDGER, 2020);
        repo.commit(&[]);
        attest(&repo, &["HEAD"]).exits(0);
        repo.write("core", "");
        repo.record(&report);
        std::fs::remove_file(repo.path.join("core")).unwrap();
        for _ in ["uncommitted", "committed"] {
            repo.check(&[]).exits(1);
            attest(&repo, &["HEAD"]).exits(1);
            attest(&repo, &[&release]).exits(1);
            repo.commit(&[]);
        }
    }
}

#[test]
fn each_version_of_an_amendment_is_listed() {
    let (repo, file) = (Repo::shop(), ".claimgate/amendments/a.yaml");
    let amendment = |reason| format!("reason: '{reason}'\ncovers: {{pay: 3f9a1c0b22d4}}\n");
    repo.git(&["checkout", "-qb", "topic"]);
    for reason in ["", "wip", "Retries"] {
        repo.commit(&[(file, &amendment(reason))]);
    }
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "-m", "merge", "topic"]);
    repo.commit(&[(file, &amendment("Edited"))]);
    let reasons = history(&repo, "pay").column("amendments", "reason");
    assert_eq!(reasons, ["Edited", "Retries", "wip"]);
}

#[test]
fn a_late_pass_is_not_kept_when_nothing_shows_that_it_was_whole() {
    let repo = Repo::shop();
    let hub = Hub::new(&repo.path);
    let slow = Job::push(&hub, &repo);
    repo.commit(&[(SHIP, "def test_ships(): assert 1\n")]);
    Job::push(&hub, &repo).act(&green(), &[]).exits(0);
    slow.act(&junit(&[ship("")]), &[]);
    assert_eq!(hub.state().commits, 1);
}

#[test]
fn an_uncommitted_skip_counts_against_an_attestation_as_it_does_in_check() {
    let repo = Repo::shop();
    store(&repo, "default", &green());
    redate(&repo, LEDGER, 2020);
    repo.commit(&[]);
    repo.record(&junit(&[pay("skipped")]));
    repo.check(&[]).exits(1);
    attest(&repo, &["HEAD"]).exits(1);
}
