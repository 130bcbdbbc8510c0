//! Sets a file's results against the tests that its source declares.

use std::sync::Arc;

use claimgate_model::evidence::text::ForeignText;
use claimgate_reports::model::RecordKind;
use foldhash::{HashMap, HashSet};

use crate::{
    placement::repeats::Resolved,
    runner::{CaseNaming, DeclaredTest, FileTests, NameStyle},
};

pub struct MissingTests {
    pub declarations: Arc<FileTests>,
    /// For each declaration, whether it is a test for which no result stands.
    is_missing: Vec<bool>,
    /// How many results are of a declared test, and how many are not.
    explained: usize,
    unexplained: usize,
    /// How many of the latter may be a missing test under another name.
    possibly_renamed: usize,
}

impl MissingTests {
    pub fn new(
        declarations: Arc<FileTests>,
        results: &[Resolved<'_>],
        naming: &CaseNaming,
    ) -> Self {
        let all = declarations.all.iter();
        let tests = all.filter(|declared| !declared.is_group);
        let tests: HashSet<Vec<&str>> = tests.map(|test| test.names().collect()).collect();
        let (mut reported, mut covered) = (HashSet::default(), HashSet::default());
        let (mut explained, mut unexplained) = (0, Vec::new());
        for result in results {
            let path = Vec::from_iter(result.bases());
            let starts = || (1..=path.len()).map(|length| &path[..length]);
            reported.extend(starts().map(<[&str]>::to_vec));
            match result.case.role {
                RecordKind::Test if starts().any(|start| tests.contains(start)) => explained += 1,
                RecordKind::Test => unexplained.push(result.bases().last().unwrap_or_default()),
                RecordKind::Whole => drop(covered.insert(path)),
                RecordKind::Group | RecordKind::MayHaveFailed => {}
            }
        }
        let is_missing = |declared: &DeclaredTest| {
            let path = Vec::from_iter(declared.names());
            let is_covered = (0..=path.len()).any(|length| covered.contains(&path[..length]));
            !declared.is_group && !reported.contains(&path) && !is_covered
        };
        let is_missing = Vec::from_iter(declarations.all.iter().map(is_missing));
        // An inherited test keeps its own name. So may a missing one, in a group that is renamed.
        let mut is_lacking: HashMap<&str, bool> = HashMap::default();
        for (test, is_missing) in declarations.all.iter().zip(&is_missing) {
            *is_lacking.entry(test.own_name()).or_default() |= *is_missing && test.is_certain;
        }
        // A decorator may run `test_add` as `test_add_cpu`.
        let extends_a_lacking_name = |name: &str| {
            let mut starts = name.match_indices('_').map(|(end, _)| &name[..end]);
            starts.any(|start| is_lacking.get(start) == Some(&true))
        };
        let may_be_renamed = |name: &&&str| match is_lacking.get(**name) {
            Some(is_lacking) => *is_lacking,
            None => !(naming.is_a_function_name)(name) || extends_a_lacking_name(name),
        };
        Self {
            possibly_renamed: unexplained.iter().filter(may_be_renamed).count(),
            is_missing,
            explained,
            unexplained: unexplained.len(),
            declarations: Arc::clone(&declarations),
        }
    }

    /// The declarations that a selector names, or all, with whether each is missing.
    fn within(&self, selector: Option<&str>) -> impl Iterator<Item = (&DeclaredTest, bool)> {
        let positions = match selector {
            Some(selector) => self.declarations.named(selector),
            None => (0..self.is_missing.len()).collect(),
        };
        let positions = positions.into_iter();
        positions.map(|at| (&self.declarations.all[at], self.is_missing[at]))
    }

    pub fn tests(&self, selector: Option<&str>) -> impl Iterator<Item = &DeclaredTest> {
        let within = self.within(selector);
        within.filter_map(|(declared, is_missing)| is_missing.then_some(declared))
    }

    /// Whether the source leaves open how many tests there are.
    pub fn has_instances(&self, selector: Option<&str>) -> bool {
        let mut titles = self
            .within(selector)
            .flat_map(|(declared, _)| &declared.path);
        titles.any(|title| title.is_computed())
    }

    /// Whether a result could be the file's under a name that its source does not show.
    pub fn leaves_room(&self) -> bool {
        self.explained == 0
            || self.unexplained > 0
            || self.has_instances(None)
            || self.tests(None).next().is_some()
    }

    /// The missing tests that every whole run reports. A runner can be set to show tests under
    /// other names, so there are none while the unexplained results could be theirs.
    pub fn for_certain(&self, selector: Option<&str>, style: NameStyle) -> Vec<ForeignText> {
        let certain = |selector| self.tests(selector).filter(|test| test.is_certain);
        let names = certain(selector).map(|test| ForeignText::new(&style.join(test.names())));
        let mut names = Vec::from_iter(names);
        names.dedup();
        let may_all_be_renamed = self.explained == 0 && self.possibly_renamed == self.unexplained;
        let may_be_renamed =
            || may_all_be_renamed || certain(None).nth(self.possibly_renamed).is_none();
        if !names.is_empty() && may_be_renamed() {
            names.clear();
        }
        names
    }
}
