//! The attributes before an item, whether it is parsed or is still the tokens of a macro's input.

use crate::outline::{literal::string_value, syntax::Node};

#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    /// Its `#`, or the whole of it.
    pub first: Node<'a>,
    /// What is in its brackets.
    inside: Node<'a>,
}

impl<'a> Attribute<'a> {
    /// Those before the node that an item starts with, nearest first.
    pub fn before(item: Node<'a>) -> Vec<Self> {
        let mut earlier = item.earlier_siblings().filter(|node| !node.is_comment());
        let next = || {
            let inside = earlier.next()?;
            let first = match inside.kind() {
                "attribute_item" => inside,
                "token_tree" => earlier.next().filter(|hash| hash.is("#"))?,
                _ => return None,
            };
            Some(Self { first, inside })
        };
        std::iter::from_fn(next).collect()
    }

    /// The `#![…]` of a file or of a module's body.
    pub fn within(body: Node<'a>) -> Vec<Self> {
        let attribute = |first| Self {
            first,
            inside: first,
        };
        let inner = body.parts_of(&["inner_attribute_item"]);
        inner.map(attribute).collect()
    }

    /// `test` for `#[tokio::test(flavor = "x")]`.
    pub fn name(self) -> &'a str {
        let text = self.inside.text();
        let path = text.split(['(', '=', ']']).next().unwrap_or(text);
        path.rsplit(['[', ':']).next().unwrap_or(path).trim()
    }

    /// The words in it, its name included.
    pub fn words(self) -> impl Iterator<Item = &'a str> {
        self.inside.descendants_of(&["identifier"]).map(Node::text)
    }

    /// Whether it is exactly `#[cfg(test)]`.
    pub fn is_cfg_test(self) -> bool {
        self.words().eq(["cfg", "test"])
    }

    /// Whether it may leave its item out of a test build.
    pub fn is_condition(self) -> bool {
        self.name() == "cfg" && !self.is_cfg_test()
    }

    /// The value of `path = "…"`, also inside `cfg_attr`.
    pub fn path(self) -> Option<String> {
        let mut words = self.inside.descendants_of(&["identifier"]);
        let key = words.find(|word| word.text() == "path")?;
        let sign = key.next_sibling().filter(|sign| sign.is("="))?;
        sign.next_sibling().map(string_value)
    }
}
