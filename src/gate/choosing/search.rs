//! Ranks tests by a few typed words, whatever their capitals and endings.

use claimgate_model::evidence::RepoPath;

use super::{
    OfferedTest,
    wording::{is_filler, split_words},
};

/// Some words in lower case, joined without spaces so that `paylater` is found in `PayLater`.
#[derive(Default)]
struct JoinedWords {
    text: String,
    /// Where each word starts, and where the last one ends.
    bounds: Vec<usize>,
}

/// How a typed word is found, from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum WordMatch {
    Misspelt = 1,
    Inside,
    Start,
    Whole,
}

impl JoinedWords {
    fn new<'a>(texts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut joined = Self {
            bounds: vec![0],
            ..Self::default()
        };
        for word in texts.into_iter().flat_map(split_words) {
            joined.text += &word.to_lowercase();
            joined.bounds.push(joined.text.len());
        }
        joined
    }

    fn find(&self, wanted: &str) -> Option<WordMatch> {
        let is_a_bound = |at: usize| self.bounds.binary_search(&at).is_ok();
        let stem = stem(wanted);
        let starts = self
            .bounds
            .iter()
            .filter(|&&at| self.text[at..].starts_with(stem));
        let quality = |&at: &usize| match self.text[at..].starts_with(wanted)
            && is_a_bound(at + wanted.len())
        {
            true => WordMatch::Whole,
            false => WordMatch::Start,
        };
        let mut words = self
            .bounds
            .windows(2)
            .map(|ends| &self.text[ends[0]..ends[1]]);
        let is_misspelt = |word: &str| {
            word.len().abs_diff(wanted.len()) <= 2
                && word.chars().next() == wanted.chars().next()
                && strsim::osa_distance(word, wanted) <= 1 + wanted.len() / 8
        };
        starts.map(quality).max().or_else(|| match wanted.len() {
            ..4 => None,
            _ if self.text.contains(wanted) => Some(WordMatch::Inside),
            _ => words.any(is_misspelt).then_some(WordMatch::Misspelt),
        })
    }
}

/// `refund` for `refunds` and `refunded`, and `escap` for `escape` and `escaping`.
fn stem(word: &str) -> &str {
    let stems = ["ing", "ies", "ed", "es", "s", "e", "y"].into_iter();
    let mut stems = stems.filter_map(|ending| word.strip_suffix(ending));
    stems
        .find(|stem| stem.len() >= 4 || word.strip_prefix(stem) == Some("s") && stem.len() == 3)
        .unwrap_or(word)
}

/// What a search looks in.
pub struct SearchedText {
    name: JoinedWords,
    /// Its groups, and the name of its file.
    around: JoinedWords,
    documentation: JoinedWords,
    path: JoinedWords,
}

impl SearchedText {
    pub fn new(file: &RepoPath, names: &[&str], documentation: &str) -> Self {
        let stem = file.stem();
        let (own, groups) = names.split_last().unwrap_or((&stem, &[]));
        Self {
            name: JoinedWords::new([*own]),
            around: JoinedWords::new(groups.iter().copied().chain([stem])),
            documentation: JoinedWords::new([documentation]),
            path: JoinedWords::new([file.as_str()]),
        }
    }
}

/// How surely some words mean a test, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum SearchFit {
    /// Some are missing or misspelt.
    Partly,
    /// Its doc string or its path has those that its names lack.
    Described,
    /// Its name, its groups and its file's name have them all.
    Named,
    /// They are its name.
    Exactly,
}

pub struct TestQuery {
    /// Each typed word in lower case, with the parts that its capitals split it into.
    words: Vec<(String, Vec<String>)>,
    joined: String,
}

impl TestQuery {
    pub fn new(typed: &str) -> Self {
        let word = |piece: &str| {
            let parts = Vec::from_iter(split_words(piece).iter().map(|part| part.to_lowercase()));
            (parts.concat(), parts)
        };
        let mut words = Vec::from_iter(typed.split(|it: char| !it.is_alphanumeric()).map(word));
        words.retain(|(whole, _)| !whole.is_empty());
        let joined = words.iter().map(|(whole, _)| whole.as_str()).collect();
        if !words.iter().all(|(whole, _)| is_filler(whole)) {
            words.retain(|(whole, _)| !is_filler(whole));
        }
        Self { words, joined }
    }

    /// Higher is better. `None` when the test has fewer than half of the words.
    pub fn score(&self, offered: &OfferedTest) -> Option<i64> {
        self.rate(offered).map(|(_, score)| score)
    }

    pub(super) fn rate(&self, offered: &OfferedTest) -> Option<(SearchFit, i64)> {
        if self.words.is_empty() {
            return Some((SearchFit::Partly, 0));
        }
        let text = &offered.text;
        let fields = [
            (&text.name, 10, SearchFit::Named),
            (&text.around, 6, SearchFit::Named),
            (&text.documentation, 5, SearchFit::Described),
            (&text.path, 3, SearchFit::Described),
        ];
        let (mut fit, mut found, mut points) = (SearchFit::Named, 0, 0);
        for (whole, parts) in &self.words {
            let in_field = |(field, weight, fit): (&JoinedWords, i64, SearchFit)| {
                let by_parts = || parts.iter().map(|part| field.find(part)).min()?;
                let quality = field
                    .find(whole)
                    .max((parts.len() > 1).then(by_parts).flatten())?;
                let fit = if quality >= WordMatch::Start {
                    fit
                } else {
                    SearchFit::Partly
                };
                Some((fit, weight * quality as i64))
            };
            let best = fields.into_iter().filter_map(in_field).max();
            fit = fit.min(best.map_or(SearchFit::Partly, |(fit, _)| fit));
            found += i64::from(best.is_some());
            points += best.map_or(0, |(_, points)| points);
        }
        if text.name.text == self.joined {
            fit = SearchFit::Exactly;
        }
        // Of two names that have the words, the shorter is more about them.
        let length = text.name.bounds.len().min(99) as i64;
        let score = ((found * 4 + fit as i64) * 1000 + points) * 100 - length;
        (2 * found >= self.words.len() as i64).then_some((fit, score))
    }
}
