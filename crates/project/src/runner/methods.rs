//! For runners that report a test by its method, or by a display name in its place.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;
use foldhash::{HashMap, HashSet};

use super::RunnerView;

/// The test methods of one file.
#[derive(Default)]
pub struct TestMethods {
    names: HashSet<String>,
    by_display_name: HashMap<String, Vec<String>>,
}

impl TestMethods {
    pub fn of(repository: &RunnerView<'_>, file: &RepoPath) -> Arc<Self> {
        repository.per_file(file, Self::read)
    }

    fn read(repository: &RunnerView<'_>, file: &RepoPath) -> Self {
        let mut methods = Self::default();
        for (_, test) in repository.outline(file).tests() {
            methods.names.insert(test.name.clone());
            if let Some(shown) = &test.display_name {
                let namesakes = methods.by_display_name.entry(shown.clone());
                namesakes.or_default().push(test.name.clone());
            }
        }
        methods
    }

    pub fn named(&self, name: &str) -> Option<&str> {
        self.names.get(name).map(String::as_str)
    }

    /// The methods with this display name, unless it is a method's own name.
    pub fn shown_as(&self, shown: &str) -> &[String] {
        match self.by_display_name.get(shown) {
            Some(methods) if !self.names.contains(shown) => methods,
            _ => &[],
        }
    }
}

/// A name, and then what stands before each of `openers` in it, the longest first. A name may hold
/// brackets of its own before its arguments.
pub fn before_arguments<'n>(name: &'n str, openers: &[char]) -> impl Iterator<Item = &'n str> {
    let cuts = name.rmatch_indices(openers).map(|(cut, _)| cut);
    let ends = [name.len()].into_iter().chain(cuts);
    ends.map(|end| name[..end].trim_end())
}
