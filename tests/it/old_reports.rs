//! A report is a run of the code that was there when it was written.

use std::time::{Duration, SystemTime};

use crate::support::*;

const HOUR: Duration = Duration::from_secs(3600);

fn date(path: impl AsRef<std::path::Path>, age: Duration) {
    let file = std::fs::File::open(path).unwrap();
    file.set_modified(SystemTime::now() - age).unwrap();
}

/// A shop whose files are a day older than its report.
fn shop_with_a_report(top: &str, age: Duration) -> (Repo, String) {
    let repo = Repo::shop();
    repo.commit(&[(CLAIMS, &shop_claims(top, ""))]);
    for file in repo.git(&["ls-files"]).lines() {
        date(repo.path.join(file), age + 24 * HOUR);
    }
    let report = repo.outside("junit.xml", green());
    date(&report, age);
    (repo, report)
}

#[test]
fn a_pass_from_before_an_edit_is_stale_and_is_not_recorded_or_stamped() {
    let (repo, report) = shop_with_a_report("", HOUR);
    assert_eq!(repo.check(&[&report]).states(), ["proven", "proven"]);
    repo.commit(&[(PAY, "def test_once(): assert 0\ndef test_twice(): pass\n")]);
    let ran = repo.check(&[&report]).exits(1).says("was written before");
    assert_eq!(ran.states(), ["stale", "inputs_unchanged"]);
    repo.run(&["stamp", &report]).refuses(PAY);
    repo.run(&["record", &report])
        .exits(0)
        .says("no pass is recorded");
    assert_eq!(repo.check(&[]).states(), ["not_run", "inputs_unchanged"]);
    repo.run(&["attest", "HEAD", &report]).exits(1);
}

#[test]
fn a_deletion_ages_a_report_and_a_folders_time_does_not() {
    let (repo, report) = shop_with_a_report("inputs: shop", HOUR);
    repo.write("shop/scratch", "");
    std::fs::remove_file(repo.path.join("shop/scratch")).unwrap();
    repo.check(&[&report]).exits(0);
    std::fs::remove_file(repo.path.join("shop/ship.py")).unwrap();
    assert_eq!(repo.check(&[&report]).states()[0], "stale");
}

#[test]
fn a_stamp_remembers_what_changed_before_it_was_made() {
    let (repo, report) = shop_with_a_report("", HOUR);
    repo.commit(&[("README.md", "reworded\n")]);
    repo.run(&["stamp", &report]).exits(0);
    assert_eq!(repo.check(&[&report]).states(), ["inputs_unchanged"; 2]);
}

#[test]
fn an_old_pass_does_not_bury_a_newer_failure() {
    for edit in [&[][..], &[("README.md", "reworded\n")]] {
        let (repo, report) = shop_with_a_report("", HOUR);
        repo.commit(edit);
        repo.record(&red());
        repo.run(&["record", &report]).exits(0);
        assert_eq!(repo.check(&[]).states()[0], "failing");
    }
}

#[test]
fn a_report_is_as_old_as_its_file() {
    let (repo, report) = shop_with_a_report("max_age: 1d", 48 * HOUR);
    assert_eq!(
        repo.check(&[&report]).column("findings", "kind"),
        ["expired"; 2]
    );
}

#[test]
fn a_fresh_checkout_and_the_claims_file_age_nothing() {
    let (repo, report) = shop_with_a_report("", HOUR);
    assert_eq!(
        repo.shallow_clone().check(&[&report]).states(),
        ["proven"; 2]
    );
    repo.run(&["add", SHIP, "It ships twice"]).exits(0);
    repo.check(&[&report]).exits(0);
}

#[test]
fn in_ci_what_a_later_step_writes_ages_nothing() {
    let (repo, report) = shop_with_a_report("", HOUR);
    repo.write("shop/pay.py", "PAY = 1\n");
    repo.write("shop/coverage.xml", "<coverage/>");
    let mut check = repo.command(&["check", &report]);
    Ran::from(check.env("CI", "true").output().unwrap()).exits(0);
    repo.check(&[&report]).exits(1);
}

#[test]
fn a_report_from_before_an_imported_module_was_deleted_proves_nothing() {
    let repo = Repo::new(&[
        (
            CLAIMS,
            "version: 2\nclaims:\n  - {id: a, claim: A, status: guaranteed, test: app/test_a.py}\n",
        ),
        ("app/pyproject.toml", ""),
        ("app/test_a.py", "import rates\ndef test_a(): pass\n"),
        ("lib/pyproject.toml", ""),
        ("lib/rates.py", ""),
    ]);
    let report = repo.outside("junit.xml", junit(&[case("app/test_a.py", "test_a", "")]));
    for file in repo.git(&["ls-files"]).lines() {
        date(repo.path.join(file), 2 * HOUR);
    }
    date(&report, HOUR);
    repo.check(&[&report]).exits(0);
    std::fs::remove_file(repo.path.join("lib/rates.py")).unwrap();
    assert_eq!(repo.check(&[&report]).exits(1).states(), ["stale"]);
}
