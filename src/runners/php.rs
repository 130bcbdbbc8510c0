//! PHPUnit. Its reports give the file.

use super::{
    Index,
    commands::literal,
    names::{CaseName, Part},
};
use crate::{
    evidence::{
        RepoPath,
        command::{Command, path_argument, quoted},
        text::pattern,
    },
    formats::model::Case,
};

pub fn name<'r>(case: &Case<'r>) -> CaseName<'r> {
    let class = case
        .class
        .rsplit(['.', '\\'])
        .next()
        .filter(|class| !class.is_empty());
    let method = case
        .name
        .split(" with data set ")
        .next()
        .unwrap_or(case.name);
    CaseName::of(
        class
            .map(Part::plain)
            .into_iter()
            .chain([Part::new(method, case.name)]),
    )
}

pub fn declared(source: &str) -> Vec<String> {
    pattern!(r"function\s+(test[A-Za-z0-9_]*)")
        .captures_iter(source)
        .map(|found| found[1].to_owned())
        .collect()
}

pub fn reproduce(index: &Index<'_>, file: &RepoPath, case: Option<&str>) -> Command {
    let project = index.project_of(file, &["phpunit.xml", "phpunit.xml.dist", "composer.json"]);
    let program = if index.file_in(project, "composer.json").is_some() {
        "vendor/bin/phpunit"
    } else {
        "phpunit"
    };
    let method = case
        .and_then(|case| case.rsplit("::").next())
        .filter(|method| *method != file.stem());
    let filter = method.map(|method| {
        format!(
            " --filter {}",
            quoted(&format!(
                "/::{}( with data set .*)?$/",
                literal(method).replace('/', r"\/")
            ))
        )
    });
    // Before version 10, PHPUnit takes one path, so these commands are not joined.
    let path = path_argument(file.within(project).unwrap_or_default());
    Command::new(format!("{program}{} {path}", filter.unwrap_or_default())).in_folder(project)
}
