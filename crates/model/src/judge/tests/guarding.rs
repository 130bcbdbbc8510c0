//! Which changes need an amendment, what covers them, and who must sign.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::world::*;
use crate::{
    claims::Amendment,
    evidence::{CaseCounts, CommitId, Outcome::Pass, Tally},
    judge::{
        Account, Backers, CaseFate, ChangeSide, ClaimChange, CodeEdits, EditedTests,
        EvidenceReport, GuardOutcome, GuardedChange, RepositoryAccess, Settlement, SourceChanges,
        guard,
    },
};

pub const NO_AMENDMENT: Settlement<'_> = Settlement {
    amendments: &[],
    backers: None,
};

fn guarded() -> World {
    let mut world = World::new();
    world.claims.guard = Some(Default::default());
    world
}

fn edited_test(became: &str) -> SourceChanges {
    let edited = EditedTests {
        cases: vec![(test("pay.py::once"), CaseFate::Edited)],
        edits: CodeEdits {
            became: became.into(),
            ..CodeEdits::default()
        },
    };
    SourceChanges {
        tests: [("pay".into(), edited)].into_iter().collect(),
        ..SourceChanges::default()
    }
}

/// `head` is also judged with the base's ledger, when their ledgers differ.
pub fn outcome(
    base: &World,
    head: &World,
    run: Option<Tally>,
    sources: &SourceChanges,
    settlement: Settlement<'_>,
) -> GuardOutcome {
    let (trees, reports) = ([base.tree(), head.tree()], [base.judge(), head.judge()]);
    let side = |at: usize| ChangeSide {
        claims: &[base, head][at].claims,
        snapshot: &trees[at].snapshot,
        ledger_file: &[base, head][at].ledger,
        proofs: reports[at].claims_by_id(),
    };
    let recording = run.map(|tally| head.recording(head.ran(&[("pay.py", tally)])));
    let without_edits = (base.ledger.to_text() != head.ledger.to_text()).then(|| {
        let mut unedited = head.clone();
        unedited.ledger = base.ledger.clone();
        unedited.judge()
    });
    let change = GuardedChange {
        base: side(0),
        head: side(1),
        guarantees: &ClaimChange::all(&base.claims, &head.claims),
        sources,
        reaches: &|_, file| file.as_str() == "src/a",
        text_of: &|file| head.text_of(file),
        recording: recording.as_ref(),
        without_ledger_edits: without_edits.as_ref().map(EvidenceReport::claims_by_id),
    };
    guard(&change, settlement, &head.policy)
}

pub fn kinds(outcome: &GuardOutcome) -> Vec<&str> {
    let findings = outcome.findings.iter();
    findings
        .map(|found| {
            found
                .weakening
                .as_ref()
                .map_or(found.kind(), |weakening| weakening.kind.as_str())
        })
        .collect()
}

#[test]
fn each_edit_of_the_claims_file_is_named() {
    type EditAndKinds = (fn(&mut World), &'static [&'static str]);
    let table: [EditAndKinds; 11] = [
        (|world| world.claims.claims.clear(), &["withdrawn"]),
        (
            |world| world.claim().status = "planned".into(),
            &["withdrawn"],
        ),
        (|world| world.claim().id = "renamed".into(), &[]),
        (|world| world.claim().text = "Less".into(), &["reworded"]),
        (
            |world| world.claim().quote = Some("A first quote".into()),
            &[],
        ),
        (
            |world| world.claim().owner = Some("@me".into()),
            &["relaxed"],
        ),
        (|world| world.claim().terms.allow_skips = true, &["relaxed"]),
        (|world| world.claim().terms.require_proven = true, &[]),
        (
            |world| *world.claim() = claim("pay", &["pay.py"], &["src/a"]),
            &["inputs_narrowed"],
        ),
        (
            |world| *world.claim() = claim("pay", &["pay.py"], &["src/b"]),
            &[],
        ),
        (|world| world.claims.guard = None, &["settings"]),
    ];
    for (row, (edit, expected)) in table.into_iter().enumerate() {
        let mut head = guarded();
        edit(&mut head);
        let found = outcome(
            &guarded(),
            &head,
            None,
            &SourceChanges::default(),
            NO_AMENDMENT,
        );
        assert_eq!(kinds(&found), expected, "row {row}");
    }
}

#[test]
fn instances_are_counted_against_any_row_of_the_same_test() {
    let instances = |passed| Tally {
        counts: CaseCounts {
            passed,
            ..tally(Pass).counts
        },
        ..tally(Pass)
    };
    for (edited_since, now, expected) in [
        ("README", 4, &["fewer_cases"][..]),
        ("src/a", 4, &["fewer_cases"]),
        ("src/a", 5, &[]),
        ("pay.py", 4, &[]),
    ] {
        let mut world = guarded();
        world.record("pay.py", instances(5));
        world.commit(edited_since, "new");
        let found = outcome(
            &world,
            &world,
            Some(instances(now)),
            &SourceChanges::default(),
            NO_AMENDMENT,
        );
        assert_eq!(kinds(&found), expected, "{edited_since}, {now}");
    }
}

#[test]
fn an_amendment_covers_one_state_and_waits_for_a_signer() {
    let world = guarded();
    let judge =
        |became, settlement| outcome(&world, &world, None, &edited_test(became), settlement);
    let covers = judge("first", NO_AMENDMENT)
        .findings
        .remove(0)
        .weakening
        .unwrap()
        .covers;
    let amendments = [Amendment::new(
        "Why",
        [("pay".into(), covers)].into(),
        &CommitId::new("1234567"),
    )];
    let asked = AtomicUsize::new(0);
    let approved_with = |access| {
        let asked = &asked;
        move || {
            asked.fetch_add(1, Ordering::Relaxed);
            Backers {
                approvers: vec![Account {
                    login: "ann".into(),
                    is_a_bot: false,
                    access,
                }],
                ..Backers::default()
            }
        }
    };
    let (reader, writer) = (
        approved_with(RepositoryAccess::Read),
        approved_with(RepositoryAccess::Write),
    );
    let settled = |backers| Settlement {
        amendments: &amendments,
        backers,
    };

    assert_eq!(
        kinds(&judge("further", settled(Some(&writer)))),
        ["test_changed"]
    );
    assert_eq!(asked.load(Ordering::Relaxed), 0);
    assert!(judge("first", settled(None)).findings.is_empty());
    assert_eq!(kinds(&judge("first", settled(Some(&reader)))), ["unsigned"]);
    let signed = judge("first", settled(Some(&writer)));
    assert_eq!(
        (
            signed.findings.len(),
            signed.amended[0].signed_by.as_deref()
        ),
        (0, Some("ann"))
    );
}

#[test]
fn instances_are_counted_only_in_a_whole_pass_and_follow_a_renamed_test() {
    let instances = |passed| Tally {
        counts: CaseCounts {
            passed,
            ..tally(Pass).counts
        },
        ..tally(Pass)
    };
    type Edit = fn(&mut Tally);
    let changes: [(Edit, bool); 4] = [
        (|_| {}, true),
        (|run| run.filtered = true, false),
        (|run| run.skips_unlisted = true, false),
        (|run| run.outcome = crate::evidence::Outcome::Fail, false),
    ];
    let mut base = guarded();
    base.claim().tests = vec![test("ship.py")];
    base.record("ship.py", instances(5));
    let mut head = base.clone();
    head.claim().tests = vec![test("pay.py")];
    for (row, (change, is_weakened)) in changes.into_iter().enumerate() {
        let mut run = instances(4);
        change(&mut run);
        let sources = SourceChanges::default();
        let found = outcome(&base, &head, Some(run), &sources, NO_AMENDMENT);
        let has_fewer = kinds(&found).contains(&"fewer_cases");
        assert_eq!(has_fewer, is_weakened, "row {row}");
    }
}

#[test]
fn an_amendment_of_an_edited_test_does_not_cover_naming_other_tests() {
    let covers = |names: &[&str]| {
        let mut head = guarded();
        head.claim().tests = names.iter().map(|name| test(name)).collect();
        let found = outcome(&guarded(), &head, None, &edited_test("a"), NO_AMENDMENT);
        found.findings[0].weakening.clone().unwrap().covers
    };
    assert_ne!(covers(&["pay.py::a"]), covers(&["pay.py::b"]));
}
