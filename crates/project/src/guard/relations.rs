//! What follows from the items of a file together: who uses or changes which, and what always counts.

use foldhash::{HashMap, HashSet};

use super::{
    declaration::{Inclusion, ItemKind, NameVisibility, ValueOrigin},
    digest::{CodeHash, NameUsage, hash_of},
    file_items::{FILE, FileItems, GuardedItem, ScopeKind},
};

impl FileItems {
    /// No item is added after this.
    pub fn finish(mut self, exports_nothing: bool) -> Self {
        let mut order = Vec::from_iter(0..self.items.len());
        order.sort_by_key(|&item| self.items[item].declared.bytes.start);
        let (mut alterations, mut statements) = (Vec::new(), HashMap::default());
        for &index in &order {
            let item = &self.items[index];
            if item.declared.kind == ItemKind::Statement {
                statements.insert(item.declared.bytes.start, index);
            }
            match item.declared.kind {
                ItemKind::Alteration => alterations.push(index),
                _ => self.index_names(item.scope, index),
            }
        }
        let users = self.users();
        for alteration in alterations {
            self.attach_alteration(alteration, &statements);
        }
        self.attach_method_calls(&users);
        self.settle_effects(&users, exports_nothing || !self.cases.is_empty());
        self.find_callers(&users);
        for index in order {
            let item = &self.items[index];
            let scope = match item.declared.inclusion {
                Inclusion::Named | Inclusion::Computed => continue,
                Inclusion::Prelude => {
                    self.scopes[item.scope].preludes.push(index);
                    continue;
                }
                Inclusion::Global => FILE,
                Inclusion::OrderedHook => self.scope_of_hook(item),
                _ => item.scope,
            };
            self.scopes[scope].always.push(index);
        }
        self.link_in_order();
        self.items.shrink_to_fit();
        self
    }

    /// A `beforeEach` in a loop or condition is one of the group around that.
    fn scope_of_hook(&self, hook: &GuardedItem) -> usize {
        let is_no_block = |&outer: &usize| self.scopes[outer].kind != ScopeKind::Block;
        self.outwards(hook.scope).find(is_no_block).unwrap_or(FILE)
    }

    fn index_names(&mut self, scope: usize, index: usize) {
        for name in &self.items[index].declared.names {
            let namesakes = self.scopes[scope].by_name.entry(name.as_str().into());
            namesakes.or_default().push(index);
        }
        // A second class of one name replaces the first, however plain its header is.
        let declared = &self.items[index].declared;
        if declared.kind == ItemKind::Class && self.named(scope, declared.name()).len() > 1 {
            self.items[index].declared.is_silent = false;
        }
    }

    /// For each item, the others that name it.
    fn users(&self) -> Vec<Vec<usize>> {
        let mut users = vec![Vec::new(); self.items.len()];
        let items = self.items.iter().enumerate();
        for (index, item) in items.filter(|(_, item)| item.declared.kind != ItemKind::Alteration) {
            for mention in &item.code.mentions {
                let is_meant = |used: usize| match mention.usage {
                    NameUsage::Bare => true,
                    NameUsage::Quoted => false,
                    _ => self.items[used].declared.visibility != NameVisibility::Lexical,
                };
                for used in self.resolve(item.scope, &mention.name).unwrap_or_default() {
                    if used != index && is_meant(used) {
                        users[used].push(index);
                    }
                }
            }
        }
        users
    }

    /// One that is a statement of its own is stood for by that, which `statements` has by its start.
    fn attach_alteration(&mut self, index: usize, statements: &HashMap<usize, usize>) {
        let item = &self.items[index];
        match self.resolve(item.scope, item.declared.name()) {
            // It changes a global, such as `expect`.
            Some(found) if found.is_empty() => self.index_names(FILE, index),
            Some(found) => {
                let statement = statements.get(&item.declared.bytes.start);
                self.attach(statement.copied().unwrap_or(index), found);
            }
            None => {}
        }
    }

    fn attach(&mut self, alteration: usize, variables: Vec<usize>) {
        for variable in variables {
            self.items[variable].altered_by.push(alteration);
        }
    }

    /// After `const cart = new Cart()`, the statement `cart.add(1)` counts for whoever uses `cart`.
    /// So does `shop.mount(cart)` beside it.
    fn attach_method_calls(&mut self, users: &[Vec<usize>]) {
        for (variable, users) in users.iter().enumerate() {
            let item = &self.items[variable];
            if item.declared.origin != ValueOrigin::SelfContained {
                continue;
            }
            let (name, scope) = (Some(item.declared.name().to_owned()), item.scope);
            // An object that nothing else uses is there for the effect of its calls.
            let is_another = |&user: &usize| self.items[user].declared.receiver != name;
            let is_used = users.iter().any(is_another);
            for &user in users {
                let call = &mut self.items[user];
                if call.declared.receiver.is_none() || call.scope != scope || call.opens.is_some() {
                    continue;
                }
                if call.declared.receiver == name && is_used && !call.code.patches_at_once() {
                    call.declared.inclusion = Inclusion::Named;
                }
                self.attach(user, vec![variable]);
            }
        }
    }

    /// Code that runs at load and patches something reaches beyond its own scope.
    fn settle_effects(&mut self, users: &[Vec<usize>], exports_nothing: bool) {
        let mut patching = Vec::new();
        for index in 0..self.items.len() {
            let item = &self.items[index];
            let is_a_helper = item.declared.kind == ItemKind::Helper;
            let runs_at_load = matches!(
                item.declared.inclusion,
                Inclusion::Statement | Inclusion::Computed
            );
            let mut altered = Vec::new();
            let writes = item.code.writes.iter();
            for write in writes.filter(|write| is_a_helper || !write.is_deferred) {
                let variable = write.variable.as_ref();
                let found = variable.and_then(|name| self.resolve(item.scope, name));
                let is_own = |&variable: &usize| {
                    self.items[variable].declared.origin != ValueOrigin::Unknown
                };
                match found.filter(|found| !found.is_empty() && found.iter().all(is_own)) {
                    Some(own) => altered.extend(own),
                    None => patching.push(index),
                }
            }
            if runs_at_load {
                self.attach(index, altered);
            }
        }
        let mut patches = HashSet::default();
        while let Some(index) = patching.pop() {
            if patches.insert(index) && self.items[index].declared.kind == ItemKind::Helper {
                patching.extend(&users[index]);
            }
        }
        for (index, item) in self.items.iter_mut().enumerate() {
            let declared = &mut item.declared;
            let is_private = exports_nothing || declared.name().starts_with('_');
            declared.inclusion = match declared.inclusion {
                Inclusion::Statement | Inclusion::Computed if patches.contains(&index) => {
                    Inclusion::Global
                }
                // A value that nothing uses is there for its effect.
                Inclusion::Computed if is_private && users[index].is_empty() => {
                    Inclusion::Statement
                }
                inclusion => inclusion,
            };
        }
    }

    /// A statement that calls a factory belongs to the tests that it defines, unless the factory
    /// also adds a hook to the caller's group.
    fn find_callers(&mut self, users: &[Vec<usize>]) {
        for case in 0..self.cases.len() {
            let item = self.cases[case].item;
            for scope in Vec::from_iter(self.outwards(self.items[item].scope)) {
                if self.scopes[scope].kind == ScopeKind::Factory {
                    self.scopes[scope].tests.push(item);
                }
            }
        }
        let is_a_hook = |item: &&GuardedItem| item.declared.inclusion == Inclusion::OrderedHook;
        let hooks = self.items.iter().filter(is_a_hook);
        let with_hooks = HashSet::from_iter(hooks.map(|hook| self.scope_of_hook(hook)));
        let mut only_defines_tests: HashMap<usize, bool> = HashMap::default();
        for (index, scope) in self.scopes.iter_mut().enumerate() {
            if let (ScopeKind::Factory, Some(header)) = (&scope.kind, scope.header) {
                let has_hooks = with_hooks.contains(&index) || self.items[header].code.adds_hooks();
                scope.callers.clone_from(&users[header]);
                for &caller in &scope.callers {
                    *only_defines_tests.entry(caller).or_insert(true) &= !has_hooks;
                }
            }
        }
        for (caller, only_defines_tests) in only_defines_tests {
            let inclusion = &mut self.items[caller].declared.inclusion;
            if only_defines_tests && *inclusion == Inclusion::Statement {
                *inclusion = Inclusion::Named;
            }
        }
    }

    /// Items are compared as a set, so each whose place matters names the one before it.
    fn link_in_order(&mut self) {
        for item in &mut self.items {
            item.altered_by.sort_unstable();
            item.altered_by.dedup();
        }
        let is_ordered = |item: &GuardedItem| match item.declared.inclusion {
            Inclusion::Global => {
                matches!(item.declared.kind, ItemKind::Statement | ItemKind::Variable)
            }
            inclusion => matches!(inclusion, Inclusion::Statement | Inclusion::OrderedHook),
        };
        // Each item with the one before it, and how many equal ones come earlier.
        let mut links: Vec<(usize, Option<usize>, usize)> = Vec::new();
        let mut counts: HashMap<(usize, CodeHash), usize> = HashMap::default();
        let mut chain = |scope: usize, items: &[usize], is_in_it: &dyn Fn(&GuardedItem) -> bool| {
            let mut before = None;
            for &item in items.iter().filter(|&&item| is_in_it(&self.items[item])) {
                let syntax = self.items[item].code.syntax;
                let count_in = |outer| counts.get(&(outer, syntax));
                let earlier = self.outwards(scope).filter_map(count_in).sum();
                *counts.entry((scope, syntax)).or_default() += 1;
                links.push((item, before.replace(item), earlier));
            }
        };
        for (index, scope) in self.scopes.iter().enumerate() {
            chain(index, &scope.always, &is_ordered);
            for items in scope.by_name.values().filter(|items| items.len() > 1) {
                let is_an_import = |&item: &usize| self.items[item].declared.import.is_some();
                let is_imported = items.iter().any(is_an_import);
                // Overloaded methods hide nothing.
                chain(index, items, &|item| {
                    let hides = is_imported || item.declared.visibility == NameVisibility::Lexical;
                    hides && !item.declared.is_silent && !is_ordered(item)
                });
            }
        }
        for variable in &self.items {
            chain(variable.scope, &variable.altered_by, &|call| {
                let is_its_own =
                    call.declared.receiver.as_deref() == Some(variable.declared.name());
                is_its_own && call.declared.inclusion == Inclusion::Named
            });
        }
        for (index, follows, earlier) in links {
            let item = &mut self.items[index];
            item.follows = follows;
            if earlier > 0 {
                item.identity = hash_of([&item.code.syntax[..], &earlier.to_le_bytes()]);
            }
        }
    }
}
