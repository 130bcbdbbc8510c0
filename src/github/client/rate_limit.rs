//! GitHub's rate limits.

use std::time::Duration;

use http::{HeaderMap, StatusCode};

/// How long GitHub asks to be left alone, when a refusal is a rate limit.
pub fn wait(status: StatusCode, headers: &HeaderMap, message: &str) -> Option<Duration> {
    if status != StatusCode::FORBIDDEN && status != StatusCode::TOO_MANY_REQUESTS {
        return None;
    }
    let number = |name| headers.get(name)?.to_str().ok()?.trim().parse::<u64>().ok();
    let now = jiff::Timestamp::now().as_second().unsigned_abs();
    let until_reset = number("x-ratelimit-reset")
        .filter(|_| number("x-ratelimit-remaining") == Some(0))
        .map(|reset| reset.saturating_sub(now).saturating_add(1));
    let unspecified =
        (status == StatusCode::TOO_MANY_REQUESTS || message.contains("rate limit")).then_some(60);
    number("retry-after")
        .or(until_reset)
        .or(unspecified)
        .map(Duration::from_secs)
}
