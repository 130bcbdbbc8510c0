//! `check`, `show`, `diff`, `plan`, `attest` and `history`: judge, and print one view of the result.

use std::mem::ManuallyDrop;

use anyhow::{Context, Result};
use claimgate_model::judge::{Amended, Comparison, EvidenceReport, Finding};
use foldhash::HashSet;

use super::{
    args::{
        AttestArgs, AttestFormat, CheckArgs, CheckFormat, DiffArgs, HistoryArgs, PlanArgs,
        ShowArgs, Surface, VerdictArgs,
    },
    output, with_pipeline,
};
use crate::{
    gate::{Base, CheckedTree, Location, Request},
    render::{badge, comment, escape, history, html, markdown, statement, text},
};

pub fn against(mut request: Request, base: &str) -> Request {
    request.base = Some(Base::Revision(base.into()));
    request.policy.judging_a_change = true;
    request
}

impl VerdictArgs {
    pub fn apply(&self, mut request: Request) -> Request {
        request.policy.fail_on = self.fail_on;
        self.base.as_deref().into_iter().fold(request, against)
    }
}

pub fn check(location: &Location, args: &CheckArgs) -> Result<bool> {
    let request = args.verdict.apply(args.judge.request()?);
    let checked = with_pipeline(location, |pipeline| pipeline.check(&request))?;
    print_verdict(checked, args.verdict.format)
}

pub fn print_verdict(checked: CheckedTree, format: CheckFormat) -> Result<bool> {
    // The program ends after this, and freeing every row takes a tenth of its time.
    let checked = ManuallyDrop::new(checked);
    match format {
        CheckFormat::Text => output::coloured(&text::check(&checked.report)),
        CheckFormat::Json => output::json(&checked.report),
        CheckFormat::Markdown => output::plain(&comment::preview(&checked.report)),
    }?;
    Ok(checked.report.holds())
}

pub fn show(location: &Location, args: &ShowArgs) -> Result<()> {
    let request = args.judge.request()?;
    with_pipeline(location, |pipeline| {
        let mut report = match &args.at {
            Some(revision) => pipeline.check_commit(revision, &request)?,
            None => pipeline.check(&request)?.report,
        };
        if args.at.is_some() && pipeline.has_later_evidence(&report)? {
            output::note(&format!(
                "this code has runs that were recorded later, and are not counted here; \
                 `claimgate attest {}` gathers them",
                report.commit.short()
            ));
        }
        for status in &args.status {
            let wanted = status.to_lowercase();
            if report.claims.iter().all(|claim| claim.status != wanted) {
                output::note(&format!("no claim has the status `{status}`"));
            }
        }
        // A badge is all totals, which no filter changes.
        if args.format != Surface::Badge {
            filter(&mut report, args);
        }
        let background = || pipeline.background(&report, args.format == Surface::Html);
        match args.format {
            Surface::Badge => output::plain(&badge::render(&report)),
            Surface::Text => output::coloured(&text::show(&report)),
            Surface::Json => output::json(&report),
            Surface::Markdown => output::plain(&markdown::render(&report, &background()?)),
            Surface::Html => output::plain(&html::render(&report, &background()?)),
            Surface::Csv => output::csv(&report, &background()?),
        }
    })
}

/// Leaves out rows. The totals and the verdict stay those of all claims.
fn filter(report: &mut EvidenceReport, args: &ShowArgs) {
    let with_finding = HashSet::from_iter(report.findings.iter().flat_map(|it| &it.claim));
    let statuses = Vec::from_iter(args.status.iter().map(|status| status.to_lowercase()));
    report.claims.retain(|claim| {
        (args.state.is_empty() || args.state.contains(&claim.state()))
            && (statuses.is_empty() || statuses.contains(&claim.status))
            && (!args.findings || with_finding.contains(&claim.id))
    });
    let shown: HashSet<&String> = report.claims.iter().map(|claim| &claim.id).collect();
    report
        .findings
        .retain(|finding| finding.claim.as_ref().is_none_or(|id| shown.contains(id)));
    report.cards.retain(|card| shown.contains(&card.claim));
}

pub fn diff(location: &Location, args: &DiffArgs) -> Result<bool> {
    const MISSING: &str = "the baseline is missing";
    let request = against(args.judge.request()?, &args.base);
    let report = with_pipeline(location, |pipeline| {
        let checkout = &pipeline.project.checkout;
        checkout.resolve(&args.base).context(MISSING)?;
        Ok(pipeline.check(&request)?.report)
    })?;
    let document = DiffDocument {
        comparison: report.comparison.as_ref().context(MISSING)?,
        weakenings: Vec::from_iter(report.findings.iter().filter(|it| it.weakening.is_some())),
        amended: &report.amended,
    };
    args.output.print(&document, || text::diff(&report))?;
    Ok(document.weakenings.is_empty() || !args.exit_code)
}

#[derive(serde::Serialize)]
struct DiffDocument<'a> {
    #[serde(flatten)]
    comparison: &'a Comparison,
    weakenings: Vec<&'a Finding>,
    amended: &'a [Amended],
}

pub fn plan(location: &Location, args: &PlanArgs) -> Result<()> {
    let request = args.judge.request()?;
    let request = args.base.as_deref().into_iter().fold(request, against);
    let report = with_pipeline(location, |pipeline| pipeline.check(&request))?.report;
    for finding in report.findings.iter().filter(|it| it.reproduce.is_none()) {
        let claim = finding.claim.as_deref().unwrap_or("a floor");
        let unknown = "no command is known for its test; add one under `runners.commands`";
        let (kind, remedy) = (finding.kind(), finding.remedy.as_deref().unwrap_or(unknown));
        output::note(&format!("no run settles {claim} ({kind}): {remedy}"));
    }
    let lines = report.rerun.iter().map(|it| escape::shell_line(it) + "\n");
    let document = serde_json::json!({"commands": report.rerun});
    args.output.print(&document, || lines.collect())
}

pub fn attest(location: &Location, args: &AttestArgs) -> Result<bool> {
    let request = args.checkout.request(&args.reports)?;
    let (attestation, background) = with_pipeline(location, |pipeline| {
        let attestation = pipeline.attest(&args.revision, &request)?;
        let is_a_page = args.format == AttestFormat::Html;
        let background = pipeline.background(&attestation.report, is_a_page)?;
        Ok((attestation, background))
    })?;
    let report = &attestation.report;
    match args.format {
        AttestFormat::Text => output::coloured(&text::attestation(report, &background)),
        AttestFormat::Json => output::json(&statement::of(&attestation, &background)),
        AttestFormat::Markdown => output::plain(&markdown::render(report, &background)),
        AttestFormat::Html => output::plain(&html::render(report, &background)),
        AttestFormat::Csv => output::csv(report, &background),
    }?;
    Ok(report.holds())
}

pub fn history(location: &Location, args: &HistoryArgs) -> Result<()> {
    let history = with_pipeline(location, |pipeline| pipeline.history(&args.claim))?;
    args.output.print(&history, || history::text(&history))
}
