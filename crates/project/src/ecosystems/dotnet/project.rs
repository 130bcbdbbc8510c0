//! MSBuild projects. Reflection can load any class of those that a project refers to, so `using`
//! is not read.

use std::sync::Arc;

use claimgate_model::evidence::{RepoPath, text::pattern};
use foldhash::{HashMap, fast::RandomState};
use itertools::Itertools;

use super::CSharp;
use crate::{
    ecosystems::{Conventions, Ecosystem},
    tree::SourceTree,
};

/// The SDK imports these from the folders above a project.
const IMPORTED_FROM_ABOVE: &[&str] = &[
    "Directory.Build.props",
    "Directory.Build.targets",
    "Directory.Packages.props",
];

static CONVENTIONS: Conventions = Conventions {
    name: ".NET",
    sources: &["cs", "fs", "vb", "razor", "cshtml"],
    manifests: &["*.csproj", "*.fsproj", "*.vbproj"],
    runner_settings: &["xunit.runner.json", "testconfig.json", ".runsettings"],
    test_paths: Some(|| pattern!(r"(Tests?|Specs?)\.cs$")),
    test_definitions: Some(|| pattern!(r"(?-u)\[\w*(?:Fact|Theory|Test|TestCase|TestMethod)\b")),
    test_libraries: Some(|| {
        pattern!(
            r"(?m)^using (?:static )?(?:Xunit|NUnit|FluentAssertions|Shouldly|Moq|NSubstitute|Microsoft\.VisualStudio\.TestTools)"
        )
    }),
    ..Conventions::NONE
};

/// What a project, `.props` or `.targets` file says.
#[derive(Default)]
pub struct MsBuildFile {
    pub assembly_name: Option<String>,
    /// Each item or import, by its element's name, with one of its paths.
    pub items: Vec<(String, String)>,
}

impl MsBuildFile {
    /// `None` for one that cannot be read or does not parse.
    pub fn of(tree: &SourceTree<'_>, file: &RepoPath) -> Option<Arc<Self>> {
        Option::clone(&*tree.parsed(file, Self::read).ok()?)
    }

    pub fn read(_: &RepoPath, text: &str) -> Option<Arc<Self>> {
        let document = roxmltree::Document::parse(text.trim_start()).ok()?;
        let mut file = Self::default();
        for node in document.descendants().filter(|node| node.is_element()) {
            let kind = node.tag_name().name();
            let value = node.text().unwrap_or_default().trim();
            if kind == "AssemblyName" && !value.is_empty() && !value.contains('$') {
                file.assembly_name.get_or_insert(value.into());
            }
            let attributes = ["Include", "Project", "Update"].map(|key| node.attribute(key));
            let hint = (kind == "HintPath").then_some(value);
            let lists = attributes.into_iter().flatten().chain(hint);
            for path in lists.flat_map(|paths| paths.split(';')) {
                let path = path.trim().replace('\\', "/");
                file.items.push((kind.into(), path));
            }
        }
        Some(Arc::new(file))
    }
}

impl Ecosystem for CSharp {
    fn conventions(&self) -> &Conventions {
        &CONVENTIONS
    }

    fn dependencies(&self, tree: &SourceTree<'_>, project: &RepoPath) -> Option<Vec<RepoPath>> {
        let mut files = vec![project.clone()];
        let imported = tree.above(project, IMPORTED_FROM_ABOVE);
        files.extend(imported.into_iter().cloned());
        // The SDK compiles every source below a project, also those of a project inside it.
        let projects = tree.projects();
        let below = projects.within(project.folder());
        let inside = below.filter(|&at| projects.all[at].is_of(&CONVENTIONS));
        let mut found = Vec::from_iter(inside.map(|at| projects.all[at].folder.clone()));
        let mut position = 0;
        while let Some(file) = files.get(position).cloned() {
            for (kind, written) in &MsBuildFile::of(tree, &file)?.items {
                let paths = paths_of(tree, [&file, project], written);
                let is_code = matches!(&**kind, "ProjectReference" | "Compile");
                if is_code && written.contains(['$', '@']) && paths.is_empty() {
                    return None;
                }
                // It may be what another project's build writes.
                if kind == "HintPath" {
                    found.extend(tree.paths_named(project, written, true));
                }
                for path in paths {
                    if is_imported(&path) && !files.contains(&path) {
                        files.push(path.clone());
                    }
                    if CONVENTIONS.is_manifest(&path) || path.extension() == "projitems" {
                        found.push(RepoPath::new(path.folder()));
                    } else if tree.is_folder(path.as_str()) {
                        found.extend(projects.folders_within(path.as_str()));
                    }
                    found.push(path);
                }
            }
            position += 1;
        }
        Some(found)
    }

    fn runner_settings_in(&self, tree: &SourceTree<'_>, folder: &str) -> Vec<RepoPath> {
        let is_settings = |file: &&RepoPath| self.is_runner_settings(file);
        Vec::from_iter(tree.directly_in(folder).filter(is_settings).cloned())
    }

    fn is_runner_settings(&self, file: &RepoPath) -> bool {
        file.extension() == "runsettings" || CONVENTIONS.is_runner_settings(file)
    }

    /// Any other type can be used without the file's name, and some hooks act on the whole assembly.
    fn shares_code(&self, file: &RepoPath, text: &str) -> bool {
        let types = pattern!(
            r"(?m-u)^(?: {0,4}|\t)(?:(?:public|internal|static|abstract|sealed|partial|readonly) )*(?:class|interface|struct|enum|record) +(\w+)"
        );
        let hooks = pattern!(
            r"\[assembly:|global using|ModuleInitializer|SetUpFixture|Assembly(?:Initialize|Cleanup)|partial class"
        );
        let mut declared = types.captures_iter(text);
        hooks.is_match(text) || declared.any(|found| &found[1] != file.stem())
    }
}

/// An item's path is seen from the project, and an import's from its own file. A property at its
/// start may be any folder above, and a pattern stands for its folder.
fn paths_of(tree: &SourceTree<'_>, files: [&RepoPath; 2], written: &str) -> Vec<RepoPath> {
    let folder =
        pattern!(r"^\$\((?:[A-Za-z0-9_]+\)/?|\[MSBuild\]::GetPathOfFileAbove\( *'?([^',)]+).*)");
    let rest = folder.replace(written, "$1");
    let fixed = match rest.split_once('*') {
        Some((start, _)) => start.rsplit_once('/').map_or("", |(folder, _)| folder),
        None => &rest,
    };
    let depth = if rest == written { 1 } else { usize::MAX };
    let bases = files.iter().flat_map(|file| file.folders().take(depth));
    let paths = bases
        .filter(|_| !fixed.is_empty())
        .filter_map(|base| RepoPath::joined(base, fixed));
    let exists = |path: &RepoPath| {
        tree.has("", path.as_str()) || fixed != rest && tree.is_folder(path.as_str())
    };
    let found = Vec::from_iter(paths.filter(exists));
    if !found.is_empty() {
        return found;
    }
    // Windows does not mind letter case, and a property elsewhere leaves only the name to go by.
    let name = rest.rsplit(['/', ')']).next().unwrap_or_default();
    let by_name = tree.index(build_files_by_name);
    let namesakes = by_name.get(&name.to_lowercase());
    namesakes.cloned().unwrap_or_default()
}

fn build_files_by_name(tree: &SourceTree<'_>) -> HashMap<String, Vec<RepoPath>> {
    let is_a_build_file = |file: &&RepoPath| {
        matches!(file.extension(), "csproj" | "fsproj" | "vbproj") || is_imported(file)
    };
    let files = tree.files().filter(is_a_build_file).cloned();
    files.into_group_map_by_with_hasher(|file| file.name().to_lowercase(), RandomState::default())
}

fn is_imported(file: &RepoPath) -> bool {
    matches!(file.extension(), "props" | "targets" | "projitems")
}
