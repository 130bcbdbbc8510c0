//! Why a request came to nothing.

use claimgate_model::evidence::text::ForeignText;

use super::MAX_BODY;

#[derive(Debug, thiserror::Error)]
pub enum ApiError {
    #[error("GitHub answered {status}: {message}")]
    Refused { status: u16, message: ForeignText },
    #[error("GitHub's rate limit lasts longer than this step waits")]
    RateLimited,
    #[error("GitHub does not answer")]
    Silent,
    #[error("GitHub's answer is above the limit of {} MiB", MAX_BODY >> 20)]
    TooLarge,
    /// The request may or may not have been carried out.
    #[error("the request to GitHub failed: {0}")]
    Lost(String),
}

impl ApiError {
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused { status, .. } => Some(*status),
            _ => None,
        }
    }

    /// Whether trying again may help. A write that ends so may have happened.
    pub fn is_transient(&self) -> bool {
        matches!(self, Self::Lost(_) | Self::Refused { status: 500.., .. })
    }
}

pub fn lost(error: &dyn std::error::Error) -> ApiError {
    // Outer errors hold addresses, which may be signed, and backtraces.
    let cause = std::iter::successors(Some(error), |error| error.source())
        .last()
        .unwrap_or(error);
    ApiError::Lost(ForeignText::new(&cause.to_string()).to_string())
}

/// `None` when GitHub has no such thing.
pub fn if_found<T>(answer: Result<T, ApiError>) -> Result<Option<T>, ApiError> {
    match answer {
        Err(error) if error.status() == Some(404) => Ok(None),
        other => other.map(Some),
    }
}
