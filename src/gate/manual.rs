//! The run that a person's checks make.

use std::{collections::BTreeMap, sync::Arc};

use anyhow::{Result, bail, ensure};
use claimgate_model::{
    evidence::{
        Environment, Outcome, ReportOrigin, RowKey, Run, TestRef,
        text::{ForeignText, listed, nearest},
    },
    judge::manual,
};

use super::Revision;

/// Results of written procedures, and who carried them out.
#[derive(Clone)]
pub struct ManualChecks {
    pub by: ForeignText,
    pub results: Vec<(TestRef, Outcome)>,
}

impl ManualChecks {
    pub(super) fn run(&self, head: &Revision, environment: &Environment) -> Result<Run> {
        let mut run = Run::default();
        let mut counts = BTreeMap::new();
        for (test, outcome) in &self.results {
            ensure_a_claim_names(head, test)?;
            let key = RowKey::new(test, environment);
            let earlier = run.tallies.insert(key, manual::tally(*outcome));
            ensure!(earlier.is_none(), "`--manual`: {test} is given twice");
            *counts.entry(outcome.word().to_owned()).or_default() += 1;
        }
        run.by_runner.insert("manual".into(), counts);
        let name = format!("manual check by {}", self.by);
        let origin = ReportOrigin::fresh(name, environment.clone(), Arc::clone(&head.tree));
        run.reports.push(origin);
        Ok(run)
    }
}

/// A mistyped name would be recorded, and settle nothing.
fn ensure_a_claim_names(head: &Revision, test: &TestRef) -> Result<()> {
    let claimed = head.claims.by_test();
    if !claimed.contains_key(test) {
        let names: Vec<String> = claimed.keys().map(ToString::to_string).collect();
        let names = nearest(&test.to_string(), names.iter().map(String::as_str));
        if names.is_empty() {
            bail!("`--manual`: no claim names a test");
        }
        bail!(
            "`--manual`: no claim names {test}; the nearest are: {}",
            listed(&names)
        );
    }
    ensure!(
        head.tree.snapshot.file(test.source.as_str()).is_some(),
        "`--manual`: {} is not a file of the tree",
        test.source
    );
    Ok(())
}
