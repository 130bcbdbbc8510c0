//! What the Gherkin runners share. The test is the `.feature` file, and a case is a scenario.

pub mod behave;
pub mod cucumber;

use std::sync::Arc;

use claimgate_model::evidence::{RepoPath, text::pattern};

use crate::{
    outline::Mark,
    runner::{
        CaseName, CaseNaming, NameStyle, PlacedCase, RunnerView,
        own_titles::{DeclaredFit, OwnTitles},
    },
};

pub const EXTENSIONS: &[&str] = &["feature"];

/// `Feature > Rule > Scenario`.
pub const BY_SCENARIO: CaseNaming = CaseNaming::new(name, NameStyle::TITLES).on_one_line();

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let (file, name) = (placed.file, placed.case.name);
    let found = fitting(repository, file, name);
    let is_an_example = found.iter().any(|fit| is_an_outline(repository, file, fit));
    titles(repository, file).name(&found, name, is_an_example.then_some(name))
}

/// `None` for a file in another language than English.
pub fn feature_title(repository: &RunnerView<'_>, file: &RepoPath) -> Option<String> {
    let declared = repository.declared(file);
    let feature = declared.first().filter(|first| first.is_group)?;
    Some(feature.own_name().into())
}

/// The scenarios that a reported name may stand for.
pub fn fitting(repository: &RunnerView<'_>, file: &RepoPath, name: &str) -> Vec<DeclaredFit> {
    let titles = titles(repository, file);
    let mut found = titles.fitting(name);
    let example = pattern!(
        r" -- @[0-9]+\.[0-9]+.*$| - (Example )?#[0-9]+\.[0-9]+(: .*)?$| \(outline example : .*\)$"
    );
    if let Some(suffix) = example.find(name) {
        // The title of the examples may follow the scenario's.
        let stem = &name[..suffix.start()];
        let shorter = stem
            .rmatch_indices(" - ")
            .take(8)
            .map(|(cut, _)| &stem[..cut]);
        let more = shorter
            .chain([stem])
            .flat_map(|start| titles.fitting(start));
        found.extend(more.filter(|fit| is_an_outline(repository, file, fit)));
    } else if let Some(number) = pattern!(r"( #[0-9]+| \[[0-9]+\]|_[0-9]+)$").find(name) {
        // Older versions number the scenarios that share a name.
        found.extend(titles.fitting(&name[..number.start()]));
    }
    found
}

fn is_an_outline(repository: &RunnerView<'_>, file: &RepoPath, fit: &DeclaredFit) -> bool {
    repository
        .outline(file)
        .is_marked(fit.position, Mark::Parametrised)
}

pub fn titles(repository: &RunnerView<'_>, file: &RepoPath) -> Arc<OwnTitles> {
    repository.per_file(file, read_titles)
}

/// A report may give an outline's title as it is written or filled in, and put its rule first.
fn read_titles(repository: &RunnerView<'_>, file: &RepoPath) -> OwnTitles {
    OwnTitles::new(repository.declared(file), |_, scenario| {
        let mut starts = vec![String::new()];
        if let [_, rule, _] = scenario.path.as_slice() {
            starts.extend([format!("{} - ", rule.name), format!("{}: ", rule.name)]);
        }
        let titles = [scenario.own_name(), scenario.own_pattern()];
        let names = starts
            .iter()
            .flat_map(|start| titles.map(|title| format!("{start}{title}")));
        names.collect()
    })
}
