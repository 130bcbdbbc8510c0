//! Catch2 and doctest report `title/section/section`, and any of those may hold a `/` itself.

use std::sync::Arc;

use claimgate_model::evidence::{
    RepoPath,
    text::{on_one_line, pattern},
};
use claimgate_reports::model::ReportCase;
use foldhash::HashMap;

use crate::{
    outline::{Definition, Kind, Mark},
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
pub struct SectionFit<'n> {
    pub position: usize,
    title: SectionTitle<'n>,
}

/// A file's tests and sections by their names.
struct SectionTree {
    all: Arc<Vec<DeclaredTest>>,
    /// Positions, by the test around them. A suite around a test does not count.
    by_name: HashMap<(Option<usize>, String), Vec<usize>>,
}

impl SectionTree {
    fn read(repository: &RunnerView<'_>, file: &RepoPath) -> Self {
        let outline = repository.outline(file);
        let mut by_name: HashMap<_, Vec<_>> = HashMap::default();
        for (position, test) in outline.tests() {
            let is_a_test = |&outer: &usize| outline.definitions[outer].kind == Kind::Test;
            let key = (test.parent.filter(is_a_test), on_one_line(&test.name));
            by_name.entry(key).or_default().push(position);
        }
        let all = repository.declared(file);
        Self { all, by_name }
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
}

/// The titles of a file's tests, without their sections.
pub fn titles(repository: &RunnerView<'_>, file: &RepoPath) -> Vec<String> {
    let tree = repository.per_file(file, SectionTree::read);
    let tests = tree.by_name.keys().filter(|(around, _)| around.is_none());
    tests.map(|(_, title)| title.clone()).collect()
}

/// The tests of a file that a name may belong to, the likeliest first.
pub fn fitting<'n>(
    repository: &RunnerView<'_>,
    file: &RepoPath,
    name: &'n str,
) -> Vec<SectionFit<'n>> {
    let tree = repository.per_file(file, SectionTree::read);
    let outline = repository.outline(file);
    let mut found = Vec::new();
    for title in SectionTitle::all_in(name) {
        for &position in tree.named(None, &title.written) {
            let is_a_template = outline.definitions[position].has(Mark::Parametrised);
            // Beside a longer title, a shorter one needs the section to be a rival.
            let is_a_rival =
                title.sections.is_empty() || tree.section(position, title.sections).is_some();
            if (is_a_template || !title.has_a_type()) && (found.is_empty() || is_a_rival) {
                let title = title.clone();
                found.push(SectionFit { position, title });
            }
        }
    }
    found
}

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let (file, case) = (placed.file, &placed.case);
    let tree = repository.per_file(file, SectionTree::read);
    let found = fitting(repository, file, case.name);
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
    let is_no_pass = |fit: &SectionFit<'_>| {
        tree.all[fit.position].not_a_pass || is_late(repository, file, fit.position, case)
    };
    CaseName::of(parts)
        .not_a_pass_if(found.iter().any(is_no_pass))
        .uncertain_if(is_uncertain)
}

/// A `SCENARIO` may be named without the word that it gains.
fn selector(repository: &RunnerView<'_>, file: &RepoPath, case: &str) -> String {
    let case = on_one_line(case);
    let scenario = format!("Scenario: {case}");
    let is_declared = |name: &str| !fitting(repository, file, name).is_empty();
    if !is_declared(&case) && is_declared(&scenario) {
        scenario
    } else {
        case
    }
}

/// doctest fails a test that takes longer than its `timeout`, and reports it as a pass.
fn is_late(
    repository: &RunnerView<'_>,
    file: &RepoPath,
    position: usize,
    case: &ReportCase<'_>,
) -> bool {
    let limits = repository.per_file(file, time_limits);
    limits
        .get(&position)
        .is_some_and(|limit| case.millis.is_none_or(|millis| f64::from(millis) >= *limit))
}

/// In milliseconds, by position. A limit that is computed is left out.
fn time_limits(repository: &RunnerView<'_>, file: &RepoPath) -> HashMap<usize, f64> {
    let (outline, text) = (repository.outline(file), repository.text(file));
    let mut limits = HashMap::default();
    for (position, definition) in outline.definitions.iter().enumerate() {
        let timeout = pattern!(r"\*\s*(?:doctest::)?timeout\(\s*([0-9.e-]+)f?\s*\)");
        let own = timeout.captures(macro_call(&text, definition));
        let own = own
            .and_then(|found| found[1].parse::<f64>().ok())
            .map(|seconds| seconds * 1000.0);
        let inherited = || limits.get(&definition.parent?).copied();
        if let Some(limit) = own.or_else(inherited) {
            limits.insert(position, limit);
        }
    }
    limits
}

/// The text of a test's macro, up to its body.
pub fn macro_call<'t>(text: &'t str, test: &Definition) -> &'t str {
    let after_name = text
        .get(test.name_bytes.end..test.span.bytes.end)
        .unwrap_or_default();
    let end = test.name_bytes.end + after_name.find('{').unwrap_or(0);
    text.get(test.span.bytes.start..end).unwrap_or_default()
}

/// A test to run.
pub struct WantedTitle {
    /// With its exact white space.
    pub title: String,
    pub is_a_template: bool,
}

/// The tests that hold what a claim names. Naming a hidden test would run it, so a whole file goes
/// without those.
pub fn titles_for(test: &WantedTest<'_>) -> Vec<WantedTitle> {
    let (repository, file) = (test.repository, test.file);
    let (outline, all) = (repository.outline(file), repository.declared(file));
    let mut chosen = test.selected_tests();
    if let Some(case) = test.case.filter(|_| chosen.is_empty()) {
        let found = fitting(repository, file, case);
        chosen.extend(found.iter().map(|fit| fit.position));
    }
    let is_outermost = |position: usize| {
        let around = outline.definitions[position].parent;
        around.is_none_or(|around| all[around].is_group)
    };
    let is_wanted = |position: usize| match chosen.as_slice() {
        [] => !outline.is_marked(position, Mark::Skip),
        chosen => chosen
            .iter()
            .any(|&inner| all[position].encloses(&all[inner])),
    };
    let tests = outline
        .tests()
        .filter(|&(position, _)| is_outermost(position) && is_wanted(position));
    let wanted = tests.map(|(position, test)| WantedTitle {
        title: all[position].own_pattern().into(),
        is_a_template: test.has(Mark::Parametrised),
    });
    wanted.collect()
}
