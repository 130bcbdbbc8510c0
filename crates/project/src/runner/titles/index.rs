//! Finds the declared titles that a reported name can have come from, without a search per case.

use std::{collections::BTreeMap, sync::Arc};

use claimgate_model::evidence::RepoPath;
use foldhash::HashMap;
use itertools::Itertools;

use super::pattern::{TitlePattern, words_of};
use crate::runner::{Candidates, DeclaredTest, candidates};

/// The groups and tests that fit exactly the same names. Many files may have a test `renders`.
pub struct Namesakes {
    pub pattern: TitlePattern,
    pub declared: Vec<DeclaredTest>,
    pub files: Candidates,
}

/// Each pattern is filed under its rarest word, so a name is tried on few of them.
pub struct TitleIndex {
    namesakes: Vec<Namesakes>,
    by_word: HashMap<String, Vec<usize>>,
    wordless: Vec<usize>,
}

impl TitleIndex {
    pub fn new<'a>(
        files: impl IntoIterator<Item = (&'a RepoPath, Arc<Vec<DeclaredTest>>)>,
    ) -> Self {
        let mut by_pattern: BTreeMap<_, (Vec<_>, Vec<_>)> = BTreeMap::new();
        for (file, all) in files {
            for one in all.iter() {
                let (declared, files) = by_pattern.entry(TitlePattern::of(one)).or_default();
                declared.push(one.clone());
                files.push(file.clone());
            }
        }
        let gathered = by_pattern.into_iter();
        let namesakes = Vec::from_iter(gathered.map(|(pattern, (declared, files))| Namesakes {
            pattern,
            declared,
            files: candidates(files),
        }));
        let words = namesakes.iter().flat_map(|all| all.pattern.words());
        let uses: HashMap<_, _> = words.counts_with_hasher(Default::default());
        let mut by_word: HashMap<String, Vec<usize>> = HashMap::default();
        let mut wordless = Vec::new();
        for (position, all) in namesakes.iter().enumerate() {
            match all.pattern.words().min_by_key(|word| uses.get(word)) {
                Some(rarest) => by_word.entry(rarest.into()).or_default().push(position),
                None => wordless.push(position),
            }
        }
        Self {
            namesakes,
            by_word,
            wordless,
        }
    }

    /// What fits `name`. Patterns with no whole word are tried only when nothing else fits.
    pub fn fitting(&self, name: &str) -> Vec<&Namesakes> {
        let words = words_of(name).sorted_unstable().dedup();
        let with_a_word = words.filter_map(|word| self.by_word.get(word));
        let fitting = |&position: &usize| {
            Some(&self.namesakes[position]).filter(|all| all.pattern.split(name).is_some())
        };
        let mut found = Vec::from_iter(with_a_word.flatten().filter_map(fitting));
        if found.is_empty() {
            found.extend(self.wordless.iter().filter_map(fitting));
        }
        found
    }
}
