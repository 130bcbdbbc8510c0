//! A test job measures its own checkout, for a gate that runs elsewhere.

use std::{
    collections::BTreeSet,
    env::consts,
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use anyhow::{Context, Result, bail, ensure};
use claimgate_git::files;
use claimgate_model::{
    evidence::{
        ChangedPaths, Environment, Ledger, Machine, RepoPath, ReportOrigin, Stamp, StampSchema,
        Tree, WorkingTree,
        text::{ForeignText, listed},
    },
    judge::OldPass,
};
use claimgate_project::placement::{self, Toolchain};

use super::{
    Pipeline, Request, Revision, attachments,
    pipeline::now,
    report_age::FileDates,
    report_files::{self, GivenFile},
    reports::{self, ReadReport},
    working_copy::WorkingCopy,
};

/// A stamp, and where it belongs.
pub struct NewStamp {
    /// The name of the stamped file.
    pub name: String,
    pub path: PathBuf,
    pub stamp: Stamp,
}

impl Pipeline<'_> {
    /// Makes a stamp for each report and coverage file, for the caller to write. `toolchain` says
    /// what ran the tests, given the toolchains of the files that the reports are about.
    pub fn stamps(
        &self,
        request: &Request,
        toolchain: impl FnOnce(&BTreeSet<Toolchain>) -> String,
    ) -> Result<Vec<NewStamp>> {
        let found = report_files::find(&self.project.folder, &request.reports)?;
        let is_piped = found.has_standard_input();
        let given = found.all()?;
        ensure!(
            !is_piped,
            "standard input cannot be stamped; save the report to a file"
        );
        let (coverage, others): (Vec<_>, Vec<_>) = given.iter().cloned().partition(is_coverage);
        let read = reports::read(self.context, &others)?;
        let reports = read.iter().map(|read| read.file.clone());
        let stamped: Vec<GivenFile> = reports.chain(coverage).collect();
        ensure!(
            !stamped.is_empty(),
            "{}: there is no test report or coverage file",
            listed(&request.reports)
        );

        let copy = WorkingCopy::scan(self.project, self.context)?;
        let given = given.iter().filter_map(GivenFile::path);
        let claims = self.project.claims_if_present()?.unwrap_or_default();
        let tree = copy.measure(&claims, given, &request.exclude, &stamped)?;
        let head = Revision::new(self.project, tree, claims, Ledger::empty());
        let dates = FileDates::new(&copy, self.context, &head, &stamped);
        let indexed = head.indexed();
        let mut toolchains = BTreeSet::new();
        for ReadReport { file, report } in read {
            let placed = placement::attribute(&indexed.index, &file.name, report)?.placed;
            let candidates = placed.iter().map(|it| it.placement.target.candidates());
            let sources = BTreeSet::from_iter(candidates.filter_map(|files| files.first()));
            ensure_not_old(&file, dates.changed_after(&file), &sources, &head)?;
            toolchains.extend(sources.iter().filter_map(|it| indexed.index.toolchain(it)));
        }
        let toolchain = ForeignText::nonempty(&toolchain(&toolchains));
        let stamp = |file: &GivenFile| {
            let (report, path) =
                (file.path().zip(file.stamp_path())).context("standard input cannot be stamped")?;
            let mut stamp = self.stamp(report, &head.tree).context(file.name.clone())?;
            stamp.environment = file.label.as_ref().unwrap_or(&request.environment).clone();
            stamp.machine.toolchain = toolchain.clone();
            stamp.changed_after = dates.changed_after(file).iter().cloned().collect();
            stamp.at = file
                .date()
                .map_or(stamp.at, |written| written.min(stamp.at));
            keep_what_is_known(file, &path, &mut stamp)?;
            let name = file.name.clone();
            Ok(NewStamp { name, path, stamp })
        };
        stamped.iter().map(stamp).collect()
    }

    /// Says that `file` was written here and now, by a run of `tree` in the default environment.
    pub(super) fn stamp(&self, file: &Path, tree: &Tree) -> io::Result<Stamp> {
        Ok(Stamp {
            schema: StampSchema::V1,
            commit: tree.commit.clone(),
            working_tree: WorkingTree::of(tree.is_clean()),
            changes: tree.changes.clone(),
            changed_after: Vec::new(),
            started: Vec::new(),
            report_digest: files::digest_file(file)?,
            environment: Environment::default(),
            machine: Machine {
                host: ForeignText::nonempty(&format!("{}-{}", consts::OS, consts::ARCH)),
                toolchain: None,
            },
            run: self.context.ci_run.clone(),
            at: now(),
        })
    }
}

/// A report that has not been written since it was stamped is still that run, of that commit.
fn keep_what_is_known(file: &GivenFile, stamp_path: &Path, new: &mut Stamp) -> Result<()> {
    // A stamp that cannot be read says nothing, and stamping again is how it is mended.
    let Ok(Some(old)) = attachments::read_stamp(stamp_path) else {
        return Ok(());
    };
    let stamped_at = stamp_path.metadata()?.modified().ok();
    let was_written_again =
        old.report_digest != new.report_digest || file.written_at() > stamped_at;
    ensure!(
        was_written_again || old.commit == new.commit,
        "{}: it was stamped at commit {} and has not been written since, so it is no run of {}; \
         run the tests again",
        file.name,
        old.commit.short(),
        new.commit.short()
    );
    // Only `run` knows what it started, and what changed meanwhile.
    if !was_written_again && !old.started.is_empty() {
        new.started = old.started;
        new.changed_after.extend(old.changed_after);
        new.changed_after.sort();
        new.changed_after.dedup();
    }
    Ok(())
}

fn is_coverage(file: &GivenFile) -> bool {
    attachments::read_coverage(file).is_ok_and(|coverage| coverage.file_count() > 0)
}

/// A stamp would make a run of this code of a report that is older than its tests' inputs.
fn ensure_not_old(
    file: &GivenFile,
    changed_after: ChangedPaths,
    sources: &BTreeSet<&RepoPath>,
    head: &Revision,
) -> Result<()> {
    if changed_after.is_empty() {
        return Ok(());
    }
    let (name, tree) = (file.name.clone(), Arc::clone(&head.tree));
    let report = ReportOrigin {
        changed_after: Arc::new(changed_after),
        ..ReportOrigin::fresh(name, Environment::default(), tree)
    };
    let reaches = head.reaches(&head.tree, &Vec::from_iter(sources.iter().copied()));
    let claimed = head.claims.by_test().into_iter();
    let old = claimed
        .filter(|(test, _)| sources.contains(&test.source))
        .find_map(|(test, claims)| OldPass::of(&report, &test.source, &claims, &reaches));
    match old {
        Some(old) => bail!(
            "{}, so it cannot be stamped; run the tests again",
            old.describe()
        ),
        None => Ok(()),
    }
}
