//! Real reports of real runners. `fixtures/README.md` describes the labels.

use std::{collections::BTreeSet, fs, path::Path};

use crate::support::*;

struct Sample {
    repo: Repo,
    labels: Vec<Value>,
    reports: Vec<String>,
}

fn sample(folder: &Path) -> Sample {
    let expected: Value =
        serde_json::from_slice(&fs::read(folder.join("expected.json")).unwrap()).unwrap();
    let labels = expected["tests"].as_array().unwrap().clone();
    let repo = Repo::copy_of(&folder.join("repo"));
    let claim = |label: &Value| json!({"id": label["test"], "claim": "It works", "status": "guaranteed", "test": label["test"], "allow_skips": true});
    repo.commit(&[(
        CLAIMS,
        &json!({"version": 1, "claims": Vec::from_iter(labels.iter().map(claim))}).to_string(),
    )]);
    let reports = expected["reports"]
        .as_array()
        .unwrap()
        .iter()
        .map(|name| folder.join(name.as_str().unwrap()).to_str().unwrap().into())
        .collect();
    Sample {
        repo,
        labels,
        reports,
    }
}

#[test]
fn every_result_is_credited_to_its_own_file_and_case() {
    let mut wrong = Vec::new();
    let folders = Vec::from_iter(
        fs::read_dir(project("fixtures/corpus"))
            .unwrap()
            .map(|entry| entry.unwrap().path()),
    );
    assert!(folders.len() > 20);
    for folder in folders {
        let Sample {
            repo,
            labels,
            reports,
        } = sample(&folder);
        let arguments = Vec::from_iter(
            reports
                .iter()
                .map(String::as_str)
                .chain(["--allow-empty", "sample"]),
        );
        for (label, state) in labels.iter().zip(repo.check(&arguments).states()) {
            let is_right = |outcome: &Value| match (outcome.as_str(), state.as_str()) {
                (Some("pass"), "proven")
                | (Some("skip" | "absent"), "not_run")
                | (Some("fail" | "timeout" | "error" | "absent"), "failing") => true,
                // gotestsum's reruns are failures until a setting says that they are retries.
                (_, "failing") => label["flaky"] == true && folder.ends_with("gotestsum-rerun"),
                (_, "not_run" | "stale") => label["unattributable"] == true,
                _ => false,
            };
            if !is_right(&label["outcome"]) && !is_right(&label["report_shows"]) {
                wrong.push(format!(
                    "{}: {label} is {state}",
                    folder.file_name().unwrap().display()
                ));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A log that ends between two test binaries or packages is a whole log of a smaller run, so for
/// those formats only cases are compared, and not files.
#[test]
fn no_truncation_yields_a_pass_that_the_whole_report_does_not() {
    let mut random = fastrand::Rng::with_seed(5);
    for (name, files_too) in [
        ("pytest", true),
        ("bats-tap", true),
        ("node20-tap", true),
        ("go-test-json", true),
        ("cargo-test", false),
        ("cargo-test-abort", true),
    ] {
        let Sample {
            repo,
            labels,
            reports,
        } = sample(&project("fixtures/corpus").join(name));
        let whole = fs::read(&reports[0]).unwrap();
        let proven = |report: &[u8]| {
            let ran = repo.check_report(report);
            assert!(matches!(ran.code, 1 | 2), "{}", ran.err);
            let tests = labels
                .iter()
                .map(|label| label["test"].as_str().unwrap())
                .zip(if ran.code == 2 {
                    Vec::new()
                } else {
                    ran.states()
                });
            BTreeSet::from_iter(
                tests
                    .filter(|(test, state)| state == "proven" && (files_too || test.contains("::")))
                    .map(|(test, _)| test),
            )
        };
        let allowed = proven(&whole);
        let line_ends = Vec::from_iter((1..whole.len()).filter(|&at| whole[at - 1] == b'\n'));
        for _ in 0..15 {
            for cut in [
                random.usize(..whole.len()),
                line_ends[random.usize(..line_ends.len())],
            ] {
                assert!(
                    proven(&whole[..cut]).is_subset(&allowed),
                    "{name} cut at byte {cut}"
                );
            }
        }
    }
}
