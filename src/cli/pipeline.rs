//! Read, snapshot, attribute and record: the steps that `check`, `record` and `action` share.

use std::{path::PathBuf, sync::Arc};

use anyhow::{Result, anyhow, bail, ensure};
use foldhash::HashSet;
use jiff::Timestamp;
use rayon::prelude::*;

use super::{
    attachments, output,
    project::{Basis, Project, Survey, View},
    report_files,
    report_files::{Found, GivenFile},
};
use crate::{
    claims::Claims,
    evidence::{
        Changes, Environment, Input, Ledger, Measured, Origin, RepoPath, ReportOrigin, Run, Tree,
        text::{ForeignText, listed},
    },
    formats::model::Report,
    github::event,
    judge::{Provenance, Recording, Selection},
    runners,
    runners::tally,
};

/// What the user gave, from the command line or the Action's inputs.
#[derive(Clone, Default)]
pub struct Request {
    pub reports: Vec<String>,
    pub environment: Environment,
    pub exclude: Vec<Input>,
    pub allow_empty: Option<String>,
    pub selection: Selection,
    pub origin: Option<Origin>,
    pub coverage: Vec<String>,
    pub cards: Vec<String>,
    pub runs: Vec<String>,
    /// Files that this command will write.
    pub outputs: Vec<PathBuf>,
}

/// The reports in hand, read and not yet placed.
pub struct Reports {
    read: Vec<(ReportOrigin, Report)>,
    /// Set when reports were asked for, even if none was found.
    asked_for: bool,
    empty_reason: Option<ForeignText>,
    coverage: Vec<GivenFile>,
}

pub struct Gathered {
    pub basis: Basis,
    pub ledger_file: Ledger,
    pub reports: Reports,
}

/// Reads the claims, the checkout, the ledger and the reports, side by side.
pub fn gather(
    project: &Project,
    request: &Request,
    claims: impl FnOnce() -> Result<Claims> + Send,
) -> Result<Gathered> {
    let found = report_files::find(&project.folder, &request.reports)?;
    let read_project = || rayon::join(|| project.survey(), || (claims(), project.read_ledger()));
    let (reports, (survey, (claims, ledger_file))) =
        if found.files.iter().any(|file| file.path.is_none()) {
            // The tests behind a pipe are still running, and may yet change the tree.
            (report_files::read(&found.files), read_project())
        } else {
            rayon::join(|| report_files::read(&found.files), read_project)
        };
    let (survey, claims, ledger_file, reports) = (survey?, claims?, ledger_file?, reports?);
    let empty_reason = emptiness(request, &found, &reports)?;
    let coverage = match report_files::find(&project.folder, &request.coverage)? {
        found if empty_reason.is_some() => found.files,
        found => found.all()?,
    };
    let extras = report_files::find(
        &project.folder,
        &[&request.cards[..], &request.runs].concat(),
    )?
    .files;
    let given = found
        .files
        .iter()
        .chain(&coverage)
        .chain(&extras)
        .filter_map(|file| file.path.as_ref())
        .chain(&request.outputs);
    let given: HashSet<RepoPath> = given
        .filter_map(|path| project.checkout.relative(path))
        .collect();
    let mut changes = project.changes(&survey, |path| {
        given.contains(path) || request.exclude.iter().any(|input| input.matches(path))
    })?;
    for file in reports.iter().map(|(file, _)| file).chain(&coverage) {
        take_as_output(project, &survey, &mut changes, file)?;
    }
    let tree_of = |changes| {
        project.tree(
            &survey.head.id,
            survey.head.committed_at,
            &survey.committed,
            changes,
        )
    };
    let basis = project.basis(claims, tree_of(changes));
    let mut trees = vec![Arc::clone(&basis.reader.tree)];
    let origins: Vec<_> = reports
        .par_iter()
        .map(|(file, _)| attachments::stamp_of(file, &survey.head.id))
        .collect();
    let unstamped = reports
        .iter()
        .zip(&origins)
        .filter(|(_, stamp)| matches!(stamp, Ok(None)));
    warn_of_age(
        project,
        &survey,
        &basis,
        unstamped.map(|((file, _), _)| file),
    );
    let mut read = Vec::new();
    for ((file, report), stamp) in reports.into_iter().zip(origins) {
        let stamp = stamp?;
        let stamped = stamp
            .as_ref()
            .map(|stamp| &stamp.environment)
            .filter(|stamped| !stamped.is_default());
        if let Some((label, stamped)) = file.label.as_ref().zip(stamped) {
            ensure!(
                label == stamped,
                "{}: it is labelled `{label}`, and its stamp says `{stamped}`",
                file.name
            );
        }
        let environment = file
            .label
            .as_ref()
            .or(stamped)
            .unwrap_or(&request.environment)
            .clone();
        let tree = stamp
            .as_ref()
            .map_or(Arc::clone(&basis.reader.tree), |stamp| {
                shared(&mut trees, &stamp.changes, tree_of)
            });
        read.push((
            ReportOrigin {
                name: file.name,
                environment,
                tree,
                stamp,
            },
            report,
        ));
    }
    Ok(Gathered {
        basis,
        ledger_file,
        reports: Reports {
            read,
            asked_for: !request.reports.is_empty(),
            empty_reason,
            coverage,
        },
    })
}

/// Only a stamp says which code a report is from. File times are too easily changed to refuse on.
fn warn_of_age<'a>(
    project: &Project,
    survey: &Survey,
    basis: &Basis,
    unstamped: impl Iterator<Item = &'a GivenFile>,
) {
    let dated = unstamped.filter_map(|file| {
        Some((
            file.path
                .as_ref()?
                .metadata()
                .ok()
                .filter(|file| file.is_file())?
                .modified()
                .ok()?,
            &file.name,
        ))
    });
    let Some((written, name)) = dated.min() else {
        return;
    };
    let mut newer = project.checkout.written_after(&survey.status, written);
    newer.retain(|path| {
        path.as_str() != basis.claims.file
            && basis.reader.tree.snapshot.file(path.as_str()).is_some()
    });
    if !newer.is_empty() {
        output::note(&format!(
            "{name} is older than {}, and is taken as a run of this code all the same; run the tests again, or \
             `claimgate stamp` reports as they are written",
            listed(&newer)
        ));
    }
}

/// Reports of one tree share it, and so its fingerprints.
fn shared(
    trees: &mut Vec<Arc<Tree>>,
    changes: &Changes,
    make: impl Fn(Changes) -> Tree,
) -> Arc<Tree> {
    trees
        .iter()
        .find(|tree| tree.changes == *changes)
        .cloned()
        .unwrap_or_else(|| {
            let tree = Arc::new(make(changes.clone()));
            trees.push(Arc::clone(&tree));
            tree
        })
}

/// A tracked report that the run rewrote does not make the tree dirty. One that it did not
/// rewrite is from some other run.
pub fn take_as_output(
    project: &Project,
    survey: &Survey,
    changes: &mut Changes,
    file: &GivenFile,
) -> Result<()> {
    let Some(path) = file
        .path
        .as_ref()
        .and_then(|path| project.checkout.relative(path))
    else {
        return Ok(());
    };
    let committed = survey
        .committed
        .get(path.as_str())
        .map(|(_, entry)| entry.blob);
    let rewritten = changes
        .remove(&path)
        .and_then(|change| change.entry)
        .is_some_and(|entry| Some(entry.blob) != committed);
    ensure!(
        rewritten || committed.is_none(),
        "{}: it is committed and unchanged, so it cannot be from a run of this commit; write reports to an untracked \
         path",
        file.name
    );
    Ok(())
}

/// The reason for an empty run, when one is needed and given.
fn emptiness(
    request: &Request,
    found: &Found,
    reports: &[(GivenFile, Report)],
) -> Result<Option<ForeignText>> {
    let problem = if let Some(pattern) = found.unmatched.first() {
        format!("{pattern}: no file matches")
    } else if !request.reports.is_empty() && reports.iter().all(|(_, report)| report.len() == 0) {
        format!(
            "{}: the run has no test cases",
            listed(&Vec::from_iter(found.files.iter().map(|file| &file.name)))
        )
    } else {
        return Ok(None);
    };
    match request
        .allow_empty
        .as_deref()
        .and_then(ForeignText::nonempty)
    {
        None => {
            bail!("{problem}; if no tests were meant to run, give the reason with `allow-empty`")
        }
        reason => Ok(reason),
    }
}

impl Reports {
    pub fn coverage(&self, view: &View<'_>) -> Result<Option<Measured>> {
        attachments::coverage(view, &self.coverage)
    }

    /// What the reports say, if any were asked for. Unclaimed files are left out unless `every_file` is set.
    pub fn run(self, view: &View<'_>, stored: &Ledger, every_file: bool) -> Result<Option<Run>> {
        if !self.asked_for {
            return Ok(None);
        }
        let attribute = |(origin, report): (ReportOrigin, Report)| {
            (
                runners::attribute(&view.index, &origin.name, report),
                origin,
            )
        };
        let (attributed, origins): (Vec<_>, Vec<_>) =
            self.read.into_par_iter().map(attribute).unzip();
        tracing::debug!("placed the cases");
        // Without every source, a title could seem unique that is not.
        if let Some(path) = view.reader.lacking() {
            return Err(lacking(path));
        }
        // A claim may name these again, so their failures must not go unrecorded meanwhile.
        let stored_cases = stored
            .executions()
            .filter(|row| row.case.is_some())
            .map(|row| row.key().test);
        let tests = view
            .claims
            .by_test()
            .into_keys()
            .cloned()
            .chain(stored_cases)
            .collect();
        let run = tally::run(&view.index, tests, stored, &attributed, origins, every_file);
        tracing::debug!(rows = run.tallies.len(), "tallied the run");
        Ok(Some(Run {
            empty_reason: self.empty_reason,
            ..run
        }))
    }
}

fn lacking(path: &RepoPath) -> anyhow::Error {
    anyhow!(
        "{path}: its content is needed and is not here, as happens in a sparse or partial clone; check it out"
    )
}

pub fn recording(
    view: &View<'_>,
    request: &Request,
    run: Run,
    stored: &Ledger,
) -> Result<Recording> {
    let current = event::current_run();
    let in_ci = current.is_some()
        || run.reports.iter().any(|report| {
            report
                .stamp
                .as_ref()
                .is_some_and(|stamp| stamp.run.is_some())
        });
    let origin = request
        .origin
        .unwrap_or(if in_ci { Origin::Ci } else { Origin::Local });
    let provenance = Provenance {
        at: now(),
        origin,
        run: current,
        selection: request.selection,
    };
    Recording::new(run, provenance, view.claims, stored, view).map_err(|path| lacking(&path))
}

/// In whole seconds.
pub fn now() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_second(now.as_second()).unwrap_or(now)
}
