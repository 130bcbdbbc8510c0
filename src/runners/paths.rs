//! Paths in a report, which may start on another machine or in a subfolder.

use foldhash::HashMap;

use super::{Index, Placement, suffix::SuffixIndex};
use crate::evidence::{RepoPath, is_absolute, text::pattern};

pub const SET_A_ROOT: &str = "several files fit; set the folder that the runner ran in under `runners.roots` in the claims file";

/// A file that a path may mean, with the prefix that makes it so.
type Reading = (String, RepoPath);

/// The files that each path of one report may mean.
#[derive(Default)]
pub struct Paths(HashMap<String, Vec<RepoPath>>);

impl Paths {
    pub fn only(&self, path: &str) -> Option<&RepoPath> {
        self.0.get(path).filter(|files| files.len() == 1)?.first()
    }

    pub(super) fn place(&self, path: &str, basis: &'static str) -> Option<Placement> {
        Placement::among(self.0.get(path)?.clone(), basis, SET_A_ROOT).found()
    }
}

/// Whether a name ends like a file's.
pub fn has_extension(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(stem, end)| {
        !stem.is_empty()
            && (1..=7).contains(&end.len())
            && end
                .bytes()
                .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit())
    })
}

pub fn is_in_a_dependency(path: &str) -> bool {
    path.split(['/', '\\'])
        .any(|folder| matches!(folder, "node_modules" | "site-packages" | "dist-packages"))
}

/// Whether a path in a failure's text may be this file.
pub fn may_mean(mention: &str, file: &RepoPath) -> bool {
    let mention = mention.replace('\\', "/");
    let mention = mention.trim_start_matches("./");
    let ends = |long: &str, short: &str| {
        long.strip_suffix(short)
            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
    };
    ends(mention, file.as_str()) || ends(file.as_str(), mention)
}

impl Index<'_> {
    /// Resolves one report's paths together: a prefix that explains them all rules out the others.
    pub fn resolve_paths<'p>(&self, report: &str, paths: impl Iterator<Item = &'p str>) -> Paths {
        let root = self.root_for(report);
        let mut readings: HashMap<&str, Vec<Reading>> = HashMap::default();
        for path in paths.filter(|path| !path.is_empty()) {
            readings
                .entry(path)
                .or_insert_with(|| self.readings(path, root));
        }
        // Absolute and relative paths have different prefixes, and are counted apart.
        let mut explainable = [0, 0];
        let mut explained: HashMap<&str, usize> = HashMap::default();
        for options in readings.values() {
            if let Some((prefix, _)) = options.first() {
                explainable[usize::from(is_absolute(prefix))] += 1;
            }
            options
                .iter()
                .for_each(|(prefix, _)| *explained.entry(prefix).or_default() += 1);
        }
        let explains_all = |prefix: &str| {
            explained.get(prefix) == Some(&explainable[usize::from(is_absolute(prefix))])
        };
        let chosen = readings.iter().map(|(path, options)| {
            let narrowed = options.iter().any(|(prefix, _)| explains_all(prefix));
            let files = options
                .iter()
                .filter(|(prefix, _)| !narrowed || explains_all(prefix));
            (
                path.to_string(),
                files.map(|(_, file)| file.clone()).collect(),
            )
        });
        Paths(chosen.collect())
    }

    fn readings(&self, path: &str, root: Option<&str>) -> Vec<Reading> {
        // Pest adds the test's name to its file.
        let path = path
            .split("::")
            .next()
            .unwrap_or(path)
            .trim()
            .replace('\\', "/");
        let path = match path.strip_prefix("file://") {
            Some(url) => percent_encoding::percent_decode_str(url)
                .decode_utf8_lossy()
                .into_owned(),
            None => path,
        };
        if is_absolute(&path) {
            return self.absolute(&path, root);
        }
        if let Some(root) = root {
            return Vec::from_iter(
                self.file_in(root, &path)
                    .map(|file| (String::new(), file.clone())),
            );
        }
        // A compiler gives paths from its build folder, as `../tests/a.cc`.
        let Some(ending) = RepoPath::typed(path.trim_start_matches("./").trim_start_matches("../"))
        else {
            return Vec::new();
        };
        let index = self
            .caches
            .paths
            .get_or_init(|| SuffixIndex::new(self.files(), RepoPath::to_string));
        index
            .ending_with(ending.as_str())
            .map(|(root, file)| (root.into(), file.clone()))
            .collect()
    }

    fn absolute(&self, path: &str, root: Option<&str>) -> Vec<Reading> {
        let reading = |at: usize, root: &str| {
            Some((
                path[..at].to_owned(),
                self.file_in(root, &path[at..])?.clone(),
            ))
        };
        if path.starts_with(&self.checkout)
            && let Some(exact) = reading(self.checkout.len(), "")
        {
            return vec![exact];
        }
        let hosted = pattern!(
            r"^(?:.*/runner/work|.*/_work|/__w|/?[A-Za-z]:/a)/[^/]+/[^/]+/|^/github/workspace/"
        )
        .find(path);
        if let Some(workspace) = hosted.map(|found| found.end()) {
            // actions/checkout may have put the repository in a subfolder, as it has here.
            let mut starts = path
                .match_indices('/')
                .map(|(at, _)| at + 1)
                .filter(|&at| at >= workspace);
            let found = starts.find_map(|at| {
                self.checkout
                    .ends_with(&path[workspace - 1..at])
                    .then(|| reading(at, ""))
                    .flatten()
            });
            return Vec::from_iter(found);
        }
        if path.starts_with(&self.checkout) {
            return Vec::new();
        }
        let starts = path
            .match_indices('/')
            .map(|(at, _)| at + 1)
            .filter(|&at| !is_in_a_dependency(&path[..at]));
        starts
            .take(64)
            .filter_map(|at| reading(at, root.unwrap_or_default()))
            .collect()
    }
}
