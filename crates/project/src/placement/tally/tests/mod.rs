mod namesakes;

use std::{collections::BTreeSet, sync::Arc};

use claimgate_model::evidence::{
    Ledger, Outcome, RepoPath, ReportOrigin, Run, Stamp, TestRef, Tree,
};

use super::run;
use crate::placement::{Attributed, Index, attribute, attribute_started, testing::SampleProject};

fn origin(attempt: Option<u32>) -> ReportOrigin {
    let commit = "0".repeat(40);
    let stamp = attempt.map(|attempt| {
        let stamp = serde_json::json!({
            "schema": "claimgate.stamp/v1", "commit": commit, "working_tree": "clean",
            "report_digest": format!("sha256:{}", "0".repeat(64)), "at": "2026-01-01T00:00:00Z",
            "run": {"provider": "github_actions", "id": "7", "attempt": attempt, "job": "test"},
        });
        serde_json::from_value::<Stamp>(stamp).unwrap()
    });
    ReportOrigin {
        name: "report".into(),
        written_at: None,
        changed_after: Arc::default(),
        environment: Default::default(),
        tree: Arc::new(Tree {
            commit: serde_json::from_value(commit.into()).unwrap(),
            committed_at: None,
            snapshot: Default::default(),
            changes: Default::default(),
        }),
        stamp,
    }
}

/// Reports, each with the attempt that its stamp gives.
pub fn tally_of(
    index: &Index<'_>,
    tests: BTreeSet<TestRef>,
    reports: Vec<(Attributed, Option<u32>)>,
) -> Run {
    let (reports, attempts): (Vec<_>, Vec<_>) = reports.into_iter().unzip();
    let origins = attempts.into_iter().map(origin).collect();
    run(index, tests, &Ledger::empty(), &reports, origins, false)
}

/// Whether a test passed with no skip, and is not held back.
pub fn is_supported(run: &Run, test: &TestRef) -> bool {
    let mut own = run.tallies.iter().filter(|(key, _)| key.test == *test);
    !run.suspects.contains_key(test)
        && own.any(|(_, tally)| tally.outcome.proves() && tally.counts.skipped == 0)
}

fn tally(project: &SampleProject, tests: &[&str], reports: &[(&str, Option<u32>)]) -> Run {
    let index = project.index();
    let read = |text: &str| {
        attribute(
            &index,
            "report",
            claimgate_reports::read(text.as_bytes()).unwrap(),
        )
        .unwrap()
    };
    let reports = reports.iter().map(|(text, attempt)| (read(text), *attempt));
    let tests = tests.iter().map(|test| TestRef::parse(test).unwrap());
    tally_of(&index, tests.collect(), reports.collect())
}

fn supported<'t>(project: &SampleProject, tests: &[&'t str], report: &str) -> Vec<&'t str> {
    let run = tally(project, tests, &[(report, None)]);
    let mut tests = tests.to_vec();
    tests.retain(|test| is_supported(&run, &TestRef::parse(test).unwrap()));
    tests
}

/// Cases as `(class, name, child element)`.
fn suite(attributes: &str, cases: &[(&str, &str, &str)]) -> String {
    let case = |(class, name, verdict): &(&str, &str, &str)| {
        format!(r#"<testcase classname="{class}" name="{name}">{verdict}</testcase>"#)
    };
    format!(
        "<testsuite {attributes}>{}</testsuite>",
        String::from_iter(cases.iter().map(case))
    )
}

const NO_PASS: [&str; 2] = ["<failure/>", "<skipped/>"];

#[test]
fn a_test_from_a_helper_holds_back_its_group_and_no_other() {
    let source = "describe('cart', () => { it('adds', f); itRefunds() })
                  describe('carts', () => { it('lists', f) })";
    let project = SampleProject::new(&[("a.test.js", source)]);
    let tests = [
        "a.test.js",
        "a.test.js::cart",
        "a.test.js::adds",
        "a.test.js::carts",
    ];
    for verdict in NO_PASS {
        let cases = [
            ("", "cart adds", ""),
            ("", "cart refunds", verdict),
            ("", "carts lists", ""),
        ];
        let report = suite(r#"file="a.test.js""#, &cases);
        assert_eq!(supported(&project, &tests, &report), tests[2..]);
    }
}

#[test]
fn a_section_of_an_unknown_runner_holds_back_its_test() {
    let project = SampleProject::new(&[("t.zig", "")]);
    let tests = ["t.zig::pays", "t.zig::ships", "t.zig::pay"];
    for verdict in NO_PASS {
        let passes = ["pays", "ships", "pay"].map(|name| ("", name, ""));
        let others = [("", "pays/twice", verdict), ("", "ships abroad", verdict)];
        let report = suite(r#"file="t.zig""#, &[&passes[..], &others].concat());
        assert_eq!(supported(&project, &tests, &report), tests[1..]);
    }
}

#[test]
fn an_unknown_class_holds_back_only_the_files_that_it_resembles() {
    let project = SampleProject::new(&[
        (
            "a/PayTest.java",
            "package a; class PayTest { @Test void once() {} }",
        ),
        (
            "a/ShipTest.java",
            "package a; class ShipTest { @Test void x() {} @Test void y() {} }",
        ),
    ]);
    let tests = ["a/PayTest.java", "a/ShipTest.java"];
    for verdict in NO_PASS {
        for (class, name, expected) in [
            ("b.Gone", "other", &tests[..]),
            ("wasm.PayTest#2", "other", &tests[1..]),
            ("b.Gone", "y", &tests[..1]),
            ("", "in a hook", &[]),
        ] {
            let cases = [
                ("a.PayTest", "once", ""),
                ("a.ShipTest", "x", ""),
                (class, name, verdict),
            ];
            assert_eq!(
                supported(&project, &tests, &suite("", &cases)),
                expected,
                "{class}"
            );
        }
    }
}

#[test]
fn an_unplaced_skip_does_not_hide_an_unplaced_failure_of_the_same_name() {
    let source = "package a; class ShipTest { @Test void x() {} @Test void y() {} }";
    let project = SampleProject::new(&[("a/ShipTest.java", source)]);
    for [first, second] in [["<failure/>", "<skipped/>"], ["<skipped/>", "<failure/>"]] {
        let cases = [
            ("a.ShipTest", "x", ""),
            ("b.One", "y", first),
            ("b.Other", "y", second),
        ];
        let run = tally(
            &project,
            &["a/ShipTest.java"],
            &[(&suite("", &cases), None)],
        );
        assert_eq!(run.suspects.len(), 1, "{first} first");
    }
}

#[test]
fn an_unknown_title_holds_back_the_files_of_its_report_and_not_their_single_cases() {
    let project = SampleProject::new(&[
        ("a.bats", "@test \"a\" {\n}"),
        ("b.bats", "@test \"b\" {\n}"),
    ]);
    let tests = ["a.bats", "b.bats", "a.bats::a"];
    for last in ["not ok 3 c", "ok 3 c # skip"] {
        let report = format!("1..3\nok 1 a\nok 2 b\n{last}\n");
        assert_eq!(supported(&project, &tests, &report), tests[2..]);
    }
}

#[test]
fn a_failure_under_a_helper_holds_back_the_files_that_import_it() {
    let project = SampleProject::new(&[
        (
            "t/shared.ts",
            "export const check = () => Deno.test('round trip', f)",
        ),
        (
            "t/a_test.ts",
            "import { check } from './shared.ts'; Deno.test('a', f); check()",
        ),
        ("t/b_test.ts", "Deno.test('b', f)"),
    ]);
    let failure = ("t/shared.ts", "round trip", "<failure/>");
    let report = suite(
        "",
        &[("t/a_test.ts", "a", ""), ("t/b_test.ts", "b", ""), failure],
    );
    let tests = ["t/a_test.ts", "t/b_test.ts", "t/a_test.ts::a"];
    assert_eq!(supported(&project, &tests, &report), tests[1..]);
}

#[test]
fn a_failure_under_a_helper_fails_a_file_only_when_no_other_imports_it() {
    let imports = "import { check } from './shared.ts'; Deno.test('own', f); check()";
    for (other, expected) in [("Deno.test('own', f)", true), (imports, false)] {
        let project = SampleProject::new(&[
            (
                "t/shared.ts",
                "export const check = () => Deno.test('trip', f)",
            ),
            ("t/a_test.ts", imports),
            ("t/b_test.ts", other),
        ]);
        let failure = ("t/shared.ts", "trip", "<failure/>");
        let report = suite(
            "",
            &[
                ("t/a_test.ts", "own", ""),
                ("t/b_test.ts", "own", ""),
                failure,
            ],
        );
        let run = tally(&project, &["t/a_test.ts"], &[(&report, None)]);
        let mut own = run
            .tallies
            .iter()
            .filter(|(key, _)| key.test.source.as_str() == "t/a_test.ts");
        assert_eq!(
            own.any(|(_, tally)| tally.outcome == Outcome::Fail),
            expected
        );
    }
}

#[test]
fn a_flood_of_unplaced_results_holds_back_even_the_case_that_is_named_last() {
    let source = "@test \"a\" {\n}";
    let project = SampleProject::new(&[("a.bats", source)]);
    let unplaced = String::from_iter((2..200).map(|number| format!("not ok {number} s{number}\n")));
    let report = format!("1..200\nok 1 a\n{unplaced}not ok 200 a/part\n");
    assert!(supported(&project, &["a.bats::a"], &report).is_empty());
}

#[test]
fn a_later_attempt_replaces_only_what_it_ran_again() {
    let project = SampleProject::new(&[("t.py", "")]);
    let report = |name, verdict| suite(r#"name="pytest""#, &[("t", name, verdict)]);
    let (failed, passed) = (report("test_a", "<failure/>"), report("test_a", ""));
    let (other, crashed) = (
        report("test_b", ""),
        suite(r#"name="pytest""#, &[("", "t", "<error/>")]),
    );
    // Two legs of a matrix that fail in different tests.
    let [only_a, only_b, both] =
        [("<failure/>", ""), ("", "<failure/>"), ("", "")].map(|(a, b)| {
            suite(
                r#"name="pytest""#,
                &[("t", "test_a", a), ("t", "test_b", b)],
            )
        });
    for (reports, expected) in [
        (&[(&failed, 1), (&passed, 2)][..], ("pass", true)),
        (&[(&passed, 2), (&crashed, 1)], ("pass", true)),
        (&[(&passed, 1), (&failed, 2)], ("fail", false)),
        (&[(&failed, 1), (&passed, 1)], ("fail", false)),
        (&[(&failed, 1), (&other, 2)], ("fail", false)),
        (&[(&failed, 1), (&failed, 1), (&passed, 2)], ("fail", false)),
        (&[(&only_a, 1), (&only_b, 1), (&both, 2)], ("fail", false)),
        (&[(&only_a, 1), (&both, 1), (&both, 2)], ("pass", true)),
    ] {
        let stamped = reports
            .iter()
            .map(|(text, attempt)| (text.as_str(), Some(*attempt)));
        let run = tally(&project, &["t.py"], &Vec::from_iter(stamped));
        let file = run.tallies.values().next().unwrap();
        assert_eq!((file.outcome.word(), file.flaky), expected, "{reports:?}");
    }
}

#[test]
fn a_pass_in_one_project_is_no_retry_of_a_failure_in_another_and_can_be_its_own_environment() {
    let mut project = SampleProject::new(&[("a.spec.ts", "test('a', f)")]);
    let test = |browser, status| serde_json::json!({"name": "a", "status": status, "duration": 1, "filePath": "a.spec.ts", "browser": browser});
    let results = serde_json::json!({"tool": {"name": "x"}, "tests": [test("desktop", "passed"), test("mobile", "failed")]});
    let report = serde_json::json!({"reportFormat": "CTRF", "results": results}).to_string();
    let outcomes = |project: &SampleProject| {
        let tallies = tally(project, &["a.spec.ts"], &[(&report, None)]).tallies;
        let rows = tallies.iter();
        Vec::from_iter(
            rows.map(|(key, tally)| format!("{} {}", key.environment, tally.outcome.word())),
        )
    };
    project.settings.repeats_are_retries = true;
    assert_eq!(outcomes(&project), ["default fail"]);
    project.settings.variants_are_environments = true;
    assert_eq!(outcomes(&project), ["desktop pass", "mobile fail"]);
}

#[test]
fn only_a_test_that_must_have_run_is_without_a_result() {
    let source = "def test_a(): 1\nclass TestB:\n  def test_c(self): 1\n  def test_d(self): 1\n\
                  if WINDOWS:\n  def test_e(): 1\nclass Mixin:\n  def test_f(self): 1\n";
    let project = SampleProject::new(&[("t.py", source)]);
    let missing = |project: &SampleProject, test, cases: &[(&str, &str, &str)]| {
        let run = tally(
            project,
            &[test],
            &[(&suite(r#"name="pytest""#, cases), None)],
        );
        let (_, tally) = run.tallies.iter().next_back().unwrap();
        Vec::from_iter(tally.without_result.iter().map(ToString::to_string))
    };
    let c = ("t.TestB", "test_c", "");
    assert_eq!(missing(&project, "t.py", &[c]), ["test_a", "TestB::test_d"]);
    assert_eq!(missing(&project, "t.py::TestB", &[c]), ["TestB::test_d"]);
    let renamed = [c, ("t", "A works", ""), ("t.TestB", "D works", "")];
    assert!(missing(&project, "t.py", &renamed).is_empty());
}

#[test]
fn an_error_outside_the_tests_holds_back_the_file_that_it_names_or_else_all() {
    let project = SampleProject::new(&[("a.test.js", "it('a', f)"), ("b.test.js", "it('b', f)")]);
    let supported_after = |trace: &str| {
        let (class, error) = ("vitest unhandled errors", format!("<error>{trace}</error>"));
        let suites = [
            suite("name='a.test.js'", &[("a.test.js", "a", "")]),
            suite("name='b.test.js'", &[("b.test.js", "b", "")]),
            suite(
                &format!("name='{class}'"),
                &[(class, "Unhandled Rejection", &error)],
            ),
        ];
        let report = format!("<testsuites>{}</testsuites>", suites.concat());
        supported(
            &project,
            &["a.test.js", "b.test.js", "a.test.js::a"],
            &report,
        )
    };
    assert_eq!(
        supported_after("at a.test.js:3:1"),
        ["b.test.js", "a.test.js::a"]
    );
    assert_eq!(supported_after("boom"), ["a.test.js::a"]);
}

#[test]
fn a_pass_with_no_name_proves_no_file_of_named_tests() {
    let project = SampleProject::new(&[("a.test.js", "it('a', f)")]);
    let report = suite("name='a.test.js'", &[("a.test.js", "", "")]);
    assert!(supported(&project, &["a.test.js"], &report).is_empty());
}

#[test]
fn only_a_case_that_ran_and_failed_is_a_case_failure() {
    let project = SampleProject::new(&[("t.py", "def test_a(): pass")]);
    for (case, expected) in [
        (("t", "test_a", "<failure/>"), true),
        (("t", "test_a", "<error type='KeyError'/>"), true),
        (("t", "test_a", "<error message='failed on setup'/>"), false),
        (
            ("t", "test_a", "<failure message='Failed: Timeout'/>"),
            false,
        ),
        (("", "t", "<error type='ImportError'/>"), false),
        (("t", "test_a", "<failure type='hookFailed'/>"), false),
        (
            ("t", "test_a", "<failure type='cancelledByParent'/>"),
            false,
        ),
    ] {
        let run = tally(
            &project,
            &["t.py::test_a"],
            &[(&suite("name='pytest'", &[case]), None)],
        );
        assert_eq!(run.tallies.len(), 2);
        assert!(
            run.tallies
                .values()
                .all(|tally| tally.case_failure.is_some() == expected),
            "{case:?}"
        );
    }
}

#[test]
fn of_twins_the_one_that_was_started_has_the_result() {
    let source = "def test_a(): pass";
    let project = SampleProject::new(&[("api/t.py", source), ("web/t.py", source)]);
    let report = suite("name='pytest'", &[("t", "test_a", "")]);
    let credited = |started: &[&str]| {
        let started = Vec::from_iter(started.iter().map(|path| RepoPath::new(path)));
        let report = claimgate_reports::read(report.as_bytes()).unwrap();
        let attributed = attribute_started(&project.index(), "report", report, &started).unwrap();
        attributed.placed[0].placement.target.credited().to_vec()
    };
    assert_eq!(credited(&["web/t.py"]), [RepoPath::new("web/t.py")]);
    assert_eq!(credited(&["api/t.py", "web/t.py"]), []);
}
