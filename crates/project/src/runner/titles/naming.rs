//! Names a case by the titles that its file's source declares.

use claimgate_model::evidence::RepoPath;
use claimgate_reports::model::{RecordKind, ReportCase};
use foldhash::HashSet;
use itertools::Itertools;

use super::{
    index::{Namesakes, TitleIndex},
    pattern::Strength,
    spelling::{FailedHook, joined, spellings},
};
use crate::runner::{
    CaseName, CaseNaming, DeclaredTest, NameSegment, NameStyle, PlacedCase, RunnerView,
    paths::{has_extension, may_mean},
};

/// `group > title`.
pub const BY_TITLE: CaseNaming = CaseNaming {
    is_by_title: true,
    ..CaseNaming::new(name, NameStyle::TITLES).on_one_line()
};

fn name<'r>(repository: &RunnerView<'_>, placed: &PlacedCase<'_, 'r>) -> CaseName<'r> {
    let file = placed.file;
    let name = placed.case.name.get(placed.placement.module_length..);
    let case = ReportCase {
        name: name.unwrap_or(placed.case.name),
        ..placed.case
    };
    if stands_for_the_file(&case, file) {
        // A file that passes without listing its tests has had them filtered out.
        return CaseName::whole_file().not_a_pass_if(!repository.declared(file).is_empty());
    }
    let titles = repository.per_file(file, FileTitles::read);
    let spellings = spellings(placed.report, &case);
    let explained = spellings
        .iter()
        .filter(|_| case.role != RecordKind::Whole)
        .find_map(|spelling| titles.explain(spelling, &case));
    explained.unwrap_or_else(|| {
        let name = titles.as_reported(spellings.first().map_or(&[], Vec::as_slice), &case);
        name.not_a_pass_if(
            case.outcome.proves() && *repository.per_file(file, borrows_expected_failures),
        )
    })
}

/// Then a title that the file's own source does not explain may be such a test.
fn borrows_expected_failures(repository: &RunnerView<'_>, file: &RepoPath) -> bool {
    let imported = repository.imported_files(file).unwrap_or_default();
    let mut support = imported
        .iter()
        .filter(|file| repository.role(file).is_test_side());
    support.any(|file| repository.outline(file).lends_expected_failures)
}

fn stands_for_the_file(case: &ReportCase<'_>, file: &RepoPath) -> bool {
    let is_hook = || {
        case.role == RecordKind::Whole
            || matches!(case.name, "(unnamed)" | "(unhandled error)")
            || FailedHook::in_name(case.name).is_some()
    };
    (case.outcome.is_failure() && is_hook())
        || (has_extension(case.name) && may_mean(case.name, file))
}

struct FileTitles {
    index: TitleIndex,
    /// The own titles of its todos and expected failures.
    not_passes: HashSet<String>,
}

/// One declared path that a name fits.
struct TitleFit<'a> {
    namesakes: &'a Namesakes,
    declared: &'a DeclaredTest,
}

impl TitleFit<'_> {
    /// The highest explains the name best. `pieces` is how many titles the report showed apart.
    fn rank(&self, pieces: usize) -> impl Ord + use<> {
        (
            self.namesakes.pattern.spelled_length(),
            pieces > 1 && self.declared.path.len() == pieces,
            !self.declared.is_group,
        )
    }

    /// A group with a computed title fits names that have nothing to do with it.
    fn is_a_vague_group(&self) -> bool {
        self.declared.is_group && self.namesakes.pattern.strength < Strength::Full
    }
}

impl FileTitles {
    fn read(repository: &RunnerView<'_>, file: &RepoPath) -> Self {
        let declared = repository.declared(file);
        let marked = declared.iter().filter(|declared| declared.not_a_pass);
        Self {
            not_passes: marked.map(|test| test.own_name().into()).collect(),
            index: TitleIndex::new([(file, declared)]),
        }
    }

    /// The name, split as the source explains it.
    fn explain(&self, spelling: &[&str], case: &ReportCase<'_>) -> Option<CaseName<'static>> {
        let name = joined(spelling);
        let mut fits = Vec::new();
        for namesakes in self.index.fitting(&name) {
            let declared = namesakes.declared.iter();
            fits.extend(declared.map(|declared| TitleFit {
                namesakes,
                declared,
            }));
        }
        fits.retain(|fit| !(case.outcome.proves() && fit.is_a_vague_group()));
        let equals = fits.iter().max_set_by_key(|fit| fit.rank(spelling.len()));
        let best = equals.last()?;
        let pattern = &best.namesakes.pattern;
        let titles = best.declared.path.iter().zip(pattern.split(&name)?);
        let parts =
            titles.map(|(title, ran)| NameSegment::new(title.name.to_string(), ran.to_owned()));
        let role = match (best.declared.is_group, case.outcome.proves()) {
            (false, _) => RecordKind::Test,
            // A group's pass stands for its tests, and for none when it has none.
            (true, true) => RecordKind::Group,
            (true, false) => RecordKind::Whole,
        };
        Some(CaseName {
            parts: parts.collect(),
            role,
            not_a_pass: equals.iter().any(|fit| fit.declared.not_a_pass),
            is_uncertain: pattern.strength < Strength::Full
                || equals.iter().any(|fit| fit.namesakes.pattern != *pattern),
        })
    }

    /// The name, split only where the report does.
    fn as_reported(&self, spelling: &[&str], case: &ReportCase<'_>) -> CaseName<'static> {
        // Runners that give the file as the class join the titles with arrows.
        let joins_with_arrows = has_extension(case.class);
        let mut titles = Vec::new();
        for piece in spelling.iter().map(|piece| joined(&[piece])) {
            if joins_with_arrows {
                titles.extend(piece.replace(" › ", " > ").split(" > ").map(String::from));
            } else {
                titles.push(piece);
            }
        }
        let is_marked = titles
            .last()
            .is_some_and(|own| self.not_passes.contains(own));
        CaseName::plain(titles)
            .not_a_pass_if(is_marked)
            .uncertain_if(true)
    }
}
