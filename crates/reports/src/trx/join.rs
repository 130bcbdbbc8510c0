//! Joins results to the definitions that hold their class and method. A million of each may come in
//! either order, so what waits for its other half is small.

use std::{hash::BuildHasher, mem};

use claimgate_model::evidence::Outcome;
use foldhash::{HashMap, quality::FixedState};

use crate::{
    case_result::CaseResult,
    model::{CaseGatherer, NameSpan, ReportCase},
    plumbing::{XmlRecord, dotnet, numbers::millis_of_clock},
};

/// 96 bits of a hash of a test's GUID.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct TrxTestId([u32; 3]);

impl TrxTestId {
    fn of(guid: &str) -> Self {
        let guid = guid.to_ascii_lowercase();
        let [first, second] = [1, 2].map(|seed| FixedState::with_seed(seed).hash_one(&guid));
        Self([first as u32, (first >> 32) as u32, second as u32])
    }
}

/// A class in an assembly.
struct TrxClass {
    suite: usize,
    class: String,
    framework: String,
}

/// A definition that found no result, which may still come.
struct EarlyDefinition {
    test: TrxTestId,
    owner: u32,
    method: NameSpan,
}

/// A result that is stored under its display name until its definition comes.
struct WaitingResult {
    test: TrxTestId,
    position: u32,
}

/// The position of a result that has been given its definition.
const JOINED: u32 = u32::MAX;

#[derive(Default)]
pub struct TrxJoin {
    owners: Vec<TrxClass>,
    owner_by_key: HashMap<String, u32>,
    early: Vec<EarlyDefinition>,
    results: Vec<WaitingResult>,
    /// How many results were sorted when they were first searched. Later ones wait for the end, so
    /// no input can make them sort again and again.
    sorted: usize,
}

impl TrxJoin {
    pub fn held_back(&self) -> usize {
        self.early.len()
    }

    pub fn result(&mut self, result: &XmlRecord, verdict: &CaseResult, cases: &mut CaseGatherer) {
        // Most display names start with the class, which is then stored once.
        let (class, name) = dotnet::split_full_name(result.get("testName"));
        let position = cases.push(ReportCase {
            class,
            millis: millis_of_clock(result.get("duration")),
            ..verdict.case(0, name)
        }) as u32;
        let test = TrxTestId::of(result.get("testId"));
        self.results.push(WaitingResult { test, position });
    }

    pub fn define(&mut self, test: &XmlRecord, inner: Option<XmlRecord>, cases: &mut CaseGatherer) {
        let inner = inner.as_ref().unwrap_or(test);
        let method = inner.get("name");
        // `storage` has the same path in lower case.
        let assembly = match inner.get("codeBase") {
            "" => test.get("storage"),
            path => path,
        };
        let owner = self.owner(assembly, class_of(inner.get("className"), method), cases);
        let test = TrxTestId::of(test.get("id"));
        if !self.join(test, owner, method, cases) {
            self.early.push(EarlyDefinition {
                test,
                owner,
                method: cases.report.keep(method),
            });
        }
    }

    fn owner(&mut self, assembly: &str, class: &str, cases: &mut CaseGatherer) -> u32 {
        let entry = self.owner_by_key.entry([assembly, class].join("\0"));
        *entry.or_insert_with(|| {
            self.owners.push(TrxClass {
                suite: cases.suite("", [assembly]),
                class: class.into(),
                framework: dotnet::target_framework(assembly).into(),
            });
            self.owners.len() as u32 - 1
        })
    }

    /// Of one test, those that are joined come last.
    fn sort(&mut self) {
        self.results
            .sort_unstable_by_key(|it| (it.test, it.position));
        self.sorted = self.results.len();
    }

    /// Gives the results of a test its class and method. Returns whether it has any.
    fn join(&mut self, id: TrxTestId, owner: u32, method: &str, cases: &mut CaseGatherer) -> bool {
        if self.sorted == 0 {
            self.sort();
        }
        let (results, owner) = (
            &mut self.results[..self.sorted],
            &self.owners[owner as usize],
        );
        let start = results.partition_point(|result| result.test < id);
        let waits = |result: &&mut WaitingResult| result.test == id && result.position != JOINED;
        for result in results[start..].iter_mut().take_while(waits) {
            let position = mem::replace(&mut result.position, JOINED) as usize;
            let name = cases.report.name_at(position);
            let displayed = match cases.class_at(position) {
                "" => name.to_owned(),
                class => [class, name].join("."),
            };
            let name = dotnet::case_name(&owner.class, method, &displayed);
            cases.identify(position, &owner.case(&name, &CaseResult::PASS));
        }
        results.get(start).is_some_and(|result| result.test == id)
    }

    pub fn finish(mut self, cases: &mut CaseGatherer) {
        if !self.early.is_empty() {
            self.sort();
        }
        let not_run = CaseResult::because(Outcome::Skip, "it is defined and has no result");
        for early in mem::take(&mut self.early) {
            let method = cases.report.text(early.method).to_owned();
            if !self.join(early.test, early.owner, &method, cases) {
                let owner = &self.owners[early.owner as usize];
                let name = dotnet::case_name(&owner.class, &method, &method);
                cases.push(owner.case(&name, &not_run));
            }
        }
    }
}

/// The class of a test, from the `className` and the `name` of its `<TestMethod>`.
fn class_of<'a>(class: &'a str, method: &'a str) -> &'a str {
    // MSTest once wrote `Namespace.Class, Assembly, Version=...`.
    let class = match class.split_once(", ") {
        Some((name, _)) if !name.contains(['(', '<', '[']) => name,
        _ => class,
    };
    // Old adapters give only the namespace, and the rest in the method.
    let (in_method, _) = dotnet::split_full_name(method);
    match in_method.strip_prefix(class) {
        Some(rest) if rest.starts_with('.') => in_method,
        _ => class,
    }
}

impl TrxClass {
    fn case<'a>(&'a self, name: &'a str, verdict: &'a CaseResult) -> ReportCase<'a> {
        ReportCase {
            class: &self.class,
            variant: &self.framework,
            ..verdict.case(self.suite, name)
        }
    }
}
