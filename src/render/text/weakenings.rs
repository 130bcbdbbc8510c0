//! Weakenings in the terminal.

use claimgate_model::{
    evidence::text::counted,
    judge::{CodeEdit, Comparison, EvidenceReport},
};
use foldhash::HashSet;

use super::{
    BOLD, DIM, labelled,
    style::{GREEN, RED, YELLOW, paragraph},
    styled,
};
use crate::render::{
    escape::line,
    weakenings::{AmendmentProgress, ShownWeakening},
};

pub fn weakenings(report: &EvidenceReport) -> String {
    let all = ShownWeakening::all(report);
    let mut seen = HashSet::default();
    let mut out: String = all
        .iter()
        .map(|shown| weakening(shown, &mut seen))
        .collect();
    if !all.iter().all(ShownWeakening::is_amended) {
        let base = match &report.comparison {
            Some(Comparison::Present { base, .. }) => base.short(),
            _ => "BRANCH",
        };
        let hint = format!("To add an amendment: claimgate amend --base {base} --reason TEXT");
        out += &paragraph([styled(DIM, &hint)]);
    }
    out
}

fn weakening<'a>(shown: &ShownWeakening<'a>, seen: &mut HashSet<&'a CodeEdit>) -> String {
    let kind = shown.weakening.kind.as_str();
    let (mark, ending) = match shown.progress {
        AmendmentProgress::Missing { remedy } => {
            (styled(RED, "✘ weakened"), labelled("fix", remedy))
        }
        AmendmentProgress::Added { amended, awaited } => {
            let reason = format!("{} ({})", amended.reason, amended.amendment);
            let reason = labelled("reason", &reason);
            match awaited {
                Some(awaited) => (
                    styled(RED, "✘ unsigned"),
                    reason + &labelled("fix", awaited),
                ),
                None => (styled(YELLOW, "! amended"), reason),
            }
        }
    };
    let mut out = format!("{mark}  {}", styled(BOLD, shown.name));
    if let Some(promise) = &shown.weakening.promise {
        out += &format!(": {}", line(promise));
    }
    out += &format!(
        "  {}\n",
        styled(DIM, &format!("({kind}, covers {})", shown.weakening.covers))
    );
    out += &labelled("why", shown.detail);
    for edit in &shown.weakening.edits {
        let place = format!("{}:{} ({})", edit.file, edit.line, edit.label);
        if seen.insert(edit) {
            out += &(labelled("edit", &place) + &diff(edit));
        } else {
            out += &labelled("edit", &format!("{place}, shown above"));
        }
    }
    if shown.weakening.more_edits > 0 {
        out += &labelled("edit", &format!("and {} more", shown.weakening.more_edits));
    }
    out + &ending + "\n"
}

fn diff(edit: &CodeEdit) -> String {
    let mut out = String::new();
    for text in &edit.diff {
        let style = match text.chars().next() {
            Some('-') => RED,
            Some('+') => GREEN,
            _ => DIM,
        };
        out += &format!("        │ {}\n", styled(style, text));
    }
    if edit.more_lines > 0 {
        out += &format!(
            "        │ … and {}\n",
            counted(edit.more_lines, "more changed line")
        );
    }
    out
}
