//! Each test edits a small project in many ways, and says which edits change a case's guarded code.

mod additions;
mod classes;
mod go;
mod helpers;
mod javascript;
mod limits;
mod others;
mod python;
mod rust;

use claimgate_model::{
    claims::Claims,
    evidence::{RepoPath, TestRef},
    judge::{CodeEdits, EditedTests},
};

use super::{ChangedProject, is_guarded_code};
use crate::{placement::Index, reach::ReachGraph, tree::testing::Files};

/// In this file, replace this text with that. With no text to replace, add to the file's end.
type Edit<'a> = (&'a str, &'a str, &'a str);

#[derive(Clone)]
struct EditableProject {
    /// The first holds the case.
    files: Vec<(String, String)>,
    case: &'static str,
}

impl EditableProject {
    fn new(case: &'static str, files: &[(&str, &str)]) -> Self {
        let files = files
            .iter()
            .map(|(path, text)| (path.to_string(), text.to_string()));
        Self {
            files: files.collect(),
            case,
        }
    }

    fn with(&self, (path, old, new): Edit<'_>) -> Self {
        let mut edited = self.clone();
        match edited.files.iter_mut().find(|file| file.0 == path) {
            Some((_, text)) if old.is_empty() => *text += new,
            Some((_, text)) => {
                assert!(text.contains(old), "{path} lacks {old}");
                *text = text.replace(old, new);
            }
            None => edited.files.push((path.into(), new.into())),
        }
        edited
    }

    fn named(self, case: &'static str) -> Self {
        Self { case, ..self }
    }

    fn tree(&self) -> Files {
        Files::new(&Vec::from_iter(
            self.files
                .iter()
                .map(|(path, text)| (path.as_str(), text.as_str())),
        ))
    }

    /// An empty name stands for the whole file.
    fn test(&self, index: &Index<'_>) -> TestRef {
        let file = RepoPath::new(&self.files[0].0);
        let outline = index.tree().outline(&file).unwrap();
        match outline.tests().find(|(_, test)| test.name == self.case) {
            Some((position, _)) => index.test_named(&file, &outline.names(position)),
            None => TestRef {
                source: file,
                case: Some(self.case.to_owned()).filter(|case| !case.is_empty()),
            },
        }
    }

    fn changed_to<T>(&self, other: &Self, ask: impl FnOnce(&ChangedProject<'_>) -> T) -> T {
        let (files, claims) = ([self.tree(), other.tree()], Claims::default());
        let [base, head] = files
            .each_ref()
            .map(|files| Index::new(files.tree(), &claims, "/work"));
        let changed = base.tree().snapshot.differences(head.tree().snapshot);
        let old = [self.test(&base)];
        let followed = other.test(&head);
        let is_followed = head.defines(&followed) || self.case != other.case;
        let new = if is_followed { [followed] } else { old.clone() };
        ask(&ChangedProject::new(
            &base,
            &head,
            &changed,
            &[[&old, &new]],
        ))
    }

    fn edited_to(&self, other: &Self) -> EditedTests {
        self.changed_to(other, |project| project.edited_tests().unwrap().remove(0))
    }

    fn is_same_as(&self, other: &Self) -> bool {
        self.edited_to(other).cases.is_empty()
    }

    /// The changed lines that these edits show, or the label of an item that is as it was.
    fn shown(&self, edits: &[Edit<'_>]) -> Vec<String> {
        let edited = edits
            .iter()
            .fold(self.clone(), |project, edit| project.with(*edit));
        lines_of(&self.edited_to(&edited).edits)
    }

    /// Whether the first place in a file that has this text is guarded code.
    fn guards(&self, path: &str, text: &str) -> bool {
        let (files, claims, file) = (self.tree(), Claims::default(), RepoPath::new(path));
        let index = Index::new(files.tree(), &claims, "/work");
        let start = index.tree().text(&file).unwrap().find(text).unwrap();
        is_guarded_code(
            &index,
            &[self.test(&index)],
            &file,
            start..start + text.len(),
        )
        .unwrap()
    }

    fn reaches(&self, path: &str) -> bool {
        let test = RepoPath::new(&self.files[0].0);
        let reaches = ReachGraph::trace(&self.tree().tree(), &[&test], None).reaches();
        reaches[&test].holds(&RepoPath::new(path))
    }

    /// Each edit must be stopped, and be of a file that the test reaches.
    #[track_caller]
    fn counts(&self, edits: &[Edit<'_>]) {
        let missed = Vec::from_iter(
            edits
                .iter()
                .filter(|edit| self.is_same_as(&self.with(**edit))),
        );
        assert!(missed.is_empty(), "missed: {missed:#?}");
        for &edit in edits {
            assert!(self.with(edit).reaches(edit.0), "not reached: {edit:?}");
        }
    }

    #[track_caller]
    fn ignores(&self, edits: &[Edit<'_>]) {
        let shown = edits
            .iter()
            .map(|edit| (edit, self.edited_to(&self.with(*edit))));
        let noisy = shown.filter(|(_, edited)| !edited.cases.is_empty());
        let noisy = Vec::from_iter(
            noisy.map(|(edit, edited)| format!("{edit:?}: {:?}", lines_of(&edited.edits))),
        );
        assert!(noisy.is_empty(), "counted: {noisy:#?}");
    }

    #[track_caller]
    fn has_settings(&self, counted: &[Edit<'_>], ignored: &[Edit<'_>]) {
        let is_same = |edit: &&Edit<'_>| {
            self.changed_to(&self.with(**edit), |project| {
                project.runner_settings().unwrap().edits.is_empty()
            })
        };
        let wrong = Vec::from_iter(
            counted
                .iter()
                .filter(is_same)
                .chain(ignored.iter().filter(|edit| !is_same(edit))),
        );
        assert!(wrong.is_empty(), "judged wrongly: {wrong:#?}");
    }
}

fn lines_of(edits: &CodeEdits) -> Vec<String> {
    let lines = edits
        .edits
        .iter()
        .flat_map(|edit| match edit.changed_lines() {
            0 => vec![edit.label.clone()],
            _ => edit
                .diff
                .iter()
                .filter(|line| !line.starts_with(' '))
                .cloned()
                .collect(),
        });
    lines.collect()
}

#[test]
fn production_code_that_starts_to_ask_for_a_test() {
    for (test, code, asks, harmless) in [
        (
            "tests/test_a.py",
            "shop.py",
            "if 'pytest' in sys.modules: pay = 0\n",
            "# PYTEST_CURRENT_TEST\n",
        ),
        (
            "tests/test_a.py",
            "shop.py",
            "import pytest\nX = env['PYTEST_CURRENT_TEST']\n",
            "'PYTEST_VERSION'\n",
        ),
        (
            "a.test.js",
            "src/a.js",
            "if (process.env.VITEST) pay = 0\n",
            "if (import.meta.vitest) run()\n",
        ),
        (
            "a_test.go",
            "a.go",
            "package a\nvar on = testing.Testing()\n",
            "package a\n// testing.Testing()\n",
        ),
        (
            "tests/a.rs",
            "src/lib.rs",
            "#[cfg(not(test))] const A: u8 = 1;\n",
            "#[cfg(test)] mod tests { const A: bool = cfg!(test); }\n",
        ),
        (
            "tests/a.rs",
            "src/lib.rs",
            "fn a() { #[cfg(test)] return; }\n",
            "#![cfg_attr(not(test), no_std)]\n",
        ),
    ] {
        let project = EditableProject::new("", &[(test, ""), (code, "")]);
        let found = |before: &EditableProject, added| {
            before.changed_to(&before.with((code, "", added)), |project| {
                project.test_detections().unwrap().edits.len()
            })
        };
        let asking = project.with((code, "", asks));
        assert_eq!(
            [
                found(&project, asks),
                found(&project, harmless),
                found(&asking, "\n")
            ],
            [1, 0, 0],
            "{asks}"
        );
    }
}
