//! Reads what test runners write, and credits each result to a file.

mod accounting;
pub mod attribution;
pub mod coverage;
pub mod formats;
pub mod model;
mod names;
pub mod ordeal;
pub mod repeats;
pub mod tally;
