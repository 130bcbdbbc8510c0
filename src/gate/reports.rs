//! The reports in hand: read, bound to the tree that ran, and placed in files.

use std::{cell::LazyCell, path::Path, sync::Arc};

use anyhow::{Result, bail, ensure};
use claimgate_model::{
    evidence::{
        Environment, Ledger, Measured, ReportOrigin, Run, Stamp, Tree,
        text::{ForeignText, listed},
    },
    judge::SuiteScope,
};
use claimgate_project::placement::{self, tally};
use claimgate_reports::model::Report;
use indicatif::ProgressBar;
use rayon::prelude::*;

use super::{
    Context, Request, Revision, attachments,
    report_age::FileDates,
    report_files::{self, Found, GivenFile},
    revision::IndexedRevision,
    running::results::{RunSummary, drop_passes_of_what_was_not_started},
    working_copy::WorkingCopy,
};

/// A file and the report that it holds.
pub struct ReadReport {
    pub file: GivenFile,
    pub report: Report,
}

/// Reads the files in parallel, and notes those that it passes over.
pub fn read(context: &Context, files: &[GivenFile]) -> Result<Vec<ReadReport>> {
    let mut files = files.to_vec();
    files.retain(|file| !RunSummary::is_in(file) && !file.is_a_found_stamp());
    let bytes = files.iter().filter_map(GivenFile::size).sum();
    let bar = context
        .progress_bar
        .map_or_else(ProgressBar::hidden, |make| make(bytes));
    let read = |file: &GivenFile| claimgate_reports::read(bar.wrap_read(file.open()?));
    let results: Vec<_> = files.par_iter().map(read).collect();
    bar.finish_and_clear();
    let mut reports = Vec::new();
    for (file, result) in files.into_iter().zip(results) {
        match result {
            Ok(report) => {
                if let Some(failure) = &report.unplaced_failure {
                    context.note(format!("{}: {failure}", file.name));
                }
                reports.push(ReadReport { file, report });
            }
            Err(error) if file.passes_over(&error) => {
                context.note(format!("{}: passed over, as {error}", file.name));
            }
            Err(error) => bail!("{}: {error}", file.name),
        }
    }
    tracing::debug!(reports = reports.len(), bytes, "read the reports");
    Ok(reports)
}

/// The reports and coverage files of one run.
pub struct Reports {
    read: Vec<ReadReport>,
    /// What `claimgate run` wrote beside its reports.
    summaries: Vec<(GivenFile, RunSummary)>,
    /// One for each of `read` and then of `summaries`, once they are bound.
    origins: Vec<ReportOrigin>,
    /// Set when reports were asked for, even if none was found.
    asked_for: bool,
    empty_reason: Option<ForeignText>,
    coverage: Vec<GivenFile>,
    /// A coverage file without a stamp is older than some of the code.
    coverage_is_old: bool,
}

impl Reports {
    pub(super) fn new(
        folder: &Path,
        request: &Request,
        found: &Found,
        read: Vec<ReadReport>,
    ) -> Result<Self> {
        let summaries = found.files.iter().filter(|file| RunSummary::is_in(file));
        let summaries = summaries.map(|file| Ok((file.clone(), RunSummary::read(file)?)));
        let summaries = summaries.collect::<Result<Vec<_>>>()?;
        let empty_reason = reason_for_emptiness(request, found, &read)?;
        let coverage = report_files::find(folder, &request.coverage)?;
        Ok(Self {
            read,
            summaries,
            origins: Vec::new(),
            asked_for: !request.reports.is_empty(),
            coverage: match empty_reason {
                Some(_) => coverage.files,
                None => coverage.all()?,
            },
            empty_reason,
            coverage_is_old: false,
        })
    }

    /// The files that the run wrote.
    pub(super) fn files(&self) -> impl Iterator<Item = &GivenFile> {
        self.with_results().chain(&self.coverage)
    }

    fn with_results(&self) -> impl Iterator<Item = &GivenFile> {
        let reports = self.read.iter().map(|read| &read.file);
        reports.chain(self.summaries.iter().map(|(file, _)| file))
    }

    /// `claimgate run` starts only what is needed, on purpose. A report beside its results still
    /// answers for what the job ran before.
    pub(super) fn selection(&self, request: &Request) -> SuiteScope {
        let mut of_reports = self.origins.iter().take(self.read.len());
        let is_on_demand =
            !self.summaries.is_empty() && of_reports.all(ReportOrigin::is_from_a_run);
        match request.selection {
            SuiteScope::Unstated if is_on_demand => SuiteScope::Partial,
            stated => stated,
        }
    }

    /// Settles each report's environment and tree: its stamp's, or else the request's and `head`'s.
    pub(super) fn bind(
        &mut self,
        context: &Context,
        request: &Request,
        copy: &WorkingCopy<'_>,
        head: &Revision,
    ) -> Result<()> {
        let files = Vec::from_iter(self.with_results());
        let stamp_of = |file: &&GivenFile| attachments::stamp_of(file, &head.tree.commit);
        let stamps: Vec<_> = files.par_iter().map(stamp_of).collect();
        let mut trees = vec![Arc::clone(&head.tree)];
        let dates = LazyCell::new(|| FileDates::new(copy, context, head, self.files()));
        // A piped report has no date, so no file needs one.
        let changed_since = |file: &GivenFile| {
            let changed = file.written_at().map(|_| dates.changed_after(file));
            changed.unwrap_or_default()
        };
        let mut origins = Vec::new();
        for (file, stamp) in files.into_iter().zip(stamps) {
            let stamp = stamp?;
            let (tree, written_at, changed_after) = match &stamp {
                Some(stamp) => (
                    stamped_tree(&mut trees, copy, stamp),
                    Some(stamp.at),
                    stamp.changed_after.iter().cloned().collect(),
                ),
                None => (Arc::clone(&head.tree), file.date(), changed_since(file)),
            };
            origins.push(ReportOrigin {
                name: file.name.clone(),
                environment: environment(file, stamp.as_ref(), &request.environment)?,
                tree,
                stamp,
                written_at,
                changed_after: Arc::new(changed_after),
            });
        }
        let is_unstamped = |file: &&GivenFile| file.stamp_path().is_none_or(|it| !it.exists());
        let mut unstamped = self.coverage.iter().filter(is_unstamped);
        let coverage_is_old = unstamped.any(|file| !changed_since(file).is_empty());
        (self.origins, self.coverage_is_old) = (origins, coverage_is_old);
        Ok(())
    }

    pub(super) fn coverage(
        &self,
        context: &Context,
        head: &IndexedRevision<'_>,
    ) -> Result<Option<Measured>> {
        attachments::coverage(context, head, &self.coverage, self.coverage_is_old)
    }

    /// What the reports say, if any were asked for. Files that no claim names are left out unless
    /// `every_file` is set.
    pub fn into_run(
        self,
        head: &IndexedRevision<'_>,
        stored: &Ledger,
        every_file: bool,
    ) -> Result<Option<Run>> {
        if !self.asked_for {
            return Ok(None);
        }
        let index = &head.index;
        let mut origins = self.origins;
        let of_summaries = origins.split_off(self.read.len());
        let place = |(read, origin): (ReadReport, &ReportOrigin)| {
            let started = origin.stamp.iter().flat_map(|stamp| &stamp.started);
            let started = Vec::from_iter(started.map(|test| test.source.clone()));
            placement::attribute_started(index, &read.file.name, read.report, &started)
        };
        let (attributed, ()): (Result<Vec<_>, _>, _) = rayon::join(
            || self.read.into_par_iter().zip(&origins).map(place).collect(),
            || head.prepare_rows(),
        );
        tracing::debug!("placed the cases");
        let attributed = attributed?;
        // A claim may name these again, so their failures must not go unrecorded meanwhile.
        let stored_cases = stored
            .executions()
            .filter(|row| row.case.is_some())
            .map(|row| row.key().test);
        let claimed = head.claims.by_test().into_keys().cloned();
        let tests = claimed.chain(stored_cases).collect();
        let mut run = tally::run(index, tests, stored, &attributed, origins, every_file);
        // Nobody need wait while a million cases are freed.
        rayon::spawn(|| drop(attributed));
        drop_passes_of_what_was_not_started(&mut run);
        for ((_, summary), origin) in self.summaries.into_iter().zip(of_summaries) {
            summary.add_to(&mut run, origin);
        }
        tracing::debug!(rows = run.tallies.len(), "tallied the run");
        Ok(Some(Run {
            empty_reason: self.empty_reason,
            ..run
        }))
    }
}

/// The reason for an empty run, when one is needed and given.
fn reason_for_emptiness(
    request: &Request,
    found: &Found,
    read: &[ReadReport],
) -> Result<Option<ForeignText>> {
    let problem = if let Some(pattern) = found.unmatched.first() {
        format!("{pattern}: no file matches")
    } else if !request.reports.is_empty()
        && !found.files.iter().any(RunSummary::is_in)
        && read.iter().all(|read| read.report.case_count() == 0)
    {
        let names: Vec<_> = found.files.iter().map(|file| &file.name).collect();
        format!("{}: the run has no test cases", listed(&names))
    } else {
        return Ok(None);
    };
    let reason = request
        .allow_empty
        .as_deref()
        .and_then(ForeignText::nonempty);
    ensure!(
        reason.is_some(),
        "{problem}; if no tests were meant to run, give the reason with `allow-empty`"
    );
    Ok(reason)
}

fn environment(
    file: &GivenFile,
    stamp: Option<&Stamp>,
    default: &Environment,
) -> Result<Environment> {
    let stamped = stamp
        .map(|stamp| &stamp.environment)
        .filter(|stamped| !stamped.is_default());
    if let (Some(label), Some(stamped)) = (&file.label, stamped) {
        ensure!(
            label == stamped,
            "{}: it is labelled `{label}`, and its stamp says `{stamped}`",
            file.name
        );
    }
    Ok(file.label.as_ref().or(stamped).unwrap_or(default).clone())
}

/// Reports of one tree share it, and so its fingerprints.
fn stamped_tree(known: &mut Vec<Arc<Tree>>, copy: &WorkingCopy<'_>, stamp: &Stamp) -> Arc<Tree> {
    if let Some(tree) = known.iter().find(|tree| tree.changes == stamp.changes) {
        return Arc::clone(tree);
    }
    let tree = Arc::new(copy.tree(stamp.changes.clone()));
    known.push(Arc::clone(&tree));
    tree
}
