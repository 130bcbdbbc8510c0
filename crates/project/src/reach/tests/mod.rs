//! The rules of reach. In each tree the first file is the test, and it must reach every file but
//! those that have `apart` in their path.

mod manifests;

use std::sync::Arc;

use claimgate_model::evidence::{Reach, RepoPath};

use super::ReachGraph;
use crate::tree::{MAX_SOURCE_BYTES, testing::Files};

const PY: &str = "def test_a(): pass\n";
const JS: &str = "it('a', () => {})\n";

fn reach_of(files: &[(&str, &str)]) -> Reach {
    let (test, files) = (RepoPath::new(files[0].0), Files::new(files));
    let reach = ReachGraph::trace(&files.tree(), &[&test], None)
        .reaches()
        .remove(&test);
    reach.unwrap()
}

#[track_caller]
fn assert_reach(files: &[(&str, &str)]) {
    let reach = reach_of(files);
    let is_wrong =
        |path: &&str| reach.holds(&RepoPath::new(path)) == path.to_lowercase().contains("apart");
    let wrong = Vec::from_iter(files.iter().map(|(path, _)| *path).filter(is_wrong));
    assert!(
        wrong.is_empty(),
        "{wrong:?} are wrongly in or out for {:.200}",
        files[0].1
    );
}

/// A Python service with this test, beside one that it must reach and one that it must not.
#[track_caller]
fn assert_uses_rates(test: &str, manifest: (&str, &str)) {
    assert_reach(&[
        ("apps/till/tests/test_a.py", test),
        manifest,
        (
            "libs/rates/pyproject.toml",
            "[project]\r\nname = 'Shop.Rates'\r\n",
        ),
        ("libs/rates/src/rates/__init__.py", ""),
        ("libs/rates/src/rates/table.csv", ""),
        ("apps/apart/requirements.txt", "shop-rates"),
        ("apps/apart/json.py", ""),
        ("apps/apart/post/__init__.py", ""),
    ]);
}

#[test]
fn a_test_reaches_its_project_and_the_files_around_it() {
    assert_reach(&[
        (
            "api/tests/test_a.py",
            "import json\nget('/apart'); send('post')",
        ),
        ("api/pyproject.toml", ""),
        ("api/shop/__init__.py", ""),
        ("api/shop/setup.py", ""),
        ("api/shop/templates/a.html", ""),
        ("api/README.md", ""),
        ("api/claims.schema.json", ""),
        ("api/tests/test_settings.py", "DEBUG = True"),
        ("api/tests/fixtures/app/package.json", "{"),
        ("api/tests/sample/setup.py", ""),
        ("api/theme/package.json", "{\"name\": \"theme\"}"),
        ("api/theme/tags.py", ""),
        ("api/tests/test_apart.py", PY),
        ("compose.yaml", "build: ./apart"),
        ("scripts/deploy.py", "import post"),
        ("docs/conf.py", ""),
        ("requirements.txt", ""),
        ("apart/pyproject.toml", ""),
        ("apart/post.py", ""),
        ("APART.md", ""),
        ("docs/apart.txt", ""),
        ("docs/img/apart.png", ""),
        (".github/workflows/apart.yml", ""),
        (".claimgate/amendments/apart.yaml", ""),
    ]);
}

#[test]
fn another_project_is_reached_by_an_import_or_a_path() {
    for test in [
        "import os, rates as r",
        "from rates import (\n    table,  # why\n)",
        "from rates \\\r\n  import *\r\n",
        "if x: import rates.table",
        "mock.patch('rates.table.load')",
        "importlib.import_module('rates')",
        "run([sys.executable, '-m', 'rates'])",
        "run([sys.executable, '-c', 'import sys; from rates import x'])",
        "'''\n>>> from rates import x\n'''",
        "def broken(:\nimport rates",
        "\0\u{1}\nimport rates",
        "open('../../libs/rates/src/rates/table.csv')",
        "open(r'..\\..\\libs\\rates\\built.bin')",
        "open(ROOT / 'libs' / 'rates' / 'src')",
        "open(os.path.join(\n  dirname(dirname(__file__)),\n  '..',\n  '..', 'libs'))",
        "open(f'{ROOT}/libs/{name}')",
        "run('node libs/rates/dist/cli.js --now', shell=True)",
        "glob('libs/*/src')",
        "D = (\n    Path(__file__).parent\n    / 'libs'\n    / 'rates'\n)",
        "run(['make'], cwd='libs')",
        "Paths.get('..', '..', 'libs')",
        "os.listdir(f'{REPO}/libs')",
        r"open(r'..\..\..\..\..\libs\rates\src')",
    ] {
        assert_uses_rates(test, ("apps/till/pyproject.toml", ""));
    }
}

#[test]
fn another_project_is_reached_by_any_python_manifest() {
    for (name, text) in [
        (
            "pyproject.toml",
            "[project]\ndependencies = ['shop_rates[x]>=1']\ndescription = 'apart'",
        ),
        (
            "pyproject.toml",
            "[dependency-groups]\ndev = ['shop-rates']",
        ),
        (
            "pyproject.toml",
            "[tool.poetry.dependencies]\nx = { path = '../../libs/rates' }",
        ),
        (
            "pyproject.toml",
            "[tool.pytest.ini_options]\naddopts = '-p rates'",
        ),
        (
            "pyproject.toml",
            "[tool.hatch.build.force-include]\n'../../libs/rates/src' = 'x'",
        ),
        ("requirements-dev.txt", "-e ../../libs/rates\n"),
        ("setup.py", "setup(install_requires=['shop.rates'])"),
        (
            "setup.cfg",
            "[options]\ninstall_requires =\n    shop-rates\n",
        ),
    ] {
        assert_uses_rates(PY, (&format!("apps/till/{name}"), text));
    }
}

#[test]
fn what_is_left_out_counts_once_code_names_it() {
    assert_reach(&[
        (
            "tests/test_a.py",
            "from .test_b import *\nopen(DOCS / 'rates.md')\nglob('*.rst')\nrun('tests/cases/')",
        ),
        (
            "pyproject.toml",
            "[project]\nreadme = 'APART.md'\n[tool.pytest.ini_options]\ntestpaths = ['tests/']",
        ),
        (
            "tests/test_b.py",
            "from tests import test_c\ndef test_b(): pass",
        ),
        ("tests/test_c.py", PY),
        ("tests/cases/test_d.py", PY),
        ("tests/test_apart.py", "def test_e(): open('APART.md')"),
        (
            "shop.py",
            "# See APART.md and docs/apart.md.\nHELP = open('docs/My Guide.md')\nrun('.github/build.py')",
        ),
        ("docs/My Guide.md", ""),
        ("docs/tables/rates.md", ""),
        (".github/build.py", "open('NOTES.md')"),
        ("NOTES.md", ""),
        ("USAGE.rst", ""),
        ("APART.md", ""),
        ("docs/apart.md", ""),
    ]);
}

#[test]
fn a_nearer_namesake_does_not_hide_what_code_names() {
    let test = "open(ROOT / 'README.md'); listdir(ROOT / 'docs'); run(cwd=ROOT / 'worker')";
    assert_reach(&[
        ("tests/docs/test_a.py", test),
        ("tests/README.md", ""),
        ("tests/worker/kit.py", ""),
        ("README.md", ""),
        ("docs/a.md", ""),
        ("worker/package.json", "{}"),
        ("APART.md", ""),
    ]);
    assert_reach(&[
        ("a/a.test.js", JS),
        ("a/package.json", "{}"),
        ("a/tsconfig.json", r#"{"include": ["./apart"]}"#),
        ("apart/package.json", "{}"),
        ("a/apart/a.test.js", JS),
    ]);
}

#[test]
fn a_route_a_key_and_a_path_from_the_files_own_folder_name_no_other_project() {
    for test in [
        "open(Path(__file__).parent / 'apart')",
        "listdir('../a/apart')",
        "open('apart/x.html'); report = client.get('/apart/summary'); reply.get('docs')",
    ] {
        let reach = reach_of(&[
            ("s/a/test_a.py", test),
            ("s/a/pyproject.toml", ""),
            ("s/a/apart/x.html", ""),
            ("s/apart/pyproject.toml", ""),
            ("docs/a.md", ""),
        ]);
        for apart in ["s/apart/pyproject.toml", "docs/a.md"] {
            assert!(!reach.holds(&RepoPath::new(apart)), "{apart} by {test}");
        }
    }
}

#[test]
fn prose_and_features_are_reached_however_plainly_they_are_named() {
    for (test, named) in [
        (("test_a.py", "find_examples('docs')"), "docs/a.md"),
        (("test_a.py", "open('sample.pdf')"), "sample.pdf"),
        (
            ("test_a.py", "scenarios('features')"),
            "features/pay.feature",
        ),
        (("a.bats", "grep -q Usage README.md"), "README.md"),
        (("a_test.go", "//go:embed README.md"), "README.md"),
        (("docs/a_test.go", "//go:embed *.md"), "docs/my a.md"),
        (("a_test.go", "//go:embed ui/dist/*"), "ui/package.json"),
    ] {
        assert_reach(&[test, (named, "{}"), ("APART.md", "")]);
    }
}

#[test]
fn a_test_reaches_the_code_that_its_project_is_there_to_test() {
    let manifest = "[tool.maturin]\nmanifest-path = '../Cargo.toml'";
    for [test, own] in [
        [("tests/test_a.py", PY), ("tests/requirements.txt", "")],
        [("py/test_a.py", PY), ("py/pyproject.toml", manifest)],
    ] {
        let native = [("Cargo.toml", "[package]"), ("src/lib.rs", "")];
        assert_reach(&[test, own, native[0], native[1], ("apart/Cargo.toml", "")]);
    }
}

#[test]
fn a_file_of_tests_is_reached_by_the_tests_that_it_acts_on() {
    for test in ["tests/pay.rs", "tests/pay/refund.rs"] {
        assert_reach(&[
            (test, "#[test] fn a() {}"),
            ("Cargo.toml", "[package]"),
            ("tests/all.rs", "mod pay; #[test] fn b() {}"),
            ("tests/apart.rs", "mod kit; #[test] fn c() {}"),
        ]);
    }
    let hook = "beforeEach(reset)\nit('b', () => {})";
    for (manifest, other) in [
        (r#"{"devDependencies": {"mocha": "11"}}"#, "test/b.js"),
        (r#"{"devDependencies": {"jest": "30"}}"#, "test/apart.js"),
    ] {
        let own = [("test/a.js", JS), ("package.json", manifest)];
        assert_reach(&[own[0], own[1], (other, hook), ("test/c_apart.js", JS)]);
    }
}

#[test]
fn the_projects_around_add_only_what_their_test_support_uses() {
    let package = |name| format!(r#"{{"name": "@acme/{name}"}}"#);
    assert_reach(&[
        ("packages/a/a.test.ts", JS),
        (
            "packages/a/package.json",
            r#"{"name": "a", "repository": {"directory": "packages/"}}"#,
        ),
        (
            "packages/a/tsconfig.json",
            r#"{"extends": "../../tsconfig.json"}"#,
        ),
        (
            "packages/a/eslint.config.js",
            "import base from '../../eslint.config.js'",
        ),
        (
            "package.json",
            r#"{"devDependencies": {"@acme/x": "*"}, "jest": {"setupFiles": ["<rootDir>/packages/b/up.js"]}}"#,
        ),
        (
            "tsconfig.json",
            r#"{"extends": "@acme/c/base", "references": [{"path": "./packages/apart"}]}"#,
        ),
        (
            "eslint.config.js",
            "export default [{ files: ['packages/**'] }]",
        ),
        (
            "vitest.config.ts",
            "import '@acme/d'\nexport default { test: { projects: ['packages/*', './packages/apart'] } }",
        ),
        ("scripts/release.js", "import '@acme/x'"),
        ("packages/b/package.json", &package("b")),
        ("packages/b/up.js", ""),
        ("packages/c/package.json", &package("c")),
        ("packages/c/base.json", "{}"),
        ("packages/d/package.json", &package("d")),
        ("packages/apart/package.json", &package("x")),
    ]);
}

#[test]
fn a_workspace_adds_its_manifests_and_not_its_members() {
    assert_reach(&[
        ("test/a.test.js", JS),
        (
            "package.json",
            r#"{"workspaces": ["packages/*"], "dependencies": {"m": "workspace:@acme/m@*", "l": "file:l"}}"#,
        ),
        ("package-lock.json", r#"{"packages": {"packages/b": {}}}"#),
        ("esm/package.json", r#"{"type": "module"}"#),
        ("esm/a.js", ""),
        ("l/package.json", r#"{"name": "other"}"#),
        ("l/a.js", ""),
        ("packages/m/package.json", r#"{"name": "@acme/m"}"#),
        ("packages/m/a.js", ""),
        ("packages/b/package.json", r#"{"name": "b"}"#),
        ("packages/b/apart.js", ""),
    ]);
}

#[test]
fn doubt_reaches_the_whole_repository() {
    let huge = " ".repeat(MAX_SOURCE_BYTES + 1);
    for (test, cause) in [
        ("a/test_a.py", ("a/pyproject.toml", "[project")),
        ("a/test_a.py", ("a/setup.py", &*huge)),
        ("a/a.test.js", ("a/package.json", "<<<<<<<")),
        ("a/a.test.js", ("a/package.json", &"[".repeat(100_000))),
        (
            "a/a.test.js",
            (
                "a/package.json",
                r#"{"dependencies": {"gone": "workspace:*"}}"#,
            ),
        ),
        ("a/a_test.go", ("go.mod", "<<<<<<<")),
        (
            "a/tests/a.rs",
            ("a/Cargo.toml", "[dependencies]\ngone.workspace = true"),
        ),
        (
            "a/ATest.java",
            ("a/pom.xml", "<project><artifactId>a</artifactId>"),
        ),
        ("a/ATest.java", ("a/pom.xml", &"<a>".repeat(100_000))),
        (
            "a/ATest.java",
            ("a/build.gradle", "api project(\":$name\")"),
        ),
        (
            "a/ATest.java",
            ("a/build.gradle", "api project(':renamed')"),
        ),
        (
            "a/ATest.java",
            ("a/settings.gradle", "if (x) includeBuild(file(b))"),
        ),
        (
            "a/ATests.cs",
            (
                "a/a.csproj",
                r#"<Project><Compile Include="$(Shared)*.cs"/></Project>"#,
            ),
        ),
        (
            "a/ATests.cs",
            (
                "a/a.csproj",
                r#"<Project><ProjectReference Include="@(All)"/></Project>"#,
            ),
        ),
        ("test/cli.bats", ("go.mod", "module shop")),
        ("test/test_cli.py", ("package.json", "{}")),
    ] {
        assert_reach(&[
            (test, ""),
            cause,
            ("b/mix.exs", ""),
            ("b/b.ex", ""),
            ("apart.md", ""),
        ]);
    }
}

#[test]
fn a_browser_reaches_the_whole_repository_from_the_tests_that_drive_it() {
    let others = [
        ("web/package.json", "{}"),
        ("web/e2e/till.ts", "import { test } from '@playwright/test'"),
        (
            "web/playwright.config.ts",
            "import '@playwright/test'\nexport default { testDir: './e2e' }",
        ),
        ("py/setup.py", ""),
        ("py/conftest.py", "from selenium import webdriver"),
    ];
    for (test, text, expected) in [
        ("web/e2e/a.spec.ts", "import './till'", true),
        ("web/a.cy.js", "cy.visit('/')", true),
        ("web/src/a.test.ts", JS, false),
        ("py/test_a.py", PY, true),
    ] {
        let reach = reach_of(&[&[(test, text), ("api/Gemfile", "")], &others[..]].concat());
        assert_eq!(
            reach.holds(&RepoPath::new("api/Gemfile")),
            expected,
            "{test}"
        );
    }
}

#[test]
fn links_are_followed_and_circles_end() {
    assert_reach(&[
        ("app/test_a.py", "-> ../libs/kit/test_a.py"),
        ("app/setup.py", "setup(name='app', install_requires=['b'])"),
        ("app/shared", "-> ../libs/common/src"),
        ("app/circle.py", "-> circle.py"),
        ("app/outside", "-> ../../etc"),
        ("app/notes.md", "-> ../NOTES.md"),
        ("NOTES.md", ""),
        ("libs/kit/setup.py", ""),
        ("libs/kit/test_a.py", "import circle\ndef test_a(): pass"),
        ("libs/common/setup.py", ""),
        ("libs/common/src/money.py", ""),
        (
            "libs/b/setup.py",
            "setup(name='b', install_requires=['app'])",
        ),
        ("libs/apart/setup.py", ""),
    ]);
}

#[test]
fn a_project_whose_manifest_cannot_be_read_may_have_any_name() {
    for (test, manifest, text) in [
        ("test_a.py", "setup.py", "setup(install_requires=['rates'])"),
        ("a_test.dart", "pubspec.yaml", "dependencies:\n  rates: any"),
    ] {
        assert_reach(&[
            (&format!("app/{test}"), ""),
            (&format!("app/{manifest}"), text),
            (&format!("lib/{manifest}"), "-> ../manifests/rates"),
            ("lib/table.csv", ""),
        ]);
    }
}

#[test]
fn a_test_that_starts_a_program_reaches_its_module_or_workspace() {
    assert_reach(&[
        ("a/e2e/a_test.go", "import \"shop/internal/testutil\""),
        ("a/go.mod", "module shop"),
        ("a/internal/testutil/run.go", "import \"os/exec\""),
        ("a/cmd/shop/main.go", ""),
        ("a/apart/go.mod", "module other"),
    ]);
    assert_reach(&[
        ("a/tests/it/cli.rs", ""),
        ("a/tests/it/support.rs", "Command::cargo_bin(\"b\")"),
        ("Cargo.toml", "[workspace]\nexclude = ['apart']"),
        ("a/Cargo.toml", ""),
        ("b/Cargo.toml", ""),
        ("b/src/main.rs", ""),
        ("apart/Cargo.toml", ""),
    ]);
}

#[test]
fn a_deleted_file_counts_by_its_project() {
    let reach = reach_of(&[("a/test_a.py", PY), ("a/setup.py", ""), ("b/setup.py", "")]);
    let held = [
        "a/gone/x.py",
        "gone.ini",
        "b/gone.py",
        ".claimgate/gone.json",
    ];
    assert_eq!(
        held.map(|path| reach.holds(&RepoPath::new(path))),
        [true, true, false, false]
    );
}

#[test]
fn the_fingerprint_is_fixed_and_only_the_reached_files_move_it() {
    let fingerprint = |money: &str, other: &str| {
        reach_of(&[
            ("test_a.py", "import money"),
            ("money.py", money),
            (other, ""),
        ])
        .fingerprint()
    };
    assert_eq!(
        fingerprint("", "a.md").as_str(),
        "608339ab06a519f6669b1337905a1945"
    );
    assert_eq!(fingerprint("", "a.md"), fingerprint("", "z.md"));
    assert_ne!(fingerprint("", "a.md"), fingerprint("x = 1", "a.md"));
    assert_ne!(fingerprint("", "a.md"), fingerprint("", "a.py"));
}

#[test]
fn only_reached_sources_are_read() {
    let files = Files::new(&[
        ("a/test_a.py", PY),
        ("a/setup.py", ""),
        ("a/a.png", ""),
        ("b/Gemfile", ""),
        ("b/b.rb", ""),
    ]);
    ReachGraph::trace(
        &files.tree_with(Arc::default()),
        &[&RepoPath::new("a/test_a.py")],
        None,
    );
    let mut read = files.reads();
    read.sort();
    read.dedup();
    assert_eq!(read, ["a/setup.py", "a/test_a.py"]);
}

#[test]
fn each_project_is_named_with_its_cause() {
    let files = Files::new(&[
        ("a/test_a.py", "import b"),
        ("a/requirements.txt", "-e ../c"),
        ("b/setup.py", ""),
        ("b/b.py", "open('../d/x.csv')"),
        ("c/setup.py", ""),
        ("d/Gemfile", ""),
        ("d/x.csv", ""),
    ]);
    let (tree, test) = (files.tree(), RepoPath::new("a/test_a.py"));
    let projects = ReachGraph::trace(&tree, &[&test], None).projects(&[&test]);
    let mut lines = Vec::from_iter(
        projects
            .iter()
            .map(|one| format!("{}: {}", one.folder, one.why)),
    );
    lines.sort();
    assert_eq!(
        lines,
        [
            ".: it lies around a reached project",
            "a: a/test_a.py is in it",
            "b: a/test_a.py imports it",
            "c: a/requirements.txt depends on it",
            "d: b/b.py names a path in it",
        ]
    );
}
