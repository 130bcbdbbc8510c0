//! A gtest is one test named `Suite.Name`, without `DISABLED_`. Sections are tests inside a test.

use claimgate_model::evidence::text::pattern;

use super::macros::{Naming, test_macro, tokens};
use crate::outline::{
    Definition, Mark, Outline,
    syntax::{Node, Syntax},
};

pub fn read(syntax: &Syntax<'_>) -> Outline {
    let mut outline = Outline::default();
    // The stand-in for a test macro; see macros.rs.
    outline.extend(syntax.nodes_of(&["if_statement"]).filter_map(definition));
    outline
}

fn definition(node: Node<'_>) -> Option<Definition> {
    let start = node.bytes().start;
    let body = node.field("consequence")?;
    // The stand-in's `{` for a Boost suite lies within the macro's own text.
    let first = body.parts().next();
    let end = first.map_or(body.bytes().end, |first| first.bytes().start);
    let head: Vec<_> = tokens(node.text().get(..end - start)?)
        .take_while(|token| token.as_str() != "{")
        .collect();
    let macro_name = head.first()?.as_str();
    let (kind, naming) = test_macro(macro_name)?;
    let argument = |position: usize| head.get(2 + 2 * position);
    let (name, written) = match naming {
        Naming::SuiteAndName => {
            let (suite, own) = (argument(0)?, argument(1)?);
            (format!("{}.{}", suite.as_str(), own.as_str()), own)
        }
        Naming::Word(position) => (argument(position)?.as_str().to_owned(), argument(position)?),
        Naming::Title(prefix) => {
            let title = head.iter().find(|token| token.as_str().starts_with('"'))?;
            let text = title.as_str().get(1..title.len() - 1)?;
            let plain = pattern!(r"\\(.)").replace_all(text, "$1");
            (format!("{prefix}{plain}"), title)
        }
    };
    let name_bytes = start + written.start()..start + written.end();
    let enabled = name.replace("DISABLED_", "");
    let mut definition = Definition::new(kind, &enabled, node.span(), name_bytes);
    definition.macro_call = node.text()[..head.last()?.end()].into();
    definition.mark_if(Mark::Dotted, naming == Naming::SuiteAndName);
    let others = head
        .iter()
        .skip(2)
        .filter(|token| token.start() != written.start());
    definition.mark(others.filter_map(|token| mark_of(token.as_str())));
    definition.mark_if(Mark::Skip, name != enabled);
    let has_rows = pattern!("_P$|TYPED|TEMPLATE|DATA").is_match(macro_name);
    definition.mark_if(Mark::Parametrised, has_rows);
    // Catch2 and doctest do not report what is hidden or skipped, and a `TEST_P` may have no instance.
    let is_conditional = node
        .ancestors()
        .any(|outer| outer.kind().starts_with("preproc"));
    definition.is_certain = !definition.has(Mark::Skip) && !has_rows && !is_conditional;
    Some(definition)
}

/// From a Catch2 tag, or a decorator of doctest or Boost.
fn mark_of(token: &str) -> Option<Mark> {
    if pattern!(r"\[!(shouldfail|mayfail)\]|^(should_fail|may_fail|expected_failures)$")
        .is_match(token)
    {
        return Some(Mark::ExpectedFailure);
    }
    pattern!(r"\[(\.|!hide)|^(skip|disabled|enable_if|precondition)$")
        .is_match(token)
        .then_some(Mark::Skip)
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::sketch;

    #[test]
    fn gtest_macros() {
        let source = r#"
namespace {
class Till : public Test { MOCK_METHOD(int, Pay, (int), (override)); };
// TEST(Commented, Out) {}
TEST_F(Till,
       PaysOnce) { EXPECT_THROW({ pay(")"); }, Error); }
TEST(Till, DISABLED_Slow) {}
TEST_P(Rows, Positive) {}
#ifdef _WIN32
TEST(Till, Drive) {}
#endif
}"#;
        let expected = [
            "Till.PaysOnce",
            "Till.Slow? Skip",
            "Rows.Positive? Parametrised",
            "Till.Drive?",
        ];
        assert_eq!(sketch("a.cc", source), expected);
    }

    #[test]
    fn catch2_doctest_and_boost_macros() {
        let source = r#"
TEST_CASE("pays \"once\"", "[till][!mayfail]") { SECTION("é") { if (a) {} } }
TEMPLATE_TEST_CASE("sizes", "[.]", int, float) {}
SCENARIO("a sale") { GIVEN("a cart") {} }
TEST_SUITE("till") { TEST_CASE("slow" * doctest::skip()) {} }
BOOST_AUTO_TEST_SUITE(shop)
BOOST_AUTO_TEST_CASE(pays) {}
BOOST_AUTO_TEST_SUITE_END()
BOOST_AUTO_TEST_CASE(outside) {}"#;
        let expected = [
            "pays \"once\" ExpectedFailure",
            "pays \"once\" > é?",
            "sizes? Skip Parametrised",
            "Scenario: a sale",
            "Scenario: a sale > Given: a cart?",
            "till/",
            "till > slow? Skip",
            "shop/",
            "shop > pays",
            "outside",
        ];
        assert_eq!(sketch("a.cpp", source), expected);
    }
}
