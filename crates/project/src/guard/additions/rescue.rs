//! The cases for which even a plain addition can ask less.

use crate::{
    ecosystems::{ecosystem_of_source, idioms},
    guard::{declaration::ItemKind, flow::CaseSet, graph::UsedItem, scan::CodeStretch},
    tree::SourceTree,
};

/// The cases that more code at their end could turn from a failure into a pass.
#[derive(Default)]
pub struct RescuableCases {
    /// They are meant to fail, or their teardown checks something.
    pub by_any_code: CaseSet,
    /// They count their assertions, or have a check that is still to come at their last line.
    pub by_their_own_code: CaseSet,
    /// They have started work that goes on after their last line.
    pub by_assertions: CaseSet,
    /// One row can spoil the check of another: they use something up, or only the last is seen.
    pub by_rows: CaseSet,
}

impl RescuableCases {
    pub fn among(used: &[UsedItem], tree: &SourceTree<'_>) -> Self {
        let mut rescuable = Self::default();
        for UsedItem { item, cases, .. } in used {
            let kind = item.declared.kind;
            if matches!(kind, ItemKind::Import | ItemKind::File) {
                continue;
            }
            let stretch = CodeStretch::new(item.declared.bytes.clone(), item.cuts.clone());
            let text = stretch.kept(&item.0.text).concat();
            let is_a_hook = matches!(kind, ItemKind::Hook | ItemKind::Fixture);
            let ecosystem = ecosystem_of_source(item.file());
            if idioms::uses_something_up(&text)
                || ecosystem.is_some_and(|it| it.sees_only_the_last_row(tree, item.file(), &text))
            {
                rescuable.by_rows |= cases;
            }
            if idioms::expects_a_failure(&text) || (is_a_hook && idioms::checks_in_teardown(&text))
            {
                rescuable.by_any_code |= cases;
            } else if idioms::checks_later(&text) {
                rescuable.by_their_own_code |= cases;
            } else if kind == ItemKind::Test
                && (idioms::outlives_its_last_line(&text)
                    || text.lines().any(idioms::leaves_work_running))
            {
                rescuable.by_assertions |= cases;
            }
        }
        rescuable
    }
}
