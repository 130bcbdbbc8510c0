//! A call as test runners spell them: `test.skip.each(table)("title", options, body)`.

use crate::outline::{
    literal::{push_hole, string_value},
    syntax::Node,
};

pub const FUNCTIONS: [&str; 4] = [
    "arrow_function",
    "function_expression",
    "generator_function",
    "method_definition",
];
pub const STRINGS: [&str; 2] = ["string", "template_string"];

/// A longer chain is no runner's.
pub const MAX_WORDS: usize = 8;

pub struct Call<'a> {
    pub node: Node<'a>,
    /// `test`, `skip`, `each`.
    pub words: Vec<&'a str>,
    pub arguments: Vec<Node<'a>>,
}

impl<'a> Call<'a> {
    pub fn of(node: Node<'a>) -> Option<Self> {
        let words = words_of(node.field("function")?)?;
        let list = node
            .field("arguments")
            .filter(|list| list.is("arguments"))?;
        Some(Self {
            node,
            words,
            arguments: list.parts().collect(),
        })
    }

    /// Whether its result is called in turn, as that of `test.each(table)` is.
    pub fn is_curried(&self) -> bool {
        self.node.role() == Some("function")
    }

    pub fn has_callback(&self) -> bool {
        self.arguments
            .iter()
            .any(|argument| argument.is_any(&FUNCTIONS))
    }

    /// Its first argument, if that is a string.
    pub fn written_title(&self) -> Option<Node<'a>> {
        Some(*self.arguments.first()?).filter(|first| first.is_any(&STRINGS))
    }

    /// The keys and values of the objects among its arguments.
    pub fn options(&self) -> impl Iterator<Item = (&'a str, Node<'a>)> {
        let objects = self
            .arguments
            .iter()
            .filter(|argument| argument.is("object"));
        objects.flat_map(|object| object.parts()).map(|pair| {
            let [key, value] = ["key", "value"].map(|role| pair.field(role).unwrap_or(pair));
            (key.text().trim_matches(['"', '\'']), value)
        })
    }
}

/// The names along `test.skip.each(table)`.
pub fn words_of(mut callee: Node<'_>) -> Option<Vec<&str>> {
    let mut words = Vec::new();
    while !callee.is_any(&["identifier", "this"]) {
        words.extend(callee.field("property").map(Node::text));
        callee = callee.field("object").or(callee.field("function"))?;
        if words.len() > MAX_WORDS {
            return None;
        }
    }
    words.push(callee.text());
    words.reverse();
    Some(words)
}

/// The text of strings joined by `+`, with a hole for anything else.
pub fn title(expression: Node<'_>) -> String {
    let mut title = String::new();
    let mut pending = vec![expression];
    while let Some(node) = pending.pop() {
        if node.is_any(&STRINGS) {
            title += &string_value(node);
        } else if node.field_text("operator") == "+" {
            pending.extend(node.field("right"));
            pending.extend(node.field("left"));
        } else {
            push_hole(&mut title);
        }
    }
    title
}
