//! Matches a reported name against the titles on a declared path.

use std::ops::Range;

use claimgate_model::evidence::text::on_one_line;

use crate::runner::declared::{DeclaredTest, HOLE};

/// What reports put between a group's title and the next, longest first.
const SEPARATORS: [&str; 4] = [" > ", " › ", " ", "."];
/// Stands for one of `SEPARATORS`.
const JOINT: char = '\u{1}';
/// Stands between two titles that are joined with nothing.
const GLUE: char = '\u{2}';

/// How much of a name the source spells out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Nothing: any name fits.
    Blank,
    /// Some of the titles on the path.
    Partial,
    Full,
}

/// The full names that one declared group or test can be reported under.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TitlePattern {
    text: String,
    pub strength: Strength,
}

impl TitlePattern {
    pub fn of(declared: &DeclaredTest) -> Self {
        let mut text = String::new();
        for (depth, title) in declared.path.iter().enumerate() {
            if depth > 0 {
                text.push(if title.is_glued { GLUE } else { JOINT });
            }
            text += &on_one_line(&title.pattern.replace([JOINT, GLUE], "\0"));
        }
        let titles = declared.path.iter();
        let strength = match titles.filter(|title| !title.is_blank()).count() {
            0 => Strength::Blank,
            spelled if spelled < declared.path.len() => Strength::Partial,
            _ => Strength::Full,
        };
        Self { text, strength }
    }

    /// The words that every fitting name has among its `words_of`.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let words = self.text.split([' ', '.', JOINT]);
        words.filter(|word| !word.is_empty() && !word.contains([HOLE, GLUE]))
    }

    /// How many bytes of a fitting name it spells out.
    pub fn spelled_length(&self) -> usize {
        self.text.len() - self.text.matches([HOLE, GLUE]).count()
    }

    /// `name` cut into the path's titles, if it fits. Each stretch between holes is taken at the first
    /// place where it fits.
    pub fn split<'n>(&self, name: &'n str) -> Option<Vec<&'n str>> {
        let last = self.text.matches(HOLE).count();
        let (mut titles, mut title_start, mut at) = (Vec::new(), 0, 0);
        for (position, stretch) in self.text.split(HOLE).enumerate() {
            let latest_start = if position == 0 { 0 } else { name.len() };
            let found = (at..=latest_start)
                .filter(|&start| name.is_char_boundary(start))
                .filter_map(|start| stretch_at(stretch, name, start))
                .find(|found| position < last || found.end == name.len())?;
            for joint in found.joints {
                titles.push(&name[title_start..joint.start]);
                title_start = joint.end;
            }
            at = found.end;
        }
        titles.push(&name[title_start..]);
        Some(titles)
    }
}

/// Whether one title, with a `HOLE` for each computed part, can run under this name.
pub fn fits(title: &str, name: &str) -> bool {
    let alone = DeclaredTest::test([title]);
    TitlePattern::of(&alone).split(name).is_some()
}

pub fn words_of(name: &str) -> impl Iterator<Item = &str> {
    name.split([' ', '.'])
}

struct MatchedStretch {
    end: usize,
    joints: Vec<Range<usize>>,
}

fn stretch_at(stretch: &str, name: &str, start: usize) -> Option<MatchedStretch> {
    let mut texts = stretch.split([JOINT, GLUE]);
    let first = texts.next()?;
    name[start..].strip_prefix(first)?;
    let mut end = start + first.len();
    let mut joints = Vec::new();
    for (joint, text) in stretch.matches([JOINT, GLUE]).zip(texts) {
        let separators: &[&str] = if joint.starts_with(GLUE) {
            &[""]
        } else {
            &SEPARATORS
        };
        let separator = separators.iter().find(|&&separator| {
            let rest = name[end..].strip_prefix(separator);
            rest.is_some_and(|rest| rest.starts_with(text))
        })?;
        joints.push(end..end + separator.len());
        end += separator.len() + text.len();
    }
    Some(MatchedStretch { end, joints })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split<'n>(path: &[&str], name: &'n str) -> Option<Vec<&'n str>> {
        TitlePattern::of(&DeclaredTest::test(path.iter().copied())).split(name)
    }

    #[test]
    fn any_usual_separator_joins_titles() {
        for name in ["v1.2 a > b", "v1.2 > a > b", "v1.2 › a > b", "v1.2.a > b"] {
            assert_eq!(split(&["v1.2", "a > b"], name).unwrap(), ["v1.2", "a > b"]);
        }
    }

    #[test]
    fn a_hole_takes_any_text_and_the_rest_must_fit_whole() {
        let path = ["cart", "holds \0 items"];
        let titles = split(&path, "cart holds 2 or 3 items").unwrap();
        assert_eq!(titles, ["cart", "holds 2 or 3 items"]);
        assert_eq!(split(&path, "my cart holds 2 items"), None);
        assert_eq!(split(&path, "cart holds 2 items twice"), None);
    }
}
