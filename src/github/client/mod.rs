//! A REST client that always ends: every wait is bounded, and only what is safe is sent twice.
//!
//! octocrab adds the base address and the token. Its own retries resend a POST at once, and its
//! models fail on null users, so requests are made raw and read into small types.

mod error;
mod transport;

use std::{
    error::Error,
    sync::atomic::{AtomicU32, AtomicU64, Ordering::Relaxed},
    time::Duration,
};

use anyhow::{Context, Result, ensure};
use claimgate_model::evidence::text::ForeignText;
use http::{HeaderMap, Method, StatusCode, header};
use http_body_util::{BodyExt, LengthLimitError, Limited};
use octocrab::Octocrab;
use reqwest::redirect::Policy;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::time::timeout;

use self::error::lost;
use super::event::required;

pub use self::error::{ApiError, if_found};

/// How long the server may take to start answering. GitHub ends a request after ten seconds.
const PATIENCE: Duration = Duration::from_secs(11);
/// The slowest upload that is waited for, in bytes a second.
const UPLOAD_RATE: u64 = 100_000;
const DOWNLOAD_TIME: Duration = Duration::from_secs(60);
/// After this many silences in a row the server is taken to be down.
const SILENCES: u32 = 2;
/// All waits for rate limits together.
const RATE_LIMIT_WAITS: Duration = Duration::from_secs(130);
const ATTEMPTS: u32 = 7;
const CREATION_ATTEMPTS: u32 = 3;
/// GitHub serves no larger file.
pub const MAX_BODY: usize = 100 << 20;

/// What one call of the API does.
#[derive(Clone, Copy)]
enum ApiCall<'a> {
    ReadJson,
    /// Asks for a file's bytes.
    ReadFile,
    Write(&'a Method, &'a Value),
}

pub struct Reply {
    status: StatusCode,
    pub headers: HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn json<T: DeserializeOwned>(&self) -> Result<T, ApiError> {
        serde_json::from_slice(&self.body).map_err(|error| lost(&error))
    }

    /// The one value at a JSON pointer.
    pub fn field<T: DeserializeOwned>(&self, pointer: &str) -> Result<T, ApiError> {
        let value = self.json::<Value>()?.pointer_mut(pointer).map(Value::take);
        serde_json::from_value(value.unwrap_or_default()).map_err(|error| lost(&error))
    }
}

pub struct Client {
    runtime: tokio::runtime::Runtime,
    api: Octocrab,
    /// Has no token.
    plain: reqwest::Client,
    /// `OWNER/NAME`.
    repository: String,
    silences: AtomicU32,
    seconds_waited: AtomicU64,
}

/// Waits a random time that grows with `attempt`, so that racing jobs spread out.
pub fn pause(attempt: u32) {
    std::thread::sleep(Duration::from_millis(fastrand::u64(
        50..=100 << attempt.min(5),
    )));
}

impl Client {
    pub fn new(token: &str) -> Result<Self> {
        ensure!(
            token.bytes().all(|byte| byte.is_ascii_graphic()),
            "the input `token` holds characters that no token has"
        );
        // Without one, a private repository answers as if it had no ledger branch.
        ensure!(
            !token.is_empty(),
            "the input `token` is empty; leave it out to use the workflow's"
        );
        let base = required("GITHUB_API_URL")?;
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()?;
        let _entered = runtime.enter();
        let builder = Octocrab::builder()
            .base_uri(base.trim())
            .context("GITHUB_API_URL is not an address")?
            .personal_token(token.to_owned());
        Ok(Self {
            api: builder.build_with_reqwest(transport::new(Policy::none())?)?,
            plain: transport::new(Policy::limited(5))?,
            repository: required("GITHUB_REPOSITORY")?,
            silences: AtomicU32::new(0),
            seconds_waited: AtomicU64::new(0),
            runtime,
        })
    }

    /// A route is one of this repository, unless it starts with a slash.
    pub fn get(&self, route: &str) -> Result<Reply, ApiError> {
        self.repeat(route, ApiCall::ReadJson)
    }

    /// A file's bytes, of any size.
    pub fn get_raw(&self, route: &str) -> Result<Reply, ApiError> {
        self.repeat(route, ApiCall::ReadFile)
    }

    /// For a change that does no harm when it is carried out twice.
    pub fn overwrite(&self, route: &str, body: &Value) -> Result<Reply, ApiError> {
        self.repeat(route, ApiCall::Write(&Method::PATCH, body))
    }

    /// Sent again only after a rate limit, which refuses a request without carrying it out.
    pub fn write_once(&self, method: Method, route: &str, body: &Value) -> Result<Reply, ApiError> {
        self.send(route, ApiCall::Write(&method, body))
    }

    /// Makes one thing. It may be there although the reply was lost, so `find` looks for it before
    /// the next attempt.
    pub fn create<T: DeserializeOwned>(
        &self,
        route: &str,
        body: &Value,
        find: impl Fn() -> Result<Option<T>, ApiError>,
    ) -> Result<T, ApiError> {
        let post = || self.write_once(Method::POST, route, body)?.json();
        for attempt in 1..CREATION_ATTEMPTS {
            match post() {
                Err(error) if error.is_transient() => pause(attempt),
                other => return other,
            }
            if let Some(made) = find()? {
                return Ok(made);
            }
        }
        post()
    }

    /// Fetches an address that the API gave, on whatever host, without the token.
    pub fn download(&self, address: &str) -> Result<Vec<u8>, ApiError> {
        self.runtime.block_on(async {
            let response = self.plain.get(address).timeout(DOWNLOAD_TIME).send().await;
            let response = response.and_then(reqwest::Response::error_for_status);
            let response = response.map_err(|error| lost(&error.without_url()))?;
            read_body(reqwest::Body::from(response)).await
        })
    }

    fn repeat(&self, route: &str, call: ApiCall<'_>) -> Result<Reply, ApiError> {
        for attempt in 1..ATTEMPTS {
            match self.send(route, call) {
                Err(error) if error.is_transient() => pause(attempt),
                other => return other,
            }
        }
        self.send(route, call)
    }

    fn send(&self, route: &str, call: ApiCall<'_>) -> Result<Reply, ApiError> {
        loop {
            let reply = self.exchange(route, call)?;
            let status = reply.status;
            if status.is_success() || status == StatusCode::FOUND {
                return Ok(reply);
            }
            let body: Value = reply.json().unwrap_or_default();
            let message = body["message"].as_str().or(status.canonical_reason());
            let message = ForeignText::new(message.unwrap_or_default());
            let Some(wait) = rate_limit(&reply, message.as_str()) else {
                let status = status.as_u16();
                return Err(ApiError::Refused { status, message });
            };
            self.sit_out(wait)?;
        }
    }

    /// Waits for a rate limit to end, unless that would take too long.
    fn sit_out(&self, wait: Duration) -> Result<(), ApiError> {
        // Counted as a few seconds at least, so that a short limit cannot repeat for ever.
        let add = |waited: u64| {
            let total = waited.saturating_add(wait.as_secs().max(5));
            (total <= RATE_LIMIT_WAITS.as_secs()).then_some(total)
        };
        self.seconds_waited
            .try_update(Relaxed, Relaxed, add)
            .map_err(|_| ApiError::RateLimited)?;
        std::thread::sleep(wait);
        Ok(())
    }

    fn exchange(&self, route: &str, call: ApiCall<'_>) -> Result<Reply, ApiError> {
        if self.silences.load(Relaxed) >= SILENCES {
            return Err(ApiError::Silent);
        }
        let route = match route {
            "" => format!("/repos/{}", self.repository),
            _ if route.starts_with('/') => route.into(),
            _ => format!("/repos/{}/{route}", self.repository),
        };
        let (method, text) = match call {
            ApiCall::Write(method, body) => (method, body.to_string()),
            _ => (&Method::GET, String::new()),
        };
        let patience = PATIENCE + Duration::from_secs(text.len() as u64 / UPLOAD_RATE);
        let (media_type, reading_time) = match call {
            ApiCall::ReadFile => ("application/vnd.github.raw+json", DOWNLOAD_TIME),
            _ => ("application/vnd.github+json", 2 * PATIENCE),
        };
        let mut builder = http::Request::builder()
            .method(method)
            .uri(&route)
            .header(header::ACCEPT, media_type)
            .header("x-github-api-version", "2022-11-28");
        if !text.is_empty() {
            builder = builder
                .header(header::CONTENT_TYPE, "application/json")
                .header(header::CONTENT_LENGTH, text.len());
        }
        let request = builder.body(text).map_err(|error| lost(&error))?;
        let silence = |_| {
            self.silences.fetch_add(1, Relaxed);
            ApiError::Lost("it timed out".into())
        };
        self.runtime.block_on(async {
            let response = timeout(patience, self.api.execute(request)).await;
            let response = response.map_err(silence)?.map_err(|error| lost(&error))?;
            let (head, body) = response.into_parts();
            let body = timeout(reading_time, read_body(body)).await;
            let body = body.map_err(silence)??;
            self.silences.store(0, Relaxed);
            tracing::debug!(%method, route, status = %head.status, "GitHub");
            Ok(Reply {
                status: head.status,
                headers: head.headers,
                body,
            })
        })
    }
}

async fn read_body(
    body: impl BodyExt<Error: Into<Box<dyn Error + Send + Sync>>>,
) -> Result<Vec<u8>, ApiError> {
    match Limited::new(body, MAX_BODY).collect().await {
        Ok(body) => Ok(body.to_bytes().into()),
        Err(error) if error.is::<LengthLimitError>() => Err(ApiError::TooLarge),
        Err(error) => Err(lost(&*error)),
    }
}

/// How long GitHub asks to be left alone, when a refusal is a rate limit.
fn rate_limit(reply: &Reply, message: &str) -> Option<Duration> {
    let (status, headers) = (reply.status, &reply.headers);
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
