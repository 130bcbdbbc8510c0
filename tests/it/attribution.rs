//! Cases that the corpus does not hold: where a result could be credited to the wrong test.

use crate::support::*;

/// Claims each test, and compares its state after this report.
#[track_caller]
fn judged(files: &[(&str, &str)], settings: &str, report: &str, expected: &[(&str, &str)]) {
    let repo = Repo::new(files);
    repo.claim(
        &Vec::from_iter(expected.iter().map(|(test, _)| *test)),
        settings,
    );
    let states = repo.check_report(report).states();
    assert_eq!(
        Vec::from_iter(
            expected
                .iter()
                .zip(&states)
                .map(|((test, _), state)| (*test, state.as_str()))
        ),
        expected
    );
}

fn suite(cases: &str) -> String {
    format!("<testsuite>{cases}</testsuite>")
}

#[test]
fn a_case_is_never_matched_by_a_piece_of_its_name() {
    let source = "describe('cart', () => { test('adds tax', f); test.skip('tax', f); test.each(rows)('holds %i \
                  items', f); test.todo('later') })";
    let names = ["cart adds tax", "cart holds 2 items", "cart later"]
        .map(|name| format!(r#"<testcase classname="{name}" name="{name}" file="a.test.js"/>"#));
    let expected = [
        ("a.test.js::adds tax", "proven"),
        ("a.test.js::cart > adds tax", "proven"),
        ("a.test.js::holds %i items", "proven"),
        ("a.test.js::holds 2 items", "proven"),
        ("a.test.js::tax", "not_run"),
        ("a.test.js::cart adds", "not_run"),
        ("a.test.js::later", "not_run"),
    ];
    judged(
        &[("a.test.js", source)],
        "",
        &suite(&names.concat()),
        &expected,
    );
}

#[test]
fn a_bare_name_means_a_nested_test_only_when_no_other_has_it() {
    let source = "def test_a(): pass\nclass TestB:\n    def test_a(self): pass\n    def test_c(self): pass\n";
    let report = junit(&[case("t/TestB", "test_a", ""), case("t/TestB", "test_c", "")]);
    judged(
        &[("t.py", source)],
        "",
        &report,
        &[
            ("t.py::test_a", "not_run"),
            ("t.py::test_c", "proven"),
            ("t.py::TestB", "proven"),
            ("t.py::Test", "not_run"),
        ],
    );
}

#[test]
fn an_ambiguous_result_is_credited_only_once_a_root_is_set() {
    let files = [
        ("a/tests/test_x.py", "def test_x(): 1"),
        ("b/tests/test_x.py", "def test_x(): 2"),
    ];
    let report = junit(&[case("tests/test_x.py", "test_x", "")]);
    judged(
        &files,
        "",
        &report,
        &[(files[0].0, "not_run"), (files[1].0, "not_run")],
    );
    judged(
        &files,
        "runners: {roots: [{reports: '*', root: b}]}",
        &report,
        &[(files[0].0, "not_run"), (files[1].0, "proven")],
    );
    Repo::new(&files)
        .pipe(&["inspect", "-"], &report)
        .says("may be a/tests/test_x.py, b/tests/test_x.py")
        .says("runners.roots");
}

#[test]
fn a_host_prefix_is_understood_and_a_lookalike_is_not() {
    for (path, state) in [
        ("/home/runner/work/r/r/test/a.c", "proven"),
        (r"D:\a\r\r\test\a.c", "proven"),
        ("file:///app/test/a.c", "proven"),
        ("../test/a.c", "proven"),
        ("/home/runner/work/r/r/generated/test/a.c", "not_run"),
        ("/app/node_modules/x/test/a.c", "not_run"),
        ("other/test/a.c", "not_run"),
    ] {
        judged(
            &[("test/a.c", "")],
            "",
            &suite(&format!(r#"<testcase name="t" file="{path}"/>"#)),
            &[("test/a.c", state)],
        );
    }
}

#[test]
fn a_rule_maps_any_runner_and_stays_in_the_repository() {
    let rules = r"runners: {rules: [{match: '^Shop\.(.+)$', file: 'tests/${1}.cs'}]}";
    let report = suite(
        r#"<testcase classname="Shop.Billing.PayTests" name="Once(1)"/><testcase classname="Shop.../../etc/passwd" name="x"/>"#,
    );
    judged(
        &[("tests/Billing/PayTests.cs", "")],
        rules,
        &report,
        &[("tests/Billing/PayTests.cs::Once", "proven")],
    );
}

#[test]
fn repeats_are_retries_only_when_a_setting_says_so() {
    let (file, retries) = ([("t.py", "")], "runners: {repeats_are_retries: true}");
    let attempts =
        |verdicts: [&str; 2]| junit(&verdicts.map(|verdict| case("t.py", "test_a", verdict)));
    judged(
        &file,
        "",
        &attempts(["failure", ""]),
        &[("t.py", "failing")],
    );
    judged(
        &file,
        retries,
        &attempts(["", "failure"]),
        &[("t.py", "failing")],
    );
    judged(
        &file,
        retries,
        &attempts(["", "skipped"]),
        &[("t.py", "not_run")],
    );
    let repo = Repo::new(&file);
    repo.claim(&["t.py"], retries);
    repo.pipe(&["check", "-"], attempts(["failure", ""]))
        .exits(0)
        .says("flaky");
}

#[test]
fn a_failure_with_a_computed_title_withholds_the_files_that_could_have_it() {
    let files = [
        (
            "a.test.js",
            "test('one', f); for (const name of names) test(name, f)",
        ),
        ("b.test.js", "test('two', f)"),
    ];
    judged(
        &files,
        "",
        "1..3\nok 1 - one\nok 2 - two\nnot ok 3 - computed\n",
        &[("a.test.js", "stale"), ("b.test.js", "proven")],
    );
}

#[test]
fn a_failure_from_nowhere_withholds_stored_evidence() {
    let repo = Repo::recorded_shop();
    for report in [
        junit(&[ship(""), case("nowhere.py", "test_x", "error")]),
        junit(&[ship("")]).replace("<testsuites>", "<testsuites errors='1'>"),
    ] {
        let ran = repo.check_report(report).exits(1);
        assert_eq!(
            [
                ran.column("findings", "claim"),
                ran.column("findings", "kind")
            ],
            [["pay"], ["unplaced_failure"]]
        );
    }
}

#[test]
fn a_filtered_cargo_run_proves_its_cases_and_no_file() {
    let files = [
        ("Cargo.toml", "[package]\nname = 'p'"),
        ("src/lib.rs", "mod a;"),
        (
            "src/a.rs",
            "mod tests { #[test] fn one() {} #[test] fn two() {} }",
        ),
    ];
    let log = "     Running unittests src/lib.rs (target/debug/deps/p-0123456789abcdef)\nrunning 1 test\ntest \
               a::tests::one ... ok\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 1 filtered out\n";
    let expected = [
        ("src/a.rs", "not_run"),
        ("src/a.rs::tests", "not_run"),
        ("src/a.rs::one", "proven"),
        ("src/a.rs::a::tests::one", "proven"),
        ("src/a.rs::two", "not_run"),
    ];
    judged(&files, "", log, &expected);
}

#[test]
fn a_kotlin_class_is_found_by_its_package_in_any_folder() {
    let files = [
        (
            "src/test/kotlin/Checks.kt",
            "package com.shop\n\ninternal class PayTest {\n  @Test fun `pays once`() {}\n}",
        ),
        ("other/PayTest.kt", "package other\nclass PayTest"),
    ];
    let expected = [
        ("src/test/kotlin/Checks.kt::pays once", "proven"),
        ("other/PayTest.kt", "not_run"),
    ];
    judged(
        &files,
        "",
        &suite(r#"<testcase classname="com.shop.PayTest" name="pays once()"/>"#),
        &expected,
    );
}

#[test]
fn each_runner_gets_a_quoted_command_for_just_its_test() {
    for (sample, test, command) in [
        (
            "pytest",
            "tests/api/test_auth.py::test_odd[1]",
            "python -m pytest 'tests/api/test_auth.py::test_odd[1]'",
        ),
        (
            "cargo-test",
            "src/generated/table_v2.rs::has_rows",
            "cargo test --lib -- --exact table::has_rows",
        ),
        ("cargo-test", "checks/smoke.rs", "cargo test --test renamed"),
        (
            "cargo-test-workspace",
            "crates/server/tests/api.rs",
            "cargo test -p demo-server --test api",
        ),
        (
            "jest",
            "src/cart/index.test.js::adds tax",
            "npx jest --runTestsByPath src/cart/index.test.js -t '^cart adds tax$'",
        ),
        (
            "vitest",
            "test/slow.test.ts",
            "npx vitest run test/slow.test.ts",
        ),
        (
            "mocha",
            "test/hook.spec.js::queries",
            "npx mocha test/hook.spec.js --grep '^db queries$'",
        ),
        (
            "node20-tap",
            "test/auth/index.test.js::issues a token",
            "node --test --test-name-pattern='^(issues a token)$' test/auth/index.test.js",
        ),
        (
            "gotestsum",
            "auth/token_test.go::TestScopes/read only",
            "go test -count=1 ./auth -run '^TestScopes$/^read_only(#[0-9]+)?$'",
        ),
        (
            "junit5-surefire",
            "src/test/java/com/example/SlowTest.java::hangs",
            "mvn test -Dtest='com.example.SlowTest#hangs'",
        ),
        (
            "rspec",
            "spec/models/user_spec.rb::can delete",
            "rspec spec/models/user_spec.rb --example-matches '^User when an admin can delete$'",
        ),
        (
            "phpunit",
            "tests/DbTest.php::testQuery",
            "phpunit --filter '/::testQuery( with data set .*)?$/' tests/DbTest.php",
        ),
        (
            "ctest",
            "tests/auth/check.c",
            "(cmake --build build && ctest --test-dir build -R '^(token_expiry)$')",
        ),
        (
            "bats-tap",
            "test/db.bats::queries",
            "bats --filter '^queries$' test/db.bats",
        ),
    ] {
        let repo = Repo::copy_of(&project(&format!("fixtures/corpus/{sample}/repo")));
        repo.claim(&[test], "");
        assert_eq!(repo.run(&["plan"]).out.trim_end(), command);
    }
}

#[test]
fn an_rspec_title_does_not_change_its_nesting() {
    let spec = "RSpec.xdescribe 'setup' do\n\tit 'calls RSpec.configure' do\n\tend\nend\n";
    let repo = Repo::new(&[("spec/setup_spec.rb", spec)]);
    repo.claim(&["spec/setup_spec.rb::calls RSpec.configure"], "");
    assert_eq!(
        repo.run(&["plan"]).out.trim_end(),
        r"rspec spec/setup_spec.rb --example-matches '^setup calls RSpec\.configure$'"
    );
}

#[test]
fn a_shared_example_is_started_under_the_name_that_rspec_gives_it() {
    let spec =
        "RSpec.describe Shop::Till do\n describe('#pay') { it_behaves_like 'a till' }\nend\n";
    for groups in ["Shop::Till > #pay", "#pay"] {
        let repo = Repo::new(&[("spec/till_spec.rb", spec)]);
        let test = format!("spec/till_spec.rb::{groups} > behaves like a till > adds");
        repo.claim(&[&test], "");
        let plan = repo.run(&["plan"]).out;
        let filter = regex::Regex::new(plan.split('\'').nth(1).unwrap()).unwrap();
        assert!(
            filter.is_match("Shop::Till#pay behaves like a till adds"),
            "{plan}"
        );
        assert!(!filter.is_match("Shop::Till#pay behaves like a till adds up"));
    }
}

#[test]
fn a_name_reaches_a_template_as_one_word() {
    let case = "it's $(touch hacked) `x` \"y\" ##[z]";
    let repo = Repo::new(&[("-t/a b.x", "")]);
    repo.claim(
        &[&format!("-t/a b.x::{case}")],
        r#"runners: {commands: [{tests: '**', file: 'true', case: 'printf "%s|" {file} {case}'}]}"#,
    );
    let plan = repo.run(&["plan"]).out;
    assert!(!plan.contains("##["));
    assert_eq!(
        Ran::from(
            isolated("sh", &repo.path)
                .args(["-c", &plan])
                .output()
                .unwrap()
        )
        .out,
        format!("./-t/a b.x|{case}|")
    );
}

#[test]
fn each_shape_of_tap_reaches_its_own_file() {
    let files = [
        ("a.test.js", "describe('A', () => { it('same', f) })"),
        ("b.test.js", "describe('B', () => { it('same', f) })"),
    ];
    for tap in [
        "1..2\nok 1 - a.test.js # time=1ms {\n    ok 1 - A {\n        ok 1 - same\n    }\n}\nnot ok 2 - b.test.js \
             {\n    not ok 1 - B {\n        not ok 1 - same\n    }\n}\n",
        "1..2\nok 1 - a.test.js > A > same # time=1ms\nnot ok 2 - b.test.js > B > same\n",
        "1..3\nok 1 A same in 7ms\nok 2 B same\nnot ok 3 B \"after all\" hook for \"same\"\n",
    ] {
        judged(
            &files,
            "",
            tap,
            &[
                ("a.test.js", "proven"),
                ("a.test.js::same", "proven"),
                ("b.test.js", "failing"),
            ],
        );
    }
}

#[test]
fn a_failure_that_node_leaves_out_withholds_the_tests_that_could_have_it() {
    let files = [
        ("a.test.js", "test('parent', (t) => t.test('child', f))"),
        ("b.test.js", r#"describe('group', () => it('a "b"', f))"#),
    ];
    let report = |failures| {
        let suites = [("parent", "child"), ("group", "a &amp;quot;b&amp;quot;")].map(|(outer, inner)| {
            format!(r#"<testsuite name="{outer}"><testcase name="{inner}" classname="test"/></testsuite>"#)
        });
        format!(
            "<testsuites>{}<!-- fail {failures} --></testsuites>",
            suites.concat()
        )
    };
    judged(
        &files,
        "",
        &report(0),
        &[("a.test.js", "proven"), ("b.test.js", "proven")],
    );
    judged(
        &files,
        "",
        &report(1),
        &[("a.test.js", "stale"), ("b.test.js", "proven")],
    );
}

#[test]
fn an_interrupted_pytest_run_proves_its_cases_and_no_file() {
    let report = junit(&[
        case("t.py", r"test_a[\xe9]", ""),
        r#"<testcase time="0.000"/>"#.into(),
    ]);
    judged(
        &[("t.py", "")],
        "",
        &report,
        &[("t.py", "not_run"), ("t.py::test_a[é]", "proven")],
    );
}

#[test]
fn a_second_block_of_doc_tests_does_not_hide_why_cargo_failed() {
    let files = [
        ("Cargo.toml", "[package]\nname = 'p'"),
        ("src/lib.rs", "/// ```\nmod r#type;"),
        ("src/type.rs", "/// ```\n#[test] fn r#match() {}"),
    ];
    let summary =
        |counts| format!("\ntest result: {counts}; 0 ignored; 0 measured; 0 filtered out\n");
    let log = format!(
        "     Running unittests src/lib.rs (target/debug/deps/p-0123456789abcdef)\nrunning 1 test\ntest \
         r#type::r#match ... ok{pass}   Doc-tests p\nrunning 1 test\ntest src/lib.rs - a (line 1) ... \
         FAILED\n\nfailures:\n    src/lib.rs - a (line 1)\n{}running 1 test\ntest src/type.rs - r#type::b (line 1) - \
         compile fail ... ok{pass}error: doctest failed, to rerun pass `--doc`\n",
        summary("FAILED. 0 passed; 1 failed"),
        pass = summary("ok. 1 passed; 0 failed"),
    );
    judged(
        &files,
        "",
        &log,
        &[
            ("src/lib.rs", "failing"),
            ("src/type.rs", "proven"),
            ("src/type.rs::r#match", "proven"),
        ],
    );
}

#[test]
fn a_display_name_from_gradle_stands_for_its_method() {
    let source = |more: &str| {
        format!(
            r#"package shop;
            @DisplayName("Cart") class ATest {{
                @Test @DisplayName("adds (twice)") void doubles() {{}}
                @Test void adds() {{}}
                @DisplayName("made") @TestFactory Stream<DynamicTest> factory() {{}}
                // @DisplayName("old")
                @Test void plain() {{}}
                @ParameterizedTest @ValueSource(ints = {{1, 2}}) void each(int n) {{}}
                @RepeatedTest(1) void again() {{}}
                {more}
            }}"#
        )
    };
    let cases = [
        "adds (twice)",
        "made",
        "old",
        "Cart",
        "[1] 1",
        "[2] 2",
        "repetition 1 of 1",
    ];
    let report = suite(
        &cases
            .map(|name| format!(r#"<testcase classname="shop.ATest" name="{name}"/>"#))
            .concat(),
    );
    let expected = [
        ("ATest.java::doubles", "proven"),
        ("ATest.java::adds (twice)", "proven"),
        ("ATest.java::adds", "not_run"),
        ("ATest.java::plain", "not_run"),
        ("ATest.java::each", "proven"),
        ("ATest.java::again", "proven"),
    ];
    judged(&[("ATest.java", &source(""))], "", &report, &expected);
    for doubt in [
        "@ParameterizedTest void other(int n) {}",
        "@Nested class Inner extends Base {}",
    ] {
        judged(
            &[("ATest.java", &source(doubt))],
            "",
            &report,
            &[("ATest.java::each", "not_run")],
        );
    }
}

#[test]
fn leaving_out_the_case_that_failed_repairs_nothing() {
    let go = "package p\nfunc TestA(t *testing.T) {}\nfunc TestB(t *testing.T) {}\nfunc TestC(t *testing.T) {}\n";
    let js = "describe('cart', () => { test('a', f); test('b', f); test('c', f) })";
    let java = "class T { @Test void a() {} @Test void b() {} @Test void c() {} }";
    let python = "def test_a(): 1\ndef test_b(n): 1\ndef test_c(): 1\n";
    for (file, source, class, [passing, failing, other], expected) in [
        (
            "t.py",
            python,
            "t",
            ["test_a", "test_b", "test_c"],
            ("failing", "pending"),
        ),
        (
            "t.py",
            python,
            "t",
            ["test_a", "test_b[1]", "test_b[2]"],
            ("failing", "pending"),
        ),
        (
            "p_test.go",
            go,
            "example.com/p",
            ["TestA", "TestB", "TestC"],
            ("failing", "pending"),
        ),
        (
            "a.test.js",
            js,
            "a.test.js",
            ["cart a", "cart b", "cart c"],
            ("failing", "pending"),
        ),
        ("T.java", java, "T", ["a", "b", "c"], ("failing", "pending")),
        (
            "T.java",
            java,
            "T",
            ["a", "initializationError", "c"],
            ("proven", "passed"),
        ),
    ] {
        let repo = Repo::new(&[(file, source), ("go.mod", "module example.com/p\n")]);
        // Each report leaves out one of the three tests.
        let claim = json!({"id": "c", "claim": "It works", "status": "guaranteed", "test": file, "allow_skips": true});
        repo.commit(&[(
            CLAIMS,
            &json!({"version": 2, "claims": [claim]}).to_string(),
        )]);
        let report = |name: &str, verdict: &str| {
            let case = |name, verdict| {
                format!(r#"<testcase classname="{class}" name="{name}">{verdict}</testcase>"#)
            };
            suite(&(case(passing, "") + &case(name, verdict)))
        };
        let after = |name| {
            let judged = repo.check_report(report(name, "")).json();
            json!([
                judged["claims"][0]["state"],
                judged["cards"][0]["post_fix_control"]["status"]
            ])
        };
        repo.record(&report(failing, "<failure/>"));
        assert_eq!(
            (after(other), after(failing)),
            (json!(expected), json!(["proven", "passed"])),
            "{failing}"
        );
    }
}

#[test]
fn every_case_that_failed_on_this_tree_needs_its_pass() {
    let repo = Repo::new(&[("t.py", "def test_x(n): 1\n")]);
    let claim = json!({"id": "c", "claim": "It works", "status": "guaranteed", "test": "t.py", "allow_skips": true});
    repo.commit(&[(
        CLAIMS,
        &json!({"version": 2, "claims": [claim]}).to_string(),
    )]);
    let long = "long  ".repeat(60);
    let report = |results: &[(&str, &str)]| {
        let case = |(id, verdict): &(&str, &str)| {
            format!("<testcase classname='t' name='test_x[{id}]' time='1'>{verdict}</testcase>")
        };
        let cases = String::from_iter(results.iter().map(case));
        format!("<testsuite name='pytest'>{cases}</testsuite>")
    };
    let (fails, skips) = ("<failure/>", "<skipped/>");
    let holds = |results: &[(&str, &str)]| repo.check_report(report(results)).code == 0;
    let both = report(&[("a", fails), (&long, fails), ("z", "")]);
    repo.record(&both);
    assert!(holds(&[("a", ""), (&long, ""), ("z", "")]));
    assert!(!holds(&[("a", ""), (&long, skips), ("z", "")]));
    assert!(!holds(&[("a", ""), ("new", ""), ("z", "")]));

    // Failing again without it does not let it off either.
    let without_it = report(&[("a", fails), ("new", ""), ("z", "")]);
    repo.record(&without_it);
    assert!(!holds(&[("a", ""), ("new", ""), ("z", "")]));
    assert!(holds(&[("a", ""), (&long, ""), ("z", "")]));
}
