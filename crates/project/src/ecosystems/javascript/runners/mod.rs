//! The JavaScript runners. Each has its signs in `frameworks`, and its commands and reports in `known`.

mod ava_paths;
mod frameworks;
pub mod known;
mod launch;
mod manager;
mod package;
#[cfg(test)]
mod tests;

pub use self::manager::{NodeManager, node_recipe};
