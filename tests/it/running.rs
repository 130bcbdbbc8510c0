//! `run` and `break`, with a shell suite as the real runner. The user's files come first.

use std::{
    fs,
    process::{Child, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use crate::support::*;

const CODE: &str = "shop/refund.sh";
const SOUND: &str = "refund() {\n  if [ \"$1\" = paid ]; then echo 0; else echo 5; fi\n}\n";
const TEST: &str = "test/cases/once.sh";
const STRICT: &str = ". shop/refund.sh\n[ \"$(refund paid)\" = 0 ]\n";
const SUITE: &str = r#"for name in "$@"; do
  if sh "test/cases/$name.sh" >&2; then result=ok; else result=fail; fi
  printf '%s\t%s\n' "$name" "$result"
done
"#;

fn claims(breaks: &[Value]) -> String {
    let claim = format!(
        "  - id: once\n    claim: A refund is paid once\n    status: guaranteed\n    test: {TEST}\n"
    );
    match breaks {
        [] => format!("version: 2\nclaims:\n{claim}"),
        _ => format!(
            "version: 2\nclaims:\n{claim}    breaks: {}\n",
            json!(breaks)
        ),
    }
}

fn edit(with: &str) -> Value {
    json!({"file": CODE, "replace": "echo 0", "with": with})
}

fn till(breaks: &[Value]) -> Repo {
    Repo::new(&[
        (CLAIMS, &claims(breaks)),
        (CODE, SOUND),
        (TEST, STRICT),
        ("test/run.sh", SUITE),
    ])
}

fn run(repo: &Repo, options: &[&str]) -> Ran {
    repo.run(&[&["run", "--format", "json"], options].concat())
}

fn results(ran: &Ran) -> Vec<Value> {
    let breaks = ran.json()["claims"][0]["breaks"].clone();
    Vec::from_iter(
        breaks
            .as_array()
            .unwrap()
            .iter()
            .map(|it| it["result"].clone()),
    )
}

#[track_caller]
fn assert_untouched(repo: &Repo) {
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

/// A run that has made its break, and stays there until the returned file is removed.
fn held_in_its_trial(repo: &Repo) -> (Child, String) {
    let hold = repo.outside("hold", "");
    let with = format!("echo x >{hold}; while [ -e {hold} ]; do sleep 0.05; done");
    repo.write(CLAIMS, claims(&[edit(&with)]));
    repo.git(&["commit", "-qm", "break", CLAIMS]);
    let mut command = repo.command(&["run"]);
    let child = command
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let start = Instant::now();
    while fs::read(&hold).unwrap().is_empty() {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "the break was never tried"
        );
        sleep(Duration::from_millis(10));
    }
    (child, hold)
}

fn signal(child: Child, name: &str) -> Ran {
    let kill = format!("kill -{name} {}", child.id());
    assert!(
        isolated("sh", ".".as_ref())
            .args(["-c", &kill])
            .status()
            .unwrap()
            .success()
    );
    child.wait_with_output().unwrap().into()
}

#[test]
fn it_starts_only_what_has_no_current_pass() {
    let repo = till(&[]);
    let log = repo.outside("log", "");
    repo.commit(&[(TEST, &format!("echo >>{log}\n{STRICT}"))]);
    let (out, starts) = (format!("{log}-results"), || fs::read(&log).unwrap().len());
    assert_eq!(run(&repo, &["--out", &out]).exits(0).states(), ["proven"]);
    assert_untouched(&repo);
    repo.run(&["record", &out]).exits(0);
    run(&repo, &["--out", &out]).exits(0);
    repo.check(&[&out]).exits(0);
    assert_eq!(starts(), 1);
    run(&repo, &["--all"]).exits(0);
    run(&repo, &["once"]).exits(0);
    assert_eq!(starts(), 3);
    run(&repo, &["onc"]).refuses("onc");
    repo.write(CODE, SOUND.replace("echo 0", "echo 5"));
    assert_eq!(run(&repo, &[]).exits(1).states(), ["failing"]);
}

#[test]
fn a_deferred_claim_runs_only_when_it_is_named() {
    let repo = till(&[]);
    repo.commit(&[(CLAIMS, &(claims(&[]) + "    deferred: true\n"))]);
    assert_eq!(run(&repo, &["--all"]).states(), ["not_run"]);
    assert_eq!(run(&repo, &["test/**"]).states(), ["proven"]);
}

#[test]
fn a_command_that_crashes_hangs_or_is_missing_proves_nothing() {
    let repo = till(&[]);
    repo.commit(&[(
        "test/run.sh",
        &format!("{SUITE}echo '::error::boom' >&2; exit 3\n"),
    )]);
    let ran = run(&repo, &[]).exits(1).says("│ ::error::boom");
    assert_eq!(ran.states(), ["failing"]);
    let late = repo.outside("late", "");
    repo.commit(&[(
        "test/run.sh",
        &format!("(sleep 2; echo x >{late}) & wait\n"),
    )]);
    run(&repo, &["--timeout", "1"]).exits(1).says("timed out");
    sleep(Duration::from_millis(1500));
    assert!(
        fs::read(late).unwrap().is_empty(),
        "a child outlived the limit"
    );
    repo.commit(&[("test/run.sh", "no-such-runner\n")]);
    run(&repo, &[]).refuses("cannot be started");
}

#[test]
fn each_break_is_caught_missed_or_invalid() {
    let elsewhere = |file, replace| json!({"file": file, "replace": replace, "with": "true"});
    let repo = till(&[
        edit("echo 5"),
        edit("echo  0"),
        elsewhere(CODE, "echo"),
        elsewhere(CODE, "exit"),
        elsewhere("gone.sh", "exit"),
        elsewhere(TEST, "refund paid"),
    ]);
    let ran = run(&repo, &[]).exits(1);
    assert_eq!(
        results(&ran),
        [
            "caught", "missed", "invalid", "invalid", "invalid", "invalid"
        ]
    );
    assert_eq!(
        (ran.column("findings", "kind"), ran.states()),
        (vec!["break_missed".into()], vec!["proven".into()])
    );
    assert_untouched(&repo);
}

#[test]
fn a_trial_is_stored_goes_stale_and_cannot_be_self_certified() {
    let repo = till(&[edit("echo 5")]);
    let (base, out) = (repo.head(), repo.outside("x", "") + "-results");
    let report = repo.outside("results.tsv", "once\tok\n");
    assert_eq!(
        repo.check(&[&report]).column("findings", "kind"),
        ["break_untried"]
    );
    run(&repo, &["--out", &out]).exits(0);
    assert_eq!(repo.check(&[&report, &out]).exits(0).states(), ["proven"]);
    repo.run(&["record", &out]).exits(0);
    repo.commit(&[]);
    repo.run(&["explain", "once"])
        .says("fails when `echo 0` becomes `echo 5`");
    repo.run(&["attest", "HEAD"]).exits(0);
    repo.check(&[&report, "--base", &base])
        .exits(1)
        .says("self_certified");
    run(&repo, &["--base", &base]).exits(0);
    repo.commit(&[("README.md", "Prose is in no reach\n")]);
    assert_eq!(
        results(&repo.shallow_clone().check_report("once\tok\n")),
        ["caught"]
    );
    repo.commit(&[("shop/unlisted.sh", "true\n")]);
    assert_eq!(
        results(&repo.check_report("once\tok\n").exits(1)),
        ["untried"]
    );
    repo.commit(&[(CLAIMS, &claims(&[]))]);
    repo.run(&["prune"]).exits(0);
    assert!(!repo.read(LEDGER).contains("trials"));
}

#[test]
fn a_break_may_follow_its_code_but_not_be_dropped_or_softened() {
    let repo = till(&[edit("echo 5")]);
    let base = repo.head();
    for breaks in [&[][..], &[edit("exit 1")]] {
        repo.commit(&[(CLAIMS, &claims(breaks))]);
        assert_eq!(
            run(&repo, &["--base", &base]).column("findings", "weakening"),
            ["relaxed"]
        );
    }
    let followed = json!({"file": CODE, "replace": "printf 0", "with": "printf 5"});
    repo.commit(&[
        (CODE, &SOUND.replace("echo", "printf")),
        (CLAIMS, &claims(&[followed])),
    ]);
    run(&repo, &["--base", &base]).exits(0);

    // Behind a link, the old text is still there.
    let other = json!({"file": "shop/real.sh", "replace": "= paid", "with": "= due"});
    fs::remove_file(repo.path.join(CODE)).unwrap();
    std::os::unix::fs::symlink("real.sh", repo.path.join(CODE)).unwrap();
    repo.commit(&[("shop/real.sh", SOUND), (CLAIMS, &claims(&[other]))]);
    assert_eq!(
        run(&repo, &["--base", &base]).column("findings", "weakening"),
        ["relaxed"]
    );
}

#[test]
fn uncommitted_work_outlives_any_signal() {
    for name in ["INT", "TERM", "HUP", "KILL"] {
        let (repo, work) = (till(&[]), format!("# not committed\r\n{SOUND}"));
        repo.write(CODE, &work);
        let (child, hold) = held_in_its_trial(&repo);
        repo.check(&[]).refuses("is trying a break");
        let ended = signal(child, name);
        fs::remove_file(hold).unwrap();
        if name == "KILL" {
            assert_ne!(repo.read(CODE), work);
            repo.run(&["show"]).exits(0).says("was put back");
        } else {
            ended.refuses("interrupted");
        }
        assert_eq!(repo.read(CODE), work, "{name}");
    }
}

#[test]
fn a_kill_at_any_moment_loses_nothing() {
    let repo = till(&Vec::from_iter(
        (1..=8).map(|n| edit(&format!("echo {}", "5".repeat(n + 1)))),
    ));
    let (work, start) = (format!("# not committed\n{SOUND}"), Instant::now());
    repo.write(CODE, &work);
    run(&repo, &[]).exits(0);
    let whole = start.elapsed();
    for step in 0..25 {
        let mut command = repo.command(&["run"]);
        let mut child = command.stdout(Stdio::null()).spawn().unwrap();
        sleep(whole * step / 25);
        child.kill().unwrap();
        child.wait().unwrap();
        repo.run(&["show"]).exits(0);
        assert_eq!(repo.read(CODE), work, "step {step}");
        assert_eq!(repo.git(&["status", "--porcelain"]), format!("M {CODE}"));
    }
}

#[test]
fn a_file_that_is_edited_during_a_trial_is_left_alone_and_its_original_is_kept() {
    let repo = till(&[]);
    let (child, hold) = held_in_its_trial(&repo);
    repo.write(CODE, "# newer work\n");
    fs::remove_file(hold).unwrap();
    Ran::from(child.wait_with_output().unwrap()).refuses("claimgate/trial/original");
    repo.check(&[])
        .refuses("was edited while a break was in it");
    assert_eq!(
        (repo.read(CODE), repo.read(".git/claimgate/trial/original")),
        ("# newer work\n".into(), SOUND.into())
    );
    repo.write(CODE, SOUND);
    repo.check(&[]).exits(1);
}

#[test]
fn a_disk_that_is_full_leaves_the_file_whole() {
    let (repo, large) = (
        till(&[edit("echo 5")]),
        SOUND.to_owned() + &"# filler\n".repeat(20_000),
    );
    repo.commit(&[(CODE, &large)]);
    // No file may grow past 64 blocks, and a write that tries fails as on a full disk.
    let mut limited = isolated("sh", &repo.path);
    limited.args(["-c", "trap '' XFSZ; ulimit -f 64; exec \"$0\" run", BINARY]);
    Ran::from(limited.output().unwrap()).refuses("cannot be edited");
    assert_untouched(&repo);
    run(&repo, &[]).exits(0);
}

#[test]
fn runs_at_once_wait_or_refuse() {
    let repo = till(&[edit("sleep 0.2; echo 5")]);
    let start = |_| {
        repo.command(&["run"])
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    };
    let ended = Vec::from_iter((0..4).map(start))
        .into_iter()
        .map(|it| Ran::from(it.wait_with_output().unwrap()));
    let ended = Vec::from_iter(ended);
    assert!(ended.iter().any(|ran| ran.code == 0));
    assert!(
        ended
            .iter()
            .all(|ran| ran.code == 0 || ran.err.contains("is trying a break"))
    );
    assert_untouched(&repo);
}

#[test]
fn no_two_contents_share_a_size_and_a_second_and_a_report_stays_current() {
    let repo = till(&[edit("echo 5"), edit("echo 6")]);
    let log = repo.outside("log", "");
    let stamp = format!("date -r {CODE} +%s >>{log}\n");
    repo.commit(&[(TEST, &format!("{stamp}{STRICT}"))]);
    let report = repo.outside("results.tsv", "once\tok\n");
    run(&repo, &[]).exits(0);
    let seconds = fs::read_to_string(log).unwrap();
    assert_eq!(seconds.lines().count(), 4);
    assert!(
        seconds.lines().is_sorted_by(|one, next| one < next),
        "{seconds}"
    );
    assert_eq!(repo.check(&[&report]).states(), ["proven"]);
}

#[test]
fn break_keeps_only_an_edit_that_the_test_notices() {
    let repo = till(&[]);
    let keep = || repo.run(&["break", "once", CODE]);
    keep().exits(1).says("no uncommitted edit");
    let wide = format!("# one\n{}{}", SOUND.replace('0', "5"), "# two\n".repeat(20));
    for (edited, why) in [
        (SOUND.replace('5', "6"), "passes with this edit"),
        (wide, "a few lines"),
    ] {
        repo.write(CODE, &edited);
        keep().exits(1).says(why);
        assert_eq!((repo.read(CODE), repo.read(CLAIMS)), (edited, claims(&[])));
    }
    repo.write(CODE, SOUND.replace('0', "5"));
    repo.git(&["add", CODE]);
    keep().exits(1).says("staged");
    repo.git(&["restore", "--staged", CODE]);
    keep().exits(0);
    assert_eq!(repo.read(CODE), SOUND);
    assert_eq!(results(&run(&repo, &[]).exits(0)), ["caught"]);
}

#[test]
fn a_caught_break_shows_wherever_its_claim_does() {
    let repo = till(&[edit("echo 5 | cat")]);
    let out = repo.outside("x", "") + "-results";
    run(&repo, &["--out", &out]).exits(0);
    repo.run(&["record", &out]).exits(0);
    repo.commit(&[]);
    let words = "fails when `echo 0` becomes `echo 5 | cat`";
    repo.run(&["check", "--format", "markdown"]).says(words);
    let own = |code| format!(r#"<code class="own">{code}</code>"#);
    for (format, words) in [
        ("text", words.into()),
        ("csv", words.into()),
        ("markdown", words.replace('|', r"\|")),
        ("json", r#""result": "caught""#.into()),
        (
            "html",
            format!(
                "fails when {} becomes {}",
                own("echo 0"),
                own("echo 5 | cat")
            ),
        ),
    ] {
        repo.run(&["attest", "HEAD", "--format", format])
            .exits(0)
            .says(&words);
    }
}

#[test]
fn beside_a_changed_test_the_comment_says_whether_it_still_catches_its_break() {
    let repo = till(&[edit("echo 5")]);
    for (test, words) in [
        (
            format!("true\n{STRICT}"),
            "With this change, its test fails when `echo 0`",
        ),
        (
            "true\n".into(),
            "With this change, its test still passes when `echo 0`",
        ),
    ] {
        repo.write(TEST, test);
        repo.run(&["run", "--base", "main", "--format", "markdown"])
            .exits(1)
            .says(words);
    }
}

#[test]
fn the_steps_that_init_writes_try_the_breaks_and_run_nothing_else_twice() {
    for (breaks, reports) in [(vec![], 0), (vec![edit("echo 5")], 1)] {
        let repo = till(&breaks);
        repo.run(&["init"]).exits(0);
        repo.commit(&[]);
        let workflow: Value =
            serde_saphyr::from_str(&repo.read(".github/workflows/claimgate.yml")).unwrap();
        let [.., trial, gate] = &workflow["jobs"]["claims"]["steps"].as_array().unwrap()[..] else {
            panic!("{workflow}")
        };
        let given = gate["with"]["reports"].as_str().unwrap();
        let hub = Hub::new(&repo.path);
        let job = Job::push(&hub, &repo);
        let repo = &job.checkout;
        repo.write(given.lines().next().unwrap(), "once\tok\n");
        let command = Vec::from_iter(trial["run"].as_str().unwrap().split(' ').skip(1));
        Ran::from(
            repo.command(&command)
                .envs(&job.variables)
                .output()
                .unwrap(),
        )
        .exits(0);
        let kept = fs::read_dir(repo.path.join("claimgate-results")).unwrap();
        let is_a_report = |file: &fs::DirEntry| file.path().extension().unwrap() == "report";
        assert_eq!(kept.flatten().filter(is_a_report).count(), reports);
        job.act("", &[("reports", given)]).exits(0).says("1 proven");
    }
}

#[test]
fn a_job_drops_a_test_only_by_leaving_it_out_of_its_own_report() {
    let with_results = |job: &Job, report: &str| {
        let out = job.checkout.outside("results.tsv", report);
        let results = format!("{out}-results");
        run(&job.checkout, &["--report", &out, "--out", &results]);
        job.act("", &[("reports", &format!("{out}\n{results}"))])
    };
    for (first, code) in [("once\tok\n", 1), ("other\tok\n", 0)] {
        let repo = till(&[]);
        repo.commit(&[("test/cases/other.sh", "true\n")]);
        let hub = Hub::new(&repo.path);
        with_results(&Job::push(&hub, &repo), first).exits(0);
        // The next job knows of that pass, and so starts nothing.
        repo.commit(&[(LEDGER, &hub.state().ledgers["claimgate/ledger"])]);
        with_results(&Job::push(&hub, &repo), "other\tok\n").exits(code);
    }
}

/// These runners write their report through a script that `run` passes them.
#[test]
#[ignore = "needs python3 and node"]
fn unittest_and_node_catch_a_break_with_no_package_installed() {
    let python = "import unittest\nfrom fee import FEE\n\nclass FeeTest(unittest.TestCase):\n    def test_fee(self):\n        self.assertEqual(FEE, 42)\n";
    let node = "const { test } = require('node:test');\nconst { FEE } = require('../fee.js');\ntest('test_fee', () => require('assert').equal(FEE, 42));\n";
    for (code, text, test, source) in [
        ("fee.py", "FEE = 41 + 1\n", "tests/test_fee.py", python),
        (
            "fee.js",
            "exports.FEE = 41 + 1\n",
            "tests/fee.test.js",
            node,
        ),
    ] {
        let breaks = ["41 + 2", "40 + 2", "nothing"]
            .map(|with| json!({"file": code, "replace": "41 + 1", "with": with}));
        let claims = claims(&breaks).replace(TEST, &format!("{test}::test_fee"));
        let repo = Repo::new(&[
            (CLAIMS, &claims),
            (code, text),
            (test, source),
            (".gitignore", "__pycache__"),
        ]);
        let claim = &run(&repo, &[]).exits(1).json()["claims"][0];
        assert_eq!(claim["state"], "proven", "{test}");
        let results = [0, 1, 2].map(|at| &claim["breaks"][at]["result"]);
        assert_eq!(results, ["caught", "missed", "invalid"], "{test}");
    }
}

#[test]
fn a_test_that_cannot_run_twice_catches_nothing() {
    let repo = till(&[edit("echo 1")]);
    let once = format!("mkdir {}.left\n", repo.outside("state", ""));
    repo.commit(&[(TEST, &once)]);
    assert_eq!(results(&run(&repo, &[]).exits(1)), ["invalid"]);
}

#[test]
fn an_edit_of_new_work_during_a_run_leaves_it_stale_also_when_it_is_stamped_again() {
    let repo = till(&[]);
    repo.commit(&[(TEST, "sleep 0.05; echo 'ok = False' >shop/new.py\n")]);
    repo.write("shop/new.py", "ok = True\n");
    let out = repo.outside("x", "") + ".out";
    assert_eq!(run(&repo, &["--out", &out]).states(), ["stale"]);
    repo.run(&["stamp", &out]);
    assert_eq!(repo.check(&[&out]).states(), ["stale"]);
    // Writing the same bytes again, as a generator does, is no edit.
    run(&repo, &[]).exits(0);
}

#[test]
fn a_report_from_between_a_kill_and_its_mending_is_of_other_code() {
    let repo = till(&[]);
    let (child, hold) = held_in_its_trial(&repo);
    signal(child, "KILL");
    fs::remove_file(hold).unwrap();
    let report = repo.outside("results.tsv", "once\tok\n");
    sleep(Duration::from_millis(50));
    assert_eq!(repo.check(&[&report]).states(), ["stale"]);
}

#[test]
#[ignore = "needs python3"]
fn a_run_of_one_method_does_not_prove_its_class() {
    let source = "import unittest\nclass Contract:\n    def test_shared(self): self.fail()\n\
                  class TestPay(Contract, unittest.TestCase):\n    def test_own(self): pass\n";
    let repo = Repo::new(&[("test_pay.py", source), (".gitignore", "__pycache__\n")]);
    repo.claim(
        &["test_pay.py::TestPay::test_own", "test_pay.py::TestPay"],
        "",
    );
    assert_eq!(
        run(&repo, &["test_pay.py::TestPay::test_own"]).states(),
        ["proven", "not_run"]
    );
    assert_eq!(
        run(&repo, &["test_pay.py::TestPay"]).states(),
        ["proven", "failing"]
    );
}
