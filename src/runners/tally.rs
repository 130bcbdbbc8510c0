//! Combines placed results into one tally for each file, and for each case that a claim names.

use std::{
    cell::LazyCell,
    collections::{BTreeMap, BTreeSet},
};

use foldhash::HashMap;
use rayon::prelude::*;

use super::{
    Attributed, Index, Placed, Target,
    accounting::account,
    names::{Part, Reach, Style},
    repeats::{Resolved, resolve},
};
use crate::{
    evidence::{
        CaseCounts, Environment, Ledger, Observed, Omitted, Outcome, RepoPath, ReportOrigin,
        RowKey, Run, Tally, TestRef,
        text::{ForeignText, LISTED, nearest},
    },
    formats::model::{Report, Role},
};

/// One file's results in one environment.
struct FileRun<'a> {
    index: &'a Index<'a>,
    file: &'a RepoPath,
    results: Vec<Resolved<'a>>,
    style: Style,
    /// No report ran the file without a filter.
    filtered: bool,
    reports: Vec<usize>,
}

/// Finds a file's results for each of its claimed cases without a pass over them all.
struct CaseLookup<'a> {
    /// Positions of results, under each spelling of each part of their names.
    by_part: HashMap<&'a str, Vec<usize>>,
    /// Failures and skips of the whole file.
    covering: Vec<&'a Resolved<'a>>,
}

impl<'a> CaseLookup<'a> {
    fn new(results: &'a [Resolved<'a>]) -> Self {
        let mut by_part: HashMap<_, Vec<_>> = HashMap::default();
        for (position, result) in results.iter().enumerate() {
            for spelling in result
                .parts
                .iter()
                .flat_map(|part| [&*part.base, &*part.instance])
            {
                by_part.entry(spelling).or_default().push(position);
            }
        }
        let covering = results
            .iter()
            .filter(|result| result.case.role == Role::Whole && !result.case.outcome.proves());
        Self {
            by_part,
            covering: covering.collect(),
        }
    }
}

impl FileRun<'_> {
    /// `failed` is the case of the stored row's open failure.
    fn tally(
        &self,
        chosen: &[&Resolved<'_>],
        filtered: bool,
        failed: Option<&str>,
    ) -> Option<Tally> {
        // A parent's pass says nothing: its subtests may all have been skipped.
        let counted: Vec<_> = chosen
            .iter()
            .filter(|result| !(result.is_parent && result.case.outcome.proves()))
            .collect();
        let worst = counted
            .iter()
            .rev()
            .max_by_key(|result| (result.case.outcome.weight(), !result.is_parent))?;
        let with = |wanted: fn(Outcome) -> bool| {
            counted
                .iter()
                .filter(move |result| wanted(result.case.outcome))
        };
        let skips = || with(|outcome| outcome == Outcome::Skip);
        let name = |result: &Resolved<'_>| ForeignText::nonempty(&self.style.show(&result.parts));
        let mut tests: Vec<Vec<&str>> = (counted.iter())
            .filter(|result| result.case.role == Role::Test && !result.is_parent)
            .map(|result| {
                result
                    .parts
                    .iter()
                    .take(self.style.test_depth)
                    .map(|part| &*part.base)
                    .collect()
            })
            .collect();
        let instances = tests.len();
        tests.sort_unstable();
        tests.dedup();
        let outermost = chosen
            .iter()
            .map(|result| result.parts.len())
            .min()
            .unwrap_or_default()
            .max(self.style.test_depth);
        Some(Tally {
            outcome: worst.case.outcome,
            // A parent's time holds its subtests'.
            millis: (chosen
                .iter()
                .filter(|result| result.parts.len() <= outermost))
            .filter_map(|result| result.case.millis.map(u64::from))
            .reduce(|sum, millis| sum + millis),
            counts: CaseCounts {
                tests: tests.len(),
                instances: (instances > tests.len()).then_some(instances),
                passed: with(Outcome::proves).count(),
                failed: with(Outcome::is_failure).count(),
                skipped: skips().count(),
                skipped_names: skips()
                    .filter_map(|result| name(result))
                    .take(LISTED)
                    .collect(),
            },
            flaky: chosen.iter().any(|result| result.case.flaky),
            skip_reason: skips().find_map(|result| result.case.note?.symptom.message.clone()),
            failure: worst.case.outcome.is_failure().then(|| Observed {
                case: name(worst),
                symptom: worst
                    .case
                    .note
                    .map(|note| note.symptom.clone())
                    .unwrap_or_default(),
                replays: worst.replays,
            }),
            filtered,
            skips_unlisted: skips().any(|result| result.case.role == Role::Whole),
            last_failure_omitted: failed.and_then(|failed| self.omits(failed, chosen)),
            without_result: Vec::new(),
            reports: self.reports.clone(),
        })
    }

    /// A name that the source does not declare, such as a hook's, is not missed.
    fn omits(&self, name: &str, likeliest: &[&Resolved<'_>]) -> Option<Omitted> {
        let mut results = likeliest.iter().copied().chain(&self.results);
        if results.any(|result| self.style.reach(&result.parts, name).is_some()) {
            return None;
        }
        let parts = Vec::from_iter(
            name.split(self.style.separators[0])
                .map(|part| Part::with_parameters(part, &['[', '('])),
        );
        let nearest = self
            .index
            .declared(self.file)
            .iter()
            .filter_map(|test| self.style.reach(&parts, test))
            .max()?;
        Some(if nearest == Reach::Instance {
            Omitted::Test
        } else {
            Omitted::Instance
        })
    }

    fn of_file(&self, failed: Option<&str>) -> Option<Tally> {
        self.tally(
            &self.results.iter().collect::<Vec<_>>(),
            self.filtered,
            failed,
        )
    }

    fn of_case(
        &self,
        selector: &str,
        lookup: &CaseLookup<'_>,
        failed: Option<&str>,
    ) -> Option<Tally> {
        let endings = self
            .style
            .endings(selector)
            .filter_map(|ending| lookup.by_part.get(ending));
        let candidates = BTreeSet::from_iter(endings.flatten())
            .into_iter()
            .map(|&position| &self.results[position]);
        let reached = candidates
            .filter_map(|result| Some((result, self.style.reach(&result.parts, selector)?)));
        let (mut chosen, reaches): (Vec<_>, BTreeSet<Reach>) = reached.unzip();
        // The file's own record stands for whatever has no result: all of the case, or perhaps
        // some of a group or of a test's instances.
        let covering = lookup.covering.iter().copied();
        let is_whole = reaches.contains(&Reach::Instance);
        let is_absent = chosen.is_empty();
        chosen.extend(
            covering.filter(|result| is_absent || (!is_whole && result.case.outcome.is_failure())),
        );
        self.tally(&chosen, self.filtered && !is_whole, failed)
    }

    fn nearest(&self, selector: &str) -> Vec<ForeignText> {
        let bases = self.results.iter().map(|result| {
            result
                .parts
                .iter()
                .map(|part| &*part.base)
                .collect::<Vec<_>>()
                .join(self.style.separators[0])
        });
        nearest(
            selector,
            BTreeSet::from_iter(bases).iter().map(String::as_str),
        )
    }
}

type ByFile<'a> = HashMap<(&'a RepoPath, &'a Environment), Vec<(usize, &'a Report, &'a Placed)>>;

/// What the reports say about `tests`, and with `every_file` about each other file too.
pub fn run<'a>(
    index: &'a Index<'a>,
    tests: BTreeSet<TestRef>,
    stored: &Ledger,
    reports: &[Attributed],
    origins: Vec<ReportOrigin>,
    every_file: bool,
) -> Run {
    let mut run = Run::default();
    let mut by_file = ByFile::default();
    for (position, (attributed, origin)) in reports.iter().zip(&origins).enumerate() {
        account(&mut run, index, attributed, origin);
        // Of what is credited to no file, only a skip has a part in its candidates' results.
        let has_a_part = |placed: &&Placed| {
            !placed.placement.target.credited().is_empty()
                || attributed
                    .report
                    .outcomes(placed.positions.clone())
                    .any(|outcome| outcome == Outcome::Skip)
        };
        for placed in attributed.placed.iter().filter(has_a_part) {
            for file in placed.placement.target.candidates() {
                by_file
                    .entry((file, &origin.environment))
                    .or_default()
                    .push((position, &attributed.report, placed));
            }
        }
    }
    let mut claimed: HashMap<&RepoPath, Vec<&TestRef>> = HashMap::default();
    for test in &tests {
        claimed.entry(&test.source).or_default().push(test);
    }
    let wanted = by_file.into_iter().filter(|((file, _), placed)| {
        (every_file || claimed.contains_key(file))
            && placed
                .iter()
                .any(|(.., placed)| !matches!(placed.placement.target, Target::OneOf(_)))
    });
    let tallies: Vec<(RowKey, Result<Tally, Vec<ForeignText>>)> = Vec::from_iter(wanted)
        .into_par_iter()
        .flat_map_iter(|((file, environment), placed)| {
            let file_run = file_run(index, file, &placed);
            let key = |test: TestRef| RowKey {
                test,
                environment: environment.clone(),
            };
            let failed =
                |key: &RowKey| Some(stored.get(key)?.open_failure()?.case.as_ref()?.as_str());
            let lookup = LazyCell::new(|| CaseLookup::new(&file_run.results));
            let cases = claimed.get(file).into_iter().flatten().filter_map(|&test| {
                let selector = index.selector(file, test.case.as_ref()?);
                let key = key(test.clone());
                let tally = file_run.of_case(&selector, &lookup, failed(&key));
                Some((key, tally.ok_or_else(|| file_run.nearest(&selector))))
            });
            let whole = key(TestRef::file(file));
            Vec::from_iter(
                cases.chain(
                    file_run
                        .of_file(failed(&whole))
                        .map(|tally| (whole, Ok(tally))),
                ),
            )
        })
        .collect();
    for (key, tally) in tallies {
        match tally {
            Ok(tally) => drop(run.tallies.insert(key, tally)),
            Err(names) => drop(run.near_misses.insert(key, names)),
        }
    }
    Run {
        reports: origins,
        ..run
    }
}

fn file_run<'a>(
    index: &'a Index<'a>,
    file: &'a RepoPath,
    placed: &[(usize, &'a Report, &'a Placed)],
) -> FileRun<'a> {
    // Doc tests and unit tests are separate runs, and each must have been whole once.
    let mut whole_once: BTreeMap<bool, bool> = BTreeMap::new();
    for (_, report, placed) in placed {
        let suite = &report.suites[placed.suite(report)];
        *whole_once.entry(suite.documentation).or_default() |=
            !suite.filtered && !report.suites[0].filtered;
    }
    let mut reports: Vec<usize> = placed.iter().map(|(position, ..)| *position).collect();
    reports.dedup();
    FileRun {
        index,
        file,
        results: resolve(index, file, placed),
        style: index.style(file),
        filtered: whole_once.values().any(|whole| !whole),
        reports,
    }
}
