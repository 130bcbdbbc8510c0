//! JUnit, TestNG and kotlin.test, under Maven, Gradle or their own launchers.

mod classes;
mod module;
mod rerun;

use claimgate_reports::model::ReportCase;

use self::{
    classes::{method_behind, method_starting},
    module::JvmBuildTool,
};
use crate::runner::{
    CaseName, CaseNaming, NameSegment, NameStyle, PlacedCase, Recipe, RunnerView, TestRunner,
    Toolchain,
};

pub static JUNIT: TestRunner = TestRunner {
    extensions: classes::EXTENSIONS,
    manifests: super::project::BUILD_FILES,
    rerun: |test| Some(rerun::command(test)),
    recognise: classes::recognise,
    naming: CaseNaming::new(name, NameStyle::CLASSES)
        .with_selector(|_, _, case| case.trim_end_matches("()").into()),
    recipe,
    toolchain: Some(Toolchain::version_of("java")),
    ..TestRunner::PLAIN
};

fn recipe(repository: &RunnerView<'_>, folder: &str) -> Option<Recipe> {
    if repository.has(folder, "pom.xml") {
        let maven = JvmBuildTool::Maven.program(repository, folder);
        let test = format!("{maven} --batch-mode --fail-at-end test");
        let reports = "**/target/surefire-reports/TEST-*.xml";
        return Some(Recipe::new("Maven", test, reports));
    }
    let mut files = repository.files_under(folder);
    let is_multiplatform = files.any(|file| file.as_str().contains("src/commonTest/"));
    let task = if is_multiplatform { "allTests" } else { "test" };
    let gradle = JvmBuildTool::Gradle.program(repository, folder);
    let test = format!("{gradle} {task} --continue");
    Some(Recipe::new("Gradle", test, "**/build/test-results/*/*.xml"))
}

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let case = &placed.case;
    let nested_class = case.class.rsplit('.').next().unwrap_or_default();
    let classes = nested_class.split('$').map(NameSegment::plain);
    if stands_for_the_class(case) {
        return CaseName::of(classes).whole_if(true);
    }
    let name = case.name.strip_suffix("()").unwrap_or(case.name);
    let behind = method_behind(repository, placed.file, case.name);
    let method = match (behind, method_starting(repository, placed.file, name)) {
        (Some(method), _) => NameSegment::new(method, case.name),
        (None, Some(method)) => NameSegment::new(method, name),
        // Gradle names a parametrised instance `[1] value`, without its method.
        _ if name.starts_with('[') => NameSegment::new("[…]", name),
        _ => NameSegment::with_parameters(name, &['(', '{', '[']),
    };
    let is_uncertain = method.base == "[…]";
    CaseName::of(classes.chain([method])).uncertain_if(is_uncertain)
}

/// A disabled class, or one whose hook failed.
fn stands_for_the_class(case: &ReportCase<'_>) -> bool {
    let is_named_so = case.name == case.class
        || case.class.rsplit(['.', '$']).next() == Some(case.name)
        || matches!(
            case.name,
            "" | "initializationError" | "classMethod" | "executionError"
        );
    is_named_so && !case.outcome.proves()
}

#[cfg(test)]
mod tests {
    use crate::placement::testing::SampleProject;

    const SOURCE: &str = "package shop;
        class ATest { @Nested class Inner { @Test @DisplayName(\"adds up\") void adds() {} } }";

    #[test]
    fn a_display_name_is_rerun_as_its_method_in_its_module() {
        let project = SampleProject::new(&[
            ("settings.gradle", ""),
            ("pay/build.gradle", ""),
            ("pay/ATest.java", SOURCE),
        ]);
        assert_eq!(
            project.rerun("pay/ATest.java::adds up"),
            "gradle :pay:test --tests 'shop.ATest$*.adds' --tests shop.ATest.adds"
        );
    }

    #[test]
    fn the_task_follows_the_source_set_and_the_kind_of_module() {
        for (set, other, command) in [
            ("test", ("gradlew", ""), "./gradlew :pay:test --tests ATest"),
            ("slowTest", ("x", ""), "gradle :pay:slowTest --tests ATest"),
            ("commonTest", ("x", ""), "gradle :pay:allTests"),
            (
                "test",
                ("pay/build.gradle", "android {"),
                "gradle :pay:testDebugUnitTest --tests ATest",
            ),
        ] {
            let file = format!("pay/src/{set}/kotlin/ATest.kt");
            let project =
                SampleProject::new(&[("settings.gradle", ""), (&file, "class ATest"), other]);
            assert_eq!(project.rerun(&file), command);
        }
        let project = SampleProject::new(&[("pom.xml", ""), ("mvnw", ""), ("ATest.java", "")]);
        assert_eq!(project.rerun("ATest.java"), "./mvnw test -Dtest=ATest");
    }

    #[test]
    fn a_kotlin_target_is_an_instance_of_its_test() {
        let source = "package shop\nclass ATest {\n @Test fun `pays (once)`() {}\n}";
        let project = SampleProject::new(&[("ATest.kt", source)]);
        let report = r#"<testsuite>
            <testcase classname="linuxX64Test.shop.ATest" name="pays (once)[linuxX64]"/></testsuite>"#;
        assert_eq!(
            project.read(report),
            ["ATest.kt::ATest::pays (once)[linuxX64] pass"]
        );
        assert!(
            project
                .rerun("ATest.kt::pays (once)")
                .ends_with("#pays (once)'")
        );
    }
}
