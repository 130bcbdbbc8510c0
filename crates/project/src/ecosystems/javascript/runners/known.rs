//! Each JavaScript runner, as what it does unlike the others.

use claimgate_model::evidence::{
    RepoPath,
    command::{FilterOption, REPORT, ReportPlace, Reporting},
    text::pattern,
};
use claimgate_reports::model::Dialect;
use itertools::Itertools;

use super::{
    NodeManager, ava_paths, frameworks, launch::JsLaunch, node_recipe, package::JsProject,
};
use crate::{
    ecosystems::javascript::project::CONVENTIONS,
    runner::{
        HOLE, Ownership, Recipe, RunnerView, TestRunner, TitleSearch, Toolchain, literal,
        titles::{BY_TITLE, TitleFilter},
    },
    tree::is_named_as_a_test,
};

/// A module whose source is the [`Reporting::with_script`] of the command. With a dot in it,
/// Jasmine would take it for a path.
macro_rules! reporter_from_the_environment {
    () => {
        "data:text/javascript,export default(await import('data:text/javascript,'+\
         encodeURIComponent(process%2Eenv%2ECLAIMGATE_SCRIPT)))%2Edefault"
    };
}

const DASH_T: FilterOption = FilterOption::new("-t {}", "|");
const GREP: FilterOption = FilterOption::new("--grep {}", "|");
const MAKE_IT_UNIQUE: TitleSearch = TitleSearch::with_remedy(
    "no single test file holds its title; make the title unique, or add a rule under \
     `runners.rules`",
);

const UNDER_NODE: TestRunner = TestRunner {
    extensions: &["js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts"],
    // Helpers lie among the tests, so a file must also declare one.
    is_test: |repository, file| {
        // Tests of types run only under a type checker, which writes no usual report.
        let is_of_types = pattern!(r"\.(test|spec)-d\.[a-z]+$").is_match(file.as_str());
        is_named_as_a_test(file) && !is_of_types && !repository.declared(file).is_empty()
    },
    manifests: CONVENTIONS.manifests,
    naming: BY_TITLE,
    toolchain: Some(Toolchain::version_of("node")),
    ..TestRunner::PLAIN
};

/// Its JUnit gives the file as the class.
pub static VITEST: TestRunner = TestRunner {
    owns: |repository, file| frameworks::VITEST.owns(repository, file),
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::VITEST, test)?;
        let options = &[
            "--coverage.enabled=false",
            "--bail=0",
            "--reporter=default",
            "--reporter=json",
            "--outputFile.json={report}",
        ];
        let command = run.dependency("vitest run", Reporting::to_path(options));
        Some(run.by_full_names(command, DASH_T))
    },
    reports_the_unselected_as_skipped: true,
    recipe: |repository, folder| {
        let test = "vitest run --reporter=default --reporter=junit --outputFile.junit=junit.xml";
        node_recipe(repository, folder, Recipe::new("vitest", test, "junit.xml"))
    },
    title_search: TitleSearch::in_tap,
    ..UNDER_NODE
};

/// Its JSON gives the file. jest-junit gives only titles unless it is told otherwise.
pub static JEST: TestRunner = TestRunner {
    owns: |repository, file| frameworks::JEST.owns(repository, file),
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::JEST, test)?;
        let options = &[
            "--ci",
            "--coverage=false",
            "--bail=0",
            "--json",
            "--outputFile={report}",
        ];
        let command = run.dependency("jest", Reporting::to_path(options));
        Some(run.by_full_names(command.words("--runTestsByPath"), DASH_T))
    },
    reports_the_unselected_as_skipped: true,
    recipe: |repository, folder| {
        let test = "jest --json --outputFile=jest.json";
        node_recipe(repository, folder, Recipe::new("jest", test, "jest.json"))
    },
    title_search: |reading, case| {
        let dialect = reading.report.dialect;
        // By default jest-junit gives the full title twice, and names the suite after its start.
        let has_its_shape = dialect == Dialect::Junit
            && case.class == case.name
            && case.name.contains(' ')
            && (case.name.starts_with(' ') || case.name.starts_with(reading.suite_name(case)));
        (dialect == Dialect::Jest || has_its_shape).then_some(TitleSearch {
            remedy: "no single test file holds its title; run jest with `--json`, or with \
                     JEST_JUNIT_ADD_FILE_ATTRIBUTE=true",
            suite_is_one_file: dialect == Dialect::Jest,
        })
    },
    ..UNDER_NODE
};

/// Its own reporters give the file. mocha-junit-reporter does not for a top-level test.
pub static MOCHA: TestRunner = TestRunner {
    owns: |repository, file| frameworks::MOCHA.owns(repository, file),
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::MOCHA, test)?;
        let options = &[
            "--no-bail",
            "--reporter=json",
            "--reporter-option=output={report}",
        ];
        Some(run.by_full_names(run.dependency("mocha", Reporting::to_path(options)), GREP))
    },
    recipe: |repository, folder| {
        let package = JsProject::at(repository, folder);
        // The script says where the tests are.
        let own = pattern!(r"\bmocha( [^&|;\n]*)?").find(package.test_script());
        let own = own.map_or("mocha --recursive", |found| found.as_str().trim());
        let mocha = pattern!(r" (--reporter|-R)[ =]\S+| --bail\b").replace_all(own, "");
        let test = format!("{mocha} --reporter json --reporter-option output=mocha.json");
        node_recipe(repository, folder, Recipe::new("mocha", test, "mocha.json"))
    },
    title_search: |reading, case| {
        let remedy = "no single test file holds its title; put it in a `describe`, or run mocha \
                      with `--reporter json`";
        let own = Some(TitleSearch::with_remedy(remedy));
        match reading.report.dialect {
            Dialect::Mocha => own,
            Dialect::Junit if reading.suite_name(case) == "Mocha Tests" => own,
            _ => TitleSearch::in_tap(reading, case),
        }
    },
    ..UNDER_NODE
};

/// Before version 24 its reports give only titles.
pub static NODE: TestRunner = TestRunner {
    owns: |repository, file| frameworks::NODE.owns(repository, file),
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::NODE, test)?;
        const REPORTER: &str = concat!("--test-reporter=", reporter_from_the_environment!());
        let options = &[
            REPORTER,
            "--test-reporter-destination={report}",
            "--test-reporter=spec",
            "--test-reporter-destination=stdout",
        ];
        let command = run.program(
            &format!("{} --test", run.manager.node()),
            Reporting::to_path(options).with_script(include_str!("node_tap_with_files.js")),
        );
        // It tries the pattern on each test's own title, and runs the subtests of a match.
        let filter = FilterOption::new("--test-name-pattern={}", "|").before_targets();
        let pattern = run.titles.as_ref().map(TitleFilter::own_titles);
        Some(command.on(run.path()).matching(filter, pattern))
    },
    reports_the_unselected_as_skipped: true,
    recipe: |repository, folder| {
        let manager = NodeManager::of(repository, folder);
        let node = manager.node();
        let test = format!("{node} --test --test-reporter=tap | tee node-test.tap");
        Some(Recipe::new("node --test", test, "node-test.tap").after(manager.setup()))
    },
    title_search: |reading, case| {
        let remedy = "no single test file holds its title; make the title unique, or use Node 24, \
                      whose JUnit names files";
        let own = Some(TitleSearch::with_remedy(remedy));
        match reading.report.dialect {
            Dialect::Node => own,
            Dialect::Junit if case.class == "test" => own,
            _ => TitleSearch::in_tap(reading, case),
        }
    },
    ..UNDER_NODE
};

/// Also under Angular. karma-junit-reporter gives only titles, after the browser's name.
pub static KARMA: TestRunner = TestRunner {
    owns: |repository, file| frameworks::KARMA.owns(repository, file),
    // Only the configuration can choose a title, and without Angular a file.
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::KARMA, test)?;
        let command = run.command(&run.manager.exec(karma(&run.package)));
        Some(match is_angular(&run.package) {
            true => command.on_words(["--include", &run.path()]),
            false => command,
        })
    },
    recipe: |repository, folder| {
        let program = karma(&JsProject::at(repository, folder));
        let test = format!("{program} --reporters=dots,junit");
        let name = "Karma, with the karma-junit-reporter package";
        node_recipe(repository, folder, Recipe::new(name, test, "**/TESTS*.xml"))
    },
    title_search: |reading, _| (reading.report.dialect == Dialect::Karma).then_some(MAKE_IT_UNIQUE),
    ..UNDER_NODE
};

fn is_angular(package: &JsProject) -> bool {
    package.file_starting("angular.json").is_some()
}

fn karma(package: &JsProject) -> &'static str {
    if is_angular(package) {
        "ng test --watch=false"
    } else {
        "karma start --single-run"
    }
}

/// jasmine-reporters gives only titles, with the `describe`s joined by dots.
pub static JASMINE: TestRunner = TestRunner {
    owns: |repository, file| frameworks::JASMINE.owns(repository, file),
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::JASMINE, test)?;
        const REPORTER: &str = concat!("--reporter=", reporter_from_the_environment!());
        let reporting = Reporting::to_path(&[REPORTER])
            .with_variable("CLAIMGATE_REPORT", REPORT)
            .with_script(include_str!("jasmine_ctrf.js"));
        let filter = FilterOption::new("--filter={}", "|");
        Some(run.by_full_names(run.dependency("jasmine", reporting), filter))
    },
    recipe: |repository, folder| {
        let name = "Jasmine, with a helper that adds the JUnitXmlReporter of jasmine-reporters";
        let recipe = Recipe::new(name, "jasmine", "junitresults*.xml");
        node_recipe(repository, folder, recipe)
    },
    title_search: |reading, case| {
        // Cucumber and others write the same shape, so the repository must use Jasmine.
        let is_its = reading.report.dialect == Dialect::Junit
            && case.class == reading.suite_name(case)
            && *reading.repository.once(uses_jasmine);
        is_its.then_some(MAKE_IT_UNIQUE)
    },
    ..UNDER_NODE
};

fn uses_jasmine(repository: &RunnerView<'_>) -> bool {
    let mut packages = JsProject::all(repository).into_iter();
    packages.any(|package| frameworks::JASMINE.is_used_by(&package))
}

pub static AVA: TestRunner = TestRunner {
    owns: |repository, file| frameworks::AVA.owns(repository, file),
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::AVA, test)?;
        let reporting = Reporting::to(ReportPlace::Output, &["--tap", "--no-fail-fast"]);
        let command = run.dependency("ava", reporting);
        let Some(titles) = &run.titles else {
            return Some(command.on(run.path()));
        };
        // A `!` at the start would select every other test.
        let wildcards = titles.first_title().replace([HOLE, '!', '\\', '\n'], "*");
        let filter = format!("--match={wildcards}");
        Some(command.argument(run.path()).on(filter))
    },
    recipe: |repository, folder| {
        let test = "ava --tap | tee ava.tap";
        node_recipe(repository, folder, Recipe::new("AVA", test, "ava.tap"))
    },
    recognise: ava_paths::recognise,
    title_search: TitleSearch::in_tap,
    ..UNDER_NODE
};

/// The outermost suite is the file, and each assertion is a case of its own.
pub static NODE_TAP: TestRunner = TestRunner {
    owns: |repository, file| frameworks::NODE_TAP.owns(repository, file),
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::NODE_TAP, test)?;
        let program = "tap run --disable-coverage --allow-empty-coverage";
        let reporting = Reporting::to(ReportPlace::Output, &["--reporter=tap"]);
        // Each `--grep` filters one level of tests.
        Some(run.by_outermost_titles(run.dependency(program, reporting), "--grep=/{}/"))
    },
    reports_the_unselected_as_skipped: true,
    recipe: |repository, folder| {
        let test = "tap run --reporter=tap | tee tap.tap";
        node_recipe(repository, folder, Recipe::new("node-tap", test, "tap.tap"))
    },
    wrote: |reading, _| reading.report.dialect == Dialect::NodeTap,
    // The `file` of a failure is where the assertion is, which may be a helper.
    place: |reading, case| {
        let outermost = reading.report.ancestry(case.suite).last()?;
        let path = reading.report.suite_name(outermost);
        reading.place_by_path(path, "its outermost suite, which is a path")
    },
    title_search: TitleSearch::in_tap,
    ..UNDER_NODE
};

/// Its JUnit gives the file, and a suite for each `describe`.
pub static BUN: TestRunner = TestRunner {
    owns: |repository, file| frameworks::BUN.owns(repository, file),
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::BUN, test)?;
        let options = &["--reporter=junit", "--reporter-outfile={report}"];
        let command = run.program("bun test", Reporting::to_path(options));
        let pattern = run.titles.as_ref().map(TitleFilter::full_names);
        // Without `./`, bun takes a path as a piece of any file's.
        let path = format!("./{}", run.file);
        Some(command.on(path).matching(DASH_T, pattern))
    },
    reports_the_unselected_as_skipped: true,
    recipe: |repository, folder| {
        let manager = NodeManager::of(repository, folder);
        let test = "bun test --reporter=junit --reporter-outfile=junit.xml";
        let recipe = Recipe::new("bun test", test, "junit.xml").after(manager.setup());
        let bun = NodeManager::installing("bun").into_iter();
        Some(recipe.after(bun.filter(|_| !manager.is_bun())))
    },
    toolchain: Some(Toolchain::version_of("bun")),
    ..UNDER_NODE
};

/// Its JUnit gives the file of the `Deno.test` call as the class.
pub static DENO: TestRunner = TestRunner {
    owns: |repository, file| match repository.text(file).contains("Deno.test") {
        true => Some(Ownership::Certain),
        false => frameworks::DENO.owns(repository, file),
    },
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::DENO, test)?;
        let reporting = Reporting::to_path(&["--junit-path={report}"]);
        let command = run.command(&deno_test(&run.package)).reporting(reporting);
        // A filter sees tests and not their steps.
        Some(run.by_outermost_titles(command, "--filter /{}/"))
    },
    recipe: |repository, folder| {
        let program = deno_test(&JsProject::at(repository, folder));
        let test = format!("{program} --junit-path=junit.xml");
        Some(Recipe::new("deno test", test, "junit.xml").after(NodeManager::installing("deno")))
    },
    title_search: TitleSearch::in_tap,
    toolchain: Some(Toolchain::version_of("deno")),
    ..UNDER_NODE
};

/// With the permissions that the project's own `test` task gives, and no others.
fn deno_test(package: &JsProject) -> String {
    let option = pattern!(r"^(-[AERNSWP]+|--(allow|deny|unstable)[A-Za-z0-9=,./:_-]*|--no-check)$");
    let task = package.deno_test_task.as_deref();
    let words = task.unwrap_or(package.test_script()).split(' ');
    let options = words.filter(|word| option.is_match(word));
    ["deno test"].into_iter().chain(options).join(" ")
}

/// Its reports give the file, in JUnit from a `testDir` that is not recorded.
pub static PLAYWRIGHT: TestRunner = TestRunner {
    // Its tests often import `test` from a file of fixtures.
    owns: |repository, file| {
        let project = frameworks::PLAYWRIGHT.project(repository, file);
        let is_in_its_folder = project.is_some_and(|project| {
            let folder = repository.per_name(&project.folder, playwright_folder);
            Option::as_ref(&folder).is_some_and(|folder| file.within(folder.as_str()).is_some())
        });
        let by_signs = frameworks::PLAYWRIGHT.owns(repository, file);
        by_signs.max(is_in_its_folder.then_some(Ownership::Folder))
    },
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::PLAYWRIGHT, test)?;
        let reporting = Reporting::to_path(&["--reporter=line,json", "--output={report}.output"])
            .with_variable("PLAYWRIGHT_JSON_OUTPUT_FILE", REPORT);
        // It takes a file as a pattern, and tries `--grep` on the project, file, titles and tags.
        let command = run
            .dependency("playwright test", reporting)
            .on(format!("/{}$", literal(run.file)));
        Some(command.matching(GREP, run.titles.as_ref().map(TitleFilter::titles_anywhere)))
    },
    recipe: |repository, folder| {
        let manager = NodeManager::of(repository, folder);
        let playwright = manager.exec("playwright");
        let test = format!(
            "PLAYWRIGHT_JSON_OUTPUT_FILE=playwright.json {playwright} test --reporter=list,json"
        );
        let recipe = Recipe::new("Playwright", test, "playwright.json").after(manager.setup());
        Some(recipe.after([format!("{playwright} install --with-deps")]))
    },
    ..UNDER_NODE
};

/// The `testDir` of a project's configuration, unless that is the whole project.
fn playwright_folder(repository: &RunnerView<'_>, project: &str) -> Option<RepoPath> {
    let package = JsProject::at(repository, project);
    let text = repository.text(frameworks::PLAYWRIGHT.configuration(&package)?);
    let setting = pattern!(r#"\btestDir:\s*['"`]([^'"`]+)['"`]"#).captures(&text)?;
    RepoPath::joined(project, &setting[1]).filter(|folder| folder.as_str() != project)
}

/// It writes a report for each spec, which gives the file.
pub static CYPRESS: TestRunner = TestRunner {
    owns: |_, file| match pattern!(r"\.cy\.[a-z]+$|(^|/)cypress/").is_match(file.as_str()) {
        true => Some(Ownership::Certain),
        false => Some(Ownership::Possible),
    },
    // Without a plugin it cannot choose a title.
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::CYPRESS, test)?;
        let options = &[
            "--reporter=junit",
            "--reporter-options=mochaFile={report}/[hash].xml",
        ];
        let is_end_to_end = pattern!(r"(^|/)(e2e|integration)/").is_match(run.file);
        let configuration = frameworks::CYPRESS.configuration(&run.package);
        let is_a_component = !is_end_to_end
            && configuration.is_some_and(|file| test.repository.text(file).contains("component"));
        let command = run.dependency("cypress run", Reporting::to_path(options));
        let command = command.arguments(is_a_component.then_some("--component"));
        Some(command.matching(FilterOption::new("--spec={}", ","), [run.file.into()]))
    },
    recipe: |repository, folder| {
        let test = "cypress run --reporter junit --reporter-options 'mochaFile=cypress-[hash].xml'";
        let recipe = Recipe::new("Cypress", test, "cypress-*.xml");
        node_recipe(repository, folder, recipe)
    },
    ..UNDER_NODE
};

/// For a file whose runner is not known, the project's `test` script is the best guess.
pub static TEST_SCRIPT: TestRunner = TestRunner {
    rerun: |test| {
        let run = JsLaunch::new(&frameworks::UNKNOWN, test)?;
        Some(run.command(run.manager.test_script()).on(run.path()))
    },
    ..UNDER_NODE
};
