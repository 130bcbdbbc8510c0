//! Random histories, judged by the binary and by an oracle that remembers whole trees.

use std::collections::BTreeMap;

use crate::support::*;

type Files = BTreeMap<&'static str, u8>;

const FILES: [&str; 7] = [
    "README.md",
    "shop/a.py",
    "shop/deep/b.py",
    "lib/c.py",
    "lib/d.txt",
    PAY,
    SHIP,
];
/// Each claim's test, its `implementation`, and the files that this stands for.
const GUARANTEES: [(&str, &str, &[&str]); 2] = [
    (PAY, "shop", &["shop/a.py", "shop/deep/b.py"]),
    (SHIP, "lib/*.py", &["lib/c.py"]),
];

/// What a test last did, and on what.
#[derive(Clone)]
struct Memory {
    verdict: &'static str,
    files: Files,
    was_clean: bool,
}

#[derive(Clone, Default)]
struct Oracle {
    working: Files,
    committed: Files,
    runs: BTreeMap<&'static str, Memory>,
}

impl Oracle {
    fn state(&self, test: &str, inputs: &[&str]) -> &'static str {
        let Some(run) = self
            .runs
            .get(test)
            .filter(|_| self.working.contains_key(test))
        else {
            return if self.working.contains_key(test) {
                "not_run"
            } else {
                "unrunnable"
            };
        };
        match run.verdict {
            "skipped" => "not_run",
            "failure" => "failing",
            _ if inputs
                .iter()
                .chain([&test])
                .any(|file| run.files.get(file) != self.working.get(file)) =>
            {
                "stale"
            }
            _ if run.was_clean && self.working == self.committed && run.files == self.working => {
                "proven"
            }
            _ => "inputs_unchanged",
        }
    }
}

fn restore(repo: &Repo, files: &Files) {
    for file in FILES {
        match files.get(file) {
            Some(version) => repo.write(file, format!("def test_it(): {version}\n")),
            None => drop(std::fs::remove_file(repo.path.join(file))),
        }
    }
}

#[test]
fn the_judgement_agrees_with_a_naive_oracle() {
    let seeds = std::env::var("CLAIMGATE_SEEDS").map_or(6, |count| count.parse().unwrap());
    let mut seen = std::collections::BTreeSet::new();
    for seed in 0..seeds {
        let mut random = fastrand::Rng::with_seed(seed);
        let entries = GUARANTEES.map(|(test, kept_by, _)| {
            format!(
                "  - {{id: {test}, claim: It works, status: guaranteed, test: {test}, implementation: {kept_by}}}\n"
            )
        });
        let mut repo = Repo::new(&[(
            CLAIMS,
            &format!("version: 1\nclaims:\n{}", entries.concat()),
        )]);
        let mut oracle = Oracle {
            working: FILES.map(|file| (file, 0)).into(),
            ..Oracle::default()
        };
        let mut history = vec![oracle.working.clone()];
        restore(&repo, &oracle.working);
        for step in 0..50 {
            let action = random.u8(..12);
            match action {
                0 | 1 => drop(
                    oracle
                        .working
                        .insert(FILES[random.usize(..FILES.len())], random.u8(..2)),
                ),
                2 => drop(oracle.working.remove(FILES[random.usize(..FILES.len())])),
                3 => oracle.working = history[random.usize(..history.len())].clone(),
                4..=7 => {
                    let (test, verdict) = (
                        [PAY, SHIP][random.usize(..2)],
                        ["", "", "", "", "failure", "skipped"][random.usize(..6)],
                    );
                    repo.record(&junit(&[case(test, "test_it", verdict)]));
                    let memory = Memory {
                        verdict,
                        files: oracle.working.clone(),
                        was_clean: oracle.working == oracle.committed,
                    };
                    oracle
                        .runs
                        .extend(oracle.working.contains_key(test).then_some((test, memory)));
                }
                _ => {
                    repo.commit(&[]);
                    oracle.committed = oracle.working.clone();
                    history.push(oracle.working.clone());
                }
            }
            match action {
                0..=3 => restore(&repo, &oracle.working),
                10 => drop(repo.git(&[
                    "reset",
                    "-q",
                    "--soft",
                    &repo.git(&["commit-tree", "HEAD^{tree}", "-m", "squashed"]),
                ])),
                11 => repo = repo.shallow_clone(),
                _ => {}
            }
            let expected = GUARANTEES.map(|(test, _, inputs)| oracle.state(test, inputs));
            assert_eq!(
                repo.check(&[]).states(),
                expected,
                "seed {seed}, step {step}, action {action}"
            );
            seen.extend(expected);
        }
    }
    assert_eq!(
        seen.len(),
        6,
        "the histories reach every state that a claim with a test can have"
    );
}
