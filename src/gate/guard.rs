//! Gathers what the guard compares, and the amendments that settle it. Whether the guard is on is
//! the base's to say.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use claimgate_git::files;
use claimgate_model::{
    claims::{AMENDMENTS_FOLDER, Amendment, ClaimsError},
    evidence::{RepoPath, Snapshot},
    judge::{self, ClaimChange, EditedSection, GuardOutcome, Settlement, SourceChanges},
};
use claimgate_project::{documents::Sections, guard::ChangedProject, tree::Unreadable};

use super::{
    Base, NotFetched, Pipeline, Request, Revision,
    revision::{IndexedRevision, NoClaimsFile, committed_files},
};

const BASE_IS_NEEDED: &str = "the guard needs the change's base, which cannot be read (in a \
                              workflow, check out with `fetch-depth: 2`)";

/// The edits of the sections in which the guarantees of the base are made.
pub fn edited_sections(
    base: &Revision,
    head: &IndexedRevision<'_>,
    guarantees: &[ClaimChange<'_>],
) -> Vec<EditedSection> {
    let mut watchers: BTreeMap<(&RepoPath, &str), Vec<String>> = BTreeMap::new();
    for guarantee in guarantees {
        for document in &guarantee.old.documents {
            let file = document.file();
            let [was, is] = [&base.tree, &head.tree].map(|tree| tree.snapshot.get(file.as_str()));
            if let Some(section) = document.section.as_deref().filter(|_| was != is) {
                watchers
                    .entry((file, section))
                    .or_default()
                    .push(guarantee.id().into());
            }
        }
    }
    let indexed_base = base.indexed();
    let mut documents = BTreeMap::new();
    let edited = watchers
        .into_iter()
        .filter_map(|((file, section), claims)| {
            let [was, is] = documents.entry(file).or_insert_with(|| {
                [&indexed_base, head].map(|side| {
                    let text = side.index.tree().text(file).ok()?;
                    Some(Sections::of(file, &text))
                })
            });
            let edit = was.as_ref()?.edit_of_section(file, section, is.as_ref()?)?;
            Some(EditedSection { claims, edit })
        });
    edited.collect()
}

pub fn source_changes(
    base: &Revision,
    head: &IndexedRevision<'_>,
    guarantees: &[ClaimChange<'_>],
) -> Result<SourceChanges> {
    let changed = base.tree.snapshot.differences(&head.tree.snapshot);
    let kept = guarantees
        .iter()
        .filter_map(|ClaimChange { old, new, .. }| {
            let new = new.filter(|new| new.is_guaranteed())?;
            Some((old.id.clone(), [&old.tests[..], &new.tests]))
        });
    let (ids, tests): (Vec<_>, Vec<_>) = kept.unzip();
    let indexed_base = base.indexed();
    let project = ChangedProject::new(&indexed_base.index, &head.index, &changed, &tests);
    let whole = changed
        .iter()
        .filter(|file| judge::is_guarded_whole(file, &base.claims, &base.tree.snapshot));
    let changes = || {
        Ok::<_, Unreadable>(SourceChanges {
            tests: ids.into_iter().zip(project.edited_tests()?).collect(),
            runner_settings: project.runner_settings()?,
            whole_files: project.whole_files(&Vec::from_iter(whole))?,
            test_detections: project.test_detections()?,
        })
    };
    changes().context(BASE_IS_NEEDED)
}

pub fn settlement<'a>(request: &'a Request, amendments: &'a [Amendment]) -> Settlement<'a> {
    Settlement {
        amendments,
        backers: request.backers.as_deref(),
    }
}

impl Pipeline<'_> {
    /// With the guard on at the head, only a base that has no claims file may go uncompared. A pull
    /// request may have switched the guard off, so a base that GitHub withholds is needed either way.
    pub(super) fn guard_without_baseline(
        &self,
        request: &Request,
        base: &Base,
        head: &IndexedRevision<'_>,
        cause: anyhow::Error,
    ) -> Result<GuardOutcome> {
        if !request.policy.judging_a_change
            || (head.claims.guard.is_none() && !cause.is::<NotFetched>())
            || cause.is::<NoClaimsFile>()
        {
            return Ok(GuardOutcome::default());
        }
        let Some(mistake) = cause.downcast_ref::<ClaimsError>() else {
            return Err(cause.context(BASE_IS_NEEDED));
        };
        let base_files = committed_files(self.project, &self.base_commit(base, head)?)?;
        let amendments = self.new_amendments(request, head, &base_files)?;
        let claims_file = head.tree.snapshot.get(&head.claims.file);
        let mistake = mistake.to_string();
        let mistake = mistake.lines().next().unwrap_or_default();
        Ok(judge::guard_invalid_base(
            mistake,
            claims_file.map(|(_, entry)| entry.blob),
            settlement(request, &amendments),
            &request.policy,
        ))
    }

    /// An amendment counts only in the change that adds it.
    pub(super) fn new_amendments(
        &self,
        request: &Request,
        head: &IndexedRevision<'_>,
        base: &Snapshot,
    ) -> Result<Vec<Amendment>> {
        let is_new = |file: &RepoPath| Amendment::is_at(file) && base.get(file.as_str()).is_none();
        let mut texts = BTreeMap::new();
        for (file, _) in head.tree.snapshot.under(AMENDMENTS_FOLDER) {
            if is_new(file) && !head.tree.changes.contains_key(file) {
                texts.insert(file.clone(), head.index.tree().text(file)?);
            }
        }
        // In CI the tests have just run in this checkout, and could have written one unreviewed.
        if !self.context.is_in_ci && matches!(request.base, Some(Base::Revision(_))) {
            for file in self.amendments_on_disk().filter(is_new) {
                let text = files::read_text(&self.project.checkout.on_disk(&file));
                texts.insert(file.clone(), text.context(file)?);
            }
        }
        let amendments = texts
            .iter()
            .map(|(file, text)| Ok(Amendment::parse(file, text)?));
        amendments.collect()
    }

    fn amendments_on_disk(&self) -> impl Iterator<Item = RepoPath> {
        let checkout = &self.project.checkout;
        let entries = walkdir::WalkDir::new(checkout.root.join(AMENDMENTS_FOLDER))
            .into_iter()
            .flatten();
        entries
            .filter(|entry| entry.file_type().is_file())
            .filter_map(|entry| checkout.relative(entry.path()))
    }

    /// Signs for the weakenings of these claims, or of all. `None` when there is nothing to sign for.
    pub fn amend(
        &self,
        request: &Request,
        claims: &[String],
        reason: &str,
    ) -> Result<Option<Amendment>> {
        ensure!(
            !reason.trim().is_empty(),
            "`--reason` is empty; say why the guarantee changes"
        );
        let report = self.check(request)?.report;
        let amendment = report.amendment(reason, |name| {
            claims.is_empty() || claims.iter().any(|claim| claim == name)
        });
        for claim in claims {
            ensure!(
                amendment
                    .as_ref()
                    .is_some_and(|amendment| amendment.covers.contains_key(claim)),
                "`{claim}` has no weakening that needs an amendment; `claimgate check --base` \
                 lists those that do"
            );
        }
        let Some(mut amendment) = amendment else {
            return Ok(None);
        };
        let checkout = &self.project.checkout;
        let _lock = files::lock(&checkout.on_disk(&amendment.file))
            .with_context(|| format!("{AMENDMENTS_FOLDER}: cannot lock it"))?;
        // The same edit may have been signed for in an earlier change, and undone since.
        let first_choice = amendment.file.to_string();
        for number in 2.. {
            if !checkout.on_disk(&amendment.file).exists() {
                break;
            }
            amendment.file =
                RepoPath::new(&first_choice.replace(".yaml", &format!("-{number}.yaml")));
        }
        files::replace(&checkout.on_disk(&amendment.file), &amendment.to_text())
            .with_context(|| format!("{}: cannot write it", amendment.file))?;
        Ok(Some(amendment))
    }
}
