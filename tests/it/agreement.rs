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
fn a_test_in_a_folder_that_the_helper_file_loads_is_support() {
    let spec = |code| format!("{code}\ndescribe 'pay' do\n  it 'pays' do\n    pay\n  end\nend\n");
    assert_guarded_and_reached(&[
        ("spec/pay_spec.rb", &spec("")),
        ("Gemfile", ""),
        ("spec/support/till_spec.rb", &spec("Pay.limit = 111")),
    ]);
    let module = |code| format!("{code}\ndefmodule A do\n  test \"a\" do\n    pay()\n  end\nend\n");
    assert_guarded_and_reached(&[
        ("test/pay_test.exs", &module("")),
        ("mix.exs", ""),
        ("test/test_helper.exs", ""),
        ("test/support/till_test.exs", &module("set_limit(111)")),
    ]);
}

/// The first file is the test. Changing `111` in the last is no weakening, though the test's file
/// changes too.
#[track_caller]
fn assert_neither_guarded_nor_reached(files: &[(&str, &str)]) {
    let ((test, source), (file, text)) = (files[0], files[files.len() - 1]);
    let repo = with_claims(&[test], files);
    let explained = repo.run(&["explain", "c0", "--format", "json"]).json();
    assert!(
        !explained["reach"]
            .as_array()
            .unwrap()
            .contains(&json!(file))
    );
    let base = repo.head();
    repo.commit(&[
        (test, &format!("{source}\n")),
        (file, &text.replace("111", "222")),
    ]);
    let kinds = repo.check(&["--base", &base]).column("findings", "kind");
    assert!(!kinds.contains(&"weakened".into()), "{file} is guarded");
}

#[test]
fn another_projects_conftest_counts_only_where_one_run_loads_both() {
    let hook = "def pytest_collection_modifyitems(items): del items[111:]\n";
    let with = |manifest, conftest| {
        [
            ("till/test_pay.py", "def test_once(): pass\n"),
            (manifest, ""),
            ("post/requirements.txt", ""),
            ("post/conftest.py", conftest),
        ]
    };
    assert_neither_guarded_nor_reached(&with("till/pyproject.toml", hook));
    assert_guarded_and_reached(&with("till/requirements.txt", hook));
    let fixture =
        "import pytest_asyncio\ndef pytest_addoption(it): it.add(pytest_asyncio.x, 111)\n";
    assert_neither_guarded_nor_reached(&with("till/requirements.txt", fixture));
}

#[test]
fn a_helper_package_reads_its_own_test_data_for_a_test_elsewhere() {
    let test = "package pay\nimport \"shop/testutil\"\nfunc TestOnce(t *testing.T) { testutil.Read(\"testdata/fee.json\") }\n";
    assert_guarded_and_reached(&[
        ("pay/pay_test.go", test),
        ("go.mod", "module shop\n"),
        (
            "testutil/read.go",
            "package testutil\nfunc Read(name string) { open(name) }\n",
        ),
        ("testutil/testdata/fee.json", "111"),
    ]);
}

#[test]
fn a_name_guards_each_test_that_may_run_under_it() {
    let source = "describe.each(ways)('%s', () => {\n  it('rejects zero', () => f(101))\n})\n\
        describe('voucher', () => {\n  it.each(sums)('rejects %s', () => f(102))\n})\n\
        function shared() {\n  it('rejects zero', () => f(103))\n}\ndescribe('voucher', shared)\n";
    let names = ["a.test.js::voucher > rejects zero"];
    let repo = with_claims(&names, &[("a.test.js", source), ("package.json", "{}")]);
    for number in ["101", "102", "103"] {
        assert_eq!(weakened_by(&repo, "a.test.js", number, "0"), ["c0"]);
    }
    let source = "package a\nfunc TestPay(t *testing.T) {\nt.Run(\"zero\", func(t *testing.T) { f(101) })\n\
        t.Run(row, func(t *testing.T) { f(102) })\n}\n";
    let repo = with_claims(
        &["a_test.go::TestPay/zero#01"],
        &[("a_test.go", source), ("go.mod", "module a\n")],
    );
    assert_eq!(weakened_by(&repo, "a_test.go", "102", "0"), ["c0"]);
}

#[test]
fn a_kotlin_test_that_acts_when_it_is_loaded_is_support() {
    let class = |name, code| {
        format!("class {name} {{\n  {code}\n  @Test\n  fun a() {{\n    pay()\n  }}\n}}\n")
    };
    let sets = "init {\n    System.setProperty(\"limit\", \"111\")\n  }";
    let (own, other) = (class("PayTest", ""), class("TillTest", sets));
    let repo = with_claims(
        &["src/test/PayTest.kt"],
        &[
            ("src/test/PayTest.kt", &own),
            ("pom.xml", "<project/>"),
            ("src/test/TillTest.kt", &other),
        ],
    );
    let explained = repo.run(&["explain", "c0", "--format", "json"]).json();
    assert!(explained["reach"].to_string().contains("TillTest.kt"));
}

#[test]
fn another_packages_test_data_counts_only_by_the_path_to_it() {
    let test =
        |path| format!("package pay\nfunc TestOnce(t *testing.T) {{ os.ReadFile({path:?}) }}\n");
    let others = [
        ("go.mod", "module shop\n"),
        ("pay/testdata/fee.json", "5"),
        ("post/post.go", "package post\n"),
        ("post/testdata/fee.json", "111"),
    ];
    let (own, far) = (test("testdata/fee.json"), test("../post/testdata/fee.json"));
    assert_neither_guarded_nor_reached(&[&[("pay/pay_test.go", &*own)], &others[..]].concat());
    assert_guarded_and_reached(&[&[("pay/pay_test.go", &*far)], &others[..]].concat());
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

/// Each number in the first file belongs to one test, and comes with the report of a run in which
/// only that test fails. The guard must stop an edit of it for just the claims that then fail.
#[track_caller]
fn assert_selected_alike(files: &[(&str, &str)], names: &[&str], runs: &[(u32, String)]) {
    let file = files[0].0;
    let tests = Vec::from_iter(names.iter().map(|name| format!("{file}::{name}")));
    let repo = with_claims(&Vec::from_iter(tests.iter().map(String::as_str)), files);
    for (number, report) in runs {
        let states = repo.check_report(report).states();
        assert!(
            states.iter().all(|it| it == "failing" || it == "proven"),
            "{states:?}"
        );
        let failing = states.iter().zip(0..).filter(|(it, _)| *it == "failing");
        let failing = Vec::from_iter(failing.map(|(_, claim)| format!("c{claim}")));
        let mut weakened = weakened_by(&repo, file, &number.to_string(), "0");
        weakened.sort();
        assert_eq!(weakened, failing, "{number}");
    }
    let repo = Repo::new(&[&[(CLAIMS, "version: 2\nclaims: []\n")], files].concat());
    for (test, number) in tests.iter().zip(0..) {
        repo.run(&["add", test, &format!("It holds {number} times")])
            .exits(0);
    }
}

/// For each result, numbered from 101, the JUnit report in which only it fails.
fn runs_of(results: &[(&str, &str)]) -> Vec<(u32, String)> {
    let report = |failing| {
        let cases = results.iter().map(|result @ (class, name)| {
            let verdict = if result == failing { "<failure/>" } else { "" };
            format!(r#"<testcase classname="{class}" name="{name}">{verdict}</testcase>"#)
        });
        format!("<testsuite>{}</testsuite>", String::from_iter(cases))
    };
    (101..).zip(results.iter().map(report)).collect()
}

#[test]
fn a_name_under_a_computed_group_selects_alike() {
    let source = "describe.each(['eur'])('in %s', () => {\n  it('pays', () => f(101))\n  \
        it('ships', () => f(102))\n  it.each([2])('holds %i', () => f(103))\n})\n\
        it('opens', () => f(104))\n";
    let results = [
        "in eur > pays",
        "in eur > ships",
        "in eur > holds 2",
        "opens",
    ];
    assert_selected_alike(
        &[
            ("a.test.js", source),
            ("package.json", r#"{"devDependencies": {"vitest": "3"}}"#),
        ],
        &["in eur > pays", "in eur > holds 2", "in eur", "pays"],
        &runs_of(&results.map(|name| ("a.test.js", name))),
    );
}

#[test]
fn a_gtest_instance_selects_alike() {
    let source = "TEST_P(Rows, Pays) { f(101); }\nTEST_P(Rows, Ships) { f(102); }\n\
        TYPED_TEST(Tills, Opens) { f(103); }\nTEST(Shop, Shuts) { f(104); }\n";
    assert_selected_alike(
        &[("a_test.cc", source)],
        &["Small/Rows.Pays/0", "Small/Rows", "Tills/0.Opens"],
        &runs_of(&[
            ("Small/Rows", "Pays/0"),
            ("Small/Rows", "Ships/0"),
            ("Tills/0", "Opens"),
            ("Shop", "Shuts"),
        ]),
    );
}

#[test]
fn a_go_subtest_selects_alike() {
    let run = |name, body: &str| format!("t.Run({name}, func(t *testing.T) {{\n{body}\n}})\n");
    let inner = run("\"out\"", "f(103)") + &run("\"back\"", "f(104)");
    let body = run("\"by air\"", "f(101)") + &run("\"by rail\"", "f(102)") + &run("way", &inner);
    let source = format!("package a\nfunc TestShip(t *testing.T) {{\n{body}}}\n");
    let results = ["by_air", "by_rail", "sea/out", "sea/back"];
    let report = |failing: &str| {
        let failing = format!("TestShip/{failing}");
        let inner = results.into_iter().chain(["sea"]);
        let names = inner.map(|name| format!("TestShip/{name}"));
        let tests = names.chain(["TestShip".into()]).map(|name| {
            let action = if failing.starts_with(&name) {
                "fail"
            } else {
                "pass"
            };
            json!({"Action": action, "Package": "a", "Test": name})
        });
        let events = tests.chain([json!({"Action": "fail", "Package": "a"})]);
        String::from_iter(events.map(|event| format!("{event}\n")))
    };
    assert_selected_alike(
        &[("a_test.go", &source), ("go.mod", "module a\n")],
        &[
            "TestShip/by_air",
            "TestShip/by rail",
            "TestShip/sea/out",
            "TestShip/sea",
        ],
        &Vec::from_iter((101..).zip(results.map(report))),
    );
}

#[test]
fn a_title_that_any_name_fits_hides_no_other_test_from_the_guard() {
    let source = "describe.each(rows)('in %s', () => { it('pays', () => f(101)) })\n\
        describe('by', () => { describe(way, () => { it('ships', () => f(102)) }) })\n\
        it.each(rows)('%s', () => f(103))\n";
    let tests = [
        "a.test.js::in eur > pays",
        "a.test.js::in eur",
        "a.test.js::sea",
    ];
    let repo = with_claims(&tests, &[("a.test.js", source)]);
    assert_eq!(weakened_by(&repo, "a.test.js", "101", "0"), ["c0", "c1"]);
    assert!(weakened_by(&repo, "a.test.js", "102", "0").contains(&"c2".into()));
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
