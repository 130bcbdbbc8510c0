//! A test's identity, which comes from its path alone.

use super::{RepoPath, command::quoted};

/// The family of test runners that a file belongs to.
///
/// ```
/// # use claimgate_model::evidence as claimgate;
/// use claimgate::{Runner, TestId};
/// assert_eq!(TestId::of("tests/api.rs").unwrap().runner(), Runner::Crate);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Runner {
    /// A shell script in the suite's folder.
    Suite,
    /// `cargo test` or nextest.
    Crate,
    /// pytest.
    Pytest,
    /// jest, vitest, mocha or node's runner.
    Js,
    /// `go test`.
    Go,
    /// JUnit, under Maven or Gradle.
    Jvm,
    /// RSpec.
    Rspec,
    /// PHPUnit.
    Phpunit,
    /// gtest or ctest.
    Cpp,
    /// bats.
    Bats,
    /// Any other file.
    Other,
}

impl Runner {
    /// The runner that a file's extension implies.
    #[doc(hidden)]
    pub fn of(path: &RepoPath) -> Self {
        match path.extension() {
            "rs" => Self::Crate,
            "py" => Self::Pytest,
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => Self::Js,
            "go" => Self::Go,
            "java" | "kt" | "groovy" | "scala" => Self::Jvm,
            "rb" => Self::Rspec,
            "php" => Self::Phpunit,
            "c" | "cc" | "cpp" | "cxx" | "cu" => Self::Cpp,
            "bats" => Self::Bats,
            _ => Self::Other,
        }
    }

    /// The name that the ledger uses.
    pub fn as_str(self) -> &'static str {
        self.into()
    }
}

/// Where a shell suite keeps its cases unless the claims file says otherwise.
pub const DEFAULT_SUITE_FOLDER: &str = "test/cases";

/// The identity of a test file.
///
/// ```
/// # use claimgate_model::evidence as claimgate;
/// let test = claimgate::TestId::of("test/cases/07_scope.sh").unwrap();
/// assert_eq!(test.as_string(), "suite:07_scope");
/// assert_eq!(test.source().as_str(), "test/cases/07_scope.sh");
/// assert_eq!(test.reproduce().as_deref(), Some("bash test/run.sh 07_scope"));
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TestId {
    runner: Runner,
    source: RepoPath,
}

impl TestId {
    /// The test at this path. `None` when the path is absolute or leaves the repository.
    pub fn of(path: &str) -> Option<Self> {
        Some(Self::with_suite(
            RepoPath::typed(path)?,
            DEFAULT_SUITE_FOLDER,
        ))
    }

    #[doc(hidden)]
    pub fn with_suite(source: RepoPath, suite_folder: &str) -> Self {
        let in_suite = source.folder() == suite_folder && source.extension() == "sh";
        let runner = if in_suite {
            Runner::Suite
        } else {
            Runner::of(&source)
        };
        Self { runner, source }
    }

    /// `RUNNER:NAME`, as in the ledger's `test` field.
    pub fn as_string(&self) -> String {
        match self.runner {
            Runner::Suite => format!("suite:{}", self.source.stem()),
            runner => format!("{}:{}", runner.as_str(), self.source),
        }
    }

    /// The runner that the file belongs to.
    pub fn runner(&self) -> Runner {
        self.runner
    }

    /// The test's file.
    pub fn source(&self) -> &RepoPath {
        &self.source
    }

    /// A command that runs the file, where the path alone gives one. A report's commands are
    /// narrower, because they also draw on the repository's manifests and settings.
    pub fn reproduce(&self) -> Option<String> {
        let file = quoted(self.source.as_str());
        let stem = quoted(self.source.stem());
        Some(match self.runner {
            Runner::Suite => {
                let script = RepoPath::joined(self.source.folder(), "../run.sh")?;
                format!("bash {} {stem}", quoted(script.as_str()))
            }
            Runner::Crate if self.source.folder() == "tests" => format!("cargo test --test {stem}"),
            Runner::Crate => "cargo test --workspace".into(),
            Runner::Pytest => format!("pytest {file}"),
            Runner::Js => format!("npm test -- {file}"),
            Runner::Go => format!("go test {}", quoted(&format!("./{}", self.source.folder()))),
            Runner::Jvm => format!("mvn test -Dtest={stem}"),
            Runner::Rspec => format!("rspec {file}"),
            Runner::Phpunit => format!("phpunit {file}"),
            Runner::Bats => format!("bats {file}"),
            Runner::Cpp | Runner::Other => return None,
        })
    }
}
