//! Robot Framework. `output.xml` gives the file; `--xunit` gives the suites' names, which are made
//! from the names of folders and files.

use claimgate_model::evidence::{
    RepoPath,
    command::{Reporting, TestCommand, plain_path},
    text::pattern,
};
use claimgate_reports::model::{Dialect, RecordKind, ReportCase};

use super::{
    Language,
    python::runners::{PythonProject, UNDER_PYTHON, python_recipe},
};
use crate::{
    guard::{FileSplitting, GuardRules, LineStyle, ParsedFile},
    outline::{Definition, Kind, Outline, lines::lines, syntax::Syntax},
    runner::{
        CaseName, CaseNaming, FilesByName, NameStyle, PlacedCase, Placement, Recipe, ReportContext,
        RunnerView, TestRunner, WantedTest,
    },
    tree::SourceTree,
};

pub static CONVENTIONS: super::Conventions = super::Conventions {
    name: "Robot",
    sources: &["robot", "resource"],
    test_paths: Some(|| pattern!(r"\.robot$")),
    test_definitions: Some(|| pattern!(r"(?mi)^\*+ ?test cases")),
    has_bare_words: true,
    ..super::Conventions::NONE
};

const EXTENSIONS: &[&str] = &["robot"];
const PACKAGE: &str = "robotframework";
const REMEDY: &str = "several files have its suite's name; give `output.xml`, which names the file";

pub static ROBOT: TestRunner = TestRunner {
    extensions: EXTENSIONS,
    is_test: |repository, file| repository.has_tests(file),
    rerun,
    recognise,
    naming: CaseNaming::new(name, NameStyle::PATH),
    recipe: |repository, folder| {
        let arguments = "-m robot --log NONE --report NONE .";
        let recipe = Recipe::new("Robot Framework", arguments, "output.xml");
        Some(python_recipe(repository, folder, PACKAGE, recipe))
    },
    ..UNDER_PYTHON
};

fn rerun(test: &WantedTest<'_>) -> Option<TestCommand> {
    let project = PythonProject::of(test.repository, test.file);
    let options = &["--log", "NONE", "--report", "NONE", "--output", "{report}"];
    let mut command = project
        .command(PACKAGE)
        .words("-m robot")
        .reporting(Reporting::to_path(options));
    if let Some(case) = test.case {
        command = command.arguments(["--test", &pattern!(r"[*?\[]").replace_all(case, "[$0]")]);
    }
    let path = test.path_from(&project.folder)?;
    // A folder's setup runs only when the run starts there or above.
    let setups = test.repository.above(test.file, &["__init__.robot"]);
    let mut outermost_first = setups.iter().rev();
    let Some(setup) = outermost_first.find_map(|setup| setup.within(&project.folder)) else {
        return Some(command.on(path));
    };
    let top = setup.rsplit_once('/').map_or(".", |(top, _)| top);
    Some(command.arguments(["--parseinclude", &path, &plain_path(top)]))
}

fn recognise(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Option<Placement> {
    if reading.report.dialect != Dialect::Junit || !case.class.ends_with(reading.suite_name(case)) {
        return None;
    }
    let repository = reading.repository;
    let mut files = repository.look_up(files_by_suite, &plain(case.class));
    files.retain(|file| repository.per_file(file, names).contains(&plain(case.name)));
    Placement::among(files, "the names of its suites", REMEDY).found()
}

fn name<'r>(_: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    match placed.case.role {
        RecordKind::Whole => CaseName::whole_file(),
        _ => CaseName::plain([placed.case.name]),
    }
}

pub struct Robot;

pub static ROBOT_LANGUAGE: Language = Language {
    extensions: EXTENSIONS,
    parse: |_, text| Syntax::unparsed(text),
    outline: read_outline,
    guard: &Robot,
};

/// A test starts with its name at the start of a line, under the heading `Test Cases` or `Tasks`.
fn read_outline(syntax: &Syntax<'_>) -> Outline {
    // A library may replace the tests with others, as DataDriver does.
    let are_reported = !syntax.text.contains("DataDriver");
    let first_cell = pattern!(r"^[^\s#|.](?: ?\S)*");
    let (mut outline, mut is_among_tests) = (Outline::default(), false);
    for block in lines(syntax.text).chunk_by(|_, next| !first_cell.is_match(next.text)) {
        let Some(cell) = first_cell.find(block[0].text) else {
            continue;
        };
        let name = cell.as_str();
        if name.starts_with('*') {
            is_among_tests = pattern!(r"(?i)^\*+ ?(test cases?|tasks?)\b").is_match(name);
        } else if is_among_tests {
            let span = block[0].through(&block[block.len() - 1]);
            outline.push(Definition {
                is_certain: are_reported && !name.contains(['{', '\\']),
                ..Definition::new(Kind::Test, name, span, block[0].place(cell))
            });
        }
    }
    outline
}

impl GuardRules for Robot {
    fn splitting<'a>(&self, _: ParsedFile<'a>, _: &'a SourceTree<'a>) -> FileSplitting<'a> {
        FileSplitting::Lines(LineStyle {
            helper: |_| None,
            load: |_| None,
        })
    }
}

fn names(repository: &RunnerView<'_>, file: &RepoPath) -> foldhash::HashSet<String> {
    let tests = repository.declared(file);
    tests.iter().map(|test| plain(test.own_name())).collect()
}

/// By their `plain` names, after those of any number of the folders above them.
fn files_by_suite(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(repository.files_with(EXTENSIONS), |file| {
        let names = file.as_str().trim_end_matches(".robot").split('/');
        // What stands before two underscores only sets the order.
        let names = names.map(|name| name.split_once("__").map_or(name, |(_, rest)| rest));
        let dotted = String::from_iter(names.map(|name| format!(".{}", plain(name))));
        let dots = dotted.match_indices('.');
        dots.map(|(dot, _)| dotted[dot + 1..].into()).collect()
    })
}

/// Robot's names ignore letter case, spaces and underscores.
fn plain(name: &str) -> String {
    name.replace([' ', '_'], "").to_lowercase()
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const TESTS: &str = "*** Test Cases ***\nPays [once]?    Log    1\n*** Keywords ***\nHelps\n";
    const FILES: &[(&str, &str)] = &[
        ("tests/01__cart/token_service.robot", TESTS),
        ("tests/02__auth/token_service.robot", TESTS),
        ("tests/02__auth/__init__.robot", ""),
    ];

    #[test]
    fn suite_names_lead_back_to_one_file_or_to_none() {
        let read = |class, name| {
            let case = format!(r#"<testcase classname="{class}" name="{name}"/>"#);
            SampleProject::new(FILES).read(&format!(
                r#"<testsuite name="Token Service">{case}</testsuite>"#
            ))
        };
        let (cart, auth) = (FILES[0].0, FILES[1].0);
        assert_eq!(
            read("Tests.Cart.Token Service", "Pays [once]?"),
            [format!("{cart}::Pays [once]? pass")]
        );
        assert_eq!(
            read("Token Service", "Pays [once]?"),
            [format!("{cart} or {auth}? Pays [once]? pass")]
        );
        assert_eq!(read("Tests.Cart.Token Service", "Helps"), ["? Helps pass"]);
    }

    #[test]
    fn a_rerun_keeps_the_setup_of_the_folder() {
        assert_eq!(
            SampleProject::new(FILES).rerun("tests/02__auth/token_service.robot::Pays [once]?"),
            "python -m robot --test 'Pays [[]once][?]' \
             --parseinclude tests/02__auth/token_service.robot tests/02__auth"
        );
    }
}
