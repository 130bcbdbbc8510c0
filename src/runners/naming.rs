//! Hands each file to its ecosystem, which knows how its cases are named.

use super::{
    Index, Placement, cpp, go, jvm,
    names::{CaseName, Part, Style},
    php, python, rust, titles,
};
use crate::{
    evidence::{RepoPath, Runner, TestRef},
    formats::model::{Case, Report},
};

/// Names the cases of one file.
pub struct Namer<'a> {
    index: &'a Index<'a>,
    file: &'a RepoPath,
    runner: Runner,
}

impl Namer<'_> {
    pub fn name<'r>(
        &self,
        report: &'r Report,
        case: &Case<'r>,
        placement: &Placement,
    ) -> CaseName<'r> {
        if case.name.is_empty() && self.runner != Runner::Jvm && !case.outcome.proves() {
            return CaseName::default().whole_if(true);
        }
        match self.runner {
            Runner::Pytest => python::name(self.file, case, placement.module_length),
            Runner::Crate => rust::name(self.index, self.file, case, placement.module_length),
            Runner::Js | Runner::Rspec | Runner::Bats => {
                titles::name(self.index, self.file, report, case)
            }
            Runner::Go => go::name(case),
            Runner::Jvm => jvm::name(self.index, self.file, case),
            Runner::Phpunit => php::name(case),
            Runner::Cpp => cpp::name(case),
            Runner::Suite | Runner::Other => {
                let class = case
                    .class
                    .rsplit(['.', ':'])
                    .next()
                    .filter(|class| !class.is_empty() && case.class != case.name);
                let name = case
                    .name
                    .strip_prefix(case.class)
                    .and_then(|name| name.strip_prefix('.'))
                    .unwrap_or(case.name);
                CaseName::of(
                    class
                        .map(Part::plain)
                        .into_iter()
                        .chain([Part::with_parameters(name, &['[', '('])]),
                )
            }
        }
    }

    /// Whether the file's source may hold this case.
    pub(super) fn declares(&self, report: &Report, case: &Case<'_>) -> bool {
        match self.runner {
            Runner::Js | Runner::Rspec | Runner::Bats => {
                titles::declares(self.index, self.file, report, case)
            }
            // A method can be inherited, so its absence rules nothing out.
            _ => true,
        }
    }
}

impl<'a> Index<'a> {
    pub fn namer(&'a self, file: &'a RepoPath) -> Namer<'a> {
        Namer {
            index: self,
            file,
            runner: self.runner(file),
        }
    }

    pub fn style(&self, file: &RepoPath) -> Style {
        match Runner::of(file) {
            Runner::Pytest | Runner::Crate => Style::PATH,
            Runner::Js | Runner::Rspec | Runner::Bats => Style::TITLES,
            Runner::Go => go::STYLE,
            Runner::Cpp => cpp::STYLE,
            _ => Style::CLASSES,
        }
    }

    /// A claim's case, spelled as this file's cases are named.
    pub fn selector(&self, file: &RepoPath, case: &str) -> String {
        match Runner::of(file) {
            Runner::Pytest => python::selector(self, file, case),
            Runner::Crate => rust::selector(self, file, case),
            Runner::Js | Runner::Rspec | Runner::Bats => titles::squeezed(case),
            Runner::Go => go::selector(case),
            Runner::Jvm => case.trim_end_matches("()").into(),
            Runner::Cpp => case.replace("DISABLED_", ""),
            _ => case.into(),
        }
    }

    /// The tests that a file's source declares, as far as they can be read from it.
    pub fn declared(&self, file: &RepoPath) -> std::sync::Arc<Vec<String>> {
        self.caches
            .declared
            .get(file.as_str(), || match Runner::of(file) {
                Runner::Pytest => python::declared(&self.text(file)),
                Runner::Crate => rust::declared(self, file),
                Runner::Js | Runner::Rspec | Runner::Bats => self.outline(file).names(),
                Runner::Go => go::declared(&self.text(file)),
                Runner::Jvm => jvm::declared(self, file),
                Runner::Phpunit => php::declared(&self.text(file)),
                Runner::Cpp => cpp::declared(&self.text(file)),
                _ => Vec::new(),
            })
    }

    pub fn declares_tests(&self, file: &RepoPath) -> bool {
        !self.declared(file).is_empty()
    }

    /// The cases that a test's file declares, when its own case does not seem to be among them.
    pub fn other_cases(&self, test: &TestRef) -> Vec<String> {
        let Some(case) = &test.case else {
            return Vec::new();
        };
        let (selector, declared) = (
            self.selector(&test.source, case),
            self.declared(&test.source),
        );
        if declared.contains(&selector) {
            return Vec::new();
        }
        let style = Style {
            anchored: false,
            ..self.style(&test.source)
        };
        let parts = |name: &'_ str| {
            Vec::from_iter(
                name.split(style.separators[0])
                    .map(|part| Part::plain(part.to_owned())),
            )
        };
        let test_name = selector.split(['[', '/']).next().unwrap_or_default();
        let is_declared = declared.iter().any(|name| {
            [&*selector, test_name]
                .iter()
                .any(|wanted| style.reach(&parts(name), wanted).is_some())
        });
        if is_declared {
            Vec::new()
        } else {
            declared.to_vec()
        }
    }
}
