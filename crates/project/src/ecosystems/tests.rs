//! The grammars are C code, in which a failed assertion ends the process. No source may cause one.

use claimgate_model::evidence::RepoPath;

use super::{LANGUAGES, outline_of};

/// What the scanners keep a stack or a count of.
const OPENERS: [&str; 24] = [
    "(",
    "[",
    "{",
    "<",
    "\"",
    "'",
    "`${",
    "\"#{",
    "\"${",
    "f'{",
    "$\"{",
    "$$\"\"\"{{",
    "/*",
    "#if A\n",
    "r#",
    "#",
    "%w(",
    "R\"a",
    "@a(",
    "<<A ",
    "<<~A\n#{",
    "<<<A\n{$a(",
    "<a>",
    "do ",
];

fn outline_in_each_language(text: &str) {
    for language in LANGUAGES {
        let file = RepoPath::new(&format!("a.{}", language.extensions[0]));
        let start = if file.extension() == "php" {
            "<?php "
        } else {
            ""
        };
        outline_of(&file, &format!("{start}{text}"));
    }
}

#[test]
fn nothing_that_is_left_open_ends_the_process() {
    for opener in OPENERS {
        for count in [1, 205, 260] {
            outline_in_each_language(&opener.repeat(count));
        }
    }
}

#[test]
fn a_ruby_file_that_would_overrun_the_scanner_has_no_outline() {
    let is_read = |text: String| !outline_of(&RepoPath::new("a.rb"), &text).has_errors;
    let heredoc = |word: &str| format!("x = <<'{word}'\nbody\n{word}\n");
    assert!(is_read(heredoc(&"n".repeat(255))));
    assert!(is_read(
        "x = <<~SQL\n  #{names.join(\", \")}\nSQL\n".repeat(500)
    ));
    assert!(!is_read(heredoc(&"n".repeat(256))));
    for length in 1..=12 {
        let last = "B".repeat(length);
        assert!(!is_read(format!("f({}<<{last})", "<<A, ".repeat(203))));
        assert!(!is_read(format!("{}<<{last}", "\"#{ '}' + ".repeat(203))));
    }
}

#[test]
fn a_python_file_that_would_overrun_the_scanner_has_no_outline() {
    let is_read = |depth: usize| {
        let ifs = String::from_iter((0..depth).map(|level| " ".repeat(level) + "if a:\n"));
        let text = format!("{ifs}{}'x'\n", " ".repeat(depth));
        !outline_of(&RepoPath::new("a.py"), &text).has_errors
    };
    assert!(is_read(100));
    assert!(!is_read(600));
}
