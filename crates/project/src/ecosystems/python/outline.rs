//! Every class is a group, and every function or method named `test…` is a test.

use claimgate_model::evidence::text::pattern;
use foldhash::HashSet;

use crate::outline::{
    Definition, Kind, Mark, Outline,
    syntax::{Node, Syntax},
};

const UNCONDITIONAL: [&str; 4] = [
    "module",
    "block",
    "class_definition",
    "decorated_definition",
];

pub fn read(syntax: &Syntax<'_>) -> Outline {
    let module = syntax.root();
    let withdrawn = withdrawn_names(module);
    let mut outline = Outline::default();
    for node in syntax.nodes_of(&["class_definition", "function_definition"]) {
        let name = node.field_text("name");
        if (node.is("class_definition") || name.starts_with("test") || name == "runTest")
            && let Some(mut definition) = definition(node)
        {
            definition.is_certain &=
                !withdrawn.contains("__test__") && !withdrawn.contains(definition.name.as_str());
            outline.push(definition);
        }
    }
    for mark in assigned_marks(module) {
        outline.mark_around(usize::MAX, mark);
    }
    outline
}

fn definition(node: Node<'_>) -> Option<Definition> {
    let whole = match node.is_in(&["decorated_definition"]) {
        true => node.parent()?,
        false => node,
    };
    if is_a_fixture(whole) || node.is_under(&["function_definition"]) {
        return None;
    }
    let name = node.field("name")?;
    let kind = match node.kind() {
        "class_definition" => Kind::Group,
        _ => Kind::Test,
    };
    let mut definition = Definition::of(kind, whole, name);
    let decorators = whole.parts_of(&["decorator"]).map(Node::text);
    definition.mark(decorators.flat_map(marks));
    if kind == Kind::Group {
        let mut bases = node.field_parts("superclasses");
        definition.mark_if(Mark::Inherits, bases.any(|base| base.text() != "object"));
        definition.mark(assigned_marks(node.field("body")?));
    }
    definition.is_certain = node.ancestors().all(|outer| outer.is_any(&UNCONDITIONAL))
        && !definition.has(Mark::Generated)
        && match kind {
            Kind::Group => is_collected(node),
            Kind::Test => name.text().starts_with("test"),
        };
    Some(definition)
}

pub fn is_a_fixture(decorated: Node<'_>) -> bool {
    let mut decorators = decorated.parts_of(&["decorator"]);
    decorators.any(|decorator| pattern!(r"^@[A-Za-z0-9_.]*fixture").is_match(decorator.text()))
}

/// pytest takes `Test…` classes that have no constructor, and it and unittest take a `TestCase`.
fn is_collected(class: Node<'_>) -> bool {
    let bases = class.field_text("superclasses");
    let members = || class.field_parts("body");
    let has_constructor =
        members().any(|member| matches!(member.field_text("name"), "__init__" | "__new__"));
    let may_opt_out = members().any(|member| member.text().starts_with("__test__"));
    let is_named_so = class.field_text("name").starts_with("Test") && !has_constructor;
    !may_opt_out && !bases.contains("ABC") && (bases.contains("TestCase") || is_named_so)
}

/// What a module deletes or assigns to, as in `del TestBase` and `test_x.__test__ = False`.
fn withdrawn_names<'a>(module: Node<'a>) -> HashSet<&'a str> {
    let target = |statement: Node<'a>| match statement.kind() {
        "delete_statement" => Some(statement),
        _ => statement.child("assignment")?.field("left"),
    };
    let targets = module.parts().filter_map(target);
    let objects = targets.map(|target| target.field("object").unwrap_or(target));
    let names = objects.flat_map(|object| object.descendants_of(&["identifier"]));
    names.map(Node::text).collect()
}

/// The marks in a body's `pytestmark`.
fn assigned_marks(body: Node<'_>) -> Vec<Mark> {
    let statements = body.parts().map(Node::text);
    statements
        .filter(|text| text.starts_with("pytestmark"))
        .flat_map(marks)
        .collect()
}

fn marks(text: &str) -> Vec<Mark> {
    // A mark on one row of a table is not the test's.
    let before_rows = text.split("param(").next().unwrap_or_default();
    let words =
        pattern!(r"(?:^@(?:unittest\.|ddt\.)?|mark\.)([A-Za-z_]+)").captures_iter(before_rows);
    let marks = words.filter_map(|found| match &found[1] {
        "skip" | "skipif" | "skipIf" | "skipUnless" => Some(Mark::Skip),
        "xfail" | "expectedFailure" => Some(Mark::ExpectedFailure),
        "parametrize" => Some(Mark::Parametrised),
        "parameterized" | "parameterized_class" | "data" | "idata" | "file_data" => {
            Some(Mark::Generated)
        }
        _ => None,
    });
    marks.collect()
}

#[cfg(test)]
mod tests {
    use crate::{
        ecosystems::outline_of,
        tree::testing::{outline, sketch},
    };
    use claimgate_model::evidence::RepoPath;

    #[test]
    fn functions_and_classes_with_their_marks() {
        let source = r#"
"""
def test_in_a_string(): pass
"""
@pytest.mark.parametrize("a", [1, pytest.param(2, marks=pytest.mark.xfail)])
async def test_rows(a):
    def test_inner(): pass
@pytest.fixture
def test_client(): pass
class TestPay(Base):
    pytestmark = [pytest.mark.skipif(WINDOWS)]
    class TestInner:
        @unittest.expectedFailure
        def test_a(self): pass
    def helper(self): pass
"#;
        let expected = [
            "test_rows Parametrised",
            "TestPay/ Inherits Skip",
            "TestPay > TestInner/",
            "TestPay > TestInner > test_a ExpectedFailure",
        ];
        assert_eq!(sketch("t.py", source), expected);
        let first = &outline("t.py", source).definitions[0];
        assert_eq!(first.span.line, 5);
        assert!(source[first.span.bytes.clone()].ends_with("test_inner(): pass"));
    }

    #[test]
    fn only_what_every_run_collects_is_certain() {
        let source = "
if WINDOWS:
    def test_drive(): pass
class Mixin:
    def test_a(self): pass
class Pay(unittest.TestCase):
    def test_b(self): pass
    @parameterized.expand([1])
    def test_c(self): pass
class TestBuilt:
    def __init__(self): pass
class TestOut:
    __test__ = False
class TestGone: pass
del TestGone
";
        let expected = [
            "test_drive?",
            "Mixin/?",
            "Mixin > test_a?",
            "Pay/ Inherits",
            "Pay > test_b",
            "Pay > test_c? Generated",
            "TestBuilt/?",
            "TestOut/?",
            "TestGone/?",
        ];
        assert_eq!(sketch("t.py", source), expected);
    }

    #[test]
    fn a_syntax_error_keeps_the_tests_but_none_is_certain() {
        let outline = outline_of(&RepoPath::new("t.py"), "def test_a(): pass\nx = = 1\n");
        assert!(outline.has_errors);
        assert_eq!(outline.names(0), ["test_a"]);
        assert!(!outline.definitions[0].is_certain);
    }
}
