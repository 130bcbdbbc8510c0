//! Whether a place in one tree is guarded. A break may not be put there.

use std::ops::Range;

use claimgate_model::evidence::{RepoPath, TestRef};

use super::{
    cases::CaseFinder,
    data::{CaseStrings, DataFile, snapshots_of},
    file_items::{ItemRef, is_within},
    files::TreeSide,
    graph::WalkPurpose,
};
use crate::{placement::Index, tree::Unreadable};

/// Whether these bytes of a file's text overlap the guarded code, data or settings of these tests.
pub fn is_guarded_code<'a>(
    index: &'a Index<'a>,
    tests: &[TestRef],
    file: &RepoPath,
    bytes: Range<usize>,
) -> Result<bool, Unreadable> {
    let side = TreeSide::alone(index.tree());
    let finder = CaseFinder::new(side, index);
    let overlaps = |item: &ItemRef| {
        let own = &item.declared.bytes;
        let shared = own.start.max(bytes.start)..own.end.min(bytes.end);
        // A setting or a whole file does not know its bytes.
        item.file() == file
            && (item.0.items.len() == 1 && own.start == 0
                || !shared.is_empty() && !is_within(&item.cuts, &shared))
    };
    for test in tests {
        let cases = finder.named_by(test)?.cases;
        let cases = Vec::from_iter(cases.iter().map(|case| &**case));
        let used = side.used_by_cases(WalkPurpose::AllCode, cases.iter().map(|&it| (it, true)))?;
        let is_opened = |data: DataFile| {
            let items = used.iter().map(|used| (&used.item, &used.cases)).collect();
            let mut strings = CaseStrings::new(side.tree, cases.clone(), items);
            !strings.open_in_any_way(&data).is_clear()
        };
        let loads = side.implicit_loads(&test.source)?;
        if used.iter().any(|used| overlaps(&used.item))
            || loads.settings.iter().any(overlaps)
            || snapshots_of(side.tree, &test.source)?.is_some_and(|found| found.file == *file)
            || DataFile::at(file, side.tree).is_some_and(is_opened)
        {
            return Ok(true);
        }
    }
    Ok(false)
}
