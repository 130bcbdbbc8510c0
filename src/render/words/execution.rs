//! One run of one test.

use crate::evidence::Execution;

pub fn outcome(row: &Execution) -> &'static str {
    row.outcome.word()
}

/// `2026-03-01 12:00 UTC · commit 3f9a1c0 · ci run 42, attempt 1 · job test`.
pub fn when_and_where(row: &Execution) -> String {
    let mut facts = vec![
        row.at.strftime("%Y-%m-%d %H:%M UTC").to_string(),
        format!("commit {}", row.commit.short()),
    ];
    let origin = row.origin.word();
    match &row.run {
        Some(run) => {
            facts.push(format!("{origin} run {}, attempt {}", run.id, run.attempt));
            facts.extend(run.job.iter().map(|job| format!("job {job}")));
        }
        None => facts.push(origin.into()),
    }
    if !row.environment.is_default() {
        facts.push(format!("environment {}", row.environment));
    }
    facts.extend(row.standing.host.iter().map(ToString::to_string));
    facts.extend(row.standing.toolchain.iter().map(ToString::to_string));
    facts.join(" · ")
}
