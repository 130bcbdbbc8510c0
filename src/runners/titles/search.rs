//! Finds the declared titles that a reported name can have come from, without a search per case.

use std::{ops::Range, sync::Arc};

use foldhash::HashMap;

use super::Outline;
use crate::{
    evidence::RepoPath,
    formats::model::Role,
    runners::{
        Candidates, candidates,
        names::{CaseName, Part},
        tokens::HOLE,
    },
};

/// How much of a name the source spells out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// Nothing: any name fits.
    Blank,
    /// Some of the titles on the path.
    Partial,
    Full,
}

/// One title with those around it, as the full name that it would be reported under.
pub struct Declared {
    file: RepoPath,
    outline: Arc<Outline>,
    node: usize,
    pattern: String,
    /// Where each title is in `pattern`.
    spans: Vec<Range<usize>>,
    pub strength: Strength,
}

impl Declared {
    fn new(file: &RepoPath, outline: &Arc<Outline>, node: usize, separator: &str) -> Self {
        let path = outline.path(node);
        let (mut pattern, mut spans) = (String::new(), Vec::new());
        for title in &path {
            pattern += if spans.is_empty() || title.glued {
                ""
            } else {
                separator
            };
            spans.push(pattern.len()..pattern.len() + title.pattern.len());
            pattern += &title.pattern;
        }
        let strength = match path
            .iter()
            .filter(|title| {
                title.pattern.contains(char::is_alphanumeric) || !title.pattern.contains(HOLE)
            })
            .count()
        {
            0 => Strength::Blank,
            spelled if spelled < path.len() => Strength::Partial,
            _ => Strength::Full,
        };
        Self {
            file: file.clone(),
            outline: Arc::clone(outline),
            node,
            pattern,
            spans,
            strength,
        }
    }

    fn key(&self) -> (&str, Strength) {
        (&self.pattern, self.strength)
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.pattern.split(' ').filter(|word| !word.contains(HOLE))
    }

    pub fn is_group(&self) -> bool {
        self.outline.titles[self.node].is_group
    }

    /// Among titles that fit one name, the greatest explains it best.
    pub fn fit(&self) -> impl Ord + use<> {
        (
            self.pattern.len() - self.pattern.matches(HOLE).count(),
            !self.is_group(),
        )
    }

    /// For each stretch between holes, where it starts in the pattern and in `name`.
    fn align(&self, name: &str) -> Option<Vec<(usize, usize)>> {
        let mut starts = Vec::new();
        let (mut in_pattern, mut in_name) = (0, 0);
        for stretch in self.pattern.split(HOLE) {
            let rest = &name[in_name..];
            let is_last = in_pattern + stretch.len() == self.pattern.len();
            let skipped = if is_last {
                rest.strip_suffix(stretch)?.len()
            } else {
                rest.find(stretch)?
            };
            if in_pattern == 0 && skipped > 0 {
                return None;
            }
            starts.push((in_pattern, in_name + skipped));
            (in_pattern, in_name) = (
                in_pattern + stretch.len() + 1,
                in_name + skipped + stretch.len(),
            );
        }
        Some(starts)
    }

    /// `name` split into this path's titles.
    pub fn split(&self, name: &str) -> Option<CaseName<'static>> {
        let starts = self.align(name)?;
        let in_name = |at: usize| {
            starts
                .iter()
                .rfind(|(start, _)| *start <= at)
                .map(|(start, found)| found + at - start)
        };
        let path = self.outline.path(self.node);
        let parts = path.iter().zip(&self.spans).map(|(title, span)| {
            Some(Part {
                base: title.written.clone().into(),
                instance: name
                    .get(in_name(span.start)?..in_name(span.end)?)?
                    .to_owned()
                    .into(),
            })
        });
        Some(CaseName {
            parts: parts.collect::<Option<_>>()?,
            role: if self.is_group() {
                Role::Whole
            } else {
                Role::Test
            },
            not_a_pass: path.iter().any(|title| title.not_a_pass),
        })
    }
}

/// The paths that fit exactly the same names. Many files may have a test called `renders`.
pub struct Namesakes {
    /// Positions in `Titles::declared`.
    paths: Range<usize>,
    pub strength: Strength,
    pub files: Candidates,
}

/// Each pattern is filed under its rarest word, so a name is tried on few of them.
pub struct Titles {
    declared: Vec<Declared>,
    namesakes: Vec<Namesakes>,
    by_word: HashMap<String, Vec<usize>>,
    wordless: Vec<usize>,
}

impl Titles {
    pub fn new(
        outlines: impl IntoIterator<Item = (RepoPath, Arc<Outline>)>,
        separator: &str,
    ) -> Self {
        let mut declared = Vec::new();
        for (file, outline) in outlines {
            declared.extend(
                (0..outline.titles.len())
                    .map(|node| Declared::new(&file, &outline, node, separator)),
            );
        }
        declared.sort_by(|one, other| one.key().cmp(&other.key()));
        let mut namesakes: Vec<Namesakes> = Vec::new();
        for paths in declared.chunk_by(|one, other| one.key() == other.key()) {
            let start = namesakes.last().map_or(0, |last| last.paths.end);
            let files = candidates(paths.iter().map(|path| path.file.clone()).collect());
            namesakes.push(Namesakes {
                paths: start..start + paths.len(),
                strength: paths[0].strength,
                files,
            });
        }
        let words = |all: &Namesakes| declared[all.paths.start].words();
        let mut counts: HashMap<&str, usize> = HashMap::default();
        namesakes
            .iter()
            .flat_map(words)
            .for_each(|word| *counts.entry(word).or_default() += 1);
        let (mut by_word, mut wordless): (HashMap<String, Vec<usize>>, _) =
            (HashMap::default(), Vec::new());
        for (position, all) in namesakes.iter().enumerate() {
            match words(all).min_by_key(|word| counts.get(word)) {
                Some(word) => by_word.entry(word.into()).or_default().push(position),
                None => wordless.push(position),
            }
        }
        Self {
            declared,
            namesakes,
            by_word,
            wordless,
        }
    }

    pub fn paths(&self, namesakes: &Namesakes) -> &[Declared] {
        &self.declared[namesakes.paths.clone()]
    }

    /// What fits `name`. Patterns with no whole word are tried only when nothing else fits.
    pub fn fitting(&self, name: &str) -> Vec<&Namesakes> {
        let fits = |position: &usize| {
            Some(&self.namesakes[*position]).filter(|all| self.paths(all)[0].align(name).is_some())
        };
        let mut words: Vec<&str> = name.split(' ').collect();
        words.sort_unstable();
        words.dedup();
        let found: Vec<&Namesakes> = words
            .into_iter()
            .filter_map(|word| self.by_word.get(word))
            .flatten()
            .filter_map(fits)
            .collect();
        if found.is_empty() {
            self.wordless.iter().filter_map(fits).collect()
        } else {
            found
        }
    }
}
