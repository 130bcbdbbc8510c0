//! bats, which itself finds its tests line by line.

use super::{
    Language,
    lines::{Line, lines},
    outline::{Definition, Kind, Outline},
    syntax::Syntax,
};
use crate::evidence::{RepoPath, text::pattern};

pub struct Bats;

impl Language for Bats {
    fn extensions(&self) -> &'static [&'static str] {
        &["bats"]
    }

    fn parse<'a>(&self, _: &RepoPath, text: &'a str) -> Option<Syntax<'a>> {
        Syntax::unparsed(text)
    }

    fn outline(&self, syntax: &Syntax<'_>) -> Outline {
        let mut outline = Outline::default();
        let lines = lines(syntax.text);
        for test in lines
            .chunk_by(|_, next| !opening().is_match(next.text))
            .filter_map(test)
        {
            outline.push(test);
        }
        outline
    }
}

fn opening() -> &'static regex::Regex {
    pattern!(
        r#"^\s*(?:@test\s+(?:"(?<double>.*)"|'(?<single>.*)'|(?<bare>.*?))\s+\{|(?:function\s+)?(?<function>[^\s(]+)(?:\(\))?\s*\{\s*#\s*@test)"#
    )
}

/// The test that these lines start with. They hold no other.
fn test(lines: &[Line<'_>]) -> Option<Definition> {
    let first = lines.first()?;
    let found = opening().captures(first.text)?;
    let written = ["double", "single", "bare", "function"]
        .into_iter()
        .find_map(|form| found.name(form))?;
    let name = match found.name("double") {
        Some(_) => expanded(written.as_str()),
        None => written.as_str().to_owned(),
    };
    let closes = |line: &&Line<'_>| {
        line.text.trim_end() == format!("{}}}", &first.text[..first.indentation()])
    };
    let last = if first.text.trim_end().ends_with('}') {
        first
    } else {
        lines.iter().find(closes).or(lines.last())?
    };
    Some(Definition::new(
        Kind::Test,
        &name,
        first.through(last),
        first.place(written),
    ))
}

/// A title in double quotes, with a hole for each variable and command.
fn expanded(title: &str) -> String {
    let special = pattern!(r#"\\(["$`\\])|\$\{[^}]*\}|\$\([^)]*\)|\$[A-Za-z0-9_]+"#);
    let value = |part: &regex::Captures<'_>| {
        part.get(1)
            .map_or("\0", |escaped| escaped.as_str())
            .to_owned()
    };
    special.replace_all(title, value).into_owned()
}

#[cfg(test)]
mod tests {
    use crate::languages::testing::{outline, sketch};

    #[test]
    fn the_four_ways_to_write_a_test() {
        let source = "@test \"pays \\\"$sum\\\"\" {\r\n  true\r\n}\r\nhelper() {\n}\n# @test 'no' {\n@test 'a $b' { true; }\n@test bare {\n}\nnamed() { # @test\n}\n";
        assert_eq!(
            sketch("a.bats", source),
            ["pays \"…\"?", "a $b", "bare", "named"]
        );
        let first = outline("a.bats", source).definitions[0].span.bytes.clone();
        assert!(source[first].ends_with("true\r\n}"));
    }
}
