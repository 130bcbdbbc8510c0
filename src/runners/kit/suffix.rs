//! Finds files by the end of their path.

use crate::evidence::RepoPath;

/// Keys sorted back to front, so that those with one ending are neighbours.
pub struct SuffixIndex(Vec<(Vec<u8>, RepoPath)>);

impl SuffixIndex {
    /// `key` starts like the file's path and has its slashes, or other separators, in the same places.
    pub fn new<'a>(
        files: impl Iterator<Item = &'a RepoPath>,
        key: impl Fn(&RepoPath) -> String,
    ) -> Self {
        let reversed = |file: &RepoPath| {
            let mut key = key(file).into_bytes();
            key.reverse();
            (key, file.clone())
        };
        let mut keys: Vec<_> = files.map(reversed).collect();
        keys.sort_unstable();
        Self(keys)
    }

    /// The files whose key ends with `ending` after a folder, each with that folder and its slash.
    pub fn ending_with(&self, ending: &str) -> impl Iterator<Item = (&str, &RepoPath)> + use<'_> {
        let wanted: Vec<u8> = ending.bytes().rev().collect();
        let length = wanted.len();
        let start = self.0.partition_point(|(key, _)| *key < wanted);
        self.0[start..]
            .iter()
            .take_while(move |(key, _)| key.starts_with(&wanted))
            .filter_map(move |(key, file)| {
                let root = file.as_str().get(..key.len() - length)?;
                (root.is_empty() || root.ends_with('/')).then_some((root, file))
            })
    }
}
