//! The guard: each way in which a change weakens a guarantee of its base is a finding, until an
//! amendment covers it. It does not judge whether an edit is good. It makes the edit visible.

mod change;
mod code;
mod promise;
mod runs;
mod settings;
mod signing;

use std::{cell::LazyCell, collections::BTreeMap};

use rayon::prelude::*;

use self::{change::FoundWeakening, signing::Signers};
pub use self::{
    change::{CaseFate, ChangeSide, CodeEdits, EditedTests, GuardedChange, SourceChanges},
    settings::is_guarded_whole,
    signing::{Account, Backers, RepositoryAccess},
};
use super::{
    Amended, ClaimChange, EvidenceReport, Finding, FindingKind, Policy, SETTINGS, Weakening,
    WeakeningKind,
};
use crate::{
    claims::Amendment,
    evidence::{BlobId, Fingerprint},
};

const COVERS_DIGITS: usize = 12;
/// Each guarantee that a shared edit touches repeats it in the report.
const MOST_DIFF_LINES: usize = 600;

/// What the guard adds to a report.
#[derive(Default)]
pub struct GuardOutcome {
    pub findings: Vec<Finding>,
    pub amended: Vec<Amended>,
    /// Each takes the place of its claim's finding about the state.
    pub revealed: Vec<Finding>,
}

/// What can settle a weakening.
#[derive(Clone, Copy)]
pub struct Settlement<'a> {
    /// Those that the change adds.
    pub amendments: &'a [Amendment],
    /// On a pull request. It is asked once, and only when an amendment counts.
    pub backers: Option<&'a (dyn Fn() -> Backers + Sync + Send)>,
}

/// The weakenings of one guarantee, or of the settings.
struct WeakenedSubject<'a> {
    guarantee: Option<ClaimChange<'a>>,
    found: Vec<FoundWeakening>,
    signers: Signers,
    /// The guarantee's rows, when the change edits the ledger.
    edited_rows: Option<String>,
}

pub fn guard(
    change: &GuardedChange<'_>,
    settlement: Settlement<'_>,
    policy: &Policy,
) -> GuardOutcome {
    let of_guarantee = |&guarantee| WeakenedSubject {
        guarantee: Some(guarantee),
        found: weakenings(change, guarantee, policy),
        signers: Signers::of_owner(guarantee.old.owner.as_deref()),
        edited_rows: runs::own_rows(change, guarantee),
    };
    let mut all: Vec<_> = change.guarantees.par_iter().map(of_guarantee).collect();
    let signers = match change.head.claims.guard {
        Some(_) => Signers::Writers,
        None => Signers::OnlyAdmins,
    };
    all.push(WeakenedSubject::settings(
        settings::weakenings(change),
        signers,
    ));
    settle(all, settlement, policy)
}

/// Nothing can be compared with a base whose claims file is invalid, so that needs signing for.
pub fn guard_invalid_base(
    cause: &str,
    new_claims: Option<BlobId>,
    settlement: Settlement<'_>,
    policy: &Policy,
) -> GuardOutcome {
    let reason =
        format!("the base's claims file is invalid, so nothing could be compared: {cause}");
    let became = new_claims.map(String::from).unwrap_or_default();
    let found = FoundWeakening::new(WeakeningKind::Settings, reason, became)
        .with_remedy("check that no guarantee is lost");
    let weakened = WeakenedSubject::settings(vec![found], Signers::Writers);
    settle(vec![weakened], settlement, policy)
}

fn weakenings(
    change: &GuardedChange<'_>,
    guarantee: ClaimChange<'_>,
    policy: &Policy,
) -> Vec<FoundWeakening> {
    let Some(new) = guarantee.new.filter(|new| new.is_guaranteed()) else {
        return Vec::from_iter(promise::withdrawn(guarantee));
    };
    let all = [
        promise::reworded(guarantee, new),
        code::test_changed(change, guarantee.old, new)
            .or_else(|| runs::fewer_cases(change, guarantee.old, new)),
        promise::inputs_narrowed(change, guarantee, new),
        promise::relaxed(change, guarantee, new, policy),
        runs::self_certified(change, guarantee, policy),
    ];
    all.into_iter().flatten().collect()
}

fn settle(
    all: Vec<WeakenedSubject<'_>>,
    settlement: Settlement<'_>,
    policy: &Policy,
) -> GuardOutcome {
    // A claim may be called `settings`, and then shares that entry of an amendment.
    let mut by_name: BTreeMap<&str, Vec<WeakenedSubject<'_>>> = BTreeMap::new();
    for weakened in all.into_iter().filter(|it| !it.found.is_empty()) {
        let name = weakened.guarantee.map_or(SETTINGS, ClaimChange::id);
        by_name.entry(name).or_default().push(weakened);
    }
    let backers = LazyCell::new(|| settlement.backers.map(|ask| ask()));
    let mut outcome = GuardOutcome::default();
    for (name, together) in by_name {
        let digest = covers(name, &together, None);
        // An amendment that was written with no report at hand covers the ledger's edits too,
        // which a job that runs the test does not need.
        let wider = covers(name, &together, together[0].edited_rows.as_deref());
        let amendment = settlement.amendments.iter().find(|amendment| {
            let given = amendment.covers.get(name);
            given == Some(&digest) || given == Some(&wider)
        });
        for weakened in together {
            let Some(amendment) = amendment else {
                let mut all = settlement.amendments.iter();
                let outdated = all.find(|amendment| amendment.covers.contains_key(name));
                let findings = weakened.found.iter();
                let findings = findings.map(|it| weakened.unamended(it, &digest, outdated, policy));
                outcome.findings.extend(findings);
                continue;
            };
            let signers = &weakened.signers;
            let signed_by = backers.as_ref().and_then(|it| signers.signature(it));
            if let (Some(backers), None) = (&*backers, &signed_by) {
                let problem = Finding::new(FindingKind::Unsigned, signers.awaited(backers))
                    .with_remedy("get that approval, and then re-run this job");
                outcome.findings.push(weakened.finding(problem, policy));
            }
            outcome
                .amended
                .extend(weakened.found.iter().map(|found| Amended {
                    claim: weakened.claim(),
                    weakening: weakened.weakening(found, &digest),
                    detail: found.reason.clone(),
                    reason: amendment.reason.clone(),
                    amendment: amendment.file.clone(),
                    signed_by: signed_by.clone(),
                }));
        }
    }
    outcome
}

/// The digest that ties an amendment to what one guarantee has become.
fn covers(name: &str, together: &[WeakenedSubject<'_>], self_certified_by: Option<&str>) -> String {
    let found = together.iter().flat_map(|weakened| &weakened.found);
    let mut parts = Vec::from_iter(found.map(|found| (found.kind, found.became.as_str())));
    parts.extend(self_certified_by.map(|rows| (WeakeningKind::SelfCertified, rows)));
    parts.sort_unstable();
    parts.dedup();
    let mut text = name.to_owned();
    text.extend(
        parts
            .iter()
            .map(|(kind, became)| format!("\0{}\0{became}", kind.as_str())),
    );
    Fingerprint::of(text).as_str()[..COVERS_DIGITS].into()
}

impl WeakenedSubject<'_> {
    fn settings(found: Vec<FoundWeakening>, signers: Signers) -> Self {
        Self {
            guarantee: None,
            found,
            signers,
            edited_rows: None,
        }
    }

    fn claim(&self) -> Option<String> {
        self.guarantee.map(|guarantee| guarantee.id().into())
    }

    fn finding(&self, problem: Finding, policy: &Policy) -> Finding {
        let new = self.guarantee.and_then(|guarantee| guarantee.new);
        Finding {
            claim: self.claim(),
            line: new.map_or(1, |new| new.line),
            excused: policy.blanket_excuse(),
            ..problem
        }
    }

    fn unamended(
        &self,
        found: &FoundWeakening,
        covers: &str,
        outdated: Option<&Amendment>,
        policy: &Policy,
    ) -> Finding {
        let undo = found.remedy.as_deref().unwrap_or("undo it");
        let mut remedy = format!("{undo}; or, if it is meant, add an amendment that says why");
        if let Some(Amendment { file, .. }) = outdated {
            remedy += &format!(" ({file} does not fit what the change has become)");
        }
        let mut problem = Finding::new(FindingKind::Weakened, &found.reason).with_remedy(&remedy);
        problem.weakening = Some(self.weakening(found, covers));
        self.finding(problem, policy)
    }

    fn weakening(&self, found: &FoundWeakening, covers: &str) -> Weakening {
        let old = self.guarantee.map(|guarantee| guarantee.old);
        let mut lines = 0;
        let fitting = found.edits.iter().take_while(|edit| {
            lines += 1 + edit.diff.len();
            lines <= MOST_DIFF_LINES
        });
        let edits = Vec::from_iter(fitting.cloned());
        Weakening {
            kind: found.kind,
            covers: covers.into(),
            promise: old.map(|old| old.text.clone()),
            owner: old.and_then(|old| old.owner.clone()),
            more_edits: found.edits.len() - edits.len(),
            edits,
        }
    }
}

/// A row that the change commits never hides that this job dropped the test. These are the findings
/// that the claims would have without the change's edits of the ledger.
pub fn hidden_drops(with_edits: &[Finding], without_edits: &[Finding]) -> Vec<Finding> {
    let dropped = without_edits
        .iter()
        .filter(|it| it.cause.kind == FindingKind::Dropped && it.blocks());
    let mut hidden: BTreeMap<_, _> = dropped.map(|finding| (&finding.claim, finding)).collect();
    for finding in with_edits.iter().filter(|finding| finding.blocks()) {
        hidden.remove(&finding.claim);
    }
    hidden.into_values().cloned().collect()
}

impl EvidenceReport {
    /// The amendment that would cover the weakenings of the claims that `is_wanted` picks.
    pub fn amendment(&self, reason: &str, is_wanted: impl Fn(&str) -> bool) -> Option<Amendment> {
        let entries = self.findings.iter().filter_map(|finding| {
            let name = finding.claim.as_deref().unwrap_or(SETTINGS);
            let weakening = finding.weakening.as_ref().filter(|_| is_wanted(name))?;
            Some((name.to_owned(), weakening.covers.clone()))
        });
        let covers: BTreeMap<_, _> = entries.collect();
        (!covers.is_empty()).then(|| Amendment::new(reason, covers, &self.commit))
    }
}
