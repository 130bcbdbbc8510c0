//! The repository through libgit2, and Claimgate's files on disk.

mod checkout;
pub mod files;
pub mod ledger_file;
mod reader;
mod worktree;

pub use checkout::{Checkout, Commit};
pub use reader::TreeReader;
pub use worktree::Status;
