//! Whether an edited item is its old self with assertions and rows added, and for which cases that is harmless.

use std::sync::{Arc, Mutex};

use claimgate_model::{evidence::RepoPath, locked};
use foldhash::HashMap;
use itertools::Itertools;

use super::{
    assertions::appended_assertions,
    rescue::RescuableCases,
    rows::{RowFreedom, RowWords, TableFreedom, can_take_rows, freedom_of, tables},
};
use crate::{
    guard::{
        declaration::{ImportedNames, ItemKind},
        digest::{CodeHash, NameUsage},
        file_items::{ItemKey, ItemRef},
        files::TreeSide,
        flow::CaseSet,
        graph::UsedItem,
        language::{FileSplitting, StatementRules},
        pairing::CasePair,
        scan::{CodeStretch, digest_of},
        split::ParsedFile,
    },
    outline::syntax::Node,
    tree::Unreadable,
};

/// How one item has grown.
#[derive(Default)]
pub struct ItemGrowth {
    has_assertions: bool,
    /// The tables with new rows.
    tables: Vec<GrownTable>,
}

struct GrownTable {
    freedom: TableFreedom,
    old_rows: Vec<String>,
    /// The new rows that stand before an old one.
    inserted: Vec<String>,
}

/// A file of one side, parsed again.
#[derive(Clone, Copy)]
pub struct ReparsedFile<'a> {
    pub parsed: ParsedFile<'a>,
    pub rules: &'a dyn StatementRules,
}

/// How items have grown, by their keys. The cases of many folders may use one item.
#[derive(Default)]
pub struct KnownGrowths(Mutex<HashMap<[ItemKey; 2], Option<Arc<ItemGrowth>>>>);

impl KnownGrowths {
    /// For pairs of items of the same two files, which are parsed again if any pair is new.
    pub(super) fn of(
        &self,
        pairs: &[[&ItemRef; 2]],
        sides: [TreeSide<'_>; 2],
    ) -> Result<Vec<Option<Arc<ItemGrowth>>>, Unreadable> {
        let known = || locked(&self.0);
        let key = |pair: &[&ItemRef; 2]| pair.map(ItemRef::key);
        let is_new = |pair: &&[&ItemRef; 2]| !known().contains_key(&key(pair));
        let new = Vec::from_iter(pairs.iter().filter(is_new));
        if let Some([old_file, new_file]) = new.first().map(|pair| pair.map(ItemRef::file)) {
            reparsed(sides[0], old_file, |base| {
                reparsed(sides[1], new_file, |head| {
                    for pair in new {
                        let grown = growth((base, pair[0]), (head, pair[1])).map(Arc::new);
                        known().insert(key(pair), grown);
                    }
                    Ok(())
                })
            })?;
        }
        let growth_of = |pair| known().get(&key(pair)).cloned().flatten();
        Ok(pairs.iter().map(growth_of).collect())
    }
}

/// Calls `read` if the file has a syntax tree.
fn reparsed(
    side: TreeSide<'_>,
    file: &RepoPath,
    read: impl FnOnce(ReparsedFile<'_>) -> Result<(), Unreadable>,
) -> Result<(), Unreadable> {
    let read = |parsed: ParsedFile<'_>, splitting: &FileSplitting<'_>| match splitting {
        FileSplitting::Statements(rules) => read(ReparsedFile {
            parsed,
            rules: &**rules,
        }),
        FileSplitting::Lines(_) => Ok(()),
    };
    side.tree.with_parsed(file, read)?.unwrap_or(Ok(()))
}

impl ItemGrowth {
    pub fn refused(
        &self,
        item: &ItemRef,
        before: &[UsedItem],
        rescuable: &RescuableCases,
        cases: &[CasePair<'_>],
    ) -> CaseSet {
        let mut refused = CaseSet::with_capacity(cases.len());
        let mut least = RowFreedom::Parameters;
        for table in &self.tables {
            let mut allows = |freedom| {
                least = least.min(freedom);
                freedom > RowFreedom::EndOfALoop || table.inserted.is_empty()
            };
            match table.freedom {
                TableFreedom::Known(freedom) if allows(freedom) => {}
                TableFreedom::Known(_) => refused.insert_range(..),
                TableFreedom::ByItsUses => {
                    refused |= not_only_fed(item, before, cases.len(), allows)
                }
            }
            // A row before the one that a claim names could take its name or its number.
            let keeps_its_row = |instance: &str| {
                let is_named =
                    |row: &String| row.replace(' ', "_").contains(&instance.replace(' ', "_"));
                let is_a_number = instance.bytes().all(|byte| byte.is_ascii_digit());
                !is_a_number
                    && table.old_rows.iter().any(is_named)
                    && !table.inserted.iter().any(is_named)
            };
            let is_at_risk =
                |case: &CasePair<'_>| case.instance.is_some_and(|name| !keeps_its_row(name));
            if !table.inserted.is_empty() {
                refused.extend(cases.iter().positions(is_at_risk));
            }
        }
        if !self.tables.is_empty() {
            refused.union_with(&rescuable.by_rows);
        }
        if self.has_assertions || least < RowFreedom::Parameters {
            refused.union_with(&rescuable.by_any_code);
        }
        if self.has_assertions || least == RowFreedom::EndOfALoop {
            refused.union_with(&rescuable.by_their_own_code);
        }
        if self.has_assertions {
            refused.union_with(&rescuable.by_assertions);
        }
        refused
    }
}

/// The cases that do anything with a named table but take its rows, or that never take them.
fn not_only_fed(
    table: &ItemRef,
    before: &[UsedItem],
    count: usize,
    mut allows: impl FnMut(RowFreedom) -> bool,
) -> CaseSet {
    let name = table.declared.name();
    let (mut fed, mut misused) = (CaseSet::with_capacity(count), CaseSet::with_capacity(count));
    for UsedItem { item, cases, .. } in before.iter().filter(|used| used.item.key() != table.key())
    {
        let is_renamed = item.declared.import.as_ref().is_some_and(|import| {
            import.names == ImportedNames::One(name.into()) && item.declared.name() != name
        });
        if is_renamed {
            misused.union_with(cases);
        }
        let mentions = item.code.mentions.iter();
        for mention in mentions.filter(|mention| *mention.name == *name) {
            match (mention.usage, mention.feeds) {
                (NameUsage::Quoted, _) => {}
                (NameUsage::Injected, _) if table.declared.kind == ItemKind::Helper => fed |= cases,
                (_, Some(freedom)) if can_take_rows(item, freedom) && allows(freedom) => {
                    fed |= cases
                }
                _ => misused |= cases,
            }
        }
    }
    fed.toggle_range(..);
    &fed | &misused
}

/// `None` unless the new item is the old one with assertions and rows added.
fn growth(
    (base, old): (ReparsedFile<'_>, &ItemRef),
    (head, new): (ReparsedFile<'_>, &ItemRef),
) -> Option<ItemGrowth> {
    let mut cuts = appended_assertions(base, old, head, new).unwrap_or_default();
    let mut growth = ItemGrowth {
        has_assertions: !cuts.is_empty(),
        ..ItemGrowth::default()
    };
    let (old_tables, new_tables) = (tables(base, old, &[]), tables(head, new, &cuts));
    for ((_, old_rows), (table, new_rows)) in old_tables.iter().zip(&new_tables) {
        if new_rows.len() <= old_rows.len() {
            continue;
        }
        let width = head.rules.row_width(*table).max(1);
        let text = |cells: &[Node<'_>]| String::from_iter(cells.iter().map(|cell| cell.text()));
        let old_syntaxes = old_rows.chunks(width).map(|row| syntax_of_row(base, row));
        let mut wanted = old_syntaxes.peekable();
        let (mut inserted, mut follows_an_old_row) = (Vec::new(), false);
        let words = RowWords::of(old_rows);
        for row in new_rows.chunks(width) {
            let found = syntax_of_row(head, row);
            if wanted.next_if_eq(&found).is_some() {
                follows_an_old_row = true;
                continue;
            }
            if !row.iter().all(|cell| words.allow(*cell, new)) {
                return None;
            }
            inserted.extend(wanted.peek().map(|_| text(row)));
            let is_code = |node: &Node<'_>| !node.is_comment();
            let beside = match follows_an_old_row {
                true => row[0].earlier_siblings().find(is_code),
                false => row[0].later_siblings().find(is_code),
            };
            let comma = beside.filter(|node| node.is(","));
            cuts.extend(row.iter().copied().chain(comma).map(Node::bytes));
        }
        let old_rows = old_rows.chunks(width).map(text).collect();
        growth.tables.push(GrownTable {
            freedom: freedom_of(head, new, *table)?,
            old_rows,
            inserted,
        });
    }
    cuts.extend(new.cuts.iter().cloned());
    let rest = CodeStretch::new(new.declared.bytes.clone(), cuts);
    (digest_of(head.rules, head.parsed, &rest).syntax == old.code.syntax).then_some(growth)
}

fn syntax_of_row(file: ReparsedFile<'_>, cells: &[Node<'_>]) -> Vec<CodeHash> {
    let syntax = |cell: &Node<'_>| {
        let whole = CodeStretch::new(cell.bytes(), Vec::new());
        digest_of(file.rules, file.parsed, &whole).syntax
    };
    cells.iter().map(syntax).collect()
}
