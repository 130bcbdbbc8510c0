//! What the Ruby runners share.

pub mod minitest;
pub mod rspec;

use claimgate_model::evidence::command::TestCommand;

use crate::runner::{TestRunner, Toolchain, WantedTest};

const UNDER_RUBY: TestRunner = TestRunner {
    extensions: &["rb"],
    toolchain: Some(Toolchain::version_of("ruby")),
    ..TestRunner::PLAIN
};

/// Installs a project's gems on a fresh machine.
const SETUP: [&str; 3] = [
    "sudo gem install bundler",
    r#"bundle config set path "$RUNNER_TEMP/gems""#,
    "bundle install",
];

/// A command, with the gems of the file's project if that has a Gemfile.
fn bundled(test: &WantedTest<'_>, words: &str) -> TestCommand {
    let has_gems = !test.repository.above(test.file, &["Gemfile"]).is_empty();
    TestCommand::new(if has_gems { "bundle exec" } else { "" }).words(words)
}
