//! Helps to choose guarantees: lists the project's tests with their own words, suggests a few for
//! `init`, and finds the one that `add` means.

mod add;
mod search;
mod wording;

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use anyhow::Result;
use claimgate_model::evidence::{RepoPath, TestRef, text::counted};
use claimgate_project::{
    ecosystems,
    outline::{Definition, Kind, Mark},
    placement::{self, Attributed, Index, PlacedIn, Recipe, Resolved},
};
use claimgate_reports::model::RecordKind;
use foldhash::HashMap;
use rayon::prelude::*;

use self::search::SearchedText;
use super::{Pipeline, Project, Request, report_files, reports, revision::IndexedRevision};

pub use self::{
    add::{Addition, TestChoice},
    search::TestQuery,
};

const SUGGESTIONS: usize = 5;

/// A test that could back a claim.
pub struct OfferedTest {
    pub test: TestRef,
    /// Its own words, as a first wording of the promise.
    pub wording: String,
    /// The wording is its doc string's, and says more than its name.
    pub is_documented: bool,
    /// How much it sounds like a promise. It is 0 for a test that is not meant to pass.
    merit: u8,
    /// The test of which this is a subtest.
    parent: Option<TestRef>,
    /// Only a report shows it under this name.
    is_only_reported: bool,
    text: SearchedText,
}

impl OfferedTest {
    fn new(index: &Index<'_>, file: &RepoPath, names: &[&str], documentation: &str) -> Self {
        let documented = wording::promise_in(documentation);
        let is_documented = documented.is_some();
        let (test, named) = match names {
            [] => (
                TestRef::file(file),
                wording::from_names(file, &[file.stem()]),
            ),
            _ => (
                index.test_named(file, names),
                wording::from_names(file, names),
            ),
        };
        let wording = documented.unwrap_or(named);
        Self {
            test,
            merit: wording::merit(&wording, is_documented),
            wording,
            is_documented,
            parent: None,
            is_only_reported: false,
            text: SearchedText::new(file, names, documentation),
        }
    }
}

/// What `init` finds in a repository.
pub struct ProjectSurvey {
    pub suggestions: Vec<OfferedTest>,
    pub recipe: Option<Recipe>,
}

/// The results of some reports, by file.
type ResultsByFile<'a> = BTreeMap<&'a RepoPath, Vec<Resolved<'a>>>;

impl Pipeline<'_> {
    /// With reports, only tests that passed are suggested.
    pub fn survey(&self, reports: &[String]) -> Result<ProjectSurvey> {
        self.with_results(reports, |revision, results| {
            let mut suggestions = unclaimed_promises(revision, offered_tests(revision, results));
            suggestions.retain(|offered| offered.merit > 0);
            suggestions.truncate(SUGGESTIONS);
            Ok(ProjectSurvey {
                suggestions,
                recipe: revision.index.recipe(&test_files(revision)),
            })
        })
    }

    /// Loads the working tree, which need not have a claims file yet, and places the reports in it.
    fn with_results<T>(
        &self,
        patterns: &[String],
        work: impl FnOnce(&IndexedRevision<'_>, Option<&ResultsByFile<'_>>) -> Result<T>,
    ) -> Result<T> {
        let files = report_files::find(&self.project.folder, patterns)?.all()?;
        let read = reports::read(self.context, &files)?;
        let any_claims =
            |it: &Project| Ok(it.claims_if_present().ok().flatten().unwrap_or_default());
        let loaded = self.load_with(&Request::default(), any_claims)?;
        let revision = loaded.head.indexed();
        let place = |read: reports::ReadReport| {
            placement::attribute(&revision.index, &read.file.name, read.report)
        };
        let placed: Vec<Attributed> = read.into_iter().map(place).collect::<Result<_, _>>()?;
        let mut results = ResultsByFile::new();
        for report in &placed {
            for (file, more) in placement::resolve(&revision.index, report) {
                results.entry(file).or_default().extend(more);
            }
            let unplaced = report
                .placed
                .iter()
                .filter(|it| matches!(it.placement.target, PlacedIn::OneOf(_) | PlacedIn::Nowhere))
                .flat_map(|it| it.cases(&report.report))
                .count();
            if unplaced > 0 {
                self.context.note(format!(
                    "no file is known for {}; `claimgate inspect REPORT` says why",
                    counted(unplaced, "result")
                ));
            }
        }
        work(&revision, (!patterns.is_empty()).then_some(&results))
    }
}

fn test_files(revision: &IndexedRevision<'_>) -> Vec<RepoPath> {
    let files = revision.tree.snapshot.files().par_iter();
    let tests = files.filter(|(file, _)| revision.index.is_test(file));
    tests.map(|(file, _)| file.clone()).collect()
}

/// The tests that the sources define or, with reports, those that ran.
fn offered_tests(
    revision: &IndexedRevision<'_>,
    results: Option<&ResultsByFile<'_>>,
) -> Vec<OfferedTest> {
    let index = &revision.index;
    first_of_each(match results {
        None => (test_files(revision).par_iter())
            .flat_map_iter(|file| defined_in(index, file))
            .collect(),
        Some(results) => results
            .iter()
            .filter(|(file, _)| index.is_test(file) || !index.is_a_helper(file))
            .flat_map(|(file, results)| that_ran(index, file, results))
            .collect(),
    })
}

/// A test with parameters is offered once.
fn first_of_each(mut all: Vec<OfferedTest>) -> Vec<OfferedTest> {
    let mut seen = BTreeSet::new();
    all.retain(|offered| seen.insert(offered.test.clone()));
    all
}

/// A file's tests, or the file itself in a language that has no outline.
fn defined_in(index: &Index<'_>, file: &RepoPath) -> Vec<OfferedTest> {
    if !ecosystems::has_outlines(file) {
        return vec![OfferedTest::new(index, file, &[], "")];
    }
    let tree = index.tree();
    let (Ok(outline), Ok(source)) = (tree.outline(file), tree.text(file)) else {
        return Vec::new();
    };
    let offer = |(position, test): (usize, &Definition)| {
        // A wholly computed title has no words, so what is around it stands for it.
        let has_words = test.name.contains(char::is_alphanumeric);
        let position = if has_words { position } else { test.parent? };
        let definition = &outline.definitions[position];
        let span = &definition.span.bytes;
        let documentation =
            wording::documentation(source.get(..span.start)?, source.get(span.clone())?);
        let mut offered = OfferedTest::new(index, file, &outline.names(position), &documentation);
        let parent = definition
            .parent
            .filter(|&at| outline.definitions[at].kind == Kind::Test);
        offered.parent = parent.map(|at| index.test_named(file, &outline.names(at)));
        let may_not_pass = [Mark::Skip, Mark::Todo, Mark::ExpectedFailure]
            .into_iter()
            .any(|mark| outline.is_marked(position, mark));
        if may_not_pass || !definition.is_certain || definition.name != definition.pattern {
            offered.merit = 0;
        }
        Some(offered)
    };
    outline.tests().filter_map(offer).collect()
}

/// Under the names in the report, and with the source's words where it has a test of that name.
fn that_ran(index: &Index<'_>, file: &RepoPath, results: &[Resolved<'_>]) -> Vec<OfferedTest> {
    let defined = defined_in(index, file).into_iter();
    let mut defined: HashMap<_, _> = defined.map(|it| (it.test.clone(), it)).collect();
    let mut tests = Vec::from_iter(results.iter().filter(|it| it.case.role == RecordKind::Test));
    // Of a test's instances the first is kept, and it must speak for them all.
    tests.sort_by_key(|result| result.case.outcome.proves());
    let offer = |result: &Resolved<'_>| {
        let names = Vec::from_iter(result.parts.iter().map(|part| &*part.base));
        let reported = OfferedTest {
            parent: (names.len() > 1).then(|| index.test_named(file, &names[..names.len() - 1])),
            is_only_reported: true,
            ..OfferedTest::new(index, file, &names, "")
        };
        let mut offered = defined.remove(&reported.test).unwrap_or(reported);
        offered.merit *= u8::from(result.case.outcome.proves());
        offered
    };
    tests.into_iter().map(offer).collect()
}

/// The tests that no claim names, the most promising first, and from as many files as there are.
fn unclaimed_promises(
    revision: &IndexedRevision<'_>,
    mut all: Vec<OfferedTest>,
) -> Vec<OfferedTest> {
    let claimed = revision.claims.by_test();
    all.retain(|OfferedTest { test, .. }| {
        !claimed.contains_key(test) && !claimed.contains_key(&TestRef::file(&test.source))
    });
    all.sort_by_key(|offered| Reverse(offered.merit));
    let mut taken_from: HashMap<RepoPath, i64> = HashMap::default();
    let mut wordings = BTreeSet::new();
    let mut ranked = Vec::new();
    for mut offered in all {
        offered.merit *= u8::from(wordings.insert(offered.wording.clone()));
        let rivals = taken_from.entry(offered.test.source.clone()).or_default();
        *rivals += 1;
        let rank = (offered.merit == 0, 2 * *rivals - i64::from(offered.merit));
        ranked.push((rank, offered));
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, offered)| offered).collect()
}
