//! Judges the working tree as a change: against its base, and under the base's guard.

use std::borrow::Cow;

use anyhow::{Result, bail};
use claimgate_model::{
    evidence::{CommitId, Execution, Ledger},
    judge::{
        self, ChangeSide, ClaimChange, Comparison, Evidence, GuardOutcome, GuardedChange,
        JudgedSide, Judgement, Policy, Recording, ReportPurpose, SourceChanges, compare,
        proofs_by_id,
    },
};

use super::{
    Base, Pipeline, Request, Revision,
    check::ensure_only_selects_something,
    first_line,
    guard::{edited_sections, settlement, source_changes},
    revision::IndexedRevision,
};

impl Pipeline<'_> {
    pub(super) fn judge_change(
        &self,
        request: &Request,
        base: &Base,
        head: &IndexedRevision<'_>,
        branch: &Ledger,
        evidence: &Evidence<'_>,
    ) -> Result<(Judgement, ReportPurpose)> {
        let of_a_change = |comparison, guard| ReportPurpose::Change {
            comparison: Box::new(comparison),
            guard,
        };
        let (old, at_base) = match self.baseline(base, head, branch, request) {
            Ok(baseline) => baseline,
            Err(cause) => {
                let judgement = self.judge(request, &request.policy, evidence)?;
                let reason = first_line(&cause);
                let comparison = Comparison::Missing { reason };
                let guard = self.guard_without_baseline(request, base, head, cause)?;
                return Ok((judgement, of_a_change(comparison, guard)));
            }
        };
        let changes = ClaimChange::all(&old.claims, &head.claims);
        let mut guarantees = changes.clone();
        guarantees.retain(|change| request.policy.is_in_its_charge(change.old));
        let sections = edited_sections(&old, head, &guarantees);

        let is_guarded = request.policy.judging_a_change && old.claims.guard.is_some();
        let (mut policy, mut sources) = (request.policy.clone(), SourceChanges::default());
        policy.compare_with(&at_base.findings);
        if is_guarded {
            ensure_only_selects_something(&policy, &[&head.claims, &old.claims])?;
            policy.guarded = guarantees.iter().map(|it| it.id().into()).collect();
            // The guard's parse yields the outlines that the judge needs, so it goes first.
            sources = source_changes(&old, head, &guarantees)?;
        }
        let judgement = self.judge(request, &policy, evidence)?;

        let ledger_file = match base {
            Base::Revision(_) => Cow::Borrowed(&head.ledger_file),
            // An earlier step of the job may have recorded, which is no edit of the change's.
            _ => Cow::Owned(self.project.committed_ledger()?),
        };
        let sides = [
            (&old, &old.ledger_file, &at_base),
            (&**head, &*ledger_file, &judgement),
        ];
        let [before, after] = sides.map(|(revision, ledger_file, judgement)| JudgedSide {
            commit: &revision.tree.commit,
            claims: &judgement.claims,
            ledger_file,
        });
        let comparison = compare(before, after, &head.tree.snapshot, &changes, sections);
        if !is_guarded {
            return Ok((judgement, of_a_change(comparison, GuardOutcome::default())));
        }

        let unedited = without_edits(&ledger_file, &old, head).map(|ledger| {
            let stored = ledger.with_branch(branch, &head.tree.snapshot);
            self.judge_again(request, &policy, evidence, &stored)
        });
        let unedited = unedited.transpose()?;
        let [before, after] = sides.map(|(revision, ledger_file, judgement)| ChangeSide {
            claims: &revision.claims,
            snapshot: &revision.tree.snapshot,
            ledger_file,
            proofs: proofs_by_id(&judgement.claims),
        });
        let change = GuardedChange {
            base: before,
            head: after,
            guarantees: &guarantees,
            sources: &sources,
            reaches: &|claim, file| head.surely_reaches(claim, file),
            text_of: &|file| head.index.tree().text(file).ok(),
            recording: evidence.recording,
            without_ledger_edits: unedited.as_ref().map(|it| proofs_by_id(&it.claims)),
        };
        let amendments = self.new_amendments(request, head, &old.tree.snapshot)?;
        let mut guard = judge::guard(&change, settlement(request, &amendments), &request.policy);
        tracing::debug!(guarantees = guarantees.len(), "guarded");
        if let Some(unedited) = &unedited {
            guard.revealed = judge::hidden_drops(&judgement.findings, &unedited.findings);
        }
        Ok((judgement, of_a_change(comparison, guard)))
    }

    /// Judges the same run with another ledger. Whether a run is whole depends on the ledger, so
    /// its rows are made again.
    fn judge_again(
        &self,
        request: &Request,
        policy: &Policy,
        evidence: &Evidence<'_>,
        stored: &Ledger,
    ) -> Result<Judgement> {
        let recording = evidence.recording.and_then(|recording| {
            let (run, provenance) = (recording.run.clone(), recording.provenance.clone());
            Recording::new(run, provenance, evidence.claims, stored, evidence.lookup).ok()
        });
        let evidence = Evidence {
            stored,
            recording: recording.as_ref(),
            ..*evidence
        };
        self.judge(request, policy, &evidence)
    }

    /// Judges the change's base with its own claims and ledger, and the ledger branch.
    fn baseline(
        &self,
        base: &Base,
        head: &Revision,
        branch: &Ledger,
        request: &Request,
    ) -> Result<(Revision, Judgement)> {
        let commit = self.base_commit(base, head)?;
        let (revision, malformed_ledger) = Revision::of_base(self.project, &commit)?;
        if let Some(error) = malformed_ledger {
            // The guard cannot go without its base, and the change may be the one that mends the ledger.
            if revision.claims.guard.is_none() {
                return Err(error);
            }
            let note = format!("{error:#}; so the base has no results");
            self.context.note(note);
        }

        // An earlier attempt or a later push may have put the change's failures on the ledger
        // branch, and those must not make them look old.
        let is_from_the_change = |row: &Execution| {
            let runs = row.run.as_ref().zip(self.context.ci_run.as_ref());
            (row.commit == head.tree.commit && row.commit != commit)
                || (request.is_on_the_default_branch
                    && row.code.committed_at > head.tree.committed_at)
                || runs.is_some_and(|(theirs, ours)| theirs.id == ours.id)
        };
        let mut branch = branch.clone();
        branch.retain(|row| !is_from_the_change(row));

        let policy = Policy {
            require_proven: request.policy.require_proven,
            ..Policy::default()
        };
        let stored = revision.stored(&branch);
        let judgement = judge::judge(&revision.indexed().evidence(&stored), &policy);
        Ok((revision, judgement))
    }

    pub(super) fn base_commit(&self, base: &Base, head: &Revision) -> Result<CommitId> {
        match base {
            Base::Revision(revision) => {
                let named = self.project.checkout.resolve(revision)?.id;
                self.branch_point(&named, &head.tree.commit)
            }
            Base::Commit(commit) => Ok(commit.clone()),
            Base::BranchPoint { base, head } => self.branch_point(base, head),
            Base::Missing(reason) => bail!("{reason}"),
        }
    }

    fn branch_point(&self, base: &CommitId, head: &CommitId) -> Result<CommitId> {
        let checkout = &self.project.checkout;
        // A commit names its parents even where a shallow clone lacks them.
        let parents = checkout.commit(head.as_str()).map(|commit| commit.parents);
        if base == head || parents.unwrap_or_default().contains(base) {
            return Ok(base.clone());
        }
        // A history that is cut short can show an older meeting than the latest.
        if !checkout.is_shallow()
            && let Some(found) = checkout.merge_base(base, head)
        {
            return Ok(found);
        }
        self.project.remote.merge_base(base, head)
    }
}

/// The ledger file as it would be if the change had left it alone; `None` when it did.
fn without_edits(edited: &Ledger, base: &Revision, head: &Revision) -> Option<Ledger> {
    let original = &base.ledger_file;
    if edited.executions().eq(original.executions())
        && edited.doubts().eq(original.doubts())
        && edited.trials().eq(original.trials())
    {
        return None;
    }
    let mut recorded_by_the_job = head.ledger_file.clone();
    recorded_by_the_job.retain(|row| !edited.holds(row));
    let mut ledger = original.clone();
    ledger.replace(&recorded_by_the_job);
    Some(ledger)
}
