//! Inline modules are groups, and functions with a test attribute are tests, in macros too.

use super::attributes::Attribute;
use crate::outline::{
    Definition, Kind, Mark, ModuleDeclaration, Outline,
    syntax::{Node, Syntax},
};

const UNCONDITIONAL: [&str; 4] = [
    "source_file",
    "mod_item",
    "declaration_list",
    "function_item",
];

pub fn read(syntax: &Syntax<'_>) -> Outline {
    let mut outline = Outline {
        has_doc_tests: syntax.root().descendants().any(is_doc_fence),
        ..Outline::default()
    };
    let is_built = !Attribute::within(syntax.root())
        .into_iter()
        .any(Attribute::is_condition);
    // Keywords, not items, since the input of a macro holds only tokens.
    let keywords = syntax.root().descendants_of(&["fn", "mod"]);
    for item in keywords.filter_map(RustItem::of) {
        if item.is_module && item.last.is(";") {
            let around = outline.around(item.first.bytes().start);
            let around = around.map_or(Vec::new(), |module| outline.names(module));
            outline.modules.extend(item.declarations(&around));
        } else if let Some(mut definition) = item.definition() {
            definition.is_certain &= is_built;
            outline.push(definition);
        }
    }
    outline
}

fn is_doc_fence(node: Node<'_>) -> bool {
    node.is("doc_comment") && (node.text().contains("```") || node.text().contains("~~~"))
}

/// A function or module.
struct RustItem<'a> {
    is_module: bool,
    name: Node<'a>,
    first: Node<'a>,
    /// Its body, or `;`.
    last: Node<'a>,
    attributes: Vec<Attribute<'a>>,
}

impl<'a> RustItem<'a> {
    fn of(keyword: Node<'a>) -> Option<Self> {
        let name = keyword
            .next_sibling()
            .filter(|name| name.is("identifier"))?;
        let is_its_end =
            |node: &Node<'_>| node.is_any(&[";", "fn", "mod"]) || node.text().starts_with('{');
        let last = name.later_siblings().find(is_its_end)?;
        let first = match keyword.parent().filter(|parent| !parent.is("token_tree")) {
            Some(parsed) => parsed,
            None => {
                let qualifiers = keyword.earlier_siblings().take_while(is_qualifier);
                qualifiers.last().unwrap_or(keyword)
            }
        };
        Some(Self {
            is_module: keyword.is("mod"),
            name,
            first,
            last,
            attributes: Attribute::before(first),
        })
    }

    /// One for each `#[path]`, and one for the usual file unless a path always applies.
    fn declarations(&self, around: &[&str]) -> Vec<ModuleDeclaration> {
        let paths = self
            .attributes
            .iter()
            .rev()
            .filter_map(|attribute| attribute.path());
        let is_moved = self
            .attributes
            .iter()
            .any(|attribute| attribute.name() == "path");
        let declaration = |path| ModuleDeclaration {
            around: around.iter().map(ToString::to_string).collect(),
            name: self.name.text().to_owned(),
            path,
        };
        let usual = (!is_moved).then_some(None);
        paths.map(Some).chain(usual).map(declaration).collect()
    }

    fn definition(&self) -> Option<Definition> {
        let names = || self.attributes.iter().map(|attribute| attribute.name());
        let is_plain_test = names().any(|name| name == "test");
        let is_generated =
            names().any(|name| name != "test" && (name.contains("test") || name == "quickcheck"));
        if !(self.is_module || is_plain_test || is_generated) {
            return None;
        }
        let kind = match self.is_module {
            true => Kind::Group,
            false => Kind::Test,
        };
        let first = self
            .attributes
            .last()
            .map_or(self.first, |attribute| attribute.first);
        let mut definition = Definition::of(kind, first, self.name);
        definition.span.bytes.end = self.last.bytes().end;
        definition.mark_if(Mark::Skip, names().any(|name| name == "ignore"));
        definition.mark_if(Mark::Generated, is_generated);
        definition.is_certain = !is_generated && self.is_unconditional();
        Some(definition)
    }

    fn is_unconditional(&self) -> bool {
        let inner = Attribute::within(self.last);
        let mut attributes = self.attributes.iter().chain(&inner);
        self.name
            .ancestors()
            .all(|outer| outer.is_any(&UNCONDITIONAL))
            && !attributes.any(|attribute| attribute.is_condition())
    }
}

fn is_qualifier(token: &Node<'_>) -> bool {
    matches!(
        token.text(),
        "pub" | "async" | "unsafe" | "(crate)" | "(super)"
    )
}

#[cfg(test)]
mod tests {
    use crate::tree::testing::{outline, sketch};

    #[test]
    fn tests_in_modules_and_macros() {
        let source = r##"
fn helper() { let _ = r#"#[test] fn no() {}"#; }
#[cfg(test)]
mod tests {
    #[tokio::test(flavor = "multi_thread")]
    /// Why.
    #[ignore = "slow"]
    async fn r#async() {}
    #[rstest] #[case(1)] fn rows(#[case] a: u8) {}
    #[cfg(windows)] #[test] fn drive() {}
    #[cfg(all(test, feature = "x"))] mod extra { #[test] fn more() {} }
    proptest! { #[test] fn any(a in 0..1) {} }
    #[test] fn last() {}
}"##;
        let expected = [
            "tests/",
            "tests > r#async Skip",
            "tests > rows? Generated",
            "tests > drive?",
            "tests > extra/?",
            "tests > extra > more?",
            "tests > any?",
            "tests > last",
        ];
        assert_eq!(sketch("a.rs", source), expected);
        let outline = outline("a.rs", source);
        assert_eq!(outline.definitions[1].span.line, 5);
        assert!(!outline.has_doc_tests);
    }

    #[test]
    fn module_declarations_and_doc_tests() {
        let source = r#"
//! ```
mod plain;
#[path = "other.rs"] pub mod moved;
mod outer { #[cfg_attr(unix, path = "unix.rs")] mod system; }
cfg_net! { #[path = "n.rs"] pub(crate) mod net; }"#;
        let outline = outline("a.rs", source);
        let found: Vec<_> = outline
            .modules
            .iter()
            .map(|module| {
                (
                    module.around.join("::"),
                    module.name.as_str(),
                    module.path.as_deref(),
                )
            })
            .collect();
        let expected = [
            (String::new(), "plain", None),
            (String::new(), "moved", Some("other.rs")),
            ("outer".into(), "system", Some("unix.rs")),
            ("outer".into(), "system", None),
            (String::new(), "net", Some("n.rs")),
        ];
        assert_eq!(found, expected);
        assert!(outline.has_doc_tests);
    }
}
