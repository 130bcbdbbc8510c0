//! jest, vitest, mocha and node's runner.

use super::{
    Index,
    titles::{Outline, Title},
    tokens::{HOLE, Language, Token, tokens},
};
use crate::evidence::{
    RepoPath,
    command::{Command, path_argument, quoted},
    text::pattern,
};

const GROUPS: [&str; 6] = [
    "describe",
    "xdescribe",
    "fdescribe",
    "suite",
    "context",
    "xcontext",
];
const TESTS: [&str; 7] = ["it", "xit", "fit", "test", "xtest", "specify", "xspecify"];
/// Modifiers whose arguments come before the call that has the title.
const CURRIED: [&str; 5] = ["each", "for", "skipIf", "runIf", "if"];
const MODIFIERS: [&str; 11] = [
    "skip",
    "only",
    "todo",
    "failing",
    "fails",
    "concurrent",
    "sequential",
    "serial",
    "parallel",
    "shuffle",
    "describe",
];

/// The file's `describe` and `test` calls, nested as their parentheses are.
pub fn outline(source: &str) -> Outline {
    let tokens = tokens(source, Language::JavaScript);
    let closers = closers(&tokens);
    let mut outline = Outline::default();
    let mut open: Vec<(usize, usize)> = Vec::new();
    for at in 0..tokens.len() {
        while open.pop_if(|(end, _)| *end < at).is_some() {}
        if let Some((title, parenthesis)) = call(&tokens, &closers, at) {
            let node = outline.push(Title {
                parent: open.last().map(|(_, node)| *node),
                ..title
            });
            open.extend(node.map(|node| (closers[parenthesis], node)));
        }
    }
    outline
}

/// For each `(`, the position of its `)`.
fn closers(tokens: &[Token<'_>]) -> Vec<usize> {
    let mut closers = vec![tokens.len(); tokens.len()];
    let mut open = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            Token::Mark('(') => open.push(at),
            Token::Mark(')') => open
                .pop()
                .into_iter()
                .for_each(|opener| closers[opener] = at),
            _ => {}
        }
    }
    closers
}

/// The call that starts at `start`, with the position of its `(`.
fn call(tokens: &[Token<'_>], closers: &[usize], start: usize) -> Option<(Title, usize)> {
    let Token::Word(function) = tokens[start] else {
        return None;
    };
    let mut title = Title {
        is_group: GROUPS.contains(&function),
        ..Title::default()
    };
    let before = start.checked_sub(1).map(|at| &tokens[at]);
    let is_method = before == Some(&Token::Mark('.'));
    // `t.test(...)` is a subtest.
    if !(title.is_group || TESTS.contains(&function))
        || before == Some(&Token::Word("function"))
        || (is_method && function != "test")
    {
        return None;
    }
    let (mut at, mut is_table) = (start + 1, false);
    while let [Token::Mark('.'), Token::Word(modifier), ..] = tokens.get(at..)? {
        at += 2;
        title.is_group |= *modifier == "describe";
        title.not_a_pass |= matches!(*modifier, "todo" | "failing" | "fails");
        if CURRIED.contains(modifier) {
            is_table |= matches!(*modifier, "each" | "for");
            // Type arguments may come before the table.
            at += tokens
                .get(at..)?
                .iter()
                .take(64)
                .position(|token| matches!(token, Token::Mark('(') | Token::Text(_)))?;
            at = 1 + if tokens[at] == Token::Mark('(') {
                closers[at]
            } else {
                at
            };
        } else if !MODIFIERS.contains(modifier) {
            return None;
        }
    }
    let [Token::Mark('('), arguments @ ..] =
        tokens.get(at..closers.get(at)?.saturating_add(1).min(tokens.len()))?
    else {
        return None;
    };
    let (written, has_more) = first_argument(arguments)?;
    // `pattern.test(text)` has one argument.
    if !has_more && (is_method || written.starts_with(HOLE)) {
        return None;
    }
    let placeholders = pattern!(r"%[psdifjoO#$]|\$[A-Za-z0-9_#]+(\.[A-Za-z0-9_]+)*");
    title.pattern = if is_table {
        placeholders.replace_all(&written, "\0").replace("%%", "%")
    } else {
        written.clone()
    };
    Some((Title { written, ..title }, at))
}

/// The title, with a hole for whatever is not a string, and whether another argument follows.
fn first_argument(arguments: &[Token<'_>]) -> Option<(String, bool)> {
    let mut title = String::new();
    let mut depth = 0;
    for token in arguments.iter().take(200) {
        match token {
            Token::Mark(end @ (',' | ')')) if depth == 0 => return Some((title, *end == ',')),
            Token::Text(text) if depth == 0 => title += text,
            Token::Mark('+') if depth == 0 => {}
            other => {
                depth += i32::from(matches!(other, Token::Mark('(' | '[' | '{')))
                    - i32::from(matches!(other, Token::Mark(')' | ']' | '}')));
                if !title.ends_with(HOLE) {
                    title.push(HOLE);
                }
            }
        }
    }
    None
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Framework {
    Vitest,
    Jest,
    Mocha,
    Node,
}

/// The runner that the file imports, or else the one that the nearest package.json names.
fn framework<'a>(index: &Index<'a>, file: &RepoPath) -> (Option<Framework>, &'a str) {
    let named = |text: &str, pattern: &regex::Regex| match &pattern.captures(text)?[1] {
        "vitest" => Some(Framework::Vitest),
        "mocha" => Some(Framework::Mocha),
        name if name.starts_with("node") => Some(Framework::Node),
        _ => Some(Framework::Jest),
    };
    let manifests = index.above(file, &["package.json"]);
    let configured = manifests.iter().find_map(|manifest| {
        let text = index
            .caches
            .manifests
            .get(manifest.as_str(), || index.text(manifest));
        let in_script =
            pattern!(r#""test"\s*:\s*"[^\n]*?\b(vitest|jest|mocha|node [^\n]*--test)\b"#);
        Some((
            named(&text, in_script)
                .or_else(|| named(&text, pattern!(r#""(vitest|jest|mocha)"\s*:"#)))?,
            manifest.folder(),
        ))
    });
    let imported = named(
        &index.text(file),
        pattern!(r#"(?:from|require\()\s*['"](node:test|vitest|@jest/globals)['"]"#),
    );
    let nearest = manifests.first().map_or("", |manifest| manifest.folder());
    (
        imported.or(configured.map(|(framework, _)| framework)),
        configured.map_or(nearest, |(_, folder)| folder),
    )
}

pub fn reproduce(index: &Index<'_>, file: &RepoPath, case: Option<&str>) -> Command {
    let (framework, folder) = framework(index, file);
    let (program, option) = match framework {
        Some(Framework::Vitest) => ("npx vitest run", "-t "),
        Some(Framework::Jest) => ("npx jest --runTestsByPath", "-t "),
        Some(Framework::Mocha) => ("npx mocha", "--grep "),
        Some(Framework::Node) => ("node --test", "--test-name-pattern="),
        None => ("npm test --", ""),
    };
    let path = path_argument(file.within(folder).unwrap_or_default());
    let command = match (case, framework) {
        // Node tries the pattern on each test's own title, and runs the subtests of a match.
        (Some(case), Some(Framework::Node)) => Command::new(format!(
            "{program} {option}{} {path}",
            quoted(&index.outline(file).own_titles_regex(case))
        )),
        (Some(case), Some(_)) => Command::new(format!("{program} {path} {option}"))
            .listing(index.outline(file).regex(case), "|"),
        _ => Command::new(program).on(path),
    };
    command.in_folder(folder)
}
