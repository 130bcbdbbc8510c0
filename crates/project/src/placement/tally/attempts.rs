//! Of several attempts of one CI job, the latest counts, and an earlier failure makes it flaky.
//!
//! The legs of a matrix are one job to a stamp, and only some may have run again. So a later
//! attempt replaces only what it ran itself.

use claimgate_model::evidence::{RepoPath, ReportOrigin};
use claimgate_reports::model::RecordKind;
use foldhash::{HashMap, HashSet};

use crate::{
    placement::{placed::Attributed, repeats::Resolved},
    runner::NameSegment,
};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct JobAttempt {
    /// The same for all attempts of one job.
    job: usize,
    number: u32,
    has_failed: bool,
}

/// For each report, its attempt. Empty unless some job has several.
pub struct JobAttempts(Vec<Option<JobAttempt>>);

impl JobAttempts {
    pub fn new(origins: &[ReportOrigin], reports: &[Attributed]) -> Self {
        let mut jobs = HashMap::default();
        let attempts = Vec::from_iter(origins.iter().zip(reports).map(|(origin, attributed)| {
            let stamp = origin.stamp.as_ref()?;
            let run = stamp.run.as_ref()?;
            let machine = [&stamp.machine.host, &stamp.machine.toolchain];
            let machine = machine.map(|text| text.as_ref().map(|text| text.as_str()));
            let identity = (
                &run.id,
                &run.workflow,
                &run.job,
                &origin.environment,
                machine,
            );
            let next = jobs.len();
            Some(JobAttempt {
                job: *jobs.entry(identity).or_insert(next),
                number: run.attempt,
                has_failed: attributed.report.failures() > 0,
            })
        }));
        let distinct =
            HashSet::from_iter(attempts.iter().flatten().map(|it| (it.job, it.number))).len();
        Self(if distinct > jobs.len() {
            attempts
        } else {
            Vec::new()
        })
    }

    fn of(&self, report: usize) -> Option<JobAttempt> {
        *self.0.get(report)?
    }

    fn is_later(&self, report: usize, than: usize) -> bool {
        let both = self.of(report).zip(self.of(than));
        both.is_some_and(|(one, other)| one.job == other.job && one.number > other.number)
    }

    /// Whether later attempts ran all of a report's files again, which settles its unplaced results.
    pub fn replace_report(&self, position: usize, reports: &[Attributed]) -> bool {
        let later =
            Vec::from_iter((0..self.0.len()).filter(|&other| self.is_later(other, position)));
        let rerun = later
            .iter()
            .flat_map(|&other| credited_files(&reports[other]));
        let rerun = HashSet::from_iter(rerun);
        !later.is_empty() && credited_files(&reports[position]).all(|file| rerun.contains(file))
    }

    /// Drops those of one file's results that a later attempt replaces.
    pub fn keep_latest(&self, results: &mut Vec<Resolved<'_>>) {
        if self.0.is_empty() {
            return;
        }
        let mut by_case: HashMap<(&[NameSegment<'_>], &str), Vec<usize>> = HashMap::default();
        for (position, result) in results.iter().enumerate() {
            let case = (&result.parts[..], result.case.variant);
            by_case.entry(case).or_default().push(position);
        }
        let everything = Vec::from_iter(0..results.len());
        let mut is_replaced = vec![false; results.len()];
        let mut flaky = Vec::new();
        for repeats in by_case.values() {
            for &position in repeats {
                let result = &results[position];
                // A hook or a crash has no record when all goes well.
                let is_whole = result.case.role == RecordKind::Whole;
                let rivals = if is_whole { &everything } else { repeats };
                let later = self.replacements(results, position, repeats, rivals);
                is_replaced[position] = !later.is_empty();
                if result.case.outcome.is_failure() {
                    flaky.extend(later);
                }
            }
        }
        for position in flaky {
            results[position].case.flaky = results[position].case.outcome.proves();
        }
        let mut is_replaced = is_replaced.into_iter();
        results.retain(|_| is_replaced.next() == Some(false));
    }

    /// The later results among `rivals`. When several legs that have this case failed, in it or in
    /// another, as many must have run again.
    fn replacements(
        &self,
        results: &[Resolved<'_>],
        position: usize,
        repeats: &[usize],
        rivals: &[usize],
    ) -> Vec<usize> {
        let report = results[position].report;
        let mut later = rivals.to_vec();
        later.retain(|&rival| self.is_later(results[rival].report, report));
        let own = self.of(report).map(|own| JobAttempt {
            has_failed: true,
            ..own
        });
        let legs = repeats.iter().map(|&repeat| results[repeat].report);
        let failed_legs = HashSet::from_iter(legs.filter(|&leg| self.of(leg) == own));
        let rerun_legs = HashSet::from_iter(later.iter().map(|&rival| results[rival].report));
        if rerun_legs.len() < failed_legs.len() {
            later.clear();
        }
        later
    }
}

fn credited_files(report: &Attributed) -> impl Iterator<Item = &RepoPath> {
    let placed = report.placed.iter();
    placed.flat_map(|placed| placed.placement.target.credited())
}
