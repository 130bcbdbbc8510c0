//! What a reviewer must decide: each edit once, the guarantees that it touches, and the reason given.

use claimgate_model::{
    evidence::text::{counted, pattern},
    judge::{CodeEdit, EvidenceReport},
};
use foldhash::{HashMap, HashSet};

use super::{
    break_result,
    items::{advice, link},
    layout::{CommentSection, amounts},
};
use crate::render::{
    escape::{clipped, code, code_block, markdown},
    grouped,
    links::{RepositoryLinks, encoded},
    weakenings::{AmendmentProgress, ShownWeakening},
};

/// Blocks that are not folded.
const OPEN: usize = 4;
/// Guarantees of one block that get a line of their own. The others are only named.
const MOST_HEADINGS: usize = 5;
/// A fork's report can hold anything, so what the judge bounds is bounded again.
const LONGEST_LINE: usize = 1100;
const MOST_BREAKS: usize = 3;
const MOST_OWNERS: usize = 5;
const LONGEST_FORM: usize = 6000;
/// Browsers and GitHub refuse much longer addresses.
const LONGEST_ADDRESS: usize = 4000;

/// Edits that touch the same guarantees, with those guarantees.
struct EditBlock<'a> {
    touched: Vec<&'a ShownWeakening<'a>>,
    edits: Vec<&'a CodeEdit>,
}

/// `new_file` is the page that adds a file to the pull request's branch. The sections take up to
/// two thirds of `limit`.
pub fn sections(
    report: &EvidenceReport,
    links: &RepositoryLinks,
    new_file: Option<&str>,
    limit: usize,
) -> Vec<CommentSection> {
    let all = ShownWeakening::all(report);
    let mut writer = BlockWriter {
        links,
        whole_change: link("see the whole change", links.whole_change()),
        introduced: HashSet::default(),
        room: limit / 4,
        blocks_left_out: 0,
    };
    let blocks = blocks(&all);
    let (first, rest) = blocks.split_at(blocks.len().min(OPEN));
    let open = writer.write(first);
    writer.room += limit / 4;
    let folded = writer.write(rest);
    let left_out = (writer.blocks_left_out > 0).then(|| {
        let count = counted(writer.blocks_left_out, "more change");
        format!(
            "**No room for {count} like these**: {}.\n",
            writer.whole_change
        )
    });
    writer.room = limit / 8;
    let moved = report.movements().into_iter();
    let edited = moved.flat_map(|moved| &moved.edited_sections);
    let sources = Vec::from_iter(edited.map(|section| {
        let claims = markdown(&section.claims.join(", "));
        let diff = writer.diffs(&[&section.edit], 0);
        format!("Source of **{claims}**\n{diff}")
    }));
    let closing = left_out.into_iter().chain(form(report, new_file)).collect();
    let sections = [
        CommentSection::open("", open).of_findings(),
        CommentSection::folded("More changes to guarantees", folded).of_findings(),
        CommentSection::open("", closing),
        CommentSection::open("Edits the text that makes a promise", sources),
    ];
    sections.map(CommentSection::of_blocks).into()
}

/// In the order of the weakenings.
fn blocks<'a>(all: &'a [ShownWeakening<'a>]) -> Vec<EditBlock<'a>> {
    let mut touching: HashMap<&CodeEdit, Vec<usize>> = HashMap::default();
    for (position, shown) in all.iter().enumerate() {
        for edit in &shown.weakening.edits {
            touching.entry(edit).or_default().push(position);
        }
    }
    // A weakening without edits is a block by itself.
    let mut parts = Vec::new();
    for (position, shown) in all.iter().enumerate() {
        if shown.weakening.edits.is_empty() {
            parts.push((vec![position], None));
        }
        for edit in &shown.weakening.edits {
            parts.extend(
                touching
                    .remove(&**edit)
                    .map(|touched| (touched, Some(&**edit))),
            );
        }
    }
    let block = |(touched, edits): (Vec<usize>, Vec<_>)| EditBlock {
        touched: touched.into_iter().map(|position| &all[position]).collect(),
        edits: edits.into_iter().flatten().collect(),
    };
    grouped(parts).into_iter().map(block).collect()
}

struct BlockWriter<'a> {
    links: &'a RepositoryLinks<'a>,
    /// The words that lead to what has no room.
    whole_change: String,
    /// The weakenings that have had their line.
    introduced: HashSet<(&'a str, &'static str)>,
    /// In bytes.
    room: usize,
    blocks_left_out: usize,
}

impl<'a> BlockWriter<'a> {
    fn write(&mut self, blocks: &[EditBlock<'a>]) -> Vec<String> {
        let mut written = Vec::new();
        for block in blocks {
            let (headings, more_edits) = self.headings(&block.touched);
            match self.room.checked_sub(headings.len()) {
                Some(room) => {
                    self.room = room;
                    written.push(headings + &self.diffs(&block.edits, more_edits));
                }
                None => self.blocks_left_out += 1,
            }
        }
        written
    }

    /// With the number of edits that the report itself leaves out for these guarantees.
    fn headings(&mut self, touched: &[&ShownWeakening<'a>]) -> (String, usize) {
        let kind = touched[0].weakening.kind.as_str();
        let mut text = format!("**{}** (`{kind}`)\n\n", touched[0].deed());
        let (mut lines, mut more_edits, mut only_named) = (0, 0, Vec::new());
        for shown in touched {
            let is_new = self
                .introduced
                .insert((shown.name, shown.weakening.kind.as_str()));
            if is_new {
                more_edits = more_edits.max(shown.weakening.more_edits);
            }
            if is_new && lines < MOST_HEADINGS {
                lines += 1;
                text += &heading(shown, self.links);
            } else {
                only_named.push(shown.name);
            }
        }
        if !only_named.is_empty() {
            let more = if lines > 0 { "more " } else { "" };
            let count = counted(only_named.len(), &format!("{more}guarantee"));
            text += &format!("- {count}: {}\n", markdown(&only_named.join(", ")));
        }
        (text, more_edits)
    }

    /// As many lines as half of the room holds, and then how much more there is.
    fn diffs(&mut self, edits: &[&CodeEdit], mut more_edits: usize) -> String {
        let (mut text, mut more_lines) = (String::new(), 0_usize);
        for edit in edits {
            let caption = self.caption(edit);
            let Some(mut room) = (self.room / 2).checked_sub(text.len() + caption.len()) else {
                more_edits = more_edits.saturating_add(1);
                continue;
            };
            let lines = edit.diff.iter().map(|line| clipped(line, LONGEST_LINE));
            let lines = Vec::from_iter(lines.take_while(|line| {
                room = room.saturating_sub(line.len() + 3 * line.matches('\t').count() + 1);
                room > 0
            }));
            let shown = lines.iter().filter(|line| line.starts_with(['-', '+']));
            more_lines = more_lines.saturating_add(edit.changed_lines() - shown.count());
            text += &caption;
            if !lines.is_empty() {
                text += &format!("\n{}", code_block("diff", lines.into_iter()));
            }
        }
        let left_out = [(more_lines, "more changed line"), (more_edits, "more edit")];
        if let Some(amounts) = amounts(left_out) {
            text += &format!("\n**No room for {amounts}**: {}.\n", self.whole_change);
        }
        self.room = self.room.saturating_sub(text.len());
        text
    }

    fn caption(&self, edit: &CodeEdit) -> String {
        let place = markdown(&format!("{}:{}", edit.file, edit.line));
        let address = self.links.file(edit.file.as_str(), Some(edit.line));
        let (place, label) = (link(&place, address), markdown(&edit.label));
        format!("\n<sub>{place} · {label}</sub>\n")
    }
}

fn heading(shown: &ShownWeakening<'_>, links: &RepositoryLinks) -> String {
    let mut heading = format!("- **{}**", markdown(shown.name));
    if let Some(promise) = &shown.weakening.promise {
        heading += &format!(" · {}", markdown(promise));
    }
    if let Some(owner) = &shown.weakening.owner {
        heading += &format!(" · owner: {}", owners(owner));
    }
    heading += &format!("<br>{}<br>", markdown(shown.detail));
    // What the test no longer catches comes first.
    let mut breaks = Vec::from_iter(shown.breaks);
    breaks.sort_by_key(|proof| proof.is_caught());
    for proof in breaks.iter().take(MOST_BREAKS) {
        heading += &format!("With this change, {}<br>", break_result(proof));
    }
    if let Some(more @ 1..) = breaks.len().checked_sub(MOST_BREAKS) {
        heading += &format!("And {}<br>", counted(more, "more break"));
    }
    match shown.progress {
        AmendmentProgress::Missing { remedy } => heading += &format!("Fix: {}", advice(remedy)),
        AmendmentProgress::Added { amended, awaited } => {
            let file = link("amendment", links.file(amended.amendment.as_str(), None));
            heading += &format!("**Reason given:** {} ({file})", markdown(&amended.reason));
            let signer = amended.signed_by.as_deref().map(markdown);
            heading.extend(signer.map(|login| format!("<br>Signed by {login}")));
            if let Some(awaited) = awaited.map(markdown) {
                heading += &format!("<br>`unsigned`: {awaited}. Then re-run this job.");
            }
        }
    }
    heading + "\n"
}

/// Only what is wholly a user's or a team's handle is mentioned.
fn owners(owner: &str) -> String {
    let handle = pattern!("^@[A-Za-z0-9][A-Za-z0-9_-]{0,38}(/[A-Za-z0-9][A-Za-z0-9_.-]{0,99})?$");
    let words: Vec<&str> = owner
        .split([' ', ',', '\n', '\t'])
        .filter(|word| !word.is_empty())
        .collect();
    if words.len() <= MOST_OWNERS && words.iter().all(|word| handle.is_match(word)) {
        words.join(" ")
    } else {
        markdown(owner)
    }
}

/// The file that settles the findings, so that a contributor needs no installation.
fn form(report: &EvidenceReport, new_file: Option<&str>) -> Option<String> {
    let amendment = report.amendment("", |_| true)?;
    let text = amendment.to_text();
    let mut digests = amendment.covers.values();
    let is_sound = digests.all(|digest| pattern!("^[0-9a-f]{12}$").is_match(digest));
    if text.len() > LONGEST_FORM || !is_sound {
        return Some(
            "If this is meant, run `claimgate amend --base BRANCH --reason TEXT`, and commit its \
             file.\n"
                .into(),
        );
    }
    let (file, value) = (encoded(amendment.file.as_str()), encoded(&text));
    let address = new_file.map(|page| format!("{page}?filename={file}&value={value}"));
    let address = address.filter(|address| address.len() <= LONGEST_ADDRESS);
    let add = link("add this file", address);
    Some(format!(
        "If this is meant, {add} as {} and fill in the reason:\n\n{}",
        code(amendment.file.as_str()),
        code_block("yaml", text.lines().map(String::from))
    ))
}
