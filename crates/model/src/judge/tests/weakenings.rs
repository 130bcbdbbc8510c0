//! Each kind of weakening, with the words that tell of it.

use std::sync::Arc;

use super::{
    guarding::{NO_AMENDMENT, kinds, outcome},
    world::*,
};
use crate::{
    claims::Amendment,
    evidence::{
        BreakResult::{Caught, Missed},
        CommitId,
        Outcome::{Fail, Pass},
    },
    judge::{
        CaseFate, CodeEdit, CodeEdits, EditedTests, GuardOutcome, Settlement, SourceChanges,
        guard_invalid_base, hidden_drops, is_guarded_whole, numbered_lines,
    },
};

fn between(base: &World, head: &World) -> GuardOutcome {
    outcome(base, head, None, &SourceChanges::default(), NO_AMENDMENT)
}

fn of_sources(sources: &SourceChanges) -> GuardOutcome {
    let world = World::typed("", "");
    outcome(&world, &world, None, sources, NO_AMENDMENT)
}

fn reasons(outcome: &GuardOutcome) -> String {
    Vec::from_iter(outcome.findings.iter().map(|it| &*it.reason)).join(" | ")
}

fn covers(outcome: &GuardOutcome) -> String {
    outcome.findings[0].weakening.clone().unwrap().covers
}

/// This many edits of a file, of two lines each.
fn edits(file: &str, count: usize) -> CodeEdits {
    let [old, new] = ["old", "new"].map(|text| numbered_lines(1, text));
    let edit = Arc::new(CodeEdit::between(&path(file), "code", &old, &new));
    CodeEdits {
        edits: vec![edit; count],
        became: file.into(),
    }
}

#[test]
fn a_claims_keys_weaken_it_only_when_they_ask_for_less() {
    for (was, is, reason) in [
        ("", "deferred: true", "the claim is deferred"),
        ("deferred: true, allow_skips: true", "", ""),
        ("require: proven", "", "the claim no longer requires proven"),
        (
            "environments: [a, b]",
            "environments: a",
            "the claim requires fewer environments",
        ),
        ("environments: a", "environments: [a, b]", ""),
        (
            "",
            "environments: a",
            "the claim counts only the environments that it names",
        ),
        (
            "max_age: 1d",
            "max_age: 25h",
            "the claim accepts older passes",
        ),
        ("max_age: 1d", "", "the claim accepts older passes"),
        ("max_age: 1d", "max_age: 24h", ""),
        ("max_age: 1d", "max_age: 23h", ""),
        (
            "",
            "reach: false",
            "the claim no longer watches what its tests reach",
        ),
        ("reach: false", "", ""),
        (
            "owner: '@a'",
            "owner: '@b'",
            "the claim has the owner @b in place of @a",
        ),
        ("owner: '@a'", "", "the claim loses its owner @a"),
        ("owner: '@a', quote: a", "owner: '@a', quote: a", ""),
        ("quote: a", "quote: b", r#"its quote was "a", and is "b""#),
        ("quote: a", "", r#"it no longer quotes "a""#),
        ("implementation: src", "", "it no longer watches src/b"),
        ("implementation: [src/a, src/b]", "implementation: src", ""),
    ] {
        let found = between(&World::typed(was, ""), &World::typed(is, ""));
        assert_eq!(reasons(&found), reason, "{was} to {is}");
    }
}

#[test]
fn the_files_settings_weaken_it_only_when_they_ask_for_less() {
    let floor =
        |paths, lines| format!("coverage: {{groups: {{pay: {{paths: {paths}, lines: {lines}}}}}}}");
    let elsewhere = "the floor for lines of pay is gone, or is for other files";
    let placed = "`runners` starts tests or credits results in another way";
    for (was, is, reason) in [
        ("", "guard: false", "the guard is switched off"),
        ("", "reach: false", "reach is switched off"),
        ("reach: false", "reach: false", ""),
        (
            "guard: {also: [a, b]}",
            "guard: {also: a}",
            "`guard.also` no longer lists b",
        ),
        ("", "guard: {also: a}", ""),
        (
            "retired_environments: a",
            "retired_environments: [a, b]",
            "results from b are now ignored",
        ),
        ("retired_environments: a", "", ""),
        (
            "coverage: {lines: 80}",
            "coverage: {lines: 79}",
            "the floor for lines drops from 80% to 79%",
        ),
        (
            "coverage: {lines: 80}",
            "coverage: {lines: 80, branches: 1}",
            "",
        ),
        (
            "coverage: {lines: 80}",
            &floor("src", 80),
            "the floor for lines is gone, or is for other files",
        ),
        (&floor("src", 80), &floor("src", 90), ""),
        (&floor("src", 80), &floor("lib", 80), elsewhere),
        ("", "runners: {repeats_are_retries: true}", placed),
        ("", "runners: {suite_folder: cases}", placed),
        ("", "runners: {rules: [{match: a, file: b}]}", placed),
        ("", "runners: {roots: [{reports: a, root: b}]}", placed),
        ("", "runners: {commands: [{tests: a, file: b}]}", placed),
    ] {
        let found = between(&World::typed("", was), &World::typed("", is));
        assert_eq!(reasons(&found), reason, "{was} to {is}");
    }
}

#[test]
fn a_guarantee_that_leaves_this_gate_is_relaxed() {
    let mut head = World::typed("", "");
    head.policy.only = vec![input("ship.py")];
    let found = between(&World::typed("", ""), &head);
    assert_eq!(reasons(&found), "the claim leaves this gate's `only`");
}

#[test]
fn edits_of_settings_and_test_detections_belong_to_no_claim() {
    let found = of_sources(&SourceChanges {
        runner_settings: edits("pytest.ini", 1),
        whole_files: edits("Makefile", 200),
        test_detections: edits("src/a", 1),
        ..SourceChanges::default()
    });
    assert_eq!(kinds(&found), ["settings", "test_detected"]);
    let settings = &found.findings[0];
    assert_eq!(
        settings.reason,
        "the test runner's settings differ in pytest.ini; files that are guarded whole differ: Makefile"
    );
    let shown = settings.weakening.as_ref().unwrap();
    assert_eq!(
        (&settings.claim, shown.edits.len(), shown.more_edits),
        (&None, 200, 1)
    );
}

#[test]
fn the_bases_amendments_and_the_files_of_guard_also_are_guarded_whole() {
    let mut world = World::typed("", "guard: {also: 'ci/*.sh'}");
    world.commit(".claimgate/amendments/old.yaml", "reason");
    world.commit(".claimgate/amendments/README.md", "prose");
    for (file, is_guarded) in [
        ("ci/test.sh", true),
        (".claimgate/amendments/old.yaml", true),
        (".claimgate/amendments/new.yaml", false),
        (".claimgate/amendments/README.md", false),
        ("src/a", false),
    ] {
        let found = is_guarded_whole(&path(file), &world.claims, &world.tree().snapshot);
        assert_eq!(found, is_guarded, "{file}");
    }
}

fn of_cases(cases: &[(&str, CaseFate)]) -> GuardOutcome {
    let edited = EditedTests {
        cases: Vec::from_iter(cases.iter().map(|(name, fate)| (test(name), fate.clone()))),
        edits: CodeEdits::default(),
    };
    of_sources(&SourceChanges {
        tests: [("pay".into(), edited)].into_iter().collect(),
        ..SourceChanges::default()
    })
}

#[test]
fn the_fate_of_each_case_is_told_once() {
    use CaseFate::*;
    let gone = |name| (name, Gone);
    for (cases, reason) in [
        (&[][..], ""),
        (
            &[("a::x", Edited), ("a::x/sub", Edited)],
            "the guarded code of a::x differs",
        ),
        (
            &[gone("a::x"), gone("a::xy"), gone("b::xy/sub")],
            "a::x is gone; a::xy is gone; b::xy/sub is gone",
        ),
        (
            &[("a::x", MovedTo(test("b::x")))],
            "a::x is gone, and b::x has its body",
        ),
        (
            &[("a::x", NoLongerNamed)],
            "a::x still exists, and the claim names pay.py in its place",
        ),
        (
            &["a", "b", "c", "d", "e"].map(gone),
            "a is gone; b is gone; c is gone; d is gone; the same goes for 1 more",
        ),
    ] {
        assert_eq!(reasons(&of_cases(cases)), reason);
    }
}

#[test]
fn an_amendment_does_not_cover_a_further_weakening() {
    let typed = |keys, settings| between(&World::typed("", ""), &World::typed(keys, settings));
    let all = [
        typed("deferred: true", ""),
        typed("deferred: true, allow_skips: true", ""),
        typed("", "retired_environments: a"),
        typed("", "retired_environments: b"),
        typed("", "runners: {suite_folder: a}"),
        typed("", "runners: {suite_folder: b}"),
        of_cases(&[("a::x", CaseFate::Edited)]),
        of_cases(&[("a::x", CaseFate::Gone)]),
        of_cases(&[("a::x", CaseFate::Gone), ("a::y", CaseFate::Gone)]),
    ];
    let digests = std::collections::BTreeSet::from_iter(all.iter().map(covers));
    assert_eq!(digests.len(), all.len());
}

#[test]
fn a_break_may_follow_its_code_when_the_new_one_is_caught() {
    let with_break = |text| {
        World::typed(
            &format!("breaks: [{{file: src/a, replace: {text}, with: x}}]"),
            "",
        )
    };
    let mut base = with_break("old");
    base.commit("src/a", "old");
    for (content, result, is_relaxed) in [
        ("new", Caught, false),
        ("new", Missed, true),
        ("old new", Caught, true),
    ] {
        let mut head = with_break("new");
        head.commit("src/a", content);
        head.ledger = head.tried("pay.py", Pass, result);
        base.ledger = head.ledger.clone();
        let lost = "the claim drops or changes its break of `old` in src/a";
        assert_eq!(
            reasons(&between(&base, &head)),
            if is_relaxed { lost } else { "" }
        );
    }
}

#[test]
fn a_change_cannot_certify_itself_with_its_own_rows() {
    let by_its_rows = "it holds only by this change's own edits of the ledger, and";
    let mut base = World::with_a_break();
    base.claims.guard = Some(Default::default());
    let mut head = base.clone();
    head.record("pay.py", tally(Fail));
    assert_eq!(reasons(&between(&base, &head)), "");
    head.record("pay.py", tally(Pass));
    assert_eq!(
        reasons(&between(&base, &head)),
        format!("{by_its_rows} is not_run without them")
    );

    let mut base = head.clone();
    head.commit("ship.py", "new");
    head.record("pay.py", tally(Pass));
    assert_eq!(reasons(&between(&base, &head)), "");
    head.policy.require_proven = true;
    assert_eq!(kinds(&between(&base, &head)), ["self_certified"]);

    base = head.clone();
    head.ledger = head.tried("pay.py", Pass, Caught);
    assert_eq!(
        reasons(&between(&base, &head)),
        format!("{by_its_rows} has a break that is not caught without them")
    );
}

#[test]
fn an_amendment_for_the_ledgers_edits_also_serves_a_job_that_runs_the_test() {
    let base = World::typed("", "");
    let mut head = World::typed("allow_skips: true", "");
    head.record("pay.py", tally(Pass));
    let written = between(&base, &head);
    assert_eq!(kinds(&written), ["relaxed", "self_certified"]);
    let entry = [("pay".into(), covers(&written))].into();
    let settlement = Settlement {
        amendments: &[Amendment::new("Why", entry, &CommitId::new("1234567"))],
        backers: None,
    };
    // The base's own pass stands in for that of the job.
    let mut passing = base.clone();
    passing.clock -= 100;
    passing.record("pay.py", tally(Pass));
    let found = outcome(&passing, &head, None, &SourceChanges::default(), settlement);
    assert_eq!((found.findings.len(), found.amended.len()), (0, 1));
    head.record("pay.py", tally(Pass));
    let found = outcome(&passing, &head, None, &SourceChanges::default(), settlement);
    assert_eq!(kinds(&found), ["relaxed"]);
}

#[test]
fn a_committed_row_does_not_hide_that_the_job_dropped_its_test() {
    let mut world = World::new();
    world.run = ci("1", 1, "test");
    world.record("pay.py", tally(Pass));
    world.run = ci("2", 1, "test");
    let dropped = world.check(&[("ship.py", tally(Pass))]).findings;
    let failing = world.check(&[("pay.py", tally(Fail))]).findings;
    assert_eq!(hidden_drops(&[], &dropped)[0].kind(), "dropped");
    assert!(hidden_drops(&failing, &dropped).is_empty());
    assert!(hidden_drops(&[], &failing).is_empty());
}

#[test]
fn an_invalid_base_needs_an_amendment_for_the_claims_that_replace_it() {
    let world = World::new();
    let replaced_by =
        |text| guard_invalid_base("why", Some(entry(text).blob), NO_AMENDMENT, &world.policy);
    assert_eq!(kinds(&replaced_by("a")), ["settings"]);
    assert_ne!(covers(&replaced_by("a")), covers(&replaced_by("b")));
}

#[test]
fn the_amendment_to_add_covers_the_claims_that_are_asked_for() {
    let found = between(
        &World::typed("", ""),
        &World::typed("deferred: true", "guard: false"),
    );
    let mut report = World::proven().judge();
    assert_eq!(report.amendment("Why", |_| true), None);
    report.findings = found.findings;
    let names = |wanted: fn(&str) -> bool| {
        Vec::from_iter(report.amendment("Why", wanted).unwrap().covers.into_keys())
    };
    assert_eq!(names(|_| true), ["pay", "settings"]);
    assert_eq!(names(|name| name == "pay"), ["pay"]);
}
