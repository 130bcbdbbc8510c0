//! Finds the file of a class, in the project that built its assembly.

use claimgate_model::evidence::RepoPath;
use claimgate_reports::model::{RecordKind, ReportCase};

use super::{
    classes::{class_depth, method_behind, split},
    projects::{builders, is_in},
};
use crate::runner::{
    FilesByName, PlacedIn, Placement, ReportContext, RunnerView, TestMethods, narrow,
};

const REMEDY: &str = "no single C# file of its project has its class; set the project's folder \
                      under `runners.roots`, or add a rule under `runners.rules`";

pub fn place(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Placement {
    let repository = reading.repository;
    let parts = split(case.class);
    let namesakes = parts
        .last()
        .map(|own| repository.look_up(files_by_class, &own.base));
    let mut files = namesakes.unwrap_or_default();
    files.retain(|file| class_depth(repository, file, &parts).is_some());
    if files.is_empty() && case.role == RecordKind::Whole {
        return place_outside_the_classes(reading, case);
    }
    let is_built = keep_those_built(reading, case, &mut files);
    if is_built && files.len() == 1 {
        let basis = "its class, in the project of its assembly";
        return Placement::among(files, basis, REMEDY).for_whole_class();
    }
    // A partial class has several files.
    narrow(&mut files, |file| {
        method_behind(&TestMethods::of(repository, file), case.name).is_some()
    });
    if is_built {
        Placement::among(files, "its class, and the file that declares it", REMEDY)
    } else {
        Placement::unplaced(files, REMEDY)
    }
}

/// Keeps the files of the assembly's project. False when that project is known and has none.
fn keep_those_built(
    reading: &ReportContext<'_>,
    case: &ReportCase<'_>,
    files: &mut Vec<RepoPath>,
) -> bool {
    let projects = builders(reading, reading.suite_name(case));
    let is_its = |file: &RepoPath| {
        let mut projects = projects.iter();
        projects.any(|project| is_in(reading.repository, file, project))
    };
    if narrow(files, is_its) {
        return true;
    }
    if let Some(root) = reading.root().filter(|_| projects.is_empty()) {
        files.retain(|file| file.within(root).is_some());
    }
    projects.iter().all(|project| project.links_files)
}

/// A failed setup of an assembly or a namespace fails each of its test files.
fn place_outside_the_classes(reading: &ReportContext<'_>, case: &ReportCase<'_>) -> Placement {
    let repository = reading.repository;
    let projects = builders(reading, reading.suite_name(case));
    let mut files = Vec::new();
    for project in projects.iter() {
        let sources = repository.files_under(project.file.folder());
        let own =
            sources.filter(|file| file.extension() == "cs" && is_in(repository, file, project));
        files.extend(own.filter(|file| repository.has_tests(file)).cloned());
    }
    if projects.len() == 1 && !files.is_empty() && case.outcome.is_failure() {
        Placement::new(PlacedIn::Each(files), "its assembly failed as a whole")
    } else {
        Placement::unplaced(files, REMEDY)
    }
}

fn files_by_class(repository: &RunnerView<'_>) -> FilesByName {
    repository.by_name(repository.test_files_with(&["cs"]), |file| {
        let outline = repository.outline(file);
        outline
            .groups()
            .map(|(_, class)| class.name.clone())
            .collect()
    })
}
