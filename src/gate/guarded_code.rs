//! Answers the guard's questions about a revision's sources.

use std::collections::BTreeSet;

use super::revision::IndexedRevision;
use crate::{
    claims::Claim,
    evidence::{Piece, RepoPath, TestRef},
    judge::{GuardedSources, NamedCase, NamedCode},
};

impl GuardedSources for IndexedRevision<'_> {
    fn code_of(&self, test: &TestRef) -> NamedCode {
        let (file, codebase) = (&test.source, self.index.codebase());
        if self.tree.snapshot.file(file.as_str()).is_none() {
            return NamedCode::default();
        }
        let outline = codebase.outline(file);
        let selected = self.index.selected_tests(test);
        let names: BTreeSet<Vec<&str>> = selected
            .into_iter()
            .map(|position| outline.names(position))
            .collect();
        let is_undefined =
            names.is_empty() && !outline.has_errors && outline.tests().next().is_some();
        let cases = if names.is_empty() {
            // The test may be inherited or generated, and then anything in the file can decide it.
            vec![codebase.guarded_whole(file)]
        } else {
            codebase.guarded_cases(file, &|name| {
                names.contains(&Vec::from_iter(name.iter().map(String::as_str)))
            })
        };
        let named = cases.into_iter().map(|code| NamedCase {
            test: if code.name.is_empty() {
                test.clone()
            } else {
                self.index.test_named(file, &code.name)
            },
            code,
            is_undefined,
        });
        NamedCode {
            cases: named.collect(),
            is_an_instance: self.index.names_an_instance(test),
        }
    }

    fn runner_settings(&self, test_file: &RepoPath) -> Vec<Piece> {
        self.index.codebase().guarded_settings(test_file)
    }

    fn reaches(&self, _: &Claim, _: &RepoPath) -> bool {
        false
    }

    fn text(&self, file: &RepoPath) -> String {
        self.index.codebase().text(file)
    }
}
