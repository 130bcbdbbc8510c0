//! Combines the repeats of a case: retries, shards, variants, and tests that share a name.

use std::{collections::BTreeMap, sync::LazyLock};

use claimgate_model::evidence::{Outcome, Replays, RepoPath, Symptom, TestRef, text::ForeignText};
use claimgate_reports::model::{CaseNote, RecordKind, ReportCase};

use super::{
    index::Index,
    placed::{Attributed, ReportShare},
};
use crate::runner::{CaseName, CaseNaming, NameSegment, PlacedCase};

static NOT_A_PASS: LazyLock<CaseNote> = LazyLock::new(|| {
    let message = ForeignText::nonempty(
        "it is a todo or an expected failure, or this runner ran none of the file's tests",
    );
    CaseNote {
        symptom: Symptom {
            message,
            ..Symptom::default()
        },
        ..CaseNote::default()
    }
});

const ONE_ATTEMPT: Replays = Replays {
    attempts: 1,
    matched: 1,
};

/// One case of one file, with its repeats combined.
#[derive(Clone)]
pub struct Resolved<'a> {
    pub case: ReportCase<'a>,
    pub parts: Vec<NameSegment<'a>>,
    /// How its file was found.
    pub basis: &'static str,
    pub replays: Option<Replays>,
    /// It has subtests, which are counted in its place.
    pub is_parent: bool,
    /// It may lie in other groups than `parts` show.
    pub is_uncertain: bool,
    /// Its outcome in each browser or target framework.
    pub variants: Vec<(&'a str, Outcome)>,
    /// The position of its report in the run.
    pub(super) report: usize,
    /// Its report shows a failed attempt as a bare case, so a repeated pass is a flaky one.
    hides_attempts: bool,
}

/// The cases of one report, file by file.
pub fn resolve<'a>(
    index: &Index<'_>,
    attributed: &'a Attributed,
) -> BTreeMap<&'a RepoPath, Vec<Resolved<'a>>> {
    let mut by_file: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for placed in &attributed.placed {
        for file in placed.placement.target.credited() {
            by_file.entry(file).or_default().push(ReportShare {
                position: 0,
                report: &attributed.report,
                placed,
            });
        }
    }
    let files = by_file.into_iter();
    files
        .map(|(file, shares)| (file, combine(index, file, named(index, file, &shares))))
        .collect()
}

/// Each case of these shares, named as the file's runner names it.
pub(super) fn named<'a>(
    index: &Index<'_>,
    file: &RepoPath,
    shares: &[ReportShare<'a>],
) -> Vec<Resolved<'a>> {
    let naming = index.naming(file);
    let mut results = Vec::new();
    for share in shares {
        let cases = share.cases();
        results.extend(cases.map(|case| Resolved::by(naming, index, file, share, case)));
    }
    results
}

/// Each case once, sorted by name.
pub(super) fn combine<'a>(
    index: &Index<'_>,
    file: &RepoPath,
    mut results: Vec<Resolved<'a>>,
) -> Vec<Resolved<'a>> {
    let retries = index.repository.settings.repeats_are_retries;
    results.sort_by(|one, other| one.order().cmp(&other.order()));
    // Two suites of one report may be shards, unless the source has the same `describe` twice.
    let are_of_one_run = |one: &Resolved<'a>, other: &Resolved<'a>| {
        one.report == other.report
            && one.is_of_the_same_variant(other)
            && (one.case.suite == other.case.suite
                || index.declarations(file).count(&one.parts) > 1)
    };
    merge(&mut results, are_of_one_run, |first, later| {
        let is_a_repeat = first.case.suite == later.case.suite;
        first.case.flaky |= is_a_repeat && first.hides_attempts && first.case.outcome.proves();
        decides_within_a_suite(first, later, retries)
    });
    merge(
        &mut results,
        Resolved::is_of_the_same_variant,
        |first, other| other.rank(retries) > first.rank(retries),
    );
    for result in results.iter_mut().filter(|it| !it.case.variant.is_empty()) {
        result.variants = vec![(result.case.variant, result.case.outcome)];
    }
    // A pass in one browser is no retry of a failure in another.
    merge(&mut results, Resolved::is_the_same_case, |first, other| {
        other.rank(false) > first.rank(false)
    });
    mark_parents(&mut results);
    drop_skips_of_other_shards(&mut results);
    results
}

/// Merges neighbours that are repeats. `later_decides` says whose outcome stands.
fn merge<'a>(
    results: &mut Vec<Resolved<'a>>,
    are_repeats: impl Fn(&Resolved<'a>, &Resolved<'a>) -> bool,
    later_decides: impl Fn(&mut Resolved<'a>, &Resolved<'a>) -> bool,
) {
    results.dedup_by(|later, first| {
        let is_a_repeat = are_repeats(first, later);
        if is_a_repeat {
            if later_decides(first, later) {
                std::mem::swap(first, later);
            }
            first.variants.append(&mut later.variants);
            first.absorb(later);
        }
        is_a_repeat
    });
}

/// In one suite a pass and a skip are two tests of one name, and neither is a pass. But where
/// repeats are retries, a pass decides over what came before it: TestNG shows a failed attempt as
/// a skip.
fn decides_within_a_suite(first: &mut Resolved<'_>, later: &Resolved<'_>, retries: bool) -> bool {
    let (before, after) = (first.case.outcome, later.case.outcome);
    if retries && after.proves() && !before.proves() {
        first.case.flaky = true;
        return true;
    }
    let weight = |outcome: Outcome| (outcome.is_failure(), outcome == Outcome::Skip);
    weight(after) > weight(before)
}

fn mark_parents(results: &mut [Resolved<'_>]) {
    for position in 1..results.len() {
        let (outer, inner) = (&results[position - 1], &results[position]);
        let encloses =
            inner.parts.len() > outer.parts.len() && inner.parts.starts_with(&outer.parts);
        results[position - 1].is_parent |= encloses && outer.case.role == RecordKind::Test;
    }
}

/// A module or group that one shard skipped whole has run when another shard has its cases.
fn drop_skips_of_other_shards(results: &mut Vec<Resolved<'_>>) {
    let ran_elsewhere = |(position, skip): &(usize, &Resolved<'_>)| {
        let is_whole = skip.parts.is_empty() || skip.case.role == RecordKind::Whole;
        let later = results[position + 1..].iter();
        let mut inside = later.take_while(|other| other.parts.starts_with(&skip.parts));
        is_whole
            && skip.case.outcome == Outcome::Skip
            && inside.any(|other| {
                other.report != skip.report && other.case.outcome.proves() && !other.is_parent
            })
    };
    let dropped = results.iter().enumerate().filter(ran_elsewhere);
    let dropped = Vec::from_iter(dropped.map(|(position, _)| position));
    let mut positions = 0..;
    results.retain(|_| {
        positions
            .next()
            .is_some_and(|at| dropped.binary_search(&at).is_err())
    });
}

impl<'a> Resolved<'a> {
    /// A case, named as it would be in this file.
    pub(super) fn named(
        index: &Index<'_>,
        file: &RepoPath,
        share: &ReportShare<'a>,
        case: ReportCase<'a>,
    ) -> Self {
        Self::by(index.naming(file), index, file, share, case)
    }

    fn by(
        naming: &CaseNaming,
        index: &Index<'_>,
        file: &RepoPath,
        share: &ReportShare<'a>,
        mut case: ReportCase<'a>,
    ) -> Self {
        let placed = PlacedCase {
            file,
            report: share.report,
            case,
            placement: &share.placed.placement,
        };
        let mut name = (naming.name)(&index.repository, &placed);
        if case.name.is_empty() && name.parts.last().is_some_and(|own| own.instance.is_empty()) {
            if !case.outcome.proves() {
                name = CaseName::whole_file();
            } else if !index.repository.declared(file).is_empty() {
                // A pass with no name shows nothing about tests that have one.
                name.role = RecordKind::Group;
            }
        }
        let replays = case.note.and_then(|note| note.replays);
        if name.role != RecordKind::Test {
            case.role = name.role;
        }
        if name.not_a_pass && case.outcome.proves() {
            case.outcome = Outcome::Skip;
            case.note = Some(&*NOT_A_PASS);
        }
        Self {
            case,
            parts: name.parts,
            basis: share.placed.placement.basis,
            replays,
            is_parent: case.role == RecordKind::Group,
            is_uncertain: name.is_uncertain,
            variants: Vec::new(),
            report: share.position,
            hides_attempts: share.report.dialect.hides_attempts,
        }
    }

    pub fn shown(&self, index: &Index<'_>, file: &RepoPath) -> ForeignText {
        let shown = ForeignText::nonempty(&index.style(file).show(&self.parts));
        shown.unwrap_or_else(|| ForeignText::new("(the whole file)"))
    }

    /// Whether a claim on a test of its file takes this result in.
    pub fn is_selected_by(&self, index: &Index<'_>, test: &TestRef) -> bool {
        let (file, Some(case)) = (&test.source, &test.case) else {
            return true;
        };
        let selector = index.selector(file, case);
        index.style(file).selects(&self.parts, &selector).is_some()
    }

    /// The name that all instances of one test share.
    pub(super) fn bases(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().map(|part| &*part.base)
    }

    /// Brings repeats together. A stable sort keeps those of one suite in the order they ran.
    fn order(&self) -> impl Ord + use<'_, 'a> {
        let ReportCase {
            role,
            variant,
            suite,
            ..
        } = self.case;
        (&self.parts, role as u8, variant, self.report, suite)
    }

    /// The order of reports must not matter, so even equal outcomes are ranked.
    fn rank(&self, a_pass_wins: bool) -> impl Ord + use<'a> {
        let case = self.case;
        let symptom = case.note.map(|note| &note.symptom);
        let wins = a_pass_wins && case.outcome.proves();
        (wins, case.outcome.weight(), symptom, case.millis)
    }

    fn is_the_same_case(&self, other: &Self) -> bool {
        self.parts == other.parts && self.case.role == other.case.role
    }

    fn is_of_the_same_variant(&self, other: &Self) -> bool {
        self.is_the_same_case(other) && self.case.variant == other.case.variant
    }

    /// Takes in a repeat whose outcome does not stand.
    fn absorb(&mut self, other: &Self) {
        let (own, others) = (self.case, other.case);
        if own.outcome.is_failure() && others.outcome.is_failure() {
            let mut replays = self.replays.unwrap_or(ONE_ATTEMPT);
            let more = other.replays.unwrap_or(ONE_ATTEMPT);
            replays.attempts += more.attempts;
            if own.note.map(|note| &note.symptom) == others.note.map(|note| &note.symptom) {
                replays.matched += more.matched;
            }
            self.replays = Some(replays);
        }
        let has_failed = own.flaky || others.flaky || others.outcome.is_failure();
        self.case.flaky = has_failed && own.outcome.proves();
        self.is_uncertain |= other.is_uncertain;
    }
}
