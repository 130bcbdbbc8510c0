//! One file for each surface, each a pure function of the report.

pub mod annotations;
pub mod badge;
pub mod comment;
pub mod escape;
pub mod explain;
pub mod html;
pub mod links;
pub mod markdown;
pub mod text;
pub mod words;
