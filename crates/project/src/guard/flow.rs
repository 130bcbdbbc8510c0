//! Sets of cases, and how they spread along the steps of a walk. A step is only a number here.

use std::collections::BTreeSet;

use fixedbitset::FixedBitSet;

/// Positions in a list of cases.
pub type CaseSet = FixedBitSet;

pub fn union_of<'a>(sets: impl IntoIterator<Item = &'a CaseSet>) -> CaseSet {
    let mut all = CaseSet::new();
    sets.into_iter().for_each(|cases| all |= cases);
    all
}

pub struct WalkEdge {
    pub to: usize,
    /// It leads on only the cases that come to this step too.
    pub with: Option<usize>,
}

/// Which cases come to each step. `starts` has the first steps of each case.
/// A step waits for those that lead to it, cycles aside.
pub fn spread(edges: &[Vec<WalkEdge>], starts: &[Vec<usize>]) -> Vec<CaseSet> {
    let (order, count) = (reverse_postorder(edges), starts.len());
    let mut ranks = vec![0; order.len()];
    for (rank, &id) in order.iter().enumerate() {
        ranks[id] = rank;
    }
    let mut sets = vec![CaseSet::with_capacity(count); order.len()];
    let mut waiting = BTreeSet::new();
    for (case, steps) in starts.iter().enumerate() {
        steps.iter().for_each(|&id| sets[id].insert(case));
        waiting.extend(steps.iter().map(|&id| ranks[id]));
    }
    let mut arriving = CaseSet::with_capacity(count);
    while let Some(id) = waiting.pop_first().map(|rank| order[rank]) {
        for edge in &edges[id] {
            arriving.clone_from(&sets[id]);
            if let Some(with) = edge.with {
                arriving.intersect_with(&sets[with]);
            }
            if !arriving.is_subset(&sets[edge.to]) {
                sets[edge.to].union_with(&arriving);
                waiting.insert(ranks[edge.to]);
            }
        }
    }
    sets
}

fn reverse_postorder(edges: &[Vec<WalkEdge>]) -> Vec<usize> {
    let (mut order, mut seen) = (Vec::new(), FixedBitSet::with_capacity(edges.len()));
    for first in 0..edges.len() {
        let mut path = Vec::from_iter((!seen.put(first)).then(|| (first, edges[first].iter())));
        while let Some((id, untried)) = path.last_mut() {
            match untried.find(|edge| !seen.put(edge.to)) {
                Some(edge) => path.push((edge.to, edges[edge.to].iter())),
                None => {
                    order.push(*id);
                    path.pop();
                }
            }
        }
    }
    order.reverse();
    order
}
