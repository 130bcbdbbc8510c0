//! When AVA runs several files, its TAP starts each title with a shortened path.

use claimgate_model::evidence::RepoPath;
use claimgate_reports::model::{Dialect, ReportCase};

use super::known::AVA;
use crate::runner::{
    ADD_A_RULE, FilesByName, Ownership, Placement, ReportContext, RunnerView, narrow, titles::fits,
};

pub fn recognise(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    if reading.report.dialect != Dialect::Tap {
        return None;
    }
    let mut ends = case.name.rmatch_indices(SEPARATOR);
    ends.find_map(|(end, _)| place_by_prefix(reading.repository, case, end))
}

const SEPARATOR: &str = " › ";

fn place_by_prefix(
    repository: &RunnerView<'_>,
    case: &ReportCase<'_>,
    end: usize,
) -> Option<Placement> {
    let (prefix, title) = (&case.name[..end], &case.name[end + SEPARATOR.len()..]);
    let mut files = repository.once(files_by_prefix).get(prefix)?.clone();
    let declares_it = |file: &RepoPath| {
        let declared = repository.declared(file);
        declared.iter().any(|test| fits(test.own_pattern(), title))
    };
    if !narrow(&mut files, declares_it) && case.outcome.proves() {
        // It may be a title with a separator in it, from a run of one other file.
        return None;
    }
    let found = Placement::among(files, "the path at the start of its title", ADD_A_RULE);
    Some(found.after_module(end + SEPARATOR.len()))
}

/// AVA leaves out the folders that the run's files share, so any ending of a path may be shown.
fn files_by_prefix(repository: &RunnerView<'_>) -> FilesByName {
    let files = repository.test_files_with(AVA.extensions);
    let files = files.filter(|file| AVA.ownership(repository, file) > Some(Ownership::Usual));
    repository.by_name(files, |file| {
        let levels = levels(file);
        (0..levels.len())
            .map(|start| levels[start..].join(SEPARATOR))
            .collect()
    })
}

fn levels(file: &RepoPath) -> Vec<&str> {
    let folders = file.folder().split_terminator('/');
    let stem = file.stem().trim_start_matches("test-");
    let stem = stem.trim_end_matches(".test").trim_end_matches(".spec");
    let shown = folders.filter(|folder| *folder != "__tests__");
    shown.chain([stem]).collect()
}
