//! What a runner is asked to run.

use claimgate_model::evidence::{RepoPath, command::plain_path};
use itertools::Itertools;

use super::{FileTests, RunnerView, TestRunner, titles::TitleFilter};

/// A file, or a case in it.
pub struct WantedTest<'a> {
    pub repository: &'a RunnerView<'a>,
    pub runner: &'a TestRunner,
    pub file: &'a RepoPath,
    /// Spelled as the runner's cases are named.
    pub case: Option<&'a str>,
}

impl<'a> WantedTest<'a> {
    /// The folder of the nearest of the runner's manifests, or the root.
    pub fn project(&self) -> &'a str {
        self.repository
            .folder_with(self.file, self.runner.manifests)
    }

    /// The file as an argument of a command that runs in `folder`.
    pub fn path_from(&self, folder: &str) -> Option<String> {
        self.file.within(folder).map(plain_path)
    }

    /// Likewise, with the lines of the case's tests, as in `pay.feature:3:10`.
    pub fn path_with_lines_from(&self, folder: &str) -> Option<String> {
        let lines = self.lines().into_iter().map(|line| line.to_string());
        Some([self.path_from(folder)?].into_iter().chain(lines).join(":"))
    }

    /// The case's tests, as positions in the outline. Empty for the whole file.
    pub fn selected_tests(&self) -> Vec<usize> {
        self.case.map_or_else(Vec::new, |case| {
            FileTests::of(self.repository, self.file, self.runner.naming.style).selected_tests(case)
        })
    }

    /// The lines where those tests are named.
    pub fn lines(&self) -> Vec<u64> {
        if self.case.is_none() {
            return Vec::new();
        }
        let outline = self.repository.outline(self.file);
        let text = self.repository.text(self.file);
        let line = |position: usize| {
            let test = outline.definitions.get(position)?;
            // A definition starts with its tags.
            let before_name = text.get(test.span.bytes.start..test.name_bytes.start)?;
            Some(test.span.line + before_name.matches('\n').count() as u64)
        };
        self.selected_tests().into_iter().filter_map(line).collect()
    }

    /// `None` for the whole file.
    pub fn title_filter(&self) -> Option<TitleFilter<'a>> {
        let case = self.case?;
        Some(TitleFilter::new(self.repository.declared(self.file), case))
    }
}
