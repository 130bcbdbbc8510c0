//! The sections of Markdown and reStructuredText files.

mod markdown;
mod restructured_text;

use std::{ops::Range, sync::Arc};

use claimgate_model::{
    evidence::{Fingerprint, Passage, RepoPath, SourceDocument, Wording},
    judge::{CodeEdit, numbered_lines},
};
use foldhash::HashMap;
use itertools::Itertools;
use sha2::{Digest as _, Sha256};

use crate::tree::memo::Memo;

struct DocumentHeading {
    /// Lower is outer.
    level: usize,
    /// Where its section starts.
    start: usize,
    /// What a link to it may say after the `#`. The first is the usual one.
    anchors: Vec<String>,
}

/// A document's text, divided into sections.
pub struct Sections {
    text: String,
    is_markdown: bool,
    headings: Vec<DocumentHeading>,
    by_anchor: HashMap<String, usize>,
    /// By the position of the heading; the whole text has none.
    wordings: Memo<Option<usize>, Arc<Wording>>,
}

impl Sections {
    pub fn of(file: &RepoPath, text: &str) -> Self {
        let text = text.replace("\r\n", "\n");
        let is_markdown =
            SourceDocument::MARKDOWN.contains(&&*file.extension().to_ascii_lowercase());
        let headings = if is_markdown {
            markdown::headings(&text)
        } else if SourceDocument::has_sections(file) {
            restructured_text::headings(&text)
        } else {
            Vec::new()
        };
        let mut by_anchor = HashMap::default();
        // A heading's usual anchor goes before another's further ones.
        for how_many in [1, usize::MAX] {
            for (position, heading) in headings.iter().enumerate() {
                for anchor in heading.anchors.iter().take(how_many) {
                    by_anchor.entry(anchor.to_lowercase()).or_insert(position);
                }
            }
        }
        Self {
            text,
            is_markdown,
            headings,
            by_anchor,
            wordings: Memo::default(),
        }
    }

    /// The section with its subsections, or else the whole text.
    pub fn passage(&self, anchor: Option<&str>) -> Passage {
        let heading = anchor.and_then(|anchor| self.find(anchor));
        if anchor.is_some() && heading.is_none() {
            let anchors = self.headings.iter().flat_map(|it| it.anchors.first());
            return Passage::NoSuchSection(anchors.cloned().collect());
        }
        Passage::Found(self.wordings.get(&heading, || {
            let whole = 0..self.text.len();
            let bytes = heading.map_or(whole, |heading| self.section(heading));
            Arc::new(self.wording(self.text[bytes].trim()))
        }))
    }

    /// How a section reads in `newer`, unless it says the same there.
    pub fn edit_of_section(&self, file: &RepoPath, anchor: &str, newer: &Self) -> Option<CodeEdit> {
        let [old, new] = [self, newer].map(|side| {
            let bytes = side
                .find(anchor)
                .map_or(0..0, |heading| side.section(heading));
            let line = side.text[..bytes.start].matches('\n').count() as u64 + 1;
            numbered_lines(line, side.text[bytes].trim_end())
        });
        let is_edited =
            !old.is_empty() && self.passage(Some(anchor)) != newer.passage(Some(anchor));
        is_edited.then(|| CodeEdit::between(file, &format!("section {anchor}"), &old, &new))
    }

    fn find(&self, anchor: &str) -> Option<usize> {
        let anchor = percent_encoding::percent_decode_str(anchor).decode_utf8_lossy();
        let written = self.by_anchor.get(&anchor.to_lowercase());
        let found = written.or_else(|| self.by_anchor.get(&joined_words(&anchor)));
        found.copied()
    }

    fn section(&self, position: usize) -> Range<usize> {
        let heading = &self.headings[position];
        let mut later = self.headings[position + 1..].iter();
        let next = later.find(|next| next.level <= heading.level);
        heading.start..next.map_or(self.text.len(), |next| next.start)
    }

    fn wording(&self, text: &str) -> Wording {
        let (typed, shown) = if self.is_markdown {
            (markdown::without_comments(text), markdown::as_shown(text))
        } else {
            (text.into(), text.replace(['*', '`'], ""))
        };
        let unquoted = without_margins(&typed);
        let spellings = [typed, shown, unquoted];
        let without_space = |text: &String| text.split_whitespace().collect();
        Wording {
            fingerprint: Fingerprint::finish(Sha256::new_with_prefix(text)),
            spellings: spellings.iter().map(without_space).collect(),
        }
    }
}

/// A sentence may run over several lines of a quotation or of a comment in code.
fn without_margins(text: &str) -> String {
    let margin = [' ', '\t', '>', '#', '/', '!', '*'];
    text.lines()
        .map(|line| line.trim_start_matches(margin))
        .collect()
}

/// The anchor that docutils and MkDocs make of a title: its words, joined by hyphens.
fn joined_words(title: &str) -> String {
    let words = title.split(|letter: char| !letter.is_alphanumeric());
    words.filter(|it| !it.is_empty()).join("-").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The section's first spelling.
    fn section(file: &str, text: &str, anchor: &str) -> Option<String> {
        match Sections::of(&RepoPath::new(file), text).passage(Some(anchor)) {
            Passage::Found(wording) => Some(wording.spellings[0].clone()),
            _ => None,
        }
    }

    #[test]
    fn markdown_sections_have_githubs_anchors() {
        let text = "---\ntitle: x\n---\n# Top\n## Paid `once`, *really*?\na\n```\n# no\n```\n\
            ### Sub\nb\n\nAgain\n-----\nc\n## Again\nd\n## Größe & co {#size}\ne\n\n\
            <a id=\"old\"></a>\n## New\nf\n";
        for (anchor, expected) in [
            (
                "paid-once-really",
                Some("##Paid`once`,*really*?a```#no```###Subb"),
            ),
            ("again", Some("Again-----c")),
            ("Again-1", Some("##Againd")),
            ("size", Some("##Größe&co{#size}e")),
            ("gr%C3%B6%C3%9Fe--co", Some("##Größe&co{#size}e")),
            ("old", Some("<aid=\"old\"></a>##Newf")),
            ("no", None),
            ("title-x", None),
        ] {
            for text in [text, &text.replace('\n', "\r\n")] {
                assert_eq!(
                    section("a.md", text, anchor).as_deref(),
                    expected,
                    "{anchor}"
                );
            }
        }
    }

    #[test]
    fn restructured_text_takes_its_levels_from_the_order_of_underlines() {
        let text = "=====\n Top\n=====\n\nPaid ``once``\n=============\na\n\nSub\n~~~\nb::\n\n  No\n  ==\n\n\
            ----\n\n.. _ship_ref:\n\n2. Ship\n=======\nc\n";
        let paid = section("a.rst", text, "paid-once").unwrap();
        assert!(paid.contains("Sub") && paid.ends_with("----"), "{paid}");
        for anchor in ["ship", "ship-ref", "2-ship"] {
            assert!(section("a.rst", text, anchor).unwrap().ends_with("=c"));
        }
        assert!(section("a.rst", text, "top").unwrap().ends_with("=c"));
        assert_eq!(section("a.rst", text, "no"), None);
    }

    #[test]
    fn a_quote_is_found_as_typed_or_as_shown() {
        let holds = |file: &str, text: &str| {
            let passage = Sections::of(&RepoPath::new(file), text).passage(None);
            matches!(passage, Passage::Found(wording) if wording.holds("is never paid twice"))
        };
        assert!(holds("a.md", "> It is **never**\n> [paid](x.md) twice."));
        assert!(holds("a.rst", "It is *never*\n   paid twice."));
        assert!(holds("a.rs", "/// It is never\n/// paid twice."));
        assert!(!holds("a.md", "<!-- It is never paid twice. -->"));
        assert!(!holds("a.md", "It is rarely paid twice."));
    }
}
