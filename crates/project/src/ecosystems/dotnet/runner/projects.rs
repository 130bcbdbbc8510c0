//! Finds the project that built a reported assembly.

use std::sync::Arc;

use claimgate_model::evidence::RepoPath;
use foldhash::HashMap;
use itertools::Itertools;

use crate::ecosystems::dotnet::project::MsBuildFile;
use crate::runner::{ReportContext, RunnerView};

pub const PROJECT: &[&str] = &["csproj"];

pub struct AssemblyProject {
    pub file: RepoPath,
    /// In lower case, as TRX may give it.
    assembly: String,
    /// It also compiles files from outside its folder.
    pub links_files: bool,
}

/// The nearest project around a file.
pub fn project_of(repository: &RunnerView<'_>, file: &RepoPath) -> Option<RepoPath> {
    let by_folder = repository.once(by_folder);
    let projects = file.folders().find_map(|folder| by_folder.get(folder))?;
    Some(projects.first()?.file.clone())
}

/// Whether a file lies in a project's folder, and in no nearer project's.
pub fn is_in(repository: &RunnerView<'_>, file: &RepoPath, project: &AssemblyProject) -> bool {
    project_of(repository, file).is_some_and(|own| own.folder() == project.file.folder())
}

/// The projects that fit an assembly best: by its name, and by where it or the report lies.
pub fn builders(reading: &ReportContext<'_>, assembly: &str) -> Arc<Vec<Arc<AssemblyProject>>> {
    let question = format!("{}\n{assembly}", reading.name);
    reading.repository.remember(&builders, &question, || {
        let assembly = format!("/{}", assembly.replace('\\', "/").to_lowercase());
        let report = format!("/{}", reading.name.replace('\\', "/").to_lowercase());
        let name = assembly.rsplit('/').next().unwrap_or_default();
        let name = name.trim_end_matches(".dll").trim_end_matches(".exe");
        let fit = |project: &AssemblyProject| {
            let folder = project.file.folder().to_lowercase();
            let holds_it = assembly.contains(&format!("/{folder}/bin/"))
                || report.contains(&format!("/{folder}/testresults/"));
            (project.assembly == name, holds_it.then_some(folder.len()))
        };
        let by_folder = reading.repository.once(by_folder);
        let all = by_folder.values().flatten().cloned();
        all.filter(|project| reading.is_under_its_root(&project.file))
            .filter(|project| fit(project) != (false, None))
            .max_set_by_key(|project| fit(project))
    })
}

fn by_folder(repository: &RunnerView<'_>) -> HashMap<String, Vec<Arc<AssemblyProject>>> {
    let mut by_folder: HashMap<_, Vec<_>> = HashMap::default();
    for file in repository.files_with(PROJECT) {
        let build = Option::clone(&repository.parsed(file, MsBuildFile::read)).unwrap_or_default();
        let is_linked = |(kind, path): &(String, String)| {
            kind == "Compile" && (path.starts_with("..") || path.starts_with('$'))
                || path.ends_with(".projitems")
        };
        let assembly = build.assembly_name.as_deref().unwrap_or(file.stem());
        let neighbours = by_folder.entry(file.folder().to_owned()).or_default();
        neighbours.push(Arc::new(AssemblyProject {
            file: file.clone(),
            assembly: assembly.to_lowercase(),
            links_files: build.items.iter().any(is_linked),
        }));
    }
    by_folder
}
