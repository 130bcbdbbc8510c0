//! Paths inside the repository.

use std::{borrow::Borrow, fmt, sync::Arc};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A path relative to the repository's root, with forward slashes.
#[derive(
    Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema,
)]
#[serde(transparent)]
pub struct RepoPath(Arc<str>);

impl RepoPath {
    /// The path as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

#[doc(hidden)]
impl RepoPath {
    /// A path exactly as git gives it.
    pub fn new(path: &str) -> Self {
        Self(path.into())
    }

    /// A path in git's own bytes.
    pub fn from_git(path: &[u8]) -> Self {
        Self::from_git_in("", path)
    }

    /// A name in git's own bytes, after `prefix`. A byte that is not UTF-8 becomes the replacement
    /// character and two hexadecimal digits, so that no two names become one.
    pub fn from_git_in(prefix: &str, name: &[u8]) -> Self {
        let mut text = String::with_capacity(prefix.len() + name.len());
        text.push_str(prefix);
        for chunk in name.utf8_chunks() {
            let mut valid = chunk.valid();
            // Text that reads like such a byte is spelled out as well.
            while let Some((before, _, _)) = split_at_escape(valid) {
                text.push_str(before);
                push_escaped(&mut text, ESCAPE.as_bytes());
                valid = &valid[before.len() + ESCAPE.len()..];
            }
            text.push_str(valid);
            push_escaped(&mut text, chunk.invalid());
        }
        Self(text.into())
    }

    /// The bytes that git and the file system know this path by.
    pub fn to_git(&self) -> Vec<u8> {
        let (mut bytes, mut rest) = (Vec::new(), self.as_str());
        while let Some((before, byte, after)) = split_at_escape(rest) {
            bytes.extend(before.bytes().chain([byte]));
            rest = after;
        }
        bytes.extend(rest.bytes());
        bytes
    }

    /// A path as a person types it. `None` when it is absolute or leaves the repository.
    pub fn typed(text: &str) -> Option<Self> {
        if is_absolute(text) {
            return None;
        }
        let mut kept = Vec::new();
        for segment in text.split(['/', '\\']) {
            match segment {
                "" | "." => {}
                ".." => {
                    kept.pop()?;
                }
                name => kept.push(name),
            }
        }
        Some(Self(kept.join("/").into()))
    }

    /// `relative`, seen from `folder`.
    pub fn joined(folder: &str, relative: &str) -> Option<Self> {
        Self::typed(&format!("./{folder}/{relative}"))
    }

    /// The containing folder; empty at the root.
    pub fn folder(&self) -> &str {
        around_last(b'/', &self.0).map_or("", |(folder, _)| folder)
    }

    /// The containing folders, nearest first, ending with the root.
    pub fn folders(&self) -> impl Iterator<Item = &str> {
        let slashes = self.0.rmatch_indices('/');
        slashes.map(|(at, _)| &self.0[..at]).chain([""])
    }

    pub fn name(&self) -> &str {
        around_last(b'/', &self.0).map_or(&self.0, |(_, name)| name)
    }

    pub fn stem(&self) -> &str {
        let name = self.name();
        around_last(b'.', name).map_or(name, |(stem, _)| stem)
    }

    pub fn extension(&self) -> &str {
        around_last(b'.', self.name()).map_or("", |(_, end)| end)
    }

    /// What follows `folder/`, when the path is inside that folder.
    pub fn within(&self, folder: &str) -> Option<&str> {
        if folder.is_empty() {
            return Some(&self.0);
        }
        self.0.strip_prefix(folder)?.strip_prefix('/')
    }
}

/// Like `rsplit_once` for an ASCII character, and several times as quick on text this short.
fn around_last(separator: u8, text: &str) -> Option<(&str, &str)> {
    let at = text.bytes().rposition(|byte| byte == separator)?;
    Some((&text[..at], &text[at + 1..]))
}

const ESCAPE: &str = "\u{FFFD}";

fn push_escaped(text: &mut String, bytes: &[u8]) {
    text.extend(bytes.iter().map(|byte| format!("{ESCAPE}{byte:02X}")));
}

/// What precedes the first escaped byte, that byte, and what follows it.
fn split_at_escape(text: &str) -> Option<(&str, u8, &str)> {
    if text.is_ascii() {
        return None;
    }
    text.match_indices(ESCAPE).find_map(|(start, _)| {
        let (digits, after) = text[start + ESCAPE.len()..].split_at_checked(2)?;
        let byte = u8::from_str_radix(digits, 16).ok()?;
        (!byte.is_ascii()).then_some((&text[..start], byte, after))
    })
}

/// Whether a path is absolute on Unix or on Windows.
pub fn is_absolute(path: &str) -> bool {
    matches!(
        path.as_bytes(),
        [b'/' | b'\\', ..] | [_, b':', b'/' | b'\\', ..]
    )
}

impl Borrow<str> for RepoPath {
    fn borrow(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for RepoPath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::RepoPath;

    #[test]
    fn every_name_keeps_its_bytes() {
        let pieces: [&[u8]; 7] = [
            b"\xe9",
            b"\xef",
            "\u{FFFD}".as_bytes(),
            b"E9",
            b"e",
            b"9",
            b"/",
        ];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let pick = |_| pieces[random.usize(..pieces.len())];
            let name = Vec::from_iter((0..6).map(pick)).concat();
            assert_eq!(RepoPath::from_git(&name).to_git(), name);
        }
    }

    #[test]
    fn text_is_left_as_it_is() {
        for name in ["caf\u{e9}/a.py", "caf\u{FFFD}.py"] {
            assert_eq!(RepoPath::from_git(name.as_bytes()).as_str(), name);
        }
    }
}
