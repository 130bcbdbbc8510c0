//! Which case of the base became which of the head.

use std::{collections::VecDeque, hash::Hash, sync::Arc};

use claimgate_model::evidence::TestRef;
use foldhash::{HashMap, HashSet};

use super::cases::{CaseFinder, GuardedCase, NamedCases};
use crate::tree::Unreadable;

/// A case that a claim named in the base, and what stands for it in the head.
pub struct ClaimedCase<'a> {
    pub old: Arc<GuardedCase>,
    pub new: Option<Arc<GuardedCase>>,
    /// The claim names only a part of `new`, and named more of `old`, or another part.
    pub is_narrowed: bool,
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

/// A test of a claim that names a case.
#[derive(Clone, Copy)]
struct CaseMention<'a> {
    name: &'a str,
    /// It names one instance of the case, or something that the case may generate.
    is_of_a_part: bool,
}

impl<'a> CaseMention<'a> {
    fn by(test: &'a TestRef, named: &NamedCases) -> Self {
        Self {
            name: test.case.as_deref().unwrap_or_default(),
            is_of_a_part: test.case.is_some() && (named.is_an_instance || named.is_a_guess),
        }
    }

    /// Whether this names as much of the case `new` as `was` did of `old`.
    fn stands_for(self, was: Self, [old, new]: [&GuardedCase; 2]) -> bool {
        let renames = old.name.iter().zip(&new.name);
        let followed = renames.fold(was.name.to_owned(), |name, (from, to)| {
            name.replacen(from, to, 1)
        });
        let qualifies = |long: &str, short: &str| {
            long.strip_suffix(short)
                .is_some_and(|it| it.ends_with("::"))
        };
        let is_the_same_part = self.name == followed
            || qualifies(self.name, &followed)
            || qualifies(&followed, self.name);
        !self.is_of_a_part || self.name == was.name || was.is_of_a_part && is_the_same_part
    }
}

/// The cases of a claim, from its tests before and after.
pub fn claimed_cases<'a>(
    [base, head]: &[CaseFinder<'_>; 2],
    [old, new]: [&'a [TestRef]; 2],
) -> Result<Vec<ClaimedCase<'a>>, Unreadable> {
    let mut mentions: HashMap<*const GuardedCase, Vec<CaseMention<'_>>> = HashMap::default();
    let mut is_first_mention = |case: &Arc<GuardedCase>, mention| {
        let known = mentions.entry(Arc::as_ptr(case)).or_default();
        known.push(mention);
        known.len() == 1
    };
    let (mut claimed, mut was_a_guess) = (Vec::new(), false);
    for test in old {
        let named = base.named_by(test)?;
        let instance = instance_in(test).filter(|_| named.is_an_instance);
        let mention = CaseMention::by(test, &named);
        was_a_guess |= named.is_a_guess;
        for case in named.cases {
            if is_first_mention(&case, mention) {
                claimed.push(ClaimedCase {
                    old: case,
                    new: None,
                    is_narrowed: false,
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
        let mention = CaseMention::by(test, &named);
        // A guess cannot stand for a case that was written out.
        if was_a_guess || !named.is_a_guess {
            // A claim that is widened from a subtest to its test still names that subtest.
            let inner = named.inner.into_iter();
            let inner = inner.filter(|case| names_before.contains(&(case.path(), &case.name)));
            let cases = named.cases.into_iter().chain(inner);
            after.extend(cases.filter(|case| is_first_mention(case, mention)));
        }
    }
    for (case, successor) in claimed.iter_mut().zip(successors(&before, &after)) {
        let Some(new) = successor.map(|position| &after[position]) else {
            continue;
        };
        let [were, are] = [&case.old, new].map(|it| &mentions[&Arc::as_ptr(it)]);
        let is_kept =
            |&was: &CaseMention<'_>| are.iter().any(|now| now.stands_for(was, [&case.old, new]));
        case.is_narrowed = !were.iter().all(is_kept);
        case.new = Some(Arc::clone(new));
    }
    Ok(claimed)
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
