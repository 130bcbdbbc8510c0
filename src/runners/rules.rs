//! The user's own rules, and the shell suite's folder.

use super::{Index, Placement};
use crate::formats::model::{Case, Report};

pub const ADD_A_RULE: &str = "have the runner write a `file` attribute, or map the name to a file under `runners.rules` in the claims file";

pub fn place(index: &Index<'_>, report: &Report, case: &Case<'_>) -> Option<Placement> {
    index.settings().rules.iter().find_map(|rule| {
        let names = [case.class, case.file, report.suite_name(case.suite), case.name];
        let found = names.into_iter().filter(|name| !name.is_empty()).find_map(|name| rule.pattern.captures(name))?;
        let mut path = String::new();
        found.expand(&rule.file, &mut path);
        // A namespace's dots may stand for folders.
        let as_folders = || {
            path.rsplit_once('.')
                .and_then(|(stem, end)| index.file_in("", &format!("{}.{end}", stem.replace('.', "/"))))
        };
        let file = index.file_in("", &path).or_else(as_folders);
        let remedy = "a rule under `runners.rules` matches it, but gives a path that is not a file of the repository";
        Some(Placement::among(Vec::from_iter(file.cloned()), "a rule in the claims file", remedy))
    })
}

pub fn place_in_suite(index: &Index<'_>, case: &Case<'_>) -> Placement {
    let folder = index.settings().suite_folder();
    let file = (index.file_in(folder, &format!("{}.sh", case.name)))
        .or_else(|| index.file_in(folder, case.name))
        .or_else(|| index.file_in("", case.name));
    let remedy = "no such script is in the suite's folder; set `runners.suite_folder` in the claims file, or add a \
                  rule under `runners.rules`";
    Placement::among(Vec::from_iter(file.cloned()), "the suite's folder", remedy)
}
