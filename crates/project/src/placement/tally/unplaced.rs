//! An unplaced result is a failure or skip that is credited to no file for certain. This finds the
//! files of a run that it could belong to, which keeps an unknown runner from giving a false pass.

use std::sync::Arc;

use claimgate_model::evidence::{RepoPath, text::pattern};
use claimgate_reports::model::{Dialect, ReportCase};
use foldhash::HashMap;

use super::helpers::HelperResults;
use crate::{
    placement::{index::Index, placed::ReportShare},
    runner::{Candidates, PlacedIn, candidates},
};

/// Failures and skips that could belong to the same files.
pub struct UnplacedShares<'a> {
    files: Candidates,
    pub shares: Vec<ReportShare<'a>>,
    /// A computed title elsewhere can explain them, so they concern a file only if it does not
    /// account for all of its own tests.
    pub only_if_incomplete: bool,
}

/// The unplaced results of one environment.
#[derive(Default)]
pub struct UnplacedResults<'a> {
    all: Vec<UnplacedShares<'a>>,
    /// Positions in `all`, by the address of their files, which many cases share.
    by_files: HashMap<(usize, bool), usize>,
    by_file: HashMap<RepoPath, Vec<usize>>,
    /// Those that fit no file, by their own name without parameters: the first skip and the first
    /// failure, since `allow_skips` excuses only one of them.
    by_name: HashMap<&'a str, [Option<ReportShare<'a>>; 2]>,
    pub helpers: HelperResults<'a>,
}

impl<'a> UnplacedResults<'a> {
    /// `is_settled` says which reports a later attempt has replaced.
    pub fn find(index: &Index<'_>, shares: &[ReportShare<'a>], is_settled: &[bool]) -> Self {
        let mut unplaced = Self::default();
        let mut neighbours = None;
        for &share in shares {
            if is_settled[share.position] || share.placed.all_passed(share.report) {
                continue;
            }
            let placement = &share.placed.placement;
            match &placement.target {
                PlacedIn::File(file) => unplaced.helpers.add(file, share),
                PlacedIn::OneOf(files) => unplaced.add(Arc::clone(files), share, false),
                PlacedIn::Each(_) | PlacedIn::Nowhere => {}
            }
            if placement.may_be_elsewhere {
                let neighbours = neighbours.get_or_insert_with(|| Neighbours::new(index, shares));
                let has_candidates = placement.target != PlacedIn::Nowhere;
                for files in neighbours.of(&share) {
                    unplaced.add(files, share, has_candidates);
                }
                unplaced.add_by_name(share);
            }
        }
        unplaced.helpers.find_importers(index, shares);
        unplaced
    }

    fn add(&mut self, files: Candidates, share: ReportShare<'a>, only_if_incomplete: bool) {
        let key = (Arc::as_ptr(&files).addr(), only_if_incomplete);
        let position = *self.by_files.entry(key).or_insert(self.all.len());
        if position == self.all.len() {
            self.all.push(UnplacedShares {
                files,
                shares: Vec::new(),
                only_if_incomplete,
            });
            for file in self.all[position].files.iter() {
                self.by_file.entry(file.clone()).or_default().push(position);
            }
        }
        self.all[position].shares.push(share);
    }

    fn add_by_name(&mut self, share: ReportShare<'a>) {
        for case in share.cases().filter(|case| !case.outcome.proves()) {
            let name = case.name.split(['[', '(']).next().unwrap_or_default();
            let [skip, failure] = self.by_name.entry(name.trim()).or_default();
            let first = if case.outcome.is_failure() {
                failure
            } else {
                skip
            };
            first.get_or_insert(share);
        }
    }

    /// The files that any of them could belong to, as far as that is known without their sources.
    pub fn files(&self) -> impl Iterator<Item = &RepoPath> {
        self.by_file.keys()
    }

    pub fn of_file(&self, file: &RepoPath) -> impl Iterator<Item = &UnplacedShares<'a>> {
        let positions = self.by_file.get(file).into_iter().flatten();
        positions.map(|&position| &self.all[position])
    }

    pub fn has_names(&self) -> bool {
        !self.by_name.is_empty()
    }

    pub fn named(&self, name: &str) -> impl Iterator<Item = ReportShare<'a>> + use<'a> {
        let firsts = self.by_name.get(name).copied().unwrap_or_default();
        firsts.into_iter().flatten()
    }
}

/// Something that an unplaced result may have in common with placed ones.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Tie<'a> {
    /// The same report.
    Report(usize),
    /// The same class or package, in the same report.
    Class { report: usize, class: &'a str },
    /// Its class, suite or file has the name of the other's file in it.
    Word(&'a str),
    /// The same suite, whatever placed the other.
    Suite { report: usize, suite: usize },
    /// The same suite, where nothing but its own name placed the other.
    NamedIn { report: usize, suite: usize },
    /// A suite around both, where nothing but its titles placed the other.
    TitledBelow { report: usize, suite: usize },
    /// Likewise, in any report of one kind.
    TitledIn(Dialect),
}

pub struct Neighbours<'a>(HashMap<Tie<'a>, Candidates>);

impl<'a> Neighbours<'a> {
    pub fn new(index: &Index<'_>, shares: &[ReportShare<'a>]) -> Self {
        let mut files: HashMap<Tie<'a>, Vec<RepoPath>> = HashMap::default();
        for share in shares {
            for file in share.placed.placement.target.credited() {
                for tie in ties_of_placed(index, share, file) {
                    let tied = files.entry(tie).or_default();
                    if tied.last() != Some(file) {
                        tied.push(file.clone());
                    }
                }
            }
        }
        let sorted = files
            .into_iter()
            .map(|(tie, files)| (tie, candidates(files)));
        Self(sorted.collect())
    }

    /// The files of the run that an unplaced result could belong to.
    pub fn of(&self, share: &ReportShare<'a>) -> Vec<Candidates> {
        let case = share.first();
        let (report, suite, class) = (share.position, case.suite, case.class);
        let mut ties = vec![Tie::Class { report, class }, Tie::NamedIn { report, suite }];
        let suite_name = share.report.suite_name(suite);
        let words = [class, suite_name, case.file].into_iter().flat_map(words);
        ties.extend(words.map(Tie::Word));
        let unpassed = || share.cases().filter(|case| !case.outcome.proves());
        if unpassed().any(|case| case.is_of_the_run()) {
            ties.push(Tie::Report(report));
        }
        if unpassed().any(|case| !has_an_address(&case)) {
            ties.push(Tie::Suite { report, suite });
        }
        let mut found = Vec::from_iter(ties.iter().filter_map(|tie| self.0.get(tie)).cloned());
        let outwards = suites_around(share).map(|suite| Tie::TitledBelow { report, suite });
        let mut outwards = outwards.chain([Tie::TitledIn(share.report.dialect)]);
        found.extend(outwards.find_map(|tie| self.0.get(&tie)).cloned());
        found
    }
}

fn ties_of_placed<'a>(
    index: &Index<'_>,
    share: &ReportShare<'a>,
    file: &'a RepoPath,
) -> Vec<Tie<'a>> {
    let (report, ReportCase { suite, class, .. }) = (share.position, share.first());
    let is_by_class = share.placed.placement.holds_for_class;
    let mut ties = vec![Tie::Report(report), Tie::Suite { report, suite }];
    ties.extend(words(file.name()).next().map(Tie::Word));
    if !is_by_class && index.naming(file).is_by_title {
        ties.extend(suites_around(share).map(|suite| Tie::TitledBelow { report, suite }));
        ties.push(Tie::TitledIn(share.report.dialect));
        return ties;
    }
    if !class.is_empty() {
        ties.push(Tie::Class { report, class });
    }
    if !is_by_class {
        ties.push(Tie::NamedIn { report, suite });
    }
    ties
}

/// Innermost first, and last the report itself.
fn suites_around<'a>(share: &ReportShare<'a>) -> impl Iterator<Item = usize> + use<'a> {
    share.report.ancestry(share.first().suite).chain([0])
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    let is_in_a_word = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | '-');
    let words = text.split(move |letter| !is_in_a_word(letter));
    words.filter(|word| !word.is_empty())
}

/// Whether the report says where the case is: by a file, a class, or a module as its name.
fn has_an_address(case: &ReportCase<'_>) -> bool {
    let module = pattern!(r"^[A-Za-z0-9_-]+([./][A-Za-z0-9_-]+)+$");
    !case.class.is_empty() || !case.file.is_empty() || module.is_match(case.name)
}
