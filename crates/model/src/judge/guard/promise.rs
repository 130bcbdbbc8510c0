//! Weakenings in a claim's own entry.

use itertools::Itertools;

use super::change::{FoundWeakening, GuardedChange};
use crate::{
    claims::{Break, BreakMismatch, Claim, Relaxation},
    evidence::text::{ForeignText, listed},
    judge::{ClaimChange, Policy, WeakeningKind},
};

pub fn withdrawn(guarantee: ClaimChange<'_>) -> Option<FoundWeakening> {
    let what = format!("the guarantee is {}", guarantee.withdrawal()?);
    let became = what.clone();
    Some(FoundWeakening::new(WeakeningKind::Withdrawn, what, became))
}

pub fn reworded(guarantee: ClaimChange<'_>, new: &Claim) -> Option<FoundWeakening> {
    let reason = guarantee.rewording()?;
    let became = format!("{}\0{}", new.text, new.quote.as_deref().unwrap_or_default());
    Some(FoundWeakening::new(WeakeningKind::Reworded, reason, became))
}

pub fn inputs_narrowed(
    change: &GuardedChange<'_>,
    guarantee: ClaimChange<'_>,
    new: &Claim,
) -> Option<FoundWeakening> {
    let mut files = guarantee.unlisted_files(change.head.snapshot);
    files.retain(|file| {
        change.base.snapshot.get(file.as_str()).is_some() && !(change.reaches)(new, file)
    });
    (!files.is_empty()).then(|| {
        let reason = format!("it no longer watches {}", listed(&files));
        let patterns = new.inputs.iter().map(|input| input.pattern());
        let became = patterns.sorted().dedup().join("\0");
        FoundWeakening::new(WeakeningKind::InputsNarrowed, reason, became)
    })
}

pub fn relaxed(
    change: &GuardedChange<'_>,
    guarantee: ClaimChange<'_>,
    new: &Claim,
    policy: &Policy,
) -> Option<FoundWeakening> {
    let mut relaxations = guarantee.relaxations();
    // Reach that is switched off for all claims is one weakening, of the settings.
    if change.base.claims.reach && !change.head.claims.reach {
        relaxations.retain(|relaxation| *relaxation != Relaxation::NoReach);
    }
    let other_owner = guarantee.other_owner();
    let mut ways: Vec<&str> = relaxations.into_iter().map(Relaxation::describe).collect();
    ways.extend(other_owner.as_deref());
    let lost = lost_breaks(change, guarantee, new);
    ways.extend(lost.iter().map(String::as_str));
    if !policy.is_in_its_charge(new) {
        ways.push("leaves this gate's `only`");
    }
    (!ways.is_empty()).then(|| {
        let reason = format!("the claim {}", ways.join(", and "));
        let became =
            serde_json::to_string(&(&new.terms, &new.owner, &new.breaks)).unwrap_or_default();
        FoundWeakening::new(WeakeningKind::Relaxed, reason, became)
    })
}

/// A break may follow its code: its text has left the file, and a new break is caught in its place.
fn lost_breaks(change: &GuardedChange<'_>, guarantee: ClaimChange<'_>, new: &Claim) -> Vec<String> {
    let proofs = change.head.proofs.get(new.id.as_str()).map(|it| &it.breaks);
    let judged = new.breaks.iter().zip(proofs.into_iter().flatten());
    let mut successors =
        judged.filter(|(it, proof)| proof.is_caught() && !guarantee.old.breaks.contains(it));
    let mut has_followed = |old: &Break| {
        let lacks_it = |text: String| old.place_in(text.as_bytes()) == Err(BreakMismatch::Absent);
        let has_left = change.head.snapshot.get(old.file.as_str()).is_none()
            || (change.text_of)(&old.file).is_some_and(lacks_it);
        has_left && successors.next().is_some()
    };
    let lost = guarantee.dropped_breaks().filter(|old| !has_followed(old));
    let told = |old: &Break| {
        let text = ForeignText::new(&old.replace);
        format!("drops or changes its break of `{text}` in {}", old.file)
    };
    lost.map(told).collect()
}
