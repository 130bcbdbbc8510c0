//! A snapshot of every surface. Review changes with `cargo insta review`, or accept them with
//! `INSTA_UPDATE=always cargo test --lib render`.

use insta::assert_snapshot;

use super::{annotations, badge, comment, escape, explain, html, links::Links, markdown, text};
use crate::{evidence::text::without_colour, judge::EvidenceReport};

/// A change to a small shop, with a claim in every state and markup in what users wrote.
fn sample() -> EvidenceReport {
    let json = std::fs::read_to_string("fixtures/render/report.json").unwrap();
    serde_json::from_str(&json).unwrap()
}

fn comment_within(limit: usize) -> String {
    let report = sample();
    let links = Links {
        repository: "https://github.com/acme/shop".into(),
        commit: report.commit.clone(),
    };
    let context = comment::Context {
        new_file: None,
        name: "api",
        links: &links,
        limit,
    };
    comment::render(&report, &context)
}

#[test]
fn check() {
    assert_snapshot!(without_colour(&text::check(&sample())));
}

#[test]
fn show() {
    assert_snapshot!(without_colour(&text::show(&sample())));
}

#[test]
fn diff() {
    assert_snapshot!(without_colour(&text::diff(&sample())));
}

#[test]
fn explanation() {
    let report = sample();
    let explanation = explain::Explanation {
        schema: "claimgate.explain/v1",
        kind: "subject",
        name: &report.subjects[0].id,
        claims_file: &report.claims_file,
        subjects: vec![&report.subjects[0]],
        claims: report.claims.iter().take(3).collect(),
        findings: report.findings.iter().collect(),
        cards: report.cards.iter().collect(),
        executions: Vec::new(),
    };
    assert_snapshot!(without_colour(&explain::text(&explanation)));
}

#[test]
fn comment() {
    assert_snapshot!(comment_within(65_000));
}

#[test]
fn comment_cut_for_size() {
    let comment = comment_within(3_000);
    assert!(comment.len() <= 3_000);
    assert_snapshot!(comment);
}

#[test]
fn annotations() {
    assert_snapshot!(annotations::commands(&annotations::all(&sample())));
}

#[test]
fn markdown() {
    assert_snapshot!(markdown::render(&sample()));
}

#[test]
fn html() {
    let filters = vec![(r"(?s)<(style|script)>.*?</(style|script)>", "<$1>…</$2>")];
    insta::with_settings!({filters => filters}, {
        assert_snapshot!(html::render(&sample()));
    });
}

#[test]
fn badge() {
    assert_snapshot!(badge::render(&sample()));
}

#[test]
fn markdown_neither_links_nor_mentions() {
    let escaped = |text| escape::markdown(text).replace('\u{2060}', "¦");
    assert_eq!(escaped("@all #1 GH-2"), "¦@¦all ¦#¦1 GH¦-2");
    assert_eq!(escaped("https://a WWW.b"), "https:¦//a WWW¦.b");
    assert_eq!(escaped(":tada: a::b::c"), ":¦tada: a::b::c");
    assert_eq!(escaped("- snake_case _é_"), r"\- snake_case \_é\_");
}

#[test]
fn a_code_span_outlasts_the_backticks_in_it() {
    assert_eq!(escape::code("a"), "`a`");
    assert_eq!(escape::code("`a` ``"), "``` `a` `` ```");
}
