//! The test files for which a changed file can be guarded code. Only those are parsed.

use std::collections::BTreeSet;

use claimgate_model::evidence::{Reaches, RepoPath};
use foldhash::HashSet;
use rayon::prelude::*;

use super::{
    data::DataFile,
    files::{TreeSide, rules_of},
};
use crate::tree::{Unreadable, is_test_data};

/// Such a file can say what an import means, as tsconfig.json does.
const MANIFEST_EXTENSIONS: [&str; 6] = ["json", "toml", "cfg", "mod", "work", "yaml"];

/// `changed` is sorted, and `data` is a part of it. `reaches` is called only if test support changed.
pub fn affected_tests<'a, 'r>(
    [base, head]: [TreeSide<'_>; 2],
    tests: &BTreeSet<&'a RepoPath>,
    changed: &[RepoPath],
    data: &[DataFile],
    reaches: impl FnOnce() -> &'r Reaches,
) -> Result<HashSet<&'a RepoPath>, Unreadable> {
    let is_support = |file: &&RepoPath| {
        rules_of(file).is_some_and(|rules| {
            let mut sides = [base, head].into_iter().filter(|side| side.has(file));
            sides.any(|side| {
                side.tree.role(file).is_test_side() || rules.lends_helpers(file, side.tree)
            })
        })
    };
    let support: Vec<&RepoPath> = changed.par_iter().filter(is_support).collect();
    let reaches = (!support.is_empty()).then(reaches);
    let may_use = |test: &RepoPath, file: &RepoPath| {
        let reach = reaches.and_then(|all| all.get(test));
        !head.has(file) || reach.is_none_or(|reach| reach.holds(file))
    };
    let manifests = changed.iter().filter(|file| {
        MANIFEST_EXTENSIONS.contains(&file.extension()) && !is_test_data(file.as_str())
    });
    let manifest_folders = HashSet::from_iter(manifests.map(RepoPath::folder));
    let data = data.iter().filter(|file| file.is_data());
    let owners = BTreeSet::from_iter(data.map(|file| file.owner.as_str()));
    let has_changes = |folder: &str| manifest_folders.contains(folder) || owners.contains(folder);
    let is_changed = |file: &RepoPath| changed.binary_search(file).is_ok();
    let is_affected = |test: &RepoPath| {
        let is_near = is_changed(test)
            || test.folders().any(has_changes)
            || support.iter().any(|file| may_use(test, file));
        if is_near || !head.has(test) {
            return Ok(is_near);
        }
        let [was, is] = [base.implicit_loads(test)?, head.implicit_loads(test)?];
        let acts_on_the_run = |file: &&RepoPath| is.global_effects.binary_search(file).is_ok();
        let loads_changed = was.loaded != is.loaded
            || is.loaded.iter().any(|link| is_changed(&link.file))
            || support.iter().any(acts_on_the_run);
        if loads_changed || owners.is_empty() {
            return Ok(loads_changed);
        }
        // A path to another folder's data has that folder's name in it.
        let mut names = owners.iter().filter_map(|owner| owner.rsplit('/').next());
        let text = head.tree.text_if_any(test)?;
        Ok(text.is_some_and(|text| names.any(|name| text.contains(name))))
    };
    let if_affected = |&test| is_affected(test).map(|is| is.then_some(test)).transpose();
    let found: Result<Vec<_>, _> = tests.par_iter().filter_map(if_affected).collect();
    Ok(found?.into_iter().collect())
}
