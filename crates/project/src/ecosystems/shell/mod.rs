//! bats, which itself finds its tests line by line.

pub mod project;
pub mod runners;

use claimgate_model::evidence::{RepoPath, text::pattern};

use super::{Language, with_holes};
use crate::{
    guard::{
        FileSplitting, GuardRules, ImplicitLoads, LineStyle, ModuleImport, ParsedFile, SupportLink,
    },
    outline::{
        Definition, Kind, Outline,
        lines::{Line, lines},
        syntax::Syntax,
    },
    tree::{SourceTree, Unreadable, is_test_side_by_path},
};

pub struct Bats;

pub static BATS_LANGUAGE: Language = Language {
    extensions: &["bats", "bash"],
    parse: |_, text| Syntax::unparsed(text),
    outline: read_outline,
    guard: &Bats,
};

fn read_outline(syntax: &Syntax<'_>) -> Outline {
    let mut outline = Outline::default();
    let lines = lines(syntax.text);
    let blocks = lines.chunk_by(|_, next| !opening().is_match(next.text));
    for test in blocks.filter_map(test) {
        outline.push(test);
    }
    outline
}

impl GuardRules for Bats {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Lines(LineStyle {
            helper,
            load: loaded,
        })
    }

    fn links(
        &self,
        import: &ModuleImport,
        file: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<Vec<SupportLink>, Unreadable> {
        let files = [".bash", ""]
            .map(|ending| tree.file_in(file.folder(), &format!("{}{ending}", import.module)));
        let support = files
            .into_iter()
            .flatten()
            .filter(|found| is_test_side_by_path(found));
        Ok(support.map(|found| import.names.of(found)).collect())
    }

    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        loads.load(tree.above(test, &["setup_suite.bash"]));
        Ok(loads)
    }
}

/// The name of a function, unless bats or the shell calls it.
fn helper(line: &str) -> Option<&str> {
    let found = pattern!(r"^\s*(?:function\s+([A-Za-z0-9_]+)(?:[\s(]|$)|([A-Za-z0-9_]+)\s*\(\))")
        .captures(line)?;
    let name = found.get(1).or(found.get(2))?.as_str();
    (!pattern!("^(setup|teardown|_?bats_|command_not_found)").is_match(name)).then_some(name)
}

fn loaded(line: &str) -> Option<&str> {
    let found =
        pattern!(r#"^\s*(?:load|source|\.)\s+["']?(?:\$\{?BATS_TEST_DIRNAME\}?["']?/)?([^\s"']+)"#)
            .captures(line)?;
    Some(found.get(1)?.as_str())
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
    let expansion = pattern!(r#"\\(["$`\\])|\$\{[^}]*\}|\$\([^)]*\)|\$[A-Za-z0-9_]+"#);
    let name = match found.name("double") {
        Some(_) => with_holes(written.as_str(), expansion),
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
    let span = first.through(last);
    Some(Definition::new(
        Kind::Test,
        &name,
        span,
        first.place(written),
    ))
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{outline, sketch};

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
