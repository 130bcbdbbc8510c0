//! How reports were read, and why each case went where it did.

use std::ops::Range;

use anyhow::{Result, anyhow, ensure};
use claimgate_model::{
    claims::Claims,
    evidence::{
        Entry, Environment, Ledger, Outcome, RepoPath, Snapshot,
        text::{ForeignText, listed},
    },
};
use claimgate_project::{
    placement::{self, Attributed, Candidates, Index, PlacedIn, resolve},
    tree::{FileContents, SourceTree},
};
use claimgate_reports::model::ReportCase;
use serde::Serialize;

use super::{
    Context, Location, Project, Revision,
    report_files::{self, GivenFile},
    reports::{self, ReadReport},
    working_copy::WorkingCopy,
};

#[derive(Serialize)]
pub struct InspectedCase {
    /// For a placed case, what follows `FILE::` in a claim.
    pub name: ForeignText,
    pub outcome: Outcome,
    pub source: Option<RepoPath>,
    pub flaky: bool,
    /// The class or module that the report gives.
    pub class: Option<ForeignText>,
    report: String,
    environment: Option<Environment>,
    /// How the file was found.
    pub placed_by: Option<&'static str>,
    /// The files that an unplaced case may belong to.
    pub candidates: Candidates,
    /// The runner option or setting that would place it.
    pub remedy: Option<&'static str>,
}

#[derive(Serialize)]
pub struct InspectedReport {
    pub name: String,
    pub format: &'static str,
    /// What its totals admit and no case shows.
    pub hidden_failure: Option<ForeignText>,
    /// Its positions in `Inspection::cases`.
    #[serde(skip)]
    pub cases: Range<usize>,
}

#[derive(Default, Serialize)]
pub struct Inspection {
    pub reports: Vec<InspectedReport>,
    pub cases: Vec<InspectedCase>,
}

struct NoSources;

impl FileContents for NoSources {
    fn bytes(&self, _: &RepoPath, _: Entry) -> Result<Vec<u8>, String> {
        Err("there is no repository".into())
    }
}

/// Needs no claims file, and outside a repository still reads the reports.
pub fn inspect(location: &Location, context: &Context, patterns: &[String]) -> Result<Inspection> {
    let files = report_files::find(&location.folder, patterns)?.all()?;
    let reports = reports::read(context, &files)?;
    ensure!(
        !reports.is_empty(),
        "{}: there is no test report",
        listed(patterns)
    );
    let project = Project::open(location);
    let opened = project.as_ref().map_err(|error| anyhow!("{error:#}"));
    let copy = match opened.and_then(|project| WorkingCopy::scan(project, context)) {
        Ok(copy) => copy,
        Err(cause) => {
            context.note(format!("no case can be placed: {cause:#}"));
            let (files, claims) = (Snapshot::default(), Claims::default());
            let tree = SourceTree::new(&files, &NoSources, Default::default());
            return Inspection::new(&Index::new(tree, &claims, ""), reports);
        }
    };
    let project = copy.project;
    let claims = if project.claims.is_chosen {
        project.read_claims()?
    } else {
        project.claims_if_present()?.unwrap_or_default()
    };
    let tree = copy.measure(&claims, files.iter().filter_map(GivenFile::path), &[], [])?;
    let head = Revision::new(project, tree, claims, Ledger::empty());
    Inspection::new(&head.indexed().index, reports)
}

impl Inspection {
    fn new(index: &Index<'_>, reports: Vec<ReadReport>) -> Result<Self> {
        let mut inspection = Self::default();
        for ReadReport { file, report } in reports {
            let attributed = placement::attribute(index, &file.name, report)?;
            let first = inspection.cases.len();
            inspection.add_placed(index, &file, &attributed);
            inspection.add_unplaced(&file, &attributed);
            inspection.reports.push(InspectedReport {
                name: file.name,
                format: attributed.report.dialect.describe(),
                hidden_failure: attributed.report.unplaced_failure,
                cases: first..inspection.cases.len(),
            });
        }
        Ok(inspection)
    }

    fn add_placed(&mut self, index: &Index<'_>, file: &GivenFile, attributed: &Attributed) {
        for (source, results) in resolve(index, attributed) {
            for result in results {
                self.cases.push(InspectedCase {
                    name: result.shown(index, source),
                    source: Some(source.clone()),
                    placed_by: Some(result.basis),
                    ..as_reported(file, &result.case)
                });
            }
        }
    }

    fn add_unplaced(&mut self, file: &GivenFile, attributed: &Attributed) {
        for placed in &attributed.placed {
            let candidates = match &placed.placement.target {
                PlacedIn::OneOf(files) => files.clone(),
                PlacedIn::Nowhere => Candidates::default(),
                PlacedIn::File(_) | PlacedIn::Each(_) => continue,
            };
            for case in placed.cases(&attributed.report) {
                self.cases.push(InspectedCase {
                    remedy: Some(placed.placement.basis),
                    candidates: candidates.clone(),
                    ..as_reported(file, &case)
                });
            }
        }
    }
}

fn as_reported(file: &GivenFile, case: &ReportCase<'_>) -> InspectedCase {
    InspectedCase {
        name: ForeignText::new(case.name),
        outcome: case.outcome,
        source: None,
        flaky: case.flaky,
        class: ForeignText::nonempty(case.class),
        report: file.name.clone(),
        environment: file.label.clone(),
        placed_by: None,
        candidates: Candidates::default(),
        remedy: None,
    }
}
