//! The text of a glob: its limits, its alternatives and its literal parts.

use globset::{GlobBuilder, GlobMatcher};

pub const GLOB_CHARACTERS: [char; 4] = ['*', '?', '[', '{'];
const MAX_BYTES: usize = 16_384;
const MAX_NESTING: usize = 32;
/// Past this many, braces are read as if they could hold anything.
const MAX_ALTERNATIVES: usize = 256;

#[derive(Debug, thiserror::Error)]
pub enum GlobError {
    #[error("a glob of {0} bytes is above the limit of {MAX_BYTES}; split it into several")]
    TooLong(usize),
    #[error("a glob's braces are nested deeper than the limit of {MAX_NESTING}")]
    TooDeep,
    #[error(transparent)]
    Malformed(#[from] globset::Error),
}

/// Compiles a glob in which `*` stays within one folder.
pub fn glob(pattern: &str) -> Result<GlobMatcher, GlobError> {
    ensure_within_limits(pattern)?;
    let glob = GlobBuilder::new(pattern).literal_separator(true).build()?;
    Ok(glob.compile_matcher())
}

/// Past these limits, compiling a glob would panic.
pub fn ensure_within_limits(pattern: &str) -> Result<(), GlobError> {
    if pattern.len() > MAX_BYTES {
        return Err(GlobError::TooLong(pattern.len()));
    }
    let mut depth = 0_usize;
    for (_, character) in outside_classes(pattern) {
        match character {
            '{' if depth == MAX_NESTING => return Err(GlobError::TooDeep),
            '{' => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    Ok(())
}

/// The characters of a glob with their positions. Of a class like `[a-z]`, only its `[` is given.
fn outside_classes(pattern: &str) -> impl Iterator<Item = (usize, char)> {
    let mut characters = pattern.char_indices().peekable();
    std::iter::from_fn(move || {
        let (position, character) = characters.next()?;
        if character == '[' {
            characters.next_if(|(_, next)| matches!(next, '!' | '^'));
            // The first member may itself be `]`.
            characters.next();
            characters.find(|(_, next)| *next == ']');
        }
        Some((position, character))
    })
}

/// What precedes the glob's first special character.
pub fn literal_start(pattern: &str) -> &str {
    &pattern[..pattern.find(GLOB_CHARACTERS).unwrap_or(pattern.len())]
}

/// Globs without braces that together match at least what `pattern` does.
pub fn alternatives(pattern: &str) -> Vec<String> {
    let (mut plain, mut waiting) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(next) = waiting.pop() {
        match open_first_braces(&next) {
            Some(opened) => waiting.extend(opened),
            None => plain.push(next),
        }
        if plain.len() + waiting.len() > MAX_ALTERNATIVES {
            let start = literal_start(pattern);
            let folder = &start[..start.rfind('/').map_or(0, |slash| slash + 1)];
            return vec![format!("{folder}**")];
        }
    }
    plain
}

/// `a{b,c}d` is `abd` and `acd`. `None` when there are no braces, or they are not closed.
fn open_first_braces(pattern: &str) -> Option<Vec<String>> {
    let mut characters = outside_classes(pattern);
    let (open, _) = characters.find(|(_, character)| *character == '{')?;
    let (mut choices, mut start, mut depth) = (Vec::new(), open + 1, 0);
    for (position, character) in characters {
        if depth == 0 && matches!(character, ',' | '}') {
            choices.push(&pattern[start..position]);
            start = position + 1;
        }
        match character {
            '{' => depth += 1,
            '}' if depth > 0 => depth -= 1,
            '}' => {
                let (before, after) = (&pattern[..open], &pattern[start..]);
                let first = choices.iter().take(MAX_ALTERNATIVES + 1);
                return Some(first.map(|it| format!("{before}{it}{after}")).collect());
            }
            _ => {}
        }
    }
    None
}

/// Texts that `/PATH/` holds for every path that this glob, which has no braces, matches.
pub fn literal_parts(pattern: &str) -> Vec<String> {
    // `**/` may stand for nothing, slash included.
    let pattern = format!("/{pattern}/").replace("**/", "*");
    let plain = outside_classes(&pattern).map(|(_, character)| character);
    let plain: String = plain.collect();
    plain.split(GLOB_CHARACTERS).map(String::from).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn braces_are_opened_but_not_inside_a_class() {
        let mut opened = alternatives("{a,b/{c,d}}[{,]x");
        opened.sort();
        assert_eq!(opened, ["a[{,]x", "b/c[{,]x", "b/d[{,]x"]);
        assert_eq!(
            alternatives(&format!("src/x{}", "{a,b}".repeat(40))),
            ["src/**"]
        );
    }

    #[test]
    fn the_largest_globs_compile_and_larger_ones_are_refused() {
        for piece in ["*a", "?", "**/a/", "[^a]", "{a,*}", "é"] {
            assert!(
                glob(&piece.repeat(MAX_BYTES / piece.len())).is_ok(),
                "{piece}"
            );
            let refusal = glob(&piece.repeat(MAX_BYTES + 1)).unwrap_err();
            assert!(refusal.to_string().contains("limit of 16384"));
        }
        let nested = |depth| format!("{}b{}", "{a,*".repeat(depth), "}".repeat(depth));
        assert!(glob(&nested(MAX_NESTING)).is_ok());
        assert!(matches!(
            glob(&nested(MAX_NESTING + 1)),
            Err(GlobError::TooDeep)
        ));
    }
}
