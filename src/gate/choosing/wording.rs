//! Words for a claim, from what a test says about itself.

use std::collections::BTreeSet;

use claimgate_model::evidence::{
    RepoPath,
    text::{on_one_line, pattern},
};
use claimgate_project::outline::HOLE;
use itertools::Itertools;

/// Longer is a description, not a promise.
const LONGEST: usize = 140;
const LONGEST_COMMENT: usize = 4000;
const WORDS_IN_AN_ID: usize = 5;

/// `parses`, `URL` and `Hosts` for `test_parsesURLHosts`.
pub fn split_words(name: &str) -> Vec<String> {
    let words = pattern!(r"\p{Lu}{2,}s\b|\p{Lu}?[\p{Ll}\p{Lo}\p{Lm}\p{M}0-9]+|\p{Lu}+[0-9]*");
    let spaced = pattern!(r"(\p{Lu})(\p{Lu}(?:[\p{Ll}--s]|s\p{Ll}))").replace_all(name, "$1 $2");
    let words = words.find_iter(&spaced).map(|word| word.as_str());
    let is_a_prefix = |word: &&str| {
        ["test", "tests", "spec"]
            .iter()
            .any(|it| word.eq_ignore_ascii_case(it))
    };
    words
        .filter(|word| !is_a_prefix(word))
        .map(String::from)
        .collect()
}

/// `parses URL hosts` for `test_parsesURLHosts`. A title keeps its words.
fn words_of(name: &str) -> String {
    let name = name.replace(HOLE, "…");
    if name.contains(' ') {
        return on_one_line(&name);
    }
    let plain = |word: String| match word.chars().skip(1).any(char::is_uppercase) {
        true => word,
        false => word.to_lowercase(),
    };
    split_words(&name).into_iter().map(plain).join(" ")
}

/// `refund` for `test_refund.py`, `refund.test.ts` and `RefundTest.java`.
fn subject_of(file: &RepoPath) -> String {
    let stem = words_of(file.stem());
    let mut folders = file.folder().rsplit('/');
    let folder =
        folders.find(|folder| !matches!(*folder, "" | "src" | "test" | "tests" | "__tests__"));
    match (stem.as_str(), folder) {
        ("" | "index" | "mod" | "main" | "lib", Some(folder)) => words_of(folder),
        _ => stem,
    }
}

/// The doc string in a test's `source`, or else the comment that ends `before`.
pub fn documentation(before: &str, source: &str) -> String {
    let doc_string =
        pattern!(r#"(?s)^[^{]*?\bdef [^\n]*?\(.*?:[ \t]*\r?\n\s*r?(?:"""(.*?)"""|'''(.*?)''')"#);
    match doc_string
        .captures(source)
        .and_then(|found| found.get(1).or(found.get(2)))
    {
        Some(text) => text.as_str().into(),
        None => comment_ending(before),
    }
}

/// The first sentence of a test's documentation, unless that is a remark.
pub fn promise_in(text: &str) -> Option<String> {
    let paragraph = on_one_line(pattern!(r"\n\s*\n").split(text.trim()).next()?);
    let sentence = paragraph
        .split_inclusive(". ")
        .next()?
        .trim()
        .trim_end_matches('.');
    let lead = pattern!(
        r"(?i)^(test\w+ )?((tests?|ensures?|verif(y|ies)|checks?|asserts?|makes? sure|confirms?)( that| if| whether)?|it should|should) "
    );
    let promise = lead.replace(sentence, "").replace("``", "`");
    let is_a_remark =
        pattern!(r"(?i)https?:|#[0-9]|\b(todo|fixme|issue|regression|see|noqa|lint\w*|ghsa|cve)\b|^[^a-z`]|^(various|cases?|for|this) ")
            .is_match(&promise);
    (!is_a_remark && promise.len() <= LONGEST && promise.split(' ').count() >= 4)
        .then(|| capitalised(&promise))
}

/// The comment lines right above a definition, without their marks.
fn comment_ending(before: &str) -> String {
    // A generated file may have all of its tests on one line.
    let before = &before[before.ceil_char_boundary(before.len().saturating_sub(LONGEST_COMMENT))..];
    let above = before.trim_end_matches([' ', '\t']).lines().rev();
    let mark = pattern!(r"^\s*(/\*\*|\*/|\*|///?|# )(.*?)(\*/)?\s*$");
    let mut lines: Vec<&str> = above
        .map_while(|line| Some(mark.captures(line)?.get(2)?.as_str()))
        .collect();
    lines.reverse();
    lines.join("\n")
}

/// A test's own name, after the innermost group that says what it is about.
pub fn from_names(file: &RepoPath, names: &[&str]) -> String {
    let mut parts: Vec<String> = names
        .iter()
        .map(|name| words_of(name))
        .filter(|words| !words.is_empty())
        .collect();
    let own = parts.pop().unwrap_or_default();
    let is_a_title = names.last().is_some_and(|name| name.contains(' '));
    match (names.iter().rev().nth(1), parts.pop()) {
        (Some(group), _) if is_a_title => {
            // A title with a capital is a sentence of its own.
            let between = if own.starts_with(char::is_uppercase) {
                ": "
            } else {
                " "
            };
            on_one_line(&format!("{group}{between}{own}").replace(HOLE, "…"))
        }
        (_, group) => {
            let subject = group.unwrap_or_else(|| subject_of(file));
            let is_told = own.contains(&subject) || own.split(' ').count() >= 6;
            capitalised(&if is_told {
                own
            } else {
                format!("{subject}: {own}")
            })
        }
    }
}

/// A first word that is a name in code stays as it is.
fn capitalised(text: &str) -> String {
    let first_word = text.split([' ', ':']).next().unwrap_or_default();
    let mut characters = text.chars();
    match characters.next() {
        Some(first) if first_word.chars().all(char::is_lowercase) => {
            first.to_uppercase().chain(characters).collect()
        }
        _ => text.into(),
    }
}

/// How much some words read like something that a user relies on. Most tests get 0.
pub fn merit(text: &str, is_documented: bool) -> u8 {
    let firm = pattern!(
        r"(?i)\b(never|always|must|cannot|can't|can not|only|once|rejects?|rejected|refuses?|refused|denied|forbidden|unauthori[sz]ed|prevents?|leaks?)\b"
    );
    let mild = pattern!(
        r"(?i)\b(without|not|doesn't|requires?|raises?|throws?|preserves?|keeps?|escapes?|escaped|expired?|round ?trips?)\b"
    );
    let is_a_sentence = text.split(' ').count() >= 5;
    match 3 * u8::from(firm.is_match(text)) + u8::from(mild.is_match(text)) {
        0 => 0,
        tone => tone + 2 * u8::from(is_a_sentence) + 2 * u8::from(is_documented),
    }
}

pub fn is_filler(word: &str) -> bool {
    pattern!("^(a|an|the|is|are|be|it|of|to|that|should)$").is_match(word)
}

/// A short id that is not among `taken`.
pub fn new_id(text: &str, taken: &BTreeSet<&str>) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|character: char| !character.is_alphanumeric());
    let words = words.filter(|word| !word.is_empty() && !is_filler(word));
    let mut words = Vec::from_iter(words.take(WORDS_IN_AN_ID));
    let leads_on = pattern!(
        "^(and|or|not|no|with|without|for|at|in|on|by|from|than|when|if|only|never|cannot)$"
    );
    while words.len() > 1 && words.pop_if(|word| leads_on.is_match(word)).is_some() {}
    if words.is_empty() {
        words.push("claim");
    }
    let stem = words.join("-");
    let mut id = stem.clone();
    for number in 2.. {
        if !taken.contains(id.as_str()) {
            break;
        }
        id = format!("{stem}-{number}");
    }
    id
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_becomes_a_sentence() {
        for (file, names, sentence) in [
            (
                "tests/test_refund.py",
                &["test_never_paid_twice"][..],
                "Refund: never paid twice",
            ),
            (
                "tests/test_refund.py",
                &["TestTill", "test_till_opens"],
                "Till opens",
            ),
            (
                "url_test.go",
                &["TestParseURLKeepsHost"],
                "Url: parse URL keeps host",
            ),
            (
                "id_test.go",
                &["TestIdsAreUniqueUUIDs"],
                "Ids are unique UUIDs",
            ),
            (
                "a.test.ts",
                &["parseURL", "keeps  the hash"],
                "parseURL keeps the hash",
            ),
            (
                "pay/src/lib.rs",
                &["tests", "rounds_half"],
                "Pay: rounds half",
            ),
        ] {
            assert_eq!(from_names(&RepoPath::new(file), names), sentence);
        }
    }

    #[test]
    fn a_doc_string_or_comment_gives_its_first_sentence() {
        let documented = |before: &str, source: &str| promise_in(&documentation(before, source));
        let python = |doc: &str| {
            documented(
                "",
                &format!("def test_a(till):\n    \"\"\"{doc}\"\"\"\n    pass"),
            )
        };
        assert_eq!(
            python("Test that a refund is\n    paid once. Really.").unwrap(),
            "A refund is paid once"
        );
        assert_eq!(python("Regression test for issue #12 and more"), None);
        assert_eq!(python("CVE-2026-1: the header was trusted blindly"), None);
        let go = documented(
            "}\n\n// TestOnce checks that a refund is\n// paid once.\n",
            "func TestOnce() {}",
        );
        assert_eq!(go.unwrap(), "A refund is paid once");
        assert_eq!(
            documented("// A licence that is far above.\n\n", "fn a() {}"),
            None
        );
    }
}
