//! The functions that `go test` runs, and the subtests that they start with `t.Run`.

use claimgate_model::evidence::text::pattern;
use itertools::Itertools;

use crate::outline::{
    Definition, HOLE, Kind, Outline,
    literal::string_value,
    syntax::{Node, Syntax},
};

pub fn read(syntax: &Syntax<'_>) -> Outline {
    let mut outline = Outline {
        build_constraint: build_constraint(syntax.root()),
        ..Outline::default()
    };
    for node in syntax.nodes_of(&["function_declaration", "field_identifier"]) {
        if node.is("function_declaration") {
            outline.extend(test(node));
        } else if node.text() == "Run" && outline.around(node.bytes().start).is_some() {
            // `t.Run("name", body)` is a subtest.
            outline.extend(subtest(node));
        }
    }
    outline
}

fn build_constraint(file: Node<'_>) -> Option<String> {
    let mut leading = file.children().take_while(|child| child.is_comment());
    let constraint = leading.find_map(|comment| comment.text().strip_prefix("//go:build "))?;
    Some(constraint.trim().to_owned())
}

fn test(function: Node<'_>) -> Option<Definition> {
    let name = function.field("name")?;
    let rest = ["Test", "Example", "Fuzz"]
        .iter()
        .find_map(|prefix| name.text().strip_prefix(prefix))?;
    if name.text() == "TestMain" || rest.starts_with(char::is_lowercase) {
        return None;
    }
    let mut definition = Definition::of(Kind::Test, function, name);
    // An example that states no output is compiled, but not run.
    definition.is_certain = !name.text().starts_with("Example")
        || pattern!(r"//[ \t]*(?i-u:(unordered )?output:)").is_match(function.text());
    Some(definition)
}

fn subtest(method: Node<'_>) -> Option<Definition> {
    let call = method
        .grandparent()
        .filter(|call| call.is("call_expression"))?;
    let (name, body) = call.field_parts("arguments").collect_tuple()?;
    let written = match name.kind().ends_with("string_literal") {
        true => string_value(name),
        false => HOLE.to_string(),
    };
    let is_subtest = body.field_text("parameters").contains("testing.T");
    is_subtest.then(|| Definition::new(Kind::Test, &written, call.span(), name.bytes()))
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{outline, sketch};

    #[test]
    fn tests_examples_and_subtests() {
        let source = r#"//go:build linux && slow

package pay_test

const text = `
func TestInAString(t *testing.T) {}
`

func TestMain(m *testing.M) { m.Run() }
func Testify() {}
func (s *Suite) TestMethod() {}
func TestOnce(t *testing.T) {
	t.Run("in euros", func(t *testing.T) {})
	t.Run(row.name, func(t *testing.T) {})
	command.Run("ls", folder)
}
func FuzzPay(f *testing.F) {}
func Example() {}
func ExamplePay() {
	// Output: 5
}"#;
        let expected = [
            "TestOnce",
            "TestOnce > in euros?",
            "TestOnce > …?",
            "FuzzPay",
            "Example?",
            "ExamplePay",
        ];
        assert_eq!(sketch("a_test.go", source), expected);
        let outline = outline("a_test.go", source);
        assert_eq!(outline.build_constraint.unwrap(), "linux && slow");
    }
}
