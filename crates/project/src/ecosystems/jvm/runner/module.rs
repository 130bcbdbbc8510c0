//! The Maven or Gradle module that a source belongs to.

use claimgate_model::evidence::{RepoPath, command::ReportPlace, text::pattern};

use crate::ecosystems::jvm::project::{BUILD_FILES, POM};
use crate::runner::{ReportContext, RunnerView};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum JvmBuildTool {
    Maven,
    Gradle,
}

impl JvmBuildTool {
    /// The project's wrapper, if it has one.
    pub fn program(self, repository: &RunnerView<'_>, folder: &str) -> &'static str {
        let (wrapper, installed) = match self {
            Self::Maven => ("./mvnw", "mvn"),
            Self::Gradle => ("./gradlew", "gradle"),
        };
        if repository.has(folder, wrapper) {
            wrapper
        } else {
            installed
        }
    }
}

pub struct JvmModule<'a> {
    pub tool: JvmBuildTool,
    /// The folder of the whole build.
    pub top: &'a str,
    folder: &'a str,
    /// The folder in `src/`, such as `test` or `commonTest`.
    source_set: &'a str,
    file: &'a RepoPath,
}

impl<'a> JvmModule<'a> {
    /// They stand for other tasks or run on a device, and do not take `--tests`.
    pub const TASKS_WITHOUT_A_FILTER: [&'static str; 2] = ["allTests", "connectedAndroidTest"];

    pub fn of(repository: &RunnerView<'a>, file: &'a RepoPath) -> Self {
        let builds = repository.above(file, BUILD_FILES);
        let is_gradle = builds.first().is_some_and(|build| build.name() != POM);
        let nearest = builds.first().map_or("", |build| build.folder());
        let inside = file.within(nearest).unwrap_or_default();
        let layout = pattern!(r"(?:^|/)src/([^/]+)/").captures(inside);
        let source_set = layout.as_ref().and_then(|found| found.get(1));
        // A Gradle module needs no build file of its own.
        let below = layout.map_or(0, |found| found.get_match().start());
        let folder = match below {
            1.. if is_gradle => &file.as_str()[..file.as_str().len() - inside.len() + below],
            _ => nearest,
        };
        Self {
            tool: if is_gradle {
                JvmBuildTool::Gradle
            } else {
                JvmBuildTool::Maven
            },
            top: builds.last().map_or("", |build| build.folder()),
            folder,
            source_set: source_set.map_or("test", |found| found.as_str()),
            file,
        }
    }

    /// Neither tool can be told on the command line where to write.
    pub fn reports(&self, glob: &str) -> ReportPlace {
        let path = format!("{}/{glob}", self.folder);
        ReportPlace::InCheckout(path.trim_start_matches('/').into())
    }

    /// `None` for the module at the top.
    pub fn below_top(&self) -> Option<&'a str> {
        let below = self.folder.strip_prefix(self.top)?.trim_start_matches('/');
        (!below.is_empty()).then_some(below)
    }

    /// How well a report's path fits the module. Maven and Gradle write reports inside it, and
    /// Gradle in a folder named after the task.
    pub fn fit(&self, reading: &ReportContext<'_>) -> impl Ord + use<> {
        let report = reading.name.replace('\\', "/");
        let report = report
            .strip_prefix(reading.repository.checkout())
            .unwrap_or(&report);
        let report = format!("/{}", report.trim_start_matches("./"));
        let holds = |output: &str| match self.folder {
            "" => report.starts_with(&format!("/{output}/")),
            folder => report.contains(&format!("/{folder}/{output}/")),
        };
        let is_inside = holds("target") || holds("build");
        (
            reading
                .root()
                .is_some_and(|root| self.file.within(root).is_some()),
            is_inside.then_some(self.folder.len()),
            is_inside && report.contains(&format!("/test-results/{}/", self.source_set)),
        )
    }

    pub fn gradle_task(&self, repository: &RunnerView<'_>) -> &'a str {
        let is_multiplatform = || {
            let common = ["src/commonMain", "src/commonTest"].into_iter();
            let mut folders = common.filter_map(|set| RepoPath::joined(self.folder, set));
            folders.any(|folder| repository.is_folder(folder.as_str()))
        };
        let is_android = || {
            let mut builds = BUILD_FILES
                .iter()
                .filter_map(|name| repository.file_in(self.folder, name));
            builds.any(|build| pattern!(r"(?m)^\s*android\s*\{").is_match(&repository.text(build)))
        };
        match self.source_set {
            "jvmTest" => "jvmTest",
            _ if is_multiplatform() => "allTests",
            "androidTest" => "connectedAndroidTest",
            "test" if is_android() => "testDebugUnitTest",
            set if set.ends_with("Test") => set,
            _ => "test",
        }
    }
}
