//! Puts the evidence together, and asks the judge.

use anyhow::{Context, Result, ensure};

use super::{
    attachments,
    baseline::{Baseline, Revision},
    pipeline,
    pipeline::{Gathered, Request},
    project::{Project, View},
};
use crate::{
    evidence::{Execution, Ledger, Measured},
    github::event,
    judge::{Comparison, Evidence, EvidenceReport, Policy, Recording, Side, compare, judge},
    repo::ledger_file,
};

/// What a judgement rests on besides the tree and the files that the request names.
#[derive(Default)]
pub struct Grounds<'a> {
    pub recording: Option<&'a Recording>,
    pub coverage: Option<&'a Measured>,
    /// Rows that can only lower a state.
    pub uncommitted: Vec<Execution>,
    /// The base or why it is missing, and the head's ledger file.
    pub comparison: Option<(Result<Baseline>, &'a Ledger)>,
}

pub fn judged(
    project: &Project,
    view: &View<'_>,
    request: &Request,
    mut policy: Policy,
    stored: &Ledger,
    grounds: Grounds<'_>,
) -> Result<EvidenceReport> {
    for pattern in &policy.only {
        // A typo must not switch the gate off.
        ensure!(
            view.claims
                .claims
                .iter()
                .any(|claim| Policy::selects(pattern, claim)),
            "`only`: no claim's id or test matches {}",
            pattern.pattern()
        );
    }
    let Grounds {
        recording,
        coverage,
        uncommitted: mut supplementary,
        comparison,
    } = grounds;
    let witnesses = attachments::witnesses(project, &request.cards)?;
    let records = attachments::run_records(project, &request.runs)?;
    supplementary.extend(
        ledger_file::load(&project.local_ledger())?
            .executions()
            .cloned(),
    );
    supplementary.extend(
        records
            .iter()
            .flat_map(|record| &record.executions)
            .cloned(),
    );
    if let Some((Ok(base), _)) = &comparison {
        policy.compare_with(&base.report);
    }
    let evidence = Evidence {
        claims: view.claims,
        tree: view.tree,
        lookup: view,
        stored,
        recording,
        supplementary: &supplementary,
        coverage,
        witnesses: &witnesses,
    };
    let mut report = judge(&evidence, &policy);
    tracing::debug!(
        claims = report.claims.len(),
        findings = report.findings.len(),
        "judged"
    );
    if report.coverage.is_none() {
        let earlier = records
            .iter()
            .filter_map(|record| Some((record.at, record.coverage.as_ref()?.seen_from(view.tree))));
        report.coverage = earlier
            .max_by_key(|(at, coverage)| (coverage.current, *at))
            .map(|(_, coverage)| coverage);
    }
    report.comparison = comparison.map(|(base, ledger_file)| match base {
        Ok(base) => compare(
            Side {
                report: &base.report,
                ledger_file: &base.ledger_file,
            },
            Side {
                report: &report,
                ledger_file,
            },
            &view.tree.snapshot,
        ),
        Err(error) => Comparison::Missing {
            reason: format!("{error:#}")
                .lines()
                .next()
                .unwrap_or_default()
                .into(),
        },
    });
    Ok(report)
}

/// Judges the working tree with the reports in hand, and lets `then` look at the result.
pub fn with_working_tree<T>(
    project: &Project,
    request: &Request,
    policy: Policy,
    base: Option<&str>,
    then: impl FnOnce(EvidenceReport, &View<'_>, &Ledger) -> Result<T>,
) -> Result<T> {
    let Gathered {
        basis,
        ledger_file,
        reports,
    } = pipeline::gather(project, request, || project.read_claims())?;
    let view = basis.view();
    let branch = project.fetched_ledger_branch()?;
    let mut stored = ledger_file.with_branch(&branch, &view.tree.snapshot);
    let coverage = reports.coverage(&view)?;
    let recording = reports
        .run(&view, &stored, false)?
        .map(|run| pipeline::recording(&view, request, run, &stored))
        .transpose()?;
    let baseline = base.map(|revision| {
        let base = Revision::from_clone(project, &commit(project, revision)?)?;
        Ok(Baseline::new(
            base,
            &branch,
            &policy,
            &view.tree.commit,
            event::current_run().as_ref(),
        ))
    });
    let grounds = Grounds {
        recording: recording.as_ref(),
        coverage: coverage.as_ref(),
        comparison: baseline.map(|base| (base, &ledger_file)),
        ..Grounds::default()
    };
    let report = judged(
        project,
        &view,
        request,
        Policy {
            judging_a_change: base.is_some(),
            ..policy
        },
        &stored,
        grounds,
    )?;
    if let Some(recording) = &recording {
        stored.replace(&recording.rows);
    }
    then(report, &view, &stored)
}

pub fn working_tree(
    project: &Project,
    request: &Request,
    policy: Policy,
    base: Option<&str>,
) -> Result<EvidenceReport> {
    with_working_tree(project, request, policy, base, |report, _, _| Ok(report))
}

pub fn commit(project: &Project, revision: &str) -> Result<crate::repo::Commit> {
    project
        .checkout
        .commit(revision)
        .with_context(|| format!("`{revision}` is not a commit of this clone"))
}

pub fn revision(
    project: &Project,
    revision: &str,
    request: &Request,
    policy: &Policy,
) -> Result<EvidenceReport> {
    let Revision { basis, ledger_file } =
        Revision::from_clone(project, &commit(project, revision)?)?;
    let committed = project.ledger_at(&project.checkout.head()?)?;
    let working = project.read_ledger()?;
    let uncommitted = working
        .executions()
        .filter(|row| {
            committed
                .get(&row.key())
                .is_none_or(|known| **known != **row)
        })
        .cloned()
        .collect();
    let stored = ledger_file.with_branch(
        &project.fetched_ledger_branch()?,
        &basis.reader.tree.snapshot,
    );
    judged(
        project,
        &basis.view(),
        request,
        policy.clone(),
        &stored,
        Grounds {
            uncommitted,
            ..Grounds::default()
        },
    )
}
