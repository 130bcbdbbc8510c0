//! Gherkin with English keywords. Features and rules are groups, and scenarios are tests.

pub mod project;
pub mod runners;

use claimgate_model::evidence::{RepoPath, text::pattern};

use super::Language;
use crate::{
    guard::{FileSplitting, GuardRules, ImplicitLoads, LineStyle, ParsedFile},
    outline::{
        Definition, Kind, Mark, Outline,
        lines::{Line, lines},
        syntax::Syntax,
    },
    tree::{SourceTree, Unreadable, is_test_side_by_path},
};

pub struct Gherkin;

/// A line such as `Scenario: Pay once`.
struct Heading<'a> {
    /// The position of its first tag, or its own.
    first: usize,
    line: usize,
    keyword: &'a str,
    name: regex::Match<'a>,
}

impl Heading<'_> {
    fn level(&self) -> u8 {
        match self.keyword {
            "Feature" => 0,
            "Rule" => 1,
            _ => 2,
        }
    }
}

pub static GHERKIN: Language = Language {
    extensions: &["feature"],
    parse: |_, text| Syntax::unparsed(text),
    outline: read_outline,
    guard: &Gherkin,
};

fn read_outline(syntax: &Syntax<'_>) -> Outline {
    let lines = lines(syntax.text);
    let headings = headings(&lines);
    let mut outline = Outline::default();
    for (at, heading) in headings.iter().enumerate() {
        if heading.keyword == "Background" {
            continue;
        }
        let next = headings[at + 1..]
            .iter()
            .find(|next| next.level() <= heading.level());
        let end = next.map_or(lines.len(), |next| next.first);
        outline.push(definition(heading, &lines[..end]));
    }
    outline
}

impl GuardRules for Gherkin {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Lines(LineStyle {
            helper: |_| None,
            load: |_| None,
        })
    }

    /// A step is found by a pattern over its text, so every step definition counts.
    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        let glue = pattern!(
            r"(?i-u)(^|/)(steps?|step_?definitions|support)/|steps\.[a-z]+$|/environment\.py$"
        );
        let is_glue =
            |found: &&RepoPath| glue.is_match(found.as_str()) && is_test_side_by_path(found);
        let mut nearest = test
            .folders()
            .map(|folder| Vec::from_iter(tree.files_under(folder).filter(is_glue)));
        loads.load_whole(nearest.find(|glue| !glue.is_empty()).unwrap_or_default());
        Ok(loads)
    }
}

fn headings<'a>(lines: &[Line<'a>]) -> Vec<Heading<'a>> {
    let heading = pattern!(
        r"^\s*(Feature|Rule|Background|Example|Scenario(?: Outline| Template)?):\s*(.*?)\s*$"
    );
    let mut headings = Vec::new();
    let (mut first_tag, mut in_doc_string) = (None, false);
    for (at, line) in lines.iter().enumerate() {
        let text = line.text.trim();
        in_doc_string ^= text.starts_with("\"\"\"") || text.starts_with("```");
        if in_doc_string || text.is_empty() || text.starts_with('#') {
            continue;
        }
        let first = first_tag.take().unwrap_or(at);
        if text.starts_with('@') {
            first_tag = Some(first);
        } else if let Some(found) = heading.captures(line.text)
            && let (Some(keyword), Some(name)) = (found.get(1), found.get(2))
        {
            headings.push(Heading {
                first,
                line: at,
                keyword: keyword.as_str(),
                name,
            });
        }
    }
    headings
}

/// `lines` end with the definition's last.
fn definition(heading: &Heading<'_>, lines: &[Line<'_>]) -> Definition {
    let kind = if heading.level() < 2 {
        Kind::Group
    } else {
        Kind::Test
    };
    let span = lines[heading.first].through(&lines[lines.len() - 1]);
    let name = heading.name.as_str();
    let mut definition = Definition::new(kind, name, span, lines[heading.line].place(heading.name));
    let has_examples = |line: &Line<'_>| pattern!(r"^\s*(Examples|Scenarios):").is_match(line.text);
    if kind == Kind::Test && lines[heading.line..].iter().any(has_examples) {
        definition.mark([Mark::Parametrised]);
        definition.pattern = pattern!("<[^<>]+>").replace_all(name, "\0").into_owned();
    }
    let is_skip_tag = |line: &Line<'_>| pattern!(r"@(skip|ignore|wip)(\s|$)").is_match(line.text);
    let tags = &lines[heading.first..heading.line];
    definition.mark(tags.iter().any(is_skip_tag).then_some(Mark::Skip));
    definition
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::sketch;

    #[test]
    fn features_rules_and_scenarios() {
        let source = r#"
Feature: Paying
  Background:
    Given a till
  @slow @wip
  Scenario: Once
    Given this text
      """
      Scenario: In a doc string
      """
  Rule: Refunds
    Scenario Outline: Pay <sum> back
      Examples:
        | sum |
"#;
        let expected = [
            "Paying/",
            "Paying > Once Skip",
            "Paying > Refunds/",
            "Paying > Refunds > Pay … back Parametrised",
        ];
        assert_eq!(sketch("a.feature", source), expected);
    }
}
