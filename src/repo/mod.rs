//! The repository through libgit2, and Claimgate's files on disk.

mod checkout;
pub mod files;
mod history;
pub mod ledger_file;
mod worktree;

pub use self::{
    checkout::{Checkout, Commit, configure_libgit2},
    history::History,
    worktree::Status,
};
