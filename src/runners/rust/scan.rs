//! The modules and tests that one Rust file declares.

use crate::runners::tokens::{
    Language, Token,
    Token::{Mark, Text, Word},
    tokens,
};

/// `mod name;`, whose body is in another file.
pub struct Module {
    /// The inline modules around it.
    pub around: Vec<String>,
    pub name: String,
    /// Its `#[path]`.
    pub path: Option<String>,
}

pub struct Test {
    /// With the inline modules around it.
    pub name: String,
    /// A macro may turn it into a module of instances.
    pub is_generated: bool,
    pub is_ignored: bool,
}

#[derive(Default)]
pub struct Scan {
    pub modules: Vec<Module>,
    pub tests: Vec<Test>,
    pub has_doc_tests: bool,
}

/// What the attributes before an item say.
#[derive(Default)]
struct Attributes {
    paths: Vec<String>,
    is_test: bool,
    is_ignored: bool,
    is_generated: bool,
    /// A path applies only under a condition, so the usual file may be used too.
    is_conditional: bool,
}

impl Attributes {
    fn read(&mut self, attribute: &[Token<'_>]) {
        let head = attribute
            .split(|token| matches!(token, Mark('(' | '=')))
            .next()
            .unwrap_or_default();
        match head.last() {
            Some(Word("test")) => self.is_test = true,
            Some(Word("ignore")) => self.is_ignored = true,
            Some(Word(name)) if name.contains("test") || *name == "quickcheck" => {
                (self.is_test, self.is_generated) = (true, true)
            }
            _ => {}
        }
        for window in attribute.windows(3) {
            if let [Word("path"), Mark('='), Text(path)] = window {
                self.paths.push(path.clone());
                self.is_conditional |= head != [Word("path")];
            }
        }
    }
}

const MAX_DEPTH: usize = 64;

pub fn scan(source: &str) -> Scan {
    let is_doc_fence = |line: &str| {
        line.trim_start()
            .strip_prefix("//")
            .is_some_and(|doc| doc.starts_with(['/', '!']) && doc.contains("```"))
    };
    let mut scan = Scan {
        has_doc_tests: source.lines().any(is_doc_fence),
        ..Scan::default()
    };
    let tokens = tokens(source, Language::Rust);
    let mut inline: Vec<(usize, String)> = Vec::new();
    let (mut depth, mut attributes) = (0_usize, Attributes::default());
    let mut rest = &tokens[..];
    while let Some((first, after)) = rest.split_first() {
        let around = || inline.iter().map(|(_, name)| name.clone());
        match (first, after) {
            (Mark('#'), [Mark('['), ..]) => {
                let mut open = 0;
                let length = after.iter().position(|token| {
                    open += i32::from(*token == Mark('[')) - i32::from(*token == Mark(']'));
                    open == 0
                });
                let (attribute, after) = after.split_at(length.unwrap_or(after.len()));
                attributes.read(&attribute[1..]);
                rest = after;
                continue;
            }
            (Word("mod"), [Word(name), Mark(';'), ..]) => {
                let usual =
                    (attributes.paths.is_empty() || attributes.is_conditional).then_some(None);
                let paths = attributes.paths.drain(..).map(Some).chain(usual);
                scan.modules.extend(paths.map(|path| Module {
                    around: around().collect(),
                    name: name.to_string(),
                    path,
                }));
            }
            (Word("mod"), [Word(name), Mark('{'), ..]) if inline.len() < MAX_DEPTH => {
                inline.push((depth, name.to_string()))
            }
            (Word("fn"), [Word(name), ..]) if attributes.is_test => {
                let name = around()
                    .chain([name.to_string()])
                    .collect::<Vec<_>>()
                    .join("::");
                scan.tests.push(Test {
                    name,
                    is_generated: attributes.is_generated,
                    is_ignored: attributes.is_ignored,
                });
            }
            (Mark('{'), _) => depth += 1,
            (Mark('}'), _) => {
                depth = depth.saturating_sub(1);
                inline.pop_if(|(opened, _)| *opened == depth);
            }
            _ => {}
        }
        if matches!(first, Mark('{' | '}' | ';') | Word("fn")) {
            attributes = Attributes::default();
        }
        rest = after;
    }
    scan
}
