//! A change's base, judged with its own claims and ledger and the ledger branch.

use anyhow::{Result, bail};

use super::{pipeline::Pipeline, request::Base, revision::Revision};
use crate::{
    evidence::{CommitId, Execution, Ledger},
    judge::{Evidence, EvidenceReport, Policy, judge},
};

/// What a change is compared with.
pub struct Baseline {
    pub revision: Revision,
    pub report: EvidenceReport,
}

impl Pipeline<'_> {
    /// Judges the base of a change whose commit is `head`.
    pub(super) fn baseline(
        &self,
        base: &Base,
        head: &CommitId,
        branch: &Ledger,
        policy: &Policy,
    ) -> Result<Baseline> {
        let commit = match base {
            Base::Revision(revision) => self.project.checkout.resolve(revision)?.id,
            Base::Commit(commit) => commit.clone(),
            Base::Missing(reason) => bail!("{reason}"),
        };
        let revision = Revision::of_commit(self.project, &self.remote, &commit)?;

        // An earlier attempt may have put the change's rows on the ledger branch, and those must
        // not make its own failures look old.
        let is_from_the_change =
            |row: &Execution| (row.commit == *head && commit != *head) || self.is_this_run(row);
        let mut branch = branch.clone();
        branch.retain(|row| !is_from_the_change(row));

        let policy = Policy {
            require_proven: policy.require_proven,
            ..Policy::default()
        };
        let report = judge_stored(&revision, &branch, &policy);
        Ok(Baseline { revision, report })
    }

    /// Any attempt of it.
    fn is_this_run(&self, row: &Execution) -> bool {
        match (&row.run, &self.context.ci_run) {
            (Some(theirs), Some(ours)) => theirs.id == ours.id,
            _ => false,
        }
    }
}

fn judge_stored(revision: &Revision, branch: &Ledger, policy: &Policy) -> EvidenceReport {
    let stored = revision
        .ledger_file
        .with_branch(branch, &revision.tree.snapshot);
    let evidence = Evidence {
        claims: &revision.claims,
        tree: &revision.tree,
        lookup: &revision.indexed(),
        stored: &stored,
        recording: None,
        supplementary: &[],
        coverage: None,
        witnesses: &[],
    };
    judge(&evidence, policy)
}
