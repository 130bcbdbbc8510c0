//! No source, however odd, crashes or hangs.

use claimgate_model::evidence::RepoPath;

use super::EditableProject;
use crate::ecosystems::LANGUAGES;

fn has_errors(extension: &str, text: &str) -> bool {
    let path = format!("tests/a.{extension}");
    let project = EditableProject::new("", &[(&path, text)]);
    project.edited_to(&project.with((&path, "", "\nassert(a)\n")));
    project
        .tree()
        .tree()
        .outline(&RepoPath::new(&path))
        .unwrap()
        .has_errors
}

#[test]
fn deep_nesting_and_huge_files_have_no_outline() {
    let nested = |depth| format!("x = {}1{}\n", "(".repeat(depth), ")".repeat(depth));
    assert!(!has_errors("py", &nested(900)));
    assert!(has_errors("py", &nested(20_000)));
    assert!(has_errors(
        "js",
        &("describe('a', () => {".repeat(2000) + &"})".repeat(2000))
    ));
}

#[test]
fn files_that_import_each_other_are_walked_once() {
    let project = EditableProject::new(
        "test_a",
        &[
            ("tests/test_a.py", "from b import *\ndef test_a(): f()\n"),
            ("tests/b.py", "from test_a import *\ndef f(): test_a()\n"),
        ],
    );
    assert_eq!(
        project.shown(&[("tests/b.py", "test_a()", "0")]),
        ["-def f(): test_a()", "+def f(): 0"]
    );
}

#[test]
fn random_scraps_of_code_are_read_in_every_language() {
    let scraps = "@test |@Test |@|it(|test |TEST(|TEST_CASE(|SECTION|describe(|def test_a|class |mod |fn |#[test]|#|\"|'|é|\u{a0}|(|)|{|}|\n|\n  |,|a|=>|:|;| do|end|import |Scenario: |Feature:|\"\"\"|<?php |/*|\\";
    let scraps: Vec<&str> = scraps.split('|').collect();
    let mut random = fastrand::Rng::with_seed(1);
    for language in LANGUAGES {
        for _ in 0..60 {
            let text: String = (0..random.usize(1..12))
                .map(|_| scraps[random.usize(..scraps.len())])
                .collect();
            has_errors(language.extensions[0], &text);
        }
    }
}

/// A pattern is compiled on first use, which for some is a rare input.
#[test]
fn every_pattern_of_the_crate_compiles() {
    let literal =
        regex::Regex::new(r##"(?s)pattern!\(\s*(?:r#"(.*?)"#|r"(.*?)"|"([^"\\]*)")\s*\)"##)
            .unwrap();
    let sources = walkdir::WalkDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/src"))
        .into_iter()
        .flatten();
    for source in sources.filter_map(|entry| std::fs::read_to_string(entry.path()).ok()) {
        for (_, [pattern]) in literal.captures_iter(&source).map(|found| found.extract()) {
            regex::Regex::new(pattern).unwrap();
        }
    }
}
