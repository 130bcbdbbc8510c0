//! GitHub's events and REST API.

pub mod artifacts;
pub mod checks;
pub mod client;
pub mod comment;
pub mod contents;
pub mod event;
pub mod reviews;
pub mod write_back;
