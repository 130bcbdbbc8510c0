//! One view of a tree: its files, their texts, and what has been worked out from them.

mod listing;
pub(crate) mod memo;
mod projects;
mod references;
mod roles;
#[cfg(test)]
pub(crate) mod testing;

use std::{
    any::{Any, TypeId},
    num::NonZero,
    sync::{Arc, Mutex, OnceLock},
    thread,
};

use claimgate_model::{
    evidence::{BlobId, Entry, RepoPath, Snapshot},
    locked,
};

use self::memo::{Answers, Memo};
pub use self::roles::{FileRole, is_named_as_a_test};
pub(crate) use self::{
    projects::ProjectMap,
    references::{WrittenPath, name_key},
};
pub use crate::ecosystems::signs::{is_test_data, is_test_side_by_path};
use crate::{
    ecosystems::{Language, checked_outline, language_of, outline_of},
    outline::{Outline, syntax::Syntax},
};

/// A larger file is generated, and is not read.
pub const MAX_SOURCE_BYTES: usize = 8 << 20;

/// Where a tree's bytes come from. Nothing else is ever opened.
pub trait FileContents: Sync {
    /// The error says why they are not to be had.
    fn bytes(&self, path: &RepoPath, entry: Entry) -> Result<Vec<u8>, String>;

    /// Whether `bytes` gave another version of the file. Other trees must not get what that says.
    fn gave_a_stand_in(&self, _: &RepoPath) -> bool {
        false
    }
}

/// Why a file has no text.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unreadable {
    /// The only one that depends on the clone, and not on the tree alone.
    #[error(
        "{path}: its content is needed and is not here, as happens in a sparse or partial clone; \
         check it out: {cause}"
    )]
    Missing { path: RepoPath, cause: String },
    #[error("{0}: it is larger than the limit of {limit} MiB", limit = MAX_SOURCE_BYTES >> 20)]
    TooLarge(RepoPath),
    /// The tree has a link, a submodule or nothing there.
    #[error("{0}: it is not a plain file")]
    NotAFile(RepoPath),
}

impl Unreadable {
    pub fn is_missing(&self) -> bool {
        matches!(self, Self::Missing { .. })
    }
}

/// What was parsed from files, by parser, path and content. The trees of one run share it, so a
/// file that a change leaves alone is parsed once for both base and head.
#[derive(Default)]
pub struct ParseCache(Memo<(TypeId, RepoPath, BlobId), ParseSlot>);

type ParseSlot = Arc<Mutex<Option<Arc<dyn Any + Send + Sync>>>>;

pub struct SourceTree<'a> {
    pub snapshot: &'a Snapshot,
    contents: &'a dyn FileContents,
    parse_cache: Arc<ParseCache>,
    answers: Answers,
    projects: OnceLock<ProjectMap>,
    has_links: OnceLock<bool>,
    /// The names of its files and folders.
    names: OnceLock<foldhash::HashSet<Box<str>>>,
}

impl<'a> SourceTree<'a> {
    pub fn new(
        snapshot: &'a Snapshot,
        contents: &'a dyn FileContents,
        parse_cache: Arc<ParseCache>,
    ) -> Self {
        Self {
            snapshot,
            contents,
            parse_cache,
            answers: Answers::default(),
            projects: OnceLock::new(),
            has_links: OnceLock::new(),
            names: OnceLock::new(),
        }
    }

    fn entry(&self, file: &RepoPath) -> Result<Entry, Unreadable> {
        match self.snapshot.get(file.as_str()) {
            Some((_, entry)) if entry.is_a_plain_file() => Ok(*entry),
            _ => Err(Unreadable::NotAFile(file.clone())),
        }
    }

    /// Read afresh on each call. A byte order mark says the encoding, and is dropped.
    pub fn text(&self, file: &RepoPath) -> Result<String, Unreadable> {
        let bytes = self.contents.bytes(file, self.entry(file)?);
        let bytes = bytes.map_err(|cause| Unreadable::Missing {
            path: file.clone(),
            cause,
        })?;
        if bytes.len() > MAX_SOURCE_BYTES {
            return Err(Unreadable::TooLarge(file.clone()));
        }
        Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
    }

    /// What `parse` makes of a file's text, worked out once for all trees that have this file.
    pub fn parsed<F, T>(&self, file: &RepoPath, parse: F) -> Result<Arc<T>, Unreadable>
    where
        F: Fn(&RepoPath, &str) -> T + 'static,
        T: Send + Sync + 'static,
    {
        self.by_content(&parse, file, || Ok(parse(file, &self.text(file)?)))
    }

    /// As [`Self::parsed`], for the function `parser`. `compute` may depend on nothing but the
    /// file's path and text. An error is not kept, since another tree may have the content.
    fn by_content<F: 'static, T: Send + Sync + 'static>(
        &self,
        _parser: &F,
        file: &RepoPath,
        compute: impl FnOnce() -> Result<T, Unreadable>,
    ) -> Result<Arc<T>, Unreadable> {
        const { assert!(size_of::<F>() == 0, "name a function, and capture nothing") };
        let key = (TypeId::of::<(F, T)>(), file.clone(), self.entry(file)?.blob);
        let slot = self.parse_cache.0.get(&key, Arc::default);
        let mut slot = locked(&slot);
        if let Some(Ok(known)) = slot.clone().map(Arc::downcast) {
            return Ok(known);
        }
        let value = Arc::new(compute()?);
        if !self.contents.gave_a_stand_in(file) {
            *slot = Some(value.clone());
        }
        Ok(value)
    }

    /// Empty for a file of an unknown language, which is then not read.
    pub fn outline(&self, file: &RepoPath) -> Result<Arc<Outline>, Unreadable> {
        match language_of(file) {
            Some(_) => self.parsed(file, outline_of),
            None => Ok(Arc::default()),
        }
    }

    /// For a file that is being parsed for another question.
    pub(crate) fn outline_from(
        &self,
        file: &RepoPath,
        language: &Language,
        syntax: &Syntax<'_>,
    ) -> Result<Arc<Outline>, Unreadable> {
        self.by_content(&outline_of, file, || Ok(checked_outline(language, syntax)))
    }

    /// Remembers the answer to `question`, apart from those that other functions have asked.
    pub(crate) fn remember<F: 'static, T: Send + Sync + 'static>(
        &self,
        asker: &F,
        question: &str,
        answer: impl FnOnce() -> T,
    ) -> Arc<T> {
        self.answers.get(asker, question, answer)
    }

    /// What `build` makes of the whole tree, worked out once.
    pub(crate) fn index<F, T>(&self, build: F) -> Arc<T>
    where
        F: Fn(&SourceTree<'_>) -> T + 'static,
        T: Send + Sync + 'static,
    {
        self.remember(&build, "", || build(self))
    }

    /// Maps items in parallel. It has threads of its own because rayon's, while they wait, could
    /// take up a job that needs the very value which is being remembered.
    pub(crate) fn in_parallel<I: Copy + Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(I) -> T + Sync,
    ) -> Vec<T> {
        const FEWEST_FOR_A_THREAD: usize = 16;
        let threads = thread::available_parallelism().map_or(1, NonZero::get);
        let share = items.len().div_ceil(threads).max(FEWEST_FOR_A_THREAD);
        let map = |items: &[I]| Vec::from_iter(items.iter().map(|&item| work(item)));
        let (own, others) = items.split_at(share.min(items.len()));
        thread::scope(|scope| {
            let shares = others.chunks(share);
            let workers = Vec::from_iter(shares.map(|items| scope.spawn(|| map(items))));
            let mut values = map(own);
            for worker in workers {
                match worker.join() {
                    Ok(more) => values.extend(more),
                    Err(panic) => std::panic::resume_unwind(panic),
                }
            }
            values
        })
    }
}

#[cfg(test)]
mod tests {
    use rayon::prelude::*;

    use super::{testing::Files, *};

    #[test]
    fn a_file_is_read_once_for_all_trees_and_only_when_asked_for() {
        let test = ("a.py", "\u{feff}def test_a(): pass");
        let base = Files::new(&[test, ("b.py", ""), ("c.zzz", "")]);
        let head = Files::new(&[test]);
        let cache = Arc::default();
        let trees = [&base, &head].map(|files| files.tree_with(Arc::clone(&cache)));
        let outline = |at: usize, path| trees[at].outline(&RepoPath::new(path)).unwrap();
        (0..50)
            .into_par_iter()
            .for_each(|at| assert_eq!(outline(at % 2, "a.py").names(0), ["test_a"]));
        assert!(outline(0, "c.zzz").definitions.is_empty());
        assert_eq!([base.reads(), head.reads()].concat(), ["a.py"]);
    }

    #[test]
    fn a_file_without_a_text_is_an_error() {
        let huge = " ".repeat(MAX_SOURCE_BYTES + 1);
        let files = Files::new(&[("huge.py", &huge), ("far.py", "x")]).without_content("far.py");
        let error = |path| files.tree().outline(&RepoPath::new(path)).unwrap_err();
        assert!(matches!(error("huge.py"), Unreadable::TooLarge(_)));
        assert!(matches!(error("none.py"), Unreadable::NotAFile(_)));
        assert!(error("far.py").is_missing());
    }
}
