//! A file for each runner, and the list of them.

// What several runners share.
mod cpp;
mod gherkin;
mod javascript;
mod own_titles;
mod python;
mod ruby;
mod suites;

use super::kit::Runner;

/// Declares each module, and lists its runner.
macro_rules! runners {
    ($($module:ident::$runner:ident,)*) => {
        $(mod $module;)*
        pub static RUNNERS: &[&dyn Runner] = &[$(&$module::$runner),*];
    };
}

// Where two runners are equally sure of a file or a case, the first has it.
runners! {
    shell_suite::ShellSuite,
    go::Go,
    cargo::Cargo,
    jvm::Jvm,
    dotnet::Dotnet,
    pytest_bdd::PytestBdd,
    pytest::Pytest,
    django::Django,
    unittest::Unittest,
    behave::Behave,
    cucumber::Cucumber,
    robot::Robot,
    gtest::Gtest,
    catch2::Catch2,
    doctest::Doctest,
    boost::Boost,
    rspec::Rspec,
    minitest::Minitest,
    exunit::ExUnit,
    prove::Prove,
    dart::Dart,
    phpunit::Phpunit,
    bats::Bats,
    vitest::Vitest,
    jest::Jest,
    mocha::Mocha,
    node::Node,
    karma::Karma,
    jasmine::Jasmine,
    ava::Ava,
    node_tap::NodeTap,
    bun::Bun,
    deno::Deno,
    playwright::Playwright,
    cypress::Cypress,
    npm_script::NpmScript,
}
