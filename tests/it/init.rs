//! From an existing repository to a first gate.

use crate::support::*;

const WORKFLOW: &str = ".github/workflows/claimgate.yml";

#[test]
fn a_promoted_draft_is_green_and_nothing_is_overwritten() {
    let repo = Repo::shop();
    repo.git(&["rm", "-q", CLAIMS]);
    repo.write("junit.xml", green());
    repo.run(&["init", "junit.xml", "--action", "acme/claimgate@v1"])
        .exits(0)
        .says("claimgate check junit.xml");
    let (drafts, workflow) = (repo.read(CLAIMS), repo.read(WORKFLOW));
    assert!(
        drafts.contains("implementation: shop/pay.py\n    test: tests/test_pay.py")
            && drafts.contains("$schema=claims.schema.json")
    );
    assert!(
        workflow.contains("if: always()\n        uses: acme/claimgate@v1")
            && repo.read("docs/claims.schema.json").contains("allow_skips")
    );
    let promoted = drafts.replace("status: advisory", "status: guaranteed");
    repo.write(CLAIMS, &promoted);
    assert_eq!(
        repo.check(&["junit.xml"]).exits(0).json()["gate"]["gated"],
        2
    );
    repo.run(&["init"]).exits(0).says("kept");
    assert_eq!(
        (repo.read(CLAIMS), repo.read(WORKFLOW)),
        (promoted, workflow)
    );
}

#[test]
fn each_runner_is_found_and_gets_a_valid_workflow() {
    for (sample, command) in [
        ("pytest", "pytest --junitxml"),
        ("cargo-test", "cargo test"),
        ("gotestsum", "go test -json"),
        ("jest", "jest --json"),
        ("vitest", "vitest run"),
        ("mocha", "--reporter xunit"),
        ("node20-tap", "node --test"),
        ("junit5-surefire", "mvn "),
        ("rspec", "RspecJunitFormatter"),
        ("phpunit", "--log-junit"),
        ("gtest", "ctest "),
        ("bats-tap", "bats --recursive"),
    ] {
        let repo = Repo::copy_of(&project(&format!("fixtures/corpus/{sample}/repo")));
        repo.run(&["init"]).exits(0);
        let workflow: Value = serde_saphyr::from_str(&repo.read(WORKFLOW)).unwrap();
        assert!(
            workflow["jobs"]["claims"]["steps"]
                .to_string()
                .contains(command),
            "{sample}: {workflow}"
        );
        assert!(
            repo.check(&[])
                .exits(0)
                .states()
                .iter()
                .all(|state| state == "not_run"),
            "{sample}"
        );
    }
    Repo::new(&[])
        .run(&["init"])
        .exits(0)
        .says("no known test runner");
}

#[test]
fn a_python_workflow_installs_the_test_dependencies() {
    let manifest = "[build-system]\n[project.optional-dependencies]\ntest = ['a']\n[dependency-groups]\ntests = \
                    ['pytest', 'b>=2']\n";
    let repo = Repo::new(&[
        (PAY, ""),
        ("pyproject.toml", manifest),
        ("requirements/tests.txt", ""),
        ("requirements/docs.txt", ""),
    ]);
    repo.run(&["init"]).exits(0);
    assert!(
        repo.read(WORKFLOW)
            .contains("install pytest -r requirements/tests.txt 'b>=2' -e '.[test]'\n")
    );
}
