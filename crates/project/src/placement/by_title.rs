//! Looks for a case's titles in the sources, when its report gives no file.
//!
//! A title alone places a result only in the files of a runner that could have written the report.

use std::{cell::RefCell, sync::Arc};

use claimgate_model::evidence::RepoPath;
use claimgate_reports::model::ReportCase;
use foldhash::HashMap;

use super::index::Index;
use crate::{
    ecosystems::RUNNERS,
    runner::{
        Candidates, Ownership, Placement, ReportContext, TitleSearch, candidates,
        titles::{FailedHook, Namesakes, Strength, TitleIndex, joined, spellings},
    },
};

/// A search for the cases of one class.
pub struct TitleSearcher<'a> {
    index: &'a Index<'a>,
    reading: &'a ReportContext<'a>,
    titles: Arc<TitleIndex>,
    pub how: TitleSearch,
}

/// The files that hold a case's titles.
struct TitleHolders {
    /// How well they spell them.
    strength: Strength,
    files: Candidates,
}

/// For each suite that stands for one file, the files that it may be.
#[derive(Default)]
pub struct SuiteFiles(RefCell<HashMap<usize, Candidates>>);

impl<'a> TitleSearcher<'a> {
    /// `None` when no runner that names tests by title could have written the case.
    pub fn new(
        index: &'a Index<'a>,
        reading: &'a ReportContext<'a>,
        case: &ReportCase<'_>,
    ) -> Option<Self> {
        let search_of = |position: usize| (RUNNERS[position].title_search)(reading, case);
        let runners = Vec::from_iter((0..RUNNERS.len()).filter(|&at| search_of(at).is_some()));
        let how = search_of(*runners.first()?)?;
        let question = format!("{runners:?}");
        let titles = index
            .repository
            .remember(&titles_of, &question, || titles_of(index, &runners));
        Some(Self {
            index,
            reading,
            titles,
            how,
        })
    }

    pub fn place(&self, case: &ReportCase<'_>, suite_files: &SuiteFiles) -> Option<Placement> {
        let remedy = self.how.remedy;
        if self.how.suite_is_one_file {
            let mut known = suite_files.0.borrow_mut();
            let files = known
                .entry(case.suite)
                .or_insert_with(|| self.holders_of_suite(case.suite));
            let basis = "the one test file that holds its suite's titles";
            if let Some(found) = Placement::among_shared(Arc::clone(files), basis, remedy).found() {
                return Some(found);
            }
        }
        match self.holders(case) {
            Some(TitleHolders { strength, files }) if strength > Strength::Blank => {
                let basis = "the one test file that holds its title";
                let files = self.with_the_location_of(case, files);
                Some(Placement::among_shared(files, basis, remedy))
            }
            computed => place_by_mention(self.index, case, remedy)
                .or_else(|| self.place_by_group(case))
                .or_else(|| self.unplaced_by_computed_titles(case, computed?)),
        }
    }

    /// A failure that happened in none of these files may be of a computed title in another.
    fn with_the_location_of(&self, case: &ReportCase<'_>, files: Candidates) -> Candidates {
        let located = place_by_mention(self.index, case, self.how.remedy);
        match located.as_ref().map(|found| found.target.candidates()) {
            Some(others) if !others.iter().any(|file| files.binary_search(file).is_ok()) => {
                candidates(files.iter().chain(others).cloned())
            }
            _ => files,
        }
    }

    /// Any file with a computed title could have it, which matters only when it did not pass.
    fn unplaced_by_computed_titles(
        &self,
        case: &ReportCase<'_>,
        holders: TitleHolders,
    ) -> Option<Placement> {
        (!case.outcome.proves()).then(|| Placement {
            may_be_elsewhere: true,
            ..Placement::unplaced_shared(holders.files, self.how.remedy)
        })
    }

    fn holders(&self, case: &ReportCase<'_>) -> Option<TitleHolders> {
        let mut fitting = Vec::new();
        for spelling in spellings(self.reading.report, case) {
            let name = joined(&spelling);
            match FailedHook::in_name(&name).filter(|_| case.outcome.is_failure()) {
                Some(hook) => fitting.extend(self.fitting_hook(&hook)),
                None => fitting.extend(self.titles.fitting(&name)),
            }
        }
        let strength = fitting.iter().map(|all| all.pattern.strength).max()?;
        // A loop of `describe(store, …)` around `it("saves")` may have run as another file's "disk saves".
        let is_a_rival = |all: &Namesakes| {
            all.pattern.strength > Strength::Blank
                && all.declared.iter().any(|it| it.may_repeat && !it.is_group)
        };
        fitting.retain(|all| all.pattern.strength == strength || is_a_rival(all));
        let lists = fitting.iter().map(|all| Arc::clone(&all.files));
        let files = lists.reduce(|one, other| {
            if one == other {
                one
            } else {
                candidates(one.iter().chain(other.iter()).cloned())
            }
        })?;
        Some(TitleHolders { strength, files })
    }

    /// Where the report shows the groups apart, they place a test that a helper declares in them.
    fn place_by_group(&self, case: &ReportCase<'_>) -> Option<Placement> {
        let spellings = spellings(self.reading.report, case);
        let (_, groups) = spellings.first()?.split_last()?;
        (1..=groups.len()).rev().find_map(|depth| {
            let mut fitting = self.titles.fitting(&joined(&groups[..depth]));
            fitting.retain(|all| all.pattern.strength == Strength::Full);
            let files = fitting.iter().flat_map(|all| all.files.iter().cloned());
            let basis = "the one test file that holds its group's title";
            Placement::among(files, basis, self.how.remedy).found()
        })
    }

    /// The test that a hook ran for, or else the group that it is in.
    fn fitting_hook(&self, hook: &FailedHook<'_>) -> Vec<&Namesakes> {
        let test = hook.title.map(|title| joined(&[hook.group, title]));
        let mut fitting = test.map_or_else(Vec::new, |test| self.titles.fitting(&test));
        fitting.retain(|all| all.pattern.strength > Strength::Blank);
        if fitting.is_empty() {
            self.titles.fitting(hook.group)
        } else {
            fitting
        }
    }

    /// The files that hold every title of a suite that is found at all. Half must be found.
    fn holders_of_suite(&self, suite: usize) -> Candidates {
        let mut cases = 0;
        let mut lists = Vec::new();
        for case in self.reading.cases_of_suite(suite) {
            cases += 1;
            let found = self.holders(&case);
            let spelled = found.filter(|found| found.strength > Strength::Blank);
            lists.extend(spelled.map(|found| found.files));
        }
        let shortest = lists.iter().min_by_key(|files| files.len());
        let Some(shortest) = shortest.filter(|_| lists.len() * 2 >= cases) else {
            return Candidates::default();
        };
        if lists.iter().all(|files| files == shortest) {
            return Arc::clone(shortest);
        }
        let is_in_all = |file: &&RepoPath| lists.iter().all(|all| all.binary_search(file).is_ok());
        candidates(shortest.iter().filter(is_in_all).cloned())
    }
}

/// The test files that a failure's text mentions.
pub fn place_by_mention(
    index: &Index<'_>,
    case: &ReportCase<'_>,
    remedy: &'static str,
) -> Option<Placement> {
    let note = case.note.filter(|_| case.outcome.is_failure())?;
    let mentions = || note.mentions.iter().map(|mention| mention.as_str());
    let paths = index.resolve_paths("", mentions());
    let mut files = Vec::new();
    for place in mentions().filter_map(|mention| paths.place(mention, "")) {
        files.extend_from_slice(place.target.candidates());
    }
    files.retain(|file| index.naming(file).is_by_title && !index.is_a_helper(file));
    Placement::among(files, "the location of its failure", remedy).found()
}

/// The titles of each file that one of these runners may run.
fn titles_of(index: &Index<'_>, runners: &[usize]) -> TitleIndex {
    let repository = &index.repository;
    let may_be_theirs = |file: &RepoPath| match index.owner(file) {
        Some(owner) if runners.contains(&owner.position) => true,
        Some(owner) if owner.ownership < Ownership::Certain => {
            let mut theirs = runners.iter().map(|&position| RUNNERS[position]);
            theirs.any(|runner| runner.ownership(repository, file).is_some())
        }
        _ => false,
    };
    let files = repository.files();
    let files = Vec::from_iter(files.filter(|file| repository.may_hold_tests(file)));
    let declared = repository.in_parallel(&files, |file| {
        let is_searched = may_be_theirs(file) && index.naming(file).is_by_title;
        is_searched.then(|| (file, index.repository.declared(file)))
    });
    TitleIndex::new(declared.into_iter().flatten())
}
