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
    /// By line, where a report gives only how many were taken.
    counted_branches: HashMap<u64, Ratio>,
}

impl Hits {
    /// Which branches were taken is not said, so several counts unite to the best of them.
    pub fn count_branches(&mut self, line: u64, branches: Ratio) {
        let known = self.counted_branches.entry(line).or_insert(branches);
        known.covered = known.covered.max(branches.covered);
        known.total = known.total.max(branches.total);
    }

    pub fn unite(&mut self, other: Self) {
        self.lines.unite(other.lines);
        self.functions.unite(other.functions);
        self.branches.unite(other.branches);
        for (line, branches) in other.counted_branches {
            self.count_branches(line, branches);
        }
    }

    pub fn ratios(&self) -> BTreeMap<Metric, Ratio> {
        let mut branches = self.branches.ratio();
        for counted in self.counted_branches.values() {
            branches.covered += counted.covered;
            branches.total += counted.total;
        }
        let ratios = [self.lines.ratio(), self.functions.ratio(), branches];
        Metric::ALL.into_iter().zip(ratios).collect()
    }
}

/// Whether each of some things was hit.
#[derive(Debug, Default)]
pub struct Marks<K>(HashMap<K, bool>);

impl<K: Eq + Hash> Marks<K> {
    pub fn mark(&mut self, key: K, is_hit: bool) {
        *self.0.entry(key).or_default() |= is_hit;
    }

    pub fn ratio(&self) -> Ratio {
        Ratio {
            covered: self.0.values().filter(|is_hit| **is_hit).count() as u64,
            total: self.0.len() as u64,
        }
    }

    fn unite(&mut self, other: Self) {
        for (key, is_hit) in other.0 {
            self.mark(key, is_hit);
        }
    }
}

/// Counts can be negative or too large for an integer when a tool's counter overflows.
pub fn is_hit(count: &str) -> Option<bool> {
    let count: f64 = count.trim().parse().ok()?;
    count.is_finite().then_some(count > 0.0)
}
