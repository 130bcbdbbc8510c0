//! What a change does to the code, data and settings behind some claims.

use std::{
    collections::{BTreeMap, BTreeSet},
    iter,
    sync::{Arc, OnceLock},
};

use claimgate_model::{
    evidence::{Reaches, RepoPath, TestRef},
    judge::{CaseFate, CodeEdits, EditedTests},
};
use foldhash::{HashMap, HashSet};
use itertools::Itertools;
use rayon::prelude::*;

use super::{
    additions::KnownGrowths,
    affected::affected_tests,
    cases::{CaseFinder, GuardedCase},
    comparison::BatchComparison,
    data::DataFile,
    detection::new_detections,
    differences::{EditWriter, ShownEdit, paired, unmatched},
    digest::{CodeHash, hash_of},
    file_items::ItemRef,
    files::{TreeSide, rules_of},
    flow::CaseSet,
    graph::UsedItem,
    pairing::{CasePair, ClaimedCase, PairKey, claimed_cases},
};
use crate::{outline::HOLE, placement::Index, reach::ReachGraph, tree::Unreadable};

/// A set of cases takes a bit for each at every step of a walk.
const LARGEST_BATCH: usize = 2048;

/// The two sides of a change.
pub struct ChangedProject<'a> {
    /// Of the base, then of the head.
    finders: [CaseFinder<'a>; 2],
    /// The tests of each guarantee, before and after.
    claims: &'a [[&'a [TestRef]; 2]],
    /// The paths that were added, edited or deleted, sorted.
    changed: &'a [RepoPath],
    /// The test files of the guarantees, before and after.
    tests: BTreeSet<&'a RepoPath>,
    /// Of those in the head.
    reaches: OnceLock<Reaches>,
    writer: EditWriter,
    /// The cases of the changed test files, by their syntax.
    newcomers: OnceLock<HashMap<CodeHash, Vec<Arc<GuardedCase>>>>,
}

/// The edits of each pair of cases. Claims that name the same cases share them.
type EditsByPair<'a> = HashMap<PairKey<'a>, Vec<Arc<ShownEdit>>>;

impl<'a> ChangedProject<'a> {
    pub fn new(
        base: &'a Index<'a>,
        head: &'a Index<'a>,
        changed: &'a [RepoPath],
        claims: &'a [[&'a [TestRef]; 2]],
    ) -> Self {
        let finders = [(base, head), (head, base)].map(|(index, other)| {
            let side = TreeSide {
                tree: index.tree(),
                other: other.tree(),
                head: head.tree(),
            };
            CaseFinder::new(side, index)
        });
        let tests = claims.iter().flatten().copied().flatten();
        Self {
            finders,
            claims,
            changed,
            tests: tests.map(|test| &test.source).collect(),
            reaches: OnceLock::new(),
            writer: EditWriter::default(),
            newcomers: OnceLock::new(),
        }
    }

    fn sides(&self) -> [TreeSide<'a>; 2] {
        self.finders.each_ref().map(|finder| finder.side)
    }

    /// Tracing is parallel work, so the first call must come from outside any.
    fn reaches(&self) -> &Reaches {
        let [_, head] = self.sides();
        let tests = || Vec::from_iter(self.tests.iter().copied().filter(|test| head.has(test)));
        self.reaches
            .get_or_init(|| ReachGraph::trace(head.tree, &tests(), None).reaches())
    }

    /// For each claim, what became of its cases.
    pub fn edited_tests(&self) -> Result<Vec<EditedTests>, Unreadable> {
        let [base, head] = self.sides();
        let data = self.changed.par_iter().filter_map(|file| {
            DataFile::at(file, if base.has(file) { base.tree } else { head.tree })
        });
        let data: Vec<DataFile> = data.collect();
        let reaches = || self.reaches();
        let affected = affected_tests([base, head], &self.tests, self.changed, &data, reaches)?;
        let claimed = self.claims.par_iter().map(|&[old, new]| {
            match old != new || old.iter().any(|test| affected.contains(&test.source)) {
                true => claimed_cases(&self.finders, [old, new]),
                false => Ok(Vec::new()),
            }
        });
        let claimed = claimed.collect::<Result<Vec<_>, _>>()?;
        let pairs = claimed.iter().flatten().filter_map(CasePair::of);
        let edits = self.compare(pairs.unique_by(CasePair::key), &data)?;
        let claims = self.claims.iter().zip(&claimed);
        claims
            .map(|([old, new], cases)| self.edits_of_claim(cases, old == new, &edits))
            .collect()
    }

    fn compare<'c>(
        &self,
        pairs: impl Iterator<Item = CasePair<'c>>,
        changed_data: &[DataFile],
    ) -> Result<EditsByPair<'c>, Unreadable> {
        let mut by_folder: BTreeMap<&str, Vec<CasePair<'_>>> = BTreeMap::new();
        for pair in pairs {
            let folder = pair.cases[0].path().folder();
            by_folder.entry(folder).or_default().push(pair);
        }
        let batches = Vec::from_iter(
            by_folder
                .values()
                .flat_map(|pairs| pairs.chunks(LARGEST_BATCH)),
        );
        let growths = &KnownGrowths::default();
        let compared = batches.par_iter().map(|pairs| {
            let batch = BatchComparison {
                sides: self.sides(),
                pairs,
                changed_data,
                writer: &self.writer,
                growths,
            };
            batch.edits()
        });
        let mut all = EditsByPair::default();
        for (pairs, edits) in batches.iter().zip(compared.collect::<Result<Vec<_>, _>>()?) {
            for (edit, cases) in edits {
                let edit = Arc::new(edit);
                for pair in cases.ones().map(|case| pairs[case].key()) {
                    all.entry(pair).or_default().push(Arc::clone(&edit));
                }
            }
        }
        Ok(all)
    }

    fn edits_of_claim<'c>(
        &self,
        cases: &'c [ClaimedCase<'_>],
        keeps_its_tests: bool,
        edits: &EditsByPair<'c>,
    ) -> Result<EditedTests, Unreadable> {
        let (mut fates, mut shown, mut seen) = (Vec::new(), Vec::new(), HashSet::default());
        for case in cases {
            if let Some(pair) = CasePair::of(case) {
                let Some(edits) = edits.get(&pair.key()) else {
                    let fate = self.fate_of_unedited(pair.cases, case.is_narrowed)?;
                    fates.extend(fate.map(|fate| (self.finders[0].test_of(&case.old), fate)));
                    continue;
                };
                let unseen = edits.iter().filter(|edit| seen.insert(Arc::as_ptr(edit)));
                shown.extend(unseen.map(|edit| ShownEdit::clone(edit)));
            }
            let mut fate = self.fate_of(&case.old, case.new.as_deref())?;
            if fate == CaseFate::Gone {
                shown.extend(self.writer.between(case.old.own.as_ref(), None));
            }
            // The name of a deleted case may fit an older `'%s'` case too, which is no edit of it.
            if let (CaseFate::EditedAs(_), Some(new)) = (&fate, &case.new)
                && let (Some(gone), Some(fitting)) = (&case.old.own, &new.own)
                && keeps_its_tests
                && new.pattern.contains(HOLE)
                && self.finders[0].has(new)?
            {
                fate = self.fate_of(&case.old, None)?;
                self.writer.show_apart(&mut shown, gone, fitting);
            }
            fates.push((self.finders[0].test_of(&case.old), fate));
        }
        Ok(EditedTests {
            cases: fates,
            edits: gathered(shown),
        })
    }

    /// The same words in another file may test another package. They stand for the old case only
    /// when it has moved: it is gone from its place, and they are new in theirs.
    fn fate_of_unedited(
        &self,
        [old, new]: [&GuardedCase; 2],
        is_narrowed: bool,
    ) -> Result<Option<CaseFate>, Unreadable> {
        let [base, head] = &self.finders;
        let is_on_both_sides = |case: &GuardedCase, other: &CaseFinder<'_>| {
            let mut files = case.own.iter().map(ItemRef::file).chain([case.path()]);
            let is_untouched = files.all(|file| self.changed.binary_search(file).is_err());
            Ok(is_untouched || other.has_as_it_is(case)?)
        };
        Ok(if (old.path(), &old.name) == (new.path(), &new.name) {
            is_narrowed.then_some(CaseFate::NoLongerNamed)
        } else if is_on_both_sides(old, head)? {
            Some(CaseFate::NoLongerNamed)
        } else if is_on_both_sides(new, base)? {
            Some(CaseFate::Gone)
        } else {
            is_narrowed.then(|| CaseFate::MovedTo(head.test_of(new)))
        })
    }

    fn fate_of(
        &self,
        old: &GuardedCase,
        new: Option<&GuardedCase>,
    ) -> Result<CaseFate, Unreadable> {
        let head = &self.finders[1];
        Ok(match new {
            Some(new) if (new.path(), &new.name) == (old.path(), &old.name) => CaseFate::Edited,
            _ if head.has(old)? => CaseFate::NoLongerNamed,
            Some(new) => CaseFate::EditedAs(head.test_of(new)),
            None => match self.newcomer_like(old) {
                Some(twin) => CaseFate::MovedTo(head.test_of(twin)),
                None => CaseFate::Gone,
            },
        })
    }

    /// A case of a changed file that has this one's code. It only serves a hint.
    fn newcomer_like(&self, case: &GuardedCase) -> Option<&GuardedCase> {
        let head = &self.finders[1];
        let newcomers = self.newcomers.get_or_init(|| {
            let (side, tree) = (head.side, head.side.tree);
            let may_have_tests = |&file: &&RepoPath| {
                side.has(file)
                    && rules_of(file).is_some()
                    && (tree.role(file).is_test_side() || file == case.path())
            };
            let files = Vec::from_iter(self.changed.iter().filter(may_have_tests).take(100));
            let files = tree.in_parallel(&files, |file| head.of_file(file));
            let cases = files.iter().flatten().flat_map(|file| file.written.clone());
            let cases =
                cases.filter(|case| !matches!(self.finders[0].has_as_it_is(case), Ok(true)));
            let by_syntax = cases.filter_map(|case| Some((case.syntax()?, case)));
            HashMap::from_iter(by_syntax.into_group_map())
        });
        // Packages may have the same test, and the one with the nearest path is this one's.
        let likeness = |twin: &&Arc<GuardedCase>| {
            let paths = iter::zip(twin.path().as_str().bytes(), case.path().as_str().bytes());
            paths.take_while(|(one, other)| one == other).count()
        };
        let twins = newcomers.get(&case.syntax()?)?.iter().take(100);
        twins.max_by_key(likeness).map(|twin| &**twin)
    }

    /// The edits of the runner settings that apply to the tests.
    pub fn runner_settings(&self) -> Result<CodeEdits, Unreadable> {
        let by_neighbourhood = |test: &&'a RepoPath| ((test.folder(), test.extension()), *test);
        let samples = BTreeMap::from_iter(self.tests.iter().map(by_neighbourhood));
        let mut shown = Vec::new();
        for test in samples.into_values() {
            let [base, head] = self.sides().map(|side| side.implicit_loads(test));
            let [before, after] = [base?, head?].map(|loads| {
                let used = |item: &ItemRef| UsedItem {
                    item: item.clone(),
                    cases: CaseSet::from_iter([0]),
                    is_compared: true,
                };
                Vec::from_iter(loads.settings.iter().map(used))
            });
            // The same words in another file may be ones that the runner does not read.
            let in_its_file =
                |item: &ItemRef| hash_of([item.file().as_str().as_bytes(), &item.identity]);
            for pair in paired(unmatched([&before, &after], &in_its_file), &[]) {
                shown.extend(self.writer.between(pair.old.as_ref(), pair.new.as_ref()));
            }
        }
        Ok(gathered(shown))
    }

    /// The edits of files that are guarded whole.
    pub fn whole_files(&self, files: &[&RepoPath]) -> Result<CodeEdits, Unreadable> {
        let mut shown = Vec::new();
        for file in files {
            let [old, new] = self.sides().map(|side| side.whole_file(file));
            shown.extend(self.writer.between(old?.as_ref(), new?.as_ref()));
        }
        Ok(gathered(shown))
    }

    /// Where production code that the tests reach starts to ask whether a test is running.
    pub fn test_detections(&self) -> Result<CodeEdits, Unreadable> {
        let is_reached = |file: &RepoPath| self.reaches().values().any(|reach| reach.holds(file));
        new_detections(self.sides(), self.changed, &is_reached)
    }
}

/// Each edit once, in the order of the files.
fn gathered(shown: Vec<ShownEdit>) -> CodeEdits {
    let became = BTreeSet::from_iter(shown.iter().map(|shown| shown.became));
    let mut seen = HashSet::default();
    let mut edits = Vec::from_iter(shown.into_iter().map(|shown| shown.edit));
    edits.retain(|edit| seen.insert(Arc::as_ptr(edit)));
    edits.sort_by_cached_key(|edit| (edit.changed_lines() == 0, edit.file.clone(), edit.line));
    CodeEdits {
        edits,
        became: hex::encode(hash_of(became)),
    }
}
