//! One graph for all the tests that were asked about.

use std::{collections::VecDeque, sync::Arc};

use claimgate_model::{
    evidence::{FileList, Reach, Reaches, RepoPath},
    judge::ReachedProject,
};
use foldhash::HashMap;
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    closure,
    nodes::{ReachCause, ReachNode},
    rules::ReachRules,
};
use crate::tree::SourceTree;

pub struct ReachGraph<'a> {
    tree: &'a SourceTree<'a>,
    /// The first nodes are theirs.
    tests: Vec<&'a RepoPath>,
    nodes: Vec<ReachNode>,
    edges: Vec<Vec<usize>>,
    /// One for each edge.
    causes: Vec<Vec<Option<ReachCause>>>,
    /// The members that each node adds itself, as positions in a [`FileList`].
    members: Vec<Vec<usize>>,
}

impl<'a> ReachGraph<'a> {
    /// Follows the tests a level at a time, each level in parallel.
    pub fn trace(
        tree: &'a SourceTree<'a>,
        tests: &[&RepoPath],
        claims_file: Option<&RepoPath>,
    ) -> Self {
        let rules = ReachRules::new(tree, claims_file);
        let mut positions = HashMap::default();
        let mut position = |nodes: &mut Vec<ReachNode>, node: ReachNode| {
            *positions.entry(node).or_insert_with_key(|node| {
                nodes.push(node.clone());
                nodes.len() - 1
            })
        };
        let mut graph = Self {
            tree,
            tests: Vec::new(),
            nodes: Vec::new(),
            edges: Vec::new(),
            causes: Vec::new(),
            members: Vec::new(),
        };
        let tests = tests.iter().filter_map(|test| tree.position(test.as_str()));
        for test in tests.unique() {
            position(&mut graph.nodes, ReachNode::Test(test));
            graph.tests.push(tree.path(test));
        }
        while graph.edges.len() < graph.nodes.len() {
            let level = graph.nodes[graph.edges.len()..].par_iter();
            for step in level.map(|node| rules.step(node)).collect::<Vec<_>>() {
                let next = step.next.into_iter();
                let next = next.map(|(node, cause)| (position(&mut graph.nodes, node), cause));
                let next = next.sorted_by_key(|(node, _)| *node);
                let (edges, causes) = next.dedup_by(|one, other| one.0 == other.0).unzip();
                graph.edges.push(edges);
                graph.causes.push(causes);
                graph.members.push(step.members);
            }
        }
        graph
    }

    pub fn reaches(&self) -> Reaches {
        let projects = self.tree.projects().all.iter();
        let folders = projects.map(|project| project.folder.clone());
        let list = Arc::new(FileList::new(self.tree.snapshot.files(), folders));
        let sets = closure::file_sets(&self.edges, &self.members, &list, self.tests.len());
        let tests = self.tests.iter().map(|&test| test.clone());
        let reaches = sets.into_iter().map(|set| Reach::new(list.clone(), set));
        tests.zip(reaches).collect()
    }

    /// The projects that these tests reach, nearest first, each with the last cause on the
    /// shortest way to it.
    pub fn projects(&self, tests: &[&RepoPath]) -> Vec<ReachedProject> {
        let asked = self.tests.iter().positions(|test| tests.contains(test));
        let mut waiting = VecDeque::from_iter(asked);
        let mut causes = HashMap::from_iter(waiting.iter().map(|&node| (node, None)));
        let (mut whole, mut around) = (Vec::new(), Vec::new());
        while let Some(node) = waiting.pop_front() {
            let cause: Option<ReachCause> = causes[&node];
            match self.nodes[node] {
                ReachNode::Project(project) => whole.push((project, cause)),
                ReachNode::Around(project) => around.push((project, Some(ReachCause::Around))),
                _ => {}
            }
            for (&next, own) in self.edges[node].iter().zip(&self.causes[node]) {
                causes.entry(next).or_insert_with(|| {
                    waiting.push_back(next);
                    own.or(cause)
                });
            }
        }
        let projects = whole.into_iter().chain(around);
        let projects = projects.unique_by(|(project, _)| *project);
        let described = projects.map(|(project, cause)| ReachedProject {
            folder: match &self.tree.projects().all[project].folder {
                root if root.as_str().is_empty() => RepoPath::new("."),
                folder => folder.clone(),
            },
            why: cause.map_or_else(String::new, |cause| cause.in_words(self.tree)),
        });
        described.collect()
    }
}
