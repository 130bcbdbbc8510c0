//! Maven and Gradle modules. Reflection can load any class of those that a module depends on, so
//! imports are not read.

use claimgate_model::evidence::{RepoPath, text::pattern};

use super::{gradle::GradleProjects, maven::MavenModules};
use crate::{
    ecosystems::{Conventions, Ecosystem},
    tree::SourceTree,
};

pub const POM: &str = "pom.xml";
pub const BUILD_FILES: &[&str] = &[
    POM,
    "build.gradle",
    "build.gradle.kts",
    "settings.gradle",
    "settings.gradle.kts",
];

pub static CONVENTIONS: Conventions = Conventions {
    name: "JVM",
    sources: &["java", "kt", "groovy", "scala"],
    manifests: BUILD_FILES,
    runner_settings: &[
        POM,
        "build.gradle",
        "build.gradle.kts",
        "src/test/resources/junit-platform.properties",
    ],
    test_paths: Some(|| pattern!(r"(^|/)(Test[^/]*|[^/]*(Tests?|IT|Spec))\.[a-z]+$")),
    test_definitions: Some(|| pattern!(r"(?-u)@\w*Test\b|void test|Spec\(")),
    test_libraries: Some(|| {
        pattern!(
            r"(?m)^import (?:static )?(?:org\.(?:junit|testng|assertj|hamcrest|mockito)|kotlin\.test|io\.(?:kotest|mockk|cucumber))"
        )
    }),
    ..Conventions::NONE
};

pub struct JvmModules;

impl Ecosystem for JvmModules {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    fn dependencies(&self, tree: &SourceTree<'_>, file: &RepoPath) -> Option<Vec<RepoPath>> {
        match file.name() {
            POM => tree.index(MavenModules::read).used_by(tree, file),
            _ => tree.index(GradleProjects::read).used_by(tree, file),
        }
    }

    /// Any other declaration at the top can be used without the file's name, Spring finds
    /// a nested configuration by itself, and Kotlin's `init` runs when its class is loaded.
    fn shares_code(&self, file: &RepoPath, text: &str) -> bool {
        let declarations = pattern!(
            r"(?m-u)^(?:(?:public|internal|open|abstract|final|data|sealed|enum|annotation|inline|suspend|const) )*(?:class|interface|object|enum|record|fun|val|var|typealias) +(\w*)"
        );
        let hooks = pattern!(
            r"@(?:Component|Configuration|Service|(?:Before|After)Suite)(?-u:\b)|(?-u:\b)init \{"
        );
        let mut declared = declarations.captures_iter(text);
        declared.any(|found| &found[1] != file.stem()) || hooks.is_match(text)
    }
}
