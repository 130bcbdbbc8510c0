//! What `add`, `check` and the guard ask about the tests that a claim names.

use std::sync::Arc;

use claimgate_model::evidence::{RepoPath, TestRef, text::pattern};
use foldhash::HashMap;
use itertools::Itertools;

use super::{index::Index, shortlist::Shortlist};
use crate::runner::{Extent, FileTests, HOLE, NameSegment, NameStyle, RunnerView};

impl Index<'_> {
    pub(super) fn declarations(&self, file: &RepoPath) -> Arc<FileTests> {
        FileTests::of(&self.repository, file, self.style(file))
    }

    /// Whether a claim selects a test that is in no outline, such as an inherited one or a doc test:
    /// all of it, or one instance.
    pub fn selects_undeclared(&self, test: &TestRef, names: &[String]) -> Option<Extent> {
        let Some(case) = &test.case else {
            return Some(Extent::Test);
        };
        let style = NameStyle {
            anchored: false,
            ..self.style(&test.source)
        };
        let parts = Vec::from_iter(names.iter().map(|name| NameSegment::plain(name.as_str())));
        let selectors = [case, &self.selector(&test.source, case)];
        let selects = |selector: &str| style.selects(&parts, selector).is_some();
        if selectors.iter().any(|selector| selects(selector)) {
            return Some(Extent::Test);
        }
        let parameters = pattern!(r"(?s) *(\[|\(| with data set ).*");
        let mut tests = selectors.iter().map(|it| parameters.replace(it, ""));
        tests.any(|test| selects(&test)).then_some(Extent::Instance)
    }

    /// The tests that a claim selects, as positions among the definitions of its file's outline.
    pub fn selected_tests(&self, test: &TestRef) -> Vec<usize> {
        let file = &test.source;
        let Some(case) = &test.case else {
            let outline = self.repository.outline(file);
            return outline.tests().map(|(position, _)| position).collect();
        };
        let (declarations, selector) = (self.declarations(file), self.selector(file, case));
        let by_display_name = self.repository.per_file(file, tests_by_display_name);
        let mut selected = declarations.selected_tests(&selector);
        selected.extend(
            declarations
                .style
                .positions_ending(&selector, &by_display_name),
        );
        selected.sort_unstable();
        selected.dedup();
        selected
    }

    /// Whether the titles as they are written show which tests a claim selects.
    pub fn selects_as_written(&self, test: &TestRef) -> bool {
        let (file, Some(case)) = (&test.source, &test.case) else {
            return true;
        };
        let (declarations, selector) = (self.declarations(file), self.selector(file, case));
        declarations.selects_as_written(&selector)
            || declarations.selected(&selector).is_empty() && !self.selected_tests(test).is_empty()
    }

    /// Whether a claim names just one instance or subtest of what it selects.
    pub fn names_an_instance(&self, test: &TestRef) -> bool {
        let (file, Some(case)) = (&test.source, &test.case) else {
            return false;
        };
        let (declarations, selector) = (self.declarations(file), self.selector(file, case));
        !declarations.writes_out(&selector) && !declarations.selected(&selector).is_empty()
    }

    /// Whether the source has a test or group of exactly this name.
    pub fn defines(&self, test: &TestRef) -> bool {
        let (file, Some(case)) = (&test.source, &test.case) else {
            return false;
        };
        let selector = self.selector(file, case);
        !self.declarations(file).named(&selector).is_empty()
    }

    /// How a claim names the test with these names in its file's outline.
    pub fn test_named(&self, file: &RepoPath, names: &[impl AsRef<str>]) -> TestRef {
        let case = self.style(file).join(names.iter().map(AsRef::as_ref));
        TestRef {
            source: file.clone(),
            case: Some(case.replace(HOLE, "…")),
        }
    }

    /// When a test's file does not seem to declare its case: the declared names most like it.
    pub fn other_cases(&self, test: &TestRef) -> Vec<String> {
        let (file, Some(case)) = (&test.source, &test.case) else {
            return Vec::new();
        };
        let selector = self.selector(file, case);
        let declarations = self.declarations(file);
        let is_spelled_out = |&position: &usize| {
            let path = &declarations.all[position].path;
            case.ends_with('…') || path.last().is_some_and(|own| !own.is_blank())
        };
        if declarations.selected(&selector).iter().any(is_spelled_out) {
            return Vec::new();
        }
        let names = self
            .repository
            .remember(&Index::other_cases, file.as_str(), || {
                let all = declarations.all.iter();
                Shortlist::new(all.map(|one| declarations.style.join(one.names())))
            });
        let nearest = names.around(&selector).into_iter();
        nearest.map(String::from).collect()
    }
}

fn tests_by_display_name(
    repository: &RunnerView<'_>,
    file: &RepoPath,
) -> HashMap<String, Vec<usize>> {
    let outline = repository.outline(file);
    let tests = outline.tests();
    let shown = tests.filter_map(|(position, test)| Some((test.display_name.clone()?, position)));
    shown.into_group_map_with_hasher(Default::default())
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;
    use claimgate_model::evidence::TestRef;

    #[test]
    fn a_claim_selects_the_tests_whose_results_it_would() {
        let project = SampleProject::new(&[
            (
                "t.py",
                "def test_a(n): 1\nclass TestB:\n  def test_a(self): 1\n  def test_c(self): 1\n",
            ),
            (
                "t.test.js",
                "describe('cart', () => { it('adds', f); it.each(x)('holds %i', f) })",
            ),
            ("t.cc", "TEST(Pay, DISABLED_Once) {}\nTEST(Pay, Twice) {}"),
        ]);
        let index = project.index();
        for (test, expected) in [
            ("t.py::test_a[1]", &["test_a"][..]),
            ("t.py::test_c", &["TestB/test_c"]),
            ("t.py::TestB", &["TestB/test_a", "TestB/test_c"]),
            ("t.py::TestB::test_gone", &[]),
            ("t.test.js::cart > holds 2", &["cart/holds %i"]),
            ("t.test.js::add", &[]),
            ("t.test.js", &["cart/adds", "cart/holds %i"]),
            ("t.cc::Pay.Once", &["Pay.Once"]),
        ] {
            let test = TestRef::parse(test).unwrap();
            let outline = index.tree().outline(&test.source).unwrap();
            let selected = index.selected_tests(&test).into_iter();
            let names = Vec::from_iter(selected.map(|at| outline.names(at).join("/")));
            assert_eq!(names, expected, "{test}");
        }
    }
}
