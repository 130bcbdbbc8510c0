//! A helper counts alike however it is imported, and what only has its name does not.

use claimgate_model::evidence::RepoPath;

use super::EditableProject;
use crate::reach::ReachGraph;

/// The first file has the case. An edit of a file's `CHECKED` must count, and the test must reach
/// that file. An edit of its `UNUSED` must not count.
#[track_caller]
fn has_helpers(case: &'static str, files: &[(&str, &str)]) {
    let project = EditableProject::new(case, files);
    let test = RepoPath::new(files[0].0);
    let reaches = ReachGraph::trace(&project.tree().tree(), &[&test], None).reaches();
    assert!(files.iter().any(|(_, text)| text.contains("CHECKED")));
    for &(path, text) in files {
        if text.contains("CHECKED") {
            project.counts(&[(path, "CHECKED", "1")]);
            assert!(reaches[&test].holds(&RepoPath::new(path)), "{path}");
        }
        if text.contains("UNUSED") {
            // With the test's file edited too, so that it is looked at in any case.
            let edited = project
                .with((path, "UNUSED", "1"))
                .with((files[0].0, "", "\n"));
            assert!(project.is_same_as(&edited), "{path}");
        }
    }
}

#[test]
fn rust_modules_and_crates() {
    let (manifest, helper) = (
        ("Cargo.toml", "[package]\nname = 'shop'"),
        "pub fn check() { assert!(CHECKED); }",
    );
    let test = |import: &str| format!("{import}\n#[test]\nfn a() {{ check(); parser(); }}");
    has_helpers(
        "a",
        &[
            ("tests/a.rs", &test("mod common;\nuse common::check;")),
            manifest,
            ("tests/common/mod.rs", "mod inner;\npub use inner::*;"),
            ("tests/common/inner.rs", helper),
            ("tests/other/mod.rs", "pub fn check() { assert!(UNUSED); }"),
        ],
    );
    has_helpers(
        "a",
        &[
            ("tests/a.rs", &test("use shop_kit::check;")),
            (
                "Cargo.toml",
                "[package]\nname = 'shop'\n[dev-dependencies]\nshop-kit.path = 'shop-test-utils'",
            ),
            ("shop-test-utils/Cargo.toml", "[package]\nname = 'shop-kit'"),
            ("shop-test-utils/src/lib.rs", helper),
        ],
    );
    let unit = format!(
        "#[cfg(test)]\nmod tests {{\n{}\n}}",
        test("use crate::kit::check;")
    );
    for path in ["src/kit.rs", "src/kit/mod.rs"] {
        has_helpers(
            "a",
            &[
                ("src/pay.rs", &unit),
                manifest,
                (
                    "src/lib.rs",
                    "mod pay;\n#[cfg(test)]\nmod kit;\npub fn parser() { UNUSED; }",
                ),
                (path, helper),
                ("src/tests/parser.rs", "pub fn check() { assert!(UNUSED); }"),
            ],
        );
    }
    let inline =
        format!("mod pay;\npub fn parser() {{ UNUSED; }}\n#[cfg(test)]\nmod kit {{ {helper} }}");
    has_helpers(
        "a",
        &[("src/pay.rs", &unit), manifest, ("src/lib.rs", &inline)],
    );
}

#[test]
fn javascript_indexes_spreads_and_built_paths() {
    let test = |import: &str| format!("{import}\ntest('a', () => {{ check(); total() }})");
    has_helpers(
        "a",
        &[
            (
                "src/a.test.ts",
                &test("import { check, total } from './kit'"),
            ),
            ("src/pay.ts", ""),
            (
                "src/kit/index.ts",
                "export * from './money'\nexport const total = () => UNUSED",
            ),
            ("src/kit/money/index.ts", "export * from './checks'"),
            (
                "src/kit/money/checks.ts",
                "import { expect } from 'vitest'\nexport const check = () => expect(CHECKED)\nexport const other = () => UNUSED",
            ),
        ],
    );
    for import in [
        "require('./kit')",
        "require(path.join(__dirname, 'kit', 'checks'))",
    ] {
        has_helpers(
            "a",
            &[
                (
                    "test/a.test.js",
                    &test(&format!("const {{ check }} = {import}")),
                ),
                (
                    "test/kit/index.js",
                    "module.exports = { ...require('./checks') }",
                ),
                (
                    "test/kit/checks.js",
                    "exports.check = () => assert(CHECKED)",
                ),
            ],
        );
    }
    has_helpers(
        "a",
        &[
            ("a/test/a.test.ts", &test("")),
            ("package.json", r#"{"workspaces": ["*"]}"#),
            ("a/package.json", r#"{"devDependencies": {"@s/kit": "*"}}"#),
            (
                "a/vitest.config.ts",
                "export default { test: { setupFiles: ['@s/kit/setup'] } }",
            ),
            (
                "test-utils/package.json",
                r#"{"name": "@s/kit", "exports": {"./setup": "./setup.ts"}}"#,
            ),
            ("test-utils/setup.ts", "beforeEach(() => expect(CHECKED))"),
        ],
    );
}

#[test]
fn python_packages_and_plugins() {
    has_helpers(
        "test_a",
        &[
            (
                "tests/test_a.py",
                "from shop.kit import check\ndef test_a(): check()",
            ),
            ("shop/__init__.py", ""),
            ("shop/kit/__init__.py", "from .checks import check"),
            (
                "shop/kit/checks.py",
                "import pytest\ndef check(): assert CHECKED\ndef other(): UNUSED",
            ),
        ],
    );
    let test = ("tests/test_a.py", "def test_a(till): pass");
    let fixture = "import pytest\n@pytest.fixture\ndef till(): assert CHECKED";
    let by_glob = "pytest_plugins = [dotted(file) for file in glob('tests/kit/*.py')]";
    has_helpers(
        "test_a",
        &[
            test,
            ("conftest.py", by_glob),
            ("tests/kit/till.py", fixture),
        ],
    );
}

#[test]
fn go_files_and_packages_of_any_name() {
    let helper =
        |package| format!("package {package}\nfunc Check(t *testing.T) {{ t.Log(CHECKED) }}");
    let module = ("go.mod", "module x.dev/s");
    has_helpers(
        "TestA",
        &[
            (
                "pay/a_test.go",
                "package pay\nfunc TestA(t *testing.T) { Check(t); Pay() }",
            ),
            module,
            ("pay/checks.go", &helper("pay")),
            ("pay/pay.go", "package pay\nfunc Pay() { UNUSED() }"),
        ],
    );
    has_helpers(
        "TestA",
        &[
            (
                "pay/a_test.go",
                "package pay\nimport \"x.dev/s/test-utils\"\nfunc TestA(t *testing.T) { kit.Check(t) }",
            ),
            module,
            ("test-utils/checks.go", &helper("kit")),
        ],
    );
}

#[test]
fn kotlin_functions_and_java_classes_in_files_of_any_name() {
    let modules = [
        ("settings.gradle.kts", "include(\"a\", \"kit\", \"apart\")"),
        (
            "a/build.gradle.kts",
            "dependencies { testImplementation(project(\":kit\")) }",
        ),
        ("kit/build.gradle.kts", ""),
        ("apart/build.gradle.kts", ""),
    ];
    let with_modules = |files: &[(&str, &str)]| has_helpers("a", &[files, &modules].concat());
    let kotlin = "import com.acme.k.verify\nclass ATest {\n  @Test\n  fun a() {\n    verify()\n    own()\n  }\n}\nprivate fun own() {\n}\n";
    for path in [
        "kit/src/testFixtures/kotlin/k/Kit.kt",
        "a/src/testFixtures/kotlin/Kit.kt",
    ] {
        with_modules(&[
            ("a/src/test/kotlin/s/ATest.kt", kotlin),
            (
                path,
                "package com.acme.k\nfun verify() {\n  assert(CHECKED)\n}\nfun other() {\n  UNUSED\n}\n",
            ),
            ("a/src/test/kotlin/t/Own.kt", "fun own() {\n  UNUSED\n}\n"),
            (
                "apart/src/test/kotlin/k/Kit.kt",
                "fun verify() {\n  UNUSED\n}\n",
            ),
        ]);
    }
    let java = |import| {
        format!("{import}\nclass ATest {{ @Test void a() {{ Checks.check(new Order()); }} }}")
    };
    let checks = "class Checks { static void check(Object it) { assert CHECKED; } }";
    with_modules(&[
        ("a/src/test/java/s/ATest.java", &java("")),
        ("a/src/test/java/s/Support.java", checks),
        (
            "apart/src/test/java/t/Order.java",
            "class Order { int total = UNUSED; }",
        ),
    ]);
    with_modules(&[
        ("a/src/test/java/s/ATest.java", &java("import k.Checks;")),
        ("a/src/test/java/t/Checks.java", "class Checks {}"),
        ("kit/src/testFixtures/java/k/Checks.java", checks),
    ]);
}

#[test]
fn c_sharp_extensions_usings_and_parts() {
    let project = r#"<Project><ProjectReference Include="../Kit/Kit.csproj"/><Using Include="Kit.Always" Static="true"/></Project>"#;
    let class = |name, first| {
        format!(
            "static class {name} {{ public static void Check({first}int x) {{ Assert.True(CHECKED); }} }}"
        )
    };
    has_helpers(
        "A",
        &[
            (
                "tests/A/ATests.cs",
                "partial class ATests { [Fact] public void A() { Checks.Check(1); 1.Check(); Check(1); Own(); } }",
            ),
            ("tests/A/A.csproj", project),
            (
                "tests/A/ATests.Helpers.cs",
                "partial class ATests { void Own() { Assert.True(CHECKED); } }",
            ),
            ("tests/A/Helpers.cs", &class("Checks", "")),
            ("tests/A/Always.cs", &class("Always", "")),
            ("tests/Kit/Kit.csproj", "<Project/>"),
            ("tests/Kit/Extensions.cs", &class("Extensions", "this ")),
            ("tests/Apart/Apart.csproj", "<Project/>"),
            (
                "tests/Apart/Checks.cs",
                "static class Checks { public static void Check(this int x) { UNUSED(); } }",
            ),
        ],
    );
}

#[test]
fn php_and_ruby_however_they_are_required() {
    has_helpers(
        "testA",
        &[
            (
                "a/tests/ATest.php",
                "<?php\nrequire __DIR__ . '/kit.php';\nclass ATest extends TestCase { function testA() { check(); } }",
            ),
            ("a/composer.json", "{}"),
            (
                "a/tests/kit.php",
                "<?php\nfunction check() { assert(CHECKED); }\nfunction other() { UNUSED; }",
            ),
            ("b/composer.json", "{}"),
            (
                "b/tests/TestCase.php",
                "<?php\nclass TestCase { function setUp() { UNUSED; } }",
            ),
        ],
    );
    let hook = "RSpec.configure { |config| config.before { CHECKED } }";
    for (import, path, helper) in [
        (
            "require 'shop/test_helpers'",
            "gem/lib/shop/test_helpers.rb",
            hook,
        ),
        ("require 'spec_helper'", "gem/spec/spec_helper.rb", hook),
        (
            "require File.expand_path('../kit', __FILE__)",
            "gem/spec/kit.rb",
            hook,
        ),
        (
            "require File.expand_path('kit', __dir__)",
            "gem/spec/kit.rb",
            hook,
        ),
        (
            "Dir['spec/kit/*.rb'].each { require _1 }",
            "gem/spec/kit/a.rb",
            "module Checks\n  def check\n    CHECKED\n  end\nend",
        ),
    ] {
        let test = format!(
            "{import}\ndescribe 'pay' do\n  include Checks\n  it 'a' do\n    check\n  end\nend"
        );
        has_helpers(
            "a",
            &[
                ("gem/spec/a_spec.rb", &test),
                ("Gemfile", ""),
                ("gem/a.gemspec", ""),
                (path, helper),
            ],
        );
    }
}

#[test]
fn c_headers_in_angle_brackets_and_their_sources() {
    has_helpers(
        "Pay.A",
        &[
            (
                "tests/a_test.cc",
                "#include <kit/checks.h>\n#include <vector>\nTEST(Pay, A) { check(); }\n",
            ),
            ("tests/kit/include/kit/checks.h", "void check();\n"),
            (
                "tests/kit/src/checks.cc",
                "void check() { EXPECT_TRUE(CHECKED); }\n",
            ),
            ("tests/vector.h", "inline void check() { UNUSED; }\n"),
        ],
    );
}

#[test]
fn kotlin_extensions_and_no_namesake_of_another_package() {
    for import in ["kit.valid", "kit.*"] {
        let test = format!(
            "package s\nimport shop.Order\nimport {import}\nclass ATest {{\n  @Test\n  fun a() {{\n    Order().valid()\n  }}\n}}\n"
        );
        has_helpers(
            "a",
            &[
                ("src/test/kotlin/s/ATest.kt", &test),
                (
                    "src/test/kotlin/kit/utils.kt",
                    "package kit\nfun Order.valid() {\n  assert(CHECKED)\n}\n",
                ),
                (
                    "src/test/kotlin/json/Samples.kt",
                    "package json\nclass Order {\n  val total = f(UNUSED)\n}\n",
                ),
            ],
        );
    }
}

#[test]
fn a_rust_module_of_any_name_and_no_namesake_in_a_dependency_or_a_sibling() {
    for module in ["test", "tests", "mock"] {
        let unit = format!(
            "#[cfg(test)]\nmod own {{ pub fn setup() {{}} }}\n#[cfg(test)]\nmod unit_tests {{\n#[test]\nfn a() {{ own::setup(); crate::{module}::check(); }}\n}}"
        );
        let library = format!("#[cfg(test)]\nmod {module};");
        has_helpers(
            "a",
            &[
                ("a/src/pay.rs", &unit),
                (
                    "a/Cargo.toml",
                    "[package]\nname = 'a'\n[dependencies]\nb.path = '../b'",
                ),
                ("a/src/lib.rs", &library),
                (
                    &format!("a/src/{module}.rs"),
                    "pub fn check() { assert!(CHECKED); }",
                ),
                (
                    "a/src/tax.rs",
                    "#[cfg(test)]\nmod own { pub fn setup() { UNUSED; } }",
                ),
                ("b/Cargo.toml", "[package]\nname = 'b'"),
                ("b/src/lib.rs", &library),
                (
                    &format!("b/src/{module}.rs"),
                    "pub fn check() { assert!(UNUSED); }",
                ),
            ],
        );
    }
}
