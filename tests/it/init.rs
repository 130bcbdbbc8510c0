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
    assert!(drafts.contains("version: 2") && drafts.contains("$schema=claims.schema.json"));
    assert!(
        drafts.contains("test: tests/test_pay.py::test_once") && !drafts.contains("implementation")
    );
    assert!(workflow.contains("write-back: branch") && workflow.contains("fetch-depth: 2"));
    assert!(
        workflow.contains("if: always()\n        uses: acme/claimgate@v1")
            && repo.read("docs/claims.schema.json").contains("allow_skips")
    );
    let promoted = drafts.replace("status: advisory", "status: guaranteed");
    repo.write(CLAIMS, &promoted);
    assert_eq!(
        repo.check(&["junit.xml"]).exits(0).json()["gate"]["gated"],
        3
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
        ("rspec", "rspec --format progress --format json"),
        ("unittest-xmlrunner", "-m xmlrunner discover"),
        ("behave-junit", "-m behave --junit"),
        ("robot-output", "-m robot"),
        ("gradle-junit4", "gradle test"),
        ("minitest-junit", "rake test"),
        ("exunit-junit", "mix test"),
        ("prove-tap", "prove -lrv"),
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

const DOCUMENTED: &str = r#"def test_once():
    """Test that a refund is never paid twice."""

def test_rounds_half_to_even(): pass

def helper(): pass
"#;

#[test]
fn drafts_are_cases_that_passed_in_their_own_words() {
    let repo = Repo::new(&[(PAY, DOCUMENTED), ("tests/test_data.py", "DATA = 1\n")]);
    let results = [
        case(PAY, "test_once", ""),
        case(PAY, "test_rounds_half_to_even", "failure"),
    ];
    let report = repo.outside("junit.xml", junit(&results));
    repo.run(&["init", &report])
        .exits(0)
        .says("/.claimgate/amendments/ @");
    assert_eq!(
        repo.check(&[]).column("claims", "claim"),
        ["A refund is never paid twice"]
    );

    std::fs::remove_file(repo.path.join(CLAIMS)).unwrap();
    repo.run(&["init"]).exits(0);
    assert_eq!(
        repo.check(&[]).column("claims", "id"),
        ["refund-never-paid-twice", "pay-rounds-half-even"]
    );
}

#[test]
fn tests_of_types_are_not_drafted() {
    let source =
        "import { test } from 'vitest'\ntest('keeps the order', () => expect(1).toBe(1))\n";
    let repo = Repo::new(&[
        ("test/a.test-d.ts", source),
        ("test/b.test.ts", &source.replace("order", "total")),
    ]);
    repo.run(&["init"]).exits(0);
    let drafts = repo.read(CLAIMS);
    assert!(drafts.contains("b.test.ts") && !drafts.contains("a.test-d.ts"));
}

#[test]
fn a_finding_says_how_its_runner_writes_a_report() {
    let ran = Repo::shop().run(&["check"]).exits(1);
    ran.says("COMMAND --junitxml=junit.xml; claimgate check junit.xml");
}

#[test]
fn an_existing_test_job_gets_lines_and_no_twin() {
    let workflow = |job: &str| {
        format!(
            "on: [pull_request]\njobs:\n  lint:\n    steps:\n      - run: pip install pytest\n  unit:\n{job}\n    steps:\n      - run: uv run pytest\n"
        )
    };
    for (job, has_its_own_job) in [
        ("    runs-on: ubuntu-latest", false),
        ("    runs-on: windows-latest", true),
        (
            "    runs-on: ubuntu-latest\n    strategy: {matrix: {python: [a, b]}}",
            true,
        ),
    ] {
        let repo = Repo::new(&[
            (PAY, DOCUMENTED),
            (".github/workflows/ci.yml", &workflow(job)),
        ]);
        let ran = repo
            .run(&["init"])
            .exits(0)
            .says("in the job `unit`")
            .says("write-back: branch");
        assert_eq!(
            ran.out.contains("needs: unit\n    if: always()"),
            has_its_own_job
        );
        assert!(!repo.path.join(WORKFLOW).exists());
    }
}

#[test]
fn what_would_break_the_gate_in_an_existing_workflow_is_named() {
    let workflow = "on: {pull_request: {paths-ignore: ['docs/**']}}
jobs:
  unit:
    runs-on: macos-latest
    defaults: {run: {working-directory: go/src/shop}}
    steps: [{run: go test ./...}]";
    let repo = Repo::new(&[
        ("go.mod", "module shop\n"),
        ("pay_test.go", SUBTESTS),
        (".github/workflows/ci.yml", workflow),
    ]);
    repo.run(&["init"])
        .says("Remove its `paths-ignore`")
        .says("`shell: bash`")
        .says("path: go/src/shop/go-test.jsonl");
}

const SUBTESTS: &str = r#"package shop

func TestPaysOnce(t *testing.T) {
	t.Run(name, func(t *testing.T) {})
	t.Run("in cash", func(t *testing.T) {})
}
"#;

#[test]
fn add_takes_a_test_with_its_subtests_and_adds_nothing_twice() {
    let table = "describe('joinURL', () => { for (const row of rows) test(row.name, () => {}) })";
    let repo = Repo::new(&[
        ("pay_test.go", SUBTESTS),
        ("url.test.js", table),
        (CLAIMS, "version: 2\nclaims: []\n"),
    ]);
    for (words, test) in [
        ("once", "pay_test.go::TestPaysOnce"),
        ("cash", "pay_test.go::TestPaysOnce/in cash"),
        ("join", "url.test.js::joinURL"),
    ] {
        repo.run(&["add", words, "It holds"]).exits(0);
        let claims = repo.read(CLAIMS).replace('"', "");
        assert!(claims.contains(&format!("test: {test}\n")), "{claims}");
        repo.run(&["add", words, "It holds"]).refuses("already");
    }
}

#[test]
fn few_drafts_are_made_of_poorly_named_tests() {
    let tests = (0..20).map(|number| format!("def test_a{number}():\n    assert 1\n"));
    let repo = Repo::new(&[(PAY, &tests.collect::<String>())]);
    repo.run(&["init"]).says("3 drafts");
}

#[test]
fn add_finds_a_case_by_a_few_words_and_keeps_the_file() {
    let before =
        "# Ours\r\nversion: 2\r\nclaims: [] # soon\r\n\r\n# Floors\r\ncoverage: {lines: 1}\r\n";
    let repo = Repo::new(&[
        (PAY, DOCUMENTED),
        (SHIP, "def test_ships_once(): pass\n"),
        (CLAIMS, before),
    ]);
    repo.run(&["add", "test o", "x"])
        .refuses("\n  tests/test_ship.py::test_ships_once");
    repo.run(&["add", "no such", "x"])
        .refuses("no test has these words");
    repo.run(&["add", &format!("{PAY}::test_onse"), "x"])
        .refuses("test_once");
    repo.run(&["add", PAY, "x", "--status", "sure"])
        .refuses("unknown status");
    assert_eq!(repo.read(CLAIMS), before);

    repo.run(&["add", "round even", "Rule: halves go to even"])
        .exits(0);
    repo.run(&[
        "-C",
        "tests",
        "add",
        "test_ship.py",
        "Orders ship",
        "--id",
        "ship",
    ])
    .exits(0);
    repo.run(&["add", "once", "Paid once"])
        .exits(0)
        .says("test_pay.py::test_once");
    assert_eq!(
        repo.check(&[]).exits(1).column("findings", "claim"),
        ["rule-halves-go-even", "ship", "paid-once"]
    );
    let after = repo.read(CLAIMS);
    assert!(after.starts_with("# Ours\r\nversion: 2\r\nclaims: # soon\r\n  - id: rule"));
    assert!(after.ends_with("test_once\r\n\r\n# Floors\r\ncoverage: {lines: 1}\r\n"));
}
