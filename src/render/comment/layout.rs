//! Fits the comment's sections into the size that GitHub accepts.

use claimgate_model::evidence::text::counted;

use crate::render::escape::html;

/// Room for the line that says what was left out.
const RESERVE: usize = 200;

/// A list with a title.
pub struct CommentSection {
    title: &'static str,
    folded: bool,
    lists_findings: bool,
    /// What stands before each item.
    bullet: &'static str,
    /// Markdown, without the bullet.
    items: Vec<String>,
}

impl CommentSection {
    pub fn open(title: &'static str, items: Vec<String>) -> Self {
        Self {
            title,
            folded: false,
            lists_findings: false,
            bullet: "- ",
            items,
        }
    }

    pub fn folded(title: &'static str, items: Vec<String>) -> Self {
        Self {
            folded: true,
            ..Self::open(title, items)
        }
    }

    /// Items that are left out then count as findings.
    pub fn of_findings(self) -> Self {
        Self {
            lists_findings: true,
            ..self
        }
    }

    /// Items are then paragraphs and code, not a list.
    pub fn of_blocks(self) -> Self {
        Self { bullet: "", ..self }
    }

    fn opening(&self) -> String {
        let (title, count) = (html(self.title), self.items.len());
        if self.folded {
            format!("<details><summary>{title} ({count})</summary>\n\n")
        } else if title.is_empty() {
            String::new()
        } else {
            format!("**{title}**\n\n")
        }
    }

    /// The section with as many of its items as fit in `room` bytes, and how many do.
    fn fit(&self, room: usize) -> (String, usize) {
        let closing = if self.folded {
            "\n</details>\n\n"
        } else {
            "\n"
        };
        let (mut text, mut shown) = (self.opening(), 0);
        for item in &self.items {
            let item = format!("{}{item}\n", self.bullet);
            if text.len() + item.len() + closing.len() > room {
                break;
            }
            text += &item;
            shown += 1;
        }
        match shown {
            0 => (String::new(), 0),
            _ => (text + closing, shown),
        }
    }
}

/// The comment's body. Of its `limit` in bytes, the header and footer have `taken` some.
pub fn fit(sections: &[CommentSection], limit: usize, taken: usize) -> String {
    let mut room = limit.saturating_sub(taken + RESERVE);
    let mut texts = vec![String::new(); sections.len()];
    let (mut findings_left_out, mut others_left_out) = (0, 0);

    // What is open gets its room before the long tail of findings does, and a third at most.
    let mut by_priority: Vec<_> = sections.iter().zip(&mut texts).collect();
    by_priority.sort_by_key(|(section, _)| section.folded);
    for (section, text) in by_priority {
        let most = if section.folded { limit } else { limit / 3 };
        let (fitted, shown) = section.fit(room.min(most));
        room -= fitted.len();
        *text = fitted;
        match section.lists_findings {
            true => findings_left_out += section.items.len() - shown,
            false => others_left_out += section.items.len() - shown,
        }
    }
    let left_out = amounts([
        (findings_left_out, "finding"),
        (others_left_out, "other item"),
    ]);
    let note = |what| format!("_Left out for size: {what}. The JSON report has everything._\n\n");
    texts.concat() + &left_out.map(note).unwrap_or_default()
}

/// `2 findings and 1 other item`. `None` when both counts are zero.
pub fn amounts(counts: [(usize, &str); 2]) -> Option<String> {
    let present = counts.into_iter().filter(|(count, _)| *count > 0);
    let words = Vec::from_iter(present.map(|(count, noun)| counted(count, noun)));
    (!words.is_empty()).then(|| words.join(" and "))
}
