//! What a glance at a source shows of its names, in the languages that use them with no import of
//! their file.

use std::collections::BTreeSet;

use claimgate_model::evidence::{RepoPath, text::pattern};

/// The package or namespace that a source says it is in.
pub fn namespace_of(_: &RepoPath, text: &str) -> Option<String> {
    let found = pattern!(r"(?m-u)^(?:package|namespace)[ \t]+([\w.\\]+)").captures(text)?;
    Some(found[1].to_owned())
}

/// Where a project's global imports are kept.
pub fn may_import_for_all(file: &RepoPath) -> bool {
    file.extension() == "csproj" || pattern!("Usings?$|Imports$|^Globals?$").is_match(file.stem())
}

/// Whether a text is in a namespace or below it, imports it whole, or spells out this name of it.
pub fn brings_in(text: &str, namespace: &str, name: &str) -> bool {
    text.match_indices(namespace).any(|(at, _)| {
        let (before, after) = (&text[..at], &text[at + namespace.len()..]);
        match after.strip_prefix(['.', '\\']) {
            Some(inner) => {
                inner.starts_with(name)
                    || inner.starts_with(['*', '{'])
                    || before.ends_with("namespace ")
            }
            None => !after.starts_with(char::is_alphanumeric),
        }
    })
}

/// The names after the words with which languages declare a type or a function.
pub fn declared_names(_: &RepoPath, text: &str) -> BTreeSet<String> {
    let declaration = pattern!(
        r"(?-u)\b(?:class|interface|enum|record|struct|object|trait|module|fun|function|def|val|var|typealias)\s+(?:(?:class|interface|struct)\s+)?(?:<[\w\s,.:?<>]*>\s*)?(?:[\w<>?*]+(?:\.|::))*(\w+)"
    );
    let found = declaration.captures_iter(text);
    found.map(|found| found[1].to_owned()).collect()
}
