//! Puts the evidence together, and asks the judge.

use anyhow::{Result, ensure};
use claimgate_git::ledger_file;
use claimgate_model::{
    claims::Claims,
    evidence::Ledger,
    judge::{
        Evidence, EvidenceReport, Judgement, Policy, Recording, ReportPurpose, RunRecord, judge,
    },
};

use super::{Pipeline, Request, Revision, attachments, pipeline::Loaded};

/// The working tree's judgement, with what it rests on.
pub struct CheckedTree {
    pub report: EvidenceReport,
    pub head: Revision,
    /// The run in hand.
    pub recording: Option<Recording>,
    /// The ledger file with the ledger branch, before the run in hand.
    stored: Ledger,
    pub(super) branch: Ledger,
}

impl CheckedTree {
    /// The ledger with the run in hand recorded.
    pub fn ledger(&self) -> Ledger {
        let mut ledger = self.stored.clone();
        if let Some(recording) = &self.recording {
            ledger.replace(&recording.rows);
        }
        ledger
    }

    pub fn run_record(&self) -> Option<RunRecord> {
        Some(RunRecord::new(
            self.recording.as_ref()?,
            &self.head.claims,
            &self.stored,
            &self.head.tree,
            self.report.coverage.clone(),
        ))
    }
}

impl Pipeline<'_> {
    /// Judges the working tree with the reports in hand, and writes nothing.
    pub fn check(&self, request: &Request) -> Result<CheckedTree> {
        let Loaded { head, reports } = self.load(request)?;
        let indexed = head.indexed();
        let branch = self.ledger_branch()?;
        let stored = head.stored(&branch);
        let coverage = reports.coverage(self.context, &indexed)?;
        let recording = self.recording(request, &indexed, reports, &stored)?;

        let evidence = Evidence {
            recording: recording.as_ref(),
            coverage: coverage.as_ref(),
            ..indexed.evidence(&stored)
        };
        let (judgement, purpose) = match &request.base {
            Some(base) => self.judge_change(request, base, &indexed, &branch, &evidence)?,
            None => (
                self.judge(request, &request.policy, &evidence)?,
                ReportPurpose::Tree,
            ),
        };
        let report = head.report(judgement, recording.as_ref(), purpose);
        drop(indexed);
        Ok(CheckedTree {
            report,
            head,
            recording,
            stored,
            branch,
        })
    }

    /// Judges a commit of the clone with its own claims and ledger, and the ledger branch.
    pub fn check_commit(&self, revision: &str, request: &Request) -> Result<EvidenceReport> {
        let commit = self.project.checkout.resolve(revision)?;
        let revision = Revision::of_commit(self.project, &commit.id)?;
        let (indexed, uncommitted) = (revision.indexed(), self.project.uncommitted_rows()?);
        let stored = revision.stored(&self.ledger_branch()?);
        let evidence = Evidence {
            supplementary: &uncommitted,
            ..indexed.evidence(&stored)
        };
        let judgement = self.judge(request, &request.policy, &evidence)?;
        Ok(revision.report(judgement, None, ReportPurpose::Tree))
    }

    /// Judges `evidence` with the local ledger, and the cards and run records of the request.
    pub(super) fn judge(
        &self,
        request: &Request,
        policy: &Policy,
        evidence: &Evidence<'_>,
    ) -> Result<Judgement> {
        if policy.guarded.is_empty() {
            ensure_only_selects_something(policy, &[evidence.claims])?;
        }
        let witnesses = attachments::witnesses(&self.project.folder, &request.cards)?;
        let records = attachments::run_records(&self.project.folder, &request.runs)?;
        let local = ledger_file::load(&self.project.local_ledger())?;
        let supplementary = evidence.supplementary.iter().chain(local.executions());
        let evidence = Evidence {
            supplementary: &Vec::from_iter(supplementary.cloned()),
            run_records: &records,
            witnesses: &witnesses,
            ..*evidence
        };
        let judgement = judge(&evidence, policy);
        tracing::debug!(findings = judgement.findings.len(), "judged");
        Ok(judgement)
    }
}

/// A typo must not switch the gate off.
pub(super) fn ensure_only_selects_something(policy: &Policy, files: &[&Claims]) -> Result<()> {
    for pattern in &policy.only {
        let mut claims = files.iter().flat_map(|file| &file.claims);
        ensure!(
            claims.any(|claim| Policy::selects(pattern, claim)),
            "`only`: no claim's id or test matches {}",
            pattern.pattern()
        );
    }
    Ok(())
}
