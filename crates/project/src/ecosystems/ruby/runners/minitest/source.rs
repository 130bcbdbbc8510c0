//! The classes and tests of minitest's files, under the names that it gives them. A case is placed by
//! its class, because `file` is where a shared or inherited method is written, and not where it ran.

use std::sync::Arc;

use claimgate_model::evidence::{RepoPath, text::pattern};
use claimgate_reports::model::{Dialect, ReportCase};
use foldhash::HashSet;
use itertools::Itertools;

use super::owns;
use crate::runner::{
    ADD_A_RULE, CaseName, DeclaredTest, FilesByName, Placement, ReportContext, RunnerView, narrow,
    own_titles::{DeclaredFit, OwnTitles},
    titles::fits,
};

/// minitest-reporters 1.0 gives every test this class.
pub const NAMELESS: &str = "Minitest::Result";

pub struct MinitestSource {
    all: Arc<Vec<DeclaredTest>>,
    titles: OwnTitles,
    /// The names of its modules and classes, which may stand before a test class's.
    constants: HashSet<String>,
    /// The methods that `define_method` makes, with a hole for each computed part.
    defined: Vec<String>,
}

impl MinitestSource {
    pub fn of(repository: &RunnerView<'_>, file: &RepoPath) -> Arc<Self> {
        repository.per_file(file, Self::read)
    }

    fn read(repository: &RunnerView<'_>, file: &RepoPath) -> Self {
        let (outline, text) = (repository.outline(file), repository.text(file));
        let all = repository.declared(file);
        let titles = OwnTitles::new(Arc::clone(&all), |position, test| {
            let method = outline.definitions[position].display_name.as_deref();
            vec![method.unwrap_or(test.own_pattern()).into()]
        });
        let openings =
            pattern!(r"(?m)^\s*(?:module|class)\s+([A-Za-z0-9_:]+)").captures_iter(&text);
        let mut constants = HashSet::default();
        for found in openings {
            constants.extend(found[1].split("::").map(String::from));
        }
        Self {
            all,
            titles,
            constants,
            defined: defined_methods(&text),
        }
    }

    fn groups(&self) -> impl Iterator<Item = &DeclaredTest> {
        self.all.iter().filter(|declared| declared.is_group)
    }

    /// The group that a reported class stands for.
    fn group(&self, class: &str) -> Option<&DeclaredTest> {
        let fitting = self.groups().filter(|group| self.is_class(group, class));
        fitting.max_by_key(|group| group.path.len())
    }

    fn is_class(&self, group: &DeclaredTest, class: &str) -> bool {
        let is_known = |modules: &str| {
            modules
                .split("::")
                .all(|name| self.constants.contains(name))
        };
        match class.strip_suffix(group.names().join("::").trim_start_matches("::")) {
            Some("") => true,
            Some(modules) => modules.strip_suffix("::").is_some_and(is_known),
            None => false,
        }
    }

    /// Whether it spells out some of a case's name.
    fn declares(&self, case: &ReportCase<'_>) -> bool {
        self.fitting(case).iter().any(|fit| fit.spelled > 0)
            || self.defined.iter().any(|method| fits(method, case.name))
    }

    /// The tests that a case may be.
    fn fitting(&self, case: &ReportCase<'_>) -> Vec<DeclaredFit> {
        let mut found = self.titles.fitting(title_of(case.name));
        if let Some(group) = self.group(case.class) {
            let is_directly_inside = |test: &DeclaredTest| test.path.len() == group.path.len() + 1;
            found.retain(|fit| {
                let test = self.titles.declared(fit);
                group.encloses(test) && is_directly_inside(test)
            });
        }
        found
    }

    pub fn name(&self, case: &ReportCase<'_>) -> CaseName<'static> {
        let (title, found) = (title_of(case.name), self.fitting(case));
        let group = self.group(case.class);
        if !found.is_empty() && (group.is_some() || case.class == NAMELESS) {
            return self.titles.name(&found, title, Some(title));
        }
        // A test that is inherited or computed, or in a group that is.
        let groups = match group {
            Some(group) => Vec::from_iter(group.names()),
            None => case.class.split("::").collect(),
        };
        let names = groups.into_iter().chain([title]);
        CaseName::plain(names.map(String::from)).uncertain_if(group.is_none())
    }
}

fn defined_methods(text: &str) -> Vec<String> {
    let calls = pattern!(r#"define_method[\s(]*:?"(test_[^"\n]*)""#).captures_iter(text);
    let method = |name: &str| pattern!(r"#\{[^}]*\}").replace_all(name, "\0").into();
    calls.map(|found| method(&found[1])).collect()
}

/// A spec's method is `test_0001_TITLE`.
fn title_of(method: &str) -> &str {
    let number = pattern!(r"^test_[0-9]{4,}_").find(method);
    number.map_or(method, |number| &method[number.end()..])
}

const UPGRADE: &str = "this minitest-reporters gives no class or file; upgrade it";

pub fn place(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    if reading.report.dialect != Dialect::Junit || !case.name.starts_with("test_") {
        return None;
    }
    let repository = reading.repository;
    let source = |file: &RepoPath| MinitestSource::of(repository, file);
    let declares_it = |file: &RepoPath| source(file).declares(case);
    // This parses every file on all cores, which the search by name alone needs too.
    let by_last_name = repository.once(files_by_last_name);
    if case.class == NAMELESS {
        let all = repository.once(own_files);
        let files = all.iter().filter(|file| declares_it(file)).cloned();
        let basis = "the one file that declares it";
        return Some(Placement::among(files, basis, UPGRADE));
    }
    let mut files = by_last_name.get(last_name(case.class))?.clone();
    files.retain(|file| source(file).group(case.class).is_some());
    // A class can be opened in several files.
    if let Some(stated) = reading.place_by_stated_file(case) {
        narrow(&mut files, |file| stated.target.candidates().contains(file));
    }
    narrow(&mut files, declares_it);
    Placement::among(files, "its class or `describe`", ADD_A_RULE).found()
}

fn own_files(repository: &RunnerView<'_>) -> Vec<RepoPath> {
    let files = repository.test_files_with(&["rb"]);
    let own = files.filter(|file| owns(repository, file).is_some());
    own.cloned().collect()
}

/// By the `last_name` of each of their groups.
fn files_by_last_name(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(repository.once(own_files).iter(), |file| {
        let source = MinitestSource::of(repository, file);
        let names = source.groups().map(|group| last_name(group.own_name()));
        names.map(String::from).collect()
    })
}

fn last_name(class: &str) -> &str {
    class.rsplit("::").next().unwrap_or(class)
}
