//! Which run of a test counts. Nothing else in Claimgate decides this.
//!
//! The later run counts: that of the later commit, and on one commit the later CI run and attempt,
//! or the later time where one is not from CI. Between shards of one attempt a failure wins, then
//! a pass. But a run that shows less gives way: a pass of fewer tests of the same file, and any run
//! that does not repair a failure of the same tree. Between a checkout and the ledger branch, a run
//! of the very code at hand comes before all that.

use std::{
    cmp::{Ordering, Reverse},
    mem::discriminant,
    sync::Arc,
};

use itertools::Itertools;
use jiff::SignedDuration;

use super::line::LedgerLine;
use crate::evidence::{Execution, Outcome, Snapshot, TestedTrees};

/// For how many days of commits a merge keeps a job's last pass beside a later one of another job.
/// Without an end, each job that was ever renamed would leave a row for every test.
const DAYS_OF_OTHER_PASSES: i64 = 30;

/// The one meaning of "later".
pub fn is_later(run: &Execution, other: &Execution) -> bool {
    chronology(run, other).is_gt()
}

/// A total order among runs from CI, and among the others. It is not transitive across the two.
fn chronology(run: &Execution, other: &Execution) -> Ordering {
    let on_one_commit = match (&run.run, &other.run) {
        (Some(ours), Some(theirs)) => ours.order().cmp(&theirs.order()),
        _ => run.at.cmp(&other.at),
    };
    (run.code.committed_at.cmp(&other.code.committed_at))
        .then(on_one_commit)
        .then_with(|| shard_rank(run).cmp(&shard_rank(other)))
        .then(run.at.cmp(&other.at))
}

/// A failure, then a pass, then the result that shows more.
fn shard_rank(run: &Execution) -> impl Ord + use<> {
    (run.outcome.weight(), tests(run), Reverse(run.skipped()))
}

fn tests(run: &Execution) -> Option<usize> {
    Some(run.details.cases.as_ref()?.tests)
}

fn instances(run: &Execution) -> Option<usize> {
    Some(run.details.cases.as_ref()?.all_instances())
}

/// Whether `run` was made where `failure` was: in the variants that failed, and between CI runs in
/// the same workflow and job.
pub fn reruns(run: &Execution, failure: &Execution) -> bool {
    let recorders = run.recorder().zip(failure.recorder());
    let ran = |name| run.variants().get(name).map_or(0, |counts| counts.ran);
    recorders.is_none_or(|(ours, theirs)| ours == theirs)
        && failure
            .variants()
            .iter()
            .all(|(name, then)| then.failed == 0 || ran(name) >= then.ran)
}

/// Whether recording `run` leaves `failure` no row of its own. A job that always skips a test must
/// not become the only one that can repair a local failure.
pub fn takes_the_place_of(run: &Execution, failure: &Execution) -> bool {
    reruns(run, failure) && (run.outcome != Outcome::Skip || run.recorder() == failure.recorder())
}

fn repairs(run: &Execution, failure: &Execution) -> bool {
    run.outcome.proves() && reruns(run, failure) && !shows_less(run, failure)
}

fn is_a_later_repair(run: &LedgerLine, failure: &LedgerLine) -> bool {
    repairs(run, failure) && line_order(run, failure).is_gt()
}

/// Whether a pass ran on `code`, or was recorded over a failure, as a fix is. Any other says nothing
/// about a failure of that code, which comes back when the change is reverted.
fn speaks_of(pass: &Execution, code: TestedTrees<'_>) -> bool {
    pass.ran_on(code) || pass.details.failure.is_some()
}

/// Whether `run` shows too little to take the place of `earlier`.
pub fn shows_less(run: &Execution, earlier: &Execution) -> bool {
    let has_fewer = |count: fn(&Execution) -> Option<usize>| {
        let counts = count(run).zip(count(earlier));
        !run.details.complete && counts.is_some_and(|(now, then)| now < then)
    };
    let failed_here = earlier.outcome.is_failure() && earlier.failed_on(run.code.trees());
    match run.outcome {
        Outcome::Pass if failed_here => {
            has_fewer(tests) || has_fewer(instances) || run.skipped() > earlier.skipped()
        }
        Outcome::Pass => run.digest == earlier.digest && has_fewer(tests),
        Outcome::Skip => failed_here,
        Outcome::Fail | Outcome::Timeout | Outcome::Error => false,
    }
}

/// In a checkout the run in hand is the later one, unless `stored` is a shard that outranks it.
pub fn stays_as_a_shard(stored: &Execution, in_hand: &Execution) -> bool {
    stored.is_from(in_hand.run.as_ref()) && shard_rank(stored) > shard_rank(in_hand)
}

/// What a ledger keeps for one test in one environment.
#[derive(Clone, Debug, Default)]
pub struct RowHistory {
    pub counted: Option<LedgerLine>,
    /// Doubts, and runs that a later merge may need, the oldest first.
    pub others: Vec<LedgerLine>,
}

impl RowHistory {
    /// The result depends on the set of `lines` alone, not on their order.
    pub fn of(lines: Vec<LedgerLine>) -> Self {
        let mut others = match lines.len() {
            0 | 1 => lines,
            _ => oldest_first(without_superseded(lines)),
        };
        let counted = position_of_counted(&others).map(|position| others.remove(position));
        others.shrink_to_fit();
        Self { counted, others }
    }

    pub fn merged(&self, other: &Self) -> Self {
        Self::of(self.lines().chain(other.lines()).cloned().collect())
    }

    /// What recording leaves: the recorded run, whatever its dates, and the failures of its tree
    /// that it does not answer. A doubt alone takes no run's place.
    pub fn replaced_by(&self, recorded: &Self) -> Self {
        let Some(code) = recorded.counted().map(|run| run.code.trees()) else {
            return self.merged(recorded);
        };
        let is_answered = |old: &&LedgerLine| {
            let is_its_rerun = |run: &LedgerLine| {
                // A pass from before a failure says nothing about it.
                let is_too_old = run.outcome.proves() && run.at < old.at;
                !is_a_doubt(run) && takes_the_place_of(run, old) && !is_too_old
            };
            recorded.lines().any(is_its_rerun)
        };
        let kept = self.unsettled_on(code).filter(|old| !is_answered(old));
        Self::of(recorded.lines().chain(kept).cloned().collect())
    }

    /// The ledger branch follows the default branch, so its later dates must not bury what was
    /// recorded for the code in `snapshot`.
    pub fn closest_to(&self, snapshot: &Snapshot, other: &Self) -> Self {
        let (closer, farther) = match (self.counted(), other.counted()) {
            (Some(ours), Some(theirs)) if is_closer(ours, theirs, snapshot) => (self, other),
            (Some(ours), Some(theirs)) if is_closer(theirs, ours, snapshot) => (other, self),
            _ => return self.merged(other),
        };
        let code = snapshot.trees();
        // A job that leaves a log behind is farther from the code than the failure that it repairs.
        let its_repairs = farther.lines().filter(|run| {
            let mut failures = closer.unsettled_on(code);
            run.ran_on(code)
                && run.code.has_the_inputs_of(snapshot)
                && failures.any(|failure| is_a_later_repair(run, failure))
        });
        let kept = farther.unsettled_on(code).chain(its_repairs);
        Self::of(closer.lines().chain(kept).cloned().collect())
    }

    /// The doubts and failures that no later run has repaired.
    pub fn unsettled(&self) -> impl Iterator<Item = &LedgerLine> {
        self.lines().filter(|line| {
            let is_its_repair = |run| is_a_later_repair(run, line);
            (is_a_doubt(line) || line.has_failed()) && !self.lines().any(is_its_repair)
        })
    }

    /// The run whose failure `row` inherits: its own job's of its tree, or else the one that counts.
    pub fn followed_by(&self, row: &Execution) -> Option<&Execution> {
        let failures = self.unsettled_on(row.code.trees());
        let own = failures.filter(|old| !is_a_doubt(old) && takes_the_place_of(row, old));
        let own = own.max_by(|one, other| line_order(one, other));
        own.or(self.counted.as_ref()).map(|line| &**line)
    }

    fn unsettled_on(&self, code: TestedTrees<'_>) -> impl Iterator<Item = &LedgerLine> {
        self.lines().filter(move |line| {
            let is_its_repair = |run| is_a_later_repair(run, line) && speaks_of(run, code);
            line.failed_on(code) && !self.lines().any(is_its_repair)
        })
    }

    pub fn counted(&self) -> Option<&Arc<Execution>> {
        self.counted.as_ref().map(|line| &line.execution)
    }

    pub fn lines(&self) -> impl Iterator<Item = &LedgerLine> {
        self.counted.iter().chain(&self.others)
    }
}

/// The last run that does not give way, unless a failure of its tree is still open.
fn position_of_counted(oldest_first: &[LedgerLine]) -> Option<usize> {
    let numbered = oldest_first.iter().enumerate();
    let mut runs = numbered.filter(|(_, line)| !is_a_doubt(line));
    let (position, last) =
        runs.clone()
            .reduce(|earlier, run| match shows_less(run.1, earlier.1) {
                true => earlier,
                false => run,
            })?;
    if last.has_failed() || last.outcome.is_failure() {
        return Some(position);
    }
    let code = last.code.trees();
    let may_repair = |run: &&LedgerLine| !last.outcome.proves() || speaks_of(run, code);
    let open = runs.rfind(|(at, failure)| {
        let mut later = oldest_first[at + 1..].iter().filter(may_repair);
        failure.failed_on(code) && !later.any(|run| repairs(run, failure))
    });
    Some(open.map_or(position, |(at, _)| at))
}

fn is_a_doubt(line: &LedgerLine) -> bool {
    line.details.doubt.is_some()
}

/// Text breaks the last ties, so that every merge picks the same line.
fn line_order(one: &LedgerLine, other: &LedgerLine) -> Ordering {
    chronology(one, other).then_with(|| one.text().cmp(&other.text()))
}

/// "Shows less" is no order, so a merge cannot keep just the winner. It drops a line only for a
/// later one of its kind that shows as much. That relation is transitive, which makes merging
/// commutative, associative and idempotent.
fn supersedes(line: &LedgerLine, old: &LedgerLine) -> bool {
    let is_comparable =
        line.run.is_some() == old.run.is_some() || line.code.committed_at != old.code.committed_at;
    let is_in_its_place = || line.recorder() == old.recorder() && has_the_variants_of(line, old);
    let is_of_a_later_commit = line.code.committed_at > old.code.committed_at;
    let is_of_its_kind = match (&line.details.doubt, &old.details.doubt) {
        (Some(doubt), Some(older)) => {
            is_of_a_later_commit
                || (is_in_its_place() && discriminant(doubt) == discriminant(older))
        }
        // On its own commit, whether a pass settles a doubt is decided when judging.
        (None, Some(_)) => line.outcome.proves() && is_of_a_later_commit,
        (Some(_), None) => false,
        (None, None) => match old.outcome {
            // Recording has put this skip in the place of a failure.
            Outcome::Skip if old.leaves_its_tree_failing() => {
                let is_as_bad = line.outcome.is_failure()
                    || (line.outcome == Outcome::Skip && line.leaves_its_tree_failing());
                is_as_bad && is_in_its_place()
            }
            Outcome::Skip => true,
            // A pass that followed a failure has to stay for as long as that failure does.
            Outcome::Pass if old.details.failure.is_some() => {
                line.outcome.proves() && line.details.failure.is_some() && is_in_its_place()
            }
            Outcome::Pass if old.details.trial.is_some() => line.outcome.proves(),
            // It may repair a failure of its job that it has not seen.
            Outcome::Pass => {
                line.outcome.proves() && (is_in_its_place() || is_of_much_later_code(line, old))
            }
            _ => line.outcome.is_failure() && is_in_its_place(),
        },
    };
    is_comparable && is_of_its_kind && tests(line) >= tests(old) && line_order(line, old).is_ge()
}

fn is_of_much_later_code(line: &LedgerLine, old: &LedgerLine) -> bool {
    let kept_for = SignedDuration::from_hours(24 * DAYS_OF_OTHER_PASSES);
    match (line.code.committed_at, old.code.committed_at) {
        (Some(now), Some(then)) => now.duration_since(then) > kept_for,
        (now, _) => now.is_some(),
    }
}

/// Whether it ran as much in each variant, and failed in each where `old` did.
fn has_the_variants_of(line: &LedgerLine, old: &LedgerLine) -> bool {
    old.variants().iter().all(|(name, then)| {
        let now = line.variants().get(name);
        now.is_some_and(|now| now.ran >= then.ran && (now.failed > 0 || then.failed == 0))
    })
}

fn without_superseded(lines: Vec<LedgerLine>) -> Vec<LedgerLine> {
    let mut kept: Vec<LedgerLine> = Vec::new();
    for line in lines {
        if !kept.iter().any(|later| supersedes(later, &line)) {
            kept.retain(|old| !supersedes(&line, old));
            kept.push(line);
        }
    }
    kept
}

/// Sorts the runs from CI and the others apart, then interleaves them.
fn oldest_first(mut lines: Vec<LedgerLine>) -> Vec<LedgerLine> {
    let mut from_ci: Vec<LedgerLine> = lines.extract_if(.., |line| line.run.is_some()).collect();
    from_ci.sort_by(line_order);
    lines.sort_by(line_order);
    let interleaved = lines
        .into_iter()
        .merge_by(from_ci, |line, ci| is_later(ci, line));
    interleaved.collect()
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Closeness {
    OtherCode,
    SameInputs,
    SameTree,
}

fn closeness(run: &Execution, snapshot: &Snapshot) -> Closeness {
    if run.code.is_exactly(snapshot) {
        Closeness::SameTree
    } else if !run.code.has_the_inputs_of(snapshot) {
        Closeness::OtherCode
    } else if run.code.dirty.is_some() && !run.outcome.proves() {
        // A stray file in CI must not hide bad news about these inputs.
        Closeness::SameTree
    } else {
        Closeness::SameInputs
    }
}

/// Only a run of the very tree outranks a later failure or skip.
fn is_closer(run: &Execution, other: &Execution, snapshot: &Snapshot) -> bool {
    let ours = closeness(run, snapshot);
    let hides_bad_news = !other.outcome.proves() && is_later(other, run);
    ours > closeness(other, snapshot) && (ours == Closeness::SameTree || !hides_bad_news)
}
