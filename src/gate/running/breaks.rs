//! Tries a claim's breaks, and makes a new one of an uncommitted edit that its test notices.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs,
};

use anyhow::{Context, Result, ensure};
use claimgate_git::{FileSwapper, files};
use claimgate_model::{
    claims::{self, Break, Claim},
    evidence::{BreakResult, RepoPath, TestRef, Trial, text::listed},
};
use claimgate_project::{ecosystems::outline_of, guard::is_guarded_code};

use super::{RunOptions, RunWatcher, process, results::KeptResults, session::TestSession};
use crate::gate::{Pipeline, Request, revision::IndexedRevision};

/// Why `break` has changed nothing. It is an answer, not a failure to give one.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BreakRefusal(String);

fn refuse<T>(reason: String) -> Result<T> {
    Err(BreakRefusal(reason).into())
}

impl Pipeline<'_> {
    pub(super) fn try_breaks(
        &self,
        breaks: &[(&Claim, &Break)],
        session: &mut TestSession<'_>,
        kept: &mut KeptResults,
    ) -> Result<()> {
        // Claims may share a break, and then one trial serves them all.
        let mut by_break: BTreeMap<_, (&Break, BTreeSet<TestRef>)> = BTreeMap::new();
        for &(claim, edit) in breaks {
            let has_passed = claim.tests.iter().all(|test| kept.passed.contains(test));
            if has_passed && obstacle_to(session.head, claim, edit).is_none() {
                let (_, tests) = by_break.entry(edit.id()).or_insert((edit, BTreeSet::new()));
                tests.extend(claim.tests.iter().cloned());
            }
        }
        if by_break.is_empty() {
            return Ok(());
        }
        let mut swapper = self.swapper(session.options.watcher)?;
        for (edit, tests) in by_break.into_values() {
            let file = &edit.file;
            let sound = fs::read(self.project.checkout.on_disk(file)).context(file.clone())?;
            let broken = edit
                .applied_to(&sound)
                .with_context(|| format!("{file} has just changed"))?;
            let endings = swapper.with_content(file, (&sound, &broken), || {
                session.start_broken(edit, &tests)
            })?;
            kept.summary.trials.extend(session.trials(edit, endings)?);
        }
        session.confirm(&mut kept.summary.trials)
    }

    fn swapper(&self, watcher: &dyn RunWatcher) -> Result<FileSwapper<'_>> {
        FileSwapper::new(&self.project.checkout, &self.project.lock, || {
            watcher.step("waiting for another Claimgate in this checkout");
            process::ensure_not_interrupted(watcher)
        })
    }

    /// `break`: the edit of `file` is added to the claim `id`, and taken back.
    pub fn keep_break(
        &self,
        id: &str,
        file: &RepoPath,
        options: &RunOptions<'_>,
    ) -> Result<(Break, Trial)> {
        let claims = self.project.read_claims()?;
        let claim = claims.claims.iter().find(|claim| claim.id == id);
        let claim = claim
            .with_context(|| format!("there is no claim `{id}`; `claimgate show` lists them"))?;
        ensure!(!claim.tests.is_empty(), "the claim `{id}` names no test");
        let edited = fs::read(self.project.checkout.on_disk(file)).context(file.clone())?;
        let (edit, sound) = self.uncommitted_edit(file, &edited)?;
        if claim.breaks.contains(&edit) {
            return refuse(format!("`{id}` has this break already"));
        }
        self.claims_text_with(&edit, id)?;

        let scratch = tempfile::tempdir()?;
        let tests = BTreeSet::from_iter(claim.tests.iter().cloned());
        let mut swapper = self.swapper(options.watcher)?;
        let head = swapper.with_content(file, (&edited, &sound), || {
            let head = self.load(&Request::default())?.head;
            if head.tree.changes.contains_key(file) {
                return refuse("no break reproduces the whole edit".into());
            }
            let indexed = head.indexed();
            if let Some(obstacle) = obstacle_to(&indexed, claim, &edit) {
                return refuse(obstacle);
            }
            let kept = TestSession::new(self, &indexed, options, scratch.path()).run(&tests)?;
            let others = Vec::from_iter(tests.difference(&kept.passed));
            if !others.is_empty() {
                let others = listed(&others);
                return refuse(format!("{others} does not pass without the edit"));
            }
            drop(indexed);
            Ok(head)
        })?;
        let (indexed, scratch) = (head.indexed(), tempfile::tempdir()?);
        let mut session = TestSession::new(self, &indexed, options, scratch.path());
        let endings = session.start_broken(&edit, &tests)?;
        let trials = session.trials(&edit, endings)?.into_iter();
        let best = trials.map(|it| it.trial).min_by_key(|trial| trial.result);
        let trial = best.context("no test was started")?;
        if trial.result != BreakResult::Caught {
            let missed = format!("the test of `{id}` passes with this edit too");
            return refuse(trial.message.map_or(missed, |it| it.to_string()));
        }
        // The edit is taken back only once the claims file holds it.
        let path = files::resolved(&self.project.claims.on_disk);
        let _lock = files::lock(&path)?;
        files::replace(&path, &self.claims_text_with(&edit, id)?)
            .with_context(|| format!("{}: cannot write it", self.project.claims.name()))?;
        swapper.overwrite(file, (&edited, &sound))?;
        Ok((edit, trial))
    }

    /// The edit as a break, with what the file holds without it.
    fn uncommitted_edit(&self, file: &RepoPath, edited: &[u8]) -> Result<(Break, Vec<u8>)> {
        let checkout = &self.project.checkout;
        let Some(blob) = checkout.blob_at(&checkout.head()?, file)? else {
            return refuse(format!(
                "{file} is not committed, so there is no edit to take back"
            ));
        };
        if checkout.staged_blob(file) != Some(blob) {
            return refuse(format!(
                "{file} has a staged edit, which your next commit would hold; run `git restore --staged` on it"
            ));
        }
        let committed = checkout.with_blob(blob, |bytes| String::from_utf8(bytes.to_vec()).ok());
        let (Some(mut sound), Ok(edited)) = (committed.flatten(), str::from_utf8(edited)) else {
            return refuse(format!("{file} is not UTF-8 text"));
        };
        if edited.contains("\r\n") && !sound.contains("\r\n") {
            sound = sound.replace('\n', "\r\n");
        }
        if sound == edited {
            return refuse(format!(
                "{file} has no uncommitted edit; first edit it so that the promise is false"
            ));
        }
        let edit = Break::between(file.clone(), &sound, edited);
        let is_whole = |edit: &Break| {
            let applied = edit.applied_to(sound.as_bytes());
            applied.is_ok_and(|it| it == edited.as_bytes())
        };
        match edit.filter(is_whole) {
            Some(edit) => Ok((edit, sound.into_bytes())),
            None => refuse(format!(
                "the edit of {file} is not one of a few lines in one place; commit or stash the rest of it"
            )),
        }
    }

    /// Nothing is written unless the file reads back with the break on this claim alone.
    fn claims_text_with(&self, edit: &Break, id: &str) -> Result<String> {
        let name = self.project.claims.name();
        let by_hand = || {
            format!(
                "{name}: add this by hand under the claim's `breaks:`, which needs `version: 2`:\n{}",
                edit.to_yaml(2)
            )
        };
        let before = fs::read_to_string(&self.project.claims.on_disk).with_context(by_hand)?;
        let after = edit.added_to(&before, id).with_context(by_hand)?;
        let [was, is] =
            [&before, &after].map(|text| claims::parse(&name, text.trim_start_matches('\u{feff}')));
        let (was, is) = (was?.claims, is.with_context(by_hand)?.claims);
        let is_right = |(was, is): (&Claim, &Claim)| match is.id == id {
            true => is.breaks.contains(edit),
            false => is.breaks == was.breaks,
        };
        ensure!(
            was.len() == is.len() && was.iter().zip(&is).all(is_right),
            by_hand()
        );
        Ok(after)
    }
}

/// Why a break cannot be tried, as far as the sources tell.
pub fn obstacle_to(revision: &IndexedRevision<'_>, claim: &Claim, edit: &Break) -> Option<String> {
    let file = &edit.file;
    let entry = revision.tree.snapshot.get(file.as_str());
    if !entry.is_some_and(|(path, entry)| path == file && entry.is_a_plain_file()) {
        return Some(format!("{file} is not a plain file of the tree"));
    }
    // A hint is not worth a request, and the break is then merely untried.
    if !revision.sources.is_at_hand(file) {
        return None;
    }
    let text = match revision.index.tree().text(file) {
        Ok(text) => text,
        Err(cause) => return Some(cause.to_string()),
    };
    let bytes = text.as_bytes();
    let (place, broken) = match (edit.place_in(bytes), edit.applied_to(bytes)) {
        (Ok(place), Ok(broken)) => (place, broken),
        (Err(mismatch), _) | (_, Err(mismatch)) => return Some(mismatch.to_string()),
    };
    match is_guarded_code(&revision.index, &claim.tests, file, place) {
        Ok(false) => {}
        Ok(true) => {
            return Some(
                "it edits the test, or what the test uses, and not the code under test".into(),
            );
        }
        Err(cause) => return (!cause.is_missing()).then(|| cause.to_string()),
    }
    // A test that starts a script would fail on this, and seem to have caught it.
    let has_errors = |text: &str| outline_of(file, text).has_errors;
    (has_errors(&String::from_utf8_lossy(&broken)) && !has_errors(&text))
        .then(|| "it leaves a syntax error".into())
}
