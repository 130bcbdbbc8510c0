//! Decides which claims on a file a failure or skip could belong to, when it cannot be placed or
//! named for certain. It holds back those, and no others.

use std::cell::OnceCell;

use claimgate_model::evidence::{Outcome, UnplacedFailure};
use claimgate_reports::model::{RecordKind, ReportCase};

use super::{
    file_run::{FileRun, SelectedResults},
    unplaced::UnplacedResults,
};
use crate::{
    placement::{placed::ReportShare, repeats::Resolved},
    runner::{Extent, NameSegment},
};

/// When more unplaced results than this could be one file's, they are not told apart.
const MOST_UNPLACED: usize = 64;
/// What runners put between a test's name and that of its section, step or instance.
const SUFFIX_MARKS: [char; 8] = ['/', '>', '›', ':', '#', '@', '[', '('];

const UNNAMED: &str = "the file's source does not show which test or group it is; claim the whole \
                       file, or use a report that keeps the groups apart";
const IN_A_HELPER: &str = "it is reported under a helper that this file imports; a rule under \
                           `runners.rules` can place it";

/// A failure or skip that may or may not be part of what a claim selects.
#[derive(Clone)]
pub struct UnplacedResult<'a> {
    pub result: Resolved<'a>,
    remedy: &'static str,
}

impl UnplacedResult<'_> {
    pub fn unplaced_failure(&self) -> Option<UnplacedFailure> {
        let case = &self.result.case;
        case.outcome.is_failure().then(|| UnplacedFailure {
            failure: case.shown(),
            remedy: self.remedy,
        })
    }
}

pub struct UnplacedInFile<'f, 'a> {
    run: &'f FileRun<'a>,
    /// Not credited to this file.
    unplaced: Vec<UnplacedResult<'a>>,
    /// The file's own results that its source does not explain, sorted by their joined names.
    unnamed: OnceCell<Vec<(String, &'a Resolved<'a>)>>,
}

impl<'f, 'a> UnplacedInFile<'f, 'a> {
    pub fn new(run: &'f FileRun<'a>, all: &UnplacedResults<'a>) -> Self {
        let mut found = Self {
            run,
            unplaced: Vec::new(),
            unnamed: OnceCell::new(),
        };
        for unplaced in all.of_file(run.file) {
            if !unplaced.only_if_incomplete || run.missing().leaves_room() {
                found.add(&unplaced.shares, None);
            }
        }
        if !run.results.is_empty() {
            found.add(&all.helpers.of(run.file), Some(IN_A_HELPER));
        }
        if !run.results.is_empty() && all.has_names() {
            let missing = run.missing().tests(None);
            let namesakes = missing.flat_map(|test| all.named(test.own_name()));
            found.add(&Vec::from_iter(namesakes), None);
        }
        found
    }

    fn add(&mut self, shares: &[ReportShare<'a>], remedy: Option<&'static str>) {
        for share in shares {
            for case in share.cases().filter(|case| !case.outcome.proves()) {
                let remedy = remedy.unwrap_or(share.placed.placement.basis);
                let is_too_many = self.unplaced.len() >= MOST_UNPLACED;
                if is_too_many && self.covers_all_like(&case) {
                    // One failure that could be any test holds back all there is.
                    if case.outcome.is_failure() {
                        return;
                    }
                    continue;
                }
                let mut result = Resolved::named(self.run.index, self.run.file, share, case);
                if is_too_many {
                    result.parts.clear();
                    result.case.role = RecordKind::MayHaveFailed;
                }
                self.unplaced.push(UnplacedResult { result, remedy });
            }
        }
    }

    fn covers_all_like(&self, case: &ReportCase<'_>) -> bool {
        let mut overflow = self.unplaced[MOST_UNPLACED..].iter();
        overflow.any(|one| one.result.case.outcome.is_failure() == case.outcome.is_failure())
    }

    /// Those that could be part of a selection, and are not counted in it already.
    pub fn about(&self, selection: &SelectedResults<'_>) -> Vec<UnplacedResult<'a>> {
        let unplaced = self.unplaced.iter().enumerate();
        let unplaced = unplaced.filter(|(position, one)| {
            *position >= MOST_UNPLACED || self.may_be_in(&one.result, selection)
        });
        let mut found = Vec::from_iter(unplaced.map(|(_, one)| one.clone()));
        let unnamed = self.unnamed_in(selection).into_iter();
        found.extend(unnamed.map(|result| UnplacedResult {
            result: result.clone(),
            remedy: UNNAMED,
        }));
        found.sort_by(|one, other| one.result.parts.cmp(&other.result.parts));
        found.dedup_by(|one, other| {
            let (one, other) = (&one.result, &other.result);
            (one.case.name, one.case.outcome) == (other.case.name, other.case.outcome)
                && one.parts == other.parts
        });
        found
    }

    /// Whether an unplaced result could be part of a selection, if it is this file's at all.
    fn may_be_in(&self, unplaced: &Resolved<'_>, selection: &SelectedResults<'_>) -> bool {
        let Some(selector) = selection.selector else {
            return true;
        };
        if self.run.style.selects(&unplaced.parts, selector).is_some() {
            return true;
        }
        if self.is_explained(unplaced) {
            return false;
        }
        let name = joined(&unplaced.parts);
        let mut stems = self.stems(selection, selector).into_iter();
        !selection.is_one_case || stems.any(|stem| stem.is_group || stem.starts(&name, unplaced))
    }

    fn is_explained(&self, result: &Resolved<'_>) -> bool {
        let declarations = self.run.index.declarations(self.run.file);
        !result.is_uncertain
            && result.case.role == RecordKind::Test
            && declarations.has(&result.parts)
    }

    /// The file's own unexplained failures and skips that could be part of a selection.
    fn unnamed_in(&self, selection: &SelectedResults<'_>) -> Vec<&'a Resolved<'a>> {
        let Some(selector) = selection.selector else {
            return Vec::new();
        };
        let unnamed = self.unnamed.get_or_init(|| self.find_unnamed());
        if unnamed.is_empty() {
            return Vec::new();
        }
        let mut found = Vec::new();
        for stem in self.stems(selection, selector) {
            let first = unnamed.partition_point(|(name, _)| *name < stem.name);
            let alike = unnamed[first..].iter();
            let alike = alike.take_while(|(name, _)| name.starts_with(&stem.name));
            found.extend(alike.filter(|(name, result)| stem.starts(name, result)));
        }
        if !selection.is_one_case {
            found.extend(self.in_place_of_a_test(unnamed, selector));
        }
        let results = found.into_iter().map(|(_, result)| *result);
        let is_counted =
            |result: &&Resolved<'_>| self.run.style.selects(&result.parts, selector).is_some();
        results.filter(|result| !is_counted(result)).collect()
    }

    fn find_unnamed(&self) -> Vec<(String, &'a Resolved<'a>)> {
        let results = self.run.results.iter();
        let unnamed = results.filter(|result| {
            let case = &result.case;
            !case.outcome.proves() && case.role == RecordKind::Test && !self.is_explained(result)
        });
        let mut unnamed = Vec::from_iter(unnamed.map(|result| (joined(&result.parts), result)));
        unnamed.sort_by(|one, other| one.0.cmp(&other.0));
        unnamed
    }

    /// A result in no known group may be one of the selected tests under another name, when one of
    /// those has no result or has instances. One failure and one skip say all there is to say.
    fn in_place_of_a_test<'u>(
        &self,
        unnamed: &'u [(String, &'a Resolved<'a>)],
        selector: &str,
    ) -> Vec<&'u (String, &'a Resolved<'a>)> {
        let missing = self.run.missing();
        let lacks_a_test = missing.tests(Some(selector)).next().is_some();
        let has_instances = missing.has_instances(Some(selector));
        let declarations = &missing.declarations;
        let has_room_for = |result: &Resolved<'_>| {
            // A failure may be that of a hook, or of the test under another name in another browser.
            let failed = result.case.outcome.is_failure();
            lacks_a_test || ((has_instances || failed) && !declarations.has(&result.parts))
        };
        let homeless = unnamed.iter().filter(|(name, result)| {
            result.is_uncertain && !declarations.has_a_group_starting(name) && has_room_for(result)
        });
        let first = |is_skip: bool| {
            let mut homeless = homeless.clone();
            homeless.find(|(_, result)| (result.case.outcome == Outcome::Skip) == is_skip)
        };
        [first(false), first(true)].into_iter().flatten().collect()
    }

    /// The full names of the groups and tests on which a selector ends.
    fn stems(&self, selection: &SelectedResults<'_>, selector: &str) -> Vec<NameStem> {
        let mut stems = Vec::new();
        for result in &selection.results {
            let ends_there = |&length: &usize| {
                self.run.style.selects(&result.parts[..length], selector) > Some(Extent::Group)
            };
            if let Some(length) = (1..=result.parts.len()).find(ends_there) {
                stems.push(NameStem {
                    name: joined(&result.parts[..length]),
                    is_group: length < result.parts.len(),
                });
            }
        }
        stems.dedup();
        stems
    }
}

/// The start of the names of all that is inside a group or test.
#[derive(PartialEq, Eq)]
struct NameStem {
    name: String,
    is_group: bool,
}

impl NameStem {
    /// `pays/twice` may be inside the test `pays`, and `pays twice` is another test. It may be
    /// inside a group `pays`, though, when it is not known how the name splits.
    fn starts(&self, name: &str, result: &Resolved<'_>) -> bool {
        let Some(rest) = name.strip_prefix(&self.name) else {
            return false;
        };
        let ends_a_word = !rest.starts_with(char::is_alphanumeric);
        rest.trim_start().starts_with(SUFFIX_MARKS)
            || (result.is_uncertain && ((self.is_group && ends_a_word) || rest.is_empty()))
    }
}

fn joined(parts: &[NameSegment<'_>]) -> String {
    Vec::from_iter(parts.iter().map(|part| &*part.instance)).join(" ")
}
