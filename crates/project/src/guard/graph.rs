//! From cases to everything that they use: the scopes around them, what counts in those, and
//! whatever any of that names. A name is followed to all that it may mean.
//!
//! Many cases are walked at once. Each step is worked out once, and then gets the set of the cases
//! that come to it, so what they share costs no more than it does for one.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;
use foldhash::HashMap;

use super::{
    additions::QuietAdditions,
    cases::GuardedCase,
    declaration::{ImportedNames, Inclusion, ItemKind, NameVisibility, SupportLink},
    digest::{CodeName, NameUsage},
    file_items::{FILE, FileItems, ItemRef},
    files::{TreeSide, rules_of},
    flow::{CaseSet, WalkEdge, spread},
    language::GuardRules,
};
use crate::tree::Unreadable;

/// An item, with the cases that use it.
#[derive(Clone)]
pub struct UsedItem {
    pub item: ItemRef,
    pub cases: CaseSet,
    /// False for one that only leads to others.
    pub is_compared: bool,
}

/// The first number of each is a position among the graph's files.
#[derive(Clone, PartialEq, Eq, Hash)]
enum WalkStep {
    Take(usize, usize),
    /// A scope is loaded, so its hooks and statements count, and its shared names can be used.
    Enter(usize, usize),
    /// The case is written in this scope.
    Inside(usize, usize),
    /// What the runner loads for this test file and its neighbours.
    Implicit(usize),
    /// The file is imported as a whole, so a name after any dot may be one of its own.
    Members(usize),
    /// A name is wanted from outside the file.
    Export(usize, CodeName),
    Everything(usize),
    /// The name is used, and any scope that is entered may offer it.
    Ask(NameUsage, CodeName),
    /// The claim is on more than one case, so the tests that a factory defines for it count.
    FactoryTests,
}

#[derive(Clone, Copy)]
pub enum WalkPurpose<'a> {
    AllCode,
    /// As if these additions had not been made.
    Without(&'a QuietAdditions),
    /// Only the headers of classes, and what leads to them.
    Bases,
}

impl TreeSide<'_> {
    /// What these cases use, in the order of files and lines. With each stands whether the tests
    /// that a factory defines for it count.
    pub fn used_by_cases<'c>(
        self,
        purpose: WalkPurpose<'_>,
        cases: impl IntoIterator<Item = (&'c GuardedCase, bool)>,
    ) -> Result<Vec<UsedItem>, Unreadable> {
        let mut graph = CodeGraph::new(self, purpose);
        let cases = cases.into_iter();
        let starts = cases.map(|(case, with_factories)| graph.first_steps(case, with_factories));
        let starts = starts.collect::<Result<_, _>>()?;
        graph.walk(starts)
    }

    /// Likewise, as if a case did nothing but load each of these scopes of a file.
    pub fn used_in_scopes(
        self,
        purpose: WalkPurpose<'_>,
        file: &RepoPath,
        scopes: impl IntoIterator<Item = usize>,
    ) -> Result<Vec<UsedItem>, Unreadable> {
        let mut graph = CodeGraph::new(self, purpose);
        let file = graph.position(file)?;
        let first_steps = |scope| vec![WalkStep::Enter(file, scope)];
        graph.walk(scopes.into_iter().map(first_steps).collect())
    }
}

struct CodeGraph<'a> {
    side: TreeSide<'a>,
    purpose: WalkPurpose<'a>,
    files: Vec<Arc<FileItems>>,
    positions: HashMap<RepoPath, usize>,
    /// For each folder and extension, the first test file.
    samples: HashMap<(String, String), usize>,
    links: HashMap<(usize, usize), Arc<[SupportLink]>>,
    wildcards: HashMap<usize, Arc<[usize]>>,
    steps: Vec<WalkStep>,
    ids: HashMap<WalkStep, usize>,
    edges: Vec<Vec<WalkEdge>>,
    /// What an `Ask` leads to, for the cases that also come to the step that offers it.
    offers: HashMap<(NameUsage, CodeName), Vec<(usize, WalkStep)>>,
    /// The step whose edges are being found. All before it have theirs.
    current: usize,
}

impl<'a> CodeGraph<'a> {
    fn new(side: TreeSide<'a>, purpose: WalkPurpose<'a>) -> Self {
        Self {
            side,
            purpose,
            files: Vec::new(),
            positions: HashMap::default(),
            samples: HashMap::default(),
            links: HashMap::default(),
            wildcards: HashMap::default(),
            steps: Vec::new(),
            ids: HashMap::default(),
            edges: Vec::new(),
            offers: HashMap::default(),
            current: 0,
        }
    }

    fn first_steps(
        &mut self,
        case: &GuardedCase,
        with_factories: bool,
    ) -> Result<Vec<WalkStep>, Unreadable> {
        let (path, file) = (case.path(), self.position(case.path())?);
        let neighbourhood = (path.folder().into(), path.extension().into());
        let sample = *self.samples.entry(neighbourhood).or_insert(file);
        let mut steps = vec![WalkStep::Implicit(sample)];
        steps.extend(with_factories.then_some(WalkStep::FactoryTests));
        match &case.own {
            None => steps.push(WalkStep::Everything(file)),
            Some(own) if own.declared.kind == ItemKind::DocTest => {
                steps.push(WalkStep::Take(file, own.1))
            }
            Some(own) => {
                steps.push(WalkStep::Take(self.position(own.file())?, own.1));
                steps.push(WalkStep::Inside(file, case.scope));
                // A later definition of its name replaces it.
                let rivals = case.file.namesakes(case.scope, own).into_iter();
                steps.extend(rivals.map(|rival| WalkStep::Take(file, rival)));
            }
        }
        Ok(steps)
    }

    /// `starts` has the first steps of each case.
    fn walk(mut self, starts: Vec<Vec<WalkStep>>) -> Result<Vec<UsedItem>, Unreadable> {
        let ids = |steps: Vec<_>| steps.into_iter().map(|step| self.id(step)).collect();
        let starts = Vec::from_iter(starts.into_iter().map(ids));
        while let Some(step) = self.steps.get(self.current).cloned() {
            self.find_edges(step)?;
            self.current += 1;
        }
        let mut used = Vec::new();
        for (id, cases) in spread(&self.edges, &starts).into_iter().enumerate() {
            if let WalkStep::Take(file, index) = self.steps[id]
                && !cases.is_clear()
            {
                let item = self.item(file, index);
                // A wildcard import of test support is stood for by what is used of it.
                let is_a_wildcard = |link: &SupportLink| link.names == ImportedNames::Wildcard;
                let only_leads = item.declared.import.is_some()
                    && self.links(file, index)?.iter().any(is_a_wildcard);
                let is_compared = !item.declared.is_silent && !only_leads;
                used.push(UsedItem {
                    item,
                    cases,
                    is_compared,
                });
            }
        }
        fn place(item: &ItemRef) -> (&RepoPath, u64, usize) {
            (item.file(), item.line, item.1)
        }
        used.sort_by(|one, other| place(&one.item).cmp(&place(&other.item)));
        Ok(used)
    }

    fn item(&self, file: usize, index: usize) -> ItemRef {
        ItemRef(Arc::clone(&self.files[file]), index)
    }

    fn position(&mut self, file: &RepoPath) -> Result<usize, Unreadable> {
        if let Some(&position) = self.positions.get(file) {
            return Ok(position);
        }
        self.files.push(self.side.items(file)?);
        self.positions.insert(file.clone(), self.files.len() - 1);
        Ok(self.files.len() - 1)
    }

    fn id(&mut self, step: WalkStep) -> usize {
        *self.ids.entry(step).or_insert_with_key(|step| {
            self.steps.push(step.clone());
            self.edges.push(Vec::new());
            self.steps.len() - 1
        })
    }

    fn lead_to(&mut self, step: WalkStep) {
        let to = self.id(step);
        self.edges[self.current].push(WalkEdge { to, with: None });
    }

    /// Leads on the cases that come to both the current step and the `other`.
    fn join(&mut self, other: usize, step: WalkStep) {
        let to = self.id(step);
        for (from, with) in [(self.current, Some(other)), (other, Some(self.current))] {
            self.edges[from].push(WalkEdge { to, with });
        }
    }

    fn offer(&mut self, usage: NameUsage, name: &CodeName, step: WalkStep) {
        match self.ids.get(&WalkStep::Ask(usage, Arc::clone(name))) {
            Some(&asked) if asked < self.current => self.join(asked, step),
            _ => {
                let waiting = self.offers.entry((usage, Arc::clone(name))).or_default();
                waiting.push((self.current, step));
            }
        }
    }

    fn take(&mut self, file: usize, items: impl IntoIterator<Item = usize>) {
        for index in items {
            let item = &self.files[file].items[index];
            let leads_to_bases = item.opens.is_some()
                || item.declared.kind == ItemKind::Import
                || item.declared.inclusion == Inclusion::Mixin;
            if leads_to_bases || !matches!(self.purpose, WalkPurpose::Bases) {
                self.lead_to(WalkStep::Take(file, index));
            }
        }
    }

    /// Whether a test, or a call of a factory, is one that the change adds.
    fn is_new(&self, file: usize, index: usize) -> bool {
        let item = self.item(file, index);
        matches!(self.purpose, WalkPurpose::Without(additions) if additions.is_new(&item))
    }

    fn links(&mut self, file: usize, index: usize) -> Result<Arc<[SupportLink]>, Unreadable> {
        let items = &self.files[file];
        let imports = &items.items[index].code.imports;
        let Some(rules) = imports.first().and_then(|_| rules_of(&items.file)) else {
            return Ok(Arc::default());
        };
        if !self.links.contains_key(&(file, index)) {
            let mut links = Vec::new();
            for import in imports {
                links.extend(rules.links(import, &items.file, self.side.tree)?);
            }
            self.links.insert((file, index), links.into());
        }
        Ok(Arc::clone(&self.links[&(file, index)]))
    }

    /// The files from which a file imports every name.
    fn wildcards(&mut self, file: usize) -> Result<Arc<[usize]>, Unreadable> {
        if !self.wildcards.contains_key(&file) {
            let mut found = Vec::new();
            for (index, item) in Arc::clone(&self.files[file]).items.iter().enumerate() {
                let mut taken = item.code.imports.iter().map(|import| &import.names);
                if !taken.any(|names| *names == ImportedNames::Wildcard) {
                    continue;
                }
                for link in self.links(file, index)?.iter() {
                    if link.names == ImportedNames::Wildcard {
                        found.push(self.position(&link.file)?);
                    }
                }
            }
            self.wildcards.insert(file, found.into());
        }
        Ok(Arc::clone(&self.wildcards[&file]))
    }

    fn follow(&mut self, link: &SupportLink) -> Result<(), Unreadable> {
        let file = self.position(&link.file)?;
        self.lead_to(WalkStep::Enter(file, FILE));
        match &link.names {
            ImportedNames::Nothing | ImportedNames::Wildcard => {}
            ImportedNames::One(name) => self.lead_to(WalkStep::Export(file, name.as_str().into())),
            ImportedNames::Members => self.lead_to(WalkStep::Members(file)),
            ImportedNames::Everything => self.lead_to(WalkStep::Everything(file)),
        }
        Ok(())
    }

    fn find_edges(&mut self, step: WalkStep) -> Result<(), Unreadable> {
        match step {
            WalkStep::Take(file, index) => self.take_item(file, index)?,
            WalkStep::Enter(file, scope) => self.enter(file, scope)?,
            WalkStep::Inside(file, scope) => self.inside(file, scope),
            WalkStep::Implicit(file) => {
                let loads = self.side.implicit_loads(&self.files[file].file)?;
                loads.loaded.iter().try_for_each(|link| self.follow(link))?;
                for other in &loads.global_effects {
                    let file = self.position(other)?;
                    let items = Arc::clone(&self.files[file]);
                    let is_global =
                        |&item: &usize| items.items[item].declared.inclusion == Inclusion::Global;
                    let always = items.scopes[FILE].always.iter().copied();
                    self.take(file, always.filter(is_global));
                }
            }
            WalkStep::Members(file) => {
                for name in Arc::clone(&self.files[file]).scopes[FILE].by_name.keys() {
                    let export = WalkStep::Export(file, Arc::clone(name));
                    self.offer(NameUsage::Member, name, export);
                }
                for &other in self.wildcards(file)?.iter() {
                    self.lead_to(WalkStep::Members(other));
                }
            }
            WalkStep::Export(file, name) => {
                let items = Arc::clone(&self.files[file]);
                match items.named(FILE, &name) {
                    // A wildcard import may pass the name on.
                    [] => self.take(file, items.scopes[FILE].preludes.iter().copied()),
                    named => self.take(file, named.iter().copied()),
                }
                for &other in self.wildcards(file)?.iter() {
                    self.lead_to(WalkStep::Export(other, Arc::clone(&name)));
                }
            }
            WalkStep::Everything(file) => self.take(file, 0..self.files[file].items.len()),
            WalkStep::Ask(usage, name) => {
                for (offerer, step) in self.offers.remove(&(usage, name)).unwrap_or_default() {
                    self.join(offerer, step);
                }
            }
            WalkStep::FactoryTests => {}
        }
        Ok(())
    }

    fn take_item(&mut self, file: usize, index: usize) -> Result<(), Unreadable> {
        let item = self.item(file, index);
        let items = &item.0;
        if item.declared.kind == ItemKind::DocTest {
            return Ok(());
        }
        for scope in items.outwards(item.scope) {
            self.take(file, items.scopes[scope].preludes.iter().copied());
        }
        self.take(file, item.altered_by.iter().copied());
        if let Some(scope) = item.opens {
            self.lead_to(WalkStep::Enter(file, scope));
            for &test in &items.scopes[scope].tests {
                // The case that passes its `t` to a function runs the subtests there itself.
                let test_ref = self.item(file, test);
                let is_its_receiver = |local: &CodeName| {
                    let call = test_ref.text().split_once('.');
                    call.is_some_and(|(receiver, _)| receiver == &**local)
                };
                if item.code.locals.iter().any(is_its_receiver) {
                    self.take(file, [test]);
                } else if !self.is_new(file, test) {
                    let wanted = self.id(WalkStep::FactoryTests);
                    self.join(wanted, WalkStep::Take(file, test));
                    self.join(wanted, WalkStep::Enter(file, test_ref.scope));
                }
            }
        }
        for link in self.links(file, index)?.iter() {
            self.follow(link)?;
        }
        let code = match self.purpose {
            WalkPurpose::Without(additions) => &additions.former(&item).code,
            _ => &item.code,
        };
        let (wildcards, rules) = (self.wildcards(file)?, rules_of(&items.file));
        for mention in &code.mentions {
            let (name, mut is_from_elsewhere) = (&mention.name, false);
            if mention.usage == NameUsage::Bare {
                let Some(found) = items.resolve(item.scope, name) else {
                    continue;
                };
                let is_an_import = |&item: &usize| items.items[item].declared.import.is_some();
                is_from_elsewhere = found.iter().all(is_an_import);
                self.take(file, found);
                for &other in wildcards.iter() {
                    self.lead_to(WalkStep::Export(other, Arc::clone(name)));
                }
            }
            self.lead_to(WalkStep::Ask(mention.usage, Arc::clone(name)));
            let Some(rules) = rules.filter(|_| mention.usage != NameUsage::Quoted) else {
                continue;
            };
            let mut others = rules.files_named(name, &items.file, self.side.tree);
            if is_from_elsewhere && rules.shares_names() {
                others.extend(self.side.tree.support_declaring(name, &items.file));
            }
            for other in others {
                self.follow(&ImportedNames::Nothing.of(&other))?;
                self.lead_to(WalkStep::Ask(NameUsage::Bare, Arc::clone(name)));
            }
        }
        Ok(())
    }

    fn inside(&mut self, file: usize, position: usize) {
        let items = Arc::clone(&self.files[file]);
        self.lead_to(WalkStep::Enter(file, position));
        if let Some(header) = items.header(position) {
            self.lead_to(WalkStep::Inside(file, header.scope));
            // An assignment to its class's name replaces the case too.
            self.take(file, items.namesakes(header.scope, header));
        }
        for &caller in &items.scopes[position].callers {
            if !self.is_new(file, caller) {
                self.take(file, [caller]);
                self.lead_to(WalkStep::Inside(file, items.items[caller].scope));
            }
        }
    }

    fn enter(&mut self, file: usize, position: usize) -> Result<(), Unreadable> {
        let items = Arc::clone(&self.files[file]);
        let scope = &items.scopes[position];
        if let Some(parent) = scope.parent {
            self.lead_to(WalkStep::Enter(file, parent));
        }
        self.take(file, scope.header.iter().chain(&scope.always).copied());
        for (name, named) in &scope.by_name {
            for &index in named {
                let item = &items.items[index];
                let usages: &[NameUsage] = match (item.declared.visibility, item.declared.kind) {
                    (NameVisibility::Lexical, _) => &[],
                    _ if matches!(self.purpose, WalkPurpose::Bases) && item.opens.is_none() => &[],
                    (NameVisibility::Package, _) => &[NameUsage::Bare],
                    (NameVisibility::Member, _) => {
                        &[NameUsage::Bare, NameUsage::Member, NameUsage::Injected]
                    }
                    (NameVisibility::Injected, ItemKind::Fixture) => {
                        &[NameUsage::Injected, NameUsage::Quoted]
                    }
                    (NameVisibility::Injected, _) => &[NameUsage::Injected],
                };
                for &usage in usages {
                    self.offer(usage, name, WalkStep::Take(file, index));
                }
            }
        }
        // A module's statements run when it is imported, whether or not anything of it is used.
        let runs_imports = rules_of(&items.file).is_some_and(GuardRules::runs_imports);
        for index in (0..items.items.len()).take_while(|_| position == FILE && runs_imports) {
            if items.items[index].declared.kind == ItemKind::Import {
                for link in self.links(file, index)?.iter() {
                    self.follow(&ImportedNames::Nothing.of(&link.file))?;
                }
            }
        }
        Ok(())
    }
}
