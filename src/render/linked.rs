//! A finding, linked to the claim, test and run that it is about.

use claimgate_model::{
    evidence::Execution,
    judge::{ClaimProof, EvidenceReport, Finding, FindingKind, RunProof, TestProof},
};
use foldhash::HashMap;

#[derive(Clone, Copy)]
pub struct LinkedFinding<'a> {
    pub finding: &'a Finding,
    /// A finding about coverage has none.
    pub claim: Option<&'a ClaimProof>,
}

impl<'a> LinkedFinding<'a> {
    /// The report's findings, the worst first.
    pub fn all(report: &'a EvidenceReport) -> Vec<Self> {
        let claims = report.claims_by_id();
        let link = |finding: &'a Finding| {
            let id = finding.claim.as_deref();
            let claim = id.and_then(|id| claims.get(id).copied());
            Self { finding, claim }
        };
        report.findings.iter().map(link).collect()
    }

    /// All but the weakenings, which have a shape of their own.
    pub fn of_states(report: &'a EvidenceReport) -> Vec<Self> {
        let mut all = Self::all(report);
        all.retain(|linked| {
            !matches!(
                linked.finding.cause.kind,
                FindingKind::Weakened | FindingKind::Unsigned
            )
        });
        all
    }

    pub fn test(&self) -> Option<&'a TestProof> {
        let blamed = self.finding.cause.test.as_ref()?;
        self.claim?.tests.iter().find(|test| test.test == *blamed)
    }

    pub fn run(&self) -> Option<&'a RunProof> {
        let environment = &self.finding.cause.environment;
        let runs = &self.test()?.runs;
        runs.iter().find(|run| run.environment == *environment)
    }

    pub fn row(&self) -> Option<&'a Execution> {
        self.run()?.execution.as_deref()
    }
}

/// Files each thing under the ids of the claims that it is about.
pub fn by_claim<'a, T: Copy>(
    things: impl IntoIterator<Item = T>,
    ids: impl Fn(T) -> &'a [String],
) -> HashMap<&'a String, Vec<T>> {
    let mut filed: HashMap<_, Vec<_>> = HashMap::default();
    for thing in things {
        for id in ids(thing) {
            filed.entry(id).or_default().push(thing);
        }
    }
    filed
}
