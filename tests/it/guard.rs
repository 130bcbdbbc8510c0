//! A change cannot quietly weaken a guarantee of its base.

use crate::support::*;

const TESTS: &str = r#"import pytest
from shop.pay import refund

LIMIT = 100


@pytest.mark.parametrize("order", [1, 2])
def test_once(order, till):
    assert refund(order) <= LIMIT


def test_other():
    assert refund(0) == 0
"#;
const CONFTEST: &str = "import pytest\n\n@pytest.fixture\ndef till():\n    return []\n";
const AMENDMENT: &str = ".claimgate/amendments/mine.yaml";

fn once() -> Value {
    json!({
        "id": "once",
        "claim": "A refund is paid once",
        "status": "guaranteed",
        "test": format!("{PAY}::test_once"),
        "implementation": ["shop/pay.py", "docs/till.md"],
        "owner": "@acme/billing",
    })
}

fn with(mut object: Value, changes: Value) -> Value {
    object
        .as_object_mut()
        .unwrap()
        .extend(changes.as_object().unwrap().clone());
    object
}

/// A claims file with these changes to its top and to its one claim.
fn claims(top: Value, claim: Value) -> String {
    with(json!({"version": 2, "claims": [with(once(), claim)]}), top).to_string()
}

fn guarded(top: Value, claim: Value) -> Repo {
    Repo::new(&[
        (CLAIMS, &claims(top, claim)),
        (PAY, TESTS),
        ("tests/conftest.py", CONFTEST),
        ("shop/__init__.py", ""),
        ("shop/pay.py", "def refund(order): return 0\n"),
        ("bin/till.sh", "true\n"),
        ("docs/till.md", "Open\n"),
        ("pytest.ini", "[pytest]\n"),
    ])
}

fn plain() -> Repo {
    guarded(json!({}), json!({}))
}

fn passes(names: &[&str]) -> String {
    junit(&Vec::from_iter(
        names.iter().map(|name| case(PAY, name, "")),
    ))
}

fn all_pass() -> String {
    passes(&["test_once[1]", "test_once[2]", "test_other"])
}

fn hollow() -> String {
    TESTS.replace("assert refund(order) <= LIMIT", "refund(order)")
}

fn judge(repo: &Repo, base: &str, report: &str, options: &[&str]) -> Ran {
    let report = repo.outside("report.xml", report);
    repo.check(&[&[&report, "--base", base], options].concat())
}

fn change(repo: &Repo, files: &[(&str, &str)]) -> Ran {
    let base = repo.head();
    repo.commit(files);
    judge(repo, &base, &all_pass(), &[])
}

fn weakenings(ran: &Ran) -> Vec<String> {
    let mut kinds = ran.column("findings", "weakening");
    kinds.retain(|kind| kind != "null");
    kinds
}

#[test]
fn each_way_to_ask_less_of_a_claim_is_named() {
    let strict = json!({"require": "proven", "max_age": "2w", "environments": ["default"]});
    for (edit, kind) in [
        (json!({"status": "advisory"}), "withdrawn"),
        (json!({"id": "new", "claim": "Something else"}), "withdrawn"),
        (json!({"claim": "A refund is mostly paid once"}), "reworded"),
        (
            json!({"test": format!("{PAY}::test_other")}),
            "test_changed",
        ),
        (
            json!({"test": format!("{PAY}::test_once[1]")}),
            "test_changed",
        ),
        (json!({"implementation": "shop/pay.py"}), "inputs_narrowed"),
        (json!({"allow_skips": true}), "relaxed"),
        (json!({"deferred": true}), "relaxed"),
        (json!({"require": null}), "relaxed"),
        (json!({"max_age": "15d"}), "relaxed"),
        (json!({"environments": []}), "relaxed"),
        (json!({"reach": false}), "relaxed"),
        (json!({"owner": "@acme/other"}), "relaxed"),
    ] {
        let repo = guarded(json!({}), strict.clone());
        let edited = claims(json!({}), with(strict.clone(), edit.clone()));
        assert_eq!(
            weakenings(&change(&repo, &[(CLAIMS, &edited)]).exits(1)),
            [kind],
            "{edit}"
        );
    }
}

#[test]
fn each_setting_that_asks_less_is_one_weakening_of_no_claim() {
    let strict = json!({"coverage": {"lines": 80}, "guard": {"also": "*.ini"}});
    for edit in [
        json!({"guard": false}),
        json!({"guard": true}),
        json!({"reach": false}),
        json!({"coverage": {"lines": 79}}),
        json!({"coverage": null}),
        json!({"retired_environments": "windows"}),
        json!({"runners": {"repeats_are_retries": true}}),
        json!({"runners": {"rules": [{"match": "^nothing$", "file": PAY}]}}),
    ] {
        let repo = guarded(strict.clone(), json!({}));
        let ran = change(
            &repo,
            &[(
                CLAIMS,
                &claims(with(strict.clone(), edit.clone()), json!({})),
            )],
        );
        assert_eq!(weakenings(&ran), ["settings"], "{edit}");
        assert_eq!(ran.exits(1).column("findings", "claim"), ["null"]);
    }
    let repo = guarded(strict, json!({}));
    assert_eq!(
        weakenings(&change(&repo, &[("tox.ini", "[tox]\n")])),
        ["settings"]
    );
    let loads_a_plugin = ("pytest.ini", "[pytest]\naddopts = -p calm\n");
    assert_eq!(
        weakenings(&change(&plain(), &[loads_a_plugin])),
        ["settings"]
    );
}

#[test]
fn what_asks_no_less_is_quiet() {
    for edit in [
        json!({"id": "refunds-once"}),
        json!({"claim": "A refund  is\npaid once"}),
        json!({"test": PAY}),
        json!({"require": "proven", "max_age": "1d"}),
        // The test reaches the file that is no longer listed.
        json!({"implementation": "docs/till.md"}),
    ] {
        let ran = change(&plain(), &[(CLAIMS, &claims(json!({}), edit))]).exits(0);
        assert_eq!(
            ran.json()["comparison"]["population"]["withdrawn"],
            json!([])
        );
    }
    let reformatted = TESTS
        .replace('"', "'")
        .replace("    assert", "    # why\n    assert")
        .replace("== 0", "< 1");
    change(
        &plain(),
        &[
            (PAY, &reformatted),
            ("pytest.ini", "[pytest]\nminversion = 8\n"),
        ],
    )
    .exits(0);
}

#[test]
fn a_finding_shows_just_the_guarded_lines() {
    let repo = plain();
    let edits = [
        (PAY, &*hollow().replace("== 0", "< 1")),
        ("tests/conftest.py", &CONFTEST.replace("[]", "[1]")),
    ];
    let finding = &change(&repo, &edits).exits(1).json()["findings"][0];
    assert_eq!(finding["promise"], "A refund is paid once");
    let changed_lines = |edit: &Value| {
        let lines = edit["diff"]
            .as_array()
            .unwrap()
            .iter()
            .map(|line| line.as_str().unwrap());
        Vec::from_iter(lines.filter(|line| !line.starts_with(' '))).join("|")
    };
    assert_eq!(
        Vec::from_iter(
            finding["edits"]
                .as_array()
                .unwrap()
                .iter()
                .map(changed_lines)
        ),
        [
            "-    return []|+    return [1]",
            "-    assert refund(order) <= LIMIT|+    refund(order)"
        ]
    );
}

#[test]
fn a_move_reads_differently_from_a_substitution() {
    let (repo, renamed) = (plain(), TESTS.replace("test_once", "test_single"));
    let base = repo.head();
    let ran_renamed = all_pass().replace("test_once", "test_single");
    repo.commit(&[(PAY, &renamed)]);
    judge(&repo, &base, &ran_renamed, &[])
        .exits(1)
        .says("`test` names tests/test_pay.py::test_single");
    repo.commit(&[(
        CLAIMS,
        &claims(json!({}), json!({"test": format!("{PAY}::test_single")})),
    )]);
    judge(&repo, &base, &ran_renamed, &[]).exits(0);

    let substituted = claims(json!({}), json!({"test": format!("{PAY}::test_other")}));
    change(&plain(), &[(CLAIMS, &substituted)])
        .exits(1)
        .says("test_once still exists");
}

#[test]
fn a_claim_on_a_subtest_may_follow_a_rename_or_grow_and_not_turn_to_another() {
    let source = "package pay\n\nfunc TestPay(t *testing.T) {\n\
                  \tt.Run(\"in euros\", func(t *testing.T) { check(t, 1) })\n\
                  \tt.Run(\"in yen\", func(t *testing.T) { check(t, 1) })\n}\n\n\
                  func TestRows(t *testing.T) {\n\tfor _, row := range []string{\"a\", \"b\"} {\n\
                  \t\tt.Run(row, func(t *testing.T) { check(t, row) })\n\t}\n}\n";
    let naming = |case: &str| {
        let claim = json!({"test": format!("pay_test.go{case}"), "implementation": null});
        claims(json!({}), claim)
    };
    for (was, [from, to], now, is_quiet) in [
        (
            "::TestPay/in euros",
            ["euros", "cents"],
            "::TestPay/in cents",
            true,
        ),
        ("::TestPay/in euros", ["", ""], "::TestPay/in_euros", true),
        ("::TestPay/in euros", ["", ""], "::TestPay/in yen", false),
        ("::TestRows/a", ["", ""], "::TestRows", true),
        ("::TestRows/a", ["", ""], "", true),
        ("::TestRows/a", ["check(t, row)", ""], "::TestRows", false),
        ("::TestRows/a", ["TestRows", "TestAll"], "::TestAll/a", true),
        (
            "::TestRows/a",
            ["TestRows", "TestAll"],
            "::TestAll/b",
            false,
        ),
        ("::TestRows", ["TestRows", "TestAll"], "::TestAll/a", false),
    ] {
        let repo = Repo::new(&[(CLAIMS, &naming(was)), ("pay_test.go", source)]);
        repo.commit(&[
            (CLAIMS, &naming(now)),
            ("pay_test.go", &source.replace(from, to)),
        ]);
        let ran = repo.run(&["diff", "HEAD~", "--format", "json"]);
        let reasons = ran.column("weakenings", "reason");
        assert_eq!(reasons.is_empty(), is_quiet, "{was} to {now}: {reasons:?}");
    }
}

#[test]
fn a_row_of_one_group_does_not_guard_the_computed_titles_of_another() {
    let source = "describe('pay', () => {\n  for (const it of PAYS) test(`${it} once`, () => pay(1))\n})\n\
                  describe('ship', () => {\n  for (const it of SHIPS) test(it, () => ship(2))\n})\n";
    let claim = json!({"test": "a.test.js::pay > eur once", "implementation": null});
    for (edited, found) in [("pay(1)", 1), ("ship(2)", 0)] {
        let repo = Repo::new(&[
            (CLAIMS, &claims(json!({}), claim.clone())),
            ("a.test.js", source),
        ]);
        repo.commit(&[("a.test.js", &source.replace(edited, "0"))]);
        let ran = repo.run(&["diff", "HEAD~", "--format", "json"]);
        assert_eq!(ran.column("weakenings", "reason").len(), found);
    }
}

/// Why a claim that named `was` is weakened, when it names `now` after these files are committed.
fn reasons(files: &[(&str, &str)], [was, now]: [&str; 2], edits: &[(&str, &str)]) -> Vec<String> {
    let naming = |test| claims(json!({}), json!({"test": test, "implementation": null}));
    let repo = Repo::new(&[files, &[(CLAIMS, &naming(was))]].concat());
    repo.commit(&[edits, &[(CLAIMS, &naming(now)), ("README.md", "")]].concat());
    let ran = repo.run(&["diff", "HEAD~", "--format", "json"]);
    ran.column("weakenings", "reason")
}

#[test]
fn a_claim_on_an_inherited_test_may_grow_or_follow_a_rename_and_not_turn_to_another_row() {
    let (base, file) = ("tests/Base.php", "tests/PayTest.php");
    let source = "<?php\nabstract class Base extends TestCase {\n\
                  /** @dataProvider rows */\npublic function testPay($a) { self::assertTrue($a); }\n\
                  public function testShip() { self::assertSame(1, ship()); }\n}\n";
    let files = [
        (base, source),
        (file, "<?php\nclass PayTest extends Base {}\n"),
    ];
    let [eur, yen] = ["eur", "yen"].map(|row| format!("testPay with data set \"{row}\""));
    for (cases, [from, to], is_quiet) in [
        ([&*eur, &*yen], ["", ""], false),
        (["testPay", &*eur], ["", ""], false),
        ([&*eur, "testPay"], ["", ""], true),
        ([&*eur, &*eur], ["ship()", "1"], true),
        (
            [&*eur, &*eur],
            ["assertTrue($a)", "assertTrue(true)"],
            false,
        ),
        (
            ["testPay", "testPay"],
            ["@dataProvider", "@group slow\n@dataProvider"],
            false,
        ),
        (["testShip", "testSend"], ["testShip", "testSend"], true),
    ] {
        let [was, now] = cases.map(|case| format!("{file}::{case}"));
        let found = reasons(&files, [&was, &now], &[(base, &source.replace(from, to))]);
        assert_eq!(found.is_empty(), is_quiet, "{cases:?} {from}: {found:?}");
    }
}

#[test]
fn each_row_that_a_claim_lists_must_stay_named_also_through_a_rename() {
    let renamed = TESTS.replace("test_once", "test_new");
    for (was, now, text, is_quiet) in [
        ("test_once[1] test_once[2]", "test_once[1]", TESTS, false),
        ("test_once[1] test_once[2]", "test_new[1]", &renamed, false),
        ("test_once test_once[1]", "test_new[1]", &renamed, false),
        (
            "test_once[1] test_other",
            "test_new[1] test_other[1]",
            &renamed,
            false,
        ),
        (
            "test_once[1] test_once[2]",
            "test_new[2] test_new[1]",
            &renamed,
            true,
        ),
    ] {
        let naming = |cases: &str| {
            let tests = Vec::from_iter(cases.split(' ').map(|case| format!("{PAY}::{case}")));
            json!({"test": tests})
        };
        let repo = guarded(json!({}), naming(was));
        let ran = change(
            &repo,
            &[(CLAIMS, &claims(json!({}), naming(now))), (PAY, text)],
        );
        assert_eq!(weakenings(&ran).is_empty(), is_quiet, "{was} to {now}");
    }
}

#[test]
fn an_amendment_for_naming_another_row_does_not_cover_a_later_edit() {
    let naming = |row: u8| json!({"test": format!("{PAY}::test_once[{row}]")});
    let repo = guarded(json!({}), naming(1));
    let base = repo.head();
    repo.commit(&[(CLAIMS, &claims(json!({}), naming(2)))]);
    repo.run(&["amend", "--base", &base, "--reason", "Meant"])
        .exits(0);
    judge(&repo, &base, &all_pass(), &[]).exits(0);
    repo.commit(&[(PAY, &hollow())]);
    judge(&repo, &base, &all_pass(), &[]).exits(1);
}

#[test]
fn a_function_that_makes_tests_is_guarded_in_whichever_group_calls_it() {
    let source = "function run(rows) { for (const row of rows) test(row.name, () => check(row)) }\n\
                  describe('pay', () => {\n  run(ROWS)\n  test.each(A)('rejects %s', () => {})\n})\n";
    let (file, test) = ("a.test.js", "a.test.js::pay > rejects eur");
    let emptied = source.replace("check(row)", "{}");
    assert_eq!(
        reasons(&[(file, source)], [test; 2], &[(file, &emptied)]).len(),
        1
    );
}

#[test]
fn a_name_that_the_source_does_not_show_cannot_be_swapped_for_another() {
    for (file, source) in [
        ("t/pay.t", "ok(pay(), 'once');\nok(1, 'twice');\n"),
        (
            "pay.test.js",
            "import { cases } from './cases.js'\ncases()\n",
        ),
    ] {
        let [once, twice] = ["once", "twice"].map(|case| format!("{file}::{case}"));
        let found = |tests| reasons(&[(file, source)], tests, &[]).len();
        assert_eq!(found([&once, &twice]), 1, "{file}");
        assert_eq!(found([file, &twice]), 1, "{file}");
        assert_eq!(found([&once, file]), 0, "{file}");
    }
}

#[test]
fn a_shared_example_is_guarded_for_the_group_that_runs_it_and_its_table_takes_rows() {
    let (spec, support) = ("spec/pay_spec.rb", "spec/support/shared.rb");
    let shared =
        "RSpec.shared_examples 'a till' do\n  it('adds') { expect(subject).to eq(1) }\nend\n";
    let source = "RSpec.describe Pay do\n  describe '#once' do\n    it_behaves_like 'a till'\n\
                  { 'a' => 1, 'b' => 2 }.each do |name, sum|\n\
                  it(\"pays #{name}\") { expect(pay(name)).to eq(sum) }\n    end\n  end\nend\n";
    let files = [(spec, source), (support, shared), (".rspec", "")];
    let group = format!("{spec}::#once");
    for (file, text, found) in [
        (support, shared.replace("expect(subject).to eq(1)", ""), 1),
        (spec, source.replace("'b' => 2", "'c' => 3, 'b' => 2"), 0),
        (spec, source.replace("'b' => 2", "'b' => 2, 'b' => 3"), 1),
        (spec, source.replace(", 'b' => 2", ""), 1),
    ] {
        let reasons = reasons(&files, [&group; 2], &[(file, &text)]);
        assert_eq!(reasons.len(), found, "{text}");
    }
}

#[test]
fn a_module_of_tests_may_move_to_a_file_of_its_own() {
    let tests = "use super::*;\n#[test]\nfn once() { assert_eq!(pay(), 1); }\n";
    let naming = |test| claims(json!({}), json!({"test": test, "implementation": null}));
    let library = |rest: &str| format!("pub fn pay() -> u8 {{ 1 }}\n#[cfg(test)]\n{rest}");
    let inline = library(&format!("mod tests {{\n{tests}}}\n"));
    let disabled = inline.replace("mod tests", "#[cfg(windows)]\nmod tests");
    for (now, test, found) in [
        (library("mod tests;\n"), "src/tests.rs", 0),
        (disabled, "src/lib.rs::tests", 1),
    ] {
        let repo = Repo::new(&[
            (CLAIMS, &naming("src/lib.rs::tests")),
            ("Cargo.toml", "[package]\nname = \"shop\"\n"),
            ("src/lib.rs", &inline),
        ]);
        repo.commit(&[
            (CLAIMS, &naming(test)),
            ("src/lib.rs", &now),
            ("src/tests.rs", tests),
        ]);
        let ran = repo.run(&["diff", "HEAD~", "--format", "json"]);
        assert_eq!(ran.column("weakenings", "reason").len(), found);
    }
}

#[test]
fn an_example_that_takes_the_line_of_a_doc_test_does_not_answer_for_it() {
    for (mark, item) in [("//!", ""), ("///", "pay ")] {
        let example = format!("{mark} ```\n{mark} assert!(true);\n{mark} ```\n");
        let namesake = "pub fn pay() {}\nmod tests { #[test] fn pay() {} }\n";
        let claim = json!({"test": format!("src/lib.rs::{item}(line 1)"), "implementation": null});
        let repo = Repo::new(&[
            (CLAIMS, &claims(json!({}), claim)),
            ("Cargo.toml", "[package]\nname = \"shop\"\n"),
            ("src/lib.rs", &(example.repeat(2) + namesake)),
        ]);
        let log = "   Doc-tests shop\n\nrunning 2 tests\ntest src/lib.rs - (line 1) ... ok\n\
               test src/lib.rs - (line 4) ... FAILED\n\nfailures:\n    src/lib.rs - (line 4)\n\n\
               test result: FAILED. 1 passed; 1 failed; 0 ignored; 0 measured; 0 filtered out\n";
        let log = log.replace("(line", &format!("{item}(line"));
        assert_eq!(repo.check_report(log).states(), ["failing"]);
    }
}

#[test]
fn a_fixture_that_is_listed_without_its_extension_is_guarded() {
    let source = "class TestPay(TestCase):\n    fixtures = ['orders']\n    kinds = ['users']\n\
                  \n    def test_once(self): self.assertEqual(self.kinds, 1)\n";
    for (stem, found) in [("orders", 1), ("users", 0)] {
        let data = format!("tests/fixtures/{stem}.json");
        let repo = guarded(json!({}), json!({"test": PAY}));
        repo.commit(&[(PAY, source), (&data, "[1]")]);
        repo.commit(&[(&data, "[]")]);
        let ran = repo.run(&["diff", "HEAD~", "--format", "json"]);
        assert_eq!(ran.column("weakenings", "reason").len(), found, "{stem}");
    }
}

#[test]
fn an_amendment_of_another_edit_is_named_in_the_remedy() {
    let repo = plain();
    let base = repo.head();
    let amendment = "reason: Meant\ncovers:\n  once: 3f9a1c0b22d4\n";
    repo.commit(&[(PAY, &hollow()), (AMENDMENT, amendment)]);
    let ran = judge(&repo, &base, &all_pass(), &[]).exits(1);
    ran.says(&format!("{AMENDMENT} does not fit"));
}

#[test]
fn an_edited_test_is_told_once_with_its_subtests() {
    let source = "package pay\n\nfunc TestPay(t *testing.T) {\n\twant := 1\n\tt.Run(\"once\", \
                  func(t *testing.T) { check(t, want) })\n}\n";
    let claim = json!({"test": "pay_test.go::TestPay", "implementation": null});
    let repo = Repo::new(&[(CLAIMS, &claims(json!({}), claim)), ("pay_test.go", source)]);
    repo.commit(&[("pay_test.go", &source.replace(":= 1", ":= 2"))]);
    let ran = repo.run(&["diff", "HEAD~", "--format", "json"]);
    assert_eq!(
        ran.column("weakenings", "reason"),
        ["the guarded code of pay_test.go::TestPay differs"]
    );
}

#[test]
fn a_case_that_the_run_left_out_is_not_taken_for_a_typo() {
    let ran = plain().check_report(passes(&["test_other"])).exits(1);
    assert!(!ran.says("this run left it out").out.contains("nearest"));
}

#[test]
fn a_copy_of_a_test_in_another_package_does_not_stand_for_it() {
    const CHECKS: &str =
        "from shop.pay import refund\n\ndef test_once():\n    assert refund(1) == 0\n";
    let [ours, theirs] = ["new/test_pay.py", "old/test_pay.py"];
    for (case, had_the_copy, keeps_the_test, is_a_move) in [
        ("::test_once", true, true, false),
        ("::test_once", true, false, false),
        ("::test_once", false, true, false),
        ("::test_once", false, false, true),
        ("", true, true, false),
        ("", false, false, true),
    ] {
        let naming = |file| claims(json!({}), json!({"test": format!("{file}{case}")}));
        let repo = plain();
        if had_the_copy {
            repo.write(theirs, CHECKS);
        }
        let base = repo.commit(&[(CLAIMS, &naming(ours)), (ours, CHECKS)]);
        if !keeps_the_test {
            repo.git(&["rm", "-q", ours]);
        }
        repo.commit(&[(CLAIMS, &naming(theirs)), (theirs, CHECKS)]);
        let report = junit(&[crate::support::case(theirs, "test_once", "")]);
        let found = weakenings(&judge(&repo, &base, &report, &[]));
        let expected = Vec::from_iter((!is_a_move).then_some("test_changed"));
        assert_eq!(found, expected, "{case} {had_the_copy} {keeps_the_test}");
    }
}

#[test]
fn a_merge_into_a_file_with_a_namesake_or_a_twin_is_a_move() {
    let class =
        |name: &str, value: u8| format!("class {name}:\n    def test_a(self): assert {value}\n");
    let other = "tests/test_other.py";
    let moved = class("TestPay", 1);
    for (was_there, stays) in [(class("TestPay", 2), false), (class("TestShip", 1), true)] {
        let naming = |file| claims(json!({}), json!({"test": file}));
        let repo = plain();
        let base = repo.commit(&[(CLAIMS, &naming(PAY)), (PAY, &moved), (other, &was_there)]);
        repo.git(&["rm", "-q", PAY]);
        let kept = if stays { &was_there[..] } else { "" };
        repo.commit(&[(CLAIMS, &naming(other)), (other, &format!("{kept}{moved}"))]);
        assert!(weakenings(&repo.check(&["--base", &base])).is_empty());
    }
}

#[test]
fn the_remedy_for_a_moved_file_or_group_names_that_and_not_one_of_its_cases() {
    let group = |name: &str| {
        format!("class {name}:\n    def test_a(self): assert 1\n    def test_b(self): assert 2\n")
    };
    let twin = "tests/zz/test_twin.py";
    for (named, file, class, follower) in [
        ("", "tests/test_paid.py", "TestOld", ""),
        ("::TestOld", PAY, "TestNew", "::TestNew"),
    ] {
        let repo = guarded(json!({}), json!({"test": format!("{PAY}{named}")}));
        let base = repo.commit(&[(PAY, &group("TestOld"))]);
        repo.git(&["rm", "-q", PAY]);
        repo.commit(&[(file, &group(class)), (twin, &group(class))]);
        let remedy = format!("so that `test` names {file}{follower};");
        repo.check(&["--base", &base]).exits(1).says(&remedy);
    }
}

#[test]
fn a_subtest_that_no_longer_runs_under_its_name_is_told_to_follow() {
    let file = "pay.test.js";
    let source = |title: &str| {
        format!(
            "import {{ test }} from 'node:test'\n\
             test('pay', async t => {{ await t.test('{title}', () => {{}}) }})\n"
        )
    };
    let report = |title: &str| {
        format!(
            r#"<testsuites><testsuite name="pay">
            <testcase name="{title}" classname="test" file="{file}" time="1"/>
            </testsuite></testsuites>"#
        )
    };
    let repo = guarded(json!({}), json!({"test": format!("{file}::pay > once")}));
    repo.commit(&[(file, &source("once"))]);
    repo.record(&report("once"));
    repo.commit(&[(file, &source("only once"))]);
    let ran = repo.check_report(report("only once")).exits(1);
    ran.says("if the case was renamed").says("only once");
}

#[test]
fn a_run_is_held_to_the_instances_of_an_earlier_one() {
    let commands =
        json!([{"tests": PAY, "file": "cp ../ran.xml {report}", "case": "cp ../ran.xml {report}"}]);
    for was_on_demand in [true, false] {
        let repo = guarded(json!({"runners": {"commands": commands}}), json!({}));
        let whole = repo.outside("ran.xml", all_pass());
        repo.run(&["run", "--out", "../out"]).exits(0);
        let recorded = if was_on_demand { "../out" } else { &whole };
        repo.run(&["record", recorded]).exits(0);
        let base = repo.commit(&[]);
        repo.commit(&[("shop/pay.py", "def refund(order): return 1\n")]);
        repo.outside("ran.xml", passes(&["test_once[1]"]));
        let ran = repo.run(&["run", "--base", &base, "--format", "json"]);
        // A job may give the runner options that add instances, and `run` has none of those.
        let expected = Vec::from_iter(was_on_demand.then_some("fewer_cases"));
        assert_eq!(weakenings(&ran), expected);
    }
}

#[test]
fn fewer_instances_of_the_same_code_are_counted() {
    let repo = plain();
    repo.record(&all_pass());
    // The row is stale at the base, and still of this test.
    let base = repo.commit(&[("shop/pay.py", "def refund(order): return 1\n")]);
    let fewer = passes(&["test_once[1]", "test_other"]);
    let ran = judge(&repo, &base, &fewer, &[])
        .exits(1)
        .says("from 2 cases to 1");
    assert_eq!(weakenings(&ran), ["fewer_cases"]);
    let report = repo.outside("fewer.xml", &fewer);
    repo.run(&[
        "amend",
        "--base",
        &base,
        "--reason",
        "One order is gone",
        "--report",
        &report,
    ])
    .exits(0);
    judge(&repo, &base, &fewer, &[]).exits(0);
}

#[test]
fn a_change_cannot_certify_itself() {
    let repo = plain();
    let base = repo.head();
    repo.commit(&[(PAY, &hollow())]);
    repo.record(&all_pass());
    repo.commit(&[]);
    assert_eq!(
        weakenings(&repo.check(&["--base", &base])),
        ["test_changed", "self_certified"]
    );
    assert_eq!(
        weakenings(&judge(&repo, &base, &all_pass(), &[])),
        ["test_changed"]
    );
    // An amendment written with no report serves the job that runs the test as well.
    repo.run(&["amend", "--base", &base, "--reason", "Checked by the till"])
        .exits(0);
    repo.check(&["--base", &base]).exits(0);
    judge(&repo, &base, &all_pass(), &[]).exits(0);
}

#[test]
fn a_committed_row_does_not_hide_that_the_job_dropped_the_test() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    Job::push(&hub, &repo)
        .act(&all_pass(), &[("write-back", "commit")])
        .exits(0);
    let recorded = hub.state().ledgers["main"].clone();
    repo.commit(&[(LEDGER, &recorded)]);
    let disowned = recorded.replace(r#""job":"#, r#""was":"#);
    let job = Job::pull_request(&hub, &repo, &[(LEDGER, &disowned)]);
    job.act(&passes(&["test_other"]), &[])
        .exits(1)
        .says("no longer run");
}

#[test]
fn a_claim_that_leaves_only_is_judged_this_once() {
    let repo = plain();
    let base = repo.head();
    repo.commit(&[(CLAIMS, &claims(json!({}), json!({"id": "elsewhere"})))]);
    let ran = judge(&repo, &base, &passes(&["test_other"]), &["--only", "once"]).exits(1);
    assert_eq!(ran.column("findings", "kind"), ["weakened", "not_run"]);
    assert_eq!(weakenings(&ran), ["relaxed"]);
}

#[test]
fn only_the_base_says_whether_the_guard_is_on() {
    for (top, code) in [(json!({"version": 1}), 1), (json!({"guard": false}), 0)] {
        let edits = [(PAY, &*hollow()), (CLAIMS, &claims(json!({}), json!({})))];
        change(&guarded(top, json!({})), &edits).exits(code);
    }
    let repo = guarded(json!({}), json!({"deferred": true}));
    let base = repo.head();
    repo.commit(&[(PAY, &hollow())]);
    judge(&repo, &base, &all_pass(), &["--fail-on", "new"]).exits(1);
    judge(&repo, &base, &all_pass(), &["--fail-on", "never"])
        .exits(0)
        .says("test_changed");
    repo.run(&["diff", &base]).exits(0).says("test_changed");
    repo.run(&["check", "--base", &base, "--format", "markdown"])
        .exits(1)
        .says("```diff\n");
}

#[test]
fn a_base_is_needed_unless_it_has_no_claims_file() {
    let repo = plain();
    judge(&repo, "nowhere", &all_pass(), &[]).refuses("the guard needs the change's base");
    let valid = repo.read(CLAIMS);
    repo.git(&["rm", "-q", CLAIMS]);
    repo.commit(&[]);
    change(&repo, &[(CLAIMS, &valid)]).exits(0);

    let invalid = repo.commit(&[(CLAIMS, "version: 2\nclaims: 7\n")]);
    assert_eq!(
        weakenings(&change(&repo, &[(CLAIMS, &valid)])),
        ["settings"]
    );
    repo.run(&[
        "amend",
        "settings",
        "--base",
        &invalid,
        "--reason",
        "Mends the file",
    ])
    .exits(0);
    judge(&repo, &invalid, &all_pass(), &[]).exits(0);

    repo.commit(&[(LEDGER, "<<<<<<<")]);
    change(&repo, &[(LEDGER, r#"{"version": 1, "executions": []}"#)]).exits(0);
}

#[test]
fn an_amendment_covers_one_edit_in_one_change() {
    let repo = plain();
    let base = repo.head();
    repo.run(&["amend", "--base", &base, "--reason", "x"])
        .exits(0)
        .says("none was written");
    repo.commit(&[(PAY, &hollow())]);
    repo.run(&["amend", "other", "--base", &base, "--reason", "x"])
        .refuses("no weakening");
    repo.run(&["amend", "--base", &base, "--reason", " "])
        .refuses("--reason");
    let written = repo
        .run(&[
            "amend",
            "once",
            "--base",
            &base,
            "--reason",
            "The till: it checks",
            "--format",
            "json",
        ])
        .json();
    let amended = repo.commit(&[]);
    assert_eq!(
        judge(&repo, &base, &all_pass(), &[])
            .exits(0)
            .column("amended", "reason"),
        ["The till: it checks"]
    );

    repo.commit(&[(PAY, &hollow().replace("    refund(order)", "    pass"))]);
    judge(&repo, &base, &all_pass(), &[]).exits(1);
    repo.commit(&[(PAY, TESTS)]);
    change(&repo, &[(PAY, &hollow())]).exits(1);
    let file = written["file"].as_str().unwrap();
    repo.commit(&[(file, &repo.read(file).replace("it checks", "nobody minds"))]);
    assert_eq!(
        weakenings(&judge(&repo, &amended, &all_pass(), &[])),
        ["settings"]
    );
    change(&repo, &[(AMENDMENT, "reason: Why\ncovers:\n  once: [1]\n")]).refuses("mine.yaml:3:");
}

/// The amendment that a comment offers, with a reason filled in.
fn filled_in(comment: &str) -> String {
    let form = comment
        .split("```yaml\n")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap();
    form.replace("reason:", "reason: Checked by the till")
}

#[test]
fn the_comment_is_enough_to_settle_the_finding() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    let hostile = TESTS.replace(
        "    assert refund(order) <= LIMIT",
        "    x = \"\"\"\n```\n@everyone <img>\n\"\"\"",
    );
    let job = Job::pull_request(&hub, &repo, &[(PAY, &hostile)]);
    job.act(&all_pass(), &[]).exits(1);
    assert!(hub.state().requests.len() <= 10);
    let comment = hub.comments().remove(0);
    assert!(
        comment.contains("owner: @acme/billing") && comment.contains("````diff\n"),
        "{comment}"
    );
    let outside_code: String = comment.split("````").step_by(2).collect();
    assert!(!outside_code.contains("@everyone") && !outside_code.contains("<img>"));

    // The tests have run in this checkout, so what is not committed may be their work.
    let amendment = filled_in(&comment);
    job.checkout.write(AMENDMENT, &amendment);
    job.act(&all_pass(), &[]).exits(1);

    Job::pull_request(&hub, &repo, &[(PAY, &hostile), (AMENDMENT, &amendment)])
        .act(&all_pass(), &[])
        .exits(0);
    let comment = hub.comments().remove(0);
    assert!(
        comment.contains("**Reason given:** Checked by the till")
            && comment.contains("-    assert")
    );
}

/// The job of a stranger's pull request that makes these edits, and amends.
fn amended_by_a_stranger(hub: &Hub, repo: &Repo, edit: (&str, &str)) -> Job {
    Job::pull_request(hub, repo, &[edit])
        .act(&all_pass(), &[])
        .exits(1);
    let asks_who = |route: &str| route.contains("reviews") || route.contains("collaborators");
    assert!(
        !hub.state()
            .requests
            .iter()
            .any(|request| asks_who(&request.route))
    );
    let amendment = filled_in(&hub.comments()[0]);
    let job = Job::pull_request(hub, repo, &[edit, (AMENDMENT, &amendment)]);
    job.edit_event(|event| event["pull_request"]["user"]["login"] = "stranger".into());
    job
}

#[test]
fn an_amendment_waits_for_the_latest_review_of_a_person_who_may_sign() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    let job = amended_by_a_stranger(&hub, &repo, (PAY, &hollow()));
    let judge = || job.act(&all_pass(), &[("fail-on", "new")]);
    hub.review("passer-by", "APPROVED");
    hub.state().reviews.extend(vec![
        json!({"state": "APPROVED", "user": null, "commit_id": null});
        100
    ]);
    judge().exits(1).says("unsigned");
    assert!(hub.comments()[0].contains("waits for a person with write access"));

    hub.review("maintainer", "APPROVED");
    hub.review("maintainer", "COMMENTED");
    judge().exits(0);
    assert!(hub.comments()[0].contains("Signed by maintainer"));
    hub.fail_once("GET", "reviews", Fault::Refuse(403, "Forbidden", ""));
    judge().exits(1).says("the reviews cannot be read");
    hub.state().faults = Some(Box::new(|request| {
        (request.route.contains("permission")).then_some(Fault::Refuse(403, "Forbidden", ""))
    }));
    judge().exits(0);

    hub.review("maintainer", "DISMISSED");
    job.edit_event(|event| event["pull_request"]["author_association"] = "MEMBER".into());
    judge().exits(1);
    hub.review("maintainer", "APPROVED");
    hub.state().reviews.last_mut().unwrap()["commit_id"] = repo.head().into();
    judge().exits(1);
}

#[test]
fn only_an_admin_signs_for_switching_the_guard_off() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    let off = claims(json!({"guard": false}), json!({}));
    let job = amended_by_a_stranger(&hub, &repo, (CLAIMS, &off));
    hub.review("maintainer", "APPROVED");
    job.act(&all_pass(), &[])
        .exits(1)
        .says("waits for an admin");
    hub.review("boss", "APPROVED");
    job.act(&all_pass(), &[]).exits(0);
}

#[test]
fn a_new_base_counts_although_the_checkout_was_merged_with_the_old_one() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    let (strict, lenient) = (repo.head(), repo.commit(&[(PAY, &hollow())]));
    let job = Job::pull_request(&hub, &repo, &[("notes.txt", "x")]);
    job.act(&all_pass(), &[]).exits(0);
    job.edit_event(|event| {
        event["pull_request"]["base"]["sha"] = strict.into();
        event["changes"] = json!({"base": {"sha": {"from": lenient}}});
    });
    job.act(&all_pass(), &[]).exits(1).says("test_changed");
}

#[test]
fn a_shared_edit_is_shown_once_and_what_has_no_room_is_counted() {
    let twin = with(once(), json!({"id": "twin"}));
    let repo = guarded(json!({"claims": [once(), twin]}), json!({}));
    let hub = Hub::new(&repo.path);
    let filler = String::from_iter((0..900).map(|n| format!("    step({n})\n")));
    let longer = CONFTEST.replace("    return", &format!("{filler}    return"));
    let job = Job::pull_request(&hub, &repo, &[("tests/conftest.py", &longer)]);
    job.act(&all_pass(), &[]).exits(1);
    let comment = hub.comments().remove(0);
    assert_eq!(comment.matches("step(0)").count(), 1, "{comment}");
    let rest = 900 - comment.matches("+    step(").count();
    let more = format!("No room for {rest} more changed lines**: [see the whole change](https://");
    for part in [
        "Changes the test behind a guarantee",
        "**once**",
        "**twin**",
        &more,
    ] {
        assert!(comment.contains(part), "{comment}");
    }
}

#[test]
fn an_edit_of_a_watched_section_is_shown_and_is_no_finding() {
    let repo = guarded(json!({}), json!({"source": "docs/pay.md#retries"}));
    let page = |retry, rest| format!("# Retries\n\nA retry is {retry}.\n\n# Other\n\n{rest}\n");
    let base = repo.commit(&[("docs/pay.md", &page("free", "One"))]);
    let comment = |page: &str| {
        repo.commit(&[("docs/pay.md", page)]);
        let report = repo.outside("report.xml", all_pass());
        repo.run(&["check", &report, "--base", &base, "--format", "markdown"])
            .exits(0)
            .out
    };
    assert!(!comment(&page("free", "Two")).contains("docs/pay.md"));
    assert!(comment(&page("charged", "Two")).contains("-A retry is free.\n+A retry is charged."));
}

#[test]
fn a_forks_comment_shows_the_weakening_and_mentions_only_a_true_owner() {
    let repo = plain();
    let hub = Hub::new(&repo.path);
    hub.state().read_only = true;
    let job = Job::pull_request(&hub, &repo, &[(PAY, &hollow())]);
    job.act(&all_pass(), &[]).exits(1);
    hub.state().read_only = false;
    let head = hub.state().pull["head"]["sha"].as_str().unwrap().to_owned();
    let comment_on = |report: &str| {
        let follow_up = Job::after_fork(&hub, &repo, report, &head);
        follow_up.act("", &[]).exits(0);
        hub.comments().remove(0)
    };
    let report = job.checkout.read(&job.outputs()["report"]);
    let comment = comment_on(&report);
    for part in ["owner: @acme/billing", "-    assert refund", "covers:"] {
        assert!(comment.contains(part), "{comment}");
    }
    let forged = comment_on(&report.replace("@acme/billing", "@acme/everyone"));
    assert!(!forged.contains("everyone"), "{forged}");
}

#[test]
fn a_test_that_failed_earlier_and_passes_edited_is_no_plain_recovery() {
    for (edited, is_pointed_out) in [
        (
            (PAY, "def test_once(): return\ndef test_twice(): pass\n"),
            true,
        ),
        (("shop/pay.py", "PAY = 3\n"), false),
    ] {
        let repo = Repo::recorded_shop();
        let hub = Hub::new(&repo.path);
        Job::pull_request(&hub, &repo, &[("shop/pay.py", "PAY = 2\n")])
            .act(&red(), &[])
            .exits(1);
        for _ in 0..2 {
            Job::pull_request(&hub, &repo, &[edited])
                .act(&green(), &[])
                .exits(is_pointed_out.into());
            assert_eq!(
                hub.comments()[0].contains("failed earlier in this pull request"),
                is_pointed_out
            );
        }
    }
}

#[test]
fn version_2_refuses_keys_that_are_not_plainly_the_users() {
    guarded(json!({"x-team": 1}), json!({"x-ticket": 7, "note": "Why"}))
        .check(&[])
        .exits(1);
    let subjects = json!({"subjects": [{"id": "all", "members": "once", "title": "All"}]});
    for (top, claim, named) in [
        (json!({}), json!({"ticket": 7}), "`x-ticket`"),
        (
            json!({}),
            json!({"max-age": "1d"}),
            "did you mean `max_age`",
        ),
        (
            json!({"deferred": true}),
            json!({}),
            "it belongs on a claim",
        ),
        (json!({"guard": {"alse": []}}), json!({}), "`guard` takes"),
        (subjects, json!({}), "`x-title`"),
    ] {
        guarded(top, claim).check(&[]).refuses(named);
    }
    guarded(
        json!({"version": 1, "guard": "ours"}),
        json!({"max_age": 7, "reach": {"a": 1}}),
    )
    .check(&[])
    .exits(1);
}

#[test]
fn a_printed_comment_holds_no_workflow_command() {
    let repo = Repo::shop();
    let base = repo.head();
    let test = repo
        .read(PAY)
        .replace("test_once():", "test_once(a='##[error]x'):");
    repo.commit(&[(PAY, &test)]);
    let ran = repo.run(&["check", "--base", &base, "--format", "markdown"]);
    ran.exits(1).says("## [error]x");
}
