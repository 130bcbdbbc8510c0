//! A syntax tree from tree-sitter, copied into one flat list so that no walk needs recursion and
//! a node's parent is one step away.

use std::{
    ops::{ControlFlow, Range},
    sync::OnceLock,
};

use tree_sitter::{ParseOptions, ParseState, Parser, Tree};

use super::Span;
use crate::tree::MAX_SOURCE_BYTES;

/// A file whose tree is deeper is not parsed.
const MAX_DEPTH: usize = 1000;
/// The parser reports progress every hundred steps. Real code takes a few steps for a byte.
const BYTES_PER_REPORT: usize = 4;

/// A tree-sitter grammar, loaded at its first use.
pub struct Grammar {
    load: fn() -> tree_sitter::Language,
    loaded: OnceLock<tree_sitter::Language>,
}

impl Grammar {
    pub const fn new(load: fn() -> tree_sitter::Language) -> Self {
        Self {
            load,
            loaded: OnceLock::new(),
        }
    }

    pub fn parse<'a>(&'static self, text: &'a str) -> Option<Syntax<'a>> {
        self.parse_as(text, text)
    }

    /// Parses `stand_in`, which has the length and lines of `text` but is easier on the grammar.
    pub fn parse_as<'a>(&'static self, text: &'a str, stand_in: &str) -> Option<Syntax<'a>> {
        if text.len() > MAX_SOURCE_BYTES {
            return None;
        }
        let language = self.loaded.get_or_init(self.load);
        let tree = parse_within_budget(language, stand_in)?;
        Some(Syntax {
            text,
            nodes: flatten(&tree, language)?,
            has_errors: tree.root_node().has_error(),
        })
    }
}

fn parse_within_budget(language: &tree_sitter::Language, text: &str) -> Option<Tree> {
    let mut parser = Parser::new();
    parser.set_language(language).ok()?;
    let mut reports = 0..100 + text.len() / BYTES_PER_REPORT;
    let mut progress = |_: &ParseState| match reports.next() {
        Some(_) => ControlFlow::Continue(()),
        None => ControlFlow::Break(()),
    };
    // Several grammars need the last line to end.
    let mut read = |at: usize, _| match text.as_bytes().get(at..) {
        Some([]) => b"\n".as_slice(),
        rest => rest.unwrap_or_default(),
    };
    let options = ParseOptions::new().progress_callback(&mut progress);
    parser.parse_with_options(&mut read, None, Some(options))
}

struct StoredNode {
    kind: &'static str,
    field: Option<&'static str>,
    bytes: Range<u32>,
    row: u32,
    parent: u32,
    /// The position after its last descendant.
    end: u32,
    is_named: bool,
    is_missing: bool,
}

/// The tree's nodes, each before its descendants.
fn flatten(tree: &Tree, language: &'static tree_sitter::Language) -> Option<Vec<StoredNode>> {
    let mut nodes: Vec<StoredNode> = Vec::with_capacity(tree.root_node().descendant_count());
    let mut open: Vec<u32> = Vec::new();
    let mut cursor = tree.walk();
    loop {
        let (node, index) = (cursor.node(), nodes.len() as u32);
        nodes.push(StoredNode {
            kind: language.node_kind_for_id(node.kind_id()).unwrap_or("ERROR"),
            field: cursor
                .field_id()
                .and_then(|id| language.field_name_for_id(id.get())),
            bytes: node.start_byte() as u32..node.end_byte() as u32,
            row: node.start_position().row as u32,
            parent: open.last().copied().unwrap_or_default(),
            end: index + 1,
            is_named: node.is_named(),
            is_missing: node.is_missing(),
        });
        if cursor.goto_first_child() {
            open.push(index);
            if open.len() > MAX_DEPTH {
                return None;
            }
            continue;
        }
        while !cursor.goto_next_sibling() {
            let Some(finished) = open.pop() else {
                return Some(nodes);
            };
            nodes[finished as usize].end = nodes.len() as u32;
            cursor.goto_parent();
        }
    }
}

pub struct Syntax<'a> {
    pub text: &'a str,
    nodes: Vec<StoredNode>,
    has_errors: bool,
}

impl<'a> Syntax<'a> {
    /// For a language that is read line by line: the text, under one node.
    pub fn unparsed(text: &'a str) -> Option<Self> {
        let root = StoredNode {
            kind: "text",
            field: None,
            bytes: 0..text.len() as u32,
            row: 0,
            parent: 0,
            end: 1,
            is_named: true,
            is_missing: false,
        };
        (text.len() <= MAX_SOURCE_BYTES).then(|| Self {
            text,
            nodes: vec![root],
            has_errors: false,
        })
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    pub fn has_errors(&self) -> bool {
        self.has_errors
    }

    /// Takes it for no error when the parser only had to supply tokens of this kind.
    pub fn forgiving(mut self, kind: &str) -> Self {
        let is_wrong =
            |node: &StoredNode| node.kind == "ERROR" || (node.is_missing && node.kind != kind);
        self.has_errors = self.nodes.iter().any(is_wrong);
        self
    }

    /// The nodes of these kinds, in the order of the source. A keyword is none, whatever it says.
    pub fn nodes_of(&self, kinds: &[&str]) -> impl Iterator<Item = Node<'_>> {
        self.root()
            .descendants_of(kinds)
            .filter(|node| node.is_named())
    }

    /// The first node that starts at this byte or later.
    pub fn first_from(&self, byte: usize) -> Option<Node<'_>> {
        let before = self
            .nodes
            .partition_point(|node| (node.bytes.start as usize) < byte);
        self.get(before as u32)
    }

    /// The innermost node that holds these bytes.
    pub fn covering(&self, bytes: Range<usize>) -> Option<Node<'_>> {
        let started = self
            .nodes
            .partition_point(|node| node.bytes.start as usize <= bytes.start);
        let last = self.get(started.checked_sub(1)? as u32)?;
        last.outwards().find(|node| node.bytes().end >= bytes.end)
    }

    fn get(&self, index: u32) -> Option<Node<'_>> {
        ((index as usize) < self.nodes.len()).then(|| self.node(index))
    }

    fn node(&self, index: u32) -> Node<'_> {
        Node {
            syntax: self,
            index,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Node<'a> {
    syntax: &'a Syntax<'a>,
    index: u32,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.index == other.index
    }
}

impl<'a> Node<'a> {
    fn stored(self) -> &'a StoredNode {
        &self.syntax.nodes[self.index as usize]
    }

    /// Different for each node of a tree, and rising in the order of the source.
    pub fn id(self) -> u32 {
        self.index
    }

    pub fn kind(self) -> &'static str {
        self.stored().kind
    }

    pub fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    pub fn is_any(self, kinds: &[&str]) -> bool {
        kinds.contains(&self.kind())
    }

    /// False for punctuation and keywords.
    pub fn is_named(self) -> bool {
        self.stored().is_named
    }

    pub fn is_comment(self) -> bool {
        self.is_named() && self.kind().ends_with("comment")
    }

    /// False for punctuation, keywords and comments.
    pub fn is_a_part(self) -> bool {
        self.is_named() && !self.is_comment()
    }

    pub fn is_root(self) -> bool {
        self.index == 0
    }

    /// Whether its parent is of one of these kinds.
    pub fn is_in(self, kinds: &[&str]) -> bool {
        self.parent().is_some_and(|parent| parent.is_any(kinds))
    }

    /// The field of its parent that it fills.
    pub fn role(self) -> Option<&'static str> {
        self.stored().field
    }

    pub fn bytes(self) -> Range<usize> {
        let within_text = |byte: u32| self.syntax.text.len().min(byte as usize);
        within_text(self.stored().bytes.start)..within_text(self.stored().bytes.end)
    }

    pub fn span(self) -> Span {
        Span {
            bytes: self.bytes(),
            line: u64::from(self.stored().row) + 1,
        }
    }

    pub fn text(self) -> &'a str {
        self.syntax.text.get(self.bytes()).unwrap_or_default()
    }

    pub fn parent(self) -> Option<Self> {
        (self.index > 0).then(|| self.syntax.node(self.stored().parent))
    }

    pub fn grandparent(self) -> Option<Self> {
        self.parent()?.parent()
    }

    /// From itself to the root.
    pub fn outwards(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    /// From its parent to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        self.outwards().skip(1)
    }

    /// Those that start at this byte or later.
    pub fn ancestors_from(self, byte: usize) -> impl Iterator<Item = Self> {
        self.ancestors()
            .take_while(move |outer| outer.bytes().start >= byte)
    }

    /// Whether any node around it is of one of these kinds.
    pub fn is_under(self, kinds: &[&str]) -> bool {
        self.ancestors().any(|outer| outer.is_any(kinds))
    }

    pub fn is_leaf(self) -> bool {
        self.stored().end == self.index + 1
    }

    /// The next node in the order of the source, which may be inside it.
    pub fn following(self) -> Option<Self> {
        self.syntax.get(self.index + 1)
    }

    /// The next node that is not inside it.
    pub fn after(self) -> Option<Self> {
        self.syntax.get(self.stored().end)
    }

    /// The next node of a walk that goes into this one, or else passes over it.
    pub fn next_entering(self, enters: bool) -> Option<Self> {
        if enters {
            self.following()
        } else {
            self.after()
        }
    }

    pub fn next_sibling(self) -> Option<Self> {
        let next = self.stored().end;
        (next < self.parent()?.stored().end).then(|| self.syntax.node(next))
    }

    pub fn previous_sibling(self) -> Option<Self> {
        let (parent, before) = (self.parent()?, self.syntax.node(self.index - 1));
        before.outwards().take_while(|node| *node != parent).last()
    }

    pub fn later_siblings(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.next_sibling(), |node| node.next_sibling())
    }

    /// Nearest first.
    pub fn earlier_siblings(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.previous_sibling(), |node| node.previous_sibling())
    }

    /// With punctuation and comments.
    pub fn children(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.descendants().nth(1), |child| child.next_sibling())
    }

    /// Its children without punctuation, keywords and comments.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        self.children().filter(|child| child.is_a_part())
    }

    pub fn parts_of(self, kinds: &[&str]) -> impl Iterator<Item = Self> {
        self.parts().filter(|part| part.is_any(kinds))
    }

    pub fn child(self, kind: &str) -> Option<Self> {
        self.children().find(|child| child.is(kind))
    }

    pub fn field(self, name: &'static str) -> Option<Self> {
        self.fields(name).next()
    }

    pub fn fields(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.children()
            .filter(move |child| child.role() == Some(name))
    }

    /// The text of a field; empty when it is absent.
    pub fn field_text(self, name: &'static str) -> &'a str {
        self.field(name).map_or("", Self::text)
    }

    /// The parts of a field, such as a call's arguments; none when it is absent.
    pub fn field_parts(self, name: &'static str) -> impl Iterator<Item = Self> {
        self.field(name).into_iter().flat_map(Self::parts)
    }

    /// The node and everything in it, in the order of the source.
    pub fn descendants(self) -> impl Iterator<Item = Self> {
        (self.index..self.stored().end).map(move |index| self.syntax.node(index))
    }

    pub fn descendants_of(self, kinds: &[&str]) -> impl Iterator<Item = Self> {
        self.descendants().filter(|node| node.is_any(kinds))
    }

    /// The first of this kind, which may be the node itself.
    pub fn descendant(self, kind: &str) -> Option<Self> {
        self.descendants().find(|node| node.is(kind))
    }
}
