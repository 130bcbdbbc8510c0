//! The cases that a claim's test stands for.

use std::sync::{Arc, OnceLock};

use claimgate_model::evidence::{RepoPath, TestRef};
use foldhash::{HashMap, HashSet};
use itertools::{Itertools, chain};

use super::{
    declaration::{Inclusion, ItemKind},
    digest::CodeHash,
    file_items::{FILE, FileItems, GuardedItem, ItemRef, ScopeKind},
    files::TreeSide,
    graph::WalkPurpose,
};
use crate::{
    outline::HOLE,
    placement::Index,
    runner::Extent,
    tree::{Unreadable, memo::Memo},
};

/// A case, and where a walk for it starts.
pub struct GuardedCase {
    pub file: Arc<FileItems>,
    /// Its groups' names and its own. Empty when it stands for the whole file.
    pub name: Vec<String>,
    /// The names with a hole for each placeholder, joined by spaces.
    pub pattern: String,
    /// Its code, which an inherited case has in another file. `None` for the whole file.
    pub own: Option<ItemRef>,
    pub scope: usize,
}

impl GuardedCase {
    pub fn path(&self) -> &RepoPath {
        &self.file.file
    }

    /// It leaves out the case's name, so a rename keeps it.
    pub fn syntax(&self) -> Option<CodeHash> {
        Some(self.own.as_ref()?.code.syntax)
    }
}

/// The cases of one file.
pub struct FileCases {
    items: Arc<FileItems>,
    /// In the order of the file's own list.
    pub written: Vec<Arc<GuardedCase>>,
    whole: Arc<GuardedCase>,
    /// The syntax of the written cases, by their names.
    bodies: HashMap<Vec<String>, Vec<Option<CodeHash>>>,
    by_definition: HashMap<usize, usize>,
    subtests: HashMap<usize, Vec<usize>>,
    /// Those that the outline does not list: inherited ones, doc tests, and groups that a helper fills.
    unlisted: OnceLock<Result<Vec<Arc<GuardedCase>>, Unreadable>>,
}

/// Finds the cases of one side of a change.
pub struct CaseFinder<'a> {
    pub side: TreeSide<'a>,
    pub index: &'a Index<'a>,
    files: Memo<RepoPath, Result<Arc<FileCases>, Unreadable>>,
}

/// What one test of a claim stands for.
#[derive(Default)]
pub struct NamedCases {
    pub cases: Vec<Arc<GuardedCase>>,
    /// The subtests whose code is part of one of `cases`.
    pub inner: Vec<Arc<GuardedCase>>,
    /// It names one case that is written in its file, and nothing that a helper defines.
    pub is_one_case: bool,
    /// It names just a part of `cases`: an instance, a subtest, or a case of a file with no outline.
    pub is_an_instance: bool,
    /// The file does not show the name, so `cases` are those that may generate it.
    pub is_a_guess: bool,
}

impl<'a> CaseFinder<'a> {
    pub fn new(side: TreeSide<'a>, index: &'a Index<'a>) -> Self {
        Self {
            side,
            index,
            files: Memo::default(),
        }
    }

    pub fn of_file(&self, file: &RepoPath) -> Result<Arc<FileCases>, Unreadable> {
        let read = || Ok(Arc::new(FileCases::new(self.side.items(file)?)));
        self.files.get(file, read)
    }

    /// The syntax of this side's cases that have that one's file and names.
    fn namesakes(&self, case: &GuardedCase) -> Result<Vec<Option<CodeHash>>, Unreadable> {
        if !self.side.has(case.path()) {
            return Ok(Vec::new());
        }
        let file = self.of_file(case.path())?;
        let mut found = file.bodies.get(&case.name).cloned().unwrap_or_default();
        if case
            .own
            .as_ref()
            .is_some_and(|own| own.file() != case.path())
        {
            let inherited = file.unlisted(self.side)?.iter();
            found.extend(
                inherited
                    .filter(|it| it.name == case.name)
                    .map(|it| it.syntax()),
            );
        }
        Ok(found)
    }

    /// Whether this side has a case with that one's file and names.
    pub fn has(&self, case: &GuardedCase) -> Result<bool, Unreadable> {
        Ok(!self.namesakes(case)?.is_empty())
    }

    /// Likewise, and with its code.
    pub fn has_as_it_is(&self, case: &GuardedCase) -> Result<bool, Unreadable> {
        Ok(self.namesakes(case)?.contains(&case.syntax()))
    }

    /// How a claim would name just this case.
    pub fn test_of(&self, case: &GuardedCase) -> TestRef {
        match &case.name[..] {
            [] => TestRef::file(case.path()),
            names => self.index.test_named(case.path(), names),
        }
    }

    pub fn named_by(&self, test: &TestRef) -> Result<NamedCases, Unreadable> {
        if !self.side.has(&test.source) {
            return Ok(NamedCases::default());
        }
        let file = self.of_file(&test.source)?;
        if file.items.is_whole() {
            return Ok(NamedCases {
                cases: vec![Arc::clone(&file.whole)],
                is_an_instance: test.case.is_some(),
                ..NamedCases::default()
            });
        }
        let mut is_a_guess = !self.index.selects_as_written(test);
        let selected = self.index.selected_tests(test).into_iter();
        let selected =
            Vec::from_iter(selected.filter_map(|at| file.by_definition.get(&at).copied()));
        let is_spelled = |case: &usize| {
            let own = file.written[*case].name.last().zip(test.case.as_ref());
            let own = own.map(|(own, selector)| (own.trim_matches(HOLE), selector));
            own.is_some_and(|(own, selector)| !own.is_empty() && selector.contains(own))
        };
        let is_one_case = !is_a_guess && !selected.is_empty() && selected.iter().all(is_spelled);
        let mut is_an_instance = self.index.names_an_instance(test);
        let [mut cases, inner] = file.with_subtests(selected);
        if !is_one_case {
            let is_named = |case: &&Arc<GuardedCase>| {
                let extent = self.index.selects_undeclared(test, &case.name);
                is_an_instance |= extent == Some(Extent::Instance);
                extent.is_some()
            };
            let unlisted = file.unlisted(self.side)?;
            let named = Vec::from_iter(unlisted.iter().filter(is_named).cloned());
            is_a_guess &= named.is_empty();
            // A helper may make a test whose name only fits a written one.
            let may_be_any = is_a_guess && !cases.is_empty();
            cases.extend_from_slice(if may_be_any { unlisted } else { &named });
        }
        if cases.is_empty() {
            is_a_guess = true;
            let name = test.case.as_deref().unwrap_or_default();
            cases = file.possible_generators(name, self.side)?;
        }
        Ok(NamedCases {
            cases,
            inner,
            is_one_case,
            is_an_instance,
            is_a_guess,
        })
    }
}

/// Whether a file has a case of this name, also one that it only inherits.
pub fn has_case<'a>(index: &'a Index<'a>, test: &TestRef) -> bool {
    let finder = CaseFinder::new(TreeSide::alone(index.tree()), index);
    let is_written = |case: &Arc<GuardedCase>| {
        case.own
            .as_ref()
            .is_some_and(|own| own.declared.kind == ItemKind::Test)
    };
    let named = finder.named_by(test);
    named.is_ok_and(|named| !named.is_a_guess && named.cases.iter().any(is_written))
}

impl FileCases {
    fn new(items: Arc<FileItems>) -> Self {
        let case = |name: &[String], pattern: &str, own: Option<usize>| GuardedCase {
            file: Arc::clone(&items),
            name: name.to_vec(),
            pattern: pattern.into(),
            own: own.map(|own| ItemRef(Arc::clone(&items), own)),
            scope: own.map_or(FILE, |own| items.items[own].scope),
        };
        let (mut written, mut by_definition) = (Vec::new(), HashMap::default());
        let mut subtests: HashMap<usize, Vec<usize>> = HashMap::default();
        for (position, found) in items.cases.iter().enumerate() {
            let own = Some(found.item);
            written.push(Arc::new(case(&found.name, &found.pattern, own)));
            by_definition.extend(found.definition.map(|definition| (definition, position)));
            if let Some(parent) = found.parent {
                subtests.entry(parent.case).or_default().push(position);
            }
        }
        let bodies = written
            .iter()
            .map(|case| (case.name.clone(), case.syntax()));
        Self {
            whole: Arc::new(case(&[], "", None)),
            bodies: bodies.into_group_map_with_hasher(Default::default()),
            items,
            written,
            by_definition,
            subtests,
            unlisted: OnceLock::new(),
        }
    }

    /// The cases with their subtests. Those whose code is part of another of them come apart.
    fn with_subtests(&self, mut pending: Vec<usize>) -> [Vec<Arc<GuardedCase>>; 2] {
        let mut all = HashSet::default();
        while let Some(case) = pending.pop() {
            if all.insert(case) {
                pending.extend(self.subtests.get(&case).into_iter().flatten());
            }
        }
        let (cases, items) = (&self.items.cases, &self.items.items);
        let is_in_another = |case: usize| {
            std::iter::successors(cases[case].parent, |inner| cases[inner.case].parent)
                .any(|parent| parent.holds_it && all.contains(&parent.case))
        };
        let start = |case: &&usize| items[cases[**case].item].declared.bytes.start;
        let mut found = [Vec::new(), Vec::new()];
        for &case in all.iter().sorted_by_key(start) {
            found[usize::from(is_in_another(case))].push(Arc::clone(&self.written[case]));
        }
        found
    }

    /// For a name that no case has: the cases under a header that has a part of it, or else all.
    fn possible_generators(
        &self,
        selector: &str,
        side: TreeSide<'_>,
    ) -> Result<Vec<Arc<GuardedCase>>, Unreadable> {
        let items = &self.items;
        let listed = items
            .cases
            .iter()
            .positions(|case| case.definition.is_some());
        let [mut all, _] = self.with_subtests(listed.collect());
        all.extend(self.unlisted(side)?.iter().cloned());
        let has_a_part = |header: &GuardedItem| {
            let strings = header.code.strings.iter().map(|string| &*string.text);
            let mut titles = strings.chain([header.declared.name()]);
            titles.any(|title| title.len() > 1 && selector.contains(title))
        };
        let is_hinted = |case: &Arc<GuardedCase>| {
            let around = items.outwards(case.scope);
            around
                .filter_map(|scope| items.header(scope))
                .any(has_a_part)
        };
        if all.iter().any(is_hinted) {
            all.retain(is_hinted);
        } else if all.is_empty() {
            all.push(Arc::clone(&self.whole));
        }
        Ok(all)
    }

    fn unlisted(&self, side: TreeSide<'_>) -> Result<&[Arc<GuardedCase>], Unreadable> {
        let found = self.unlisted.get_or_init(|| {
            let written = self
                .items
                .cases
                .iter()
                .positions(|case| case.definition.is_none());
            let written = written.map(|case| Arc::clone(&self.written[case]));
            let others = chain(self.filled_groups(), self.inherited(side)?);
            Ok(written.chain(others.map(Arc::new)).collect())
        });
        found.as_deref().map_err(Unreadable::clone)
    }

    /// The groups of tests, each as one case that stands for whatever is defined in it.
    fn suites(&self) -> impl Iterator<Item = GuardedCase> {
        let scopes = self.items.scopes.iter().enumerate();
        scopes.filter_map(|(position, scope)| match &scope.kind {
            ScopeKind::Suite(names) => Some(GuardedCase {
                file: Arc::clone(&self.items),
                name: names.clone(),
                pattern: format!("{}{HOLE}", names.join(" ")),
                own: Some(ItemRef(Arc::clone(&self.items), scope.header?)),
                scope: position,
            }),
            _ => None,
        })
    }

    /// The groups that have statements and no cases.
    fn filled_groups(&self) -> Vec<GuardedCase> {
        let (items, cases) = (&self.items, self.written.iter());
        let with_cases = HashSet::from_iter(cases.flat_map(|case| items.outwards(case.scope)));
        let is_a_statement =
            |&item: &usize| items.items[item].declared.inclusion == Inclusion::Statement;
        let is_filled = |&GuardedCase { scope, .. }: &GuardedCase| {
            !with_cases.contains(&scope) && items.scopes[scope].always.iter().any(is_a_statement)
        };
        self.suites().filter(is_filled).collect()
    }

    fn inherited(&self, side: TreeSide<'_>) -> Result<Vec<GuardedCase>, Unreadable> {
        let items = &self.items;
        let is_a_class = |header: &ItemRef| header.declared.kind == ItemKind::Class;
        let mut classes = Vec::from_iter(self.suites());
        classes.retain(|suite| suite.own.as_ref().is_some_and(is_a_class));
        let scopes = classes.iter().map(|class| class.scope);
        let mut inherited = Vec::new();
        for used in side.used_in_scopes(WalkPurpose::Bases, &items.file, scopes)? {
            let (base_file, Some(base)) = (&used.item.0, used.item.opens) else {
                continue;
            };
            for class in used.cases.ones().map(|number| &classes[number]) {
                if base_file.file == items.file && items.is_inside(class.scope, base) {
                    continue;
                }
                for &member in base_file.scopes[base].by_name.values().flatten().sorted() {
                    let declared = &base_file.items[member].declared;
                    let is_overridden = !items.named(class.scope, declared.name()).is_empty();
                    if declared.kind == ItemKind::Test && !is_overridden {
                        let name = [&class.name[..], &[declared.name().into()]].concat();
                        inherited.push(GuardedCase {
                            file: Arc::clone(items),
                            pattern: name.join(" "),
                            name,
                            own: Some(ItemRef(Arc::clone(base_file), member)),
                            scope: class.scope,
                        });
                    }
                }
            }
        }
        Ok(inherited)
    }
}
