//! Finds the test that some words mean, and appends a claim on it to the claims file.

use std::{cmp::Reverse, collections::BTreeSet, fs};

use anyhow::{Context, Result, bail, ensure};
use claimgate_git::files;
use claimgate_model::{
    claims::{self, Claim, NewClaim},
    evidence::{RepoPath, TestRef, text::on_one_line},
};
use claimgate_project::{
    guard::has_case,
    outline::{Definition, Mark},
    placement::Index,
};
use rayon::prelude::*;

use super::{
    OfferedTest, ResultsByFile, TestQuery, defined_in, first_of_each, offered_tests,
    search::SearchFit, that_ran, unclaimed_promises, wording,
};
use crate::gate::{Pipeline, revision::IndexedRevision};

pub struct Addition {
    pub test: TestRef,
    pub promise: String,
    pub id: Option<String>,
    pub status: String,
    pub implementation: Vec<String>,
}

pub enum TestChoice {
    Found {
        test: TestRef,
        /// The test's own words, if it has any.
        wording: Option<String>,
    },
    /// The user has to choose.
    Open {
        /// Why, unless nothing was typed.
        problem: Option<String>,
        /// The words to search for.
        words: String,
        /// All tests, the best for those words first.
        tests: Vec<OfferedTest>,
    },
}

impl TestChoice {
    fn of(offered: &OfferedTest) -> Self {
        Self::Found {
            test: offered.test.clone(),
            wording: Some(offered.wording.clone()),
        }
    }

    /// With its own words, if it is among `tests`.
    fn among(tests: &[OfferedTest], test: TestRef) -> Self {
        let own = tests.iter().find(|offered| offered.test == test);
        let wording = own.map(|own| own.wording.clone());
        Self::Found { test, wording }
    }
}

impl Pipeline<'_> {
    /// `typed` is `FILE`, `FILE::CASE` or a few words. With reports, only a name that ran is found.
    pub fn find_test(&self, typed: Option<&str>, reports: &[String]) -> Result<TestChoice> {
        self.project.read_claims()?;
        self.with_results(reports, |revision, results| {
            let Some(typed) = typed else {
                return Ok(TestChoice::Open {
                    problem: None,
                    words: String::new(),
                    tests: unclaimed_promises(revision, offered_tests(revision, results)),
                });
            };
            match (self.as_a_path(revision, typed), results) {
                (None, _) => Ok(by_words(typed, offered_tests(revision, results))),
                (Some(test), None) => Ok(self.as_defined(&revision.index, test)),
                (Some(test), Some(results)) => as_it_ran(&revision.index, test, results),
            }
        })
    }

    /// Nothing is written unless the file reads back with the claim in it.
    pub fn add(&self, addition: Addition) -> Result<NewClaim> {
        let (text, test) = (on_one_line(&addition.promise), addition.test);
        ensure!(
            !text.is_empty(),
            "the promise is empty; say what the test shows"
        );
        let file = &self.project.claims;
        let (path, name) = (files::resolved(&file.on_disk), file.name());
        let _lock = files::lock(&path).with_context(|| format!("{name}: cannot lock it"))?;
        let claims = self.project.read_claims()?;
        let is_the_same = |claim: &&Claim| claim.text == text && claim.tests.contains(&test);
        if let Some(same) = claims.claims.iter().find(is_the_same) {
            bail!("the claim `{}` says that of {test} already", same.id);
        }
        let ids = BTreeSet::from_iter(claims.claims.iter().map(|claim| claim.id.as_str()));
        let claim = NewClaim {
            id: addition.id.unwrap_or_else(|| wording::new_id(&text, &ids)),
            text,
            status: addition.status,
            asks_for_implementation: !claims.reach,
            test,
            implementation: addition.implementation,
        };
        let entry = claim.to_yaml("  ");
        let by_hand =
            || format!("{name}: its layout cannot be kept, so add this by hand:\n{entry}");
        let before = fs::read_to_string(&path).with_context(by_hand)?;
        let after = claim.appended_to(&before).with_context(by_hand)?;
        let read_back = claims::parse(&name, after.trim_start_matches('\u{feff}'))
            .context("the claim was not added")?;
        ensure!(read_back.claims.len() == claims.claims.len() + 1, by_hand());
        files::replace(&path, &after).with_context(|| format!("{name}: cannot write it"))?;
        Ok(claim)
    }

    /// A name that the source does not show is taken where the file may make tests as it runs.
    fn as_defined<'a>(&self, index: &'a Index<'a>, test: TestRef) -> TestChoice {
        let mut tests = defined_in(index, &test.source);
        let case = test.case.clone().unwrap_or_default();
        let is_inherited = || index.selected_tests(&test).is_empty() && has_case(index, &test);
        if !index.other_cases(&test).is_empty()
            && !index.names_an_instance(&test)
            && !is_inherited()
        {
            let problem = format!("{} does not define `{case}`", test.source);
            let is_a_slip = |it: &OfferedTest| {
                let name = it.test.case.as_deref().unwrap_or_default();
                // `Cart.test_a` for `Cart::test_a`, or a subtest without its test.
                strsim::osa_distance(&name.to_lowercase(), &case.to_lowercase()) <= 1
                    || words_of(name).ends_with(&words_of(&case))
            };
            if !may_make_tests(index, &test.source) || tests.iter().any(is_a_slip) {
                rank(&TestQuery::new(&case), &mut tests);
                return TestChoice::Open {
                    problem: Some(format!(
                        "{problem} (if it runs under that name, give `--report`)"
                    )),
                    words: String::new(),
                    tests,
                };
            }
            self.context.note(format!(
                "{problem} in so many words, so see that it runs under that name"
            ));
        }
        TestChoice::among(&tests, test)
    }

    fn as_a_path(&self, revision: &IndexedRevision<'_>, typed: &str) -> Option<TestRef> {
        let (file, case) = match typed.split_once("::") {
            Some((file, case)) => (file, Some(case.trim().to_owned())),
            None => (typed, None),
        };
        let source = self.project.typed_file(&revision.tree.snapshot, file)?;
        Some(TestRef { source, case })
    }
}

/// Whether a file may have tests that are inherited, generated or named while it runs.
fn may_make_tests(index: &Index<'_>, file: &RepoPath) -> bool {
    let is_open =
        |it: &Definition| !it.is_certain || it.has(Mark::Inherits) || it.has(Mark::Generated);
    index.tree().outline(file).ok().is_none_or(|outline| {
        outline.has_errors || outline.has_doc_tests || outline.definitions.iter().any(is_open)
    })
}

/// A title that the source defines may have run with more words, as `adds` does in `adds (memory)`.
fn as_it_ran(index: &Index<'_>, test: TestRef, results: &ResultsByFile<'_>) -> Result<TestChoice> {
    let file = &test.source;
    let results = results
        .get(file)
        .with_context(|| format!("the reports have no result of {file}"))?;
    let mut tests = first_of_each(that_ran(index, file, results));
    if results.iter().any(|it| it.is_selected_by(index, &test)) {
        return Ok(TestChoice::among(&tests, test));
    }
    let case = test.case.as_deref().unwrap_or_default();
    let fits = rank(&TestQuery::new(case), &mut tests);
    let longer = (tests.iter().zip(fits))
        .filter(|(it, fit)| it.is_only_reported && *fit >= SearchFit::Named);
    Ok(match Vec::from_iter(longer)[..] {
        [(only, _)] if index.defines(&test) => TestChoice::of(only),
        _ => TestChoice::Open {
            problem: Some(format!("nothing named `{case}` ran in {file}")),
            words: String::new(),
            tests,
        },
    })
}

/// Puts the best first, and says how each fits, up to the first that does not.
fn rank(query: &TestQuery, tests: &mut Vec<OfferedTest>) -> Vec<SearchFit> {
    let rate = |offered: OfferedTest| (query.rate(&offered), offered);
    let mut rated: Vec<_> = std::mem::take(tests).into_par_iter().map(rate).collect();
    rated.sort_by_key(|(rating, _)| Reverse(*rating));
    let fits = rated
        .iter()
        .map_while(|(rating, _)| Some(rating.as_ref()?.0))
        .collect();
    tests.extend(rated.into_iter().map(|(_, offered)| offered));
    fits
}

/// A test is taken unasked only when it has every word, and no other fits as surely.
fn by_words(typed: &str, mut tests: Vec<OfferedTest>) -> TestChoice {
    let fits = rank(&TestQuery::new(typed), &mut tests);
    let best = fits.first().filter(|fit| **fit > SearchFit::Partly);
    let rivals = &tests[..fits.iter().take_while(|fit| Some(*fit) == best).count()];
    // A test takes in its subtests.
    let names = BTreeSet::from_iter(rivals.iter().map(|offered| &offered.test));
    let is_outermost = |it: &&OfferedTest| {
        it.parent
            .as_ref()
            .is_none_or(|parent| !names.contains(parent))
    };
    let problem = match Vec::from_iter(rivals.iter().filter(is_outermost))[..] {
        [only] => return TestChoice::of(only),
        [] => format!("`{typed}` is no file, and no test has all of these words"),
        ref several => format!("`{typed}` fits {} tests equally well", several.len()),
    };
    TestChoice::Open {
        problem: Some(problem),
        words: typed.into(),
        tests,
    }
}

fn words_of(case: &str) -> Vec<&str> {
    let parts = case.split([':', '.', '/', '#', '>']).map(str::trim);
    parts.filter(|part| !part.is_empty()).collect()
}
