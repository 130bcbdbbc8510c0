//! The steps that every command shares: load the project and the reports, then make their rows.

use std::{path::Path, sync::Mutex};

use anyhow::Result;
use claimgate_model::{
    claims::Claims,
    evidence::{Ledger, Origin, RunRef},
    judge::{Provenance, Recording},
    locked,
};
use claimgate_project::tree::Unreadable;
use indicatif::ProgressBar;
use jiff::Timestamp;

use super::{
    Project, Request, Revision,
    report_files::{self, GivenFile},
    reports::{self, Reports},
    revision::IndexedRevision,
    working_copy::WorkingCopy,
};

/// What the caller tells the pipeline about its surroundings, and the notes that it gets back.
#[derive(Default)]
pub struct Context {
    /// The CI run that this process is part of.
    pub ci_run: Option<RunRef>,
    /// In any CI service, also one whose runs have no `ci_run`.
    pub is_in_ci: bool,
    /// Makes a bar for reading this many bytes of reports, which is the one step that can take long.
    pub progress_bar: Option<fn(u64) -> ProgressBar>,
    /// What the user should know besides the result. The caller holds them, so an error loses none.
    pub notes: Mutex<Vec<String>>,
}

impl Context {
    pub fn note(&self, note: String) {
        locked(&self.notes).push(note);
    }

    /// The notes since the last call, oldest first.
    pub fn take_notes(&self) -> Vec<String> {
        std::mem::take(&mut locked(&self.notes))
    }
}

/// In whole seconds, as the ledger stores it.
pub(super) fn now() -> Timestamp {
    in_whole_seconds(Timestamp::now())
}

pub(super) fn in_whole_seconds(time: Timestamp) -> Timestamp {
    Timestamp::from_second(time.as_second()).unwrap_or(time)
}

/// A project and its surroundings. Each command is a method.
pub struct Pipeline<'a> {
    pub project: &'a Project,
    pub context: &'a Context,
}

/// The working tree, and the reports that were given for it.
pub struct Loaded {
    pub head: Revision,
    pub reports: Reports,
}

impl Pipeline<'_> {
    pub(super) fn load(&self, request: &Request) -> Result<Loaded> {
        self.load_with(request, Project::read_claims)
    }

    /// Reads the claims, the checkout, the ledger and the reports, side by side.
    pub fn load_with(
        &self,
        request: &Request,
        read_claims: fn(&Project) -> Result<Claims>,
    ) -> Result<Loaded> {
        let project = self.project;
        let found = report_files::find(&project.folder, &request.reports)?;
        let read_reports = || reports::read(self.context, &found.files);
        // The scan starts last, since it is the one that idle cores can help with.
        let read_project = || {
            rayon::join(
                || rayon::join(|| project.read_ledger(), || read_claims(project)),
                || WorkingCopy::scan(project, self.context),
            )
        };
        let (read, ((ledger_file, claims), copy)) = if found.has_standard_input() {
            // The tests behind a pipe are still running, and may yet change the tree.
            (read_reports(), read_project())
        } else {
            rayon::join(read_reports, read_project)
        };
        let (copy, claims, ledger_file, read) = (copy?, claims?, ledger_file?, read?);
        let mut reports = Reports::new(&project.folder, request, &found, read)?;

        let attached = [&request.cards[..], &request.runs].concat();
        let attached = report_files::find(&project.folder, &attached)?.files;
        let files = found.files.iter().chain(&attached).chain(reports.files());
        let outputs = request.outputs.iter().map(AsRef::<Path>::as_ref);
        let given = files.filter_map(GivenFile::path).chain(outputs);
        let tree = copy.measure(&claims, given, &request.exclude, reports.files())?;
        let head = Revision::new(project, tree, claims, ledger_file);
        reports.bind(self.context, request, &copy, &head)?;
        Ok(Loaded { head, reports })
    }

    /// The ledger branch may hold a failure, so nothing goes on when it cannot be read.
    pub(super) fn ledger_branch(&self) -> Result<Ledger> {
        let project = self.project;
        let Some(path) = &project.ledger.in_repository else {
            return Ok(Ledger::empty());
        };
        let ledger = project.remote.ledger_on(&project.ledger_branch, path)?;
        Ok(ledger.unwrap_or_default())
    }

    /// The rows that the reports make, set against `stored`. `None` when none were asked for.
    pub(super) fn recording(
        &self,
        request: &Request,
        head: &IndexedRevision<'_>,
        reports: Reports,
        stored: &Ledger,
    ) -> Result<Option<Recording>> {
        let selection = reports.selection(request);
        let run = match &request.manual {
            Some(checks) => Some(checks.run(head, &request.environment)?),
            None => reports.into_run(head, stored, request.stores_rows)?,
        };
        let Some(run) = run else {
            return Ok(None);
        };
        for key in run.tallies.keys() {
            head.sources.fetch_digest(&key.test.source)?;
        }
        let mut stamps = run.reports.iter().flat_map(|report| &report.stamp);
        let is_from_ci = self.context.ci_run.is_some() || stamps.any(|stamp| stamp.run.is_some());
        let origin = if is_from_ci {
            Origin::Ci
        } else {
            Origin::Local
        };
        let provenance = Provenance {
            at: now(),
            origin: request.origin.unwrap_or(origin),
            run: self.context.ci_run.clone(),
            selection,
            by: request.manual.as_ref().map(|checks| checks.by.clone()),
            only_judged_on: (!request.stores_rows)
                .then(|| head.tree.snapshot.fingerprint().clone()),
        };
        let missing = |path| Unreadable::Missing {
            path,
            cause: "the clone lacks it".into(),
        };
        let recording = Recording::new(run, provenance, &head.claims, stored, head);
        Ok(Some(recording.map_err(missing)?))
    }
}
