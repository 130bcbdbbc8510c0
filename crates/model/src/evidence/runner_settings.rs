//! What a project says about how its reports map to files, and how its tests are rerun.

use regex::Regex;

use super::{PathPattern, RepoPath, TestId};

/// Reproduce commands for the tests that `tests` matches.
#[derive(Clone, Debug)]
pub struct CommandTemplate {
    pub tests: PathPattern,
    pub file: String,
    pub case: Option<String>,
}

/// Maps the names in a report to a file.
#[derive(Clone, Debug)]
pub struct NameRule {
    pub pattern: Regex,
    /// May refer to the pattern's groups.
    pub file: String,
}

/// The folder that some reports' paths and module names start from.
#[derive(Clone, Debug)]
pub struct ReportRoot {
    pub reports: globset::GlobMatcher,
    pub root: RepoPath,
}

#[derive(Clone, Debug, Default)]
pub struct RunnerSettings {
    pub suite_folder: Option<RepoPath>,
    pub commands: Vec<CommandTemplate>,
    pub rules: Vec<NameRule>,
    pub roots: Vec<ReportRoot>,
    pub repeats_are_retries: bool,
    pub variants_are_environments: bool,
}

impl RunnerSettings {
    /// The settings that decide which result counts for which test, each as a line of text.
    pub fn placement(&self) -> Vec<String> {
        let mut lines = vec![
            format!("suite_folder: {}", self.suite_folder()),
            format!("repeats_are_retries: {}", self.repeats_are_retries),
        ];
        for NameRule { pattern, file } in &self.rules {
            lines.push(format!("rule: {pattern} to {file}"));
        }
        for ReportRoot { reports, root } in &self.roots {
            lines.push(format!("root: {} in {root}", reports.glob()));
        }
        for CommandTemplate { tests, file, case } in &self.commands {
            let (tests, case) = (tests.pattern(), case.as_deref().unwrap_or("-"));
            lines.push(format!("command for {tests}: {file}; {case}"));
        }
        lines
    }

    pub fn suite_folder(&self) -> &str {
        self.suite_folder
            .as_ref()
            .map_or(super::test_id::DEFAULT_SUITE_FOLDER, RepoPath::as_str)
    }

    pub fn test_id(&self, source: &RepoPath) -> TestId {
        TestId::with_suite(source.clone(), self.suite_folder())
    }
}
