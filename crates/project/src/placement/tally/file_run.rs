//! One file's results in one environment, and what they say about each claim on it.

use std::{cell::OnceCell, collections::BTreeSet};

use claimgate_model::evidence::{
    Failure, Ledger, Omitted, Outcome, RepoPath, RowKey, Tally, UnplacedFailure,
    text::{ForeignText, nearest},
};
use claimgate_reports::model::RecordKind;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use super::{
    held_back::{UnplacedInFile, UnplacedResult},
    missing::MissingTests,
    sum::sum,
};
use crate::{
    placement::{index::Index, placed::ReportShare, repeats::Resolved, shortlist::Shortlist},
    runner::{DeclaredTest, Extent, NameSegment, NameStyle},
};

pub struct FileRun<'a> {
    pub index: &'a Index<'a>,
    pub file: &'a RepoPath,
    pub results: &'a [Resolved<'a>],
    pub style: NameStyle,
    /// No report ran the file without a filter.
    filtered: bool,
    reports: Vec<usize>,
    /// Positions of results, under each spelling of each part of their names.
    by_part: OnceCell<HashMap<&'a str, Vec<usize>>>,
    /// Failures and skips of the whole file or of a whole group.
    covering: Vec<&'a Resolved<'a>>,
    names: OnceCell<Shortlist>,
    /// As a row would keep them: on one line, and cut when they are long.
    stored_names: OnceCell<BTreeSet<ForeignText>>,
    missing: OnceCell<MissingTests>,
    /// Whether to look in the source for tests that have no result.
    looks_for_missing: bool,
}

/// The results that a claim rests on.
pub struct SelectedResults<'a> {
    /// `None` for the whole file.
    pub selector: Option<&'a str>,
    pub results: Vec<&'a Resolved<'a>>,
    /// It names one case that has a result, so nothing of it can be missing.
    pub is_one_case: bool,
}

/// What a run says about one file or case in one environment.
pub struct TalliedRow {
    pub key: RowKey,
    pub tally: Option<Tally>,
    /// For a case with no result in a file that ran.
    pub nearest: Option<Vec<ForeignText>>,
    pub unplaced_failure: Option<UnplacedFailure>,
}

impl<'a> FileRun<'a> {
    pub fn new(
        index: &'a Index<'a>,
        file: &'a RepoPath,
        shares: &[ReportShare<'_>],
        results: &'a [Resolved<'a>],
        is_claimed: bool,
    ) -> Self {
        let mut reports = Vec::from_iter(shares.iter().map(|share| share.position));
        reports.dedup();
        let is_covering = |result: &&Resolved<'_>| {
            result.case.role == RecordKind::Whole && !result.case.outcome.proves()
        };
        Self {
            index,
            file,
            results,
            style: index.style(file),
            filtered: is_filtered(shares),
            reports,
            by_part: OnceCell::new(),
            covering: results.iter().filter(is_covering).collect(),
            names: OnceCell::new(),
            stored_names: OnceCell::new(),
            missing: OnceCell::new(),
            looks_for_missing: is_claimed,
        }
    }

    /// `unplaced` is what may belong to this file, and `stored` has the row's last failure.
    pub fn row(
        &self,
        key: RowKey,
        unplaced: &UnplacedInFile<'_, 'a>,
        stored: &Ledger,
    ) -> TalliedRow {
        let case = key.test.case.as_ref();
        let selector = case.map(|case| self.index.selector(self.file, case));
        let mut selection = self.select(selector.as_deref());
        let unplaced = unplaced.about(&selection);
        // A skip that may be its own withholds like one that is.
        if !selection.results.is_empty() {
            let results = unplaced.iter().map(|one| &one.result);
            let skips = results.filter(|result| result.case.outcome == Outcome::Skip);
            selection.results.extend(skips);
        }
        let failure = stored.get(&key).and_then(|row| row.open_failure());
        let tally = self.tally(&selection, failure);
        let is_a_miss = tally.is_none() && !self.results.is_empty();
        let missed = selector.as_deref().filter(|_| is_a_miss);
        let failures = unplaced.iter().filter_map(UnplacedResult::unplaced_failure);
        TalliedRow {
            nearest: missed.map(|selector| self.nearest(selector)),
            unplaced_failure: failures.min(),
            tally,
            key,
        }
    }

    fn select<'s>(&self, selector: Option<&'s str>) -> SelectedResults<'s>
    where
        'a: 's,
    {
        let Some(wanted) = selector else {
            return SelectedResults {
                selector,
                results: self.results.iter().collect(),
                is_one_case: false,
            };
        };
        let mut results = Vec::new();
        let mut extents = Vec::new();
        for result in self.with_a_part_ending(wanted) {
            if let Some(extent) = self.style.selects(&result.parts, wanted) {
                results.push(result);
                extents.push(extent);
            }
        }
        let names_an_instance = extents.contains(&Extent::Instance);
        // Two groups may each have a test `pays`, and one's result says nothing about the other's.
        let namesakes = match names_an_instance && !self.style.anchored {
            true => self.namesakes_without_result(wanted, &results),
            false => Vec::new(),
        };
        let is_one_case = names_an_instance && namesakes.is_empty();
        // The file's own record stands for whatever has no result: all of the case, or perhaps
        // some of a group or of a test's instances.
        let covering = self.covering.iter().copied();
        if results.is_empty() {
            results.extend(covering);
        } else if !is_one_case {
            let covers_a_namesake = |result: &Resolved<'_>| {
                let is_inside =
                    |test: &DeclaredTest| test.names().take(result.parts.len()).eq(result.bases());
                namesakes.iter().any(is_inside)
            };
            results.extend(
                covering.filter(|it| it.case.outcome.is_failure() || covers_a_namesake(it)),
            );
        }
        SelectedResults {
            selector,
            results,
            is_one_case,
        }
    }

    /// When a selector names several tests of the source: those that have none of the `results`.
    fn namesakes_without_result(
        &self,
        selector: &str,
        results: &[&Resolved<'_>],
    ) -> Vec<DeclaredTest> {
        let declarations = self.index.declarations(self.file);
        let named = declarations.named(selector).into_iter();
        let mut tests = Vec::from_iter(named.map(|position| &declarations.all[position]));
        tests.retain(|test| !test.is_group);
        if tests.iter().map(|test| &test.path).all_equal() {
            return Vec::new();
        }
        let ran = HashSet::from_iter(results.iter().map(|result| Vec::from_iter(result.bases())));
        tests.retain(|test| !ran.contains(&Vec::from_iter(test.names())));
        tests.into_iter().cloned().collect()
    }

    /// The results that have a part with which a selector may end.
    fn with_a_part_ending(&self, selector: &str) -> Vec<&'a Resolved<'a>> {
        let by_part = self.by_part.get_or_init(|| positions_by_part(self.results));
        let positions = self.style.positions_ending(selector, by_part);
        positions.iter().map(|&at| &self.results[at]).collect()
    }

    /// `failure` is the stored row's open one.
    fn tally(&self, selection: &SelectedResults<'_>, failure: Option<&Failure>) -> Option<Tally> {
        let failed = failure.into_iter().flat_map(Failure::cases);
        let omitted = failed.filter_map(|case| Some((case.clone(), self.omits(case)?)));
        Some(Tally {
            filtered: self.filtered && !selection.is_one_case,
            failures_omitted: omitted.collect(),
            without_result: self.without_result(selection),
            reports: self.reports.clone(),
            ..sum(&selection.results, self.style)?
        })
    }

    pub fn missing(&self) -> &MissingTests {
        let declarations = || self.index.declarations(self.file);
        let naming = self.index.naming(self.file);
        self.missing
            .get_or_init(|| MissingTests::new(declarations(), self.results, naming))
    }

    fn without_result(&self, selection: &SelectedResults<'_>) -> Vec<ForeignText> {
        if !self.looks_for_missing || selection.is_one_case || selection.results.is_empty() {
            return Vec::new();
        }
        if self.has_every_test() {
            return Vec::new();
        }
        self.missing().for_certain(selection.selector, self.style)
    }

    /// Whether a glance at the file's text shows that no test is missing.
    fn has_every_test(&self) -> bool {
        let tests = self
            .results
            .chunk_by(|one, other| one.bases().eq(other.bases()));
        let tests = tests.filter(|instances| instances[0].case.role == RecordKind::Test);
        let names = Vec::from_iter(tests.map(|instances| &instances[0].parts[..]));
        (self.index.naming(self.file).are_all_tests)(&self.index.repository, self.file, &names)
    }

    /// A name that the source does not declare, such as a hook's, is not missed.
    fn omits(&self, failed: &ForeignText) -> Option<Omitted> {
        let name = failed.as_str();
        let mut results = self.with_a_part_ending(name).into_iter();
        let as_stored = |result: &Resolved<'_>| ForeignText::new(&self.style.show(&result.parts));
        let stored_names = || self.results.iter().map(as_stored).collect();
        if results.any(|result| self.style.selects(&result.parts, name).is_some())
            || self.stored_names.get_or_init(stored_names).contains(failed)
        {
            return None;
        }
        let names = name.split(self.style.separators[0]);
        let parts =
            Vec::from_iter(names.map(|part| NameSegment::with_parameters(part, &['[', '('])));
        let declared = self.index.repository.declared(self.file);
        let tests = declared.iter().filter(|declared| !declared.is_group);
        let extents =
            tests.filter_map(|test| self.style.selects(&parts, &self.style.join(test.names())));
        Some(match extents.max()? {
            Extent::Instance => Omitted::Test,
            Extent::Test | Extent::Group => Omitted::Instance,
        })
    }

    /// The names with a result that are most like one that has none.
    fn nearest(&self, selector: &str) -> Vec<ForeignText> {
        let base_name = |result: &Resolved<'_>| self.style.show_bases(&result.parts);
        let shortlist = || Shortlist::new(self.results.iter().map(base_name));
        nearest(selector, self.names.get_or_init(shortlist).around(selector))
    }
}

fn positions_by_part<'a>(results: &'a [Resolved<'a>]) -> HashMap<&'a str, Vec<usize>> {
    let mut by_part: HashMap<_, Vec<_>> = HashMap::default();
    for (position, result) in results.iter().enumerate() {
        for part in &result.parts {
            by_part.entry(&*part.base).or_default().push(position);
            if part.instance != part.base {
                by_part.entry(&*part.instance).or_default().push(position);
            }
        }
    }
    by_part
}

/// Doc tests and unit tests are separate runs, and each must have been whole once.
fn is_filtered(shares: &[ReportShare<'_>]) -> bool {
    [true, false].into_iter().any(|documentation| {
        let suites = shares.iter().filter_map(|share| {
            let suites = &share.report.suites;
            let suite = &suites[share.first().suite];
            (suite.documentation == documentation).then_some(suite.filtered || suites[0].filtered)
        });
        suites.reduce(|one, other| one && other) == Some(true)
    })
}
