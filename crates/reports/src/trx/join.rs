//! Joins results to the definitions that hold their class and method. A million of each may come in
//! either order, so what waits for its other half is small.

use std::hash::BuildHasher;

use claimgate_model::evidence::Outcome;
use foldhash::{HashMap, quality::FixedState};

use crate::{
    case_result::CaseResult,
    error::ReadError,
    model::{CaseGatherer, NameSpan, Report, ReportCase},
    plumbing::{dotnet, xml::XmlElement},
};

/// 96 bits of a hash of a test's GUID.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct TrxTestId([u32; 3]);

impl TrxTestId {
    pub fn of(guid: &str) -> Self {
        let guid = guid.to_ascii_lowercase();
        let [first, second] = [1, 2].map(|seed| FixedState::with_seed(seed).hash_one(&guid));
        Self([first as u32, (first >> 32) as u32, second as u32])
    }
}

/// The definition that is being read.
#[derive(Default)]
pub struct TrxDefinition {
    test: TrxTestId,
    assembly: String,
    class: String,
    method: String,
}

impl TrxDefinition {
    pub fn begin(&mut self, element: &XmlElement<'_>) -> Result<(), ReadError> {
        let [id, name, storage] = element.attributes(["id", "name", "storage"])?;
        self.test = TrxTestId::of(&id);
        (*storage).clone_into(&mut self.assembly);
        (*name).clone_into(&mut self.method);
        self.class.clear();
        Ok(())
    }

    pub fn method(&mut self, element: &XmlElement<'_>) -> Result<(), ReadError> {
        let [assembly, class, method] = element.attributes(["codeBase", "className", "name"])?;
        // `storage` has the same path in lower case.
        if !assembly.is_empty() {
            (*assembly).clone_into(&mut self.assembly);
        }
        // MSTest once wrote `Namespace.Class, Assembly, Version=...`.
        let class = match class.split_once(", ") {
            Some((name, _)) if !name.contains(['(', '<', '[']) => name,
            _ => &class,
        };
        // Old adapters give only the namespace, and the rest in the method.
        let (in_method, _) = dotnet::split_full_name(&method);
        let is_longer = in_method
            .strip_prefix(class)
            .is_some_and(|rest| rest.starts_with('.'));
        let class = if is_longer { in_method } else { class };
        class.clone_into(&mut self.class);
        (*method).clone_into(&mut self.method);
        Ok(())
    }
}

/// A class in an assembly.
struct TrxClass {
    suite: usize,
    class: String,
    framework: String,
}

/// A definition that came before its results.
#[derive(Default)]
struct EarlyDefinition {
    test: TrxTestId,
    owner: u32,
    method: NameSpan,
    has_result: bool,
}

/// A result that came before its definition.
#[derive(Default)]
struct WaitingResult {
    test: TrxTestId,
    position: u32,
}

/// A list that is filled, and sorted when it is first searched. What is added later is not found,
/// so no input can make it sort again and again.
#[derive(Default)]
struct LazilySorted<T> {
    rows: Vec<T>,
    sorted: usize,
}

impl<T> LazilySorted<T> {
    fn find(&mut self, test: TrxTestId, key: fn(&T) -> TrxTestId) -> &mut [T] {
        if self.sorted == 0 {
            self.rows.sort_unstable_by_key(key);
            self.sorted = self.rows.len();
        }
        let rows = &mut self.rows[..self.sorted];
        let start = rows.partition_point(|row| key(row) < test);
        let rest = &mut rows[start..];
        let length = rest.iter().take_while(|row| key(row) == test).count();
        &mut rest[..length]
    }
}

/// The position of a result that has been given its definition.
const JOINED: u32 = u32::MAX;

#[derive(Default)]
pub struct TrxJoin {
    pub cases: CaseGatherer,
    owners: Vec<TrxClass>,
    owner_by_key: HashMap<String, u32>,
    early: LazilySorted<EarlyDefinition>,
    waiting: LazilySorted<WaitingResult>,
}

impl TrxJoin {
    pub fn within_limits(&self) -> Result<(), ReadError> {
        self.cases.report.within_limits_with(self.early.rows.len())
    }

    pub fn result(
        &mut self,
        test: TrxTestId,
        displayed: &str,
        verdict: &CaseResult,
        millis: Option<u32>,
    ) {
        if let [early, ..] = self.early.find(test, |early| early.test) {
            early.has_result = true;
            let owner = &self.owners[early.owner as usize];
            let method = self.cases.report.text(early.method);
            let name = dotnet::case_name(&owner.class, method, displayed).into_owned();
            self.cases.push(ReportCase {
                millis,
                ..owner.case(&name, verdict)
            });
            return;
        }
        // Most display names start with the class, which is then stored once.
        let (class, name) = dotnet::split_full_name(displayed);
        let position = self.cases.push(ReportCase {
            class,
            millis,
            ..verdict.case(0, name)
        }) as u32;
        self.waiting.rows.push(WaitingResult { test, position });
    }

    pub fn define(&mut self, definition: &TrxDefinition) {
        let owner = self.owner_of(definition);
        let results = self.waiting.find(definition.test, |waiting| waiting.test);
        if results.is_empty() {
            self.early.rows.push(EarlyDefinition {
                test: definition.test,
                owner,
                method: self.cases.report.keep(&definition.method),
                has_result: false,
            });
        }
        let owner = &self.owners[owner as usize];
        for result in results.iter_mut().take_while(|it| it.position != JOINED) {
            let position = std::mem::replace(&mut result.position, JOINED) as usize;
            let name = self.cases.report.name_at(position);
            let displayed = match self.cases.class_at(position) {
                "" => name.to_owned(),
                class => format!("{class}.{name}"),
            };
            let name = dotnet::case_name(&owner.class, &definition.method, &displayed);
            self.cases
                .identify(position, &owner.case(&name, &CaseResult::PASS));
        }
    }

    fn owner_of(&mut self, definition: &TrxDefinition) -> u32 {
        let (assembly, class) = (&definition.assembly, &definition.class);
        let entry = self.owner_by_key.entry(format!("{assembly}\0{class}"));
        *entry.or_insert_with(|| {
            self.owners.push(TrxClass {
                suite: self.cases.suite("", [assembly.as_str()]),
                class: class.clone(),
                framework: dotnet::target_framework(assembly).into(),
            });
            self.owners.len() as u32 - 1
        })
    }

    pub fn finish(mut self) -> Report {
        drop(self.waiting);
        let not_run = CaseResult::because(Outcome::Skip, "it is defined and has no result");
        for early in self.early.rows.into_iter().filter(|it| !it.has_result) {
            let owner = &self.owners[early.owner as usize];
            let method = self.cases.report.text(early.method);
            let name = dotnet::case_name(&owner.class, method, method).into_owned();
            self.cases.push(owner.case(&name, &not_run));
        }
        self.cases.finish()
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
