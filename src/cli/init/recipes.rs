//! Finds a repository's test runner, and knows the commands that make it write a report.

use crate::{
    evidence::{RepoPath, Runner, TestRef, command::quoted, text::pattern},
    gate::IndexedRevision,
    runners::Sources,
};

pub struct Recipe {
    pub name: &'static str,
    /// Where the commands run.
    pub folder: String,
    /// What a fresh runner needs first.
    pub setup: Vec<String>,
    pub test: String,
    /// Relative to `folder`.
    pub reports: &'static str,
}

/// The marker files of each runner. A polyglot repository gets the runner with the most test files.
const MARKERS: [(Runner, &[&str]); 9] = [
    (Runner::Crate, &["Cargo.toml"]),
    (Runner::Go, &["go.mod"]),
    (
        Runner::Pytest,
        &[
            "pyproject.toml",
            "pytest.ini",
            "setup.py",
            "setup.cfg",
            "tox.ini",
            "requirements.txt",
        ],
    ),
    (Runner::Js, &["package.json"]),
    (
        Runner::Jvm,
        &["pom.xml", "build.gradle", "build.gradle.kts"],
    ),
    (Runner::Rspec, &[".rspec", "Gemfile"]),
    (
        Runner::Phpunit,
        &["phpunit.xml", "phpunit.xml.dist", "composer.json"],
    ),
    (Runner::Cpp, &["CMakeLists.txt"]),
    (Runner::Bats, &[]),
];

pub fn detect(view: &IndexedRevision<'_>, tests: &[RepoPath]) -> Option<Recipe> {
    let files = || view.tree.snapshot.files().iter().map(|(path, _)| path);
    let candidates = MARKERS.iter().rev().filter_map(|&(runner, markers)| {
        let marker = files()
            .filter(|file| markers.contains(&file.name()))
            .min_by_key(|file| file.folders().count());
        let count = tests
            .iter()
            .filter(|test| Runner::of(test) == runner)
            .count();
        let first = tests.iter().find(|test| Runner::of(test) == runner);
        // A manifest somewhere else, as for the docs, says nothing about these tests.
        let folder = marker
            .map(RepoPath::folder)
            .filter(|folder| first.is_none_or(|test| test.within(folder).is_some()));
        (count > 0 || folder == Some(""))
            .then(|| (count, runner, folder.unwrap_or_default(), first))
    });
    let (_, runner, folder, first) = candidates.max_by_key(|(count, ..)| *count)?;
    let has = |name: &str| {
        RepoPath::joined(folder, name)
            .filter(|path| view.tree.snapshot.file(path.as_str()).is_some())
    };
    let recipe = |name, setup: &[&str], test: &str, reports| Recipe {
        name,
        folder: folder.into(),
        setup: setup.iter().map(ToString::to_string).collect(),
        test: test.into(),
        reports,
    };
    Some(match runner {
        Runner::Crate => recipe(
            "cargo test",
            &[],
            "cargo test --workspace --no-fail-fast 2>&1 | tee cargo-test.log",
            "cargo-test.log",
        ),
        Runner::Go => recipe(
            "go test",
            &[],
            "go test -json ./... | tee go-test.jsonl",
            "go-test.jsonl",
        ),
        Runner::Pytest => {
            let install = format!(
                r#""$RUNNER_TEMP/venv/bin/pip" install {}"#,
                python_packages(view, folder)
            );
            let setup = [
                r#"python3 -m venv "$RUNNER_TEMP/venv""#,
                &install,
                r#"echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH""#,
            ];
            recipe(
                "pytest",
                &setup,
                "python -m pytest --junitxml=junit.xml",
                "junit.xml",
            )
        }
        Runner::Js => {
            let install = match (
                has("package-lock.json"),
                has("pnpm-lock.yaml"),
                has("yarn.lock"),
            ) {
                (Some(_), ..) => "npm ci",
                (_, Some(_), _) => "npx --yes pnpm install --frozen-lockfile",
                (.., Some(_)) => "yarn install --frozen-lockfile",
                _ => "npm install --no-package-lock",
            };
            let rerun = first
                .and_then(|test| view.index.reproduce(&TestRef::file(test)))
                .map(|command| command.to_string())
                .unwrap_or_default();
            if rerun.contains("npx vitest") {
                recipe(
                    "vitest",
                    &[install],
                    "npx vitest run --reporter=default --reporter=junit --outputFile.junit=junit.xml",
                    "junit.xml",
                )
            } else if rerun.contains("npx jest") {
                let test = "npm install --no-save jest-junit && JEST_JUNIT_ADD_FILE_ATTRIBUTE=true npx jest \
                            --reporters=default --reporters=jest-junit";
                recipe("jest", &[install], test, "junit.xml")
            } else if rerun.contains("npx mocha") {
                let script =
                    has("package.json").and_then(|file| mocha_script(&view.sources.text(&file)));
                recipe(
                    "mocha",
                    &[install],
                    &format!(
                        "npx {} --reporter xunit --reporter-option output=junit.xml",
                        script.as_deref().unwrap_or("mocha --recursive")
                    ),
                    "junit.xml",
                )
            } else if rerun.contains("node --test") {
                recipe(
                    "node --test",
                    &[install],
                    "node --test --test-reporter=tap | tee node-test.tap",
                    "node-test.tap",
                )
            } else {
                return None;
            }
        }
        Runner::Jvm if has("pom.xml").is_some() => recipe(
            "Maven",
            &[],
            "mvn --batch-mode --fail-at-end test",
            "**/target/surefire-reports/TEST-*.xml",
        ),
        Runner::Jvm => recipe(
            "Gradle",
            &[],
            if has("gradlew").is_some() {
                "./gradlew test --continue"
            } else {
                "gradle test --continue"
            },
            "**/build/test-results/test/*.xml",
        ),
        Runner::Rspec => {
            let setup = [
                "sudo gem install bundler",
                r#"bundle config set path "$RUNNER_TEMP/gems""#,
                "bundle install",
            ];
            recipe(
                "RSpec, with the rspec_junit_formatter gem",
                &setup,
                "bundle exec rspec --format progress --format RspecJunitFormatter --out junit.xml",
                "junit.xml",
            )
        }
        Runner::Phpunit => recipe(
            "PHPUnit",
            &["composer install"],
            "vendor/bin/phpunit --log-junit junit.xml",
            "junit.xml",
        ),
        Runner::Cpp => recipe(
            "ctest",
            &["cmake -S . -B build", "cmake --build build"],
            "ctest --test-dir build --output-junit junit.xml",
            "build/junit.xml",
        ),
        _ => recipe(
            "bats",
            &["sudo apt-get install -y bats"],
            "bats --recursive --formatter junit . > junit.xml",
            "junit.xml",
        ),
    })
}

/// The mocha command in the `test` script, which says where the tests are, without its reporter.
fn mocha_script(manifest: &str) -> Option<String> {
    let manifest: serde_json::Value = serde_json::from_str(manifest).ok()?;
    let found = pattern!(r"\bmocha( [^&|;\n]*)?").find(manifest["scripts"]["test"].as_str()?)?;
    Some(
        pattern!(r" (--reporter|-R)[ =]\S+| --bail\b")
            .replace_all(found.as_str().trim(), "")
            .into(),
    )
}

/// pytest, the project itself, and the test dependencies wherever Python projects list them.
fn python_packages(view: &IndexedRevision<'_>, folder: &str) -> String {
    let files = view
        .tree
        .snapshot
        .under(folder)
        .iter()
        .filter_map(|(file, _)| Some((file, file.within(folder)?)));
    let lists = pattern!(
        r"^(requirements([-_/](tests?|testing))?|(tests?[-_/])requirements|requirements[-_]dev|dev-requirements)\.txt$"
    );
    let mut words = vec!["pytest".to_owned()];
    let (mut manifest, mut is_package) = (toml::Table::new(), false);
    for (file, name) in files {
        match name {
            "setup.py" => is_package = true,
            "pyproject.toml" => manifest = view.sources.text(file).parse().unwrap_or_default(),
            _ if lists.is_match(name) => words.push(format!("-r {name}")),
            _ => {}
        }
    }
    let for_tests = |table: Option<&toml::Value>| {
        ["test", "tests", "testing", "dev"]
            .into_iter()
            .find_map(|name| Some((name, table?.get(name)?.clone())))
    };
    let group = for_tests(manifest.get("dependency-groups")).map(|(_, group)| group);
    let listed = group
        .iter()
        .filter_map(toml::Value::as_array)
        .flatten()
        .filter_map(toml::Value::as_str);
    // A workflow would expand `${{`, and a line break would end the command.
    words.extend(
        listed
            .filter(|package| *package != "pytest" && !package.contains(['$', '\n', '\r']))
            .map(quoted),
    );
    if is_package || manifest.contains_key("build-system") {
        let extra = for_tests(
            manifest
                .get("project")
                .and_then(|project| project.get("optional-dependencies")),
        );
        words.push(extra.map_or("-e .".into(), |(name, _)| format!("-e '.[{name}]'")));
    }
    words.join(" ")
}
