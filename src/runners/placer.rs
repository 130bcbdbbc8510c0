//! Tries each way of finding a case's file, from what the report says most plainly to the least.

use std::cell::OnceCell;

use foldhash::HashMap;

use super::{
    Attributed, Index, Placed, Placement, Target, cpp, go, jvm,
    paths::{Paths, has_extension, is_in_a_dependency, may_mean},
    python, rules, rust, titles,
};
use crate::{
    evidence::{RepoPath, Runner},
    formats::model::{Case, Dialect, Report, Role},
};

/// `name` is the report's path, which the settings may give a root.
pub fn attribute(index: &Index<'_>, name: &str, report: Report) -> Attributed {
    let placer = Placer {
        context: Context {
            index,
            name,
            report: &report,
            groups_by_suite: OnceCell::new(),
        },
        paths: OnceCell::new(),
        names_as_paths: OnceCell::new(),
        python: OnceCell::new(),
        rust: rust::Placer::default(),
        titles: titles::Placer::default(),
    };
    let mut placed: Vec<Placed> = Vec::new();
    for group in 0..report.group_count() {
        let positions = report.positions(group);
        if let Some(placement) = placer.place_group(&report.case(group, positions.start)) {
            placed.push(Placed {
                group,
                positions,
                placement,
            });
            continue;
        }
        for position in positions {
            let case = report.case(group, position);
            let placement = placer.place(&case);
            // A `describe` has no failure of its own to hide.
            let is_describe = |file| titles::is_group(index, file, &report, &case);
            if case.role == Role::Suspect && placement.target.candidates().iter().all(is_describe) {
                continue;
            }
            match placed.last_mut() {
                Some(last)
                    if last.group == group
                        && last.positions.end == position
                        && last.placement == placement =>
                {
                    last.positions.end += 1
                }
                _ => placed.push(Placed {
                    group,
                    positions: position..position + 1,
                    placement,
                }),
            }
        }
    }
    drop(placer);
    Attributed { report, placed }
}

/// One report and the repository.
pub struct Context<'a> {
    pub index: &'a Index<'a>,
    pub name: &'a str,
    pub report: &'a Report,
    groups_by_suite: OnceCell<HashMap<usize, Vec<usize>>>,
}

impl<'a> Context<'a> {
    pub fn cases_of_suite(&self, suite: usize) -> impl Iterator<Item = Case<'a>> {
        let report = self.report;
        let by_suite = self.groups_by_suite.get_or_init(|| {
            let mut by_suite: HashMap<_, Vec<_>> = HashMap::default();
            for group in 0..report.group_count() {
                by_suite
                    .entry(report.case(group, report.positions(group).start).suite)
                    .or_default()
                    .push(group);
            }
            by_suite
        });
        by_suite
            .get(&suite)
            .into_iter()
            .flatten()
            .flat_map(|&group| report.cases_of(group))
    }

    /// The files that a crash fails: those with a test that it cut short. When it cut none short,
    /// and no test failed, nothing says where it came from, so it fails them all.
    pub fn crashed(&self, suite: usize, files: Vec<(RepoPath, Vec<String>)>) -> Placement {
        let tests = || {
            self.cases_of_suite(suite)
                .filter(|case| case.role == Role::Test)
        };
        let outcomes: HashMap<&str, _> = tests().map(|case| (case.name, case.outcome)).collect();
        let is_hit = |test: &String| {
            outcomes
                .get(test.as_str())
                .is_none_or(|outcome| outcome.is_failure())
        };
        let any_hit = files.iter().any(|(_, tests)| tests.iter().any(is_hit));
        let files = files
            .into_iter()
            .filter(|(_, tests)| !any_hit || tests.iter().any(is_hit));
        match Vec::from_iter(files.map(|(file, _)| file)) {
            files if files.is_empty() => Placement::new(
                Target::Nowhere,
                "a package or binary failed as a whole, and holds no known test file",
            ),
            files => Placement::new(
                Target::Each(files),
                "its package or binary failed as a whole",
            ),
        }
    }
}

struct Placer<'a> {
    context: Context<'a>,
    paths: OnceCell<Paths>,
    names_as_paths: OnceCell<Paths>,
    python: OnceCell<python::Roots<'a>>,
    rust: rust::Placer,
    titles: titles::Placer,
}

impl<'a> Placer<'a> {
    /// The place of a whole group, where its class or file settles it. Most reports need no more.
    fn place_group(&self, first: &Case<'a>) -> Option<Placement> {
        let Context { index, report, .. } = self.context;
        let placement = match report.dialect {
            _ if first.class.is_empty()
                || first.role == Role::Suspect
                || !index.settings().rules.is_empty() =>
            {
                None
            }
            Dialect::Pytest => self.by_module(first),
            Dialect::Junit | Dialect::Jest | Dialect::Mocha if !first.file.ends_with(".py") => {
                self.by_path(first)
            }
            _ => None,
        };
        placement.filter(|placement| matches!(placement.target, Target::File(_)))
    }

    fn place(&self, case: &Case<'a>) -> Placement {
        let context = &self.context;
        let placement = rules::place(context.index, context.report, case).unwrap_or_else(|| {
            match context.report.dialect {
                Dialect::Suite => rules::place_in_suite(context.index, case),
                Dialect::Cargo => self.rust.place_from_log(context, case),
                Dialect::Go => {
                    go::place(context, case).unwrap_or(Placement::new(Target::Nowhere, go::REMEDY))
                }
                _ => self.by_any_means(case),
            }
        });
        match placement.target {
            Target::File(file) if case.role == Role::Suspect => {
                Placement::doubting(vec![file], titles::HIDDEN_FAILURE)
            }
            Target::OneOf(ref files) if files.len() > 1 => {
                self.narrowed(case, files).unwrap_or(placement)
            }
            _ => placement,
        }
    }

    fn by_any_means(&self, case: &Case<'a>) -> Placement {
        let context = &self.context;
        let dialect = context.report.dialect;
        let stated = self.stated_file(case);
        // pytest's `file` is the base class's for an inherited test, so the module comes first.
        let by_module = (dialect == Dialect::Pytest || stated.ends_with(".py"))
            .then(|| self.by_module(case))
            .flatten();
        let by_path = || self.by_path(case);
        let plain = match by_module {
            Some(Placement {
                target: Target::OneOf(files),
                ..
            }) if let Some(exact) = by_path().filter(|exact| {
                exact
                    .target
                    .credited()
                    .iter()
                    .any(|file| files.contains(file))
            }) =>
            {
                Some(exact)
            }
            Some(placement) => Some(placement),
            None => by_path(),
        };
        let by_name = || match dialect {
            Dialect::Pytest => None,
            Dialect::Nextest => self.rust.place_from_nextest(context, case),
            Dialect::Junit => (go::place(context, case))
                .or_else(|| self.rust.place_from_nextest(context, case))
                .or_else(|| jvm::place(context, case))
                .or_else(|| {
                    self.by_module(case).filter(|found| {
                        found
                            .target
                            .candidates()
                            .iter()
                            .any(|file| python::holds(context.index, file, case))
                    })
                })
                .or_else(|| cpp::place(context.index, case))
                .or_else(|| self.by_title(case)),
            _ => self.by_title(case),
        };
        // A compiled test names a file that is not in the repository, but keeps its source's name.
        let stem = |path: &'_ str| {
            path.rsplit(['/', '\\'])
                .next()
                .and_then(|name| name.split('.').next())
                .map(str::to_owned)
        };
        let agrees = |found: &Placement| {
            stated.is_empty()
                || found
                    .target
                    .candidates()
                    .iter()
                    .any(|file| stem(file.as_str()) == stem(stated))
        };
        plain.or_else(|| by_name().filter(|found| agrees(found) && !is_in_a_dependency(stated))).unwrap_or_else(|| {
            let remedy = match dialect {
                _ if !stated.is_empty() => {
                    "its `file` is not in the repository; set `runners.roots` or `runners.rules` in the claims file"
                }
                Dialect::Pytest => python::REMEDY,
                Dialect::Jest | Dialect::Mocha | Dialect::Node | Dialect::Tap => titles::remedy(dialect),
                _ => rules::ADD_A_RULE,
            };
            Placement::new(Target::Nowhere, remedy)
        })
    }

    fn by_module(&self, case: &Case<'a>) -> Option<Placement> {
        self.python
            .get_or_init(|| python::Roots::choose(&self.context))
            .place(self.context.report, case)
    }

    fn stated_file(&self, case: &Case<'a>) -> &'a str {
        let report = self.context.report;
        let of_suite = report
            .ancestry(case.suite)
            .map(|suite| report.text(report.suites[suite].file))
            .find(|file| !file.is_empty());
        // PHPUnit 10 gives an inherited test its parent's file, and the suite the class's own.
        of_suite
            .filter(|file| case.file.is_empty() || file.ends_with(".php"))
            .unwrap_or(case.file)
    }

    /// The texts of a case that may be paths, with what each is.
    fn path_fields(
        &self,
        case: &Case<'a>,
    ) -> impl Iterator<Item = (&'a str, &'static str)> + use<'a> {
        let stated = self.stated_file(case);
        let named = [
            (case.class, "its class name, which is a path"),
            (
                self.context.report.suite_name(case.suite),
                "its suite's name, which is a path",
            ),
        ];
        [(stated, "its `file` attribute")].into_iter().chain(
            named
                .into_iter()
                .filter(move |(name, _)| stated.is_empty() && has_extension(name)),
        )
    }

    fn by_path(&self, case: &Case<'a>) -> Option<Placement> {
        let Context {
            index,
            name,
            report,
            ..
        } = self.context;
        let all = || {
            report
                .samples()
                .flat_map(|case| self.path_fields(&case))
                .map(|(path, _)| path)
        };
        self.path_fields(case)
            .filter(|(path, _)| !path.is_empty())
            .find_map(|(path, basis)| {
                let found = self
                    .paths
                    .get_or_init(|| index.resolve_paths(name, all()))
                    .place(path, basis)?;
                // `describe("util.js")` names the code under test, not the test's file.
                let is_subject = |file: &RepoPath| {
                    Runner::of(file) == Runner::Js
                        && index.outline(file).is_empty()
                        && case.name != path
                };
                let titled = matches!(
                    report.dialect,
                    Dialect::Jest | Dialect::Mocha | Dialect::Node | Dialect::Tap
                ) || !path.contains(['/', '\\']);
                (path == self.stated_file(case)
                    || !titled
                    || !found.target.candidates().iter().all(is_subject))
                .then_some(found)
            })
    }

    fn by_title(&self, case: &Case<'a>) -> Option<Placement> {
        let Context {
            index,
            name,
            report,
            ..
        } = self.context;
        let by_title = self.titles.place(&self.context, case);
        if !has_extension(case.name)
            || by_title
                .as_ref()
                .is_some_and(|found| !found.target.credited().is_empty())
        {
            return by_title;
        }
        // A script, or a file that failed to load, is reported under its path.
        let names = || {
            report
                .cases()
                .map(|case| case.name)
                .filter(|name| has_extension(name))
        };
        self.names_as_paths
            .get_or_init(|| index.resolve_paths(name, names()))
            .place(case.name, "its name, which is a path")
            .or(by_title)
    }

    /// The one candidate that a failure's text mentions, or whose source holds the case.
    fn narrowed(&self, case: &Case<'a>, files: &[RepoPath]) -> Option<Placement> {
        let Context { index, report, .. } = self.context;
        let only = |basis: &'static str, fits: &dyn Fn(&RepoPath) -> bool| {
            let mut fitting = files.iter().filter(|file| fits(file));
            let file = fitting.next().filter(|_| fitting.next().is_none())?;
            Some(Placement::new(Target::File(file.clone()), basis))
        };
        let mentions = case
            .note
            .filter(|_| case.outcome.is_failure())
            .map_or(&[][..], |note| &note.mentions);
        let is_mentioned = |file: &RepoPath| {
            mentions
                .iter()
                .any(|mention| may_mean(mention.as_str(), file))
        };
        mentions
            .first()
            .and_then(|_| only("the location of its failure", &is_mentioned))
            .or_else(|| {
                let by_path = !self.stated_file(case).is_empty() || has_extension(case.class);
                by_path
                    .then(|| {
                        only("its path, and its title in the source", &|file| {
                            index.namer(file).declares(report, case)
                        })
                    })
                    .flatten()
            })
    }
}
