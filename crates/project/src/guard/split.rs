//! Cuts a syntax tree into items, along its outline and its language's statements.

use std::ops::Range;

use claimgate_model::evidence::RepoPath;
use itertools::{Itertools, chain};

use super::{
    additions::{body_of, is_a_plain_assertion},
    declaration::{Declaration, Inclusion, ItemKind, NameVisibility},
    digest::CodeDigest,
    file_items::{FILE, FileItems, ParentCase, ScopeKind, WrittenCase},
    language::{Enclosure, StatementPlace, StatementRules, statements_of},
    scan::{CodeStretch, digest_of},
};
use crate::{
    ecosystems::idioms,
    outline::{
        Definition, HOLE, Kind, Outline,
        syntax::{Node, Syntax},
    },
    tree::SourceTree,
};

/// A file that has been read.
#[derive(Clone, Copy)]
pub struct ParsedFile<'a> {
    pub tree: &'a SourceTree<'a>,
    pub file: &'a RepoPath,
    pub syntax: &'a Syntax<'a>,
    pub outline: &'a Outline,
}

impl ParsedFile<'_> {
    fn names(&self, definition: usize) -> Vec<String> {
        let names = self.outline.names(definition);
        names.into_iter().map(str::to_owned).collect()
    }

    pub fn case(&self, definition: usize, item: usize) -> WrittenCase {
        let path = self.outline.path(definition);
        WrittenCase {
            name: self.names(definition),
            pattern: path.iter().map(|part| &part.pattern).join(" "),
            item,
            definition: Some(definition),
            parent: None,
        }
    }
}

pub fn split(language: &dyn StatementRules, parsed: ParsedFile<'_>) -> FileItems {
    let definitions = &parsed.outline.definitions[..];
    let (mut children, mut outermost) = (vec![Vec::new(); definitions.len()], Vec::new());
    for (index, definition) in definitions.iter().enumerate() {
        match definition.parent {
            Some(parent) => children[parent].push(index),
            None => outermost.push(index),
        }
    }
    let root = parsed.syntax.root();
    let file = ScopeBody {
        scope: FILE,
        within: Enclosure::File,
        statements: language.members(root),
        definitions: outermost,
    };
    let line_ends = memchr::memchr_iter(b'\n', parsed.syntax.text.as_bytes()).collect();
    let mut splitter = TreeSplitter {
        language,
        parsed,
        definitions,
        children,
        line_ends,
        file: FileItems::new(parsed.file, parsed.syntax.text),
        parents: vec![None; definitions.len()],
        pending: vec![file],
    };
    while let Some(body) = splitter.pending.pop() {
        splitter.split_body(&body);
    }
    splitter.add_scattered(root);
    splitter.file.cases.shrink_to_fit();
    splitter.file.finish(language.exports_nothing(parsed.file))
}

/// What a scope holds, still to be cut up.
struct ScopeBody<'a> {
    scope: usize,
    within: Enclosure,
    statements: Vec<Node<'a>>,
    definitions: Vec<usize>,
}

struct TreeSplitter<'a> {
    language: &'a dyn StatementRules,
    parsed: ParsedFile<'a>,
    definitions: &'a [Definition],
    /// The definitions directly inside each definition.
    children: Vec<Vec<usize>>,
    line_ends: Vec<usize>,
    file: FileItems,
    /// For each definition that is a subtest, the case around it.
    parents: Vec<Option<ParentCase>>,
    pending: Vec<ScopeBody<'a>>,
}

impl<'a> TreeSplitter<'a> {
    fn bytes_of(&self, definition: usize) -> Range<usize> {
        self.definitions[definition].span.bytes.clone()
    }

    fn split_body(&mut self, body: &ScopeBody<'a>) {
        let place = StatementPlace {
            tree: self.parsed.tree,
            file: self.parsed.file,
            within: body.within,
        };
        let mut rest = &body.definitions[..];
        for &statement in &body.statements {
            let bytes = statement.bytes();
            let (held, later) =
                rest.split_at(rest.partition_point(|&next| self.bytes_of(next).end <= bytes.end));
            rest = later;
            // An attribute that stands beside its test is read with it.
            let starts_here = |&next: &usize| self.bytes_of(next).start <= bytes.start;
            if held.is_empty() && later.first().is_some_and(starts_here) {
                continue;
            }
            let parts = self.language.declarations(statement, place);
            match (held, parts.first().cloned()) {
                ([], _) => parts
                    .into_iter()
                    .for_each(|part| self.add_part(body.scope, statement, part, &[])),
                (&[only], part) if self.is_just(statement, only) => {
                    self.add_definition(body.scope, only, part)
                }
                (_, Some(part)) if part.has_members => {
                    self.add_part(body.scope, statement, part, held)
                }
                _ => self.add_wrapper(body, statement, parts, held),
            }
        }
        rest.iter()
            .for_each(|&definition| self.add_definition(body.scope, definition, None));
    }

    fn is_just(&self, statement: Node<'_>, definition: usize) -> bool {
        let around = CodeStretch::new(statement.bytes(), vec![self.bytes_of(definition)]);
        let rest = around.kept(self.parsed.syntax.text);
        rest.iter()
            .all(|text| matches!(text.trim(), "" | ";" | "await"))
    }

    /// An alteration's name is resolved in the scope that it is written in.
    fn add_scattered(&mut self, root: Node<'a>) {
        let bytes_of = |file: &FileItems, scope: usize| match file.header(scope) {
            Some(header) => header.declared.bytes.clone(),
            None => 0..usize::MAX,
        };
        let mut scopes = Vec::from_iter(0..self.file.scopes.len());
        scopes.sort_by_key(|&scope| bytes_of(&self.file, scope).start);
        for part in self.language.scattered(root, self.parsed.file) {
            let (file, at) = (&self.file, part.bytes.start);
            let started = scopes.partition_point(|&scope| bytes_of(file, scope).start <= at);
            let holds_it = |&scope: &usize| bytes_of(file, scope).contains(&at);
            let scope = file.outwards(scopes[started - 1]).find(holds_it);
            let scope = scope.filter(|_| part.kind == ItemKind::Alteration);
            self.add_part(scope.unwrap_or(FILE), root, part, &[]);
        }
    }

    fn add_part(&mut self, scope: usize, statement: Node<'a>, part: Declaration, held: &[usize]) {
        if part.has_members {
            let statements = self.language.members(statement);
            let header = self.add(scope, part, Vec::from_iter(bytes_over(&statements)));
            self.open(header, ScopeKind::Plain, Enclosure::Suite, statements, held);
            return;
        }
        let title = part.is_case.then(|| part.name().to_owned());
        let item = self.add(scope, part, Vec::new());
        if let Some(title) = title {
            let own = Vec::from_iter(title.split("::").map(String::from));
            let name = [self.file.group_names(scope), &own].concat();
            self.file.cases.push(WrittenCase {
                pattern: format!("{}{HOLE}", name.join(" ")),
                name,
                item,
                definition: None,
                parent: None,
            });
        }
    }

    /// A loop, condition or function with tests in it is their header, and a new one is a new case.
    fn add_wrapper(
        &mut self,
        body: &ScopeBody<'a>,
        statement: Node<'a>,
        parts: Vec<Declaration>,
        held: &[usize],
    ) {
        let mut cuts = Vec::from_iter(held.iter().map(|&inner| self.bytes_of(inner)));
        let tests = cuts[0].start..cuts[cuts.len() - 1].end;
        let holds_them =
            |part: &Declaration| part.bytes.start <= tests.start && tests.end <= part.bytes.end;
        let (holders, others): (Vec<_>, Vec<_>) = parts.into_iter().partition(holds_them);
        let holder = holders.into_iter().next();
        let mut part = holder.unwrap_or_else(|| Declaration::statement(statement.bytes()));
        for other in others {
            self.add_part(body.scope, statement, other, &[]);
        }
        let block = self.language.block_of_tests(statement, tests);
        let statements = statements_of(block.as_ref().map(|found| found.block));
        cuts = bytes_over(&statements).map_or(cuts, |bytes| vec![bytes]);
        part.is_case = false;
        let header = self.add(body.scope, part, cuts);
        let item = &mut self.file.items[header];
        let kind = match item.declared.kind {
            ItemKind::Helper => ScopeKind::Factory,
            _ if block.is_some_and(|found| found.is_a_group) => ScopeKind::Plain,
            _ => ScopeKind::Block,
        };
        if item.declared.inclusion == Inclusion::Statement && !item.code.patches_at_once() {
            item.declared.inclusion = match item.code.adds_hooks() {
                true => Inclusion::OrderedHook,
                false => Inclusion::Named,
            };
        }
        self.open(header, kind, body.within, statements, held);
    }

    fn add_definition(&mut self, scope: usize, index: usize, part: Option<Declaration>) {
        let definition = &self.definitions[index];
        let declared = part.filter(|part| part.inclusion != Inclusion::Statement && !part.is_case);
        let mut part = declared.unwrap_or_else(|| Declaration::when_named(0..0, ItemKind::Group));
        part.bytes = self.bytes_of(index);
        part.title = Some(definition.name.replace(HOLE, "…"));
        let inner = std::mem::take(&mut self.children[index]);
        let is_only_a_name = !definition.name.contains(HOLE) && !part.is_named_by_code;
        let name = is_only_a_name.then(|| definition.name_bytes.clone());
        if definition.kind == Kind::Test {
            return self.add_test(scope, index, part, name, &inner);
        }
        let from_its_name = definition.name_bytes.start..part.bytes.end;
        let node = self.parsed.syntax.covering(from_its_name);
        let statements = node.map_or(Vec::new(), |node| self.language.members(node));
        let body: Vec<_> = match bytes_over(&statements) {
            Some(bytes) => vec![bytes],
            None => inner.iter().map(|&inner| self.bytes_of(inner)).collect(),
        };
        let is_suite = self.is_suite(definition, &part, &inner, body.first());
        let cuts = chain(name.filter(|_| is_suite), body).collect();
        let header = self.add(scope, part, cuts);
        let item = &mut self.file.items[header];
        item.declared.is_silent |= !item.code.has_substance;
        let kind = match is_suite || definition.is_certain {
            true => ScopeKind::Suite(self.parsed.names(index)),
            false => ScopeKind::Plain,
        };
        let within = match is_suite {
            true => Enclosure::Suite,
            false => Enclosure::Class,
        };
        self.open(header, kind, within, statements, &inner);
    }

    /// The subtests that end a test are cases of their own, so one more is a new case. Any other
    /// is also part of the test, since its place there matters.
    fn add_test(
        &mut self,
        scope: usize,
        index: usize,
        mut part: Declaration,
        name: Option<Range<usize>>,
        inner: &[usize],
    ) {
        (part.inclusion, part.kind) = (Inclusion::Named, ItemKind::Test);
        // A test is often named after the production method that other tests call too.
        if !part.name().starts_with("test") && !part.name().starts_with("Test") {
            part.visibility = NameVisibility::Lexical;
        }
        let ending = self.ending_subtests(&part.bytes, inner);
        let mut cuts = Vec::from_iter(chain(name, ending.clone()));
        let item = self.add(scope, part.clone(), cuts.clone());
        let case = self.file.cases.len();
        self.file.cases.push(WrittenCase {
            parent: self.parents[index],
            ..self.parsed.case(index, item)
        });
        if inner.is_empty() {
            return;
        }
        for (at, &subtest) in inner.iter().enumerate() {
            let holds_it = at < inner.len() - ending.len();
            self.parents[subtest] = Some(ParentCase { case, holds_it });
            cuts.extend(holds_it.then(|| self.bytes_of(subtest)));
        }
        part.names.clear();
        let header = self.add(scope, part, cuts);
        self.open(header, ScopeKind::Plain, Enclosure::Class, vec![], inner);
    }

    /// The statements of the last subtests of a test, where only assertions come between and after.
    fn ending_subtests(&self, test: &Range<usize>, inner: &[usize]) -> Vec<Range<usize>> {
        let body = inner
            .first()
            .and_then(|_| body_of(self.parsed.syntax, test));
        let mut subtests = inner.iter().rev().peekable();
        let mut ending = Vec::new();
        for statement in body.into_iter().flatten().rev() {
            let holds_only = |&&subtest: &&usize| {
                statement.bytes().contains(&self.bytes_of(subtest).start)
                    && self.is_just(statement, subtest)
            };
            if subtests.next_if(holds_only).is_some() {
                ending.push(statement.bytes());
            } else if !is_a_plain_assertion(statement) {
                break;
            }
        }
        ending
    }

    /// A `describe` is one. A class is if it has tests, or if its name or its base says so.
    fn is_suite(
        &self,
        group: &Definition,
        part: &Declaration,
        inner: &[usize],
        body: Option<&Range<usize>>,
    ) -> bool {
        let head = group.name_bytes.end..body.map_or(part.bytes.end, |body| body.start);
        let bases = self.parsed.syntax.text.get(head).unwrap_or_default();
        let is_a_test = |&inner: &usize| self.definitions[inner].kind == Kind::Test;
        part.kind != ItemKind::Class
            || inner.iter().any(is_a_test)
            || idioms::names_a_test_class(&group.name)
            || bases.contains("Test")
    }

    fn open(
        &mut self,
        header: usize,
        kind: ScopeKind,
        within: Enclosure,
        statements: Vec<Node<'a>>,
        held: &[usize],
    ) {
        self.pending.push(ScopeBody {
            scope: self.file.open(header, kind),
            within,
            statements,
            definitions: held.to_vec(),
        });
    }

    fn add(&mut self, scope: usize, part: Declaration, cuts: Vec<Range<usize>>) -> usize {
        let stretch = CodeStretch::new(part.bytes.clone(), cuts);
        let code = match &part.import {
            Some(import) => CodeDigest::of_import(import, &part.names),
            None => digest_of(self.language, self.parsed, &stretch),
        };
        let start = part.bytes.start;
        let line = self.line_ends.partition_point(|&end| end < start) as u64 + 1;
        self.file.add(scope, part, code, line, stretch.cuts)
    }
}

fn bytes_over(statements: &[Node<'_>]) -> Option<Range<usize>> {
    Some(statements.first()?.bytes().start..statements.last()?.bytes().end)
}
