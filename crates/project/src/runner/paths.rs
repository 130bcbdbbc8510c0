//! Paths in a report, which may start on another machine or in a subfolder.

use std::{ops::Range, sync::Arc};

use claimgate_model::evidence::{RepoPath, is_absolute, text::pattern};
use foldhash::HashMap;
use itertools::Itertools;

use super::{
    placement::{Candidates, Placement, SET_A_ROOT, candidates, narrow},
    view::RunnerView,
};

/// The files that each path of one report may mean.
#[derive(Default)]
pub struct ReportPaths(HashMap<String, Candidates>);

impl ReportPaths {
    /// Resolves a report's paths together: a prefix that explains them all rules out the others.
    /// `report` is the report's own path, which the settings may give a root.
    pub fn resolve<'p>(
        repository: &RunnerView<'_>,
        report: &str,
        paths: impl Iterator<Item = &'p str>,
    ) -> Arc<Self> {
        let root = repository.root_for(report);
        let mut paths = Vec::from_iter(paths.filter(|path| !path.is_empty()));
        paths.dedup();
        paths.sort_unstable();
        paths.dedup();
        // Twin packages write reports with the same paths, each of which fits every twin.
        let question = format!("{root:?}{paths:?}");
        repository.remember(&Self::resolve_under, &question, || {
            Self::resolve_under(repository, root, &paths)
        })
    }

    fn resolve_under(repository: &RunnerView<'_>, root: Option<&str>, paths: &[&str]) -> Self {
        let all = Vec::from_iter(paths.iter().map(|path| meanings(repository, path, root)));
        // Absolute and relative paths are counted apart.
        let found = all.iter().filter_map(|meanings| meanings.first());
        let totals = found.counts_by(|first| is_absolute(&first.prefix));
        let prefixes = all.iter().flatten().map(|meaning| &meaning.prefix);
        let explained: HashMap<_, _> = prefixes.counts_with_hasher(Default::default());
        let chosen = paths.iter().zip(&all).map(|(path, meanings)| {
            let mut best = Vec::from_iter(meanings);
            narrow(&mut best, |one| {
                explained.get(&one.prefix) == totals.get(&is_absolute(&one.prefix))
            });
            let files = best.into_iter().map(|meaning| meaning.file.clone());
            (path.to_string(), candidates(files))
        });
        Self(chosen.collect())
    }

    pub fn only(&self, path: &str) -> Option<&RepoPath> {
        match self.0.get(path)?.as_slice() {
            [only] => Some(only),
            _ => None,
        }
    }

    pub fn place(&self, path: &str, basis: &'static str) -> Option<Placement> {
        let files = Arc::clone(self.0.get(path)?);
        Placement::among_shared(files, basis, SET_A_ROOT).found()
    }
}

/// A file that a path may mean.
struct PathMeaning {
    /// What must be taken off an absolute path, or put before a relative one.
    prefix: String,
    file: RepoPath,
}

fn meanings(repository: &RunnerView<'_>, reported: &str, root: Option<&str>) -> Vec<PathMeaning> {
    let path = normalised(reported);
    if is_absolute(&path) {
        return meanings_of_absolute(repository, &path, root);
    }
    let meaning = |prefix: &str, file: &RepoPath| PathMeaning {
        prefix: prefix.into(),
        file: file.clone(),
    };
    if let Some(root) = root {
        let file = repository.file_in(root, &path);
        return Vec::from_iter(file.map(|file| meaning("", file)));
    }
    // A compiler gives paths from its build folder, as `../tests/a.cc`.
    let inside = path.trim_start_matches("./").trim_start_matches("../");
    let Some(ending) = RepoPath::typed(inside) else {
        return Vec::new();
    };
    let files = repository.once(files_by_ending);
    let found = files.ending_with(ending.as_str());
    found.map(|(folder, file)| meaning(folder, file)).collect()
}

fn files_by_ending(repository: &RunnerView<'_>) -> SuffixIndex {
    SuffixIndex::new(repository.files(), RepoPath::to_string)
}

fn normalised(reported: &str) -> String {
    // Pest adds the test's name to its file.
    let file = reported.split("::").next().unwrap_or(reported);
    let path = file.trim().replace('\\', "/");
    match path.strip_prefix("file://") {
        Some(url) => percent_encoding::percent_decode_str(url)
            .decode_utf8_lossy()
            .into_owned(),
        None => path,
    }
}

fn meanings_of_absolute(
    repository: &RunnerView<'_>,
    path: &str,
    root: Option<&str>,
) -> Vec<PathMeaning> {
    const MAX_FOLDERS: usize = 64;
    let from = |start: usize, root: &str| {
        Some(PathMeaning {
            prefix: path[..start].to_owned(),
            file: repository.file_in(root, &path[start..])?.clone(),
        })
    };
    let checkout = repository.checkout();
    let is_local = path.starts_with(checkout);
    if is_local && let Some(exact) = from(checkout.len(), "") {
        return vec![exact];
    }
    let starts = path.match_indices('/').map(|(slash, _)| slash + 1);
    if let Some(workspace) = hosted_workspace_length(path) {
        // actions/checkout may have put the repository in a subfolder, as it has here.
        let is_checkout =
            |start: &usize| *start >= workspace && checkout.ends_with(&path[workspace - 1..*start]);
        return Vec::from_iter(starts.filter(is_checkout).find_map(|start| from(start, "")));
    }
    if is_local {
        return Vec::new();
    }
    starts
        .take(MAX_FOLDERS)
        .filter(|&start| !is_in_a_dependency(&path[..start]))
        .filter_map(|start| from(start, root.unwrap_or_default()))
        .collect()
}

/// How much of a path is the workspace of a GitHub runner.
fn hosted_workspace_length(path: &str) -> Option<usize> {
    let workspace = pattern!(
        r"^(?:.*/runner/work|.*/_work|/__w|/?[A-Za-z]:/a)/[^/]+/[^/]+/|^/github/workspace/"
    );
    workspace.find(path).map(|found| found.end())
}

/// Whether a name ends like a file's.
pub fn has_extension(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_lowercase() || byte.is_ascii_digit();
    name.rsplit_once('.').is_some_and(|(stem, end)| {
        !stem.is_empty() && (1..=7).contains(&end.len()) && end.bytes().all(is_plain)
    })
}

pub fn is_in_a_dependency(path: &str) -> bool {
    path.split(['/', '\\'])
        .any(|folder| matches!(folder, "node_modules" | "site-packages" | "dist-packages"))
}

/// Whether a path in a report's text may be this file.
pub fn may_mean(mention: &str, file: &RepoPath) -> bool {
    let mention = mention.replace('\\', "/");
    let mention = mention.trim_start_matches("./");
    let ends_with = |long: &str, short: &str| {
        long.strip_suffix(short)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    ends_with(mention, file.as_str()) || ends_with(file.as_str(), mention)
}

pub struct SuffixIndex {
    /// Every key, back to front. One buffer keeps a search in the processor's cache.
    reversed: Vec<u8>,
    /// Sorted by their keys, so that those with one ending are neighbours.
    files: Vec<(Range<usize>, RepoPath)>,
}

impl SuffixIndex {
    /// `key` starts like the file's path and has its slashes, or other separators, in the same places.
    fn new<'a>(
        files: impl Iterator<Item = &'a RepoPath>,
        key: impl Fn(&RepoPath) -> String,
    ) -> Self {
        let mut reversed = Vec::new();
        let mut files = Vec::from_iter(files.map(|file| {
            let start = reversed.len();
            reversed.extend(key(file).bytes().rev());
            (start..reversed.len(), file.clone())
        }));
        files.sort_by_key(|(key, _)| &reversed[key.clone()]);
        Self { reversed, files }
    }

    /// By their paths without `extension`, joined with dots. Folder names may hold dots, so slashes
    /// become dots and not the reverse.
    pub fn of_modules<'a>(files: impl Iterator<Item = &'a RepoPath>, extension: &str) -> Self {
        Self::new(files, |file| {
            file.as_str().trim_end_matches(extension).replace('/', ".")
        })
    }

    /// The files whose key ends with `ending` after a folder, each with that folder and its slash.
    pub fn ending_with(&self, ending: &str) -> impl Iterator<Item = (&str, &RepoPath)> + use<'_> {
        let wanted: Vec<u8> = ending.bytes().rev().collect();
        let length = wanted.len();
        let bytes = |key: &Range<usize>| &self.reversed[key.clone()];
        let start = self
            .files
            .partition_point(|(key, _)| bytes(key).iter().lt(&wanted));
        self.files[start..]
            .iter()
            .take_while(move |(key, _)| bytes(key).starts_with(&wanted))
            .filter_map(move |(key, file)| {
                let root = file.as_str().get(..key.len() - length)?;
                (root.is_empty() || root.ends_with('/')).then_some((root, file))
            })
    }
}
