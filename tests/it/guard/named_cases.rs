//! Which cases a claim names, before and after a move, a rename or an edit of its `test`.

use super::*;

/// Why a claim that named `was` is weakened, when it names `now` after these files are committed.
fn reasons(files: &[(&str, &str)], [was, now]: [&str; 2], edits: &[(&str, &str)]) -> Vec<String> {
    let naming = |test| claims(json!({}), json!({"test": test, "implementation": null}));
    let repo = Repo::new(&[files, &[(CLAIMS, &naming(was))]].concat());
    repo.commit(&[edits, &[(CLAIMS, &naming(now)), ("README.md", "")]].concat());
    let ran = repo.run(&["diff", "HEAD~", "--format", "json"]);
    ran.column("weakenings", "reason")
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
