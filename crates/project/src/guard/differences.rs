//! Which items differ for which cases, and how a reviewer is shown that.

use std::{
    collections::VecDeque,
    hash::Hash,
    sync::{Arc, Mutex},
};

use claimgate_model::{evidence::RepoPath, judge::CodeEdit, locked};
use foldhash::{HashMap, HashSet};

use super::{
    declaration::ItemKind,
    digest::{CodeHash, hash_of},
    file_items::{ItemKey, ItemRef},
    files::TreeSide,
    flow::CaseSet,
    graph::UsedItem,
};
use crate::tree::Unreadable;

/// An item of the base and what stands for it in the head, for some cases. Either may be missing.
pub struct ItemPair {
    pub old: Option<ItemRef>,
    pub new: Option<ItemRef>,
    pub cases: CaseSet,
}

impl ItemPair {
    pub fn may_have_grown(&self) -> bool {
        let both = self.old.as_ref().zip(self.new.as_ref());
        both.is_some_and(|(old, new)| old.code.tokens < new.code.tokens)
    }

    /// The old item is gone, or has changed without growing.
    pub fn loses_code(&self) -> bool {
        let new = self.new.as_ref().map(|new| new.identity);
        !self.may_have_grown()
            && self
                .old
                .as_ref()
                .is_some_and(|old| Some(old.identity) != new)
    }
}

/// An item that only one side has for these cases, at least in this place.
pub struct UnmatchedItem {
    item: ItemRef,
    /// The nearest item before it that both sides have.
    anchor: Option<CodeHash>,
    pub cases: CaseSet,
}

/// What each side has that the other lacks. `counts_as` gives the identity of an item of the head.
pub fn unmatched(
    [before, after]: [&[UsedItem]; 2],
    counts_as: &dyn Fn(&ItemRef) -> CodeHash,
) -> [Vec<UnmatchedItem>; 2] {
    let [mut removed, mut added] = [before, after].map(|used| {
        let compared = used.iter().filter(|used| used.is_compared);
        Vec::from_iter(compared.map(|used| UnmatchedItem {
            item: used.item.clone(),
            anchor: None,
            cases: used.cases.clone(),
        }))
    });
    let identity = |found: &UnmatchedItem| counts_as(&found.item);
    let [old_cases, new_cases] = [&removed, &added].map(|side| cases_by(side, identity));
    find_anchors(&mut removed, &new_cases, counts_as);
    find_anchors(&mut added, &old_cases, counts_as);
    let key = |found: &UnmatchedItem| (identity(found), found.anchor);
    let [old_cases, new_cases] = [&removed, &added].map(|side| cases_by(side, key));
    for (side, others) in [(&mut removed, new_cases), (&mut added, old_cases)] {
        side.retain_mut(|found| {
            if let Some(cases) = others.get(&key(found)) {
                found.cases.difference_with(cases);
            }
            !found.cases.is_clear()
        });
    }
    [removed, added]
}

/// `others` has the cases that use each identity on the other side.
fn find_anchors(
    side: &mut [UnmatchedItem],
    others: &HashMap<CodeHash, CaseSet>,
    counts_as: &dyn Fn(&ItemRef) -> CodeHash,
) {
    // A run of new statements is passed once, however many follow it.
    let mut known: HashMap<ItemKey, Option<CodeHash>> = HashMap::default();
    for found in side {
        let mut earlier = std::iter::successors(found.item.previous(), ItemRef::previous);
        let anchor = earlier.find_map(|item| {
            let identity = counts_as(&item);
            match others.get(&identity) {
                Some(cases) if !cases.is_disjoint(&found.cases) => Some(Some(identity)),
                _ => known.get(&item.key()).copied(),
            }
        });
        found.anchor = anchor.flatten();
        known.insert(found.item.key(), found.anchor);
    }
}

fn cases_by<K: Eq + Hash>(
    side: &[UnmatchedItem],
    key: impl Fn(&UnmatchedItem) -> K,
) -> HashMap<K, CaseSet> {
    let mut all: HashMap<K, CaseSet> = HashMap::default();
    for found in side {
        *all.entry(key(found)).or_default() |= &found.cases;
    }
    all
}

/// Pairs what was removed with what was added in its place. `own` has each case's own two items.
pub fn paired(
    [mut removed, mut added]: [Vec<UnmatchedItem>; 2],
    own: &[[Option<&ItemRef>; 2]],
) -> Vec<ItemPair> {
    let mut pairs = Vec::new();
    let [old_at, new_at] = [&removed, &added]
        .map(|side| HashMap::from_iter(side.iter().map(|found| found.item.key()).zip(0..)));
    for (case, [old, new]) in own.iter().enumerate() {
        let old = old.and_then(|item| old_at.get(&item.key()));
        let new = new.and_then(|item| new_at.get(&item.key()));
        if let (Some(&old), Some(&new)) = (old, new) {
            let only = CaseSet::from_iter([case]);
            pairs.extend(take_pair(&mut removed[old], &mut added[new], Some(&only)));
        }
    }
    let name = |item: &ItemRef| (item.declared.kind, item.declared.name().to_owned());
    let (old, new) = (&mut removed[..], &mut added[..]);
    pair_by(old, new, &mut pairs, |found| Some(found.item.identity));
    pair_by(old, new, &mut pairs, |found| {
        Some((found.item.file().clone(), name(&found.item), found.anchor))
    });
    pair_by(old, new, &mut pairs, |UnmatchedItem { item, .. }| {
        (!item.declared.name().is_empty() && item.follows.is_none()).then(|| name(item))
    });
    let alone = |old, new, cases| ItemPair { old, new, cases };
    for new in added {
        pairs.push(alone(None, Some(new.item), new.cases));
    }
    for old in removed {
        pairs.push(alone(Some(old.item), None, old.cases));
    }
    pairs.retain(|pair| !pair.cases.is_clear());
    pairs
}

fn take_pair(
    old: &mut UnmatchedItem,
    new: &mut UnmatchedItem,
    only: Option<&CaseSet>,
) -> Option<ItemPair> {
    let mut cases = &old.cases & &new.cases;
    only.into_iter().for_each(|only| cases.intersect_with(only));
    old.cases.difference_with(&cases);
    new.cases.difference_with(&cases);
    (!cases.is_clear()).then(|| ItemPair {
        old: Some(old.item.clone()),
        new: Some(new.item.clone()),
        cases,
    })
}

fn pair_by<K: Eq + Hash>(
    removed: &mut [UnmatchedItem],
    added: &mut [UnmatchedItem],
    pairs: &mut Vec<ItemPair>,
    key: impl Fn(&UnmatchedItem) -> Option<K>,
) {
    let mut spare: HashMap<K, VecDeque<usize>> = HashMap::default();
    for (position, found) in added.iter().enumerate() {
        if let Some(key) = key(found).filter(|_| !found.cases.is_clear()) {
            spare.entry(key).or_default().push_back(position);
        }
    }
    for old in removed {
        let Some(namesakes) = key(old).and_then(|key| spare.get_mut(&key)) else {
            continue;
        };
        for &position in &*namesakes {
            if old.cases.is_clear() {
                break;
            }
            pairs.extend(take_pair(old, &mut added[position], None));
        }
        let is_used_up = |position: &mut usize| added[*position].cases.is_clear();
        while namesakes.pop_front_if(is_used_up).is_some() {}
    }
}

/// One difference, as it is shown and as an amendment covers it.
#[derive(Clone)]
pub struct ShownEdit {
    pub edit: Arc<CodeEdit>,
    pub became: CodeHash,
    /// The item is as it was, and only a line that names it was added or removed.
    pub is_implied: bool,
}

/// The items of one side's file.
#[derive(Default)]
struct ItemIndex {
    identities: HashSet<CodeHash>,
    /// Without a name that several items have, unless they are imports.
    by_name: HashMap<(ItemKind, String), ItemRef>,
}

impl ItemIndex {
    fn of(side: TreeSide<'_>, file: &RepoPath) -> Result<Arc<Self>, Unreadable> {
        let items = side.items(file)?;
        Ok(side.tree.remember(&Self::of, file.as_str(), || {
            let (mut index, mut ambiguous) = (Self::default(), HashSet::default());
            for item in (0..items.items.len()).map(|at| ItemRef(Arc::clone(&items), at)) {
                index.identities.insert(item.identity);
                let name = name_in_its_file(&item);
                let is_an_import = item.declared.import.is_some();
                if index.by_name.insert(name.clone(), item).is_some() && !is_an_import {
                    ambiguous.insert(name);
                }
            }
            index.by_name.retain(|name, _| !ambiguous.contains(name));
            index
        }))
    }
}

/// An edit's file, first line and diff.
type EditedLines = (RepoPath, u64, Vec<String>);

/// Makes the diffs. Edits with the same lines are one value, though several items hold those lines.
#[derive(Default)]
pub struct EditWriter {
    known: Mutex<HashMap<EditedLines, Arc<CodeEdit>>>,
}

/// An import is the same statement for as long as it has the same module.
fn name_in_its_file(item: &ItemRef) -> (ItemKind, String) {
    let declared = &item.declared;
    let module = declared.import.as_ref().map(|import| &*import.module);
    (declared.kind, module.unwrap_or(declared.name()).into())
}

impl EditWriter {
    pub fn between(&self, old: Option<&ItemRef>, new: Option<&ItemRef>) -> Option<ShownEdit> {
        let item = new.or(old)?;
        let [was, is] = [old, new].map(|item| item.map(ItemRef::lines).unwrap_or_default());
        let edit = match old.zip(new) {
            Some((old, new)) if old.identity == new.identity => {
                let label = match old.file() == new.file() {
                    true => format!("{}, which runs in another order", item.label()),
                    false => format!("{}, which was in {}", item.label(), old.file()),
                };
                CodeEdit::unchanged(item.file(), &label, &is)
            }
            _ => CodeEdit::between(item.file(), &item.label(), &was, &is),
        };
        let words = |item: Option<&ItemRef>| item.map(|item| item.code.words).unwrap_or_default();
        let (gone, before) = (
            old.filter(|_| new.is_none()),
            new.and_then(ItemRef::previous),
        );
        let became = hash_of([gone, new, before.as_ref()].map(words));
        let mut known = locked(&self.known);
        let edit = known
            .entry((edit.file.clone(), edit.line, edit.diff.clone()))
            .or_insert_with(|| Arc::new(edit));
        Some(ShownEdit {
            edit: Arc::clone(edit),
            became,
            is_implied: false,
        })
    }

    /// Replaces the diff between two cases by the removal of the one, and the lines of the other,
    /// which the claim now rests on. An amendment covers the same either way.
    pub fn show_apart(&self, shown: &mut Vec<ShownEdit>, gone: &ItemRef, fitting: &ItemRef) {
        if let Some(joint) = self.between(Some(gone), Some(fitting))
            && let Some(removal) = self.between(Some(gone), None)
            && let Some(found) = shown
                .iter_mut()
                .rfind(|found| Arc::ptr_eq(&found.edit, &joint.edit))
        {
            found.edit = removal.edit;
            let label = format!("{}, which the claim's name also fits", fitting.label());
            let edit = Arc::new(CodeEdit::unchanged(
                fitting.file(),
                &label,
                &fitting.lines(),
            ));
            let other = ShownEdit { edit, ..*found };
            shown.push(other);
        }
    }

    /// An item that only one side's cases use may still be in the other side's file.
    pub fn of_pair(
        &self,
        pair: &ItemPair,
        sides: [TreeSide<'_>; 2],
    ) -> Result<Option<ShownEdit>, Unreadable> {
        let (old, new) = (pair.old.as_ref(), pair.new.as_ref());
        let (item, mut shown) = match (old.xor(new), self.between(old, new)) {
            (Some(item), Some(shown)) => (item, shown),
            (_, shown) => return Ok(shown),
        };
        let is_new = new.is_some();
        let [ours, theirs] = if is_new { [sides[1], sides[0]] } else { sides };
        if matches!(item.declared.kind, ItemKind::File | ItemKind::Snapshot)
            || !theirs.has(item.file())
        {
            return Ok(Some(shown));
        }
        let own = &ItemIndex::of(ours, item.file())?.identities;
        let other = ItemIndex::of(theirs, item.file())?;
        let is_named = !item.declared.inclusion.always_counts() && item.declared.receiver.is_none();
        if other.identities.contains(&item.identity) && (is_named || *own == other.identities) {
            let state = if is_new { "now used" } else { "no longer used" };
            let label = format!("{}, which is {state}", item.label());
            shown.edit = Arc::new(CodeEdit::unchanged(item.file(), &label, &item.lines()));
            shown.is_implied = is_named;
        } else if let Some(twin) = other.by_name.get(&name_in_its_file(item))
            && is_named
            && (item.declared.import.is_some() || !own.contains(&twin.identity))
            && let Some(edited) = self.between(old.or(Some(twin)), new.or(Some(twin)))
            && !edited.edit.diff.is_empty()
        {
            shown.edit = edited.edit;
        }
        Ok(Some(shown))
    }
}
