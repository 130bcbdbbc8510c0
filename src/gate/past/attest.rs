//! A commit's own ledger cannot hold its own run. This gathers the runs of its code from wherever
//! they were recorded later, and judges them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, bail, ensure};
use claimgate_git::{Commit, Log, files};
use claimgate_model::{
    claims::Claim,
    evidence::{Digest, Execution, Ledger, RowKey, Tree},
    judge::{
        Attestation, Evidence, EvidenceReport, Lookup, Policy, Recording, ReportPurpose, TestProof,
        ran_this_code, runs_that_count,
    },
};
use jiff::Timestamp;

use super::{
    Gaps, cut_at,
    ledgers::{LedgerHistory, Stretch, may_be_a_run_of},
};
use crate::gate::{Pipeline, Request, Revision, pipeline::Loaded, revision::IndexedRevision};

const NO_RUNS: &str = "no committed ledger has a run of this code; `git fetch` what CI recorded, or \
                       give a report, as in `claimgate attest HEAD junit.xml`";

impl Pipeline<'_> {
    /// Judges a commit on the runs of exactly its code, from the history and the reports given.
    pub fn attest(&self, name: &str, request: &Request) -> Result<Attestation> {
        let commit = self.resolve_for_attestation(name)?;
        let revision = Revision::of_commit(self.project, &commit.id)?;
        let indexed = revision.indexed();
        ensure!(
            revision.claims.claims.iter().any(Claim::is_guaranteed),
            "no claim is guaranteed at {}, so there is nothing to attest",
            commit.id.short()
        );
        // A ledger branch whose very tip is missing would otherwise seem to be empty.
        let branch = self.ledger_branch()?;

        let mut gaps = Gaps::default();
        let mut rows = self.rows_since_this_code(&commit, &revision.tree, &mut gaps)?;
        rows.extend(self.uncommitted_bad_news(&indexed)?);
        let mut stored = runs_that_count(rows, &revision.tree, commit.committed_at, &indexed);
        let mut passes = match request.reports.is_empty() {
            true => Ledger::empty(),
            false => self.passes_in_line_with(&commit, revision.stored(&branch), &stored),
        };
        let snapshot = &revision.tree.snapshot;
        let known = stored.with_branch(&passes, snapshot);
        let recording = self.recording_of(&indexed, request, &known)?;
        if let Some(recording) = &recording {
            passes.retain(|row| recording.run.tallies.contains_key(&row.key()));
            stored = stored.with_branch(&passes, snapshot);
        } else if stored.executions().next().is_none() {
            self.context.note(NO_RUNS.into());
        }
        let evidence = Evidence {
            recording: recording.as_ref(),
            ..indexed.evidence(&stored)
        };
        let policy = Policy {
            require_proven: true,
            ..Policy::default()
        };
        let judgement = self.judge(request, &policy, &evidence)?;
        let unowned = recording
            .iter()
            .flat_map(|it| it.run.unplaced_failures.values());
        let unowned = unowned.map(|it| format!("a failure belongs to no test: {it}"));
        let notes = unowned.chain(gaps.into_list()).collect();
        let purpose = ReportPurpose::Attestation { notes };
        Ok(Attestation {
            report: revision.report(judgement, recording.as_ref(), purpose),
            claims_digest: self.claims_digest(&indexed)?,
        })
    }

    /// Passes of earlier and later code prove nothing. But they show, as in `check`, that a run in hand leaves
    /// tests out or has begun to skip one. None may settle a doubt that `own` has.
    fn passes_in_line_with(&self, commit: &Commit, mut ledger: Ledger, own: &Ledger) -> Ledger {
        let checkout = &self.project.checkout;
        let doubted = BTreeSet::from_iter(own.doubts().map(Execution::key));
        let mut is_in_line = foldhash::HashMap::default();
        ledger.retain(|row| {
            // A squashed commit is gone, and may well be of this line.
            let find = || {
                checkout
                    .merge_base(&row.commit, &commit.id)
                    .is_none_or(|it| it == row.commit || it == commit.id)
            };
            row.outcome.proves()
                && row.details.trial.is_none()
                && !doubted.contains(&row.key())
                && *is_in_line.entry(row.commit.clone()).or_insert_with(find)
        });
        ledger
    }

    fn resolve_for_attestation(&self, name: &str) -> Result<Commit> {
        let checkout = &self.project.checkout;
        match checkout.resolve(name) {
            Err(error) if checkout.is_shallow() => {
                bail!("{error}, which is shallow; `git fetch --unshallow --tags` gets the rest")
            }
            other => other,
        }
    }

    /// The commit, and its ancestors with the same code. A revert has such a twin far back.
    fn commits_of_this_code(&self, commit: &Commit) -> Vec<Commit> {
        let project = self.project;
        let (checkout, claims_file) = (&project.checkout, &project.claims.in_repository);
        let Some(ledger) = &project.ledger.in_repository else {
            return vec![commit.clone()];
        };
        let has_claims = |other: &Commit| match claims_file {
            Some(path) => !matches!(checkout.blob_at(other, path), Ok(None)),
            None => true,
        };
        Log::new(checkout, std::slice::from_ref(commit))
            .take_while(has_claims)
            .filter(|other| checkout.same_but_for(commit, other, ledger))
            .collect()
    }

    /// The rows that may be runs of a commit's code, the newest first. A gap since that code was
    /// first committed may hide a failure, so it is an error.
    fn rows_since_this_code(
        &self,
        commit: &Commit,
        tree: &Tree,
        gaps: &mut Gaps,
    ) -> Result<Vec<Execution>> {
        let twins = self.commits_of_this_code(commit);
        let since = twins.iter().filter_map(|twin| twin.committed_at).min();
        let history = LedgerHistory::of(self.project, &twins, Stretch::Since(since));

        let is_a_twin = |other: &Commit| twins.iter().any(|twin| twin.id == other.id);
        let hides_runs = |end: &&Commit| end.committed_at >= since && !is_a_twin(end);
        if let Some(end) = history.cut_at.iter().find(hides_runs) {
            bail!(
                "runs of {} may be missing: {}",
                commit.id.short(),
                cut_at(end)
            );
        }
        gaps.cut_at(&history.cut_at);

        let is_a_run = may_be_a_run_of(tree);
        let wanted = |row: &str| is_a_run(row) || row.contains(r#""trial":"#);
        let mut rows = Vec::new();
        for (version, new) in history.rows(wanted) {
            if let Err(error) = &new
                && version.committed_at >= since
            {
                let commit = commit.id.short();
                bail!("an unreadable ledger may hold a failure of {commit}: {error:#}");
            }
            rows.extend(gaps.passing_over(new).unwrap_or_default());
        }
        if self.project.ledger.in_repository.is_none() {
            let ledger = self.project.read_ledger()?;
            let results = ledger.executions().chain(ledger.doubts());
            rows.extend(results.chain(ledger.trials()).cloned());
        }
        Ok(rows)
    }

    /// The rows that the reports make. They are runs of the checkout, which must have this code.
    fn recording_of(
        &self,
        attested: &IndexedRevision<'_>,
        request: &Request,
        stored: &Ledger,
    ) -> Result<Option<Recording>> {
        if request.reports.is_empty() {
            return Ok(None);
        }
        let checked_out = self.project.checkout.head()?.id;
        let changed = attested.changed_since(&checked_out);
        ensure!(
            changed.is_some_and(|changed| changed.is_empty()),
            "reports count as runs of the checkout, and that is at {}; check out {} first",
            checked_out.short(),
            attested.tree.commit.short()
        );
        let Loaded { head, reports } = self.load(request)?;
        self.recording(request, &head.indexed(), reports, stored)
    }

    /// Nobody has reviewed these, so their failures and skips count and their passes do not.
    fn uncommitted_bad_news(&self, attested: &IndexedRevision<'_>) -> Result<Vec<Execution>> {
        let mut rows = self.project.uncommitted_rows()?;
        let would_prove =
            |row: &Execution| row.outcome.proves() && ran_this_code(row, &attested.tree, attested);
        if rows.iter().any(would_prove) {
            let ledger = self.project.ledger.name();
            let note = format!("{ledger} has passes of this code that count once it is committed");
            self.context.note(note);
        }
        rows.retain(|row| !row.outcome.proves() && row.details.trial.is_none());
        Ok(rows)
    }

    fn claims_digest(&self, attested: &IndexedRevision<'_>) -> Result<Digest> {
        let file = &self.project.claims;
        let digest = match &file.in_repository {
            Some(path) => attested.digest(&attested.tree, path),
            None => files::digest_file(&file.on_disk).ok(),
        };
        digest.with_context(|| format!("{}: it cannot be read", file.name()))
    }

    /// Whether the history has a run of the judged commit's code that the report does not rest on.
    pub fn has_later_evidence(&self, report: &EvidenceReport) -> Result<bool> {
        let commit = self.project.checkout.resolve(report.commit.as_str())?;
        let revision = Revision::of_commit(self.project, &commit.id)?;
        let (tree, indexed) = (&revision.tree, revision.indexed());
        let claimed = revision.claims.by_test();

        let tests = report.claims.iter().flat_map(|claim| &claim.tests);
        let counted: BTreeMap<RowKey, Timestamp> = tests
            .flat_map(TestProof::executions)
            .filter(|row| ran_this_code(row, tree, &indexed))
            .map(|row| (row.key(), row.at))
            .collect();
        let is_news = |row: &Execution| {
            let key = row.key();
            claimed.contains_key(&key.test)
                && row.details.trial.is_none()
                && counted.get(&key).is_none_or(|at| *at < row.at)
                && ran_this_code(row, tree, &indexed)
        };

        let history = LedgerHistory::of(self.project, &[], Stretch::Since(commit.committed_at));
        // A commit's run is recorded soon after it, so the search starts there.
        let mut versions = history.rows(may_be_a_run_of(tree)).rev();
        Ok(versions.any(|(_, rows)| rows.is_ok_and(|rows| rows.iter().any(is_news))))
    }
}
