//! Which of a claim's inputs differ from those of a run.

use std::sync::Arc;

use super::Judge;
use crate::{
    claims::Claim,
    evidence::{Execution, LedgerSlot, PathPattern, RepoPath},
};

/// An input with more changed files than this is named in their place.
pub(super) const MOST_CHANGED_FILES: usize = 100;

#[derive(Clone, Default)]
pub(super) struct Difference {
    /// Files, or the folders and globs that hold them.
    pub named: Vec<RepoPath>,
    /// The test's reach differs, and no file of it can be named.
    pub in_reach: bool,
    /// Some of it may be no difference, as a file's text was not at hand.
    pub is_a_guess: bool,
}

impl Judge<'_> {
    /// `None` when no comparison is possible.
    pub(super) fn difference(
        &self,
        claim: &Claim,
        row: &Execution,
        same_digest: Option<bool>,
    ) -> Option<Difference> {
        let mut difference = match self.reach.get(&LedgerSlot::of(row)) {
            Some(of_reach) if claim.terms.reach => of_reach.clone()?,
            _ => Difference::default(),
        };
        if same_digest == Some(false) {
            difference.named.push(row.source.clone());
        }
        if row.code.is_exactly(&self.evidence.tree.snapshot) {
            return Some(difference);
        }
        for input in &claim.inputs {
            let changed = self.changed_in(row, input, same_digest)?;
            if changed.is_empty() {
                continue;
            }
            let unchanged_in_part = self.sections_are_unchanged(claim, row, input);
            difference.is_a_guess |= unchanged_in_part.is_none();
            if unchanged_in_part != Some(true) {
                difference.named.extend_from_slice(&changed);
            }
        }
        difference.named.sort();
        difference.named.dedup();
        Some(difference)
    }

    /// What differs in one input. `None` when that cannot be told.
    fn changed_in(
        &self,
        row: &Execution,
        input: &PathPattern,
        same_digest: Option<bool>,
    ) -> Option<Arc<[RepoPath]>> {
        let is_told_by_its_digest =
            *input.pattern() == row.source && same_digest.is_some() && row.code.tree.is_some();
        match row.code.inputs.get(input.pattern()) {
            Some(then) if *then == self.evidence.tree.snapshot.fingerprint_of(input) => {
                Some(Arc::default())
            }
            Some(_) => {
                let files = self.changed_under(row, input).filter(|it| !it.is_empty());
                Some(files.unwrap_or_else(|| [input.pattern().clone()].into()))
            }
            None if is_told_by_its_digest => Some(Arc::default()),
            None => self.changed_under(row, input),
        }
    }

    /// An input's files that differ from the row's commit. That commit is not what a dirty run ran.
    fn changed_under(&self, row: &Execution, input: &PathPattern) -> Option<Arc<[RepoPath]>> {
        if row.code.dirty.is_some() {
            return None;
        }
        let all = self.evidence.lookup.changed_since(&row.commit)?;
        let files = all.of_input(input, &self.evidence.tree.snapshot);
        let is_summarised = files.len() > MOST_CHANGED_FILES && !self.policy.lists_every_change;
        Some(if is_summarised {
            [input.pattern().clone()].into()
        } else {
            files
        })
    }
}
