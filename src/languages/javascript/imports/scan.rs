//! What a JavaScript or TypeScript source names: in imports, in calls that import, and in strings.

use crate::{
    evidence::{RepoPath, text::pattern},
    languages::{
        Language,
        javascript::JavaScript,
        literal::string_value,
        outline::HOLE,
        reach::{Import, path_in},
        syntax::Node,
    },
};

/// Files of markup with scripts in them.
pub const COMPONENTS: [&str; 3] = ["vue", "svelte", "astro"];

/// `None` for a text that is too large or too deeply nested to read.
pub fn scan(file: &RepoPath, text: &str) -> Option<Vec<Import>> {
    match file.extension() {
        "snap" => Some(Vec::new()),
        extension if COMPONENTS.contains(&extension) => component(text),
        _ => script(file, text),
    }
}

fn component(text: &str) -> Option<Vec<Import>> {
    let scripts = pattern!(r#"(?s)<script(?:"[^"]*"|[^>"])*>(.*?)</script>|\A---(.*?)\n---"#);
    let mut found = Vec::new();
    for parts in scripts.captures_iter(text) {
        let code = parts.get(1).or(parts.get(2))?.as_str();
        found.extend(script(&RepoPath::new("script.ts"), code)?);
    }
    let linked = pattern!(r#"(?:src=|import\()["']([^"']+)"#).captures_iter(text);
    found.extend(linked.map(|link| Import::Word(link[1].into())));
    Some(found)
}

fn script(file: &RepoPath, text: &str) -> Option<Vec<Import>> {
    let syntax = JavaScript.parse(file, text)?;
    let mut found = Vec::from_iter(syntax.has_errors().then_some(Import::Computed));
    for node in syntax.root().descendants().filter(|node| node.is_named()) {
        match node.kind() {
            "string" | "template_string" => found.extend(string(node)),
            "call_expression" => found.extend(call(node)),
            "comment" => {
                let named = pattern!(
                    r#"<reference path=["']([^"']+)|@(?:jest|vitest)-environment +(\.\S+)"#
                );
                let path = named
                    .captures(node.text())
                    .and_then(|named| named.get(1).or(named.get(2)));
                found.extend(path.map(|path| Import::Word(format!("./{}", path.as_str()).into())));
            }
            _ => {}
        }
    }
    Some(found)
}

fn string(node: Node<'_>) -> Vec<Import> {
    let value = string_value(node);
    if node.role() == Some("source") {
        return vec![Import::Module(value.into())];
    }
    if node.ancestors().any(lists_what_is_not_loaded) {
        return Vec::new();
    }
    let value = value.replace(HOLE, "*");
    let value = match value.strip_prefix("<rootDir>").or(value.strip_prefix("*/")) {
        Some(rest) => format!("./{rest}"),
        None => value,
    };
    // A line for a shell may name a script.
    let is_a_command = pattern!(r"^(?:node|tsx|ts-node|bun|deno|npx|\*) ").is_match(&value);
    let words = value.split(|letter| is_a_command && letter == ' ');
    let mut found = Vec::from_iter(
        words
            .filter_map(path_in)
            .map(|path| Import::Path(path.into())),
    );
    if pattern!(r"^[\w@./~#$-]{2,200}$").is_match(&value) {
        found.push(Import::Word(value.into()));
    }
    found
}

/// Settings that name sources without running them.
fn lists_what_is_not_loaded(node: Node<'_>) -> bool {
    node.is("pair")
        && pattern!("^(?:coverage.*|collectCoverageFrom|testMatch|.*IgnorePatterns)$")
            .is_match(node.field_text("key"))
}

fn call(node: Node<'_>) -> Option<Import> {
    let function = node.field_text("function");
    let mut arguments = node.field("arguments")?.parts();
    if function.ends_with("join") || function.ends_with("path.resolve") || function == "resolve" {
        let strings = arguments.skip_while(|argument| !argument.is("string"));
        let parts = Vec::from_iter(
            strings
                .take_while(|part| part.is("string"))
                .map(string_value),
        );
        let path = format!("./{}", parts.join("/"));
        return path_in(&path).map(|path| Import::Path(path.into()));
    }
    if pattern!(r"^(?:import\.meta\.glob\w*|require\.context)$").is_match(function) {
        return Some(Import::Computed);
    }
    let imports = pattern!(
        r"^(?:import|require|(?:module\.)require|(?:require|import\.meta)\.resolve|(?:jest|vi)\.(?:requireActual|requireMock|importActual|importMock))$"
    );
    let first = arguments.next().filter(|_| imports.is_match(function))?;
    let name = first
        .is_any(&["string", "template_string"])
        .then(|| string_value(first));
    Some(match name.filter(|name| !name.contains(HOLE)) {
        Some(name) => Import::Module(name.into()),
        None => Import::Computed,
    })
}
