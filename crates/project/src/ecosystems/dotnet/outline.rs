//! Every class is a group. A method is a test by its attributes.

use std::ops::Range;

use claimgate_model::evidence::text::pattern;

use crate::outline::{
    Definition, Kind, Mark, Outline,
    annotation::{Annotation, first_string, has_modifier},
    syntax::{Node, Syntax},
};

const OUTLINED: [&str; 5] = [
    "namespace_declaration",
    "file_scoped_namespace_declaration",
    "class_declaration",
    "record_declaration",
    "method_declaration",
];

pub fn read(syntax: &Syntax<'_>) -> Outline {
    let conditional = conditional_regions(syntax.text);
    let mut outline = Outline::default();
    for node in syntax.nodes_of(&OUTLINED) {
        if node.kind().contains("namespace") {
            let name = node.field_text("name");
            outline.package.get_or_insert_with(|| name.to_owned());
        } else if let Some(mut definition) = definition(node) {
            let name = definition.name_bytes.start;
            let region = conditional.get(conditional.partition_point(|region| region.end <= name));
            definition.is_certain &= !region.is_some_and(|region| region.contains(&name));
            outline.push(definition);
        }
    }
    outline
}

/// From each outermost `#if` to its `#endif`.
pub fn conditional_regions(text: &str) -> Vec<Range<usize>> {
    let (mut open, mut regions) = (Vec::new(), Vec::new());
    for directive in pattern!(r"(?m)^[ \t]*#[ \t]*(if|endif)").find_iter(text) {
        if !directive.as_str().ends_with("endif") {
            open.push(directive.start());
        } else if let Some(start) = open.pop().filter(|_| open.is_empty()) {
            regions.push(start..directive.end());
        }
    }
    regions
}

fn definition(node: Node<'_>) -> Option<Definition> {
    let name = node.field("name")?;
    let attributes = Annotation::all_on(node);
    let marks_a_test = |attribute: &Annotation<'_>| {
        pattern!("(Fact|Theory|TestMethod)$|^(Test|TestCase|TestCaseSource)$")
            .is_match(attribute.name)
    };
    let kind = match node.kind() {
        "method_declaration" if attributes.iter().any(marks_a_test) => Kind::Test,
        "method_declaration" => return None,
        _ => Kind::Group,
    };
    let plain = name.text().trim_start_matches('@');
    let mut definition = Definition::new(kind, plain, node.span(), name.bytes());
    for &attribute in &attributes {
        definition.mark_if(Mark::Parametrised, has_rows(attribute));
        definition.mark_if(Mark::Skip, skips(attribute));
    }
    definition.mark_if(Mark::Inherits, node.child("base_list").is_some());
    definition.display_name = attributes.iter().copied().find_map(display_name);
    // NUnit leaves out what is explicit, and a row or a source may rename its test.
    let may_be_unreported = attributes.iter().any(|attribute| {
        matches!(attribute.name, "Explicit" | "TestCaseSource")
            || attribute.argument("TestName").is_some()
    });
    definition.is_certain =
        has_modifier(node, "public") && !has_modifier(node, "abstract") && !may_be_unreported;
    Some(definition)
}

fn has_rows(attribute: Annotation<'_>) -> bool {
    pattern!("Theory$|^(TestCase|TestCaseSource|DataRow|DynamicData)$").is_match(attribute.name)
}

fn skips(attribute: Annotation<'_>) -> bool {
    match attribute.name {
        "Ignore" | "Explicit" => true,
        // A skipped row is not the whole test.
        "InlineData" | "TestCase" | "DataRow" => false,
        _ => attribute.argument("Skip").is_some(),
    }
}

fn display_name(attribute: Annotation<'_>) -> Option<String> {
    match attribute.name {
        "TestMethod" | "DataTestMethod" => attribute.string(),
        "DataRow" => None,
        _ => first_string(attribute.argument("DisplayName")?),
    }
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{outline, sketch};

    #[test]
    fn the_attributes_of_three_frameworks() {
        let source = r#"
namespace Shop.Tests;
public class PayTests : IDisposable {
    [Fact(DisplayName = "pays once")] public async Task Once() { }
    [Xunit.TheoryAttribute(Skip = "later"), InlineData(1)] public void Rows(int a) { }
    [TestCase(1)] [TestCase(2)] public void Cases(int a) { }
    [Test, Explicit] public void Slow() { }
    [TestMethod("shown")] public void Named() { }
#if WINDOWS
    [Fact] public void Drive() { }
#endif
    public void Dispose() { }
    public abstract class Base { [Fact] public void Shared() { } }
}"#;
        let expected = [
            "PayTests/ Inherits",
            "PayTests > Once as pays once",
            "PayTests > Rows Parametrised Skip",
            "PayTests > Cases Parametrised",
            "PayTests > Slow? Skip",
            "PayTests > Named as shown",
            "PayTests > Drive?",
            "PayTests > Base/?",
            "PayTests > Base > Shared?",
        ];
        assert_eq!(sketch("A.cs", source), expected);
        assert_eq!(outline("A.cs", source).package.unwrap(), "Shop.Tests");
    }
}
