//! From an existing repository to a first gate.

use crate::support::*;

const WORKFLOW: &str = ".github/workflows/claimgate.yml";

#[test]
fn a_suggestion_becomes_a_green_guarantee_and_nothing_is_overwritten() {
    let repo = Repo::shop();
    repo.git(&["rm", "-q", CLAIMS]);
    repo.write("junit.xml", green());
    let said = repo
        .run(&["init", "--action", "acme/claimgate@v2"])
        .exits(0);
    assert_eq!(repo.check(&[]).exits(0).json()["totals"]["claims"], 0);
    let workflow = repo.read(WORKFLOW);
    assert!(workflow.contains("if: always()\n        uses: acme/claimgate@v2"));
    assert!(repo.read("docs/claims.schema.json").contains("allow_skips"));

    let [suggestion] = &suggestions(&said)[..] else {
        panic!("{}", said.out)
    };
    let script = format!("\"$0\" add {suggestion}");
    let pasted = isolated("sh", &repo.path)
        .args(["-c", &script, BINARY])
        .output();
    Ran::from(pasted.unwrap()).exits(0);
    assert_eq!(
        repo.check(&["junit.xml"]).exits(0).json()["gate"]["gated"],
        1
    );

    let claims = repo.read(CLAIMS);
    assert!(suggestions(&repo.run(&["init"]).exits(0).says("kept")).is_empty());
    assert_eq!((repo.read(CLAIMS), repo.read(WORKFLOW)), (claims, workflow));
}

/// The arguments of each `claimgate add` line.
fn suggestions(ran: &Ran) -> Vec<String> {
    let lines = ran.out.lines().chain(ran.err.lines());
    let arguments = lines.filter_map(|line| line.trim().strip_prefix("claimgate add "));
    arguments.map(String::from).collect()
}

#[test]
fn each_runner_is_found_and_gets_a_valid_workflow() {
    for (sample, command) in [
        ("pytest", "pytest --junitxml"),
        ("cargo-test", "cargo test"),
        ("gotestsum", "go test -json"),
        ("jest", "jest --json"),
        ("vitest", "vitest run"),
        ("mocha", "--reporter json"),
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
fn suggestions_are_tests_that_sound_like_promises_and_pass() {
    let more =
        "def test_never_negative(): pass\n\n@pytest.mark.xfail\ndef test_never_late(): pass\n";
    let repo = Repo::new(&[(PAY, &format!("{DOCUMENTED}{more}"))]);
    let once = "tests/test_pay.py::test_once 'A refund is never paid twice'";
    assert_eq!(
        suggestions(&repo.run(&["init"])),
        [
            once,
            "tests/test_pay.py::test_never_negative 'Pay: never negative'"
        ]
    );
    let results = [
        case(PAY, "test_once", ""),
        case(PAY, "test_never_negative", "failure"),
    ];
    let report = repo.outside("junit.xml", junit(&results));
    assert_eq!(suggestions(&repo.run(&["init", &report])), [once]);
}

#[test]
fn the_code_owners_file_that_is_in_force_is_named() {
    let repo = Repo::new(&[("docs/CODEOWNERS", "* @acme/all\n")]);
    repo.run(&["init"])
        .says("to docs/CODEOWNERS")
        .says("stale approvals");
    repo.write("CODEOWNERS", "");
    repo.run(&["init"]).says("to CODEOWNERS");
    assert!(repo.read(WORKFLOW).contains("edited"));
}

#[test]
fn tests_of_types_are_not_suggested() {
    let source =
        "import { test } from 'vitest'\ntest('keeps the order', () => expect(1).toBe(1))\n";
    let repo = Repo::new(&[
        ("test/a.test-d.ts", source),
        ("test/b.test.ts", &source.replace("order", "total")),
    ]);
    let said = repo.run(&["init"]).exits(0).says("b.test.ts");
    assert_eq!(suggestions(&said).len(), 1);
}

#[test]
fn the_job_that_runs_the_whole_suite_is_chosen() {
    let workflow = |command: &str| {
        format!(
            "on: pull_request\njobs:\n  test:\n    runs-on: ubuntu-latest\n    steps:\n      - run: {command}\n"
        )
    };
    for (name, command) in [
        ("a", "pytest tests/test_browser.py"),
        ("a", "pytest -k slow"),
        ("a", "pytest tests/ui"),
        ("a", "npx playwright test"),
        ("a", "npm test"),
        ("browser", "pytest"),
    ] {
        let repo = Repo::new(&[
            (PAY, DOCUMENTED),
            (&format!(".github/workflows/{name}.yml"), &workflow(command)),
            (
                ".github/workflows/z.yml",
                &workflow("python -m pytest tests/ -m 'not slow'"),
            ),
        ]);
        repo.run(&["init"]).says("workflows/z.yml runs");
    }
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
        ("    runs-on: ubuntu-slim", true),
        (
            "    runs-on: ubuntu-latest\n    strategy: {matrix: {python: [a, b]}}",
            true,
        ),
    ] {
        let repo = Repo::new(&[
            (PAY, DOCUMENTED),
            (".github/workflows/ci.yml", &workflow(job)),
        ]);
        let ran = repo.run(&["init"]).exits(0).says("in the job `unit`");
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
        .says("path: |\n            go/src/shop/go-test.jsonl\n            go/src/shop/claimgate-results");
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

const NO_CLAIMS: (&str, &str) = (CLAIMS, "version: 2\nclaims: []\n");

#[test]
fn add_searches_names_doc_strings_and_paths_and_ranks_what_it_is_unsure_of() {
    let cart =
        "describe('totals', () => { it('accepts PayLater orders', f); it('escaping names', f) })";
    let repo = Repo::new(&[
        (PAY, DOCUMENTED),
        ("tests/billing/test_a.py", "def test_rounds_down(): pass\n"),
        ("cart.test.js", cart),
        NO_CLAIMS,
    ]);
    for (words, test) in [
        ("paylater", "accepts PayLater orders"),
        ("PAY LATER", "accepts PayLater orders"),
        ("escapes the name", "escaping names"),
        ("refunds twice", "test_once"),
        ("billing rounding", "test_rounds_down"),
        ("RoundsEven", "test_rounds_half_to_even"),
    ] {
        repo.run(&["add", words, words]).exits(0).says(test);
    }
    let listed = |words: &str| suggestions(&repo.run(&["add", words, "x"]).exits(2));
    assert_eq!(listed("rounds").len(), 2);
    assert!(listed("ronuds half")[0].contains("test_rounds_half_to_even"));
    assert!(listed("rounds down sometimes")[0].contains("test_rounds_down"));
    let with_options = repo.run(&["add", "rounds", "--id", "a b", "--status", "planned"]);
    assert!(suggestions(&with_options)[0].starts_with("--id='a b' --status=planned tests/"));
    // Nobody has chosen a promise yet.
    repo.run(&["add", "once"])
        .refuses("test_once 'A refund is never paid twice'");
    repo.run(&["add"]).refuses("name a test and its promise");
}

#[test]
fn add_takes_the_names_that_check_does() {
    let inherits = "class TestCard(Base):\n    def test_own(self): pass\n";
    let repo = Repo::new(&[
        ("pay_test.go", SUBTESTS),
        (PAY, inherits),
        (SHIP, DOCUMENTED),
        NO_CLAIMS,
    ]);
    for test in [
        "pay_test.go::TestPaysOnce/zero",
        "tests/test_pay.py::TestCard",
        "tests/test_pay.py::TestCard::test_from_the_base",
        "tests/test_ship.py::test_once[eur]",
    ] {
        repo.run(&["add", test, "It holds"]).exits(0).says(test);
    }
    repo.run(&["add", "tests/test_ship.py::test_generated", "x"])
        .refuses("--report");
    let report = repo.outside("junit.xml", junit(&[case(SHIP, "test_generated", "")]));
    repo.run(&[
        "add",
        "tests/test_ship.py::test_generated",
        "x",
        "--report",
        &report,
    ])
    .exits(0);
    repo.run(&[
        "add",
        "tests/test_ship.py::test_once",
        "x",
        "--report",
        &report,
    ])
    .refuses("nothing named");
}

#[test]
fn with_a_report_add_writes_the_name_that_ran() {
    let repo = Repo::new(&[
        ("cart.test.js", "describe('totals', () => it('adds', f))"),
        NO_CLAIMS,
    ]);
    let report = "<testsuite name='cart.test.js'>
        <testcase classname='cart.test.js' name='totals &gt; adds (memory)'/></testsuite>";
    let report = repo.outside("junit.xml", report);
    for typed in ["adds", "cart.test.js::adds"] {
        repo.run(&["add", typed, typed, "--report", &report])
            .exits(0)
            .says("adds (memory)");
    }
    repo.check(&[&report]).exits(0);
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
        .refuses("add tests/test_ship.py::test_ships_once");
    repo.run(&["add", "no such", "x"])
        .refuses("no test has all of these words");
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
