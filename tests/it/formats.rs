//! Reports as they really arrive.

use crate::support::*;

/// `OUTCOME NAME` for each case.
fn read(report: impl AsRef<[u8]>) -> Vec<String> {
    let ran = Repo::new(&[])
        .pipe(&["inspect", "--format", "json", "-"], report)
        .exits(0);
    ran.column("cases", "outcome")
        .into_iter()
        .zip(ran.column("cases", "name"))
        .map(|(outcome, name)| format!("{outcome} {name}").trim().into())
        .collect()
}

fn refused(report: impl AsRef<[u8]>, cause: &str) {
    Repo::new(&[])
        .pipe(&["inspect", "-"], report)
        .refuses(cause);
}

#[test]
fn xml_reads_the_same_however_it_was_saved() {
    let xml = junit(&[case(PAY, "tést", "failure"), ship("")]);
    let latin = Vec::from_iter(
        xml.replace("utf-8", "ISO-8859-1")
            .chars()
            .map(|character| character as u8),
    );
    let utf16 = Vec::from_iter(
        format!("\u{feff}{xml}")
            .encode_utf16()
            .flat_map(u16::to_be_bytes),
    );
    let texts = [
        format!("\u{feff}{}", xml.replace('\n', "\r\n")),
        xml.replace("utf-8", "utf-16"),
        xml.replace("boom", "\x1b[31m&#x1B;[0m & &#0;"),
        xml.replace("0.25", "1,234.5"),
        xml.replace("0.25", "NaN"),
        xml.replace(
            "</testcase>",
            &format!(
                "<system-out><![CDATA[{}<failure/>]]]]></system-out></testcase>",
                "]]x".repeat(50_000)
            ),
        ),
    ];
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([latin, utf16])
    {
        assert_eq!(read(bytes), ["fail tést", "pass test_ships"]);
    }
    assert_eq!(
        read(b"<testsuite><testcase name='a\xff'/></testsuite>"),
        ["pass a\u{fffd}"]
    );
}

#[test]
fn every_junit_dialect_has_its_verdicts_read() {
    let xml = r#"<testsuites><testcase name="a" status="notrun"/><testsuite name="s"><error message="setup"/>
        <testcase name="b"><skipped/><failure/></testcase><testcase name="c"><flakyFailure/></testcase><testcase name="d" status="failed"/>
        <testcase name="e"><skipped type="todo"/><failure/></testcase><testcase name="f"><failure type="test timeout"/></testcase></testsuite></testsuites>"#;
    assert_eq!(
        read(xml),
        [
            "skip a",
            "error",
            "fail b",
            "pass c",
            "fail d",
            "skip e",
            "timeout f"
        ]
    );
}

#[test]
fn limits_are_refused_by_name() {
    refused("<testsuite>".repeat(300), "nested above the limit");
    refused(
        format!("<testsuite name='{}'/>", "x".repeat(17 << 20)),
        "above the limit of 16 MiB",
    );
    refused(
        format!("1..1\nok 1 {}\n", "x".repeat(17 << 20)),
        "above the limit of 16 MiB",
    );
    refused(
        r#"<!DOCTYPE t [<!ENTITY f "<failure/>">]><testsuite><testcase name="a">&f;</testcase></testsuite>"#,
        "entities",
    );
    refused("<testsuite><testcase></testsuite>", "line 1");
}

#[test]
fn a_tsv_may_have_a_header_blank_lines_and_quotes() {
    for tsv in [
        "a\tOK\t1\tserial\nb\tokay",
        "Nightly results\rname\tresult\ra\tok\rb\t❌\r",
        "\u{feff}Name\tResult\r\n\r\n\"a\"\t ok \r\n\t\r\nb\tokay\r\n",
        "Test\tStatus\tDuration\na\tok\t1\nb\tokay\n",
        "# run 1\nseconds\tresult\tname\n1,5\tok\ta\n\tokay\tb\n",
    ] {
        assert_eq!(read(tsv), ["pass a", "error b"]);
    }
    assert_eq!(read("status\terror\t1\ttest\n"), ["error status"]);
    refused("a\tok\nb ok\n", "line 2");
    refused("ok  \texample.com/a\t0.1s\n", "none of");
}

#[test]
fn tap_needs_its_plan_and_ignores_what_its_diagnostics_say() {
    let tap = "> npm test\nTAP version 14\nnot ok 1 - a \\# b\n  ---\n  log: |\n    ok 2 - ghost\n  ...\nok 2 - c # \
               SKIP why\nnot ok 3 - d # TODO\n1..3\n";
    assert_eq!(read(tap), ["fail a # b", "skip c", "skip d"]);
    refused("1..2\nok 1 a\n", "plan has 2");
    // A parent's failure counts only where its subtests do not explain it.
    let braced =
        "1..2\nnot ok 1 - a {\n    not ok 1 - b {\n    ok 2 - c\n}\nnot ok 2 - d {\n    ok 1 - e\n";
    assert_eq!(
        read(format!("{braced}}}\n")),
        ["fail b", "pass c", "pass e", "fail d"]
    );
    refused(braced, "has no `}`");
    refused("ok 1 a\n", "no plan");
    refused("1..1\nok 1 a", "SKIP");
}

#[test]
fn a_cargo_log_is_checked_against_its_own_counts() {
    let log = |body: &str, counts: &str| {
        format!(
            "     Running tests/a.rs (target/debug/deps/a-0123456789abcdef)\n\nrunning 2 tests\n{body}\ntest result: \
             {counts}; 0 ignored; 0 measured; 0 filtered out\n"
        )
    };
    let coloured = "test a ... \x1b[32mok\x1b(B\x1b[m\ntest b - should panic ... ok\n";
    assert_eq!(
        read(log(coloured, "ok. 2 passed; 0 failed")),
        ["pass a", "pass b"]
    );
    let child = "test a ... \nrunning 1 test\ntest inner ... ok\n\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 \
                 measured; 0 filtered out\nok\ntest b ... ok\n";
    assert_eq!(
        read(log(child, "ok. 2 passed; 0 failed")),
        ["pass a", "pass b"]
    );
    let printed = log("test a ... ok\ntest b ... ok\n", "ok. 2 passed; 0 failed");
    let imitating = format!(
        "test a ... ok\ntest b ... FAILED\n\nfailures:\n\n---- b stdout ----\n{printed}\n\nfailures:\n    b\n"
    );
    assert_eq!(
        read(log(&imitating, "FAILED. 1 passed; 1 failed")),
        ["pass a", "fail b"]
    );
    assert_eq!(
        read(log(
            "test a ... ok\ntest b ... ok\nFAILED\n\nfailures:\n\nfailures:\n    b\n",
            "FAILED. 1 passed; 1 failed"
        )),
        ["pass a", "fail b"]
    );
    refused(log("..\n", "ok. 2 passed; 0 failed"), "--quiet");
    refused("running 2 tests\ntest a ... ok\n", "truncated");
    refused(
        "   Compiling a\nerror: could not compile `a`\n",
        "could not compile",
    );
}

#[test]
fn go_events_must_end_their_package() {
    let event = |action: &str, test: &str| {
        json!({"Action": action, "Package": "p", "Test": test}).to_string() + "\n"
    };
    let started = format!(
        "go: downloading x\n{}{}{}",
        event("run", "TestA"),
        event("pass", "TestA"),
        event("run", "TestB")
    );
    refused(&started, "no final event");
    assert_eq!(
        read(started + &event("fail", "")),
        ["pass TestA", "error TestB", "error"]
    );
}

#[test]
fn a_glob_passes_over_what_is_plainly_no_report() {
    let repo = Repo::shop();
    for (name, content) in [
        ("TEST-a.xml", &*green()),
        ("failsafe-summary.xml", "<failsafe-summary/>"),
        ("a.txt", "Tests run: 3\n"),
    ] {
        repo.write(&format!("out/{name}"), content);
    }
    repo.run(&["stamp", "out/*"]).exits(0);
    let ran = repo
        .check(&["out/*"])
        .exits(0)
        .says("failsafe-summary.xml: passed over")
        .says("stamp.json: passed over");
    assert_eq!(ran.states(), ["proven"; 2]);
    repo.write("out/TEST-b.xml", "");
    repo.check(&["out/*"]).refuses("TEST-b.xml");
}
