//! A file for each runner, and the list of them.

mod javascript;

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
    pytest::Pytest,
    cpp::Cpp,
    rspec::Rspec,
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
