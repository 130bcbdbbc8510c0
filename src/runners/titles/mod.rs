//! Runners that name tests by title. The sources say where a joined name splits, and, when a
//! report gives no file, which file holds it.

mod outline;
mod search;

use std::{
    cell::RefCell,
    sync::{Arc, OnceLock},
};

use foldhash::HashMap;
pub use outline::{Outline, Title, squeezed};
use search::{Strength, Titles};

use super::{
    Candidates, Index, Placement, bats, candidates,
    index::Memo,
    javascript,
    names::{CaseName, Part},
    paths::{has_extension, may_mean},
    placer::Context,
    ruby,
};
use crate::{
    evidence::{Outcome, RepoPath, Runner, text::pattern},
    formats::model::{Case, Dialect, Report, Role},
};

pub const HIDDEN_FAILURE: &str =
    "node's JUnit leaves out the failure of a test that has subtests; use `--test-reporter=tap`";

pub fn remedy(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Jest => {
            "no single test file holds its title; run jest with JEST_JUNIT_ADD_FILE_ATTRIBUTE=true"
        }
        Dialect::Mocha => {
            "no single test file holds its title; put it in a `describe`, or run mocha with `--reporter xunit`"
        }
        Dialect::Node => {
            "no single test file holds its title; make the title unique, or use Node 24, whose JUnit names files"
        }
        Dialect::Tap => {
            "no single test file holds its title; make the title unique, use the runner's JUnit reporter, or add a \
             rule under `runners.rules`"
        }
        _ => super::rules::ADD_A_RULE,
    }
}

#[derive(Default)]
pub struct Cache {
    outlines: Memo<Outline>,
    spaced: Memo<Titles>,
    arrowed: Memo<Titles>,
    everywhere: OnceLock<Titles>,
}

impl Index<'_> {
    pub(super) fn outline(&self, file: &RepoPath) -> Arc<Outline> {
        self.caches
            .titles
            .outlines
            .get(file.as_str(), || match Runner::of(file) {
                Runner::Js => javascript::outline(&self.text(file)),
                Runner::Rspec => ruby::outline(&self.text(file)),
                Runner::Bats => bats::outline(&self.text(file)),
                _ => Outline::default(),
            })
    }
}

/// The ways in which a case's fields may spell its titles, outermost first. The likeliest leads.
fn spellings<'r>(report: &'r Report, case: &Case<'r>) -> Vec<Vec<&'r str>> {
    let (class, name) = (case.class.trim(), case.name.trim());
    if matches!(report.dialect, Dialect::Node | Dialect::Tap)
        || (class == "test" && report.dialect == Dialect::Junit)
    {
        // Some producers wrap each file's tests in one named after it.
        let is_a_file =
            |suite: &usize| report.text(report.suites[*suite].file) == report.suite_name(*suite);
        let mut titles: Vec<&str> = report
            .ancestry(case.suite)
            .filter(|suite| !is_a_file(suite))
            .map(|suite| report.suite_name(suite))
            .collect();
        titles.reverse();
        // `bats --timing` adds this.
        let untimed = pattern!(r" in [0-9]+ms$")
            .find(name)
            .map(|timing| &name[..timing.start()]);
        return [name]
            .into_iter()
            .chain(untimed)
            .map(|name| [&titles[..], &[name]].concat())
            .collect();
    }
    let before = |long: &'r str, short| {
        long.strip_suffix(short)
            .filter(|start: &&str| start.ends_with(' '))
    };
    let is_label = class.is_empty()
        || name.starts_with(class)
        || has_extension(class)
        || case.file.ends_with(".rb");
    let mut spellings = Vec::from_iter(before(name, class).or(before(class, name)).map(|groups| {
        vec![
            groups,
            if name.len() < class.len() {
                name
            } else {
                class
            },
        ]
    }));
    spellings.extend(is_label.then(|| vec![name]));
    spellings.extend((!class.is_empty() && class != name).then(|| vec![class, name]));
    spellings
}

/// Node escapes quotes twice.
fn joined(titles: &[&str]) -> String {
    squeezed(&titles.join(" "))
        .replace(" › ", " > ")
        .replace("&quot;", "\"")
}

/// The case's name, split as the file's source explains it.
fn split(
    index: &Index<'_>,
    file: &RepoPath,
    report: &Report,
    case: &Case<'_>,
) -> Option<CaseName<'static>> {
    let cache = &index.caches.titles;
    spellings(report, case).iter().find_map(|titles| {
        let name = joined(titles);
        // vitest joins titles with arrows, which a title may also hold.
        let ways = [
            Some((&cache.spaced, " ")),
            name.contains(" > ").then_some((&cache.arrowed, " > ")),
        ];
        let found = ways.into_iter().flatten().filter_map(|(memo, separator)| {
            let titles = memo.get(file.as_str(), || {
                Titles::new([(file.clone(), index.outline(file))], separator)
            });
            let best = titles
                .fitting(&name)
                .into_iter()
                .flat_map(|namesakes| titles.paths(namesakes))
                .filter(|declared| {
                    !(declared.is_group()
                        && case.outcome.proves()
                        && declared.strength < Strength::Full)
                });
            let best = best.max_by_key(|declared| declared.fit())?;
            Some((best.fit(), best.split(&name)?))
        });
        found
            .max_by(|one, other| one.0.cmp(&other.0))
            .map(|(_, name)| name)
    })
}

pub fn declares(index: &Index<'_>, file: &RepoPath, report: &Report, case: &Case<'_>) -> bool {
    split(index, file, report, case).is_some()
}

pub fn is_group(index: &Index<'_>, file: &RepoPath, report: &Report, case: &Case<'_>) -> bool {
    split(index, file, report, case).is_some_and(|name| name.role == Role::Whole)
}

/// Mocha reports a failed hook as `GROUP "before all" hook for "TITLE"`.
fn hook() -> &'static regex::Regex {
    pattern!(r#""(?:before|after) (?:all|each)" hook(?:.* for "(.*)")?"#)
}

pub fn name<'r>(
    index: &Index<'_>,
    file: &RepoPath,
    report: &'r Report,
    case: &Case<'r>,
) -> CaseName<'r> {
    let is_hook = case.outcome.is_failure() && hook().is_match(case.name);
    if is_hook
        || (case.role == Role::Whole && case.outcome.is_failure())
        || (has_extension(case.name) && may_mean(case.name, file))
    {
        // A file that passes without listing the tests that it declares has had them filtered out.
        return CaseName {
            not_a_pass: !index.outline(file).is_empty(),
            ..CaseName::default()
        }
        .whole_if(true);
    }
    match split(index, file, report, case).filter(|_| case.role == Role::Test) {
        // A group's pass stands for its tests, and for none when it has none.
        Some(name) if name.role == Role::Whole && case.outcome == Outcome::Pass => CaseName {
            role: Role::Group,
            ..name
        },
        Some(name) => name,
        None => {
            let titles = spellings(report, case)
                .into_iter()
                .next()
                .unwrap_or_default();
            let is_arrowed = has_extension(case.class);
            let titles = titles
                .into_iter()
                .flat_map(|title| title.splitn(if is_arrowed { usize::MAX } else { 1 }, " > "));
            CaseName::of(titles.map(|title| Part::plain(squeezed(title))))
        }
    }
}

/// The files that hold a case's titles, and how well they spell them.
fn holders(context: &Context<'_>, case: &Case<'_>) -> Option<(Strength, Candidates)> {
    let index = context.index;
    let titles = index.caches.titles.everywhere.get_or_init(|| {
        let files = [Runner::Js, Runner::Bats]
            .into_iter()
            .flat_map(|runner| index.test_files(runner));
        Titles::new(files.map(|file| (file.clone(), index.outline(file))), " ")
    });
    let fitting: Vec<_> = spellings(context.report, case)
        .iter()
        .flat_map(|spelling| {
            let name = joined(spelling);
            let Some(found) = hook().captures(&name).filter(|_| case.outcome.is_failure()) else {
                return titles.fitting(&name);
            };
            let group = &name[..found.get_match().start()];
            let of_test = found
                .get(1)
                .map(|title| titles.fitting(&joined(&[group, title.as_str()])));
            of_test
                .filter(|fitting| {
                    fitting
                        .iter()
                        .any(|namesakes| namesakes.strength > Strength::Blank)
                })
                .unwrap_or_else(|| titles.fitting(group.trim_end()))
        })
        .collect();
    let strongest = fitting.iter().map(|namesakes| namesakes.strength).max()?;
    let lists = fitting
        .iter()
        .filter(|namesakes| namesakes.strength == strongest)
        .map(|namesakes| &namesakes.files);
    let united = |one: Candidates, other: Candidates| {
        if one == other {
            one
        } else {
            candidates([&one[..], &other].concat())
        }
    };
    Some((strongest, lists.cloned().reduce(united)?))
}

#[derive(Default)]
pub struct Placer {
    jest_suites: RefCell<HashMap<usize, Candidates>>,
}

impl Placer {
    pub fn place(&self, context: &Context<'_>, case: &Case<'_>) -> Option<Placement> {
        let remedy = remedy(context.report.dialect);
        if context.report.dialect == Dialect::Jest {
            let files = self
                .jest_suites
                .borrow_mut()
                .entry(case.suite)
                .or_insert_with(|| holders_of_suite(context, case.suite))
                .clone();
            if !files.is_empty() {
                return Some(Placement::among_shared(
                    files,
                    "the one test file that holds its suite's titles",
                    remedy,
                ));
            }
        }
        match holders(context, case) {
            Some((Strength::Partial | Strength::Full, files)) => Some(Placement::among_shared(
                files,
                "the one test file that holds its title",
                remedy,
            )),
            blank => mentioned(context.index, case, remedy).or_else(|| {
                // Any file with a computed title could have it, which matters only for a failure.
                Placement::doubting_shared(blank.filter(|_| case.outcome.is_failure())?.1, remedy)
                    .found()
            }),
        }
    }
}

/// The test files that a failure's text mentions.
fn mentioned(index: &Index<'_>, case: &Case<'_>, remedy: &'static str) -> Option<Placement> {
    let mentions = &case.note.filter(|_| case.outcome.is_failure())?.mentions;
    let paths = index.resolve_paths("", mentions.iter().map(|mention| mention.as_str()));
    let places = mentions
        .iter()
        .filter_map(|mention| paths.place(mention.as_str(), remedy));
    let files = places
        .flat_map(|place| place.target.candidates().to_vec())
        .filter(|file| !index.outline(file).is_empty());
    Placement::among(files.collect(), "the location of its failure", remedy).found()
}

/// jest-junit writes one suite for each file, so that file must hold every title that is found.
fn holders_of_suite(context: &Context<'_>, suite: usize) -> Candidates {
    let found: Vec<_> = context
        .cases_of_suite(suite)
        .map(|case| holders(context, &case).filter(|(strength, _)| *strength > Strength::Blank))
        .collect();
    let lists: Vec<&Candidates> = found.iter().flatten().map(|(_, files)| files).collect();
    let Some(&shortest) = lists
        .iter()
        .min_by_key(|files| files.len())
        .filter(|_| lists.len() * 2 >= found.len())
    else {
        return Candidates::default();
    };
    if lists.iter().all(|&files| files == shortest) {
        return Arc::clone(shortest);
    }
    candidates(
        shortest
            .iter()
            .filter(|file| lists.iter().all(|files| files.binary_search(file).is_ok()))
            .cloned()
            .collect(),
    )
}
