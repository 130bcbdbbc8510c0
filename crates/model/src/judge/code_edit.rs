//! One edit as a reviewer sees it: a true diff, which says how much it leaves out.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use similar::{Algorithm, DiffOp, DiffTag};

use crate::evidence::{
    RepoPath,
    text::{common_ends, counted},
};

const MOST_LINES: usize = 200;
/// A longer line is shown from shortly before the place where it changes.
const SHORT_LINE: usize = 160;
const CONTEXT_BYTES: usize = 40;
const LONGEST_LINE: usize = 1000;
/// Aligning lines can take quadratic time. More than these are shown as removed and added.
const MOST_ALIGNED_LINES: usize = 5000;

/// A line of a file, with its number.
pub type NumberedLine<'a> = (u64, &'a str);

/// The changed lines of one piece of code, data or prose.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
pub struct CodeEdit {
    pub file: RepoPath,
    /// The first changed line.
    pub line: u64,
    /// What the piece is, such as `fixture till`.
    pub label: String,
    /// Each line starts with `-`, `+` or a space.
    pub diff: Vec<String>,
    /// The changed lines that `diff` has no room for.
    #[serde(default)]
    pub more_lines: usize,
}

/// The lines of a text that starts at line `first`.
pub fn numbered_lines(first: u64, text: &str) -> Vec<NumberedLine<'_>> {
    (first..).zip(text.lines()).collect()
}

impl CodeEdit {
    pub fn between(
        file: &RepoPath,
        label: &str,
        old: &[NumberedLine<'_>],
        new: &[NumberedLine<'_>],
    ) -> Self {
        let [was, is] = [old, new].map(|lines| Vec::from_iter(lines.iter().map(|line| line.1)));
        let operations = aligned(&was, &is);
        let first = operations.iter().find(|step| step.tag() != DiffTag::Equal);
        let start = first.map_or(0, |first| first.new_range().start);
        let line = new.get(start).or(new.last()).or(old.first());
        let mut diff = Vec::new();
        for hunk in similar::group_diff_ops(operations.clone(), 1) {
            diff.extend((!diff.is_empty()).then(|| " …".to_owned()));
            for step in hunk {
                let (removed, added) = (&was[step.old_range()], &is[step.new_range()]);
                if step.tag() == DiffTag::Equal {
                    diff.extend(added.iter().map(|line| context(line)));
                    continue;
                }
                for (sign, lines, others) in [('-', removed, added), ('+', added, removed)] {
                    for (at, line) in lines.iter().enumerate() {
                        let part = changed_part(line, others.get(at).unwrap_or(&""));
                        diff.push(format!("{sign}{part}"));
                    }
                }
            }
        }
        let rest = diff.split_off(diff.len().min(MOST_LINES));
        Self {
            file: file.clone(),
            line: line.map_or(1, |line| line.0),
            label: label.into(),
            diff,
            more_lines: rest.iter().filter(|line| is_a_change(line)).count(),
        }
    }

    /// Code that is as it was, and that counts for another reason, which the label gives.
    pub fn unchanged(file: &RepoPath, label: &str, lines: &[NumberedLine<'_>]) -> Self {
        let mut edit = Self::between(file, label, &[], lines);
        edit.diff
            .iter_mut()
            .for_each(|line| line.replace_range(..1, " "));
        edit
    }

    pub fn changed_lines(&self) -> usize {
        let shown = self.diff.iter().filter(|line| is_a_change(line));
        shown.count().saturating_add(self.more_lines)
    }
}

fn is_a_change(line: &str) -> bool {
    line.starts_with(['-', '+'])
}

fn aligned(old: &[&str], new: &[&str]) -> Vec<DiffOp> {
    let (start, end) = common_ends(old, new);
    let (old_len, new_len) = (old.len() - start - end, new.len() - start - end);
    if old_len.max(new_len) <= MOST_ALIGNED_LINES {
        return similar::capture_diff_slices(Algorithm::Patience, old, new);
    }
    vec![DiffOp::Replace {
        old_index: start,
        old_len,
        new_index: start,
        new_len,
    }]
}

fn context(line: &str) -> String {
    let end = line.floor_char_boundary(SHORT_LINE);
    let cut = if end < line.len() { "…" } else { "" };
    format!(" {}{cut}", &line[..end])
}

/// A long line without the start and the end that it shares with the `other` that it replaces.
fn changed_part(line: &str, other: &str) -> String {
    if line.len() <= SHORT_LINE {
        return line.into();
    }
    let (same_start, same_end) = common_ends(line.as_bytes(), other.as_bytes());
    let start = line.floor_char_boundary(same_start.saturating_sub(CONTEXT_BYTES));
    let end = line.floor_char_boundary(line.len() - same_end + CONTEXT_BYTES);
    let room = line.floor_char_boundary(start + LONGEST_LINE);
    let opening = if start > 0 { "…" } else { "" };
    if room < end {
        let more = counted(line[room..].chars().count(), "more character");
        return format!("{opening}{}… ({more})", &line[start..room]);
    }
    let closing = if end < line.len() { "…" } else { "" };
    format!("{opening}{}{closing}", &line[start..end])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edit(old: &str, new: &str) -> CodeEdit {
        let [old, new] = [old, new].map(|text| numbered_lines(10, text));
        CodeEdit::between(&RepoPath::new("a.py"), "test", &old, &new)
    }

    #[test]
    fn an_inserted_line_does_not_misalign_the_rest() {
        let shown = edit("a\nb\nc\nd\ne\nf", "a\r\nnew\r\nb\r\nc\r\nd\r\ne\r\nX");
        assert_eq!(shown.diff, [" a", "+new", " b", " …", " e", "-f", "+X"]);
        assert_eq!(shown.line, 11);
    }

    #[test]
    fn a_long_line_shows_the_part_that_changed() {
        let line = |total| format!("{0}total: {total}{0}", "é".repeat(500));
        let shown = edit(&line(100), &line(777)).diff;
        assert!(shown[0].contains("total: 100") && shown[1].contains("total: 777"));
        assert!(shown[1].len() < 100, "{shown:?}");
        assert!(shown[1].starts_with("+…") && shown[1].ends_with('…'));
        assert!(edit("", &"x".repeat(1500)).diff[0].ends_with("(500 more characters)"));
    }

    #[test]
    fn what_has_no_room_is_counted() {
        let lines =
            |word: &str, count| String::from_iter((0..count).map(|n| format!("{word}{n}\n")));
        for count in [300, 6000] {
            let shown = edit(&lines("old", count), &lines("new", count));
            assert_eq!(
                (shown.diff.len(), shown.changed_lines()),
                (MOST_LINES, 2 * count)
            );
        }
    }

    #[test]
    fn a_change_deep_in_a_very_long_item_is_shown_alone() {
        let lines = |middle| {
            format!(
                "{0}{middle}
{0}",
                "same
"
                .repeat(6000)
            )
        };
        let shown = edit(&lines("old"), &lines("new"));
        assert_eq!(shown.diff, [" same", "-old", "+new", " same"]);
        assert_eq!(shown.changed_lines(), 2);
    }
}
