//! The sections and quotes in which a promise is made.

use super::world::*;
use crate::{
    evidence::Outcome::Pass,
    judge::{
        FailOn,
        ProofState::{InputsUnchanged, Stale},
    },
};

const GUIDE: &str = "refunds: are paid once\nshipping: is free";

fn passed(keys: &str) -> World {
    let mut world = World::typed(&format!("reach: false, {keys}"), "");
    world.commit("guide.md", GUIDE);
    world.record("pay.py", tally(Pass));
    world
}

#[test]
fn only_a_watched_section_makes_a_pass_stale() {
    for (keys, word, state) in [
        ("source: guide.md#refunds", "once", Stale),
        ("source: guide.md#refunds", "free", InputsUnchanged),
        (
            "source: [guide.md#refunds, guide.md#shipping]",
            "free",
            Stale,
        ),
        ("source: [guide.md#refunds, guide.md]", "free", Stale),
        (
            "source: guide.md#refunds, implementation: guide.md",
            "free",
            Stale,
        ),
        ("source: guide.md#L1-L2", "free", Stale),
        ("source: guide.md", "free", Stale),
        (
            "source: 'https://example.com/guide.md#refunds'",
            "once",
            InputsUnchanged,
        ),
    ] {
        let mut world = passed(keys);
        world.commit("guide.md", &GUIDE.replace(word, "not"));
        assert_eq!(world.judge().state(), state, "{keys}, {word}");
    }
}

#[test]
fn a_row_from_before_the_section_was_named_watches_the_whole_file() {
    let mut world = passed("source: guide.md");
    world.claims = passed("source: guide.md#refunds").claims;
    world.commit("guide.md", &GUIDE.replace("free", "not"));
    assert_eq!(world.judge().changed(), ["guide.md"]);
}

#[test]
fn a_section_or_quote_that_is_not_there_is_a_missing_input() {
    for (keys, reason) in [
        (
            "source: guide.md#refund",
            Some("guide.md has no section `#refund`"),
        ),
        (
            "source: guide.md#refund, quote: once",
            Some("guide.md has no section `#refund`"),
        ),
        ("source: guide.md#refunds, quote: 'paid   once'", None),
        (
            "source: [guide.md#refunds, guide.md#shipping], quote: once",
            None,
        ),
        (
            "source: [guide.md#refunds, guide.md#shipping], quote: free",
            None,
        ),
        ("source: '*.md', quote: is free", None),
        (
            "source: guide.md#refunds, quote: is free",
            Some("the promise that the claim quotes is not in guide.md#refunds"),
        ),
        (
            "quote: is free",
            Some("the claim has a `quote`, and no file as its `source`"),
        ),
    ] {
        let mut world = passed(keys);
        world.commit("a.md", "other: words");
        let report = world.check(&[("pay.py", tally(Pass))]);
        let finding = report.findings.first();
        assert_eq!(finding.map(|it| &*it.reason), reason, "{keys}");
        assert!(finding.is_none_or(|it| it.kind() == "missing_input" && it.also.is_empty()));
    }
    let remedy = passed("source: guide.md#refund")
        .judge()
        .findings
        .remove(0)
        .remedy;
    assert!(
        remedy
            .unwrap()
            .ends_with("the nearest are: refunds, shipping")
    );
}

#[test]
fn a_text_that_is_not_at_hand_supports_nothing_and_excuses_nothing() {
    for (keys, kind) in [
        ("source: guide.md#refunds", "stale"),
        ("source: guide.md, quote: once", "missing_input"),
    ] {
        let mut world = passed(keys);
        if kind == "stale" {
            world.commit("guide.md", &GUIDE.replace("free", "not"));
        }
        world.blobless = true;
        let base = world.judge();
        assert_eq!(base.kinds(), [kind]);
        world.policy.fail_on = FailOn::New;
        world.policy.compare_with(&base.findings);
        assert!(!world.judge().holds(), "{keys}");
    }
}

#[test]
fn a_quote_may_be_in_any_document_of_a_glob() {
    let mut world = World::typed("source: '*.md', quote: is free", "");
    world.commit("about.md", "other words");
    world.commit("guide.md", GUIDE);
    assert!(world.check(&[("pay.py", tally(Pass))]).holds());
}
