//! What was measured in one source file. Entries for the same thing unite.

use std::{collections::BTreeMap, hash::Hash};

use claimgate_model::evidence::{Metric, Ratio};
use foldhash::HashMap;

/// A function or a branch: its line, and what tells it from others on that line.
pub type HitPlace = (u64, String);

#[derive(Debug, Default)]
pub struct Hits {
    pub lines: Marks<u64>,
    pub functions: Marks<HitPlace>,
    pub branches: Marks<HitPlace>,
}

impl Hits {
    pub fn unite(&mut self, other: Self) {
        self.lines.unite(other.lines);
        self.functions.unite(other.functions);
        self.branches.unite(other.branches);
    }

    pub fn ratios(&self) -> BTreeMap<Metric, Ratio> {
        let ratios = [
            self.lines.ratio(),
            self.functions.ratio(),
            self.branches.ratio(),
        ];
        Metric::ALL.into_iter().zip(ratios).collect()
    }
}

/// For each place, how many things were hit there, and how many it has.
#[derive(Debug, Default)]
pub struct Marks<K>(HashMap<K, [u16; 2]>);

impl<K: Eq + Hash> Marks<K> {
    pub fn mark(&mut self, key: K, is_hit: bool) {
        self.count(key, [is_hit.into(), 1]);
    }

    /// Which of them were hit is not said, so several counts unite to the best of them.
    pub fn count(&mut self, key: K, [hit, total]: [u16; 2]) {
        let known = self.0.entry(key).or_default();
        *known = [known[0].max(hit), known[1].max(total)];
    }

    pub fn ratio(&self) -> Ratio {
        Ratio {
            covered: self.0.values().map(|&[hit, _]| u64::from(hit)).sum(),
            total: self.0.values().map(|&[_, total]| u64::from(total)).sum(),
        }
    }

    fn unite(&mut self, other: Self) {
        for (key, counts) in other.0 {
            self.count(key, counts);
        }
    }
}

/// Counts can be negative or too large for an integer when a tool's counter overflows.
pub fn is_hit(count: &str) -> Option<bool> {
    let count: f64 = count.trim().parse().ok()?;
    count.is_finite().then_some(count > 0.0)
}
