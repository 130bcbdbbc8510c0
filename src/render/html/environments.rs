//! The table of each claim's state in each environment.

use std::collections::BTreeSet;

use claimgate_model::{
    evidence::Environment,
    judge::{ClaimProof, EvidenceReport, ProofState, TestProof},
};

/// More columns of words than this do not fit a printed page, so their cells are symbols.
const MOST_IN_WORDS: usize = 3;
/// Nor do more columns of symbols, so the rest go into further tables.
const MOST_COLUMNS: usize = 16;

/// The environments that some claim has a result in, or requires.
pub struct EnvironmentColumns<'a>(Vec<&'a Environment>);

impl<'a> EnvironmentColumns<'a> {
    /// There are none when no report has a label.
    pub fn of(report: &'a EvidenceReport) -> Self {
        let mut all = BTreeSet::new();
        for claim in &report.claims {
            let runs = claim.tests.iter().flat_map(|test| &test.runs);
            // A test that never ran has a stand-in for a run in the default environment.
            let real = runs.filter(|run| run.execution.is_some() || !run.environment.is_default());
            all.extend(real.map(|run| &run.environment));
            all.extend(&claim.terms.environments);
        }
        if all.iter().all(|label| label.is_default()) {
            all.clear();
        }
        Self(all.into_iter().collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn are_symbols(&self) -> bool {
        self.0.len() > MOST_IN_WORDS
    }

    pub fn tables(&self) -> impl Iterator<Item = &[&'a Environment]> {
        self.0.chunks(MOST_COLUMNS)
    }
}

/// What one environment says about one claim.
pub struct EnvironmentCell {
    /// Of the weakest test that counts there.
    pub state: ProofState,
    /// Other tests of the claim run only elsewhere.
    pub is_in_part: bool,
    /// The claim does not ask for this environment, and has its support from another.
    pub is_made_up_for: bool,
}

impl EnvironmentCell {
    /// `None` when the claim has no result there, and does not ask for one.
    pub fn of(claim: &ClaimProof, environment: &Environment) -> Option<Self> {
        let there = |test: &TestProof| {
            let run = test.runs.iter().find(|run| run.environment == *environment);
            run.map(|run| run.verdict.state)
        };
        let has_a_result = claim.tests.iter().any(|test| there(test).is_some());
        if !has_a_result && !claim.terms.environments.contains(environment) {
            return None;
        }
        // A test that is gone, or that ran nowhere, holds the claim back everywhere.
        let states = Vec::from_iter(claim.tests.iter().filter_map(|test| {
            let ran_nowhere = test.executions().next().is_none();
            there(test).or(ran_nowhere.then_some(test.verdict.state))
        }));
        let weakest = states.iter().copied().max_by_key(|state| state.severity());
        let state = weakest.unwrap_or(claim.state());
        Some(Self {
            state,
            is_in_part: states.len() < claim.tests.len(),
            is_made_up_for: claim.state().supports() && !state.supports(),
        })
    }
}
