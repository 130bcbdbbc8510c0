//! PHPUnit's classes and methods, and Pest's `describe`, `it` and `test` calls.

use claimgate_model::evidence::text::pattern;

use crate::outline::{
    Definition, Kind, Mark, Outline,
    annotation::{Annotation, has_modifier},
    literal::string_value,
    syntax::{Node, Syntax},
};

const OUTLINED: [&str; 4] = [
    "class_declaration",
    "trait_declaration",
    "method_declaration",
    "function_call_expression",
];

pub fn read(syntax: &Syntax<'_>) -> Outline {
    let mut outline = Outline::default();
    for node in syntax.nodes_of(&OUTLINED) {
        match node.kind() {
            "method_declaration" => outline.extend(method(node)),
            "function_call_expression" => outline.extend(pest_call(node)),
            _ => outline.extend(class(node)),
        }
    }
    outline
}

fn class(node: Node<'_>) -> Option<Definition> {
    let name = node.field("name")?;
    let mut definition = Definition::of(Kind::Group, node, name);
    definition.mark_if(Mark::Inherits, node.child("base_clause").is_some());
    definition.is_certain = definition.has(Mark::Inherits)
        && name.text().ends_with("Test")
        && !has_modifier(node, "abstract")
        && !node.is_under(&["if_statement"]);
    Some(definition)
}

fn method(node: Node<'_>) -> Option<Definition> {
    let name = node.field("name")?;
    let attributes = Annotation::all_on(node);
    let attribute = |start: &str| {
        attributes
            .iter()
            .find(|found| found.name.starts_with(start))
    };
    let before = node.previous_sibling();
    let comment = before.filter(|before| before.text().starts_with("/**"));
    let notes = comment.map_or("", Node::text);
    let is_marked = attributes.iter().any(|attribute| attribute.name == "Test")
        || pattern!(r"@test[\s*]").is_match(notes);
    let is_hidden = has_modifier(node, "private") || has_modifier(node, "protected");
    let is_anonymous = node.is_under(&["anonymous_class"]);
    if is_hidden || is_anonymous || !(is_marked || name.text().starts_with("test")) {
        return None;
    }
    let mut definition = Definition::of(Kind::Test, comment.unwrap_or(node), name);
    definition.span.bytes.end = node.bytes().end;
    let has_rows = attribute("DataProvider").is_some()
        || attribute("TestWith").is_some()
        || pattern!("@(dataProvider|testWith)").is_match(notes);
    definition.mark_if(Mark::Parametrised, has_rows);
    definition.display_name = attribute("TestDox").and_then(|found| found.string());
    Some(definition)
}

fn pest_call(call: Node<'_>) -> Option<Definition> {
    let (kind, prefix) = match call.field_text("function") {
        "describe" => (Kind::Group, ""),
        "test" => (Kind::Test, ""),
        "it" => (Kind::Test, "it "),
        _ => return None,
    };
    let title = call.field_parts("arguments").next()?.parts().next()?;
    if !title.kind().ends_with("string") {
        return None;
    }
    // `->skip()` and `->with(…)` are part of the test.
    let is_a_link = |outer: &Node<'_>| outer.is("member_call_expression");
    let chain = Vec::from_iter(call.ancestors().take_while(is_a_link));
    let whole = chain.last().copied().unwrap_or(call);
    let name = format!("{prefix}{}", string_value(title));
    let mut definition = Definition::new(kind, &name, whole.span(), title.bytes());
    let mark_of = |link: Node<'_>| match link.field_text("name") {
        "skip" => Some(Mark::Skip),
        "todo" => Some(Mark::Todo),
        "fails" => Some(Mark::ExpectedFailure),
        "with" => Some(Mark::Parametrised),
        _ => None,
    };
    definition.mark(chain.into_iter().filter_map(mark_of));
    definition.is_certain = whole.grandparent().is_some_and(|outer| outer.is("program"));
    Some(definition)
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::sketch;

    #[test]
    fn phpunit_methods() {
        let source = r#"<?php
namespace Shop\Tests;
final class PayTest extends TestCase {
    public function testOnce(): void {}
    /** @test
     *  @dataProvider rows */
    public function pays_rows($a) {}
    #[Test, TestDox('pays twice')] public function twice() {}
    private function testHelper() {}
    // function testCommented() {}
}
trait Shared { function testShared() {} }"#;
        let expected = [
            "PayTest/ Inherits",
            "PayTest > testOnce",
            "PayTest > pays_rows Parametrised",
            "PayTest > twice as pays twice",
            "Shared/?",
            "Shared > testShared?",
        ];
        assert_eq!(sketch("A.php", source), expected);
    }

    #[test]
    fn pest_calls() {
        let source = "<?php it('pays', fn () => 1)->with([1])->skip(); describe('a', function () { test('b'); });";
        assert_eq!(
            sketch("A.php", source),
            ["it pays Parametrised Skip", "a/", "a > b?"]
        );
    }
}
