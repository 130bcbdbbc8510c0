//! What a change did to a claim's entry. The comparison, the guard and `history` all ask here.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use crate::{
    claims::{Break, Claim, Claims, Relaxation},
    evidence::{PathPattern, RepoPath, Snapshot, TestRef, text::listed},
};

/// A claim of the base, and the claim that it has become.
#[derive(Clone, Copy)]
pub struct ClaimChange<'a> {
    pub old: &'a Claim,
    /// `None` when it is deleted.
    pub new: Option<&'a Claim>,
}

impl<'a> ClaimChange<'a> {
    /// One for each claim of the base. A new id with the same text, tests and terms is a rename.
    pub fn all(base: &'a Claims, head: &'a Claims) -> Vec<Self> {
        let old_ids: HashSet<&str> = base.claims.iter().map(|claim| &*claim.id).collect();
        let mut kept = HashMap::default();
        let mut added: HashMap<_, Vec<&Claim>> = HashMap::default();
        let content = |claim: &'a Claim| (&claim.text, &claim.tests, claim.is_guaranteed());
        for claim in &head.claims {
            if old_ids.contains(&*claim.id) {
                kept.insert(&claim.id, claim);
            } else {
                added.entry(content(claim)).or_default().push(claim);
            }
        }
        let renamed = |old: &'a Claim| {
            let mut alike = added.get(&content(old))?.iter().copied();
            alike.find(|new| new.terms == old.terms)
        };
        let change = |old: &'a Claim| Self {
            old,
            new: kept.get(&old.id).copied().or_else(|| renamed(old)),
        };
        base.claims.iter().map(change).collect()
    }

    /// Its id after the change.
    pub fn id(self) -> &'a str {
        &self.new.unwrap_or(self.old).id
    }

    /// `deleted` or `demoted to advisory`, when it was a guarantee and is none now.
    pub fn withdrawal(self) -> Option<String> {
        match self.new {
            _ if !self.old.is_guaranteed() => None,
            None => Some("deleted".into()),
            Some(new) if new.is_guaranteed() => None,
            Some(new) => Some(format!("demoted to {}", new.status)),
        }
    }

    /// `advisory to guaranteed`.
    pub fn new_status(self) -> Option<String> {
        let (was, is) = (&self.old.status, &self.new?.status);
        (was != is).then(|| format!("{was} to {is}"))
    }

    /// What differs in its text and its quote. A first quote only adds to what it asks.
    pub fn rewording(self) -> Option<String> {
        let (old, new) = (self.old, self.new?);
        let text = (old.text != new.text).then(|| format!("it now says \"{}\"", new.text));
        let quote = match (&old.quote, &new.quote) {
            (Some(was), Some(is)) if was != is => {
                Some(format!("its quote was \"{was}\", and is \"{is}\""))
            }
            (Some(was), None) => Some(format!("it no longer quotes \"{was}\"")),
            _ => None,
        };
        let changes = text.into_iter().chain(quote);
        changes.reduce(|text, quote| format!("{text}; {quote}"))
    }

    /// `a.py to b.py`.
    pub fn other_tests(self) -> Option<String> {
        let [was, is] = [self.old, self.new?].map(|claim| BTreeSet::from_iter(&claim.tests));
        (was != is).then(|| format!("{} to {}", test_list(was), test_list(is)))
    }

    /// The ways in which its options ask for less.
    pub fn relaxations(self) -> Vec<Relaxation> {
        let since = |new: &Claim| new.terms.relaxations_since(&self.old.terms);
        self.new.map(since).unwrap_or_default()
    }

    /// The breaks that it had and no longer has. A changed break is among them.
    pub fn dropped_breaks(self) -> impl Iterator<Item = &'a Break> {
        let is_dropped = move |old: &&Break| self.new.is_some_and(|new| !new.breaks.contains(old));
        self.old.breaks.iter().filter(is_dropped)
    }

    /// `has the owner @b in place of @a`. The owner says who may sign.
    pub fn other_owner(self) -> Option<String> {
        match (&self.old.owner, &self.new?.owner) {
            (Some(was), Some(is)) if was != is => {
                Some(format!("has the owner {is} in place of {was}"))
            }
            (Some(was), None) => Some(format!("loses its owner {was}")),
            (None, Some(is)) => Some(format!("gets the owner {is}")),
            _ => None,
        }
    }

    /// The files of `head` that it listed and no longer does, apart from its former tests.
    pub fn unlisted_files(self, head: &Snapshot) -> Vec<&RepoPath> {
        let (old, Some(new)) = (self.old, self.new) else {
            return Vec::new();
        };
        let mut settled: HashSet<&RepoPath> = old.tests.iter().map(|test| &test.source).collect();
        for input in &old.implementation {
            settled.remove(input.pattern());
        }
        settled.extend(new.inputs.iter().map(PathPattern::pattern));
        let files_of = |input| head.matching(input).into_iter().map(|(file, _)| file);
        let dropped = old
            .inputs
            .iter()
            .filter(|input| !settled.contains(input.pattern()));
        let mut files: BTreeSet<&RepoPath> = dropped.flat_map(files_of).collect();
        if !files.is_empty() {
            for file in new.inputs.iter().flat_map(files_of) {
                files.remove(file);
            }
        }
        files.into_iter().collect()
    }
}

pub fn test_list<'a>(tests: impl IntoIterator<Item = &'a TestRef>) -> String {
    match &Vec::from_iter(tests)[..] {
        [] => "no test".into(),
        tests => listed(tests),
    }
}
