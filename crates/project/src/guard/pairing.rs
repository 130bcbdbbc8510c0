//! Which case of the base became which of the head.

use std::{collections::VecDeque, hash::Hash, sync::Arc};

use claimgate_model::evidence::{TestRef, text::pattern};
use foldhash::{HashMap, HashSet};

use super::cases::{CaseFinder, GuardedCase};
use crate::tree::Unreadable;

/// A case that a claim named in the base, and what stands for it in the head.
pub struct ClaimedCase<'a> {
    pub old: Arc<GuardedCase>,
    pub new: Option<Arc<GuardedCase>>,
    /// The claim names more than this one case.
    pub with_factories: bool,
    /// The name of the one instance of it that the claim names.
    pub instance: Option<&'a str>,
}

/// A claimed case that both sides have.
pub struct CasePair<'a> {
    pub cases: [&'a GuardedCase; 2],
    pub with_factories: bool,
    pub instance: Option<&'a str>,
}

/// The same for two claims that ask the same of one pair of cases.
pub type PairKey<'a> = ([*const GuardedCase; 2], bool, Option<&'a str>);

impl<'a> CasePair<'a> {
    pub fn of(case: &'a ClaimedCase<'_>) -> Option<Self> {
        Some(Self {
            cases: [&case.old, case.new.as_ref()?],
            with_factories: case.with_factories,
            instance: case.instance,
        })
    }

    pub fn key(&self) -> PairKey<'a> {
        let addresses = self.cases.map(std::ptr::from_ref);
        (addresses, self.with_factories, self.instance)
    }
}

/// The cases of a claim, from its tests before and after.
pub fn claimed_cases<'a>(
    [base, head]: &[CaseFinder<'_>; 2],
    [old, new]: [&'a [TestRef]; 2],
) -> Result<Vec<ClaimedCase<'a>>, Unreadable> {
    let (mut claimed, mut seen) = (Vec::new(), HashSet::default());
    let (mut guesses, mut instances) = (Vec::new(), Vec::new());
    for test in old {
        let named = base.named_by(test)?;
        let instance = instance_in(test).filter(|_| named.is_an_instance);
        guesses.extend(named.is_a_guess.then_some(test));
        instances.extend(named.is_an_instance.then_some(test));
        for case in named.cases {
            if seen.insert(Arc::as_ptr(&case)) {
                claimed.push(ClaimedCase {
                    old: case,
                    new: None,
                    with_factories: !named.is_one_case,
                    instance,
                });
            }
        }
    }
    let before = Vec::from_iter(claimed.iter().map(|case| Arc::clone(&case.old)));
    let names_before = HashSet::from_iter(before.iter().map(|case| (case.path(), &case.name)));
    let mut after = Vec::new();
    for test in new {
        let named = head.named_by(test)?;
        // A guess, or one instance, stands only for the same name: another may select less.
        let has_its_name = |was: &TestRef| was.case == test.case;
        let stands = if named.is_a_guess {
            guesses
                .iter()
                .any(|was| test.case.is_none() || has_its_name(was))
        } else if named.is_an_instance {
            let is_gone = |was: &TestRef| {
                head.named_by(was)
                    .is_ok_and(|it| it.is_a_guess || it.cases.is_empty())
            };
            let is_its_old_name =
                |&was: &&TestRef| arguments(was) == arguments(test) && is_gone(was);
            old.iter().any(has_its_name) || instances.iter().any(is_its_old_name)
        } else {
            true
        };
        if stands {
            // A claim that is widened from a subtest to its test still names that subtest.
            let inner = named.inner.into_iter();
            let inner = inner.filter(|case| names_before.contains(&(case.path(), &case.name)));
            let cases = named.cases.into_iter().chain(inner);
            after.extend(cases.filter(|case| seen.insert(Arc::as_ptr(case))));
        }
    }
    for (case, successor) in claimed.iter_mut().zip(successors(&before, &after)) {
        case.new = successor.map(|position| Arc::clone(&after[position]));
    }
    Ok(claimed)
}

/// The `[eur]` of `test_once[eur]`, or the `/eur/cents` of `TestOnce/eur/cents`.
fn arguments(test: &TestRef) -> Option<&str> {
    let case = test.case.as_deref()?;
    let start = pattern!(r"[\[(/]| with data set ").find(case);
    Some(&case[start.map_or(0, |found| found.start())..])
}

/// The `eur` of `test_once[eur]` or `TestOnce/eur`.
fn instance_in(test: &TestRef) -> Option<&str> {
    let last_part = test.case.as_deref()?.rsplit(['[', '(', '/', '>']).next()?;
    Some(last_part.trim_matches([']', ')', ' ']))
}

/// For each case of `old`, the one of `new` that it became. Each answers for only one.
fn successors(old: &[Arc<GuardedCase>], new: &[Arc<GuardedCase>]) -> Vec<Option<usize>> {
    let mut found = vec![None; old.len()];
    pair_by(old, new, &mut found, |case| {
        (case.path(), &case.name, case.syntax())
    });
    pair_by(old, new, &mut found, |case| (&case.name, case.syntax()));
    pair_by(old, new, &mut found, |case| {
        (case.name.last(), case.syntax())
    });
    pair_by(old, new, &mut found, GuardedCase::syntax);
    pair_by(old, new, &mut found, |case| (case.path(), &case.name));
    pair_by(old, new, &mut found, |case| case.name.last());
    // A case that is both renamed and edited stays in its place, after the same other case.
    let taken: HashSet<usize> = found.iter().flatten().copied().collect();
    let mut spare: HashMap<Option<usize>, VecDeque<usize>> = HashMap::default();
    let mut before = None;
    for position in 0..new.len() {
        match taken.contains(&position) {
            true => before = Some(position),
            false => spare.entry(before).or_default().push_back(position),
        }
    }
    before = None;
    for successor in &mut found {
        match successor {
            Some(position) => before = Some(*position),
            None => *successor = spare.get_mut(&before).and_then(VecDeque::pop_front),
        }
    }
    found
}

fn pair_by<'a, K: Eq + Hash>(
    old: &'a [Arc<GuardedCase>],
    new: &'a [Arc<GuardedCase>],
    found: &mut [Option<usize>],
    key: impl Fn(&'a GuardedCase) -> K,
) {
    let taken: HashSet<usize> = found.iter().flatten().copied().collect();
    let mut spare: HashMap<K, VecDeque<usize>> = HashMap::default();
    for position in (0..new.len()).filter(|position| !taken.contains(position)) {
        let namesakes = spare.entry(key(&new[position])).or_default();
        namesakes.push_back(position);
    }
    for (case, successor) in old.iter().zip(found) {
        if successor.is_none() {
            *successor = spare.get_mut(&key(case)).and_then(VecDeque::pop_front);
        }
    }
}
