//! The producers of JUnit XML that a report gives away.
//!
//! In all of them the class is `classname`, the name is `name`, the file is `file`, and the suites
//! are the `<testsuite>` elements with their `name` and their `file` or `filepath`.

use claimgate_model::evidence::text::pattern;

use crate::{
    error::ReadError,
    model::{Dialect, RecordKind, ReportCase, SuiteMeaning},
    plumbing::xml::XmlElement,
};

impl Dialect {
    /// Any other producer: Surefire, Gradle, gotestsum, PHPUnit, RSpec, vitest, gtest, ctest, bats,
    /// Jasmine, behave, unittest-xml-reporting, minitest and more.
    pub const Junit: Self = Self::with("JUnit XML", SuiteMeaning::Unknown);
    /// The class is the dotted module with its classes, and the name the function.
    pub const Pytest: Self = Self::new("JUnit XML from pytest").hiding_attempts();
    /// Suite and class are the binary's id, and the name is the path of the test.
    pub const Nextest: Self = Self::new("JUnit XML from nextest");
    /// By default both class and name are the titles, joined by spaces.
    pub const Jest: Self = Self::with("JUnit XML from jest", SuiteMeaning::Flat);
    /// mocha-junit-reporter, also under Cypress. The class is the title, the name the full title,
    /// and the suite a `describe` with its file. Under Cypress each suite has the spec as its file.
    pub const Mocha: Self = Self::with("JUnit XML from mocha", SuiteMeaning::Flat);
    /// Each `describe` is a suite, the class is `test`, and the name is the title.
    pub const Node: Self = Self::with("JUnit XML from node", SuiteMeaning::Groups);
    /// Suite and class are the path below `testDir`, the name is the titles joined by ` › `, and
    /// the variant is the project.
    pub const Playwright: Self = Self::new("JUnit XML from Playwright");
    /// The outermost suite is the path, and the class is `path > test > subtest`. A test is both a
    /// suite and a case, and each of its assertions is a case.
    pub const NodeTap: Self = Self::with("JUnit XML from node-tap", SuiteMeaning::GroupsInAFile);
    /// The file is the path, and the suites are the path and then each `describe`. The name is the
    /// title, and the class the `describe`s, innermost first.
    pub const Bun: Self = Self::with("JUnit XML from Bun", SuiteMeaning::Groups);
    /// Suite and class are the path of the `Deno.test` call, and the name is `test > step`.
    pub const Deno: Self = Self::new("JUnit XML from Deno");
    /// Suite and variant are the browser. The class is the browser, a dot and the `describe`s, and
    /// the name is the full title.
    pub const Karma: Self = Self::new("JUnit XML from Karma");
    /// cucumber-js. The class is the feature's title, and the name the scenario's.
    pub const Cucumber: Self = Self::new("JUnit XML from Cucumber");
    /// The suite is the binary, the class `binary.global` or `binary.Fixture`, and the name
    /// `case/section`.
    pub const Catch2: Self = Self::new("JUnit XML from Catch2");
    /// Suite and class are `Elixir.Module`, and the name is `test DESCRIBE TITLE`.
    pub const ExUnit: Self = Self::new("JUnit XML from ExUnit");
    /// TAP::Formatter::JUnit. The suite is the path below `t/` with `_` for `/` and `.`, there is
    /// no class, and the name is `1 - description`.
    pub const ProveJunit: Self = Self::with("JUnit XML from prove", SuiteMeaning::Flat);
}

/// What a `<testsuites>` or a `<testsuite>` near the root says about its producer.
pub fn of_suite(element: &XmlElement<'_>, root_has_an_id: bool) -> Result<Dialect, ReadError> {
    let [name, host] = element.attributes(["name", "hostname"])?;
    let script = pattern!(r"\.[cm]?[jt]sx?$");
    let browser = pattern!(r"^[A-Z][A-Za-z ]+ [0-9]+(\.[0-9]+)+ \(.+\)$");
    Ok(match (element.name(), &*name) {
        (_, "pytest" | "pytest tests") => Dialect::Pytest,
        ("testsuites", "Mocha Tests") | (_, "Root Suite") => Dialect::Mocha,
        ("testsuites", "nextest-run") => Dialect::Nextest,
        ("testsuites", "jest tests") => Dialect::Jest,
        ("testsuites", "TAP Tests") => Dialect::NodeTap,
        ("testsuites", "bun test") => Dialect::Bun,
        ("testsuites", "deno test") => Dialect::Deno,
        ("testsuites", _) => Dialect::Junit,
        (_, "Cucumber" | "cucumber-js") => Dialect::Cucumber,
        _ if host == "tbd" => Dialect::Catch2,
        _ if name.starts_with("Elixir.") => Dialect::ExUnit,
        _ if name.ends_with("_t") && !element.has_attribute("timestamp") => Dialect::ProveJunit,
        _ if root_has_an_id && element.has_attribute("hostname") && script.is_match(&name) => {
            Dialect::Playwright
        }
        _ if name.ends_with(')') && browser.is_match(&name) => Dialect::Karma,
        _ => Dialect::Junit,
    })
}

/// These count failed assertions in their totals, and not cases.
pub fn counts_assertions(dialect: Dialect) -> bool {
    matches!(dialect, Dialect::Catch2 | Dialect::NodeTap)
}

/// Finds the errors outside any test that a runner writes as if they were tests.
pub fn outside_the_tests(case: ReportCase<'_>) -> ReportCase<'_> {
    let role = RecordKind::Whole;
    let hook_of_jest = "Test execution failure: could be caused by test hooks";
    match case.class {
        _ if !case.outcome.is_failure() => case,
        "vitest unhandled errors" => ReportCase {
            suite: 0,
            class: "",
            role,
            ..case
        },
        _ if case.name.contains(hook_of_jest) => ReportCase { role, ..case },
        _ => case,
    }
}
