//! A snapshot of every surface. Review changes with `cargo insta review`, or accept them with
//! `INSTA_UPDATE=always cargo test --lib render`.

use claimgate_model::{
    claims::Claim,
    evidence::{Outcome, RepoPath, digest_of, text::without_colour},
    judge::{
        Attestation, Background, ClaimEdit, ClaimHistory, EvidenceReport, PastAmendment, PastEdit,
        PastRun, Reliability,
    },
};
use insta::assert_snapshot;
use jiff::SignedDuration;

use super::{
    annotations, badge, comment, escape, explain, history, html, markdown, spreadsheet, statement,
    text,
};

/// A change to a small shop, with a claim in every state and markup in what users wrote.
fn sample() -> EvidenceReport {
    serde_json::from_str(include_str!("../../../fixtures/render/report.json")).unwrap()
}

/// Two days after the sample's runs. Its first claim has earlier results and an amendment.
fn background() -> Background {
    let report = sample();
    let last = PastRun::of(report.claims[0].execution().unwrap()).unwrap();
    let earlier = |days: i64, outcome, flaky| PastRun {
        at: last.at - SignedDuration::from_hours(24 * days),
        outcome,
        flaky,
        ..last.clone()
    };
    let runs = vec![
        earlier(1, Outcome::Pass, true),
        earlier(2, Outcome::Skip, false),
        earlier(3, Outcome::Pass, false),
    ];
    let amendment = PastAmendment {
        reason: "Refunds now round <half> to even".into(),
        claims: vec![report.claims[0].id.clone()],
        file: RepoPath::new(".claimgate/amendments/refunds.yaml"),
        commit: report.commit.clone(),
        at: Some(last.at - SignedDuration::from_hours(36)),
    };
    Background {
        project: "acme/shop".into(),
        address: Some("https://github.com/acme/shop".into()),
        tags: vec!["v1.2".into()],
        now: last.at + SignedDuration::from_hours(48),
        runs: [(last.test.clone(), runs)].into_iter().collect(),
        amendments: vec![amendment],
        gaps: Vec::new(),
    }
}

fn comment_within(limit: usize) -> String {
    let context = comment::CommentContext {
        new_file: None,
        name: "api",
        repository: Some("https://github.com/acme/shop".into()),
        limit,
    };
    comment::render(&sample(), &context)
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
    let explanation = explain::ExplainDocument {
        schema: "claimgate.explain/v1",
        kind: "subject",
        name: &report.subjects[0].id,
        claims_file: &report.claims_file,
        subjects: vec![&report.subjects[0]],
        claims: report.claims.iter().take(3).collect(),
        findings: report.findings.iter().collect(),
        cards: report.cards.iter().collect(),
        executions: Vec::new(),
        reach: Default::default(),
        reach_by_claim: Vec::new(),
        rests_on: Default::default(),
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
    assert_snapshot!(markdown::render(&sample(), &background()));
}

#[test]
fn html() {
    let filters = vec![(r"(?s)<(style|script)>.*?</(style|script)>", "<$1>…</$2>")];
    insta::with_settings!({filters => filters}, {
        assert_snapshot!(html::render(&sample(), &background()));
    });
}

#[test]
fn csv() {
    assert_snapshot!(spreadsheet::csv(&sample(), &background()).unwrap());
}

#[test]
fn no_cell_is_a_formula() {
    for (text, cell) in [
        ("=1+1", "'=1+1"),
        ("\t\r\n @SUM(A1)", "'@SUM(A1)"),
        ("\u{200b}-2", "'\u{200b}-2"),
        ("＋1", "'＋1"),
        ("a;=1; \"+2", "a;'=1;' \"+2"),
        ("a\n=1, b-c", "a =1, b-c"),
    ] {
        assert_eq!(escape::cell(text), cell);
    }
}

#[test]
fn badge() {
    assert_snapshot!(badge::render(&sample()));
}

#[test]
fn statement() {
    let attestation = Attestation {
        report: sample(),
        claims_digest: digest_of(b""),
    };
    let background = background();
    let statement = statement::of(&attestation, &background);
    assert_snapshot!(serde_json::to_string_pretty(&statement).unwrap());
}

#[test]
fn history() {
    let (report, background) = (sample(), background());
    let claim = &report.claims[0];
    let runs = background.recent_runs(&claim.tests[0]);
    let wording = Claim {
        text: claim.claim.clone(),
        ..Claim::default()
    };
    let added = PastEdit {
        edit: ClaimEdit::between(None, Some(&wording)).remove(0),
        commit: report.commit.clone(),
        at: Some(runs[3].at),
    };
    let history = ClaimHistory {
        schema: "claimgate.history/v1",
        id: claim.id.clone(),
        claim: claim.claim.clone(),
        totals: Reliability::of(&runs),
        runs,
        amendments: background.amendments,
        edits: vec![added],
        gaps: vec!["this clone is shallow".into()],
    };
    assert_snapshot!(without_colour(&history::text(&history)));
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
    let long = escape::code(&format!("{}![x](y)", "`".repeat(80)));
    assert_eq!(long, format!(r"<code>{}!\[x\](y)</code>", r"\`".repeat(80)));
    assert_eq!(escape::code("`a` ``"), "``` `a` `` ```");
}
