//! The files that each root of a graph leads to.
//!
//! Nodes that lead to each other share one set, and each set starts as a copy of the largest below
//! it. So a thousand tests of one library cost little more than one.

use std::sync::Arc;

use claimgate_model::evidence::{FileList, FileSet};
use itertools::Itertools;

/// The sets of the first `roots` nodes. `files` holds each node's own positions in `list`.
pub fn file_sets(
    edges: &[Vec<usize>],
    files: &[Vec<usize>],
    list: &FileList,
    roots: usize,
) -> Vec<Arc<FileSet>> {
    let Components { members, of_node } = Components::of(edges);
    let below = |component: usize| {
        let targets = members[component].iter().flat_map(|&node| &edges[node]);
        let below = targets.map(|&node| of_node[node]).sorted_unstable().dedup();
        below.filter(|&other| other != component).collect()
    };
    let below: Vec<Vec<usize>> = (0..members.len()).map(below).collect();
    // A set is dropped once all that lead to it have used it.
    let mut users = vec![0_usize; members.len()];
    for &component in below.iter().flatten().chain(&of_node[..roots]) {
        users[component] += 1;
    }

    let own_files = |component: usize| members[component].iter().flat_map(|&node| &files[node]);
    let mut sets: Vec<Option<Arc<FileSet>>> = vec![None; members.len()];
    for component in 0..members.len() {
        // A helper that leads to nothing more needs no set of its own.
        if below[component].is_empty()
            && matches!(members[component][..], [node] if node >= roots && files[node].len() < 2)
        {
            continue;
        }
        let largest = below[component].iter().flat_map(|&other| &sets[other]);
        let largest = largest.max_by_key(|set| set.size());
        let mut set = largest.map_or_else(|| list.empty_set(), |set| FileSet::clone(set));
        own_files(component).for_each(|&file| set.insert(file, list));
        for &other in &below[component] {
            match &sets[other] {
                Some(theirs) => set.add_all(theirs, list),
                None => own_files(other).for_each(|&file| set.insert(file, list)),
            }
            users[other] -= 1;
            sets[other].take_if(|_| users[other] == 0);
        }
        sets[component] = Some(Arc::new(set));
    }
    let of_roots = of_node[..roots].iter().map(|&root| sets[root].clone());
    of_roots.flatten().collect()
}

/// The strongly connected components, each after those that it leads to.
struct Components {
    members: Vec<Vec<usize>>,
    of_node: Vec<usize>,
}

const NONE: usize = usize::MAX;

impl Components {
    /// Tarjan's algorithm, with a list in place of recursion, since a chain of imports may be long.
    fn of(edges: &[Vec<usize>]) -> Self {
        let (mut members, mut of_node) = (Vec::new(), vec![NONE; edges.len()]);
        // The visited nodes that have no component yet, and each one's place among them.
        let (mut open, mut place) = (Vec::new(), vec![NONE; edges.len()]);
        let mut lowest = vec![NONE; edges.len()];
        for start in 0..edges.len() {
            let mut path = Vec::from_iter((place[start] == NONE).then_some((start, 0)));
            while let Some((node, edge)) = path.pop() {
                if place[node] == NONE {
                    (place[node], lowest[node]) = (open.len(), open.len());
                    open.push(node);
                }
                match edges[node].get(edge) {
                    Some(&next) if place[next] == NONE => path.extend([(node, edge), (next, 0)]),
                    Some(&next) => {
                        if of_node[next] == NONE {
                            lowest[node] = lowest[node].min(lowest[next]);
                        }
                        path.push((node, edge + 1));
                    }
                    None if lowest[node] == place[node] => {
                        let component = open.split_off(place[node]);
                        for &member in &component {
                            of_node[member] = members.len();
                        }
                        members.push(component);
                    }
                    None => {}
                }
            }
        }
        Self { members, of_node }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use claimgate_model::evidence::{BlobId, Entry, Reach, RepoPath};

    fn walked(edges: &[Vec<usize>], root: usize) -> BTreeSet<usize> {
        let (mut seen, mut waiting) = (BTreeSet::new(), vec![root]);
        while let Some(node) = waiting.pop() {
            if seen.insert(node) {
                waiting.extend(&edges[node]);
            }
        }
        seen
    }

    #[test]
    fn each_set_and_its_fingerprint_are_those_of_a_plain_walk() {
        let mut random = fastrand::Rng::with_seed(13);
        for _ in 0..200 {
            let size = random.usize(1..150);
            let edges: Vec<Vec<usize>> = (0..size)
                .map(|_| {
                    (0..random.usize(..3))
                        .map(|_| random.usize(..size))
                        .collect()
                })
                .collect();
            let entry = Entry {
                blob: BlobId::invented(b""),
                mode: Entry::FILE,
            };
            let files =
                Vec::from_iter((0..size).map(|node| (RepoPath::new(&format!("{node:03}")), entry)));
            let list = Arc::new(FileList::new(&files, []));
            let roots = random.usize(1..=size);
            let sets = file_sets(
                &edges,
                &Vec::from_iter((0..size).map(|node| vec![node])),
                &list,
                roots,
            );
            assert_eq!(sets.len(), roots);
            for (root, set) in sets.into_iter().enumerate() {
                let mut expected = list.empty_set();
                for node in walked(&edges, root) {
                    expected.insert(node, &list);
                }
                let [got, expected] =
                    [set, expected.into()].map(|set| Reach::new(list.clone(), set));
                assert!(got.paths().eq(expected.paths()));
                assert_eq!(got.fingerprint(), expected.fingerprint());
            }
        }
    }
}
