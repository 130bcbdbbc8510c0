//! JUnit under Surefire, Gradle or the console launcher, for Java and Kotlin.

mod classes;
mod methods;
mod rerun;

use self::methods::Methods;
use crate::{
    evidence::{RepoPath, command::Command},
    formats::model::{Case, Dialect},
    runners::kit::{
        CaseName, Naming, Ownership, Part, PlacedCase, Placement, Reading, Recipe, Repository,
        Runner, Toolchain,
    },
};

pub struct Jvm;

impl Runner for Jvm {
    fn owns(&self, _: &Repository<'_>, file: &RepoPath) -> Option<Ownership> {
        Ownership::Usual.of(file, classes::EXTENSIONS)
    }

    fn rerun(
        &self,
        repository: &Repository<'_>,
        file: &RepoPath,
        case: Option<&str>,
    ) -> Option<Command> {
        Some(rerun::command(repository, file, case))
    }

    fn place(&self, reading: &Reading<'_>, case: &Case<'_>) -> Option<Placement> {
        if reading.report.dialect != Dialect::Junit {
            return None;
        }
        classes::place(reading, case)
    }

    fn naming(&self) -> &dyn Naming {
        self
    }

    fn manifests(&self) -> &'static [&'static str] {
        classes::BUILD_FILES
    }

    fn recipe(&self, repository: &Repository<'_>, folder: &str) -> Option<Recipe> {
        Some(if repository.has(folder, "pom.xml") {
            let test = "mvn --batch-mode --fail-at-end test";
            Recipe::new(
                "Maven",
                folder,
                test,
                "**/target/surefire-reports/TEST-*.xml",
            )
        } else {
            let test = format!(
                "{} test --continue",
                rerun::gradle_program(repository, folder)
            );
            Recipe::new("Gradle", folder, test, "**/build/test-results/test/*.xml")
        })
    }

    fn toolchain(&self) -> Option<Toolchain> {
        Some(Toolchain::version_of("java"))
    }
}

impl Naming for Jvm {
    fn name<'r>(&self, repository: &Repository<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
        let case = &placed.case;
        let nested_class = case.class.rsplit('.').next().unwrap_or_default();
        let classes = nested_class.split('$').map(Part::plain);
        if stands_for_the_class(case) {
            return CaseName::of(classes).whole_if(true);
        }
        let methods = repository.per_file(placed.file, Methods::read);
        let name = case.name.strip_suffix("()").unwrap_or(case.name);
        let method = match methods.behind(case.name) {
            Some(method) => Part::new(method.to_owned(), case.name),
            // Gradle names a parametrised instance `[1] value`, without its method.
            None if name.starts_with('[') => Part::new("[…]", name),
            None => Part::with_parameters(name, &['(', '{', '[']),
        };
        CaseName::of(classes.chain([method]))
    }

    fn selector(&self, _: &Repository<'_>, _: &RepoPath, case: &str) -> String {
        case.trim_end_matches("()").into()
    }
}

/// A disabled class, or one whose hook failed.
fn stands_for_the_class(case: &Case<'_>) -> bool {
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
    use crate::runners::testing::Project;

    const SOURCE: &str = "package shop;
        class ATest { @Nested class Inner { @Test @DisplayName(\"adds up\") void adds() {} } }";

    #[test]
    fn a_display_name_is_rerun_as_its_method_in_its_module() {
        let project = Project::new(&[
            ("settings.gradle", ""),
            ("pay/build.gradle", ""),
            ("pay/ATest.java", SOURCE),
        ]);
        assert_eq!(
            project.rerun("pay/ATest.java::adds up"),
            "gradle :pay:test --tests shop.ATest.adds --tests 'shop.ATest$*.adds'"
        );
    }
}
