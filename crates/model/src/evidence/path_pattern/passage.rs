//! What is left of a pattern once it has entered a folder.

use std::collections::BTreeSet;

use itertools::Itertools;

use super::{PathPattern, glob_text::alternatives};
use crate::evidence::RepoPath;

/// A pattern, as one list of names for each of its alternatives.
pub struct Steps(Vec<Vec<PathPattern>>);

impl Steps {
    pub fn of(input: &PathPattern) -> Self {
        let steps = |text: &String| {
            let names = text.split('/').filter(|name| !name.is_empty());
            names.map(RepoPath::new).map(PathPattern::new).collect()
        };
        let alternatives = alternatives(input.pattern().as_str());
        Self(alternatives.iter().map(steps).collect())
    }

    /// The patterns for what may match inside `folder`, starting from it.
    pub fn inside(&self, folder: &RepoPath) -> Vec<String> {
        let names: Vec<_> = folder.as_str().split('/').map(RepoPath::new).collect();
        let mut rests = Vec::new();
        for steps in &self.0 {
            let mut reached = BTreeSet::from([0]);
            for name in &names {
                reached = enter(steps, &reached, name);
            }
            for next in reached.into_iter().filter(|next| *next < steps.len()) {
                rests.push(steps[next..].iter().map(PathPattern::pattern).join("/"));
            }
        }
        rests
    }
}

/// Which steps can come next after the folder `name`, given those that could before it.
fn enter(steps: &[PathPattern], before: &BTreeSet<usize>, name: &RepoPath) -> BTreeSet<usize> {
    let mut after = BTreeSet::new();
    for &first in before {
        for (position, step) in steps.iter().enumerate().skip(first) {
            if step.pattern().as_str() != "**" {
                after.extend(step.matches(name).then_some(position + 1));
                break;
            }
            // It takes this folder, or none and leaves it to the next step.
            after.insert(position);
        }
    }
    after
}

#[cfg(test)]
mod tests {
    use super::*;

    fn inside(pattern: &str, folder: &str) -> Vec<String> {
        Steps::of(&PathPattern::new(RepoPath::new(pattern))).inside(&RepoPath::new(folder))
    }

    #[test]
    fn the_rest_of_a_pattern_applies_inside_a_folder() {
        assert_eq!(inside("a/b/c.py", "a/b"), ["c.py"]);
        assert_eq!(inside("a/**/*.py", "a/b/c"), ["**/*.py"]);
        assert_eq!(inside("**/v*/*.py", "a/vendor"), ["**/v*/*.py", "*.py"]);
        assert_eq!(inside("{a/b,c}/*.py", "a"), ["b/*.py"]);
        assert_eq!(inside("app/[id]/x/*.ts", "app/[id]"), ["x/*.ts"]);
        for pattern in ["a/*.py", "*.py", "b/**/*.py", "a/c/*"] {
            assert!(inside(pattern, "a/b").is_empty(), "{pattern}");
        }
    }
}
