//! The repository together with the runners: which of them has a file, and what it says about it.

use std::sync::Arc;

use claimgate_model::{claims::Claims, evidence::RepoPath};

use crate::{
    ecosystems::RUNNERS,
    runner::{
        CaseNaming, NameStyle, Ownership, RunnerView, TestRunner, Toolchain, paths::ReportPaths,
    },
    tree::SourceTree,
};

pub struct Index<'a> {
    pub(super) repository: RunnerView<'a>,
}

/// The runner that is surest of a file.
#[derive(Clone, Copy)]
pub(super) struct FileOwner {
    /// Its position in the list of runners.
    pub position: usize,
    pub ownership: Ownership,
}

impl<'a> Index<'a> {
    /// `checkout` is the absolute path of the repository on this machine.
    pub fn new(tree: SourceTree<'a>, claims: &'a Claims, checkout: &str) -> Self {
        let claimed = claims.claims.iter().flat_map(|claim| &claim.tests);
        let repository = RunnerView::new(tree, &claims.runners, claimed, checkout);
        Self { repository }
    }

    /// The sources, with what has been parsed so far.
    pub fn tree(&self) -> &SourceTree<'a> {
        &self.repository
    }

    pub fn resolve_paths<'p>(
        &self,
        report: &str,
        paths: impl Iterator<Item = &'p str>,
    ) -> Arc<ReportPaths> {
        ReportPaths::resolve(&self.repository, report, paths)
    }

    /// What to ask for the version of the language that a test is written in.
    pub fn toolchain(&self, file: &RepoPath) -> Option<Toolchain> {
        self.runner(file)?.toolchain
    }

    pub(super) fn owner(&self, file: &RepoPath) -> Option<FileOwner> {
        *self.repository.per_file(file, surest_runner)
    }

    pub(super) fn runner(&self, file: &RepoPath) -> Option<&'static TestRunner> {
        self.owner(file).map(|owner| RUNNERS[owner.position])
    }

    pub(super) fn naming(&self, file: &RepoPath) -> &'static CaseNaming {
        &self.runner(file).unwrap_or(&TestRunner::PLAIN).naming
    }

    pub(super) fn style(&self, file: &RepoPath) -> NameStyle {
        self.naming(file).style
    }

    /// A claim's case, spelled as this file's cases are named.
    pub(super) fn selector(&self, file: &RepoPath, case: &str) -> String {
        (self.naming(file).selector)(&self.repository, file, case)
    }
}

fn surest_runner(repository: &RunnerView<'_>, file: &RepoPath) -> Option<FileOwner> {
    let owners = RUNNERS.iter().enumerate().filter_map(|(position, runner)| {
        Some(FileOwner {
            position,
            ownership: runner.ownership(repository, file)?,
        })
    });
    // Of equals, `max_by_key` takes the last.
    owners.rev().max_by_key(|owner| owner.ownership)
}
