//! A file, cut into the items that can be guarded and the scopes that hold them.

use std::{ops::Range, sync::Arc};

use claimgate_model::{evidence::RepoPath, judge::NumberedLine};
use foldhash::HashMap;

use super::{
    declaration::{Declaration, Inclusion, ItemKind, NameVisibility},
    digest::{CodeDigest, CodeHash, CodeName, NameUsage},
};

/// The position of a file's own scope.
pub const FILE: usize = 0;
/// An item is shown with the rest of its first and last line, unless that is longer.
const MAX_MARGIN: usize = 200;

pub struct FileItems {
    pub file: RepoPath,
    pub text: Arc<str>,
    pub items: Vec<GuardedItem>,
    pub scopes: Vec<ItemScope>,
    pub cases: Vec<WrittenCase>,
}

pub struct GuardedItem {
    pub declared: Declaration,
    pub code: CodeDigest,
    /// Its syntax. For the second of two equal statements, that with its number.
    pub identity: CodeHash,
    pub line: u64,
    /// What is not part of it: its title, and what is guarded on its own. Sorted.
    pub cuts: Vec<Range<usize>>,
    pub scope: usize,
    /// The scope that it is the header of.
    pub opens: Option<usize>,
    /// The statement that runs before it, or the earlier definition of its name.
    pub follows: Option<usize>,
    /// The items that change this variable while the file loads.
    pub altered_by: Vec<usize>,
}

#[derive(Clone, Default, PartialEq, Eq)]
pub enum ScopeKind {
    /// A file, a class, or a test around its subtests.
    #[default]
    Plain,
    /// A group of tests, with its names.
    Suite(Vec<String>),
    /// A loop or condition around tests. Its hooks belong to the group around it.
    Block,
    /// A function that defines tests.
    Factory,
}

#[derive(Default)]
pub struct ItemScope {
    pub kind: ScopeKind,
    pub parent: Option<usize>,
    pub header: Option<usize>,
    /// The items that count for every case in it.
    pub always: Vec<usize>,
    pub preludes: Vec<usize>,
    pub by_name: HashMap<CodeName, Vec<usize>>,
    /// For a factory, the items that call it.
    pub callers: Vec<usize>,
    /// For a factory, the tests in it, at any depth.
    pub tests: Vec<usize>,
}

pub struct WrittenCase {
    pub name: Vec<String>,
    /// The names with a hole for each placeholder, joined by spaces.
    pub pattern: String,
    pub item: usize,
    /// Its position in the outline.
    pub definition: Option<usize>,
    pub parent: Option<ParentCase>,
}

/// The case that another is a subtest of.
#[derive(Clone, Copy)]
pub struct ParentCase {
    /// Its position among the file's cases.
    pub case: usize,
    /// Whether its own code holds the subtest too.
    pub holds_it: bool,
}

/// The address of an item's file, and its position there.
pub type ItemKey = (usize, usize);

/// One item of a file.
#[derive(Clone)]
pub struct ItemRef(pub Arc<FileItems>, pub usize);

impl std::ops::Deref for ItemRef {
    type Target = GuardedItem;

    fn deref(&self) -> &GuardedItem {
        &self.0.items[self.1]
    }
}

impl ItemRef {
    /// A setting, a snapshot or a whole file, which starts at this line and is shown as `text`.
    pub fn alone(
        file: &RepoPath,
        kind: ItemKind,
        title: &str,
        code: CodeDigest,
        (line, text): (u64, &str),
    ) -> Self {
        let mut items = FileItems::new(file, text);
        let declared = Declaration::new(0..text.len(), Inclusion::Global, kind).labelled(title);
        items.add(FILE, declared, code, line, Vec::new());
        items.scopes[FILE].always.push(0);
        Self(Arc::new(items), 0)
    }

    pub fn file(&self) -> &RepoPath {
        &self.0.file
    }

    /// The same for two references to one item.
    pub fn key(&self) -> ItemKey {
        (Arc::as_ptr(&self.0).addr(), self.1)
    }

    /// The item that it [follows](GuardedItem::follows).
    pub fn previous(&self) -> Option<Self> {
        Some(Self(Arc::clone(&self.0), self.follows?))
    }

    pub fn text(&self) -> &str {
        let bytes = self.declared.bytes.clone();
        self.0.text.get(bytes).unwrap_or_default()
    }

    pub fn label(&self) -> String {
        let label = format!("{} {}", self.declared.kind, self.declared.name());
        label.trim_end().into()
    }

    /// Its lines as they are in the file, without those that are cut out of it.
    pub fn lines(&self) -> Vec<NumberedLine<'_>> {
        let (text, bytes) = (&*self.0.text, &self.declared.bytes);
        let (before, after) = (text[..bytes.start].bytes().rev(), text[bytes.end..].bytes());
        let start = bytes.start - margin(before);
        let end = match self.text().ends_with('\n') {
            true => bytes.end,
            false => bytes.end + margin(after),
        };
        let (mut lines, mut at, mut was_cut) = (Vec::new(), start, false);
        for (number, line) in (self.line..).zip(text[start..end].split_inclusive('\n')) {
            let code = at + line.len() - line.trim_start().len()
                ..at + line.trim_end().trim_end_matches(';').len();
            // A blank line goes with the line before it.
            if !code.is_empty() {
                was_cut = is_within(&self.cuts, &code);
            }
            lines.extend((!was_cut).then(|| (number, line.trim_end_matches(['\r', '\n']))));
            at += line.len();
        }
        lines
    }
}

/// How many of these bytes come before a line break. None, if that is more than [`MAX_MARGIN`].
fn margin(bytes: impl Iterator<Item = u8>) -> usize {
    let mut near = bytes.chain([b'\n']).take(MAX_MARGIN);
    near.position(|byte| byte == b'\n').unwrap_or(0)
}

/// Whether one of the sorted `cuts` holds these bytes.
pub fn is_within(cuts: &[Range<usize>], bytes: &Range<usize>) -> bool {
    let before = cuts.partition_point(|cut| cut.start <= bytes.start);
    before > 0 && bytes.end <= cuts[before - 1].end
}

impl FileItems {
    pub fn new(file: &RepoPath, text: &str) -> Self {
        Self {
            file: file.clone(),
            text: text.into(),
            items: Vec::new(),
            scopes: vec![ItemScope::default()],
            cases: Vec::new(),
        }
    }

    /// Whether it is one item, of which any change counts.
    pub fn is_whole(&self) -> bool {
        self.items
            .first()
            .is_some_and(|item| item.declared.kind == ItemKind::File)
    }

    pub fn add(
        &mut self,
        scope: usize,
        declared: Declaration,
        mut code: CodeDigest,
        line: u64,
        cuts: Vec<Range<usize>>,
    ) -> usize {
        for name in &declared.implied {
            code.mention(NameUsage::Bare, name.as_str());
        }
        self.items.push(GuardedItem {
            identity: code.syntax,
            declared,
            code,
            line,
            cuts,
            scope,
            opens: None,
            follows: None,
            altered_by: Vec::new(),
        });
        self.items.len() - 1
    }

    /// Starts the scope that an item is the header of.
    pub fn open(&mut self, header: usize, kind: ScopeKind) -> usize {
        self.items[header].opens = Some(self.scopes.len());
        self.scopes.push(ItemScope {
            kind,
            parent: Some(self.items[header].scope),
            header: Some(header),
            ..ItemScope::default()
        });
        self.scopes.len() - 1
    }

    /// A scope and those around it, innermost first.
    pub fn outwards(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&inner| self.scopes[inner].parent)
    }

    /// Whether a scope is the `outer` one, or lies in it.
    pub fn is_inside(&self, scope: usize, outer: usize) -> bool {
        self.outwards(scope).any(|around| around == outer)
    }

    pub fn header(&self, scope: usize) -> Option<&GuardedItem> {
        Some(&self.items[self.scopes[scope].header?])
    }

    /// The names of the innermost group around a scope.
    pub fn group_names(&self, scope: usize) -> &[String] {
        let names = |outer: usize| match &self.scopes[outer].kind {
            ScopeKind::Suite(names) => Some(&names[..]),
            _ => None,
        };
        self.outwards(scope).find_map(names).unwrap_or_default()
    }

    pub fn named(&self, scope: usize, name: &str) -> &[usize] {
        let items = self.scopes[scope].by_name.get(name);
        items.map_or(&[], Vec::as_slice)
    }

    /// The items of a scope that have one of this item's names.
    pub fn namesakes(&self, scope: usize, item: &GuardedItem) -> Vec<usize> {
        let names = item.declared.names.iter();
        names
            .flat_map(|name| self.named(scope, name))
            .copied()
            .collect()
    }

    /// The items that a bare name may mean in a scope. `None` when it is a parameter.
    pub fn resolve(&self, scope: usize, name: &str) -> Option<Vec<usize>> {
        let mut found = Vec::new();
        for outer in self.outwards(scope) {
            let named = self.named(outer, name);
            found.extend(named);
            let hides = |&item: &usize| {
                let declared = &self.items[item].declared;
                declared.visibility == NameVisibility::Lexical && declared.kind != ItemKind::Test
            };
            if named.iter().any(hides) {
                break;
            }
            let header = self.header(outer);
            if header.is_some_and(|header| header.code.locals.iter().any(|local| **local == *name))
            {
                return (!found.is_empty()).then_some(found);
            }
        }
        Some(found)
    }
}
