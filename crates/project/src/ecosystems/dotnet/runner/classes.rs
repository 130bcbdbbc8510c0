//! The classes and test methods of a C# file, and how reports name them.

use std::sync::Arc;

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use crate::{
    outline::Kind,
    runner::{NameSegment, RunnerView},
};

#[derive(Default)]
pub struct CSharpClasses {
    pub classes: Vec<CSharpClass>,
    /// Some class is run with arguments, which then stand between its name and its methods'.
    pub has_arguments: bool,
    methods: HashSet<String>,
    by_display_name: HashMap<String, Vec<String>>,
}

pub struct CSharpClass {
    /// Among the definitions of the outline, as are its `methods`.
    pub position: usize,
    pub methods: Vec<usize>,
    pub namespace: Vec<String>,
    /// The classes around it, and then its own name.
    pub path: Vec<String>,
}

impl CSharpClass {
    pub fn full_name(&self) -> String {
        let nested = self.path.join("+");
        self.namespace.iter().chain([&nested]).join(".")
    }
}

impl CSharpClasses {
    pub fn of(repository: &RunnerView<'_>, file: &RepoPath) -> Arc<Self> {
        repository.per_file(file, Self::read)
    }

    fn read(repository: &RunnerView<'_>, file: &RepoPath) -> Self {
        let (outline, text) = (repository.outline(file), repository.text(file));
        let namespaces = namespaces(&text);
        let mut source = Self {
            has_arguments: pattern!(r"TestFixture(Source)?\(").is_match(&text),
            ..Self::default()
        };
        for (position, definition) in outline.definitions.iter().enumerate() {
            let name = definition.name.clone();
            if definition.kind == Kind::Group {
                let path = outline.names(position).into_iter().map(String::from);
                source.classes.push(CSharpClass {
                    position,
                    methods: Vec::new(),
                    namespace: namespace_at(&namespaces, definition.span.bytes.start),
                    path: path.collect(),
                });
                continue;
            }
            let mut classes = source.classes.iter_mut();
            if let Some(class) = classes.rfind(|class| Some(class.position) == definition.parent) {
                class.methods.push(position);
            }
            if let Some(shown) = &definition.display_name {
                let namesakes = source.by_display_name.entry(shown.clone());
                namesakes.or_default().push(name.clone());
            }
            source.methods.insert(name);
        }
        source
    }

    /// The class with this full name.
    pub fn class_named(&self, parts: &[NameSegment<'_>]) -> Option<&CSharpClass> {
        self.classes.iter().find(|class| {
            let own = class.namespace.iter().chain(&class.path);
            own.eq(parts.iter().map(|part| &*part.base))
        })
    }

    /// The method of a reported name, which is a method or a display name, perhaps with arguments.
    pub fn method_behind(&self, reported: &str) -> Option<&str> {
        let cuts = reported.rmatch_indices(['(', '<']).map(|(cut, _)| cut);
        [reported.len()].into_iter().chain(cuts).find_map(|end| {
            let name = reported[..end].trim_end();
            self.methods
                .get(name)
                .map(String::as_str)
                .or_else(|| self.method_shown_as(name))
        })
    }

    /// The one method with this display name.
    pub fn method_shown_as(&self, shown: &str) -> Option<&str> {
        match self.by_display_name.get(shown)?.as_slice() {
            [only] if !self.methods.contains(shown) => Some(only),
            _ => None,
        }
    }
}

/// The parts of `Namespace.Class<T>(1.5)+Nested`, whose arguments may hold any character.
pub fn split(class: &str) -> Vec<NameSegment<'_>> {
    let part = pattern!(r#"(?:[^.+<(\[]+|<[^(+]*>|\[[^+]*\]|\((?:"(?:\\.|[^"\\])*"|[^"])*\))+"#);
    let parts = part.find_iter(class).map(|found| found.as_str());
    parts
        .map(|text| NameSegment::with_parameters(text, &['<', '(', '[', '`']))
        .collect()
}

/// A declaration such as `namespace Shop.Tests`.
struct NamespaceSpan<'a> {
    name: &'a str,
    start: usize,
    end: usize,
}

/// Namespaces nest with their braces. One without braces lasts to the end of the file.
fn namespaces(text: &str) -> Vec<NamespaceSpan<'_>> {
    let token = pattern!(
        r#"(?sx) //[^\n]* | /\*.*?\*/ | """.*?""" | @\$?"(?:""|[^"])*" | "(?:\\.|[^"\\\n])*" | '(?:\\.|[^'\\\n])+'
           | (?-u:\b)namespace\s+([^\s{;/]+) | [{}]"#
    );
    let mut all: Vec<NamespaceSpan<'_>> = Vec::new();
    let (mut open, mut declared) = (Vec::new(), None);
    for found in token.captures_iter(text) {
        let (whole, end) = (found.get_match(), text.len());
        match (found.get(1), whole.as_str()) {
            (Some(name), _) => {
                declared =
                    (!text[whole.end()..].trim_start().starts_with(';')).then_some(all.len());
                all.push(NamespaceSpan {
                    name: name.as_str(),
                    start: whole.start(),
                    end,
                });
            }
            (_, "{") => open.push(declared.take()),
            (_, "}") => {
                if let Some(closed) = open.pop().flatten() {
                    all[closed].end = whole.end();
                }
            }
            _ => {}
        }
    }
    all
}

fn namespace_at(all: &[NamespaceSpan<'_>], byte: usize) -> Vec<String> {
    let around = all
        .iter()
        .filter(|one| (one.start..one.end).contains(&byte));
    let parts = around.flat_map(|one| one.name.split('.'));
    parts
        .map(|part| part.trim_start_matches('@').into())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_namespace_ends_with_its_brace() {
        let text = "namespace A { /* } */ namespace B.C { \"}\" x } y } namespace D { z }";
        let at = |letter| namespace_at(&namespaces(text), text.rfind(letter).unwrap()).join(".");
        assert_eq!([at('x'), at('y'), at('z')], ["A.B.C", "A", "D"]);
    }

    #[test]
    fn arguments_do_not_split_a_class() {
        let parts = split(r#"A.B<C.D>("x.y)", 1.5)+E`1"#);
        assert_eq!(
            Vec::from_iter(parts.iter().map(|part| &*part.base)),
            ["A", "B", "E"]
        );
    }
}
