//! ExUnit, read by its indentation. Modules and `describe`s are groups.

pub mod project;
pub mod runner;

use claimgate_model::evidence::{RepoPath, text::pattern};

use super::{Language, with_holes};
use crate::{
    guard::{FileSplitting, GuardRules, ImplicitLoads, LineStyle, ParsedFile},
    outline::{
        Definition, Kind, Mark, Outline,
        lines::{Line, lines},
        syntax::Syntax,
    },
    tree::{SourceTree, Unreadable},
};

pub struct Elixir;

/// A block whose last line is still to come.
struct Block {
    indentation: usize,
    /// `None` for a loop, a function or any other block.
    definition: Option<usize>,
}

pub static ELIXIR: Language = Language {
    extensions: &["exs", "ex"],
    parse: |_, text| Syntax::unparsed(text),
    outline: read_outline,
    guard: &Elixir,
};

fn read_outline(syntax: &Syntax<'_>) -> Outline {
    let mut outline = Outline::default();
    let mut open: Vec<Block> = Vec::new();
    let mut tags: Vec<Line<'_>> = Vec::new();
    for line in code_lines(syntax.text) {
        // `end`, and the `} do` that ends a long head, stand as far in as their block.
        let continues = pattern!(r"^\s*(end\b|[)}\]])").is_match(line.text);
        while open
            .pop_if(|block| block.indentation >= line.indentation() + usize::from(continues))
            .is_some()
        {}
        for index in open.iter().filter_map(|block| block.definition) {
            outline.definitions[index].span.bytes.end = line.start + line.text.len();
        }
        if line.text.trim_start().starts_with("@tag") {
            tags.push(line);
        } else if !continues {
            let is_plain = open.last().is_none_or(|block| block.definition.is_some());
            let found = definition(&line, &std::mem::take(&mut tags));
            let definition = found.and_then(|found| {
                outline.push(Definition {
                    is_certain: found.is_certain && is_plain,
                    ..found
                })
            });
            open.push(Block {
                indentation: line.indentation(),
                definition,
            });
        }
    }
    outline
}

impl GuardRules for Elixir {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Lines(LineStyle {
            helper,
            load: |_| None,
        })
    }

    fn implicit_loads(
        &self,
        test: &RepoPath,
        tree: &SourceTree<'_>,
    ) -> Result<ImplicitLoads, Unreadable> {
        let mut loads = ImplicitLoads::default();
        for helper in tree.above(test, &["test_helper.exs"]) {
            let support = format!("{}/support", helper.folder());
            loads.load(tree.support_under(&support, ELIXIR.extensions));
            loads.load([helper]);
        }
        Ok(loads)
    }
}

/// The name of a function, an alias or a module attribute of the file's own.
fn helper(line: &str) -> Option<&str> {
    let defines = pattern!(
        r"^\s*(?:(?:defp?|defmacrop?)\s+|@|alias\s+(?:[A-Za-z0-9_]+\.)*)([A-Za-z][A-Za-z0-9_]*)(?:[\s(?!,]|$)"
    );
    let name = defines.captures(line)?.get(1)?.as_str();
    let is_built_in = matches!(
        name,
        "tag" | "moduletag" | "describetag" | "before_compile" | "on_definition"
    );
    (!line.contains("as:") && !is_built_in).then_some(name)
}

/// Without blank lines, comments and what heredocs hold.
fn code_lines(text: &str) -> Vec<Line<'_>> {
    let mut in_heredoc = false;
    let mut lines = lines(text);
    lines.retain(|line| {
        let text = line.text.trim();
        let is_code = !in_heredoc && !text.is_empty() && !text.starts_with('#');
        in_heredoc ^= (is_code || in_heredoc) && text.matches("\"\"\"").count() % 2 == 1;
        is_code
    });
    lines
}

fn definition(line: &Line<'_>, tags: &[Line<'_>]) -> Option<Definition> {
    let opening = pattern!(
        r#"^\s*(?:defmodule\s+([A-Za-z0-9_.]+)|(describe|test|property)[\s(]+"((?:[^"\\]|\\.)*)")"#
    );
    let found = opening.captures(line.text)?;
    let written = found.get(1).or(found.get(3))?;
    let is_test = found.get(2).is_some_and(|word| word.as_str() != "describe");
    let name = with_holes(written.as_str(), pattern!(r"\\(.)|#\{[^}]*\}"));
    let kind = if is_test { Kind::Test } else { Kind::Group };
    let span = tags.first().unwrap_or(line).through(line);
    let mut definition = Definition::new(kind, &name, span, line.place(written));
    let is_skip_tag = |tag: &Line<'_>| pattern!(":skip|skip:").is_match(tag.text);
    definition.mark(tags.iter().any(is_skip_tag).then_some(Mark::Skip));
    Some(definition)
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{outline, sketch};

    #[test]
    fn modules_describes_and_tests() {
        let source = r#"
defmodule Shop.PayTest do
  @moduledoc """
test "in a heredoc" do
  """
  describe "pay/1" do
    @tag :skip
    test "pays \"once\"", %{
      till: till
    } do
      assert till
    end

    for sum <- [1] do
      test "pays #{sum}", do: :ok
    end
  end

  test "last" do
  end
end"#;
        let expected = [
            "Shop.PayTest/",
            "Shop.PayTest > pay/1/",
            "Shop.PayTest > pay/1 > pays \"once\" Skip",
            "Shop.PayTest > pay/1 > pays …?",
            "Shop.PayTest > last",
        ];
        assert_eq!(sketch("a_test.exs", source), expected);
        let text = &source[outline("a_test.exs", source).definitions[2]
            .span
            .bytes
            .clone()];
        assert!(
            text.starts_with("    @tag") && text.ends_with("till\n    end"),
            "{text}"
        );
    }
}
