//! Whether a file is a test, test support, or neither.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;
use foldhash::HashSet;

use super::{SourceTree, Unreadable};
use crate::ecosystems::{CodeLoading, LazyRegex, ecosystem_of_source, signs};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FileRole {
    /// It holds tests, and shows no sign of acting on another file's.
    Test,
    /// A helper, a fixture, test data, or what a runner loads.
    Support,
    Production,
}

impl FileRole {
    pub fn is_test_side(self) -> bool {
        self != Self::Production
    }
}

/// What a source's text shows.
#[derive(Default)]
struct SourceSigns {
    holds_only_tests: bool,
    uses_a_test_library: bool,
}

impl SourceTree<'_> {
    /// A file without a text is told by its path.
    pub fn role(&self, file: &RepoPath) -> FileRole {
        let uses_a_test_library = || self.signs(file).is_ok_and(|it| it.uses_a_test_library);
        if self.holds_only_tests(file) {
            FileRole::Test
        } else if signs::is_test_side_by_path(file)
            || ecosystem_of_source(file).is_some_and(|own| {
                !signs::is_installed(file)
                    && (self.is_among_only_tests(file)
                        || uses_a_test_library()
                        || own.is_declared_for_tests(self, file))
            })
        {
            FileRole::Support
        } else {
            FileRole::Production
        }
    }

    /// Whether its role is [`FileRole::Test`]. Only a file with a test's name is read.
    pub(crate) fn holds_only_tests(&self, file: &RepoPath) -> bool {
        is_named_as_a_test(file)
            && !signs::is_loaded_by_custom(file)
            && match self.signs(file) {
                Ok(signs) => signs.holds_only_tests,
                // Most likely it is one, and whoever asks learns that a text was missing.
                Err(cause) => cause.is_missing(),
            }
    }

    fn signs(&self, file: &RepoPath) -> Result<Arc<SourceSigns>, Unreadable> {
        self.parsed(file, SourceSigns::read)
    }

    fn is_among_only_tests(&self, file: &RepoPath) -> bool {
        let folder = file.folder();
        let find = || self.helpers_among_tests(folder);
        let helpers = self.remember(&|| (), folder, find);
        helpers.contains(file)
    }

    /// The other sources of a folder of tests. One that a test is named after, as `pay.py` beside
    /// `test_pay.py`, shows that the folder holds the code under test.
    fn helpers_among_tests(&self, folder: &str) -> HashSet<RepoPath> {
        let is_loaded_freely = |file: &&RepoPath| {
            ecosystem_of_source(file)
                .is_some_and(|own| own.conventions().loading != CodeLoading::Compiled)
        };
        let sources = self.directly_in(folder).filter(is_loaded_freely);
        let (tests, mut others): (Vec<_>, Vec<_>) =
            sources.partition(|file| is_named_as_a_test(file));
        others.retain(|file| !signs::is_test_side_by_path(file));
        let unexplained = others.iter().filter(|file| !signs::may_name_a_helper(file));
        let is_for_tests = match Vec::from_iter(unexplained)[..] {
            [] => !tests.is_empty(),
            [only] => tests.len() > 1 && !signs::names_an_entry_point(only),
            _ => false,
        };
        let is_tested = |file: &&RepoPath| {
            let stem = file.stem().trim_matches('_');
            tests.iter().any(|test| test.name().contains(stem))
        };
        if !is_for_tests || self.is_project(folder) || others.iter().any(is_tested) {
            others.clear();
        }
        others.into_iter().cloned().collect()
    }
}

/// By its path alone. A sample of a test, among test data, is none.
pub fn is_named_as_a_test(file: &RepoPath) -> bool {
    let paths = ecosystem_of_source(file).and_then(|own| own.conventions().test_paths);
    paths.is_some_and(|paths| paths().is_match(file.as_str()))
        && !signs::is_test_data(file.as_str())
        && !signs::is_installed(file)
}

impl SourceSigns {
    fn read(file: &RepoPath, text: &str) -> Self {
        let Some(ecosystem) = ecosystem_of_source(file) else {
            return Self::default();
        };
        let conventions = ecosystem.conventions();
        let is_in_the_text = |sign: LazyRegex| sign().is_match(text);
        let holds_only_tests = is_named_as_a_test(file)
            && conventions.test_definitions.is_none_or(is_in_the_text)
            && !ecosystem.shares_code(file, text);
        Self {
            holds_only_tests,
            uses_a_test_library: holds_only_tests
                || conventions.test_libraries.is_some_and(is_in_the_text),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{FileRole::*, *};
    use crate::tree::testing::Files;

    #[test]
    fn a_path_tells_most_test_support_from_production_code() {
        let support = "conftest.py tests/util.py a/test_b.py src/a.spec.ts src/__mocks__/b.js pay_test.go a/testdata/x \
            internal/testutil/a.go src/test/java/A.java app/src/androidTest/A.kt Shop.UnitTests/A.cs src/pay/tests.rs \
            jest.setup.js spec/spec_helper.rb src/snapshots/a.snap";
        let production = "src/click/testing.py src/contest/a.py latest/a.py src/attest.rs src/main/java/test/A.java \
            src/features/cart.ts shop/data/rates.json src/testimony.py node_modules/a/test/b.js";
        for (paths, expected) in [(support, true), (production, false)] {
            for path in paths.split_whitespace().map(RepoPath::new) {
                assert_eq!(signs::is_test_side_by_path(&path), expected, "{path}");
            }
        }
    }

    #[test]
    fn a_file_is_told_by_its_text_and_its_neighbours() {
        let (py, js) = ("def test_a(): pass", "it('a', () => {})");
        let java = "class PayTest {\n  @Test void a() {}\n}\n";
        let table = [
            ("checks/test_pay.py", py, Test),
            ("checks/helpers.py", "", Support),
            ("shop/test_utils.py", py, Test),
            ("shop/utils.py", "", Production),
            ("tests/test_settings.py", "DEBUG = True", Support),
            ("tests/fixtures/test_sample.py", py, Support),
            ("flows/a.spec.js", js, Test),
            ("flows/b.spec.js", js, Test),
            ("flows/till.js", "", Support),
            ("cart/a.test.js", js, Test),
            ("cart/b.test.js", js, Test),
            (
                "cart/index.js",
                "import assert from 'node:assert'",
                Production,
            ),
            (
                "pages/till.ts",
                "import { expect } from '@playwright/test'",
                Support,
            ),
            ("go/kit/kit.go", "func Same(t *testing.T) {}", Support),
            ("go/pay/pay.go", "var on = testing.Testing()", Production),
            ("a/src/test/PayTest.java", java, Test),
            (
                "b/src/test/PayTest.java",
                &format!("{java}class Kit {{}}"),
                Support,
            ),
            (
                "crate/src/pay.rs",
                "#[cfg(test)] mod tests { #[test] fn a() {} }",
                Production,
            ),
        ];
        let files = Files::new(&table.map(|(path, text, _)| (path, text)));
        for (path, _, role) in table {
            assert_eq!(files.tree().role(&RepoPath::new(path)), role, "{path}");
        }
    }
}
