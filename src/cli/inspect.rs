//! `inspect`: how reports were read, and why each case went where it did.

use std::{
    collections::{BTreeMap, BTreeSet},
    ops::Range,
    path::Path,
};

use anyhow::{Result, ensure};
use serde::Serialize;

use super::{
    args::{Format, Inspect},
    output,
    project::Project,
    report_files,
    report_files::GivenFile,
};
use crate::{
    claims::Claims,
    evidence::{
        Environment, Outcome, RepoPath, Snapshot,
        text::{ForeignText, counted, listed},
    },
    formats::model::{Case, Report},
    render::{
        escape::line,
        text::{BOLD, DIM, styled},
    },
    runners,
    runners::{Attributed, Candidates, Index, Sources, Target, repeats::resolve},
};

#[derive(Serialize)]
struct InspectedCase {
    /// For a placed case, what follows `FILE::` in a claim.
    name: ForeignText,
    outcome: Outcome,
    source: Option<RepoPath>,
    flaky: bool,
    /// The class or module that the report gives.
    class: Option<ForeignText>,
    report: String,
    environment: Option<Environment>,
    /// How the file was found.
    placed_by: Option<&'static str>,
    /// The files that an unplaced case may belong to.
    candidates: Candidates,
    /// The runner option or setting that would place it.
    remedy: Option<&'static str>,
}

#[derive(Serialize)]
struct InspectedReport {
    name: String,
    format: &'static str,
    /// What its totals admit and no case shows.
    hidden_failure: Option<ForeignText>,
    /// Its positions in `Inspection::cases`.
    #[serde(skip)]
    cases: Range<usize>,
}

#[derive(Default, Serialize)]
struct Inspection {
    reports: Vec<InspectedReport>,
    cases: Vec<InspectedCase>,
}

struct NoSources;

impl Sources for NoSources {
    fn text(&self, _: &RepoPath) -> String {
        String::new()
    }
}

pub fn run(folder: &Path, project: Result<Project>, args: &Inspect) -> Result<()> {
    let files = report_files::find(folder, &args.reports)?.all()?;
    let reports = report_files::read(&files)?;
    ensure!(
        !reports.is_empty(),
        "{}: there is no test report",
        listed(&args.reports)
    );
    let inspection = match project.and_then(|project| Ok((project.survey()?, project))) {
        Ok((survey, project)) => {
            let claims = if project.claims.is_chosen {
                project.read_claims()?
            } else {
                project.claims_if_present()?.unwrap_or_default()
            };
            let given: BTreeSet<RepoPath> = files
                .iter()
                .filter_map(|file| project.checkout.relative(file.path.as_ref()?))
                .collect();
            let changes = project.changes(&survey, |path| given.contains(path))?;
            inspect(
                &project
                    .basis(
                        claims,
                        project.tree(&survey.head.id, None, &survey.committed, changes),
                    )
                    .view()
                    .index,
                reports,
            )
        }
        Err(error) => {
            output::note(&format!("no case can be placed: {error:#}"));
            inspect(
                &Index::new(&Snapshot::default(), &NoSources, &Claims::default(), ""),
                reports,
            )
        }
    };
    match args.output.format {
        Format::Text => output::coloured(&text(&inspection)),
        Format::Json => output::json(&inspection),
    }
}

fn inspect(index: &Index<'_>, reports: Vec<(GivenFile, Report)>) -> Inspection {
    let (mut inspection, none) = (Inspection::default(), Candidates::default());
    for (file, report) in reports {
        let Attributed { report, placed } = runners::attribute(index, &file.name, report);
        let first = inspection.cases.len();
        let as_reported = |case: &Case<'_>| InspectedCase {
            name: ForeignText::new(case.name),
            outcome: case.outcome,
            source: None,
            flaky: case.flaky,
            class: ForeignText::nonempty(case.class),
            report: file.name.clone(),
            environment: file.label.clone(),
            placed_by: None,
            candidates: none.clone(),
            remedy: None,
        };
        let mut by_file: BTreeMap<&RepoPath, Vec<_>> = BTreeMap::new();
        placed.iter().for_each(|placed| {
            placed
                .placement
                .target
                .credited()
                .iter()
                .for_each(|source| {
                    by_file
                        .entry(source)
                        .or_default()
                        .push((0, &report, placed))
                })
        });
        for (source, placed) in by_file {
            inspection
                .cases
                .extend(
                    resolve(index, source, &placed)
                        .iter()
                        .map(|result| InspectedCase {
                            name: result.shown(index, source),
                            source: Some(source.clone()),
                            placed_by: Some(result.basis),
                            ..as_reported(&result.case)
                        }),
                );
        }
        for placed in &placed {
            let candidates = match &placed.placement.target {
                Target::OneOf(files) => files,
                Target::Nowhere => &none,
                Target::File(_) | Target::Each(_) => continue,
            };
            inspection
                .cases
                .extend(placed.cases(&report).map(|case| InspectedCase {
                    candidates: candidates.clone(),
                    remedy: Some(placed.placement.basis),
                    ..as_reported(&case)
                }));
        }
        inspection.reports.push(InspectedReport {
            name: file.name,
            format: report.dialect.describe(),
            hidden_failure: report.hidden_failure,
            cases: first..inspection.cases.len(),
        });
    }
    inspection
}

fn text(inspection: &Inspection) -> String {
    let mut out = String::new();
    for report in &inspection.reports {
        out += &format!("{}: {}\n", styled(BOLD, &report.name), report.format);
        out.extend(
            report
                .hidden_failure
                .iter()
                .map(|failure| format!("  note: {}\n", line(failure.as_str()))),
        );
        for together in inspection.cases[report.cases.clone()].chunk_by(|one, other| {
            (&one.source, one.placed_by, &one.candidates, one.remedy)
                == (
                    &other.source,
                    other.placed_by,
                    &other.candidates,
                    other.remedy,
                )
        }) {
            let first = &together[0];
            out += &match &first.source {
                Some(source) => format!(
                    "  {}  {}\n",
                    styled(BOLD, source.as_str()),
                    styled(
                        DIM,
                        &format!("found by {}", first.placed_by.unwrap_or_default())
                    )
                ),
                None if first.candidates.is_empty() => {
                    format!(
                        "  {}  {}\n",
                        styled(BOLD, "not placed:"),
                        first.remedy.unwrap_or_default()
                    )
                }
                None => format!(
                    "  {}  {}\n",
                    styled(
                        BOLD,
                        &format!("not placed, may be {}:", listed(&first.candidates))
                    ),
                    first.remedy.unwrap_or_default()
                ),
            };
            for case in together {
                let class = case
                    .class
                    .as_ref()
                    .filter(|class| case.source.is_none() && **class != case.name)
                    .map(|class| format!("  ({class})"));
                let rest = format!(
                    "{}{}{}",
                    case.name,
                    class.unwrap_or_default(),
                    if case.flaky { "  (flaky)" } else { "" }
                );
                out += &format!("    {:7} {}\n", case.outcome.word(), line(&rest));
            }
        }
    }
    let unplaced = inspection
        .cases
        .iter()
        .filter(|case| case.source.is_none())
        .count();
    out + &format!(
        "\n{}, {unplaced} not placed\n",
        counted(inspection.cases.len(), "case")
    )
}
