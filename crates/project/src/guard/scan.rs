//! Reads a stretch of a syntax tree, leaving out what formatters change.

use std::{borrow::Cow, ops::Range};

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;
use itertools::chain;

use super::{
    additions::feeding,
    digest::{CodeDigest, DigestWriter, NameMention, NameUsage, OuterWrite},
    file_items::is_within,
    language::{NodeSpelling, StatementRules},
    split::ParsedFile,
};
use crate::{
    ecosystems::node_kinds::{
        assigned, function_depth, is_a_number, is_a_string, is_function, is_name,
        is_used_as_a_path, names_code, reach_of,
    },
    outline::syntax::Node,
};

/// The tree keeps the order of evaluation, so these add nothing.
const TRANSPARENT: [&str; 2] = ["parenthesized_expression", "expression_statement"];

/// Some code, without the `cuts` in it, which are sorted.
pub struct CodeStretch {
    pub bytes: Range<usize>,
    pub cuts: Vec<Range<usize>>,
}

impl CodeStretch {
    pub fn new(bytes: Range<usize>, mut cuts: Vec<Range<usize>>) -> Self {
        cuts.sort_by_key(|cut| cut.start);
        Self { bytes, cuts }
    }

    /// What is left of the text.
    pub fn kept<'a>(&self, text: &'a str) -> Vec<&'a str> {
        let starts = chain([self.bytes.start], self.cuts.iter().map(|cut| cut.end));
        let ends = chain(self.cuts.iter().map(|cut| cut.start), [self.bytes.end]);
        let kept = starts.zip(ends).map(|(start, end)| text.get(start..end));
        kept.flatten().collect()
    }
}

pub fn digest_of(
    language: &dyn StatementRules,
    parsed: ParsedFile<'_>,
    stretch: &CodeStretch,
) -> CodeDigest {
    let ParsedFile { file, syntax, .. } = parsed;
    let kept = stretch.kept(syntax.text).into_iter();
    let tokens: Option<Vec<_>> = kept.map(|text| language.tokens(text)).collect();
    if let Some(tokens) = tokens {
        return CodeDigest::of_tokens(tokens.concat());
    }
    let mut scan = TreeScan {
        language,
        file,
        stretch,
        text: syntax.text,
        writer: DigestWriter::default(),
        path_end: None,
        open: Vec::new(),
        written: 0,
        position: stretch.bytes.start,
        last_token: "",
        locals: HashMap::default(),
    };
    let mut next = syntax.first_from(stretch.bytes.start);
    while let Some(node) = next.filter(|node| node.bytes().start < stretch.bytes.end) {
        scan.close_before(node.id());
        next = node.next_entering(scan.visit(node));
    }
    scan.close_before(u32::MAX);
    let last_cut = stretch.cuts.last().map(|cut| cut.start);
    let seen = scan
        .locals
        .iter()
        .filter(|(_, reach)| last_cut.is_some_and(|cut| reach.contains(&cut)));
    scan.writer.digest.locals = seen.map(|(name, _)| (*name).into()).collect();
    scan.writer.finish()
}

struct OpenNode {
    kind: &'static str,
    /// The id of the first node after it.
    until: u32,
}

impl OpenNode {
    /// What stands for its quotes or its indentation.
    fn delimiter(&self) -> &'static str {
        match self.kind {
            "string" => "\"",
            "block" => "\n",
            _ => "",
        }
    }
}

struct TreeScan<'a> {
    language: &'a dyn StatementRules,
    file: &'a RepoPath,
    stretch: &'a CodeStretch,
    text: &'a str,
    writer: DigestWriter,
    /// Where the last string ended, if it was a path that the next may continue.
    path_end: Option<usize>,
    open: Vec<OpenNode>,
    /// How many of the open nodes are in the hash. One with no token in it never is.
    written: usize,
    /// The end of the text that is accounted for.
    position: usize,
    last_token: &'a str,
    /// Where each local variable's name means that variable.
    locals: HashMap<&'a str, Range<usize>>,
}

impl<'a> TreeScan<'a> {
    /// Returns whether to go on with what is inside the node.
    fn visit(&mut self, node: Node<'a>) -> bool {
        let bytes = node.bytes();
        if self.is_around_the_stretch(node) {
            return true;
        }
        if is_within(&self.stretch.cuts, &bytes) {
            self.position = bytes.end;
            return false;
        }
        match self.language.spelling(node) {
            NodeSpelling::Token(text) => {
                self.token(node, &text);
                if node.is_comment() {
                    for word in text.split_whitespace() {
                        self.writer.string(word, NameUsage::Injected, true);
                    }
                }
            }
            NodeSpelling::Ignored => self.pass(node),
            _ if node.is_comment() => self.pass(node),
            _ if is_layout(node) => {
                self.pass(node);
                if node.is_any(&["(", ")"]) && node.parent().is_some_and(groups_operands) {
                    self.writer.punctuation(node.text());
                }
            }
            _ if is_string_part(node) && self.string_part(node) => {}
            _ if is_a_number(node) => self.token(node, &plain_number(node.text())),
            _ if node.is_leaf() => self.leaf(node),
            NodeSpelling::Transparent => return true,
            NodeSpelling::Like(kind) => return self.enter(node, kind),
            NodeSpelling::AsWritten => {
                return node.is_any(&TRANSPARENT) || self.enter(node, node.kind());
            }
        }
        false
    }

    /// A body with one statement has that statement's bytes, and is no part of it.
    fn is_around_the_stretch(&self, node: Node<'_>) -> bool {
        let has_same_bytes = |node: Node<'_>| node.bytes() == self.stretch.bytes;
        node.is_root()
            || node.bytes().end > self.stretch.bytes.end
            || (has_same_bytes(node) && node.children().next().is_some_and(has_same_bytes))
    }

    fn enter(&mut self, node: Node<'a>, kind: &'static str) -> bool {
        let is_string = is_a_string(kind);
        self.open.push(OpenNode {
            kind: if is_string { "string" } else { kind },
            until: node.after().map_or(u32::MAX, Node::id),
        });
        if is_string {
            if self.language.hides_insertions() {
                self.writer.insertions(node.text());
            }
            self.account_for_gap(node);
            self.write_open_nodes();
            self.position = node.bytes().start;
        }
        let imports = self.language.imports(node, self.file);
        self.writer.digest.imports.extend(imports);
        if let Some(variable) = assigned(node) {
            let is_own =
                self.is_local(variable) || self.language.local_declaration(variable).is_some();
            if !is_own && !matches!(variable.text(), "self" | "this") {
                self.write(node, Some(variable.text()));
            }
        }
        true
    }

    fn write(&mut self, node: Node<'_>, variable: Option<&str>) {
        self.writer.digest.writes.push(OuterWrite {
            variable: variable.map(Into::into),
            is_deferred: function_depth(node, self.stretch.bytes.start) > 0,
        });
    }

    fn leaf(&mut self, node: Node<'a>) {
        let is_member = matches!(self.last_token, "." | "?." | "->" | "&.")
            || node.is_any(&["property_identifier", "field_identifier"]);
        let is_a_key = matches!(
            (node.role(), node.parent().map(Node::kind), node.kind()),
            (Some("name"), Some("keyword_argument"), _)
                | (Some("key"), Some("pair"), "property_identifier")
        );
        self.token(node, node.text());
        if self.language.patches(node.text()) && !is_a_key {
            self.write(node, None);
        }
        if node.is("simple_symbol") {
            let name = node.text().trim_start_matches(':');
            self.writer.digest.mention(NameUsage::Injected, name);
        } else if !is_name(node) || is_a_key {
        } else if is_member {
            self.mention(NameUsage::Member, node);
        } else {
            self.bare_name(node);
        }
    }

    fn mention(&mut self, usage: NameUsage, name: Node<'a>) {
        self.writer.digest.mentions.push(NameMention {
            name: name.text().into(),
            usage,
            feeds: feeding(self.language, name, self.stretch.bytes.start),
        });
    }

    fn bare_name(&mut self, name: Node<'a>) {
        let declaration = self.language.local_declaration(name);
        let reach = declaration.and_then(|declaration| reach_of(declaration, &self.stretch.bytes));
        if declaration.is_some() && name.ancestors().take(2).any(|outer| outer.is("parameters")) {
            self.mention(NameUsage::Injected, name);
        } else if name.is("shorthand_property_identifier_pattern") {
            self.mention(NameUsage::Member, name);
        }
        match reach {
            _ if self.is_local(name) => {}
            Some(reach) => drop(self.locals.insert(name.text(), reach)),
            // The name of a function is not a use of it.
            None if name.role() == Some("name") && name.parent().is_some_and(is_function) => {}
            None => self.mention(NameUsage::Bare, name),
        }
    }

    /// `join("data", "a.json")` and `root / "data" / "a.json"` name one path.
    fn string(&mut self, string: Node<'_>, text: &str) {
        let is_spelled_so = text.contains('/') && !text.starts_with('/') && !text.contains(':');
        let is_a_path = !text.contains(' ') && (is_spelled_so || is_used_as_a_path(string));
        let end_before = self.path_end.take();
        let gap = end_before.and_then(|end| self.text.get(end..string.bytes().start));
        let continues = is_a_path && gap.is_some_and(|gap| matches!(gap.trim(), "," | "/"));
        let before = self.writer.digest.strings.pop_if(|_| continues);
        let joined = before.map(|before| format!("{}/{text}", before.text));
        let usage = if names_code(string) {
            NameUsage::Injected
        } else {
            NameUsage::Quoted
        };
        let count = self.writer.digest.strings.len();
        self.writer
            .string(joined.as_deref().unwrap_or(text), usage, is_a_path);
        if joined.is_some() {
            self.writer.digest.mention(usage, text);
        }
        // `open("a.txt", "rb")` has no folder called `a.txt`.
        let may_go_on = is_a_path && !pattern!(r"[^./]\.[A-Za-z0-9]+$").is_match(text);
        self.path_end =
            (may_go_on && self.writer.digest.strings.len() > count).then(|| string.bytes().end);
    }

    fn is_local(&self, name: Node<'_>) -> bool {
        let reach = self.locals.get(name.text());
        reach.is_some_and(|reach| reach.contains(&name.bytes().start))
    }

    /// Returns false for an insertion, which is code.
    fn string_part(&mut self, part: Node<'a>) -> bool {
        let text = part.text();
        match part.kind() {
            "escape_sequence" if matches!(text, r"\'" | r#"\""# | r"\`") => {
                self.writer.more_text(&text[1..])
            }
            "escape_sequence" => {
                self.writer.boundary(text);
                self.writer.punctuation(text);
            }
            kind if kind.ends_with("content") || kind.ends_with("fragment") => {
                self.writer.more_text(&unescaped(part));
                self.string(part.parent().unwrap_or(part), text);
            }
            _ if part.is_named() => {
                self.position = part.bytes().start;
                return false;
            }
            _ => {}
        }
        // The last part also accounts for a closing quote that has no node.
        let ended = part.parent().filter(|_| part.next_sibling().is_none());
        self.position = ended.unwrap_or(part).bytes().end;
        true
    }

    fn token(&mut self, node: Node<'a>, text: &str) {
        self.pass(node);
        self.write_open_nodes();
        self.writer.token(text);
        self.last_token = node.text();
    }

    fn pass(&mut self, node: Node<'_>) {
        self.account_for_gap(node);
        self.position = node.bytes().end;
    }

    /// A grammar may keep text out of its tree, as Python's does with the `>3` of `f"{a:>3}"`.
    fn account_for_gap(&mut self, next: Node<'_>) {
        let gap = self.text.get(self.position..next.bytes().start);
        let is_layout = |character: char| character.is_whitespace() || ";\\".contains(character);
        for (at, line) in gap.unwrap_or_default().split('\n').enumerate() {
            // Nor does its tree have a long block of comments.
            let is_a_comment = at > 0 && line.trim_start().starts_with('#');
            let hidden = line.trim_matches(is_layout);
            if !is_a_comment && !hidden.is_empty() {
                self.writer.token(hidden);
            }
        }
    }

    fn write_open_nodes(&mut self) {
        for open in &self.open[self.written..] {
            self.writer.boundary(open.kind);
            self.writer.punctuation(open.delimiter());
        }
        self.written = self.open.len();
    }

    fn close_before(&mut self, id: u32) {
        while let Some(open) = self.open.pop_if(|open| open.until <= id) {
            if self.written > self.open.len() {
                self.written = self.open.len();
                self.writer.boundary("");
                self.writer.punctuation(open.delimiter());
            }
        }
    }
}

/// `0xFF` as `0xff`, and `.50E+3` as `0.5e3`.
fn plain_number(written: &str) -> String {
    let number = written.to_lowercase().replace("e+", "e");
    match pattern!(r"^([0-9]*)\.([0-9]*?)0*(e.*)?$").captures(&number) {
        Some(parts) => {
            let exponent = parts.get(3).map_or("", |exponent| exponent.as_str());
            format!("{:0>1}.{}{exponent}", &parts[1], &parts[2])
        }
        None => number,
    }
}

/// Python's grammar keeps escapes inside the text.
fn unescaped<'a>(text: Node<'a>) -> Cow<'a, str> {
    if text.is_leaf() {
        return text.text().into();
    }
    let mut plain = text.text().replace(r"\'", "'").replace(r#"\""#, "\"");
    if text.child("escape_interpolation").is_some() {
        plain = plain.replace("{{", "{").replace("}}", "}");
    }
    plain.into()
}

fn is_string_part(node: Node<'_>) -> bool {
    node.parent()
        .is_some_and(|parent| is_a_string(parent.kind()))
}

/// Whether the parentheses of this node are more than a formatter's, around a long expression.
fn groups_operands(node: Node<'_>) -> bool {
    let is_an_operation =
        |outer: Node<'_>| outer.field("operator").is_some() || outer.field("argument").is_some();
    !node.is("parenthesized_expression") || node.parent().is_some_and(is_an_operation)
}

/// Punctuation that the shape of the tree already implies.
fn is_layout(node: Node<'_>) -> bool {
    let parent = || node.parent().map_or("", Node::kind);
    let next = || node.later_siblings().find(|next| !next.is_comment());
    match node.kind() {
        ")" | "line_continuation" => true,
        "(" => !next().is_some_and(|next| next.is(")")),
        ";" => !parent().starts_with("for") && parent() != "token_tree",
        "," => {
            parent() != "subscript" && next().is_none_or(|next| next.is_any(&[")", "]", "}", ">"]))
        }
        _ => node.bytes().is_empty(),
    }
}
