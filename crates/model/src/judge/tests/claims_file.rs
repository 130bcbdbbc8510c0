//! What the claims file refuses, so that a slip cannot switch a gate off. `tests/` tries its
//! syntax and its limits.

use crate::claims::{self, Claims};

fn read(version: u8, keys: &str, settings: &str) -> Result<Claims, String> {
    let claim = format!("{{id: pay, claim: Once, status: guaranteed, {keys}}}");
    let file = format!("version: {version}\nclaims: [{claim}]\n{settings}");
    claims::parse("CLAIMS.yaml", &file).map_err(|error| error.to_string())
}

#[test]
fn a_key_or_a_name_that_means_nothing_is_refused() {
    for (version, keys, settings, cause) in [
        (2, "ticket: 7", "", "unknown key `ticket`. Write `x-ticket`"),
        (2, "tset: a.py", "", "did you mean `test`?"),
        (2, "inputs: a", "", "its files under `implementation`"),
        (2, "", "deferred: true", "it belongs on a claim"),
        (1, "tset: a.py", "", "did you mean `test`?"),
        (1, "", "input: a", "did you mean `inputs`?"),
        (2, "test: 'a.py::'", "", "neither FILE nor FILE::CASE"),
        (2, "", "subjects: [{id: pay, members: pay}]", "already used"),
        (2, "", "subjects: [{id: a, members: b}]", "`b` is neither"),
        (2, "", "subjects: [{id: a, members: [pay, a]}]", "cycle"),
        (2, "", "subjects: [{id: a, members: []}]", "no members"),
    ] {
        let refusal = read(version, keys, settings).unwrap_err();
        assert!(refusal.contains(cause), "{refusal}");
    }
}

#[test]
fn the_users_own_keys_are_kept() {
    for (version, key) in [(2, "x-ticket"), (1, "ticket"), (1, "max_age")] {
        let claims = read(version, &format!("{key}: 7d"), "").unwrap();
        let claim = &claims.claims[0];
        assert_eq!(Vec::from_iter(claim.fields.keys()), [key]);
        assert_eq!(claim.fields[key], "7d");
        assert!(claim.terms.max_age.is_none());
    }
}

#[test]
fn version_1_cannot_switch_the_guard_off_and_says_so() {
    let claims = read(1, "", "guard: false").unwrap();
    assert!(claims.guard.is_some());
    assert_eq!(
        claims.warnings,
        ["CLAIMS.yaml:3: `guard: false` needs `version: 2`"]
    );
}

#[test]
fn a_subject_comes_after_those_among_its_members() {
    let subjects = "subjects: [{id: all, members: [pay, money]}, {id: money, members: pay}]";
    let claims = read(2, "", subjects).unwrap();
    let ids = Vec::from_iter(claims.subjects.iter().map(|subject| &*subject.id));
    assert_eq!(ids, ["money", "all"]);
}

#[test]
fn only_a_heading_of_one_document_is_a_section() {
    for (version, source, watched) in [
        (2, "a.md#pay", Some(("a.md", Some("pay")))),
        (2, "a.md#L3", Some(("a.md", None))),
        (2, "a.pdf#pay", Some(("a.pdf", None))),
        (2, "*.md#pay", Some(("*.md", None))),
        (2, "c#/a.md", Some(("c#/a.md", None))),
        (1, "a.md#pay", Some(("a.md", None))),
        (2, "http://example.com/a.md", None),
        (2, "https://example.com/a.md", None),
        (2, "#pay", None),
    ] {
        let claims = read(version, &format!("source: '{source}'"), "").unwrap();
        let document = claims.claims[0].documents.first();
        let found = document.map(|it| (it.file().as_str(), it.section.as_deref()));
        assert_eq!(found, watched, "{source}");
    }
}
