//! Tries each way of finding a case's file, from what the report says most plainly to the least:
//! the user's rules, the runner that wrote it, a path, what any runner recognises, and its title.

use std::{cell::LazyCell, ops::Range, sync::Arc};

use claimgate_model::evidence::{NameRule, RepoPath};
use claimgate_reports::model::{CaseNote, RecordKind, Report, ReportCase};
use itertools::Itertools;

use super::{
    by_title::{SuiteFiles, TitleSearcher, place_by_mention},
    index::Index,
    placed::{Attributed, Placed},
};
use crate::{
    ecosystems::RUNNERS,
    runner::{
        ADD_A_RULE, CaseName, PlacedCase, PlacedIn, Placement, ReportContext, RunnerView,
        TestRunner,
        paths::{ReportPaths, has_extension, is_in_a_dependency, may_mean},
    },
    tree::Unreadable,
};

const FILE_IS_ELSEWHERE: &str = "its `file` is not in the repository; set `runners.roots` or \
                                 `runners.rules` in the claims file";
const OUTSIDE_THE_TESTS: &str = "it happened outside the tests; see the runner's output";
const FAILURE_IS_HIDDEN: &str =
    "node's JUnit leaves out the failure of a test that has subtests; use `--test-reporter=tap`";

/// `name` is the report's path, which the settings may give a root.
pub fn attribute(index: &Index<'_>, name: &str, report: Report) -> Result<Attributed, Unreadable> {
    attribute_started(index, name, report, &[])
}

/// For the report of a command that was started on these files. A result that fits several files,
/// as in twin services, then belongs to the one that was started.
pub fn attribute_started(
    index: &Index<'_>,
    name: &str,
    report: Report,
    started: &[RepoPath],
) -> Result<Attributed, Unreadable> {
    let reading = ReportContext::new(&index.repository, name, &report);
    let mut placer = Placer {
        index,
        reading: &reading,
        started: started.iter().collect(),
        suite_files: SuiteFiles::default(),
        placed: Vec::new(),
    };
    for group in 0..report.group_count() {
        placer.place_group(group);
    }
    let placed = placer.placed;
    match index.repository.missing() {
        // Without every source, a title could seem unique that is not.
        Some(missing) => Err(missing.clone()),
        None => Ok(Attributed { report, placed }),
    }
}

struct Placer<'a> {
    index: &'a Index<'a>,
    reading: &'a ReportContext<'a>,
    started: foldhash::HashSet<&'a RepoPath>,
    suite_files: SuiteFiles,
    placed: Vec<Placed>,
}

/// What the cases of one class have in common.
struct ClassContext<'a, 's> {
    author: Option<&'static TestRunner>,
    /// Reads sources, so it is made only when it is needed.
    search: &'s dyn Fn() -> Option<&'s TitleSearcher<'a>>,
}

impl<'a> Placer<'a> {
    fn place_group(&mut self, group: usize) {
        let (index, reading) = (self.index, self.reading);
        let positions = reading.report.positions(group);
        let first = reading.report.case(group, positions.start);
        let search = LazyCell::new(|| TitleSearcher::new(index, reading, &first));
        let mut runners = RUNNERS.iter().copied();
        let class = ClassContext {
            author: runners.find(|runner| (runner.wrote)(reading, &first)),
            search: &|| search.as_ref(),
        };
        let has_rules = !index.repository.settings.rules.is_empty();
        for position in positions.clone() {
            let case = reading.report.case(group, position);
            let placement = self.place(&class, &case);
            if placement.holds_for_class && !case.class.is_empty() && !has_rules {
                return self.add(group, position..positions.end, placement);
            }
            if !self.is_cleared(&case, &placement) {
                self.add(group, position..position + 1, placement);
            }
        }
    }

    fn add(&mut self, group: usize, positions: Range<usize>, placement: Placement) {
        match self.placed.last_mut() {
            Some(last)
                if last.group == group
                    && last.positions.end == positions.start
                    && last.placement == placement =>
            {
                last.positions.end = positions.end;
            }
            _ => self.placed.push(Placed {
                group,
                positions,
                placement,
            }),
        }
    }

    /// Totals can make a group suspect, but a `describe` has no failure of its own to hide.
    fn is_cleared(&self, case: &ReportCase<'a>, placement: &Placement) -> bool {
        let is_a_describe = |file| self.name_in(file, case, placement).role == RecordKind::Whole;
        case.role == RecordKind::MayHaveFailed
            && placement.target.candidates().iter().all(is_a_describe)
    }

    fn name_in(
        &self,
        file: &RepoPath,
        case: &ReportCase<'a>,
        placement: &Placement,
    ) -> CaseName<'a> {
        let placed = PlacedCase {
            file,
            report: self.reading.report,
            case: *case,
            placement,
        };
        (self.index.naming(file).name)(self.reading.repository, &placed)
    }

    fn place(&self, class: &ClassContext<'a, '_>, case: &ReportCase<'a>) -> Placement {
        let placement = by_rule(self.reading, case)
            .or_else(|| (class.author?.place)(self.reading, case))
            .or_else(|| self.by_path(case))
            .or_else(|| self.outside_the_tests(case))
            .or_else(|| self.by_name(class, case))
            .unwrap_or_else(|| Placement::nowhere(self.remedy(class, case)));
        let undecided = Placement {
            holds_for_class: false,
            ..placement.clone()
        };
        match &placement.target {
            PlacedIn::File(file) if case.role == RecordKind::MayHaveFailed => {
                Placement::unplaced([file.clone()], FAILURE_IS_HIDDEN)
            }
            PlacedIn::File(_) => placement,
            PlacedIn::OneOf(files) if files.len() > 1 => {
                self.narrowed(case, &placement).unwrap_or(undecided)
            }
            _ => undecided,
        }
    }

    fn outside_the_tests(&self, case: &ReportCase<'a>) -> Option<Placement> {
        let by_mention = || place_by_mention(self.index, case, OUTSIDE_THE_TESTS);
        case.is_of_the_run()
            .then(|| by_mention().unwrap_or(Placement::nowhere(OUTSIDE_THE_TESTS)))
    }

    fn remedy(&self, class: &ClassContext<'a, '_>, case: &ReportCase<'a>) -> &'static str {
        if !self.reading.stated_file(case).is_empty() {
            return FILE_IS_ELSEWHERE;
        }
        (class.search)().map_or(ADD_A_RULE, |search| search.how.remedy)
    }

    fn by_path(&self, case: &ReportCase<'a>) -> Option<Placement> {
        let reading = self.reading;
        if !reading.stated_file(case).is_empty() {
            return reading.place_by_stated_file(case);
        }
        let suite = reading.suite_name(case);
        self.by_name_as_path(case, case.class, "its class name, which is a path")
            .or_else(|| self.by_name_as_path(case, suite, "its suite's name, which is a path"))
    }

    fn by_name_as_path(
        &self,
        case: &ReportCase<'a>,
        path: &str,
        basis: &'static str,
    ) -> Option<Placement> {
        if !has_extension(path) {
            return None;
        }
        let found = self.reading.place_by_path(path, basis)?;
        // `describe("util.js")` names the code under test, not the test's file.
        let is_the_subject = |file| {
            case.name != path
                && !self.index.repository.may_hold_tests(file)
                && self.index.is_a_helper(file)
        };
        let candidates = found.target.candidates();
        (!candidates.iter().all(is_the_subject)).then_some(found)
    }

    fn by_name(&self, class: &ClassContext<'a, '_>, case: &ReportCase<'a>) -> Option<Placement> {
        let stated = self.reading.stated_file(case);
        if is_in_a_dependency(stated) {
            return None;
        }
        let mut runners = RUNNERS.iter().filter(|_| class.author.is_none());
        let found = runners
            .find_map(|runner| (runner.recognise)(self.reading, case))
            .or_else(|| self.by_title(class, case))?;
        // A compiled test names a file that is not in the repository, but keeps its source's name.
        let mut candidates = found.target.candidates().iter();
        let agrees =
            stated.is_empty() || candidates.any(|file| stem(file.as_str()) == stem(stated));
        agrees.then_some(found)
    }

    fn by_title(&self, class: &ClassContext<'a, '_>, case: &ReportCase<'a>) -> Option<Placement> {
        let by_title = (class.search)().and_then(|search| search.place(case, &self.suite_files));
        if by_title.as_ref().is_some_and(Placement::is_credited) || !has_extension(case.name) {
            return by_title;
        }
        // A script, or a file that failed to load, is reported under its path.
        let paths = self.reading.once(paths_in_names);
        let by_path = paths.place(case.name, "its name, which is a path");
        by_path.or(by_title)
    }

    /// The one candidate that was started, that a failure's text mentions, or whose source holds the case.
    fn narrowed(&self, case: &ReportCase<'a>, placement: &Placement) -> Option<Placement> {
        let files = placement.target.candidates();
        let by_start = || {
            let can_tell = !self.started.is_empty() && !placement.may_be_elsewhere;
            let was_started = |file: &RepoPath| self.started.contains(file);
            can_tell.then(|| the_only(files, was_started, "the command that was started"))?
        };
        let by_mention = || {
            let tells = |note: &&CaseNote| case.outcome.is_failure() && !note.mentions.is_empty();
            let mentions = &case.note.filter(tells)?.mentions;
            let is_mentioned =
                |file: &RepoPath| mentions.iter().any(|text| may_mean(text.as_str(), file));
            the_only(files, is_mentioned, "the location of its failure")
        };
        if let Some(found) = by_start().or_else(by_mention) {
            return Some(found.after_module(placement.module_length));
        }
        if self.reading.stated_file(case).is_empty() && !has_extension(case.class) {
            return None;
        }
        // A method can be inherited, so only the absence of a title rules a file out.
        let may_hold = |file: &RepoPath| {
            !self.index.naming(file).is_by_title
                || !self.name_in(file, case, placement).is_uncertain
        };
        the_only(files, may_hold, "its path, and its title in the source")
    }
}

fn the_only(
    files: &[RepoPath],
    fits: impl Fn(&RepoPath) -> bool,
    basis: &'static str,
) -> Option<Placement> {
    let only = files.iter().filter(|file| fits(file)).exactly_one().ok()?;
    Some(Placement::new(PlacedIn::File(only.clone()), basis))
}

fn paths_in_names(reading: &ReportContext<'_>) -> Arc<ReportPaths> {
    let names = reading.report.cases().map(|case| case.name);
    let paths = names.filter(|name| has_extension(name));
    ReportPaths::resolve(reading.repository, reading.name, paths)
}

fn stem(path: &str) -> &str {
    let name = path.rsplit(['/', '\\']).next().unwrap_or(path);
    name.split('.').next().unwrap_or(name)
}

const NO_SUCH_FILE: &str = "a rule under `runners.rules` matches it, but gives a path that is not \
                            a file of the repository";

fn by_rule(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    let repository = reading.repository;
    let mut rules = repository.settings.rules.iter();
    let path = rules.find_map(|rule| path_by(rule, reading, case))?;
    let file = file_at(repository, &path).cloned();
    let basis = "a rule in the claims file";
    Some(Placement::among(file, basis, NO_SUCH_FILE))
}

fn path_by(rule: &NameRule, reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<String> {
    let found = [case.class, case.file, reading.suite_name(case), case.name]
        .into_iter()
        .filter(|name| !name.is_empty())
        .find_map(|name| rule.pattern.captures(name))?;
    let mut path = String::new();
    found.expand(&rule.file, &mut path);
    Some(path)
}

/// A namespace's dots may stand for folders.
fn file_at<'a>(repository: &RunnerView<'a>, path: &str) -> Option<&'a RepoPath> {
    repository.file_in("", path).or_else(|| {
        let (stem, extension) = path.rsplit_once('.')?;
        repository.file_in("", &format!("{}.{extension}", stem.replace('.', "/")))
    })
}
