//! Every class is a group. A method is a test by its attributes.

use std::{ops::Range, sync::Arc};

use claimgate_model::evidence::text::pattern;

use crate::outline::{
    Definition, Kind, Mark, Outline,
    annotation::{Annotation, first_string, has_modifier},
    syntax::{Node, Syntax},
};

/// Namespaces are followed by their tokens, which outlast a syntax error around them.
const OUTLINED: [&str; 6] = [
    "namespace",
    "{",
    "}",
    "class_declaration",
    "record_declaration",
    "method_declaration",
];

pub fn read(syntax: &Syntax<'_>) -> Outline {
    let conditional = conditional_regions(syntax.text);
    let mut outline = Outline::default();
    // The namespace outside each open brace, the one in force, and the one that the next brace opens.
    let (mut around, mut namespace, mut declared) = (Vec::new(), Arc::<str>::default(), None);
    for node in syntax.root().descendants_of(&OUTLINED) {
        if node.is("namespace") {
            let rest = syntax.text.get(node.bytes().end..).unwrap_or_default();
            if let Some(found) = pattern!(r"^\s+([^\s{;/]+)\s*(;?)").captures(rest) {
                let inner = nested(&namespace, &found[1]);
                match &found[2] {
                    ";" => namespace = inner,
                    _ => declared = Some(inner),
                }
            }
        } else if node.is("{") {
            around.push(Arc::clone(&namespace));
            namespace = declared.take().unwrap_or(namespace);
        } else if node.is("}") {
            namespace = around.pop().unwrap_or(namespace);
        } else if let Some(mut definition) = definition(node) {
            let name = definition.name_bytes.start;
            let region = conditional.get(conditional.partition_point(|region| region.end <= name));
            definition.is_certain &= !region.is_some_and(|region| region.contains(&name));
            definition.namespace = Arc::clone(&namespace);
            outline.push(definition);
        }
    }
    outline
}

/// The compiler refuses a longer name, so a file of endless namespaces can be cut short.
fn nested(outer: &str, name: &str) -> Arc<str> {
    let full = format!("{outer}.{name}").replace('@', "");
    let full = full.trim_start_matches('.');
    full[..full.floor_char_boundary(1024)].into()
}

/// From each outermost `#if` to its `#endif`.
fn conditional_regions(text: &str) -> Vec<Range<usize>> {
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
    use claimgate_model::evidence::RepoPath;

    use crate::{
        ecosystems::outline_of,
        tree::testing::{outline, sketch},
    };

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
        assert_eq!(
            outline("A.cs", source).qualified(0, "+"),
            "Shop.Tests.PayTests"
        );
    }

    fn classes(source: &str) -> Vec<String> {
        let outline = outline_of(&RepoPath::new("A.cs"), source);
        outline
            .groups()
            .map(|(at, _)| outline.qualified(at, "+"))
            .collect()
    }

    #[test]
    fn a_namespace_ends_with_its_brace() {
        let source = r#"namespace A { /* } */ namespace B.@C { class X { string s = $"}}{1}" + "}"; } }
            class Y { class In {} } } namespace D { class Z {} } class Outside {}"#;
        assert_eq!(
            classes(source),
            ["A.B.C.X", "A.Y", "A.Y+In", "D.Z", "Outside"]
        );
        assert_eq!(
            classes("namespace A; class X {} class Y {}"),
            ["A.X", "A.Y"]
        );
    }

    #[test]
    fn a_namespace_outlasts_a_syntax_error() {
        for source in [
            "namespace A { class X { void F() { a b c => ; } } }",
            "namespace A { class X {}",
            "using ; ) namespace A; class X {}",
        ] {
            assert_eq!(classes(source), ["A.X"], "{source}");
        }
    }
}
