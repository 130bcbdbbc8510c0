//! An annotation of Java or Kotlin, or an attribute of C# or PHP.

use claimgate_model::evidence::text::pattern;

use super::{literal::string_value, syntax::Node};

#[derive(Clone, Copy)]
pub struct Annotation<'a> {
    /// Without its package, and without C#'s optional ending `Attribute`.
    pub name: &'a str,
    node: Node<'a>,
}

impl<'a> Annotation<'a> {
    /// Those written on a declaration.
    pub fn all_on(declaration: Node<'a>) -> Vec<Self> {
        let lists = declaration.parts_of(&["modifiers", "attribute_list"]);
        let entries = lists
            .flat_map(Node::parts)
            .flat_map(|entry| match entry.kind() {
                "attribute_group" => entry.parts().collect(),
                _ => vec![entry],
            });
        entries
            .filter(|entry| entry.is_any(&["annotation", "marker_annotation", "attribute"]))
            .map(Self::of)
            .collect()
    }

    fn of(node: Node<'a>) -> Self {
        let path = node.text().split(['(', '<']).next().unwrap_or_default();
        let name = path.rsplit(['@', '.', '\\', ':']).next().unwrap_or(path);
        let name = name.trim().trim_end_matches("Attribute");
        Self { name, node }
    }

    /// The first string among its arguments.
    pub fn string(self) -> Option<String> {
        first_string(self.node)
    }

    /// The argument written as `key = value` or `key: value`.
    pub fn argument(self, key: &str) -> Option<Node<'a>> {
        let is_a_sign = |next: Node<'_>| next.is_any(&["=", ":"]);
        let is_key =
            |node: &Node<'_>| node.text() == key && node.next_sibling().is_some_and(is_a_sign);
        self.node
            .descendants()
            .find(is_key)?
            .later_siblings()
            .nth(1)
    }
}

pub fn first_string(node: Node<'_>) -> Option<String> {
    let is_string =
        |node: &Node<'_>| node.is_named() && pattern!("string(_literal)?$").is_match(node.kind());
    node.descendants().find(is_string).map(string_value)
}

/// Whether a declaration has a modifier such as `static`.
pub fn has_modifier(declaration: Node<'_>, word: &str) -> bool {
    let listed = declaration.child("modifiers").into_iter();
    let beside = declaration
        .children()
        .filter(|child| child.role() != Some("name"));
    let mut words = listed.flat_map(Node::children).chain(beside);
    words.any(|modifier| modifier.text() == word)
}
