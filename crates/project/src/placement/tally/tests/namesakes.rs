//! Results that look like another test's, and so could stand in for it or hide it.

use claimgate_model::evidence::TestRef;

use super::{NO_PASS, is_supported, suite, supported, tally};
use crate::placement::testing::SampleProject;

/// Node's TAP for one `describe` after another, each with one test.
fn in_groups(groups: &[(&str, &str, &str)]) -> String {
    let mut report = "TAP version 13\n".to_owned();
    for (number, (group, verdict, title)) in (1..).zip(groups) {
        report += &format!(
            "# Subtest: {group}\n    {verdict} 1 - {title}\n    1..1\n{verdict} {number} - {group}\n"
        );
    }
    report + &format!("1..{}\n", groups.len())
}

#[test]
fn a_computed_group_may_have_run_under_another_files_title() {
    let project = SampleProject::new(&[
        ("a.test.js", "describe('disk', () => { it('saves', f) })"),
        (
            "b.test.js",
            "for (const store of all) describe(store, () => { it('saves', f) })",
        ),
    ]);
    let tests = ["a.test.js", "b.test.js"];
    let only_b = in_groups(&[("disk", "ok", "saves"), ("memory", "ok", "saves")]);
    assert_eq!(supported(&project, &tests, &only_b), ["b.test.js"]);
    let failing = in_groups(&[("disk", "not ok", "saves"), ("memory", "ok", "saves")]);
    assert!(supported(&project, &tests, &failing).is_empty());
}

#[test]
fn a_group_that_runs_once_under_a_computed_title_takes_no_other_files_result() {
    let project = SampleProject::new(&[
        ("a.test.js", "describe('Cart', () => { it('saves', f) })"),
        (
            "b.test.js",
            "describe(Order.name, () => { it('saves', f) })",
        ),
    ]);
    let tests = ["a.test.js", "b.test.js"];
    let report = in_groups(&[("Cart", "ok", "saves"), ("Order", "ok", "saves")]);
    assert_eq!(supported(&project, &tests, &report), tests);
}

#[test]
fn a_test_that_gets_a_suffix_as_it_runs_is_not_missing() {
    let source = "def test_plain(): 1\n@on_each_device\nclass TestA:\n    def test_add(self): 1\n";
    let project = SampleProject::new(&[("t.py", source)]);
    let cases = [("t", "test_plain", ""), ("t.TestA", "test_add_cpu", "")];
    let run = tally(
        &project,
        &["t.py"],
        &[(&suite("name='pytest'", &cases), None)],
    );
    assert!(run.tallies.values().all(|it| it.without_result.is_empty()));
}

#[test]
fn a_failure_belongs_where_it_happened_though_another_file_spells_its_title() {
    let project = SampleProject::new(&[
        ("a.test.js", "it('saves', f)"),
        ("b.test.js", "it('own', f); for (const n of all) it(n, f)"),
    ]);
    let report = "TAP version 13\nok 1 - own\nnot ok 2 - saves\n  ---\n  \
                  location: '/checkout/b.test.js:1:40'\n  ...\n1..2\n";
    assert_eq!(
        project.read(report),
        ["b.test.js::own pass", "b.test.js::saves fail"]
    );
}

#[test]
fn a_failure_under_a_helper_is_found_through_the_helpers_that_pass_it_on() {
    let project = SampleProject::new(&[
        (
            "test/kit/shared.ts",
            "export const check = () => Deno.test('trip', f)",
        ),
        ("test/kit/index.ts", "export * from './shared.ts'"),
        (
            "test/a_test.ts",
            "import { check } from './kit/index.ts'; Deno.test('a', f); check()",
        ),
    ]);
    for verdict in NO_PASS {
        let cases = [
            ("test/a_test.ts", "a", ""),
            ("test/kit/shared.ts", "trip", verdict),
        ];
        assert!(supported(&project, &["test/a_test.ts"], &suite("", &cases)).is_empty());
    }
}

#[test]
fn a_title_that_two_groups_have_needs_a_result_in_each() {
    let source =
        "describe('card', () => { it('pays', f) }); describe('bank', () => { it('pays', f) })";
    let project = SampleProject::new(&[("a.test.js", source)]);
    let tests = ["a.test.js::pays", "a.test.js::card > pays"];
    let (file, card) = (r#"file="a.test.js""#, ("", "card pays", ""));
    let both = suite(file, &[card, ("", "bank pays", "")]);
    assert_eq!(supported(&project, &tests, &both), tests);
    for other in [
        ("", "bank", "<skipped/>"),
        ("", "bank &quot;before all&quot; hook", "<failure/>"),
    ] {
        let report = suite(file, &[card, other]);
        assert_eq!(
            supported(&project, &tests, &report),
            tests[1..],
            "{other:?}"
        );
    }
    let run = tally(&project, &tests[..1], &[(&suite(file, &[card]), None)]);
    let (_, of_both) = run.tallies.last_key_value().unwrap();
    assert_eq!(of_both.without_result[0].as_str(), "bank > pays");
}

#[test]
fn inherited_tests_do_not_stand_in_for_one_that_was_left_out() {
    let own = "def test_plain(): 1\ndef test_refund(): 1\n";
    let inherited = [
        ("t.TestDisk", "test_saves", ""),
        ("t.TestMemory", "test_saves", ""),
        ("t", "test_plain", ""),
    ];
    for base in [
        "class Base:\n    def test_saves(self): 1",
        "from kit import Base",
    ] {
        let source =
            format!("{base}\nclass TestDisk(Base): pass\nclass TestMemory(Base): pass\n{own}");
        let project = SampleProject::new(&[("t.py", &source)]);
        for (ran, missing) in [(&inherited[..], 1), (&inherited[..2], 2)] {
            let run = tally(&project, &["t.py"], &[(&suite("name='pytest'", ran), None)]);
            let file = run.tallies.values().next().unwrap();
            assert_eq!(file.without_result.len(), missing, "{base}");
        }
    }
}

#[test]
fn two_groups_of_one_title_are_no_shards_of_each_other() {
    let once = "describe('cart', () => { it('adds', f) });";
    let report = in_groups(&[("cart", "ok", "adds"), ("cart", "ok", "adds # SKIP")]);
    for (times, is_supported) in [(1, true), (2, false)] {
        let project = SampleProject::new(&[("a.test.js", &once.repeat(times))]);
        let found = supported(&project, &["a.test.js"], &report);
        assert_eq!(!found.is_empty(), is_supported);
    }
}

#[test]
fn a_group_that_one_shard_skips_has_run_in_another() {
    let source = "describe('db', { skip }, () => { it('saves', f) }); describe('web', () => { it('shows', f) })";
    let project = SampleProject::new(&[("a.test.js", source)]);
    let skips = "TAP version 13\nok 1 - db # SKIP\n1..1\n";
    for (group, title, has_run) in [("db", "saves", true), ("web", "shows", false)] {
        let other = in_groups(&[(group, "ok", title)]);
        let run = tally(&project, &["a.test.js"], &[(skips, None), (&other, None)]);
        let file = TestRef::parse("a.test.js").unwrap();
        assert_eq!(is_supported(&run, &file), has_run);
    }
}

#[test]
fn an_unplaced_failure_holds_back_its_suite_whatever_comes_before_it() {
    let project = SampleProject::new(&[("tests/cart.lua", "")]);
    let placed = r#"<testcase name="adds" file="tests/cart.lua"/>"#;
    let pass = r#"<testcase name="config.json"/>"#;
    let failure = r#"<testcase name="removes"><failure/></testcase>"#;
    for [first, second] in [[pass, failure], [failure, pass]] {
        let report = format!("<testsuite name='all'>{placed}{first}{second}</testsuite>");
        assert!(supported(&project, &["tests/cart.lua"], &report).is_empty());
    }
}
