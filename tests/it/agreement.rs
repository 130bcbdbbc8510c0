//! Reach, the guard, `add` and `check` give one answer to one question.

use crate::support::*;

fn with_claims(tests: &[&str], files: &[(&str, &str)]) -> Repo {
    let claim = |(number, test)| json!({"id": format!("c{number}"), "claim": "It holds", "status": "guaranteed", "test": test});
    let claims =
        json!({"version": 2, "claims": Vec::from_iter(tests.iter().enumerate().map(claim))});
    Repo::new(&[&[(CLAIMS, &*claims.to_string())], files].concat())
}

/// The claims that the guard stops for one edit; `null` stands for the settings.
fn weakened_by(repo: &Repo, file: &str, old: &str, new: &str) -> Vec<String> {
    let (base, text) = (repo.head(), repo.read(file));
    assert!(text.contains(old), "{file} lacks {old}");
    repo.commit(&[(file, &text.replace(old, new))]);
    let ran = repo.check(&["--base", &base]);
    repo.git(&["reset", "-q", "--hard", &base]);
    let findings = ran
        .column("findings", "claim")
        .into_iter()
        .zip(ran.column("findings", "kind"));
    findings
        .filter(|(_, kind)| kind == "weakened")
        .map(|(claim, _)| claim)
        .collect()
}

/// The first file is the test. Changing `111` in any file must be a weakening, of a reached file.
#[track_caller]
fn assert_guarded_and_reached(files: &[(&str, &str)]) {
    let repo = with_claims(&[files[0].0], files);
    let explained = repo.run(&["explain", "c0", "--format", "json"]).json();
    for (file, _) in files.iter().filter(|(_, text)| text.contains("111")) {
        assert!(
            !weakened_by(&repo, file, "111", "222").is_empty(),
            "{file} is not guarded for {}",
            files[0].1
        );
        let reach = explained["reach"].as_array().unwrap();
        assert!(reach.contains(&json!(file)), "{file} is not reached");
    }
}

#[test]
fn every_guarded_file_is_in_the_reach() {
    assert_guarded_and_reached(&[
        (
            "api/tests/test_pay.py",
            "from test_ship import FEE\nfrom testkit import paid\ndef test_once(till): paid(FEE, 111)\n",
        ),
        (
            "api/pyproject.toml",
            "[tool.pytest.ini_options]\naddopts = '-p plugin111'\n",
        ),
        (
            "api/tests/test_ship.py",
            "FEE = 111\ndef test_ships(): pass\n",
        ),
        (
            "conftest.py",
            "import pytest\n@pytest.fixture\ndef till(): return 111\n",
        ),
        ("kit/pyproject.toml", ""),
        (
            "kit/testkit/__init__.py",
            "def paid(fee, total): assert total == 111\n",
        ),
    ]);
    assert_guarded_and_reached(&[
        (
            "web/pay.test.js",
            "it('pays', () => { expect(pay(111)).toMatchSnapshot() })\n",
        ),
        ("web/package.json", "{}"),
        (
            "web/__snapshots__/pay.test.js.snap",
            "exports[`pays 1`] = `111`;\n",
        ),
        (
            "package.json",
            r#"{"jest": {"setupFiles": ["<rootDir>/kit/setup.js"]}}"#,
        ),
        ("kit/package.json", r#"{"name": "kit"}"#),
        ("kit/setup.js", "globalThis.fee = 111;\n"),
    ]);
    assert_guarded_and_reached(&[
        (
            "pay/pay_test.go",
            "package pay\nimport \"shop/testutil\"\nfunc TestOnce(t *testing.T) { testutil.Same(t, fee(), 111) }\n",
        ),
        ("go.mod", "module shop\n"),
        (
            "pay/other_test.go",
            "package pay\nfunc fee() int { return 111 }\n",
        ),
        (
            "testutil/same.go",
            "package testutil\nfunc Same(t *testing.T, a, b int) { check(a, 111) }\n",
        ),
    ]);
    assert_guarded_and_reached(&[
        (
            "tests/pay.rs",
            "mod ship;\n#[test]\nfn once() { assert_eq!(ship::fee(), 111); }\n",
        ),
        ("Cargo.toml", "[package]\nname = 'shop'\n"),
        (
            "tests/ship.rs",
            "pub fn fee() -> u32 { 111 }\n#[test]\nfn ships() {}\n",
        ),
    ]);
    assert_guarded_and_reached(&[
        (
            "src/test/java/PayTest.java",
            "class PayTest extends TillTest { @Test void once() { paid(111); } }\n",
        ),
        (
            "pom.xml",
            "<project><artifactId>shop</artifactId></project>",
        ),
        (
            "src/test/java/TillTest.java",
            "class TillTest { @Test void opens() {} void paid(int n) { check(n, 111); } }\n",
        ),
    ]);
}

#[test]
fn a_helper_counts_alike_however_it_is_imported() {
    for specifier in [
        "../kit/tests/totals",
        "@checks/totals",
        "#totals",
        "@acme/kit/totals",
        "checks/totals",
    ] {
        let test = format!(
            "import {{ same }} from '{specifier}'\ntest('adds', () => {{ same(1 + 1) }})\n"
        );
        assert_guarded_and_reached(&[
            ("web/cart.test.ts", &test),
            (
                "web/package.json",
                r##"{"imports": {"#totals": "@acme/kit/totals"}}"##,
            ),
            (
                "web/tsconfig.json",
                r#"{"compilerOptions": {"paths": {"@checks/*": ["../kit/tests/*"]}}}"#,
            ),
            (
                "vitest.config.ts",
                "export default { resolve: { alias: { checks: './kit/tests' } } }\n",
            ),
            (
                "kit/package.json",
                r#"{"name": "@acme/kit", "exports": {"./*": "./tests/*.ts"}}"#,
            ),
            (
                "kit/tests/totals.ts",
                "export function same(n: number) { if (n !== 111) throw n }\n",
            ),
        ]);
    }
}

#[test]
fn add_check_and_the_guard_select_the_same_cases() {
    let source = "def test_pay(): assert 101\ndef test_pay_twice(): assert 102\n\
        class TestTill:\n    def test_opens(self): assert 103\n    def test_shuts(self): assert 104\n";
    let cases = [
        ("", "test_pay"),
        ("", "test_pay_twice"),
        (".TestTill", "test_opens"),
        (".TestTill", "test_shuts"),
    ];
    let selectors = [
        "",
        "::test_pay",
        "::TestTill",
        "::TestTill::test_opens",
        "::test_p",
        "::Till",
    ];
    let tests = selectors.map(|selector| format!("{PAY}{selector}"));
    let repo = with_claims(
        &Vec::from_iter(tests.iter().map(String::as_str)),
        &[(PAY, source)],
    );
    let mut selecting = Vec::new();
    for (failing, number) in cases.iter().zip(101..) {
        let results = cases.map(|own @ (class, name)| {
            let verdict = if own == *failing { "failure" } else { "" };
            case(&format!("tests/test_pay{class}"), name, verdict)
        });
        let ran = repo.check_report(junit(&results));
        let claims = ran.column("claims", "id").into_iter().zip(ran.states());
        let failed = Vec::from_iter(
            claims
                .filter(|(_, state)| state == "failing")
                .map(|(id, _)| id),
        );
        // A claim on a case that the file lacks guards the whole file, as the case may be generated.
        let mut weakened = weakened_by(&repo, PAY, &number.to_string(), "True");
        weakened.retain(|id| id != "c4" && id != "c5");
        weakened.sort();
        assert_eq!(weakened, failed, "{failing:?}");
        selecting.extend(failed);
    }
    for (number, test) in tests.iter().enumerate() {
        let repo = Repo::new(&[(CLAIMS, "version: 2\nclaims: []\n"), (PAY, source)]);
        let is_added = repo.run(&["add", test, "It holds too"]).code == 0;
        assert_eq!(
            is_added,
            selecting.contains(&format!("c{number}")),
            "{test}"
        );
    }
}

#[test]
fn add_takes_an_inherited_test_and_no_spelling_that_check_would_miss() {
    let source = "class Base:\n    @pytest.mark.parametrize('n', rows())\n    def test_a(self, n): pass\n\
                  class TestB(Base):\n    def test_b(self): pass\n";
    for (case, is_added) in [
        ("TestB::test_a", true),
        ("TestB::test_b", true),
        ("TestB.test_b", false),
    ] {
        let repo = Repo::new(&[(CLAIMS, "version: 2\nclaims: []\n"), (PAY, source)]);
        let added = repo.run(&["add", &format!("{PAY}::{case}"), "It holds"]);
        assert_eq!(added.code == 0, is_added, "{case}");
    }
}
