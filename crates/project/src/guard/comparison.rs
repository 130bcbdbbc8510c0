//! What a change does to the guarded code of pairs of cases.

use foldhash::{HashMap, HashSet};

use super::{
    additions::{KnownGrowths, QuietAdditions},
    data::{CaseStrings, DataFile, snapshots_of},
    differences::{EditWriter, ItemPair, ShownEdit, paired, unmatched},
    files::TreeSide,
    flow::{CaseSet, union_of},
    graph::{UsedItem, WalkPurpose},
    pairing::CasePair,
};
use crate::tree::Unreadable;

/// Compares pairs of cases that lie in one folder, and so share most of their code.
pub struct BatchComparison<'a> {
    pub sides: [TreeSide<'a>; 2],
    pub pairs: &'a [CasePair<'a>],
    pub changed_data: &'a [DataFile],
    pub writer: &'a EditWriter,
    pub growths: &'a KnownGrowths,
}

impl BatchComparison<'_> {
    /// The edits, each with the positions of the pairs that it touches.
    pub fn edits(&self) -> Result<Vec<(ShownEdit, CaseSet)>, Unreadable> {
        let before = self.walk(0, WalkPurpose::AllCode)?;
        let mut after = self.walk(1, WalkPurpose::AllCode)?;
        let own = self
            .pairs
            .iter()
            .map(|pair| pair.cases.map(|case| case.own.as_ref()));
        let differences = unmatched([&before, &after], &|item| item.identity);
        let mut pairs = paired(differences, &Vec::from_iter(own));
        // No addition makes up for an item that is gone, or that has changed without growing.
        let lost = pairs.iter().filter(|pair| pair.loses_code());
        let mut edited = union_of(lost.map(|pair| &pair.cases));
        let mut additions = QuietAdditions::default();
        if pairs.iter().any(|pair| !pair.cases.is_subset(&edited)) {
            additions = QuietAdditions::among(self, &pairs, [&before, &after], &edited)?;
            after = self.walk(1, WalkPurpose::Without(&additions))?;
            let left = unmatched([&before, &after], &|item| additions.former(item).identity);
            edited |= union_of(left.iter().flatten().map(|found| &found.cases));
            edited |= &additions.refused;
        }
        let mut of_data = self.snapshot_pairs()?;
        of_data.extend(self.data_pairs([&before, &after], &additions)?);
        edited |= union_of(of_data.iter().map(|pair| &pair.cases));
        // A case that needs an amendment anyway is shown with its quiet additions too.
        pairs.extend(of_data);
        let (mut edits, mut explained) = (Vec::new(), CaseSet::new());
        for mut pair in pairs {
            pair.cases.intersect_with(&edited);
            if !pair.cases.is_clear()
                && let Some(shown) = self.writer.of_pair(&pair, self.sides)?
            {
                if !shown.is_implied {
                    explained.union_with(&pair.cases);
                }
                edits.push((shown, pair.cases));
            }
        }
        for (_, cases) in edits.iter_mut().filter(|(shown, _)| shown.is_implied) {
            cases.difference_with(&explained);
        }
        Ok(edits)
    }

    fn walk(&self, side: usize, purpose: WalkPurpose<'_>) -> Result<Vec<UsedItem>, Unreadable> {
        let pairs = self.pairs.iter();
        let cases = pairs.map(|pair| (pair.cases[side], pair.with_factories));
        self.sides[side].used_by_cases(purpose, cases)
    }

    /// A new snapshot only asks for more.
    fn snapshot_pairs(&self) -> Result<Vec<ItemPair>, Unreadable> {
        let mut found = Vec::new();
        for (number, pair) in self.pairs.iter().enumerate() {
            let [old, new] = pair.cases;
            let was = snapshots_of(self.sides[0].tree, old.path())?;
            let is = snapshots_of(self.sides[1].tree, new.path())?;
            let now = HashMap::from_iter(is.iter().flat_map(|is| is.of(&new.pattern)));
            let entries = was.iter().flat_map(|was| was.of(&old.pattern));
            let entries = entries.map(|(rest, entry)| (Some(entry), now.get(rest).copied()));
            let [old_rest, new_rest] = [&was, &is].map(|file| file.as_ref()?.rest.as_ref());
            for (old, new) in entries.chain([(old_rest, new_rest)]) {
                if old.map(|item| item.identity) != new.map(|item| item.identity) {
                    found.push(ItemPair {
                        old: old.cloned(),
                        new: new.cloned(),
                        cases: CaseSet::from_iter([number]),
                    });
                }
            }
        }
        Ok(found)
    }

    /// A new file counts only where a case opens just that path. In a folder of files, it is a new row.
    fn data_pairs(
        &self,
        walks: [&[UsedItem]; 2],
        additions: &QuietAdditions,
    ) -> Result<Vec<ItemPair>, Unreadable> {
        if self.changed_data.is_empty() {
            return Ok(Vec::new());
        }
        let [base, head] = self.sides;
        let [mut old_strings, new_strings] = [0, 1].map(|side| {
            let cases = self.pairs.iter().map(|pair| pair.cases[side]);
            let used = walks[side].iter();
            let items = used.map(|used| (additions.former(&used.item), &used.cases));
            CaseStrings::new(self.sides[side].tree, cases.collect(), items.collect())
        });
        // The names and contents of the files that only one side has.
        let [left, arrived] = [(base, head), (head, base)].map(|(side, other)| {
            let paths = self.changed_data.iter().map(|file| &file.path);
            let own = paths.filter(|path| !other.has(path));
            HashSet::from_iter(own.map(|path| (path.name(), side.blob(path))))
        });
        let arrived_blobs = HashSet::from_iter(arrived.iter().map(|&(_, blob)| blob));
        let walked = HashSet::from_iter(walks.into_iter().flatten().map(|used| used.item.file()));
        let mut found = Vec::new();
        for file in self.changed_data {
            let path = &file.path;
            let (name, was, is) = (path.name(), base.blob(path), head.blob(path));
            let cases = match (was, is) {
                // A helper that is also named by a string is compared by its syntax.
                _ if walked.contains(path) => continue,
                // A file that moves with its test, or is renamed with its case, is the same data.
                (None, _) if left.contains(&(name, is)) => continue,
                (None, _) => new_strings.open_by_path(file),
                (_, None) if arrived.contains(&(name, was)) => continue,
                (_, None) if arrived_blobs.contains(&was) => old_strings.open_by_path(file),
                _ if was == is => continue,
                _ => old_strings.open_in_any_way(file),
            };
            if !cases.is_clear() {
                let (old, new) = (base.whole_file(path)?, head.whole_file(path)?);
                found.push(ItemPair { old, new, cases });
            }
        }
        Ok(found)
    }
}
