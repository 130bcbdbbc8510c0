//! One claim's history in the terminal, the newest first.

use claimgate_model::{
    evidence::CommitId,
    judge::{ClaimEditKind, ClaimHistory},
};
use jiff::Timestamp;

use super::{
    escape::line,
    text::{BOLD, DIM, note, styled},
    words,
};

pub fn text(history: &ClaimHistory) -> String {
    let mut out = format!(
        "{}: {}\n\n",
        styled(BOLD, &history.id),
        line(&history.claim)
    );
    out.extend(events(history));
    out += "\n";
    for gap in &history.gaps {
        out += &format!("{}\n", note(gap));
    }
    out + &words::reliability(history.totals) + "\n"
}

fn events(history: &ClaimHistory) -> impl Iterator<Item = String> {
    let mut events = Vec::new();
    let mut add = |at: Option<Timestamp>, commit: &CommitId, label: &str, detail: &str| {
        let date = words::time(at.unwrap_or_default());
        let when = styled(DIM, &format!("{date}  {}", commit.short()));
        events.push((at, format!("{when}  {label:10} {}\n", line(detail))));
    };
    for run in &history.runs {
        let label = format!("{} {}", words::result_symbol(run), words::result(run));
        add(Some(run.at), &run.commit, &label, &words::what_ran(run));
    }
    for past in &history.amendments {
        add(past.at, &past.commit, "amended", &past.reason);
    }
    for past in &history.edits {
        let label = edit(past.edit.kind);
        add(past.at, &past.commit, label, &past.edit.detail);
    }
    events.sort_by_key(|(at, _)| std::cmp::Reverse(*at));
    events.into_iter().map(|(_, line)| line)
}

fn edit(kind: ClaimEditKind) -> &'static str {
    match kind {
        ClaimEditKind::Added => "added",
        ClaimEditKind::Reworded => "reworded",
        ClaimEditKind::StatusChanged => "new status",
        ClaimEditKind::TestChanged => "new test",
        ClaimEditKind::Removed => "removed",
    }
}
