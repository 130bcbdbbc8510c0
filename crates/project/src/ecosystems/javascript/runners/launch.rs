//! How a project starts its JavaScript runner.

use std::sync::Arc;

use claimgate_model::evidence::{
    command::{FilterOption, Reporting, TestCommand, plain_path},
    text::pattern,
};

use super::{frameworks::JsFramework, manager::NodeManager, package::JsProject};
use crate::runner::{WantedTest, titles::TitleFilter};

/// A file, or a case in it, that is to be run.
pub struct JsLaunch<'a> {
    framework: &'a JsFramework,
    /// The project whose folder the command runs in.
    pub package: Arc<JsProject>,
    pub manager: Arc<NodeManager>,
    /// The test file, seen from there.
    pub file: &'a str,
    pub titles: Option<TitleFilter<'a>>,
}

impl<'a> JsLaunch<'a> {
    pub fn new(framework: &'a JsFramework, test: &WantedTest<'a>) -> Option<Self> {
        let (repository, file) = (test.repository, test.file);
        let nearest = || JsProject::around(repository, file).into_iter().next();
        let package = framework.project(repository, file).or_else(nearest);
        let package = package.unwrap_or_default();
        Some(Self {
            framework,
            manager: NodeManager::of(repository, &package.folder),
            file: file.within(&package.folder)?,
            titles: test.title_filter(),
            package,
        })
    }

    pub fn path(&self) -> String {
        plain_path(self.file)
    }

    /// Gives a command the file, and a filter for the full names of the case's tests.
    pub fn by_full_names(&self, command: TestCommand, filter: FilterOption) -> TestCommand {
        let pattern = self.titles.as_ref().map(TitleFilter::full_names);
        command.on(self.path()).matching(filter, pattern)
    }

    /// Likewise, for a filter that sees only the outermost titles.
    pub fn by_outermost_titles(&self, command: TestCommand, option: &'static str) -> TestCommand {
        let filter = FilterOption::new(option, "|").before_targets();
        let pattern = self.titles.as_ref().and_then(TitleFilter::outermost_titles);
        command.on(self.path()).matching(filter, pattern)
    }

    pub fn command(&self, words: &str) -> TestCommand {
        TestCommand::new(words).in_folder(&self.package.folder)
    }

    /// Starts a dependency's program. Left alone, npx would download one that is not installed.
    pub fn dependency(&self, program: &str, reporting: Reporting) -> TestCommand {
        let reporting = reporting.with_variable("npm_config_yes", "false");
        self.program(&self.manager.exec(program), reporting)
    }

    /// With the variables and the `kept_options` with which the `test` script starts the runner.
    pub fn program(&self, words: &str, reporting: Reporting) -> TestCommand {
        let mut command = self.command(words).reporting(reporting);
        let script = self.package.test_script();
        let own = script
            .split(['&', '|', ';'])
            .find(|part| self.framework.is_in(part));
        let mut words = own
            .unwrap_or_default()
            .split_whitespace()
            .map(without_quotes);
        while let Some(word) = words.next() {
            let Some(word) = word else { continue };
            let (name, value) = word
                .split_once('=')
                .map_or((word, None), |(name, value)| (name, Some(value)));
            let mut options = self.framework.kept_options.split_whitespace();
            let kept = options.find(|option| name == option.trim_end_matches('='));
            command = match (kept, value) {
                (Some(option), None) if option.ends_with('=') => {
                    let value = words.next().flatten();
                    command.arguments(value.into_iter().flat_map(|value| [word, value]))
                }
                (Some(_), _) => command.argument(word),
                (None, Some(value)) if pattern!(r"^[A-Z][A-Z0-9_]*$").is_match(name) => {
                    command.variable(name, value)
                }
                _ => command,
            };
        }
        command
    }
}

/// `None` for a word that only a shell can make sense of.
fn without_quotes(word: &str) -> Option<&str> {
    let inside = |quote| word.strip_prefix(quote)?.strip_suffix(quote);
    let word = inside('"').or(inside('\'')).unwrap_or(word);
    (!word.contains(['"', '\'', '$', '`', '\\', '<', '>', '('])).then_some(word)
}
