//! Changes of the code that decides whether a guarantee's cases pass.

use itertools::Itertools;

use super::change::{CaseFate, FoundWeakening, GuardedChange};
use crate::{
    claims::Claim,
    evidence::TestRef,
    judge::{WeakeningKind, claim_change::test_list},
};

const MOST_SENTENCES: usize = 4;

pub fn test_changed(
    change: &GuardedChange<'_>,
    old: &Claim,
    new: &Claim,
) -> Option<FoundWeakening> {
    let edited = change.sources.tests.get(&old.id);
    let edited = edited.filter(|edited| !edited.cases.is_empty())?;
    let (mut sentences, mut followers, mut told) = (Vec::new(), Vec::new(), None);
    let mut found = FoundWeakening::new(WeakeningKind::TestChanged, String::new(), String::new());
    for (test, fate) in &edited.cases {
        if let CaseFate::MovedTo(now) = fate {
            let whole = old
                .tests
                .iter()
                .find_map(|named| moved_along(named, test, now, change));
            followers.push(whole.unwrap_or_else(|| now.clone()));
        }
        if *fate != CaseFate::Edited {
            found.became += &format!("{test}\0");
        }
        // An edit of a test is one of its subtests too, so one sentence tells of them all.
        if told.is_none_or(|outer| !is_a_subtest_of(test, outer)) {
            sentences.push(sentence(test, fate, new));
            told = Some(test);
        }
    }
    let followers = followers.into_iter().unique();
    let followers = Vec::from_iter(followers.filter(|test| !new.tests.contains(test)));
    found.remedy = (!followers.is_empty()).then(|| {
        format!(
            "follow it in the claims file, so that `test` names {}",
            test_list(&followers)
        )
    });
    if old.tests != new.tests {
        let tests = new.tests.iter().map(|test| format!("\0{test}"));
        found.became.extend(tests);
    }
    let more = sentences.len().saturating_sub(MOST_SENTENCES);
    sentences.truncate(MOST_SENTENCES);
    sentences.extend((more > 0).then(|| format!("the same goes for {more} more")));
    found.reason = sentences.join("; ");
    Some(found.showing(&edited.edits))
}

/// The new name of the file or group `named`, when its case `was` has moved with it.
fn moved_along(
    named: &TestRef,
    was: &TestRef,
    now: &TestRef,
    change: &GuardedChange<'_>,
) -> Option<TestRef> {
    let is_gone = change.head.snapshot.get(named.source.as_str()).is_none();
    let case = match &named.case {
        _ if named.source != was.source => return None,
        None => return is_gone.then(|| TestRef::file(&now.source)),
        Some(group) => {
            let within = was.case.as_deref()?.strip_prefix(&**group)?;
            now.case.as_deref()?.strip_suffix(within)?
        }
    };
    Some(TestRef {
        source: now.source.clone(),
        case: Some(case.into()),
    })
}

fn is_a_subtest_of(test: &TestRef, outer: &TestRef) -> bool {
    let names = test.case.as_deref().zip(outer.case.as_deref());
    let rest = names.and_then(|(name, outer)| name.strip_prefix(outer));
    test.source == outer.source && rest.is_some_and(|rest| rest.starts_with('/'))
}

fn sentence(test: &TestRef, fate: &CaseFate, new: &Claim) -> String {
    match fate {
        CaseFate::Edited => format!("the guarded code of {test} differs"),
        CaseFate::EditedAs(now) => {
            format!("{test} is gone, and {now} in its place has other guarded code")
        }
        CaseFate::NoLongerNamed => {
            let others = test_list(&new.tests);
            format!("{test} still exists, and the claim names {others} in its place")
        }
        CaseFate::MovedTo(now) => format!("{test} is gone, and {now} has its body"),
        CaseFate::Gone => format!("{test} is gone"),
    }
}
