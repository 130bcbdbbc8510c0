//! A job that changes its checkout has still tested its commit. A developer's edit is other code.

use std::time::{Duration, SystemTime};

use crate::support::*;

/// What a job does to its checkout.
#[derive(Clone, Copy, Debug)]
enum Writes {
    Nothing,
    Before(&'static str),
    AfterItsReport(&'static str),
}
use Writes::*;

const LOG: Writes = Before("run.log");
const BADGE: Writes = AfterItsReport("README.md");

struct Shop {
    repo: Repo,
    hub: Hub,
}

impl Shop {
    fn of(repo: Repo) -> Self {
        let hub = Hub::new(&repo.path);
        Self { repo, hub }
    }

    fn job(&self, workflow: &str) -> Job {
        let mut job = Job::push(&self.hub, &self.repo);
        job.variables.insert("GITHUB_WORKFLOW", workflow.into());
        job
    }

    fn act(&self, workflow: &str, writes: Writes, report: &str) -> Ran {
        let ran = act(&self.job(workflow), writes, report);
        self.hub.commit_ledgers(&self.repo);
        ran
    }

    /// A developer's clone, which sees the ledger branch.
    fn clone(&self) -> Repo {
        self.hub.commit_ledgers(&self.repo);
        let clone = Repo::empty();
        clone.git(&["clone", "-q", self.repo.path.to_str().unwrap(), "."]);
        clone
    }

    /// `check` and `attest` must agree.
    #[track_caller]
    fn exits(&self, code: i32) {
        let clone = self.clone();
        clone.check(&[]).exits(code);
        clone.run(&["attest", "HEAD"]).exits(code);
    }
}

fn act(job: &Job, writes: Writes, report: &str) -> Ran {
    job.checkout.write("results/junit.xml", report);
    if let Before(file) | AfterItsReport(file) = writes {
        let text = format!("# {}\n", job.variables["GITHUB_RUN_ID"]);
        let old = std::fs::read_to_string(job.checkout.path.join(file));
        job.checkout.write(file, old.unwrap_or_default() + &text);
        shift(&job.checkout, file, matches!(writes, AfterItsReport(_)));
    }
    job.act("", &[("reports", "results/*.xml")])
}

/// Dates a file well before, or well after, a report that was just written.
fn shift(repo: &Repo, file: &str, is_later: bool) {
    let (now, gap) = (SystemTime::now(), Duration::from_secs(60));
    let file = std::fs::File::open(repo.path.join(file)).unwrap();
    let at = if is_later { now + gap } else { now - gap };
    file.set_modified(at).unwrap();
}

#[test]
fn what_a_job_changed_or_left_behind_does_not_let_another_job_bury_its_failure() {
    let skipped = junit(&[pay("skipped"), ship("")]);
    for (oldest, newest) in [
        (LOG, Nothing),
        (Nothing, LOG),
        (LOG, LOG),
        (Before("README.md"), Nothing),
        (BADGE, Nothing),
        (Nothing, BADGE),
    ] {
        let shop = Shop::of(Repo::shop());
        shop.act("oldest", oldest, &red()).exits(1);
        shop.act("newest", newest, &green()).exits(1);
        assert_eq!(shop.hub.outcomes("claimgate/ledger"), ["fail", "pass"]);
        shop.act("oldest", oldest, &skipped).exits(1);
        // A commit of the ledger alone has the same code.
        shop.repo
            .git(&["commit", "--allow-empty", "-qm", "Nothing"]);
        shop.act("newest", newest, &green()).exits(1);
        shop.act("oldest", oldest, &green()).exits(0);
        shop.act("newest", newest, &green()).exits(0);
        assert_eq!(shop.hub.outcomes("claimgate/ledger"), ["pass", "pass"]);
    }
}

#[test]
fn a_second_jobs_failure_is_stored_though_it_rewrote_a_file_after_its_report() {
    let shop = Shop::of(Repo::shop());
    shop.act("one", Nothing, &red()).exits(1);
    shop.act("other", BADGE, &red()).exits(1);
    shop.act("one", Nothing, &green()).exits(1);
    shop.exits(1);
}

#[test]
fn a_failure_with_a_pinned_input_stops_check_and_attest_alike() {
    let repo = Repo::shop();
    let claims = shop_claims("inputs: requirements.txt", "");
    repo.commit(&[(CLAIMS, &claims), ("requirements.txt", "lib>=1\n")]);
    let (shop, pins) = (Shop::of(repo), Before("requirements.txt"));
    shop.act("oldest", pins, &red()).exits(1);
    shop.act("newest", Nothing, &green()).exits(1);
    shop.exits(1);
    shop.act("oldest", pins, &green()).exits(0);
    shop.act("newest", Nothing, &green()).exits(0);
    shop.exits(0);
}

#[test]
fn a_job_repairs_its_failure_though_it_leaves_a_log_or_a_badge() {
    for writes in [LOG, BADGE] {
        let shop = Shop::of(Repo::shop());
        shop.act("oldest", Nothing, &red()).exits(1);
        shop.act("oldest", writes, &green()).exits(0);
        shop.act("newest", Nothing, &green()).exits(0);
        shop.exits(0);
    }
}

#[test]
fn a_commit_is_not_attested_because_the_job_that_failed_on_it_passed_with_a_patch() {
    let shop = Shop::of(Repo::shop());
    shop.act("oldest", Nothing, &red()).exits(1);
    shop.act("newest", Nothing, &green()).exits(1);
    shop.act("oldest", Before("shop/pay.py"), &green());
    shop.act("newest", Nothing, &green());
    shop.clone().run(&["attest", "HEAD"]).exits(1);
}

#[test]
fn a_repaired_failure_stays_repaired_when_its_job_later_upgrades_an_input() {
    let shop = Shop::of(Repo::shop());
    shop.act("ci", Nothing, &red()).exits(1);
    shop.act("ci", Nothing, &green()).exits(0);
    shop.act("ci", Before("shop/pay.py"), &green()).exits(0);
    shop.act("other", Nothing, &green()).exits(0);
    shop.exits(0);
}

#[test]
fn a_rerun_of_a_failed_commit_sees_its_failure_after_the_branch_has_moved_on() {
    for writes in [Nothing, LOG] {
        let shop = Shop::of(Repo::recorded_shop());
        shop.repo.commit(&[("README.md", "Our shop\n")]);
        let rerun = shop.job("newest");
        shop.act("oldest", Nothing, &red()).exits(1);
        shop.repo.commit(&[("shop/pay.py", "PAY = 2\n")]);
        shop.act("newest", Nothing, &green()).exits(0);
        act(&rerun, writes, &green()).exits(1);
    }
}

#[test]
fn a_failure_that_arrived_after_its_fix_comes_back_with_the_revert() {
    let shop = Shop::of(Repo::shop());
    let slow = shop.job("oldest");
    shop.repo.commit(&[("shop/pay.py", "PAY = 2\n")]);
    shop.act("oldest", Nothing, &green()).exits(0);
    act(&slow, Nothing, &red()).exits(1);
    shop.repo.commit(&[("shop/pay.py", "PAY = 1\n")]);
    shop.act("newest", Nothing, &green()).exits(1);
    shop.exits(1);
}

#[test]
fn a_developers_fix_of_a_commit_that_failed_in_ci_counts_after_a_further_edit() {
    let shop = Shop::of(Repo::shop());
    shop.act("ci", Nothing, &red()).exits(1);
    let clone = shop.clone();
    clone.write("shop/pay.py", "PAY = 2\n");
    let report = clone.outside("junit.xml", green());
    clone.write("README.md", "Our shop\n");
    shift(&clone, "README.md", true);
    clone.check(&[&report]).exits(0);
    let in_an_agents_shell = clone.command(&["check", &report]).env("CI", "1").output();
    Ran::from(in_an_agents_shell.unwrap()).exits(0);
}

#[test]
fn a_doubt_from_ci_that_a_developer_has_settled_stays_settled_after_a_further_edit() {
    let repo = Repo::shop();
    repo.commit(&[("old/test_pay.py", "def test_once(): pass\n")]);
    let shop = Shop::of(repo);
    let ambiguous = junit(&[case("test_pay.py", "test_once", "failure"), ship("")]);
    shop.act("ci", Nothing, &ambiguous).exits(1);
    let clone = shop.clone();
    clone.write("shop/pay.py", "PAY = 2\n");
    // Rows are dated to the second.
    std::thread::sleep(Duration::from_millis(1100));
    clone.record(&green());
    clone.write("README.md", "Our shop\n");
    clone.check(&[]).exits(0);
}
