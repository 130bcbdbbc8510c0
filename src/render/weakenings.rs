//! A report's weakenings, amended or not, in the one shape that every surface shows.

use claimgate_model::judge::{
    Amended, BreakProof, EvidenceReport, FindingKind, Movement, MovementKind, Movements, SETTINGS,
    Weakening, WeakeningKind,
};
use foldhash::{HashMap, HashSet};

pub struct ShownWeakening<'a> {
    /// The claim's id, or `settings`.
    pub name: &'a str,
    pub weakening: &'a Weakening,
    pub detail: &'a str,
    pub progress: AmendmentProgress<'a>,
    /// For a changed test, the claim's breaks: they show whether it still checks the promise.
    pub breaks: &'a [BreakProof],
}

pub enum AmendmentProgress<'a> {
    Missing {
        remedy: &'a str,
    },
    Added {
        amended: &'a Amended,
        /// The reason of its `unsigned` finding.
        awaited: Option<&'a str>,
    },
}

impl<'a> ShownWeakening<'a> {
    /// Those that still need an amendment come first.
    pub fn all(report: &'a EvidenceReport) -> Vec<Self> {
        let claims = report.claims_by_id();
        let breaks = |id: &Option<String>, weakening: &Weakening| {
            let claim = id.as_deref().and_then(|id| claims.get(id).copied());
            let claim = claim.filter(|_| weakening.kind == WeakeningKind::TestChanged);
            claim.map_or(&[][..], |claim| &claim.breaks)
        };
        let found = report.findings.iter().filter_map(|finding| {
            Some(Self {
                name: finding.claim.as_deref().unwrap_or(SETTINGS),
                weakening: finding.weakening.as_ref()?,
                detail: &finding.reason,
                breaks: breaks(&finding.claim, finding.weakening.as_ref()?),
                progress: AmendmentProgress::Missing {
                    remedy: finding.remedy.as_deref().unwrap_or_default(),
                },
            })
        });
        let unsigned = report
            .findings
            .iter()
            .filter(|finding| finding.cause.kind == FindingKind::Unsigned);
        let awaited =
            HashMap::from_iter(unsigned.map(|finding| (&finding.claim, &*finding.reason)));
        let amended = report.amended.iter().map(|amended| Self {
            name: amended.claim.as_deref().unwrap_or(SETTINGS),
            weakening: &amended.weakening,
            detail: &amended.detail,
            breaks: breaks(&amended.claim, &amended.weakening),
            progress: AmendmentProgress::Added {
                amended,
                awaited: awaited.get(&amended.claim).copied(),
            },
        });
        found.chain(amended).collect()
    }

    pub fn is_amended(&self) -> bool {
        matches!(self.progress, AmendmentProgress::Added { .. })
    }

    /// What the change does, with no word on whether that is good.
    pub fn deed(&self) -> &'static str {
        match self.weakening.kind {
            WeakeningKind::Withdrawn => "Withdraws a guarantee",
            WeakeningKind::Reworded => "Rewords a guarantee",
            WeakeningKind::TestChanged => "Changes the test behind a guarantee",
            WeakeningKind::FewerCases => "Runs fewer cases for a guarantee",
            WeakeningKind::InputsNarrowed => "Watches fewer files for a guarantee",
            WeakeningKind::Relaxed => "Changes the terms of a guarantee",
            WeakeningKind::SelfCertified => "Edits the evidence for a guarantee",
            WeakeningKind::TestDetected => "Lets production code ask whether a test is running",
            WeakeningKind::Settings => "Changes settings that guarantees rest on",
        }
    }
}

/// What moved since the base, apart from what a weakening tells already.
pub fn untold_movements(
    report: &EvidenceReport,
) -> impl Iterator<Item = (MovementKind, &Movement)> {
    let mut told = HashSet::default();
    for shown in ShownWeakening::all(report) {
        told.insert((shown.name, shown.weakening.kind.movement()));
        // A pass of a weakened guarantee is not good news by itself.
        told.insert((shown.name, Some(MovementKind::Recovered)));
    }
    let all = report.movements().into_iter().flat_map(Movements::all);
    all.filter(move |(kind, movement)| !told.contains(&(movement.claim.as_str(), Some(*kind))))
}
