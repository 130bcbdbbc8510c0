//! Weakenings that belong to no one claim.

use std::{collections::BTreeSet, sync::Arc};

use super::change::{FoundWeakening, GuardedChange};
use crate::{
    claims::{Amendment, Claims, FloorGroup},
    evidence::{PathPattern, RepoPath, Snapshot, text::listed},
    judge::{CodeEdit, WeakeningKind, numbered_lines},
};

/// One tells of every setting that asks for less, and one of every new test detection.
pub fn weakenings(change: &GuardedChange<'_>) -> Vec<FoundWeakening> {
    let (old, new) = (change.base.claims, change.head.claims);
    let mut reasons = switches(old, new);
    reasons.extend(floors(old, new));
    let retired = Vec::from_iter(new.retired.iter().filter(|it| !old.retired.contains(it)));
    if !retired.is_empty() {
        reasons.push(format!("results from {} are now ignored", listed(&retired)));
    }
    let mut found = FoundWeakening::new(WeakeningKind::Settings, String::new(), reasons.concat());
    reasons.extend(placement(old, new, &mut found));
    let sources = change.sources;
    for (edits, what) in [
        (
            &sources.runner_settings,
            "the test runner's settings differ in",
        ),
        (&sources.whole_files, "files that are guarded whole differ:"),
    ] {
        let files = BTreeSet::from_iter(edits.edits.iter().map(|edit| &edit.file));
        if !files.is_empty() {
            reasons.push(format!("{what} {}", listed(&Vec::from_iter(files))));
            found = found.showing(edits);
        }
    }
    found.reason = reasons.join("; ");
    let mut all = Vec::from_iter((!reasons.is_empty()).then_some(found));
    if !sources.test_detections.edits.is_empty() {
        let reason =
            "production code that a guarantee reaches starts to ask whether a test is running";
        let found = FoundWeakening::new(WeakeningKind::TestDetected, reason.into(), String::new());
        all.push(found.showing(&sources.test_detections));
    }
    all
}

/// Whether a file is under the base's `guard.also`, or is one of its amendments.
pub fn is_guarded_whole(file: &RepoPath, claims: &Claims, snapshot: &Snapshot) -> bool {
    let is_an_amendment = Amendment::is_at(file) && snapshot.get(file.as_str()).is_some();
    is_an_amendment || guarded_whole(claims).iter().any(|it| it.matches(file))
}

fn switches(old: &Claims, new: &Claims) -> Vec<String> {
    let mut reasons = Vec::new();
    let unguarded = Vec::from_iter(&patterns(guarded_whole(old)) - &patterns(guarded_whole(new)));
    if new.guard.is_none() {
        reasons.push("the guard is switched off".into());
    } else if !unguarded.is_empty() {
        let unguarded = listed(&unguarded);
        reasons.push(format!("`guard.also` no longer lists {unguarded}"));
    }
    if old.reach && !new.reach {
        reasons.push("reach is switched off".into());
    }
    reasons
}

fn guarded_whole(claims: &Claims) -> &[PathPattern] {
    claims.guard.as_ref().map_or(&[], |guard| &guard.also)
}

fn patterns(inputs: &[PathPattern]) -> BTreeSet<&RepoPath> {
    inputs.iter().map(PathPattern::pattern).collect()
}

fn floors(old: &Claims, new: &Claims) -> Vec<String> {
    let mut reasons = Vec::new();
    for group in old.coverage.all() {
        // A floor for other files is another floor.
        let is_the_same = |other: &&FloorGroup| {
            other.name.is_some() == group.name.is_some()
                && patterns(&other.paths) == patterns(&group.paths)
        };
        let name = group.name.as_ref();
        let name = name.map_or_else(String::new, |name| format!(" of {name}"));
        for (metric, was) in &group.floors {
            let same = new.coverage.all().filter(is_the_same);
            let floors = same.filter_map(|other| other.floors.get(metric));
            let floor = format!("the floor for {}{name}", metric.word());
            match floors.copied().reduce(f64::max) {
                Some(is) if is >= *was => {}
                Some(is) => reasons.push(format!("{floor} drops from {was}% to {is}%")),
                None => reasons.push(format!("{floor} is gone, or is for other files")),
            }
        }
    }
    reasons
}

fn placement(old: &Claims, new: &Claims, found: &mut FoundWeakening) -> Option<String> {
    let [was, is] = [old, new].map(|claims| claims.runners.placement().join("\n"));
    if was == is {
        return None;
    }
    let [before, after] = [&was, &is].map(|text| numbered_lines(1, text));
    let edit = CodeEdit::between(&RepoPath::new(&new.file), "runners", &before, &after);
    found.edits.push(Arc::new(edit));
    found.became += &is;
    Some("`runners` starts tests or credits results in another way".into())
}
