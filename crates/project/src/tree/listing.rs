//! Finds a tree's files by their paths.

use std::ops::Range;

use claimgate_model::evidence::{Entry, RepoPath};

use super::SourceTree;

/// As on Linux, a longer chain of links leads nowhere.
const MAX_LINKS: usize = 40;

impl<'a> SourceTree<'a> {
    /// Where a file is in the snapshot's list.
    pub(crate) fn position(&self, path: &str) -> Option<usize> {
        let files = self.snapshot.files();
        files
            .binary_search_by(|(file, _)| file.as_str().cmp(path))
            .ok()
    }

    pub(crate) fn path(&self, position: usize) -> &'a RepoPath {
        &self.snapshot.files()[position].0
    }

    fn positions_starting(&self, start: &str) -> Range<usize> {
        let files = self.snapshot.files();
        let first = files.partition_point(|(file, _)| file.as_str() < start);
        first..first + files[first..].partition_point(|(file, _)| file.as_str().starts_with(start))
    }

    pub(crate) fn positions_under(&self, folder: &str) -> Range<usize> {
        match folder {
            "" => self.positions_starting(""),
            _ => self.positions_starting(&format!("{folder}/")),
        }
    }

    pub fn files_starting(&self, start: &str) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        let files = &self.snapshot.files()[self.positions_starting(start)];
        files.iter().map(|(file, _)| file)
    }

    pub fn is_folder(&self, path: &str) -> bool {
        !self.snapshot.under(path).is_empty()
    }

    /// The files of a folder itself, found without visiting those below it.
    pub fn directly_in(&self, folder: &str) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        let start = folder.len() + usize::from(!folder.is_empty());
        let mut rest = self.snapshot.under(folder);
        std::iter::from_fn(move || {
            loop {
                let ((first, _), others) = rest.split_first()?;
                let Some(slash) = first.as_str()[start..].find('/') else {
                    rest = others;
                    return Some(first);
                };
                let below = &first.as_str()[..=start + slash];
                rest = &rest[rest.partition_point(|(file, _)| file.as_str().starts_with(below))..];
            }
        })
    }

    /// Where a path leads when the links in it are followed.
    pub fn behind_links(&self, mut path: RepoPath) -> RepoPath {
        let is_a_link = |(_, entry): &(RepoPath, Entry)| entry.mode == Entry::LINK;
        let has_links = self
            .has_links
            .get_or_init(|| self.snapshot.files().iter().any(is_a_link));
        for _ in (0..MAX_LINKS).take_while(|_| *has_links) {
            let behind = path.folders().chain([path.as_str()]).find_map(|start| {
                let target = self.snapshot.link_target(self.snapshot.file(start)?)?;
                RepoPath::joined(target.as_str(), &path.as_str()[start.len()..])
            });
            match behind {
                Some(behind) => path = behind,
                None => break,
            }
        }
        path
    }

    pub fn files(&self) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        self.files_under("")
    }

    pub fn files_under(&self, folder: &str) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        let entries = self.snapshot.under(folder);
        entries.iter().map(|(file, _)| file)
    }

    pub fn files_named(&self, name: &'static str) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        self.files().filter(move |file| file.name() == name)
    }

    pub fn files_with(
        &self,
        extensions: &'static [&'static str],
    ) -> impl Iterator<Item = &'a RepoPath> + use<'a> {
        self.files()
            .filter(move |file| extensions.contains(&file.extension()))
    }

    pub fn file_in(&self, folder: &str, relative: &str) -> Option<&'a RepoPath> {
        let path = RepoPath::joined(folder, relative)?;
        self.snapshot.file(path.as_str())
    }

    pub fn has(&self, folder: &str, relative: &str) -> bool {
        self.file_in(folder, relative).is_some()
    }

    /// The files of these names in the folders above `file`, nearest first.
    pub fn above(&self, file: &RepoPath, names: &[&str]) -> Vec<&'a RepoPath> {
        let mut found = Vec::new();
        for folder in file.folders() {
            found.extend(names.iter().filter_map(|name| self.file_in(folder, name)));
        }
        found
    }

    pub fn nearest(&self, file: &RepoPath, names: &[&str]) -> Option<&'a RepoPath> {
        let mut folders = file.folders();
        folders.find_map(|folder| names.iter().find_map(|name| self.file_in(folder, name)))
    }

    /// The folder of the nearest such file, or the root.
    pub fn folder_with(&self, file: &RepoPath, names: &[&str]) -> &'a str {
        self.nearest(file, names).map_or("", RepoPath::folder)
    }
}
