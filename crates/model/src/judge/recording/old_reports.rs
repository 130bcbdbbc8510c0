//! A report is a run of the code that was there when it was written.

use std::collections::{BTreeMap, BTreeSet};

use super::rows::RowMaker;
use crate::{
    claims::Claim,
    evidence::{
        Execution, Ledger, Reaches, RepoPath, ReportOrigin, RowKey, Run, Tally, text::listed,
    },
};

/// A pass whose test depends on files that changed after its report was written.
#[derive(Clone, Debug)]
pub struct OldPass {
    pub report: String,
    pub changed: Vec<RepoPath>,
}

impl OldPass {
    /// `claims` are those that name the test in `source`, and `reaches` are of the report's tree.
    pub fn of(
        report: &ReportOrigin,
        source: &RepoPath,
        claims: &[&Claim],
        reaches: &Reaches,
    ) -> Option<Self> {
        let (since, snapshot) = (&report.changed_after, &report.tree.snapshot);
        let mut changed = BTreeSet::from_iter(since.iter().find(|path| *path == source).cloned());
        for input in claims.iter().flat_map(|claim| &claim.inputs) {
            changed.extend(since.of_input(input, snapshot).iter().cloned());
        }
        if claims.iter().any(|claim| claim.terms.reach) {
            let reach = reaches.get(source).filter(|reach| reach.unread.is_none());
            let is_reached = |path: &&RepoPath| reach.is_none_or(|it| it.may_have_held(path));
            changed.extend(since.iter().filter(is_reached).cloned());
        }
        (!changed.is_empty()).then(|| Self {
            report: report.name.clone(),
            changed: changed.into_iter().collect(),
        })
    }

    pub fn describe(&self) -> String {
        let changed = listed(&self.changed);
        format!("{} was written before {changed} changed", self.report)
    }
}

fn old_reports<'a>(run: &'a Run, tally: &'a Tally) -> impl Iterator<Item = &'a ReportOrigin> {
    let reports = tally.reports.iter().map(|&position| &run.reports[position]);
    reports.filter(|report| !report.changed_after.is_empty())
}

pub fn passes(run: &Run, maker: &mut RowMaker<'_>) -> BTreeMap<RowKey, OldPass> {
    let passes = run.tallies.iter().filter(|(_, it)| it.outcome.proves());
    let old = passes.filter_map(|(key, tally)| {
        let old = old_reports(run, tally).find_map(|report| {
            let reaches = maker.reaches(&key.test, &report.tree);
            OldPass::of(
                report,
                &key.test.source,
                maker.claims_on(&key.test),
                &reaches,
            )
        });
        Some((key.clone(), old?))
    });
    old.collect()
}

/// An old report that ran on some other code repairs no failure of this one.
pub fn would_bury_a_failure(run: &Run, row: &Execution, tally: &Tally, stored: &Ledger) -> bool {
    old_reports(run, tally).any(|report| {
        stored.get(&row.key()).is_some_and(|old| {
            old.failed_on(report.tree.snapshot.trees()) && !old.failed_on(row.code.trees())
        })
    })
}
