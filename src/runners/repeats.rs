//! Combines the repeats of a case: retries, shards, and tests that share a name.

use std::{collections::BTreeSet, sync::LazyLock};

use super::{Index, Placed, Target, names::Part};
use crate::{
    evidence::{Outcome, Replays, RepoPath, Symptom, text::ForeignText},
    formats::model::{Case, Dialect, Note, Report, Role},
};

static NOT_A_PASS: LazyLock<Note> = LazyLock::new(|| {
    let message = ForeignText::nonempty(
        "it is a todo or an expected failure, or this runner ran none of the file's tests",
    );
    Note {
        symptom: Symptom {
            message,
            ..Symptom::default()
        },
        ..Note::default()
    }
});

/// One case of one file, with its repeats combined.
pub struct Resolved<'a> {
    pub case: Case<'a>,
    pub parts: Vec<Part<'a>>,
    pub basis: &'static str,
    report: usize,
    pub replays: Option<Replays>,
    /// It has subtests, which are counted in its place.
    pub is_parent: bool,
}

impl Resolved<'_> {
    pub fn shown(&self, index: &Index<'_>, file: &RepoPath) -> ForeignText {
        let shown = index.style(file).show(&self.parts);
        if shown.is_empty() {
            ForeignText::new("(the whole file)")
        } else {
            ForeignText::new(&shown)
        }
    }

    fn repeats(&self, other: &Self) -> bool {
        self.parts == other.parts && self.case.role == other.case.role
    }

    /// Takes in a repeat of this case.
    fn absorb(&mut self, other: &mut Self, other_decides: bool) {
        let one = Replays {
            attempts: 1,
            matched: 1,
        };
        let failures = [&*self, &*other].map(|side| {
            side.case
                .outcome
                .is_failure()
                .then(|| side.replays.unwrap_or(one))
        });
        let same =
            self.case.note.map(|note| &note.symptom) == other.case.note.map(|note| &note.symptom);
        let flaky = self.case.flaky || other.case.flaky || failures.iter().any(Option::is_some);
        if other_decides {
            std::mem::swap(self, other);
        }
        if let [Some(first), Some(second)] = failures {
            let matched = if same {
                first.matched + second.matched
            } else {
                self.replays.unwrap_or(one).matched
            };
            self.replays = Some(Replays {
                attempts: first.attempts + second.attempts,
                matched,
            });
        }
        self.case.flaky = flaky && self.case.outcome.proves();
    }
}

/// A file's cases in these reports, each once, sorted by name.
pub fn resolve<'a>(
    index: &Index<'_>,
    file: &RepoPath,
    placed: &[(usize, &'a Report, &'a Placed)],
) -> Vec<Resolved<'a>> {
    let namer = index.namer(file);
    let mut results = Vec::new();
    for &(position, report, placed) in placed {
        for case in placed.cases(report) {
            // A doubtful skip may be this file's, and so withholds like one of its own.
            if matches!(placed.placement.target, Target::OneOf(_)) && case.outcome != Outcome::Skip
            {
                continue;
            }
            let name = namer.name(report, &case, &placed.placement);
            let role = if name.role == Role::Test {
                case.role
            } else {
                name.role
            };
            let outcome = if name.not_a_pass && case.outcome.proves() {
                Outcome::Skip
            } else {
                case.outcome
            };
            let note = if outcome == case.outcome {
                case.note
            } else {
                Some(&*NOT_A_PASS)
            };
            results.push(Resolved {
                case: Case {
                    role,
                    outcome,
                    note,
                    ..case
                },
                parts: name.parts,
                basis: placed.placement.basis,
                report: position,
                replays: case.note.and_then(|note| note.replays),
                is_parent: role == Role::Group,
            });
        }
    }
    results.sort_by(|a, b| {
        (&a.parts, a.case.role as u8, a.report, a.case.suite).cmp(&(
            &b.parts,
            b.case.role as u8,
            b.report,
            b.case.suite,
        ))
    });
    let retries = index.settings().repeats_are_retries;
    let from_pytest: BTreeSet<usize> = placed
        .iter()
        .filter(|(_, report, _)| report.dialect == Dialect::Pytest)
        .map(|(position, ..)| *position)
        .collect();
    results.dedup_by(|later, first| {
        let repeats = first.repeats(later)
            && (first.report, first.case.suite) == (later.report, later.case.suite);
        if repeats {
            // In one suite a pass and a skip are two tests of one name, or a failed attempt
            // that pytest shows as a bare case. Neither is a pass.
            let weight = |outcome: Outcome| (outcome.is_failure(), outcome == Outcome::Skip);
            let is_retry =
                retries && first.case.outcome.is_failure() && later.case.outcome.proves();
            first.case.flaky |= from_pytest.contains(&first.report) && first.case.outcome.proves();
            first.absorb(
                later,
                is_retry || weight(later.case.outcome) > weight(first.case.outcome),
            );
        }
        repeats
    });
    results.dedup_by(|other, first| {
        let repeats = first.repeats(other);
        if repeats {
            // The order of reports must not matter, so even equal outcomes are ranked.
            let rank = |case: &Case<'a>| {
                (
                    retries && case.outcome.proves(),
                    case.outcome.weight(),
                    case.note.map(|note| &note.symptom),
                    case.millis,
                )
            };
            first.absorb(other, rank(&other.case) > rank(&first.case));
        }
        repeats
    });
    for position in 1..results.len() {
        let (outer, inner) = (&results[position - 1], &results[position]);
        results[position - 1].is_parent |= outer.case.role == Role::Test
            && inner.parts.len() > outer.parts.len()
            && inner.parts.starts_with(&outer.parts);
    }
    // A module that one shard skipped whole has run when another shard has its cases.
    if results.iter().any(|result| result.case.outcome.proves()) {
        let skipped_whole =
            |result: &Resolved<'_>| result.parts.is_empty() && result.case.outcome == Outcome::Skip;
        let elsewhere = |skip: &Resolved<'_>| {
            results
                .iter()
                .any(|other| other.report != skip.report && other.case.outcome.proves())
        };
        let superseded = results
            .iter()
            .any(|result| skipped_whole(result) && elsewhere(result));
        results.retain(|result| !(superseded && skipped_whole(result)));
    }
    results
}
