use crate::{
    model::Dialect,
    tests::{refusal, report, results, unplaced_failure},
};

/// The outcome of one case with these attributes and children.
fn outcome(attributes: &str, children: &str) -> String {
    let xml = format!("<testsuite><testcase {attributes}>{children}</testcase></testsuite>");
    results(&xml).concat()
}

#[test]
fn an_attribute_that_may_be_a_result_is_no_pass() {
    for (attributes, expected) in [
        ("status='run' result='completed'", "pass"),
        (
            "status='PASSED' timeout='30' skipped='false' failures='0' owner='x'",
            "pass",
        ),
        ("status='' success='true'", "pass"),
        ("status='notrun'", "skip"),
        ("status='skipped' result='passed'", "skip"),
        ("disabled='true'", "skip"),
        ("executed='False'", "skip"),
        ("result='passed' status='failed'", "fail"),
        ("success='false'", "fail"),
        ("failure='boom'", "fail"),
        ("outcome='timedOut'", "timeout"),
        ("status='hook_error'", "error"),
        ("state='something new'", "error"),
    ] {
        assert_eq!(outcome(attributes, ""), expected, "{attributes}");
    }
}

#[test]
fn a_child_that_may_be_a_result_is_no_pass() {
    for (children, expected) in [
        (
            "<system-out><failure/></system-out><attachments><a/></attachments>",
            "pass",
        ),
        (
            "<flakyFailure/><status>passed</status><passed/>",
            "pass flaky",
        ),
        ("<pending/>", "skip"),
        ("<skipped type='todo'/><failure/>", "skip"),
        (
            "<skipped message='TEST_CASE tagged with !mayfail'/><failure/>",
            "skip",
        ),
        ("<error type='org.testng.SkipException'/>", "skip"),
        ("<skipped/><failure/>", "fail"),
        ("<rerunFailure/>", "fail"),
        ("<steps><step><failure/></step></steps>", "fail"),
        ("<result>FAILED</result>", "fail"),
        ("<failure type='test timeout'/>", "timeout"),
        ("<skipped message='Unable to find executable'/>", "error"),
        ("<aborted/>", "error"),
        ("<exploded/>", "error"),
        ("<status value='x'/>", "error"),
    ] {
        assert_eq!(outcome("", children), expected, "{children}");
    }
}

#[test]
fn a_property_that_names_a_result_is_no_pass() {
    for (name, value, expected) in [
        ("status", "200", "pass"),
        ("skip", "false", "pass"),
        ("serial", "", "pass"),
        ("skip", "no gpu", "skip"),
        ("todo", "true", "skip"),
        ("fixme", "", "skip"),
        ("fail", "", "skip"),
        ("status", "failed", "fail"),
    ] {
        let property =
            format!("<properties><property name='{name}' value='{value}'/></properties>");
        assert_eq!(outcome("", &property), expected, "{name}={value}");
    }
    let passed_after_all = "<properties><property name='fail'/></properties><failure/>";
    assert_eq!(outcome("", passed_after_all), "fail");
}

#[test]
fn a_result_of_a_suite_stands_for_the_whole_of_it() {
    let xml = "<testsuites><testsuite name='a'><error/></testsuite>
               <testsuite name='b'><skipped/></testsuite></testsuites>";
    assert_eq!(results(xml), ["error whole a", "skip whole b"]);
}

#[test]
fn results_under_another_name_are_refused() {
    assert!(refusal("<testsuite><test-case/></testsuite>").contains("<test-case> may be a result"));
    assert!(refusal("<testsuite/><TestRun/>").contains("a root element is <TestRun>"));
}

#[test]
fn totals_may_admit_what_no_case_shows() {
    let admits = |totals: &str, children: &str| {
        let xml = format!("<testsuite {totals}><testcase>{children}</testcase></testsuite>");
        unplaced_failure(&xml).is_some()
    };
    assert!(admits("errors='1'", ""));
    assert!(admits("status='aborted'", ""));
    assert!(admits("failures='2'", "<failure/>"));
    assert!(!admits("failures='1' errors='1'", "<failure/>"));
    assert!(!admits("failures='2' hostname='tbd'", "<failure/>"));
}

#[test]
fn a_todo_that_fails_without_a_failure_element_does_not_cancel_node_s_totals() {
    let xml = "<testsuite><testcase><skipped type='todo'/>
               <skipped message='Unable to find executable'/></testcase><!-- fail 1 --></testsuite>";
    assert!(unplaced_failure(xml).is_some());
}

#[test]
fn a_project_or_a_browser_is_the_variant() {
    let playwright = "<testsuites id='' name=''><testsuite name='a.spec.ts' hostname='mobile'>
                      <testcase name='t'/></testsuite></testsuites>";
    assert_eq!(report(playwright).dialect, Dialect::Playwright);
    assert_eq!(results(playwright), ["pass [mobile] t"]);
    let karma = "<testsuite name='Firefox 120.0 (Linux)'><testcase name='t'/></testsuite>";
    assert_eq!(results(karma), ["pass [Firefox 120.0 (Linux)] t"]);
}

#[test]
fn the_spec_that_cypress_names_once_is_the_file_of_each_suite() {
    let report = report(
        "<testsuites name='Mocha Tests'><testsuite name='Root Suite' tests='0' file='a.cy.js'/>
         <testsuite name='account'><testcase name='t'/></testsuite></testsuites>",
    );
    let suite = report.cases().next().unwrap().suite;
    assert_eq!(report.text(report.suites[suite].file), "a.cy.js");
}

#[test]
fn the_skips_of_prove_are_read_from_its_output() {
    let xml = r"<testsuites><testsuite name='a_t'>
<testcase name='1 - a \# skip'/><testcase name='2'/><testcase name='3 - c'/>
<system-out><![CDATA[ok 1 - a \# skip
ok 2 # skip no gpu
not ok 3 - c # TODO later]]></system-out></testsuite>
<testsuite name='b_t'><system-out>1..0 # SKIP Windows only</system-out></testsuite></testsuites>";
    assert_eq!(
        results(xml),
        [r"pass 1 - a \# skip", "skip 2", "skip 3 - c", "skip whole"]
    );
}

#[test]
fn no_time_is_a_pass_of_vitest_only_where_its_clock_is_seen_to_be_coarse() {
    let outcomes = |times: [&str; 2]| {
        let cases = times
            .map(|time| format!("<testcase time='{time}'/>"))
            .concat();
        results(&format!(
            "<testsuites name='vitest tests'><testsuite>{cases}</testsuite></testsuites>"
        ))
    };
    assert_eq!(outcomes(["0.0003", "0"]), ["pass", "skip"]);
    assert_eq!(outcomes(["0", "0.00160186"]), ["skip", "pass"]);
    assert_eq!(outcomes(["0", "0.0003000000119"]), ["pass", "pass"]);
}

#[test]
fn a_class_is_taken_for_the_last_one_only_when_it_is_written_the_same() {
    let classes = ["A", "A", "AB", "A", "", "", "&amp;lt;", "&lt;"];
    let cases = classes.map(|class| format!(r#"<testcase classname="{class}" name="t"/>"#));
    let xml = format!(
        r#"<testsuite>{}<testcase name="t"/></testsuite>"#,
        cases.concat()
    );
    let report = crate::read(xml.as_bytes()).unwrap();
    let read = Vec::from_iter(report.cases().map(|case| case.class));
    assert_eq!(read, ["A", "A", "AB", "A", "", "", "&lt;", "<", ""]);
}
