//! One side of a change, as the guard reads its files.

use std::sync::Arc;

use claimgate_model::evidence::{BlobId, RepoPath};

use super::{
    declaration::ItemKind,
    digest::CodeDigest,
    file_items::{FILE, FileItems, ItemRef},
    graph::WalkPurpose,
    language::{FileSplitting, GuardRules, ImplicitLoads},
    split::{ParsedFile, split},
    split_lines::split_lines,
};
use crate::{
    ecosystems::language_of,
    tree::{SourceTree, Unreadable},
};

#[derive(Clone, Copy)]
pub struct TreeSide<'a> {
    pub tree: &'a SourceTree<'a>,
    /// The other side of the change.
    pub other: &'a SourceTree<'a>,
    /// Of the two, the one that is asked about a file that they share.
    pub head: &'a SourceTree<'a>,
}

pub fn rules_of(file: &RepoPath) -> Option<&'static dyn GuardRules> {
    Some(language_of(file)?.guard)
}

impl<'a> TreeSide<'a> {
    pub fn alone(tree: &'a SourceTree<'a>) -> Self {
        Self {
            tree,
            other: tree,
            head: tree,
        }
    }

    pub fn has(self, file: &RepoPath) -> bool {
        self.tree.snapshot.file(file.as_str()).is_some()
    }

    pub fn blob(self, file: &RepoPath) -> Option<BlobId> {
        Some(self.tree.snapshot.get(file.as_str())?.1.blob)
    }

    /// `None` if this side lacks the file.
    pub fn whole_file(self, file: &RepoPath) -> Result<Option<ItemRef>, Unreadable> {
        let read = || self.tree.whole_file(file);
        self.has(file).then(read).transpose()
    }

    /// A file that only one side can cut up is compared whole.
    pub fn items(self, file: &RepoPath) -> Result<Arc<FileItems>, Unreadable> {
        let [ours, theirs] = [self.tree, self.other].map(|tree| tree.snapshot.get(file.as_str()));
        if ours == theirs {
            return self.head.items_of(file);
        }
        if theirs.is_some() && self.other.items_of(file)?.is_whole() {
            return Ok(self.tree.whole_file(file)?.0);
        }
        self.tree.items_of(file)
    }

    pub fn implicit_loads(self, test: &RepoPath) -> Result<Arc<ImplicitLoads>, Unreadable> {
        let find = || match rules_of(test) {
            Some(rules) => rules.implicit_loads(test, self.tree).map(Arc::new),
            None => Ok(Arc::default()),
        };
        let neighbourhood = format!("{}/.{}", test.folder(), test.extension());
        (*self.tree.remember(&rules_of, &neighbourhood, find)).clone()
    }
}

impl SourceTree<'_> {
    pub(super) fn items_of(&self, file: &RepoPath) -> Result<Arc<FileItems>, Unreadable> {
        let cut_up = || {
            let items = self.with_parsed(file, |parsed, splitting| match splitting {
                FileSplitting::Statements(rules) => split(&**rules, parsed),
                FileSplitting::Lines(style) => split_lines(style, parsed),
            })?;
            items.map_or_else(|| Ok(self.whole_file(file)?.0), |items| Ok(Arc::new(items)))
        };
        (*self.remember(&split, file.as_str(), cut_up)).clone()
    }

    /// `None` for a file of an unknown language, with a syntax error, or past the limits.
    pub(super) fn with_parsed<T>(
        &self,
        file: &RepoPath,
        read: impl FnOnce(ParsedFile<'_>, &FileSplitting<'_>) -> T,
    ) -> Result<Option<T>, Unreadable> {
        let Some(language) = language_of(file) else {
            return Ok(None);
        };
        let text = self.text_if_any(file)?;
        let syntax = text.as_ref().and_then(|text| (language.parse)(file, text));
        let Some(syntax) = syntax.filter(|syntax| !syntax.has_errors()) else {
            return Ok(None);
        };
        let outline = self.outline_from(file, language, &syntax)?;
        let parsed = ParsedFile {
            tree: self,
            file,
            syntax: &syntax,
            outline: &outline,
        };
        let splitting = language.guard.splitting(parsed, self);
        Ok(Some(read(parsed, &splitting)))
    }

    /// `None` for a link, or a file that is too large or not there.
    pub(crate) fn text_if_any(&self, file: &RepoPath) -> Result<Option<String>, Unreadable> {
        match self.text(file) {
            Err(cause) if cause.is_missing() => Err(cause),
            text => Ok(text.ok()),
        }
    }

    /// The file as one item, of which any change counts.
    pub(crate) fn whole_file(&self, file: &RepoPath) -> Result<ItemRef, Unreadable> {
        let blob = TreeSide::alone(self).blob(file);
        let blob = blob.map(String::from).unwrap_or_default();
        let text = self.text_if_any(file)?.filter(|text| !text.contains('\0'));
        let text = text.unwrap_or_else(|| format!("(content {blob}, which is no text)"));
        let code = CodeDigest::of_words([blob.as_str()]);
        let item = ItemRef::alone(file, ItemKind::File, file.name(), code, (1, &text));
        Ok(item)
    }

    /// What counts of a file by being loaded, such as the settings in a configuration that is code.
    pub(crate) fn loaded_items(&self, file: &RepoPath) -> Result<Vec<ItemRef>, Unreadable> {
        let used = TreeSide::alone(self).used_in_scopes(WalkPurpose::AllCode, file, [FILE])?;
        let compared = used.into_iter().filter(|used| used.is_compared);
        Ok(compared.map(|used| used.item).collect())
    }
}
