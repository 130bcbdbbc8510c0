//! What users stored with a release opens, whole, in every later one. Never edit these samples.

use std::fs;

use claimgate::Ledger;

use crate::support::*;

fn sample(name: &str) -> String {
    project("fixtures/formats/v1")
        .join(name)
        .to_str()
        .unwrap()
        .into()
}

fn repo() -> Repo {
    Repo::copy_of(sample("project").as_ref())
}

#[test]
fn the_claims_file_and_ledger_still_give_their_verdict() {
    let repo = repo();
    let stored = fs::read_to_string(sample("ledger.json")).unwrap();
    repo.commit(&[(LEDGER, &stored)]);
    assert_eq!(
        repo.shallow_clone().check(&[]).states(),
        ["failing", "proven"]
    );
    repo.commit(&[("README.md", "new\n")]);
    assert_eq!(
        repo.shallow_clone().check(&[]).states(),
        ["failing", "inputs_unchanged"]
    );

    let ledger = Ledger::load(sample("ledger.json")).unwrap();
    assert_eq!(
        json!(Vec::from_iter(ledger.executions())),
        serde_json::from_str::<Value>(&stored).unwrap()["executions"]
    );
    ledger.save(repo.path.join(LEDGER)).unwrap();
    assert_eq!(repo.read(LEDGER), stored);
}

#[test]
fn the_stamp_and_run_record_still_open() {
    let repo = repo();
    let ran = repo
        .check(&[&sample("junit.xml"), "--runs", &sample("run.json")])
        .exits(1);
    assert_eq!(
        ran.json()["claims"][1]["tests"][0]["runs"][0]["execution"]["standing"]["toolchain"],
        "Python 3.13"
    );
    assert_eq!(
        ran.json()["coverage"]["figures"][0]["measured"],
        json!({"covered": 1, "total": 1})
    );
}

/// Whether `new` has every field of `old`, with a value of the same type.
fn keeps(old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old
            .iter()
            .all(|(key, old)| new.get(key).is_some_and(|new| keeps(old, new))),
        (Value::Array(old), Value::Array(new)) => {
            old.len() == new.len() && old.iter().zip(new).all(|(old, new)| keeps(old, new))
        }
        _ => std::mem::discriminant(old) == std::mem::discriminant(new),
    }
}

#[test]
fn the_json_report_keeps_every_field() {
    let repo = repo();
    repo.commit(&[(LEDGER, &fs::read_to_string(sample("ledger.json")).unwrap())]);
    let released: Value =
        serde_json::from_slice(&fs::read(sample("report.json")).unwrap()).unwrap();
    assert!(keeps(&released, &repo.check(&[]).json()));
    assert!(
        !serde_json::from_value::<claimgate::EvidenceReport>(released)
            .unwrap()
            .holds()
    );
}

#[test]
fn a_ledger_without_fingerprints_is_judged_by_its_commit() {
    let repo = repo();
    let ledger = sample("ledger-without-fingerprints.json");
    repo.commit(&[("old.json", &fs::read_to_string(ledger).unwrap())]);
    assert_eq!(repo.check(&["--ledger", "old.json"]).states()[1], "proven");
    assert_eq!(
        repo.shallow_clone()
            .check(&["--ledger", "old.json"])
            .states()[1],
        "stale"
    );
}
