//! RSpec's groups and examples, and minitest's classes, `test_…` methods and `test "…"` blocks.

use claimgate_model::evidence::text::pattern;
use foldhash::HashSet;

use crate::outline::{
    Definition, HOLE, Kind, Mark, Outline,
    literal::string_value,
    syntax::{Node, Syntax},
};

const GROUPS: [&str; 4] = ["describe", "context", "feature", "example_group"];
const EXAMPLES: [&str; 6] = ["it", "specify", "example", "scenario", "its", "test"];
const CONSTANTS: [&str; 2] = ["constant", "scope_resolution"];
const UNCONDITIONAL: [&str; 7] = [
    "program",
    "module",
    "class",
    "body_statement",
    "block_body",
    "do_block",
    "block",
];

pub fn is_a_group_or_example(method: &str) -> bool {
    GROUPS.contains(&method) || EXAMPLES.contains(&method)
}

pub fn read(syntax: &Syntax<'_>) -> Outline {
    let mut reader = RubyOutliner::default();
    for node in syntax.nodes_of(&["class", "method", "call"]) {
        match node.kind() {
            "call" => reader.call(node),
            _ => reader.class_or_method(node),
        };
    }
    reader.outline
}

#[derive(Default)]
struct RubyOutliner {
    outline: Outline,
    /// The groups that describe a class and have no more words.
    of_a_class: HashSet<usize>,
}

impl RubyOutliner {
    fn class_or_method(&mut self, node: Node<'_>) -> Option<usize> {
        let name = node.field("name")?;
        let base = node.field_text("superclass");
        let kind = match node.kind() {
            "class" if name.text().ends_with("Test") || pattern!("Test|Spec").is_match(base) => {
                Kind::Group
            }
            "method" if name.text().starts_with("test_") => Kind::Test,
            _ => return None,
        };
        let mut definition = Definition::of(kind, node, name);
        definition.mark_if(Mark::Inherits, !base.is_empty());
        // In an RSpec group or a module, such a method is only a helper.
        let is_in_class = node.grandparent().is_some_and(|outer| outer.is("class"));
        if kind == Kind::Test && node.is_under(&["call"]) && !is_in_class {
            return None;
        }
        definition.is_certain = kind == Kind::Group || is_in_class;
        self.add(node, definition)
    }

    fn call(&mut self, call: Node<'_>) -> Option<usize> {
        let around = self.outline.around(call.bytes().start);
        let is_in_test =
            around.is_some_and(|outer| self.outline.definitions[outer].kind == Kind::Test);
        if is_in_test || !matches!(call.field_text("receiver"), "" | "RSpec" | "::RSpec") {
            return None;
        }
        let word = call.field_text("method");
        let unprefixed = word.strip_prefix(['x', 'f']).unwrap_or(word);
        let is_among = |words: &[&str]| words.contains(&word) || words.contains(&unprefixed);
        let title = RubyTitle::of(call);
        let mut definition = match word {
            "it_behaves_like" => return self.shared(call, &title, "behaves like"),
            "it_should_behave_like" => return self.shared(call, &title, "it should behave like"),
            "include_examples" => RubyTitle::computed(call).definition(Kind::Test, call),
            _ if is_among(&GROUPS) && call.field("block").is_some() => {
                title.definition(Kind::Group, call)
            }
            _ if is_among(&EXAMPLES) => title.definition(Kind::Test, call),
            _ => return None,
        };
        let is_glued = title.starts_with_method
            && around.is_some_and(|group| self.of_a_class.contains(&group));
        definition.mark_if(Mark::Glued, is_glued);
        definition.mark_if(Mark::Skip, word.starts_with('x'));
        definition.mark(call.field_parts("arguments").skip(1).filter_map(mark_of));
        if word == "test" {
            let joined = pattern!(r"[ \t\n]+").replace_all(&definition.name, "_");
            definition.display_name = Some(format!("test_{joined}"));
        }
        let index = self.add(call, definition)?;
        self.of_a_class.extend(title.is_class.then_some(index));
        Some(index)
    }

    /// A group of shared examples, whose titles are written elsewhere.
    fn shared(&mut self, call: Node<'_>, title: &RubyTitle, words: &str) -> Option<usize> {
        let name = format!("{words} {}", title.text);
        let group = Definition::new(Kind::Group, &name, call.span(), title.bytes.clone());
        self.add(call, group)?;
        let arguments = call.field("arguments")?;
        self.outline
            .push(RubyTitle::computed(arguments).definition(Kind::Test, arguments))
    }

    fn add(&mut self, node: Node<'_>, mut definition: Definition) -> Option<usize> {
        let outer = node.ancestors().find(|outer| !outer.is_any(&UNCONDITIONAL));
        definition.is_certain &= outer.is_none_or(|outer| self.outline.is_directly_in(node, outer));
        self.outline.push(definition)
    }
}

struct RubyTitle {
    text: String,
    bytes: std::ops::Range<usize>,
    is_class: bool,
    /// `#pay`, `.pay` or `::Pay`, which RSpec joins to a class without a space.
    starts_with_method: bool,
}

impl RubyTitle {
    fn computed(node: Node<'_>) -> Self {
        Self {
            text: HOLE.to_string(),
            bytes: node.bytes().start..node.bytes().start,
            is_class: false,
            starts_with_method: false,
        }
    }

    fn of(call: Node<'_>) -> Self {
        let mut arguments = call.field_parts("arguments");
        let has_a_title = call.field_text("method") != "its";
        let Some(first) = arguments.next().filter(|_| has_a_title) else {
            return Self::computed(call);
        };
        let is_method = |text: &str| text.starts_with(['#', '.']) || text.starts_with("::");
        let is_class = first.is_any(&CONSTANTS);
        let second = arguments
            .next()
            .filter(|second| is_class && second.is("string"));
        let text = match (first.kind(), second.map(text_of)) {
            (_, Some(more)) if is_method(&more) => format!("{}{more}", first.text()),
            (_, Some(more)) => format!("{} {more}", first.text()),
            _ if is_class => first.text().trim_start_matches("::").to_owned(),
            ("string", _) => text_of(first),
            ("simple_symbol", _) => first.text().trim_start_matches(':').to_owned(),
            _ => return Self::computed(call),
        };
        Self {
            starts_with_method: !is_class && is_method(&text),
            is_class: is_class && second.is_none(),
            bytes: first.bytes().start..second.unwrap_or(first).bytes().end,
            text,
        }
    }

    fn definition(&self, kind: Kind, node: Node<'_>) -> Definition {
        Definition::new(kind, &self.text, node.span(), self.bytes.clone())
    }
}

/// The grammar leaves the two escapes of a single-quoted string in its text.
pub fn text_of(string: Node<'_>) -> String {
    let value = string_value(string);
    match string.text().starts_with('\'') {
        true => pattern!(r"\\(['\\])").replace_all(&value, "$1").into(),
        false => value,
    }
}

/// `:skip`, or `pending: "why"`, after the title.
fn mark_of(metadata: Node<'_>) -> Option<Mark> {
    let key = metadata.field("key").unwrap_or(metadata);
    match key.text().trim_matches(':') {
        "skip" => Some(Mark::Skip),
        "pending" => Some(Mark::ExpectedFailure),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::sketch;

    #[test]
    fn rspec_titles_are_joined_as_rspec_does() {
        let source = r##"
RSpec.describe Shop::Till do
  describe "#pay", :skip do
    it('isn\'t paid twice') { context "no group" }
    it "pays #{amount}" do end
    it { is_expected.to be_paid }
  end
  context Cart, ".new" do
    xit "mentions RSpec.describe"
    [1].each { |n| it("loops") {} }
    it_behaves_like "a till" do
      it "adds one", pending: "why" do end
    end
    include_examples "money"
  end
end"##;
        let expected = [
            "Shop::Till/",
            "Shop::Till > #pay/ Glued Skip",
            "Shop::Till > #pay > isn't paid twice",
            "Shop::Till > #pay > pays …?",
            "Shop::Till > #pay > …?",
            "Shop::Till > Cart.new/",
            "Shop::Till > Cart.new > mentions RSpec.describe Skip",
            "Shop::Till > Cart.new > loops?",
            "Shop::Till > Cart.new > behaves like a till/",
            "Shop::Till > Cart.new > behaves like a till > …?",
            "Shop::Till > Cart.new > behaves like a till > adds one ExpectedFailure",
            "Shop::Till > Cart.new > …?",
        ];
        assert_eq!(sketch("a_spec.rb", source), expected);
    }

    #[test]
    fn minitest_methods_and_blocks() {
        let source = "
class Fake; end
class PayTest < Minitest::Test
  def setup; end
  def test_once; end
  test 'pays twice' do end
end";
        let expected = [
            "PayTest/ Inherits",
            "PayTest > test_once",
            "PayTest > pays twice as test_pays_twice",
        ];
        assert_eq!(sketch("a_test.rb", source), expected);
    }
}
