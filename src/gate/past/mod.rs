//! The commands that look back. Nothing is stored for them: they read git's own history.

mod attest;
mod background;
mod history;
mod ledgers;

use std::collections::BTreeSet;

use claimgate_git::Commit;

use super::first_line;

/// The parts of the history that could not be read, each in a sentence.
#[derive(Default)]
struct Gaps(BTreeSet<String>);

impl Gaps {
    /// What was read, or else a new gap.
    fn passing_over<T>(&mut self, read: anyhow::Result<T>) -> Option<T> {
        let gap = |error| format!("an old file was passed over: {}", first_line(&error));
        read.map_err(|error| self.0.insert(gap(error))).ok()
    }

    fn cut_at(&mut self, commits: &[Commit]) {
        self.0.extend(commits.iter().map(cut_at));
    }

    fn into_list(self) -> Vec<String> {
        self.0.into_iter().collect()
    }
}

fn cut_at(commit: &Commit) -> String {
    let date = commit.committed_at.unwrap_or_default().strftime("%Y-%m-%d");
    format!(
        "this clone is shallow, and has no history before {} of {date}; `git fetch --unshallow` \
         gets it, as does `fetch-depth: 0` in a workflow",
        commit.id.short()
    )
}
