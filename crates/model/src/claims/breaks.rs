//! A break: a small edit that would make a promise false.

use std::ops::Range;

use serde::Serialize;

use crate::evidence::{Fingerprint, RepoPath, text::common_ends};

/// The longest `replace` and `with` that a break may have.
pub(super) const MAX_BREAK_BYTES: usize = 4000;
/// A longer edit would not be read as one way to break one promise.
const MOST_DERIVED_LINES: usize = 12;

/// Its texts have `\n` for every line end.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Break {
    pub file: RepoPath,
    pub replace: String,
    pub with: String,
}

/// Why a break does not fit its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum BreakMismatch {
    #[error("its `replace` text is not in the file")]
    Absent,
    #[error("its `replace` text is in the file more than once")]
    Repeated,
}

impl Break {
    pub fn new(file: RepoPath, replace: &str, with: &str) -> Self {
        Self {
            file,
            replace: replace.replace("\r\n", "\n"),
            with: with.replace("\r\n", "\n"),
        }
    }

    /// The break that turns `sound` into `edited`, in whole lines. `None` when they are equal, or
    /// differ over too many lines.
    pub fn between(file: RepoPath, sound: &str, edited: &str) -> Option<Self> {
        let [sound, edited] = [sound, edited].map(|text| text.replace("\r\n", "\n"));
        let [old, new] = [&sound, &edited].map(|text| Vec::from_iter(text.split_inclusive('\n')));
        let (mut before, mut after) = common_ends(&old, &new);
        loop {
            let [was, is] = [&old, &new].map(|lines| &lines[before..lines.len() - after]);
            if sound == edited || was.len().max(is.len()) > MOST_DERIVED_LINES {
                return None;
            }
            let (was, is) = (was.concat(), is.concat());
            let fitting = [(was.trim(), is.trim()), (&*was, &*is)]
                .into_iter()
                .find_map(|(was, is)| {
                    let edit = Self::new(file.clone(), was, is);
                    let fits = edit
                        .applied_to(sound.as_bytes())
                        .is_ok_and(|it| it == edited.as_bytes());
                    fits.then_some(edit)
                });
            // An insertion, or a line that occurs twice, needs its neighbours.
            match (fitting, before, after) {
                (Some(edit), ..) => return Some(edit),
                (None, 0, 0) => return None,
                (None, 0, _) => after -= 1,
                (None, ..) => before -= 1,
            }
        }
    }

    /// Names the break in the ledger.
    pub fn id(&self) -> Fingerprint {
        Fingerprint::of(format!("{}\0{}\0{}", self.file, self.replace, self.with))
    }

    /// Where `replace` is in a file, whichever line ends that has.
    pub fn place_in(&self, content: &[u8]) -> Result<Range<usize>, BreakMismatch> {
        let pattern = regex::escape(&self.replace).replace('\n', "\r?\n");
        let pattern = regex::bytes::Regex::new(&pattern).map_err(|_| BreakMismatch::Absent)?;
        let first = pattern.find(content).filter(|it| !it.is_empty());
        let first = first.ok_or(BreakMismatch::Absent)?;
        // A text that starts with a line end is also found at the `\n` of its own `\r\n`.
        let next = first.start() + 1 + usize::from(first.as_bytes().starts_with(b"\r\n"));
        match pattern.find_at(content, next) {
            Some(_) => Err(BreakMismatch::Repeated),
            None => Ok(first.range()),
        }
    }

    pub fn applied_to(&self, content: &[u8]) -> Result<Vec<u8>, BreakMismatch> {
        let place = self.place_in(content)?;
        let with = match memchr::memmem::find(content, b"\r\n") {
            Some(_) => self.with.replace('\n', "\r\n"),
            None => self.with.clone(),
        };
        Ok([
            &content[..place.start],
            with.as_bytes(),
            &content[place.end..],
        ]
        .concat())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn applied(replace: &str, with: &str, content: &str) -> Result<String, BreakMismatch> {
        let edit = Break::new(RepoPath::new("a.py"), replace, with);
        Ok(String::from_utf8(edit.applied_to(content.as_bytes())?).unwrap())
    }

    #[test]
    fn the_text_must_be_there_once_line_ends_aside() {
        assert_eq!(
            applied("a(\nb", "c\nd", "x\r\na(\r\nb\r\n").unwrap(),
            "x\r\nc\r\nd\r\n"
        );
        assert_eq!(applied("\r\nb", "", "a\r\nb").unwrap(), "a");
        assert_eq!(
            applied("é.", "$0", "\u{feff}é. éa").unwrap(),
            "\u{feff}$0 éa"
        );
        assert_eq!(applied("aa", "", "aaa"), Err(BreakMismatch::Repeated));
        assert_eq!(applied("b", "", "aaa"), Err(BreakMismatch::Absent));
    }

    #[test]
    fn an_edit_becomes_the_smallest_break_of_whole_lines() {
        let sound = "def f():\n    if a:\n        return 0\n    if b:\n        return 0\n";
        let between = |edited: &str| {
            let edit = Break::between(RepoPath::new("a.py"), sound, edited)?;
            assert_eq!(
                edit.applied_to(sound.as_bytes()).unwrap(),
                edited.as_bytes()
            );
            Some((edit.replace, edit.with))
        };
        assert_eq!(
            between(&sound.replace("if a", "if 0")).unwrap(),
            ("if a:".into(), "if 0:".into())
        );
        assert_eq!(
            between(&sound.replacen("n 0", "n 1", 1)).unwrap().0,
            "if a:\n        return 0"
        );
        assert_eq!(
            between(&sound.replace("():\n", "():\n    return\n"))
                .unwrap()
                .0,
            "def f():"
        );
        assert!(between(&format!("import x\n{sound}")).is_some() && between("").is_some());
        assert_eq!(between(sound), None);
        assert_eq!(between(&"pass\n".repeat(13)), None);
    }
}
