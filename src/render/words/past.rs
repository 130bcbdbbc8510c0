//! Times, ages and past results.

use claimgate_model::{
    evidence::{Outcome, text::counted},
    judge::{PastAmendment, PastRun, Reliability},
};
use jiff::Timestamp;

use super::claim::in_environment;

pub fn time(at: Timestamp) -> String {
    at.strftime("%Y-%m-%d %H:%M UTC").to_string()
}

/// `3 days old`.
pub fn age(at: Timestamp, now: Timestamp) -> String {
    match usize::try_from(now.duration_since(at).as_hours()) {
        Err(_) => "dated in the future".into(),
        Ok(0) => "under an hour old".into(),
        Ok(hours @ 1..48) => format!("{} old", counted(hours, "hour")),
        Ok(hours) => format!("{} old", counted(hours / 24, "day")),
    }
}

pub fn result(run: &PastRun) -> &'static str {
    match run.outcome {
        Outcome::Pass if run.skipped > 0 => "in-part",
        Outcome::Pass if run.flaky => "flaky",
        outcome => outcome.word(),
    }
}

pub fn result_symbol(run: &PastRun) -> &'static str {
    match run.outcome {
        Outcome::Pass if run.skipped > 0 => "◐",
        Outcome::Pass if run.flaky => "~",
        Outcome::Pass => "✔",
        Outcome::Skip => "○",
        Outcome::Fail | Outcome::Timeout | Outcome::Error => "✘",
    }
}

/// `tests/test_pay.py in linux · run 42, attempt 1`.
pub fn what_ran(run: &PastRun) -> String {
    let mut text = run.test.to_string() + &in_environment(&run.environment);
    if run.outcome.proves() && run.skipped > 0 {
        text += &format!(" · {} skipped", counted(run.skipped, "case"));
    }
    if let Some(name) = &run.by {
        text += &format!(" · manual check by {name}");
    }
    if let Some(ci) = &run.run {
        text += &format!(" · run {}, attempt {}", ci.id, ci.attempt);
    }
    text
}

/// `Refunds now round half to even (2026-03-01 12:00 UTC, commit 3f9a1c0)`.
pub fn amendment(amendment: &PastAmendment) -> String {
    let when = amendment.at.map(|at| time(at) + ", ").unwrap_or_default();
    let (reason, commit) = (amendment.reason.trim(), amendment.commit.short());
    format!("{reason} ({when}commit {commit})")
}

/// `20 results: 1 failed (5%), 2 passed only on a retry (10%)`.
pub fn reliability(totals: Reliability) -> String {
    let results = counted(totals.runs, "result");
    let (Some(failure_rate), Some(flaky_rate)) = (totals.failure_rate, totals.flaky_rate) else {
        return format!("{results}: no pass or failure is recorded");
    };
    format!(
        "{results}: {} failed ({}), {} passed only on a retry ({})",
        totals.failures,
        percent(failure_rate),
        totals.flaky_passes,
        percent(flaky_rate)
    )
}

fn percent(rate: f64) -> String {
    if rate > 0.0 && rate < 0.01 {
        "under 1%".into()
    } else {
        format!("{:.0}%", rate * 100.0)
    }
}
