//! Catch2 and doctest report `title/section/section`, and any of those may hold a `/` itself.

use std::sync::Arc;

use claimgate_model::evidence::{
    RepoPath,
    text::{on_one_line, pattern},
};
use foldhash::HashMap;

use crate::{
    outline::{Definition, Kind, Mark, Outline},
    runner::{
        CaseName, CaseNaming, DeclaredTest, NameSegment, NameStyle, PlacedCase, RunnerView,
        WantedTest,
    },
};

const MAX_CUTS: usize = 64;

pub const BY_SECTIONS: CaseNaming =
    CaseNaming::new(name, NameStyle::separated_by(&["/", " > ", "::"])).with_selector(selector);

/// One way to read the start of a reported name.
#[derive(Clone)]
pub struct SectionTitle<'n> {
    /// As a source would have it.
    pub written: String,
    /// With the type that a template ran for.
    ran: &'n str,
    /// What follows, from the `/` on.
    sections: &'n str,
}

impl<'n> SectionTitle<'n> {
    /// The longest comes first.
    pub fn all_in(name: &'n str) -> Vec<Self> {
        let slashes = name
            .match_indices('/')
            .take(MAX_CUTS)
            .map(|(slash, _)| slash);
        let mut titles = Vec::new();
        for end in slashes.chain([name.len()]) {
            let (ran, sections) = name.split_at(end);
            let types = pattern!(r" - |<")
                .find_iter(ran)
                .take(MAX_CUTS)
                .map(|found| found.start());
            titles.extend(types.chain([end]).map(|cut| Self {
                written: on_one_line(&ran[..cut]),
                ran,
                sections,
            }));
        }
        titles.reverse();
        titles
    }

    fn has_a_type(&self) -> bool {
        self.written != on_one_line(self.ran)
    }
}

/// A test that a reported name may belong to.
pub struct SectionFit<'a> {
    pub test: &'a Definition,
    position: usize,
    title: SectionTitle<'a>,
}

/// A file's tests and sections by their names.
pub struct SectionTree {
    outline: Arc<Outline>,
    all: Arc<Vec<DeclaredTest>>,
    /// Positions, by the test around them. A suite around a test does not count.
    by_name: HashMap<(Option<usize>, String), Vec<usize>>,
}

impl SectionTree {
    pub fn of(repository: &RunnerView<'_>, file: &RepoPath) -> Arc<Self> {
        repository.per_file(file, Self::read)
    }

    fn read(repository: &RunnerView<'_>, file: &RepoPath) -> Self {
        let outline = repository.outline(file);
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for (position, test) in outline.tests() {
            let key = (test_around(&outline, test), on_one_line(&test.name));
            by_name.entry(key).or_default().push(position);
        }
        let all = repository.declared(file);
        Self {
            outline,
            all,
            by_name,
        }
    }

    fn named(&self, around: Option<usize>, name: &str) -> &[usize] {
        self.by_name
            .get(&(around, name.into()))
            .map_or(&[], Vec::as_slice)
    }

    /// The declared section with which `sections` starts, and what follows it.
    fn section<'n>(&self, around: usize, sections: &'n str) -> Option<(usize, &'n str)> {
        SectionTitle::all_in(sections.strip_prefix('/')?)
            .into_iter()
            .find_map(|title| {
                let position = self.named(Some(around), &on_one_line(title.ran)).first()?;
                Some((*position, title.sections))
            })
    }

    fn parts(&self, fit: &SectionFit<'_>) -> Vec<NameSegment<'static>> {
        let plain = |name: &str| NameSegment::plain(on_one_line(name));
        let mut parts = Vec::from_iter(self.all[fit.position].names().map(plain));
        if let Some(own) = parts.last_mut() {
            own.instance = on_one_line(fit.title.ran).into();
        }
        let (mut around, mut rest) = (fit.position, fit.title.sections);
        while let Some((section, after)) = self.section(around, rest) {
            parts.push(plain(self.all[section].own_name()));
            (around, rest) = (section, after);
        }
        // Sections whose names are computed.
        parts.extend(rest.split('/').skip(1).map(plain));
        parts
    }

    /// The titles of its tests, without their sections.
    pub fn titles(&self) -> Vec<String> {
        let tests = self.by_name.keys().filter(|(around, _)| around.is_none());
        tests.map(|(_, title)| title.clone()).collect()
    }

    /// The tests that a name may belong to, the likeliest first.
    pub fn fitting<'a>(&'a self, name: &'a str) -> Vec<SectionFit<'a>> {
        let mut found = Vec::new();
        for title in SectionTitle::all_in(name) {
            for &position in self.named(None, &title.written) {
                let test = &self.outline.definitions[position];
                let may_have_run_so = test.has(Mark::Parametrised) || !title.has_a_type();
                // Beside a longer title, a shorter one needs the section to be a rival.
                let is_a_rival =
                    title.sections.is_empty() || self.section(position, title.sections).is_some();
                if may_have_run_so && (found.is_empty() || is_a_rival) {
                    let title = title.clone();
                    found.push(SectionFit {
                        test,
                        position,
                        title,
                    });
                }
            }
        }
        found
    }

    /// The tests that hold what a claim names. Naming a hidden test would run it, so a whole file
    /// goes without those.
    pub fn tests_for(&self, wanted: &WantedTest<'_>) -> Vec<&Definition> {
        let (outline, all) = (&self.outline, &self.all);
        let mut chosen = wanted.selected_tests();
        if let Some(case) = wanted.case.filter(|_| chosen.is_empty()) {
            chosen.extend(self.fitting(case).iter().map(|fit| fit.position));
        }
        let is_wanted = |at: usize| match chosen.as_slice() {
            [] => !outline.is_marked(at, Mark::Skip),
            chosen => chosen.iter().any(|&inner| all[at].encloses(&all[inner])),
        };
        let outermost = outline
            .tests()
            .filter(|(_, test)| test_around(outline, test).is_none());
        outermost
            .filter_map(|(at, test)| is_wanted(at).then_some(test))
            .collect()
    }

    /// In milliseconds: its own, or else that of a suite around it. One that is computed is left out.
    fn time_limit(&self, position: usize) -> Option<f64> {
        let timeout = pattern!(r"\*\s*(?:doctest::)?timeout\(\s*([0-9.e-]+)f?\s*\)");
        self.outline.path(position).iter().rev().find_map(|one| {
            let seconds: f64 = timeout.captures(&one.macro_call)?[1].parse().ok()?;
            Some(seconds * 1000.0)
        })
    }
}

fn test_around(outline: &Outline, section: &Definition) -> Option<usize> {
    let is_a_test = |&outer: &usize| outline.definitions[outer].kind == Kind::Test;
    section.parent.filter(is_a_test)
}

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let (tree, case) = (SectionTree::of(repository, placed.file), &placed.case);
    let found = tree.fitting(case.name);
    let Some(first) = found.first() else {
        return CaseName::plain(case.name.split('/').map(str::trim)).uncertain_if(true);
    };
    let mut parts = tree.parts(first);
    let path = &tree.all[first.position].path;
    let is_uncertain = found.iter().any(|fit| tree.all[fit.position].path != *path);
    if is_uncertain {
        // Reports do not give doctest's suites.
        parts.drain(..path.len() - 1);
    }
    // doctest fails a test that takes longer than its `timeout`, and reports it as a pass.
    let is_late = |limit| case.millis.is_none_or(|millis| f64::from(millis) >= limit);
    let is_no_pass = |fit: &SectionFit<'_>| {
        tree.all[fit.position].not_a_pass || tree.time_limit(fit.position).is_some_and(is_late)
    };
    CaseName::of(parts)
        .not_a_pass_if(found.iter().any(is_no_pass))
        .uncertain_if(is_uncertain)
}

/// A `SCENARIO` may be named without the word that it gains.
fn selector(repository: &RunnerView<'_>, file: &RepoPath, case: &str) -> String {
    let (tree, case) = (SectionTree::of(repository, file), on_one_line(case));
    let scenario = format!("Scenario: {case}");
    let is_a_scenario = tree.fitting(&case).is_empty() && !tree.fitting(&scenario).is_empty();
    if is_a_scenario { scenario } else { case }
}
