//! Every class is a group. A method is a test by its annotations, or by JUnit 3's naming.

use std::sync::Arc;

use claimgate_model::evidence::text::pattern;

use crate::outline::{
    Definition, Kind, Mark, Outline,
    annotation::{Annotation, has_modifier},
    syntax::{Node, Syntax},
};

pub const METHODS: [&str; 2] = ["method_declaration", "function_declaration"];
const BASES: [&str; 4] = [
    "superclass",
    "super_interfaces",
    "extends_interfaces",
    "delegation_specifiers",
];
/// These always give a result. A factory or template may give none.
const CERTAIN: [&str; 3] = ["Test", "ParameterizedTest", "RepeatedTest"];

/// Of Java and of Kotlin.
const OUTLINED: [&str; 8] = [
    "package_declaration",
    "package_header",
    "class_declaration",
    "interface_declaration",
    "record_declaration",
    "object_declaration",
    "method_declaration",
    "function_declaration",
];

pub fn read(syntax: &Syntax<'_>) -> Outline {
    let (mut outline, mut package) = (Outline::default(), Arc::<str>::default());
    for node in syntax.nodes_of(&OUTLINED) {
        if node.kind().starts_with("package") {
            let name = node.parts().last().map_or("", Node::text);
            package = name.replace('`', "").into();
        } else if let Some(mut definition) = definition(node) {
            definition.namespace = Arc::clone(&package);
            outline.push(definition);
        }
    }
    outline
}

fn definition(node: Node<'_>) -> Option<Definition> {
    if node.is_under(&METHODS) {
        return None;
    }
    let name = node.field("name")?;
    let annotations = Annotation::all_on(node);
    let annotation = |name: &str| annotations.iter().find(|found| found.name == name);
    let has = |name: &str| annotation(name).is_some();
    let kind = match node.is_any(&METHODS) {
        true if is_test(node, &annotations) => Kind::Test,
        true => return None,
        false => Kind::Group,
    };
    let plain = name.text().trim_matches('`');
    let mut definition = Definition::new(kind, plain, node.span(), name.bytes());
    definition.mark(annotations.iter().copied().filter_map(mark_of));
    definition.mark_if(Mark::Inherits, inherits(node));
    let display_name = annotation("DisplayName").and_then(|found| found.string());
    definition.display_name = display_name.map(|name| name.trim().to_owned());
    let is_hidden = ["abstract", "private", "static", "interface"]
        .iter()
        .any(|word| has_modifier(node, word));
    let is_outermost = node.parent().is_some_and(Node::is_root);
    definition.is_certain = !is_hidden
        && match kind {
            Kind::Test => CERTAIN.into_iter().any(has),
            Kind::Group if is_outermost => {
                pattern!("^Test|(Tests?|TestCase|IT)$").is_match(&definition.name)
            }
            Kind::Group => has("Nested"),
        };
    Some(definition)
}

fn inherits(class: Node<'_>) -> bool {
    class.parts().any(|part| part.is_any(&BASES))
}

fn is_test(method: Node<'_>, annotations: &[Annotation<'_>]) -> bool {
    let marks_a_test = |annotation: &Annotation<'_>| {
        pattern!("Test$|^(TestFactory|TestTemplate|Theory|Property|Example|DisplayName)$")
            .is_match(annotation.name)
            && !pattern!("^(Before|After)").is_match(annotation.name)
    };
    if !annotations.is_empty() {
        return annotations.iter().any(marks_a_test);
    }
    let Some(class) = method.grandparent() else {
        return false;
    };
    // TestNG's `@Test` on a class makes a test of each public method.
    let is_marked_class = Annotation::all_on(class)
        .iter()
        .any(|annotation| annotation.name == "Test");
    let is_named_so = method.field_text("name").starts_with("test") && inherits(class);
    (is_marked_class || is_named_so)
        && !has_modifier(method, "private")
        && !has_modifier(method, "static")
}

fn mark_of(annotation: Annotation<'_>) -> Option<Mark> {
    match annotation.name {
        "ParameterizedTest" => Some(Mark::Parametrised),
        "RepeatedTest" => Some(Mark::Repeated),
        "TestFactory" | "TestTemplate" => Some(Mark::Generated),
        "ExpectedToFail" => Some(Mark::ExpectedFailure),
        "Test" if annotation.argument("enabled").is_some() => Some(Mark::Skip),
        "Test" if annotation.argument("dataProvider").is_some() => Some(Mark::Parametrised),
        name => pattern!("^(Ignore$|Disabled|Enabled)")
            .is_match(name)
            .then_some(Mark::Skip),
    }
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{outline, sketch};

    #[test]
    fn java_classes_and_annotated_methods() {
        let source = r#"
package shop.pay;
@DisplayName("Paying") class PayTest extends Base {
    // @Test void commented() {}
    @Test @DisplayName(" pays \"once\" ") void once() { class Local {} }
    @org.junit.jupiter.params.ParameterizedTest(name = "x") @Disabled void rows(int a) {}
    @BeforeEach void testSetUp() {}
    public void testOld() {}
    void helper() {}
    @Nested class Twice { @RepeatedTest(2) void again() {} }
    static class Fake { @Test void stray() {} }
}
abstract class BaseTest { @Test void shared() {} }"#;
        let expected = [
            "PayTest/ Inherits as Paying",
            "PayTest > once as pays \"once\"",
            "PayTest > rows Parametrised Skip",
            "PayTest > testOld?",
            "PayTest > Twice/",
            "PayTest > Twice > again Repeated",
            "PayTest > Fake/?",
            "PayTest > Fake > stray?",
            "BaseTest/?",
            "BaseTest > shared?",
        ];
        assert_eq!(sketch("A.java", source), expected);
        assert_eq!(
            outline("A.java", source).qualified(0, "$"),
            "shop.pay.PayTest"
        );
    }

    #[test]
    fn kotlin_names_lose_their_backticks() {
        let source = r#"
package shop.`in`

class PayTest : Base() {
    @Test
    fun `pays once`() = runTest { }

    @BeforeTest
    fun prepare() { }

    @Nested
    inner class Twice {
        @Test
        @Ignore
        @DisplayName("again")
        fun twice() { }
    }
}"#;
        let expected = [
            "PayTest/ Inherits",
            "PayTest > pays once",
            "PayTest > Twice/",
            "PayTest > Twice > twice Skip as again",
        ];
        assert_eq!(sketch("A.kt", source), expected);
        assert_eq!(outline("A.kt", source).qualified(0, "$"), "shop.in.PayTest");
    }
}
