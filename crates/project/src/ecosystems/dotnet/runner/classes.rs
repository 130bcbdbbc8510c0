//! The classes and test methods of a C# file, and how reports name them.

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;
use itertools::Itertools;

use crate::runner::{NameSegment, RunnerView, TestMethods, before_arguments};

/// If the file has the class with this full name, how many of its parts follow the namespace.
pub fn class_depth(
    repository: &RunnerView<'_>,
    file: &RepoPath,
    parts: &[NameSegment<'_>],
) -> Option<usize> {
    let full_name = parts.iter().map(|part| &part.base).join(".");
    repository.per_file(file, depths).get(&full_name).copied()
}

fn depths(repository: &RunnerView<'_>, file: &RepoPath) -> HashMap<String, usize> {
    let outline = repository.outline(file);
    let depth = |(class, _)| (outline.qualified(class, "."), outline.path(class).len());
    outline.groups().map(depth).collect()
}

/// The method of a reported name, which is a method or a display name, perhaps with arguments.
pub fn method_behind<'m>(methods: &'m TestMethods, reported: &str) -> Option<&'m str> {
    before_arguments(reported, &['(', '<']).find_map(|name| match methods.shown_as(name) {
        [only] => Some(only.as_str()),
        _ => methods.named(name),
    })
}

/// The parts of `Namespace.Class<T>(1.5)+Nested`, whose arguments may hold any character.
pub fn split(class: &str) -> Vec<NameSegment<'_>> {
    let part = pattern!(r#"(?:[^.+<(\[]+|<[^(+]*>|\[[^+]*\]|\((?:"(?:\\.|[^"\\])*"|[^"])*\))+"#);
    let parts = part.find_iter(class).map(|found| found.as_str());
    parts
        .map(|text| NameSegment::with_parameters(text, &['<', '(', '[', '`']))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arguments_do_not_split_a_class() {
        let parts = split(r#"A.B<C.D>("x.y)", 1.5)+E`1"#);
        assert_eq!(
            Vec::from_iter(parts.iter().map(|part| &*part.base)),
            ["A", "B", "E"]
        );
    }
}
