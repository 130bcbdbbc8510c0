//! Whatever happens to a recording, the ledger is the old one or the new one, whole.

use std::{process::Stdio, thread, time::Instant};

use crate::support::*;

fn all(tests: &[String], verdict: &str) -> String {
    junit(&Vec::from_iter(
        tests.iter().map(|test| case(test, "test_it", verdict)),
    ))
}

#[test]
fn a_killed_recording_leaves_a_whole_ledger() {
    let (repo, tests) = many(200);
    let reports = [
        repo.outside("pass.xml", all(&tests, "")),
        repo.outside("fail.xml", all(&tests, "failure")),
    ];
    let start = Instant::now();
    repo.run(&["record", &reports[0]]).exits(0);
    let whole_run = start.elapsed();
    for round in 1..=24 {
        let mut child = repo
            .command(&["record", &reports[round as usize % 2]])
            .stdout(Stdio::null())
            .spawn()
            .unwrap();
        thread::sleep(whole_run * round / 20);
        child.kill().unwrap();
        child.wait().unwrap();
        let rows = outcomes(&repo.read(LEDGER));
        assert!(rows.len() == 200 && rows.iter().all(|outcome| *outcome == rows[0]));
    }
    // No lock stays held, and nothing left behind makes the tree dirty.
    repo.run(&["record", &reports[0]]).exits(0);
    assert_eq!(repo.check(&[]).json()["totals"]["proven"], 200);
}

#[test]
fn parallel_recordings_lose_no_row() {
    let (repo, tests) = many(16);
    let reports = tests.iter().enumerate().map(|(number, test)| {
        repo.outside(
            &format!("{number}.xml"),
            junit(&[case(test, "test_it", "")]),
        )
    });
    let children = Vec::from_iter(reports.map(|report| {
        repo.command(&["record", &report])
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    }));
    assert!(
        children
            .into_iter()
            .all(|mut child| child.wait().unwrap().success())
    );
    assert_eq!(repo.check(&[]).exits(0).json()["totals"]["proven"], 16);
}

/// A limit on file size fails a write part of the way through, as a full disk does.
#[cfg(unix)]
#[test]
fn a_write_that_runs_out_of_room_keeps_the_old_ledger() {
    let (repo, tests) = many(50);
    repo.record(&all(&tests, ""));
    let (before, report) = (
        repo.read(LEDGER),
        repo.outside("fail.xml", all(&tests, "failure")),
    );
    let limited = isolated("sh", &repo.path)
        .args([
            "-c",
            r#"trap '' XFSZ; ulimit -f 8; exec "$0" record "$1""#,
            BINARY,
            &report,
        ])
        .output();
    Ran::from(limited.unwrap()).refuses("ledger.json: cannot write it");
    assert_eq!(
        (
            repo.read(LEDGER),
            repo.path.join(".claimgate").read_dir().unwrap().count()
        ),
        (before, 1)
    );
}

#[cfg(unix)]
#[test]
fn a_read_only_checkout_is_judged_and_not_written() {
    use std::os::unix::{fs::MetadataExt, process::CommandExt};
    let repo = Repo::recorded_shop();
    repo.write("README.md", "edited\n");
    let (before, report) = (repo.read(LEDGER), repo.outside("red.xml", red()));
    let chmod = |mode| {
        assert!(
            isolated("chmod", &repo.path)
                .args(["-R", mode, ".."])
                .status()
                .unwrap()
                .success()
        )
    };
    // Root may write anything, so it runs a copy that any user can reach, as nobody.
    let binary = repo.outside("claimgate", "");
    assert!(
        isolated("cp", &repo.path)
            .args(["-p", BINARY, &binary])
            .status()
            .unwrap()
            .success()
    );
    chmod("a+rX,a-w");
    let run = |command| {
        let mut process = isolated(&binary, &repo.path);
        if repo.path.metadata().unwrap().uid() == 0 {
            process.uid(65534).gid(65534);
        }
        Ran::from(process.args([command, report.as_str()]).output().unwrap())
    };
    let (checked, recorded) = (run("check"), run("record"));
    chmod("u+w");
    checked.exits(1).says("1 failing");
    recorded.refuses("ledger.json");
    assert_eq!(repo.read(LEDGER), before);
}
