//! The commands that run tests: the user's templates, or the runners' own.

use std::{collections::BTreeSet, path::Path};

use claimgate_model::evidence::{
    CommandTemplate, TestRef,
    command::{REPORT, Reporting, TestCommand, TestInvocation, joined, path_argument, quoted},
    text::{pattern, yaml_scalar},
};

use super::index::Index;
use crate::runner::WantedTest;

#[derive(Debug, thiserror::Error)]
#[error(
    "{0}: no command is known that makes this test write a report; give one in the claims file, \
     under `runners.commands`, as {{tests: {file}, file: \"COMMAND {{file}} --output {{report}}\"}}",
    file = yaml_scalar(.0.source.as_str())
)]
pub struct CannotRun(pub TestRef);

impl Index<'_> {
    pub fn reproduce(&self, test: &TestRef) -> Option<TestCommand> {
        let mut templates = self.repository.settings.commands.iter();
        let Some(template) = templates.find(|template| template.tests.matches(&test.source)) else {
            return self.usual_command(test);
        };
        let pieces = filled(template, test);
        let reporting = match pieces.len() {
            1 => self
                .usual_command(test)
                .and_then(|usual| usual.printed_report().cloned()),
            _ => Some(Reporting::to_path(&[])),
        };
        let command = TestCommand::of_shell(pieces);
        Some(reporting.into_iter().fold(command, TestCommand::reporting))
    }

    fn usual_command(&self, test: &TestRef) -> Option<TestCommand> {
        let file = &test.source;
        let case = test.case.as_ref().map(|case| self.selector(file, case));
        let runner = self.runner(file)?;
        (runner.rerun)(&WantedTest {
            repository: &self.repository,
            runner,
            file,
            case: case.as_deref(),
        })
    }

    /// The fewest processes that run `tests`, each made to write a report. Where it can be told to,
    /// it writes it in the folder `reports`.
    pub fn invocations(
        &self,
        tests: &BTreeSet<TestRef>,
        reports: &Path,
    ) -> Result<Vec<TestInvocation>, CannotRun> {
        let companions = tests.iter().flat_map(|test| self.companions(test));
        let all = BTreeSet::from_iter(tests.iter().chain(companions));
        let mut commands = Vec::new();
        for &test in &all {
            // Running a file runs its cases.
            let file = TestRef::file(&test.source);
            let command = self.reproduce(if all.contains(&file) { &file } else { test });
            commands.push((command.ok_or_else(|| CannotRun(test.clone()))?, test));
        }
        let mut invocations = Vec::new();
        for ((command, covered), number) in joined(commands).into_iter().zip(1..) {
            let asked = covered.iter().copied().filter(|test| tests.contains(test));
            let path = reports.join(format!("{number}.report"));
            let invocation = command.invocation(asked.cloned().collect(), &path);
            invocations.push(invocation.ok_or_else(|| CannotRun(covered[0].clone()))?);
        }
        Ok(invocations)
    }

    /// The claimed tests of the same file that a run of this one alone would misreport: as skipped,
    /// or as passed after just one of their instances.
    fn companions(&self, test: &TestRef) -> Vec<&TestRef> {
        let claimed = self.repository.claimed_in(&test.source);
        if test.case.is_none() || claimed.len() < 2 {
            return Vec::new();
        }
        let runner = self.runner(&test.source);
        if runner.is_some_and(|runner| runner.reports_the_unselected_as_skipped) {
            return claimed.to_vec();
        }
        if !self.names_an_instance(test) {
            return Vec::new();
        }
        let own = self.selected_tests(test);
        let is_own = |position: &usize| own.contains(position);
        let encloses_it = |other: &&TestRef| {
            !self.names_an_instance(other) && self.selected_tests(other).iter().any(is_own)
        };
        claimed.iter().copied().filter(encloses_it).collect()
    }
}

/// The template's line, cut where the report's path goes.
fn filled(template: &CommandTemplate, test: &TestRef) -> Vec<String> {
    let text = match (&template.case, &test.case) {
        (Some(for_a_case), Some(_)) => for_a_case,
        _ => &template.file,
    };
    let file = &test.source;
    let value = |placeholder: &regex::Captures<'_>| match &placeholder[1] {
        "file" => path_argument(file.as_str()),
        "folder" if file.folder().is_empty() => ".".into(),
        "folder" => path_argument(file.folder()),
        "name" => quoted(file.stem()),
        _ => quoted(test.case.as_deref().unwrap_or_default()),
    };
    let placeholders = pattern!(r"\{(file|folder|name|case)\}");
    let pieces = text.split(REPORT);
    pieces
        .map(|piece| placeholders.replace_all(piece, value).into())
        .collect()
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const JEST: (&str, &str) = ("package.json", r#"{"devDependencies": {"jest": "1"}}"#);

    #[test]
    fn cases_of_several_files_start_one_process() {
        let project = SampleProject::new(&[
            JEST,
            ("a.test.js", "it('x', f)"),
            ("b.test.js", "it('y', f)"),
        ]);
        let expected = "npx jest --ci --coverage=false --bail=0 --json --outputFile=/out/1.report \
                        --runTestsByPath a.test.js b.test.js -t ^x$|^y$";
        assert_eq!(
            project.started(&["a.test.js::x", "b.test.js::y"]).unwrap(),
            [expected]
        );
    }

    #[test]
    fn a_claimed_test_that_a_narrow_run_would_misreport_runs_too() {
        let python = "def test_a(n): pass\ndef test_b(): pass";
        let project = SampleProject::new(&[
            JEST,
            ("a.test.js", "it('x', f); it('y', f)"),
            ("t.py", python),
        ])
        .claiming(&[
            "a.test.js::x",
            "a.test.js::y",
            "t.py::test_a[1]",
            "t.py::test_a",
            "t.py::test_b",
        ]);
        let started = |test| project.started(&[test]).unwrap().concat();
        assert!(started("a.test.js::x").ends_with("a.test.js -t ^x$|^y$"));
        assert!(started("t.py::test_a[1]").ends_with(".report t.py::test_a t.py::test_a[1]"));
        assert!(started("t.py::test_b").ends_with(".report t.py::test_b"));
    }

    #[test]
    fn a_template_needs_a_place_for_the_report_unless_its_runner_prints_one() {
        let started = |file: &str, line: &str| {
            let project = SampleProject::new(&[(file, "")]).with_template(line);
            project.started(&[&format!("{file}::{{report}}")])
        };
        assert_eq!(
            started("a b.py", "t {file} {case} >{report}").unwrap(),
            ["sh -c t 'a b.py' '{report}' >/out/1.report"]
        );
        assert_eq!(started("a.t", "t {file}").unwrap(), ["sh -c t a.t"]);
        assert!(
            started("a.py", "t {file}")
                .unwrap_err()
                .contains("`runners.commands`")
        );
    }
}
