//! What each ecosystem's manifests make a test reach.

use claimgate_model::evidence::RepoPath;

use super::{JS, PY, assert_reach, reach_of};

#[test]
fn go_packages() {
    let source = "package pay\n// import \"example.com/shop/apart\"\nimport (\n\tm `example.com/shop/money` // (why)\n\
        \t\"x.dev/c\"\n\t\"golang.org/x/text\"\n)\n//go:embed all:static\nvar f embed.FS";
    assert_reach(&[
        ("pay/pay_test.go", "package pay_test"),
        (
            "go.mod",
            "// module wrong\nmodule \"example.com/shop\"\nreplace x.dev/c v1.0.0 => ./fork\n",
        ),
        ("pay/pay.go", source),
        (
            "pay/other_test.go",
            "import \"example.com/shop/kit\"\nvar d = \"../testdata\"",
        ),
        ("pay/static/tool/main.go", ""),
        ("pay/testdata/sample.go", ""),
        ("testdata/sample.go", ""),
        ("migrations/1.sql", ""),
        ("kit/kit.go", ""),
        ("money/money.go", ""),
        ("fork/c.go", ""),
        ("vendor/golang.org/x/text/a.go", ""),
        ("money/apart_test.go", "import \"example.com/shop/apart\""),
        ("apart.go", "import \"example.com/shop/apart\""),
        ("apart/a.go", ""),
    ]);
}

#[test]
fn cargo_packages() {
    let top = "[package]\nname = 'top'\nedition = '2099'\n[workspace]\nmembers = ['crates/*']\n\
        [workspace.dependencies]\nb = { path = 'crates/b' }\nx = { path = 'crates/x' }\n\
        [patch.crates-io]\nc = { path = 'crates/c' }";
    assert_reach(&[
        ("crates/a/tests/a.rs", "mod shared;"),
        ("Cargo.toml", top),
        (
            "crates/a/Cargo.toml",
            "[dev-dependencies]\nb.workspace = true\n[target.'cfg(unix)'.dependencies]\nd = { path = '../d' }",
        ),
        ("crates/a/tests/shared.rs", "#[test] fn a() {}"),
        ("crates/a/tests/apart.rs", "#[test] fn a() {}"),
        ("crates/b/Cargo.toml", ""),
        (
            "crates/b/src/lib.rs",
            "#![doc = include_str!(\"../../../README.md\")]",
        ),
        ("crates/c/Cargo.toml", ""),
        (
            "crates/c/src/lib.rs",
            "const SAMPLE: &str = \"only_apart.rs\";",
        ),
        ("src/only_apart.rs", ""),
        ("crates/d/Cargo.toml", ""),
        ("crates/d/src/lib.rs", ""),
        ("crates/x/Cargo.toml", ""),
        ("crates/x/src/apart.rs", ""),
        ("src/apart.rs", ""),
        ("Formula", "-> brew"),
        ("brew/top.rb", ""),
        ("README.md", ""),
    ]);
}

#[test]
fn maven_modules() {
    let pom = |artifact, rest: &str| {
        format!(
            "<?xml version=\"1.0\"?>\n<project xmlns=\"x\"><artifactId>\n{artifact}</artifactId>{rest}</project>"
        )
    };
    let uses = |artifact| {
        format!(
            "<dependencies><dependency><artifactId>{artifact}</artifactId></dependency></dependencies>"
        )
    };
    let listed = format!(
        "<modules><module>./apart</module></modules><dependencyManagement>{}</dependencyManagement>",
        uses("apart")
    );
    let class = |name| format!("class {name} {{\n  @Test void a() {{}}\n}}");
    assert_reach(&[
        (
            "pay/src/test/java/PayTest.java",
            "class PayTest extends BaseTest {}",
        ),
        (
            "pay/pom.xml",
            &pom(
                "pay",
                &format!(
                    "<parent><artifactId>all</artifactId></parent>{}",
                    uses("money_${scala}")
                ),
            ),
        ),
        ("pom.xml", &pom("all", &format!("{listed}{}", uses("kit")))),
        ("pay/src/test/java/ApartTest.java", &class("ApartTest")),
        ("kit/pom.xml", &pom("kit", "")),
        ("kit/src/test/java/BaseTest.java", &class("BaseTest")),
        (
            "money/pom.xml",
            &pom(
                "money_3",
                "<build><sourceDirectory>${basedir}/../shared/src</sourceDirectory></build>",
            ),
        ),
        ("shared/pom.xml", &pom("shared", "")),
        ("shared/src/Shared.java", ""),
        ("apart/pom.xml", &pom("apart", "")),
    ]);
}

#[test]
fn gradle_projects() {
    assert_reach(&[
        ("pay/src/test/kotlin/PayTest.kt", ""),
        (
            "pay/build.gradle.kts",
            "dependencies { api(projects.core.moneyApi) }\napply(from = \"../gradle/more.gradle\")",
        ),
        (
            "settings.gradle.kts",
            "includeBuild(\"logic\")\ninclude(\":apart\")",
        ),
        (
            "build.gradle.kts",
            "dependencies { kover(project(\":apart\")) }",
        ),
        ("gradle/more.gradle", "api project(':rates')"),
        ("logic/build.gradle.kts", ""),
        (
            "logic/src/main/shop.gradle.kts",
            "dependencies { api(project(path = \":till\")) }",
        ),
        ("core/money-api/build.gradle", ""),
        ("libs/rates/build.gradle", ""),
        ("till/build.gradle", ""),
        ("apart/build.gradle", ""),
    ]);
}

#[test]
fn dotnet_projects() {
    let tests = "\u{feff}<Project><ProjectReference Include=\"..\\..\\src\\Pay\\Pay.csproj\" />\
        <!-- <ProjectReference Include=\"../../src/Apart/Apart.csproj\" /> --></Project>";
    assert_reach(&[
        ("tests/Pay.Tests/PayTests.cs", ""),
        ("tests/Pay.Tests/Pay.Tests.csproj", tests),
        (
            "tests/Pay.Tests/ApartTests.cs",
            "public class ApartTests { [Fact] void A() {} }",
        ),
        (
            "tests/Pay.Tests/UpTests.cs",
            "[SetUpFixture]\npublic class UpTests { [Test] void A() {} }",
        ),
        (
            "Directory.Build.props",
            r#"<Project><Import Project="$(MSBuildThisFileDirectory)eng/a.props"/></Project>"#,
        ),
        (
            "eng/a.props",
            r#"<Project><Compile Include="$(Root)src\Kit\**\*.cs"/></Project>"#,
        ),
        ("Shop.sln", "src\\Apart\\Apart.csproj"),
        ("src/Kit/Kit.csproj", "<Project/>"),
        (
            "src/Pay/Pay.csproj",
            r#"<Project><ProjectReference Include="$(Src)\money\money.csproj"/></Project>"#,
        ),
        ("libs/Money/Money.csproj", "<Project Sdk=\"x\" />"),
        ("src/Apart/Apart.csproj", "<Project/>"),
    ]);
}

#[test]
fn manifests_that_are_read_by_their_words() {
    for (test, own, uses, other, named) in [
        (
            "a_spec.rb",
            "a.gemspec",
            "s.add_dependency 'shop-b'",
            "b.gemspec",
            "s.name = 'shop-b'",
        ),
        (
            "a_spec.rb",
            "Gemfile",
            "gem 'x', path: '../b'",
            "b.gemspec",
            "",
        ),
        (
            "ATest.php",
            "composer.json",
            r#"{"require": {"shop/pay": "*"}}"#,
            "composer.json",
            r#"{"name": "shop/pay"}"#,
        ),
        (
            "a_test.exs",
            "mix.exs",
            "[{:pay, in_umbrella: true}]",
            "mix.exs",
            "[app: :pay]",
        ),
        (
            "a_test.dart",
            "pubspec.yaml",
            "dependencies:\n  pay: any",
            "pubspec.yaml",
            "name: pay",
        ),
    ] {
        assert_reach(&[
            (&format!("apps/a/{test}"), ""),
            (&format!("apps/a/{own}"), uses),
            (&format!("apps/b/{other}"), named),
            (&format!("apps/apart/{other}"), ""),
        ]);
    }
}

/// The test of `app` reaches this source of `lib` with these files, and does not without them.
#[track_caller]
fn assert_leads_to_lib(project: &[(&str, &str)], source: &str, ways: &[&[(&str, &str)]]) {
    let reaches = |added: &[(&str, &str)]| {
        let kept = project
            .iter()
            .filter(|(path, _)| added.iter().all(|(other, _)| other != path));
        let files = Vec::from_iter(kept.chain(added).copied().chain([(source, "")]));
        reach_of(&files).holds(&RepoPath::new(source))
    };
    assert!(!reaches(&[]), "{source} is always reached");
    for way in ways {
        assert!(reaches(way), "{source} is not reached by {way:?}");
    }
}

#[test]
fn a_module_that_is_named_like_test_data_has_its_dependencies() {
    let uses = |path| format!("[dependencies]\nx = {{ path = '{path}' }}");
    assert_reach(&[
        ("snapshots/core/tests/a.rs", ""),
        ("snapshots/core/Cargo.toml", &uses("../../fixtures")),
        ("fixtures/Cargo.toml", &uses("../lib")),
        ("fixtures/sample/Cargo.toml", &uses("../../x")),
        ("Cargo.toml", "[workspace]"),
        ("lib/Cargo.toml", ""),
        ("lib/src/lib.rs", ""),
        ("x/Cargo.toml", ""),
        ("x/src/apart.rs", ""),
    ]);
    assert_reach(&[
        ("apps/a/test/a_test.exs", ""),
        ("apps/a/mix.exs", "[{:fixtures, in_umbrella: true}]"),
        ("apps/fixtures/mix.exs", "[{:pay, in_umbrella: true}]"),
        ("apps/pay/mix.exs", ""),
        ("apps/apart/mix.exs", ""),
    ]);
}

#[test]
fn what_stands_in_for_a_dependency_of_a_dependency_is_reached() {
    assert_leads_to_lib(
        &[
            ("app/a.test.js", JS),
            (
                "app/package.json",
                r#"{"dependencies": {"m": "catalog:"}, "scripts": {"pretest": "npx gen"}}"#,
            ),
            ("package.json", r#"{"overrides": {"pay": "1.0.0"}}"#),
            ("lib/package.json", r#"{"name": "pay"}"#),
        ],
        "lib/a.js",
        &[
            &[("package.json", r#"{"overrides": {"x": {"y": "file:lib"}}}"#)],
            &[(
                "package.json",
                r#"{"resolutions": {"**/pay": "workspace:*"}}"#,
            )],
            &[(
                "package.json",
                r#"{"pnpm": {"overrides": {"x@1>pay@^2": "workspace:^"}}}"#,
            )],
            &[("pnpm-workspace.yaml", "overrides:\n  x: workspace:pay@*")],
            &[("pnpm-workspace.yaml", "catalog:\n  m: workspace:pay@*")],
            &[(
                "lib/package.json",
                r#"{"name": "pay", "bin": {"gen": "a.js"}}"#,
            )],
        ],
    );
    assert_leads_to_lib(
        &[
            ("app/tests/a.rs", ""),
            ("app/Cargo.toml", ""),
            ("lib/Cargo.toml", ""),
        ],
        "lib/src/lib.rs",
        &[
            &[(
                ".cargo/config.toml",
                "[patch.crates-io]\nx = { path = 'lib' }",
            )],
            &[(".cargo/config.toml", "paths = [\"lib\"]")],
        ],
    );
    assert_leads_to_lib(
        &[
            ("app/a_test.go", ""),
            ("app/a.go", "//go:embed *.sql"),
            (
                "go.mod",
                "module shop\nrequire x.dev/b v1.0.0\nreplace x.dev/b => ./app/lib",
            ),
        ],
        "app/lib/b/b.go",
        &[
            &[(
                "go.mod",
                "module shop\nrequire x.dev/b v1.0.0 // indirect\nreplace x.dev/b => ./app/lib",
            )],
            &[("app/a.go", "//go:embed *")],
            &[("app/a.go", "//go:embed */*/*.sql")],
        ],
    );
}

#[test]
fn a_manifest_goes_on_in_the_files_beside_it_or_loaded_by_it() {
    assert_leads_to_lib(
        &[
            ("app/test_a.py", PY),
            ("app/pyproject.toml", ""),
            ("lib/setup.py", "setup(name='pay')"),
        ],
        "lib/pay.py",
        &[
            &[("app/requirements/dev.txt", "-e ../lib")],
            &[("app/deps.txt", "pay>=1")],
        ],
    );
    assert_leads_to_lib(
        &[
            ("app/a_spec.rb", ""),
            ("app/Gemfile", "eval_gemfile '../Gemfile.all'"),
            ("lib/pay.gemspec", ""),
        ],
        "lib/pay.rb",
        &[&[("Gemfile.all", "gem 'pay', path: './lib'")]],
    );
    let above = r#"<Project><Import Project="$([MSBuild]::GetPathOfFileAbove('all.props', '..'))"/></Project>"#;
    assert_leads_to_lib(
        &[
            ("app/ATests.cs", ""),
            ("app/a.csproj", above),
            ("lib/b.csproj", "<Project/>"),
        ],
        "lib/B.cs",
        &[
            &[(
                "all.props",
                r#"<Project><ProjectReference Include="..\lib\b.csproj"/></Project>"#,
            )],
            &[(
                "app/a.csproj",
                r"<Project><HintPath>..\lib\bin\b.dll</HintPath></Project>",
            )],
        ],
    );
}

#[test]
fn rarer_ways_to_name_a_jvm_module() {
    let for_all = "subprojects { dependencies { api project(':lib') } }";
    assert_leads_to_lib(
        &[
            ("app/ATest.java", ""),
            ("app/build.gradle", "api project(':pay')"),
            ("settings.gradle", "include ':app', ':lib'"),
            ("lib/build.gradle", ""),
            ("samples/pay/build.gradle", ""),
        ],
        "lib/B.java",
        &[
            &[("app/build.gradle", "api findProject(':lib')")],
            &[("app/build.gradle", "dependsOn(':lib:jar')")],
            &[
                ("app/build.gradle", "api rootProject"),
                ("build.gradle", "api project(':lib')"),
            ],
            &[
                ("build.gradle", "apply from: 'gradle/all.gradle'"),
                ("gradle/all.gradle", for_all),
            ],
            &[(
                "build.gradle",
                "project(':app').dependencies { api project(':lib') }",
            )],
            &[(
                "settings.gradle",
                "gradle.beforeProject { it.project(':lib') }",
            )],
            &[(
                "settings.gradle",
                "project(':pay').projectDir = file(\"$rootDir/lib\")",
            )],
            &[(
                "buildSrc/src/main/java/All.java",
                "import org.gradle.api.*; it.project(\":lib\")",
            )],
        ],
    );
    let pom = |inner| format!("<project>{inner}</project>");
    let uses = "<dependency><artifactId>pay_3</artifactId></dependency>";
    assert_leads_to_lib(
        &[
            ("app/ATest.java", ""),
            ("app/pom.xml", &pom("<parent/><artifactId>app</artifactId>")),
            ("pom.xml", &pom("<artifactId>all</artifactId>")),
            ("lib/pom.xml", &pom("<artifactId>pay_${scala}</artifactId>")),
        ],
        "lib/B.java",
        &[&[(
            "pom.xml",
            &pom(&format!("<artifactId>all</artifactId>{uses}")),
        )]],
    );
}
