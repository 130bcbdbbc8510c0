//! The definitions of an outline, each with the whole path of titles under which it is reported.

use std::sync::Arc;

use claimgate_model::evidence::{RepoPath, text::on_one_line};
use foldhash::HashMap;
use itertools::Itertools;

use super::{names::NameSegment, view::RunnerView};
pub use crate::outline::HOLE;
use crate::outline::{Kind, Mark};

/// The name of one group or test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct DeclaredTitle {
    /// As a claim writes it, such as `accepts %i scopes`.
    pub name: Arc<str>,
    /// With its exact white space, and a `HOLE` for each part that is filled in when it runs.
    pub pattern: Arc<str>,
    /// No space stands between it and its group's title.
    pub is_glued: bool,
}

impl DeclaredTitle {
    /// `written` has a `HOLE` for each part that is computed.
    pub fn new(written: &str) -> Self {
        Self {
            name: on_one_line(written).replace(HOLE, "…").into(),
            pattern: written.into(),
            is_glued: false,
        }
    }

    pub fn is_computed(&self) -> bool {
        self.pattern.contains(HOLE)
    }

    /// Nearly any name fits it.
    pub fn is_blank(&self) -> bool {
        self.is_computed() && !self.pattern.contains(char::is_alphanumeric)
    }
}

#[derive(Clone, Debug, Default)]
pub struct DeclaredTest {
    /// The groups around it and then its own title.
    pub path: Vec<DeclaredTitle>,
    pub is_group: bool,
    /// A todo or an expected failure.
    pub not_a_pass: bool,
    /// Every whole run of its file reports it, under this name.
    pub is_certain: bool,
    /// It is in a loop, a table or a function, so it may run under several titles.
    pub may_repeat: bool,
}

impl DeclaredTest {
    pub fn test<'t>(path: impl IntoIterator<Item = &'t str>) -> Self {
        Self {
            path: path.into_iter().map(DeclaredTitle::new).collect(),
            ..Self::default()
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.path.iter().map(|title| &*title.name)
    }

    pub fn own_name(&self) -> &str {
        self.path.last().map_or("", |title| &title.name)
    }

    pub fn own_pattern(&self) -> &str {
        self.path.last().map_or("", |title| &title.pattern)
    }

    pub fn parts(&self) -> Vec<NameSegment<'_>> {
        self.names().map(NameSegment::plain).collect()
    }

    /// Whether `other` is this, or lies inside it.
    pub fn encloses(&self, other: &Self) -> bool {
        other.path.starts_with(&self.path)
    }
}

impl RunnerView<'_> {
    /// One for each definition of the file's outline, in the same order.
    pub fn declared(&self, file: &RepoPath) -> Arc<Vec<DeclaredTest>> {
        self.per_file(file, declared)
    }
}

fn declared(repository: &RunnerView<'_>, file: &RepoPath) -> Vec<DeclaredTest> {
    let outline = repository.outline(file);
    let mut all: Vec<DeclaredTest> = Vec::new();
    for definition in &outline.definitions {
        let around = definition.parent.and_then(|parent| all.get(parent));
        let mut declared = around.cloned().unwrap_or_default();
        match definition.has(Mark::Dotted) {
            true => declared
                .path
                .extend(definition.name.split('.').map(DeclaredTitle::new)),
            false => declared.path.push(DeclaredTitle {
                pattern: definition.pattern.as_str().into(),
                is_glued: definition.has(Mark::Glued),
                ..DeclaredTitle::new(&definition.name)
            }),
        }
        declared.is_group = definition.kind == Kind::Group;
        declared.not_a_pass |= definition.has(Mark::Todo) || definition.has(Mark::ExpectedFailure);
        // Some reports leave out what is skipped, and a table of titles may have no rows.
        let may_be_unlisted = [Mark::Skip, Mark::Todo, Mark::Generated];
        declared.is_certain = definition.is_certain
            && !definition.pattern.contains(HOLE)
            && around.is_none_or(|around| around.is_certain)
            && !may_be_unlisted.into_iter().any(|mark| definition.has(mark));
        declared.may_repeat |= definition.may_repeat
            || definition.has(Mark::Generated)
            || definition.has(Mark::Parametrised);
        all.push(declared);
    }
    all
}

/// The names in a file whose tests are written `group::test`.
#[derive(Default)]
pub struct PathNames {
    /// For each declared path, itself. For any other ending of one, the path if there is only one.
    by_ending: HashMap<String, Option<String>>,
}

impl PathNames {
    pub fn of(repository: &RunnerView<'_>, file: &RepoPath) -> Arc<Self> {
        repository.per_file(file, Self::read)
    }

    fn read(repository: &RunnerView<'_>, file: &RepoPath) -> Self {
        let (all, mut by_ending) = (repository.declared(file), HashMap::default());
        for declared in all.iter() {
            let names = Vec::from_iter(declared.names());
            let full = Some(names.join("::"));
            for start in 1..names.len() {
                let ending = names[start..].join("::");
                let only = by_ending.entry(ending).or_insert_with(|| full.clone());
                if *only != full {
                    *only = None;
                }
            }
        }
        let paths = all.iter().map(|declared| declared.names().join("::"));
        by_ending.extend(paths.map(|full| (full.clone(), Some(full))));
        Self { by_ending }
    }

    pub fn contains(&self, name: &str) -> bool {
        matches!(self.by_ending.get(name), Some(Some(full)) if full == name)
    }

    /// Whether a declared path is this, or ends with it.
    pub fn has_ending(&self, name: &str) -> bool {
        self.by_ending.contains_key(name)
    }

    /// The one declared name that a shortened one ends, such as `tests::adds` for `adds`. Any
    /// other name stays as it is.
    pub fn completed(&self, name: &str) -> String {
        let only = self.by_ending.get(name).and_then(Option::as_deref);
        only.unwrap_or(name).into()
    }
}
