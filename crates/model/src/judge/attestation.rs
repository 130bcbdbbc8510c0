//! Whether every guarantee passed on exactly one commit's code, and which runs count for that.

use super::{ClaimProof, EvidenceReport, Lookup, ProofState};
use crate::evidence::{Digest, Execution, Ledger, Tree};

/// A commit's judgement on the runs of its own code alone.
pub struct Attestation {
    pub report: EvidenceReport,
    pub claims_digest: Digest,
}

impl Attestation {
    /// The guarantees that are proven, and those that are not.
    pub fn guarantees(&self) -> (Vec<&ClaimProof>, Vec<&ClaimProof>) {
        let findings = self.report.findings.iter();
        let with_finding: foldhash::HashSet<&String> =
            findings.flat_map(|finding| &finding.claim).collect();
        let claims = self.report.claims.iter();
        claims
            .filter(|claim| claim.is_guaranteed())
            .partition(|claim| {
                claim.state() == ProofState::Proven && !with_finding.contains(&claim.id)
            })
    }
}

/// Whether a run was of exactly this code. A row without a fingerprint is compared by its commit.
pub fn ran_this_code(row: &Execution, tree: &Tree, lookup: &dyn Lookup) -> bool {
    if row.code.tree.is_some() {
        return row.code.is_exactly(&tree.snapshot);
    }
    let changed = lookup.changed_since(&row.commit);
    changed.is_some_and(|changed| changed.is_empty())
}

/// The runs that count for a tree, out of all that its history holds.
pub fn runs_that_count(
    rows: Vec<Execution>,
    tree: &Tree,
    committed_at: Option<jiff::Timestamp>,
    lookup: &dyn Lookup,
) -> Ledger {
    let (exact, mut others): (Vec<_>, Vec<_>) = rows
        .into_iter()
        .partition(|row| ran_this_code(row, tree, lookup));
    // A trial need not be of exactly this code. The judge sees whether it is current.
    let is_an_earlier_trial =
        |row: &mut Execution| row.details.trial.is_some() && row.code.committed_at <= committed_at;
    let earlier_trials = Vec::from_iter(others.extract_if(.., is_an_earlier_trial));
    // Such a run proves nothing, but it may be bad news, and it explains why proof is missing.
    others.retain(|row| ran_with_stray_changes(row, tree, lookup));
    others.extend(earlier_trials);
    Ledger::of_runs(exact).with_branch(&Ledger::of_runs(others), &tree.snapshot)
}

/// Its commit has this code, as one has that only stores the ledger.
fn ran_with_stray_changes(row: &Execution, tree: &Tree, lookup: &dyn Lookup) -> bool {
    let has_this_code = || {
        lookup
            .changed_since(&row.commit)
            .is_some_and(|it| it.is_empty())
    };
    // A doubt has no inputs.
    let has_these_inputs =
        || row.details.doubt.is_some() || row.code.has_the_inputs_of(&tree.snapshot);
    let is_of_this_commit =
        || row.commit == tree.commit || row.code.dirty.is_some() && has_this_code();
    row.ran_on(tree.snapshot.trees()) || has_these_inputs() && is_of_this_commit()
}
