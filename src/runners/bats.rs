//! bats. Its JUnit gives the file; its TAP gives only titles.

use super::{
    Index,
    titles::{Outline, Title},
};
use crate::evidence::{
    RepoPath,
    command::{Command, path_argument, quoted},
    text::pattern,
};

pub fn outline(source: &str) -> Outline {
    let tests = pattern!(
        r#"(?m)^\s*(?:@test\s+(?:"(?<double>.*)"|'(?<single>.*)'|(?<bare>.*?))\s+\{|(?:function\s+)?(?<function>[^\s(]+)(?:\(\))?\s*\{\s*#\s*@test)"#
    );
    let mut outline = Outline::default();
    for found in tests.captures_iter(source) {
        let title = match (
            found.name("double"),
            ["single", "bare", "function"]
                .into_iter()
                .find_map(|form| found.name(form)),
        ) {
            (Some(expanded), _) => {
                pattern!(r#"\\(["$`\\])|\$\{[^}]*\}|\$\([^)]*\)|\$[A-Za-z0-9_]+"#)
                    .replace_all(expanded.as_str(), |part: &regex::Captures<'_>| {
                        part.get(1)
                            .map_or("\0", |escaped| escaped.as_str())
                            .to_owned()
                    })
                    .into_owned()
            }
            (None, plain) => plain
                .map(|title| title.as_str().to_owned())
                .unwrap_or_default(),
        };
        outline.push(Title::new(title));
    }
    outline
}

pub fn reproduce(index: &Index<'_>, file: &RepoPath, case: Option<&str>) -> Command {
    let path = path_argument(file.as_str());
    match case {
        Some(case) => {
            // bats tries the filter on the title as the source has it, escapes and all.
            let filter = index
                .outline(file)
                .regex(case)
                .replace('"', r#"\\?""#)
                .replace('`', r"\\?`")
                .replace(r"\$", r"\\?\$");
            Command::new(format!("bats --filter {} {path}", quoted(&filter)))
        }
        None => Command::new("bats").on(path),
    }
}
