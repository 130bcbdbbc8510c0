//! Which projects of the tree a Gradle script depends on. Scripts are programs, so their text is
//! searched.

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::HashMap;

use super::project::{BUILD_FILES, CONVENTIONS, POM};
use crate::tree::{SourceTree, name_key};

const SETTINGS: &[&str] = &["settings.gradle", "settings.gradle.kts"];

#[derive(Default)]
pub struct GradleProjects {
    /// Their folders. `:core:pay-api`, `projects.core.payApi` and each end of
    /// the path `libs/core/pay-api` are compared by their letters.
    by_letters: HashMap<String, Vec<RepoPath>>,
}

impl GradleProjects {
    pub fn read(tree: &SourceTree<'_>) -> Self {
        let mut index = Self::default();
        let manifests = tree.manifests_of(&CONVENTIONS).into_iter();
        for file in manifests.filter(|file| file.name() != POM) {
            let folder = RepoPath::new(file.folder());
            for above in folder.folders() {
                let letters = name_key(&folder.as_str()[above.len()..]);
                let folders = index.by_letters.entry(letters).or_default();
                folders.push(folder.clone());
            }
        }
        index.add_moved_projects(tree);
        index
    }

    /// After `project(':pay').projectDir = file('lib')`, a folder named `pay` may be a namesake.
    fn add_moved_projects(&mut self, tree: &SourceTree<'_>) {
        let moves = pattern!(
            r#"project\(\s*["']([^"']+)["']\s*\)\.projectDir\s*=[^"'\n]*["'](?:\$[^/"']*/)?([^"']+)"#
        );
        for settings in SETTINGS.iter().flat_map(|name| tree.files_named(name)) {
            for moved in moves.captures_iter(&tree.text(settings).unwrap_or_default()) {
                if let Some(folders) = self.by_letters.get_mut(&name_key(&moved[1])) {
                    folders.extend(RepoPath::joined(settings.folder(), &moved[2]));
                }
            }
        }
    }

    pub fn used_by(&self, tree: &SourceTree<'_>, file: &RepoPath) -> Option<Vec<RepoPath>> {
        let mut found = Vec::new();
        if file.name().starts_with("build") {
            found = self.in_scripts(tree, with_applied(tree, file)?)?;
        }
        for folder in file.folders() {
            let shared = tree.remember(&|| (), folder, || self.for_every_project(tree, folder));
            found.extend_from_slice(shared.as_deref()?);
        }
        Some(found)
    }

    /// What the build in a folder gives the projects below it: its own code, the builds that it
    /// includes, and what its scripts declare for others.
    fn for_every_project(&self, tree: &SourceTree<'_>, folder: &str) -> Option<Vec<RepoPath>> {
        let mut builds = Vec::from_iter(RepoPath::joined(folder, "buildSrc"));
        let mut found = Vec::new();
        let names = BUILD_FILES.iter().filter(|name| **name != POM);
        for script in names.filter_map(|name| tree.file_in(folder, name)) {
            let scripts = with_applied(tree, script)?;
            let text = String::from_iter(scripts.iter().map(|script| &*script.text));
            let included = pattern!(r#"includeBuild(?:\s*\(?\s*["']([^"'$]+)["'])?"#);
            for path in included.captures_iter(&text) {
                builds.extend(RepoPath::joined(folder, path.get(1)?.as_str()));
            }
            let acts_on_others = match script.name().starts_with("build") {
                true => pattern!(
                    r"(?:sub|all)projects|configure\s*\(|[pP]roject\s*\([^)]*\)\s*[{.]|(?:before|after)Project"
                ),
                false => pattern!(r"allprojects|(?:before|after)Project"),
            };
            if acts_on_others.is_match(&text) {
                found.extend(self.in_scripts(tree, scripts)?);
            }
        }
        for build in builds.iter().filter(|build| tree.is_folder(build.as_str())) {
            found.push(build.clone());
            found.extend(tree.projects().folders_within(build.as_str()));
            let files = tree.files_under(build.as_str());
            let plugins = files.filter(|file| file.as_str().contains("src/main/"));
            // Other Java is no plugin, and its own `project(…)` would only raise doubt.
            let is_a_plugin = |file: &&RepoPath| match file.extension() {
                "java" => tree.text(file).is_ok_and(|it| it.contains("org.gradle")),
                other => matches!(other, "gradle" | "kts" | "kt" | "groovy"),
            };
            for plugin in plugins.filter(is_a_plugin) {
                found.extend(self.in_scripts(tree, with_applied(tree, plugin)?)?);
            }
        }
        Some(found)
    }

    /// The projects and paths that some scripts name.
    fn in_scripts(&self, tree: &SourceTree<'_>, all: Vec<GradleScript>) -> Option<Vec<RepoPath>> {
        let calls = pattern!(
            r#"(?-u:\b)(?:findP|p)roject\s*\(\s*(?:path\s*[:=]\s*)?(?:["']([^"'$]*)["']\s*[,)]|[^)\s])|[\s(]projects\.([A-Za-z0-9_.]+)"#
        );
        let mut found = Vec::new();
        for GradleScript { file, text, paths } in all {
            let root = || RepoPath::new(tree.folder_with(&file, SETTINGS));
            for call in calls.captures_iter(&text) {
                match name_key(call.get(1).or(call.get(2))?.as_str()).as_str() {
                    "" => found.push(root()),
                    letters => found.extend_from_slice(self.by_letters.get(letters)?),
                }
            }
            // Any other string such as `:lib` or `:lib:jar` is a project, or a task of one.
            for path in pattern!(r#"["'](:[A-Za-z0-9_:.-]+)["']"#).captures_iter(&text) {
                let names = [&path[1], path[1].rsplit_once(':').unwrap_or_default().0];
                let names = names.into_iter().filter(|name| !name.is_empty());
                let named = names.filter_map(|name| self.by_letters.get(&name_key(name)));
                found.extend(named.flatten().cloned());
            }
            if pattern!(r"(?m)[ (]rootProject *(?:[)}]|\r?$)").is_match(&text) {
                found.push(root());
            }
            found.extend(paths);
        }
        Some(found)
    }
}

struct GradleScript {
    file: RepoPath,
    text: String,
    /// What the paths in its text lead to.
    paths: Vec<RepoPath>,
}

/// A script and those that it applies.
fn with_applied(tree: &SourceTree<'_>, script: &RepoPath) -> Option<Vec<GradleScript>> {
    let (mut files, mut scripts) = (vec![script.clone()], Vec::new());
    while let Some(file) = files.get(scripts.len()).cloned() {
        let text = tree.text(&file).ok()? + "\n";
        let paths = tree.paths_named_in(&file, &text);
        for path in paths.iter().filter(|path| path.name().contains(".gradle")) {
            if !files.contains(path) && tree.has("", path.as_str()) {
                files.push(path.clone());
            }
        }
        scripts.push(GradleScript { file, text, paths });
    }
    Some(scripts)
}
