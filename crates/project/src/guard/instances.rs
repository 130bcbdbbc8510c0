//! The tests that a claim means by a name which they have only when they run, as `in eur > pays`
//! under `describe.each(…)('in %s')`, Go's `TestPay/in_euros`, or gtest's `Small/Rows.Pays/0`.

use claimgate_model::evidence::TestRef;
use itertools::Itertools;

use super::{files::rules_of, language::GuardRules};
use crate::{
    outline::{HOLE, Kind, Mark, Outline},
    placement::Index,
    runner::titles::fits,
    tree::Unreadable,
};

/// How well consecutive titles around a test explain a name. The greatest does it best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct NameFit {
    /// The name ends with a title that is not computed, so no other test can be meant.
    is_sure: bool,
    /// Not any name fits.
    is_spelled: bool,
    titles: usize,
}

/// `selected` has the positions in the outline that the name selects by the titles as written.
pub fn tests_running_as(
    index: &Index<'_>,
    test: &TestRef,
    mut selected: Vec<usize>,
) -> Result<Vec<usize>, Unreadable> {
    let (Some(rules), Some(name)) = (rules_of(&test.source), &test.case) else {
        return Ok(selected);
    };
    let outline = index.tree().outline(&test.source)?;
    let has_other_names = index.tree().remember(&|| (), test.source.as_str(), || {
        let mut titles = outline.definitions.iter().map(|it| &it.pattern);
        titles.any(|title| title.contains(HOLE) || rules.plain_name(title, &outline) != **title)
    });
    if index.defines(test) || !selected.is_empty() && !*has_other_names {
        return Ok(selected);
    }
    let name = rules.plain_name(name, &outline);
    let separator = index.test_named(&test.source, &["", ""]).case;
    let separator = separator.unwrap_or_default();
    let fitting = outline.tests().filter_map(|(position, _)| {
        let fit = best_fit(rules, &outline, position, &separator, &name)?;
        Some((position, fit))
    });
    let best = fitting.max_set_by_key(|&(_, fit)| fit);
    match best.first() {
        Some((_, fit)) if fit.is_sure => selected.clear(),
        Some((_, fit)) if fit.is_spelled || !selected.is_empty() => {}
        _ => return Ok(selected),
    }
    selected.extend(best.iter().map(|&(position, _)| position));
    Ok(selected)
}

fn best_fit(
    rules: &dyn GuardRules,
    outline: &Outline,
    test: usize,
    separator: &str,
    name: &str,
) -> Option<NameFit> {
    let (path, mut titles) = (outline.path(test), Vec::new());
    for definition in &path {
        let title = rules.plain_name(&definition.pattern, outline);
        match definition.has(Mark::Dotted) {
            true => titles.extend(title.split('.').map(String::from)),
            false => titles.push(title.into_owned()),
        }
    }
    // A name does not start at a subtest.
    let last_start = path.iter().position(|it| it.kind == Kind::Test)?;
    let runs =
        (0..=last_start).flat_map(|start| (start..titles.len()).map(move |end| (start, end)));
    let fit = |(start, end): (usize, usize)| {
        let (ends_with_the_test, titles) = (end + 1 == titles.len(), &titles[start..=end]);
        let pattern = titles.join(separator);
        let is_all_of_it = fits(&pattern, name);
        let is_its_start =
            || ends_with_the_test && fits(&format!("{pattern}{separator}{HOLE}"), name);
        (is_all_of_it || is_its_start()).then(|| NameFit {
            is_sure: is_all_of_it && titles.last().is_some_and(|last| !last.contains(HOLE)),
            is_spelled: pattern.contains(char::is_alphanumeric),
            titles: titles.len(),
        })
    };
    runs.filter_map(fit).max()
}
