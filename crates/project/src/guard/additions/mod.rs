//! The additions that can only ask for more: assertions at a case's end, rows of a table, and tests.
//!
//! An edited item has only grown when it has its old syntax again once those are cut out. The head is
//! then walked a second time, as if it held the old item, so what only the additions use is quiet too.

mod assertions;
mod growth;
mod rescue;
mod rows;

use std::{cell::LazyCell, collections::BTreeMap};

use claimgate_model::evidence::RepoPath;
use foldhash::{HashMap, HashSet};
use itertools::Itertools;

use self::rescue::RescuableCases;
pub use self::{
    assertions::{body_of, is_a_plain_assertion},
    growth::KnownGrowths,
    rows::{RowFreedom, feeding},
};
use super::{
    comparison::BatchComparison,
    differences::ItemPair,
    digest::CodeHash,
    file_items::{ItemKey, ItemRef},
    flow::CaseSet,
    graph::UsedItem,
};
use crate::tree::Unreadable;

/// What the second walk of the head leaves out.
#[derive(Default)]
pub struct QuietAdditions {
    /// For each item that has only grown, what it was.
    former: HashMap<ItemKey, ItemRef>,
    /// How often the base's cases use each syntax, and in which groups.
    known: HashMap<CodeHash, Vec<Vec<String>>>,
    /// The syntaxes that the head's cases use more often.
    multiplied: HashSet<CodeHash>,
    /// The cases for which an addition may ask less after all.
    pub refused: CaseSet,
}

impl QuietAdditions {
    /// Nothing is worked out for the cases that are `edited` anyway.
    pub fn among(
        batch: &BatchComparison<'_>,
        pairs: &[ItemPair],
        [before, after]: [&[UsedItem]; 2],
        edited: &CaseSet,
    ) -> Result<Self, Unreadable> {
        let mut additions = Self::default();
        for UsedItem { item, .. } in before {
            let groups = additions.known.entry(item.code.syntax).or_default();
            groups.push(item.0.group_names(item.scope).to_vec());
        }
        let mut counts = after.iter().counts_by(|used| used.item.code.syntax);
        counts.retain(|syntax, count| *count > additions.known.get(syntax).map_or(0, Vec::len));
        additions.multiplied = counts.into_keys().collect();

        let mut by_files: BTreeMap<[&RepoPath; 2], Vec<_>> = BTreeMap::new();
        for pair in pairs {
            if let (Some(old), Some(new)) = (&pair.old, &pair.new)
                && pair.may_have_grown()
                && !pair.cases.is_subset(edited)
            {
                let of_its_files = by_files.entry([old.file(), new.file()]).or_default();
                of_its_files.push(([old, new], &pair.cases));
            }
        }
        let rescuable = LazyCell::new(|| RescuableCases::among(before, batch.sides[0].tree));
        for pairs in by_files.into_values() {
            let items = Vec::from_iter(pairs.iter().map(|&(items, _)| items));
            let growths = batch.growths.of(&items, batch.sides)?;
            for (([old, new], cases), growth) in pairs.into_iter().zip(growths) {
                let Some(growth) = growth else { continue };
                additions.former.insert(new.key(), old.clone());
                additions.refused |= cases & &growth.refused(old, before, &rescuable, batch.pairs);
            }
        }
        Ok(additions)
    }

    pub fn former<'a>(&'a self, item: &'a ItemRef) -> &'a ItemRef {
        self.former.get(&item.key()).unwrap_or(item)
    }

    /// Whether the base has no such test of a factory, or no such call of one in this group.
    pub fn is_new(&self, item: &ItemRef) -> bool {
        let syntax = self.former(item).code.syntax;
        let group = item.0.group_names(item.scope);
        self.known.get(&syntax).is_none_or(|groups| {
            self.multiplied.contains(&syntax) && groups.iter().all(|names| names != group)
        })
    }
}
