//! A report reads the same however it was saved, and is refused past the limits.

use std::io::{self, Read};

use super::{all_reports, describe, refusal, results, sample, unplaced_failure};
use crate::read;

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let marked = format!("\u{feff}{text}");
    marked.encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn every_report_reads_the_same_however_it_was_saved() {
    for fixture in all_reports() {
        let text = fixture.text.trim_start_matches('\u{feff}');
        let expected = results(text);
        let with_crlf = text.replace('\n', "\r\n");
        for bytes in [
            format!("\u{feff}{text}").into_bytes(),
            format!("\n\n{text}\n\n").into_bytes(),
            utf16(&with_crlf, u16::to_le_bytes),
            utf16(text, u16::to_be_bytes),
            with_crlf.into_bytes(),
        ] {
            let report = read(&bytes[..]).unwrap();
            let cases: Vec<String> = report.cases().map(|case| describe(&case)).collect();
            assert_eq!(cases, expected, "{}", fixture.path);
        }
    }
}

#[test]
fn a_banner_may_come_before_json_and_nothing_after_it() {
    let json = sample("jest.json");
    assert_eq!(
        results(&format!("> shop@1 test\n[info] {{}}\n{json}")),
        results(&json)
    );
    assert!(refusal(&format!("{json}{json}")).contains("other text follows the JSON"));
}

#[test]
fn a_failure_in_one_run_does_not_explain_what_the_next_admits() {
    for (shows, admits) in [
        (
            "<test-run><test-case result='Failed'/></test-run>",
            "<test-run failed='1'/>",
        ),
        (
            "<assembly><test result='Fail'/></assembly>",
            "<assembly failed='1'/>",
        ),
        (
            "<testng-results><class><test-method status='FAIL'/></class></testng-results>",
            "<testng-results failed='1'/>",
        ),
        (
            "<robot><test><status status='FAIL'/></test></robot>",
            "<robot><total><stat fail='1'/></total></robot>",
        ),
        (
            "<TestRun><Results><UnitTestResult outcome='Failed'/></Results></TestRun>",
            "<TestRun><ResultSummary><Counters failed='1'/></ResultSummary></TestRun>",
        ),
        (
            "<test-run><test-case result='Failed'/></test-run>",
            "<test-run result='Failed'/>",
        ),
        (
            "<TestRun><Results><UnitTestResult outcome='Failed'/></Results></TestRun>",
            "<TestRun><ResultSummary outcome='Failed'/></TestRun>",
        ),
        (
            "t/a.t .. \n1..1\nnot ok 1\nFailed 1/1 subtests\nResult: FAIL\n",
            "t/b.t .. \n1..1\nok 1\nok\nResult: FAIL\n",
        ),
        (
            &sample("dart.jsonl"),
            "\n{\"type\":\"start\"}\n{\"type\":\"done\",\"success\":false}\n",
        ),
    ] {
        assert_eq!(unplaced_failure(shows), None, "{shows}");
        assert!(
            unplaced_failure(&format!("{shows}{admits}")).is_some(),
            "{admits}"
        );
    }
}

#[test]
fn an_endless_report_is_refused_at_a_limit() {
    for (start, filler, limit) in [
        ("<testsuite name='", b'x', "16 MiB"),
        ("<testsuite><testcase name='", b'x', "16 MiB"),
        ("1..1\nok 1 ", b'x', "16 MiB"),
        (r#"{"results": {"tests": [{"name": ""#, b'x', "64 MiB"),
    ] {
        let error = read(start.as_bytes().chain(io::repeat(filler))).unwrap_err();
        assert!(error.to_string().contains(limit), "{start}: {error}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    assert!(refusal(&"<testsuite>".repeat(300)).contains("nested above the limit"));
    let deep = format!(
        r#"{{"suites": [{}"#,
        r#"{"specs": [], "suites": ["#.repeat(1000)
    );
    assert!(refusal(&deep).contains("recursion limit"));
}
