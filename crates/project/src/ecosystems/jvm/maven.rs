//! Which modules of the tree a `pom.xml` depends on.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;
use foldhash::HashMap;

use super::project::{CONVENTIONS, POM};
use crate::tree::SourceTree;

/// A dependency has fewer elements, with the text and comments between them.
const MAX_KEYS: usize = 64;

/// What a `pom.xml` says about the modules of the tree.
#[derive(Default)]
struct MavenManifest {
    artifact: String,
    /// Its parent, and imported lists of versions.
    inherited: Vec<String>,
    /// The path to a parent that has no name, as Maven 4 allows.
    parent_path: Option<String>,
    /// Its dependencies and plugins.
    used: Vec<String>,
    /// The values that may be paths, one a line.
    paths: String,
}

impl MavenManifest {
    fn of(tree: &SourceTree<'_>, file: &RepoPath) -> Option<Arc<Self>> {
        Option::clone(&*tree.parsed(file, Self::read).ok()?)
    }

    fn read(_: &RepoPath, text: &str) -> Option<Arc<Self>> {
        let (document, mut pom) = (roxmltree::Document::parse(text).ok()?, Self::default());
        for node in document.descendants().filter(|node| node.is_element()) {
            let value = node.text().unwrap_or_default().trim();
            let owner = node.parent_element();
            let mut keys = owner.iter().flat_map(|it| it.children()).take(MAX_KEYS);
            let mut owners = node.ancestors().take(4);
            let owner_name = owner.map_or("", |owner| owner.tag_name().name());
            match (owner_name, node.tag_name().name()) {
                ("project", "artifactId") => pom.artifact = value.into(),
                ("project", "parent") => {
                    let child = |name| node.children().find(|key| key.has_tag_name(name));
                    let path = child("relativePath").and_then(|path| path.text());
                    pom.parent_path = child("artifactId")
                        .is_none()
                        .then(|| path.unwrap_or("..").trim().into());
                }
                ("parent", "artifactId") => pom.inherited.push(value.into()),
                ("exclusion" | "modules" | "subprojects", _) | (_, "relativePath") => {}
                (_, "artifactId") if keys.any(|key| key.text() == Some("import")) => {
                    pom.inherited.push(value.into())
                }
                (_, "artifactId")
                    if owners.any(|owner| owner.has_tag_name("dependencyManagement")) => {}
                (_, "artifactId") => pom.used.push(value.into()),
                (_, name)
                    if value.contains('/') || name.ends_with("irectory") || name == "source" =>
                {
                    let relative = value.rsplit_once("}/").map_or(value, |(_, rest)| rest);
                    pom.paths += &format!("./{relative}\n");
                }
                _ => {}
            }
        }
        (!pom.artifact.is_empty()).then(|| Arc::new(pom))
    }
}

#[derive(Default)]
pub struct MavenModules {
    by_artifact: HashMap<String, Vec<RepoPath>>,
    /// The artifacts whose own name has a property in it, by what comes before that.
    by_start: HashMap<String, Vec<RepoPath>>,
}

impl MavenModules {
    pub fn read(tree: &SourceTree<'_>) -> Self {
        let mut index = Self::default();
        let manifests = tree.manifests_of(&CONVENTIONS).into_iter();
        for file in manifests.filter(|file| file.name() == POM) {
            let folder = RepoPath::new(file.folder());
            let pom = MavenManifest::of(tree, file);
            let artifact = pom.map_or(folder.name().into(), |pom| pom.artifact.clone());
            match artifact.split_once("${") {
                Some((start, _)) => index.by_start.entry(start.into()),
                None => index.by_artifact.entry(artifact),
            }
            .or_default()
            .push(file.clone());
        }
        index
    }

    /// A name with a property in it may be any artifact that starts the same.
    fn poms(&self, name: &str) -> Vec<&RepoPath> {
        let starts = (0..=name.len()).filter_map(|end| self.by_start.get(name.get(..end)?));
        let mut found = Vec::from_iter(starts.chain(self.by_artifact.get(name)).flatten());
        if let Some((start, _)) = name.split_once("${") {
            let all = self.by_artifact.iter().chain(&self.by_start);
            let alike = all.filter(|(other, _)| other.starts_with(start));
            found.extend(alike.flat_map(|(_, files)| files));
        }
        found
    }

    pub fn used_by(&self, tree: &SourceTree<'_>, file: &RepoPath) -> Option<Vec<RepoPath>> {
        let (mut lineage, mut found) = (vec![file], Vec::new());
        let mut position = 0;
        while let Some(&ancestor) = lineage.get(position) {
            let pom = MavenManifest::of(tree, ancestor)?;
            let mut parents = Vec::from_iter(pom.inherited.iter().flat_map(|name| self.poms(name)));
            if let Some(path) = &pom.parent_path {
                let at = |path: &str| tree.file_in(ancestor.folder(), path);
                parents.push(at(path).or_else(|| at(&format!("{path}/{POM}")))?);
            }
            for inherited in parents {
                lineage.extend((!lineage.contains(&inherited)).then_some(inherited));
            }
            let used = pom.used.iter().flat_map(|name| self.poms(name));
            found.extend(used.map(|other| RepoPath::new(other.folder())));
            // An inherited path is seen from the module that inherits it.
            found.extend(tree.paths_named_in(file, &pom.paths));
            position += 1;
        }
        found.extend(lineage.into_iter().cloned());
        Some(found)
    }
}
