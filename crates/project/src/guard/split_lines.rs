//! Cuts up a file that has an outline but no syntax tree.

use std::ops::Range;

use claimgate_model::evidence::text::pattern;

use super::{
    declaration::{Declaration, ImportedNames, ItemKind, ModuleImport, NameVisibility},
    digest::CodeDigest,
    file_items::{FILE, FileItems, ScopeKind},
    split::ParsedFile,
};
use crate::outline::{
    Kind,
    lines::{Line, lines},
};

/// How a language that is read by lines spells things. `#` starts a comment in all of them.
pub struct LineStyle {
    /// Captures the name that a statement defines, unless that is a hook's.
    pub helper: fn(&str) -> Option<&str>,
    /// Captures the path that a line loads.
    pub load: fn(&str) -> Option<&str>,
}

pub fn split_lines(style: &LineStyle, parsed: ParsedFile<'_>) -> FileItems {
    let all = lines(parsed.syntax.text);
    let definitions = &parsed.outline.definitions;
    // The lines of each definition that are in none inside it and, last, those of the file.
    let mut own: Vec<Vec<Line<'_>>> = vec![Vec::new(); definitions.len() + 1];
    for line in all.into_iter().filter(|line| !line.text.trim().is_empty()) {
        let owner = parsed.outline.around(line.start);
        own[owner.unwrap_or(definitions.len())].push(line);
    }
    let mut splitter = LineSplitter {
        style,
        file: FileItems::new(parsed.file, parsed.syntax.text),
    };
    splitter.add_statements(FILE, &own[definitions.len()]);
    let mut scopes = Vec::new();
    for (index, definition) in definitions.iter().enumerate() {
        let outer = definition.parent.map_or(FILE, |parent| scopes[parent]);
        let name = &definition.name_bytes;
        let lines_of_title = own[index].partition_point(|line| line.start <= name.start);
        let (kind, length) = match definition.kind {
            Kind::Test => (ItemKind::Test, own[index].len()),
            Kind::Group => (ItemKind::Group, lines_of_title),
        };
        // A module such as `Shop.Case` is used by the last part of its name.
        let is_a_module = definition.kind == Kind::Group && definition.parent.is_none();
        let module = definition.name.rsplit('.').next().filter(|_| is_a_module);
        let part = Declaration::when_named(definition.span.bytes.clone(), kind)
            .labelled(&definition.name)
            .named(module)
            .visible(NameVisibility::Package);
        let (head, body) = own[index].split_at(length);
        let item = splitter.add(outer, part, head, name);
        if definition.kind == Kind::Test {
            splitter.file.cases.push(parsed.case(index, item));
            scopes.push(outer);
        } else {
            scopes.push(splitter.file.open(item, ScopeKind::Plain));
            splitter.add_statements(scopes[index], body);
        }
    }
    splitter.file.finish(false)
}

struct LineSplitter<'a> {
    style: &'a LineStyle,
    file: FileItems,
}

impl LineSplitter<'_> {
    /// A statement is a line, those further in below it, and the line that closes them.
    fn add_statements(&mut self, scope: usize, mut lines: &[Line<'_>]) {
        while let Some((first, rest)) = lines.split_first() {
            let is_further_in = |line: &&Line<'_>| line.indentation() > first.indentation();
            let inner = rest.iter().take_while(is_further_in).count();
            let closes = |line: &&Line<'_>| {
                line.indentation() == first.indentation() && matches!(line.text.trim(), "}" | "end")
            };
            let (statement, later) =
                lines.split_at(1 + inner + rest.get(inner).filter(closes).iter().count());
            lines = later;
            let is_a_comment = |line: &Line<'_>| line.text.trim_start().starts_with('#');
            if statement.iter().all(is_a_comment) {
                continue;
            }
            let bytes = first.through(&statement[statement.len() - 1]).bytes;
            let part = match (self.style.helper)(first.text) {
                Some(name) => Declaration::when_named(bytes, ItemKind::Helper)
                    .named([name])
                    .visible(NameVisibility::Member),
                None => Declaration::statement(bytes),
            };
            self.add(scope, part, statement, &(0..0));
        }
    }

    fn add(
        &mut self,
        scope: usize,
        mut part: Declaration,
        lines: &[Line<'_>],
        name: &Range<usize>,
    ) -> usize {
        // In a heredoc, `#` is text.
        let has_heredoc = lines
            .iter()
            .any(|line| line.text.contains("<<") || line.text.contains("\"\"\""));
        let token =
            pattern!(r#""(?:\\.|[^"\\])*"|'[^']*'|[A-Za-z0-9_./-]+|[$\{]#|(?:^|[ \t])#.*|[^ \t]"#);
        let mut tokens = Vec::new();
        for line in lines {
            let is_the_name = |bytes: Range<usize>| {
                !name.is_empty() && (bytes.contains(&name.start) || name.contains(&bytes.start))
            };
            let code = token
                .find_iter(line.text)
                .filter(|token| !is_the_name(line.place(*token)))
                .map(|token| token.as_str())
                .filter(|token| has_heredoc || !token.trim_start().starts_with('#'));
            let before = tokens.len();
            tokens.extend(code);
            tokens.extend((tokens.len() > before).then_some("\n"));
        }
        let mut code = CodeDigest::of_tokens(tokens);
        let loaded = lines.iter().filter_map(|line| (self.style.load)(line.text));
        code.imports
            .extend(loaded.map(|path| ModuleImport::new(path, ImportedNames::Nothing)));
        if let (Some(first), Some(last)) = (lines.first(), lines.last()) {
            part.bytes = first.through(last).bytes;
        }
        let line = lines.first().map_or(1, |line| line.number);
        self.file.add(scope, part, code, line, Vec::new())
    }
}
